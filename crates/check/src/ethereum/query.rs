//! `logs-bloom query`: asks each block's bloom whether the block may hold a matching log. Where the
//! logs were given too, they show whether a "maybe" was real.
//!
//! An absent item passes a bloom with a share `f` of its bits set with chance `f³`, so a condition
//! that accepts any of `n` absent items passes with chance `1 - (1 - f³)ⁿ`. The chance that a block
//! passes with every item absent is the product over the conditions, and with one condition unmet
//! it is at most the largest of them.

use std::collections::{BTreeMap, HashSet};

use filterlab_chain::ethereum::{Block, BlockId, BloomSource, Log};
use filterlab_chain::{BlockRange, BlockSet, Blocks, Gap, GapKind, Needs, Origin, ReadError};
use filterlab_experiment::{Experiment, Rate, Rows, Tally, run_listing};
use filterlab_logs_bloom::{Address, Bloom, Query, QueryError, Topic};
use serde::Serialize;

use super::commitments::Rules;
use super::prefilter::{HeaderCounts, ListEffect, Prefilter};
use super::trust::{Distrust, has_unexplained_bits, logs_are_suspect};
use crate::Verdict;
use crate::patchy::Patchy;

/// An `eth_getLogs` filter, which may also ask for a topic wherever it stands.
pub struct Question {
    /// The addresses, and the topics that must stand at a given position.
    positional: Query,
    /// Topics of which a log must have one, at any position.
    anywhere: Vec<Topic>,
    /// `anywhere` as one query. That is enough for a bloom, which keeps no positions.
    anywhere_in_bloom: Query,
    /// Each condition by itself, with that on the address last.
    conditions: Vec<Query>,
    /// How many distinct addresses were asked for.
    addresses: u64,
    rules: Rules,
}

impl Question {
    /// Any of `addresses`, any of `topics[i]` at each position `i`, and any of `anywhere`.
    pub fn new(
        addresses: &[Address],
        topics: &[Vec<Topic>],
        anywhere: &[Topic],
        rules: Rules,
    ) -> Result<Self, QueryError> {
        let of_topics = |any: &[Topic]| Query::new(&[], &[any.to_vec()]);
        let lists =
            topics.iter().map(Vec::as_slice).chain([anywhere]).filter(|any| !any.is_empty());
        let positional = Query::new(addresses, topics)?;
        let of_addresses = (!addresses.is_empty()).then(|| match topics {
            [] => Ok(positional.clone()),
            _ => Query::new(addresses, &[]),
        });
        Ok(Self {
            positional,
            anywhere: anywhere.into(),
            anywhere_in_bloom: of_topics(anywhere)?,
            conditions: lists.map(of_topics).chain(of_addresses).collect::<Result<_, _>>()?,
            addresses: HashSet::<_>::from_iter(addresses).len() as u64,
            rules,
        })
    }

    pub(super) fn matches(&self, log: &Log) -> bool {
        self.positional.matches_log(&log.address, &log.topics)
            && (self.anywhere.is_empty()
                || log.topics.iter().any(|topic| self.anywhere.contains(topic)))
    }

    fn ask(
        &self,
        id: BlockId,
        bloom: Option<Bloom>,
        distrust: Option<Distrust>,
        matching_logs: Option<u64>,
    ) -> Answered {
        let admits = |conditions: &[Query]| {
            bloom.map(|bloom| conditions.iter().all(|each| each.matches_bloom(&bloom)))
        };
        let maybe = admits(&self.conditions);
        let bits_set = bloom.map(|bloom| u64::from(bloom.bits_set()));
        let on_topics = &self.conditions[..self.conditions.len() - usize::from(self.addresses > 0)];
        let list_effect = bits_set.map(|bits_set| match distrust {
            Some(_) => ListEffect::AlwaysMaybe,
            None if admits(on_topics) == Some(false) => ListEffect::AlwaysNo,
            None => ListEffect::BitsSet(bits_set),
        });
        // A log that matches and that a sound bloom lacks is one that the chain leaves out.
        let distrust = distrust.or((matching_logs > Some(0)).then_some(Distrust::SystemLogs));
        let distrust = distrust.filter(|_| maybe == Some(false));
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
            answer: maybe
                .map(|maybe| if maybe || distrust.is_some() { Answer::Maybe } else { Answer::No }),
            distrust,
            header_hash: None,
            bloom_source: None,
            bits_set,
            fp_if_all_absent: fill.map(all_absent),
            fp_if_one_absent: fill.map(one_absent),
            matching_logs,
            real: matching_logs.filter(|_| maybe == Some(true)).map(|logs| logs > 0),
            list_effect,
            has_system_logs: false,
            may_lack_a_match: false,
        }
    }
}

/// What a bloom can say: the block has no matching log, or it may have one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    No,
    Maybe,
}

/// The answer for one block, or for one bloom given by itself.
#[derive(Debug, Serialize)]
pub struct Answered {
    #[serde(flatten)]
    pub id: BlockId,
    /// `None` where there is neither a bloom nor logs.
    pub answer: Option<Answer>,
    /// Why the answer is "maybe" although the bloom says "no".
    pub distrust: Option<Distrust>,
    /// Whether the header hashes to its stated hash. A "no" is only as good as its header.
    pub header_hash: Option<Verdict>,
    /// A bloom built from the logs speaks only for those given. `None` for a bloom by itself.
    pub bloom_source: Option<BloomSource>,
    pub bits_set: Option<u64>,
    /// The chance of "maybe" at this fill if the block holds none of the query's items.
    pub fp_if_all_absent: Option<f64>,
    /// The same if the block meets every condition but one, at worst.
    pub fp_if_one_absent: Option<f64>,
    /// How many logs match. `None` where the logs were not given, or may lack a match.
    pub matching_logs: Option<u64>,
    /// Whether a "maybe" was real. `None` for a "no", and where the logs cannot tell.
    pub real: Option<bool>,
    /// `None` unless the bloom is a header's.
    #[serde(skip)]
    list_effect: Option<ListEffect>,
    /// Whether the block's chain has logs that it leaves out of its blooms.
    #[serde(skip)]
    has_system_logs: bool,
    /// Whether `matching_logs` counts among logs that are seen to be incomplete.
    #[serde(skip)]
    may_lack_a_match: bool,
}

/// The result of `logs-bloom query`.
#[derive(Debug, Serialize)]
pub struct Answers {
    /// `None` for a bloom given by itself.
    pub origin: Option<Origin>,
    /// How many conditions a log must meet: one for the addresses, and one for each list of topics.
    pub conditions: u64,
    pub summary: Summary,
    /// `None` without addresses or headers.
    pub prefilter: Option<Prefilter>,
}

/// How many blocks gave each answer, and how far those answers can be trusted.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub no: u64,
    pub maybe: u64,
    /// Blocks that came with neither a bloom nor logs.
    pub unanswered: u64,
    /// Blocks that were asked through the bloom of their logs, for want of a header's.
    pub built_from_logs: u64,
    /// Blocks whose logs bear out their bloom's "maybe".
    pub real_maybes: u64,
    /// Blocks whose bloom says "maybe" and whose logs, all given, hold no match.
    pub false_maybes: u64,
    /// The maybes that stand for a "no" that cannot be trusted, by the reason.
    pub distrusted: BTreeMap<Distrust, u64>,
    /// Answers of "no" that rest on a chain's rule of where its system logs can be.
    pub no_by_chain_rule: u64,
    /// Answers of "no" from a header whose hash could not be checked.
    pub no_from_unchecked_header: u64,
    /// Blocks whose bloom says "no" and that yet have a matching log.
    pub missed_count: u64,
    /// The share of "maybe" among the blocks whose logs show that nothing matches.
    pub fp_measured: Option<Rate>,
    #[serde(skip)]
    coverage: Coverage,
}

/// The heights that the run saw, and what each lacked. The gaps are made from these.
#[derive(Debug, Default)]
struct Coverage {
    blocks: BlockSet,
    headers: Patchy,
    unanswered: BlockSet,
    in_doubt: BlockSet,
}

impl Coverage {
    fn add(&mut self, row: &Answered) {
        let number = row.id.number;
        self.blocks.add(number);
        self.unanswered.add_if(row.answer.is_none(), number);
        self.in_doubt.add_if(row.may_lack_a_match, number);
        match row.bloom_source {
            Some(BloomSource::Header) => self.headers.add(number, true),
            // A "maybe" needs no header.
            Some(_) if row.answer == Some(Answer::No) => self.headers.add(number, false),
            _ => {}
        }
    }

    fn gaps(&self, range: Option<BlockRange>) -> impl Iterator<Item = Gap> {
        let gaps = [
            Gap::of_range(range, &self.blocks),
            Gap::of_blocks(
                GapKind::MissingLogs,
                &self.unanswered,
                |blocks| format!("There is neither a bloom nor logs for {blocks}."),
                "Supply headers with their logsBloom, or receipts.",
            ),
            Gap::of_blocks(
                GapKind::MissingBlocks,
                &self.headers.holes(range),
                |blocks| {
                    format!(
                        "The input has other blocks' headers, but none for {blocks}, where \"no\" \
                         speaks only for the logs given."
                    )
                },
                "Add what is missing, or choose other heights with --blocks.",
            ),
            logs_in_doubt(&self.in_doubt),
        ];
        gaps.into_iter().flatten()
    }
}

/// The gap for blocks whose logs are seen to be incomplete or altered.
pub(super) fn logs_in_doubt(blocks: &BlockSet) -> Option<Gap> {
    Gap::of_blocks(
        GapKind::InDoubt,
        blocks,
        |blocks| format!("The logs given for {blocks} are incomplete or altered."),
        "`filterlab verify` says how. Supply the whole of each block's receipts.",
    )
}

/// Asks blooms that were given by themselves, without their blocks.
pub fn of_blooms(
    question: &Question,
    blooms: &[Bloom],
    rows: &mut dyn Rows<Answered>,
) -> Result<Answers, ReadError> {
    let mut totals = Default::default();
    for &bloom in blooms {
        let distrust = bloom.is_empty().then_some(Distrust::ZeroedBloom);
        let mut row = question.ask(BlockId::default(), Some(bloom), distrust, None);
        question.add(&mut totals, &mut row)?;
        rows.push(row);
    }
    question.finish(totals)
}

/// Asks each block, and reports what the input lacks as gaps.
pub fn of_blocks(
    question: &Question,
    blocks: &dyn Blocks,
    rows: &mut dyn Rows<Answered>,
) -> Result<Answers, ReadError> {
    let answers = run_listing(blocks, question, rows)?;
    answers.summary.coverage.gaps(blocks.range()).for_each(|gap| blocks.observer().gap(gap));
    Ok(Answers { origin: Some(blocks.origin()), ..answers })
}

/// What the blocks so far come to.
#[derive(Default)]
pub struct Totals {
    summary: Summary,
    /// How often the bloom said "maybe", among the blocks that have no matching log.
    false_positives: Tally,
    headers: HeaderCounts,
}

impl Experiment for &Question {
    type Block = Block;
    type Row = Answered;
    type Totals = Totals;
    type Summary = Answers;
    type Error = ReadError;

    const NEEDS: Needs = Needs::OneChain;

    fn measure(&self, block: &Block) -> Result<Answered, ReadError> {
        let (bloom, bloom_source) = block.bloom().unzip();
        let matching = block.logs().filter(|log| self.matches(log)).count() as u64;
        // Where logs are seen to be missing, finding none proves nothing.
        let checks = self.rules.check(block);
        let suspect = block.has_logs() && logs_are_suspect(block, &checks);
        let distrust = Distrust::of(block, self.rules.chain_of(block), &checks);
        let complete = || !suspect && bloom.is_some_and(|bloom| block.logs_bloom().covers(&bloom));
        let known = block.has_logs() && (matching > 0 || complete());
        let answered = self.ask(block.id(), bloom, distrust, known.then_some(matching));
        let of_header = bloom_source == Some(BloomSource::Header);
        Ok(Answered {
            bloom_source,
            header_hash: of_header.then(|| checks.header_hash.verdict()),
            has_system_logs: self.rules.chain_of(block).has_system_logs(),
            list_effect: answered.list_effect.filter(|_| of_header),
            may_lack_a_match: matching > 0
                && answered.distrust.is_none()
                && (suspect || has_unexplained_bits(block, &checks)),
            real: answered.real.filter(|_| !suspect),
            ..answered
        })
    }

    fn add(
        &self,
        Totals { summary, false_positives, headers }: &mut Totals,
        row: &mut Answered,
    ) -> Result<(), ReadError> {
        *match row.answer {
            Some(Answer::No) => &mut summary.no,
            Some(Answer::Maybe) => &mut summary.maybe,
            None => &mut summary.unanswered,
        } += 1;
        summary.coverage.add(row);
        summary.built_from_logs += u64::from(row.bloom_source == Some(BloomSource::Logs));
        summary.real_maybes += u64::from(row.real == Some(true));
        summary.false_maybes += u64::from(row.real == Some(false));
        summary.missed_count += u64::from(row.distrust.is_some() && row.matching_logs > Some(0));
        row.distrust.iter().for_each(|&reason| *summary.distrusted.entry(reason).or_default() += 1);
        let is_no = row.answer == Some(Answer::No);
        summary.no_by_chain_rule += u64::from(is_no && row.has_system_logs);
        summary.no_from_unchecked_header +=
            u64::from(is_no && row.header_hash == Some(Verdict::Unchecked));
        row.list_effect.iter().for_each(|&list_effect| headers.add(list_effect, is_no));
        if row.matching_logs == Some(0) {
            *false_positives += Tally::new(row.real.is_some().into(), 1);
        }
        Ok(())
    }

    fn finish(self, totals: Totals) -> Result<Answers, ReadError> {
        let Totals { summary, false_positives, headers } = totals;
        let summary = Summary { fp_measured: false_positives.rate(), ..summary };
        Ok(Answers {
            origin: None,
            conditions: self.conditions.len() as u64,
            summary,
            prefilter: headers.finish(self.addresses),
        })
    }
}
