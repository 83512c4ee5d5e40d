//! A Bloom filter small enough to see every bit of.

use filterlab_lab::measure::Setup;
use filterlab_lab::measure::bloom::{self, Query, Settings, Verdict};
use filterlab_view::words::{count, counted, percent, quoted, rate_with_interval};
use maud::{Markup, html};

use super::{FALSE_POSITIVE, FILL, INTERVAL, SHAPE, listed};
use crate::ask::Ask;
use crate::field::{Fault, Field, Kind};
use crate::parts::{self, Tone};
use crate::view::{Panel, View};

/// The absent words to test. We chose few, so that the answer keeps up with a slider.
const PROBES: u64 = 20_000;

pub const VIEW: View = View {
    path: "/bloom",
    tab: "By hand",
    question: "How can a few bits remember a set of words?",
    lead: "A Bloom filter hashes each word to k of its m bits and sets them. To look a word up, it \
        checks the same k bits. One clear bit proves that the word is absent; k set bits only suggest that it is there.",
    uses_blocks: false,
    terms: &[
        (
            "Bloom filter",
            "A row of bits that answers \"no\" or \"maybe\" to whether an item was put in. It \
                does not store the items.",
        ),
        SHAPE,
        FILL,
        FALSE_POSITIVE,
        INTERVAL,
    ],
    panels: &[Panel {
        id: "by-hand",
        title: "A Bloom filter by hand",
        introduction: "Add words, look one up, then shrink the filter until it starts to lie.",
        wide: false,
        fields: |_| {
            vec![
                Field::new(
                    "words",
                    "Add a word",
                    Kind::Words("query"),
                    "apple\nbanana\ncherry\ndamson\nelder\nfig",
                ),
                Field::new("query", "Look up", Kind::Line, "grape"),
                Field::new("m", "Bits (m)", Kind::Slider(8, 256), 64),
                Field::new("k", "Hashes (k)", Kind::Slider(1, 10), 3),
            ]
        },
        answers: &[answer],
    }],
};

fn answer(ask: &Ask) -> Result<Markup, Fault> {
    let (words, m, k) = (ask.words("words"), ask.number("m"), ask.number("k"));
    if words.is_empty() {
        return Ok(html! {
            (bits(m, &[], None))
            p { "The filter is empty, so it answers \"no\" to everything. Add a word." }
        });
    }
    let (sought, (items, pipe)) = (ask.words("query").pop(), listed(&words)?);
    let settings = Settings {
        filter: Setup { items, fp_rate: None, bits: Some(m), hashes: Some(k as u32) },
        probes: Some(PROBES),
        filters: Some(1),
        queries: words.iter().copied().chain(sought).map(String::from).collect(),
        find_false_positive: true,
    };
    let result = bloom::run(&settings, ask.lab.seed, ask.observer)?;
    let (members, others) = result.first.queries.split_at(words.len());
    let query = sought.and(others.first());
    let command = format!(
        "measure bloom --items-file - -m {m} -k {k} --filters 1 --probes {PROBES} --find-false-positive{}",
        sought.map(|word| format!(" --query={}", quoted(word))).unwrap_or_default()
    );
    Ok(html! {
        (bits(m, members, query))
        (parts::legend(&[("set", "set"), ("set newest", "set by the newest word"), ("probed", "checked by the look-up")]))
        @if let Some(query) = query { (explanation(query, members)) }
        p.actions {
            @match result.first.search.as_ref().and_then(|search| search.false_positive.as_ref()) {
                Some(found) => (parts::setter("find", "query", found, "Find a false positive")),
                None => {
                    "None of " (count(PROBES)) " other words gets a \"maybe\". Add words or take away bits to \
                        find a false positive."
                },
            }
        }
        (parts::figures([
            ("bits_set", "Bits set", count(result.first.bits_set)),
            ("fill", "Fill", percent(result.point.fill)),
            ("fp_from_fill", "False positives: fill to the power k", percent(result.point.fp_from_fill)),
            ("fp_measured", "False positives: counted", rate_with_interval(&result.point.fp_measured)),
        ]))
        (parts::command(&(pipe + &ask.seeded(&command))))
    })
}

fn bits(m: u64, members: &[Query], query: Option<&Query>) -> Markup {
    let has = |word: Option<&Query>, bit| word.is_some_and(|word| word.positions.contains(&bit));
    html! {
        div.cells role="img" aria-label={ (counted(m, "bit")) ", those that are set filled in" } {
            @for bit in 0..m {
                @let setters = setters(members, bit);
                span.cell.set[!setters.is_empty()].newest[has(members.last(), bit)].probed[has(query, bit)] title=(setters) {
                    (bit)
                }
            }
        }
    }
}

fn setters(members: &[Query], bit: u64) -> String {
    let setting = members.iter().filter(|word| word.positions.contains(&bit));
    setting.map(|word| &*word.item).collect::<Vec<_>>().join(", ")
}

fn explanation(query: &Query, members: &[Query]) -> Markup {
    let (tone, word, reason) = match query.verdict {
        Verdict::Absent => {
            (Tone::Sure, "No.", " has a clear bit, so it was certainly never added.")
        }
        Verdict::Member => {
            (Tone::Maybe, "Maybe.", " has all of its bits set, and it really was added.")
        }
        Verdict::FalsePositive => (
            Tone::Wrong,
            "Maybe: a false positive.",
            " was never added, but other words set all of its bits.",
        ),
    };
    html! {
        (parts::echo("query", &format!("{word} “{}”{reason}", query.item)))
        (parts::verdict(tone, word, html! { q { (query.item) } (reason) }))
        ul.trail { @for &bit in &query.positions {
            @let clear = query.clear_positions.contains(&bit);
            li {
                span.cell.probed.set[!clear] data-figure="position" { (bit) }
                @if clear { b { "clear" } } @else { span { "set by " (setters(members, bit)) } }
            }
        } }
    }
}
