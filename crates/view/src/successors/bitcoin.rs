//! The sentences and tables of BIP158's successors.

use filterlab_lab::successors::bitcoin::{Cost, Filter, Successors};

use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, count, counted, number, percent};

impl Present for Successors {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(origin(self)).table(costs("costs", self)).paragraph(method(self));
        document.table(filters("filters", self)).paragraph(ranges(self));
        document
    }
}

pub(crate) fn origin(result: &Successors) -> String {
    let approximate = format!(
        " Some spent scripts of {} are unknown, which shrinks the filters, taproot's the most.",
        counted(result.approximate_blocks, "block")
    );
    let is_partial = result.filters.iter().any(|row| row.blocks < result.block_count);
    let partial = " A filter of one script type is measured only on the blocks since that type began, against the basic \
        filters of those blocks.";
    let left_out = Vec::from_iter(
        result.left_out.iter().map(|&filter| format!("\"{}\"", name(filter).display())),
    );
    let left_out = match left_out.join(" and ") {
        none if none.is_empty() => none,
        some => {
            format!(" Left out, since no block is later than the start of its script type: {some}.")
        }
    };
    words::origin(result.origin, &counted(result.block_count, "Bitcoin block"))
        + if is_partial { partial } else { "" }
        + &left_out
        + if result.approximate_blocks > 0 { &approximate } else { "" }
}

pub(crate) fn method(result: &Successors) -> String {
    let cpu = match result.costs.iter().any(|cost| cost.cpu_ratio.is_some()) {
        true => {
            "CPU is the time to decode and test the filters on this machine, over the basic filter's."
        }
        false => "`--time` adds the CPU time of each.",
    };
    let exposure = format!(
        " \"Named\" is simulated: the share of their used scripts that a server names from a week's \
         fetches by {}, each with 10 to 19 transactions and no address reuse, with false fetches drawn at each filter's rate. \
         Every row attacks the same small wallets: a larger size only adds unused scripts, and so \
         false fetches. Another attacker may name more, and a filter of one type also tells the server that type.",
        counted(result.attacked_wallets, "wallet"),
    );
    format!(
        "Bytes are projected to 144 blocks for a wallet with nothing in them, and those fetched in \
         vain are derived from each filter's rate. A filter of one type serves only a wallet of that \
         type. {cpu}{}",
        if result.attacked_wallets > 0 { &exposure } else { "" },
    )
}

pub(crate) fn ranges(result: &Successors) -> String {
    let Some(ranges) = &result.ranges else {
        return "Filters over ranges are left out: nearly every range would be a single block."
            .into();
    };
    format!(
        "The blocks make {} of {} blocks on average. A script counts once in a range, which leaves \
         {} of them; longer ranges would share more, by an amount that these cannot show. A match \
         in a range fetches its basic filters, so a range filter saves nothing once the share of \
         ranges under \"Pays up to\" holds a transaction of the wallet's. Where that is \"all\", the \
         saving is not the range's: a script must pass two filters, so next to no block is fetched in \
         vain.",
        counted(ranges.count, "range"),
        number(ranges.mean_blocks),
        ranges.distinct_share.map_or("-".into(), percent),
    )
}

fn name(filter: Filter) -> Cell {
    Cell::name(filter).worded(match filter {
        Filter::Basic => "Basic",
        Filter::Segwit => "Segwit only",
        Filter::P2wpkh => "P2WPKH only",
        Filter::Taproot => "Taproot only",
        Filter::Fuse20 => "Fuse, 20 bits",
        Filter::Fuse16 => "Fuse, 16 bits",
        Filter::Golomb16 => "Golomb, 16 bits",
        Filter::Range => "Range",
        Filter::CoarseRange => "Coarse range",
    })
}

pub(crate) fn costs(table: &'static str, result: &Successors) -> Table {
    let has = |wanted: fn(&Cost) -> bool| result.costs.iter().any(wanted);
    let break_even = |share: f64| match share < 1.0 {
        true => Cell::Percent(share),
        false => Cell::Percent(share).worded("all"),
    };
    let table = Table::of(table, "A day's download, projected", &result.costs)
        .column("wallet_scripts", "Scripts", |cost| cost.wallet_scripts)
        .column("filter", "Filter", |cost| name(cost.filter))
        .column("blocks", "Blocks", |cost| {
            result.filters.iter().find(|row| row.filter == cost.filter).map(|row| row.blocks)
        })
        .column("filter_bytes_a_day", "", |cost| Cell::Bytes(cost.filter_bytes_a_day))
        .column("vain_bytes_a_day", "Wasted", |cost| Cell::Bytes(cost.vain_bytes_a_day.round()))
        .column("bytes_a_day", "Total", |cost| Cell::Bytes(cost.bytes_a_day))
        .column("share_of_basic", "Against basic", |cost| Cell::Percent(cost.share_of_basic))
        .column("break_even", "Pays up to", |cost| cost.break_even.map(break_even))
        .column("cpu_ratio", "CPU", |cost| cost.cpu_ratio.map(Cell::Number))
        .rate("exposure", "Named", |cost| cost.exposure?.exposure)
        .rate("precision", "", |cost| cost.exposure?.precision)
        .showing(usize::MAX);
    Table::from(table)
        .with_column_if(result.filters.iter().any(|row| row.blocks < result.block_count), "blocks")
        .with_column_if(result.ranges.is_some(), "break_even")
        .with_column_if(has(|cost| cost.cpu_ratio.is_some()), "cpu_ratio")
        .with_column_if(has(|cost| cost.exposure.is_some()), "exposure")
}

pub(crate) fn filters(table: &'static str, result: &Successors) -> Table {
    Table::of(table, "", &result.filters)
        .column("filter", "Filter", |row| name(row.filter))
        .column("blocks", "Blocks", |row| row.blocks)
        .column("bytes_a_block", "A block", |row| Cell::Bytes(row.bytes_a_block))
        .column("share_of_basic", "Against basic", |row| Cell::Percent(row.share_of_basic))
        .column("one_in", "Designed rate", |row| {
            Cell::from(row.one_in).worded(format!("1 in {}", count(row.one_in)))
        })
        .rate("fp_measured", "Measured", |row| row.fp_measured)
        .into()
}
