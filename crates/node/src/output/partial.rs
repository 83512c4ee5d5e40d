//! `FILE.partial`: the recording so far, with a mark in place of its first bytes.
//!
//! The mark keeps readers from taking it for a recording, wherever it was cut, and tells a later
//! run that the file is ours to continue.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use filterlab_formats::recording::{Family, Mark, Marks, UNFINISHED};

use super::compression::{Compression, Magic};
use super::scan::Scanner;
use crate::RecordError;

/// A recording while it is written, locked against other runs.
pub(crate) struct PartialFile {
    pub(super) file: File,
    path: PathBuf,
    compression: Compression,
    /// The name that it takes once it is whole.
    target: PathBuf,
    /// The finished recording at `target` that this one is to replace.
    replaces: Option<Stamp>,
    /// What stands in place of the first bytes.
    head: Magic,
    /// Where its units end, for the index.
    marks: Marks,
}

/// What tells that a file has not changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    pub(super) fn of(metadata: &Metadata) -> Self {
        Self { length: metadata.len(), modified: metadata.modified().ok() }
    }
}

/// What the first bytes of an existing file say.
#[derive(PartialEq, Eq)]
pub(super) enum Ownership {
    /// Ours. `from_tip` if it was begun for the last blocks of the chain.
    Marked { from_tip: bool },
    /// Ours only if it is whole: a run was killed between unmarking it and renaming it.
    Unmarked,
    /// Not a file that `record` wrote.
    Foreign,
}

impl PartialFile {
    /// Opens or creates the partial file of `target`, and keeps other runs out of it.
    pub(crate) fn open(
        target: &Path,
        replaces: Option<Stamp>,
        scanner: &Scanner,
    ) -> Result<Self, RecordError> {
        let path = Self::path_of(target);
        if fs::symlink_metadata(&path).is_ok_and(|metadata| !metadata.is_file()) {
            return Err(RecordError::in_the_way(&path, "is in the way, and is not a plain file"));
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = file.map_err(RecordError::file(&path))?;
        let [a, b, c] = UNFINISHED;
        let head = [a, b, c, scanner.wanted.starts_from_tip().into()];
        let (compression, marks) = (scanner.compression, Marks::default());
        let partial =
            Self { file, path, compression, target: target.into(), replaces, head, marks };
        // Some network file systems have no locks, which is no reason to refuse them.
        if matches!(partial.file.try_lock(), Err(TryLockError::WouldBlock))
            || partial.is_overtaken()
        {
            return Err(RecordError::in_the_way(target, "another filterlab is recording it"));
        }
        if let Ok(old) = fs::metadata(target).map(|old| old.permissions())
            && replaces.is_some()
        {
            // Not every file system keeps permissions.
            let _ = partial.file.set_permissions(old);
        }
        Ok(partial)
    }

    /// Whether something that this run has not examined is now at the target.
    fn is_overtaken(&self) -> bool {
        let now = fs::symlink_metadata(&self.target).ok().map(|metadata| Stamp::of(&metadata));
        Self::is_taken(&self.target) && now != self.replaces
    }

    fn path_of(target: &Path) -> PathBuf {
        let mut path = target.as_os_str().to_owned();
        path.push(".partial");
        path.into()
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Leaves the file's position just past the head.
    pub(super) fn origin(&mut self) -> io::Result<Ownership> {
        let mut head = Vec::new();
        (&self.file).take(size_of::<Magic>() as u64).read_to_end(&mut head)?;
        Ok(match head.strip_prefix(&UNFINISHED) {
            Some([from_tip @ (0 | 1)]) => Ownership::Marked { from_tip: *from_tip == 1 },
            _ if UNFINISHED.starts_with(&head) => Ownership::Marked { from_tip: false },
            _ if head == self.compression.head() => Ownership::Unmarked,
            _ => Ownership::Foreign,
        })
    }

    /// Keeps what lies before `end`, and goes on from there. `marks` reach at least so far.
    pub(super) fn cut(&mut self, end: Mark, marks: Marks) -> io::Result<()> {
        if end.offset > 0 {
            self.write_head(self.head)?;
        }
        self.marks = marks;
        self.marks.cut(end);
        self.file.set_len(end.offset)?;
        self.file.seek(SeekFrom::Start(end.offset)).map(drop)
    }

    /// The same for the content of a finished recording, in place of its own.
    pub(super) fn copy(&mut self, mut finished: &File, end: Mark, marks: Marks) -> io::Result<()> {
        self.file.set_len(0)?;
        self.write_head(self.head)?;
        let start = finished.seek(SeekFrom::Start(size_of::<Magic>() as u64))?;
        let length = end.offset.saturating_sub(start);
        if io::copy(&mut finished.take(length), &mut self.file)? < length {
            return Err(io::Error::other("the recording was cut short while it was copied"));
        }
        self.cut(end, marks)
    }

    /// Adds a unit, after which the file has so many `blocks` and ends with the one at `height`.
    pub(crate) fn append(
        &mut self,
        lines: Vec<u8>,
        blocks: u64,
        height: u64,
    ) -> Result<(), RecordError> {
        let append = || {
            let (mut bytes, start) = (self.compression.pack(lines)?, self.file.stream_position()?);
            if start == 0 {
                assert!(
                    bytes.starts_with(&self.compression.head()),
                    "lines start with their version"
                );
                bytes[..self.head.len()].copy_from_slice(&self.head);
            }
            self.marks.add(Mark { offset: start + bytes.len() as u64, lines: blocks, height });
            self.file.write_all(&bytes)
        };
        append().map_err(RecordError::file(&self.path))
    }

    /// Makes it the finished recording, whose first block is at `first_height`. The blocks and
    /// their index reach the disk before the head that vouches for them.
    pub(crate) fn finish(mut self, family: Family, first_height: u64) -> Result<(), RecordError> {
        let mut unmark = || {
            if let Compression::Zstd = self.compression {
                self.file
                    .write_all(&std::mem::take(&mut self.marks).into_frame(family, first_height))?;
            }
            self.file.sync_all()?;
            self.write_head(self.compression.head())?;
            self.file.sync_all()
        };
        unmark().map_err(RecordError::file(&self.path))?;
        if self.is_overtaken() {
            let kept = self.path.display();
            let reason =
                format!("has appeared or changed meanwhile; the whole recording is in {kept}");
            return Err(RecordError::in_the_way(&self.target, reason));
        }
        fs::rename(&self.path, &self.target).map_err(RecordError::file(&self.target))
    }

    /// Removes a file that holds no block but those of the finished recording.
    pub(crate) fn discard(self) {
        // The error that led here matters more, and the next run copes with what is left.
        let _ = fs::remove_file(&self.path);
    }

    fn write_head(&mut self, head: Magic) -> io::Result<()> {
        self.file.rewind()?;
        self.file.write_all(&head)
    }

    /// Whether anything but an empty file, as `mktemp` leaves one, has this name.
    pub(crate) fn is_taken(target: &Path) -> bool {
        fs::symlink_metadata(target).is_ok_and(|metadata| !metadata.is_file() || metadata.len() > 0)
    }
}
