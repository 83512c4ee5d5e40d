//! An Ethereum client tests each header's bloom, and fetches the logs of those that say "maybe".

use filterlab_experiment::Generator;
use filterlab_logs_bloom::Bloom;
use rand::RngExt;
use serde::Serialize;

use crate::leak::world::{Bits, BlockSet, Planes};

/// The contracts that a client wants, and the length to which it pads its list with others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct WatchList {
    pub watched: u64,
    pub padded_to: u64,
}

impl WatchList {
    pub const fn plain(watched: u64) -> Self {
        Self { watched, padded_to: watched }
    }

    /// A list of contracts that log nothing, the wanted ones first. To a bloom, each is three random bits.
    pub(in crate::leak) fn draw(self, generator: &mut Generator) -> Vec<Bits> {
        let mut bit = || generator.random_range(0..Bloom::BITS as u16);
        (0..self.padded_to).map(|_| [bit(), bit(), bit()]).collect()
    }
}

/// The blocks that admit any contract of the list.
pub(in crate::leak) fn fetches(planes: &Planes, list: &[Bits]) -> BlockSet {
    let mut set = planes.set_of([]);
    for &bits in list {
        set.iter_mut().zip(planes.maybes(bits)).for_each(|(set, maybes)| *set |= maybes);
    }
    set
}
