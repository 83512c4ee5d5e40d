//! The strength of the fixed cases: an implementation with any known mistake is caught by them,
//! even if it shows nothing but its results.

use filterlab_experiment::Seed;
use serde_json::{Value, json};

use crate::FAMILIES;
use crate::compare::compare;
use crate::mistake::Made;
use crate::vectors::Vector;

/// What BIP37 and BIP158 leave open, so that only `--strict` fails it.
const HABITS: [&str; 7] = [
    "hashes_rounded_to_zero",
    "exact_division",
    "size_rounded_up",
    "flags_not_masked",
    "malformed_script_skipped",
    "first_match_ends",
    "codes_unchecked",
];

/// The fields that are not intermediate values.
const RESULTS: &str = "bloom matches refused core bitcoinj filterload merkleblock filter header \
                       row column maps entries";

fn results(vector: &Vector, made: Made) -> Value {
    let mut answer = vector.case.answer(made);
    answer
        .as_object_mut()
        .expect("an object")
        .retain(|key, _| RESULTS.split(' ').any(|result| result == key));
    answer
}

/// Whether the vector catches the mistake, and as a failure or as a habit.
fn verdict(vector: &Vector, made: Made) -> Option<bool> {
    let reply = results(vector, made);
    compare(vector.case.kind(), &vector.case.answer(Made::Nothing), &reply).difference?;
    Some(vector.case.habit(&reply).is_some())
}

fn is_habit(made: Made) -> bool {
    made.label().is_some_and(|label| HABITS.contains(&label.name))
}

#[test]
fn every_known_mistake_is_caught_by_a_fixed_case_at_any_seed() {
    for (family, seed) in FAMILIES.iter().flat_map(|family| (1..=3).map(move |seed| (family, seed)))
    {
        let mut fixed = family.fixed(Seed::new(seed));
        fixed.sort_by_key(|vector| vector.is_long);
        for made in (family.mistakes)() {
            let mut verdicts = fixed.iter().filter_map(|vector| verdict(vector, made));
            assert!(verdicts.any(|habit| habit == is_habit(made)), "{made:?} at seed {seed}");
        }
    }
}

/// So a planted implementation is wrong by its mistake alone, and a habit never fails.
#[test]
fn without_a_mistake_or_with_only_a_habit_nothing_fails() {
    for (family, other) in FAMILIES.iter().zip(FAMILIES.iter().cycle().skip(1)) {
        // Another filter's mistake takes a case down the path of a wrong one, and changes nothing.
        let harmless = (other.mistakes)()[0];
        let random = (1..=60).map(|index| family.random(Seed::DEFAULT, index));
        let vectors = family.fixed(Seed::DEFAULT).into_iter().chain(random);
        for vector in vectors.filter(|vector| !vector.is_long) {
            assert_eq!(vector.case.answer(harmless), vector.case.answer(Made::Nothing));
            assert_ne!(results(&vector, Made::Nothing), json!({}), "{}", vector.name);
            for made in (family.mistakes)().into_iter().filter(|&made| is_habit(made)) {
                assert_ne!(verdict(&vector, made), Some(false), "{made:?} on {}", vector.name);
            }
        }
    }
}
