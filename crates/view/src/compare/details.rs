//! The tables that `compare --details` adds.

use filterlab_lab::compare::{Bip158User, ClientKind, Comparison, ExposureRow, Row};
use filterlab_lab::leak::score::NullControl;
use filterlab_lab::leak::world::User;
use filterlab_lab::schemes::{ItemsFrom, SchemeSummary};

use super::tables::{after_a_day, clients, filters};
use crate::document::{Cell, Table, TableBuilder};
use crate::leak::user;
use crate::words::{self, bytes};

/// How many users each row of the week rests on, and how far the server's names can be believed.
pub fn attacks(comparison: &Comparison) -> TableBuilder<'_, ExposureRow> {
    let title = "More on the simulated week. As a check, the server also attacks strangers. Those are \
        users whom it cannot know, so whatever it names for them is wrong.";
    let fooled = |control: &NullControl| {
        Cell::from(control.fooled_by).worded(format!("{} of {}", control.fooled_by, control.users))
    };
    clients("attacks", title, comparison)
        .keeping(|row| row.client.has_filter())
        .column("users", "Users simulated", |row| row.users)
        .rate("exposure_after_a_day", "Named after a day", after_a_day)
        .rate("precision", "Names that are right", |row| row.precision)
        .column("controls", "", |row| row.null_control.as_ref().map(|control| control.users))
        .column("controls_named", "Strangers wrongly named", |row| {
            row.null_control.as_ref().map(fooled)
        })
}

/// The `leak` command that gives each row's figures.
pub fn commands(comparison: &Comparison) -> TableBuilder<'_, ExposureRow> {
    let title = "Each row comes from a `leak` command, whose flags vary it. Give it the same blocks, and those of your \
        options that it takes. Add `--simulate` for the week and the megabytes.";
    let command = |row: &ExposureRow| match row.client {
        ClientKind::LogsBloom { watched } => {
            Some(format!("leak logs-bloom --watch {watched} --pad-to {watched}"))
        }
        ClientKind::Bip37 { profile } => {
            let described = row.user.filter(|&user| user != User::BUSY).map(user::flags);
            Some(format!("leak bip37 --profile {profile}{}", described.unwrap_or_default()))
        }
        ClientKind::Bip158(kind) => Some(format!(
            "leak bip158{} --address-reuse {} {}",
            user::flags(row.user?),
            if kind == Bip158User::Reusing { "always" } else { "none" },
            match kind {
                Bip158User::Running(program) => format!("--client {}", program.client),
                _ => "--peers 1".into(),
            },
        )),
        ClientKind::EthGetLogs
        | ClientKind::EveryEthereumBlock
        | ClientKind::Electrum
        | ClientKind::EveryBitcoinBlock => None,
    };
    clients("commands", title, comparison)
        .keeping(|row| row.client.has_filter())
        .column("command", "Command", command)
}

/// Each filter's parameters, with its rate by formula and by count.
pub fn rates(comparison: &Comparison) -> TableBuilder<'_, Row> {
    let title = "How often each filter says \"maybe\" to an item that it does not hold. A Bloom filter \
        of n items has m bits, and each item sets k of them. BIP158 errs once in M times, and writes \
        P bits of each item plainly.";
    filters(Table::UNNAMED, title, comparison)
        .column("built_by", "Built by", |row| Cell::name(row.built_by))
        .column("parameters", "Parameters", |row| &*row.parameters)
        .column("bits_per_item", "Bits per item", |row| row.bits_per_item.map(Cell::Number))
        .column("predicted_fp", "Rate by formula", |row| row.predicted_fp.map(Cell::Percent))
        .rate("fp_measured", "Rate as counted", |row| row.fp_measured)
}

/// The prices of one block, from which a day's download is projected.
pub fn prices(comparison: &Comparison) -> TableBuilder<'_, Row> {
    let title = "What a client downloads for one of these blocks, on average. A block is idle if it \
        holds nothing of the client's.";
    filters(Table::UNNAMED, title, comparison)
        .keeping(|row| row.price.idle_block_bytes.is_some())
        .mean("idle_block_bytes", "Idle block", bytes, |row| row.price.idle_block_bytes)
        .brief()
        .mean("wasted_bytes", "Of that, for false \"maybes\"", bytes, |row| row.price.wasted_bytes)
        .mean("active_block_bytes", "Block that is not idle", bytes, |row| {
            row.price.active_block_bytes
        })
        .brief()
}

/// A structure's name, which is its key in CSV.
pub fn scheme_name(summary: &SchemeSummary) -> Cell {
    Cell::from(summary.scheme.key()).worded(summary.scheme.name())
}

/// A line for each structure on each chain, which only `--table` shows.
pub fn structures(comparison: &Comparison) -> TableBuilder<'_, SchemeSummary> {
    Table::of("structures", "", &comparison.structures)
        .column("chain", "Chain", |scheme| Cell::name(scheme.chain))
        .column("structure", "Structure", scheme_name)
        .column("blocks", "", |scheme| scheme.blocks)
        .column("blocks_fitting_256_bytes", "Blocks that fit in 256 B", |scheme| {
            scheme.blocks_fitting_256_bytes
        })
        .rate("fp_at_256_bytes", "Error rate in 256 B", |scheme| scheme.fp_at_256_bytes)
        .mean("bytes_at_equal_rate", "Size to err 1 in 256", bytes, |scheme| {
            scheme.bytes_at_equal_rate
        })
        .brief()
        .rate("fp_at_equal_rate", "Error rate at that size", |scheme| scheme.fp_at_equal_rate)
        .showing(0)
}

/// A line for each structure, with the chains beside each other.
pub fn structures_side_by_side(comparison: &Comparison) -> TableBuilder<'_, SchemeSummary> {
    let title = "The same blocks' items in other structures. Each is first limited to 256 bytes, as \
        logsBloom is, and a block that does not fit always matches. It is then sized to err 1 time in \
        256, which is 0.391%, and its counted rate follows its size.";
    let summaries = &comparison.structures;
    let first_chain = summaries.iter().filter(|scheme| scheme.chain == summaries[0].chain);
    let mut table =
        Table::of(Table::UNNAMED, title, first_chain).column("structure", "Structure", scheme_name);
    for (chain, name) in [(ItemsFrom::Ethereum, "Ethereum"), (ItemsFrom::Bitcoin, "Bitcoin")] {
        if !summaries.iter().any(|scheme| scheme.chain == chain) {
            continue;
        }
        let on_chain = |line: &SchemeSummary| {
            summaries.iter().find(|one| one.chain == chain && one.scheme.key() == line.scheme.key())
        };
        table = table
            .column("fp_at_256_bytes", &format!("{name}: error rate in 256 B"), |line| {
                in_budget(on_chain(line)?)
            })
            .column("bytes_at_equal_rate", &format!("{name}: size for 1 in 256"), |line| {
                at_equal_rate(on_chain(line)?)
            });
    }
    table
}

/// A structure's error rate in 256 bytes, with the blocks that fit if not all do.
pub fn in_budget(scheme: &SchemeSummary) -> Option<Cell> {
    let rate = scheme.fp_at_256_bytes?;
    let text = match scheme.blocks_fitting_256_bytes {
        0 => "does not fit".into(),
        all if all == scheme.blocks => words::rate(&rate),
        some => format!("{}; {some}/{} fit", words::rate(&rate), scheme.blocks),
    };
    Some(Cell::Percent(rate.rate).worded(text))
}

/// A structure's size when it is made to err 1 time in 256, with its counted rate.
pub fn at_equal_rate(scheme: &SchemeSummary) -> Option<Cell> {
    let (size, rate) = (scheme.bytes_at_equal_rate?.mean, scheme.fp_at_equal_rate?);
    Some(Cell::Bytes(size).worded(format!("{} at {}", bytes(size), words::rate(&rate))))
}
