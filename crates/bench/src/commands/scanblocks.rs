//! `bip158 scan` on a node's filter index, beside that node's own `scanblocks`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use bitcoin::consensus::encode::{deserialize_hex, serialize_hex};
use bitcoin::hashes::Hash;
use bitcoin::{Amount, Block, OutPoint, ScriptBuf, Transaction, TxIn, TxOut, WPubkeyHash};
use filterlab_testkit::nodes::Knots;
use filterlab_testkit::{read_json, read_text, repository};
use serde_json::{Value, json};
use wait4::Wait4;

use crate::markdown::print_table;

const BLOCKS: u64 = 1_000;
/// About the mean of mainnet's filters.
const SCRIPTS: u64 = 5_000;
const RUNS: usize = 9;
const MATURITY: u64 = 100;
const TIP: u64 = MATURITY + 1 + BLOCKS;

pub fn report(binary: &Path) -> Result<()> {
    let (node, folder) = (Knots::start_with(&["-checkblockindex=0"]), tempfile::tempdir()?);
    let wallet = repository("tests/node-output/knots/descriptor.txt");
    let descriptor = read_text(&wallet).trim().to_owned();
    mine(&node, &descriptor)?;
    let (result, mut rows) = (folder.path().join("result.json"), Vec::new());
    let tip = node.call("getbestblockhash", json!([]));
    let last = folder.path().join(format!("{}.json", tip.as_str().context("no tip")?));
    fs::write(&last, node.call("getblockfilter", json!([tip])).to_string())?;
    for addresses in [100, 1_000, 10_000] {
        // Processor time and wall time: the node's, then ours.
        let race = |first: u64, filters: &Path| -> Result<[f64; 4]> {
            let asked = json!(["start", [{"desc": descriptor, "range": addresses - 1}], first]);
            let (start, before) = (Instant::now(), processor_seconds(&node)?);
            let found = node.call("scanblocks", asked)["relevant_blocks"].take();
            let (their_wall, their_cpu) = (start.elapsed(), processor_seconds(&node)? - before);
            let mut scan = Command::new(binary);
            scan.args(["bip158", "scan", "--exact", "--threads=1", "--format=json"]);
            // As with `scanblocks`, the range is fixed, even if its last address matches.
            scan.arg("--allow-incomplete");
            scan.arg(format!("--derive={addresses}")).arg("--wallet").arg(&wallet);
            scan.arg("--filter-file").arg(filters).stdout(fs::File::create(&result)?);
            let start = Instant::now();
            let usage = scan.stderr(Stdio::null()).spawn()?.wait4()?;
            let (our_wall, our_cpu) = (start.elapsed(), usage.rusage.utime + usage.rusage.stime);
            ensure!(usage.status.success(), "{scan:?} failed");
            let matches = read_json(&result)["matches"].take();
            let hashes = matches.as_array().into_iter().flatten().map(|row| row["hash"].clone());
            ensure!(hashes.collect::<Value>() == found, "the two find different blocks");
            Ok([their_cpu, their_wall.as_secs_f64(), our_cpu.as_secs_f64(), our_wall.as_secs_f64()])
        };
        let mut best = [[f64::INFINITY; 4]; 2];
        for _ in 0..RUNS {
            let times = [race(0, &node.data_folder())?, race(TIP, &last)?];
            for (best, time) in best.as_flattened_mut().iter_mut().zip(times.as_flattened()) {
                *best = best.min(*time);
            }
        }
        let [[their_cpu, their_wall, our_cpu, our_wall], [their_start, _, our_start, _]] = best;
        let ratio = |gain: f64| format!("{gain:.1}x");
        rows.push(vec![
            addresses.to_string(),
            format!("{:.0} ms", 1e3 * their_cpu),
            format!("{:.0} ms", 1e3 * our_cpu),
            ratio(their_cpu / our_cpu),
            format!("{:.1}x", their_wall / our_wall),
            ratio((their_cpu - their_start) / (our_cpu - our_start)),
        ]);
    }
    println!(
        "{BLOCKS} filters of {SCRIPTS} scripts, processor time on one thread, the best of {RUNS}:\n"
    );
    print_table(
        &[
            "Addresses",
            "`scanblocks`",
            "`bip158 scan`",
            "Ratio",
            "In wall time",
            "Less a scan of one filter",
        ],
        &rows,
    );
    super::finding_coins::report(binary, &node, &wallet, &descriptor)
}

/// Each block spends the last one's change, and one in a hundred pays the wallet.
fn mine(node: &Knots, descriptor: &str) -> Result<()> {
    let first = node.call("generatetodescriptor", json!([MATURITY + 1, "raw(51)"]))[0].take();
    let first: Block =
        deserialize_hex(node.call("getblock", json!([first, 0])).as_str().context("no block")?)?;
    let addresses = node.call("deriveaddresses", json!([descriptor, BLOCKS / 100]));
    let mut last = first.txdata[0].clone();
    for block in 0..BLOCKS {
        let output = |number: u64| {
            let hash = WPubkeyHash::hash(&(block * SCRIPTS + number).to_le_bytes());
            TxOut { value: Amount::ZERO, script_pubkey: ScriptBuf::new_p2wpkh(&hash) }
        };
        let previous_output = OutPoint::new(last.compute_txid(), 0);
        last = Transaction {
            input: vec![TxIn { previous_output, ..TxIn::default() }],
            output: [last.output[0].clone()].into_iter().chain((1..SCRIPTS).map(output)).collect(),
            ..last
        };
        let payee = if block % 100 == 0 {
            addresses[block as usize / 100].clone()
        } else {
            json!("raw(51)")
        };
        node.call("generateblock", json!([payee, [serialize_hex(&last)]]));
    }
    let index = || node.call("getindexinfo", json!([]))["basic block filter index"].take();
    while index()["best_block_height"] != TIP {
        thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}

/// Of all the node's threads so far, as Linux counts it.
fn processor_seconds(node: &Knots) -> Result<f64> {
    let process = fs::read_to_string(node.data_folder().join("bitcoind.pid"))?;
    let nanoseconds = |task: std::io::Result<fs::DirEntry>| -> Result<f64> {
        let counts = fs::read_to_string(task?.path().join("schedstat"))?;
        Ok(counts.split(' ').next().unwrap_or_default().parse()?)
    };
    Ok(fs::read_dir(format!("/proc/{}/task", process.trim()))?
        .map(nanoseconds)
        .sum::<Result<f64>>()?
        / 1e9)
}
