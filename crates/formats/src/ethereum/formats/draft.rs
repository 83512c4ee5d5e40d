//! Headers, receipts and logs filled in a field at a time, for JSON and tables alike.

use filterlab_logs_bloom::Topic;

use crate::ethereum::fields::Key;
use crate::ethereum::value::{Problem, Value, set_field};
use filterlab_chain::ethereum::Field;
use filterlab_chain::ethereum::agree;
use filterlab_chain::ethereum::{Block, Detail, Hash, Log, Receipt, ServedLog};

/// The hash of an empty RLP list.
const NO_UNCLES: Hash =
    alloy_primitives::hex!("1dcc4de8dec75d7aab85b567b6ccd41ad312451b948a7413f0a142fd40d49347");

/// The block that a receipt or a log says it is of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Home {
    hash: Option<Hash>,
    number: Option<u64>,
    time: Option<u64>,
    chain_id: Option<u64>,
    /// Whether the hash was given as zeros.
    is_zeroed: bool,
    /// Whether a log of this receipt names another block.
    is_disputed: bool,
}

impl Home {
    #[inline]
    pub(super) fn set(&mut self, key: Key, value: Value) -> Result<(), Problem> {
        match key {
            // Some nodes give receipts a hash of zeros, which names no block.
            Key::BlockHash => {
                self.hash = Some(value.array()?).filter(|hash| *hash != [0; 32]);
                self.is_zeroed = self.hash.is_none();
            }
            Key::BlockNumber => self.number = Some(value.number()?),
            // No check depends on it, and exports often give it as a date.
            Key::BlockTimestamp => self.time = value.number().ok().filter(|&time| time > 0),
            Key::ChainId => self.chain_id = Some(value.number()?),
            _ => {}
        }
        Ok(())
    }

    /// Whether `block` may be the one that is named.
    pub(super) fn may_be(&self, block: &Block) -> bool {
        !self.is_disputed
            && agree(&self.hash, &block.stated_hash)
            && agree(&self.number, &block.number())
    }

    /// Holds what a log says against what its receipt does.
    pub(super) fn hear(&mut self, log: &Self) {
        self.is_disputed |= !(agree(&self.hash, &log.hash) && agree(&self.number, &log.number))
            || (log.is_zeroed && self.hash.is_some());
    }

    /// A piece of the block that holds nothing yet.
    pub(super) fn piece(self) -> Result<Block, Problem> {
        let mut piece = Block {
            stated_hash: self.hash,
            chain_id: self.chain_id,
            reported_time: self.time,
            names_another: self.is_disputed,
            ..Block::default()
        };
        if let Some(number) = self.number {
            set_field(&mut piece.header, Field::Number, Value::Number(number))?;
        }
        Ok(piece)
    }
}

/// A log while its fields are being read, with the block that it names.
#[derive(Default)]
pub(super) struct LogDraft {
    pub(super) log: Log,
    pub(super) home: Home,
    pub(super) has_topics: bool,
    has_address: bool,
    removed: bool,
}

impl LogDraft {
    #[inline]
    pub(super) fn set(&mut self, key: Key, value: Value) -> Result<(), Problem> {
        match key {
            Key::Address => (self.log.address, self.has_address) = (value.array()?, true),
            Key::ContractAddress if !self.has_address => self.set(Key::Address, value)?,
            Key::Data => self.log.data = Some(value.bytes()?),
            Key::LogIndex => self.log.index = Some(value.index()?),
            Key::Index if self.log.index.is_none() => self.log.index = Some(value.index()?),
            Key::TransactionIndex => self.log.transaction_index = Some(value.index()?),
            Key::TransactionHash => self.log.transaction_hash = Some(value.array()?),
            Key::Removed => self.removed = value.flag()?,
            Key::Topics => self.set_listed_topics(value)?,
            _ => self.home.set(key, value)?,
        }
        Ok(())
    }

    /// Topics in one text, as CSV has them: joined by commas, or printed as a list.
    fn set_listed_topics(&mut self, value: Value) -> Result<(), Problem> {
        let Value::Text(text, radix) = value else { return Err(value.is_not("a list")) };
        self.has_topics = true;
        let topics = text.split(|c: char| c.is_whitespace() || ",;|[]{}()\"'".contains(c));
        topics
            .filter(|topic| !topic.is_empty())
            .try_for_each(|topic| self.log.topics.push(Value::Text(topic, radix).array()?))
    }

    /// Topics from the fields `topic0` to `topic3`.
    pub(super) fn set_numbered_topics(&mut self, slots: [Option<Topic>; 4]) -> Result<(), Problem> {
        if slots.windows(2).any(|pair| pair[0].is_none() && pair[1].is_some()) {
            return Err("a topic follows an empty one".into());
        }
        self.has_topics = true;
        if self.log.topics.is_empty() {
            slots.into_iter().flatten().try_for_each(|topic| self.log.topics.push(topic))?;
        }
        Ok(())
    }

    /// As much as has been set.
    pub(super) fn detail(&self) -> Detail {
        match (self.has_address, self.has_topics) {
            (false, _) => Detail::Key,
            (_, false) => Detail::Topics(0),
            _ => Detail::Whole,
        }
    }

    /// Refuses a log that has less than `wanted`.
    #[inline]
    pub(super) fn require(&mut self, wanted: Detail) -> Result<(), Problem> {
        self.log.detail = wanted;
        match self.detail() {
            Detail::Key if wanted > Detail::Key => Err("a log has no address".into()),
            given if given < wanted => Err("a log has no topics field".into()),
            Detail::Key if self.log.index.is_none() => Err("a log has no address or index".into()),
            _ => Ok(()),
        }
    }

    #[inline]
    pub(super) fn is_removed(&self) -> bool {
        self.removed
    }

    pub(super) fn served(self) -> ServedLog {
        let hash = self.home.hash.or(self.home.is_zeroed.then_some([0; 32]));
        ServedLog { log: self.log, number: self.home.number, hash, removed: self.removed }
    }

    /// `None` for a removed log that names no hash, as it may be of any block of its height.
    pub(super) fn piece(self) -> Result<Option<Block>, Problem> {
        let piece = Block { names_another: self.home.is_zeroed, ..self.home.piece()? };
        Ok(match self.removed {
            false => Some(Block { loose_logs: Some(vec![self.log]), ..piece }),
            true => self.home.hash.map(|_| Block { removed_logs: vec![self.log], ..piece }),
        })
    }
}

#[inline]
pub(super) fn set_in_receipt(receipt: &mut Receipt, key: Key, value: Value) -> Result<(), Problem> {
    if value.is_blank() {
        return Ok(());
    }
    match key {
        Key::Type => receipt.kind = Some(receipt_type(value)?),
        Key::Status => receipt.status = Some(value.flag()?),
        Key::Root => receipt.state_root = Some(value.array()?).filter(|root| *root != [0; 32]),
        Key::CumulativeGasUsed => receipt.cumulative_gas_used = Some(value.number()?),
        Key::LOGS_BLOOM => receipt.bloom = Some(value.array()?),
        Key::TransactionIndex | Key::Index => receipt.transaction_index = Some(value.number()?),
        Key::TransactionHash | Key::Hash => receipt.transaction_hash = Some(value.array()?),
        Key::From => receipt.from = Some(value.array()?),
        Key::To => receipt.to = Some(value.array()?),
        Key::EffectiveGasPrice => receipt.effective_gas_price = Some(value.number()?),
        Key::DepositNonce => receipt.deposit_nonce = Some(value.number()?),
        Key::DepositReceiptVersion => receipt.deposit_receipt_version = Some(value.number()?),
        _ => {}
    }
    Ok(())
}

/// A number, or the word that viem puts in its place.
fn receipt_type(value: Value) -> Result<u8, Problem> {
    value.number().or_else(|problem| {
        let words = ["legacy", "eip2930", "eip1559", "eip4844", "eip7702"];
        (0..).zip(words).find(|(_, word)| value.is_word(word)).map(|(kind, _)| kind).ok_or(problem)
    })
}

pub(super) fn set_in_header(block: &mut Block, key: Key, value: Value) -> Result<(), Problem> {
    match key {
        Key::Header(Field::Timestamp) | Key::BlockTimestamp => {
            set_field(&mut block.header, Field::Timestamp, value).map_err(|problem| {
                format!("{problem}; export the timestamp as seconds since 1970")
            })?;
        }
        Key::Header(field) => set_field(&mut block.header, field, value)?,
        Key::BlockNumber => set_field(&mut block.header, Field::Number, value)?,
        Key::Author if block.header.get(Field::Miner).is_none() => {
            set_field(&mut block.header, Field::Miner, value)?;
        }
        Key::Hash | Key::BlockHash => block.stated_hash = Some(value.array()?),
        Key::ChainId => block.chain_id = Some(value.number()?),
        Key::TransactionCount => block.transaction_count = Some(value.number()?),
        Key::OtherLayout | Key::AuraStep => block.header.other_layout = true,
        // cryo's `process_block` joins the uncles' own hashes. Other tools give the header's field
        // under this name, and the two can be told apart only in a block without uncles.
        Key::Uncles if value.is_no_bytes() || value.array() == Ok(NO_UNCLES) => {
            block.header.set(Field::Sha3Uncles, Some(&NO_UNCLES));
        }
        _ => {}
    }
    Ok(())
}
