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
            column.heading = Some("False maybe, none met".into());
        }
        document.table(table).list(conclusions(self));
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
        .column("fp_if_one_absent", "All but one met", |block| percent(block.fp_if_one_absent))
        .column("matching_logs", "Matching logs", |block| block.matching_logs)
        .column("real", "Real", |block| block.real)
        .column("distrust", "Why not trusted", |block| Cell::name(block.distrust))
        .column("header_hash", "", |block| Cell::name(block.header_hash))
}

fn conclusions(answers: &Answers) -> Vec<String> {
    let summary = &answers.summary;
    let unit = if answers.origin.is_some() { "block" } else { "bloom" };
    let count = |count| words::counted(count, unit);
    let certainty = match summary.built_from_logs {
        0 if summary.no_from_unchecked_header > 0 => "The",
        0 => "Only \"no\" is certain; the",
        built if built < summary.no + summary.maybe => "Only a header's \"no\" is certain; the",
        _ => "The",
    };
    let mut said = vec![format!(
        "\"Maybe\" from {} and \"no\" from {}. {certainty} chances are derived from each bloom's fill.",
        count(summary.maybe),
        count(summary.no),
    )];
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
    if answers.conditions > 1 {
        said.push(
            "A false maybe is least likely in a block that meets none of the conditions. A popular \
             event is in nearly every block, so with one, read the column for all but one met."
                .into(),
        );
    }
    if summary.real_maybes + summary.false_maybes > 0 {
        let (real, wrong) = (count(summary.real_maybes), count(summary.false_maybes));
        said.push(format!("The logs show that the maybe was real in {real} and false in {wrong}."));
    }
    if let Some(rate) = summary.fp_measured {
        let (blocks, rate) = (count(rate.trials), words::rate_with_interval(&rate));
        said.push(format!(
            "Over the {blocks} without a matching log, the measured rate of false maybes is {rate}."
        ));
    }
    if summary.missed_count > 0 {
        let missed = count(summary.missed_count);
        said.push(format!(
            "In {missed} a log matches although the bloom says \"no\": `verify` says why."
        ));
    }
    said.extend(answers.prefilter.as_ref().map(payoff));
    said
}

fn payoff(prefilter: &Prefilter) -> String {
    let limit = match prefilter.stops_paying_at {
        Some(list) => format!("it would stop paying at a list of {}", words::count(list)),
        None => "it would pay for a list of any length".into(),
    };
    format!(
        "Prefiltering {} for {}: given the headers, it saves {} of {} at one a block ({}; paying means {} or more). For contracts that are in none of these blocks, the fill says that {limit}.",
        if prefilter.pays { "pays" } else { "does not pay" },
        words::counted(prefilter.addresses, "contract"),
        words::count(prefilter.requests_saved),
        words::counted(prefilter.requests_without, "request"),
        words::percent(prefilter.share_saved),
        words::percent(WORTHWHILE),
    )
}
