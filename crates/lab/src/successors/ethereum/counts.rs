//! Searches every index for every subject, block by block.

use filterlab_chain::Origin;
use filterlab_experiment::{Rate, RunningRate, Seed, Tally};
use filterlab_log_index::maps::Value;
use filterlab_log_index::tables::{Entry, TABLE_SIZES};

use super::Settings;
use super::block::{self, Indexed};
use super::maps::{self, Maps, Reads};
use super::naming::NamingTime;
use super::result::{Index, IndexRow, Search, SubjectRow, Successors};
use super::subjects::{Sought, Subject};
use crate::Error;
use crate::leak::world::{ETHEREUM_BLOCKS_A_DAY as BLOCKS_A_DAY, RecordedBlooms};
use crate::schemes::Probes;
use crate::successors::Coverage;

const FILTERS: usize = 4;
/// A rough allowance for one Merkle path: about thirty hashes.
const PATH_BYTES: f64 = 1_000.0;

pub(super) struct Counts {
    seed: Seed,
    /// The bytes and the number of all logs.
    logs: (u64, u64),
    table_bytes: u64,
    filter_bytes: [u64; FILTERS],
    rare: Found,
    panels: Vec<(Vec<Sought>, Probes, Found)>,
    maps: Maps,
}

/// Sums over the addresses of one subject, and over the blocks.
#[derive(Default)]
struct Found {
    subject: Subject,
    addresses: u64,
    logs: u64,
    log_bytes: u64,
    /// A log may hold an address twice.
    appearances: u64,
    /// The blocks that hold them, and those blocks' receipts.
    blocks: u64,
    receipt_bytes: u64,
    /// For each filter: its false matches, and their blocks' receipts.
    wrong: [(RunningRate, u64); FILTERS],
    entry_bytes: u64,
}

impl Found {
    fn new(subject: Subject, addresses: u64) -> Self {
        Self { subject, addresses, ..Self::default() }
    }

    fn add_wrong(&mut self, filter: usize, matches: u64, block: &Indexed) {
        let (rate, bytes) = &mut self.wrong[filter];
        rate.extend([Tally::new(matches, self.addresses)]);
        *bytes += matches * block.receipt_bytes;
    }

    fn add(&mut self, all: &[Sought], probes: &Probes, block: &Indexed) {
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
        for (at, (filter, _)) in block.filters.iter().enumerate() {
            self.add_wrong(at, filter.matching(probes).len() as u64 - present, block);
        }
    }
}

fn size(entries: &[Entry]) -> u64 {
    entries.iter().map(|entry| entry.as_bytes().len() as u64).sum()
}

impl Counts {
    pub(super) fn new(chosen: Vec<(Subject, Vec<Sought>)>, seed: Seed) -> Result<Self, Error> {
        let values = |all: &[Sought]| all.iter().map(|one| Value::of(one.item())).collect();
        let maps = Maps::new(chosen.iter().map(|(_, all)| values(all)), seed)?;
        let panel = |(subject, all): (Subject, Vec<Sought>)| {
            let found = Found::new(subject, all.len() as u64);
            (all.clone(), Probes::new(all.iter().map(Sought::item)), found)
        };
        Ok(Self {
            seed,
            logs: (0, 0),
            table_bytes: 0,
            filter_bytes: [0; FILTERS],
            rare: Found::new(Subject::RareContract, block::ABSENT),
            panels: chosen.into_iter().map(panel).collect(),
            maps,
        })
    }

    pub(super) fn add(&mut self, block: &Indexed) -> Result<(), Error> {
        self.logs = block.logs.iter().fold(self.logs, |all, log| (all.0 + log.bytes, all.1 + 1));
        self.table_bytes += size(block.table.entries());
        for (at, (filter, matches)) in block.filters.iter().enumerate() {
            self.filter_bytes[at] += filter.bytes();
            self.rare.add_wrong(at, *matches, block);
        }
        self.panels.iter_mut().for_each(|(all, probes, found)| found.add(all, probes, block));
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
            let errs = self.rare.wrong.get(index as usize).and_then(|(wrong, _)| wrong.rate());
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
            mean_log_bytes: self.logs.0 as f64 / self.logs.1.max(1) as f64,
        };
        let mut searches =
            Vec::from_iter(projection.searches(&self.rare, maps.absent, maps::ABSENT));
        let mut subjects = vec![SubjectRow {
            subject: Subject::RareContract,
            addresses: None,
            block_share: 0.0,
            logs_a_day: 0.0,
        }];
        for ((_, _, found), (_, reads)) in self.panels.iter().zip(&maps.sought) {
            searches.extend(projection.searches(found, *reads, found.addresses));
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

struct Projection {
    blocks: u64,
    filter_bytes: [u64; FILTERS],
    mean_log_bytes: f64,
}

impl Projection {
    fn a_day(&self, in_all: f64) -> f64 {
        in_all / self.blocks as f64 * BLOCKS_A_DAY as f64
    }

    /// `reads` are those of `searchers` addresses in the maps.
    fn searches(&self, found: &Found, reads: Reads, searchers: u64) -> [Search; 6] {
        let each = |sum: u64| sum as f64 / found.addresses as f64;
        let search = |index, false_matches: Option<Rate>, bytes: [f64; 3], paths_a_day: f64| {
            let [read, vain, wanted] = bytes.map(|bytes| self.a_day(bytes));
            Search {
                subject: found.subject,
                index,
                index_bytes_a_day: read,
                false_matches,
                false_matches_a_day: false_matches.map_or(0.0, |of| of.rate * BLOCKS_A_DAY as f64),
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
                search(index, rate, [read, vain, each(found.log_bytes)], runs + logs)
            }
            Index::IndexTables => {
                // In each of the largest tables, a lookup also reads the entry on either side.
                let (lookups, entry) =
                    if found.subject == Subject::AddressInTopic { (4, 50) } else { (1, 38) };
                let tables = self.blocks as f64 / TABLE_SIZES[TABLE_SIZES.len() - 1] as f64;
                let read = each(found.entry_bytes) + tables * f64::from(2 * lookups * entry);
                let paths = self.a_day(tables * f64::from(lookups) + each(found.logs));
                search(index, None, [read, 0.0, each(found.log_bytes)], paths)
            }
            _ => {
                let (rate, vain) = &found.wrong[index as usize];
                let read = self.filter_bytes[index as usize] as f64;
                search(index, rate.rate(), [read, each(*vain), each(found.receipt_bytes)], 0.0)
            }
        })
    }
}
