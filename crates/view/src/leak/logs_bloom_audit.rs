//! How `logs-bloom audit` reads.

use filterlab_lab::leak::attacker::Watching;
use filterlab_lab::leak::audit::logs_bloom::Audit;

use super::exposure::fetched;
use crate::document::{Document, Present, Table};
use crate::words::{self, count, counted};

impl Present for Audit {
    fn document(&self) -> Document {
        let blocks =
            words::origin(self.origin, &counted(self.fetches.block_count, "Ethereum block"));
        let recovered = Table::of("recovered", "", &self.recovered)
            .column("item", "Contract or topic", |row| &*row.item)
            .column("maybes", "Blocks that admit it", |row| row.maybes)
            .column("needed", "Alone explains a fetch", |row| row.needed)
            .showing(60);
        let title =
            "The nearest that do not fit. A server would name one that stands out from the rest.";
        let nearest = Table::of("nearest", title, &self.nearest)
            .column("item", "Contract or topic", |row| &*row.item)
            .column("maybes", "", |row| row.maybes)
            .column("not_fetched", "Admitted, not fetched", |row| row.not_fetched)
            .column("not_admitted", "Fetched, not admitted", |row| row.not_admitted);
        let mut document = Document::default();
        document
            .paragraph(answer(self))
            .paragraph(format!("{blocks} {}", fetched(&self.fetches)))
            .table(recovered)
            .table(nearest)
            .list(notes(self));
        document
    }
}

fn answer(audit: &Audit) -> String {
    let (fitting, candidates) =
        (audit.recovered.len() as u64, counted(audit.candidates, "candidate"));
    let needed = audit.recovered.iter().filter(|one| one.needed).count() as u64;
    let client = match audit.watching {
        Watching::One => "a client that watches one contract",
        Watching::List => "a client that watches a list",
    };
    let fit = format!(
        "Of {candidates}, {} {} the fetches of {client}.",
        count(fitting),
        if fitting == 1 { "fits" } else { "fit" }
    );
    match audit.fetches.fetched_blocks {
        all if all == audit.fetches.block_count => {
            "The client fetched every block given, so these \
            blocks single out no contract. Give the blocks that it passed over too."
                .into()
        }
        _ if audit.candidates == 0 => {
            "No candidate was tested, as these blocks have no logs. List \
            what the client watches with --candidates."
                .into()
        }
        0 => format!("The list of fetches is empty. {fit}"),
        _ if needed > 0 => format!(
            "{fit} A server with these candidates can name {}, which nothing else explains.",
            count(needed)
        ),
        _ if fitting == 0 => format!("{fit} That is not privacy."),
        _ => format!("{fit} The fewer fit, the more a server knows."),
    }
}

fn notes(audit: &Audit) -> impl Iterator<Item = String> {
    let list = match audit.watching {
        Watching::One => " If it watches several contracts or fetches decoys, add --list.",
        Watching::List => "",
    };
    [
        Some(format!(
            "Of {} random contracts, about {} fit by chance. A server that considers so many is left \
             with those and the client's own.",
            count(audit.generated_candidates),
            count(audit.generated_fitting),
        )),
        (audit.unexplained_fetches > 0).then(|| {
            format!(
                "No fitting candidate explains {}. Check that --candidates has what the client \
                 watches, and that the blocks are just those that it tested.{list}",
                counted(audit.unexplained_fetches, "fetch"),
            )
        }),
        (audit.blocks_without_bloom > 0).then(|| {
            let blocks = counted(audit.blocks_without_bloom, "block");
            format!("Left out, for lack of a bloom or logs: {blocks}.")
        }),
    ]
    .into_iter()
    .flatten()
}
