//! The tables that `compare --details` adds.

use filterlab_lab::compare::{Bip158User, ClientKind, Comparison, ExposureRow, Row};
use filterlab_lab::leak::score::NullControl;
use filterlab_lab::leak::world::User;
use filterlab_lab::schemes::{ItemsFrom, SchemeSummary};

use super::tables::{after_a_day, clients, filters};
use crate::document::{Cell, Table, TableBuilder};
use crate::leak::user;
use crate::words::{self, bytes};

pub fn attacks(comparison: &Comparison) -> TableBuilder<'_, ExposureRow> {
    let title = "The simulated week. A control is a user whom the server cannot know, so it should name nothing for them.";
    let fooled = |control: &NullControl| {
        Cell::from(control.fooled_by).worded(format!("{} of {}", control.fooled_by, control.users))
    };
    clients("attacks", title, comparison)
        .keeping(|row| row.client.has_filter())
        .column("users", "Users", |row| row.users)
        .rate("exposure_after_a_day", "Named in a day", after_a_day)
        .rate("precision", "Names that are right", |row| row.precision)
        .column("controls", "", |row| row.null_control.as_ref().map(|control| control.users))
        .column("controls_named", "Controls named", |row| row.null_control.as_ref().map(fooled))
}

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

pub fn rates(comparison: &Comparison) -> TableBuilder<'_, Row> {
    let title = "Each filter's shape, and how often it says \"maybe\" to an item that it lacks (95% intervals)";
    filters(Table::UNNAMED, title, comparison)
        .column("built_by", "Built by", |row| Cell::name(row.built_by))
        .column("parameters", "Parameters", |row| &*row.parameters)
        .column("bits_per_item", "Bits an item", |row| row.bits_per_item.map(Cell::Number))
        .column("predicted_fp", "By formula", |row| row.predicted_fp.map(Cell::Percent))
        .rate("fp_measured", "Counted", |row| row.fp_measured)
}

pub fn prices(comparison: &Comparison) -> TableBuilder<'_, Row> {
    let title = "What one block of the input costs a client. It is idle if it holds nothing of the client's.";
    filters(Table::UNNAMED, title, comparison)
        .keeping(|row| row.price.idle_block_bytes.is_some())
        .mean("idle_block_bytes", "Idle", bytes, |row| row.price.idle_block_bytes)
        .brief()
        .mean("wasted_bytes", "Of that, wasted (95%)", bytes, |row| row.price.wasted_bytes)
        .mean("active_block_bytes", "Not idle", bytes, |row| row.price.active_block_bytes)
        .brief()
}

pub fn scheme_name(summary: &SchemeSummary) -> Cell {
    Cell::from(summary.scheme.key()).worded(summary.scheme.name())
}

pub fn structures(comparison: &Comparison) -> TableBuilder<'_, SchemeSummary> {
    Table::of("structures", "", &comparison.structures)
        .column("chain", "Chain", |scheme| Cell::name(scheme.chain))
        .column("structure", "Structure", scheme_name)
        .column("blocks", "", |scheme| scheme.blocks)
        .column("blocks_fitting_256_bytes", "Blocks that fit", |scheme| {
            scheme.blocks_fitting_256_bytes
        })
        .rate("fp_at_256_bytes", "Rate in 256 B", |scheme| scheme.fp_at_256_bytes)
        .mean("bytes_at_equal_rate", "Size for 1/256", bytes, |scheme| scheme.bytes_at_equal_rate)
        .brief()
        .rate("fp_at_equal_rate", "Its rate", |scheme| scheme.fp_at_equal_rate)
        .showing(0)
}

/// A line for each structure, with the chains beside each other.
pub fn structures_side_by_side(comparison: &Comparison) -> TableBuilder<'_, SchemeSummary> {
    let title = "The same items in other structures: their rate in 256 bytes, and their size for erring 1 time in 256";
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
            .column("fp_at_256_bytes", &format!("{name} in 256 B"), |line| {
                in_budget(on_chain(line)?)
            })
            .column("bytes_at_equal_rate", "Size for 1/256", |line| at_equal_rate(on_chain(line)?));
    }
    table
}

pub fn in_budget(scheme: &SchemeSummary) -> Option<Cell> {
    let rate = scheme.fp_at_256_bytes?;
    let text = match scheme.blocks_fitting_256_bytes {
        0 => "does not fit".into(),
        all if all == scheme.blocks => words::rate(&rate),
        some => format!("{}; {some}/{} fit", words::rate(&rate), scheme.blocks),
    };
    Some(Cell::Percent(rate.rate).worded(text))
}

pub fn at_equal_rate(scheme: &SchemeSummary) -> Option<Cell> {
    let (size, rate) = (scheme.bytes_at_equal_rate?.mean, scheme.fp_at_equal_rate?);
    Some(Cell::Bytes(size).worded(format!("{} at {}", bytes(size), words::rate(&rate))))
}
