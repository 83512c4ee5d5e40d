//! A Golomb-coded set of only those Bitcoin scripts that some wallets use.

use bitcoin::Script;

use super::golomb_set::GolombSet;
use super::scheme::{BuiltFilter, Goal, Items, Scheme};
use crate::Error;

/// The scheme of a Golomb-coded set that holds only the scripts that pass a test of their type.
pub(crate) struct OneType(fn(&Script) -> bool);

impl OneType {
    pub(crate) const SEGWIT: Self =
        Self(|script| script.is_p2wpkh() || script.is_p2wsh() || script.is_p2tr());
    pub(crate) const P2WPKH: Self = Self(Script::is_p2wpkh);
    pub(crate) const TAPROOT: Self = Self(Script::is_p2tr);
}

impl Scheme for OneType {
    fn key(&self) -> &'static str {
        "one_type"
    }

    fn name(&self) -> &'static str {
        "One script type"
    }

    fn build(&self, items: &Items, goal: Goal) -> Result<Option<Box<dyn BuiltFilter>>, Error> {
        let of_type = items.all.iter().copied().filter(|item| self.0(Script::from_bytes(item)));
        GolombSet.build(&Items { all: &Vec::from_iter(of_type), key: items.key }, goal)
    }
}
