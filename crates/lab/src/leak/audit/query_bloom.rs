//! Which contracts and topics fit a bloom that a client sent in place of its query.

use std::collections::BTreeSet;

use filterlab_chain::ethereum::Block;
use filterlab_chain::{Blocks, Origin};
use filterlab_experiment::Experiment;
use filterlab_logs_bloom::{Address, Bloom, ItemBits, Topic, address_topic};
use serde::Serialize;

use crate::Error;
use crate::leak::world::report_missing;

/// The result of `logs-bloom audit --query-bloom`.
#[derive(Debug, Serialize)]
pub struct QueryBloomAudit {
    pub origin: Origin,
    pub block_count: u64,
    pub blocks_with_logs: u64,
    /// The bits that are set in the query's bloom.
    pub bits_set: u64,
    pub candidates: u64,
    /// Derived: so many of the candidates would fit any bloom that is as full, `candidates * (bits_set / 2048)^3`.
    pub expected_by_chance: f64,
    /// Bits that no fitting item sets. They are of an item that is no candidate, or that has had a bit cleared.
    pub unexplained_bits: u64,
    pub recovered: Vec<FittingItem>,
}

/// A candidate whose three bits are all set.
#[derive(Debug, Serialize)]
pub struct FittingItem {
    /// An address or a topic, in hex.
    pub item: String,
    pub kind: ItemKind,
    pub bits: [u16; 3],
    /// Whether it sets a bit that no other fitting item does.
    pub needed: bool,
}

/// What kind of item a candidate is, as far as its bytes tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    Contract,
    Topic,
    /// A topic that begins with twelve zero bytes, as an address does there.
    AddressInTopic,
}

impl ItemKind {
    fn of(item: &[u8]) -> Self {
        match item.len() - size_of::<Address>().min(item.len()) {
            0 => Self::Contract,
            padding if item[..padding].iter().all(|&byte| byte == 0) => Self::AddressInTopic,
            _ => Self::Topic,
        }
    }
}

/// Attacks the bloom of a `query`. The candidates are the contracts and topics in the blocks' logs,
/// and `listed`. A listed address is tried both as a contract and as a topic.
pub fn run(
    blocks: &dyn Blocks,
    query: &Bloom,
    listed: Vec<Vec<u8>>,
) -> Result<QueryBloomAudit, Error> {
    let mut seen = filterlab_experiment::run(blocks, GatherItems)?;
    report_missing(blocks, seen.heights.iter().copied());
    for item in listed {
        let address = Address::try_from(&item[..]).ok();
        seen.contracts.extend(address);
        seen.topics.extend(address.as_ref().map(address_topic).or(Topic::try_from(item).ok()));
    }
    let contracts = seen.contracts.iter().map(|contract| &contract[..]);
    let candidates = Vec::from_iter(contracts.chain(seen.topics.iter().map(|topic| &topic[..])));
    if candidates.is_empty() {
        return Err(Error::NoItems);
    }
    let all = candidates.iter().zip(ItemBits::of_each(&candidates));
    let fitting = Vec::from_iter(all.filter(|(_, bits)| query.contains_bits(*bits)));
    let mut setters = [0u64; Bloom::BITS];
    for (_, bits) in &fitting {
        BTreeSet::from(bits.positions()).into_iter().for_each(|bit| setters[usize::from(bit)] += 1);
    }
    let mut recovered = Vec::from_iter(fitting.into_iter().map(|(item, bits)| FittingItem {
        item: format!("0x{}", hex::encode(item)),
        kind: ItemKind::of(item),
        bits: bits.positions(),
        needed: bits.positions().iter().any(|&bit| setters[usize::from(bit)] == 1),
    }));
    recovered.sort_by_key(|one| (!one.needed, one.kind));
    Ok(QueryBloomAudit {
        origin: blocks.origin(),
        block_count: seen.heights.len() as u64,
        blocks_with_logs: seen.blocks_with_logs,
        bits_set: query.bits_set().into(),
        candidates: candidates.len() as u64,
        expected_by_chance: candidates.len() as f64 * query.false_positive_rate(),
        unexplained_bits: query.positions().filter(|&bit| setters[usize::from(bit)] == 0).count()
            as u64,
        recovered,
    })
}

/// The experiment that collects every contract and topic of the blocks' logs.
struct GatherItems;

/// The distinct items of some blocks.
#[derive(Default)]
struct SeenItems {
    heights: Vec<Option<u64>>,
    blocks_with_logs: u64,
    contracts: BTreeSet<Address>,
    topics: BTreeSet<Topic>,
}

impl Experiment for GatherItems {
    type Block = Block;
    type Row = SeenItems;
    type Totals = SeenItems;
    type Summary = SeenItems;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<SeenItems, Error> {
        Ok(SeenItems {
            heights: vec![block.number()],
            blocks_with_logs: block.has_logs().into(),
            contracts: block.logs().map(|log| log.address).collect(),
            topics: block.logs().flat_map(|log| log.topics.to_vec()).collect(),
        })
    }

    fn add(&self, all: &mut SeenItems, block: &mut SeenItems) -> Result<(), Error> {
        all.heights.extend(&block.heights);
        all.blocks_with_logs += block.blocks_with_logs;
        all.contracts.extend(&block.contracts);
        all.topics.extend(&block.topics);
        Ok(())
    }

    fn finish(self, all: SeenItems) -> Result<SeenItems, Error> {
        Ok(all)
    }
}
