//! era1 archives: e2store entries that hold each block's header, body and receipts as Snappy.
//!
//! No entry states a block's hash. The next header does, as its parent, and the accumulator at the
//! end of the file covers the last.

use filterlab_chain::ethereum::{Block, Field, Hash};
use filterlab_chain::{Cause, Place, ReadError};

use super::e2store::{
    self, ACCUMULATOR, BODY, DEPTH, HEADER, RECEIPTS, TOTAL_DIFFICULTY, VERSION_ENTRY,
    accumulator_of, pair,
};
use super::{Chunk, Chunks, Piece, rlp};
use crate::Source;
use crate::source::Stream;

pub(super) fn chunks(source: &Source) -> Result<Chunks, ReadError> {
    let mut archive = Archive {
        source: source.clone(),
        stream: source.bytes()?,
        offset: 0,
        open: None,
        leaves: Vec::new(),
        links_hold: true,
    };
    Ok(Box::new(std::iter::from_fn(move || {
        let chunk = archive.next_block().transpose()?;
        Some(chunk.map_err(|cause| archive.source.error(Place::Byte(archive.offset), cause)))
    })))
}

struct Archive {
    source: Source,
    stream: Stream,
    offset: u64,
    /// The block whose entries are being read.
    open: Option<Entries>,
    /// Of the accumulator: a hash of each block's hash and total difficulty.
    leaves: Vec<Hash>,
    /// Whether each header so far is the parent of the next.
    links_hold: bool,
}

struct Entries {
    offset: u64,
    block: Block,
    body: Option<Vec<u8>>,
    receipts: Option<Vec<u8>>,
}

impl Archive {
    fn next_block(&mut self) -> Result<Option<Chunk>, Cause> {
        while !self.stream.fill_buf()?.is_empty() {
            let (kind, data) = e2store::read_entry(&mut self.stream)?;
            let length = data.len() as u64;
            let finished = self.take_entry(kind, data)?;
            self.offset += 8 + length;
            if let Some(entries) = finished {
                return Ok(Some(entries.into_chunk(self.source.clone())));
            }
        }
        if self.open.is_some() || self.offset <= VERSION_ENTRY.len() as u64 {
            return Err(Cause::Truncated("an era1 archive, before its accumulator"));
        }
        Ok(None)
    }

    /// Returns the block that this entry completes by stating its hash.
    fn take_entry(&mut self, kind: u16, data: Vec<u8>) -> Result<Option<Entries>, Cause> {
        match (kind, &mut self.open) {
            (HEADER, _) => return self.open_block(&data),
            (ACCUMULATOR, _) => return self.close(&data),
            (BODY, Some(open)) if open.body.is_none() => open.body = Some(data),
            (RECEIPTS, Some(open)) if open.receipts.is_none() => open.receipts = Some(data),
            (TOTAL_DIFFICULTY, Some(open)) if self.leaves.len() < 1 << DEPTH => {
                self.leaves.push(pair(&open.block.hash().unwrap_or_default(), &data));
            }
            (BODY | RECEIPTS | TOTAL_DIFFICULTY, _) => {
                return Err(Cause::Malformed("an era1 entry belongs to no header".into()));
            }
            _ => {}
        }
        Ok(None)
    }

    fn open_block(&mut self, data: &[u8]) -> Result<Option<Entries>, Cause> {
        let block = e2store::header(data)?;
        let parent = block.header.get(Field::ParentHash).and_then(|hash| hash.try_into().ok());
        let opened = Entries { offset: self.offset, block, body: None, receipts: None };
        let mut previous = self.open.replace(opened);
        if let Some(Entries { block, .. }) = &mut previous {
            self.links_hold &= block.header.raw_hash == parent;
            block.stated_hash = parent;
        }
        Ok(previous)
    }

    fn close(&mut self, accumulator: &[u8]) -> Result<Option<Entries>, Cause> {
        let mut last = self.open.take();
        let covered = accumulator_of(std::mem::take(&mut self.leaves)) == accumulator;
        // A broken link already explains a wrong accumulator, and is reported on its own block.
        if !covered && self.links_hold {
            let text = "the era1 accumulator is not that of the file's headers and difficulties";
            return Err(Cause::Malformed(text.into()));
        }
        if let Some(Entries { block, .. }) = last.as_mut().filter(|_| covered) {
            block.stated_hash = block.header.raw_hash;
        }
        self.links_hold = true;
        Ok(last)
    }
}

impl Entries {
    fn into_chunk(self, source: Source) -> Chunk {
        let bytes = [&self.body, &self.receipts].into_iter().flatten().map(Vec::len).sum();
        let place = Place::Byte(self.offset);
        Chunk::new(bytes, move || {
            let block = self.into_block().map_err(|cause| source.error(place, cause))?;
            Ok(vec![Piece::Whole(block.into())])
        })
    }

    fn into_block(self) -> Result<Block, Cause> {
        let lacking = Cause::Malformed("an era1 block lacks an entry".into());
        let (body, receipts) = self.body.zip(self.receipts).ok_or(lacking)?;
        Ok(Block {
            transaction_count: Some(e2store::transaction_count(&body)?),
            receipts: Some(rlp::receipts(&e2store::plain(&receipts)?).map_err(Cause::Malformed)?),
            ..self.block
        })
    }
}
