//! Gives claims their heights, which a `cfheaders` message does not state.

use std::collections::HashMap;

use bitcoin::BlockHash;
use bitcoin::hashes::Hash;
use filterlab_chain::bitcoin::{CHECKPOINT_INTERVAL, Claim, Claims};

use crate::bip158::Error;

/// What is known of heights beside the claims themselves.
pub struct Anchors<'a> {
    /// Looks a block up in the user's `--headers`.
    pub height_of: &'a dyn Fn(BlockHash) -> Option<u64>,
    /// The user's `--stop-height`. It is given to the last claim of the last run that nothing else
    /// places.
    pub stop_height: Option<u64>,
}

/// Gives each run of claims the height at which one of its own blocks or headers is known to be.
/// Placing one run may place another, so this repeats until nothing changes.
///
/// Returns a sentence for each message that has the wrong number of entries for its stop block.
pub(super) fn place(runs: &mut [Claims], anchors: &Anchors) -> Result<Vec<String>, Error> {
    let mut known = KnownHeights { anchors, heights: HashMap::new() };
    runs.iter().for_each(|run| known.learn(run));
    let mut stop_height = anchors.stop_height;
    loop {
        let mut placed = false;
        for run in runs.iter_mut().filter(|run| run.first_height.is_none()) {
            run.first_height = known.first_height(run);
            placed |= run.first_height.is_some();
            known.learn(run);
        }
        let is_adrift = |run: &&mut Claims| run.first_height.is_none() && run.claims.len() > 1;
        match runs.iter_mut().rfind(is_adrift) {
            _ if placed => {}
            Some(run) => {
                let before = run.claims.len() as u64 - 1;
                let first = stop_height.take().and_then(|stop| stop.checked_sub(before));
                run.first_height = Some(first.ok_or_else(|| Error::NoHeight(run.source.clone()))?);
                known.learn(run);
            }
            None => return Ok(runs.iter().filter_map(|run| known.miscount(run)).collect()),
        }
    }
}

/// The heights that the runs placed so far have revealed.
struct KnownHeights<'a> {
    anchors: &'a Anchors<'a>,
    /// The keys are both block hashes and filter headers.
    heights: HashMap<[u8; 32], u64>,
}

impl KnownHeights<'_> {
    fn learn(&mut self, run: &Claims) {
        let Some(first) = run.first_height else { return };
        for (at, Claim { block, header, .. }) in (0..).zip(&run.claims) {
            let digests = [block.map(Hash::to_byte_array), header.map(Hash::to_byte_array)];
            for digest in digests.into_iter().flatten() {
                self.heights.entry(digest).or_insert(first.saturating_add(at * run.step));
            }
        }
    }

    fn of_block(&self, block: BlockHash) -> Option<u64> {
        (self.anchors.height_of)(block).or_else(|| self.heights.get(block.as_byte_array()).copied())
    }

    /// A block's height is surer than a header's, which is only another claim.
    fn first_height(&self, run: &Claims) -> Option<u64> {
        let from = |height_of: &dyn Fn(&Claim) -> Option<u64>| {
            (0..).zip(&run.claims).find_map(|(at, claim)| height_of(claim)?.checked_sub(at))
        };
        from(&|claim| self.of_block(claim.block?))
            .or_else(|| from(&|claim| self.heights.get(claim.header?.as_byte_array()).copied()))
    }

    fn miscount(&self, run: &Claims) -> Option<String> {
        let (stop, count) = (self.of_block(run.stop?)?, run.claims.len() as u64);
        let fits = match run.step {
            CHECKPOINT_INTERVAL => count == stop / CHECKPOINT_INTERVAL,
            _ => run.first_height?.checked_add(count - 1) == Some(stop),
        };
        let source = &run.source;
        (!fits).then(|| {
            format!("{source} has too few or too many entries for its stop block, {stop}.")
        })
    }
}
