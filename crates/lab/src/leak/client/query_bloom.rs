//! An Ethereum client sends a bloom of its query in place of the query, and gets every log whose items have all those bits.
//!
//! Its query is for a token, the `Transfer` event and a recipient. To hide better, it can clear some of each item's three
//! bits. It then still gets all of its own logs, and more of other people's.

use filterlab_experiment::Generator;
use rand::seq::SliceRandom;

use crate::leak::world::Transfer;

/// The bits that are set in what the client sends, each once. It leaves out `cleared` of each
/// item's three bits, at random.
pub(in crate::leak) fn bits_sent(
    query: &Transfer,
    cleared: usize,
    generator: &mut Generator,
) -> Vec<u16> {
    let mut sent = Vec::new();
    for mut item in [query.token, query.event, query.recipient_bits] {
        item.shuffle(generator);
        sent.extend(item.into_iter().skip(cleared));
    }
    sent.sort_unstable();
    sent.dedup();
    sent
}
