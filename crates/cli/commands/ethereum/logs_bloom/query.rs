//! `logs-bloom query`

use std::path::Path;

use anyhow::{Context as _, bail, ensure};
use filterlab_check::ethereum::query::{self, Question};
use filterlab_logs_bloom::Bloom;

use crate::commands::ethereum::items::{QUERY_HELP, QueryArgs, Wanted};
use crate::commands::ethereum::{ColumnArgs, NO_BLOCKS, RulesArgs};
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;

/// Ask each block's logsBloom whether the block may hold a log of your contracts or events
#[derive(clap::Args)]
#[command(after_help = format!("Example:\n  filterlab logs-bloom query --builtin \
    --event 'Transfer(address,address,uint256)' \\\n    \
    --address 0x6b175474e89094c44da98b954eedeac495271d0f\n\n{QUERY_HELP}"))]
pub struct Args {
    #[command(flatten)]
    query: QueryArgs,
    /// Ask this bloom instead of blocks: hex, or a file with one on each line (repeatable)
    #[arg(long, value_name = "HEX|FILE", conflicts_with_all = ["paths", "builtin", "blocks"])]
    bloom: Vec<String>,
    #[command(flatten)]
    input: BlockArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    rules: RulesArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let Wanted { addresses, topics, anywhere } = self.query.wanted(context)?;
        let question =
            Question::new(&addresses, &topics, &anywhere, self.rules.rules()).context("--topic")?;
        let mut rows = context.listing();
        let answers = if self.bloom.is_empty() {
            let renames = self.columns.renames([])?;
            let input = self.input.renaming(renames.clone());
            let input = input.open_named("logs-bloom query", context)?;
            ColumnArgs::ensure_found(&renames)?;
            query::of_blocks(&question, &input, &mut rows)?
        } else {
            let blooms = self.bloom.iter().map(|given| blooms(given, context));
            query::of_blooms(
                &question,
                &blooms.collect::<anyhow::Result<Vec<_>>>()?.concat(),
                &mut rows,
            )?
        };
        ensure!(rows.count() > 0, NO_BLOCKS);
        ensure!(
            answers.summary.no + answers.summary.maybe > 0,
            "no block of the input has a logsBloom or logs"
        );
        context.emit_rows(rows, &answers)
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
