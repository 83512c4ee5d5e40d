//! `filterlab bip37 match`

use anyhow::bail;
use filterlab_lab::bip37::{self};

use super::filters::FilterArgs;
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;

/// List the transactions that a node would send for a filter
///
/// The node also sends a merkleblock for each block, which proves that they are in it. The filter
/// is updated from transaction to transaction and from block to block, as in Bitcoin Core.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab bip37 match \
    --filter-file tests/node-output/knots/p2p-filterload.hex tests/node-output/knots/getblock-0.hex")]
pub struct Args {
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    blocks: BlockArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let [filter] = &self.filter.open(context)?[..] else {
            bail!("a node keeps one filter for a peer: give --filter or --filter-file once");
        };
        let input = self.blocks.open_named("bip37 match --filter HEX", context)?;
        if filter.matches_everything() {
            context.note("this filter matches everything");
        }
        let mut rows = context.listing();
        let matched = bip37::match_blocks(&input, filter, &mut rows)?;
        context.emit_rows(rows, &matched)
    }
}
