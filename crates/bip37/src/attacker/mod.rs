//! What a server can work out from filters and the public chain, measured offline.
//!
//! Nothing here can be handed a wallet: the inputs are filters and [`Candidate`]s.
//!
//! - The *scan* tests each candidate's hash. It returns the wallet's addresses among false positives.
//! - The *pair test* also tests the candidate's key, where a spend has revealed it. A wallet that
//!   inserts both always passes, and a false positive passes at the square of the filter's rate.
//! - *Intersection* keeps what matches several filters of one wallet, whose rates multiply.
//!
//! ```
//! use filterlab_bip37::Profile;
//! use filterlab_bip37::attacker::{Attacker, Candidate, Census, Evidence};
//!
//! let key = |byte| std::array::from_fn::<u8, 33, _>(|at| if at == 0 { 2 } else { byte });
//! let chain: Vec<Candidate> = (0..=255).filter_map(|byte| Candidate::from_key(&key(byte))).collect();
//! let filter = Profile::BITCOINJ_0_11.filter(&[chain[7].hash(), &key(7)], 42)?;
//!
//! let attacker = Attacker::new(&filter);
//! let mut census = Census::default();
//! let found: Vec<_> = chain.iter().filter(|c| attacker.examine(c, &mut census).is_some()).collect();
//! assert_eq!(found, [&chain[7]]);
//! assert!(attacker.weigh(&census).probability(Evidence::KeyAndHash) > 0.99);
//! # Ok::<(), filterlab_bip37::SizeError>(())
//! ```

mod beliefs;
mod candidate;
mod census;
mod estimate;
mod joint;
mod link;
mod poisson;
mod prior;

pub use beliefs::Beliefs;
pub use candidate::{Candidate, CandidateKind};
pub use census::{Census, Evidence};
pub use estimate::{estimate_elements, recognise};
pub use link::Link;

use crate::Filter;

/// A server that holds one or more filters of one wallet.
#[derive(Clone, Debug)]
pub struct Attacker {
    first: Filter,
    later: Vec<Filter>,
}

impl Attacker {
    /// A server that has seen one filter.
    pub fn new(filter: &Filter) -> Self {
        Self { first: filter.clone(), later: Vec::new() }
    }

    /// The same server after another filter of the same wallet. A match must now be in both.
    #[must_use]
    pub fn intersect(mut self, filter: &Filter) -> Self {
        self.later.push(filter.clone());
        self
    }

    /// The chance that an element that the wallet never inserted matches every filter. Filters
    /// that share a tweak are not independent, and this allows for it.
    pub fn false_positive_rate(&self) -> f64 {
        joint::false_positive_rate(self.filters())
    }

    /// Whether every filter contains the element.
    pub fn contains(&self, element: &[u8]) -> bool {
        self.filters().all(|filter| filter.contains(element))
    }

    /// What the filters say of a candidate. `None` proves that it is not in all of them.
    pub fn evidence(&self, candidate: &Candidate) -> Option<Evidence> {
        if self.contains(candidate.hash()) {
            return Some(self.pair_test(candidate.key()));
        }
        let bare_key = candidate.key().filter(|_| candidate.kind() == CandidateKind::BareKey);
        bare_key.is_some_and(|key| self.contains(key)).then_some(Evidence::Key)
    }

    /// As [`evidence`](Self::evidence), also counting the candidate and the outcome.
    pub fn examine(&self, candidate: &Candidate, census: &mut Census) -> Option<Evidence> {
        let has_key = candidate.key().is_some();
        // A bare key has a second chance to match: by itself, without its hash.
        let tested_alone = !has_key || candidate.kind() == CandidateKind::BareKey;
        census.add_tested(has_key.into(), tested_alone.into());
        let evidence = self.evidence(candidate)?;
        census.add_matches(evidence, 1);
        Some(evidence)
    }

    /// The evidence for a hash that is known to match, given its key if that is public. For use
    /// after a bulk scan with a [`Scanner`](crate::Scanner).
    pub fn pair_test(&self, key: Option<&[u8]>) -> Evidence {
        match key {
            None => Evidence::Hash,
            Some(key) if self.contains(key) => Evidence::KeyAndHash,
            Some(_) => Evidence::HashButNotKey,
        }
    }

    /// Turns the counts of a finished scan into probabilities.
    pub fn weigh(&self, census: &Census) -> Beliefs {
        // The filter with the fewest elements bounds what all of them share.
        let elements = |filter: &&Filter| estimate_elements(filter).unwrap_or(f64::INFINITY);
        let sparsest = self.filters().min_by(|a, b| elements(a).total_cmp(&elements(b)));
        let prior = prior::hypotheses(sparsest.unwrap_or(&self.first), census);
        Beliefs::new(&prior, census, self.false_positive_rate())
    }

    fn filters(&self) -> impl Iterator<Item = &Filter> {
        std::iter::once(&self.first).chain(&self.later)
    }
}
