//! `leak logs-bloom --watch`: clients that watch a list of contracts.

use filterlab_testkit::corpus;
use serde_json::Value;

use crate::support::json;
use crate::{agrees, each, number};

#[test]
fn watchers_are_named_unless_their_list_is_padded() {
    let leak =
        json("leak logs-bloom --watch 1 --watch 5 --pad-to 5 --trials 3 --universe 100k", &[]);
    let [one, five, padded] = each(&leak["rows"]) else { panic!("three rows") };
    let last = |row: &Value| each(&row["exposure"]).last().unwrap().clone();
    for (row, named, fitting) in [(one, 3, 1.0), (five, 15, 5.0), (padded, 0, 5.0)] {
        assert_eq!(
            (&last(row)["exposure"]["hits"], number(&last(row)["fitting"])),
            (&named.into(), fitting)
        );
        assert_eq!(row["named_by_null_control"], 0);
    }
    assert_eq!(padded["bytes_a_day"], five["bytes_a_day"]);
    // The built-in blooms admit 21.7% of absent contracts, by the formula.
    let many = json("leak logs-bloom --watch 1 --pad-to 1 --trials 200 --universe 1k", &[]);
    let share = &many["rows"][0]["fetched_share"];
    assert!(
        agrees(share, "mean", 0.217) && number(&share["high"]) - number(&share["low"]) < 0.03,
        "{share}"
    );
}

/// A prototype of the same sampler named 71% of such a list, and was right 96% of the time. Belief propagation named 42%.
#[test]
#[ignore = "needs the corpus"]
fn most_of_a_list_of_20_is_named_on_real_headers() {
    let input = corpus("ethereum/mainnet-headers-run-2022-09.jsonl.zst");
    let row = &json("leak logs-bloom --watch 20 --pad-to 20 --trials 12", &[&input])["rows"][0];
    let at_end = each(&row["exposure"]).last().unwrap();
    assert!(
        agrees(&at_end["exposure"], "rate", 0.71) && number(&at_end["exposure"]["rate"]) > 0.55,
        "{at_end}"
    );
    assert!(
        number(&at_end["precision"]["rate"]) > 0.9 && row["named_by_null_control"] == 0,
        "{row}"
    );
}
