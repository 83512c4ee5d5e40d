//! `measure deletion`, `cuckoo`, `count-min`, `hll` and `lsm` against their predictions.

use crate::support::json;
use crate::{assert_agrees, formula, number, rows};

#[test]
fn only_the_plain_filter_loses_members_to_a_removal() {
    let result = json("measure deletion -n 20k -p 1% --remove 2000", &[]);
    let [plain, counting, cuckoo] = rows(&result["structures"]) else { panic!("{result}") };
    let (bits, hashes) = (number(&result["bits"]), 7.0);
    assert_agrees(&plain["fn_measured"], 1.0 - (-hashes * hashes * 2000.0 / bits).exp(), 0.1);
    assert_eq!(plain["still_present"]["hits"], 0);
    for safe in [counting, cuckoo] {
        assert_eq!(safe["fn_measured"]["hits"], 0);
        assert_eq!(safe["fn_measured"]["trials"], 18_000);
        assert!(number(&safe["still_present"]["high"]) < 0.02);
    }
    assert_eq!(number(&counting["bytes"]), (bits / 2.0).ceil());
    assert_eq!(cuckoo["bytes"], 8_192 * 4 * 10 / 8);
}

#[test]
fn one_removal_is_enough_to_lose_others() {
    let result = json("measure deletion -n 1000 -p 1e-6 --remove 1", &[]);
    let lost = &result["first_removal"]["false_negatives"];
    // Each of 20 bits is shared with ln 2 other items on average.
    assert!((3.0..=28.0).contains(&number(lost)), "{lost}");
    assert_eq!(lost, &result["structures"][0]["fn_measured"]["hits"]);
}

#[test]
fn a_counter_driven_to_saturation_stays_there() {
    let saturation = &json("measure deletion", &[])["saturation"];
    let steps = rows(&saturation["steps"]);
    let start = number(&steps[0]["value"]);
    for step in steps {
        assert_eq!(number(&step["value"]), (start + number(&step["inserts"])).min(15.0));
    }
    let last = steps.last().unwrap();
    assert!(
        last["removals"] == 20 && last["present"] == true && saturation["false_negatives"] == 0
    );
}

#[test]
fn measure_builds_the_shape_that_it_is_given() {
    let cuckoo = json("measure cuckoo --buckets 64 -f 5 --probes 1000", &[]);
    // 95% of 256 slots, of 5 bits each.
    assert!(cuckoo["items"] == 243 && cuckoo["bytes"] == 160 && cuckoo["target_fp"].is_null());
    let sketch = json("measure count-min --width 100 --depth 2 -n 50 --events 1000", &[]);
    assert!(sketch["width"] == 100 && sketch["depth"] == 2);
    assert!((number(&sketch["bound"]) - 10.0 * std::f64::consts::E).abs() < 1e-9);
    assert_eq!(json("measure hll --precision 7 -n 10 --sketches 2", &[])["registers"], 128);
    for (flags, named) in [
        ("cuckoo --buckets 64 -f 5 -n 244", "capacity is 243"),
        ("cuckoo --buckets 63 -f 5", "--buckets"),
        ("cuckoo --buckets 64 -f 5 -p 1%", "-p"),
        ("count-min --width 100", "--depth"),
        ("hll --precision 7 --error 1%", "--error"),
    ] {
        crate::support::run(&format!("measure {flags}"), &[]).refuses(&[named]);
    }
}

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
