//! What the comparison rests on: what was counted, what was simulated, and what is missing.

use filterlab_chain::Origin;
use filterlab_lab::compare::{Bip158User, BitcoinBasis, Chain, ClientKind, Comparison};
use filterlab_lab::leak::study::logs_bloom::FEWEST_BLOCKS;
use filterlab_lab::leak::world::{BLOCKS_A_DAY, User};

use super::answer::client_name;
use crate::leak::exposure::DEFAULT_SHAPE;
use crate::leak::user;
use crate::words::{self, count, counted};

/// The built-in blocks are fuller than most. A test on the corpus holds this to `saturation`.
const EVEN_SAMPLE: &str = " Across 2023-25, logsBloom errs 1 time in 9.3.";

pub fn notes(comparison: &Comparison) -> Vec<String> {
    let notes = [
        Some(input(comparison)),
        on_input(comparison),
        Some(simulated(comparison)),
        Some(server(comparison)),
    ];
    notes
        .into_iter()
        .flatten()
        .chain(missing(comparison))
        .chain(failed_controls(comparison))
        .collect()
}

fn joined(parts: impl IntoIterator<Item = Option<String>>, joint: &str) -> String {
    Vec::from_iter(parts.into_iter().flatten()).join(joint)
}

pub fn input(comparison: &Comparison) -> String {
    let blocks = [
        comparison.ethereum.as_ref().map(|blooms| counted(blooms.summary.blocks, "Ethereum block")),
        comparison.bitcoin.as_ref().map(|bitcoin| counted(bitcoin.block_count, "Bitcoin block")),
    ];
    let is_typical = comparison.origin != Origin::Builtin || comparison.ethereum.is_none();
    let is_approximate = comparison.bitcoin.as_ref().is_some_and(|bitcoin| bitcoin.approximate);
    format!(
        "{} That is the input, and a day's megabytes are projected from it.{}{}",
        words::origin(comparison.origin, &joined(blocks, " and ")),
        if is_typical { "" } else { EVEN_SAMPLE },
        if is_approximate {
            " Some spent addresses are unknown, so Bitcoin's figures are approximate."
        } else {
            ""
        },
    )
}

/// Who is attacked on the input, and why a cell may say "too few to tell".
fn on_input(comparison: &Comparison) -> Option<String> {
    let bitcoin = comparison.bitcoin.as_ref();
    let wallet = bitcoin.and_then(|bitcoin| bitcoin.wallet).map(|wallet| {
        let addresses = counted(wallet.on_chain(), "address");
        match (wallet.simulated, wallet.on_chain()) {
            (true, 0) => "The input has no address that a BIP37 wallet could own.".into(),
            (true, _) => format!("On the input, each BIP37 wallet is made of {addresses} from it, and connects twice."),
            (false, 0) => "None of your wallet's addresses is in the input. Add `--assume-paid`, or give the blocks that pay them.".into(),
            (false, _) if wallet.assumed_paid => format!("On the input, every Bitcoin row is your wallet, with all {addresses} assumed to be paid."),
            (false, _) => format!("On the input, every Bitcoin row is your wallet, with {addresses} in use."),
        }
    });
    let needs = [
        comparison
            .ethereum
            .as_ref()
            .filter(|blooms| blooms.summary.blocks < FEWEST_BLOCKS)
            .map(|_| format!("logsBloom needs {FEWEST_BLOCKS}")),
        bitcoin
            .filter(|bitcoin| !bitcoin.is_long_run)
            .map(|_| format!("BIP158 needs {BLOCKS_A_DAY} in a row")),
    ];
    let has_enough = |chain: Chain| match chain {
        Chain::Ethereum => needs[0].is_none(),
        Chain::Bitcoin => needs[1].is_none(),
    };
    let untold =
        comparison.exposure.iter().filter(|row| row.client.has_filter() && row.recorded.is_none());
    let too_short = untold.into_iter().any(|row| has_enough(row.chain)).then(|| {
        "Where nothing is named on an input that is shorter than a week, that is too few to tell.".to_string()
    });
    let needs = Some(joined(needs, ", and "))
        .filter(|needs| !needs.is_empty())
        .map(|needs| format!("The input has too few blocks for an attack on fetches: {needs}."));
    let as_run =
        comparison.ethereum.as_ref().filter(|blooms| blooms.summary.blocks >= FEWEST_BLOCKS);
    let as_run =
        as_run.map(|_| "logsBloom is attacked on the input as if its blocks were in a row.".into());
    Some(joined([wallet, as_run, needs, too_short], " ")).filter(|note| !note.is_empty())
}

pub fn simulated(comparison: &Comparison) -> String {
    let ethereum =
        comparison.ethereum.as_ref().map(|_| " Ethereum's users watch contracts that stay silent.");
    format!(
        "Simulated: the users, and a week of blocks like the input's.{}{}",
        ethereum.unwrap_or_default(),
        comparison
            .bitcoin
            .as_ref()
            .map(|bitcoin| bitcoin_users(bitcoin, comparison))
            .unwrap_or_default(),
    )
}

fn bitcoin_users(bitcoin: &BitcoinBasis, comparison: &Comparison) -> String {
    let mut rows = comparison.exposure.iter();
    let occasional = rows
        .any(|row| row.client == ClientKind::Bip158(Bip158User::Occasional))
        .then(|| format!(", or {} if occasional", user::transactions_a_week(User::OCCASIONAL)));
    let own = bitcoin
        .wallet
        .filter(|wallet| !wallet.simulated)
        .map(|_| " Your wallet's size sets what they download.");
    format!(
        " Bitcoin's have {} transactions{}. Each wallet {}. BIP37's connect once a day, and BIP158's have one peer.{}{}",
        user::transactions_a_week(bitcoin.user),
        occasional.unwrap_or_default(),
        user::habits(bitcoin.user.habits),
        own.unwrap_or_default(),
        if bitcoin.model.fitted { "" } else { DEFAULT_SHAPE },
    )
}

fn server(comparison: &Comparison) -> String {
    let candidates = [
        comparison
            .ethereum
            .as_ref()
            .map(|_| format!("{} contracts for logsBloom", count(comparison.contracts))),
        comparison
            .bitcoin
            .as_ref()
            .map(|bitcoin| format!("{} addresses for BIP37", count(bitcoin.universe_size))),
    ];
    format!(
        "The server tries {}. It names only what it expects to be right 9 times in 10. A real one may do better.",
        joined(candidates, " and "),
    )
}

fn missing(comparison: &Comparison) -> Option<String> {
    let lacks_logs =
        comparison.ethereum.as_ref().is_some_and(|blooms| blooms.summary.blocks_with_logs == 0);
    let parts = [
        comparison
            .ethereum
            .is_none()
            .then(|| "logsBloom, since the input has no Ethereum blocks".into()),
        comparison
            .bitcoin
            .is_none()
            .then(|| "BIP37 and BIP158, since the input has no Bitcoin blocks".into()),
        lacks_logs.then(|| {
            "logsBloom's items and megabytes, since the input has headers without their logs".into()
        }),
    ];
    Some(joined(parts, "; and "))
        .filter(|parts| !parts.is_empty())
        .map(|parts| format!("Missing: {parts}."))
}

fn failed_controls(comparison: &Comparison) -> impl Iterator<Item = String> {
    comparison.exposure.iter().flat_map(|row| {
        let on_input = row.recorded.as_ref().and_then(|recorded| recorded.null_control.as_ref());
        let controls = [(on_input, "on the input"), (row.null_control.as_ref(), "in the week")];
        controls.into_iter().filter_map(move |(control, place)| {
            let control = control.filter(|control| !control.passed)?;
            Some(format!(
                "A check failed for {} {place}: the server also named something for {} of {} whom it could not know.",
                client_name(row),
                control.fooled_by,
                counted(control.users, "user"),
            ))
        })
    })
}
