//! How `bip37 audit` reads, and the table of matches that `leak bip37` shares with it.

use filterlab_lab::leak::attacker::{ConfirmedBy, LIKELY};
use filterlab_lab::leak::audit::bip37::{Audit, Score};
use filterlab_lab::leak::audit::{Outlook, Verdict};
use filterlab_lab::leak::score::{Ownership, Recovered};

use super::filters;
use crate::document::{Cell, Document, Present, Table, TableBuilder};
use crate::leak::exposure::expected;
use crate::leak::sentences;
use crate::words::{self, count, counted};

/// After the likely matches, a few unlikely ones show where the probability falls off.
const UNLIKELY_SHOWN: usize = 3;
/// About a screen. `--table recovered` has them all.
const MOST_SHOWN: usize = 40;

/// Adds the matches of so many `filters`, likeliest first, and a key to them.
pub fn add_recovered(document: &mut Document, title: &str, recovered: &[Recovered], filters: u64) {
    let likely = recovered.iter().filter(|row| row.probability >= LIKELY).count();
    let is_confirmed = recovered.iter().any(|row| row.confirmed_by.is_some());
    let table = Table::of("recovered", title, recovered)
        .column("element", "", |row| &*row.element)
        .column("address", "Address", |row| match &row.address {
            Some(address) => Cell::from(&**address),
            None => Cell::from("").worded(format!("({})", row.element)),
        })
        .column("evidence", "What matches", |row| Cell::name(row.evidence))
        .column("filters_matched", "Filters matched", |row| row.filters_matched)
        .column("probability", "Probability", |row| {
            // An inference is never certain, even where the arithmetic rounds to one.
            Cell::Percent(row.probability).worded(words::percent(row.probability.min(0.9999)))
        })
        .column("truth", "The wallet's?", |row| Cell::name(row.truth))
        .worded(|row| row.truth.map(|truth| truth_name(truth).into()))
        .column("confirmed_by", "Confirmed by", |row| Cell::name(row.confirmed_by))
        .worded(|row| {
            row.confirmed_by.map(|by| match by {
                ConfirmedBy::Outpoint => "its coin".into(),
                ConfirmedBy::CoSpend => "a joint spend".into(),
            })
        })
        .showing((likely + UNLIKELY_SHOWN).min(MOST_SHOWN));
    let table = Table::from(table)
        .with_column_if(filters > 1, "filters_matched")
        .with_column_if(is_confirmed, "confirmed_by")
        .with_column_if(recovered.iter().any(|row| row.truth.is_some()), "truth");
    let key = sentences([
        Some(
            "An address is the hash of a public key, and a filter can hold either. The probability is the \
             server's belief that the address is the wallet's.",
        ),
        is_confirmed.then_some(
            "A match is confirmed if the filter holds one of its coins too, or if it was spent together \
             with other matches.",
        ),
    ]);
    document.table(table).list(recovered.first().map(|_| key));
}

fn truth_name(truth: Ownership) -> &'static str {
    match truth {
        Ownership::Spent => "yes, spent from",
        Ownership::ReceiveOnly => "yes, only paid",
        Ownership::Unused => "yes, unused",
        Ownership::Other => "no",
        Ownership::Decoy => "no, generated",
    }
}

/// States what the attacker believes before it sees any match.
pub fn prior(prior: &str) -> String {
    format!("The probabilities start from the belief that it is {prior}.")
}

impl Present for Audit {
    fn document(&self) -> Document {
        let unlinked = self.links.iter().any(|link| !link.same_wallet).then(|| {
            "The verdict takes all the filters to be one wallet's, but these blocks do not show that. If \
             they are not, audit each alone."
                .into()
        });
        let mut document = Document::default();
        document
            .paragraph(format!("Verdict: {}", verdict(&self.outlook)))
            .list(unlinked)
            .list(reasons(&self.outlook))
            .paragraph(sentences([Some(on_the_blocks(self)), self.score.as_ref().map(marks)]))
            .table(verdict_table(&self.outlook));
        add_recovered(&mut document, "", &self.recovered, self.filters.len() as u64);
        document.details("each filter's shape", |details| add_filters(details, self)).details(
            "how the matches are scored",
            |details| {
                details.table(
                    Table::of(
                        "score",
                        "The likely matches against your wallet, with 95% intervals",
                        &self.score,
                    )
                    .rate("precision", "Share of them that are yours", |score| score.precision)
                    .rate(
                        "recall",
                        "Share of your used addresses found",
                        |score| score.recall,
                    ),
                );
                if !self.recovered.is_empty() {
                    details.paragraph(prior(self.prior));
                }
            },
        );
        document
    }
}

/// What the real candidates show, on which the verdict does not rest.
fn on_the_blocks(audit: &Audit) -> String {
    let listed = match audit.tested.listed {
        0 => String::new(),
        listed => format!(", {} of them from your list", count(listed)),
    };
    format!(
        "{} To show the attack at work, {} real addresses and keys were tested{listed}. Of those, {} \
         matched {}, and the server would take {} for the wallet's.",
        words::origin(audit.origin, &counted(audit.block_count, "Bitcoin block")),
        count(audit.tested.candidates),
        count(audit.match_count),
        if audit.filters.len() == 1 { "the filter" } else { "every filter" },
        count(audit.likely),
    )
}

/// How the likely matches compare with the user's wallet.
fn marks(score: &Score) -> String {
    let right = score.precision.map(|right| {
        format!("Your wallet file shows that it would be right about {}.", count(right.hits))
    });
    let found = match score.recall {
        Some(found) => format!(
            "It would find {} of the {} that your wallet is seen to use.",
            count(found.hits),
            counted(found.trials, "address")
        ),
        None => "None of your wallet's addresses is in these blocks.".into(),
    };
    sentences([right, Some(found)])
}

fn add_filters(document: &mut Document, audit: &Audit) {
    let numbered: Vec<_> = (1u64..).zip(&audit.filters).collect();
    let table = Table::of("filters", "", &numbered).column("filter", "Filter", |row| row.0);
    let title =
        "Whether the server can tell that each later filter is of the same wallet as filter 1";
    document.table(filters::describe(table, |row| row.1)).table(
        Table::of("links", title, &audit.links)
            .column("filter_number", "Filter", |link| link.filter_number)
            .column("same_wallet", "Linked", |link| link.same_wallet)
            .column("shared", "Matches in both", |link| link.shared)
            .column("expected_by_chance", "Expected if unrelated", |link| {
                Cell::Number(link.expected_by_chance).worded(expected(link.expected_by_chance))
            })
            .column("chance", "Chance of so many if unrelated", |link| Cell::Percent(link.chance)),
    );
}

/// The verdict's figures, which only `--table` and CSV show.
fn verdict_table(outlook: &Outlook) -> TableBuilder<'_, Outlook> {
    Table::of("verdict", "", [outlook])
        .column("verdict", "Verdict", |row| Cell::name(row.verdict).value().clone())
        .column("universe_size", "Candidates", |row| row.universe_size)
        .column("joint_fp", "Error rate", |row| Cell::Percent(row.joint_fp))
        .column("estimated_addresses", "Addresses, estimated", |row| {
            row.estimated_addresses.map(Cell::Number)
        })
        .column("expected_false_scan", "False matches of a scan", |row| {
            Cell::Number(row.expected_false_scan)
        })
        .column("expected_false_pair_test", "False matches after a second test", |row| {
            Cell::Number(row.expected_false_pair_test)
        })
        .showing(0)
}

fn verdict(outlook: &Outlook) -> String {
    match outlook.verdict {
        Verdict::Empty => "empty. No bit is set, so the filter holds nothing and matches nothing.",
        Verdict::MatchesEverything => {
            "matches everything. The filter singles out no address, and the client is sent every \
             transaction."
        }
        Verdict::Exposed => {
            "EXPOSED. A server can pick out each of this wallet's addresses as soon as it has been paid."
        }
        Verdict::ExposedOnceSpent => {
            "EXPOSED once spent from. A server can pick out each address that this wallet spends from, \
             because the spend reveals a public key that is in the filter too."
        }
        Verdict::ExposedByHistory => {
            "EXPOSED by its coins. A server can pick out each address whose coins are in the filter \
             too, or are spent together with the wallet's others."
        }
        Verdict::ExposedIfKeysInserted => {
            "EXPOSED once spent from, on one condition. A server can pick out such an address if the \
             filter also holds its public key or its coins, or if the wallet spends from several at once."
        }
        Verdict::Covered => {
            return format!(
                "some cover, which is not safety. Each of this wallet's addresses is one of {} matches \
                 at best, until the server sees another filter.",
                expected(outlook.anonymity_set.unwrap_or(1.0))
            );
        }
    }
    .into()
}

/// The steps that lead to the verdict. All of them are calculated from the filters, for a whole chain.
fn reasons(outlook: &Outlook) -> Vec<String> {
    if matches!(outlook.verdict, Verdict::Empty | Verdict::MatchesEverything) {
        return Vec::new();
    }
    let whole = |estimate: Option<f64>| estimate.unwrap_or_default().round() as u64;
    let addresses = counted(whole(outlook.estimated_addresses), "address");
    let holds = match outlook.outpoints_found {
        0 => format!("about {addresses}, or fewer if some of its items are coins"),
        found => format!(
            "about {}. These blocks show {} among them, which leaves up to {addresses}",
            counted(whole(outlook.estimated_elements), "item"),
            counted(found, "coin"),
        ),
    };
    let is_exposed = outlook.verdict == Verdict::Exposed;
    let mut reasons = vec![
        format!("Judging by how many of its bits are set, the filter holds {holds}."),
        format!(
            "A server that tests a whole chain of {} can expect {} false matches{}. The verdict rests on \
             such calculation, and not on the blocks below.",
            counted(outlook.universe_size, "address"),
            expected(outlook.expected_false_scan),
            if is_exposed { ", too few to hide the real ones" } else { "" },
        ),
    ];
    if !is_exposed {
        let second_test = match outlook.inserts_keys {
            Some(true) => {
                "The filter holds each address's public key too, and testing that as well"
            }
            Some(false) => {
                "Testing each match's coins as well, or the addresses that it was spent with,"
            }
            None => "If the filter holds each address's public key too, testing that as well",
        };
        reasons.push(format!(
            "{second_test} leaves {} of those. Even without that test, one more filter of the wallet \
             would leave {}, if it were hashed differently.",
            expected(outlook.expected_false_pair_test),
            expected(outlook.expected_false_after_another_filter),
        ));
    }
    reasons
}
