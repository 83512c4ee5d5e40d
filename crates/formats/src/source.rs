//! One file, pipe or embedded recording, opened as bytes or as text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Rename, limits, secrets};
use filterlab_chain::{Cause, Observer, Place, ReadError, Silent};

/// A buffer is zeroed before it is used, so a small file gets a small one.
const BUFFER_BYTES: std::ops::RangeInclusive<u64> = 8 << 10..=256 << 10;

/// A buffered stream of a source's content.
pub(crate) type Stream = Box<dyn BufRead + Send>;

/// Content that can be read from its start any number of times. Cheap to clone.
#[derive(Clone)]
pub struct Source {
    name: Arc<str>,
    store: Arc<Store>,
    stored_bytes: u64,
    observer: Arc<dyn Observer>,
    renames: Arc<[Rename]>,
}

enum Store {
    File(PathBuf),
    /// A pipe can be read only once, so it is copied to a temporary file, which has no name.
    Spooled(Arc<Mutex<File>>),
    Embedded(&'static [u8]),
}

impl Source {
    /// Opens a file or a named pipe, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let stdin = path == Path::new("-");
        let name = if stdin { "standard input".into() } else { path.display().to_string() };
        let opened = if stdin { spool(io::stdin().lock()) } else { open_file(path) };
        match opened {
            Ok((store, stored_bytes)) => Ok(Self::new(&name, store, stored_bytes)),
            Err(error) => Err(match secrets::refuse_secret_name(&name) {
                Err(refusal) if !path.exists() => {
                    ReadError::new("no file has the name given", Place::WholeFile, refusal)
                }
                _ => ReadError::new(name, Place::WholeFile, error),
            }),
        }
    }

    /// A file that the program has filled for itself.
    pub fn temporary(name: &str, file: File) -> Result<Self, ReadError> {
        let size =
            file.metadata().map_err(|error| ReadError::new(name, Place::WholeFile, error))?;
        Ok(Self::new(name, Store::Spooled(Arc::new(Mutex::new(file))), size.len()))
    }

    /// Content compiled into the program.
    pub fn embedded(name: &str, content: &'static [u8]) -> Self {
        Self::new(name, Store::Embedded(content), content.len() as u64)
    }

    fn new(name: &str, store: Store, stored_bytes: u64) -> Self {
        Self {
            name: name.into(),
            store: Arc::new(store),
            stored_bytes,
            observer: Arc::new(Silent),
            renames: Arc::default(),
        }
    }

    /// Reports each stored byte that is read from now on as progress.
    pub(crate) fn observed_by(self, observer: Arc<dyn Observer>) -> Self {
        Self { observer, ..self }
    }

    pub(crate) fn renamed(self, renames: &Arc<[Rename]>) -> Self {
        Self { renames: renames.clone(), ..self }
    }

    pub(crate) fn renames(&self) -> &[Rename] {
        &self.renames
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The user's file, if the source is one.
    pub fn path(&self) -> Option<&Path> {
        match &*self.store {
            Store::File(path) => Some(path),
            Store::Spooled(_) | Store::Embedded(_) => None,
        }
    }

    /// The size before decompression.
    pub fn stored_bytes(&self) -> u64 {
        self.stored_bytes
    }

    /// A fault at a place in this source.
    pub fn error(&self, place: Place, cause: impl Into<Cause>) -> ReadError {
        ReadError::new(&*self.name, place, cause)
    }

    /// The content, with gzip or zstd compression removed.
    pub fn bytes(&self) -> Result<Stream, ReadError> {
        self.decompressed(self.stored()?).map_err(|error| self.error(Place::WholeFile, error))
    }

    /// The content as UTF-8 without a byte order mark, transcoded if the mark says UTF-16.
    pub fn text(&self) -> Result<Stream, ReadError> {
        self.text_of(self.stored()?)
    }

    /// The same, for a caller that has looked at the stored bytes and put them back.
    pub(crate) fn text_of(&self, stored: Stream) -> Result<Stream, ReadError> {
        let bytes =
            self.decompressed(stored).map_err(|error| self.error(Place::WholeFile, error))?;
        let decoder =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(self.buffered(decoder))
    }

    /// The content of what is left of a zstd file after some whole frames.
    pub(crate) fn later_frames(&self, stored: Stream) -> Result<Stream, ReadError> {
        let decoder = zstd::Decoder::with_buffer(stored);
        let decoder = decoder.map_err(|error| self.error(Place::WholeFile, error))?;
        Ok(self.buffered(Decompressing(decoder)))
    }

    /// The text, line by line.
    pub fn lines(&self) -> Result<Lines, ReadError> {
        Ok(Lines { source: self.clone(), text: self.text()?, number: 0, unended: false })
    }

    /// The bytes as they are stored.
    pub(crate) fn stored(&self) -> Result<Stream, ReadError> {
        self.stored_part(0..u64::MAX)
    }

    /// Those of them that lie in `part`.
    pub(crate) fn stored_part(&self, part: Range<u64>) -> Result<Stream, ReadError> {
        let rest = self.stored_from(part.start);
        let rest = rest.map_err(|error| self.error(Place::WholeFile, error))?;
        let inner = Box::new(rest.take(part.end.saturating_sub(part.start)));
        Ok(self.buffered(Observed { inner, observer: self.observer.clone() }))
    }

    /// For a look at a few of them, without a buffer and without counting as progress.
    pub(crate) fn stored_from(&self, offset: u64) -> io::Result<Box<dyn Read + Send>> {
        Ok(match &*self.store {
            Store::File(path) => {
                let mut file = File::open(path)?;
                file.seek(SeekFrom::Start(offset))?;
                Box::new(file)
            }
            Store::Spooled(file) => Box::new(SharedFile { file: file.clone(), offset }),
            Store::Embedded(content) => Box::new(content.get(offset as usize..).unwrap_or(&[])),
        })
    }

    /// Reports stored bytes that need not be read as progress.
    pub(crate) fn count_as_read(&self, bytes: u64) {
        self.observer.advance(bytes);
    }

    fn decompressed(&self, mut stored: Stream) -> io::Result<Stream> {
        Ok(match Compression::of(stored.fill_buf()?) {
            Some(Compression::Gzip) => {
                self.buffered(Decompressing(flate2::bufread::MultiGzDecoder::new(stored)))
            }
            Some(Compression::Zstd) => {
                self.buffered(Decompressing(zstd::Decoder::with_buffer(stored)?))
            }
            None => stored,
        })
    }

    pub(crate) fn is_compressed(&self) -> bool {
        let opens_so = |start: &[u8]| Compression::of(start).is_some();
        self.stored().is_ok_and(|mut stored| stored.fill_buf().is_ok_and(opens_so))
    }

    fn buffered(&self, reader: impl Read + Send + 'static) -> Stream {
        let capacity = self.stored_bytes.clamp(*BUFFER_BYTES.start(), *BUFFER_BYTES.end());
        Box::new(BufReader::with_capacity(capacity as usize, reader))
    }
}

fn open_file(path: &Path) -> io::Result<(Store, u64)> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((Store::File(path.into()), metadata.len())) } else { spool(file) }
}

fn spool(mut pipe: impl Read) -> io::Result<(Store, u64)> {
    let mut file = tempfile::tempfile()?;
    let length = io::copy(&mut pipe, &mut file)?;
    Ok((Store::Spooled(Arc::new(Mutex::new(file))), length))
}

/// One of several readers of an open file.
struct SharedFile {
    file: Arc<Mutex<File>>,
    offset: u64,
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.offset))?;
        file.read(buffer).inspect(|&count| self.offset += count as u64)
    }
}

enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, 0x08, ..] => Some(Self::Gzip),
            // A zstd file starts with a data frame or, from pzstd, a skippable one.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }
}

/// Says what a decoder's errors are about. A checksum is compared only after its text is handed out.
struct Decompressing<R>(R);

impl<R: Read> Read for Decompressing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            let fault = format!("the data cannot be decompressed, here or earlier: {error}");
            io::Error::new(error.kind(), fault)
        })
    }
}

struct Observed {
    inner: Box<dyn Read + Send>,
    observer: Arc<dyn Observer>,
}

impl Read for Observed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.observer.advance(count as u64);
        Ok(count)
    }
}

/// A source's lines without their endings (LF, CRLF or CR), each with its number from 1.
pub struct Lines {
    source: Source,
    text: Stream,
    number: u64,
    unended: bool,
}

impl Lines {
    /// Whether the last line has been read, and had no ending.
    pub(crate) fn ended_inside_a_line(&self) -> bool {
        self.unended
    }

    fn read_line(&mut self) -> Result<Option<Vec<u8>>, Cause> {
        let mut line = Vec::new();
        loop {
            let buffer = self.text.fill_buf()?;
            if buffer.is_empty() {
                self.unended |= !line.is_empty();
                return Ok((!line.is_empty()).then_some(line));
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let taken = end.unwrap_or(buffer.len());
            if line.len() + taken > limits::RECORD_BYTES {
                return Err(limits::RECORD_TOO_LARGE);
            }
            line.extend_from_slice(&buffer[..taken]);
            let Some(ending) = end.map(|at| buffer[at]) else {
                self.text.consume(taken);
                continue;
            };
            self.text.consume(taken + 1);
            if ending == b'\r' && self.text.fill_buf()?.first() == Some(&b'\n') {
                self.text.consume(1);
            }
            return Ok(Some(line));
        }
    }
}

impl Iterator for Lines {
    type Item = Result<(u64, Vec<u8>), ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.number += 1;
        let line = self.read_line().transpose()?;
        let place = Place::Line(self.number);
        Some(line.map(|line| (self.number, line)).map_err(|cause| self.source.error(place, cause)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(content: Vec<u8>) -> Result<Vec<Vec<u8>>, ReadError> {
        Source::embedded("sample", content.leak()).lines()?.map(|line| Ok(line?.1)).collect()
    }

    #[test]
    fn saved_text_reads_like_clean_text() {
        let utf16: Vec<u8> =
            "\u{feff}a\r\n\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let compressed = zstd::encode_all(&utf16[..], 1).unwrap();
        for content in ["a\n\nb\n".into(), "\u{feff}a\r\rb".into(), utf16, compressed] {
            assert_eq!(lines(content).unwrap(), [&b"a"[..], b"", b"b"]);
        }
    }

    #[test]
    fn a_damaged_archive_is_named_as_the_cause() {
        let damaged = [zstd::encode_all(&b"one\n"[..], 1).unwrap(), b"not a frame".into()].concat();
        assert!(lines(damaged).unwrap_err().to_string().contains("cannot be decompressed"));
    }

    #[test]
    fn a_cut_archive_is_an_error() {
        let mut compressed = zstd::encode_all(&b"one\ntwo\n"[..], 1).unwrap();
        compressed.pop();
        assert!(matches!(lines(compressed).unwrap_err().cause(), Cause::Truncated(_)));
    }
}
