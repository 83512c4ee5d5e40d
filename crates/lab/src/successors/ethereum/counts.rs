//! Searches every index for every subject, block by block.

use filterlab_chain::Origin;
use filterlab_experiment::{Rate, RunningRate, Seed, Tally};
use filterlab_log_index::maps::Value;
use filterlab_log_index::tables::{Entry, TABLE_SIZES};

use super::Settings;
use super::block::{self, IndexedBlock};
use super::maps::{self, Maps, Reads};
use super::naming::NamingTime;
use super::result::{Index, IndexRow, Search, SubjectRow, Successors};
use super::subjects::{Chosen, Sought, Subject};
use crate::Error;
use crate::leak::world::{ETHEREUM_BLOCKS_A_DAY as BITCOIN_BLOCKS_A_DAY, RecordedBlooms};
use crate::schemes::Probes;
use crate::successors::Coverage;

/// The indexes that are one filter for each block, which are the first four of [`Index::ALL`].
const FILTERS: usize = 4;
/// Our rough allowance for one Merkle path: about thirty hashes of 32 bytes.
const PATH_BYTES: f64 = 1_000.0;
/// The size of an address's entry in EIP-8304's tables.
const ADDRESS_ENTRY_BYTES: u32 = 38;
/// The size of a topic's entry.
const TOPIC_ENTRY_BYTES: u32 = 50;
/// A log has up to four topics, and the tables keep each position apart.
const TOPIC_POSITIONS: u32 = 4;

/// The size of every index, and what the searches found in each, summed over the blocks.
pub(super) struct Counts {
    seed: Seed,
    logs: u64,
    log_bytes: u64,
    table_bytes: u64,
    filter_bytes: [u64; FILTERS],
    /// The search for random addresses, which stand for a rare contract.
    rare: Found,
    /// The search for each other subject.
    searched: Vec<Searched>,
    maps: Maps,
}

/// The addresses of one subject, and what the search for them found.
struct Searched {
    addresses: Vec<Sought>,
    probes: Probes,
    found: Found,
}

/// One filter's false matches, and the receipts that they would fetch.
#[derive(Default)]
struct FalseMatches {
    rate: RunningRate,
    receipt_bytes: u64,
}

/// Sums over the addresses of one subject, and over the blocks.
#[derive(Default)]
struct Found {
    subject: Subject,
    addresses: u64,
    logs: u64,
    log_bytes: u64,
    /// How often the logs hold the addresses. It exceeds `logs` where one log holds an address
    /// twice.
    appearances: u64,
    /// The blocks that hold an address, counted once for each address.
    blocks: u64,
    /// The receipts of those blocks.
    receipt_bytes: u64,
    /// One for each filter.
    wrong: [FalseMatches; FILTERS],
    /// The addresses' entries in the index tables.
    entry_bytes: u64,
}

impl Found {
    fn new(subject: Subject, addresses: u64) -> Self {
        Self { subject, addresses, ..Self::default() }
    }

    fn add_wrong(&mut self, filter: usize, matches: u64, block: &IndexedBlock) {
        let FalseMatches { rate, receipt_bytes } = &mut self.wrong[filter];
        rate.extend([Tally::new(matches, self.addresses)]);
        *receipt_bytes += matches * block.receipt_bytes;
    }

    fn add(&mut self, all: &[Sought], probes: &Probes, block: &IndexedBlock) {
        let mut present = 0;
        for sought in all {
            let before = self.logs;
            for log in &block.logs {
                let times = sought.times_in(log);
                self.appearances += times;
                self.logs += times.min(1);
                self.log_bytes += times.min(1) * log.bytes;
            }
            present += u64::from(self.logs > before);
            self.entry_bytes +=
                sought.keys().into_iter().map(|key| size(block.table.find(key))).sum::<u64>();
        }
        self.blocks += present;
        self.receipt_bytes += present * block.receipt_bytes;
        for (at, filter) in block.filters.iter().enumerate() {
            self.add_wrong(at, filter.built.matching(probes).len() as u64 - present, block);
        }
    }
}

fn size(entries: &[Entry]) -> u64 {
    entries.iter().map(|entry| entry.as_bytes().len() as u64).sum()
}

impl Counts {
    pub(super) fn new(chosen: Vec<Chosen>, seed: Seed) -> Result<Self, Error> {
        let values = |all: &[Sought]| all.iter().map(|one| Value::of(one.item())).collect();
        let maps = Maps::new(chosen.iter().map(|chosen| values(&chosen.addresses)), seed)?;
        let searched = |Chosen { subject, addresses }| Searched {
            found: Found::new(subject, addresses.len() as u64),
            probes: Probes::new(addresses.iter().map(Sought::item)),
            addresses,
        };
        Ok(Self {
            seed,
            logs: 0,
            log_bytes: 0,
            table_bytes: 0,
            filter_bytes: [0; FILTERS],
            rare: Found::new(Subject::RareContract, block::ABSENT),
            searched: chosen.into_iter().map(searched).collect(),
            maps,
        })
    }

    pub(super) fn add(&mut self, block: &IndexedBlock) -> Result<(), Error> {
        self.logs += block.logs.len() as u64;
        self.log_bytes += block.logs.iter().map(|log| log.bytes).sum::<u64>();
        self.table_bytes += size(block.table.entries());
        for (at, filter) in block.filters.iter().enumerate() {
            self.filter_bytes[at] += filter.built.bytes();
            self.rare.add_wrong(at, filter.false_matches, block);
        }
        for Searched { addresses, probes, found } in &mut self.searched {
            found.add(addresses, probes, block);
        }
        self.maps.add(block)
    }

    pub(super) fn finish(
        self,
        settings: Settings,
        origin: Origin,
        coverage: Coverage,
        blooms: &RecordedBlooms,
    ) -> Successors {
        let (maps, blocks) = (self.maps.finish(), coverage.block_count as f64);
        let sizes = self.filter_bytes.iter().map(|&bytes| bytes as f64);
        let sizes = sizes.chain([maps.bytes, (TABLE_SIZES.len() as u64 * self.table_bytes) as f64]);
        let index_row = |(index, bytes): (Index, f64)| {
            let errs = self.rare.wrong.get(index as usize).and_then(|wrong| wrong.rate.rate());
            let naming = errs.filter(|errs| errs.hits > 0).map(|errs| match index {
                Index::LogsBloom => NamingTime::counted(blooms, self.seed),
                _ => NamingTime::drawn(errs.rate, self.seed),
            });
            IndexRow {
                index,
                bytes_a_block: bytes / blocks,
                absence: index.absence(),
                server_learns: index.server_learns(),
                named_after_blocks: naming
                    .and_then(|naming| Some(naming.time.median_blocks.value? as f64)),
                naming,
            }
        };
        let projection = Projection {
            blocks: coverage.block_count,
            filter_bytes: self.filter_bytes,
            mean_log_bytes: self.log_bytes as f64 / self.logs.max(1) as f64,
        };
        let mut searches =
            Vec::from_iter(projection.searches(&self.rare, maps.absent, maps::ABSENT));
        let mut subjects = vec![SubjectRow {
            subject: Subject::RareContract,
            addresses: None,
            block_share: 0.0,
            logs_a_day: 0.0,
        }];
        for (Searched { found, .. }, in_maps) in self.searched.iter().zip(&maps.sought) {
            searches.extend(projection.searches(found, in_maps.reads, found.addresses));
            subjects.push(SubjectRow {
                subject: found.subject,
                addresses: Some(found.addresses),
                block_share: found.blocks as f64 / found.addresses as f64 / blocks,
                logs_a_day: projection.a_day(found.logs as f64 / found.addresses as f64),
            });
        }
        Successors {
            origin,
            seed: self.seed,
            coverage,
            other_bloom: settings.other_bloom,
            one_in: settings.one_in,
            indexes: Index::ALL.into_iter().zip(sizes).map(index_row).collect(),
            subjects,
            searches,
            map_errors: maps.errors(),
        }
    }
}

/// The bytes that the search for one address downloads, over all the blocks.
struct Download {
    /// What it reads of the index.
    read: f64,
    /// What false matches fetch.
    vain: f64,
    /// What true matches fetch.
    wanted: f64,
}

/// Scales the sums over the input's blocks to a day.
struct Projection {
    blocks: u64,
    filter_bytes: [u64; FILTERS],
    mean_log_bytes: f64,
}

impl Projection {
    fn a_day(&self, in_all: f64) -> f64 {
        in_all / self.blocks as f64 * BITCOIN_BLOCKS_A_DAY as f64
    }

    /// One subject's search of each index. `reads` is what the searches for `searchers` addresses
    /// read in the filter maps.
    fn searches(&self, found: &Found, reads: Reads, searchers: u64) -> [Search; 6] {
        let each = |sum: u64| sum as f64 / found.addresses as f64;
        let search = |index, false_matches: Option<Rate>, bytes: Download, paths_a_day: f64| {
            let [read, vain, wanted] =
                [bytes.read, bytes.vain, bytes.wanted].map(|bytes| self.a_day(bytes));
            Search {
                subject: found.subject,
                index,
                index_bytes_a_day: read,
                false_matches,
                false_matches_a_day: false_matches
                    .map_or(0.0, |of| of.rate * BITCOIN_BLOCKS_A_DAY as f64),
                vain_bytes_a_day: vain,
                wanted_bytes_a_day: wanted,
                bytes_a_day: read + vain + wanted,
                bytes_a_year: 365.0 * (read + vain + wanted),
                bytes_a_day_with_proofs: read + vain + wanted + paths_a_day * PATH_BYTES,
            }
        };
        Index::ALL.map(|index| match index {
            Index::FilterMaps => {
                let (wrong, trials) = (reads.found - found.appearances, searchers * self.blocks);
                let [read, vain] = [reads.bytes, wrong as f64 * self.mean_log_bytes]
                    .map(|bytes| bytes / searchers as f64);
                let rate = Tally::new(wrong.min(trials), trials).rate();
                // A day may be shorter than a run of rows, and still needs its path.
                let runs = self.a_day(reads.runs / searchers as f64).max(1.0);
                let logs = self.a_day(each(found.logs) + wrong as f64 / searchers as f64);
                search(
                    index,
                    rate,
                    Download { read, vain, wanted: each(found.log_bytes) },
                    runs + logs,
                )
            }
            Index::IndexTables => {
                // In each of the largest tables, a lookup also reads the entry on either side.
                let (lookups, entry) = match found.subject {
                    Subject::AddressInTopic => (TOPIC_POSITIONS, TOPIC_ENTRY_BYTES),
                    _ => (1, ADDRESS_ENTRY_BYTES),
                };
                let tables = self.blocks as f64 / TABLE_SIZES[TABLE_SIZES.len() - 1] as f64;
                let read = each(found.entry_bytes) + tables * f64::from(2 * lookups * entry);
                let paths = self.a_day(tables * f64::from(lookups) + each(found.logs));
                search(
                    index,
                    None,
                    Download { read, vain: 0.0, wanted: each(found.log_bytes) },
                    paths,
                )
            }
            _ => {
                let FalseMatches { rate, receipt_bytes: vain } = &found.wrong[index as usize];
                let read = self.filter_bytes[index as usize] as f64;
                let (vain, wanted) = (each(*vain), each(found.receipt_bytes));
                search(index, rate.rate(), Download { read, vain, wanted }, 0.0)
            }
        })
    }
}
