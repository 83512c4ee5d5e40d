//! `leak bip37` on the built-in blocks.

use crate::support::{json, run};
use crate::{agrees, each, named, number};

#[test]
fn the_pair_test_picks_out_every_spent_address_from_thousands() {
    let leak = json("leak bip37 --trials 4", &[]);
    assert_eq!(leak["universe"]["candidates"], 33_000_000);
    let (scan, pairs) =
        (named(&leak["attacks"], "attack", "scan"), named(&leak["attacks"], "attack", "pair_test"));
    assert!(number(&scan["returned"]["mean"]) > 2_000.0);
    assert_eq!((&scan["recall"]["rate"], &scan["recall_unused"]["hits"]), (&1.0.into(), &0.into()));
    assert_eq!(
        (&pairs["recall_spent"]["hits"], &pairs["recall_spent"]["trials"]),
        (&40.into(), &40.into())
    );
    assert_eq!(pairs["recall_receive_only"]["hits"], 0);
    assert!(number(&pairs["returned"]["mean"]) < 13.0);

    let spent = each(&leak["recovered"]).iter().filter(|found| found["truth"] == "spent");
    let addresses: Vec<_> = spent.map(|found| found["address"].as_str().unwrap()).collect();
    assert!(addresses.len() == 10 && addresses.iter().all(|address| address.starts_with('1')));
}

#[test]
fn every_profile_finds_its_transactions_and_is_judged_with_calibrated_probabilities() {
    let sweep = json("leak bip37 --sweep profiles --trials 20 --universe 3M", &[]);
    assert_eq!(each(&sweep["points"]).len(), 5);
    for point in each(&sweep["points"]) {
        for protocol in [&point["download"], &point["bip158"]["download"]] {
            assert!(number(&protocol["wallet_transactions"]) > 300.0);
            assert_eq!(protocol["missed_transactions"], 0, "{}", point["name"]);
        }
        assert_eq!(point["filter"]["recognised"]["rate"], 1.0);
        assert_eq!(point["linking"]["same_wallet"]["rate"], 1.0);
        assert!(number(&point["linking"]["different_wallets"]["hits"]) <= 1.0);
        let filter = &point["filter"];
        assert!(
            agrees(&filter["fp_measured"], "rate", number(&filter["predicted_fp"]["mean"])),
            "{filter}"
        );
        assert!(agrees(&point["bip158"]["fp_measured"], "rate", 1.0 / 784_931.0));
    }
    let rate = &named(&sweep["points"], "name", "bitcoinj-0.12")["filter"]["fp_measured"];
    assert!(number(&rate["high"]) / number(&rate["low"]) < 1.2);

    let calibration = &sweep["calibration"];
    assert!(number(&calibration["brier"]) < number(&calibration["brier_constant"]) / 2.0);
    // One wallet's matches are right or wrong together, so a bin that it could fill alone has no interval to go by.
    let bins =
        each(&calibration["bins"]).iter().filter(|bin| number(&bin["observed"]["trials"]) > 20.0);
    assert!(bins.clone().count() >= 4);
    for bin in bins {
        // The prior allows that the wallet is absent, which it never is here, so it may be cautious.
        let given = number(&bin["mean_probability"]);
        let is_cautious = (0.0..0.1).contains(&(number(&bin["observed"]["rate"]) - given));
        assert!(agrees(&bin["observed"], "rate", given) || (is_cautious && given > 0.01), "{bin}");
    }
}

#[test]
fn a_wallet_that_cannot_see_its_spends_is_said_to_miss_them() {
    let leak = run("leak bip37 --insert-keys no --trials 2 --universe 1", &[]).exits(0);
    assert!(leak.prose().contains("These settings miss"), "{}", leak.stdout);
}

#[test]
fn countermeasures_go_through_the_same_attacks() {
    let sweep = json("leak bip37 --sweep countermeasures --trials 4 --universe 3M", &[]);
    let score =
        |name, attack| named(&named(&sweep["points"], "name", name)["attacks"], "attack", attack);
    let returned = |name, attack| number(&score(name, attack)["returned"]["mean"]);
    assert_eq!(score("hash_only", "pair_test")["recall"]["hits"], 0);
    assert_eq!(returned("fixed_tweak", "intersection"), returned("fixed_tweak", "scan"));
    assert!(returned("none", "intersection") < 22.0);
    // Padding brings the rate up to the target of 0.05%.
    assert!(agrees(
        &named(&sweep["points"], "name", "padded")["filter"]["fp_measured"],
        "rate",
        5e-4
    ));
    assert!(
        each(&sweep["points"]).iter().all(|point| point["download"]["missed_transactions"] == 0)
    );
}

#[test]
fn a_second_filter_helps_only_if_it_differs() {
    let left = |flags: &str| {
        let leak = json(&format!("leak bip37 --trials 2 --universe 1M --fp-rate 1% {flags}"), &[]);
        let returned =
            |attack| number(&named(&leak["attacks"], "attack", attack)["returned"]["mean"]);
        returned("intersection") / returned("scan")
    };
    assert_eq!(left("--between peer"), 1.0);
    assert!(left("--between peer --profile breadwallet") < 0.1);
    assert!(left("--between resize") < 0.1);
}

#[test]
fn drawn_pollution_agrees_with_serving_real_blocks_at_a_high_rate() {
    let pollution = &json("leak bip37 --sweep pollution --trials 100", &[])["check"];
    let (counted, drawn) = (&pollution["bits_gained_counted"], &pollution["bits_gained_drawn"]);
    let margin =
        |mean: &serde_json::Value| (number(&mean["high"]) - number(&mean["mean"])) * 3.29 / 1.96;
    let allowed = margin(counted).hypot(margin(drawn));
    assert!(
        (number(&counted["mean"]) - number(&drawn["mean"])).abs() < allowed,
        "{counted} {drawn}"
    );
    assert!(allowed < number(&drawn["mean"]) * 0.6, "{counted} {drawn}");

    let frozen = json("leak bip37 --sweep pollution --update none --trials 2", &[]);
    assert_eq!(frozen["points"][0]["fill"], each(&frozen["points"]).last().unwrap()["fill"]);
}

#[test]
fn the_seed_and_not_the_threads_decides_the_output() {
    let output = |flags: &str| {
        run(&format!("leak bip37 --trials 3 --universe 1M --format json {flags}"), &[])
            .exits(0)
            .stdout
    };
    assert_eq!(output("--threads 1"), output("--threads 3"));
    assert_ne!(output("--seed 2"), output("--seed 3").replace("\"seed\": 3", "\"seed\": 2"));
}

#[test]
fn impossible_requests_are_refused_by_name() {
    run("leak bip37 --addresses 100000 --trials 1", &[]).refuses(&["--addresses"]);
    run("leak bip37 --sweep rate --fp-rate 1%", &[]).refuses(&["would ignore --fp-rate"]);
    run("leak bip37 --universe 1e15", &[]).refuses(&["limit", "--universe"]);
    run("leak bip37 --unused-keys 4e9", &[]).refuses(&["limit"]);
    run("leak bip37 fixtures/ethereum-mainnet.jsonl.zst", &[]).refuses(&["no Bitcoin blocks"]);
    run("leak bip37 --reproduce nick-2015 --fp-rate 1%", &[]).refuses(&["--reproduce"]);
}

#[test]
fn breadwallet_keeps_its_tweak_on_a_restart_and_its_outpoints_give_it_away() {
    let leak = json("leak bip37 --profile breadwallet --trials 4", &[]);
    let attack = |name| named(&leak["attacks"], "attack", name);
    assert_eq!(attack("intersection")["returned"], attack("scan")["returned"]);
    for name in ["confirmed", "likely"] {
        assert!(
            number(&attack(name)["recall_spent"]["rate"]) > 0.8
                && number(&attack(name)["precision"]["rate"]) > 0.9,
            "{name}"
        );
    }
}
