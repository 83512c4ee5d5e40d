//! The picture of the whole comparison: exposure against cost.

use filterlab_lab::compare::{Bip158User, ClientKind, Comparison, ExposureRow};
use filterlab_lab::leak::world::User;

use super::{Figure, Invocation, Section, saturation};
use crate::compare::{answer, basis, tables};
use crate::report::axis::Axis;
use crate::report::chart::{Chart, Mark, Series, Style};
use crate::words::{bytes, percent};

pub fn section(comparison: &Comparison, invocation: &Invocation) -> Section {
    let series = |name, wanted: fn(ClientKind) -> bool| {
        let rows = comparison.exposure.iter().filter(|row| wanted(row.client));
        Series::of(name, Style::Dots, rows, |row: &ExposureRow| {
            let (cost, exposure) = (row.bytes_a_day?, row.exposure?);
            Some(
                row.exposure_measured
                    .map_or(Mark::at(cost, exposure), |named| Mark::rate(cost, named)),
            )
        })
    };
    let main_user = match comparison.bitcoin.as_ref().map(|bitcoin| bitcoin.user) {
        Some(User::BUSY) => "BIP158, a busy user, by wallet program",
        _ => "BIP158, your user, by wallet program",
    };
    let figure = Figure {
        title: "What the server works out, against what the client downloads",
        chart: Some(Chart::Plot {
            x: Axis::log("Download a day", bytes),
            y: Axis::linear("Worked out in a simulated week", percent),
            series: vec![
                series("logsBloom, by contracts watched", |one| {
                    matches!(one, ClientKind::LogsBloom { .. })
                }),
                series("BIP37, by wallet program", |one| matches!(one, ClientKind::Bip37 { .. })),
                series("BIP158, if one address is reused", |one| {
                    one == ClientKind::Bip158(Bip158User::Reusing)
                }),
                series(main_user, |one| {
                    matches!(one, ClientKind::Bip158(Bip158User::Main | Bip158User::Running(_)))
                }),
                series("BIP158, an occasional user", |one| {
                    one == ClientKind::Bip158(Bip158User::Occasional)
                }),
                series("No filter: ask the server outright", |one| {
                    matches!(one, ClientKind::EthGetLogs | ClientKind::Electrum)
                }),
                series("No filter: download everything", |one| {
                    matches!(one, ClientKind::EveryEthereumBlock | ClientKind::EveryBitcoinBlock)
                }),
            ],
        }),
        data: tables::exposure("exposure-against-cost", comparison).into(),
        sentence: answer::sentences(comparison).join(" "),
        origin: format!(
            "{} The users and the week are simulated. Each dot is one kind of client.",
            basis::input(comparison)
        ),
        command: invocation.on_wallets("compare"),
    };
    Section {
        title: "Exposure, cost and errors",
        introduction: "A light client saves bytes by asking only for what concerns it, and what it asks for tells the \
            server who it is. Lower and further left is better.",
        figures: vec![figure, saturation::figure(comparison, invocation)],
    }
}
