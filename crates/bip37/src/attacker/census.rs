//! The counts of a scan: how many candidates were tested, and how many matched in each way.

use std::ops::AddAssign;

/// How a candidate matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Evidence {
    /// Both its key and its hash match: it passes the pair test.
    KeyAndHash,
    /// Its hash matches, and its key is not public.
    Hash,
    /// Its hash matches and its public key does not: it fails the pair test.
    HashButNotKey,
    /// It is a bare key that matches while its hash does not.
    Key,
}

impl Evidence {
    /// Every kind of evidence.
    pub const ALL: &[Self] = &[Self::KeyAndHash, Self::Hash, Self::HashButNotKey, Self::Key];
}

/// What a scan tested and found. Censuses of parts of a scan add up to the whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    pub(super) with_key: u64,
    pub(super) alone: u64,
    matches: [u64; Evidence::ALL.len()],
}

impl Census {
    /// Counts tests made elsewhere, as by a bulk scan: of a hash whose key is public, and of an
    /// element alone. A bare key gets both.
    pub fn add_tested(&mut self, with_key: u64, alone: u64) {
        self.with_key = self.with_key.saturating_add(with_key);
        self.alone = self.alone.saturating_add(alone);
    }

    /// Counts matches among the tested candidates.
    pub fn add_matches(&mut self, evidence: Evidence, count: u64) {
        self.matches[evidence as usize] = self.matches(evidence).saturating_add(count);
    }

    /// The matches with this evidence.
    pub fn matches(&self, evidence: Evidence) -> u64 {
        self.matches[evidence as usize]
    }

    /// All matches.
    pub fn total_matches(&self) -> u64 {
        self.matches.iter().copied().fold(0, u64::saturating_add)
    }

    /// The same tests, with the matches of `subset` taken out.
    #[must_use]
    pub fn without_matches_of(mut self, subset: &Self) -> Self {
        for (count, taken) in self.matches.iter_mut().zip(subset.matches) {
            *count = count.saturating_sub(taken);
        }
        self
    }

    /// Matches of a single element, to which no pair test applies.
    pub(super) fn lone_matches(&self) -> u64 {
        self.matches(Evidence::Hash).saturating_add(self.matches(Evidence::Key))
    }
}

impl AddAssign for Census {
    fn add_assign(&mut self, other: Self) {
        self.add_tested(other.with_key, other.alone);
        for &evidence in Evidence::ALL {
            self.add_matches(evidence, other.matches(evidence));
        }
    }
}
