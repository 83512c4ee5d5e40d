//! One setting of a panel: what it accepts, and its control.

use std::fmt::Display;

use filterlab_formats::secrets::{refuse_secret_name, refuse_secrets};
use filterlab_typed::{items, numbers};
use filterlab_view::words::count;
use maud::{Markup, html};

use crate::sample::Sample;

/// This and the two lengths below are our own limits, which keep an answer small.
const MOST_WORDS: usize = 40;
/// Room for any address, which has at most 90 by BIP173.
const WORD_CHARACTERS: usize = 100;
const LINE_CHARACTERS: usize = 500;
const WIPED: &str =
    "this looked like a private key or a seed phrase, which filterlab never takes, so it was wiped";

/// One control of a panel.
pub struct Field {
    /// Its name in the URL, which no other field of the view has.
    pub name: &'static str,
    pub default: String,
    pub label: &'static str,
    hint: &'static str,
    kind: Kind,
    /// Shown only while that field has one of these values.
    shown_if: Option<(&'static str, String)>,
    /// Lets a value through that has the shape of a secret.
    is_public: fn(&Sample, &str) -> bool,
}

/// What sort of control a field is, and which values it accepts.
pub enum Kind {
    /// Any whole number between the two. If its default is blank, that stands for the slider's end.
    Slider(u64, u64),
    /// The same, with a slider that stops at round numbers, evenly on a logarithmic scale.
    WideSlider(u64, u64),
    /// Values, each with its label.
    Choice(Vec<(String, String)>),
    Switch,
    /// A switch that only the style sheet reads, so that it needs no new answer.
    Curtain,
    /// A number in any spelling that this takes, or blank.
    Number(fn(&str) -> Result<(), String>),
    /// This and the kinds below are free text, which stays out of the URL.
    Line,
    /// One a line. A word that is pressed goes to the field of this name.
    Words(&'static str),
    /// The words of another field that have been pressed.
    Marked,
    /// Too long even for a link that the user asks for.
    Pasted,
}

/// Why settings get no answer.
#[derive(Clone, Debug)]
pub struct Fault {
    /// Where to show the message; `None` for above the answer.
    pub field: Option<&'static str>,
    pub message: String,
    /// The page is to forget what was typed.
    pub secret: bool,
    /// Which word of a list that is, from 0, so that the others can stay.
    pub word: Option<usize>,
}

impl Fault {
    pub fn beside(field: &'static str, message: impl Display) -> Self {
        Self { field: Some(field), ..Self::from(message) }
    }

    pub fn secret(field: &'static str, message: impl Display) -> Self {
        Self { secret: true, ..Self::beside(field, message) }
    }
}

impl<Cause: Display> From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self { field: None, message: cause.to_string(), secret: false, word: None }
    }
}

impl Kind {
    pub fn choice<Value: ToString, Label: ToString>(
        choices: impl IntoIterator<Item = (Value, Label)>,
    ) -> Self {
        let choice = |(value, label): (Value, Label)| (value.to_string(), label.to_string());
        Self::Choice(choices.into_iter().map(choice).collect())
    }

    pub fn counts(counts: &[u64]) -> Self {
        Self::choice(counts.iter().map(|&value| (value, count(value))))
    }
}

impl Field {
    pub fn new(
        name: &'static str,
        label: &'static str,
        kind: Kind,
        default: impl ToString,
    ) -> Self {
        let default = default.to_string();
        Self { name, label, kind, default, hint: "", shown_if: None, is_public: |_, _| false }
    }

    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    pub fn shown_if(self, other: &'static str, values: &[&str]) -> Self {
        Self { shown_if: Some((other, values.join(" "))), ..self }
    }

    pub fn public_if(self, is_public: fn(&Sample, &str) -> bool) -> Self {
        Self { is_public, ..self }
    }

    pub fn refuse_secrets(&self, value: &str, sample: &Sample) -> Result<(), Fault> {
        let (is_secret, word) = match self.kind {
            Kind::Pasted => (refuse_secrets(value).is_err(), None),
            Kind::Words(_) | Kind::Marked => {
                let word = value.lines().position(holds_secret);
                (word.is_some(), word)
            }
            _ => (value.lines().any(holds_secret) && !(self.is_public)(sample, value), None),
        };
        if is_secret { Err(Fault { word, ..Fault::secret(self.name, WIPED) }) } else { Ok(()) }
    }

    /// No message quotes the value.
    pub fn check(&self, value: &str) -> Result<(), Fault> {
        self.accepts(value).map_err(|message| Fault::beside(self.name, message))
    }

    fn accepts(&self, value: &str) -> Result<(), String> {
        let require = |holds: bool, message: &str| holds.then_some(()).ok_or(message.to_owned());
        let line = |text: &str, most: usize| {
            require(!text.contains(char::is_control), "must not hold control characters")?;
            require(text.chars().count() <= most, &format!("over the limit of {most} characters"))
        };
        match &self.kind {
            _ if value.trim() == self.default => Ok(()),
            &(Kind::Slider(least, most) | Kind::WideSlider(least, most)) => {
                let range =
                    format!("must be a whole number from {} to {}", count(least), count(most));
                require(numbers::whole(value).is_ok_and(|n| (least..=most).contains(&n)), &range)
            }
            Kind::Choice(choices) => {
                require(choices.iter().any(|choice| choice.0 == value), "choose one from the list")
            }
            Kind::Switch | Kind::Curtain => require(value == "yes", "must be yes or blank"),
            Kind::Number(_) if value.trim().is_empty() => Ok(()),
            Kind::Number(parse) => parse(value.trim()),
            Kind::Line => line(value, LINE_CHARACTERS),
            Kind::Words(_) | Kind::Marked => {
                let over = format!("over the limit of {MOST_WORDS} words");
                require(value.lines().count() <= MOST_WORDS, &over)?;
                let mut words = (1..).zip(value.lines());
                words.try_for_each(|(number, word)| {
                    line(word, WORD_CHARACTERS).map_err(|cause| format!("word {number}: {cause}"))
                })
            }
            Kind::Pasted => Ok(()),
        }
    }

    pub fn control(&self) -> Markup {
        let Self { name, label, default, kind, .. } = self;
        let (id, about) = (format!("field-{name}"), format!("hint-{name} fault-{name}"));
        let (shown_if, shown_for) = self.shown_if.clone().unzip();
        let text = |name: Option<&str>, value: &str| {
            html! {
                input #(id) name=[name] value=(value) aria-describedby=(about) spellcheck="false" autocapitalize="off";
            }
        };
        let slider = |least: u64, most: u64, stops: Option<String>| {
            html! {
                label for=(id) { (label) }
                (text(Some(name), default))
                input type="range" min=(least) max=(most) data-stops=[stops] aria-label=(label);
            }
        };
        let control = match kind {
            &Kind::Slider(least, most) => slider(least, most, None),
            &Kind::WideSlider(least, most) => {
                let stops = round_numbers(least, most, default);
                slider(0, stops.len() as u64 - 1, Some(stops.join(" ")))
            }
            Kind::Choice(choices) => html! {
                label for=(id) { (label) }
                select #(id) name=(name) aria-describedby=(about) {
                    @for (value, text) in choices {
                        option value=(value) selected[value == default] { (text) }
                    }
                }
            },
            Kind::Switch | Kind::Curtain => html! {
                label.switch {
                    input type="checkbox" name=(name) value="yes" aria-describedby=(about); (label)
                }
            },
            Kind::Line | Kind::Number(_) => {
                html! { label for=(id) { (label) } (text(Some(name), default)) }
            }
            Kind::Words(_) => html! {
                label for=(id) { (label) }
                div.adder { (text(None, "")) button { "Add" } }
                input type="hidden" name=(name) value=(default);
            },
            Kind::Marked => html! { input type="hidden" name=(name) value=(default); },
            Kind::Pasted => html! {
                label for=(id) { (label) }
                textarea #(id) name=(name) rows="5" spellcheck="false" aria-describedby=(about) {}
            },
        };
        let presses = if let Kind::Words(field) = kind { Some(field) } else { None };
        let is_text = matches!(kind, Kind::Line | Kind::Words(_) | Kind::Marked | Kind::Pasted);
        html! {
            div.field data-field=(name) data-label=(label) data-presses=[presses]
                data-default=(default) data-shown-if=[shown_if] data-shown-for=[shown_for]
                data-text[is_text] data-local[matches!(kind, Kind::Curtain)] {
                (control)
                p.fault #{ "fault-" (name) } role="alert" {}
                @if presses.is_some() {
                    ul.chips aria-label="Words in the filter" {}
                    button.empty type="button" { "Empty the filter" }
                }
                p.hint #{ "hint-" (name) } { (self.hint) }
                p.echo aria-hidden="true" {}
            }
        }
    }
}

/// A key is found in quotes or after a label too.
fn holds_secret(line: &str) -> bool {
    let words = line.split(|c: char| !c.is_alphanumeric());
    let mut pieces = words.chain([line]).filter(|piece| !is_padded_address(piece));
    pieces.any(|piece| refuse_secret_name(piece).is_err())
}

/// An address as a topic, after 12 bytes of zeros. One random key in 2^96 starts so.
fn is_padded_address(text: &str) -> bool {
    let bare = text.trim_matches(|c: char| !c.is_alphanumeric());
    items::topic(bare).is_ok_and(|topic| topic[..12] == [0; 12])
}

/// Ten for each power of ten, and the default among them.
fn round_numbers(least: u64, most: u64, default: &str) -> Vec<String> {
    let decade =
        |power| [10, 12, 15, 20, 25, 30, 40, 50, 60, 80].map(|n| n * 10u64.pow(power) / 10);
    let stops = (0..=most.ilog10()).flat_map(decade).chain(default.parse());
    let stops = std::collections::BTreeSet::from_iter(stops.filter(|n| (least..=most).contains(n)));
    stops.iter().map(u64::to_string).collect()
}
