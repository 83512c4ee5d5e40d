//! Sizes a structure by its formulas, and then builds it.

mod building;
mod structures;

use filterlab_typed::{numbers, sizes};
use filterlab_view::memory;
use filterlab_view::words::quoted;
use maud::{Markup, html};

use self::structures::{STRUCTURES, Solved, Structure};
use super::{FALSE_POSITIVE, INTERVAL};
use crate::ask::Ask;
use crate::field::{Fault, Field, Kind};
use crate::flags::flag;
use crate::parts;
use crate::view::{Panel, View};

const COUNT: Kind = Kind::Number(|text| numbers::count(text).map(drop));
const SMALL_COUNT: Kind = Kind::Number(|text| sizes::small_count(text).map(drop));
const RATE: Kind = Kind::Number(|text| numbers::rate(text).map(drop));
const SIZE: Kind = Kind::Number(|text| sizes::size(text).map(drop));
const KEY_BYTES: Kind = Kind::Number(|text| sizes::key_bytes(text).map(drop));

/// Each field has the name of its flag, a label, a kind and a default.
const INPUTS: [(&str, &str, Kind, &str); 13] = [
    ("n", "Items (n)", COUNT, "1M"),
    ("p", "False-positive rate (p)", RATE, "1%"),
    ("m", "Size (m)", SIZE, ""),
    ("k", "Hashes (k)", SMALL_COUNT, ""),
    ("buckets", "Buckets", COUNT, ""),
    ("f", "Fingerprint bits (f)", SMALL_COUNT, ""),
    ("epsilon", "Overestimate (epsilon)", RATE, "1%"),
    ("delta", "Chance of worse (delta)", RATE, "1%"),
    ("width", "Width", COUNT, ""),
    ("depth", "Depth", SMALL_COUNT, ""),
    ("error", "Standard error", RATE, "2%"),
    ("precision", "Precision", SMALL_COUNT, ""),
    ("key-bytes", "Bytes in an item", KEY_BYTES, "16"),
];

pub const VIEW: View = View {
    path: "/calculator",
    tab: "Calculator",
    question: "How big must it be?",
    lead: "Give what you know and leave the rest blank: from a target error to the parameters, or from \
        the parameters back to the error. Numbers may be written as `1M`, `1e6`, `0.1%` or `64KiB`.",
    uses_blocks: false,
    terms: &[
        (
            "Bloom and counting Bloom",
            "Test whether an item is in a set. Only the counting one can remove items.",
        ),
        (
            "Cuckoo filter",
            "Keeps a short fingerprint of each item in one of two buckets, and can remove items.",
        ),
        (
            "Binary fuse filter",
            "Smaller than either for a large set, but built once and never changed.",
        ),
        (
            "Count-Min sketch",
            "Estimates how often each item occurred. It overestimates by more than epsilon of all \
                events with a chance of at most delta.",
        ),
        (
            "HyperLogLog",
            "Estimates how many distinct items there were. Its standard error is the typical \
                error, not the largest.",
        ),
        FALSE_POSITIVE,
        INTERVAL,
    ],
    panels: &[Panel {
        id: "calculator",
        title: "Size a filter or a sketch",
        introduction: "The answer shows each formula with your numbers in it, so that you can check it.",
        wide: false,
        fields: |_| fields(),
        answers: &[sizing, building::answer],
    }],
};

fn fields() -> Vec<Field> {
    let names = STRUCTURES.iter().map(|structure| (structure.name, structure.label));
    let input = |(name, label, kind, default)| {
        let taking = STRUCTURES.iter().filter(|structure| structure.inputs.contains(&name));
        let taking: Vec<_> = taking.map(|structure| structure.name).collect();
        Field::new(name, label, kind, default).hint(hint(name)).shown_if("structure", &taking)
    };
    let mut fields = vec![Field::new("structure", "Structure", Kind::choice(names), "bloom")];
    fields.extend(INPUTS.map(input));
    fields.push(Field::new("build", "Build it and count", Kind::Switch, ""));
    fields
}

fn hint(input: &str) -> &'static str {
    match input {
        "m" => "In bits, or a counting filter's counters, unless it has a unit.",
        "width" => "In place of the overestimate.",
        "depth" => "In place of the chance of worse.",
        "precision" => "In place of the standard error.",
        _ => "",
    }
}

fn solve(ask: &Ask) -> Result<(&'static Structure, Solved), Fault> {
    let structure = STRUCTURES
        .iter()
        .find(|one| one.name == ask.text("structure"))
        .ok_or("no such structure")?;
    Ok((structure, (structure.solve)(ask)?))
}

fn sizing(ask: &Ask) -> Result<Markup, Fault> {
    let (structure, solved) = solve(ask)?;
    let given = structure.inputs.iter().filter(|input| !ask.text(input).is_empty());
    let flags: String =
        given.map(|input| format!(" {} {}", flag(input), quoted(ask.text(input)))).collect();
    let command =
        parts::command_for(&solved.document, &format!("filterlab size {}{flags}", structure.name));
    let size = solved.memory.packed_bytes as f64;
    let figures = solved.figures.into_iter().chain([("packed_bytes", "Memory", memory(size))]);
    Ok(html! {
        (parts::figures(figures))
        @if let Some(keys) = solved.memory.exact_set_bytes {
            (parts::bars(&[("The items themselves", keys, memory(keys)), (structure.label, size, memory(size))]))
        }
        (parts::document(solved.document))
        p.actions {
            a href={ "?structure=" (structure.name) } { "An example from a target" }
            a href={ "?structure=" (structure.name) "&" (structure.backwards) } { "An example backwards" }
        }
        (command)
    })
}
