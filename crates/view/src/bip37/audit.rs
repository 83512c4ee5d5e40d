//! The sentences and tables of an audit.

use super::filters::{self};
use crate::document::{Cell, Document, Present, Table, TableBuilder};
use crate::words;
use filterlab_lab::leak::audit::bip37::Audit;
use filterlab_lab::leak::audit::{Outlook, Verdict};
use filterlab_lab::leak::score::Recovered;

/// The matches, likeliest first. Only the likely ones and a few more are shown unasked.
pub fn recovered_table(title: &str, recovered: &[Recovered]) -> Table {
    let likely = recovered
        .iter()
        .filter(|row| row.probability >= filterlab_lab::leak::attacker::LIKELY)
        .count();
    let table = Table::of("recovered", title, recovered)
        .column("element", "", |row| &*row.element)
        .column("address", "Address", |row| match &row.address {
            Some(address) => Cell::from(&**address),
            None => Cell::from("").worded(format!("({})", row.element)),
        })
        .column("evidence", "Matches", |row| Cell::name(row.evidence))
        .column("filters_matched", "Filters", |row| row.filters_matched)
        .column("probability", "Probability", |row| {
            // An inference is never certain, even where the arithmetic rounds to one.
            Cell::Percent(row.probability).worded(words::percent(row.probability.min(0.9999)))
        })
        .column("truth", "Truth", |row| Cell::name(row.truth))
        .column("confirmed_by", "Confirmed by", |row| Cell::name(row.confirmed_by))
        .showing((likely + 3).min(40));
    Table::from(table)
        .with_column_if(recovered.iter().any(|row| row.confirmed_by.is_some()), "confirmed_by")
        .with_column_if(recovered.iter().any(|row| row.truth.is_some()), "truth")
}

impl Present for Audit {
    fn document(&self) -> Document {
        let numbered: Vec<_> = (1u64..).zip(&self.filters).collect();
        let listed = match self.tested.listed {
            0 => String::new(),
            listed => format!(", {} of them from your list", words::count(listed)),
        };
        let mut document = Document::default();
        document
            .paragraph(format!("Verdict: {}", verdict(&self.outlook)))
            .paragraph(format!(
                "{} Tested {} real addresses and keys{listed}: {} matched every filter given. Of those that match any, {} at least as likely as \
                 not to be the wallet's. That is only what these few show; the verdict does not rest on it.",
                words::origin(self.origin, &words::counted(self.block_count, "Bitcoin block")),
                words::count(self.tested.candidates),
                words::count(self.match_count),
                if self.likely == 1 { "1 is".into() } else { format!("{} are", words::count(self.likely)) },
            ))
            .table(verdict_table(&self.outlook))
            .table(recovered_table("", &self.recovered))
            .table(filters::describe(
                Table::of("filters", "", &numbered).column("filter", "Filter", |row| row.0),
                |row| row.1,
            ))
            .table(
                Table::of("links", "Does each belong to the same wallet as filter 1?", &self.links)
                    .column("filter_number", "Filter", |link| link.filter_number)
                    .column("same_wallet", "Linked", |link| link.same_wallet)
                    .column("shared", "Shared matches", |link| link.shared)
                    .column("expected_by_chance", "Expected by chance", |link| Cell::Number(link.expected_by_chance))
                    .column("chance", "Chance if unrelated", |link| Cell::Percent(link.chance)),
            )
            .table(
                Table::of("score", "The likely matches against your wallet", &self.score)
                    .rate("precision", "Precision", |score| score.precision)
                    .rate("recall", "Recall", |score| score.recall),
            );
        if self.links.iter().any(|link| !link.same_wallet) {
            document.paragraph(
                "These candidates do not link every filter to the first. The verdict takes them to be one \
                 wallet's; if they are not, audit each alone.",
            );
        }
        if !self.recovered.is_empty() {
            document.paragraph(format!("The prior behind the probabilities: {}.", self.prior));
        }
        document
    }
}

fn verdict_table(outlook: &Outlook) -> TableBuilder<'_, Outlook> {
    Table::of("verdict", "", [outlook])
        .column("verdict", "Verdict", |row| Cell::name(row.verdict).value().clone())
        .column("universe_size", "Candidates", |row| row.universe_size)
        .column("joint_fp", "Rate", |row| Cell::Percent(row.joint_fp))
        .column("estimated_addresses", "Addresses", |row| row.estimated_addresses.map(Cell::Number))
        .column("expected_false_scan", "False: scan", |row| Cell::Number(row.expected_false_scan))
        .column("expected_false_pair_test", "False: pair test", |row| {
            Cell::Number(row.expected_false_pair_test)
        })
        .showing(0)
}

fn verdict(outlook: &Outlook) -> String {
    let figure = |value: Option<f64>| words::number(value.unwrap_or_default());
    let addresses = figure(outlook.estimated_addresses);
    let fill = match outlook.outpoints_found {
        0 => format!(
            "The fill suggests {addresses} addresses, or fewer if the filter holds outpoints too"
        ),
        found => format!(
            "The fill suggests {} elements. These blocks show {} among them, which leaves up to {addresses} addresses",
            figure(outlook.estimated_elements),
            words::counted(found, "outpoint"),
        ),
    };
    let scan = format!(
        "{fill}. Among {} a scan would add {} false positives (derived)",
        words::counted(outlook.universe_size, "candidate"),
        words::number(outlook.expected_false_scan),
    );
    let pairs = words::number(outlook.expected_false_pair_test);
    let pair_test = match outlook.inserts_keys {
        Some(true) => format!(
            ", but the wallet inserts each key beside its hash, and the pair test leaves {pairs}"
        ),
        Some(false) => format!(
            ", but testing each one's outpoints, or the inputs spent with it, leaves about {pairs}"
        ),
        None => format!(
            "; if the wallet inserts each key beside its hash, the pair test leaves {pairs}"
        ),
    };
    let working = format!(
        "{scan}{pair_test}. One more filter with another tweak would leave a scan {}.",
        words::number(outlook.expected_false_after_another_filter)
    );
    match outlook.verdict {
        Verdict::Empty => {
            "empty. No bit is set, so the filter holds nothing and matches nothing.".into()
        }
        Verdict::MatchesEverything => "matches everything. The filter singles out no address, and \
            the client is sent every transaction."
            .into(),
        Verdict::Exposed => {
            format!("EXPOSED. {scan}, too few to hide them once they have been paid.")
        }
        Verdict::ExposedOnceSpent => format!("EXPOSED once spent from. {working}"),
        Verdict::ExposedByHistory => {
            format!("EXPOSED by outpoints and inputs spent together. {working}")
        }
        Verdict::ExposedIfKeysInserted => {
            format!(
                "EXPOSED once spent from, if keys or outpoints are inserted or inputs are spent together. {working}"
            )
        }
        Verdict::Covered => format!(
            "some cover (1 in {}), which is not safety. {working}",
            figure(outlook.anonymity_set)
        ),
    }
}
