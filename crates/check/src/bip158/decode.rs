//! The values of one filter, or the difference between two, with the scripts behind them.

use std::collections::HashSet;

use bitcoin::{BlockHash, Script};
use filterlab_bip158::{Filter, FilterHash, Key};
use filterlab_chain::bitcoin::{Block, PrevoutCounts, known_elements};
use filterlab_chain::{Blocks, Origin};
use filterlab_experiment::Experiment;
use serde::Serialize;

use super::claimed::ClaimedValues;
use super::{Error, NamedScript};

/// The result of `bip158 decode`.
#[derive(Debug, Serialize)]
pub struct Decoded {
    pub filters: Vec<Summary>,
    /// Whether two filters have the same bytes. `None` if only one was given.
    pub identical: Option<bool>,
    /// This and the next two fields are `None` if the filter's block was not given.
    pub block: Option<BlockHash>,
    pub origin: Option<Origin>,
    pub prevouts: Option<PrevoutCounts>,
    /// Every value of one filter. For two filters, only what one has and the other lacks.
    pub entries: Vec<Entry>,
}

/// The size of one filter, and how it fits its block.
#[derive(Debug, Serialize)]
pub struct Summary {
    /// BIP158's N: the number of distinct scripts in the filter.
    pub n: u64,
    pub bytes: u64,
    pub filter_hash: FilterHash,
    /// The number of the block's known scripts that it lacks. `None` without the block.
    pub missing_count: Option<u64>,
    /// The number of its values that none of those scripts gives. `None` without the block.
    pub extra_count: Option<u64>,
}

/// A script of the block with its value, or a value whose script is unknown.
#[derive(Debug, Serialize)]
pub struct Entry {
    /// `None` for a value that no known script gives.
    pub script: Option<NamedScript>,
    /// Whether the script was only inferred from the input that spends it.
    pub derived: bool,
    /// Its value in each filter, or `None` for a filter that lacks it.
    pub values: Vec<Option<u64>>,
}

/// Takes one filter or two. Their block is `named`, or else the only one of `blocks`.
pub fn run(
    filters: &[Filter],
    blocks: Option<&dyn Blocks>,
    named: Option<BlockHash>,
) -> Result<Decoded, Error> {
    let block =
        blocks.map(|blocks| filterlab_experiment::run(blocks, FindBlock(named))).transpose()?;
    let (mut entries, mut extra) = (Vec::new(), Vec::from_iter(filters.iter().map(Filter::values)));
    if let Some(block) = &block {
        let key = Key::from_block_hash(block.hash);
        let mut claimed: Vec<_> =
            filters.iter().map(|filter| ClaimedValues::new(filter, key)).collect();
        let certain: HashSet<&Script> =
            block.output_scripts().chain(block.prevouts.certain()).collect();
        for script in known_elements(block)?.into_iter().map(Script::from_bytes) {
            entries.push(Entry {
                script: Some(NamedScript::on(script, block.network)),
                derived: !certain.contains(script),
                values: claimed.iter_mut().map(|one| one.claim(script.as_bytes())).collect(),
            });
        }
        extra = claimed.iter().map(|one| one.extra().collect()).collect();
    }
    let summary = |(at, filter): (usize, &Filter)| Summary {
        n: filter.n().into(),
        bytes: filter.as_bytes().len() as u64,
        filter_hash: filter.filter_hash(),
        missing_count: block
            .as_ref()
            .map(|_| entries.iter().filter(|e| e.values[at].is_none()).count() as u64),
        extra_count: block.as_ref().map(|_| extra[at].len() as u64),
    };
    let summaries = filters.iter().enumerate().map(summary).collect();
    let unnamed = |values| Entry { script: None, derived: false, values };
    if let [first, second] = filters {
        let counts = [first.n(), second.n()];
        entries.extend(
            unshared([&extra[0], &extra[1]], counts).into_iter().map(|v| unnamed(v.into())),
        );
        entries.retain(|entry| entry.values[0].is_some() != entry.values[1].is_some());
    } else {
        entries.extend(extra.concat().into_iter().map(|value| unnamed(vec![Some(value)])));
        let is_sound = |entry: &Entry| entry.script.is_some() && entry.values[0].is_some();
        entries.sort_by_key(|entry| (is_sound(entry), entry.values[0]));
    }
    Ok(Decoded {
        filters: summaries,
        identical: filters.get(1).map(|second| *second == filters[0]),
        block: block.as_ref().map(|block| block.hash),
        origin: blocks.map(Blocks::origin),
        prevouts: block.map(|block| block.prevouts.counts()),
        entries,
    })
}

/// The values that only one of two filters has.
///
/// A script's value is v = ⌊h × N × M⌋, where h is its hash as a fraction of 2^64. So two filters
/// with different N give one script different values. But v still says that h lies between v / (N ×
/// M) and (v + 1) / (N × M), and two values are taken for the same script if those intervals
/// overlap.
fn unshared([first, second]: [&[u64]; 2], counts: [u32; 2]) -> Vec<[Option<u64>; 2]> {
    let is_below = |value: u64, own: u32, other_value: u64, other: u32| {
        u128::from(value + 1) * u128::from(other) <= u128::from(other_value) * u128::from(own)
    };
    let (mut first, mut second) =
        (first.iter().copied().peekable(), second.iter().copied().peekable());
    let mut only = Vec::new();
    while let (Some(&a), Some(&b)) = (first.peek(), second.peek()) {
        if is_below(a, counts[0], b, counts[1]) {
            only.push([first.next(), None]);
        } else if is_below(b, counts[1], a, counts[0]) {
            only.push([None, second.next()]);
        } else {
            first.next();
            second.next();
        }
    }
    only.extend(first.map(|a| [Some(a), None]).chain(second.map(|b| [None, Some(b)])));
    only
}

/// Finds the block with this hash, or else the only block of the input.
struct FindBlock(Option<BlockHash>);

impl Experiment for FindBlock {
    type Block = Block;
    type Row = Option<Block>;
    type Totals = Option<Block>;
    type Summary = Block;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<Option<Block>, Error> {
        Ok(self.0.is_none_or(|hash| hash == block.hash).then(|| block.clone()))
    }

    fn add(&self, found: &mut Option<Block>, row: &mut Option<Block>) -> Result<(), Error> {
        let earlier = row.take().and_then(|block| found.replace(block));
        earlier.map_or(Ok(()), |_| Err(Error::NotOneBlock))
    }

    fn finish(self, found: Option<Block>) -> Result<Block, Error> {
        found.ok_or(Error::NotOneBlock)
    }
}
