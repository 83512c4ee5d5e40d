//! The rows of the table.

use filterlab_bip158::Params;
use serde::Serialize;

use crate::schemes::{BinaryFuse, GolombSet, OneType, Scheme};

/// The times in the headers of mainnet's blocks 481,824 and 709,632, with which segwit and taproot began.
const SEGWIT_BEGAN: u32 = 1_503_539_857;
const TAPROOT_BEGAN: u32 = 1_636_866_927;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Basic,
    /// The basic filter of P2WPKH, P2WSH and taproot scripts alone.
    Segwit,
    P2wpkh,
    Taproot,
    /// The narrowest fuse filter that errs no more often than the basic filter.
    Fuse20,
    /// The proposed one, and a Golomb-coded set that errs just as often.
    Fuse16,
    Golomb16,
    /// One set for a range of blocks, at the basic rate or a coarser one. A match fetches the
    /// range's basic filters, and tests them for the scripts that matched.
    Range,
    CoarseRange,
}

impl Filter {
    pub(super) const OF_BLOCKS: [Self; 7] = [
        Self::Basic,
        Self::Segwit,
        Self::P2wpkh,
        Self::Taproot,
        Self::Fuse20,
        Self::Fuse16,
        Self::Golomb16,
    ];
    pub(super) const OF_RANGES: [Self; 2] = [Self::Range, Self::CoarseRange];

    pub fn is_of_ranges(self) -> bool {
        Self::OF_RANGES.contains(&self)
    }

    /// Whether a block of this time can say how large it is. No wallet used a script type before it began.
    pub(super) fn is_measurable_at(self, time: u32) -> bool {
        match self {
            Self::Segwit | Self::P2wpkh => time > SEGWIT_BEGAN,
            Self::Taproot => time > TAPROOT_BEGAN,
            _ => true,
        }
    }

    /// How it is built, and once in how many times it errs.
    pub(super) fn design(self, range_one_in: u64) -> (&'static dyn Scheme, u64) {
        let basic = Params::BASIC.m();
        match self {
            Self::Basic | Self::Range => (&GolombSet, basic),
            Self::Segwit => (&OneType::SEGWIT, basic),
            Self::P2wpkh => (&OneType::P2WPKH, basic),
            Self::Taproot => (&OneType::TAPROOT, basic),
            Self::Fuse20 => (&BinaryFuse, 1 << 20),
            Self::Fuse16 => (&BinaryFuse, 1 << 16),
            Self::Golomb16 => (&GolombSet, 1 << 16),
            Self::CoarseRange => (&GolombSet, range_one_in),
        }
    }
}
