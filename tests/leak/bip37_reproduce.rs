//! `leak bip37 --reproduce`, against the published results.

use crate::support::json;
use crate::{agrees, number};

#[test]
fn gervais_formula_and_simulation_each_give_their_own_values() {
    let figures = &json("leak bip37 --reproduce gervais-2014", &[])["figures"];
    for (figure, formula, simulated) in
        [(&figures[0], "0.990", "0.997"), (&figures[1], "0.795", "0.936")]
    {
        assert_eq!(format!("{:.3}", number(&figure["formula"])), formula);
        assert_eq!(format!("{:.3}", number(&figure["expected"])), simulated);
        let measured = &figure["simulated"];
        assert!(agrees(measured, "mean", simulated.parse().unwrap()), "{figure}");
        assert!(number(&measured["high"]) - number(&measured["low"]) < 0.01);
    }
    let check = &figures[2]["simulated"];
    assert!(
        agrees(check, "mean", 1.0) && number(&check["high"]) - number(&check["low"]) < 0.3,
        "{check}"
    );
}

#[test]
fn nicks_pair_test_leaves_about_one_false_positive() {
    let figures = &json("leak bip37 --reproduce nick-2015", &[])["figures"];
    let (scan, pairs) = (&figures[1], &figures[2]);
    assert_eq!(format!("{:.2}", number(&pairs["formula"])), "1.21");
    assert!(
        agrees(&pairs["simulated"], "mean", 1.21) && number(&pairs["simulated"]["high"]) < 2.5,
        "{pairs}"
    );
    assert!(agrees(&scan["simulated"], "mean", 8_200.0), "{scan}");
    assert!(number(&scan["simulated"]["high"]) - number(&scan["simulated"]["low"]) < 1_000.0);
}
