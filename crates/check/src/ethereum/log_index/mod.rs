//! geth's filter maps of the user's blocks: building them, and searching them.

pub mod build;
pub mod query;

use filterlab_chain::ethereum::{Block, BlockId, Link};
use filterlab_chain::{BlockSet, Blocks, Gap, GapKind, Origin, ReadError};
use filterlab_log_index::maps::{Indexer, Map, Params, Value};
use serde::Serialize;

use super::commitments::Rules;
use super::query::logs_in_doubt;
use super::trust::{Distrust, has_unexplained_bits, logs_are_suspect};
use crate::patchy::Patchy;

/// The dimensions of the maps are geth's, so that a map can be compared with a node's.
const PARAMS: Params = Params::GETH;

/// Why the maps could not be built or searched.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Index(#[from] filterlab_log_index::Error),
    #[error(transparent)]
    Query(#[from] filterlab_logs_bloom::QueryError),
    #[error("the input holds no Ethereum block with its receipts or logs")]
    NoLogs,
}

/// The user's choices on how the maps are built.
#[derive(Clone, Copy)]
pub struct Settings {
    /// The index that the first log takes. It is 0 unless earlier blocks are taken as indexed.
    pub first_index: u64,
    pub rules: Rules,
}

/// What went into the maps.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Indexed {
    pub origin: Origin,
    pub first_index: u64,
    /// The first index that no log or block has taken.
    pub next_index: u64,
    pub block_count: u64,
    pub logs: u64,
    pub map_count: u64,
    /// The size of all the maps, with two bytes for the length of each row.
    pub index_bytes: u64,
    /// Places where a block does not follow the one indexed before it.
    pub gaps: u64,
    /// Blocks that came without receipts or logs, and so are not in the maps.
    pub blocks_without_logs: u64,
    /// Blocks whose logs are seen to be incomplete or altered.
    pub suspect_blocks: u64,
}

/// A block with each address and topic of its logs hashed, which any thread can do.
struct HashedBlock {
    id: BlockId,
    link: Link,
    has_header: bool,
    /// Whether it has, or may have, logs that were not given.
    is_suspect: bool,
    /// `None` if it came without receipts or logs.
    logs: Option<Vec<Vec<Value>>>,
}

impl HashedBlock {
    fn of(block: &Block, rules: Rules) -> Self {
        let checks = rules.check(block);
        let is_suspect = match block.has_logs() {
            true => logs_are_suspect(block, &checks) || has_unexplained_bits(block, &checks),
            false => {
                !block.header.bloom().is_some_and(|bloom| bloom.is_empty())
                    || Distrust::of(block, rules.chain_of(block), &checks).is_some()
            }
        };
        let values = block.logs().map(|log| Value::of_log(&log.address, &log.topics));
        let logs = block.has_logs().then(|| values.collect());
        Self {
            id: block.id(),
            link: block.link(),
            has_header: block.has_header(),
            is_suspect,
            logs,
        }
    }
}

/// The maps while they are built. Blocks must be added in order of height.
#[derive(Default)]
pub struct Indexing {
    indexed: Indexed,
    /// The indexer, with the last block that it took. `None` before the first.
    indexer: Option<(Indexer, Link)>,
    seen: BlockSet,
    without_logs: BlockSet,
    in_doubt: BlockSet,
    headers: Patchy,
}

/// What adding one block to the maps led to.
#[derive(Default)]
struct Added {
    /// The first index that each of its logs took.
    starts: Vec<u64>,
    /// The maps that are now full.
    finished: Vec<Map>,
}

impl Indexing {
    fn add(&mut self, block: &HashedBlock, first_index: u64) -> Result<Added, Error> {
        self.seen.add(block.id.number);
        self.headers.add(block.id.number, block.has_header);
        let Some(logs) = &block.logs else {
            self.without_logs.add_if(block.is_suspect, block.id.number);
            self.indexed.blocks_without_logs += 1;
            return Ok(Default::default());
        };
        let mut indexer = match self.indexer.take() {
            Some((mut indexer, last)) => {
                self.indexed.gaps += u64::from(!block.link.follows(&last));
                indexer.add_delimiter().map(|()| indexer)?
            }
            None => Indexer::new(PARAMS, first_index)?,
        };
        let starts = logs.iter().map(|log| indexer.add_log(log)).collect::<Result<_, _>>()?;
        let maps = indexer.take_finished();
        self.indexer = Some((indexer, block.link));
        self.indexed.block_count += 1;
        self.indexed.logs += logs.len() as u64;
        self.indexed.suspect_blocks += u64::from(block.is_suspect);
        self.in_doubt.add_if(block.is_suspect, block.id.number);
        self.indexed.count(&maps);
        Ok(Added { starts, finished: maps })
    }

    /// Closes the last map and returns it. Reports the logs that the maps may lack as gaps.
    fn finish(self, first_index: u64, blocks: &dyn Blocks) -> Result<(Indexed, Vec<Map>), Error> {
        let (indexer, _) = self.indexer.ok_or(Error::NoLogs)?;
        let without_logs = Gap::of_blocks(
            GapKind::MissingLogs,
            &self.without_logs,
            |blocks| format!("The maps leave out {blocks}, which came without receipts or logs."),
            "Add those, or choose other heights with --blocks.",
        );
        let without_header = Gap::of_blocks(
            GapKind::MissingBlocks,
            &self.headers.holes(blocks.range()),
            |blocks| {
                format!(
                    "The input has other blocks' headers, but none for {blocks}, so nothing shows \
                     that all the logs were given."
                )
            },
            "Add what is missing, or choose other heights with --blocks.",
        );
        let gaps = [
            Gap::of_range(blocks.range(), &self.seen),
            without_logs,
            without_header,
            logs_in_doubt(&self.in_doubt),
        ];
        gaps.into_iter().flatten().for_each(|gap| blocks.observer().gap(gap));
        let origin = blocks.origin();
        let mut indexed =
            Indexed { origin, first_index, next_index: indexer.next_index(), ..self.indexed };
        let maps = indexer.finish();
        indexed.count(&maps);
        Ok((indexed, maps))
    }
}

impl Indexed {
    fn count(&mut self, maps: &[Map]) {
        for map in maps {
            self.map_count += 1;
            self.index_bytes +=
                PARAMS.bytes(PARAMS.rows().into(), map.marks_by_layer().iter().sum());
        }
    }
}
