//! How `logs-bloom audit --query-bloom` reads.

use filterlab_lab::leak::audit::query_bloom::{ItemKind, QueryBloomAudit};

use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, count, counted, number};

impl Present for QueryBloomAudit {
    fn document(&self) -> Document {
        let recovered = Table::of("recovered", "", &self.recovered)
            .column("item", "Item", |row| &*row.item)
            .column("kind", "Kind", |row| {
                Cell::name(row.kind).worded(match row.kind {
                    ItemKind::Contract => "contract",
                    ItemKind::Topic => "topic",
                    ItemKind::AddressInTopic => "address in a topic",
                })
            })
            .column("needed", "Needed", |row| row.needed)
            .showing(60);
        let mut document = Document::default();
        document.paragraph(answer(self)).table(recovered).list(notes(self));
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
        "Of {} contracts and topics, {} {} this bloom of {}. By chance alone, {} would. {verdict}",
        count(audit.candidates),
        count(fitting),
        if fitting == 1 { "fits" } else { "fit" },
        counted(audit.bits_set, "set bit"),
        if chance < 0.01 { "fewer than 0.01".into() } else { format!("about {}", number(chance)) },
    )
}

fn notes(audit: &QueryBloomAudit) -> impl Iterator<Item = String> {
    let without_logs = audit.block_count - audit.blocks_with_logs;
    [
        Some(words::origin(audit.origin, &counted(audit.block_count, "Ethereum block"))),
        (without_logs > 0).then(|| format!("The input has no logs for {}, so they add no candidates.", counted(without_logs, "block"))),
        (!audit.recovered.is_empty()).then(|| "An item is needed if it sets a bit that none of the others does.".into()),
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
