//! How `bip158 audit` reads.

use filterlab_lab::leak::audit::bip158::{Audit, Recovered};

use super::exposure::fetched;
use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, count, counted};

impl Present for Audit {
    fn document(&self) -> Document {
        let fetches = &self.fetches;
        let blocks = words::origin(self.origin, &counted(fetches.block_count, "Bitcoin block"));
        let mut document = Document::default();
        document
            .paragraph(answer(self))
            .paragraph(format!("{blocks} {}", fetched(fetches)))
            .table(scripts("recovered", "", &self.recovered))
            .table(scripts(
                "suspects",
                "Suspected, with too low a score to be named",
                &self.suspects,
            ))
            .list(caveats(self));
        document
    }
}

fn answer(audit: &Audit) -> String {
    let (seen, blocks) = (audit.fetches.fetched_blocks, audit.fetches.block_count);
    let suspected = match audit.suspects.len() as u64 {
        0 => String::new(),
        suspects => format!(", and suspects {}", counted(suspects, "other")),
    };
    match audit.recovered.len() as u64 {
        _ if seen == 0 => "With no fetch to go by, this attacker names no script.".into(),
        _ if seen == blocks => {
            "The client fetched every block given, so these blocks single out no \
                                script. Give the blocks that it passed over too."
                .into()
        }
        _ if audit.defence.implies_every_block(seen, blocks) => format!(
            "No attack was run: if each of {} is asked for this many blocks, the client fetches them \
             all. List only what one server saw, or lower --peers if this one saw more than its share.",
            counted(audit.defence.peers, "peer")
        ),
        0 => format!(
            "This attacker names no script{suspected}. That is not safety: a longer history, or \
             amounts and script types, could."
        ),
        named => {
            format!("This attacker names {} as the wallet's{suspected}.", counted(named, "script"))
        }
    }
}

fn scripts(name: &'static str, title: &str, rows: &[Recovered]) -> Table {
    Table::of(name, title, rows)
        .column("script", "", |row| &*row.script)
        .column("address", "Address", |row| match &row.address {
            Some(address) => Cell::from(&**address),
            None => Cell::from("").worded(format!("({})", row.script)),
        })
        // An inference is never certain, even where the arithmetic rounds to one.
        .column("score", "Score", |row| {
            Cell::Number(row.score).worded(words::number(row.score.min(0.999)))
        })
        .column("method", "Method", |row| Cell::name(row.method))
        .showing(60)
        .into()
}

fn caveats(audit: &Audit) -> impl Iterator<Item = String> {
    let peers = match audit.defence.peers {
        1 => "It takes the client to have tested every block given, and to have fetched all its matches from this \
              server. If not, set --blocks or --peers, or it will rule out the wallet's own scripts."
            .into(),
        peers => format!("It takes this server to be one of {} that do not collude.", counted(peers, "peer")),
    };
    [
        Some(format!(
            "Of {}, {} are in a fetched block and not ruled out. It names the top \
             scripts while their mean score is at least 0.9. Scores are not calibrated probabilities.",
            counted(audit.scripts, "script"),
            count(audit.remaining_scripts),
        )),
        Some(peers),
        (audit.gaps > 0).then(|| {
            format!("The blocks are not one run: {}. Coins cannot be followed across those.", counted(audit.gaps, "gap"))
        }),
        (audit.unknown_spent_scripts > 0).then(|| {
            format!("Unknown, and so beyond naming: {}.", counted(audit.unknown_spent_scripts, "spent script"))
        }),
    ]
    .into_iter()
    .flatten()
}
