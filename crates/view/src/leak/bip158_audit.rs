//! How `bip158 audit` reads.

use filterlab_lab::leak::audit::bip158::{Audit, Method, Prediction, Recovered, SingledOutScript};
use filterlab_lab::leak::client::Defence;

use super::exposure::fetched;
use super::sentences;
use crate::document::{Cell, Document, Present, Table, TableBuilder};
use crate::words::{self, count, counted};

impl Present for Audit {
    fn document(&self) -> Document {
        let fetches = &self.fetches;
        let blocks = words::origin(self.origin, &counted(fetches.block_count, "Bitcoin block"));
        let mut document = Document::default();
        let is_scored = self.prediction.is_some();
        let either_side = Table::of(
            "wallet_or_counterparty",
            "These belong either to the wallet or to someone who deals with it, so the server does not name them",
            &self.wallet_or_counterparty,
        );
        let scored = Table::of("score", "", [self].into_iter().filter(|_| is_scored))
            .rate("exposure", "Share of your addresses named", |audit| audit.exposure)
            .rate("precision", "Names that are right", |audit| audit.precision);
        let prediction = self.prediction.as_ref().map(|one| predicted(one, self));
        let suspected =
            "The server suspects these, but their scores are too low for it to name them";
        let add_others = |to: &mut Document| {
            to.table(scored_scripts("suspects", suspected, &self.suspects, is_scored))
                .table(with_truth(scripts(either_side, |row| row), |row| row, is_scored))
                .list(either_party(self));
        };
        document
            .paragraph(sentences([Some(answer(self)), marks(self)]))
            .paragraph(sentences([Some(blocks), Some(fetched(fetches)), prediction]))
            .table(scored_scripts(
                "recovered",
                "The addresses that the server names",
                &self.recovered,
                is_scored,
            ));
        // With no name to show, the weaker suspicions are what supports the answer.
        match self.recovered.is_empty() {
            true => add_others(&mut document),
            false => _ = document.details("the addresses that it only suspects", add_others),
        }
        document
            .table(scored.showing(0))
            .list(key(self).chain(caveats(self)))
            .details("how many it ruled out", |details| _ = details.paragraph(ruled_out(self)));
        document
    }
}

fn answer(audit: &Audit) -> String {
    let (seen, blocks) = (audit.fetches.fetched_blocks, audit.fetches.block_count);
    let suspected = match audit.suspects.len() as u64 {
        0 => String::new(),
        suspects => format!(", and suspect {}", counted(suspects, "other")),
    };
    let names = |addresses: &str| {
        format!(
            "From the blocks that your client fetched, a server would name {addresses} as the wallet's{suspected}."
        )
    };
    match audit.recovered.len() as u64 {
        _ if seen == 0 => "The client fetched no block, so a server has nothing to go by.".into(),
        _ if seen == blocks => {
            "The client fetched every block given, so these blocks single out no address. Give the \
             blocks that it passed over too."
                .into()
        }
        _ if audit.defence.implies_every_block(seen, blocks) => format!(
            "No attack was run: if each of {} is asked for this many blocks, the client fetches them \
             all. List only what one server saw, or lower --peers if this one saw more than its share.",
            counted(audit.defence.peers, "peer")
        ),
        0 if !audit.wallet_or_counterparty.is_empty() => format!(
            "{} The fetches do single out {}, but do not show whether the wallet or someone who deals \
             with it is the owner.",
            names("no address"),
            counted(audit.wallet_or_counterparty.len() as u64, "address")
        ),
        0 => format!(
            "{} That is not safety: with a longer history, or with amounts and types of address, it \
             might.",
            names("no address")
        ),
        named => names(&counted(named, "address")),
    }
}

/// How the answer compares with the user's wallet, if there is one.
fn marks(audit: &Audit) -> Option<String> {
    let watched = counted(audit.prediction.as_ref()?.watched_scripts, "address");
    let Some(exposure) = audit.exposure else {
        return Some(format!(
            "Your wallet has {watched} and none is in these blocks, so check the file and --derive."
        ));
    };
    let own = counted(exposure.trials, "address");
    Some(match audit.precision {
        None => format!("Your wallet has {own} in these blocks."),
        Some(precision) => format!(
            "It would be right about {}, which is {} of the {own} that your wallet has in these blocks.",
            count(precision.hits),
            words::percent(exposure.rate),
        ),
    })
}

fn predicted(prediction: &Prediction, audit: &Audit) -> String {
    const SHOWN: usize = 5;
    let by_chance = match prediction.false_matches {
        0 => String::new(),
        blocks => format!(" ({} by chance)", count(blocks)),
    };
    let matching = format!(
        "The {} of your wallet match the filters of {}{by_chance}",
        counted(prediction.watched_scripts, "address"),
        counted(prediction.matching_blocks, "block"),
    );
    let difference = |blocks: &[String], what: &str| {
        let more = if blocks.len() > SHOWN { " and more" } else { "" };
        let examples = blocks[..blocks.len().min(SHOWN)].join(", ");
        let number = count(blocks.len() as u64);
        (!blocks.is_empty()).then(|| format!("{number} {what} ({examples}{more})"))
    };
    let differences = [
        difference(&prediction.matched_but_not_fetched, "matched without being fetched"),
        difference(&prediction.fetched_but_not_matched, "fetched without matching"),
    ];
    let differences = Vec::from_iter(differences.into_iter().flatten()).join(", and ");
    match &*differences {
        "" => format!("{matching}, which is exactly what the client fetched."),
        _ if audit.defence != Defence::NONE => {
            format!("{matching}. Its defence shows in the difference: {differences}.")
        }
        _ => format!(
            "{matching}. That is not what the client fetched: {differences}. Check that the file and \
             --derive give just the addresses that it watches."
        ),
    }
}

fn scripts<Row>(
    table: TableBuilder<Row>,
    singled: fn(&Row) -> &SingledOutScript,
) -> TableBuilder<Row> {
    table.column("script", "", |row| &*singled(row).script).column("address", "Address", |row| {
        match singled(row) {
            SingledOutScript { address: Some(address), .. } => Cell::from(&**address),
            SingledOutScript { script, .. } => Cell::from("").worded(format!("({script})")),
        }
    })
}

fn with_truth<Row>(
    table: TableBuilder<Row>,
    singled: fn(&Row) -> &SingledOutScript,
    shown: bool,
) -> Table {
    let table = table.column("in_wallet", "In your wallet", |row| singled(row).in_wallet);
    Table::from(table.showing(60)).with_column_if(shown, "in_wallet")
}

fn scored_scripts(name: &'static str, title: &str, rows: &[Recovered], is_scored: bool) -> Table {
    let table = scripts(Table::of(name, title, rows), |row| &row.singled)
        // An inference is never certain, even where the arithmetic rounds to one.
        .column("score", "Score", |row| {
            Cell::Number(row.score).worded(words::number(row.score.min(0.999)))
        })
        .column("method", "Evidence", |row| {
            Cell::name(row.method).worded(match row.method {
                Method::Joint => "explains fetches",
                Method::Graph => "chain of spends",
            })
        });
    with_truth(table, |row| &row.singled, is_scored)
}

/// Explains the scores and kinds of evidence, if any is shown.
fn key(audit: &Audit) -> impl Iterator<Item = String> {
    let is_shown = !(audit.recovered.is_empty() && audit.suspects.is_empty());
    let key = [
        "A score from 0 to 1 says how sure the server is, but it is not a tested probability. The server \
         names the best addresses for as long as their average score is at least 0.9.",
        "An address \"explains fetches\" if it is in fetched blocks that little else accounts for. A \
         \"chain of spends\" is a run of payments, each spending from the last, that all lie in fetched blocks.",
    ];
    key.into_iter().filter(move |_| is_shown).map(String::from)
}

fn either_party(audit: &Audit) -> Option<String> {
    (!audit.wallet_or_counterparty.is_empty()).then(|| {
        "Fetches single out transactions, and each has a payer and a payee. Someone who deals only with \
         the wallet, as a test chain's faucet does, leaves the same trail as the wallet itself."
            .into()
    })
}

fn ruled_out(audit: &Audit) -> String {
    format!(
        "The blocks hold {}. Of those, {} are in a fetched block and are not ruled out by a block that \
         the client passed over.",
        counted(audit.scripts, "address"),
        count(audit.remaining_scripts),
    )
}

/// What the answer assumes, and what the blocks kept it from seeing.
fn caveats(audit: &Audit) -> impl Iterator<Item = String> {
    let peers = match audit.defence.peers {
        1 => "The audit assumes that the client tested every block given, and fetched all its matches from \
              this one server. If not, set --blocks or --peers, or the wallet's own addresses will be ruled out."
            .into(),
        peers => format!(
            "The audit assumes that this server is one of {}, and that they do not share what they see.",
            counted(peers, "peer")
        ),
    };
    [
        (audit.fetches_without_cover > 0).then(|| {
            format!(
                "For {} of the fetches, only one address is left as the explanation. If the client also fetches \
                 blocks that hold nothing of its own, such an address is named wrongly.",
                count(audit.fetches_without_cover)
            )
        }),
        Some(peers),
        (audit.gaps > 0).then(|| {
            format!("The blocks are not one unbroken run. They have {}, across which no coin can be followed.", counted(audit.gaps, "gap"))
        }),
        (audit.unknown_spent_scripts > 0).then(|| {
            format!(
                "The input does not say which address {} spent from, so the audit cannot name those.",
                counted(audit.unknown_spent_scripts, "transaction input")
            )
        }),
    ]
    .into_iter()
    .flatten()
}
