//! A node's filter index, `indexes/blockfilter/basic/fltr*.dat`, read where it lies.
//!
//! The files hold no heights, and keep the filters of blocks that a reorg has undone.

mod records;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bitcoin::BlockHash;
use bitcoin::hashes::Hash;
use filterlab_chain::bitcoin::{SavedFilter, SavedFilters};
use filterlab_chain::{BlockRange, Cause, Gap, GapKind, Observer, Place, ReadError, Unit};

use super::heights::{Heights, ShortHash, short};
use records::{Record, Unread};

const INDEX_FOLDER: [&str; 3] = ["indexes", "blockfilter", "basic"];

const REBUILD: &str = "Copy the index again, or stop the node and delete indexes/blockfilter, \
    which it then rebuilds.";

/// Filters by their blocks, at 40 bytes of memory each.
pub struct NodeFilters {
    paths: Vec<PathBuf>,
    /// In the order written.
    entries: Vec<Entry>,
    /// Positions in `entries`, by block and then as written.
    by_block: Vec<u32>,
    stale: u64,
    gaps: Vec<String>,
    observer: Arc<dyn Observer>,
}

struct Entry {
    record: Record,
    file: u32,
    height: Option<u32>,
}

/// The index files that `path` is, or holds. It may be any folder from the chain's own down.
pub fn index_files(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return Vec::from_iter(number_of(path).map(|_| path.into()));
    }
    let folders = (0..=INDEX_FOLDER.len()).rev().map(|at| path.join(INDEX_FOLDER[at..].join("/")));
    let files_in = |folder: PathBuf| {
        let files = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
        Some(files.filter(|file| number_of(file).is_some()).collect::<Vec<_>>())
    };
    folders.filter_map(files_in).find(|files| !files.is_empty()).unwrap_or_default()
}

fn number_of(path: &Path) -> Option<u32> {
    path.file_name()?.to_str()?.strip_prefix("fltr")?.strip_suffix(".dat")?.parse().ok()
}

/// The files from number `next` on, if the index skips to `path`.
fn skipped_before(path: &Path, next: u32) -> Option<Gap> {
    let (first, last) = (format!("fltr{next:05}.dat"), number_of(path)?.checked_sub(1)?);
    let what = match last.checked_sub(next)? {
        0 => format!("The index lacks {first}."),
        _ => format!("The index lacks {first} to fltr{last:05}.dat."),
    };
    let file = path.with_file_name(first).display().to_string();
    Some(Gap::new(GapKind::UnreadFile, what, REBUILD).in_file(file))
}

/// What is wrong with one file. A node writes only to the last.
fn fault_in(path: &Path, records: &[Record], unread: Option<Unread>, is_last: bool) -> Option<Gap> {
    let name = path.display();
    let gap = match unread {
        None if records.is_empty() => Gap::new(
            GapKind::UnreadFile,
            format!("{name} is empty or zeroed, so its filters are missing."),
            REBUILD,
        ),
        None => return None,
        Some(Unread { start, bytes, may_be_torn: true }) if is_last => Gap::new(
            GapKind::UnreadRecords,
            format!(
                "{name} ends in a torn record at byte {start}, so its last {bytes} bytes were not \
                 read. A crash leaves one, and so does a node that is writing."
            ),
            "Let the node finish that block, and try again.",
        ),
        Some(Unread { start, bytes, .. }) => Gap::new(
            GapKind::UnreadRecords,
            format!("{name} is damaged at byte {start}, so its last {bytes} bytes were not read."),
            REBUILD,
        ),
    };
    Some(gap.in_file(name.to_string()))
}

impl NodeFilters {
    /// With `heights`, filters of blocks that are off that chain are left out.
    pub fn open(
        mut paths: Vec<PathBuf>,
        heights: Option<&Heights>,
        observer: Arc<dyn Observer>,
    ) -> Result<Self, ReadError> {
        paths.sort_by_key(|path| number_of(path));
        observer.begin("Indexing filters", paths.len() as u64, Unit::Items);
        let (mut entries, mut gaps, mut next) = (Vec::new(), Vec::new(), 0);
        for (file, path) in (0..).zip(&paths) {
            let (records, unread) = records::find(path)?;
            let fault = fault_in(path, &records, unread, file as usize + 1 == paths.len());
            for gap in skipped_before(path, next).into_iter().chain(fault) {
                gaps.push(gap.what.clone());
                observer.gap(gap);
            }
            next = number_of(path).unwrap_or(0).saturating_add(1);
            entries.extend(records.into_iter().map(|record| {
                let height = heights.and_then(|heights| heights.of_short(record.block));
                Entry { record, file, height }
            }));
            observer.advance(1);
        }
        let name = paths.first().map(|path| path.display().to_string()).unwrap_or_default();
        let fault =
            |text: &str| ReadError::new(name, Place::WholeFile, Cause::Malformed(text.into()));
        if entries.is_empty() {
            return Err(fault("the index holds no whole filter"));
        }
        let mut index = Self { paths, entries, by_block: Vec::new(), stale: 0, gaps, observer };
        index.sort();
        if heights.is_some() {
            index
                .leave_out_stale()
                .ok_or_else(|| fault("no block of --headers is in this index"))?;
        }
        Ok(index)
    }

    fn sort(&mut self) {
        self.by_block = (0..self.entries.len() as u32).collect();
        self.by_block.sort_unstable_by_key(|&at| (self.entries[at as usize].record.block, at));
    }

    fn copies(&self, block: ShortHash) -> &[u32] {
        let block_at = |at: &u32| self.entries[*at as usize].record.block;
        let from = &self.by_block[self.by_block.partition_point(|at| block_at(at) < block)..];
        &from[..from.iter().take_while(|at| block_at(at) == block).count()]
    }

    /// A block that the headers lack is stale if it was written only between two that they have.
    /// Any other may just be older or newer than they are.
    fn leave_out_stale(&mut self) -> Option<()> {
        let first = self.entries.iter().position(|entry| entry.height.is_some())? as u32;
        let last = self.entries.iter().rposition(|entry| entry.height.is_some())? as u32;
        let mut kept = Vec::with_capacity(self.entries.len());
        for (at, entry) in (0..).zip(&self.entries) {
            let copies = || self.copies(entry.record.block);
            let stale =
                entry.height.is_none() && copies().iter().all(|at| (first..last).contains(at));
            self.stale += u64::from(stale && copies()[0] == at);
            kept.push(!stale);
        }
        let mut kept = kept.into_iter();
        self.entries.retain(|_| kept.next() == Some(true));
        self.sort();
        Some(())
    }

    /// `open` keeps the last file that was read, with its number.
    fn load(&self, at: u32, open: &mut Option<(u32, File)>) -> Result<SavedFilter, ReadError> {
        let Entry { record, file: number, height } = self.entries[at as usize];
        let path = &self.paths[number as usize];
        let (file, place) = (path.display().to_string(), Place::Byte(record.start.into()));
        let fault = |error| ReadError::new(&*file, place, error);
        let handle = match open.take() {
            Some((last, handle)) if last == number => handle,
            _ => File::open(path).map_err(fault)?,
        };
        let (hash, filter) = record.read(&open.insert((number, handle)).1).map_err(fault)?;
        let (block, height) = (BlockHash::from_byte_array(hash), height.map(u64::from));
        Ok(SavedFilter { number: at as usize, block, height, header: None, filter, file, place })
    }
}

impl SavedFilters for NodeFilters {
    fn count(&self) -> usize {
        self.entries.len()
    }

    fn of(&self, block: BlockHash) -> Result<Vec<SavedFilter>, ReadError> {
        self.copies(short(block)).iter().map(|&at| self.load(at, &mut None)).collect()
    }

    /// As written, which for the blocks of one chain is by height.
    fn each(
        &self,
        range: Option<BlockRange>,
        visit: &mut dyn FnMut(Vec<SavedFilter>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.observer.begin("Reading filters", self.entries.len() as u64, Unit::Items);
        let mut open = None;
        for (at, entry) in (0..).zip(&self.entries) {
            let copies = self.copies(entry.record.block);
            if copies[0] == at && !BlockRange::excludes(range, entry.height.map(u64::from)) {
                visit(
                    copies.iter().map(|&at| self.load(at, &mut open)).collect::<Result<_, _>>()?,
                )?;
            }
            self.observer.advance(1);
        }
        Ok(())
    }

    fn gaps(&self) -> &[String] {
        &self.gaps
    }

    fn stale(&self) -> Option<u64> {
        Some(self.stale)
    }
}
