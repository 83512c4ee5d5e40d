//! Gathers disagreements by their cause, and makes each cause's example as small as it can.

use std::rc::Rc;

use filterlab_mistakes::Label;
use serde::Serialize;
use serde_json::Value;

use crate::case::Case;
use crate::compare::{Difference, compare};
use crate::mistake::Made;
use crate::vectors::Vector;

/// Shrinking one example stops when its cases add up to this many bytes of JSON.
const SHRINKING_BUDGET: usize = 1 << 20;
const LEAST_COST: usize = 2 << 10;

/// A case and the implementation's reply.
#[derive(Clone)]
pub(crate) struct Exchange {
    pub vector: Vector,
    pub reply: Value,
    /// Of the case, as it was sent.
    pub bytes: usize,
}

/// Disagreements that look alike, and the smallest of them.
#[derive(Serialize)]
pub struct Finding {
    pub kind: &'static str,
    pub cases: u64,
    /// Why the specification allows the difference, if it does.
    pub habit: Option<&'static str>,
    /// The case that the example comes from.
    pub name: String,
    pub shrunk: bool,
    pub case: Value,
    #[serde(flatten)]
    pub difference: Difference,
    /// Whether `field` was not in the reply, but decoded from its result.
    pub decoded: bool,
    /// Each gives this reply, and the replies to the fixed cases of this kind that passed.
    pub mistakes: Vec<Label>,
}

pub(crate) struct Findings {
    mistakes: Vec<Made>,
    /// Replies that agreed. A mistake that would have spoiled one of them is not the cause.
    witnesses: Vec<Exchange>,
    groups: Vec<Group>,
}

struct Group {
    smallest: Exchange,
    is_shrunk: bool,
    cases: u64,
    step: &'static str,
    causes: Vec<Made>,
}

impl Exchange {
    pub fn case(&self) -> &Rc<dyn Case> {
        &self.vector.case
    }

    pub fn habit(&self) -> Option<&'static str> {
        self.case().habit(&self.reply)
    }

    fn difference(&self, made: Made) -> Option<Difference> {
        compare(self.case().kind(), &self.case().answer(made), &self.reply).difference
    }

    fn reproduced_by(&self, causes: &[Made]) -> Vec<Made> {
        causes.iter().copied().filter(|&made| self.difference(made).is_none()).collect()
    }

    fn is_like(&self, other: &Self) -> bool {
        self.case().kind().name == other.case().kind().name && self.habit() == other.habit()
    }
}

impl Findings {
    pub fn new(mistakes: Vec<Made>, witnesses: Vec<Exchange>) -> Self {
        Self { mistakes, witnesses, groups: Vec::new() }
    }

    /// Takes a reply that differs from the answer at `step`.
    pub fn add(&mut self, exchange: Exchange, step: &'static str) {
        let alike =
            || (0..).zip(&self.groups).filter(|(_, group)| group.smallest.is_like(&exchange));
        let shared = alike()
            .map(|(at, group)| (Some(at), exchange.reproduced_by(&group.causes)))
            .find(|(_, causes)| !causes.is_empty());
        let (at, causes): (Option<usize>, _) = shared.unwrap_or_else(|| {
            let causes = self.causes(&exchange);
            let unexplained =
                alike().find(|(_, group)| group.causes.is_empty() && group.step == step);
            (unexplained.filter(|_| causes.is_empty()).map(|(at, _)| at), causes)
        });
        match at.map(|at| &mut self.groups[at]) {
            None => self.groups.push(Group {
                smallest: exchange,
                is_shrunk: false,
                cases: 1,
                step,
                causes,
            }),
            Some(group) => {
                (group.cases, group.causes) = (group.cases + 1, causes);
                if exchange.bytes < group.smallest.bytes {
                    group.smallest = exchange;
                }
            }
        }
    }

    fn causes(&self, exchange: &Exchange) -> Vec<Made> {
        let kind = exchange.case().kind().name;
        let witnesses = self.witnesses.iter().filter(|witness| witness.case().kind().name == kind);
        let causes = exchange.reproduced_by(&self.mistakes);
        witnesses.fold(causes, |causes, witness| witness.reproduced_by(&causes))
    }

    pub fn not_ruled_out(&self) -> Vec<&'static str> {
        let spoils =
            |&made: &Made| self.witnesses.iter().any(|witness| witness.difference(made).is_some());
        let forms = self.mistakes.chunk_by(|one, next| one.label() == next.label());
        let open = forms.filter(|forms| !forms.iter().any(spoils));
        open.filter_map(|forms| Some(forms[0].label()?.name)).collect()
    }

    pub fn shrink<E>(
        &mut self,
        mut ask: impl FnMut(Vector) -> Result<Exchange, E>,
    ) -> Result<(), E> {
        self.groups.iter_mut().try_for_each(|group| group.shrink(&mut ask))
    }

    /// Failures before habits, and the smallest first.
    pub fn finish(self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for group in &self.groups {
            let example = &group.smallest;
            let causes = match &group.causes[..] {
                // With less in it, a case may be left with one mistake where it had several.
                [] => self.causes(example),
                causes => example.reproduced_by(causes),
            };
            let finding = Finding::of(example, group.cases, group.is_shrunk, &causes);
            findings.extend(finding.map(|finding| (example.bytes, finding)));
        }
        findings.sort_by_key(|(bytes, finding)| (finding.habit.is_some(), *bytes));
        findings.into_iter().map(|(_, finding)| finding).collect()
    }
}

impl Group {
    /// Moves to smaller cases for as long as one fails in the same way.
    fn shrink<E>(&mut self, ask: &mut impl FnMut(Vector) -> Result<Exchange, E>) -> Result<(), E> {
        let mut spent = 0;
        'smaller: loop {
            let from = self.smallest.vector.clone();
            for case in from.case.smaller() {
                if spent >= SHRINKING_BUDGET {
                    break;
                }
                let tried = ask(Vector { case, ..from.clone() })?;
                spent += tried.bytes.max(LEAST_COST);
                if self.is_shown_by(&tried) {
                    (self.smallest, self.is_shrunk) = (tried, true);
                    continue 'smaller;
                }
            }
            return Ok(());
        }
    }

    fn is_shown_by(&self, tried: &Exchange) -> bool {
        let Some(difference) = tried.difference(Made::Nothing) else { return false };
        tried.is_like(&self.smallest)
            && match &self.causes[..] {
                [] => difference.step == self.step,
                causes => !tried.reproduced_by(causes).is_empty(),
            }
    }
}

impl Finding {
    fn of(example: &Exchange, cases: u64, shrunk: bool, causes: &[Made]) -> Option<Self> {
        let (case, given) = (example.case(), example.difference(Made::Nothing)?);
        let place = |step| case.kind().steps.iter().position(|own| *own == step);
        let decoded = case
            .decode(&example.reply)
            .and_then(|steps| compare(case.kind(), &case.answer(Made::Nothing), &steps).difference)
            .filter(|decoded| place(decoded.step) < place(given.step));
        let mut mistakes = Vec::from_iter(causes.iter().filter_map(|made| made.label()));
        mistakes.dedup();
        let mut question = example.vector.question();
        if let Some(fields) = question.as_object_mut() {
            fields.retain(|key, _| key != "name" && key != "catches");
        }
        Some(Self {
            kind: case.kind().name,
            cases,
            habit: example.habit(),
            name: example.vector.name.clone(),
            shrunk,
            case: question,
            decoded: decoded.is_some(),
            difference: decoded.unwrap_or(given),
            mistakes,
        })
    }
}
