//! Peak memory on ten times the blocks, for each command that lists them.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::recordings::{BITCOIN, EARLY_BITCOIN, ETHEREUM, HEADERS};
use super::run_once;
use crate::markdown::print_table;

/// The two ways in which every row is kept. CSV shares the second's spool, and the rest keep a page.
const FORMATS: [&str; 2] = ["--format=json", "--table=LIST"];
const WALLET: &str = "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa";

pub fn report(binary: &Path, folder: &Path) -> Result<()> {
    std::fs::write(folder.join("wallet"), WALLET)?;
    let filterlab = |words: &str, input: &Path| {
        let mut process = Command::new(binary);
        run_once(process.current_dir(folder).args(words.split(' ')).arg(input).arg("--threads=2"))
    };
    let (on_ethereum, on_bitcoin) = ([HEADERS, ETHEREUM], [EARLY_BITCOIN, BITCOIN]);
    let mut rows = Vec::new();
    for (command, options, list, inputs) in [
        ("verify", "", "blocks", &on_ethereum),
        ("saturation", " --probes=100", "blocks", &on_ethereum),
        ("logs-bloom query", " --event=Paused()", "blocks", &on_ethereum),
        ("bip158 build", "", "blocks", &on_bitcoin),
        ("bip158 verify", " --filter-file=filters", "blocks", &on_bitcoin),
        ("bip158 scan", " --wallet=wallet --allow-incomplete", "matches", &on_bitcoin),
    ] {
        for recordings in inputs {
            let mut peaks = Vec::new();
            for input in recordings.paths(folder) {
                if options.contains("filters") {
                    filterlab("bip158 build --format=json --output=filters", &input)?;
                }
                let peak = |format: &str| {
                    let words = format!("{command}{options} {}", format.replace("LIST", list));
                    Ok(filterlab(&words, &input)?.megabytes)
                };
                peaks.push(FORMATS.into_iter().map(peak).collect::<Result<Vec<f64>>>()?);
            }
            let ratios: Vec<f64> =
                peaks[1].iter().zip(&peaks[0]).map(|(large, small)| large / small).collect();
            let [small, large] = recordings.lengths();
            let most = |values: &[f64]| values.iter().copied().fold(0.0, f64::max);
            rows.push(vec![
                format!("`{command}`"),
                format!("{small} to {large}"),
                format!("{:.0} MB to {:.0} MB", most(&peaks[0]), most(&peaks[1])),
                format!("{:.2}x", most(&ratios)),
            ]);
        }
    }
    println!("Peak memory on 2 threads, the higher of JSON and a whole table:\n");
    print_table(&["Command", "Blocks", "Peak memory", "Growth"], &rows);
    Ok(())
}
