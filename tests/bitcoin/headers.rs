//! `bip158 headers`

use serde_json::json;

use crate::samples::{knots, knots_text, served, text};
use crate::support::{Scratch, run};

#[test]
fn a_nodes_cfheaders_agrees_with_its_block_and_its_filter() {
    let (scratch, block) = (Scratch::new(), knots("getblock-3.json"));
    let words =
        "bip158 headers --format json --cfheaders tests/node-output/knots/p2p-cfheaders.hex";
    assert_eq!(run(words, &[&block]).exits(0).json()["sources"][0]["last_agreed"], 113);
    let listed = scratch.write("list", format!("113 {}", served("header")));
    assert_eq!(run(words, &[&"--list", &listed]).exits(0).json()["last_agreed"], 113);
    let elsewhere = scratch.write("elsewhere", format!("5000 {}", "ab".repeat(32)));
    let partly = run(words, &[&block, &"--list", &elsewhere]).exits(2).json();
    assert!(
        partly["verdict"] == "unchecked" && text(&partly["unconfirmed"][0]).ends_with("elsewhere")
    );
    run(words, &[&"--stop-height=113", &"--cfheaders", &knots("p2p-cfheaders.hex")])
        .refuses(&["named twice"]);
    run(words, &[]).refuses(&["--stop-height"]);
    run(words, &[&"--stop-height=113"]).refuses(&["nothing could be checked"]);
    let wrong = scratch.write("wrong", knots_text("p2p-cfheaders.hex").replace("1da587", "1da588"));
    let parted = run(words, &[&"--stop-height=113", &"--cfheaders", &wrong]).exits(1).json();
    assert_eq!((&parted["parting"]["height"], &parted["last_agreed"]), (&json!(113), &json!(112)));
}
