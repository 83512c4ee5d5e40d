//! `filterlab bip158 verify`

use anyhow::{bail, ensure};
use filterlab_bip158::FilterHeader;
use filterlab_check::bip158::verify;
use filterlab_view::bip158::explanation;

use super::filters::{FilterArgs, digest};
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;

/// Check the filters that a node or a server gave you against their blocks
///
/// For a wrong filter, this lists the scripts that it lacks, and names any known mistake that gives
/// the same bytes.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterlab bip158 verify tests/node-output/knots/getblock-3.json \\\n    \
    --filter-file tests/node-output/knots/getblockfilter.json"
)]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    filters: FilterArgs,
    /// The filter header of the block before the first, so that the served filter headers are
    /// checked too
    #[arg(long, value_name = "HEX", value_parser = digest::<FilterHeader>)]
    prev_header: Option<FilterHeader>,
    /// Exit 1 if any filter, or any served filter header, could not be checked
    #[arg(long)]
    strict: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let input = self.blocks.open_named("bip158 verify", context)?;
        ensure!(self.filters.is_given(), "no filter named: add --filter HEX or --filter-file PATH");
        let (saved, mut rows) = (self.filters.open(Some(&input), context)?, context.listing());
        let result = verify::run(
            &input,
            saved.beside(Some(&input), self.blocks.range()),
            self.prev_header,
            &mut rows,
        )?;
        if result.matched + result.mismatched == 0 {
            let Some(first) = rows.notable().next() else { bail!("no filter is within --blocks") };
            bail!("no filter could be checked. {}", explanation(first));
        }
        context.emit_rows(rows, &result)?;
        let unchecked = result.unchecked + result.unchecked_headers + result.unread.len() as u64;
        let failed = result.mismatched > 0 || self.strict && unchecked > 0;
        Ok(Status::failed_if(failed))
    }
}
