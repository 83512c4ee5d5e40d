//! What one server has seen of a client, set against the chain.

use std::collections::HashMap;

use crate::leak::client::Defence;
use crate::leak::world::{ScriptId, Window};

/// The blocks that a server was asked for, up to some time, with what follows from them directly.
pub(in crate::leak) struct ServerView<'a> {
    pub(super) window: &'a Window<'a>,
    pub(super) defence: Defence,
    /// The blocks that it was asked for, ascending.
    pub(super) blocks: &'a [usize],
    /// For each block, the number of the fetch that asked for it. A range is one fetch.
    pub(super) fetch_of: Vec<Option<u32>>,
    pub(super) fetches: usize,
    /// The scripts of those blocks, each once.
    scripts: Vec<ScriptId>,
    /// For each script, how many of those blocks hold it. Clearing this is much of an attack's time, so it has one
    /// byte for each, and what does not fit is kept apart.
    seen_in: Vec<u8>,
    seen_in_more: HashMap<ScriptId, u32>,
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

    /// The share of all blocks that the server was asked for.
    pub(super) fn share(&self) -> f64 {
        self.blocks.len() as f64 / self.window.blocks as f64
    }

    /// The chance that the server is asked for a block that the wallet needs.
    pub(super) fn own_chance(&self) -> f64 {
        self.defence.peers_asked as f64 / self.defence.peers as f64
    }

    /// An estimate of the fetches, from all peers, that were not decoys.
    pub(super) fn needed_fetches(&self) -> f64 {
        self.fetches as f64 / self.own_chance() / (1.0 + self.defence.decoy_fetches as f64)
    }

    /// How much likelier a fetch is if the wallet needs it, once `explained` others are accounted for.
    pub(super) fn seen_weight(&self, explained: usize) -> f64 {
        let places = self.fetches as f64 / self.share() - explained as f64;
        (self.own_chance() * places / (self.fetches - explained) as f64).max(1.0)
    }

    /// How much likelier an unseen block is if the wallet needs it. With one peer, that is 0.
    pub(super) fn unseen_weight(&self) -> f64 {
        ((1.0 - self.own_chance()) / (1.0 - self.share())).min(1.0)
    }

    /// The seen and the unseen blocks that hold a script.
    pub(super) fn counts(&self, script: ScriptId) -> (u32, u32) {
        let seen = match self.seen_in[script as usize] {
            u8::MAX => u32::from(u8::MAX) + self.seen_in_more.get(&script).unwrap_or(&0),
            seen => seen.into(),
        };
        (seen, self.window.scripts.appearances[script as usize] - seen)
    }

    /// A client with one peer fetches every block that holds one of its scripts.
    pub(super) fn rules_out(&self, script: ScriptId) -> bool {
        self.defence.peers == 1 && self.counts(script).1 > 0
    }

    /// The scripts of the seen blocks that are not ruled out, each with how many of them hold it.
    pub(in crate::leak) fn remaining(&self) -> impl Iterator<Item = (ScriptId, u32)> {
        self.scripts
            .iter()
            .filter(|&&script| !self.rules_out(script))
            .map(|&script| (script, self.counts(script).0))
    }
}
