//! Which contracts fit a real client's fetches.

use std::collections::BTreeSet;

use filterlab_chain::ethereum::{Block, BlockId};
use filterlab_chain::{Blocks, FetchedBlock, Origin};
use filterlab_experiment::{Experiment, Seed, Tally};
use filterlab_logs_bloom::{Address, Bloom, ItemBits};
use serde::Serialize;

use super::fetched::{Fetches, locate};
use crate::Error;
use crate::leak::attacker::Watching;
use crate::leak::attacker::logs_bloom::{Explanation, Server};
use crate::leak::study::logs_bloom::CANDIDATES;
use crate::leak::world::{BloomPlanes, count, report_missing};

/// How many near misses are reported. It is our choice of a short list.
const NEAREST: usize = 5;

/// The result of `logs-bloom audit --fetched`.
#[derive(Debug, Serialize)]
pub struct Audit {
    pub origin: Origin,
    pub watching: Watching,
    /// This counts only the blocks that have a bloom or logs.
    #[serde(flatten)]
    pub fetches: Fetches,
    pub blocks_without_bloom: u64,
    /// The contracts of the blocks' logs, and the items that the user listed.
    pub candidates: u64,
    /// Fetches that no fitting candidate would have caused.
    pub unexplained_fetches: u64,
    /// Random contracts that were tried too, to show how many would fit by chance.
    pub generated_candidates: u64,
    /// Those of them that fit. It is an estimate if very many do.
    pub generated_fitting: u64,
    /// The candidates that fit.
    pub recovered: Vec<Recovered>,
    /// Where fetches are unexplained, the candidates that come closest to fitting.
    pub nearest: Vec<NearMiss>,
}

/// A candidate that nearly fits. The true one does so if the client missed a fetch, or asks for a
/// contract and a topic together.
#[derive(Debug, Serialize)]
pub struct NearMiss {
    /// A candidate, or a listed address as the topic that it would be.
    pub item: String,
    /// The blocks whose bloom admits it.
    pub maybes: u64,
    /// The blocks that admit it, and that were not fetched.
    pub not_fetched: u64,
    /// The blocks that were fetched, and that do not admit it.
    pub not_admitted: u64,
}

/// A candidate that fits the fetches.
#[derive(Debug, Serialize)]
pub struct Recovered {
    /// An address or a topic, in hex.
    pub item: String,
    /// Blocks whose bloom admits it.
    pub maybes: u64,
    /// Whether some fetch has no other explanation among the candidates.
    pub needed: bool,
}

/// Attacks a client that `fetched` these blocks. The candidates are the contracts in the blocks'
/// logs, and `listed`.
pub fn run(
    blocks: &dyn Blocks,
    fetched: &[FetchedBlock],
    listed: Vec<Vec<u8>>,
    watching: Watching,
    seed: Seed,
) -> Result<Audit, Error> {
    let Gathered { blooms, contracts, without_bloom } = filterlab_experiment::run(blocks, Gather)?;
    if blooms.is_empty() {
        return Err(Error::NoBlooms);
    }
    report_missing(blocks, blooms.iter().map(|(id, _)| id.number));
    let ids = blooms.iter().map(|(id, _)| (id.number, id.hash.map(|hash| hash.0)));
    let (positions, fetches) = locate(fetched, ids, blocks.observer())?;
    let planes = BloomPlanes::of(blooms.iter().map(|(_, bloom)| bloom));
    let server = Server { planes: &planes, fetched: &planes.set_of(positions), watching };

    let addresses = listed.iter().filter(|item| item.len() == size_of::<Address>());
    let as_topics: Vec<_> = addresses.map(|address| [&[0; 12], &address[..]].concat()).collect();
    let candidates: BTreeSet<_> = contracts.iter().map(|one| one.to_vec()).chain(listed).collect();
    let bits = ItemBits::of_each(&candidates).into_iter().map(ItemBits::positions);
    let mut left: Vec<_> = candidates.iter().zip(bits).collect();
    server.keep_fitting(&mut left, |(_, bits)| bits, 0..planes.blocks());
    let (items, fitting): (Vec<_>, Vec<_>) = left.into_iter().unzip();
    let Explanation { unexplained, needed } = server.explain(&fitting, planes.blocks());
    // Fetching every block needs no explanation.
    let is_selective = fetches.fetched_blocks < fetches.block_count;
    let unexplained_fetches = if is_selective { unexplained } else { 0 };
    let row = |((item, bits), needed): ((&Vec<u8>, _), bool)| Recovered {
        item: in_hex(item),
        maybes: count(planes.maybes(bits)),
        needed: needed && is_selective,
    };
    let mut recovered: Vec<_> = items.into_iter().zip(fitting).zip(needed).map(row).collect();
    recovered.sort_by_key(|one| std::cmp::Reverse((one.needed, one.maybes)));
    Ok(Audit {
        origin: blocks.origin(),
        watching,
        fetches,
        blocks_without_bloom: without_bloom,
        candidates: candidates.len() as u64,
        unexplained_fetches,
        generated_candidates: CANDIDATES,
        generated_fitting: server.generated_fitting(CANDIDATES, planes.blocks(), seed).count,
        nearest: match unexplained_fetches {
            0 => Vec::new(),
            _ => nearest(&server, candidates.iter().chain(&as_topics).collect(), &recovered),
        },
        recovered,
    })
}

fn in_hex(item: &[u8]) -> String {
    format!("0x{}", hex::encode(item))
}

/// The `items` that come closest to fitting, apart from those that do fit.
fn nearest(server: &Server, items: BTreeSet<&Vec<u8>>, fitting: &[Recovered]) -> Vec<NearMiss> {
    let (fetches, fitting) = (
        count(server.fetched.iter().copied()),
        BTreeSet::from_iter(fitting.iter().map(|one| &one.item)),
    );
    // A word of the planes is tested for every candidate while it is in the cache.
    let bits = Vec::from_iter(ItemBits::of_each(&items).into_iter().map(ItemBits::positions));
    let mut admitted = vec![Tally::default(); bits.len()];
    for (word, fetched) in server.planes.words.iter().zip(server.fetched) {
        for (admitted, &bits) in admitted.iter_mut().zip(&bits) {
            let maybes = BloomPlanes::admitted(word, bits);
            *admitted +=
                Tally::new((maybes & fetched).count_ones().into(), maybes.count_ones().into());
        }
    }
    let near = |(item, Tally { hits: fetched, trials: maybes }): (&&Vec<u8>, Tally)| NearMiss {
        item: in_hex(item),
        maybes,
        not_fetched: maybes - fetched,
        not_admitted: fetches - fetched,
    };
    let all = items.iter().zip(admitted).map(near);
    let mut all: Vec<_> =
        all.filter(|one| one.maybes > 0 && !fitting.contains(&one.item)).collect();
    // Other entries of a list explain the fetches that one does not.
    let distance = |one: &NearMiss| match server.watching {
        Watching::One => (one.not_fetched + one.not_admitted) as f64,
        Watching::List => (one.not_fetched + 1) as f64 / one.maybes as f64,
    };
    all.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    all.truncate(NEAREST);
    all
}

/// The experiment that collects every bloom, and every contract that has a log.
struct Gather;

/// What [`Gather`] has collected.
#[derive(Default)]
struct Gathered {
    blooms: Vec<(BlockId, Bloom)>,
    contracts: BTreeSet<Address>,
    without_bloom: u64,
}

/// What [`Gather`] takes from one block.
struct GatheredBlock {
    /// `None` if the block has neither a bloom nor logs.
    bloom: Option<(BlockId, Bloom)>,
    contracts: BTreeSet<Address>,
}

impl Experiment for Gather {
    type Block = Block;
    type Row = GatheredBlock;
    type Totals = Gathered;
    type Summary = Gathered;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<Self::Row, Error> {
        let bloom = block.bloom().map(|(bloom, _)| (block.id(), bloom));
        Ok(GatheredBlock { bloom, contracts: block.logs().map(|log| log.address).collect() })
    }

    fn add(
        &self,
        all: &mut Gathered,
        GatheredBlock { bloom, contracts }: &mut Self::Row,
    ) -> Result<(), Error> {
        all.without_bloom += u64::from(bloom.is_none());
        all.blooms.extend(*bloom);
        all.contracts.extend(&*contracts);
        Ok(())
    }

    fn finish(self, all: Gathered) -> Result<Gathered, Error> {
        Ok(all)
    }
}
