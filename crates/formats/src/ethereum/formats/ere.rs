//! ere archives: every header, then every body, then every block's receipts without their blooms.
//!
//! A first pass takes stock. Then three readers go through the file side by side, so that only a
//! block at a time is held.

use filterlab_chain::ethereum::{Block, Field, Hash};
use filterlab_chain::{Cause, Place, ReadError};

use super::e2store::{
    self, ACCUMULATOR, BODY, DEPTH, ERE_INDEX, HEADER, TOTAL_DIFFICULTY, accumulator_of, pair,
};
use super::{Chunk, Chunks, Piece, rlp};
use crate::Source;
use crate::source::Stream;

const SLIM_RECEIPTS: u16 = 0x0a;

pub(super) fn chunks(source: &Source) -> Result<Chunks, ReadError> {
    let mut first = Cursor::open(source)?;
    let stock = Stock::take(&mut first).map_err(|cause| source.error(first.place(), cause))?;
    let has_receipts = stock.receipts > 0;
    let stated = stock
        .stated_hashes()
        .map_err(|why| source.error(Place::WholeFile, Cause::Malformed(why.into())))?;
    let (mut headers, mut bodies, mut receipts) =
        (Cursor::open(source)?, Cursor::open(source)?, Cursor::open(source)?);
    let source = source.clone();
    Ok(Box::new(stated.into_iter().map(move |stated_hash| {
        let next = |cursor: &mut Cursor, kind| {
            cursor
                .next_of(kind)
                .map(|data| (cursor.place(), data))
                .map_err(|cause| source.error(cursor.place(), cause))
        };
        let (header, body) = (next(&mut headers, HEADER)?, next(&mut bodies, BODY)?);
        let slim = has_receipts.then(|| next(&mut receipts, SLIM_RECEIPTS)).transpose()?;
        let (source, bytes) =
            (source.clone(), body.1.len() + slim.as_ref().map_or(0, |(_, data)| data.len()));
        Ok(Chunk::new(bytes, move || {
            let at = |place| {
                let source = &source;
                move |cause| source.error(place, cause)
            };
            let decode =
                |data: &[u8]| rlp::slim_receipts(&e2store::plain(data)?).map_err(Cause::Malformed);
            Ok(vec![Piece::Whole(Box::new(Block {
                stated_hash,
                transaction_count: Some(e2store::transaction_count(&body.1).map_err(at(body.0))?),
                receipts: slim.map(|(place, data)| decode(&data).map_err(at(place))).transpose()?,
                ..e2store::header(&header.1).map_err(at(header.0))?
            }))])
        }))
    })))
}

struct Cursor {
    stream: Stream,
    /// Of the latest entry, and of the next.
    offsets: (u64, u64),
}

impl Cursor {
    fn open(source: &Source) -> Result<Self, ReadError> {
        Ok(Self { stream: source.bytes()?, offsets: (0, 0) })
    }

    fn place(&self) -> Place {
        Place::Byte(self.offsets.0)
    }

    fn next(&mut self) -> Result<(u16, Vec<u8>), Cause> {
        self.offsets.0 = self.offsets.1;
        if self.stream.fill_buf()?.is_empty() {
            return Err(Cause::Truncated("an ere archive, before its index"));
        }
        e2store::read_entry(&mut self.stream)
            .inspect(|(_, data)| self.offsets.1 += 8 + data.len() as u64)
    }

    fn next_of(&mut self, wanted: u16) -> Result<Vec<u8>, Cause> {
        loop {
            match self.next()? {
                (kind, data) if kind == wanted => return Ok(data),
                _ => {}
            }
        }
    }
}

#[derive(Default)]
struct Stock {
    hashes: Vec<Hash>,
    parents: Vec<Option<Hash>>,
    /// The accumulator covers only the blocks before the merge.
    mined: usize,
    leaves: Vec<Hash>,
    accumulator: Option<Vec<u8>>,
    bodies: usize,
    receipts: usize,
}

impl Stock {
    fn take(cursor: &mut Cursor) -> Result<Self, Cause> {
        let mut stock = Self::default();
        loop {
            match cursor.next()? {
                (HEADER, _) if stock.hashes.len() == 1 << DEPTH => {
                    return Err(Cause::OverLimit {
                        limit: 1 << DEPTH,
                        of: "blocks in one archive",
                    });
                }
                (HEADER, data) => {
                    let header = e2store::header(&data)?.header;
                    stock.hashes.push(header.raw_hash.unwrap_or_default());
                    stock
                        .parents
                        .push(header.get(Field::ParentHash).and_then(|hash| hash.try_into().ok()));
                    stock.mined += usize::from(header.number_in(Field::Difficulty) != Some(0));
                }
                (BODY, _) => stock.bodies += 1,
                (SLIM_RECEIPTS, _) => stock.receipts += 1,
                (TOTAL_DIFFICULTY, data) if stock.leaves.len() < stock.mined => {
                    stock.leaves.push(pair(&stock.hashes[stock.leaves.len()], &data));
                }
                (ACCUMULATOR, data) => stock.accumulator = Some(data),
                (ERE_INDEX, _) if cursor.stream.fill_buf()?.is_empty() => return Ok(stock),
                (ERE_INDEX, _) => {
                    return Err(Cause::Malformed(
                        "bytes follow the index of an ere archive".into(),
                    ));
                }
                _ => {}
            }
        }
    }

    /// Each block's hash as the next header states it. Only an accumulator vouches for the last.
    fn stated_hashes(self) -> Result<Vec<Option<Hash>>, &'static str> {
        let count = self.hashes.len();
        if self.bodies != count || ![0, count].contains(&self.receipts) {
            return Err("an ere archive lacks the body or the receipts of a header");
        }
        let mut stated: Vec<_> = self.parents.into_iter().skip(1).collect();
        let links_hold = stated.iter().zip(&self.hashes).all(|(stated, own)| *stated == Some(*own));
        let covered = self
            .accumulator
            .filter(|_| !self.leaves.is_empty())
            .map(|root| accumulator_of(self.leaves) == root[..]);
        // A broken link already explains a wrong accumulator, and is reported on its own block.
        if covered == Some(false) && links_hold {
            return Err("the ere accumulator is not that of the file's headers and difficulties");
        }
        stated.extend(
            self.hashes
                .last()
                .map(|last| (covered == Some(true) && self.mined == count).then_some(*last)),
        );
        Ok(stated)
    }
}
