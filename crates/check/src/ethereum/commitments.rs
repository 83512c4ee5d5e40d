//! Recomputes what a header commits to: the bloom, the receipts root, and its own hash.

use std::fmt;
use std::ops::Range;

use filterlab_chain::ethereum::{
    Block, Chain, Detail, Field, Log, Receipt, StatusOrRoot, blooms_of, receipts_root,
};
use filterlab_logs_bloom::Bloom;

use crate::Verdict;

/// Mainnet's first block that could hold a typed receipt.
const BERLIN: u64 = 12_244_000;
/// Mainnet's first block whose receipts hold a status in place of a state root.
const BYZANTIUM: u64 = 4_370_000;
/// The timestamps of mainnet's blocks before it.
const BEFORE_BYZANTIUM: Range<u64> = 1_438_269_973..1_508_131_331;

/// How one check ended, with the reason if it could not be made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Checked {
    Match,
    Mismatch,
    Unchecked(Unchecked),
}

/// Why a check could not be made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unchecked {
    HeaderLacks(Field),
    ReceiptLacks(&'static str),
    /// Neither receipts nor logs were given.
    NoLogs,
    NoReceipts,
    /// The input states no block hash to compare the computed one with.
    NoStatedHash,
    /// The chain does not hash its headers or receipts as Ethereum does.
    OtherHashing,
    /// The node made the root from the receipts that it served.
    EchoedRoot,
    /// The bloom has bits beyond the logs', as the chain allows in this block.
    UnservedLogs,
    /// The user asked to skip the check.
    Skipped,
    /// The node filled this field of the header with zeros.
    Placeholder(Field),
    /// The header's bloom has no bytes at all, as EIP-7668 proposes.
    NoBloom,
    /// The table of logs has only this much of each log, which is too little to rebuild a bloom.
    Columns(Detail),
    /// The logs are those of a filter, so they set only some of the bloom's bits.
    Filtered,
}

impl fmt::Display for Unchecked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HeaderLacks(field) => write!(f, "the input has no header with {}", field.name()),
            Self::ReceiptLacks(field) => write!(f, "a receipt lacks {field}"),
            Self::NoLogs => f.write_str("no receipts or logs were given"),
            Self::NoReceipts => f.write_str("no receipts were given"),
            Self::NoStatedHash => f.write_str("the input states no hash to compare with"),
            Self::OtherHashing => f.write_str("this chain does not hash it as Ethereum does"),
            Self::EchoedRoot => f.write_str(
                "this chain's nodes work it out from the receipts that they serve, so its match \
                 proves nothing",
            ),
            Self::UnservedLogs => {
                f.write_str("on this chain it may hold system logs that belong to no receipt")
            }
            Self::Skipped => f.write_str("it was skipped on request"),
            Self::Placeholder(field) => {
                write!(f, "the header's {} is all zeros, a placeholder", field.name())
            }
            Self::NoBloom => f.write_str("the header's bloom has no bytes, as under EIP-7668"),
            Self::Columns(Detail::Topics(3)) => f.write_str("the logs lack the column topic3"),
            Self::Columns(Detail::Topics(given)) => {
                write!(f, "the logs lack the columns topic{given} to topic3")
            }
            Self::Columns(_) => f.write_str("the logs are keys alone, without address and topics"),
            Self::Filtered => {
                f.write_str("filtered logs make only a part of it, and that part fits")
            }
        }
    }
}

impl serde::Serialize for Unchecked {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Checked {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Match => Verdict::Match,
            Self::Mismatch => Verdict::Mismatch,
            Self::Unchecked(_) => Verdict::Unchecked,
        }
    }

    fn of(equal: bool) -> Self {
        if equal { Self::Match } else { Self::Mismatch }
    }

    /// Where a chain may hash otherwise, only a match says anything.
    fn unless_other(self, is_other: bool) -> Self {
        if is_other && self != Self::Match {
            Self::Unchecked(Unchecked::OtherHashing)
        } else {
            self
        }
    }

    fn header_lacks(field: Field) -> Self {
        Self::Unchecked(Unchecked::HeaderLacks(field))
    }
}

/// The outcome of each check on one block.
#[derive(Clone, Debug)]
pub struct Checks {
    /// The header's bloom against the logs.
    pub bloom: Checked,
    /// Each receipt's own bloom against its logs.
    pub receipt_blooms: Checked,
    /// The header's receipts root against the trie of the receipts.
    pub receipts_root: Checked,
    /// The block's stated hash against the hash of its header's fields.
    pub header_hash: Checked,
    /// The bloom of the logs that the chain's rules count.
    pub logs_bloom: Bloom,
}

impl Checks {
    /// The names of the checks that failed.
    pub fn mismatches(&self) -> Vec<&'static str> {
        [
            ("logsBloom", &self.bloom),
            ("a receipt's logsBloom", &self.receipt_blooms),
            ("receipts root", &self.receipts_root),
            ("header hash", &self.header_hash),
        ]
        .into_iter()
        .filter_map(|(name, verdict)| (*verdict == Checked::Mismatch).then_some(name))
        .collect()
    }
}

/// The user's choices on how blocks are checked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// Overrides the rules that a block's chain id selects.
    pub chain: Option<&'static Chain>,
    pub skip_header_hash: bool,
}

impl Rules {
    /// The chain whose rules apply to this block.
    pub fn chain_of(self, block: &Block) -> &'static Chain {
        Chain::of(block, self.chain)
    }

    /// Makes every check that the block has the fields for.
    pub fn check(self, block: &Block) -> Checks {
        let checks = check(block, self.chain_of(block));
        match self.skip_header_hash {
            true => Checks { header_hash: Checked::Unchecked(Unchecked::Skipped), ..checks },
            false => checks,
        }
    }
}

fn check(block: &Block, chain: &Chain) -> Checks {
    let receipts: Vec<&Receipt> = chain.receipts(block).collect();
    let loose: Vec<&Log> = chain.loose_logs(block).collect();
    let blooms = blooms_of(&receipts);
    let logs_bloom = blooms.iter().copied().collect::<Bloom>()
        | Bloom::from_logs(loose.iter().map(|log| (&log.address, &log.topics[..])));
    let bloom = check_bloom(block, chain, &logs_bloom);
    let root = check_root(block, &receipts, &blooms).unless_other((chain.has_other_root)(block));
    let receipts_root = match root {
        // The root proves the receipts complete, so a log beside them is not of this block.
        Checked::Match if !loose.is_empty() => Checked::Mismatch,
        Checked::Match if chain.echoes_root => Checked::Unchecked(Unchecked::EchoedRoot),
        verdict => verdict,
    };
    let receipt_blooms = check_receipt_blooms(&receipts, &blooms, &receipts_root);
    let header_hash = check_hash(block).unless_other((chain.has_other_hash)(block));
    Checks { bloom, receipt_blooms, receipts_root, header_hash, logs_bloom }
}

fn check_bloom(block: &Block, chain: &Chain, logs_bloom: &Bloom) -> Checked {
    let Some(stated) = block.header.bloom() else {
        return match block.header.has_no_bloom() {
            true => Checked::Unchecked(Unchecked::NoBloom),
            false => Checked::header_lacks(Field::LogsBloom),
        };
    };
    let least = || block.listed_logs.iter().flatten().map(|log| log.detail).min();
    if !block.has_logs() {
        Checked::Unchecked(least().map_or(Unchecked::NoLogs, Unchecked::Columns))
    } else if chain.zeroes_blooms && stated.is_empty() && !logs_bloom.is_empty() {
        Checked::Unchecked(Unchecked::Placeholder(Field::LogsBloom))
    } else if (chain.may_have_extra_bits)(block)
        && stated != *logs_bloom
        && stated.covers(logs_bloom)
    {
        Checked::Unchecked(Unchecked::UnservedLogs)
    } else {
        Checked::of(stated == *logs_bloom)
    }
}

fn check_receipt_blooms(receipts: &[&Receipt], blooms: &[Bloom], root: &Checked) -> Checked {
    let stated = || receipts.iter().map(|receipt| receipt.bloom.as_ref());
    if stated()
        .zip(blooms)
        .any(|(stated, bloom)| stated.is_some_and(|stated| stated != bloom.as_bytes()))
    {
        Checked::Mismatch
    } else if stated().any(|stated| stated.is_none()) {
        Checked::Unchecked(Unchecked::ReceiptLacks("logsBloom"))
    } else if receipts.is_empty() && *root != Checked::Match {
        // No receipts is a pass only where the root proves that there are none.
        Checked::Unchecked(Unchecked::NoReceipts)
    } else {
        Checked::Match
    }
}

fn check_root(block: &Block, receipts: &[&Receipt], blooms: &[Bloom]) -> Checked {
    if block.receipts.is_none() {
        return Checked::Unchecked(Unchecked::NoReceipts);
    }
    let Some(stated) = block.header.receipts_root() else {
        return Checked::header_lacks(Field::ReceiptsRoot);
    };
    if stated == [0; 32] {
        return Checked::Unchecked(Unchecked::Placeholder(Field::ReceiptsRoot));
    }
    if let Some(field) = receipts.iter().find_map(|receipt| receipt.first_missing()) {
        return Checked::Unchecked(Unchecked::ReceiptLacks(field));
    }
    // Some nodes give a status beside the state root that was hashed, and some the reverse.
    let both = |receipt: &&Receipt| receipt.status.is_some() && receipt.state_root.is_some();
    if receipts_root(receipts, blooms, StatusOrRoot::StateRoot) == stated
        || (receipts.iter().any(both)
            && receipts_root(receipts, blooms, StatusOrRoot::Status) == stated)
        || (block.header.has_no_bloom()
            && receipts_root(receipts, &[], StatusOrRoot::Status) == stated)
    {
        return Checked::Match;
    }
    let rootless = receipts.iter().all(|receipt| receipt.state_root.is_none());
    if rootless && !receipts.is_empty() && is_mainnet_before_byzantium(block) {
        let field = "root, which was hashed in place of status before Byzantium";
        return Checked::Unchecked(Unchecked::ReceiptLacks(field));
    }
    let may_be_typed = block.header.get(Field::BaseFeePerGas).is_some()
        || block.number().is_none_or(|number| number >= BERLIN);
    if may_be_typed && receipts.iter().any(|receipt| receipt.kind.is_none()) {
        return Checked::Unchecked(Unchecked::ReceiptLacks("type"));
    }
    Checked::Mismatch
}

/// A low height alone does not tell, because every young chain has low heights.
fn is_mainnet_before_byzantium(block: &Block) -> bool {
    let of_that_time = block.timestamp().map(|time| BEFORE_BYZANTIUM.contains(&time));
    block.number().is_some_and(|number| number < BYZANTIUM)
        && block.chain_id.is_none_or(|id| id == 1)
        && of_that_time.unwrap_or(block.chain_id.is_some())
}

fn check_hash(block: &Block) -> Checked {
    let header = &block.header;
    let computed = header.raw_hash.filter(|_| header.other_layout).or_else(|| header.hash());
    if computed.is_some() && computed == block.stated_hash {
        return Checked::Match;
    }
    match (block.stated_hash, header.first_missing(block.chain_id)) {
        _ if header.other_layout && header.raw_hash.is_none() => {
            Checked::Unchecked(Unchecked::OtherHashing)
        }
        (_, Some(field)) if header.raw_hash.is_none() => Checked::header_lacks(field),
        (None, _) => Checked::Unchecked(Unchecked::NoStatedHash),
        (Some(_), _) => Checked::Mismatch,
    }
}
