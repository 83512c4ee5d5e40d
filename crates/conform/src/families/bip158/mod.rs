//! BIP158's Golomb-coded sets and basic filters.

mod cases;
mod crafted;
mod intermediates;
mod random;
mod vectors;

use filterlab_mistakes::bip158::Mistake;

use crate::mistake::Planted;
use crate::vectors::Family;

pub(super) const FAMILY: Family = Family {
    name: "bip158",
    listed: vectors::listed,
    unlisted: vectors::unlisted,
    random: random::case,
    mistakes: || Mistake::all().map(Planted::Bip158).collect(),
};
