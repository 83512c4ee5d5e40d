//! The sentences and tables of logsBloom's successors.

use filterlab_lab::leak::world::ETHEREUM_BLOCKS_A_DAY as BITCOIN_BLOCKS_A_DAY;
use filterlab_lab::successors::ethereum::{
    Absence, Index, IndexRow, Learns, NamingMethod, Search, Subject, Successors,
};

use super::blocks;
use crate::document::{Cell, Document, Present, Table};
use crate::words::{bytes, count, counted, number, percent};

impl Present for Successors {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(answer(self)).paragraph(origin(self));
        document.details("the parts of each download", |details| {
            details.table(searches("searches", self)).paragraph(SEARCHES_KEY);
        });
        document.table(downloads(self)).list(method(self));
        document.details("each index's size, proofs and privacy", |details| {
            details.table(indexes("indexes", self)).list(INDEXES_KEY.map(String::from));
            details.paragraph(map_errors(self));
        });
        document
    }
}

pub(crate) const SEARCHES_KEY: &str = "Each download is what the client reads of the index, and what \
    every match fetches. The wasted part is what false matches fetch. \"<\" means that no false match \
    was seen, and that the true number is probably lower than the figure. No row counts the headers. \
    A year of index tables is charged as tables of 256 blocks, although the EIP expects larger ones, \
    proved outside the protocol.";

pub(crate) const INDEXES_KEY: [&str; 3] = [
    "The blocks that a client fetches in vain do not hide it, because the server can work out which \
     blocks any contract would fetch. The last column is how many blocks the server must watch to \
     pick out one rare contract among ten million, for half of all clients.",
    "For today's bloom, every candidate contract is tested. If the input has under 100 blocks, that \
     is done on a simulated week. For the other filters, false fetches are drawn at random at the \
     measured rate. That makes the other bloom's time too short, since real blooms resemble each other.",
    "With filter maps or index tables, a client can keep its query to itself only by downloading all \
     of them.",
];

/// The search of one index for one kind of address, if the blocks hold such an address.
fn search(result: &Successors, subject: Subject, index: Index) -> Option<&Search> {
    result.searches.iter().find(|search| (search.subject, search.index) == (subject, index))
}

pub(crate) fn answer(result: &Successors) -> String {
    let rare = || result.searches.iter().filter(|search| search.subject == Subject::RareContract);
    let cheapest = |learns: Learns| {
        let alike = rare().filter(|search| search.index.server_learns() == learns);
        alike.min_by(|a, b| a.bytes_a_day_with_proofs.total_cmp(&b.bytes_a_day_with_proofs))
    };
    let cost = |search: &Search| bytes(search.bytes_a_day_with_proofs);
    let sentences = || {
        let today = search(result, Subject::RareContract, Index::LogsBloom)?;
        let filter = match cheapest(Learns::FetchedBlocks)? {
            best if best.index == Index::LogsBloom => "no other filter does better".into(),
            best => {
                format!("{} with the best other filter ({})", cost(best), name(best.index, result))
            }
        };
        let index = cheapest(Learns::Query)?;
        Some(format!(
            "To search a day of logs for a rarely used contract, a client downloads {} with today's \
             logsBloom, and {filter}. An index of many blocks ({}) takes {}, but tells the server which \
             contract is sought.",
            cost(today),
            name(index.index, result),
            cost(index),
        ))
    };
    sentences().unwrap_or_default()
}

/// Which blocks the figures are of, and what those lack.
pub fn origin(result: &Successors) -> String {
    let coverage = &result.coverage;
    let gaps =
        format!(" They were indexed as if consecutive, despite {}.", counted(coverage.gaps, "gap"));
    let bare = format!(
        " For {} the input has only the logs, which are smaller than whole receipts, so the \
         downloads under the four filters are too low.",
        counted(coverage.blocks_without_receipts, "block")
    );
    blocks(result.origin, coverage)
        + if coverage.gaps > 0 { &gaps } else { "" }
        + if coverage.blocks_without_receipts > 0 { &bare } else { "" }
}

/// What each index is, and what each kind of address.
pub(crate) fn method(result: &Successors) -> [String; 3] {
    let kinds = result.subjects.iter().map(|row| {
        let who = match row.subject {
            Subject::RareContract => return "A rare contract has no log in these blocks.".into(),
            Subject::TypicalContract => "A typical contract logs",
            Subject::PopularContract => "A popular contract logs",
            Subject::AddressInTopic => {
                "An address in a topic, such as a token's recipient, appears"
            }
        };
        let (share, logs) = (percent(row.block_share), number(row.logs_a_day));
        format!("{who} in {share} of the blocks, with {logs} logs a day.")
    });
    [
        format!(
            "The first four indexes are one filter for each block. The client reads every filter, \
             and downloads a block's receipts, which hold its logs, when the filter matches. The \
             Golomb-coded set, which is BIP158's kind of filter, and the fuse filter are built to \
             err 1 time in {}. The other bloom has {}.",
            count(result.one_in),
            counted(result.other_bloom.hashes, "hash"),
        ),
        "Filter maps (geth's, from EIP-7745) and index tables (EIP-8304) span many blocks. The client \
         reads only its address's part, and downloads single logs. To trust those it needs proofs, \
         which are not built here: they are estimated at 1 kB for each log and each lookup."
            .into(),
        Vec::from_iter(kinds).join(" "),
    ]
}

pub(crate) fn map_errors(result: &Successors) -> String {
    let errors = &result.map_errors;
    if errors.full_maps < 1.0 {
        return format!(
            "These blocks fill {} of one filter map, too little to test EIP-7745's estimate of {} \
             false matches a map.",
            percent(errors.full_maps),
            number(errors.eip_fp),
        );
    }
    let measured = errors.fp_measured.map_or("no".into(), |rate| {
        format!("{} ({}-{})", number(rate.rate), number(rate.low), number(rate.high))
    });
    format!(
        "A search of one filter map for an absent item finds {measured} false matches, where \
         EIP-7745 expects {}. Each address or topic leaves a mark in one row of the map. The EIP \
         spreads those marks evenly, so that a search reads {} of them. Here {} of the marks are of \
         popular items, which overflowed into a few long rows, so a search reads only {}. One mark \
         in 256 matches by chance, which predicts {}.",
        number(errors.eip_fp),
        number(errors.eip_marks_read),
        percent(1.0 - errors.base_layer_share),
        number(errors.marks_read),
        number(errors.fp_from_marks),
    )
}

/// An index's name for people.
pub fn name(index: Index, result: &Successors) -> String {
    match index {
        Index::LogsBloom => "Today's logsBloom".into(),
        Index::OtherBloom => format!("Bloom of {} bits", count(result.other_bloom.bits)),
        Index::GolombSet => "Golomb-coded set".into(),
        Index::BinaryFuse => "Binary fuse filter".into(),
        Index::FilterMaps => "Filter maps".into(),
        Index::IndexTables => "Index tables".into(),
    }
}

fn name_cell(index: Index, result: &Successors) -> Cell {
    Cell::name(index).worded(name(index, result))
}

fn learns(row: &IndexRow) -> Cell {
    Cell::name(row.server_learns).worded(match row.server_learns {
        Learns::FetchedBlocks => "fetched blocks",
        Learns::Query => "the address",
    })
}

/// A line for each index, with the kinds of address beside each other.
fn downloads(result: &Successors) -> Table {
    let title = format!(
        "The download to search for one address, projected to a day of {} blocks.",
        count(BITCOIN_BLOCKS_A_DAY)
    );
    let mut table =
        Table::of(Table::UNNAMED, title, &result.indexes)
            .column("index", "Index", |row| name_cell(row.index, result));
    for subject in result.subjects.iter().map(|row| row.subject) {
        let heading = match subject {
            Subject::RareContract => "Rare contract",
            Subject::TypicalContract => "Typical contract",
            Subject::PopularContract => "Popular contract",
            Subject::AddressInTopic => "Address in a topic",
        };
        table = table.column("bytes_a_day_with_proofs", heading, |row| {
            search(result, subject, row.index).map(|search| size(search.bytes_a_day_with_proofs))
        });
    }
    table.column("server_learns", "Server learns", learns).into()
}

fn size(bytes: f64) -> Cell {
    Cell::Bytes(bytes)
}

pub(crate) fn searches(table: &'static str, result: &Successors) -> Table {
    let subject = |search: &Search| {
        Cell::name(search.subject).worded(match search.subject {
            Subject::RareContract => "Rare",
            Subject::TypicalContract => "Typical",
            Subject::PopularContract => "Popular",
            Subject::AddressInTopic => "In a topic",
        })
    };
    let false_matches = |search: &Search| {
        let cell = Cell::Number(search.false_matches_a_day);
        match search.false_matches.filter(|rate| rate.hits == 0) {
            Some(rate) => {
                cell.worded(format!("< {}", number(rate.high * BITCOIN_BLOCKS_A_DAY as f64)))
            }
            None => cell,
        }
    };
    let index = |search: &Search| result.indexes.iter().find(|row| row.index == search.index);
    Table::of(
        table,
        "The search for one address, projected. Each figure is for a day unless it says otherwise.",
        &result.searches,
    )
    .column("subject", "Address", subject)
    .column("index", "Index", |search| name_cell(search.index, result))
    .column("index_bytes_a_day", "Index read", |search| size(search.index_bytes_a_day))
    .column("false_matches_a_day", "False matches", false_matches)
    .rate("false_matches", "", |search| search.false_matches)
    .column("vain_bytes_a_day", "Wasted", |search| size(search.vain_bytes_a_day))
    .column("wanted_bytes_a_day", "", |search| size(search.wanted_bytes_a_day))
    .column("bytes_a_day", "Download", |search| size(search.bytes_a_day))
    .column("bytes_a_year", "Download a year", |search| size(search.bytes_a_year))
    .column("bytes_a_day_with_proofs", "Download with proofs", |search| {
        size(search.bytes_a_day_with_proofs)
    })
    .column("bytes_a_block", "", |search| index(search).map(|row| size(row.bytes_a_block)))
    .column("absence", "", |search| Cell::name(search.index.absence()))
    .column("server_learns", "", |search| Cell::name(search.index.server_learns()))
    .into()
}

pub(crate) fn indexes(table: &'static str, result: &Successors) -> Table {
    let how = |row: &IndexRow| match row.naming.map(|naming| naming.method) {
        Some(NamingMethod::Drawn) => ", drawn",
        Some(NamingMethod::Simulated) => ", simulated",
        Some(NamingMethod::Counted) | None => "",
    };
    Table::of(table, "", &result.indexes)
        .column("index", "Index", |row| name_cell(row.index, result))
        .column("bytes_a_block", "Size a block", |row| size(row.bytes_a_block))
        .column("absence", "Can prove that no log is left out", |row| {
            Cell::name(row.absence).worded(match row.absence {
                Absence::Provable => "yes",
                Absence::IfInHeader => "if headers hold it",
                Absence::IfEip7745 => "by EIP-7745, not in geth",
                Absence::IfEip8304 => "by EIP-8304, for 36 days",
            })
        })
        .column("server_learns", "Server learns", learns)
        .column("named_after_blocks", "Contract is named after", |row| {
            match row.named_after_blocks {
                Some(blocks) => {
                    Cell::Number(blocks).worded(counted(blocks as u64, "block") + how(row))
                }
                None if row.server_learns == Learns::Query => Cell::Missing.worded("at once"),
                None => row.naming.map_or(Cell::Missing, |naming| {
                    Cell::Missing
                        .worded(format!("over {}", counted(naming.blocks, "block")) + how(row))
                }),
            }
        })
        .column("named_after_blocks_low", "", |row| row.naming?.time.median_blocks.low)
        .column("named_after_blocks_high", "", |row| row.naming?.time.median_blocks.high)
        .column("naming_method", "", |row| Some(Cell::name(row.naming?.method)))
        .into()
}
