//! `--simulate`: the generated weeks and the prices, held to real blocks.

use bitcoin::Block as WireBlock;
use filterlab_bip37::{Profile, Update};
use filterlab_chain::Silent;
use filterlab_chain::bitcoin::Block;
use filterlab_experiment::{Mean, Seed, random_bytes};
use filterlab_formats::Input;
use filterlab_testkit::{blocks_of, corpus, repository};
use serde_json::Value;

use crate::support::{Scratch, json, run};
use crate::{each, number};

const BITCOIN: &str = "fixtures/bitcoin-mainnet.jsonl.zst";

fn real_blocks(path: &std::path::Path) -> Vec<Block> {
    blocks_of(&Input::open([path], std::sync::Arc::new(Silent)).expect("real blocks"))
        .expect("real blocks")
}

/// Transactions a block, and inputs and outputs of each, counted with the `bitcoin` crate.
fn shape(blocks: &[&WireBlock]) -> [f64; 3] {
    let spends = Vec::from_iter(blocks.iter().flat_map(|block| &block.txdata[1..]));
    let inputs = spends.iter().flat_map(|spend| &spend.input).count();
    let outputs = spends
        .iter()
        .flat_map(|spend| &spend.output)
        .filter(|output| !output.script_pubkey.is_op_return());
    let count = spends.len() as f64;
    [count / blocks.len() as f64, inputs as f64 / count, outputs.count() as f64 / count]
}

fn assert_generated_like(path: &std::path::Path, range: std::ops::RangeInclusive<u64>) {
    let blocks = real_blocks(path);
    let chosen = blocks.iter().filter(|block| range.contains(&block.height.expect("real blocks")));
    let real = shape(&Vec::from_iter(chosen.map(|block| &block.block)));
    let command = format!(
        "leak bip158 --simulate --chain-blocks 144 --trials 1 --peers 1 --address-reuse none --blocks {}:{}",
        range.start(),
        range.end()
    );
    let generated = &json(&command, &[&path])["fetches"]["shape"];
    for (key, real) in
        ["transactions_per_block", "inputs_per_transaction", "outputs_per_transaction"]
            .iter()
            .zip(real)
    {
        assert!(
            (number(&generated[key]) / real - 1.0).abs() < 0.02,
            "{key}: {generated}, really {real}"
        );
    }
}

#[test]
fn a_generated_chain_has_the_shape_of_the_blocks_that_it_is_given() {
    assert_generated_like(&repository(BITCOIN), 277_647..=277_647);
    assert_generated_like(&repository(BITCOIN), 702_861..=709_632);
}

#[test]
#[ignore = "needs the corpus"]
fn so_has_one_that_is_given_blocks_of_2023() {
    assert_generated_like(&corpus("bitcoin/mainnet-799990-800000.jsonl.zst"), 799_990..=800_000);
}

#[test]
fn a_quiet_input_is_said_not_to_shape_the_chain() {
    let command =
        "leak bip158 --simulate --chain-blocks 10 --trials 1 --peers 1 --address-reuse none";
    assert!(
        run(command, &[&"tests/node-output/knots/getblock-3.json"])
            .exits(0)
            .prose()
            .contains("too quiet")
    );
    assert!(!run(command, &[]).exits(0).prose().contains("too quiet"));
}

#[test]
fn bip37s_price_is_what_really_serving_the_blocks_costs() {
    // A rate high enough that a few dozen filters tell, on blocks with no transaction of a megabyte.
    let flags =
        "--fp-rate 1% --update none --trials 40 --universe 1 --filters 1 --blocks 702861:709632";
    let price =
        number(&json(&format!("leak bip37 {flags}"), &[])["download"]["idle_block_bytes"]["mean"]);

    let (blocks, generator) = (real_blocks(&repository(BITCOIN)), &mut Seed::DEFAULT.generator());
    let profile = Profile::BITCOINJ_0_12.with_target_fp(0.01).with_update(Update::None);
    let served = Mean::of((0..60).map(|tweak| {
        let elements = Vec::from_iter((0..2 * (20 + 271)).map(|_| random_bytes::<20>(generator)));
        let mut filter = profile.filter(&elements, tweak).unwrap();
        let bytes = blocks[4..].iter().map(|block| {
            let sent = filter.match_block_with_txids(&block.block, &block.txids).unwrap();
            let transactions =
                sent.indices().iter().map(|&at| block.block.txdata[at as usize].base_size());
            (sent.to_merkleblock().len() + transactions.sum::<usize>()) as f64
        });
        bytes.sum::<f64>() / 2.0
    }))
    .unwrap();
    assert!(
        served.agrees_with(price) && served.high.unwrap() < 1.15 * served.mean,
        "{served:?}, priced at {price}"
    );
}

fn named_after(leak: &Value, blocks: u64) -> f64 {
    let point =
        each(&leak["queries"][0]["exposure"]).iter().find(|point| point["blocks"] == blocks);
    number(&point.expect("part of the result")["exposure"]["rate"])
}

#[test]
#[ignore = "needs the corpus"]
fn generated_blooms_give_a_contract_away_as_soon_as_real_ones_do() {
    let headers = corpus("ethereum/mainnet-headers-run-2022-09.jsonl.zst");
    let first = number(&json("saturation", &[&headers])["blocks"][0]["number"]) as u64;
    let attack = |flags: String| {
        json(&format!("leak logs-bloom --query contract --trials 200 {flags}"), &[&headers])
    };
    let windows = (first..first + 1_500)
        .step_by(150)
        .map(|from| attack(format!("--blocks {from}:{}", from + 99)));
    let real = Mean::of(windows.map(|leak| named_after(&leak, 100))).unwrap();
    let generated = Mean::of(
        (1..=3).map(|seed| named_after(&attack(format!("--simulate --seed {seed}")), 100)),
    )
    .unwrap();
    // Blooms of the same fills whose bits are shuffled give 97.5%, which must not pass.
    assert!(real.agrees_with(generated.mean) && !real.agrees_with(0.975), "{real:?} {generated:?}");
}

#[test]
fn a_null_control_fails_where_strangers_have_twins() {
    // Sixteen bits always go together, so contracts have only 128^3 / 6 patterns: one for each candidate.
    let generator = &mut Seed::DEFAULT.generator();
    let header = |number: u32| {
        let bloom =
            random_bytes::<128>(generator).map(|coin| if coin < 128 { "ffff" } else { "0000" });
        format!("{{\"block\":{{\"number\":{number},\"logsBloom\":\"0x{}\"}}}}\n", bloom.concat())
    };
    let scratch = Scratch::new();
    let headers = scratch.write("headers.jsonl", (1..=200).map(header).collect::<String>());
    let attack = |universe| {
        run(
            &format!("leak logs-bloom --watch 1 --pad-to 1 --trials 160 --universe {universe}"),
            &[&headers],
        )
    };
    assert!(attack("350k").exits(0).prose().contains("the check FAILED"));
    assert!(!attack("1k").exits(0).prose().contains("FAILED"));
}
