//! Which of a server's filters hold each part of a candidate.

use filterlab_bip37::Filter;
use filterlab_bip37::attacker::{Candidate, CandidateKind, Evidence};

/// A choice among the filters that a server holds, as one bit for each. So a server can hold 32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::leak) struct FilterSet(u32);

impl FilterSet {
    pub(in crate::leak) const ALL: Self = Self(u32::MAX);
    pub(in crate::leak) const FIRST: Self = Self(1);

    pub(in crate::leak) fn only(filter: usize) -> Self {
        Self(1 << filter)
    }

    /// All filters that came before this one.
    pub(in crate::leak) fn before(filter: usize) -> Self {
        Self((1 << filter) - 1)
    }

    /// This filter and all later ones.
    pub(in crate::leak) fn from(filter: usize) -> Self {
        Self(u32::MAX << filter)
    }

    pub(in crate::leak) fn count(self) -> u64 {
        self.0.count_ones().into()
    }

    /// Those of `filters` that hold an element.
    pub(super) fn holding(filters: &[Filter], element: &[u8]) -> Self {
        Self(filters.iter().rfold(0, |set, filter| set << 1 | u32::from(filter.contains(element))))
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn first(self) -> Option<usize> {
        (self.0 != 0).then(|| self.0.trailing_zeros() as usize)
    }

    pub(super) fn of(self, filters: &[Filter]) -> impl Iterator<Item = &Filter> {
        (0..).zip(filters).filter(move |(at, _)| self.0 >> at & 1 == 1).map(|(_, filter)| filter)
    }

    fn includes(self, other: Self) -> bool {
        self.and(other) == other
    }
}

/// All that the filters say of one candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pattern {
    /// The filters that hold its hash.
    hash_in: FilterSet,
    /// The filters that hold its public key. `None` if the key is not known.
    key_in: Option<FilterSet>,
    /// Whether the chain shows the key by itself, so that a wallet could hold it without its hash.
    is_bare_key: bool,
    /// The filters that hold a decoy's coin. A decoy has one made-up coin in place of a history.
    pub(super) coin_in: FilterSet,
}

impl Pattern {
    pub(super) fn of(
        filters: &[Filter],
        hash: &[u8],
        key: Option<&[u8]>,
        is_bare_key: bool,
    ) -> Self {
        let holding = |element| FilterSet::holding(filters, element);
        Self {
            hash_in: holding(hash),
            key_in: key.map(holding),
            is_bare_key,
            coin_in: FilterSet(0),
        }
    }

    pub(super) fn of_candidate(filters: &[Filter], one: &Candidate) -> Self {
        Self::of(filters, one.hash(), one.key(), one.kind() == CandidateKind::BareKey)
    }

    /// The filters that it matches in some way.
    pub(super) fn matched(self) -> FilterSet {
        self.hash_in.or(self.key_in.filter(|_| self.is_bare_key).unwrap_or_default())
    }

    /// How it matches all of these filters, if it does.
    pub(super) fn evidence(self, filters: FilterSet) -> Option<Evidence> {
        match (self.hash_in.includes(filters), self.key_in.map(|set| set.includes(filters))) {
            (true, None) => Some(Evidence::Hash),
            (true, Some(true)) => Some(Evidence::KeyAndHash),
            (true, Some(false)) => Some(Evidence::HashButNotKey),
            (false, Some(true)) if self.is_bare_key => Some(Evidence::Key),
            (false, _) => None,
        }
    }
}
