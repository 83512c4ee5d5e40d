//! A filter's cases under their names, as `vectors` writes them.

use std::rc::Rc;

use filterlab_experiment::{Generator, Seed};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::case::{Case, merged};
use crate::mistake::Planted;

/// All that `vectors` and `conform` know of one filter.
#[derive(Clone, Copy)]
pub struct Family {
    pub name: &'static str,
    /// The fixed cases that `vectors` writes.
    pub(crate) listed: fn(Seed) -> Vec<Vector>,
    /// Fixed cases that only `conform` asks: those too long to print, and well-formed bytes among
    /// the invalid, so that refusing everything does not pass.
    pub(crate) unlisted: fn(Seed) -> Vec<Vector>,
    /// Makes one random case.
    pub(crate) random: fn(&mut Generator) -> Rc<dyn Case>,
    /// Every known mistake for this filter, in each of its forms.
    pub(crate) mistakes: fn() -> Vec<Planted>,
}

/// The result of `vectors`.
#[derive(Serialize)]
pub struct Vectors {
    pub filter: &'static str,
    pub seed: Seed,
    pub vectors: Vec<Vector>,
}

/// A case with its name and its purpose.
#[derive(Clone)]
pub struct Vector {
    pub name: String,
    /// The mistake that this case is meant to catch, in words.
    pub catches: &'static str,
    pub(crate) case: Rc<dyn Case>,
    /// Whether the case is so large that a right implementation may be too slow for it.
    pub(crate) is_long: bool,
}

pub(crate) fn vector(name: &str, catches: &'static str, case: impl Case + 'static) -> Vector {
    Vector { name: name.into(), catches, case: Rc::new(case), is_long: false }
}

impl Family {
    pub fn vectors(&self, seed: Seed) -> Vectors {
        Vectors { filter: self.name, seed, vectors: (self.listed)(seed) }
    }

    pub(crate) fn fixed(&self, seed: Seed) -> Vec<Vector> {
        [(self.listed)(seed), (self.unlisted)(seed)].concat()
    }

    pub(crate) fn random(&self, seed: Seed, index: u64) -> Vector {
        let case = (self.random)(&mut seed.derive(self.name, index).generator());
        Vector { name: format!("random {index}"), catches: "", case, is_long: false }
    }
}

impl Vector {
    pub(crate) fn long(self) -> Self {
        Self { is_long: true, ..self }
    }

    /// The vector without its expected fields.
    pub(crate) fn question(&self) -> Value {
        let kind = self.case.kind().name;
        merged(json!({"name": self.name, "catches": self.catches, "kind": kind}), self.case.given())
    }
}

/// The labels, the given fields, and then the expected ones in the order of their steps.
impl Serialize for Vector {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const LABELS: [&str; 4] = ["name", "catches", "habit", "kind"];
        let mut answer = self.case.answer(Planted::Nothing);
        if let Some(habit) = self.case.habit(&answer) {
            answer["habit"] = habit.into();
        }
        let whole = merged(self.question(), answer);
        let mut fields = Vec::from_iter(whole.as_object().into_iter().flatten());
        fields.sort_by_key(|(key, _)| {
            let label = LABELS.iter().position(|label| label == key).unwrap_or(LABELS.len());
            (label, self.case.kind().step_of(key))
        });
        serializer.collect_map(fields)
    }
}
