//! Asks an implementation the fixed cases and then the random ones, and counts how it did.

use std::collections::BTreeSet;

use filterlab_chain::{Gap, GapKind};
use filterlab_experiment::Seed;
use serde::Serialize;
use serde_json::{Value, json};

use crate::compare::{Comparison, compare, is_set};
use crate::findings::{Exchange, Finding, Findings};
use crate::mistake::Planted;
use crate::reply::{Fault, Implementation, abridged};
use crate::vectors::{Family, Vector};

/// How many unexpected field names are reported. A few are enough to reveal a misspelling.
const IGNORED_FIELDS_KEPT: usize = 10;

/// The user's choices for a run.
#[derive(Clone, Copy, Serialize)]
pub struct Settings {
    pub seed: Seed,
    /// How many random cases follow the fixed ones.
    pub random_cases: u64,
    /// Whether a differing habit is a failure.
    pub strict: bool,
}

/// The result of `conform`.
#[derive(Serialize)]
pub struct Conformance {
    pub filter: &'static str,
    #[serde(flatten)]
    pub settings: Settings,
    #[serde(flatten)]
    pub total: Counts,
    pub kinds: Vec<KindCounts>,
    pub findings: Vec<Finding>,
    /// The known mistakes that would have spoiled no fixed case that passed.
    pub not_ruled_out: Vec<&'static str>,
    /// The first few fields of replies that are neither given nor expected.
    pub ignored_fields: BTreeSet<String>,
    /// The long cases that were given up for lack of time. They count as unanswered.
    pub timed_out: Vec<String>,
    /// Why the implementation broke off the run. The rest is what was found until then.
    pub stopped: Option<String>,
}

/// How the cases of one kind came out.
#[derive(Serialize)]
pub struct KindCounts {
    pub kind: &'static str,
    #[serde(flatten)]
    pub counts: Counts,
    /// The expected fields that some reply gave.
    pub compared: Vec<&'static str>,
}

/// How many cases had each outcome. Those that are made up while shrinking do not count.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
    /// Differences that the specification allows.
    pub habits: u64,
    /// Cases that the implementation said it does not cover.
    pub unsupported: u64,
    /// Replies without any expected field.
    pub unanswered: u64,
}

impl Counts {
    pub fn checked(&self) -> u64 {
        self.passed + self.failed + self.habits
    }

    pub fn cases(&self) -> u64 {
        self.checked() + self.unsupported + self.unanswered
    }
}

/// The implementation broke off the run.
#[derive(Debug, thiserror::Error)]
#[error("{fault}. The case was `{name}`: {case}")]
struct Stopped {
    fault: Fault,
    name: String,
    case: String,
}

/// Asks the implementation every case of a filter. If it breaks off, the result holds what was
/// found until then.
pub fn run(
    family: &Family,
    settings: Settings,
    implementation: &mut dyn Implementation,
) -> Conformance {
    let mut result = Conformance {
        filter: family.name,
        settings,
        total: Counts::default(),
        kinds: Vec::new(),
        findings: Vec::new(),
        not_ruled_out: Vec::new(),
        ignored_fields: BTreeSet::new(),
        timed_out: Vec::new(),
        stopped: None,
    };
    let (mut agreed, mut differed) = (Vec::new(), Vec::new());
    let fixed = family.fixed(settings.seed).into_iter();
    let (long, short): (Vec<_>, Vec<_>) = fixed.partition(|vector| vector.is_long);
    let asked = short.into_iter().try_for_each(|vector| {
        let exchange = ask(implementation, vector)?;
        match result.count(&exchange) {
            Comparison { difference: Some(first), .. } => differed.push((exchange, first.step)),
            Comparison { compared, .. } if compared.is_empty() => {}
            _ => agreed.push(exchange),
        }
        Ok(())
    });
    let mut findings = Findings::new((family.mistakes)(), agreed);
    differed.into_iter().for_each(|(exchange, step)| findings.add(exchange, step));
    let asked = asked.and_then(|()| result.ask_rest(family, long, &mut findings, implementation));
    result.stopped = asked.err().map(|stopped| stopped.to_string());
    result.not_ruled_out = findings.not_ruled_out();
    result.findings = findings.finish();
    result
}

fn ask(implementation: &mut dyn Implementation, vector: Vector) -> Result<Exchange, Stopped> {
    let (question, given) = (vector.question(), vector.case.given().to_string());
    let mut reply = implementation.ask(&question).map_err(|fault| Stopped {
        fault,
        name: format!("{}: {}", vector.case.kind().name, vector.name),
        case: abridged(&given, 300),
    })?;
    // Shrinking must not take what else such a reply holds for an answer.
    if is_set(&reply["unsupported"]) {
        reply = json!({"unsupported": true});
    }
    vector.case.tidy(&mut reply);
    Ok(Exchange { vector, reply, bytes: given.len() })
}

impl Conformance {
    /// The cases that got no answer. One that the implementation calls unsupported got one.
    pub fn gaps(&self) -> impl Iterator<Item = Gap> {
        let unanswered = |what: String, remedy| Gap::new(GapKind::Unanswered, what, remedy);
        let (late, empty) =
            (self.timed_out.len(), self.total.unanswered - self.timed_out.len() as u64);
        let gaps = [
            self.timed_out.first().map(|first| {
                unanswered(
                    format!(
                        "The command was stopped at `{first}` for lack of time. Long cases that \
                         went unchecked: {late}."
                    ),
                    "If it is only slow, raise --timeout.",
                )
            }),
            (empty > 0).then(|| {
                unanswered(
                    format!("Cases in which the reply held no expected field: {empty}."),
                    "Reply {\"unsupported\": true} to a case that the library does not cover.",
                )
            }),
            self.stopped.is_some().then(|| {
                unanswered(
                    "The command broke off, and the other cases were not asked.".into(),
                    "Mend what stopped it, and run again.",
                )
            }),
        ];
        gaps.into_iter().flatten()
    }

    /// The random cases, simpler forms of those that failed, and the long ones.
    fn ask_rest(
        &mut self,
        family: &Family,
        long: Vec<Vector>,
        findings: &mut Findings,
        implementation: &mut dyn Implementation,
    ) -> Result<(), Stopped> {
        for index in 1..=self.settings.random_cases {
            let exchange = ask(implementation, family.random(self.settings.seed, index))?;
            if let Some(first) = self.count(&exchange).difference {
                findings.add(exchange, first.step);
            }
        }
        findings.shrink(|vector| ask(implementation, vector))?;
        // These come last, so that an implementation that is right but slow loses nothing else.
        for vector in long {
            let asked = self.timed_out.is_empty().then(|| ask(implementation, vector.clone()));
            let exchange = match asked {
                None | Some(Err(Stopped { fault: Fault::Timeout(_), .. })) => {
                    self.timed_out.push(vector.name.clone());
                    Exchange { vector, reply: json!({}), bytes: 0 }
                }
                Some(exchange) => exchange?,
            };
            if let Some(first) = self.count(&exchange).difference {
                findings.add(exchange, first.step);
            }
        }
        Ok(())
    }

    fn count(&mut self, exchange: &Exchange) -> Comparison {
        let (kind, reply) = (exchange.case().kind(), &exchange.reply);
        let is_supported = reply["unsupported"] != true;
        let answer = is_supported.then(|| exchange.case().answer(Planted::Nothing));
        let comparison = answer.map(|answer| compare(kind, &answer, reply)).unwrap_or_default();
        let allowed = || !self.settings.strict && exchange.habit().is_some();
        let count: fn(&mut Counts) = match comparison.difference {
            _ if !is_supported => |counts| counts.unsupported += 1,
            _ if comparison.compared.is_empty() => |counts| counts.unanswered += 1,
            None => |counts| counts.passed += 1,
            Some(_) if allowed() => |counts| counts.habits += 1,
            Some(_) => |counts| counts.failed += 1,
        };
        let at = self.kinds.iter().position(|row| row.kind == kind.name).unwrap_or_else(|| {
            let (counts, compared) = Default::default();
            self.kinds.push(KindCounts { kind: kind.name, counts, compared });
            self.kinds.len() - 1
        });
        let row = &mut self.kinds[at];
        count(&mut row.counts);
        count(&mut self.total);
        let seen = |step: &&str| row.compared.contains(step) || comparison.compared.contains(step);
        row.compared = kind.steps.iter().copied().filter(seen).collect();
        self.note_ignored(exchange);
        comparison
    }

    /// A misspelt field would otherwise pass for a check.
    fn note_ignored(&mut self, exchange: &Exchange) {
        let keys = exchange.reply.as_object().into_iter().flatten().map(|(key, _)| key);
        let mut question = None::<Value>;
        for key in keys.filter(|key| !["unsupported", "refused"].contains(&key.as_str())) {
            if self.ignored_fields.len() < IGNORED_FIELDS_KEPT
                && exchange.case().kind().step_of(key).is_none()
                && question.get_or_insert_with(|| exchange.vector.question()).get(key).is_none()
            {
                self.ignored_fields.insert(abridged(key, 40));
            }
        }
    }
}

#[cfg(test)]
mod tests;
