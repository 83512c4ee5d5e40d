//! The arguments that name saved filters.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{bail, ensure};
use bitcoin::BlockHash;
use filterlab_chain::{BlockRange, Blocks, Gap, Observer, Unit};
use filterlab_check::bip158::ChainInput;
use filterlab_formats::bitcoin::{Heights, NodeFilters, UnpairedFilters, index_files};
use filterlab_formats::folder;
use filterlab_node::LocalFilters;

use crate::context::Context;

#[derive(clap::Args)]
pub struct FilterArgs {
    /// A served filter or `cfilter` payload in hex; repeat for more
    #[arg(long, value_name = "HEX")]
    filter: Vec<String>,
    /// A file or folder of served filters: `getblockfilter` JSON, hex, `cfilter` payloads, or a node's fltr*.dat
    #[arg(long, value_name = "PATH")]
    filter_file: Vec<PathBuf>,
    /// The block of a filter that does not name its own; repeat for each, in order
    #[arg(long, value_name = "HASH", value_parser = digest::<BlockHash>)]
    block_hash: Vec<BlockHash>,
    /// Block headers in binary, hex or `getblockheader` JSON. They give the filters their heights, and show if any are missing
    #[arg(long, value_name = "FILE")]
    headers: Option<PathBuf>,
}

/// Saved filters, and the block headers that were given with them.
pub struct Opened {
    saved: LocalFilters,
    pub heights: Option<Heights>,
    observer: Arc<dyn Observer>,
}

impl Opened {
    /// These filters together with the user's blocks and choice of heights.
    pub fn beside<'a>(
        &'a self,
        blocks: Option<&'a dyn Blocks>,
        range: Option<BlockRange>,
    ) -> ChainInput<'a> {
        let headers = self.heights.as_ref().map(|heights| heights as _);
        ChainInput { blocks, saved: &*self.saved, range, headers, observer: &*self.observer }
    }
}

/// Hears of faults in filter files that lose nothing, as a node supplies what they lack.
struct MendedByNode(Arc<dyn Observer>);

impl Observer for MendedByNode {
    fn note(&self, message: &str) {
        self.0.note(message);
    }

    fn gap(&self, gap: Gap) {
        self.0.note(&format!("{} The node supplies what is missing.", gap.what));
    }

    fn begin(&self, label: &str, total: u64, unit: Unit) {
        self.0.begin(label, total, unit);
    }

    fn advance(&self, done: u64) {
        self.0.advance(done);
    }
}

impl FilterArgs {
    pub fn is_given(&self) -> bool {
        !self.filter.is_empty() || !self.filter_file.is_empty()
    }

    pub fn open(&self, blocks: Option<&dyn Blocks>, context: &Context) -> anyhow::Result<Opened> {
        self.open_for(context.observer(), blocks, context)
    }

    /// The filters, if any were named, for a scan that asks a node for the rest.
    pub fn open_beside_node(&self, context: &Context) -> anyhow::Result<Option<LocalFilters>> {
        let observer = Arc::new(MendedByNode(context.observer()));
        self.is_given().then(|| Ok(self.open_for(observer, None, context)?.saved)).transpose()
    }

    fn open_for(
        &self,
        observer: Arc<dyn Observer>,
        blocks: Option<&dyn Blocks>,
        context: &Context,
    ) -> anyhow::Result<Opened> {
        let read = |path: &PathBuf| anyhow::Ok(Heights::read(&context.open_source(path)?)?);
        let heights = self.headers.as_ref().map(read).transpose()?;
        let saved = self.saved(blocks, heights.as_ref(), &observer, context)?;
        Ok(Opened { saved, heights, observer })
    }

    fn saved(
        &self,
        blocks: Option<&dyn Blocks>,
        heights: Option<&Heights>,
        observer: &Arc<dyn Observer>,
        context: &Context,
    ) -> anyhow::Result<LocalFilters> {
        let indexes: Vec<_> = self.filter_file.iter().map(|path| index_files(path)).collect();
        if indexes.iter().all(Vec::is_empty) {
            // A node keeps each network but mainnet in a folder of its own, and may have several.
            let folders =
                self.filter_file.iter().flat_map(|path| path.read_dir()).flatten().flatten();
            if let Some(folder) =
                folders.map(|entry| entry.path()).find(|path| !index_files(path).is_empty())
            {
                bail!(
                    "--filter-file: name the folder of one network, such as {}",
                    folder.display()
                );
            }
            let (filters, heights) =
                (self.unpaired_for(&**observer, context)?, heights.cloned().unwrap_or_default());
            return Ok(Arc::new(filters.pair(&self.block_hash, blocks, heights)?));
        }
        let alone = self.filter.is_empty() && self.block_hash.is_empty();
        ensure!(
            alone && !indexes.iter().any(Vec::is_empty),
            "a node's fltr*.dat cannot be mixed with other filters, or with --block-hash"
        );
        let files = indexes.concat();
        files.iter().try_for_each(|file| context.protect(file))?;
        Ok(Arc::new(NodeFilters::open(files, heights, observer.clone())?))
    }

    pub fn block_hash(&self) -> Option<BlockHash> {
        self.block_hash.first().copied()
    }

    /// Those typed, then those in files.
    pub fn unpaired(&self, context: &Context) -> anyhow::Result<UnpairedFilters> {
        self.unpaired_for(&*context.observer(), context)
    }

    fn unpaired_for(
        &self,
        observer: &dyn Observer,
        context: &Context,
    ) -> anyhow::Result<UnpairedFilters> {
        let mut filters = UnpairedFilters::default();
        for value in &self.filter {
            match filters.add_hex("--filter", value) {
                // A file's name under the wrong flag can mean only one thing.
                Err(_) if value == "-" || Path::new(value).exists() => {
                    read(value.as_ref(), observer, context, &mut filters)?
                }
                added => added?,
            }
        }
        self.filter_file.iter().try_for_each(|path| read(path, observer, context, &mut filters))?;
        Ok(filters)
    }
}

fn read(
    path: &Path,
    observer: &dyn Observer,
    context: &Context,
    filters: &mut UnpairedFilters,
) -> anyhow::Result<()> {
    if !path.is_dir() {
        return Ok(filters.add_file(&context.open_source(path)?, observer)?);
    }
    let mut files = folder::files_in(path)?;
    // Shorter names first, so that 9.json comes before 10.json.
    files.sort_by(|a, b| (a.as_os_str().len(), a).cmp(&(b.as_os_str().len(), b)));
    let mut has_filters = false;
    for file in files {
        let source = context.open_source(&file)?;
        match filters.add_file(&source, observer) {
            Ok(()) => has_filters = true,
            Err(error) => observer.gap(folder::failed_download(&source).ok_or(error)?),
        }
    }
    ensure!(has_filters, "{}: the folder holds no filters", path.display());
    Ok(())
}

/// A 32-byte hash, in the order in which nodes display it.
pub fn digest<T: FromStr>(text: &str) -> Result<T, String> {
    let text = text.trim().trim_matches('"');
    text.strip_prefix("0x").unwrap_or(text).parse().map_err(|_| "not 64 hex digits".into())
}
