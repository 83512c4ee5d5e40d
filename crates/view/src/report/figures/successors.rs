//! The tables of what could replace each filter.

use filterlab_lab::report::{EthereumSuccessors, Report};

use super::{Figure, Invocation, Section};
use crate::successors::{bitcoin, ethereum, what_if};

fn with_notes(origin: String, notes: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter([origin].into_iter().chain(notes)).join(" ")
}

/// `None` if the input has neither logs nor Bitcoin blocks.
pub fn section(report: &Report, invocation: &Invocation) -> Option<Section> {
    let mut figures = Vec::new();
    let mut add = |title, data, sentence, origin, command: &str| {
        let spell = if command.starts_with("bitcoin") {
            Invocation::on_users
        } else {
            Invocation::on_blocks
        };
        let command = spell(invocation, &format!("successors {command}"));
        figures.push(Figure { title, chart: None, data, sentence, origin, command });
    };
    if let Some(EthereumSuccessors { indexes, what_if: blooms }) = &report.ethereum_successors {
        add(
            "Searching a day of logs with each index",
            ethereum::searches("ethereum-successors", indexes),
            ethereum::answer(indexes),
            with_notes(ethereum::origin(indexes), ethereum::method(indexes))
                + " "
                + ethereum::SEARCHES_KEY,
            "ethereum --details",
        );
        add(
            "Each index's size, and what it proves and gives away",
            ethereum::indexes("ethereum-indexes", indexes),
            ethereum::INDEXES_KEY.join(" "),
            with_notes(ethereum::origin(indexes), [ethereum::map_errors(indexes)]),
            "ethereum --details",
        );
        add(
            "logsBloom under more traffic",
            what_if::table("logs-bloom-what-if", blooms),
            what_if::answer(blooms),
            with_notes(what_if::origin(blooms), what_if::notes(blooms)),
            "what-if",
        );
    }
    if let Some(filters) = report.bitcoin.as_ref().and_then(|results| results.successors.as_ref()) {
        add(
            "A day's download with each Bitcoin filter",
            bitcoin::costs("bitcoin-successors", filters),
            bitcoin::answer(filters),
            with_notes(
                bitcoin::origin(filters),
                bitcoin::method(filters).into_iter().chain(bitcoin::costs_key(filters)),
            ),
            "bitcoin --details",
        );
    }
    (!figures.is_empty()).then_some(Section {
        title: "What could replace them",
        introduction: "Each proposal is built of the same real blocks as the filter that it would replace.",
        figures,
    })
}
