//! `bip158 decode`

use bitcoin::ScriptBuf;
use serde_json::json;

use crate::made;
use crate::samples::{list, text};
use crate::steps::{distinct, encoded, hashes, values};
use crate::support::{Scratch, json, run};

#[test]
fn a_difference_names_the_missing_script_and_the_extra_values() {
    let (scratch, scripts) = (Scratch::new(), Vec::from_iter((0..50).map(made::script)));
    let block = made::block(ScriptBuf::new(), &scripts);
    let input = scratch.write("block", made::line(&block, Some(&scripts[0])));
    let (right, mut altered) = (values(&hashes(&block)), hashes(&block));
    altered[8] = u64::MAX / 3;
    altered.push(u64::MAX / 2);
    let altered = values(&altered);
    let (first, second) = (encoded(&[51], right.clone()), encoded(&[52], altered.clone()));

    let decoded = json("bip158 decode --filter", &[&first]);
    let listed = list(&decoded["entries"]).iter().filter_map(|entry| entry["values"][0].as_u64());
    assert_eq!(listed.collect::<Vec<_>>(), distinct(right.clone()));

    let words = format!("bip158 decode --format json --filter {first} --filter {second}");
    let expected = [json!([right[8], null]), json!([null, altered[8]]), json!([null, altered[51]])];
    let (with, without) =
        (run(&words, &[&input]).exits(1).json(), run(&words, &[]).exits(1).json());
    for entries in [list(&with["entries"]), list(&without["entries"])] {
        assert_eq!(entries.len(), 3);
        assert!(
            expected.iter().all(|values| entries.iter().any(|entry| entry["values"] == *values))
        );
    }
    assert_eq!(text(&with["entries"][0]["script"]["script"]), scripts[7].to_hex_string());
}
