//! The sentences and tables of the answers to a query.

use crate::document::{Cell, Document, Table, TableBuilder};
use crate::ethereum::{by_block, percent};
use crate::listing::{Listed, Listing, PresentRows};
use crate::words;
use filterlab_check::ethereum::Distrust;
use filterlab_check::ethereum::prefilter::{Prefilter, WORTHWHILE};
use filterlab_check::ethereum::query::{Answered, Answers};

impl Listed for Answered {
    fn tables(rows: &[Self]) -> Vec<Table> {
        vec![table(rows).into()]
    }
}

impl PresentRows for Answers {
    type Row = Answered;

    fn document(&self, rows: &Listing<Answered>) -> Document {
        let mut document = Document::default();
        document.paragraph(answer(self));
        if let Some(origin) = self.origin {
            let blocks = words::counted(rows.count(), "Ethereum block");
            document.paragraph(words::origin(origin, &blocks));
        }
        let (several, of_blocks) = (self.conditions > 1, self.origin.is_some());
        let mut table = rows
            .table(0)
            .with_column_if(self.summary.built_from_logs > 0, "bloom_source")
            .with_column_if(!self.summary.distrusted.is_empty(), "distrust")
            .with_column_if(several, "fp_if_one_absent")
            .with_column_if(of_blocks, "matching_logs")
            .with_column_if(of_blocks, "real");
        for column in
            table.columns.iter_mut().filter(|column| several && column.key == "fp_if_all_absent")
        {
            column.heading = Some("Lowest chance of a false maybe".into());
        }
        document.table(table).paragraph(legend(self)).list(cautions(self));
        if let Some(rate) = self.summary.fp_measured {
            document.details("the measured rate of false maybes", |details| {
                details.paragraph(format!(
                    "Of the {} whose logs show that nothing matches, {} had a bloom whose bits said \"maybe\". \
                     That is a rate of {}, where a range in brackets or a bound holds with 95% confidence.",
                    words::counted(rate.trials, "block"),
                    words::count(rate.hits),
                    words::rate_with_interval(&rate),
                ));
            });
        }
        if let Some(prefilter) = &self.prefilter {
            document.details("whether it pays to test headers first", |details| {
                details.paragraph(payoff(prefilter));
            });
        }
        document
    }
}

fn table(rows: &[Answered]) -> TableBuilder<'_, Answered> {
    by_block(Table::of("blocks", "", rows), |block| block.id)
        .column("answer", "Answer", |block| Cell::name(block.answer))
        .column("bloom_source", "Bloom from", |block| Cell::name(block.bloom_source))
        .column("bits_set", "Bits set", |block| block.bits_set)
        .column("fp_if_all_absent", "Chance of a false maybe", |block| {
            percent(block.fp_if_all_absent)
        })
        .worded(unless_forced)
        .column("fp_if_one_absent", "Highest chance of a false maybe", |block| {
            percent(block.fp_if_one_absent)
        })
        .worded(unless_forced)
        .column("matching_logs", "Matching logs", |block| block.matching_logs)
        .column("real", "Maybe was real", |block| block.real)
        .column("distrust", "Why bloom is not trusted", |block| Cell::name(block.distrust))
        .column("header_hash", "", |block| Cell::name(block.header_hash))
}

/// The chance that the bits give says nothing of a "maybe" that did not come from them.
fn unless_forced(block: &Answered) -> Option<String> {
    block.distrust.map(|_| "unknown".into())
}

/// "3 blocks", or "3 blooms" where blooms were given by themselves.
fn counted(answers: &Answers, count: u64) -> String {
    words::counted(count, if answers.origin.is_some() { "block" } else { "bloom" })
}

fn answer(answers: &Answers) -> String {
    let summary = &answers.summary;
    let mut text = format!(
        "{} of {} may hold a matching log, and {} answered \"no\".",
        words::count(summary.maybe),
        counted(answers, summary.maybe + summary.no + summary.unanswered),
        words::count(summary.no),
    );
    if summary.real_maybes + summary.false_maybes > 0 {
        text += &format!(
            " The logs show that the \"maybe\" was real in {} and false in {}.",
            counted(answers, summary.real_maybes),
            words::count(summary.false_maybes),
        );
        let others = summary.maybe.saturating_sub(summary.real_maybes + summary.false_maybes);
        if others > 0 {
            let others = words::count(others);
            text += &format!(" For {others} more, the input cannot tell.");
        }
    }
    text
}

/// How to read the table's answers and chances.
fn legend(answers: &Answers) -> String {
    let summary = &answers.summary;
    let certainty = match summary.built_from_logs {
        _ if summary.no_from_unchecked_header > 0 => "A",
        0 => "A \"no\" is certain, but a",
        built if built < summary.no + summary.maybe => "A header's \"no\" is certain, but a",
        _ => "A",
    };
    let range = match answers.conditions {
        0 | 1 => "",
        _ => {
            " It is lowest in a block that meets none of your conditions, and highest in one that \
             meets all but one. A popular event is in nearly every block, so if you asked for one, \
             read the highest."
        }
    };
    format!(
        "{certainty} \"maybe\" can be false, as other logs may set the same bits. The chance of that \
         is derived from how many of the bloom's 2,048 bits are set.{range}"
    )
}

/// Each reason why some answer is less than it seems.
fn cautions(answers: &Answers) -> Vec<String> {
    let (summary, count) = (&answers.summary, |count| counted(answers, count));
    let mut said = Vec::new();
    for (&reason, &blocks) in &summary.distrusted {
        let why = match reason {
            Distrust::HeaderHash => {
                "the header does not hash to its hash. If the chain hashes otherwise, give --chain or --skip-header-hash"
            }
            Distrust::ZeroedBloom => "it is all zeros, which some providers serve as a placeholder",
            Distrust::LacksLogs => "it lacks bits of the block's own logs",
            Distrust::PartialLogs => "it was built from logs of which some are seen to be missing",
            Distrust::SystemLogs => {
                "this chain leaves state-sync or system logs out of it. `--chain ethereum` asks only about the others"
            }
        };
        said.push(format!(
            "In {} the bloom says \"no\" and cannot be trusted, so the answer is \"maybe\": {why}.",
            count(blocks)
        ));
    }
    if summary.no_by_chain_rule > 0 {
        said.push(format!(
            "This chain's blooms do not cover state-sync or system logs. In {} the answer is still \
             \"no\", as those logs were given or the chain has none at such a height.",
            count(summary.no_by_chain_rule)
        ));
    }
    if summary.no_from_unchecked_header > 0 {
        said.push(format!(
            "In {} the \"no\" is only as good as the header's source, as its hash was not checked.",
            count(summary.no_from_unchecked_header)
        ));
    }
    if summary.built_from_logs > 0 {
        said.push(format!(
            "In {} there is no header bloom, so one was built from the logs given. There, \"no\" \
             speaks only for those logs: if they were filtered, the block may still hold a match.",
            count(summary.built_from_logs)
        ));
    }
    if summary.missed_count > 0 {
        let missed = count(summary.missed_count);
        said.push(format!(
            "In {missed} a log matches although the bloom says \"no\": `verify` says why."
        ));
    }
    said
}

fn payoff(prefilter: &Prefilter) -> String {
    let limit = match prefilter.stops_paying_at {
        Some(list) => {
            format!("it would stop paying at a list of {}", words::counted(list, "contract"))
        }
        None => "it would pay for a list of any length".into(),
    };
    format!(
        "Testing each header's bloom before asking for the block's logs {} for your {}. A client that \
         has the headers, and makes one request for each block, saves {} of {} ({}). We say that it \
         pays if it saves {} or more of the requests, whatever their size. Derived from how full these blooms are, and for contracts that \
         are in none of the blocks, {limit}.",
        if prefilter.pays { "pays" } else { "does not pay" },
        words::counted(prefilter.addresses, "contract"),
        words::count(prefilter.requests_saved),
        words::counted(prefilter.requests_without, "request"),
        words::percent(prefilter.share_saved),
        words::percent(WORTHWHILE),
    )
}
