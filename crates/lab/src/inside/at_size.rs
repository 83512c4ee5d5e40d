//! What each deployment makes of the same number of items, by its formula.

use filterlab_bip37::Profile;
use filterlab_bip158::Params;
use filterlab_logs_bloom::Bloom;
use filterlab_sketch::sizing::predicted_fp;

use crate::Error;

/// The three deployed filters, each holding the same number of items.
pub struct AtSize {
    pub logs_bloom: Predicted,
    /// As [`PROFILE`] sizes it.
    pub bip37: Predicted,
    pub bip158: Predicted,
}

/// One filter's size and false-positive rate, from its formula. Nothing is built.
pub struct Predicted {
    pub bytes: u64,
    /// `None` for a Golomb-coded set.
    pub hashes: Option<u32>,
    pub predicted_fp: f64,
}

/// The wallet whose sizing stands for BIP37, which leaves the size of a filter to the wallet.
pub const PROFILE: Profile = Profile::BITCOINJ_0_12;

pub fn logs_bloom(items: u64) -> Predicted {
    bloom(items, Bloom::BYTES as u64, Bloom::HASHES as u32)
}

pub fn run(items: u32) -> Result<AtSize, Error> {
    let size = PROFILE.size_for(items)?;
    let golomb_bits = f64::from(items) * Params::BASIC.expected_bits_per_element();
    Ok(AtSize {
        logs_bloom: logs_bloom(items.into()),
        bip37: bloom(items.into(), size.bytes().into(), size.hashes()),
        bip158: Predicted {
            bytes: (golomb_bits / 8.0).ceil() as u64,
            hashes: None,
            predicted_fp: Params::BASIC.false_positive_rate(),
        },
    })
}

fn bloom(items: u64, bytes: u64, hashes: u32) -> Predicted {
    Predicted { bytes, hashes: Some(hashes), predicted_fp: predicted_fp(items, 8 * bytes, hashes) }
}
