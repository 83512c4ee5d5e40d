//! The tables of what could replace each filter.

use filterlab_lab::report::{EthereumSuccessors, Report};

use super::{Figure, Invocation, Section};
use crate::successors::{bitcoin, ethereum, what_if};

/// `None` if the input has neither logs nor Bitcoin blocks.
pub fn section(report: &Report, invocation: &Invocation) -> Option<Section> {
    let mut figures = Vec::new();
    let mut add = |title, data, sentence, origin, command: &str| {
        let spell = if command == "bitcoin" { Invocation::on_users } else { Invocation::on_blocks };
        let command = spell(invocation, &format!("successors {command}"));
        figures.push(Figure { title, chart: None, data, sentence, origin, command });
    };
    if let Some(EthereumSuccessors { indexes, what_if: blooms }) = &report.ethereum_successors {
        add(
            "Searching a day of logs with each index",
            ethereum::searches("ethereum-successors", indexes),
            ethereum::method(indexes),
            ethereum::origin(indexes),
            "ethereum",
        );
        add(
            "What each index weighs, proves and tells",
            ethereum::indexes("ethereum-indexes", indexes),
            format!("{} {}", ethereum::LEARNING, ethereum::map_errors(indexes)),
            ethereum::origin(indexes),
            "ethereum",
        );
        add(
            "logsBloom under more traffic",
            what_if::table("logs-bloom-what-if", blooms),
            what_if::answers(blooms),
            what_if::origin(blooms),
            "what-if",
        );
    }
    if let Some(filters) = report.bitcoin.as_ref().and_then(|results| results.successors.as_ref()) {
        add(
            "A day's download with each Bitcoin filter",
            bitcoin::costs("bitcoin-successors", filters),
            format!("{} {}", bitcoin::method(filters), bitcoin::ranges(filters)),
            bitcoin::origin(filters),
            "bitcoin",
        );
    }
    (!figures.is_empty()).then_some(Section {
        title: "What could replace them",
        introduction: "Each proposal is built of the same real blocks as the filter that it would replace.",
        figures,
    })
}
