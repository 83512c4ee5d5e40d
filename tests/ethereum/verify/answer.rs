//! The sentence that `verify` opens with agrees with its exit status.

use serde_json::json;

use crate::samples::*;
use crate::support::{Scratch, run};

const DECODED: &str = "tests/ethereum/inputs/decoded";

#[test]
fn every_way_to_exit_1_opens_with_its_cause() {
    let (chain, scratch) = (chain(), Scratch::new());
    let file = |name, content: String| scratch.write(name, content).display().to_string();
    let whole = file("whole", lines(&chain));
    let short = file("short", json!(logs_of(&chain[4])[1..]).to_string());
    let keys = "block_number,log_index,amount\n4,0,1\n4,1,1\n";
    let unnamed =
        format!("{DECODED}/blocks.jsonl.zst {} --blocks 4", file("keys.csv", keys.into()));
    run(&format!("verify {unnamed}"), &[]).exits(0);
    for (words, opening) in [
        (format!("{unnamed} --strict"), "Failed under --strict: a column that was not compared"),
        ("--builtin --strict".into(), "Failed under --strict: some checks could not be made."),
        (format!("{whole} --blocks 5:9"), "Failed: the input lacks 3 blocks of the range."),
        (format!("{whole} {short} --blocks 4"), "Failed: something is wrong in 1 of 1 block."),
        (
            format!("{whole} --against {short} --blocks 4"),
            "Failed: the two sources differ in 1 block.",
        ),
    ] {
        let prose = run(&format!("verify {words}"), &[]).exits(1).prose();
        assert!(prose.starts_with(opening), "{words}: {prose}");
    }
}

#[test]
fn a_failed_block_is_named_even_if_no_finding_explains_it() {
    let mut line = chain().remove(4);
    line["block"] = without(&line["block"], &["logsBloom"]);
    line["receipts"][0]["status"] = json!("0x0");
    let file = Scratch::new();
    let prose = run("verify", &[&file.write("block", line.to_string())]).exits(1).prose();
    assert!(prose.contains("): - The receipts root did not match."), "{prose}");
}
