//! `bip158 verify`. The wrong filters are written by the `bitcoin` crate.

use bitcoin::bip158::GcsFilterWriter;
use bitcoin::consensus::encode::deserialize_hex;
use bitcoin::hashes::Hash;
use bitcoin::{Block, ScriptBuf};
use filterlab_testkit::{read_json, read_json_lines, repository};
use serde_json::{Value, json};

use crate::samples::{knots, knots_text, list, previous_header, served, text};
use crate::support::{Run, Scratch, json, run};

/// The scripts of a block, by the part that they play.
struct Parts {
    hash: [u8; 32],
    coinbase: Vec<ScriptBuf>,
    op_return: Vec<ScriptBuf>,
    outputs: Vec<ScriptBuf>,
    spent: Vec<ScriptBuf>,
}

fn parts<'a>(block: &str, spent: impl Iterator<Item = &'a Value>) -> Parts {
    let block: Block = deserialize_hex(block).expect("a block");
    let outputs = |txs: &[bitcoin::Transaction], op_return| {
        let scripts = txs.iter().flat_map(|tx| &tx.output).map(|out| out.script_pubkey.clone());
        scripts.filter(|script| script.is_op_return() == op_return).collect()
    };
    Parts {
        hash: block.block_hash().to_byte_array(),
        coinbase: outputs(&block.txdata[..1], false),
        op_return: outputs(&block.txdata, true),
        outputs: outputs(&block.txdata[1..], false),
        spent: spent.map(|hex| ScriptBuf::from_hex(text(hex)).expect("hex")).collect(),
    }
}

fn peer_filter(hash: [u8; 32], scripts: &[&[ScriptBuf]]) -> String {
    let word = |at: usize| u64::from_le_bytes(std::array::from_fn(|byte| hash[at + byte]));
    let mut bytes = Vec::new();
    let mut writer = GcsFilterWriter::new(&mut bytes, word(0), word(8), 784_931, 19);
    scripts.concat().iter().for_each(|script| writer.add_element(script.as_bytes()));
    writer.finish().expect("a filter");
    hex::encode(bytes)
}

fn verify(flags: &str) -> Run {
    run(&format!("bip158 verify {flags}"), &[&knots("getblock-3.json")])
}

#[track_caller]
fn mismatch(filter: &str) -> Value {
    let row =
        verify(&format!("--format json --filter {filter}")).exits(1).json()["blocks"][0].take();
    assert_eq!(row["filter"], "mismatch");
    row
}

#[test]
fn a_served_filter_matches_in_every_form() {
    let (scratch, filter, hash) = (Scratch::new(), served("filter"), knots_text("hash.txt"));
    let cfilter = knots_text("p2p-cfilter.hex");
    let built = |format| {
        run(&format!("bip158 build --format {format}"), &[&knots("getblock-3.json")]).stdout
    };
    for content in [
        knots_text("getblockfilter.json").into_bytes(),
        json!({"result": {"filter": filter}, "error": null, "id": 1}).to_string().into(),
        format!("\"0x{}\"\r\n", filter.to_uppercase()).into(),
        format!("# saved\n113 {hash} {filter}\n").into(),
        format!("113 {filter}\n").into(),
        built("json").into(),
        built("csv").into(),
        hex::decode(&filter).unwrap(),
        hex::decode(&cfilter).unwrap(),
        cfilter.clone().into(),
    ] {
        let file = scratch.write("filter", content);
        let result = json("bip158 verify", &[&knots("getblock-3.json"), &"--filter-file", &file]);
        assert_eq!((&result["matched"], list(&result["blocks"]).len()), (&1.into(), 1));
    }
    verify(&format!("--filter {filter}")).exits(0);
    verify(&format!("--filter {cfilter}")).exits(0);
}

#[test]
fn each_known_mistake_is_named() {
    // In block 113 an ordinary output repeats the coinbase's script, which would hide its absence.
    let mut line = read_json_lines(&repository("fixtures/bitcoin-mainnet.jsonl.zst")).remove(3);
    // Its spent scripts give the published filter, so they are as good as recorded.
    line["prevouts_source"] = "recorded".into();
    let scratch = Scratch::new();
    let input = scratch.write("block", line.to_string());
    let Parts { hash, coinbase, op_return, outputs, spent } =
        parts(text(&line["block"]), list(&line["prevouts"]).iter());
    let verify = |filter: &str| run("bip158 verify --format json --filter", &[&filter, &input]);
    verify(&peer_filter(hash, &[&coinbase, &outputs, &spent])).exits(0);
    let mut displayed = hash;
    displayed.reverse();
    for (filter, causes) in [
        (peer_filter(displayed, &[&coinbase, &outputs, &spent]), json!(["key_byte_order"])),
        (peer_filter(hash, &[&outputs, &spent]), json!(["coinbase_left_out"])),
        (peer_filter(hash, &[&coinbase, &outputs, &spent, &op_return]), json!(["op_return_kept"])),
        (peer_filter(hash, &[&coinbase, &outputs]), json!(["spent_scripts_left_out"])),
        (
            peer_filter(displayed, &[&outputs, &spent]),
            json!(["key_byte_order", "coinbase_left_out"]),
        ),
        (peer_filter(hash, &[&coinbase, &outputs, &spent])[6..].into(), json!(["count_left_out"])),
    ] {
        assert_eq!(verify(&filter).exits(1).json()["blocks"][0]["causes"], causes);
    }
}

#[test]
fn a_script_that_a_peer_withheld_is_named() {
    let reply = read_json(&knots("getblock-3.json"));
    let inputs = list(&reply["tx"])[1..].iter().flat_map(|tx| list(&tx["vin"]));
    let spent = inputs.map(|input| &input["prevout"]["scriptPubKey"]["hex"]);
    let Parts { hash, coinbase, mut outputs, mut spent, .. } =
        parts(&knots_text("getblock-0.hex"), spent);
    assert_eq!(peer_filter(hash, &[&coinbase, &outputs, &spent]), served("filter"));
    let address = text(&read_json(&knots("deriveaddresses.json"))[0]).to_owned();
    let script = address.parse::<bitcoin::Address<_>>().unwrap().assume_checked().script_pubkey();
    outputs.retain(|other| *other != script);
    spent.retain(|other| *other != script);
    let filter = peer_filter(hash, &[&coinbase, &outputs, &spent]);
    let row = mismatch(&filter);
    assert_eq!(row["missing"], json!([{"script": script.to_hex_string(), "address": address}]));
    assert_eq!((&row["causes"], &row["extra_count"]), (&json!([]), &0.into()));
    assert!(verify(&format!("--filter {filter}")).stdout.contains(&address));
    // The block only spends that script, so without its spent scripts it is a suspicion.
    run(&format!("bip158 verify --filter {filter}"), &[&knots("rest-block.bin")])
        .refuses(&["derived", &address]);
    // The block's own outputs are enough to show that one of them is missing.
    let paid = outputs.remove(0);
    outputs.retain(|other| *other != paid);
    spent.retain(|other| *other != paid);
    let filter = peer_filter(hash, &[&outputs, &spent]);
    run(&format!("bip158 verify --filter {filter}"), &[&knots("rest-block.bin")]).exits(1);
}

#[test]
fn bytes_that_are_no_filter_are_a_mismatch() {
    let filter = served("filter");
    for bad in
        [&filter[..filter.len() - 2], &format!("{filter}00"), "fd", "feffffffff00", "01ffffffffff"]
    {
        assert!(mismatch(bad)["reason"].is_string());
    }
}

#[test]
fn a_served_header_is_checked_against_the_one_before() {
    let header = |previous: &str, code| {
        let flags = format!(
            "--format json --filter-file tests/node-output/knots/getblockfilter.json {previous}"
        );
        verify(&flags).exits(code).json()["blocks"][0]["header"].take()
    };
    assert_eq!(header("", 0), "unchecked");
    assert_eq!(header("--strict", 1), "unchecked");
    assert_eq!(header(&format!("--strict --prev-header {}", previous_header()), 0), "match");
    verify(&format!("--strict --filter {}", served("filter"))).exits(0);
    assert_eq!(header(&format!("--prev-header {}", previous_header()), 0), "match");
    assert_eq!(header(&format!("--prev-header {}", served("header")), 1), "mismatch");
}

#[test]
fn what_cannot_be_checked_never_passes() {
    let (filter, cfilter) = (served("filter"), knots_text("p2p-cfilter.hex"));
    run(&format!("bip158 verify --filter {filter}"), &[&knots("getblock-2.json")])
        .refuses(&["no filter could be checked", "getblock"]);
    run(&format!("bip158 verify --builtin --filter {cfilter}"), &[]).refuses(&["not in the input"]);
    run(&format!("bip158 verify --builtin --filter {filter}"), &[]).refuses(&["--block-hash"]);
    run(&format!("bip158 verify --filter {filter}"), &[]).refuses(&["--builtin"]);
    verify("").refuses(&["--filter"]);
    verify("--filter-file tests/node-output/knots/curl-batch.json").refuses(&["out of range"]);
    let one_absent = format!("--filter {cfilter} --filter 00 --block-hash {}", "11".repeat(32));
    verify(&one_absent).exits(2);
    verify(&format!("{one_absent} --strict")).exits(1);
}

#[test]
fn a_height_is_never_taken_for_part_of_its_filter() {
    let scratch = Scratch::new();
    for filter in [&served("filter"), &served("filter")[..40], "00"] {
        let file = scratch.write("filter", format!("1130 {filter}"));
        run("bip158 verify", &[&knots("getblock-3.json"), &"--filter-file", &file])
            .refuses(&["line 1", "--block-hash"]);
    }
}
