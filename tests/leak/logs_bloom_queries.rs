//! `leak logs-bloom --query`: clients with one query, and clients that send a bloom of it.

use serde_json::Value;

use crate::support::json;
use crate::{agrees, each, number};

#[test]
fn one_contract_is_named_at_the_same_time_as_a_list_of_one() {
    let leak = json(
        "leak logs-bloom --watch 1 --pad-to 1 --query contract --trials 60 --universe 300k",
        &[],
    );
    let named = |row: &Value| {
        let points = each(&row["exposure"]).iter();
        let points =
            points.filter(|point| [10, 25, 50, 100].iter().any(|&at| point["blocks"] == at));
        Vec::from_iter(points.map(|point| number(&point["exposure"]["hits"])))
    };
    let (list, query) = (named(&leak["rows"][0]), named(&leak["queries"][0]));
    assert_eq!(list, query);
    assert!(query.iter().any(|hits| (1.0..60.0).contains(hits)), "{query:?}");
}

#[test]
fn twins_set_a_ceiling_among_300_million_addresses() {
    let row = &json("leak logs-bloom --query address --trials 50", &[])["queries"][0];
    // There are 2048^3 / 3! sets of three bits.
    assert!(agrees(&row["without_twin"], "rate", (-3e8 * 6.0 / 2_048f64.powi(3)).exp()), "{row}");
    let at_end = &each(&row["exposure"]).last().unwrap()["exposure"];
    assert!(number(&at_end["hits"]) <= number(&row["without_twin"]["hits"]));
    assert!(row["median_blocks"]["value"].is_u64() && row["p95_blocks"]["value"].is_null());
}

#[test]
fn successors_gives_the_time_that_the_leak_command_counts() {
    let counted = json("leak logs-bloom --query contract", &[]);
    let successors = json("successors ethereum", &[]);
    assert_eq!(
        successors["indexes"][0]["naming"]["median_blocks"],
        counted["queries"][0]["median_blocks"]
    );
}

#[test]
fn clearing_bits_of_a_query_costs_bytes_before_it_hides_a_known_recipient() {
    let leak = json("leak logs-bloom --query bloom --trials 150", &[]);
    let [whole, six, three] = each(&leak["query_blooms"]) else { panic!("{leak}") };
    assert!(number(&whole["exposure"]["rate"]) > 0.98 && number(&six["exposure"]["rate"]) > 0.9);
    assert!(agrees(
        &whole["exposure_among_addresses"],
        "rate",
        (-3e8 * 6.0 / 2_048f64.powi(3)).exp()
    ));
    assert!(number(&three["exposure"]["high"]) < number(&six["exposure"]["low"]));
    assert!(
        number(&three["wasted_bytes_a_day"]["mean"]) > number(&six["wasted_bytes_a_day"]["mean"])
    );
}
