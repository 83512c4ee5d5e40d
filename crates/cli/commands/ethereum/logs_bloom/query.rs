//! `logs-bloom query`

use std::path::Path;

use anyhow::{Context as _, bail, ensure};
use filterlab_lab::ethereum::BloomSource;
use filterlab_lab::ethereum::query::{self, Answer, Answered, Answers, Question};
use filterlab_logs_bloom::{Address, Bloom, Topic};

use super::{address, event, topic};
use crate::commands::ethereum::{by_block, ensure_some, percent};
use crate::context::Context;
use crate::document::{Document, Present, Table, TableBuilder};
use crate::inputs::BlockArgs;
use crate::words;

/// Ask whether a log may be in some blocks, with the filter semantics of eth_getLogs
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterlab logs-bloom query --builtin --event 'Transfer(address,address,uint256)' \\\n    \
    --address 0x6b175474e89094c44da98b954eedeac495271d0f\n\n\
    A log must meet every flag. Repeats of one flag are alternatives, except that each --topic is\n\
    the next position, after --event if that is given."
)]
pub struct Args {
    /// From this contract
    #[arg(long, value_name = "HEX", value_parser = address)]
    address: Vec<Address>,
    /// With this event as its first topic, by signature or Solidity declaration
    #[arg(long, value_name = "SIGNATURE", value_parser = event)]
    event: Vec<Topic>,
    /// With this topic or padded address at the next position: A, A,B for either, or `any`
    #[arg(long, value_name = "HEX", value_parser = position)]
    topic: Vec<Position>,
    /// With this address or topic as an indexed argument, at any position
    #[arg(long, value_name = "HEX", value_parser = topic)]
    indexed: Vec<Topic>,
    /// Ask this bloom instead of blocks: hex, or a file with one on each line (repeatable)
    #[arg(long, value_name = "HEX|FILE", conflicts_with_all = ["paths", "builtin", "blocks"])]
    bloom: Vec<String>,
    #[command(flatten)]
    input: BlockArgs,
}

/// The alternatives at one position. With none, any topic will do.
#[derive(Clone)]
struct Position(Vec<Topic>);

fn position(text: &str) -> Result<Position, String> {
    match text.trim() {
        "any" | "null" => Ok(Position(Vec::new())),
        list => list.split(',').map(topic).collect::<Result<_, _>>().map(Position),
    }
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let events = (!self.event.is_empty()).then_some(self.event);
        let topics: Vec<_> =
            events.into_iter().chain(self.topic.into_iter().map(|any| any.0)).collect();
        ensure!(
            !(self.address.is_empty()
                && self.indexed.is_empty()
                && topics.iter().all(Vec::is_empty)),
            "nothing to look for: give --address, --event, --topic or --indexed"
        );
        let question = Question::new(&self.address, &topics, &self.indexed).context("--topic")?;
        let answers = if self.bloom.is_empty() {
            query::of_blocks(&question, &self.input.open_named("logs-bloom query", context)?)?
        } else {
            let blooms = self.bloom.iter().map(|given| blooms(given, context));
            query::of_blooms(&question, &blooms.collect::<anyhow::Result<Vec<_>>>()?.concat())
        };
        ensure_some(&answers.blocks)?;
        ensure!(
            answers.summary.no + answers.summary.maybe > 0,
            "no block of the input has a logsBloom or logs"
        );
        context.emit(&answers)
    }
}

fn blooms(given: &str, context: &Context) -> anyhow::Result<Vec<Bloom>> {
    let parse = |text: &str| text.trim().trim_matches('"').parse::<Bloom>();
    let path = Path::new(given);
    let is_hex = given.starts_with("0x") || given.bytes().all(|byte| byte.is_ascii_hexdigit());
    if parse(given).is_ok() || (is_hex && !path.exists()) {
        return Ok(vec![parse(given).context("--bloom")?]);
    }
    let (source, mut blooms) = (context.open_source(path)?, Vec::new());
    for line in source.lines()? {
        let (number, line) = line?;
        if !line.trim_ascii().is_empty() {
            let place = || format!("{}, line {number}", source.name());
            blooms.push(parse(&String::from_utf8_lossy(&line)).with_context(place)?);
        }
    }
    if blooms.is_empty() {
        bail!("{}: the file is empty", source.name());
    }
    Ok(blooms)
}

impl Present for Answers {
    fn document(&self) -> Document {
        let mut document = Document::default();
        if let Some(origin) = self.origin {
            let blocks = words::counted(self.blocks.len() as u64, "Ethereum block");
            document.paragraph(words::origin(origin, &blocks));
        }
        document.table(table(self)).list(conclusions(self));
        document
    }
}

fn table(answers: &Answers) -> TableBuilder<'_, Answered> {
    let (several, of_blocks) = (answers.conditions > 1, answers.origin.is_some());
    let word = |answer| if answer == Answer::No { "no" } else { "maybe" };
    let chance = if several { "False maybe, none met" } else { "Chance of a false maybe" };
    let source = |source| if source == BloomSource::Header { "header" } else { "logs" };
    let table = by_block(Table::of("blocks", "", &answers.blocks), |block| block.id)
        .column("answer", "Answer", |block| block.answer.map(word))
        .column("bloom_source", "Bloom of", |block| block.bloom_source.map(source));
    let table = only_if(answers.summary.built_from_logs > 0, table)
        .column("bits_set", "Bits set", |block| block.bits_set)
        .column("fp_if_all_absent", chance, |block| percent(block.fp_if_all_absent))
        .column("fp_if_one_absent", "All but one met", |block| percent(block.fp_if_one_absent));
    let table = only_if(several, table)
        .column("matching_logs", "Matching logs", |block| block.matching_logs);
    only_if(of_blocks, only_if(of_blocks, table).column("real", "Real", |block| block.real))
}

fn conclusions(answers: &Answers) -> Vec<String> {
    let summary = &answers.summary;
    let unit = if answers.origin.is_some() { "block" } else { "bloom" };
    let count = |count| words::counted(count, unit);
    let certainty = match summary.built_from_logs {
        0 => "Only \"no\" is certain; the",
        built if built < summary.no + summary.maybe => "Only a header's \"no\" is certain; the",
        _ => "The",
    };
    let mut said = vec![format!(
        "\"Maybe\" from {} and \"no\" from {}. {certainty} chances are derived from each bloom's fill.",
        count(summary.maybe),
        count(summary.no),
    )];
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
            "In {missed} a log matches although the header says \"no\": run `verify`."
        ));
    }
    if summary.unanswered > 0 {
        said.push(format!("There is neither a bloom nor logs for {}.", count(summary.unanswered)));
    }
    said
}

/// Shows the last column only if it has something to say.
fn only_if<Row>(shown: bool, table: TableBuilder<'_, Row>) -> TableBuilder<'_, Row> {
    if shown { table } else { table.csv_only() }
}
