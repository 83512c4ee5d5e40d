//! `bip158 sweep`

use filterlab_testkit::{read_tsv, repository};

use crate::samples::{knots, list, number};
use crate::support::{json, run};

#[test]
fn costs_agree_with_the_expected_filters_and_with_theory() {
    let sweep = json("bip158 sweep", &[]);
    let listed = read_tsv(&repository("fixtures/bitcoin-mainnet.expected.tsv"));
    let mean = |key| listed.iter().map(|row| row[key].parse::<f64>().unwrap()).sum::<f64>() / 6.0;
    let sizes: Vec<_> = list(&sweep["wallets"]).iter().map(|w| &w["wallet_scripts"]).collect();
    assert_eq!(sizes, [10, 100, 1_000, 10_000, 100_000]);
    for wallet in list(&sweep["wallets"]) {
        let scripts = number(&wallet["wallet_scripts"]);
        let wasted = (1.0 - (1.0 - 1.0 / 784_931f64).powf(scripts)) * mean("block_bytes");
        assert!(
            (number(&wallet["basic"]["total_bytes"]) - mean("filter_bytes") - wasted).abs() < 0.01
        );
        // N log2(M) / 8 + scripts x bytes / M is least here, and the grid steps by a factor of two.
        let best = scripts * mean("block_bytes") * 8.0 * 2f64.ln() / mean("n");
        assert!((number(&wallet["cheapest"]["m"]) / best).log2().abs() < 1.0, "{wallet}");
    }
    let mut compared = 0;
    for cost in list(&sweep["costs"]) {
        let (p, m) = (number(&cost["p"]), number(&cost["m"]));
        let bits = p + 1.0 / (1.0 - (-p.exp2() / m).exp());
        assert!((number(&cost["bits_per_element"]) - bits).abs() < 0.03, "{cost}");
        // 3.29 standard errors is 99.9%. One size keeps the number of comparisons small.
        let (chance, trials) =
            (number(&cost["predicted_fp"]), number(&cost["fp_measured"]["trials"]));
        if cost["wallet_scripts"] == 100 && chance * trials > 100.0 {
            let error = (chance * (1.0 - chance) / trials).sqrt();
            assert!((number(&cost["fp_measured"]["rate"]) - chance).abs() < 3.29 * error, "{cost}");
            compared += 1;
        }
    }
    assert!(compared >= 10);
}

#[test]
fn the_result_follows_the_seed_and_not_the_threads() {
    let sweep = |flags| {
        json(&format!("bip158 sweep --blocks :350k -P 10 -M 1533 --wallet-scripts 50 {flags}"), &[])
    };
    assert_eq!(sweep("--threads 1"), sweep("--threads 3"));
    assert_ne!(sweep("--seed 2")["costs"], sweep("")["costs"]);
}

#[test]
fn approximate_blocks_and_impossible_settings_are_named() {
    assert!(
        run("bip158 sweep", &[&knots("rest-block.bin")]).exits(0).stdout.contains("Approximate")
    );
    run("bip158 sweep -P 33", &[]).refuses(&["P is at most 32"]);
    run("bip158 sweep -P 1 -M 1e9", &[]).refuses(&["too small"]);
    run("bip158 sweep --wallet-scripts 1e12", &[]).refuses(&["limit of 2000000"]);
}
