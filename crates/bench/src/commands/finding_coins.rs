//! The whole job of finding a wallet's coins: `bip158 scan --rpc-url` beside the node's own calls.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use bitcoin::Amount;
use filterlab_testkit::nodes::Knots;
use serde_json::{Value, json};

use crate::markdown::print_table;

const RUNS: usize = 5;

/// An unspent output: its transaction, its number there and its satoshis.
type Coins = BTreeSet<String>;

/// `wallet` is the file that holds `descriptor`.
pub fn report(binary: &Path, node: &Knots, wallet: &Path, descriptor: &str) -> Result<()> {
    let mut rows = Vec::new();
    for addresses in [100, 1_000, 10_000] {
        let scan = |filter_file: Option<&Path>| {
            let mut scan = Command::new(binary);
            scan.args(["bip158", "scan", "--exact", "--format=json", "--allow-incomplete"]);
            scan.arg(format!("--derive={addresses}")).arg("--wallet").arg(wallet);
            scan.args(["--rpc-url", &node.url(), "--cookie-file"]).arg(node.cookie_file());
            scan.args(filter_file.iter().flat_map(|path| [Path::new("--filter-file"), path]));
            coins_of_scan(&mut scan)
        };
        let ways: [&dyn Fn() -> Result<Coins>; 3] =
            [&|| coins_by_node(node, descriptor, addresses), &|| scan(None), &|| {
                scan(Some(&node.data_folder()))
            }];
        let (expected, mut best) = (ways[0]()?, [f64::INFINITY; 3]);
        ensure!(!expected.is_empty(), "the wallet has no coins");
        for _ in 0..RUNS {
            for (way, best) in ways.iter().zip(&mut best) {
                let start = Instant::now();
                ensure!(way()? == expected, "the two find different coins");
                *best = best.min(start.elapsed().as_secs_f64());
            }
        }
        let [theirs, by_rpc, by_file] = best;
        let time = |seconds: f64| format!("{:.0} ms", 1e3 * seconds);
        let ours = |seconds: f64| format!("{} ({:.1}x)", time(seconds), theirs / seconds);
        rows.push(vec![addresses.to_string(), time(theirs), ours(by_rpc), ours(by_file)]);
    }
    println!("From a descriptor to its coins on the same chain, wall time, the best of {RUNS}:\n");
    let theirs = "`scanblocks` and `getdescriptoractivity`";
    print_table(&["Addresses", theirs, "`bip158 scan --rpc-url`", "With `--filter-file`"], &rows);
    Ok(())
}

/// `scanblocks` gives the blocks, and `getdescriptoractivity` what they pay and spend.
fn coins_by_node(node: &Knots, descriptor: &str, addresses: u64) -> Result<Coins> {
    let ranged = json!([{"desc": descriptor, "range": addresses - 1}]);
    let blocks = node.call("scanblocks", json!(["start", ranged]))["relevant_blocks"].take();
    let activity = node.call("getdescriptoractivity", json!([blocks, ranged, false]));
    let mut coins = Coins::new();
    for event in activity["activity"].as_array().context("no activity")? {
        let sats = Amount::from_btc(event["amount"].as_f64().context("no amount")?)?.to_sat();
        match event["type"].as_str() {
            Some("receive") => coins.insert(format!("{}:{} {sats}", event["txid"], event["vout"])),
            _ => {
                coins.remove(&format!("{}:{} {sats}", event["prevout_txid"], event["prevout_vout"]))
            }
        };
    }
    Ok(coins)
}

fn coins_of_scan(scan: &mut Command) -> Result<Coins> {
    let output = scan.output()?;
    ensure!(output.status.success(), "{scan:?} failed");
    let result: Value = serde_json::from_slice(&output.stdout)?;
    let coins = ["coins", "immature_coins"].map(|list| result[list].as_array());
    let name = |coin: &Value| format!("{}:{} {}", coin["txid"], coin["vout"], coin["sats"]);
    Ok(coins.into_iter().flatten().flatten().map(name).collect())
}
