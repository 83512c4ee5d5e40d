//! `verify`: the logsBloom, receipts root and header hash of each block.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use filterlab_chain::Blocks;
use filterlab_check::ethereum::verify::{self, Settings, against};
use filterlab_formats::map_counterparts;

use super::items::FilterArgs;
use super::{ColumnArgs, NO_BLOCKS, RulesArgs};
use crate::context::{Context, Status};
use crate::inputs::{self, BlockArgs};

/// Check each Ethereum block's logsBloom, receipts root and header hash, and explain a mismatch
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab verify tests/node-output/cast/block.json \
    tests/node-output/cast/receipt.json\n\n\
    With --address or --event, the logs given apart from receipts need hold only what those select.\n\
    With --blocks, a block of the range that the input lacks is a fault.\n\n\
    Exit status: 0 nothing failed, 1 a check failed, 2 unreadable input, nothing to check, or an incomplete run.")]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    rules: RulesArgs,
    /// Compare with a second source of the same blocks and list the logs that one lacks
    /// (repeatable)
    #[arg(long, value_name = "PATH")]
    against: Vec<PathBuf>,
    /// Exit 1 if any check could not be made, or if receipts or logs look incomplete or mislabelled
    #[arg(long)]
    strict: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let (filter, renames) = (self.filter.filter(context)?, &self.columns.column);
        let input = self.blocks.renaming(renames.clone()).open_named("verify", context)?;
        let other = (!self.against.is_empty())
            .then(|| inputs::open(&self.against, renames, context))
            .transpose()?;
        self.columns.ensure_found()?;
        let settings = Settings {
            rules: self.rules.rules(),
            filter,
            has_range: input.range().is_some(),
            has_second_source: other.is_some(),
        };
        let mut rows = context.listing();
        let mut result = verify::run(&input, &settings, &mut rows)?;
        ensure!(rows.count() > 0, NO_BLOCKS);
        ensure!(
            !result.filtered || result.summary.has_export || other.is_some(),
            "--address and --event say what an export of logs should hold, and none was given for \
             these blocks"
        );
        if let Some(other) = other.map(|other| other.within(input.range())) {
            let comparison = result.against.insert(Default::default());
            let difference = |pair| against::difference(pair, settings.filter.as_ref());
            map_counterparts([&input, &other], difference, |block| comparison.add(block))?;
            ensure!(
                comparison.overlaps(),
                "--against: there is no block whose logs both sources give"
            );
        }
        result.unproved().into_iter().for_each(|gap| input.observer().gap(gap));
        context.emit_rows(rows, &result)?;
        if result.unproved().is_some() {
            bail!("the run proves nothing, so --allow-incomplete does not accept it");
        }
        let unchecked = self.strict && !result.checked_everything();
        if unchecked {
            context.note("--strict: some checks could not be made");
        }
        let in_doubt = self.strict && result.summary.in_doubt > 0;
        if in_doubt {
            context.note("--strict: some receipts or logs are missing or mislabelled");
        }
        Ok(Status::failed_if(result.failed() || unchecked || in_doubt))
    }
}
