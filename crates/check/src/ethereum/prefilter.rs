//! Whether it pays to test headers before asking a node for each block's logs.

use std::collections::BTreeMap;

use filterlab_logs_bloom::Bloom;
use serde::Serialize;

/// Prefiltering is said to pay while it saves at least this share of the requests.
pub const WORTHWHILE: f64 = 0.1;
const LONGEST_LIST: u64 = 1 << 32;

/// For a client that has the headers, and makes one request for each block that it cannot rule out.
#[derive(Debug, Serialize)]
pub struct Prefilter {
    pub addresses: u64,
    pub requests_without: u64,
    pub requests_saved: u64,
    pub share_saved: f64,
    pub pays: bool,
    /// The shortest list that would not pay, derived from the blooms' fill for contracts that are
    /// in none of the blocks. `None` if enough blocks are ruled out whatever the list.
    pub stops_paying_at: Option<u64>,
}

/// What a list of addresses has to do with a header's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ListEffect {
    AlwaysNo,
    AlwaysMaybe,
    BitsSet(u64),
}

#[derive(Default)]
pub struct HeaderCounts {
    counts: BTreeMap<ListEffect, u64>,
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
