//! `measure cuckoo` against its predictions.

use crate::support::json;
use crate::{assert_agrees, number, rows};

#[test]
fn a_cuckoo_filter_passes_its_capacity_and_keeps_its_rate() {
    let result = json("measure cuckoo -n 20k -p 1% --probes 500k", &[]);
    let stages = rows(&result["stages"]);
    for stage in stages {
        // Eight slots are compared, each with one of 1,023 fingerprints if it is in use.
        let expected = 1.0 - (1.0 - 1.0 / 1023f64).powf(8.0 * number(&stage["load"]));
        assert_agrees(&stage["fp_measured"], expected, 0.15);
        assert!((number(&stage["predicted_fp"]) / expected - 1.0).abs() < 1e-3);
        assert!(stage["false_negatives"] == 0 && stage["stashed"] == 0);
    }
    assert!(stages[0]["items"] == 20_000 && stages[1]["items"] == result["capacity"]);
    assert!((0.951..0.99).contains(&number(&stages[2]["load"])));
}
