//! From counts of matches to the probability that a match is the wallet's.
//!
//! The matches of one kind of evidence are the wallet's addresses plus a Poisson number of false
//! positives whose mean is known, and nothing tells the two apart. So each match is the wallet's
//! with probability (expected number of the wallet's) / (matches). That expectation is taken over
//! the prior's hypotheses, each weighted by how well it explains the counts. A count no larger
//! than chance predicts thus gives low probabilities, however small the filter's rate.

use super::poisson::log_chance;
use super::prior::Hypothesis;
use super::{Census, Evidence};

/// Values tried for each unknown count. A wider range is sampled evenly.
const GRID: f64 = 200.0;

/// The probability, for each kind of evidence, that a match is really the wallet's.
///
/// The prior makes it equally likely that none of the wallet's addresses is a candidate, that some
/// are, or, where a known profile fits, that about as many are as that profile implies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Beliefs {
    key_and_hash: f64,
    hash_but_not_key: f64,
    lone: f64,
}

/// One way to explain the counts, and the probabilities that it implies.
struct Explanation {
    log_weight: f64,
    beliefs: Beliefs,
}

impl Beliefs {
    /// The probability that a candidate with this evidence is the wallet's.
    pub fn probability(&self, evidence: Evidence) -> f64 {
        match evidence {
            Evidence::KeyAndHash => self.key_and_hash,
            Evidence::HashButNotKey => self.hash_but_not_key,
            Evidence::Hash | Evidence::Key => self.lone,
        }
    }

    pub(super) fn new(prior: &[Hypothesis], census: &Census, rate: f64) -> Self {
        let explanations: Vec<_> =
            prior.iter().flat_map(|hypothesis| explain(hypothesis, census, rate)).collect();
        let best = explanations.iter().map(|one| one.log_weight).fold(f64::MIN, f64::max);
        let weights: Vec<f64> =
            explanations.iter().map(|one| libm::exp(one.log_weight - best)).collect();
        let total: f64 = weights.iter().sum();
        let average = |evidence| {
            let weighted = explanations.iter().zip(&weights);
            let sum: f64 =
                weighted.map(|(one, weight)| weight * one.beliefs.probability(evidence)).sum();
            if total > 0.0 { (sum / total).min(1.0) } else { 0.0 }
        };
        Self {
            key_and_hash: average(Evidence::KeyAndHash),
            hash_but_not_key: average(Evidence::HashButNotKey),
            lone: average(Evidence::Hash),
        }
    }
}

fn explain(hypothesis: &Hypothesis, census: &Census, rate: f64) -> Vec<Explanation> {
    let passed = census.matches(Evidence::KeyAndHash) as f64;
    let failed = census.matches(Evidence::HashButNotKey) as f64;
    let lone = census.lone_matches() as f64;
    let keyed_mean = census.with_key as f64 * rate;

    // Which matches with a public key could be the wallet's, and the chance of the rest.
    let (keyed, keyed_false_mean, log_rest) = if hypothesis.inserts_keys {
        (passed, keyed_mean * rate, log_chance(failed, keyed_mean * (1.0 - rate)))
    } else {
        // Any of them could be, and each passes the pair test by luck alone: a binomial split.
        let all = passed + failed;
        let split =
            log_chance(passed, rate) + log_chance(failed, 1.0 - rate) - log_chance(all, 1.0);
        (all, keyed_mean, split)
    };

    let lone_options = own_counts(lone, census.alone as f64 * rate, hypothesis.most);
    let mut explanations = Vec::new();
    for (own_keyed, log_keyed) in own_counts(keyed, keyed_false_mean, hypothesis.most) {
        for &(own_lone, log_lone) in &lone_options {
            let prior = hypothesis.weight * hypothesis.chance_of(own_keyed + own_lone);
            let log_weight = libm::log(prior) + log_keyed + log_lone + log_rest;
            let key_and_hash = own_keyed / keyed.max(1.0);
            let hash_but_not_key = if hypothesis.inserts_keys { 0.0 } else { key_and_hash };
            let beliefs =
                Beliefs { key_and_hash, hash_but_not_key, lone: own_lone / lone.max(1.0) };
            if log_weight.is_finite() {
                explanations.push(Explanation { log_weight, beliefs });
            }
        }
    }
    explanations
}

/// The plausible numbers of the wallet's addresses among `matches`, each with the logarithm of the
/// chance that the others are all false.
fn own_counts(matches: f64, false_mean: f64, most: f64) -> Vec<(f64, f64)> {
    let (excess, reach) = (matches - false_mean, 10.0 + 8.0 * false_mean.sqrt());
    let last = (excess + reach).clamp(0.0, matches.min(most)).floor();
    let first = (excess - reach).clamp(0.0, last).floor();
    let mut counts = Vec::new();
    let mut own = first;
    while own <= last {
        // Small counts are kept apart, since the prior changes fastest there.
        let width = ((last - first) / GRID).min(own / 8.0).max(1.0).floor();
        counts.push((own, log_chance(matches - own, false_mean) + libm::log(width)));
        own += width;
    }
    counts
}
