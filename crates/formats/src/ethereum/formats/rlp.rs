//! Headers, blocks and receipts in their consensus encoding.

use alloy_primitives::keccak256;

use super::Piece;
use crate::ethereum::value::{Problem, Radix, Value, digits, set_field};
use crate::limits;
use filterlab_chain::ethereum::Field;
use filterlab_chain::ethereum::{Block, Log, Receipt};

pub(super) const FOREIGN: &str = "not the RLP of a header, a block or a receipt";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Header,
    Block,
    Receipt,
}

/// Goes by the first bytes only, so that a damaged value is reported and not passed over.
fn shape(bytes: &[u8]) -> Option<Shape> {
    // Each holds a bloom, so it is a list of over 255 bytes.
    fn inside(bytes: &[u8]) -> Option<&[u8]> {
        let (&tag @ 0xf9..=0xfb, rest) = bytes.split_first()? else { return None };
        rest.get(usize::from(tag - 0xf7)..)
    }
    let is_header = |list: &[u8]| list.first() == Some(&0xa0) && list.get(33) == Some(&0xa0);
    match inside(bytes) {
        Some(list) if is_header(list) => Some(Shape::Header),
        Some(list) if inside(list).is_some_and(is_header) => Some(Shape::Block),
        _ => gas_of_receipt(inside(untyped(bytes).1)?).map(|_| Shape::Receipt),
    }
}

/// The cumulative gas, if `list` opens with a status or root, a number and a bloom.
fn gas_of_receipt(mut list: &[u8]) -> Option<u64> {
    let mut next = || alloy_rlp::Header::decode_bytes(&mut list, false).ok();
    let (outcome, gas) = (next()?, next()?);
    let opens_so = matches!(outcome.len(), 0 | 1 | 32) && list.starts_with(&[0xb9, 1, 0]);
    Value::Bytes(gas).number().ok().filter(|_| opens_so)
}

fn untyped(receipt: &[u8]) -> (u8, &[u8]) {
    match receipt {
        [kind @ ..0x80, rest @ ..] => (*kind, rest),
        _ => (0, receipt),
    }
}

fn first_bytes(hex: &str) -> Option<Vec<u8>> {
    let digits = digits(hex);
    const_hex::decode(&digits[..digits.len().min(128) & !1]).ok()
}

/// Whether hex opens as a header, a block or a receipt does.
pub(super) fn is_ethereum(hex: &str) -> bool {
    first_bytes(hex).is_some_and(|bytes| shape(&bytes).is_some())
}

pub(super) fn is_block(bytes: &[u8]) -> bool {
    shape(bytes) == Some(Shape::Block)
}

/// The cumulative gas of a receipt in hex, which never falls within a block.
pub(super) fn cumulative_gas(hex: &str) -> Option<u64> {
    let bytes = first_bytes(hex)?;
    let (&tag, rest) = untyped(&bytes).1.split_first()?;
    gas_of_receipt(rest.get(usize::from(tag.checked_sub(0xf7)?)..)?)
}

/// Gathers values in hex. The receipts among them are those of one block, in order.
#[derive(Default)]
pub(super) struct Reader {
    headers: Vec<Block>,
    receipts: Vec<Receipt>,
}

impl Reader {
    pub(super) fn push(&mut self, hex: &str) -> Result<(), Problem> {
        let bytes = Value::Text(hex, Radix::Hex).bytes()?;
        match shape(&bytes).ok_or(FOREIGN)? {
            Shape::Header => self.headers.push(header(&bytes)?),
            Shape::Block => self.headers.push(block(&bytes)?),
            Shape::Receipt => self.receipts.push(receipt(&bytes)?),
        }
        Ok(())
    }

    pub(super) fn finish(self) -> impl Iterator<Item = Piece> {
        let receipts = (!self.receipts.is_empty())
            .then(|| Block { receipts: Some(numbered(self.receipts)), ..Block::default() });
        self.headers.into_iter().chain(receipts).map(Box::new).map(Piece::Part)
    }
}

fn invalid(error: alloy_rlp::Error) -> Problem {
    match error {
        alloy_rlp::Error::InputTooShort => "the RLP is cut short".into(),
        error => format!("not valid RLP: {error}"),
    }
}

/// The encoded elements of a list that is all of `bytes`.
pub(super) fn elements(mut bytes: &[u8]) -> Result<Vec<&[u8]>, Problem> {
    let mut rest = alloy_rlp::Header::decode_bytes(&mut bytes, true).map_err(invalid)?;
    let mut elements = Vec::new();
    while let whole @ [_, ..] = rest {
        if elements.len() == limits::RLP_ELEMENTS {
            return Err(format!("over the limit of {} elements in one RLP list", elements.len()));
        }
        let length = alloy_rlp::Header::decode(&mut rest).map_err(invalid)?.payload_length;
        rest = rest.get(length..).ok_or("the RLP is cut short")?;
        elements.push(&whole[..whole.len() - rest.len()]);
    }
    if bytes.is_empty() { Ok(elements) } else { Err("bytes follow the end of the RLP".into()) }
}

fn string(mut bytes: &[u8]) -> Result<&[u8], Problem> {
    alloy_rlp::Header::decode_bytes(&mut bytes, false).map_err(invalid)
}

fn value(bytes: &[u8]) -> Result<Value<'_>, Problem> {
    string(bytes).map(Value::Bytes)
}

pub(super) fn header(bytes: &[u8]) -> Result<Block, Problem> {
    let elements = elements(bytes)?;
    if elements.len() <= Field::ExtraData as usize {
        return Err(format!("a header has at least 13 fields, not {}", elements.len()));
    }
    let mut block = Block::default();
    for (field, element) in Field::ALL.into_iter().zip(elements) {
        match value(element).and_then(|value| set_field(&mut block.header, field, value)) {
            Ok(()) => {}
            // From the seal on, other chains have other fields.
            Err(_) if field > Field::ExtraData => break,
            Err(problem) => return Err(format!("{}: {problem}", field.name())),
        }
    }
    block.header.raw_hash = Some(keccak256(bytes).0);
    block.header.other_layout = block.header.hash() != block.header.raw_hash;
    Ok(block)
}

pub(super) fn block(bytes: &[u8]) -> Result<Block, Problem> {
    let [head, transactions, ..] = elements(bytes)?[..] else {
        return Err("a block has a header and a list of transactions".into());
    };
    let transaction_count = Some(elements(transactions)?.len() as u64);
    Ok(Block { transaction_count, ..header(head)? })
}

/// The receipts of a block as one list, in which a typed receipt is wrapped in a string.
pub(super) fn receipts(bytes: &[u8]) -> Result<Vec<Receipt>, Problem> {
    let receipts = elements(bytes)?.into_iter().map(|item| receipt(string(item).unwrap_or(item)));
    receipts.collect::<Result<_, _>>().map(numbered)
}

fn receipt(bytes: &[u8]) -> Result<Receipt, Problem> {
    let (kind, list) = untyped(bytes);
    let [outcome, gas, bloom, logs, ref deposit @ ..] = elements(list)?[..] else {
        return Err("a receipt has at least four fields".into());
    };
    let bloom = value(bloom)?.unless_blank(Value::array)?;
    Ok(Receipt { bloom, ..without_bloom(kind, [outcome, gas, logs], deposit)? })
}

/// The receipts of a block as eth/69 sends them: each with its type inside, and no bloom.
pub(super) fn slim_receipts(bytes: &[u8]) -> Result<Vec<Receipt>, Problem> {
    let receipt = |item| match elements(item)?[..] {
        [kind, outcome, gas, logs, ref deposit @ ..] => {
            without_bloom(value(kind)?.number()?, [outcome, gas, logs], deposit)
        }
        _ => Err("a receipt has at least four fields".into()),
    };
    elements(bytes)?.into_iter().map(receipt).collect::<Result<_, _>>().map(numbered)
}

fn without_bloom(
    kind: u8,
    [outcome, gas, logs]: [&[u8]; 3],
    deposit: &[&[u8]],
) -> Result<Receipt, Problem> {
    let mut receipt = Receipt {
        kind: Some(kind),
        cumulative_gas_used: Some(value(gas)?.number()?),
        logs: elements(logs)?.into_iter().map(log).collect::<Result<_, _>>()?,
        ..Receipt::default()
    };
    match value(outcome)? {
        root @ Value::Bytes([_, _, ..]) => receipt.state_root = Some(root.array()?),
        status => receipt.status = Some(status.flag()?),
    }
    let mut deposit = deposit.iter().map(|element| value(element)?.number());
    receipt.deposit_nonce = deposit.next().transpose()?;
    receipt.deposit_receipt_version = deposit.next().transpose()?;
    if deposit.next().is_some() || (receipt.deposit_nonce.is_some() && !receipt.is_deposit()) {
        return Err(format!("a receipt of type {kind:#x} has fields that filterlab does not know"));
    }
    Ok(receipt)
}

fn log(bytes: &[u8]) -> Result<Log, Problem> {
    let [address, topics, data] = elements(bytes)?[..] else {
        return Err("a log has three fields".into());
    };
    let (address, data) = (value(address)?.array()?, Some(string(data)?.into()));
    let mut log = Log { address, data, ..Log::default() };
    elements(topics)?.into_iter().try_for_each(|topic| log.topics.push(value(topic)?.array()?))?;
    Ok(log)
}

/// Gives receipts and logs the indexes that their order implies.
fn numbered(mut receipts: Vec<Receipt>) -> Vec<Receipt> {
    let mut log_indexes = 0..;
    for (index, receipt) in (0..).zip(&mut receipts) {
        receipt.transaction_index = Some(index);
        for log in &mut receipt.logs {
            (log.index, log.transaction_index) = (log_indexes.next(), Some(index));
        }
    }
    receipts
}
