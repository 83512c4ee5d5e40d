//! The sentences and tables of filter maps, built and searched.

use filterlab_check::ethereum::log_index::Indexed;
use filterlab_check::ethereum::log_index::build::BuiltMap;
use filterlab_check::ethereum::log_index::query::{Match, Searched};

use super::by_block;
use crate::document::{Cell, Document, Table};
use crate::listing::{Listed, Listing, PresentRows};
use crate::words::{bytes, count, counted, origin};

/// Why the maps may not be a node's.
pub fn index_warnings(indexed: &Indexed) -> Vec<String> {
    let gaps = format!(
        "the blocks are not consecutive ({}); they were indexed as if they were, so the maps are \
         not a node's, and the blocks between are not in them",
        counted(indexed.gaps, "gap")
    );
    let skipped = format!(
        "left out {} without receipts or logs",
        counted(indexed.blocks_without_logs, "block")
    );
    [(indexed.gaps, gaps), (indexed.blocks_without_logs, skipped)]
        .into_iter()
        .filter_map(|(count, warning)| (count > 0).then_some(warning))
        .collect()
}

fn source(indexed: &Indexed) -> String {
    origin(indexed.origin, &counted(indexed.block_count, "Ethereum block"))
}

/// "1 filter map of 158 kB in all"
fn maps(indexed: &Indexed) -> String {
    let size = bytes(indexed.index_bytes as f64);
    format!("{} of {size} in all", counted(indexed.map_count, "filter map"))
}

/// What an index and a mark are, as the tables' headings use both words.
fn legend(indexed: &Indexed) -> String {
    format!(
        "Filter maps are what geth searches to answer eth_getLogs. Each address and topic of each \
         log takes the next number, called its index, and leaves a mark in one row of a map. These \
         blocks took {}, starting at {}.",
        match indexed.next_index - indexed.first_index {
            1 => "1 index".into(),
            indexes => format!("{} indexes", count(indexes)),
        },
        indexed.first_index,
    )
}

impl Listed for BuiltMap {
    const KEY: &str = "maps";

    fn tables(rows: &[Self]) -> Vec<Table> {
        let layers = |map: &Self| Vec::from_iter(map.marks_by_layer.iter().map(u64::to_string));
        let table = Table::of("maps", "", rows)
            .column("map", "Map", |map| Cell::Id(map.map.into()))
            .column("marks_by_layer", "Marks on each layer", |map| layers(map).join(" "))
            .column("rows_used", "Rows used", |map| map.rows_used)
            .column("sha256", "Checksum (SHA-256)", |map| {
                Cell::from(&*map.sha256).worded(format!("{:.16}...", map.sha256))
            });
        vec![table.into()]
    }
}

impl PresentRows for Indexed {
    type Row = BuiltMap;

    fn document(&self, rows: &Listing<BuiltMap>) -> Document {
        let mut document = Document::default();
        let logs = counted(self.logs, "log");
        let answer = format!(
            "Indexing {logs} gave {}. The Ethereum node geth keeps such maps so that it can find a \
             contract's logs without reading every block.",
            maps(self)
        );
        document.paragraph(answer).paragraph(source(self));
        document.table(rows.table(0)).paragraph(format!(
            "{} If that row is full, the mark goes to the next layer, whose rows may be longer. \
             The table is for checking another implementation of the maps against this one.",
            legend(self)
        ));
        document
    }
}

impl Listed for Match {
    const KEY: &str = "matches";

    fn tables(rows: &[Self]) -> Vec<Table> {
        let table = |name, title, rows: Vec<&Self>| {
            let table = by_block(Table::of(name, title, rows), |found| found.id)
                .column("log", "Log in block", |found| found.log.map(Cell::Id))
                .column("map", "Map", |found| Cell::Id(found.map))
                .column("index", "Index in the maps", |found| Cell::Id(found.index))
                .column("real", "Real match", |found| found.real);
            Table::from(table.showing(20))
        };
        let wrong = rows.iter().filter(|found| !found.real).collect();
        vec![
            table(
                "matches",
                "Where the maps say that a matching log may be.",
                rows.iter().collect(),
            ),
            table("false_matches", "The false matches.", wrong),
        ]
    }
}

impl PresentRows for Searched {
    type Row = Match;

    fn document(&self, rows: &Listing<Match>) -> Document {
        let (summary, indexed) = (&self.summary, &self.indexed);
        let mut document = Document::default();
        document.paragraph(format!(
            "The search found {} of the {} among those given, and {}. It read {} from {} of the \
             maps, not counting the logs that the matches point to.",
            count(summary.true_matches),
            counted(summary.matching_logs, "matching log"),
            counted(summary.false_matches, "false match"),
            bytes(summary.bytes_read as f64),
            counted(summary.rows_read, "row"),
        ));
        let logs = counted(indexed.logs, "log");
        document.paragraph(format!("{} Indexing {logs} gave {}.", source(indexed), maps(indexed)));
        document.table(rows.table(0)).paragraph(legend(indexed));
        document.details("the false matches and their causes", |details| {
            details.table(rows.table(1));
            if summary.false_matches > 0 {
                details.paragraph(
                    "A false match is another item's mark that passed by chance, or the right items \
                     in the wrong place. A map does not say where a log begins or ends, so it cannot \
                     tell a topic's position, or how many topics a log has.",
                );
            }
        });
        document
    }
}
