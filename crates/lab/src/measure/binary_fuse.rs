//! A binary fuse filter's size and rate, counted on a real one.

use filterlab_bip158::Key;
use filterlab_chain::{Observer, Unit};
use filterlab_experiment::{Rate, Seed, Tally};
use rand::RngExt;

use super::probes::{self, observed};
use super::{Error, limits};
use crate::schemes::PackedFuse;
use crate::size::binary_fuse::FuseShape;

/// What building takes for each item: its hash, and about 1.13 slots of `xorf`'s working arrays.
pub const BUILDING_BYTES_AN_ITEM: u64 = 40;

/// A binary fuse filter that was built, and its errors.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct BinaryFuse {
    pub items: u64,
    pub fingerprint_bits: u32,
    /// The slots of the filter that was built, which also give `bytes`.
    pub slots: u64,
    pub bytes: u64,
    /// `2^-fingerprint_bits`.
    pub predicted_fp: f64,
    pub fp_measured: Rate,
    pub false_negatives: u64,
}

/// The items are the numbers from 0, and the absent ones are those that follow.
pub fn run(shape: FuseShape, seed: Seed, observer: &dyn Observer) -> Result<BinaryFuse, Error> {
    let FuseShape { items, fingerprint_bits } = shape;
    limits::check("-f", fingerprint_bits.into(), "bits", PackedFuse::MOST_BITS.into())?;
    limits::check_memory("-n", items.saturating_mul(BUILDING_BYTES_AN_ITEM))?;
    let probes = probes::budget(None, shape.predicted_fp())?;
    observer.begin("Building and probing", 2 * items + probes, Unit::Items);
    let key = Key::from_bytes(seed.derive("fuse", 0).generator().random());
    let hashes = |range| observed(range, observer).map(|item: u64| key.hash(&item.to_le_bytes()));
    let filter = PackedFuse::build(hashes(0..items).collect(), fingerprint_bits as usize, key)
        .ok_or_else(|| Error::Conflict("no binary fuse filter of these items was found".into()))?;
    let passed: Tally = hashes(items..items + probes).map(|hash| filter.contains(hash)).collect();
    Ok(BinaryFuse {
        items,
        fingerprint_bits,
        slots: filter.slot_count,
        bytes: (filter.slot_count * u64::from(fingerprint_bits)).div_ceil(8),
        predicted_fp: shape.predicted_fp(),
        fp_measured: passed.rate().expect("there is at least one probe"),
        false_negatives: hashes(0..items).filter(|&hash| !filter.contains(hash)).count() as u64,
    })
}

#[cfg(test)]
mod tests {
    use filterlab_chain::Silent;

    use super::*;

    #[test]
    fn it_holds_every_item_and_errs_once_in_a_power_of_two() {
        for items in [1, 3_000] {
            let built =
                run(FuseShape { items, fingerprint_bits: 5 }, Seed::DEFAULT, &Silent).unwrap();
            assert_eq!(built.false_negatives, 0);
            assert!(built.fp_measured.agrees_with(1.0 / 32.0), "{built:?}");
        }
    }
}
