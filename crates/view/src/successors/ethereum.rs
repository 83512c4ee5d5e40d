//! The sentences and tables of logsBloom's successors.

use filterlab_lab::leak::world::ETHEREUM_BLOCKS_A_DAY as BLOCKS_A_DAY;
use filterlab_lab::successors::ethereum::{
    Absence, Index, IndexRow, Learns, NamingMethod, Search, Subject, Successors,
};

use super::{blocks, shape};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{count, counted, number, percent};

impl Present for Successors {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(origin(self)).table(searches("searches", self)).paragraph(method(self));
        document.table(indexes("indexes", self)).paragraph(LEARNING).paragraph(map_errors(self));
        document
    }
}

pub(crate) const LEARNING: &str = "False fetches are a fingerprint, not cover: the server can work \
    out which blocks any contract would fetch. \"Named after\" is how many blocks it must watch to \
    pick out one rare contract among ten million, for half of all clients. For today's bloom every candidate is tested, on a \
    simulated week if the input has under 100 blocks. For the others, false fetches are drawn at the measured rate, which \
    makes the other bloom's time too short, since real blooms resemble each other. A client can keep its query to itself only by downloading all \
    of the maps or tables.";

pub(crate) fn origin(result: &Successors) -> String {
    let coverage = &result.coverage;
    let gaps =
        format!(" They were indexed as if consecutive, despite {}.", counted(coverage.gaps, "gap"));
    let bare = format!(
        " For {} given without receipts, the logs alone stand for them, which flatters the first four \
         indexes.",
        counted(coverage.blocks_without_receipts, "block")
    );
    blocks(result.origin, coverage)
        + if coverage.gaps > 0 { &gaps } else { "" }
        + if coverage.blocks_without_receipts > 0 { &bare } else { "" }
}

pub(crate) fn method(result: &Successors) -> String {
    let kinds = result.subjects.iter().map(|row| {
        let who = match row.subject {
            Subject::RareContract => return "a rare contract has no log in these blocks".into(),
            Subject::TypicalContract => "a typical one logs",
            Subject::PopularContract => "a popular one",
            Subject::AddressInTopic => "the address in a topic stands",
        };
        format!(
            "{who} in {} of them ({} logs a day)",
            percent(row.block_share),
            number(row.logs_a_day)
        )
    });
    format!(
        "Days and years are projections, at {} blocks a day, for one address of each kind: {}. \
         \"Total\" is the index read and what every match fetches: a block's receipts under the first four \
         indexes, and one log under maps and tables. Receipts can be checked against the headers, \
         which no row counts. Maps and tables need Merkle paths for that, so compare by \"A day, \
         proved\", an estimate that allows 1 kB for each log and each lookup. A year of tables is \
         charged as 256-block ones; the EIP expects larger ones, proved outside the protocol.",
        count(BLOCKS_A_DAY),
        Vec::from_iter(kinds).join("; "),
    )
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
        "An absent item draws {measured} false matches a map, where EIP-7745 expects {}. The EIP \
         spreads the marks evenly, so that a search reads {} of them. Here {} of the marks are of \
         items that overflowed into a few long rows, and a search reads {}; one in 256 of those \
         passes, which makes {}.",
        number(errors.eip_fp),
        number(errors.eip_marks_read),
        percent(1.0 - errors.base_layer_share),
        number(errors.marks_read),
        number(errors.fp_from_marks),
    )
}

fn name(index: Index, result: &Successors) -> Cell {
    Cell::name(index).worded(match index {
        Index::LogsBloom => "Today's bloom".into(),
        Index::OtherBloom => shape(result.other_bloom),
        Index::GolombSet => format!("Golomb, 1/{}", count(result.one_in)),
        Index::BinaryFuse => format!("Fuse, 1/{}", count(result.one_in)),
        Index::FilterMaps => "Filter maps".into(),
        Index::IndexTables => "Index tables".into(),
    })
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
            Some(rate) => cell.worded(format!("< {}", number(rate.high * BLOCKS_A_DAY as f64))),
            None => cell,
        }
    };
    let index = |search: &Search| result.indexes.iter().find(|row| row.index == search.index);
    Table::of(table, "One address's search of a day, projected", &result.searches)
        .column("subject", "Address", subject)
        .column("index", "Index", |search| name(search.index, result))
        .column("index_bytes_a_day", "Index read", |search| size(search.index_bytes_a_day))
        .column("false_matches_a_day", "False matches", false_matches)
        .rate("false_matches", "", |search| search.false_matches)
        .column("vain_bytes_a_day", "Wasted", |search| size(search.vain_bytes_a_day))
        .column("wanted_bytes_a_day", "", |search| size(search.wanted_bytes_a_day))
        .column("bytes_a_day", "Total", |search| size(search.bytes_a_day))
        .column("bytes_a_year", "A year", |search| size(search.bytes_a_year))
        .column("bytes_a_day_with_proofs", "A day, proved", |search| {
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
        .column("index", "Index", |row| name(row.index, result))
        .column("bytes_a_block", "A block", |row| size(row.bytes_a_block))
        .column("absence", "Absence provable", |row| {
            Cell::name(row.absence).worded(match row.absence {
                Absence::Provable => "yes",
                Absence::IfInHeader => "if headers hold it",
                Absence::IfEip7745 => "by EIP-7745, not in geth",
                Absence::IfEip8304 => "by EIP-8304, for 36 days",
            })
        })
        .column("server_learns", "Server learns", |row| {
            Cell::name(row.server_learns).worded(match row.server_learns {
                Learns::FetchedBlocks => "fetched blocks",
                Learns::Query => "the query",
            })
        })
        .column("named_after_blocks", "Named after", |row| match row.named_after_blocks {
            Some(blocks) => Cell::Number(blocks).worded(counted(blocks as u64, "block") + how(row)),
            None if row.server_learns == Learns::Query => Cell::Missing.worded("at once"),
            None => row.naming.map_or(Cell::Missing, |naming| {
                Cell::Missing.worded(format!("over {}", counted(naming.blocks, "block")) + how(row))
            }),
        })
        .column("named_after_blocks_low", "", |row| row.naming?.time.median_blocks.low)
        .column("named_after_blocks_high", "", |row| row.naming?.time.median_blocks.high)
        .column("naming_method", "", |row| Some(Cell::name(row.naming?.method)))
        .into()
}
