//! A wallet as its file describes it, before any range of addresses is chosen.

use std::ops::Range;

use bitcoin::Network;
use serde::Serialize;

use super::WatchedScript;
use crate::ReadError;

/// Scripts in one wallet, counted before any is derived.
pub const MAX_SCRIPTS: usize = 2_000_000;

/// What a wallet's file says to look for.
#[derive(Default)]
pub struct Watchlist {
    /// In the file's order.
    pub entries: Vec<Watched>,
    /// The network that the first address or extended key is spelled for.
    pub network: Option<Network>,
    /// The highest index that the file says the wallet has reached.
    pub reached: u32,
    /// The gap limit that the file says the wallet uses, or 0.
    pub gap_limit: u32,
}

/// One entry of a watchlist: a single script, or a sequence of them that is derived on demand.
pub enum Watched {
    Script(WatchedScript),
    Branch(Branch),
}

/// One path of a ranged descriptor.
pub struct Branch {
    pub descriptor: String,
    /// `None` if the file names it.
    pub implied: Option<Implied>,
    pub derive: Box<Derive>,
}

/// Gives the scripts of a branch at these indices.
pub type Derive = dyn Fn(Range<u32>) -> Result<Vec<WatchedScript>, ReadError> + Send + Sync;

/// Why a branch is watched although the file does not name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Implied {
    /// The file has `/0/*` without `/1/*`, or the reverse, or `/*` on the account's keys.
    OtherBranch,
    /// The file's descriptor ends at the account's keys.
    Account,
    /// The file has a `ypub`, and LND sends the change of such a key to P2WPKH.
    NativeChange,
}

impl Watchlist {
    /// The unused addresses after which a wallet stops looking, as BIP44 sets it.
    pub const USUAL_GAP_LIMIT: u32 = 20;

    pub fn branches(&self) -> impl Iterator<Item = &Branch> {
        self.entries.iter().filter_map(|entry| match entry {
            Watched::Branch(branch) => Some(branch),
            Watched::Script(_) => None,
        })
    }

    /// The scripts that belong to no range.
    pub fn scripts(&self) -> impl Iterator<Item = &WatchedScript> {
        self.entries.iter().filter_map(|entry| match entry {
            Watched::Script(script) => Some(script),
            Watched::Branch(_) => None,
        })
    }

    /// The gap limit to follow: the wallet's own if that is wider, and none if none is `asked` for.
    pub fn gap_to_follow(&self, asked: u32) -> u32 {
        if asked == 0 { 0 } else { asked.max(self.gap_limit) }
    }

    /// How many addresses of each branch are watched before any block is seen: `derive`, or a gap
    /// beyond the index that the wallet has reached if that is more.
    pub fn first_length(&self, derive: u32, gap_limit: u32) -> u32 {
        let gap = self.gap_to_follow(gap_limit);
        derive.max(if gap > 0 { self.reached.saturating_add(gap) } else { 0 }).max(1)
    }

    /// Keeps only the branches that `wanted` accepts.
    pub fn retain_branches(&mut self, wanted: impl Fn(&Branch) -> bool) {
        self.entries.retain(|entry| !matches!(entry, Watched::Branch(branch) if !wanted(branch)));
    }
}
