//! One module for each view.

mod bip158;
mod bip37;
mod by_hand;
mod calculator;
mod compare;
mod deletion;
pub mod demands;
mod formula;
mod logs_bloom;
mod saturation;
mod successors;

use std::sync::Arc;

use filterlab_chain::Silent;
use filterlab_lab::measure::{Items, List};
use filterlab_view::words::{count, quoted};

use crate::field::{Fault, Field, Kind};
use crate::view::View;

/// In the order of their tabs.
pub const VIEWS: &[View] = &[
    compare::VIEW,
    by_hand::VIEW,
    formula::VIEW,
    deletion::VIEW,
    logs_bloom::VIEW,
    bip37::VIEW,
    bip158::VIEW,
    successors::VIEW,
    calculator::VIEW,
];

const FALSE_POSITIVE: (&str, &str) =
    ("False positive", "A \"maybe\" for an item that was never put in.");
const SHAPE: (&str, &str) = (
    "m, n and k",
    "The filter's bits, the items in it, and the hashes, each of which picks one bit for an item.",
);
const FILL: (&str, &str) = ("Fill", "The share of the bits that are set.");
const INTERVAL: (&str, &str) = (
    "Interval",
    "In brackets, or as a line through a point: where the true rate lies, with 95% confidence, given how much was counted.",
);

/// Words as the items of an experiment, and the start of a pipe that gives a command the same.
fn listed(words: &[&str]) -> Result<(Items, String), Fault> {
    let lines = (1..).zip(words).map(|(number, word)| Ok((number, word.as_bytes().to_vec())));
    let typed: Vec<_> = words.iter().map(|word| quoted(word)).collect();
    let list = List::read("stdin", lines, &Silent)?;
    Ok((Items::Listed(Arc::new(list)), format!(r"printf '%s\n' {} | ", typed.join(" "))))
}

/// A choice among blocks, each given by its height and a remark. Its value is the height, or `at-N`
/// for the Nth block if that has none of its own.
fn block_field(blocks: &[(Option<u64>, String)], default: usize) -> Field {
    let choices: Vec<_> = (0..blocks.len()).map(|at| block_choice(blocks, at)).collect();
    let default = choices.get(default).map(|choice| choice.0.clone()).unwrap_or_default();
    Field::new("block", "Block", Kind::Choice(choices), default)
}

fn block_choice(blocks: &[(Option<u64>, String)], at: usize) -> (String, String) {
    let (height, remark) = &blocks[at];
    match height.filter(|_| blocks.iter().filter(|other| other.0 == *height).count() == 1) {
        Some(height) => (height.to_string(), format!("{}: {remark}", count(height))),
        None => (format!("at-{}", at + 1), format!("No. {} of the input: {remark}", at + 1)),
    }
}

/// The position of the block that [`block_field`] names.
fn chosen_block(heights: impl IntoIterator<Item = Option<u64>>, value: &str) -> Option<usize> {
    match value.strip_prefix("at-") {
        Some(number) => number.parse::<usize>().ok()?.checked_sub(1),
        None => {
            heights.into_iter().position(|height| height.is_some() && height == value.parse().ok())
        }
    }
}

fn universe_field() -> Field {
    let sizes = [
        (1_000_000, "1 million"),
        (10_000_000, "10 million"),
        (33_000_000, "33 million (Bitcoin in 2014)"),
        (1_400_000_000, "1.4 billion (today; slow)"),
    ];
    Field::new("universe", "Addresses that the server knows", Kind::choice(sizes), 33_000_000)
}
