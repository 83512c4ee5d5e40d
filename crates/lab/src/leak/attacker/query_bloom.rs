//! A server that is sent a bloom of a query for a token's transfers to some address.
//!
//! # The model
//!
//! A query *fits* if it has every bit that was sent. The server takes the client to be, with even
//! odds, one of the `n` queries that the chain's own transfers would answer, or a stranger who
//! watches one of the same tokens. By Bayes' rule,
//!
//! ```text
//! score(address) = its queries that fit
//!                / (all that fit + the sum over the n of the chance that a stranger's would)
//! ```
//!
//! The method is our own.

use std::collections::BTreeMap;

use filterlab_logs_bloom::{Address, Bloom};

use crate::leak::world::Transfer;

/// Scores each recipient that fits the bits that were `sent`. `queries` has each pair of a token
/// and a recipient once.
pub(in crate::leak) fn scores(sent: &[u16], queries: &[Transfer]) -> Vec<(Address, f64)> {
    let (mut fitting, mut all) = (BTreeMap::<Address, f64>::new(), 0.0);
    for query in queries {
        all += chance_for_a_stranger(sent, query);
        if left_by_token(sent, query).all(|bit| query.recipient_bits.contains(bit)) {
            *fitting.entry(query.recipient).or_default() += 1.0;
            all += 1.0;
        }
    }
    fitting.into_iter().map(|(recipient, queries)| (recipient, queries / all)).collect()
}

/// The chance that a random address fits in place of this query's recipient. Its three bits must include the `r` that
/// the token and the event leave, which has the chance `3! / (3 - r)! / 2048^r`, very nearly.
pub(in crate::leak) fn chance_for_a_stranger(sent: &[u16], query: &Transfer) -> f64 {
    let left = left_by_token(sent, query).take(4).count();
    (0..left).map(|placed| (3 - placed) as f64 / Bloom::BITS as f64).product()
}

/// The bits that were sent, and that neither the query's token nor its event sets.
fn left_by_token<'a>(sent: &'a [u16], query: &'a Transfer) -> impl Iterator<Item = &'a u16> {
    sent.iter().filter(|bit| !query.token.contains(bit) && !query.event.contains(bit))
}
