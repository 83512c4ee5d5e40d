//! `filterlab bip158 headers`

use std::path::PathBuf;

use filterlab_check::Verdict;
use filterlab_check::bip158::chains::{self, Anchors};
use filterlab_formats::bitcoin::{read_cfcheckpt, read_cfheaders, read_header_list};

use super::filters::FilterArgs;
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers;

/// Compare filter headers from several sources, and find the first height at which they differ
///
/// A source is a peer's `cfheaders` or `cfcheckpt` messages, a list of headers, saved filters, or
/// the blocks themselves.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterlab bip158 headers tests/node-output/knots/getblock-3.json \\\n    \
    --cfheaders tests/node-output/knots/p2p-cfheaders.hex"
)]
#[command(group(clap::ArgGroup::new("served").args(["cfheaders", "cfcheckpt", "list"]).required(true).multiple(true)))]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    /// A file of one peer's `cfheaders` payloads, in hex with one on each line, or a single one in
    /// binary; repeat for more peers
    #[arg(long, value_name = "FILE")]
    cfheaders: Vec<PathBuf>,
    /// A file of one peer's `cfcheckpt` payloads, in the same forms
    #[arg(long, value_name = "FILE")]
    cfcheckpt: Vec<PathBuf>,
    /// Filter headers as nodes display them, in lines of HEIGHT HEADER or HEADER; repeat for more
    #[arg(long, value_name = "FILE")]
    list: Vec<PathBuf>,
    /// The height at which the last `cfheaders` file or list ends, if no other input shows it
    #[arg(long, value_name = "HEIGHT", value_parser = numbers::whole)]
    stop_height: Option<u64>,
    #[command(flatten)]
    filters: FilterArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let (mut served, mut given) = (Vec::new(), Vec::<&PathBuf>::new());
        let kinds = [&self.cfheaders, &self.cfcheckpt, &self.list];
        for (paths, read) in
            kinds.into_iter().zip([read_cfheaders, read_cfcheckpt, read_header_list])
        {
            for path in paths {
                anyhow::ensure!(
                    !given
                        .iter()
                        .any(|other| same_file::is_same_file(other, path).unwrap_or(false)),
                    "{}: it is named twice, and a file cannot confirm itself",
                    path.display()
                );
                given.push(path);
                served.extend(read(&context.open_source(path)?)?);
            }
        }
        let input = self.blocks.open_if_given(context)?;
        let blocks = input.as_ref().map(|input| input as _);
        let saved = self.filters.open(blocks, context)?;
        let height_of = &|block| saved.heights.as_ref()?.of(block);
        let anchors = Anchors { height_of, stop_height: self.stop_height };
        let result = chains::run(served, saved.beside(blocks, None), &anchors)?;
        context.emit(&result)?;
        Ok(Status::failed_if(result.verdict == Verdict::Mismatch))
    }
}
