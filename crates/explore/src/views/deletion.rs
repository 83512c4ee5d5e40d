//! Why a plain filter cannot forget, what can, and the store that never needs it to.

use filterlab_lab::inside::removal::{self, Removal, STUCK, Word};
use filterlab_lab::measure::{Items, deletion, lsm};
use filterlab_view::Present;
use filterlab_view::words::{count, percent};
use maud::{Markup, html};

use super::{FALSE_POSITIVE, INTERVAL, listed};
use crate::ask::Ask;
use crate::field::{Fault, Field, Kind};
use crate::parts::{self, Tone};
use crate::view::{Panel, View};

/// High, so that the filter is small and words share cells.
const RATE: f64 = 0.1;
const WORDS: &str = "apple\nbanana\ncherry\ndamson\nelder\nfig\ngrape\nlemon";
/// This and the lookups are a tenth of the command's defaults, so that the answer keeps up with a
/// slider.
const KEYS: u64 = 20_000;
const LOOKUPS: u64 = 10_000;

pub const VIEW: View = View {
    path: "/deletion",
    tab: "Deletion",
    question: "Why can't you take an item out again?",
    lead: "Items share bits, so clearing one item's bits can make the filter answer \"no\" for \
        another. A counting filter keeps a small counter in place of each bit. A database avoids the problem by never changing a table.",
    uses_blocks: false,
    terms: &[
        (
            "False negative",
            "A \"no\" for an item that is still in the set. A filter that is used properly never gives one.",
        ),
        FALSE_POSITIVE,
        ("Counting filter", "A Bloom filter of 4-bit counters, which takes four times the memory."),
        (
            "Stuck counter",
            "One that has reached 15. It has lost count, so it is never lowered again.",
        ),
        (
            "LSM tree",
            "A store that writes tables once and searches them from the newest back. Each table \
                has a filter, so most need not be read.",
        ),
        INTERVAL,
    ],
    panels: &[
        Panel {
            id: "removal",
            title: "Remove a word from both kinds of filter",
            introduction: "Press a word to remove it or put it back. Its cross builds the filters anew without it.",
            wide: false,
            fields: |_| {
                vec![
                    Field::new("words", "Add a word", Kind::Words("removed"), WORDS),
                    Field::new("removed", "", Kind::Marked, "apple"),
                    Field::new("copies", "Copies", Kind::Slider(0, 20), 0).hint(
                        "Puts the first removed word back into the counting filter this \
                            many times, then removes it as often. Try 15.",
                    ),
                ]
            },
            answers: &[removing],
        },
        Panel {
            id: "lsm",
            title: "The disk reads that an LSM tree saves",
            introduction: "20,000 keys in tables that never change, and 10,000 look-ups, half of \
                them for absent keys.",
            wide: false,
            fields: |_| {
                vec![
                    Field::new("bits", "Filter bits a key", Kind::Slider(1, 24), 10),
                    Field::new("tables", "Tables", Kind::Slider(1, 100), 20),
                ]
            },
            answers: &[reading],
        },
    ],
};

fn removing(ask: &Ask) -> Result<Markup, Fault> {
    let (words, mut removed) = (ask.words("words"), ask.words("removed"));
    removed.retain(|word| words.contains(word));
    let kept = words.iter().filter(|word| !removed.contains(word));
    let ordered: Vec<&str> = removed.iter().chain(kept).copied().collect();
    if ordered.len() == removed.len() {
        return Err(Fault::beside(
            "words",
            "keep at least one word in the filter: add one, or put one back",
        ));
    }
    let copies = if removed.is_empty() { 0 } else { ask.number("copies") };
    let picture = removal::run(&ordered, RATE, removed.len(), copies)?;
    let (gone, staying) = picture.words.split_at(removed.len());
    let lost = names(&ordered[removed.len()..], staying, |word| !word.in_plain);
    let lost_by_counting = names(&ordered[removed.len()..], staying, |word| !word.in_counting);
    let lingering = names(&removed, gone, |word| word.in_counting);
    Ok(html! {
        (parts::echo("words", &format!(
            "Of the words that were kept, the plain filter has lost {} and the counting filter {}.",
            lost.len(),
            lost_by_counting.len(),
        )))
        h3 { "A plain filter clears the word's bits" }
        div.cells role="img" aria-label="The plain filter's bits" {
            @for (at, cell) in picture.cells.iter().enumerate() {
                span.cell.set[cell.set].probed[cell.cleared] { (at) }
            }
        }
        (parts::legend(&[("set", "set"), ("probed", "cleared by a removal")]))
        (losses("plain", &lost))
        h3 { "A counting filter lowers the word's counters" }
        div.cells role="img" aria-label="The counting filter's counters" {
            @for cell in &picture.cells {
                span.cell.set[cell.counter > 0].probed[cell.cleared].stuck[cell.counter == STUCK] {
                    (cell.counter)
                }
            }
        }
        (parts::legend(&[("probed", "lowered by a removal"), ("set stuck", "stuck at 15")]))
        (losses("counting", &lost_by_counting))
        @if copies > 0 { (trace(&picture, ordered[0])) }
        @if !lingering.is_empty() {
            (parts::verdict(Tone::Maybe, "Removed, yet still \"maybe\":", html! {
                (lingering.join(", ")) ". Other words or stuck counters hold every cell above zero."
            }))
        }
        @if !removed.is_empty() { (measured(ask, &ordered, removed.len() as u64)?) }
    })
}

fn names<'a>(words: &[&'a str], states: &[Word], wanted: fn(&Word) -> bool) -> Vec<&'a str> {
    words.iter().zip(states).filter(|(_, state)| wanted(state)).map(|(word, _)| *word).collect()
}

fn measured(ask: &Ask, words: &[&str], removals: u64) -> Result<Markup, Fault> {
    let (items, pipe) = listed(words)?;
    let settings = deletion::Settings { items, fp_rate: RATE, removals: Some(removals) };
    let result = deletion::run(&settings, ask.lab.seed, ask.observer)?;
    let command =
        ask.seeded(&format!("measure deletion --items-file - -p {RATE} --remove {removals}"));
    Ok(parts::folded(result.document(), &(pipe + &command)))
}

fn losses(filter: &str, lost: &[&str]) -> Markup {
    let figure = html! { span data-figure={ (filter) "_lost" } { (lost.len()) } };
    match lost {
        [] => parts::verdict(
            Tone::Sure,
            "No false negative.",
            html! { "It has lost " (figure) " of the words that were kept." },
        ),
        _ => parts::verdict(
            Tone::Wrong,
            "False negative.",
            html! { "It now wrongly answers \"no\" for " (figure) " of the words that were kept: " (lost.join(", ")) "." },
        ),
    }
}

fn trace(picture: &Removal, word: &str) -> Markup {
    html! {
        p.note {
            "Counter " (picture.words[0].positions[0]) " as the copies of " q { (word) } " go in and come out:"
        }
        @if let Some(last) = picture.trace.last() {
            @let highest = picture.trace.iter().max().unwrap_or(last);
            (parts::echo("copies", &format!("Its first counter rises to {highest} and ends at {last}.")))
        }
        div.cells.trace {
            @for &value in &picture.trace {
                span.cell.set[value > 0].stuck[value == STUCK] data-figure="counter" { (value) }
            }
        }
    }
}

fn reading(ask: &Ask) -> Result<Markup, Fault> {
    let (bits, tables) = (ask.number("bits"), ask.number("tables"));
    let settings = lsm::Settings {
        items: Items::Generated(KEYS),
        tables: Some(tables),
        bits_per_item: bits as f64,
        hashes: None,
        lookups: LOOKUPS,
    };
    let result = lsm::run(&settings, ask.lab.seed, ask.observer)?;
    let all = &result.lookups[0];
    let reads = |label, reads: u64| (label, reads as f64, count(reads));
    let command = format!(
        "measure lsm -n {KEYS} --lookups {LOOKUPS} --tables {tables} --bits-per-item {bits}"
    );
    Ok(html! {
        (parts::bars(&[
            reads("Reads without filters", all.reads_without_filters),
            reads("Reads with filters", all.reads),
            reads("Wasted reads", all.reads_wasted),
        ]))
        (parts::figures([
            ("reads_avoided", "Reads saved", count(all.reads_avoided)),
            ("predicted_fp", "False positives: formula", percent(result.predicted_fp)),
            ("fp_measured", "False positives: counted", parts::measured(result.fp_measured)),
            ("wrong_answers", "Wrong answers", count(all.wrong_answers)),
        ]))
        (parts::folded(result.document(), &ask.seeded(&command)))
    })
}
