//! `bip37 build` and `bip37 match`.

use filterlab_testkit::{read_text, repository};

use crate::support::{Run, Scratch, filterlab, json, run};

const KNOTS: &str = "tests/node-output/knots";

fn each(list: &serde_json::Value) -> &[serde_json::Value] {
    list.as_array().expect("a list")
}

fn knots(name: &str) -> String {
    read_text(&repository(&format!("{KNOTS}/{name}"))).trim().into()
}

#[test]
fn a_real_nodes_filterload_and_merkleblock_are_reproduced() {
    let matched = json(
        &format!("bip37 match --filter {} {KNOTS}/getblock-0.hex", knots("p2p-filterload.hex")),
        &[],
    );
    let block = &matched["blocks"][0];
    assert_eq!(block["merkleblock"], knots("p2p-merkleblock.hex"));
    assert_eq!(block["hash"], knots("hash.txt"));

    let [txid] = each(&block["txids"]) else { panic!("{block}") };
    let mut wire_order = hex::decode(txid.as_str().unwrap()).unwrap();
    wire_order.reverse();
    let build = format!(
        "bip37 build --elements 20 --fp-rate 1e-6 --tweak 7 --update none --insert {}",
        hex::encode(wire_order)
    );
    assert_eq!(json(&build, &[])["filterload"], knots("p2p-filterload.hex"));
}

#[test]
fn a_wallets_filter_pipes_into_match_and_finds_its_block() {
    let built = run(
        &format!("bip37 build --wallet {KNOTS}/descriptor.txt --derive 20 --profile breadwallet"),
        &[],
    )
    .exits(0);
    let command = format!("bip37 match --filter-file - {KNOTS}/getblock-3.json --format json");
    let matched =
        Run::of(filterlab().args(command.split(' ')).write_stdin(built.stdout)).exits(0).json();
    let activity =
        filterlab_testkit::read_json(&repository(&format!("{KNOTS}/getdescriptoractivity.json")));
    let received = each(&activity["activity"]).iter().find(|one| one["type"] == "receive");
    let received = &received.unwrap()["txid"];
    assert!(each(&matched["blocks"][0]["txids"]).contains(received), "{matched}");
    assert!(built.stderr.contains("outpoint"));
    let fill = |filter: &str| matched[filter]["fill"].as_f64().unwrap();
    assert!(fill("filter_after") > fill("filter"));
}

#[test]
fn the_filter_updates_from_block_to_block() {
    let build = |update| {
        json(
            &format!(
                "bip37 build --elements 9 --fp-rate 0.01 --update {update} --insert 00112233 --sizing bitcoinj --tweak 1"
            ),
            &[],
        )
    };
    let crowded = |update| {
        let mut payload = hex::decode(build(update)["filterload"].as_str().unwrap()).unwrap();
        payload[1..5].fill(0xff);
        json(&format!("bip37 match --builtin --filter {}", hex::encode(payload)), &[])
    };
    let (still, polluted) = (crowded("none"), crowded("all"));
    assert_eq!(still["filter"], still["filter_after"]);
    assert_eq!(polluted["filter_after"]["matches_everything"], true);
    // Block 709632 has 2,043 transactions.
    assert_eq!(each(&polluted["blocks"][5]["txids"]).len(), 2_043);
    assert!(each(&still["blocks"][5]["txids"]).len() < 1_000);
}

#[test]
fn a_filter_that_matches_everything_is_warned_of() {
    let built = run("bip37 build --elements 1 --fp-rate 0.05 --insert 00", &[]).exits(0);
    assert!(built.stderr.contains("matches everything"));
    assert_eq!(run("bip37 build --elements 5 --insert 00", &[]).exits(0).stderr, "");
    let clamped = format!(
        "bip37 build --wallet {KNOTS}/descriptor.txt --derive 50 --elements 100000 --fp-rate 1e-6"
    );
    assert!(run(&clamped, &[]).exits(0).stderr.contains("not the target"));
}

#[test]
fn bad_filters_and_elements_are_refused_by_name() {
    run("bip37 match --builtin --filter 0100330000000000000000", &[])
        .refuses(&["--filter", "limit of 50"]);
    run("bip37 match --builtin --filter 01zz", &[]).refuses(&["--filter", "not a hex digit"]);
    run("bip37 match --filter 0100010000000000000000", &[]).refuses(&["PATH", "--builtin"]);
    run("bip37 audit --builtin", &[]).refuses(&["--filter"]);
    run(&format!("bip37 build --insert {}", "00".repeat(521)), &[]).refuses(&["520 bytes"]);
    let scratch = Scratch::new();
    let large =
        scratch.write("large.hex", format!("fda18c{}010000000000000000", "00".repeat(36_001)));
    run("bip37 audit --builtin --filter-file", &[&large]).refuses(&["large.hex", "36,000 bytes"]);
}
