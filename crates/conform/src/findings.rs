//! Gathers disagreements by their cause, and makes each cause's example as small as it can.

use std::rc::Rc;

use filterlab_mistakes::Label;
use serde::Serialize;
use serde_json::Value;

use crate::case::Case;
use crate::compare::{Difference, compare};
use crate::mistake::Planted;
use crate::vectors::Vector;

/// Shrinking one example stops when its cases add up to this many bytes of JSON. We chose it to
/// bound the time that a slow adapter is kept busy.
const SHRINKING_BUDGET: usize = 1 << 20;
/// The least that one case is charged, so that shrinking an example asks at most 512 cases.
const LEAST_COST: usize = 2 << 10;

/// A case and the implementation's reply.
#[derive(Clone)]
pub(crate) struct Exchange {
    pub vector: Vector,
    pub reply: Value,
    /// The length of the case's given fields, as JSON.
    pub bytes: usize,
}

/// Disagreements that look alike, and the smallest of them.
#[derive(Serialize)]
pub struct Finding {
    pub kind: &'static str,
    /// How many cases disagreed in this way.
    pub cases: u64,
    /// Why the specification allows the difference, if it does.
    pub habit: Option<&'static str>,
    /// The case that the example comes from.
    pub name: String,
    /// Whether the example is a simpler form of that case.
    pub shrunk: bool,
    /// The example, as an adapter is given it.
    pub case: Value,
    #[serde(flatten)]
    pub difference: Difference,
    /// Whether `field` was not in the reply, but decoded from its result.
    pub decoded: bool,
    /// The known mistakes that give this reply, and would have spoiled no fixed case of this kind
    /// that passed.
    pub mistakes: Vec<Label>,
}

/// Sorts the replies that disagree into groups, each with one likely cause.
pub(crate) struct Findings {
    mistakes: Vec<Planted>,
    /// Replies that agreed. A mistake that would have spoiled one of them is not the cause.
    witnesses: Vec<Exchange>,
    groups: Vec<Group>,
}

/// A [`Finding`] while cases are still being added to it.
struct Group {
    smallest: Exchange,
    is_shrunk: bool,
    cases: u64,
    /// The step at which its first case differed.
    step: &'static str,
    /// The known mistakes that reproduce all of its replies.
    causes: Vec<Planted>,
}

impl Exchange {
    pub fn case(&self) -> &Rc<dyn Case> {
        &self.vector.case
    }

    pub fn habit(&self) -> Option<&'static str> {
        self.case().habit(&self.reply)
    }

    fn difference(&self, planted: Planted) -> Option<Difference> {
        compare(self.case().kind(), &self.case().answer(planted), &self.reply).difference
    }

    fn reproduced_by(&self, causes: &[Planted]) -> Vec<Planted> {
        causes.iter().copied().filter(|&planted| self.difference(planted).is_none()).collect()
    }

    fn is_like(&self, other: &Self) -> bool {
        self.case().kind().name == other.case().kind().name && self.habit() == other.habit()
    }
}

impl Findings {
    pub fn new(mistakes: Vec<Planted>, witnesses: Vec<Exchange>) -> Self {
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

    fn causes(&self, exchange: &Exchange) -> Vec<Planted> {
        let kind = exchange.case().kind().name;
        let witnesses = self.witnesses.iter().filter(|witness| witness.case().kind().name == kind);
        let causes = exchange.reproduced_by(&self.mistakes);
        witnesses.fold(causes, |causes, witness| witness.reproduced_by(&causes))
    }

    /// The known mistakes that an implementation could make and still give every reply that passed.
    pub fn not_ruled_out(&self) -> Vec<&'static str> {
        let spoils = |&planted: &Planted| {
            self.witnesses.iter().any(|witness| witness.difference(planted).is_some())
        };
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
        let Some(difference) = tried.difference(Planted::Nothing) else { return false };
        tried.is_like(&self.smallest)
            && match &self.causes[..] {
                [] => difference.step == self.step,
                causes => !tried.reproduced_by(causes).is_empty(),
            }
    }
}

impl Finding {
    fn of(example: &Exchange, cases: u64, shrunk: bool, causes: &[Planted]) -> Option<Self> {
        let (case, given) = (example.case(), example.difference(Planted::Nothing)?);
        let place = |step| case.kind().steps.iter().position(|own| *own == step);
        let decoded = case
            .decode(&example.reply)
            .and_then(|steps| {
                compare(case.kind(), &case.answer(Planted::Nothing), &steps).difference
            })
            .filter(|decoded| place(decoded.step) < place(given.step));
        let mut mistakes = Vec::from_iter(causes.iter().filter_map(|planted| planted.label()));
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
