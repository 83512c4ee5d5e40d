//! The scripts of a descriptor.

use std::ops::Range;

use bitcoin::secp256k1::{Secp256k1, VerifyOnly};
use filterlab_chain::Cause;
use filterlab_chain::bitcoin::WatchedScript;
use rayon::prelude::*;

use crate::descriptor::{unparsed, with_extended_keys};
use crate::item::Descriptor;
use crate::sorting::Sorting;

/// Gives the script that one descriptor has at any index.
pub(crate) struct Deriver {
    descriptor: Descriptor,
    sorting: Sorting,
    curve: Secp256k1<VerifyOnly>,
}

impl Deriver {
    /// Takes each key's fixed steps once, which halves the work for an address.
    pub(crate) fn new(descriptor: &Descriptor, sorting: &Sorting) -> Result<Self, Cause> {
        let curve = Secp256k1::verification_only();
        let descriptor = with_extended_keys(descriptor, |key| {
            key.xkey = key.xkey.derive_pub(&curve, &key.derivation_path).ok()?;
            key.derivation_path = Default::default();
            Some(())
        });
        Ok(Self {
            descriptor: descriptor.ok_or_else(|| unparsed("a key cannot be derived"))?,
            sorting: sorting.clone(),
            curve,
        })
    }

    pub(crate) fn scripts(&self, indexes: Range<u32>) -> Result<Vec<WatchedScript>, Cause> {
        let script = |index| {
            let derived =
                self.descriptor.derived_descriptor(&self.curve, index).map_err(unparsed)?;
            let derived = self.sorting.apply(derived).map_err(unparsed)?;
            Ok(WatchedScript { script: derived.script_pubkey(), keys: derived.iter_pk().collect() })
        };
        indexes.into_par_iter().map(script).collect()
    }
}
