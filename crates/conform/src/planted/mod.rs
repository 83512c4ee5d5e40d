//! The strength of the fixed cases: an implementation with any known mistake is caught by them,
//! even if it shows nothing but its results.

mod library;

use filterlab_experiment::Seed;
use serde_json::{Value, json};

use crate::FAMILIES;
use crate::compare::compare;
use crate::mistake::Planted;
use crate::vectors::{Family, Vector};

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

fn results(vector: &Vector, planted: Planted) -> Value {
    let mut answer = vector.case.answer(planted);
    answer
        .as_object_mut()
        .expect("an object")
        .retain(|key, _| RESULTS.split(' ').any(|result| result == key));
    answer
}

/// How `conform` reports a reply that differs from the answer.
#[derive(Debug, PartialEq)]
enum Caught {
    AsFailure,
    AsHabit,
}

/// `None` if the mistake does not change this vector's results.
fn verdict(vector: &Vector, planted: Planted) -> Option<Caught> {
    let reply = results(vector, planted);
    compare(vector.case.kind(), &vector.case.answer(Planted::Nothing), &reply).difference?;
    Some(vector.case.habit(&reply).map_or(Caught::AsFailure, |_| Caught::AsHabit))
}

fn is_habit(planted: Planted) -> bool {
    planted.label().is_some_and(|label| HABITS.contains(&label.name))
}

#[test]
fn every_known_mistake_is_caught_by_a_fixed_case_at_any_seed() {
    for (family, seed) in FAMILIES.iter().flat_map(|family| (1..=3).map(move |seed| (family, seed)))
    {
        let mut fixed = family.fixed(Seed::new(seed));
        fixed.sort_by_key(|vector| vector.is_long);
        for planted in (family.mistakes)() {
            let mut verdicts = fixed.iter().filter_map(|vector| verdict(vector, planted));
            let wanted = if is_habit(planted) { Caught::AsHabit } else { Caught::AsFailure };
            assert!(verdicts.any(|caught| caught == wanted), "{planted:?} at seed {seed}");
        }
    }
}

/// The fixed cases that are not long, and some random ones.
fn quick_cases(family: &Family) -> impl Iterator<Item = Vector> {
    let random = (1..=60).map(|index| family.random(Seed::DEFAULT, index));
    family.fixed(Seed::DEFAULT).into_iter().chain(random).filter(|vector| !vector.is_long)
}

/// A case computes its answer step by step, so that it can make a mistake at any step. Those steps
/// must agree with the public crates, or a planted implementation would be wrong in more than its
/// one mistake.
#[test]
fn the_steps_that_make_mistakes_agree_with_the_libraries_when_they_make_none() {
    for (family, other) in FAMILIES.iter().zip(FAMILIES.iter().cycle().skip(1)) {
        // Another filter's mistake sends a case through those steps, and none of them heeds it.
        let harmless = (other.mistakes)()[0];
        let mut compared = 0;
        for vector in quick_cases(family) {
            let Some(expected) = library::reply(family.name, &vector.question()) else { continue };
            let actual = vector.case.answer(harmless);
            for (field, value) in expected.as_object().unwrap() {
                assert_eq!(&actual[field], value, "{}: `{field}` of {}", family.name, vector.name);
                compared += 1;
            }
        }
        assert!(compared > 0, "{}", family.name);
    }
}

#[test]
fn a_habit_alone_never_fails_a_case() {
    for family in FAMILIES {
        let habits = Vec::from_iter((family.mistakes)().into_iter().filter(|&one| is_habit(one)));
        for vector in quick_cases(family) {
            assert_ne!(results(&vector, Planted::Nothing), json!({}), "{}", vector.name);
            for &habit in &habits {
                let caught = verdict(&vector, habit);
                assert_ne!(caught, Some(Caught::AsFailure), "{habit:?} on {}", vector.name);
            }
        }
    }
}
