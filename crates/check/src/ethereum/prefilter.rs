//! Whether it pays to prefilter: to test each header's bloom first, and ask a node only for the
//! logs of the blocks that say "maybe".
//!
//! A bloom with a share `f` of its bits set rules out one absent contract with chance `1 - f³`, and
//! a list of `n` with chance `(1 - f³)ⁿ`. The sum of that over the blocks is the number of requests
//! that such a list would save. It falls as `n` grows, so bisection finds where it stops paying.

use std::collections::BTreeMap;

use filterlab_logs_bloom::Bloom;
use serde::Serialize;

/// Prefiltering is said to pay while it saves at least this share of the requests. The figure is
/// our own choice of the least that is worth the extra step, and the output states it.
pub const WORTHWHILE: f64 = 0.1;
/// Where the bisection gives up. It is our own choice, far beyond any list that a client watches.
const LONGEST_LIST: u64 = 1 << 32;

/// What prefiltering saves a client that has the headers, and makes one request for each block that
/// it cannot rule out.
#[derive(Debug, Serialize)]
pub struct Prefilter {
    /// How many contracts the query names.
    pub addresses: u64,
    /// The requests of a client that does not prefilter: one for each block.
    pub requests_without: u64,
    pub requests_saved: u64,
    pub share_saved: f64,
    pub pays: bool,
    /// The shortest list that would not pay, derived from the blooms' fill for contracts that are
    /// in none of the blocks. `None` if enough blocks are ruled out whatever the list.
    pub stops_paying_at: Option<u64>,
}

/// How a header's answer depends on the list of addresses that is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ListEffect {
    /// The query's topics rule the block out, whatever the list.
    AlwaysNo,
    /// The bloom cannot be trusted, so no list rules the block out.
    AlwaysMaybe,
    /// The list decides, in a bloom with this many bits set.
    BitsSet(u64),
}

/// The headers so far, counted by how a list of addresses would fare against each.
#[derive(Default)]
pub struct HeaderCounts {
    counts: BTreeMap<ListEffect, u64>,
    /// How many of them said "no" to the user's own query.
    ruled_out: u64,
}

impl HeaderCounts {
    pub(super) fn add(&mut self, list_effect: ListEffect, is_ruled_out: bool) {
        *self.counts.entry(list_effect).or_default() += 1;
        self.ruled_out += u64::from(is_ruled_out);
    }

    pub(super) fn finish(self, addresses: u64) -> Option<Prefilter> {
        let blocks =
            Some(self.counts.values().sum::<u64>()).filter(|&all| all > 0 && addresses > 0)?;
        let pays_for = |list: u64| {
            let saved = self.counts.iter().map(|(list_effect, &count)| {
                count as f64
                    * match *list_effect {
                        ListEffect::AlwaysNo => 1.0,
                        ListEffect::AlwaysMaybe => 0.0,
                        ListEffect::BitsSet(bits) => (1.0
                            - (bits as f64 / Bloom::BITS as f64).powi(Bloom::HASHES as i32))
                        .powf(list as f64),
                    }
            });
            saved.sum::<f64>() >= WORTHWHILE * blocks as f64
        };
        let (mut pays, mut fails) = (0, LONGEST_LIST);
        while fails - pays > 1 {
            let middle = pays.midpoint(fails);
            *(if pays_for(middle) { &mut pays } else { &mut fails }) = middle;
        }
        let share_saved = self.ruled_out as f64 / blocks as f64;
        Some(Prefilter {
            addresses,
            requests_without: blocks,
            requests_saved: self.ruled_out,
            share_saved,
            pays: share_saved >= WORTHWHILE,
            stops_paying_at: (fails < LONGEST_LIST).then_some(fails),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(effects: &[ListEffect]) -> Option<u64> {
        let mut headers = HeaderCounts::default();
        effects.iter().for_each(|&list_effect| headers.add(list_effect, false));
        headers.finish(1).unwrap().stops_paying_at
    }

    #[test]
    fn the_limit_follows_the_fill() {
        // Half full, a contract passes 1 time in 8, and ln(0.1) / ln(7/8) is 17.2.
        assert_eq!(limit(&[ListEffect::BitsSet(1024)]), Some(18));
        assert_eq!(limit(&[ListEffect::BitsSet(2048), ListEffect::AlwaysMaybe]), Some(1));
        assert_eq!(limit(&[ListEffect::BitsSet(2048), ListEffect::BitsSet(0)]), None);
    }
}
