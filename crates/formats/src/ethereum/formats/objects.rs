//! The JSON objects of Ethereum: log, receipt, block, and the line of a recording.

use super::draft::{Home, LogDraft, set_in_header, set_in_receipt};
use super::scanner::Scanner;
use crate::ethereum::fields::Key;
use crate::ethereum::value::{Problem, Value};
use crate::{limits, recording};
use filterlab_chain::ethereum::{Block, Detail, Field, Hash, Header, Payment, Receipt};
use filterlab_logs_bloom::Address;

pub(super) const FLATTENED: &str = "text stands where objects should, as PowerShell leaves what is \
    nested too deep; save it again with `ConvertTo-Json -Depth 10`";

fn refuse_text(json: &mut Scanner) -> Result<(), Problem> {
    if json.peek() == Some(b'"') { Err(FLATTENED.into()) } else { Ok(()) }
}

/// A log with whatever fields it has.
#[inline]
pub(super) fn any_log(json: &mut Scanner) -> Result<LogDraft, Problem> {
    let mut draft = LogDraft::default();
    fill_log(json, &mut draft).map(|()| draft)
}

/// The same in a draft that the caller keeps, as it is too large to move about cheaply.
#[inline]
fn fill_log(json: &mut Scanner, draft: &mut LogDraft) -> Result<(), Problem> {
    refuse_text(json)?;
    let mut numbered = None;
    json.object(|json, key| match key {
        Key::Topics if json.peek() != Some(b'"') => {
            // Go writes an empty list as `null`.
            draft.has_topics = true;
            json.list(|json| json.scalar(|topic| draft.log.topics.push(topic.topic()?))).map(drop)
        }
        Key::Topic(at) => {
            let slot = &mut numbered.get_or_insert([None; 4])[at];
            json.scalar(|value| value.unless_blank(Value::array).map(|topic| *slot = topic))
        }
        _ => json.scalar(|value| draft.set(key, value)),
    })?;
    numbered.map_or(Ok(()), |slots| draft.set_numbered_topics(slots))
}

#[inline]
pub(super) fn log(json: &mut Scanner) -> Result<LogDraft, Problem> {
    let mut draft = any_log(json)?;
    draft.require(Detail::Whole).map(|()| draft)
}

/// Appends a receipt, and returns the block that it names.
pub(super) fn receipt(json: &mut Scanner, receipts: &mut Vec<Receipt>) -> Result<Home, Problem> {
    refuse_text(json)?;
    let (at, mut home, mut has_logs) = (receipts.len(), Home::default(), false);
    if at == limits::RECEIPTS {
        return Err(format!("over the limit of {at} receipts in one block"));
    }
    // It is filled where it will stay, as it is too large to move about cheaply.
    receipts.push(Receipt::default());
    // The blocks that its logs name. All but always there is one, which then needs no list.
    let (receipt, mut named, mut others) = (&mut receipts[at], None, Vec::new());
    json.object(|json, key| match key {
        Key::Logs => {
            has_logs = true;
            refuse_text(json)?;
            let take = |json: &mut Scanner| {
                let mut draft = LogDraft::default();
                fill_log(json, &mut draft)?;
                draft.require(Detail::Whole)?;
                if named != Some(draft.home) {
                    others.extend(named.replace(draft.home));
                }
                if !draft.is_removed() {
                    receipt.logs.push(draft.log);
                }
                Ok(())
            };
            json.list(take).map(drop)
        }
        Key::BlockHash | Key::BlockNumber | Key::BlockTimestamp | Key::ChainId => {
            json.scalar(|value| home.set(key, value))
        }
        _ => json.scalar(|value| set_in_receipt(receipt, key, value)),
    })?;
    for log in &mut receipt.logs {
        log.transaction_index = log.transaction_index.or(receipt.transaction_index);
        log.transaction_hash = log.transaction_hash.or(receipt.transaction_hash);
    }
    named.iter().chain(&others).for_each(|of_log| home.hear(of_log));
    if has_logs { Ok(home) } else { Err("a receipt has no logs field".into()) }
}

pub(super) fn header(json: &mut Scanner) -> Result<Box<Block>, Problem> {
    let mut block = Box::new(Block { header: Header::with_room(), ..Block::default() });
    let (mut step, mut signature) = (None, None);
    json.object(|json, key| match key {
        Key::AuraStep => json.scalar(|value| {
            step = value.number::<u64>().ok();
            set_in_header(&mut block, key, value)
        }),
        Key::AuraSignature => json.scalar(|value| {
            signature = value.bytes().ok();
            Ok(())
        }),
        Key::Transactions if json.peek() == Some(b'[') => transactions(json, &mut block),
        _ => json.scalar(|value| set_in_header(&mut block, key, value)),
    })?;
    if let Some((step, signature)) = step.zip(signature) {
        let step = &step.to_be_bytes()[step.leading_zeros() as usize / 8..];
        block.header.set(Field::MixHash, Some(step));
        block.header.set(Field::Nonce, Some(&signature));
    }
    Ok(block)
}

#[derive(Default)]
struct Transaction {
    hash: Option<Hash>,
    chain_id: Option<u64>,
    from: Option<Address>,
    to: Option<Address>,
    value: Option<u128>,
}

impl Transaction {
    /// No key stands for `value`, which is a field only here.
    fn read(&mut self, json: &mut Scanner, key: Option<Key>) -> Result<(), Problem> {
        json.scalar(|value| {
            match key {
                Some(Key::Hash) => self.hash = value.array().ok(),
                Some(Key::ChainId) => self.chain_id = value.number().ok().filter(|&id| id != 0),
                Some(Key::From) => self.from = value.array().ok(),
                Some(Key::To) => self.to = value.array().ok(),
                None => self.value = value.number().ok(),
                _ => {}
            }
            Ok(())
        })
    }
}

/// As hashes or in full. No check needs one, so what cannot be read of them is passed over.
fn transactions(json: &mut Scanner, block: &mut Block) -> Result<(), Problem> {
    let (mut count, mut payments) = (0, Some(Vec::new()));
    json.list(|json| {
        let mut given = Transaction::default();
        if json.peek() == Some(b'{') {
            let key_of =
                |name: &str| if name == "value" { Some(None) } else { Key::of(name).map(Some) };
            json.object_keyed(key_of, |json, key| given.read(json, key))?;
        } else {
            given.read(json, Some(Key::Hash))?;
        }
        block.transaction_hashes.extend(given.hash);
        block.chain_id = block.chain_id.or(given.chain_id);
        match given.from.zip(given.value).zip(payments.as_mut()) {
            Some(((from, 1..), all)) => {
                all.push(Payment { transaction: count, from, to: given.to })
            }
            Some(_) => {}
            None => payments = None,
        }
        count += 1;
        Ok(())
    })?;
    block.payments = payments;
    block.transaction_count = Some(count as u64);
    if block.transaction_hashes.len() != count {
        block.transaction_hashes.clear();
    }
    Ok(())
}

/// One line of a recording.
pub(super) fn line(json: &mut Scanner) -> Result<Box<Block>, Problem> {
    let (mut block, mut chain_id, mut receipts, mut loose_logs) =
        (None::<Box<Block>>, None, None, None);
    // The blocks that its receipts and logs name, without immediate repeats.
    let mut homes = Vec::new();
    let mut names = |home| homes.extend((homes.last() != Some(&home)).then_some(home));
    json.object(|json, key| match key {
        Key::Block => header(json).map(|header| block = Some(header)),
        Key::Receipts => {
            let expected = block.as_ref().map_or(0, |block| block.transaction_hashes.len());
            let mut all = Vec::with_capacity(expected.min(limits::RECEIPTS));
            let given = json.list(|json| receipt(json, &mut all).map(&mut names))?;
            receipts = given.then_some(all);
            Ok(())
        }
        Key::Logs => {
            let mut all = Vec::new();
            let given = json.list(|json| {
                let draft = log(json)?;
                if !draft.is_removed() {
                    names(draft.home);
                    all.push(draft.log);
                }
                Ok(())
            })?;
            loose_logs = given.then_some(all);
            Ok(())
        }
        Key::ChainId => json.scalar(|id| id.number().map(|id| chain_id = Some(id))),
        Key::Version => json.scalar(|version| {
            recording::check_version(Some(version.number()?)).map_err(|cause| cause.to_string())
        }),
        _ => json.skip(),
    })?;
    let mut block = block.ok_or("a recording line has no block")?;
    block.names_another = homes.iter().any(|home| !home.may_be(&block));
    block.chain_id = chain_id.or(block.chain_id);
    (block.receipts, block.loose_logs) = (receipts, loose_logs);
    Ok(block)
}
