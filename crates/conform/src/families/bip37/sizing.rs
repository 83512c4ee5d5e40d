//! The size that a wallet chooses for a filter.

use std::f64::consts::LN_2;

use filterlab_bip37::Size;
use filterlab_mistakes::bip37::Mistake::{self, *};
use filterlab_mistakes::bip37::{Least, Rounding, Unclamped};
use serde_json::{Value, json};

use crate::case::{Case, Cases, Kind, cases};
use crate::compare::{is_set, whole};
use crate::mistake::Planted;

/// A case: choose the bytes and hashes of a filter for so many elements at this false-positive
/// rate.
pub struct Sizing {
    pub elements: u32,
    pub fp_rate: f64,
}

impl Sizing {
    /// BIP37's formulas for N elements at the rate P:
    ///
    /// ```text
    /// bytes  = −N × ln P / (8 × (ln 2)²)
    /// hashes = 8 × bytes / N × ln 2
    /// ```
    ///
    /// The caller chooses how to round, the most bytes, and the `least` bytes and hashes.
    fn by_formula(&self, round: fn(f64) -> f64, most_bytes: f64, least: (f64, f64)) -> (f64, f64) {
        let n = f64::from(self.elements);
        let bytes = round(-n * self.fp_rate.ln() / (LN_2 * LN_2) / 8.0).clamp(least.0, most_bytes);
        (bytes, round(bytes * 8.0 / n * LN_2).clamp(least.1, Size::MAX_HASHES.into()))
    }

    fn shape(&self, rule: filterlab_bip37::Sizing, planted: Option<Mistake>) -> Value {
        let (most, is_core) = (f64::from(Size::MAX_BYTES), rule == filterlab_bip37::Sizing::Core);
        let unclamped = |how: Unclamped| {
            let limit = if how.has_limit_of_bits { most * 8.0 } else { f64::MAX };
            let (bytes, exact) = self.by_formula(f64::floor, limit, (0.0, 0.0));
            let as_core = ((bytes * 8.0 / f64::from(self.elements)).floor() * LN_2).floor();
            (bytes, if how.divides_as_core { as_core.min(Size::MAX_HASHES.into()) } else { exact })
        };
        let (bytes, hashes) = match planted {
            Some(SizeNotClamped(how)) if unclamped(how).0 > most => unclamped(how),
            Some(HashesRoundedToZero) if !is_core => self.by_formula(f64::floor, most, (1.0, 0.0)),
            Some(ExactDivision(least)) if is_core => {
                let least = match least {
                    Least::Nothing => (0.0, 0.0),
                    Least::OneHash => (0.0, 1.0),
                    Least::OneByteAndHash => (1.0, 1.0),
                };
                self.by_formula(f64::floor, most, least)
            }
            Some(SizeRoundedUp(Rounding::Up)) => self.by_formula(f64::ceil, most, (1.0, 1.0)),
            Some(SizeRoundedUp(Rounding::Nearest)) => self.by_formula(f64::round, most, (1.0, 1.0)),
            _ => {
                let size = rule.size(self.elements, self.fp_rate).expect("elements and a rate");
                (size.bytes().into(), size.hashes().into())
            }
        };
        json!({"bytes": bytes as u64, "hashes": hashes as u64})
    }
}

impl Case for Sizing {
    fn kind(&self) -> &'static Kind {
        &Kind {
            name: "sizing",
            steps: &["core.bytes", "core.hashes", "bitcoinj.bytes", "bitcoinj.hashes"],
        }
    }

    fn given(&self) -> Value {
        json!({"elements": self.elements, "fp_rate": self.fp_rate})
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_bip37();
        json!({
            "core": self.shape(filterlab_bip37::Sizing::Core, planted),
            "bitcoinj": self.shape(filterlab_bip37::Sizing::Bitcoinj, planted),
        })
    }

    fn smaller(&self) -> Cases<'_> {
        let cuts = (1..32).map(|shift| self.elements >> shift).take_while(|&cut| cut > 0);
        cases(cuts.map(|cut| Self { elements: self.elements - cut, ..*self }))
    }

    fn habit(&self, reply: &Value) -> Option<&'static str> {
        let is_within = |shape: &Value, key, most: u32| {
            shape.get(key).is_none_or(|size| whole(size).is_some_and(|size| size <= most.into()))
        };
        let is_legal = |shape: &Value| {
            shape.is_object()
                && is_within(shape, "bytes", Size::MAX_BYTES)
                && is_within(shape, "hashes", Size::MAX_HASHES)
        };
        let is_allowed = match is_set(&reply["refused"]) {
            // A rate that the largest filter cannot reach may be refused.
            true => self.by_formula(f64::ceil, f64::MAX, (0.0, 0.0)).0 > Size::MAX_BYTES.into(),
            false => ["core", "bitcoinj"].iter().all(|rule| reply.get(rule).is_none_or(is_legal)),
        };
        is_allowed.then_some(
            "BIP37 only suggests its sizing formulas and does not say how to round them. It \
             requires at most 36,000 bytes and 50 hashes",
        )
    }
}
