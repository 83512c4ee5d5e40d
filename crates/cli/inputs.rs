//! The arguments that name blocks, and the blocks that are built in.

use std::path::PathBuf;

use anyhow::{Context as _, bail};
use filterlab_chain::BlockRange;
use filterlab_formats::secrets::refuse_secrets;
use filterlab_formats::{Input, Rename, Source};
use filterlab_view::words::quoted;

use crate::context::Context;
use crate::numbers;

const BUILTIN: [(&str, &[u8]); 2] = [
    ("built-in Ethereum blocks", include_bytes!("../../fixtures/ethereum-mainnet.jsonl.zst")),
    ("built-in Bitcoin blocks", include_bytes!("../../fixtures/bitcoin-mainnet.jsonl.zst")),
];

#[derive(clap::Args)]
pub struct BlockArgs {
    /// Blocks in any supported format: files, folders, or - for stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Use the built-in mainnet blocks
    #[arg(long, conflicts_with = "paths")]
    builtin: bool,
    /// Only these heights, both ends included: 100:200, 18M:18.1M, 100: or 100
    #[arg(long, value_name = "A:B", value_parser = numbers::block_range)]
    blocks: Option<BlockRange>,
    #[arg(skip)]
    renames: Vec<Rename>,
}

impl BlockArgs {
    /// For a command that declares these arguments itself.
    pub fn new(paths: Vec<PathBuf>, builtin: bool, blocks: Option<BlockRange>) -> Self {
        Self { paths, builtin, blocks, renames: Vec::new() }
    }

    pub fn renaming(self, renames: Vec<Rename>) -> Self {
        Self { renames, ..self }
    }

    /// Whether the user chose any blocks, the built-in ones included.
    pub fn is_given(&self) -> bool {
        self.builtin || !self.paths.is_empty()
    }

    pub fn range(&self) -> Option<BlockRange> {
        self.blocks
    }

    /// These arguments as they would be typed in a POSIX shell, each after a space.
    pub fn as_typed(&self) -> String {
        self.range_as_typed() + &self.paths_as_typed()
    }

    pub fn range_as_typed(&self) -> String {
        self.blocks.map(|range| format!(" --blocks {range}")).unwrap_or_default()
    }

    pub fn paths_as_typed(&self) -> String {
        self.paths.iter().map(|path| format!(" {}", quoted(&path.to_string_lossy()))).collect()
    }

    /// For an experiment: the named blocks, or else the built-in ones.
    pub fn open_or_builtin(&self, context: &Context) -> anyhow::Result<Input> {
        let input = if self.paths.is_empty() {
            let sources = BUILTIN.map(|(name, content)| Source::embedded(name, content));
            Input::builtin(sources, context.observer())?
        } else {
            open(&self.paths, &self.renames, context)?
        };
        Ok(input.within(self.blocks))
    }

    /// For a command that can do without blocks.
    pub fn open_if_given(&self, context: &Context) -> anyhow::Result<Option<Input>> {
        anyhow::ensure!(
            self.is_given() || self.blocks.is_none(),
            "--blocks needs blocks to choose from"
        );
        self.is_given().then(|| self.open_or_builtin(context)).transpose()
    }

    /// For a verdict on the user's data, which must never fall back to the built-in blocks: a
    /// forgotten `-` or an empty variable would then pass.
    pub fn open_named(&self, command: &str, context: &Context) -> anyhow::Result<Input> {
        if !self.is_given() {
            bail!(
                "no blocks named: run `filterlab {command} PATH...` (- is stdin), \
                 or `filterlab {command} --builtin` to try the built-in blocks"
            );
        }
        self.open_or_builtin(context)
    }
}

pub fn open(paths: &[PathBuf], renames: &[Rename], context: &Context) -> anyhow::Result<Input> {
    // A seed phrase without quotes arrives as a dozen paths.
    let missing = paths.iter().filter(|path| !path.exists()).filter_map(|path| path.to_str());
    refuse_secrets(&missing.collect::<Vec<_>>().join(" ")).context("no file has the name given")?;
    paths.iter().try_for_each(|path| context.protect(path))?;
    let input = Input::open_renamed(paths, renames, context.observer())?;
    input.files().try_for_each(|file| context.protect(file))?;
    Ok(input)
}
