//! `filterlab bip158 decode`

use anyhow::{Context as _, ensure};
use filterlab_bip158::{Filter, Params};
use filterlab_check::bip158::decode;

use super::filters::FilterArgs;
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;

/// List the values in a filter, or the difference between two filters
///
/// Each value is a script's shortened hash. Give the block too, to see the script behind each. The
/// exit status is 1 if two filters differ.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterlab bip158 decode tests/node-output/knots/getblock-3.json \\\n    \
    --filter-file tests/node-output/knots/getblockfilter.json"
)]
#[command(mut_arg("headers", |headers| headers.hide(true)))]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    filters: FilterArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let given = self.filters.unpaired(context)?;
        let count = given.iter().len();
        ensure!(
            matches!(count, 1 | 2),
            "give one filter or two with --filter or --filter-file, not {count}"
        );
        let (mut filters, mut named) = (Vec::new(), self.filters.block_hash());
        for (which, saved) in ["first", "second"].into_iter().zip(given.iter()) {
            let (block, bytes) = saved?;
            ensure!(
                named.zip(block).is_none_or(|(a, b)| a == b),
                "the {which} filter is another block's"
            );
            named = named.or(block);
            filters.push(Filter::decode(Params::BASIC, &bytes).with_context(|| {
                format!("the {which} filter does not decode (`bip158 verify` may tell why)")
            })?);
        }
        let input = self.blocks.open_if_given(context)?;
        let result = decode::run(&filters, input.as_ref().map(|input| input as _), named)?;
        context.emit(&result)?;
        Ok(Status::failed_if(result.identical == Some(false)))
    }
}
