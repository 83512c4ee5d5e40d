//! Finds the blocks of a node's files from their headers, and puts them in the chain's order.

use std::collections::{HashMap, HashSet};

use bitcoin::BlockHash;

use super::file::{DataFile, FRAME_BYTES, Span};
use crate::bitcoin::links::{self, Link, Position};
use crate::bitcoin::raw::Opening;
use filterlab_chain::bitcoin::{BLOCK_BYTES, network_of_magic};
use filterlab_chain::{Cause, Gap, GapKind, Observer, Place, ReadError};

/// One block in a file.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub(super) link: Link,
    pub(super) file: usize,
    pub(super) span: Span,
    pub(super) transactions: u64,
    work: f64,
}

/// Where each block of the best chain lies in a node's files.
#[derive(Default)]
pub(super) struct Index {
    /// Each file with its magic number.
    pub(super) files: Vec<(DataFile, [u8; 4])>,
    /// The best chain, by network and height.
    pub(super) chain: Vec<Stored>,
    /// The blocks of each parent that has more than one, stale ones included.
    pub(super) forks: HashMap<BlockHash, Vec<Stored>>,
}

impl Index {
    pub(super) fn new(
        files: impl Iterator<Item = Result<DataFile, ReadError>>,
        observer: &dyn Observer,
    ) -> Result<Self, ReadError> {
        let (mut index, mut stored) = (Self::default(), Vec::new());
        for file in files {
            index.add(file?, &mut stored, observer)?;
        }
        let (found, mut seen) = (stored.len(), HashSet::new());
        stored.retain(|block| seen.insert(block.link.hash));
        links::note_repeats(found - stored.len(), observer);
        index.choose_chain(&stored);
        if index.chain.len() < stored.len() {
            let stale = stored.len() - index.chain.len();
            observer.note(&format!("stale blocks left out, as off the best chain: {stale}"));
        }
        if let Some(gap) = stored.last().and_then(|newest| index.doubt_about(newest)) {
            observer.gap(gap);
        }
        Ok(index)
    }

    /// A node stores the blocks that extend its chain. If the newest is off the chain of most work,
    /// the node may hold that chain invalid, which only its own index records.
    fn doubt_about(&self, newest: &Stored) -> Option<Gap> {
        let (hash, name) = (newest.link.hash, self.files[newest.file].0.source.name());
        self.chain.iter().all(|block| block.link.hash != hash).then(|| {
            let what = format!(
                "The last block in {name}, {hash}, is off the chain of most work, which was read. \
                 The node may have rejected that chain."
            );
            let remedy = "Take the blocks from the running node, or wait for its next block.";
            Gap::new(GapKind::InDoubt, what, remedy).in_file(name)
        })
    }

    fn add(
        &mut self,
        file: DataFile,
        stored: &mut Vec<Stored>,
        observer: &dyn Observer,
    ) -> Result<(), ReadError> {
        let start = file.read(Span { offset: 0, length: FRAME_BYTES + Opening::BYTES })?;
        let Some(magic) = magic_of(&start) else {
            let fault = "no block where the file starts; if it is XORed, as Bitcoin Core 28 and \
                         later write it, the node's xor.dat belongs in the same folder";
            return Err(file.source.error(Place::WholeFile, Cause::Malformed(fault.into())));
        };
        let damage = file.each_record(magic, (Opening::BYTES, 0), |span, start| {
            let opening = Opening::parse(start).filter(|_| span.length <= BLOCK_BYTES);
            let Some(Opening { header, transactions, height }) = opening else { return false };
            let (hash, parent) = (header.block_hash(), header.prev_blockhash);
            let link = Link { hash, parent, height, network: network_of_magic(&magic) };
            let work = header.target().to_work().log2().exp2();
            stored.push(Stored { link, file: self.files.len(), span, transactions, work });
            true
        })?;
        if let Some(offset) = damage.cut_record {
            return Err(file.source.error(Place::Byte(offset), Cause::Truncated("a block")));
        }
        if let Some(offset) = damage.first_stray {
            let (name, bytes) = (file.source.name(), damage.stray_bytes);
            let what = format!(
                "{name}, byte {offset}: skipped bytes that belong to no block: {bytes}. A damaged \
                 block leaves such bytes, and so does a crash."
            );
            observer.gap(Gap::new(GapKind::UnreadRecords, what, super::RECOPY).in_file(name));
        }
        observer.advance(file.source.stored_bytes());
        self.files.push((file, magic));
        Ok(())
    }

    fn choose_chain(&mut self, stored: &[Stored]) {
        let positions = links::arrange(&stored.iter().map(|block| block.link).collect::<Vec<_>>());
        let best = on_best_chain(stored, &positions);
        let mut first_child = HashMap::new();
        for &Position { index, height, .. } in &positions {
            let block = stored[index];
            let first = *first_child.entry(block.link.parent).or_insert(index);
            if first != index {
                self.forks.entry(block.link.parent).or_insert(vec![stored[first]]).push(block);
            }
            if best[index] {
                self.chain.push(Stored { link: Link { height, ..block.link }, ..block });
            }
        }
        self.chain.sort_by_key(|block| (block.link.network, block.link.height.unwrap_or(u64::MAX)));
    }
}

/// The magic number of a file that starts with a block. Each custom signet has its own.
pub(super) fn magic_of(start: &[u8]) -> Option<[u8; 4]> {
    Opening::parse(start.get(FRAME_BYTES..)?).and(start.first_chunk().copied())
}

/// Whether each block leads to the tip of most work in its tree. The files cannot tell which of
/// two equal tips the node follows, so both count.
fn on_best_chain(stored: &[Stored], positions: &[Position]) -> Vec<bool> {
    let (mut work, mut most) = (vec![0.0; stored.len()], vec![0.0; stored.len()]);
    for &Position { index, parent, root, .. } in positions {
        work[index] = stored[index].work + parent.map_or(0.0, |parent| work[parent]);
        most[root] = work[index].max(most[root]);
    }
    let mut best = vec![false; stored.len()];
    for &Position { index, parent, root, .. } in positions.iter().rev() {
        best[index] |= work[index] == most[root];
        if let Some(parent) = parent {
            best[parent] |= best[index];
        }
    }
    best
}
