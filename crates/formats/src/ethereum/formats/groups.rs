//! Joins a recording's short lines into chunks, so that their headers are hashed side by side.

use filterlab_chain::ReadError;
use filterlab_chain::ethereum::Header;

use super::{Chunk, Chunks, Piece};
use crate::parallel::LEAST_BYTES;

/// Two rounds of the widest vectors, and few enough that a short input still fills every core.
const MOST_LINES: usize = 16;
/// A header's line has 1 to 2 kB. In a longer one, the header's hash is little of the work.
const SHORT_LINE_BYTES: usize = 4 << 10;

pub(super) fn of_short_lines(lines: Chunks) -> Chunks {
    let is_short = |line: &Result<Chunk, ReadError>| {
        line.as_ref().is_ok_and(|line| line.bytes <= SHORT_LINE_BYTES)
    };
    let mut lines = lines.peekable();
    Box::new(std::iter::from_fn(move || {
        let short = std::iter::from_fn(|| lines.next_if(is_short)?.ok());
        let group = Vec::from_iter(short.take(MOST_LINES));
        if group.is_empty() { lines.next() } else { Some(Ok(joined(group))) }
    }))
}

fn joined(group: Vec<Chunk>) -> Chunk {
    // Each line weighs what it would by itself, so that no more of them are in memory.
    Chunk::new(group.len() * LEAST_BYTES, move || {
        let mut pieces = Vec::with_capacity(group.len());
        for line in group {
            pieces.append(&mut (line.parse)()?);
        }
        Header::hash_together(pieces.iter_mut().filter_map(|piece| match piece {
            Piece::Whole(block) => Some(&mut block.header),
            _ => None,
        }));
        Ok(pieces)
    })
}
