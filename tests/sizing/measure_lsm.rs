//! `measure lsm` against its predictions.

use crate::support::json;
use crate::{assert_agrees, formula, number, rows};

#[test]
fn lsm_filters_avoid_nearly_every_read_and_change_no_answer() {
    let result = json("measure lsm", &[]);
    assert!(result["bits_per_item"] == 10.0 && result["hashes"] == 7);
    assert_agrees(&result["fp_measured"], formula(1.0, 10.0, 7.0), 0.1);
    let [all, stored, absent] = rows(&result["lookups"]) else { panic!("{result}") };
    assert!(all["wrong_answers"] == 0 && all["reads_wasted"] == result["fp_measured"]["hits"]);
    assert_eq!(number(&stored["reads"]) - number(&stored["reads_wasted"]), 50_000.0);
    assert_eq!(absent["reads_without_filters"], 50_000 * 20);
    assert_eq!(number(&absent["reads_avoided"]) + number(&absent["reads_wasted"]), 1e6);
}
