//! What one run of `verify-provider` leaves for the next: how far the blocks have passed.

use alloy_primitives::B256;
use serde::{Deserialize, Serialize};

use super::window::Window;

/// What tells a state from any other JSON, so that no other file is ever replaced.
const KIND: &str = "filterlab verify-provider state";
/// The version of the file's layout. Later releases must go on reading this one.
const VERSION: u64 = 1;
/// How many hashes are kept each time that the distance from the last block doubles. A reorg then
/// costs about an eighth more blocks than it replaced, and a billion blocks take 230 hashes.
const HASHES_PER_DOUBLING: u64 = 8;

/// How far a provider has passed. Every block from `first` to the last of `passed` was proved, and
/// its logs were served.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    kind: String,
    version: u64,
    chain_id: u64,
    /// The hash of block 0, unless the node has dropped it. Development chains share an id.
    genesis: Option<B256>,
    first: u64,
    /// Some of those blocks, by height, to find where a reorg began.
    passed: Vec<PassedBlock>,
}

/// A block that has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassedBlock {
    pub number: u64,
    pub hash: B256,
}

/// Why a state cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StateError {
    #[error("it is not a state that verify-provider wrote")]
    Foreign,
    #[error("it has version {0}, and this filterlab reads version {VERSION}")]
    Version(u64),
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("it is of chain {ours}, and the provider serves chain {theirs}")]
    OtherChain { ours: u64, theirs: u64 },
    #[error("it is of another chain with the same id, whose first block is not the provider's")]
    OtherGenesis,
    #[error("it begins at block {first}, so it cannot answer for the blocks from {asked}")]
    BeginsLater { first: u64, asked: u64 },
}

impl State {
    /// No more of a file than this is read. The limit is our own, and a state has at most 60 kB.
    pub const MOST_BYTES: u64 = 1 << 20;

    pub fn new(chain_id: u64, genesis: Option<B256>, first: u64) -> Self {
        Self { kind: KIND.into(), version: VERSION, chain_id, genesis, first, passed: Vec::new() }
    }

    pub fn parse(json: &[u8]) -> Result<Self, StateError> {
        #[derive(Deserialize)]
        struct Head {
            version: u64,
        }
        if !json.windows(KIND.len()).any(|part| part == KIND.as_bytes()) {
            return Err(StateError::Foreign);
        }
        let damaged = |error: serde_json::Error| StateError::Damaged(error.to_string());
        match serde_json::from_slice(json).map_err(damaged)? {
            Head { version: VERSION } => {}
            Head { version } => return Err(StateError::Version(version)),
        }
        let state: Self = serde_json::from_slice(json).map_err(damaged)?;
        if state.kind != KIND {
            return Err(StateError::Foreign);
        }
        let is_ordered = state.passed.is_sorted_by(|a, b| a.number < b.number)
            && state.passed.iter().all(|block| (state.first..u64::MAX).contains(&block.number));
        match is_ordered {
            true => Ok(state),
            false => Err(StateError::Damaged("its blocks are out of order".into())),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    pub fn first(&self) -> u64 {
        self.first
    }

    /// Oldest first.
    pub fn passed(&self) -> &[PassedBlock] {
        &self.passed
    }

    pub fn last(&self) -> Option<u64> {
        self.passed.last().map(|last| last.number)
    }

    /// The first block that has not passed.
    pub fn next(&self) -> u64 {
        self.last().map_or(self.first, |last| last.saturating_add(1))
    }

    /// Refuses a provider that serves another chain than the state's.
    pub fn confirm_chain(&self, chain_id: u64, genesis: Option<B256>) -> Result<(), StateError> {
        if chain_id != self.chain_id {
            return Err(StateError::OtherChain { ours: self.chain_id, theirs: chain_id });
        }
        let differs = self.genesis.zip(genesis).is_some_and(|(ours, theirs)| ours != theirs);
        if differs { Err(StateError::OtherGenesis) } else { Ok(()) }
    }

    /// Forgets all but this many of [`Self::passed`].
    pub fn rewind(&mut self, kept: usize) {
        self.passed.truncate(kept);
    }

    /// Takes a window in which everything passed, as far as each block is the child of the last.
    /// After a reorg between two windows it takes none, and the next run goes back.
    pub fn advance(&mut self, window: &Window) {
        for block in &window.blocks {
            let is_child = |last: &PassedBlock| block.parent == Some(last.hash.0);
            let follows = block.number == self.next() && self.passed.last().is_none_or(is_child);
            let Some(hash) = block.hash.filter(|_| follows) else { break };
            self.passed.push(PassedBlock { number: block.number, hash });
        }
        self.thin();
    }

    /// Keeps the heights that are multiples of a power of two, which grows with their age.
    fn thin(&mut self) {
        let last = self.last().unwrap_or_default();
        self.passed.retain(|block| {
            let spacing = ((last - block.number) / HASHES_PER_DOUBLING).max(1).ilog2();
            block.number.trailing_zeros() >= spacing
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_only_mentions_a_state_is_none() {
        let ours = State::new(1, None, 0).to_json();
        assert!(State::parse(ours.as_bytes()).is_ok());
        let other = ours.replace(KIND, &format!(r#"a note", "about": "{KIND}"#));
        assert!(matches!(State::parse(other.as_bytes()), Err(StateError::Foreign)), "{other}");
    }

    #[test]
    fn few_hashes_are_kept_and_a_reorg_of_any_depth_finds_one_close_behind() {
        let mut state = State::new(1, None, 0);
        for number in 0..20_000 {
            state.passed.push(PassedBlock { number, hash: B256::ZERO });
            if number % 37 == 19 {
                state.thin();
            }
        }
        state.thin();
        assert!(state.passed.len() < 110 && state.last() == Some(19_999));
        for pair in state.passed.windows(2) {
            let (extra, depth) = (pair[1].number - pair[0].number - 1, 20_000 - pair[1].number);
            assert!(extra * 7 <= depth, "{pair:?}");
        }
    }
}
