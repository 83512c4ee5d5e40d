//! `bip158 restore`

use serde_json::json;

use crate::exports::{BUSY, export, files, on_blocks_of};
use crate::samples::{list, number};
use crate::support::json;

#[test]
fn a_restore_counts_what_its_gap_limit_fetches_and_misses() {
    let restore = |flags: &str| on_blocks_of(BUSY, &format!("restore {flags}"), &export(BUSY));
    let built = json("bip158 build", &[&files(BUSY)[0]]);
    let whole = restore("--gap-limit 15").exits(0).json();
    let cost = &whole["counted"];
    assert_eq!(cost["right"], json!({"blocks": 6.0, "bytes": built["block_bytes"]}));
    assert_eq!(
        number(&cost["download_bytes"]),
        number(&built["block_bytes"]) + number(&built["filter_bytes"])
    );
    assert_eq!((&cost["passes"], &whole["scripts"]), (&json!(2), &json!(1_201 + 2 * 15)));

    // Index 15 is the first beyond 14 unused addresses, and the one block fetched pays it too.
    let short = restore("--gap-limit 14").exits(1).json();
    assert_eq!(
        (number(&short["counted"]["right"]["blocks"]), &short["blocks_missed"]),
        (1.0, &json!(6))
    );
    assert_eq!(
        (&short["gap_limit_needed"], &whole["gap_limit_needed"]),
        (&json!(15), &json!(null))
    );
    let missed = list(&short["missed_blocks"]).iter().map(|row| &row["hash"]);
    assert!(missed.eq(list(&built["blocks"]).iter().map(|row| &row["hash"])));
    let late = restore("--birthday 116").exits(1).json();
    assert_eq!((&late["counted"]["filters"], &late["blocks_missed"]), (&json!(4), &json!(4)));
    restore("--tip 116").refuses(&["--tip"]);

    let words = "bip158 restore --addresses 960 --active-blocks 10 --birthday 114 --tip 600113";
    let shape = &json(words, &[&files(BUSY)[0]])["projected"];
    assert_eq!(number(&shape["filter_bytes"]), 1e5 * number(&built["filter_bytes"]));
    let expected = 599_990.0 * (1.0 - (1.0 - 1.0 / 784_931.0_f64).powi(1_000));
    assert!((number(&shape["wrong"]["blocks"]) - expected).abs() < 0.01);
}
