//! Whole commands on one thread, each beside its peer and its floor.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use filterlab_formats::Source;
use filterlab_formats::json::FramedRecords;
use filterlab_testkit::{corpus, read_json_lines, read_text};
use serde_json::{Value, json};

use super::recordings::{FIRST_HEIGHT, HEADERS_IN_A_FRAME, ethereum_line, write_frames};
use super::runner::{Runner, best_of, ensure_equal, milliseconds};
use crate::markdown::print_table;
use crate::{processor, random_hashes};

const RUNS: usize = 7;
const HEADERS: usize = 20_000;
const ADDRESSES: usize = 10_000;

/// Commands as a [`Runner`] takes them.
struct Job {
    name: &'static str,
    ours: &'static str,
    peer: &'static str,
    floor: &'static str,
}

const JOBS: [Job; 7] = [
    Job {
        name: "`verify`, 309 blocks",
        ours: "verify ethereum.zst",
        peer: "peer verify ethereum.zst",
        floor: "peer decompress ethereum.zst",
    },
    Job {
        name: "The same, as `record` writes them",
        ours: "verify ethereum-framed.zst",
        peer: "peer verify ethereum-framed.zst",
        floor: "peer decompress ethereum-framed.zst",
    },
    Job {
        name: "`saturation`, 20,000 headers",
        ours: "saturation dense.zst",
        peer: "peer saturation dense.zst",
        floor: "logs-bloom query dense.zst --event=Paused()",
    },
    Job {
        name: "`logs-bloom query`, 10,000 addresses, dense blooms",
        ours: "logs-bloom query dense.zst --address-file=addresses",
        peer: "peer query dense.zst addresses",
        floor: "peer decompress dense.zst",
    },
    Job {
        name: "`logs-bloom query`, 10,000 addresses, sparse blooms",
        ours: "logs-bloom query sparse.zst --address-file=addresses",
        peer: "peer query sparse.zst addresses",
        floor: "peer decompress sparse.zst",
    },
    Job {
        name: "`bip158 build`, 50 blocks",
        ours: "bip158 build bitcoin.zst",
        peer: "peer build bitcoin.zst",
        floor: "peer decompress bitcoin.zst",
    },
    Job {
        name: "The same, as `record` writes them",
        ours: "bip158 build bitcoin-framed.zst",
        peer: "peer build bitcoin-framed.zst",
        floor: "peer decompress bitcoin-framed.zst",
    },
];

pub fn report(runner: Runner) -> Result<()> {
    let (folder, seconds) = (runner.folder, |words: &str| runner.seconds(words));
    write_inputs(folder)?;
    let mut rows = Vec::new();
    for Job { name, ours, peer, floor } in JOBS {
        ensure_equal(&runner.output(ours)?, &runner.output(peer)?).context(name)?;
        let [ours, peer, floor] =
            best_of(RUNS, || Ok([seconds(ours)?, seconds(peer)?, seconds(floor)?]))?;
        let ratios = [peer / ours, ours / floor].map(|ratio| format!("{ratio:.1}x"));
        rows.push(
            [&[name.to_owned()][..], &[ours, peer, floor].map(milliseconds), &ratios].concat(),
        );
    }
    println!(
        "{}, processor time on one thread, the best of {RUNS} alternating runs:\n",
        processor()
    );
    print_table(
        &["Job", "filterlab", "Peer", "Floor", "Peer / filterlab", "filterlab / floor"],
        &rows,
    );

    let mut rows = Vec::new();
    for (name, chain) in [("verify", "ethereum"), ("bip158 build", "bitcoin")] {
        let (framed, whole) = (format!("{chain}-framed.zst"), format!("{chain}.zst"));
        let mut row = vec![format!("`{name}`")];
        for input in [framed, whole] {
            let run = || {
                Ok([serial_reading(&folder.join(&input))?, seconds(&format!("{name} {input}"))?])
            };
            let [serial, all] = best_of(RUNS, run)?;
            row.push(format!("{:.1}% of {}", 100.0 * serial / all, milliseconds(all)));
        }
        rows.push(row);
    }
    println!("The share of the work that is reading, and that only one thread can do:\n");
    print_table(&["Command", "In frames, as `record` writes", "In one frame"], &rows);
    Ok(())
}

fn write_inputs(folder: &Path) -> Result<()> {
    let runs = corpus("ethereum/mainnet-runs-2022-2023.jsonl.zst");
    for (chain, path) in
        [("ethereum", &runs), ("bitcoin", &corpus("bitcoin/mainnet-blocks.jsonl.zst"))]
    {
        fs::copy(path, folder.join(format!("{chain}.zst")))?;
        let text = read_text(path);
        write_frames(
            &folder.join(format!("{chain}-framed.zst")),
            1,
            text.lines().map(|line| Ok(line.into())),
        )?;
    }

    let headers = read_json_lines(&corpus("ethereum/mainnet-headers-sampled-2023-2025.jsonl.zst"));
    let dense: Vec<&Value> = headers.iter().map(|line| &line["block"]["logsBloom"]).collect();
    // A quiet chain's blocks, of one transaction each, have the blooms of single receipts.
    let blocks = read_json_lines(&corpus("ethereum/mainnet-receipts.jsonl.zst"));
    let receipts = blocks.iter().filter_map(|line| line["receipts"].as_array()).flatten();
    let logging = receipts.filter(|receipt| receipt["logs"][0].is_object());
    let sparse = logging.map(|receipt| &receipt["logsBloom"]).collect();
    for (name, blooms) in [("dense.zst", dense), ("sparse.zst", sparse)] {
        let mut whole = json!({"block": blocks[0]["block"]});
        whole["block"].as_object_mut().context("no header")?.remove("transactions");
        let mut parent = whole["block"]["parentHash"].clone();
        let lines = (FIRST_HEIGHT..).zip(blooms.iter().cycle().take(HEADERS));
        let lines = lines.map(|(number, &bloom)| {
            whole["block"]["logsBloom"] = bloom.clone();
            ethereum_line(&mut whole, number, &mut parent)
        });
        write_frames(&folder.join(name), HEADERS_IN_A_FRAME, lines)?;
    }

    let addresses = random_hashes().take(ADDRESSES).map(|one| format!("0x{}\n", hex::encode(one)));
    Ok(fs::write(folder.join("addresses"), addresses.collect::<String>())?)
}

/// This thread is none of the pool's, so its own time is what the reader could not hand over.
fn serial_reading(recording: &Path) -> Result<f64> {
    let mut records = FramedRecords::new(&Source::open(recording)?)?;
    let mut seconds = 0.0;
    loop {
        let start = ThreadTime::now();
        let record = records.next().transpose()?;
        seconds += start.elapsed().as_secs_f64();
        if record.is_none() {
            return Ok(seconds);
        }
    }
}
