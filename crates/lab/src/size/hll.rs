//! A HyperLogLog sketch's size.
//!
//! With `m = 2^precision` registers, the standard error of its estimate is `1.04 / sqrt(m)`.

use filterlab_sketch::sizing::HllShape;
use serde::Serialize;

use super::{EXAMPLE_ITEMS, Error, KEY_BYTES, Memory, Step};

/// A register holds a position in a 64-bit hash, which takes six bits.
const REGISTER_BITS: u64 = 6;

/// What is known of a HyperLogLog sketch. It needs one of `error` and `precision`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The target standard error.
    pub error: Option<f64>,
    pub precision: Option<u32>,
    /// Only for the comparison with an exact set.
    pub items: Option<u64>,
    pub key_bytes: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            error: Some(0.02),
            precision: None,
            items: Some(EXAMPLE_ITEMS),
            key_bytes: KEY_BYTES,
        }
    }
}

/// The result of `size hll`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HllSize {
    #[serde(skip)]
    pub shape: HllShape,
    pub items: Option<u64>,
    pub target_error: Option<f64>,
    pub precision: u32,
    pub registers: u64,
    pub standard_error: f64,
    pub memory: Memory,
    pub working: Vec<Step>,
}

pub fn solve(settings: &Settings) -> Result<HllSize, Error> {
    let Settings { error, precision, items, key_bytes } = *settings;
    let (shape, mut working) = match (error, precision) {
        (Some(error), None) => shape(error).map(|shape| (shape, sizing(error, shape)))?,
        (None, Some(precision)) => {
            let shape = HllShape::new(precision).map_err(Error::blaming("--precision"))?;
            (
                shape,
                vec![Step::whole("m", "2^precision", format!("2^{precision}"), shape.registers())],
            )
        }
        _ => return Err(Error::Missing("one of --error and --precision")),
    };
    let (m, standard_error) = (shape.registers(), shape.standard_error());
    working.push(Step::share(
        "error",
        "1.04 / sqrt(m)",
        format!("1.04 / sqrt({m})"),
        standard_error,
    ));
    Ok(HllSize {
        shape,
        items,
        target_error: error,
        precision: shape.precision(),
        registers: m,
        standard_error,
        memory: Memory::new(m, m * REGISTER_BITS / 8, items, key_bytes),
        working,
    })
}

fn sizing(error: f64, shape: HllShape) -> Vec<Step> {
    let (needed, m) = ((1.04 / error).powi(2).ceil() as u64, shape.registers());
    let rounded = format!("next power of 2 of max({needed}, 16)");
    vec![
        Step::whole("r", "ceil((1.04 / error)^2)", format!("ceil((1.04 / {error:?})^2)"), needed),
        Step::whole("m", "next power of 2 of max(r, 16)", rounded, m),
        Step::whole("precision", "log2 m", format!("log2 {m}"), shape.precision()),
    ]
}

pub(crate) fn shape(error: f64) -> Result<HllShape, Error> {
    HllShape::for_error(error).map_err(Error::blaming("--error"))
}
