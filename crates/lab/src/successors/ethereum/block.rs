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

/// Random addresses that each block's filters are asked for.
pub(super) const ABSENT: u64 = 1_024;

pub(crate) struct Indexed {
    pub(super) receipt_bytes: u64,
    pub(super) bloom: Bloom,
    pub(super) logs: Vec<IndexedLog>,
    /// In the order of [`super::Index::ALL`], each with its matches among the absent addresses.
    pub(super) filters: Vec<(Box<dyn BuiltFilter>, u64)>,
    pub(super) table: Table,
}

pub(super) struct IndexedLog {
    pub(super) address: Address,
    pub(super) topics: Topics,
    pub(super) values: Vec<Value>,
    pub(super) bytes: u64,
}

impl Indexed {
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
            (&FixedBloom, Goal::Bytes(256)),
            (&settings.other_bloom, odds),
            (&GolombSet, odds),
            (&BinaryFuse, odds),
        ];
        let filters = schemes.map(|(scheme, goal)| {
            let filter = items.summarise(scheme, goal)?;
            let matches = filter.matching(&absent).len() as u64;
            Ok((filter, matches))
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
