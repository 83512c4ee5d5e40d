//! What one server has seen of a client, set against the chain.

use std::collections::HashMap;

use crate::leak::client::Defence;
use crate::leak::world::{ScriptId, Window};

/// The blocks that one server was asked for, up to some time, and what follows from them directly.
/// It is all that the BIP158 attacker is given.
pub(in crate::leak) struct ServerView<'a> {
    /// The public chain up to that time.
    pub(super) window: &'a Window<'a>,
    /// How the client fetches, which the server is taken to know.
    pub(super) defence: Defence,
    /// The blocks that it was asked for, ascending. Each is a position in the input and not a height,
    /// and an audit's input may have gaps.
    pub(super) blocks: &'a [usize],
    /// For each block, the number of the fetch that asked for it. A range is one fetch.
    pub(super) fetch_of: Vec<Option<u32>>,
    /// The number of fetches.
    pub(super) fetches: usize,
    /// The scripts of the seen blocks, each once.
    scripts: Vec<ScriptId>,
    /// For each script, how many seen blocks hold it. Clearing this list is much of an attack's
    /// time, so it has only one byte for each script.
    seen_in: Vec<u8>,
    /// The rest of each count that does not fit in a byte.
    seen_in_more: HashMap<ScriptId, u32>,
}

/// How many blocks hold one script, by whether the server was asked for them.
#[derive(Clone, Copy)]
pub(super) struct BlockCounts {
    pub(super) seen: u32,
    pub(super) unseen: u32,
}

impl<'a> ServerView<'a> {
    /// `seen` is ascending. Any of it past the window has yet to happen.
    pub(in crate::leak) fn new(window: &'a Window, seen: &'a [usize], defence: Defence) -> Self {
        let blocks = &seen[..seen.partition_point(|&block| block < window.blocks)];
        let mut fetch_of = vec![None; window.blocks];
        let (mut seen_in, mut seen_in_more) =
            (vec![0; window.scripts.appearances.len()], HashMap::new());
        let runs = blocks.chunk_by(|a, b| a + 1 == *b);
        let length = defence.range_blocks.min(window.blocks as u64) as usize;
        let (mut fetches, mut scripts) = (0, Vec::new());
        for fetch in runs.flat_map(|run| run.chunks(length)) {
            for &block in fetch {
                fetch_of[block] = Some(fetches as u32);
                for &id in &window.graph.blocks[block].scripts {
                    scripts.extend((seen_in[id as usize] == 0).then_some(id));
                    match &mut seen_in[id as usize] {
                        &mut u8::MAX => *seen_in_more.entry(id).or_default() += 1,
                        count => *count += 1,
                    }
                }
            }
            fetches += 1;
        }
        Self { window, defence, blocks, fetch_of, fetches, scripts, seen_in, seen_in_more }
    }

    /// The share `q` of all blocks that the server was asked for.
    pub(super) fn share(&self) -> f64 {
        self.blocks.len() as f64 / self.window.blocks as f64
    }

    /// The chance `a` that the server is asked for a block that the wallet needs.
    pub(super) fn own_chance(&self) -> f64 {
        self.defence.peers_asked as f64 / self.defence.peers as f64
    }

    /// An estimate of the fetches, from all peers, that were not decoys.
    pub(super) fn needed_fetches(&self) -> f64 {
        self.fetches as f64 / self.own_chance() / (1.0 + self.defence.decoy_fetches as f64)
    }

    /// The weight `w = a / q`: how much likelier a fetch is if the wallet needs it. `explained`
    /// fetches are left out of `q`, as something else accounts for them.
    pub(super) fn seen_weight(&self, explained: usize) -> f64 {
        let places = self.fetches as f64 / self.share() - explained as f64;
        (self.own_chance() * places / (self.fetches - explained) as f64).max(1.0)
    }

    /// The weight `v = (1 - a) / (1 - q)`: how much likelier it is that a block stays unseen if the
    /// wallet needs it. With one peer, that is 0.
    pub(super) fn unseen_weight(&self) -> f64 {
        ((1.0 - self.own_chance()) / (1.0 - self.share())).min(1.0)
    }

    /// How many seen and unseen blocks hold a script.
    pub(super) fn counts(&self, script: ScriptId) -> BlockCounts {
        let seen = match self.seen_in[script as usize] {
            u8::MAX => u32::from(u8::MAX) + self.seen_in_more.get(&script).unwrap_or(&0),
            seen => seen.into(),
        };
        BlockCounts { seen, unseen: self.window.scripts.appearances[script as usize] - seen }
    }

    /// Whether a script cannot be the wallet's. A client with one peer fetches every block that
    /// holds one of its scripts, so there one unseen block is enough.
    pub(super) fn rules_out(&self, script: ScriptId) -> bool {
        self.defence.peers == 1 && self.counts(script).unseen > 0
    }

    /// The scripts of the seen blocks that are not ruled out, each with how many of them hold it.
    pub(in crate::leak) fn remaining(&self) -> impl Iterator<Item = (ScriptId, u32)> {
        self.scripts
            .iter()
            .filter(|&&script| !self.rules_out(script))
            .map(|&script| (script, self.counts(script).seen))
    }
}
