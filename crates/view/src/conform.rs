//! The sentences and tables of a run of `conform`.

use std::fmt::Display;

use filterlab_conform::{Conformance, Difference, Finding, abridged};
use serde_json::Value;

use crate::document::{Document, Present, Table};
use crate::words;

/// The most characters that a page shows of a case, and of one value.
const CASE_SHOWN: usize = 900;
const VALUE_SHOWN: usize = 80;
/// Bytes shown before the first that differs.
const LEAD: usize = 8;

impl Present for Conformance {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(verdict(self));
        document.table(
            Table::of("kinds", "", &self.kinds)
                .column("kind", "Kind of case", |row| row.kind)
                .column("passed", "Passed", |row| row.counts.passed)
                .column("failed", "Failed", |row| row.counts.failed)
                .column("habits", if self.total.habits > 0 { "Habits" } else { "" }, |row| {
                    row.counts.habits
                })
                .column("unsupported", "Unsupported", |row| row.counts.unsupported)
                .column(
                    "unanswered",
                    if self.total.unanswered > 0 { "Unanswered" } else { "" },
                    |row| row.counts.unanswered,
                )
                .column("compared", "Fields compared", |row| row.compared.join(" ")),
        );
        for finding in &self.findings {
            document.paragraph(headline(finding, self.settings.strict));
            document.verbatim(example(finding)).list(explanations(finding));
        }
        let names = |finding: &Finding| {
            Vec::from_iter(finding.mistakes.iter().map(|mistake| mistake.name)).join(" ")
        };
        document.table(
            Table::of("findings", "", &self.findings)
                .column("kind", "Kind", |finding| finding.kind)
                .column("cases", "Cases", |finding| finding.cases)
                .column("habit", "Habit", |finding| finding.habit)
                .column("name", "Smallest case", |finding| &*finding.name)
                .column("field", "First difference", |finding| &*finding.difference.field)
                .column("mistakes", "Reproduced by", names)
                .showing(0),
        );
        if !self.ignored_fields.is_empty() {
            document.paragraph(format!(
                "The replies had fields that their cases do not expect, and these were ignored: {}.",
                quoted(&self.ignored_fields)
            ));
        }
        let is_pass =
            self.total.checked() > 0 && self.total.failed == 0 && self.gaps().next().is_none();
        if is_pass && !self.not_ruled_out.is_empty() {
            document.paragraph(format!(
                "These replies do not rule out {}: {}.",
                words::counted(self.not_ruled_out.len() as u64, "known mistake"),
                quoted(&self.not_ruled_out)
            ));
        }
        document
    }
}

fn quoted(names: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(names.into_iter().map(|name| format!("`{name}`"))).join(", ")
}

fn headline(finding: &Finding, strict: bool) -> String {
    let label = match finding.habit {
        None => "FAILED",
        Some(_) if strict => "FAILED, under --strict",
        Some(_) => "HABIT",
    };
    let Finding { kind, name, difference: Difference { field, byte, .. }, .. } = finding;
    let outcome = match (&**field, byte) {
        ("refused", _) if finding.difference.expected == true => "was not refused".into(),
        ("refused", _) => "was refused".into(),
        _ if finding.decoded => format!("first differs in `{field}`, as decoded from the reply"),
        (_, Some(byte)) => format!("first differs at byte {byte} of `{field}`"),
        (_, None) => format!("first differs in `{field}`"),
    };
    format!(
        "{label}: {} of kind `{kind}`. The smallest, {}`{name}`, {outcome}:",
        words::counted(finding.cases, "case"),
        if finding.shrunk { "shrunk from " } else { "" },
    )
}

fn example(finding: &Finding) -> String {
    let Difference { expected, actual, byte, .. } = &finding.difference;
    let skipped = byte.unwrap_or(0).saturating_sub(LEAD) * 2;
    let shown = |value: &Value| match value.as_str().map(|text| text.trim_start_matches("0x")) {
        Some(hex) if skipped > 0 && expected.to_string().len() > VALUE_SHOWN => {
            format!("...{}", abridged(hex.get(skipped..).unwrap_or(hex), VALUE_SHOWN))
        }
        _ if value.is_null() => "nothing".into(),
        _ => abridged(&value.to_string(), VALUE_SHOWN),
    };
    let case = abridged(&finding.case.to_string(), CASE_SHOWN);
    format!("  case      {case}\n  expected  {}\n  actual    {}", shown(expected), shown(actual))
}

fn explanations(finding: &Finding) -> Vec<String> {
    let mut points = Vec::from_iter(finding.mistakes.iter().enumerate().map(|(at, mistake)| {
        let opening =
            if at == 0 { "An implementation gives this reply if" } else { "It also does if" };
        format!("{opening} {}.", mistake.description)
    }));
    if points.is_empty() && finding.difference.field != "refused" {
        points.push("No known mistake gives this reply.".into());
    }
    points.extend(finding.habit.map(|reason| format!("{reason}.")));
    if finding.case.to_string().len() > CASE_SHOWN {
        points.push("`--format json` has the whole case.".into());
    }
    points
}

/// The sentences that open the result.
fn verdict(result: &Conformance) -> String {
    let Conformance { total, settings, .. } = result;
    let checked = words::counted(total.checked(), "case");
    let outcome = match (total.checked(), total.failed) {
        (0, _) => "Nothing was checked, because no reply held an expected field.".into(),
        (_, 0) => format!("The implementation failed none of the {checked} that it answered."),
        (_, failed) => {
            format!(
                "The implementation failed {} of the {checked} that it answered.",
                words::count(failed)
            )
        }
    };
    let cases = |count| (count > 0).then(|| words::counted(count, "case"));
    let sentences = [
        Some(outcome),
        result.stopped.is_some().then(|| "It broke off before the end of the run.".into()),
        cases(total.unanswered).map(|cases| format!("It left {cases} unanswered.")),
        cases(total.habits).map(|cases| {
            format!(
                "In {cases} it differs only by a habit, which the specification allows and \
                 --strict does not."
            )
        }),
        cases(total.unsupported).map(|cases| format!("It replied \"unsupported\" to {cases}.")),
        Some(format!("The cases were generated from seed {}.", settings.seed.value())),
    ];
    Vec::from_iter(sentences.into_iter().flatten()).join(" ")
}
