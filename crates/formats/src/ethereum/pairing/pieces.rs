//! The pass over the sources that finds every piece, and what pairing needs to know of each.

use std::iter::once;

use filterlab_chain::ethereum::{Block, Hash, agree};
use filterlab_chain::{BlockRange, Gap, GapKind, Observer, ReadError};

use crate::ethereum::formats::{Chunk, Format, Holds, Piece, Skipped};
use crate::parallel::map_in_order;
use crate::sources::Sources;

/// Of each source's harmless skipped records, this many get a note of their own.
const NOTES: u64 = 5;

/// The records of one source that were skipped.
#[derive(Default)]
struct Skips {
    harmless: u64,
    lost: u64,
    first_lost: Option<ReadError>,
}

impl Skips {
    fn add(&mut self, Skipped { why, is_loss }: Skipped, observer: &dyn Observer) {
        *if is_loss { &mut self.lost } else { &mut self.harmless } += 1;
        match why {
            Some(why) if is_loss => _ = self.first_lost.get_or_insert(why),
            Some(why) if self.harmless <= NOTES => observer.note(&format!("skipped {why}")),
            _ => {}
        }
    }

    fn finish(self, name: &str, observer: &dyn Observer) {
        if self.harmless > NOTES {
            observer.note(&format!("{name}: skipped {} records in all", self.harmless));
        }
        let first =
            self.first_lost.map_or(format!("{name}: part of a list"), |why| why.to_string());
        let what = match self.lost {
            0 => return,
            1 => format!("Could not read {first}."),
            count => format!("Could not read {count} records, such as {first}."),
        };
        let remedy = "Fetch what should be there, and remove the record.";
        observer.gap(Gap::new(GapKind::UnreadRecords, what, remedy).in_file(name));
    }
}

/// A piece as `each_piece` hands it over.
pub(super) enum ParsedPiece<T> {
    Whole(Outline, T),
    Part(Box<Block>),
    EmptyList,
}

/// The heights outside which the sources need not be read, given those that are `wanted`.
///
/// What a list of logs covers is judged by every block and log of the input, in the range or not.
/// So an input that may have both is read whole.
pub(super) fn heights_to_seek(
    sources: &Sources<Format>,
    wanted: Option<BlockRange>,
) -> Option<BlockRange> {
    let all_hold = |kind| sources.all.iter().all(|(_, format)| format.holds() == kind);
    wanted.filter(|_| all_hold(Holds::Blocks) || all_hold(Holds::Logs))
}

/// What a pass did not read.
#[derive(Clone, Copy, Default)]
pub(super) struct Unread {
    /// From the lowest height that it may hold to the highest.
    pub(super) heights: Option<BlockRange>,
    /// Whether a source of blocks proved to have a list of logs, as a recording's lines may.
    met_logs: bool,
}

impl Unread {
    /// Whether the input must be read again, whole.
    pub(super) fn is_needed(&self) -> bool {
        self.heights.is_some() && self.met_logs
    }
}

impl<T> ParsedPiece<T> {
    fn may_list_logs(&self) -> bool {
        match self {
            Self::Whole(outline, _) => outline.has_loose_logs,
            Self::Part(part) => part.exported_logs().is_some(),
            Self::EmptyList => true,
        }
    }
}

/// What a worker makes of a piece.
enum Found<T> {
    Piece(ParsedPiece<T>),
    Skipped(Skipped),
    Passed(BlockRange),
}

/// Hands each piece to `sink` in order, with the number of its source.
/// A whole block is first given to `work`, on any thread. Outside `seek`, pieces may be left out.
pub(super) fn each_piece<T: Send, E: From<ReadError> + Send>(
    sources: &Sources<Format>,
    seek: Option<BlockRange>,
    work: impl Fn(&mut Block) -> T + Sync,
    mut sink: impl FnMut(usize, ParsedPiece<T>) -> Result<(), E> + Send,
) -> Result<Unread, E> {
    sources.begin_pass("Reading Ethereum blocks");
    let chunks = sources.all.iter().enumerate().flat_map(|(at, (source, format))| {
        let chunks = format.chunks(source, seek).unwrap_or_else(|error| Box::new(once(Err(error))));
        chunks.map(move |chunk| Ok((at, chunk?)))
    });
    let found = |piece| match piece {
        Piece::Whole(mut block) => {
            Found::Piece(ParsedPiece::Whole(Outline::of(&block), work(&mut block)))
        }
        Piece::Part(part) => Found::Piece(ParsedPiece::Part(part)),
        Piece::EmptyList => Found::Piece(ParsedPiece::EmptyList),
        Piece::Skipped(why) => Found::Skipped(why),
        Piece::Passed(heights) => Found::Passed(heights),
    };
    let parse = |(source, chunk): (usize, Chunk)| {
        Ok::<_, ReadError>((source, (chunk.parse)()?.into_iter().map(found).collect::<Vec<_>>()))
    };
    let mut skipped = Vec::from_iter(sources.all.iter().map(|_| Skips::default()));
    let mut unread = Unread::default();
    map_in_order(
        chunks,
        |(_, chunk)| chunk.bytes,
        parse,
        |(source, pieces)| {
            for piece in pieces {
                match piece {
                    Found::Piece(piece) => {
                        unread.met_logs |=
                            sources.all[source].1.holds() == Holds::Blocks && piece.may_list_logs();
                        sink(source, piece)?;
                    }
                    Found::Skipped(one) => skipped[source].add(one, &*sources.observer),
                    Found::Passed(heights) => {
                        unread.heights = Some(heights.spanning(unread.heights.unwrap_or(heights)));
                    }
                }
            }
            Ok::<_, E>(())
        },
    )?;
    for (source, skips) in skipped.into_iter().enumerate() {
        skips.finish(sources.name(source), &*sources.observer);
    }
    Ok(unread)
}

/// What tells blocks apart, and what was given of one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outline {
    pub(super) number: Option<u64>,
    pub(super) hash: Option<Hash>,
    pub(super) chain_id: Option<u64>,
    pub(super) has_header: bool,
    pub(super) has_receipts: bool,
    pub(super) has_loose_logs: bool,
    /// Whether those are rows of an export, and not a reply that may be for this block alone.
    pub(super) has_rows: bool,
}

impl Outline {
    pub(super) fn of(block: &Block) -> Self {
        Self {
            number: block.number(),
            hash: block.hash(),
            chain_id: block.chain_id,
            has_header: block.header.bloom().is_some(),
            has_receipts: block.receipts.is_some(),
            has_loose_logs: block.exported_logs().is_some(),
            has_rows: block
                .loose_logs
                .iter()
                .flatten()
                .next()
                .is_some_and(|log| log.reply.is_none()),
        }
    }

    pub(super) fn is_anonymous(&self) -> bool {
        self.number.is_none() && self.hash.is_none()
    }

    pub(super) fn has_logs(&self) -> bool {
        self.has_receipts || self.has_loose_logs
    }

    pub(super) fn shares_chain_with(&self, other: &Self) -> bool {
        agree(&self.chain_id, &other.chain_id)
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.number = self.number.or(other.number);
        self.hash = self.hash.or(other.hash);
        self.chain_id = self.chain_id.or(other.chain_id);
        self.has_header |= other.has_header;
        self.has_receipts |= other.has_receipts;
        self.has_loose_logs |= other.has_loose_logs;
        self.has_rows |= other.has_rows;
    }
}
