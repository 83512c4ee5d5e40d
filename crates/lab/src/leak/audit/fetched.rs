//! A client's own list of fetches, set against the blocks at hand.

use std::collections::HashSet;

use filterlab_chain::{FetchedBlock, Gap, GapKind, Observer};
use serde::Serialize;

use crate::Error;

/// A message about missing blocks names at most so many of them, so that it stays readable.
const NAMED: usize = 10;

/// How much of a client's list the input holds.
#[derive(Debug, Serialize)]
pub struct Fetches {
    pub block_count: u64,
    /// Those of the blocks that the client fetched.
    pub fetched_blocks: u64,
    /// Listed blocks that the input lacks, and that the attacker therefore could not use.
    pub missing_blocks: Vec<String>,
}

/// The positions of the listed blocks among `blocks`, each of which is a height and a hash.
pub(super) fn locate(
    listed: &[FetchedBlock],
    blocks: impl Iterator<Item = (Option<u64>, Option<[u8; 32]>)>,
    observer: &dyn Observer,
) -> Result<(Vec<usize>, Fetches), Error> {
    let wanted: HashSet<_> = listed.iter().collect();
    let (mut found, mut positions, mut block_count) = (HashSet::new(), Vec::new(), 0);
    for (at, (height, hash)) in blocks.enumerate() {
        block_count += 1;
        let names = [height.map(FetchedBlock::Height), hash.map(FetchedBlock::Hash)];
        for name in names.into_iter().flatten().filter(|name| wanted.contains(name)) {
            if !found.insert(name) {
                return Err(Error::AmbiguousFetch(name));
            }
            positions.push(at);
        }
    }
    positions.dedup();
    if let Some(&first) = listed.first().filter(|_| positions.is_empty()) {
        return Err(Error::NoFetchedBlock(first));
    }
    let missing = listed.iter().filter(|&&block| found.insert(block));
    let missing_blocks = Vec::from_iter(missing.map(ToString::to_string));
    if !missing_blocks.is_empty() {
        let what = format!(
            "The input lacks {} of the fetched blocks ({}{}), so a server would know more than this.",
            missing_blocks.len(),
            missing_blocks[..missing_blocks.len().min(NAMED)].join(", "),
            if missing_blocks.len() > NAMED { " and more" } else { "" },
        );
        observer.gap(Gap::new(
            GapKind::MissingBlocks,
            what,
            "Give every block that the client tested.",
        ));
    }
    let fetches = Fetches { block_count, fetched_blocks: positions.len() as u64, missing_blocks };
    Ok((positions, fetches))
}
