//! What a day's search of Ethereum's logs costs with each index.

use filterlab_lab::successors::ethereum::{self, Index, Learns, Search, Subject};
use filterlab_view::Present;
use filterlab_view::successors::ethereum::{name, origin};
use filterlab_view::words::bytes;
use maud::{Markup, html};

use crate::ask::Ask;
use crate::field::{Fault, Field, Kind};
use crate::parts;
use crate::view::Panel;

/// Each with its value in the URL, and its name.
const SUBJECTS: [(Subject, &str, &str); 4] = [
    (Subject::RareContract, "rare", "a rare contract"),
    (Subject::TypicalContract, "typical", "a typical contract"),
    (Subject::PopularContract, "popular", "a popular contract"),
    (Subject::AddressInTopic, "topic", "an address in a topic"),
];

pub const PANEL: Panel = Panel {
    id: "indexes",
    title: "Searching Ethereum's logs",
    introduction: "What a client downloads to search a day of logs, with each index.",
    wide: false,
    fields: |_| {
        let subjects = Kind::choice(SUBJECTS.map(|(_, value, name)| (value, name)));
        let odds = Kind::counts(&[16, 256, 4_096, 65_536]);
        vec![
            Field::new("subject", "Search for", subjects, "rare").hint(
                "A rare contract has no log in these blocks, so all that it fetches is wasted.",
            ),
            Field::new(
                "one-in",
                "New filters err 1 time in",
                odds,
                ethereum::Settings::default().one_in,
            ),
        ]
    },
    answers: &[answer],
};

fn answer(ask: &Ask) -> Result<Markup, Fault> {
    let settings = ethereum::Settings { one_in: ask.number("one-in"), ..Default::default() };
    let command = format!("successors ethereum --one-in {}", settings.one_in);
    let result = ethereum::run(&ask.blocks(), settings, ask.lab.seed)?;
    let (subject, _, sought) =
        SUBJECTS.into_iter().find(|row| row.1 == ask.text("subject")).ok_or("no such subject")?;
    let searches: Vec<_> = result.searches.iter().filter(|row| row.subject == subject).collect();
    let cheapest = |learns: Learns| {
        let alike = searches.iter().copied().filter(|row| row.index.server_learns() == learns);
        alike.min_by(|a, b| cost(a).total_cmp(&cost(b)))
    };
    let today = searches.iter().find(|row| row.index == Index::LogsBloom);
    let ((today, filter), index) =
        today.zip(cheapest(Learns::FetchedBlocks)).zip(cheapest(Learns::Query)).ok_or_else(
            || Fault::beside("subject", format!("these blocks' logs hold no example of {sought}")),
        )?;
    let rows: Vec<_> = searches.iter().map(|row| (name(row.index, &result), cost(row))).collect();
    Ok(html! {
        p.finding {
            "A day's search for " (sought) " downloads " b { (bytes(cost(today))) } " with today's logsBloom. "
            @if filter.index == Index::LogsBloom { "No other filter for each block does better. " }
            @else {
                "The best replacement that is still a filter for each block (" (name(filter.index, &result)) ") takes "
                b { (bytes(cost(filter))) } ". "
            }
            (name(index.index, &result)) " take " b { (bytes(cost(index))) }
            ", but tell the server what is sought."
        }
        (parts::downloads("Download a day, projected from these blocks", &rows))
        p.note { "The figures for filter maps and index tables include an estimate of their proofs." }
        (parts::origin(&origin(&result)))
        (parts::folded(result.document(), &ask.invocation().on_blocks(&command)))
    })
}

/// With proofs, so that every row is of a result that the client can check.
fn cost(search: &Search) -> f64 {
    search.bytes_a_day_with_proofs
}
