//! What a client can do to blur its fetches. A server is taken to know which it does.

use filterlab_experiment::Generator;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::Serialize;

/// How a BIP158 wallet fetches the blocks that match, which decides how much one server sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Defence {
    /// The peers that the wallet has. The server is one of them.
    pub peers: u64,
    /// Each fetch goes to so many of those, drawn at random.
    pub peers_asked: u64,
    /// A fetch is of this many blocks, from a multiple of that number.
    pub range_blocks: u64,
    /// Random fetches for each one that a filter called for.
    pub decoy_fetches: u64,
}

/// The blocks that a client fetches under some defence. Both lists are ascending.
pub(in crate::leak) struct FetchedBlocks {
    /// Those that it asks any of its peers for.
    pub(in crate::leak) all: Vec<usize>,
    /// Those that it asks the attacking server for.
    pub(in crate::leak) seen: Vec<usize>,
}

impl Defence {
    /// The wallet asks one peer for just the blocks that match.
    pub const NONE: Self = Self { decoy_fetches: 0, peers: 1, peers_asked: 1, range_blocks: 1 };

    pub const fn decoys(decoy_fetches: u64) -> Self {
        Self { decoy_fetches, ..Self::NONE }
    }

    pub const fn peers(peers: u64) -> Self {
        Self { peers, ..Self::NONE }
    }

    pub const fn ranges(range_blocks: u64) -> Self {
        Self { range_blocks, ..Self::NONE }
    }

    /// Whether a server that was asked for `seen` blocks must take the client to fetch them all.
    pub fn implies_every_block(self, seen: u64, blocks: u64) -> bool {
        seen.saturating_mul(self.peers) >= blocks.saturating_mul(self.peers_asked)
    }

    /// Whether two runs of one wallet may show the server different blocks.
    pub(in crate::leak) fn is_random(self) -> bool {
        self.peers > 1 || self.decoy_fetches > 0
    }

    /// Works out what the client fetches, if the filters of these `matched` blocks match among so
    /// many `blocks`.
    pub(in crate::leak) fn apply(
        self,
        matched: &[usize],
        blocks: usize,
        generator: &mut Generator,
    ) -> FetchedBlocks {
        let length = self.range_blocks.min(blocks as u64) as usize;
        let mut fetches: Vec<usize> = matched.iter().map(|block| block / length).collect();
        fetches.dedup();
        let others: Vec<usize> =
            (0..blocks.div_ceil(length)).filter(|at| fetches.binary_search(at).is_err()).collect();
        let decoys =
            (fetches.len() as u64).saturating_mul(self.decoy_fetches).min(others.len() as u64);
        fetches.extend(others.sample(generator, decoys as usize));
        fetches.sort_unstable();
        let blocks_of = |&fetch: &usize| fetch * length..blocks.min((fetch + 1) * length);
        let seen =
            fetches.iter().filter(|_| generator.random_range(0..self.peers) < self.peers_asked);
        FetchedBlocks {
            all: fetches.iter().flat_map(blocks_of).collect(),
            seen: seen.flat_map(blocks_of).collect(),
        }
    }
}
