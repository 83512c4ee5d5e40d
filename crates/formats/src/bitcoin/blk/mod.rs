//! A node's `blocks/` folder: `blk*.dat`, with `rev*.dat` and `xor.dat` beside them.
//!
//! Files are only ever opened to read. Blocks lie in the order in which they arrived, so their
//! headers are indexed first.

mod file;
mod index;
mod undo;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Format;
use super::links::Link;
use super::raw::Opening;
use filterlab_chain::bitcoin::Block;

use crate::Source;
use crate::probe::Probe;
pub(crate) use file::XorKey;
use file::{DataFile, FRAME_BYTES};
use filterlab_chain::{BlockRange, Cause, Gap, GapKind, Observer, Place, ReadError};
use index::{Index, Stored};
use undo::UndoFile;
use undo::supply_from_undo;

const KEY_FILE: &str = "xor.dat";

/// A file of a node's `blocks/` folder.
#[derive(Clone, Debug)]
pub(crate) enum NodeFile {
    Blocks(XorKey),
    /// It holds no blocks itself.
    Companion,
}

/// A block's bytes, with its undo record if it has one, and where they were read.
pub(super) struct Serialized {
    pub(super) source: Source,
    pub(super) place: Place,
    pub(super) bytes: Vec<u8>,
    /// What a block file's index knows of it.
    pub(super) link: Option<Link>,
    pub(super) undo: Option<Vec<u8>>,
}

impl Serialized {
    pub(super) fn parse(&self) -> Result<Block, Cause> {
        let mut block = Block::decode(&self.bytes)?;
        if let Some(link) = self.link {
            (block.height, block.network) = (link.height, link.network.or(block.network));
        }
        if let Some(record) = &self.undo {
            supply_from_undo(&mut block, record);
        }
        Ok(block)
    }
}

pub(super) fn recognise(probe: &Probe) -> Option<NodeFile> {
    let path = probe.source.path();
    let start = &probe.bytes[..probe.bytes.len().min(FRAME_BYTES + Opening::BYTES)];
    let opens_with_block = |key: &XorKey| {
        let mut start = start.to_vec();
        key.apply(0, &mut start);
        index::magic_of(&start).is_some()
    };
    let mut keys = [Some(XorKey::default()), path.and_then(key_beside)].into_iter().flatten();
    if let Some(key) = keys.find(opens_with_block) {
        return Some(NodeFile::Blocks(key));
    }
    let path = path?;
    if number_of(path, "blk").is_some() && probe.bytes.iter().any(|&byte| byte != 0) {
        // Reading it will say what is wrong, where skipping it would leave a gap in the chain.
        return Some(NodeFile::Blocks(XorKey::default()));
    }
    is_companion(path).then_some(NodeFile::Companion)
}

fn is_companion(path: &Path) -> bool {
    let in_index = |folder: &Path| {
        folder.ends_with("index")
            && [KEY_FILE, "blk00000.dat"].iter().any(|name| folder.with_file_name(name).is_file())
    };
    ["blk", "rev"].iter().any(|kind| number_of(path, kind).is_some())
        || path.ends_with(KEY_FILE)
        || path.parent().is_some_and(in_index)
}

/// What follows `kind` in a name such as `blk00042.dat`.
fn number_of<'a>(path: &'a Path, kind: &str) -> Option<&'a str> {
    let rest = path.file_name()?.to_str()?.strip_prefix(kind)?;
    let (number, _) = rest.split_once(".dat")?;
    number.parse::<u32>().is_ok().then_some(rest)
}

const RECOPY: &str = "Copy the node's files again, or let the node mend them with -reindex.";

/// A gap for each `blk*.dat` that holds nothing but zeros.
pub(crate) fn blank_block_files(sources: &[(Source, Format)]) -> impl Iterator<Item = Gap> {
    sources.iter().filter_map(|(source, format)| {
        number_of(source.path()?, "blk")?;
        let what = format!("{} is empty or zeroed, so its blocks are missing.", source.name());
        matches!(format, Format::OfNode(NodeFile::Companion))
            .then(|| Gap::new(GapKind::UnreadFile, what, RECOPY).in_file(source.name()))
    })
}

/// A gap wherever the numbers of a folder's `blk*.dat` skip. A pruned node lacks only the first.
pub(crate) fn absent_block_files(by_name: &[PathBuf]) -> Vec<Gap> {
    let numbered = by_name.iter().filter_map(|path| {
        let (number, _) = number_of(path, "blk")?.split_once('.')?;
        Some((path, number.parse::<u64>().ok()?))
    });
    let skip = |pair: &[(&PathBuf, u64)]| {
        let [(before, last), (after, next)] = *pair else { return None };
        let absent = before.with_file_name(format!("blk{:05}.dat", last + 1));
        let (absent, after_name) = (absent.display().to_string(), after.display());
        let what = format!("The node's files skip from {} to {after_name}.", before.display());
        (before.parent() == after.parent() && next > last + 1)
            .then(|| Gap::new(GapKind::UnreadFile, what, RECOPY).in_file(absent))
    };
    Vec::from_iter(numbered).windows(2).filter_map(skip).collect()
}

/// The `xor.dat` and `rev*.dat` that reading this file may open too.
pub fn files_read_with(path: &Path) -> impl Iterator<Item = PathBuf> {
    key_file_beside(path).into_iter().chain(undo_beside(path))
}

fn key_file_beside(path: &Path) -> Option<PathBuf> {
    Some(path.with_file_name(KEY_FILE)).filter(|path| path.is_file())
}

fn key_beside(path: &Path) -> Option<XorKey> {
    let path = key_file_beside(path)?;
    let mut key = XorKey::default();
    std::fs::File::open(path).ok()?.read_exact(&mut key.0).ok().map(|()| key)
}

fn undo_beside(path: &Path) -> Option<PathBuf> {
    Some(path.with_file_name(format!("rev{}", number_of(path, "blk")?))).filter(|rev| rev.is_file())
}

/// All the block files of an input, as one chain.
pub(super) struct BlockFiles(Index);

impl BlockFiles {
    pub(super) fn index<'a>(
        files: impl Iterator<Item = (&'a Source, XorKey)>,
        observer: &dyn Observer,
    ) -> Result<Self, ReadError> {
        Index::new(files.map(|(source, key)| DataFile::open(source, key)), observer).map(Self)
    }

    /// `None` stands for a block outside the range.
    pub(super) fn blocks<'a>(
        &'a self,
        range: Option<BlockRange>,
        observer: &'a dyn Observer,
    ) -> impl Iterator<Item = Result<Option<Serialized>, ReadError>> + Send + 'a {
        let mut undo_files = HashMap::new();
        self.0.chain.iter().map(move |stored| {
            observer.advance(stored.span.length as u64);
            if BlockRange::excludes(range, stored.link.height) {
                return Ok(None);
            }
            let (file, magic) = &self.0.files[stored.file];
            let undo_file = match undo_files.entry(stored.file) {
                Entry::Occupied(indexed) => indexed.into_mut(),
                Entry::Vacant(slot) => slot.insert(open_undo(file, *magic)?),
            };
            let undo = undo_file.as_mut().map(|undo_file| self.undo_of(stored, undo_file));
            Ok(Some(Serialized {
                source: file.source.clone(),
                place: Place::Byte(stored.span.offset),
                bytes: file.read(stored.span)?,
                link: Some(stored.link),
                undo: undo.transpose()?.flatten(),
            }))
        })
    }

    /// Rivals for one parent pass each other's checksum. If they are also alike input for input
    /// but spend other outputs, nothing tells their records apart, and neither is used.
    fn undo_of(&self, stored: &Stored, undo: &mut UndoFile) -> Result<Option<Vec<u8>>, ReadError> {
        let (parent, entries) = (stored.link.parent, stored.transactions.saturating_sub(1));
        if entries == 0 {
            return Ok(None);
        }
        let Some(rivals) = self.0.forks.get(&parent) else {
            return undo.find(parent, entries, |_| true);
        };
        let Some(block) = self.decode(stored)? else { return Ok(None) };
        let spends = |block: &Block| block.inputs().map(|i| i.previous_output).collect::<Vec<_>>();
        let Some(record) =
            undo.find(parent, entries, |record| undo::spent_scripts(&block, record).is_some())?
        else {
            return Ok(None);
        };
        for rival in rivals.iter().filter(|rival| rival.transactions == stored.transactions) {
            let could_own_record = |rival: Block| {
                undo::spent_scripts(&rival, &record).is_some() && spends(&rival) != spends(&block)
            };
            if self.decode(rival)?.is_none_or(could_own_record) {
                return Ok(None);
            }
        }
        Ok(Some(record))
    }

    fn decode(&self, stored: &Stored) -> Result<Option<Block>, ReadError> {
        Ok(Block::decode(&self.0.files[stored.file].0.read(stored.span)?).ok())
    }
}

fn open_undo(blocks: &DataFile, magic: [u8; 4]) -> Result<Option<UndoFile>, ReadError> {
    let open =
        |path: PathBuf| UndoFile::index(DataFile::open(&Source::open(&path)?, blocks.key)?, magic);
    blocks.source.path().and_then(undo_beside).map(open).transpose()
}
