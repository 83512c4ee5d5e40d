//! geth's filter maps and EIP-8304's index tables.

mod maps;
mod table;
mod vectors;

use filterlab_mistakes::log_index::Mistake;

use crate::mistake::Planted;
use crate::vectors::Family;

pub(super) const FAMILY: Family = Family {
    name: "log-index",
    listed: vectors::listed,
    unlisted: |_| Vec::new(),
    random: vectors::random,
    mistakes: || Mistake::all().map(Planted::LogIndex).collect(),
};
