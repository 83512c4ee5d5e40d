//! What the comparison rests on: what was counted, what was simulated, and what is missing.

use filterlab_lab::compare::{Bip158User, BitcoinBasis, ClientKind, Comparison};
use filterlab_lab::leak::study::logs_bloom::FEWEST_BLOCKS;
use filterlab_lab::leak::world::User;

use super::answer::client_name;
use crate::leak::exposure::DEFAULT_SHAPE;
use crate::leak::{sentences, user};
use crate::words::{self, count, counted};

/// Which blocks the comparison was given.
pub fn input(comparison: &Comparison) -> String {
    let blocks = [
        comparison.ethereum.as_ref().map(|blooms| counted(blooms.summary.blocks, "Ethereum block")),
        comparison.bitcoin.as_ref().map(|bitcoin| counted(bitcoin.block_count, "Bitcoin block")),
    ];
    let is_approximate = comparison.bitcoin.as_ref().is_some_and(|bitcoin| bitcoin.approximate);
    sentences([
        Some(&*words::origin(comparison.origin, &words::listed(blocks.into_iter().flatten()))),
        is_approximate
            .then_some("Some spent addresses are unknown, so Bitcoin's figures are approximate."),
    ])
}

/// The same, with the rows and figures that those blocks cannot give.
pub(super) fn input_and_what_it_lacks(comparison: &Comparison) -> String {
    let lacks_logs =
        comparison.ethereum.as_ref().is_some_and(|blooms| blooms.summary.blocks_with_logs == 0);
    sentences([
        Some(&*input(comparison)),
        comparison.ethereum.is_none().then_some("logsBloom is left out, since it needs Ethereum blocks."),
        comparison.bitcoin.is_none().then_some("BIP37 and BIP158 are left out, since they need Bitcoin blocks."),
        lacks_logs.then_some(
            "The Ethereum headers come without their logs, so logsBloom's items and download are unknown.",
        ),
    ])
}

/// Who is attacked on the input's own blocks.
pub(super) fn attacked_on_input(comparison: &Comparison) -> Option<String> {
    let wallet = comparison.bitcoin.as_ref().and_then(|bitcoin| bitcoin.wallet).map(|wallet| {
        let addresses = counted(wallet.on_chain(), "address");
        match (wallet.simulated, wallet.on_chain()) {
            (true, 0) => "These blocks have no address that a BIP37 wallet could own.".into(),
            (true, _) => format!(
                "On these blocks, a BIP37 wallet is made of {addresses} from them, and sends two filters."
            ),
            (false, 0) => "None of your wallet's addresses is in these blocks. Add `--assume-paid`, or \
                give the blocks that pay them."
                .into(),
            (false, _) if wallet.assumed_paid => format!(
                "On these blocks, every Bitcoin row is your wallet, with all {addresses} assumed to be paid."
            ),
            (false, _) => format!(
                "On these blocks, every Bitcoin row is your wallet, with {addresses} in use."
            ),
        }
    });
    let as_a_run =
        comparison.ethereum.as_ref().filter(|blooms| blooms.summary.blocks >= FEWEST_BLOCKS).map(
            |_| "The attack on logsBloom treats these blocks as if they were in a row.".into(),
        );
    Some(sentences([wallet, as_a_run])).filter(|note| !note.is_empty())
}

/// The week and its users, none of which is real.
pub fn simulated(comparison: &Comparison) -> String {
    sentences([
        Some("The users are simulated, and so is the week, whose blocks resemble these.".into()),
        comparison.ethereum.as_ref().map(|_| {
            "On Ethereum, they watch as many contracts as the row says. Those log nothing, so every fetch is a false one."
                .into()
        }),
        comparison.bitcoin.as_ref().map(|bitcoin| bitcoin_users(bitcoin, comparison)),
    ])
}

fn bitcoin_users(bitcoin: &BitcoinBasis, comparison: &Comparison) -> String {
    let mut rows = comparison.exposure.iter();
    let occasional =
        rows.any(|row| row.client == ClientKind::Bip158(Bip158User::Occasional)).then(|| {
            format!(" if busy, or {} if occasional", user::transactions_a_week(User::OCCASIONAL))
        });
    let own = bitcoin
        .wallet
        .filter(|wallet| !wallet.simulated)
        .map(|_| " Your wallet's size sets what they download.");
    format!(
        "On Bitcoin, they make or get {} payments a week{}. Each wallet {}. It sends one BIP37 filter a day, \
         or fetches its BIP158 blocks from one server{}.{}{}",
        user::transactions_a_week(bitcoin.user),
        occasional.unwrap_or_default(),
        user::habits(bitcoin.user.habits),
        if comparison
            .exposure
            .iter()
            .any(|row| matches!(row.client, ClientKind::Bip158(Bip158User::Running(_))))
        {
            ", unless its row names a program that does otherwise"
        } else {
            ""
        },
        own.unwrap_or_default(),
        if bitcoin.model.fitted { "" } else { DEFAULT_SHAPE },
    )
}

/// What the server knows, and how sure it must be.
pub(super) fn server(comparison: &Comparison) -> String {
    let candidates = [
        comparison
            .ethereum
            .as_ref()
            .map(|_| format!("{} contracts for logsBloom", count(comparison.contracts))),
        comparison
            .bitcoin
            .as_ref()
            .map(|bitcoin| format!("{} addresses for BIP37", count(bitcoin.universe_size))),
        comparison.bitcoin.as_ref().map(|_| "the blocks' own addresses for BIP158".into()),
    ];
    format!(
        "The server chooses among {}. It names only its best guesses, and expects 9 in 10 of them to \
         be right. A real server may do better.",
        words::listed(candidates.into_iter().flatten()),
    )
}

/// A warning for each figure whose attacker also named things for users whom it could not know.
pub(super) fn failed_controls(comparison: &Comparison) -> impl Iterator<Item = String> {
    comparison.exposure.iter().flat_map(|row| {
        let on_input = row.recorded.as_ref().and_then(|recorded| recorded.null_control.as_ref());
        let controls =
            [(on_input, "on these blocks"), (row.null_control.as_ref(), "in the simulated week")];
        controls.into_iter().filter_map(move |(control, place)| {
            let control = control.filter(|control| !control.passed)?;
            Some(format!(
                "A check failed for {} {place}, so do not rely on that figure. The server also claimed \
                 to work out something for {} of {} whom it could not know.",
                client_name(row),
                control.fooled_by,
                counted(control.users, "user"),
            ))
        })
    })
}
