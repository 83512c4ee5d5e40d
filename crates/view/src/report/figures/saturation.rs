//! The picture of the comparison's first table: how often each filter errs, against its room.

use filterlab_lab::compare::{Comparison, Deployment};

use super::{Figure, Invocation};
use crate::compare::{basis, tables};
use crate::report::axis::Axis;
use crate::report::chart::{Chart, Mark, Series, Style};
use crate::words::{listed, number, percent};

pub fn figure(comparison: &Comparison, invocation: &Invocation) -> Figure {
    let series = |name: &str, deployments: &[Deployment]| {
        let rows = || comparison.rows.iter().filter(|row| deployments.contains(&row.deployment));
        let name = match listed(rows().filter_map(|row| row.fill).map(percent)).as_str() {
            "" => name.into(),
            fills => format!("{name}, {fills} full"),
        };
        Series::of(&name, Style::Dots, rows(), |row| {
            Some(Mark::rate(row.bits_per_item?, row.fp_measured?))
        })
    };
    Figure {
        title: "How often each filter errs, against the room that it has",
        chart: Some(Chart::Plot {
            x: Axis::linear("Bits for each item", number),
            y: Axis::log("False \"maybe\"", percent),
            series: vec![
                series("logsBloom", &[Deployment::LogsBloom]),
                series("BIP37", &[Deployment::Bip37Breadwallet, Deployment::Bip37Bitcoinj]),
                series("BIP158", &[Deployment::Bip158]),
                series("For scale: a database's filter", &[Deployment::Lsm]),
            ],
        }),
        data: tables::saturation("errors-against-room", comparison).into(),
        sentence:
            "The fewer bits a filter has for each item, the more often its \"maybe\" is false."
                .into(),
        origin: format!("{} The wallets and the database are simulated.", basis::input(comparison)),
        command: invocation.on_wallets("compare"),
    }
}
