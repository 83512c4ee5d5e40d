//! BIP37's Bloom filters, their sizing, and what they match in a block.

mod filter;
mod matching;
mod random;
mod sizing;
mod vectors;

use filterlab_mistakes::bip37::Mistake;

use crate::mistake::Planted;
use crate::vectors::Family;

pub(super) const FAMILY: Family = Family {
    name: "bip37",
    listed: vectors::listed,
    unlisted: vectors::unlisted,
    random: random::case,
    mistakes: || Mistake::all().map(Planted::Bip37).collect(),
};
