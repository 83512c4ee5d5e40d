//! Finds the records of one `fltr*.dat`: a block's hash, a length, and the filter.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use bitcoin::VarInt;
use bitcoin::consensus::encode::deserialize_partial;
use filterlab_bip158::{Filter, Params};
use filterlab_chain::{Cause, Place, ReadError};

use crate::bitcoin::filter_files::fits_its_count;
use crate::bitcoin::heights::ShortHash;

pub(super) const HASH_BYTES: usize = 32;
/// The hash, the longest length, and the filter's own count.
const OPENING_BYTES: usize = HASH_BYTES + 2 * 9;
/// A node starts another file at 16 MiB.
const FILE_BYTES: u64 = 1 << 30;

/// Where one block's filter lies in its file.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) block: ShortHash,
    pub(super) start: u32,
    /// Of the filter alone.
    pub(super) length: u32,
}

impl Record {
    pub(super) fn size(self) -> usize {
        HASH_BYTES + VarInt(self.length.into()).size() + self.length as usize
    }

    /// The block's hash, and its filter.
    pub(super) fn read(self, mut file: &File) -> io::Result<([u8; HASH_BYTES], Vec<u8>)> {
        let mut bytes = vec![0; self.size()];
        file.seek(SeekFrom::Start(self.start.into()))?;
        file.read_exact(&mut bytes)?;
        let hash = std::array::from_fn(|at| bytes[at]);
        bytes.drain(..bytes.len() - self.length as usize);
        Ok((hash, bytes))
    }
}

/// The whole records, and the rest of the file if that is more than padding.
pub(super) type Found = (Vec<Record>, Option<Unread>);

/// The end of a file, from the first byte that belongs to no whole record.
pub(super) struct Unread {
    pub(super) start: u64,
    pub(super) bytes: u64,
    /// Whether it could be the beginning of one record.
    pub(super) may_be_torn: bool,
}

pub(super) fn find(path: &Path) -> Result<Found, ReadError> {
    let mut place = Place::WholeFile;
    walk(path, &mut place).map_err(|cause| ReadError::new(path.display().to_string(), place, cause))
}

fn walk(path: &Path, place: &mut Place) -> Result<Found, Cause> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > FILE_BYTES {
        return Err(Cause::OverLimit { limit: FILE_BYTES as usize, of: "bytes for a filter file" });
    }
    let written = before_padding(&file, size)?;
    let (mut reader, mut records, mut at) = (BufReader::with_capacity(512, &file), Vec::new(), 0);
    reader.rewind()?;
    while at < written {
        *place = Place::Byte(at);
        let mut opening = Vec::with_capacity(OPENING_BYTES);
        reader.by_ref().take(OPENING_BYTES as u64).read_to_end(&mut opening)?;
        let stated = opening.get(HASH_BYTES..).and_then(|rest| deserialize_partial(rest).ok());
        let (VarInt(length), width) = stated.unwrap_or((VarInt(0), 3));
        let end = (at + (HASH_BYTES + width) as u64).saturating_add(length);
        let filter = opening.get(HASH_BYTES + width..).unwrap_or_default();
        let fits = length > 0 && fits_its_count(filter, length);
        let record = (end <= size && fits).then(|| Record {
            block: std::array::from_fn(|byte| opening[byte]),
            start: at as u32,
            length: length as u32,
        });
        match record {
            Some(record) if end < written || is_finished(record, &file)? => records.push(record),
            _ => {
                // A damaged length also seems to run past the end, but does not fit the count.
                let bytes = written - at;
                let is_opening = bytes <= OPENING_BYTES as u64;
                let may_be_torn = is_opening || (fits && end >= written);
                return Ok((records, Some(Unread { start: at, bytes, may_be_torn })));
            }
        }
        reader.seek_relative((end - at) as i64 - opening.len() as i64)?;
        at = end;
    }
    Ok((records, None))
}

/// A file grows in zero-filled steps, so a torn record may have its full length. Zeros decode as
/// repeats of a value, and a whole filter ends in four zero bytes about once in a billion.
fn is_finished(record: Record, file: &File) -> io::Result<bool> {
    let (_, filter) = record.read(file)?;
    Ok(!filter.ends_with(&[0; 4]) && Filter::decode(Params::BASIC, &filter).is_ok())
}

/// The length of the file without the zeros at its end.
fn before_padding(mut file: &File, mut size: u64) -> io::Result<u64> {
    static ZEROS: [u8; 8 << 10] = [0; _];
    let mut buffer = ZEROS;
    while size > 0 {
        let piece = &mut buffer[..size.min(ZEROS.len() as u64) as usize];
        size = file.seek(SeekFrom::Start(size - piece.len() as u64))?;
        file.read_exact(piece)?;
        if *piece != ZEROS[..piece.len()] {
            return Ok(size + piece.iter().rposition(|&byte| byte != 0).unwrap_or(0) as u64 + 1);
        }
    }
    Ok(0)
}
