//! `measure count-min` against its bound.

use crate::support::json;
use crate::{number, rows};

#[test]
fn count_min_keeps_its_bound_and_swamps_rare_items() {
    let result = json("measure count-min -n 20k --events 200k --epsilon 0.5% --delta 1%", &[]);
    let [all, frequent, rare] = rows(&result["groups"]) else { panic!("{result}") };
    assert!(result["bound"] == 1000.0 && result["underestimates"] == 0);
    assert!(number(&all["over_bound"]["high"]) < 0.01);
    assert_eq!(number(&frequent["items"]) + number(&rare["items"]), number(&result["items"]));
    assert!(number(&frequent["median_ratio"]) < 1.1 && number(&rare["median_ratio"]) > 10.0);

    let top_share = 1.0 / (1..=20_000).map(|rank| f64::from(rank).powf(-1.1)).sum::<f64>();
    let top = number(&result["heaviest"][0]["count"]) as u64;
    assert!(filterlab_experiment::Tally::new(top, 200_000).rate().unwrap().agrees_with(top_share));
}

#[test]
fn one_row_of_counters_does_break_the_bound() {
    let result = json("measure count-min -n 20k --events 200k --epsilon 0.5% --delta 40%", &[]);
    assert_eq!(result["depth"], 1);
    assert!((0.01..0.4).contains(&number(&result["groups"][0]["over_bound"]["rate"])));
}
