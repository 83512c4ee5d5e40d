//! How one run of `leak bip37` reads, and the parts that its sweeps share.

use filterlab_experiment::Rate;
use filterlab_lab::leak::client::ResendReason;
use filterlab_lab::leak::score::{Attack, AttackScore, Calibration, CalibrationBin};
use filterlab_lab::leak::study::bip37::{Basis, Leak, ScenarioResult, Summary};
use filterlab_lab::leak::world::BITCOIN_BLOCKS_A_DAY;

use super::exposure::{self, Controls};
use super::sentences;
use crate::bip37::{add_recovered, prior};
use crate::document::{Cell, Document, Present, Table, TableBuilder};
use crate::words::{self, bytes, number, percent};

impl Present for Leak {
    fn document(&self) -> Document {
        let outcome = &self.outcome;
        let summary = &outcome.summary;
        let wallet = if summary.wallet.simulated {
            "the first wallet"
        } else {
            "your wallet, in the first trial"
        };
        let controls = controls([summary]);
        let mut document = Document::default();
        document
            .paragraph(answer(&self.basis, summary))
            .list(controls.failure.into_iter().chain(missed(outcome)))
            .paragraph(sentences([
                Some(blocks(&self.basis)),
                Some(setting(&self.basis, summary)),
                cost(&self.basis, summary),
            ]))
            .table(attacks(outcome))
            .list(key(outcome))
            .details("the addresses that were found", |details| {
                let title = format!("What the server found of {wallet}");
                add_recovered(details, &title, &self.recovered, summary.filters_seen);
            })
            .details("the filter", |details| _ = details.table(filter(summary)))
            .details("the download", |details| _ = details.table(downloads(outcome)))
            .details("the checks on the attacker", |details| {
                let over_time = Table::of("exposure", "", &summary.learnt.points);
                details
                    .table(calibration(&self.calibration).showing(0))
                    .table(exposure::columns(over_time, |point| point).showing(0))
                    .list(linking(outcome).into_iter().chain(controls.report))
                    .paragraph(prior(self.prior));
            });
        document
    }
}

/// The null controls of these scenarios.
pub(super) fn controls<'a>(all: impl IntoIterator<Item = &'a Summary>) -> Controls {
    let controls = all.into_iter().filter_map(|summary| summary.learnt.null_control.as_ref());
    Controls::of(controls, "wallets that have no address on the chain")
}

fn answer(basis: &Basis, summary: &Summary) -> String {
    let items = match summary.wallet.simulated {
        true => "the addresses that a simulated wallet has used",
        false => "the addresses that your wallet has used",
    };
    let filters = words::counted(summary.filters_seen, "such filter");
    let half = basis.model.and(summary.learnt.days_to_name_half);
    let learnt = match exposure::share_of(&summary.learnt, items) {
        Some(share) => format!("From {filters}, the server works out {share}."),
        None if summary.wallet.simulated => "These blocks have no address that such a wallet could \
            own, so they cannot show what that gives away."
            .into(),
        None => "None of your wallet's addresses is in these blocks, so they leave the server \
            nothing to find. That is not privacy: add `--assume-paid`, or give the blocks that pay them."
            .into(),
    };
    sentences([
        Some("A BIP37 wallet sends the server a filter of its own addresses.".into()),
        Some(learnt),
        half.map(|days| format!("It has half of them within {}.", words::span(days))),
        summary
            .learnt
            .at_end
            .exposure
            .and(exposure::caution(&summary.learnt, summary.wallet.simulated)),
    ])
}

fn cost(basis: &Basis, summary: &Summary) -> Option<String> {
    Some(match basis.model {
        Some(_) => format!("A wallet downloads {} a day.", bytes(summary.bytes_a_day?)),
        None => format!(
            "At these blocks' rate, a wallet downloads {} on a day in which it has no transaction.",
            bytes(summary.price.of_blocks(BITCOIN_BLOCKS_A_DAY, 0.0)?)
        ),
    })
}

/// Which blocks were given, and whether generated ones took their place.
pub(super) fn blocks(basis: &Basis) -> String {
    sentences([
        Some(words::origin(basis.origin, &words::counted(basis.block_count, "Bitcoin block"))),
        basis.approximate.then(|| exposure::APPROXIMATE.into()),
        basis.model.as_ref().map(exposure::generated),
    ])
}

/// Which wallets are attacked, and which candidates the server tests.
pub(super) fn setting(basis: &Basis, outcome: &Summary) -> String {
    let (wallet, universe, profile) = (&outcome.wallet, &outcome.universe, &outcome.profile);
    let program = match profile.modified {
        true => format!("a modified {}", profile.name),
        false => format!("the program {}", profile.name),
    };
    let who = match wallet.simulated {
        true => format!(
            "The server attacks {} of {program}. {} has",
            words::counted(basis.trials, "simulated wallet"),
            if basis.model.is_some() { "The average one" } else { "Each" },
        ),
        false => format!(
            "The server attacks your wallet as {program} would send it, in {}. It has",
            words::counted(basis.trials, "trial")
        ),
    };
    format!(
        "{who} {} that it has spent from, {} that have only received{} and {} unused. The server \
         tests {} candidate addresses, of which {} are generated to stand for the rest of the chain.",
        words::counted(wallet.spent, "address"),
        words::count(wallet.receive_only),
        if wallet.assumed_paid { " (or are assumed to have)" } else { "" },
        words::count(wallet.unused),
        words::count(universe.candidates),
        words::count(universe.decoys),
    )
}

/// Says in a sentence which candidates an attack returns.
pub(super) fn attack_explained(attack: Attack) -> &'static str {
    match attack {
        Attack::Scan => "A scan returns every candidate that matches the first filter.",
        Attack::PairTest => {
            "The pair test keeps those whose public key matches too. Only a spend reveals that key, \
             and only some programs put it in the filter."
        }
        Attack::Intersection => "The intersection keeps those that match every filter.",
        Attack::Confirmed => {
            "A match is confirmed if the filter also holds a payment to it, or if it was spent \
             together with other matches. Many filters and blocks offer no such evidence, and this \
             attack then finds nothing but a few chance matches."
        }
        Attack::Likely => {
            "A match is likely if all the evidence gives it a probability of 50% or more."
        }
        Attack::Named => {
            "The server answers with the likeliest matches, while it expects 9 in 10 of them to be right."
        }
    }
}

fn key(outcome: &ScenarioResult) -> impl Iterator<Item = String> {
    let scores = outcome.attacks.iter();
    let rates = scores
        .clone()
        .flat_map(|score| [score.precision, score.recall_spent, score.recall_receive_only]);
    let attacks = scores.map(|score| attack_explained(score.attack).into());
    attacks.chain(exposure::brackets(rates.flatten()))
}

fn attack_name(attack: Attack) -> Cell {
    Cell::name(attack).worded(match attack {
        Attack::Scan => "Scan",
        Attack::PairTest => "Pair test",
        Attack::Confirmed => "Confirmed",
        Attack::Intersection => "Intersection",
        Attack::Likely => "Likely",
        Attack::Named => "Server's answer",
    })
}

/// Adds an attack's scores to a table.
pub(super) fn scores<Row>(
    table: TableBuilder<Row>,
    score: fn(&Row) -> &AttackScore,
) -> TableBuilder<Row> {
    table
        .column("attack", "Attack", |row| attack_name(score(row).attack))
        .column("filters", "Filters used", |row| score(row).filters)
        .mean("returned", "Candidates returned", number, |row| score(row).returned)
        .brief()
        .mean("false_real", "", number, |row| score(row).false_real)
        .mean("false_decoys", "", number, |row| score(row).false_decoys)
        .rate("precision", "Candidates that are right", |row| score(row).precision)
        .rate("recall_spent", "Spent-from addresses found", |row| score(row).recall_spent)
        .rate("recall_receive_only", "Receive-only addresses found", |row| {
            score(row).recall_receive_only
        })
        .rate("recall_unused", "", |row| score(row).recall_unused)
        .mean("anonymity_set", "", number, |row| score(row).anonymity_set)
}

fn attacks(outcome: &ScenarioResult) -> TableBuilder<'_, AttackScore> {
    let title = match outcome.summary.wallet.simulated {
        true => "What each attack finds of one wallet's addresses, on average",
        false => {
            "What each attack finds of your addresses, on average over differently hashed filters of them"
        }
    };
    scores(Table::of("attacks", title, &outcome.attacks), |score| score)
}

fn filter(outcome: &Summary) -> Table {
    let title = "The wallet's first filter, and what the server can tell from it alone. Its error rate is the \
        chance that one piece of somebody else's transaction matches it.";
    Table::of("filter", title, [&outcome.filter])
        .mean("elements", "Items held", number, |filter| filter.elements)
        .brief()
        .mean("estimated_elements", "Server's estimate", number, |filter| filter.estimated_elements)
        .brief()
        .mean("bytes", "Size in bytes", number, |filter| filter.bytes)
        .brief()
        .mean("hashes", "Bits that an item sets", number, |filter| filter.hashes)
        .brief()
        .mean("fill", "Bits set", percent, |filter| filter.fill)
        .brief()
        .mean("predicted_fp", "Error rate by formula", percent, |filter| filter.predicted_fp)
        .brief()
        .rate("fp_measured", "Error rate as counted", |filter| filter.fp_measured)
        .rate("recognised", "Program recognised", |filter| filter.recognised)
        .brief()
        .into()
}

fn downloads(outcome: &ScenarioResult) -> Table {
    let title = format!(
        "What a wallet downloads, beside what it would with BIP158. A block is idle if it holds nothing \
         of the wallet's, and active if it does. The year is projected, with {} active.",
        words::counted(outcome.summary.active_blocks_a_year, "block")
    );
    Table::of(
        "download",
        title,
        &[("bip37", outcome.download), ("bip158", outcome.bip158.download)],
    )
    .column("protocol", "Protocol", |row| Cell::from(row.0).worded(row.0.to_uppercase()))
    .mean("idle_block_bytes", "Idle block", bytes, |row| row.1.price.idle_block_bytes)
    .mean("wasted_bytes", "Of that, wasted", bytes, |row| row.1.price.wasted_bytes)
    .brief()
    .mean("active_block_bytes", "Active block", bytes, |row| row.1.price.active_block_bytes)
    .brief()
    .column("projected_bytes_a_year", "A year", |row| row.1.projected_bytes_a_year.map(Cell::Bytes))
    .column("wallet_transactions", "Wallets' transactions", |row| row.1.wallet_transactions)
    .column("missed_transactions", "Missed", |row| row.1.missed_transactions)
    .into()
}

/// Whether the attacker's probabilities come true as often as they say.
pub(super) fn calibration(calibration: &Calibration) -> TableBuilder<'_, CalibrationBin> {
    let score = |score: Option<f64>| score.map_or("-".into(), number);
    let title = format!(
        "Whether the attacker's probabilities come true. Their mean squared error, or Brier score, is \
         {}, against {} for the best constant guess.",
        score(calibration.brier),
        score(calibration.brier_constant)
    );
    Table::of("calibration", title, &calibration.bins)
        .column("from", "Probability from", |bin| Cell::Percent(bin.from))
        .column("to", "Up to", |bin| Cell::Percent(bin.to))
        .column("matches", "Matches", |bin| bin.observed.trials)
        .column("mean_probability", "Mean probability", |bin| Cell::Percent(bin.mean_probability))
        .rate("observed", "Really the wallet's", |bin| Some(bin.observed))
}

/// Whether the server can tell that two filters come from one wallet.
fn linking(outcome: &ScenarioResult) -> Option<String> {
    let linking = outcome.linking?;
    let event = match outcome.summary.between {
        ResendReason::Restart => "a restart",
        ResendReason::Resize => "a resize",
        ResendReason::Peer => "a change of peer",
    };
    let out_of = |rate: Rate| format!("{} of {}", rate.hits, words::counted(rate.trials, "trial"));
    let wrongly = linking.different_wallets.map(|rate| {
        format!(" It took two different wallets' filters for one wallet's in {}.", out_of(rate))
    });
    Some(format!(
        "Given two filters of one wallet, {event} apart, the server saw that they belong together in {}.{}",
        out_of(linking.same_wallet?),
        wrongly.unwrap_or_default(),
    ))
}

/// A warning if the wallets' filters let some of their own transactions pass.
pub(super) fn missed(outcome: &ScenarioResult) -> Option<String> {
    let missed = outcome.download.missed_transactions.filter(|&missed| missed > 0)?;
    Some(format!(
        "These settings miss {} of the wallets' own transactions, so the download is too low. \
         `--outpoints all --update all` finds every spend.",
        words::count(missed)
    ))
}
