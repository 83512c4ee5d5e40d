//! `filterlab bip158 build`

use filterlab_bip158::FilterHeader;
use filterlab_check::bip158::build;

use super::filters::digest;
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;

/// Build each block's BIP158 filter, and the chain of filter headers
///
/// A filter is a short summary of the scripts that a block pays and spends. A filter header is a
/// hash of the filter and of the header before it. Without a PATH, the built-in blocks are used.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterlab bip158 build tests/node-output/knots/getblock-3.json"
)]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    /// The filter header of the block before the first, as `getblockfilter` prints it
    #[arg(long, value_name = "HEX", value_parser = digest::<FilterHeader>)]
    prev_header: Option<FilterHeader>,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let mut rows = context.listing();
        let built =
            build::run(&self.blocks.open_or_builtin(context)?, self.prev_header, &mut rows)?;
        context.emit_rows(rows, &built)
    }
}
