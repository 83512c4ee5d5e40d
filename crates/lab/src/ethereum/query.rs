//! Asks blooms whether a log may be behind them, and logs whether it was.

use filterlab_blocks::ethereum::{Block, Log, map_blocks};
use filterlab_blocks::{Input, ReadError};
use filterlab_logs_bloom::{Address, Bloom, Query, QueryError, Topic};
use serde::Serialize;

use super::verify::logs_are_suspect;
use super::{BlockId, BloomSource, bloom_of};
use crate::{Origin, Rate, Tally};

/// An `eth_getLogs` filter, which may also ask for a topic wherever it stands.
pub struct Question {
    positional: Query,
    anywhere: Vec<Topic>,
    /// The same as one query, for blooms, which keep no positions.
    anywhere_in_bloom: Query,
    /// Each condition by itself.
    conditions: Vec<Query>,
}

impl Question {
    /// Any of `addresses`, any of `topics[i]` at each position `i`, and any of `anywhere`.
    pub fn new(
        addresses: &[Address],
        topics: &[Vec<Topic>],
        anywhere: &[Topic],
    ) -> Result<Self, QueryError> {
        let of_topics = |any: &[Topic]| Query::new(&[], &[any.to_vec()]);
        let lists =
            topics.iter().map(Vec::as_slice).chain([anywhere]).filter(|any| !any.is_empty());
        let of_addresses = (!addresses.is_empty()).then(|| Query::new(addresses, &[]));
        Ok(Self {
            positional: Query::new(addresses, topics)?,
            anywhere: anywhere.into(),
            anywhere_in_bloom: of_topics(anywhere)?,
            conditions: lists.map(of_topics).chain(of_addresses).collect::<Result<_, _>>()?,
        })
    }

    fn matches(&self, log: &Log) -> bool {
        self.positional.matches_log(&log.address, &log.topics)
            && (self.anywhere.is_empty()
                || log.topics.iter().any(|topic| self.anywhere.contains(topic)))
    }

    fn ask(&self, id: BlockId, bloom: Option<Bloom>, matching_logs: Option<u64>) -> Answered {
        let maybe =
            bloom.map(|bloom| self.conditions.iter().all(|each| each.matches_bloom(&bloom)));
        let fill = bloom.map(|bloom| bloom.fill());
        let all_absent = |fill| {
            self.positional.false_positive_rate(fill)
                * self.anywhere_in_bloom.false_positive_rate(fill)
        };
        let one_absent = |fill| {
            self.conditions.iter().map(|each| each.false_positive_rate(fill)).fold(0.0, f64::max)
        };
        Answered {
            id,
            answer: maybe.map(|maybe| if maybe { Answer::Maybe } else { Answer::No }),
            bloom_source: None,
            bits_set: bloom.map(|bloom| bloom.bits_set().into()),
            fp_if_all_absent: fill.map(all_absent),
            fp_if_one_absent: fill.map(one_absent),
            matching_logs,
            real: matching_logs.filter(|_| maybe == Some(true)).map(|logs| logs > 0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    No,
    Maybe,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Answered {
    #[serde(flatten)]
    pub id: BlockId,
    /// `None` where there is neither a bloom nor logs.
    pub answer: Option<Answer>,
    /// A bloom built from the logs speaks only for those given. `None` for a bloom by itself.
    pub bloom_source: Option<BloomSource>,
    pub bits_set: Option<u64>,
    /// The chance of "maybe" at this fill if the block holds none of the query's items.
    pub fp_if_all_absent: Option<f64>,
    /// The same if the block meets every condition but one, at worst.
    pub fp_if_one_absent: Option<f64>,
    pub matching_logs: Option<u64>,
    /// Whether a "maybe" was real. `None` for a "no", and where the logs cannot tell.
    pub real: Option<bool>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Answers {
    /// `None` for a bloom given by itself.
    pub origin: Option<Origin>,
    pub conditions: u64,
    pub blocks: Vec<Answered>,
    pub summary: Summary,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    pub no: u64,
    pub maybe: u64,
    pub unanswered: u64,
    /// Blocks that were asked through the bloom of their logs, for want of a header's.
    pub built_from_logs: u64,
    pub real_maybes: u64,
    pub false_maybes: u64,
    /// Blocks that answer "no" and yet have a matching log: their header does not cover their logs.
    pub missed_count: u64,
    /// Among the blocks whose logs show that nothing matches.
    pub fp_measured: Option<Rate>,
}

pub fn of_blooms(question: &Question, blooms: &[Bloom]) -> Answers {
    let answers = blooms.iter().map(|&bloom| question.ask(BlockId::default(), Some(bloom), None));
    Answers::of(None, question, answers.collect())
}

/// `blocks` is empty if the input has no Ethereum blocks.
pub fn of_blocks(question: &Question, input: &Input) -> Result<Answers, ReadError> {
    let ask = |block: &Block| {
        let (bloom, bloom_source) = bloom_of(block).unzip();
        let matching = block.logs().filter(|log| question.matches(log)).count() as u64;
        // Where logs are seen to be missing, finding none proves nothing.
        let suspect = block.has_logs() && logs_are_suspect(block);
        let complete = || !suspect && bloom.is_some_and(|bloom| block.logs_bloom().covers(&bloom));
        let known = block.has_logs() && (matching > 0 || complete());
        let answered = question.ask(BlockId::of(block), bloom, known.then_some(matching));
        Answered { bloom_source, real: answered.real.filter(|_| !suspect), ..answered }
    };
    Ok(Answers::of(Some(Origin::of(input)), question, map_blocks(input, "Querying blooms", ask)?))
}

impl Answers {
    fn of(origin: Option<Origin>, question: &Question, blocks: Vec<Answered>) -> Self {
        let those = |test: fn(&&Answered) -> bool| blocks.iter().filter(test).count() as u64;
        let without_match = blocks.iter().filter(|block| block.matching_logs == Some(0));
        let summary = Summary {
            no: those(|block| block.answer == Some(Answer::No)),
            maybe: those(|block| block.answer == Some(Answer::Maybe)),
            unanswered: those(|block| block.answer.is_none()),
            built_from_logs: those(|block| block.bloom_source == Some(BloomSource::Logs)),
            real_maybes: those(|block| block.real == Some(true)),
            false_maybes: those(|block| block.real == Some(false)),
            missed_count: those(|block| {
                block.answer == Some(Answer::No) && block.matching_logs > Some(0)
            }),
            fp_measured: without_match.map(|block| block.real.is_some()).collect::<Tally>().rate(),
        };
        Self { origin, conditions: question.conditions.len() as u64, blocks, summary }
    }
}
