//! `verify --against`: two sources of the same blocks.

use serde_json::{Value, json};

use crate::samples::*;
use crate::support::{Scratch, run};

#[test]
fn against_lists_a_dropped_log_even_if_the_rest_were_renumbered() {
    let [header, receipts, mut logs] = anvil();
    let scratch = Scratch::new();
    let ours = scratch.write("ours", format!("{header}{receipts}"));
    let against = |logs: &Value| {
        run("verify --format json --against", &[&scratch.write("theirs", logs.to_string()), &ours])
    };
    assert_eq!(against(&logs).exits(0).json()["against"]["compared"], 1);

    let dropped = list_mut(&mut logs).remove(2);
    (0..4).for_each(|at| logs[at]["logIndex"] = at.into());
    let result = against(&logs).exits(1).json();
    let [missing] = &list(&result["against"]["missing_logs"])[..] else { panic!("{result}") };
    assert_eq!((&missing["missing_from"], &missing["log_index"]), (&json!("against"), &json!(2)));
    assert_eq!(missing["topics"], dropped["topics"]);
    against(&builtin(19_807_080)).refuses(&["no block whose logs both sources give"]);
}
