//! `measure deletion` against its predictions.

use crate::support::json;
use crate::{assert_agrees, number, rows};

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
