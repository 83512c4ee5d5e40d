//! How one run of `leak bip37` reads, and the parts that its sweeps share.

use filterlab_experiment::{Mean, Rate};
use filterlab_lab::leak::client::ResendReason;
use filterlab_lab::leak::score::{Attack, AttackScore, Calibration, CalibrationBin};
use filterlab_lab::leak::study::bip37::{Basis, Leak, ScenarioResult, Summary};
use filterlab_lab::leak::world::BLOCKS_A_DAY;

use super::exposure;
use crate::bip37::recovered_table;
use crate::document::{Cell, Document, Present, Table, TableBuilder};
use crate::words::{self, bytes, mean, number, percent};

impl Present for Leak {
    fn document(&self) -> Document {
        let outcome = &self.outcome;
        let summary = &outcome.summary;
        let wallet = if summary.wallet.simulated {
            "the first wallet"
        } else {
            "your wallet, in the first trial"
        };
        let mut document = Document::default();
        document
            .paragraph(answer(&self.basis, summary))
            .paragraph(format!("{} {}", blocks(&self.basis), setting(&self.basis, summary)))
            .table(attacks(outcome))
            .table(recovered_table(&format!("Recovered from {wallet}"), &self.recovered))
            .table(filter(summary))
            .table(downloads(outcome))
            .table(calibration(&self.calibration).showing(0))
            .table(
                exposure::columns(Table::of("exposure", "", &summary.learnt.points), |point| point)
                    .showing(0),
            )
            .list(findings(outcome))
            .paragraph(format!("The prior behind the probabilities: {}.", self.prior));
        document
    }
}

fn answer(basis: &Basis, summary: &Summary) -> String {
    let filters = words::counted(summary.filters_seen, "filter");
    let items = if summary.wallet.simulated {
        "the wallets' used addresses"
    } else {
        "your used addresses"
    };
    let learnt = match exposure::share_of(&summary.learnt, items) {
        Some(share) => format!("From {filters} it names {share}."),
        None if summary.wallet.simulated => "These blocks have no address that such a wallet could own, so they are too few to tell.".into(),
        None => "None of your wallet's addresses is in these blocks, so they leave the server nothing to find. That is not \
                 privacy: add `--assume-paid`, or give the blocks that pay them.".into(),
    };
    let half = basis.model.and(summary.learnt.days_to_name_half);
    let half = half.map(|days| format!(" Half is named within {}.", words::span(days)));
    let cost = match basis.model {
        Some(_) => {
            summary.bytes_a_day.map(|all| format!(" A wallet downloads {} a day.", bytes(all)))
        }
        None => summary.price.of_blocks(BLOCKS_A_DAY, 0.0).map(|idle| {
            format!(" On a day without a transaction, a wallet downloads {}.", bytes(idle))
        }),
    };
    format!(
        "A BIP37 wallet sends the server a filter of its own addresses. {learnt}{}{}",
        half.unwrap_or_default(),
        cost.unwrap_or_default(),
    )
}

pub(super) fn blocks(basis: &Basis) -> String {
    let origin = words::origin(basis.origin, &words::counted(basis.block_count, "Bitcoin block"));
    let caveat =
        if basis.approximate { " Approximate: some spent scripts are unknown." } else { "" };
    let generated = basis.model.map(|model| format!(" {}", exposure::generated(&model)));
    format!("{origin}{caveat}{}", generated.unwrap_or_default())
}

pub(super) fn setting(basis: &Basis, outcome: &Summary) -> String {
    let (wallet, universe, profile) = (&outcome.wallet, &outcome.universe, &outcome.profile);
    let name = format!("{}{}", if profile.modified { "modified " } else { "" }, profile.name);
    let who = match wallet.simulated {
        true => format!(
            "{}, each with{}",
            words::counted(basis.trials, &format!("simulated {name} wallet")),
            if basis.model.is_some() { " about" } else { "" },
        ),
        false => format!(
            "Your wallet as {name} would send it, in {}:",
            words::counted(basis.trials, "trial")
        ),
    };
    format!(
        "{who} {} spent from, {} only received to{} and {} unused. The server tests {} candidates: {} \
         known ones and {} generated decoys, {} of those with a revealed key.",
        words::counted(wallet.spent, "address"),
        words::count(wallet.receive_only),
        if wallet.assumed_paid { " (or assumed to be)" } else { "" },
        words::count(wallet.unused),
        words::count(universe.candidates),
        words::count(universe.from_blocks + universe.listed),
        words::count(universe.decoys),
        words::count(universe.decoys_with_key),
    )
}

pub(super) fn attack_name(attack: Attack) -> Cell {
    Cell::name(attack).worded(match attack {
        Attack::Scan => "Scan",
        Attack::PairTest => "Pair test",
        Attack::Confirmed => "Confirmed",
        Attack::Intersection => "Intersection",
        Attack::Likely => "Likely (p >= 0.5)",
        Attack::Named => "Named (the answer)",
    })
}

/// Adds an attack's scores to a table.
pub(super) fn scores<Row>(
    table: TableBuilder<Row>,
    score: fn(&Row) -> &AttackScore,
) -> TableBuilder<Row> {
    table
        .column("attack", "Attack", |row| attack_name(score(row).attack))
        .column("filters", "Filters", |row| score(row).filters)
        .mean("returned", "Returned", number, |row| score(row).returned)
        .brief()
        .mean("false_real", "", number, |row| score(row).false_real)
        .mean("false_decoys", "", number, |row| score(row).false_decoys)
        .rate("precision", "Right", |row| score(row).precision)
        .rate("recall_spent", "Spent from: found", |row| score(row).recall_spent)
        .rate("recall_receive_only", "Only paid: found", |row| score(row).recall_receive_only)
        .rate("recall_unused", "", |row| score(row).recall_unused)
        .mean("anonymity_set", "", number, |row| score(row).anonymity_set)
}

fn attacks(outcome: &ScenarioResult) -> TableBuilder<'_, AttackScore> {
    let across = if outcome.summary.wallet.simulated {
        "wallets"
    } else {
        "tweaks, for these same addresses"
    };
    let title = format!("What each attack returns for one wallet (95% intervals across {across})");
    scores(Table::of("attacks", title, &outcome.attacks), |score| score)
}

fn filter(outcome: &Summary) -> Table {
    Table::of("filter", "The filter; rates are for each element of a block", [&outcome.filter])
        .mean("elements", "Elements", number, |filter| filter.elements)
        .brief()
        .mean("estimated_elements", "Estimated", number, |filter| filter.estimated_elements)
        .brief()
        .mean("bytes", "Bytes", number, |filter| filter.bytes)
        .brief()
        .mean("hashes", "Hashes", number, |filter| filter.hashes)
        .brief()
        .mean("fill", "Fill", percent, |filter| filter.fill)
        .brief()
        .mean("predicted_fp", "Predicted", percent, |filter| filter.predicted_fp)
        .brief()
        .rate("fp_measured", "Measured", |filter| filter.fp_measured)
        .rate("recognised", "Profile recognised", |filter| filter.recognised)
        .brief()
        .into()
}

fn downloads(outcome: &ScenarioResult) -> Table {
    let title = format!(
        "Download for each block, and projected for a year with {} active",
        words::counted(outcome.summary.active_blocks_a_year, "block")
    );
    Table::of(
        "download",
        title,
        &[("bip37", outcome.download), ("bip158", outcome.bip158.download)],
    )
    .column("protocol", "Protocol", |row| Cell::from(row.0).worded(row.0.to_uppercase()))
    .mean("idle_block_bytes", "Idle block", bytes, |row| row.1.price.idle_block_bytes)
    .mean("wasted_bytes", "Wasted if idle", bytes, |row| row.1.price.wasted_bytes)
    .brief()
    .mean("active_block_bytes", "Active block", bytes, |row| row.1.price.active_block_bytes)
    .brief()
    .column("projected_bytes_a_year", "A year", |row| row.1.projected_bytes_a_year.map(Cell::Bytes))
    .column("wallet_transactions", "Own transactions", |row| row.1.wallet_transactions)
    .column("missed_transactions", "Missed", |row| row.1.missed_transactions)
    .into()
}

pub(super) fn calibration(calibration: &Calibration) -> TableBuilder<'_, CalibrationBin> {
    let score = |score: Option<f64>| score.map_or("-".into(), number);
    let title = format!(
        "Calibration: Brier score {}, against {} for the best constant guess",
        score(calibration.brier),
        score(calibration.brier_constant)
    );
    Table::of("calibration", title, &calibration.bins)
        .column("from", "From", |bin| Cell::Percent(bin.from))
        .column("to", "To", |bin| Cell::Percent(bin.to))
        .column("matches", "Matches", |bin| bin.observed.trials)
        .column("mean_probability", "Mean probability", |bin| Cell::Percent(bin.mean_probability))
        .rate("observed", "Really the wallet's", |bin| Some(bin.observed))
}

fn findings(outcome: &ScenarioResult) -> Vec<String> {
    let returned = |attack| -> Option<Mean> { outcome.score(attack)?.returned };
    let (summary, mut findings) = (&outcome.summary, Vec::new());
    findings.push(format!(
        "A scan of one filter returns {} candidates, where the wallet has {} on chain.",
        mean(returned(Attack::Scan), number),
        words::counted(summary.wallet.on_chain(), "address"),
    ));
    if let Some(recall) = outcome.score(Attack::PairTest).and_then(|score| score.recall_spent) {
        findings.push(match summary.profile.inserts_keys {
            true => format!(
                "The pair test cuts that to {}, and keeps {} of the addresses that were spent from.",
                mean(returned(Attack::PairTest), number),
                percent(recall.rate)
            ),
            false => "The wallet inserts no keys, so the pair test finds it only by luck.".into(),
        });
    }
    let confirmed = outcome.score(Attack::Confirmed).filter(|_| !summary.profile.inserts_keys);
    if let Some((precision, recall)) =
        confirmed.and_then(|score| score.precision.zip(score.recall_spent))
    {
        findings.push(format!(
 "Outpoints in the filter, and inputs spent together, confirm {} of the addresses that were spent from, at {} precision.",
 percent(recall.rate), percent(precision.rate)));
    }
    if let Some(linking) = outcome.linking {
        let event = match summary.between {
            ResendReason::Restart => "a restart",
            ResendReason::Resize => "a resize",
            ResendReason::Peer => "a change of peer",
        };
        let out_of = |rate: Rate| format!("{} of {}", rate.hits, rate.trials);
        let wrongly =
            linking.different_wallets.map(|rate| format!(", and two wallets' in {}", out_of(rate)));
        findings.push(format!(
            "Intersecting {} filters, {event} apart, leaves {}. The server links one wallet's filters in {} trials{}.",
            summary.filters_seen,
            mean(returned(Attack::Intersection), number),
            linking.same_wallet.map_or("-".into(), out_of),
            wrongly.unwrap_or_default(),
        ));
    }
    findings.extend(missed(outcome));
    findings.extend(exposure::null_controls(
        summary.learnt.null_control.iter(),
        "wallets that are not on the chain",
    ));
    findings
}

pub(super) fn missed(outcome: &ScenarioResult) -> Option<String> {
    outcome.download.missed_transactions.filter(|&missed| missed > 0).map(words::count).map(|missed| {
        format!(
            "These settings miss {missed} of the wallets' own transactions, so the download is too low. \
             `--outpoints all --update all` finds every spend."
        )
    })
}
