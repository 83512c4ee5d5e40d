//! `bip158 audit` on small chains where one party deals with nobody but the wallet, as on a developer's test chain.

use std::collections::BTreeSet;

use bitcoin::ScriptBuf;
use serde_json::Value;

use crate::each;
use crate::planted::{Builder, Coin, Planted};
use crate::support::{json, run};

const BLOCKS: usize = 200;

/// What the other blocks hold.
#[derive(Clone, Copy, Debug)]
enum Traffic {
    None,
    /// Four payments a block between strangers, who never spend what they are paid.
    Savers,
    /// The same, but they spend their coins at random.
    Spenders,
}

const ALL_TRAFFIC: [Traffic; 3] = [Traffic::None, Traffic::Savers, Traffic::Spenders];

/// One party pays from its change, again and again.
struct Payments {
    chain: Planted,
    heights: Vec<usize>,
    /// In hex.
    payer: BTreeSet<String>,
    payee: BTreeSet<String>,
}

/// What the payee does with its payments.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Payee {
    Saves,
    SavesAtOneAddress,
    /// After every third payment, it spends them with its last change.
    Spends,
}

fn payments(count: usize, traffic: Traffic, habit: Payee) -> Payments {
    let mut chain = Builder::new();
    let (mut strangers, mut change) = (chain.old_coins(60), None);
    let (one_address, mut held) = (chain.fresh(), Vec::<Coin>::new());
    let (mut heights, mut payer, mut payee) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    let hex = |script: &ScriptBuf| script.to_hex_string();
    for height in 0..BLOCKS {
        for _ in 0..4 {
            match traffic {
                Traffic::None => {}
                Traffic::Savers => chain.trade(&mut Vec::from_iter(strangers.pop()), 0),
                Traffic::Spenders => chain.trade(&mut strangers, 2),
            }
            strangers.extend(chain.old_coins(60usize.saturating_sub(strangers.len())));
        }
        let (turn, step) = (height / 11, height % 11);
        if height == 0 {
            // The payer's first coin comes in a block that the wallet has no use for.
            let (coin, scripts) = (chain.old_coins(1), [chain.fresh()]);
            change = chain.pay(coin, scripts).into_iter().next();
        } else if step == 3 && turn < count {
            let paid =
                if habit == Payee::SavesAtOneAddress { one_address.clone() } else { chain.fresh() };
            let scripts = [paid, chain.fresh()];
            payee.insert(hex(&scripts[0]));
            payer.insert(hex(&scripts[1]));
            let [paid, rest] = chain.pay(Vec::from_iter(change.take()), scripts);
            held.push(paid);
            change = Some(rest);
            heights.push(height);
        } else if habit == Payee::Spends && step == 8 && turn % 3 == 2 && turn < count {
            let scripts = [chain.fresh(), chain.fresh()];
            payee.insert(hex(&scripts[0]));
            let [rest, paid] = chain.pay(std::mem::take(&mut held), scripts);
            held.push(rest);
            strangers.push(paid);
            heights.push(height);
        }
        chain.end_block();
    }
    Payments { chain: chain.finish(), heights, payer, payee }
}

fn listed(audit: &Value, list: &str) -> BTreeSet<String> {
    each(&audit[list]).iter().map(|row| row["script"].as_str().expect("hex").into()).collect()
}

#[test]
fn a_regular_payers_change_is_not_named_as_the_wallets() {
    for traffic in ALL_TRAFFIC {
        for count in [4, 6, 15] {
            for habit in [Payee::Saves, Payee::Spends] {
                let made = payments(count, traffic, habit);
                let audit = made.chain.audit(&made.heights);
                let case = format!("{count} payments, {traffic:?}, {habit:?}: {audit}");
                assert!(listed(&audit, "recovered").is_disjoint(&made.payer), "{case}");
                if count == 15 {
                    assert!(listed(&audit, "suspects").is_disjoint(&made.payer), "{case}");
                    let unsure = listed(&audit, "wallet_or_counterparty");
                    assert!(!unsure.is_disjoint(&made.payer), "{case}");
                }
            }
        }
    }
}

/// Payer and payee fetch the same blocks, so whichever was named would be wrong for the other.
#[test]
fn neither_side_is_named_when_both_would_fetch_the_same_blocks() {
    for traffic in ALL_TRAFFIC {
        let made = payments(10, traffic, Payee::SavesAtOneAddress);
        let audit = made.chain.audit(&made.heights);
        assert!(listed(&audit, "recovered").is_empty(), "{traffic:?}: {audit}");
        assert!(listed(&audit, "wallet_or_counterparty").is_superset(&made.payee), "{audit}");
    }
}

#[test]
fn the_answer_says_that_the_owner_is_unknown_and_the_wallet_shows_who_it_is() {
    let made = payments(15, Traffic::None, Payee::Saves);
    let arguments = [made.chain.wallet(&made.payee), made.chain.list(&made.heights)];
    let arguments: [&dyn AsRef<std::ffi::OsStr>; 5] =
        [&"--wallet", &arguments[0], &"--fetched", &arguments[1], &made.chain.blocks];
    let text = run("bip158 audit", &arguments).exits(0).prose();
    assert!(text.contains("the wallet or someone who deals with it"), "{text}");
    let audit = json("bip158 audit", &arguments);
    assert_eq!((&audit["exposure"]["hits"], &audit["exposure"]["trials"]), (&0.into(), &15.into()));
    assert!(audit["precision"].is_null());
    for row in each(&audit["wallet_or_counterparty"]) {
        assert_eq!(row["in_wallet"], made.payee.contains(row["script"].as_str().unwrap()));
    }
}
