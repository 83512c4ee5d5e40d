//! A Count-Min sketch's size.
//!
//! With `w = ceil(e / epsilon)` counters in each of `d = ceil(ln(1 / delta))` rows, an estimate is
//! too high by more than `epsilon` of all events with a chance of at most `delta`.

use filterlab_sketch::sizing::CountMinShape;
use serde::Serialize;

use super::{EXAMPLE_ITEMS, Error, KEY_BYTES, Memory, Step};

/// What is known of a Count-Min sketch. It needs one of `epsilon` and `width`, and one of `delta`
/// and `depth`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub epsilon: Option<f64>,
    pub delta: Option<f64>,
    pub width: Option<u64>,
    pub depth: Option<u32>,
    /// Only for the comparison with an exact set.
    pub items: Option<u64>,
    pub key_bytes: u32,
}

impl Default for Settings {
    fn default() -> Self {
        let (epsilon, delta, items) = (Some(0.01), Some(0.01), Some(EXAMPLE_ITEMS));
        Self { epsilon, delta, width: None, depth: None, items, key_bytes: KEY_BYTES }
    }
}

/// The result of `size count-min`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CountMinSize {
    #[serde(skip)]
    pub shape: CountMinShape,
    pub items: Option<u64>,
    pub target_epsilon: Option<f64>,
    pub target_delta: Option<f64>,
    pub width: u64,
    pub depth: u32,
    /// With `delta`, the guarantee that the rounded width and depth deliver.
    pub epsilon: f64,
    pub delta: f64,
    pub memory: Memory,
    pub working: Vec<Step>,
}

pub fn solve(settings: &Settings) -> Result<CountMinSize, Error> {
    let Settings { epsilon, delta, width, depth, items, key_bytes } = *settings;
    if epsilon.is_some() == width.is_some() || delta.is_some() == depth.is_some() {
        return Err(Error::Missing("one of --epsilon and --width, and one of --delta and --depth"));
    }
    // Neither dimension depends on the other's target, so any value stands in for a missing one.
    let sized = shape(epsilon.unwrap_or(0.5), delta.unwrap_or(0.5))?;
    let (w, d) = (width.unwrap_or(sized.width()), depth.unwrap_or(sized.depth()));
    let shape = CountMinShape::new(w, d).map_err(Error::blaming("--width, --depth"))?;
    let working = [
        epsilon.map(|e| Step::whole("w", "ceil(e / epsilon)", format!("ceil(e / {e:?})"), w)),
        delta.map(|p| Step::whole("d", "ceil(ln(1 / delta))", format!("ceil(ln(1 / {p:?}))"), d)),
        Some(Step::whole("bytes", "4 w d", format!("4 * {w} * {d}"), shape.bytes())),
        Some(Step::share("epsilon", "e / w", format!("e / {w}"), shape.epsilon())),
        Some(Step::share("delta", "e^-d", format!("e^-{d}"), shape.delta())),
    ];
    Ok(CountMinSize {
        shape,
        items,
        target_epsilon: epsilon,
        target_delta: delta,
        width: w,
        depth: d,
        epsilon: shape.epsilon(),
        delta: shape.delta(),
        memory: Memory::new(shape.bytes(), shape.bytes(), items, key_bytes),
        working: working.into_iter().flatten().collect(),
    })
}

pub(crate) fn shape(epsilon: f64, delta: f64) -> Result<CountMinShape, Error> {
    CountMinShape::for_error(epsilon, delta).map_err(Error::blaming("--epsilon, --delta"))
}
