//! `measure hll` against its standard error.

use crate::support::json;
use crate::{assert_agrees, number, rows};

#[test]
fn hyperloglog_errors_have_the_predicted_spread() {
    let result = json("measure hll --error 6.5% -n 10k --sketches 400", &[]);
    assert_eq!(result["registers"], 256);
    // At 99.9%, 400 sketches place a spread within 12% and a bias within 0.165 of the spread.
    for point in rows(&result["points"]) {
        let spread = number(&point["rms_error"]["mean"]);
        assert!(spread < 0.065 * 1.12 && number(&point["bias"]).abs() < 0.165 * spread, "{point}");
    }
    let last = rows(&result["points"]).last().unwrap();
    assert!(last["items"] == 10_000 && number(&last["rms_error"]["mean"]) > 0.065 * 0.88);
    assert_agrees(&last["beyond_standard_error"], 0.3173, 0.5);
}

#[test]
fn hyperloglog_counts_millions() {
    let result = json("measure hll --error 1% -n 3M --sketches 1", &[]);
    assert!((number(&result["estimate"]) / 3e6 - 1.0).abs() < 3.3 * 1.04 / 128.0);
}
