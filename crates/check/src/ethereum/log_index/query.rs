//! Searches each map as it is finished, and judges what it returns by the logs themselves.

use std::ops::Range;

use filterlab_chain::ethereum::{Block, BlockId};
use filterlab_chain::{Blocks, Needs};
use filterlab_experiment::{Experiment, FlatMapRows, Rows, run_listing};
use filterlab_log_index::maps::{Map, Pattern, Value};
use filterlab_log_index::{Address, Topic};
use serde::Serialize;

use super::{Added, Error, HashedBlock, Indexed, Indexing, PARAMS, Settings};
use crate::ethereum::query::Question;

/// A place where the maps say that a matching log may be.
#[derive(Debug, Serialize)]
pub struct Match {
    pub index: u64,
    pub map: u64,
    /// Of the log that covers the index. Unknown if none does.
    #[serde(flatten)]
    pub id: BlockId,
    /// That log's `logIndex` or, where the input has none, its place among those of its block.
    pub log: Option<u64>,
    /// Whether a matching log is really there.
    pub real: bool,
}

/// The result of `log-index query`.
#[derive(Debug, Serialize)]
pub struct Searched {
    #[serde(flatten)]
    pub indexed: Indexed,
    pub summary: Summary,
}

/// What the search found, and what it cost.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    /// The logs that match, counted on the logs themselves and without the maps.
    pub matching_logs: u64,
    pub true_matches: u64,
    pub false_matches: u64,
    pub rows_read: u64,
    /// The size of the rows that were read, without the logs that the matches point to.
    pub bytes_read: u64,
}

/// An `eth_getLogs` filter, prepared both for the maps and for the logs that judge their answers.
pub struct Search {
    question: Question,
    /// `None` if only `anywhere` is sought.
    pattern: Option<Pattern>,
    /// The hashes of the topics that may stand at any position.
    anywhere: Vec<Value>,
    settings: Settings,
}

impl Search {
    /// The same filter as [`Question::new`].
    pub fn new(
        addresses: &[Address],
        topics: &[Vec<Topic>],
        anywhere: &[Topic],
        settings: Settings,
    ) -> Result<Self, Error> {
        let question = Question::new(addresses, topics, anywhere, settings.rules)?;
        let pattern = match Pattern::new(addresses, topics) {
            Err(filterlab_log_index::Error::NoItems) if !anywhere.is_empty() => None,
            pattern => Some(pattern?),
        };
        let mut anywhere: Vec<_> = anywhere.iter().map(|topic| Value::of(topic)).collect();
        anywhere.sort_unstable();
        anywhere.dedup();
        Ok(Self { question, pattern, anywhere, settings })
    }

    /// Builds the maps of the blocks and searches each. Every match goes to `rows`.
    pub fn run(&self, blocks: &dyn Blocks, rows: &mut dyn Rows<Match>) -> Result<Searched, Error> {
        let Totals { indexing, mut searching } =
            run_listing(blocks, self, &mut FlatMapRows(rows, |row: Row| row.found))?;
        let (indexed, last) = indexing.finish(self.settings.first_index, blocks)?;
        last.iter()
            .flat_map(|map| self.search(map, &mut searching))
            .for_each(|found| rows.push(found));
        Ok(Searched { indexed, summary: searching.summary })
    }

    fn search(&self, map: &Map, searching: &mut Searching) -> Vec<Match> {
        let number = u64::from(map.number());
        let end = (number + 1) * PARAMS.indexes_per_map();
        let logs: Vec<_> = searching
            .logs
            .drain(..searching.logs.partition_point(|log| log.indexes.start < end))
            .collect();
        let judge = |index: u64| {
            let log = logs.get(logs.partition_point(|log| log.indexes.end <= index));
            let log = log.filter(|log| log.indexes.contains(&index));
            // A pattern points at the start of a log, and a topic alone anywhere into it.
            let points_at = |log: &IndexedLog| self.pattern.is_none() || log.indexes.start == index;
            Match {
                index,
                map: number,
                id: log.map(|log| log.id).unwrap_or_default(),
                log: log.map(|log| log.place),
                real: log.is_some_and(|log| log.matches && points_at(log)),
            }
        };
        let summary = &mut searching.summary;
        let mut found: Vec<_> = self.candidates(map, summary).into_iter().map(judge).collect();
        // A log that holds the topic twice is one match.
        let log_of = |one: &Match| logs.partition_point(|log| log.indexes.end <= one.index);
        found.dedup_by(|next, first| next.real && first.real && log_of(next) == log_of(first));
        let real = found.iter().filter(|one| one.real).count();
        summary.true_matches += real as u64;
        summary.false_matches += (found.len() - real) as u64;
        found
    }

    /// The indexes that one map returns for the filter, true or false. Adds the cost to `summary`.
    fn candidates(&self, map: &Map, summary: &mut Summary) -> Vec<u64> {
        let topics = map.find_any(&self.anywhere);
        let starts = self.pattern.as_ref().map(|pattern| map.search(pattern));
        for found in starts.iter().chain([&topics]) {
            summary.rows_read += found.rows_read;
            summary.bytes_read += PARAMS.bytes(found.rows_read, found.marks_read);
        }
        let Some(mut starts) = starts else { return topics.indexes };
        let has_topic =
            |start| (1..=4).any(|at| topics.indexes.binary_search(&(start + at)).is_ok());
        starts.indexes.retain(|&start| self.anywhere.is_empty() || has_topic(start));
        starts.indexes
    }
}

/// One block on its way into the maps.
pub struct Row {
    block: HashedBlock,
    logs: Vec<TestedLog>,
    /// The matches in the maps that this block finished.
    found: Vec<Match>,
}

/// A log that was tested against the filter directly, without the maps.
struct TestedLog {
    /// Its `logIndex`, or else its place among the logs of its block.
    place: u64,
    matches: bool,
}

/// How far the building of the maps, and the search of them, have come.
#[derive(Default)]
pub struct Totals {
    indexing: Indexing,
    searching: Searching,
}

/// The logs of the map that is not finished, and the totals of those that are.
#[derive(Default)]
pub struct Searching {
    logs: Vec<IndexedLog>,
    summary: Summary,
}

/// A log, with the indexes that its address and topics took in the maps.
struct IndexedLog {
    indexes: Range<u64>,
    id: BlockId,
    place: u64,
    matches: bool,
}

impl Experiment for &Search {
    type Block = Block;
    type Row = Row;
    type Totals = Totals;
    type Summary = Totals;
    type Error = Error;

    const NEEDS: Needs = Needs::OneChain;

    fn measure(&self, block: &Block) -> Result<Row, Error> {
        let logs = (0..).zip(block.logs());
        let logs = logs
            .map(|(at, log)| TestedLog {
                place: log.index.unwrap_or(at),
                matches: self.question.matches(log),
            })
            .collect();
        Ok(Row { block: HashedBlock::of(block, self.settings.rules), logs, found: Vec::new() })
    }

    fn add(&self, Totals { indexing, searching }: &mut Totals, row: &mut Row) -> Result<(), Error> {
        let Added { starts, finished } = indexing.add(&row.block, self.settings.first_index)?;
        let block = &row.block;
        for ((start, values), &TestedLog { place, matches }) in
            starts.into_iter().zip(block.logs.iter().flatten()).zip(&row.logs)
        {
            let indexes = start..start + values.len() as u64;
            searching.logs.push(IndexedLog { indexes, id: block.id, place, matches });
            searching.summary.matching_logs += u64::from(matches);
        }
        row.found.extend(finished.iter().flat_map(|map| self.search(map, searching)));
        Ok(())
    }

    fn finish(self, totals: Self::Totals) -> Result<Self::Summary, Error> {
        Ok(totals)
    }
}
