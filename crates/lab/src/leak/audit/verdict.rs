//! The verdict of `bip37 audit`.
//!
//! It rests on the filters' rate against a chain-sized universe, and not on what a few blocks
//! happened to show. So finding nothing never makes a filter look safe. With `U` candidates, of
//! which a share `k` have a revealed key, and the filters' joint rate `r`:
//!
//! ```text
//! false positives of a scan        = U * r
//! false positives of the pair test = U * k * r^2
//! ```
//!
//! A wallet is exposed to a test that returns no more false positives than it has addresses, since
//! a match is then at least as likely the wallet's as not.

use filterlab_bip37::attacker::{estimate_elements, recognise};
use filterlab_bip37::{Filter, Profile};
use serde::Serialize;

use crate::leak::attacker::Universe;

/// Whether false positives hide a wallet's addresses, and if not, which test finds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// A scan returns no more false positives than addresses of the wallet.
    Exposed,
    /// The pair test does that for addresses that have been spent from.
    ExposedOnceSpent,
    /// It would, if the wallet inserts keys, which the filters do not tell.
    ExposedIfKeysInserted,
    /// No keys are inserted, but an address's outpoints or co-spends test it again just as well.
    ExposedByHistory,
    /// False positives outnumber the wallet's addresses, until another filter is seen.
    Covered,
    /// No bit is set, so the filter holds nothing.
    Empty,
    /// The filters select nothing, so the client is sent every transaction.
    MatchesEverything,
}

/// What a server with a whole chain of candidates could make of the filters. It is derived from their fill.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Outlook {
    pub verdict: Verdict,
    pub universe_size: u64,
    /// The chance that an element which the wallet never inserted matches all the filters.
    pub joint_fp: f64,
    /// Whether the wallet inserts public keys, as the matches or its profile show. `None` if
    /// neither tells.
    pub inserts_keys: Option<bool>,
    /// The hashes, keys and outpoints in the sparsest filter, as its fill suggests.
    pub estimated_elements: Option<f64>,
    /// The elements that the blocks show to be outpoints. They are counted, and not estimated.
    pub outpoints_found: u64,
    /// The addresses that the other elements make. That is too many if the blocks lack some of the
    /// wallet's coins. Unused addresses count, since each is exposed as soon as it is paid.
    pub estimated_addresses: Option<f64>,
    /// The matches for each of the wallet's addresses, once all of those are on the chain. It
    /// allows for a second test if it is known which one applies.
    pub anonymity_set: Option<f64>,
    /// The false positives to expect of a scan.
    pub expected_false_scan: f64,
    /// The false positives to expect of the pair test.
    pub expected_false_pair_test: f64,
    /// The false positives to expect of a scan, once one more filter like the sparsest has been
    /// sent with another tweak.
    pub expected_false_after_another_filter: f64,
}

impl Outlook {
    /// `outpoints_in` counts the coins of the wallet's likely addresses that a filter holds.
    pub(super) fn of(
        filters: &[Filter],
        joint_fp: f64,
        inserts_keys: Option<bool>,
        outpoints_in: impl Fn(&Filter) -> u64,
        universe: &Universe,
    ) -> Self {
        let rate = |filter: &&Filter| filter.false_positive_rate();
        let sparsest = filters.iter().min_by(|a, b| rate(a).total_cmp(&rate(b)));
        let profile = sparsest.and_then(|filter| recognise(filter).pop());
        let inserts_keys = inserts_keys.or(profile.as_ref().map(Profile::inserts_keys));
        let per_address = if inserts_keys == Some(true) { 2.0 } else { 1.0 };
        let estimated_elements = sparsest.and_then(estimate_elements);
        let outpoints_found =
            sparsest.filter(|_| estimated_elements.is_some()).map_or(0, outpoints_in);
        // An outpoint is found through its address, so there is at least one of those.
        let fewest = if outpoints_found > 0 { 1.0 } else { 0.0 };
        let estimated_addresses = estimated_elements
            .map(|elements| ((elements - outpoints_found as f64) / per_address).max(fewest));
        let scan = universe.size as f64 * joint_fp;
        let pair_test = scan * joint_fp * universe.revealed_share;
        let verdict = match (estimated_addresses, inserts_keys) {
            (None, _) => Verdict::MatchesEverything,
            (Some(0.0), _) => Verdict::Empty,
            (Some(addresses), _) if scan <= addresses => Verdict::Exposed,
            (Some(addresses), Some(true)) if pair_test <= addresses => Verdict::ExposedOnceSpent,
            (Some(addresses), None) if pair_test <= addresses => Verdict::ExposedIfKeysInserted,
            (Some(addresses), Some(false)) if pair_test <= addresses => Verdict::ExposedByHistory,
            _ => Verdict::Covered,
        };
        Self {
            verdict,
            universe_size: universe.size,
            joint_fp,
            inserts_keys,
            estimated_elements,
            outpoints_found,
            estimated_addresses,
            anonymity_set: estimated_addresses.filter(|&addresses| addresses > 0.0).map(
                |addresses| 1.0 + if inserts_keys.is_some() { pair_test } else { scan } / addresses,
            ),
            expected_false_scan: scan,
            expected_false_pair_test: pair_test,
            expected_false_after_another_filter: scan * sparsest.as_ref().map_or(1.0, rate),
        }
    }
}
