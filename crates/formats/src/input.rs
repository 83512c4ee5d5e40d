//! The files that a command was given, each matched to the chain and format that read it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use filterlab_chain::{
    self as chain, BlockRange, Blocks, Cause, Halt, Needs, Observer, Origin, Place, ReadError,
    Visitor,
};
use rayon::prelude::*;

use crate::folder::{self, Content, Series};
use crate::probe::{Probe, Recognition};
use crate::recording::Family;
use crate::sources::Sources;
use crate::{Rename, Source, bitcoin, ethereum, recording};

/// Recognised sources of blocks. Opening reads only the start of each; blocks stream later, as
/// often as they are needed.
pub struct Input {
    ethereum: Sources<ethereum::Format>,
    bitcoin: Sources<bitcoin::Format>,
    /// Made by the first pass that needs it.
    bitcoin_index: OnceLock<bitcoin::Index>,
    origin: Origin,
}

/// A source, and how each chain reads it.
type Recognised = (Source, Option<ethereum::Format>, Option<bitcoin::Format>);

/// A source that no chain reads.
struct Rejected {
    reason: ReadError,
    content: Content,
}

impl Rejected {
    fn with_advice(source: &Source, advice: String, content: Content) -> Self {
        Self { reason: source.error(Place::WholeFile, Cause::Unsupported(advice)), content }
    }
}

impl Input {
    /// Opens files, folders and `-`. A named file must be readable as blocks; in a folder, an
    /// unrelated file is skipped with a note, and one that should hold data is a gap.
    pub fn open(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        observer: Arc<dyn Observer>,
    ) -> Result<Self, ReadError> {
        Self::open_renamed(paths, &[], observer)
    }

    /// The same, for tables whose headings are not among those that we know.
    pub fn open_renamed(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        renames: &[Rename],
        observer: Arc<dyn Observer>,
    ) -> Result<Self, ReadError> {
        let (mut input, renames) = (Self::empty(Origin::Supplied, observer), renames.into());
        for path in paths {
            match path.as_ref() {
                folder if folder.is_dir() => input.add_folder(folder, &renames)?,
                file => input.add(
                    recognise(Source::open(file)?.renamed(&renames))
                        .map_err(|rejected| rejected.reason)?,
                ),
            }
        }
        bitcoin::blank_block_files(&input.bitcoin.all).for_each(|gap| input.observer().gap(gap));
        Ok(input)
    }

    /// Opens the recordings that are compiled into the program.
    pub fn builtin(
        sources: impl IntoIterator<Item = Source>,
        observer: Arc<dyn Observer>,
    ) -> Result<Self, ReadError> {
        let mut input = Self::empty(Origin::Builtin, observer);
        for source in sources {
            input.add(recognise(source).map_err(|rejected| rejected.reason)?);
        }
        Ok(input)
    }

    fn empty(origin: Origin, observer: Arc<dyn Observer>) -> Self {
        let (ethereum, bitcoin) = (Sources::new(observer.clone()), Sources::new(observer));
        Self { ethereum, bitcoin, bitcoin_index: OnceLock::new(), origin }
    }

    /// Limits every later pass to these heights.
    pub fn within(mut self, range: Option<BlockRange>) -> Self {
        (self.ethereum.range, self.bitcoin.range) = (range, range);
        Self { bitcoin_index: OnceLock::new(), ..self }
    }

    /// Adds blocks that come from no file of the user's.
    pub fn add_source(&mut self, source: Source) -> Result<(), ReadError> {
        recognise(source).map(|recognised| self.add(recognised)).map_err(|rejected| rejected.reason)
    }

    /// Reads the columns of each export of logs, and the rows of those that have decoded arguments.
    pub fn add_exports_to(&self, index: &mut ethereum::ExportIndex) -> Result<(), ReadError> {
        index.add(&self.ethereum)
    }

    /// The user's files that hold blocks.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let ethereum = self.ethereum.all.iter().map(|(source, _)| source);
        ethereum.chain(self.bitcoin.all.iter().map(|(source, _)| source)).filter_map(Source::path)
    }

    fn add_folder(&mut self, folder: &Path, renames: &Arc<[Rename]>) -> Result<(), ReadError> {
        let files = folder::files_in(folder)?;
        let (mut read, mut skipped) = (Vec::new(), Vec::new());
        let open = |file: &std::path::PathBuf| {
            Source::open(file).map(|source| recognise(source.renamed(renames)))
        };
        let opened =
            files.chunks(256).flat_map(|some| some.par_iter().map(open).collect::<Vec<_>>());
        for (file, opened) in files.iter().zip(opened) {
            match opened? {
                Ok((source, Some(ethereum::Format::EmptyList), _))
                    if folder::is_bookkeeping(file) =>
                {
                    let advice = "an empty list, whose name is not that of an export".into();
                    skipped.push((file, Rejected::with_advice(&source, advice, Content::Companion)))
                }
                Ok(recognised) => {
                    read.push(file.as_path());
                    self.add(recognised);
                }
                Err(Rejected { reason, content: Content::Damaged }) => return Err(reason),
                Err(rejected) => skipped.push((file, rejected)),
            }
        }
        let series = Series::of(read.iter().copied());
        for (file, Rejected { reason, content }) in skipped {
            match series.lacks(file, content) {
                true => self.observer().gap(folder::unread(&file.display().to_string(), &reason)),
                false => self.observer().note(&format!("skipped {reason}")),
            }
        }
        bitcoin::absent_block_files(&files).into_iter().for_each(|gap| self.observer().gap(gap));
        let name = folder.display().to_string();
        let nothing = || ReadError::new(name, Place::WholeFile, Cause::NothingInFolder);
        (!read.is_empty()).then_some(()).ok_or_else(nothing)
    }

    /// `[]` is a list of no logs to Ethereum. Among files of Bitcoin blocks, it is a lost block.
    fn report_empty_lists(&self) {
        let all = self.ethereum.all.iter();
        let mut lists =
            all.filter(|(_, format)| matches!(format, ethereum::Format::EmptyList)).peekable();
        if lists.peek().is_none() {
            return;
        }
        let series = Series::of(self.bitcoin.all.iter().filter_map(|(source, _)| source.path()));
        for (source, _) in lists {
            if source.path().is_some_and(|path| series.lacks(path, Content::Companion)) {
                let cause = Cause::Unsupported("an empty list, not a block".into());
                let reason = source.error(Place::WholeFile, cause);
                self.observer().gap(folder::unread(source.name(), &reason));
            }
        }
    }

    fn add(&mut self, (source, ethereum, bitcoin): Recognised) {
        let source = source.observed_by(self.ethereum.observer.clone());
        self.ethereum.all.extend(ethereum.map(|format| (source.clone(), format)));
        self.bitcoin.all.extend(bitcoin.map(|format| (source, format)));
    }
}

fn recognise(source: Source) -> Result<Recognised, Rejected> {
    use Recognition::{Companion, Explains, Foreign, Reads};
    let damaged = |reason| Rejected { reason, content: Content::Damaged };
    match recording::Index::of(&source).map_err(damaged)?.map(|index| index.family) {
        Some(Family::Ethereum) => return Ok((source, Some(ethereum::Format::Indexed), None)),
        Some(Family::Bitcoin) => return Ok((source, None, Some(bitcoin::Format::Indexed))),
        None => {}
    }
    let probe = Probe::new(&source).map_err(damaged)?;
    if probe.bytes.starts_with(&recording::UNFINISHED) {
        let advice =
            "an unfinished recording; run the same `filterlab record` command to finish it";
        return Err(Rejected::with_advice(&source, advice.into(), Content::Unusable));
    }
    match (ethereum::recognise(&probe), bitcoin::recognise(&probe)) {
        (Reads(ethereum), Reads(bitcoin)) => Ok((source, Some(ethereum), Some(bitcoin))),
        (Reads(format), _) => Ok((source, Some(format), None)),
        (_, Reads(format)) => Ok((source, None, Some(format))),
        (Explains(advice), _) | (_, Explains(advice)) => {
            Err(Rejected::with_advice(&source, advice, Content::Unusable))
        }
        (Companion(advice), _) | (_, Companion(advice)) => {
            Err(Rejected::with_advice(&source, advice, Content::Companion))
        }
        (Foreign, Foreign) => {
            if let Some(form) = probe.packing() {
                let advice = format!("compressed as {form}; unpack it, or use gzip or zstd");
                return Err(Rejected::with_advice(&source, advice, Content::Unusable));
            }
            let content = match () {
                () if probe.is_damaged() => Content::Damaged,
                () if probe.is_our_result => Content::Companion,
                () if probe.is_failed_download() => Content::FailedDownload,
                () => Content::Unknown,
            };
            Err(Rejected { content, reason: probe.into_fault() })
        }
    }
}

impl Blocks for Input {
    fn origin(&self) -> Origin {
        self.origin
    }

    fn range(&self) -> Option<BlockRange> {
        self.ethereum.range
    }

    fn observer(&self) -> &dyn Observer {
        &*self.ethereum.observer
    }

    fn ethereum(
        &self,
        needs: Needs,
        visitor: &dyn Visitor<chain::ethereum::Block>,
    ) -> Result<(), Halt> {
        ethereum::stream(&self.ethereum, needs, visitor)
    }

    fn bitcoin(
        &self,
        needs: Needs,
        visitor: &dyn Visitor<chain::bitcoin::Block>,
    ) -> Result<(), Halt> {
        self.report_empty_lists();
        bitcoin::stream(&self.bitcoin, &self.bitcoin_index, needs, visitor)
    }
}

/// Hands `sink` the result of `work` on each Ethereum block as two inputs give it, by height.
pub fn map_counterparts<T: Send>(
    inputs: [&Input; 2],
    work: impl Fn([Option<chain::ethereum::Block>; 2]) -> T + Sync,
    sink: impl FnMut(T) + Send,
) -> Result<(), ReadError> {
    ethereum::map_counterparts(inputs.map(|input| &input.ethereum), work, sink)
}
