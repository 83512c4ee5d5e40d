//! `verify`: the logsBloom, receipts root and header hash of each block, and an export beside them.
//! The URL has no parser here, as `clap` would quote it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, bail, ensure};
use filterlab_chain::{BlockRange, BlockSet, Blocks, Gap, GapKind};
use filterlab_check::ethereum::Filter;
use filterlab_check::ethereum::verify::{self, Decoding, Fetched, Settings, against};
use filterlab_formats::{ExportIndex, Input, Source, map_counterparts};
use filterlab_node::{End, Endpoint, EvidenceRequest, Span};

use super::items::FilterArgs;
use super::{ColumnArgs, NO_BLOCKS, RulesArgs};
use crate::context::{Context, Status};
use crate::inputs::{self, BlockArgs};
use crate::node::{PaceArgs, span, up_to};
use crate::numbers;

/// Check that no log of some Ethereum blocks, or of your export of them, is missing or altered
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab verify tests/node-output/cast/block.json \
    tests/node-output/cast/receipt.json\n\n\
    Each block's logsBloom, receipts root and hash are worked out again and compared with its header.\n\
    An export is a list or table of logs without their receipts. It must hold all of its blocks' logs,\n\
    or those that --address and --event select. If --event names the event's arguments, each column\n\
    that is named for one is compared with the log. With --blocks, a missing block is a fault.\n\n\
    Exit status: 0 nothing failed, 1 a check failed, 2 unreadable input, nothing to check, or an incomplete run.")]
pub struct Args {
    /// Blocks and exports in any supported format: files, folders, or - for stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Use the built-in mainnet blocks
    #[arg(long, conflicts_with_all = ["paths", "rpc_url"])]
    builtin: bool,
    /// Only these heights, both ends included: 100:200, 18M:18.1M, 100: or 100. With --rpc-url,
    /// also 100:finalized, 100:safe or 100:latest-5
    #[arg(long, value_name = "A:B", value_parser = Heights::parse)]
    blocks: Option<Heights>,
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
    /// Also exit 1 if a check could not be made, if receipts or logs look incomplete or mislabelled,
    /// or if a column that was not compared may hold an argument of the event
    #[arg(long)]
    strict: bool,
    /// Fetch the headers and receipts of the export's blocks from this node. ETH_RPC_URL is not read
    #[arg(long, value_name = "URL")]
    rpc_url: Option<String>,
    #[command(flatten)]
    pace: PaceArgs,
    /// How many headers or single receipts to ask for in one request; 1 sends no batches
    #[arg(long, value_name = "N", default_value = "50", value_parser = up_to::<1000>)]
    batch_size: NonZeroUsize,
}

/// `--blocks`, as a node and as files take it.
#[derive(Clone, Copy)]
struct Heights {
    at_a_node: Span,
    /// `None` if it has a word such as `finalized`.
    in_files: Option<BlockRange>,
}

impl Heights {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(Self { at_a_node: span(text)?, in_files: numbers::block_range(text).ok() })
    }
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let events = self.filter.events(context)?;
        let filter = self.filter.filter_of(&events, context)?;
        let declared = Vec::from_iter(events.into_iter().filter_map(|event| event.declaration));
        let inputs = declared.iter().flat_map(|event| &event.inputs);
        let renames = self.columns.renames(inputs.map(|input| input.name.clone()))?;
        let range = self.blocks.filter(|_| self.rpc_url.is_none()).map(|blocks| {
            blocks.in_files.context("--blocks: only a node knows where that is; give --rpc-url")
        });
        let blocks = BlockArgs::new(self.paths.clone(), self.builtin, range.transpose()?);
        let mut input = blocks.renaming(renames.clone()).open_named("verify", context)?;
        let other = (!self.against.is_empty())
            .then(|| inputs::open(&self.against, &renames, context))
            .transpose()?;
        let mut exports =
            if self.rpc_url.is_some() { ExportIndex::with_heights() } else { Default::default() };
        other.iter().chain([&input]).try_for_each(|input| input.add_exports_to(&mut exports))?;
        ColumnArgs::ensure_found(&renames)?;
        let mut fetched = None;
        if let Some((url, with_rows)) = self.rpc_url.as_ref().zip(exports.heights()) {
            ensure!(
                exports.has_any(),
                "--rpc-url fetches what proves an export of logs, and none was given; to check the node's own blocks, use `record` or `verify-provider`"
            );
            let found = self.fetch(url, with_rows, filter.as_ref(), &mut input, context)?;
            if self.blocks.is_some_and(|blocks| blocks.at_a_node.last == End::LATEST) {
                let gap = Gap::of_blocks(
                    GapKind::MissingBlocks,
                    &exports.heights_after(found.heights.last()),
                    |blocks| {
                        format!("The export has rows of {blocks}, which the node has not reached.")
                    },
                    "Run again when it has, or end --blocks earlier.",
                );
                gap.into_iter().for_each(|gap| input.observer().gap(gap));
            }
            (input, fetched) = (input.within(Some(found.heights)), Some(found));
        }
        let settings = Settings {
            rules: self.rules.rules(),
            filter,
            decoding: Some(Decoding::new(&declared, Arc::new(exports)).context("--event")?),
            has_range: input.range().is_some(),
            has_second_source: other.is_some(),
            strict: self.strict,
        };
        let mut rows = context.listing();
        let mut result = verify::run(&input, &settings, &mut rows)?;
        result.fetched = fetched;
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
        let shortfalls = result.shortfalls();
        for &shortfall in &shortfalls {
            context.note(&format!("--strict: {}", filterlab_view::shortfall(shortfall)));
        }
        Ok(Status::failed_if(result.failed() || !shortfalls.is_empty()))
    }

    /// Adds the blocks of `--blocks` to the input, or else those from the first row's to the last's.
    fn fetch(
        &self,
        url: &str,
        with_rows: &BlockSet,
        filter: Option<&Filter>,
        input: &mut Input,
        context: &Context,
    ) -> anyhow::Result<Fetched> {
        let has_unplaced_rows = with_rows.of_unknown_height() > 0;
        let of_rows = with_rows.span().filter(|_| !has_unplaced_rows);
        let of_rows = of_rows
            .map(|rows| Span { first: End::Height(rows.first()), last: End::Height(rows.last()) });
        let span = self.blocks.map(|blocks| blocks.at_a_node).or(of_rows).context(
            "the export has no rows, or rows without a block number, so give --blocks to say \
             which blocks it covers",
        )?;
        let evidence = EvidenceRequest {
            endpoint: Endpoint::parse(url)?,
            limits: self.pace.limits(self.batch_size),
            span,
            rules: self.rules.rules(),
            // `--strict` wants every root checked.
            filter: filter.filter(|_| !self.strict && !has_unplaced_rows).cloned(),
            with_rows: with_rows.clone(),
            observer: context.observer(),
        };
        let blocks = evidence.fetch().context("the export could not be checked")?;
        input.add_source(Source::temporary("the node's blocks", blocks.file)?)?;
        let heights = blocks.heights;
        let is_outside =
            |rows: BlockRange| rows.first() < heights.first() || rows.last() > heights.last();
        Ok(Fetched {
            heights,
            from_export: self.blocks.is_none(),
            has_rows_outside: with_rows.span().is_some_and(is_outside),
        })
    }
}
