//! The sentences and tables of BIP158's successors.

use filterlab_lab::successors::bitcoin::{Cost, Filter, Successors};

use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, bytes, count, counted, number, percent};

impl Present for Successors {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(answer(self)).paragraph(origin(self));
        document.details("the figures for each wallet and each filter", |details| {
            details.table(costs("costs", self)).list(costs_key(self));
            details.table(filters("filters", self));
            details
                .paragraph(words::brackets(self.filters.iter().filter_map(|row| row.fp_measured)));
        });
        let title = "The download of a wallet with nothing in the blocks, projected to a day of 144 \
            blocks. Brackets give it as a share of the basic filter's, on the same blocks.";
        document.table(by_wallet(self, title, |cost| {
            // The bytes of other blocks cannot be compared with the rest of their column.
            let is_of_fewer_blocks = self
                .filters
                .iter()
                .any(|row| row.filter == cost.filter && row.blocks < self.block_count);
            let share = percent(cost.share_of_basic);
            let text = match is_of_fewer_blocks {
                true => format!("({share})"),
                false => format!("{} ({share})", bytes(cost.bytes_a_day)),
            };
            Some(Cell::Bytes(cost.bytes_a_day).worded(text))
        }));
        document.list(method(self).into_iter().chain(exposure(self)));
        if self.costs.iter().any(|cost| cost.cpu_ratio.is_some()) {
            let title = "The time to decode and test the filters on this machine, as a multiple of \
                the basic filter's.";
            document.table(by_wallet(self, title, |cost| cost.cpu_ratio.map(Cell::Number)));
        }
        document
    }
}

/// The costs of each size of wallet in turn.
fn wallets(result: &Successors) -> impl DoubleEndedIterator<Item = &[Cost]> {
    result.costs.chunk_by(|a, b| a.wallet_scripts == b.wallet_scripts)
}

/// Whether only a wallet of one type of script can use the filter.
pub fn is_of_one_type(filter: Filter) -> bool {
    matches!(filter, Filter::Segwit | Filter::P2wpkh | Filter::Taproot)
}

/// For the smallest wallet, and for the largest if that is another.
pub(crate) fn answer(result: &Successors) -> String {
    let sentence = |costs: &[Cost], opening: &str, others: &str| {
        let basic = costs.iter().find(|cost| cost.filter == Filter::Basic)?;
        let general = costs.iter().filter(|cost| !is_of_one_type(cost.filter));
        let best = general.min_by(|a, b| a.bytes_a_day.total_cmp(&b.bytes_a_day))?;
        let rival = match best.filter {
            Filter::Basic => format!("no {others} takes less"),
            other => {
                format!("the best {others} ({}) takes {}", name(other), bytes(best.bytes_a_day))
            }
        };
        let (size, today) = (counted(basic.wallet_scripts, "script"), bytes(basic.bytes_a_day));
        Some(format!("{opening} wallet of {size} downloads {today} a day, and {rival}."))
    };
    let mut wallets = wallets(result);
    let first = wallets.next().and_then(|costs| {
        sentence(costs, "With BIP158's basic filter, a", "other filter that any wallet can use")
    });
    let last = wallets.next_back().and_then(|costs| sentence(costs, "A", "such filter"));
    Vec::from_iter(first.into_iter().chain(last)).join(" ")
}

/// Which blocks the figures are of, and what those cannot show.
pub fn origin(result: &Successors) -> String {
    let approximate = format!(
        " Some spent scripts of {} are unknown, which shrinks the filters, taproot's the most.",
        counted(result.approximate_blocks, "block")
    );
    let is_partial = result.filters.iter().any(|row| row.blocks < result.block_count);
    let partial = " Older blocks lack the newer types of address. A filter of one such type is measured on \
        fewer blocks than the others, so its row gives only a percentage.";
    let left_out =
        words::listed(result.left_out.iter().map(|&filter| format!("\"{}\"", name(filter))));
    let left_out = match result.left_out.len() {
        0 => String::new(),
        1 => format!(" {left_out} is left out, since its type began after all of these blocks."),
        _ => {
            format!(" {left_out} are left out, since their types began after all of these blocks.")
        }
    };
    words::origin(result.origin, &counted(result.block_count, "Bitcoin block"))
        + if is_partial { partial } else { "" }
        + &left_out
        + if result.approximate_blocks > 0 { &approximate } else { "" }
}

/// What each filter is, and what its figure assumes.
pub(crate) fn method(result: &Successors) -> Vec<String> {
    let download = "A wallet watches one script for each of its addresses. It downloads every filter, \
        and every block that a filter wrongly matches. Those blocks' share is derived from the \
        filter's false-positive rate.";
    let one_type = "A filter marked \"only\" holds the scripts of one type of address, such as segwit. It serves only a wallet of that \
        type, and tells the server the type.";
    let widths = "Golomb-coded sets and fuse filters are two ways to store the same scripts. With 16 \
        bits they err 1 time in 65,536, and with 20 bits 1 time in 1,048,576. The basic filter is a \
        Golomb-coded set that errs 1 time in 784,931.";
    let has_one_type = result.filters.iter().any(|row| is_of_one_type(row.filter));
    let notes = [Some(download), has_one_type.then_some(one_type), Some(widths)];
    notes.into_iter().flatten().map(String::from).chain([ranges(result)]).collect()
}

fn ranges(result: &Successors) -> String {
    let Some(ranges) = &result.ranges else {
        return "Filters of a range of blocks are left out, since too few of these blocks are \
            consecutive."
            .into();
    };
    format!(
        "A range filter covers many blocks, and a match fetches all of their basic filters. So it \
         saves little or nothing for a wallet that has transactions in most ranges. These blocks \
         make {} of {} blocks on average.",
        counted(ranges.count, "range"),
        number(ranges.mean_blocks),
    )
}

/// The least and the most that the simulated server names, over every row.
fn exposure(result: &Successors) -> Option<String> {
    let shares = result.costs.iter().filter_map(|cost| Some(cost.exposure?.exposure?.rate));
    let (least, most) = (shares.clone().reduce(f64::min)?, shares.reduce(f64::max)?);
    let share = match [least, most].map(percent) {
        [least, most] if least == most => most,
        [least, most] => format!("{least} to {most}"),
    };
    Some(format!(
        "Under each filter, the server sees which blocks a wallet fetches. From a simulated week of \
         those, it named {share} of the scripts used by a wallet with 10 to 19 transactions. \
         Another attacker may name more."
    ))
}

/// Explains the columns of [`costs`] that this result has.
pub(crate) fn costs_key(result: &Successors) -> Vec<String> {
    let exposure = (result.attacked_wallets > 0).then(|| {
        format!(
            "\"Scripts named\" is simulated. It is the share of their used scripts that a server \
             names from a week's fetches by {}, each with 10 to 19 transactions and no address \
             reuse. False fetches are drawn at each filter's rate. Every row attacks the same small \
             wallets: a larger size only adds unused scripts, and so false fetches. {}",
            counted(result.attacked_wallets, "wallet"),
            words::brackets(result.costs.iter().filter_map(|cost| cost.exposure?.exposure)),
        )
    });
    let ranges = result.ranges.as_ref().map(|ranges| {
        format!(
            "A script counts once in a range, which leaves {} of them. Longer ranges would share \
             more, by an amount that these blocks cannot show. \"Saves up to\" is the share of ranges \
             that may hold a transaction of the wallet's before a range filter saves nothing. Where \
             that is \"all\", the saving comes from a script having to pass two filters, so that next \
             to no block is fetched in vain.",
            ranges.distinct_share.map_or("none".into(), percent),
        )
    });
    exposure.into_iter().chain(ranges).collect()
}

/// A filter's name for people.
pub fn name(filter: Filter) -> &'static str {
    match filter {
        Filter::Basic => "Basic filter",
        Filter::Segwit => "Segwit only",
        Filter::P2wpkh => "P2WPKH only",
        Filter::Taproot => "Taproot only",
        Filter::Fuse20 => "Fuse, 20 bits",
        Filter::Fuse16 => "Fuse, 16 bits",
        Filter::Golomb16 => "Golomb, 16 bits",
        Filter::Range => "Range",
        Filter::CoarseRange => "Coarse range",
    }
}

fn name_cell(filter: Filter) -> Cell {
    Cell::name(filter).worded(name(filter))
}

/// A line for each filter, with one figure for each size of wallet.
fn by_wallet(result: &Successors, title: &str, figure: impl Fn(&Cost) -> Option<Cell>) -> Table {
    let mut table =
        Table::of(Table::UNNAMED, title, &result.filters)
            .column("filter", "Filter", |row| name_cell(row.filter));
    for costs in wallets(result) {
        table = table.column("wallet", &counted(costs[0].wallet_scripts, "script"), |row| {
            costs.iter().find(|cost| cost.filter == row.filter).and_then(&figure)
        });
    }
    table.into()
}

pub(crate) fn costs(table: &'static str, result: &Successors) -> Table {
    let has = |wanted: fn(&Cost) -> bool| result.costs.iter().any(wanted);
    let break_even = |share: f64| match share < 1.0 {
        true => Cell::Percent(share),
        false => Cell::Percent(share).worded("all"),
    };
    let table = Table::of(table, "Each wallet's download, projected to a day.", &result.costs)
        .column("wallet_scripts", "Wallet's scripts", |cost| cost.wallet_scripts)
        .column("filter", "Filter", |cost| name_cell(cost.filter))
        .column("blocks", "Blocks measured", |cost| {
            result.filters.iter().find(|row| row.filter == cost.filter).map(|row| row.blocks)
        })
        .column("filter_bytes_a_day", "", |cost| Cell::Bytes(cost.filter_bytes_a_day))
        .column("vain_bytes_a_day", "Wasted", |cost| Cell::Bytes(cost.vain_bytes_a_day.round()))
        .column("bytes_a_day", "Download", |cost| Cell::Bytes(cost.bytes_a_day))
        .column("share_of_basic", "Share of basic's", |cost| Cell::Percent(cost.share_of_basic))
        .column("break_even", "Saves up to", |cost| cost.break_even.map(break_even))
        .column("cpu_ratio", "Times basic's CPU", |cost| cost.cpu_ratio.map(Cell::Number))
        .rate("exposure", "Scripts named", |cost| cost.exposure?.exposure)
        .rate("precision", "", |cost| cost.exposure?.precision)
        .showing(usize::MAX);
    Table::from(table)
        .with_column_if(result.filters.iter().any(|row| row.blocks < result.block_count), "blocks")
        .with_column_if(result.ranges.is_some(), "break_even")
        .with_column_if(has(|cost| cost.cpu_ratio.is_some()), "cpu_ratio")
        .with_column_if(has(|cost| cost.exposure.is_some()), "exposure")
}

pub(crate) fn filters(table: &'static str, result: &Successors) -> Table {
    Table::of(table, "Each filter's size and false-positive rate.", &result.filters)
        .column("filter", "Filter", |row| name_cell(row.filter))
        .column("blocks", "Blocks measured", |row| row.blocks)
        .column("bytes_a_block", "Size a block", |row| Cell::Bytes(row.bytes_a_block))
        .column("share_of_basic", "Share of basic's", |row| Cell::Percent(row.share_of_basic))
        .column("one_in", "Rate by design", |row| {
            Cell::from(row.one_in).worded(format!("1 in {}", count(row.one_in)))
        })
        .rate("fp_measured", "Rate measured", |row| row.fp_measured)
        .into()
}
