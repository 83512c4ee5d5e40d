//! Randomness that is the same on every machine and at every thread count.

use rand::SeedableRng;
use serde::Serialize;
use sha2::{Digest, Sha256};

/// The generator of random numbers. It gives the same numbers on every platform.
pub type Generator = rand_xoshiro::Xoshiro256PlusPlus;

/// The root of an experiment's randomness. Each piece of work derives its own stream by name and
/// index, so that no draw depends on the order in which threads run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Seed(u64);

impl Seed {
    /// The seed of a run without `--seed`. Any fixed number would do.
    pub const DEFAULT: Self = Self(1);

    pub const fn new(value: u64) -> Self {
        Self(value)
    }

    pub const fn value(self) -> u64 {
        self.0
    }

    /// An independent seed for the `index`th piece of work called `purpose`.
    pub fn derive(self, purpose: &str, index: u64) -> Self {
        let digest = Sha256::new()
            .chain_update(self.0.to_le_bytes())
            .chain_update(index.to_le_bytes())
            .chain_update(purpose)
            .finalize();
        Self(u64::from_le_bytes(std::array::from_fn(|at| digest[at])))
    }

    pub fn generator(self) -> Generator {
        Generator::seed_from_u64(self.0)
    }
}

/// Draws `N` bytes.
pub fn random_bytes<const N: usize>(generator: &mut Generator) -> [u8; N] {
    let mut bytes = [0; N];
    rand::Rng::fill_bytes(generator, &mut bytes);
    bytes
}
