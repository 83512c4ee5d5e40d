//! Ethereum's logsBloom.

mod cases;
mod vectors;

use filterlab_mistakes::logs_bloom::Mistake;

use crate::mistake::Planted;
use crate::vectors::Family;

pub(super) const FAMILY: Family = Family {
    name: "logs-bloom",
    listed: vectors::listed,
    unlisted: |_| Vec::new(),
    random: vectors::random,
    mistakes: || Mistake::all().map(Planted::LogsBloom).collect(),
};
