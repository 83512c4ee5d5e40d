//! Decides which pieces make one block: by hash, else by number, else by receipts root.

use std::collections::HashMap;

use filterlab_chain::ethereum::{Block, Hash, StatusOrRoot, blooms_of, receipts_root};
use filterlab_chain::{Gap, GapKind};

use super::coverage::Coverage;
use super::pieces::Outline;
use crate::ethereum::formats::Format;
use crate::sources::Sources;

/// Of the blocks of one height, this many are looked at to tell whether just one fits.
const RIVALS: usize = 16;

/// One piece, without its content.
pub(super) struct Entry {
    pub(super) source: usize,
    pub(super) outline: Outline,
    pub(super) is_header: bool,
    /// The receipts root that a header states, or that anonymous receipts have.
    pub(super) root: Option<Hash>,
    pub(super) content: Content,
    /// Its block's position, once that is decided.
    pub(super) block: usize,
}

/// Where a piece is kept, or why there was nothing to keep.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Content {
    /// At this place in the spool.
    Spooled(u64),
    OutOfRange,
    NoReceipts,
    NoLogs,
}

impl Entry {
    pub(super) fn of(piece: &Block, whole: bool) -> Self {
        let (outline, is_header) = (Outline::of(piece), whole || !piece.has_logs());
        let root = match &piece.receipts {
            Some(receipts) if !is_header && outline.is_anonymous() => {
                let receipts: Vec<_> = receipts.iter().collect();
                Some(receipts_root(&receipts, &blooms_of(&receipts), StatusOrRoot::StateRoot))
            }
            _ => piece.header.receipts_root(),
        };
        Self { source: 0, outline, is_header, root, content: Content::OutOfRange, block: 0 }
    }

    fn join(&mut self, block: usize, blocks: &mut Vec<Outline>) {
        blocks.resize(blocks.len().max(block + 1), Outline::default());
        blocks[block].absorb(&self.outline);
        self.block = block;
    }
}

/// The blocks that `entries` make, by height. The entries are sorted to match, headers first.
pub(super) fn arrange(
    entries: &mut Vec<Entry>,
    coverage: &mut Coverage,
    sources: &Sources<Format>,
) -> Vec<Outline> {
    let is_anonymous_body = |entry: &mut Entry| !entry.is_header && entry.outline.is_anonymous();
    let anonymous: Vec<Entry> = entries.extract_if(.., is_anonymous_body).collect();
    entries.sort_unstable_by_key(|entry| {
        (entry.outline.hash, entry.outline.number.is_none(), !entry.is_header, entry.outline.number)
    });
    let same_hash =
        |a: &Entry, b: &Entry| a.outline.hash.is_some() && a.outline.hash == b.outline.hash;
    entries.chunk_by_mut(same_hash).for_each(settle_numbers);
    entries.sort_unstable_by_key(|Entry { outline: at, content, .. }| {
        (
            at.number.is_none(),
            at.number,
            at.hash.is_none(),
            at.hash,
            at.chain_id.is_none(),
            at.chain_id,
            *content,
        )
    });
    let mut blocks = Vec::new();
    for of_height in entries.chunk_by_mut(|a, b| a.outline.number == b.outline.number) {
        place_by_identity(of_height, &mut blocks, sources);
    }
    let unplaced = place_by_root(anonymous, entries, &mut blocks);
    coverage.has_empty_export = place_the_rest(unplaced, entries, &mut blocks, sources);
    entries.sort_unstable_by_key(|entry| (entry.block, !entry.is_header, entry.content));
    blocks
}

/// Gives the pieces of one hash its number. Two headers that differ in number are two blocks,
/// whatever hash they claim.
fn settle_numbers(entries: &mut [Entry]) {
    let of_headers = entries.iter().filter(|entry| entry.is_header);
    let numbers: Vec<u64> = of_headers.filter_map(|entry| entry.outline.number).collect();
    let first = entries[0].outline.number;
    for Entry { outline, .. } in entries {
        outline.number = outline.number.filter(|own| numbers.binary_search(own).is_ok()).or(first);
    }
}

/// Takes the pieces of one height, or of none: those with a hash first, so that the others find them.
fn place_by_identity(entries: &mut [Entry], blocks: &mut Vec<Outline>, sources: &Sources<Format>) {
    let first = blocks.len();
    for entry in entries {
        let (own, rivals) = (entry.outline, &blocks[first..]);
        let continues = |last: &Outline| {
            last.hash == own.hash && (own.hash.is_some() || last.chain_id == own.chain_id)
        };
        let mut fitting =
            (first..).zip(rivals).take(RIVALS).filter(|(_, rival)| rival.shares_chain_with(&own));
        let known = match (own.number, own.hash, fitting.next(), fitting.next()) {
            (None, None, ..) => None,
            _ if rivals.last().is_some_and(continues) => Some(blocks.len() - 1),
            (_, None, Some((only, _)), None) => Some(only),
            (Some(number), None, Some(_), Some(_)) => {
                let name = sources.name(entry.source);
                let what = format!(
                    "{name}: records without a block hash were not paired, as two blocks have number {number}."
                );
                let remedy =
                    "Export the block hash too, or leave out the block that a reorg undid.";
                sources.observer.gap(Gap::new(GapKind::InDoubt, what, remedy).in_file(name));
                None
            }
            _ => None,
        };
        entry.join(known.unwrap_or(blocks.len()), blocks);
    }
}

/// Gives receipts that name no block to a header with their root, and returns the others.
fn place_by_root(
    anonymous: Vec<Entry>,
    entries: &mut Vec<Entry>,
    blocks: &mut Vec<Outline>,
) -> Vec<Entry> {
    let roots = anonymous.iter().filter_map(|entry| Some((entry.root?, Vec::new())));
    let mut by_root: HashMap<Hash, Vec<usize>> = roots.collect();
    for entry in &*entries {
        if let Some(places) = entry.root.and_then(|root| by_root.get_mut(&root)) {
            places.push(entry.block);
        }
    }
    // An empty list is rather one of logs, unless receipts are being given for the other blocks too.
    let awaits_receipts = anonymous.iter().any(|entry| entry.content != Content::NoReceipts)
        || blocks.iter().any(|block| block.has_receipts)
        || by_root.values().map(Vec::len).sum::<usize>() >= blocks.len();
    let empty = receipts_root(&[], &[], StatusOrRoot::Status);
    for (root, places) in &mut by_root {
        places.retain(|&at| *root != empty || (awaits_receipts && !blocks[at].has_receipts));
        // Small blocks often share a root. Those that still lack receipts are taken first.
        places.sort_unstable_by_key(|&at| std::cmp::Reverse((blocks[at].has_logs(), at)));
        places.dedup();
    }
    let mut unplaced = Vec::new();
    for mut entry in anonymous {
        match entry.root.and_then(|root| by_root.get_mut(&root)).filter(|places| !places.is_empty())
        {
            Some(places) => {
                entry.join(places[places.len() - 1], blocks);
                places.truncate((places.len() - 1).max(1));
                entries.push(entry);
            }
            None => unplaced.push(entry),
        }
    }
    unplaced
}

/// One header and one list can only be meant for each other. Other lists stay by themselves.
/// Returns whether an empty one was left over.
fn place_the_rest(
    unplaced: Vec<Entry>,
    entries: &mut Vec<Entry>,
    blocks: &mut Vec<Outline>,
    sources: &Sources<Format>,
) -> bool {
    let is_pair = unplaced.len() == 1 && matches!(&blocks[..], [only] if !only.has_logs());
    let mut has_empty = false;
    for mut entry in unplaced {
        let (source, is_empty) = (sources.name(entry.source), entry.content == Content::NoReceipts);
        let note = |text: &str| sources.observer.note(&format!("{source}{text}"));
        if is_pair {
            note(" names no block, so it was paired with the only header");
            // It may be the answer to eth_getLogs, and then says nothing about receipts.
            entry.content = if is_empty { Content::NoLogs } else { entry.content };
        } else if is_empty {
            note(": an empty list that fits no block's receipts was taken for a list of no logs");
            has_empty = true;
            continue;
        } else {
            let what = format!("{source}: receipts or logs name no block and fit no header");
            // Without any header, they can only stand for themselves.
            match blocks.iter().any(|block| block.has_header) {
                true => sources.observer.gap(
                    Gap::new(
                        GapKind::InDoubt,
                        what + ".",
                        "Add their header, or fetch them again.",
                    )
                    .in_file(source),
                ),
                false => sources.observer.note(&what),
            }
        }
        entry.join(if is_pair { 0 } else { blocks.len() }, blocks);
        entries.push(entry);
    }
    has_empty
}
