//! What `geth export` writes: blocks in RLP, end to end and without receipts.

use std::io::Read;

use filterlab_chain::ethereum::Block;
use filterlab_chain::{Cause, Place, ReadError};

use super::{Chunk, Chunks, Format, Piece, rlp};
use crate::probe::{Probe, Recognition};
use crate::source::Stream;
use crate::{Source, limits};

pub(super) fn recognise(probe: &Probe) -> Recognition<Format> {
    if rlp::is_block(&probe.bytes) {
        Recognition::Reads(Format::Exported)
    } else {
        Recognition::Foreign
    }
}

pub(super) fn chunks(source: &Source) -> Result<Chunks, ReadError> {
    let (mut stream, source, mut offset) = (source.bytes()?, source.clone(), 0);
    let read = move || {
        let place = Place::Byte(offset);
        let block = next_value(&mut stream).transpose()?.and_then(|bytes| {
            offset += bytes.len() as u64;
            rlp::block(&bytes).map_err(Cause::Malformed)
        });
        Some(block.map_err(|cause| source.error(place, cause)))
    };
    let mut blocks = std::iter::from_fn(read).peekable();
    Ok(Box::new(std::iter::from_fn(move || {
        Some(blocks.next()?.map(|block| {
            // Only its child states a block's hash.
            let is_child =
                |next: &&Block| next.number().and_then(|own| own.checked_sub(1)) == block.number();
            let child = blocks.peek().and_then(|next| next.as_ref().ok()).filter(is_child);
            let block =
                Block { stated_hash: child.and_then(|child| child.header.parent_hash()), ..block };
            Chunk::new(size_of::<Block>(), move || Ok(vec![Piece::Whole(block.into())]))
        }))
    })))
}

fn next_value(stream: &mut Stream) -> Result<Option<Vec<u8>>, Cause> {
    let mut value = match stream.fill_buf()?.first() {
        None => return Ok(None),
        // A header alone makes a block longer than 255 bytes.
        Some(&tag @ 0xf9..=0xfb) => vec![0; usize::from(tag - 0xf6)],
        Some(_) => return Err(Cause::Malformed("not the RLP of a block".into())),
    };
    stream.read_exact(&mut value)?;
    let length = value[1..].iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
    if length > limits::RECORD_BYTES {
        return Err(limits::RECORD_TOO_LARGE);
    }
    let is_whole = stream.take(length as u64).read_to_end(&mut value)? == length;
    if is_whole { Ok(Some(value)) } else { Err(Cause::Truncated("a block")) }
}
