//! The filters that `successors bitcoin` compares.

use filterlab_bip158::Params;
use serde::Serialize;

use crate::schemes::{BinaryFuse, GolombSet, OneType, Scheme};

/// The times in the headers of mainnet's blocks 481,824 and 709,632, with which segwit and taproot began.
const SEGWIT_BEGAN: u32 = 1_503_539_857;
const TAPROOT_BEGAN: u32 = 1_636_866_927;

/// BIP158's basic filter, or one that has been proposed in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Basic,
    /// The basic filter of P2WPKH, P2WSH and taproot scripts alone.
    Segwit,
    /// The basic filter of P2WPKH scripts alone.
    P2wpkh,
    /// The basic filter of taproot scripts alone.
    Taproot,
    /// The narrowest fuse filter that errs no more often than the basic filter.
    Fuse20,
    /// The fuse filter as it was proposed, which errs once in 65,536 times.
    Fuse16,
    /// A Golomb-coded set that errs just as often, for a fair comparison.
    Golomb16,
    /// One set for a range of blocks, at the basic filter's rate. A match fetches the range's basic
    /// filters, and tests them for the scripts that matched.
    Range,
    /// The same at a higher rate, which makes it smaller.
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

    /// How the filter is built. `range_one_in` is the rate of the coarse range filter.
    pub(super) fn design(self, range_one_in: u64) -> Design {
        let basic = Params::BASIC.m();
        let (scheme, one_in): (&'static dyn Scheme, u64) = match self {
            Self::Basic | Self::Range => (&GolombSet, basic),
            Self::Segwit => (&OneType::SEGWIT, basic),
            Self::P2wpkh => (&OneType::P2WPKH, basic),
            Self::Taproot => (&OneType::TAPROOT, basic),
            Self::Fuse20 => (&BinaryFuse, 1 << 20),
            Self::Fuse16 => (&BinaryFuse, 1 << 16),
            Self::Golomb16 => (&GolombSet, 1 << 16),
            Self::CoarseRange => (&GolombSet, range_one_in),
        };
        Design { scheme, one_in }
    }
}

/// A scheme, and the false-positive rate that it is built for.
pub(super) struct Design {
    pub(super) scheme: &'static dyn Scheme,
    /// It errs once in so many times.
    pub(super) one_in: u64,
}
