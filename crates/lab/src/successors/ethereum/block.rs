//! One block under every index.

use filterlab_bip158::Key;
use filterlab_chain::ethereum::{Block, Topics};
use filterlab_experiment::{Seed, random_bytes};
use filterlab_log_index::Address;
use filterlab_log_index::maps::Value;
use filterlab_log_index::tables::{Entry, Table};
use filterlab_logs_bloom::Bloom;

use super::Settings;
use crate::Error;
use crate::schemes::{BinaryFuse, BuiltFilter, FixedBloom, Goal, GolombSet, Items, Probes, Scheme};

/// The random addresses that each block's filters are tested with. Our choice: a filter that errs
/// once in 256 times passes about four of them.
pub(super) const ABSENT: u64 = 1_024;

/// One block's filters and index table, and the logs that the filter maps need.
pub(crate) struct IndexedBlock {
    /// What a client downloads when one of the block's filters matches.
    pub(super) receipt_bytes: u64,
    pub(super) bloom: Bloom,
    pub(super) logs: Vec<IndexedLog>,
    /// The first four of [`super::Index::ALL`], in that order.
    pub(super) filters: Vec<BlockFilter>,
    /// Its table under EIP-8304.
    pub(super) table: Table,
}

/// One of a block's filters.
pub(super) struct BlockFilter {
    pub(super) built: Box<dyn BuiltFilter>,
    /// How many of the [`ABSENT`] addresses it passes.
    pub(super) false_matches: u64,
}

/// What the searches need of one log.
pub(super) struct IndexedLog {
    pub(super) address: Address,
    pub(super) topics: Topics,
    /// Its address and topics as the filter maps hash them.
    pub(super) values: Vec<Value>,
    /// What a client downloads to get it.
    pub(super) bytes: u64,
}

impl IndexedBlock {
    pub(super) fn of(
        block: &Block,
        receipt_bytes: u64,
        settings: Settings,
        seed: Seed,
    ) -> Result<Self, Error> {
        let all = block.distinct_items();
        let number = block.number().unwrap_or(receipt_bytes);
        let generator = &mut seed.derive("successors", number).generator();
        let items = Items { all: &all, key: Key::from_bytes(random_bytes(generator)) };
        let absent = Probes::new((0..ABSENT).map(|_| random_bytes::<20>(generator)));
        let odds = Goal::OneIn(settings.one_in);
        let schemes: [(&dyn Scheme, Goal); 4] = [
            (&FixedBloom, Goal::Bytes(Bloom::BYTES as u64)),
            (&settings.other_bloom, odds),
            (&GolombSet, odds),
            (&BinaryFuse, odds),
        ];
        let filters = schemes.map(|(scheme, goal)| {
            let built = items.summarise(scheme, goal)?;
            let false_matches = built.matching(&absent).len() as u64;
            Ok(BlockFilter { built, false_matches })
        });
        let logs = block.logs().map(|log| IndexedLog {
            address: log.address,
            topics: log.topics,
            values: Value::of_log(&log.address, &log.topics),
            bytes: log.download_bytes(),
        });
        Ok(Self {
            receipt_bytes,
            bloom: Bloom::from_iter(&all),
            logs: logs.collect(),
            filters: filters.into_iter().collect::<Result<_, Error>>()?,
            table: table(block, number)?,
        })
    }
}

/// Only its sizes are used, so zeros stand for hashes and positions, which an input may lack.
fn table(block: &Block, number: u64) -> Result<Table, Error> {
    let receipts = block.receipts.as_ref().map(|receipts| receipts.len() as u64);
    let with_logs = block.logs().filter_map(|log| log.transaction_index).max();
    let stated =
        block.transaction_count.max(receipts).or(with_logs.map(|last| last.saturating_add(1)));
    // A count that the input merely states must not size an allocation.
    let transactions = stated.unwrap_or(0).min(u16::MAX.into()) as u32;
    let mut entries = vec![Entry::block([0; 32], number)];
    entries.extend((0..transactions).map(|at| Entry::transaction([0; 32], number, at, 0)));
    for log in block.logs() {
        entries.extend(Entry::of_log(&log.address, &log.topics, number, 0, 0)?);
    }
    Ok(entries.into_iter().collect())
}
