//! What era1 and ere archives share: typed entries, Snappy, and the accumulator.

use std::io::{self, Read};

use bitcoin::hashes::{Hash as _, sha256};
use filterlab_chain::ethereum::{Block, Hash};
use filterlab_chain::{BlockRange, Cause, ReadError};

use super::{Chunk, Chunks, Format, rlp};
use crate::probe::{Probe, Recognition};
use crate::source::Stream;
use crate::{Source, limits};

pub(super) const VERSION_ENTRY: &[u8] = b"e2\0\0\0\0\0\0";
pub(super) const HEADER: u16 = 3;
pub(super) const BODY: u16 = 4;
pub(super) const RECEIPTS: u16 = 5;
pub(super) const TOTAL_DIFFICULTY: u16 = 6;
pub(super) const ACCUMULATOR: u16 = 7;
const ERA1_INDEX: u16 = 0x3266;
pub(super) const ERE_INDEX: u16 = 0x3267;
/// An archive holds at most two to this power of blocks.
pub(super) const DEPTH: u32 = 13;
const HEADER_BYTES: usize = 1 << 20;

pub(super) fn recognise(probe: &Probe) -> Recognition<Format> {
    match probe.bytes.strip_prefix(VERSION_ENTRY) {
        Some([1 | 2, 0, ..]) => Recognition::Companion(
            "an era file of the beacon chain, which holds no receipts: give era1 or ere files"
                .into(),
        ),
        Some(_) => Recognition::Reads(layout(probe).unwrap_or(Format::Era1)),
        None => Recognition::Foreign,
    }
}

/// era1 keeps a block's entries together, and ere those of a type.
fn layout(probe: &Probe) -> Option<Format> {
    let mut stream = probe.source.bytes().ok()?;
    let mut next = || read_entry(&mut stream).ok().map(|(kind, _)| kind);
    match [next()?, next()?, next()?, next()?] {
        [_, HEADER, HEADER, _] => Some(Format::Ere),
        [_, HEADER, BODY, kind] if kind != RECEIPTS => Some(Format::Ere),
        _ => None,
    }
}

/// The archive's `chunks`, unless its index shows that it has no block that is `wanted`. An archive
/// is read whole or not at all, since its accumulator covers every block.
pub(super) fn unless_passed(
    source: &Source,
    wanted: Option<BlockRange>,
    chunks: fn(&Source) -> Result<Chunks, ReadError>,
) -> Result<Chunks, ReadError> {
    let heights = wanted.and_then(|_| heights_of(source));
    let Some(heights) = heights.filter(|&heights| BlockRange::excludes_all(wanted, heights)) else {
        return chunks(source);
    };
    source.count_as_read(source.stored_bytes());
    Ok(Box::new([Ok(Chunk::passed(heights))].into_iter()))
}

/// What the index that ends an archive says, if the first header bears it out. The index holds the
/// first height, some offsets for each block, and the count of blocks. In era1 a block has one
/// offset. In ere it has as many as the word before the count says.
fn heights_of(source: &Source) -> Option<BlockRange> {
    let words_before_end = |words: u64| {
        let start = source.stored_bytes().checked_sub(words.checked_mul(8)?)?;
        let mut bytes = [[0; 8]; 2];
        source.stored_from(start).ok()?.read_exact(bytes.as_flattened_mut()).ok()?;
        Some(bytes.map(u64::from_le_bytes))
    };
    let [each, count] =
        words_before_end(2).filter(|[_, count]| (1..=1 << DEPTH).contains(count))?;
    let layouts = [(ERA1_INDEX, count + 2), (ERE_INDEX, each.min(1 << DEPTH) * count + 3)];
    let first = layouts.into_iter().find_map(|(kind, words)| {
        let [head, first] = words_before_end(words + 1)?;
        (head == u64::from(kind) | (8 * words) << 16).then_some(first)
    })?;
    let mut start: Stream = Box::new(io::BufReader::new(source.stored_from(0).ok()?));
    read_entry(&mut start).ok()?;
    let (HEADER, data) = read_entry(&mut start).ok()? else { return None };
    let is_borne_out = header(&data).ok()?.number() == Some(first);
    BlockRange::new(first, first.checked_add(count - 1)?).filter(|_| is_borne_out)
}

/// An entry's type and content.
pub(super) fn read_entry(stream: &mut Stream) -> Result<(u16, Vec<u8>), Cause> {
    let mut head = [0; 8];
    stream.read_exact(&mut head)?;
    let [a, b, c, d, e, f, ..] = head;
    let length = u32::from_le_bytes([c, d, e, f]) as usize;
    if length > limits::RECORD_BYTES {
        return Err(limits::RECORD_TOO_LARGE);
    }
    let mut data = Vec::new();
    if stream.take(length as u64).read_to_end(&mut data)? < length {
        return Err(Cause::Truncated("an entry of the archive"));
    }
    Ok((u16::from_le_bytes([a, b]), data))
}

pub(super) fn header(data: &[u8]) -> Result<Block, Cause> {
    let too_large = Cause::OverLimit { limit: HEADER_BYTES >> 20, of: "MiB for one header" };
    rlp::header(&decompress(data, HEADER_BYTES)?.ok_or(too_large)?).map_err(Cause::Malformed)
}

pub(super) fn plain(data: &[u8]) -> Result<Vec<u8>, Cause> {
    decompress(data, limits::RECORD_BYTES)?.ok_or(limits::RECORD_TOO_LARGE)
}

pub(super) fn transaction_count(body: &[u8]) -> Result<u64, Cause> {
    let body = plain(body)?;
    let transactions = rlp::elements(&body)
        .and_then(|parts| rlp::elements(parts.first().ok_or("a body is empty")?));
    Ok(transactions.map_err(Cause::Malformed)?.len() as u64)
}

/// `None` if there are more than `limit` bytes.
fn decompress(data: &[u8], limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut plain = Vec::new();
    snap::read::FrameDecoder::new(data).take(limit as u64 + 1).read_to_end(&mut plain)?;
    Ok((plain.len() <= limit).then_some(plain))
}

pub(super) fn pair(left: &[u8], right: &[u8]) -> Hash {
    sha256::Hash::hash(&[left, right].concat()).to_byte_array()
}

/// The SSZ root of a list of at most 8,192 records.
pub(super) fn accumulator_of(mut level: Vec<Hash>) -> Hash {
    let mut length = [0; 32];
    length[..8].copy_from_slice(&(level.len() as u64).to_le_bytes());
    let mut padding = [0; 32];
    for _ in 0..DEPTH {
        level = level.chunks(2).map(|two| pair(&two[0], two.get(1).unwrap_or(&padding))).collect();
        padding = pair(&padding, &padding);
    }
    pair(level.first().unwrap_or(&padding), &length)
}
