//! How `logs-bloom audit` reads.

use filterlab_lab::leak::attacker::Watching;
use filterlab_lab::leak::audit::logs_bloom::Audit;

use super::exposure::{expected, fetched};
use crate::document::{Document, Present, Table};
use crate::words::{self, count, counted};

impl Present for Audit {
    fn document(&self) -> Document {
        let blocks =
            words::origin(self.origin, &counted(self.fetches.block_count, "Ethereum block"));
        let recovered = Table::of("recovered", "The candidates that fit", &self.recovered)
            .column("item", "Contract or topic", |row| &*row.item)
            .column("maybes", "Blocks that say \"maybe\" to it", |row| row.maybes)
            .column("needed", "Only it explains a fetch", |row| row.needed)
            .showing(60);
        let title = "The candidates that come nearest to fitting. A server would suspect one that stands out.";
        let nearest = Table::of("nearest", title, &self.nearest)
            .column("item", "Contract or topic", |row| &*row.item)
            .column("maybes", "", |row| row.maybes)
            .column("not_fetched", "\"Maybe\", but not fetched", |row| row.not_fetched)
            .column("not_admitted", "\"No\", but fetched", |row| row.not_admitted);
        let mut document = Document::default();
        document
            .paragraph(answer(self))
            .paragraph(format!("{blocks} {} {}", fetched(&self.fetches), fitting(self)))
            .table(recovered)
            .table(nearest)
            .list(notes(self));
        document
    }
}

fn answer(audit: &Audit) -> String {
    let fitting = audit.recovered.len() as u64;
    let needed = audit.recovered.iter().filter(|one| one.needed).count() as u64;
    let fit = format!(
        "Of {} that the client might watch, {} {} the blocks that it fetched.",
        counted(audit.candidates, "candidate contract"),
        if fitting == 0 { "none".into() } else { count(fitting) },
        if fitting <= 1 { "fits" } else { "fit" }
    );
    match audit.fetches.fetched_blocks {
        all if all == audit.fetches.block_count => {
            "The client fetched every block given, so these blocks single out no contract. Give the \
             blocks that it passed over too."
                .into()
        }
        _ if audit.candidates == 0 => {
            "No contract was tested, because these blocks have no logs to take candidates from. List \
             what the client watches with --candidates."
                .into()
        }
        0 => format!("The list of fetches is empty. {fit}"),
        _ if needed > 0 => format!(
            "{fit} A server with these candidates can tell that the client watches {}, since nothing \
             else explains some of the fetches.",
            if fitting == 1 { "that one".into() } else { format!("{} of them", count(needed)) }
        ),
        _ if fitting == 0 => {
            format!("{fit} That is not privacy: a server with other candidates may find one that does.")
        }
        _ => format!("{fit} None of them stands out, but the fewer fit, the more a server knows."),
    }
}

/// What it means for a candidate to fit.
fn fitting(audit: &Audit) -> &'static str {
    match audit.watching {
        Watching::One => {
            "It is taken to watch one contract, so a candidate fits if the blocks whose bloom says \
             \"maybe\" to it are exactly those."
        }
        Watching::List => {
            "It is taken to watch a list, so a candidate fits if the client fetched every block whose \
             bloom says \"maybe\" to it."
        }
    }
}

fn notes(audit: &Audit) -> impl Iterator<Item = String> {
    let list = match audit.watching {
        Watching::One => " If it watches several contracts or fetches decoys, add --list.",
        Watching::List => "",
    };
    [
        Some(format!(
            "A real server has more candidates. Of {} random contracts, {} fit by chance. Only such \
             chance fits give the client's own contract any cover.",
            count(audit.generated_candidates),
            match audit.generated_fitting {
                0 => "none".into(),
                fitting => expected(fitting as f64),
            },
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
            format!("The audit leaves out {blocks}, for lack of a bloom or logs.")
        }),
    ]
    .into_iter()
    .flatten()
}
