//! How `logs-bloom audit --query-bloom` reads.

use filterlab_lab::leak::audit::query_bloom::{ItemKind, QueryBloomAudit};

use super::exposure::expected;
use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, count, counted};

impl Present for QueryBloomAudit {
    fn document(&self) -> Document {
        let recovered = Table::of("recovered", "The items that fit", &self.recovered)
            .column("item", "Item", |row| &*row.item)
            .column("kind", "Kind", |row| {
                Cell::name(row.kind).worded(match row.kind {
                    ItemKind::Contract => "contract",
                    ItemKind::Topic => "topic",
                    ItemKind::AddressInTopic => "address in a topic",
                })
            })
            .column("needed", "Only it explains a bit", |row| row.needed)
            .showing(60);
        let mut document = Document::default();
        document.paragraph(answer(self)).paragraph(input(self)).table(recovered).list(notes(self));
        document
    }
}

fn answer(audit: &QueryBloomAudit) -> String {
    let (fitting, chance) = (audit.recovered.len() as u64, audit.expected_by_chance);
    let verdict = match fitting {
        0 if audit.bits_set == 0 => "An empty bloom asks for every log, and gives nothing away.",
        0 => "That is not privacy: a server that knows more items may find them.",
        _ if chance < 0.1 * fitting as f64 => "So a server can read them out of the bloom.",
        _ => "So some of them may be no part of the query.",
    };
    format!(
        "Of {} known contracts and topics, {} {} this bloom, where {} would by chance. {verdict}",
        count(audit.candidates),
        if fitting == 0 { "none".into() } else { count(fitting) },
        if fitting <= 1 { "fits" } else { "fit" },
        expected(chance),
    )
}

fn input(audit: &QueryBloomAudit) -> String {
    format!(
        "{} The candidates are the items of their logs, and any that you list. An item fits if its \
         three bits are among the bloom's {}.",
        words::origin(audit.origin, &counted(audit.block_count, "Ethereum block")),
        counted(audit.bits_set, "set bit"),
    )
}

fn notes(audit: &QueryBloomAudit) -> impl Iterator<Item = String> {
    let without_logs = audit.block_count - audit.blocks_with_logs;
    [
        (without_logs > 0).then(|| {
            format!("The input has no logs for {}, so they add no candidates.", counted(without_logs, "block"))
        }),
        (audit.unexplained_bits > 0).then(|| {
            format!(
                "No item that fits explains {}. Either the query has an item that is no candidate, which you can list \
                 with --candidates, or the client cleared some bits. `filterlab leak logs-bloom --query bloom` shows \
                 what that hides and costs.",
                counted(audit.unexplained_bits, "bit")
            )
        }),
    ]
    .into_iter()
    .flatten()
}
