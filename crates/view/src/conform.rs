//! The sentences and tables of a run of `conform`.

use std::fmt::Display;

use filterlab_conform::{Conformance, Difference, Finding, abridged};
use serde_json::Value;

use crate::document::{Document, Present, Table};
use crate::words;

const CASE_SHOWN: usize = 900;
const VALUE_SHOWN: usize = 80;
/// Bytes shown before the first that differs.
const LEAD: usize = 8;

impl Present for Conformance {
    fn document(&self) -> Document {
        let mut document = Document::default();
        document.table(
            Table::of("kinds", "", &self.kinds)
                .column("kind", "Kind", |row| row.kind)
                .column("passed", "Passed", |row| row.counts.passed)
                .column("failed", "Failed", |row| row.counts.failed)
                .column("habits", "Habits", |row| row.counts.habits)
                .column("unsupported", "Unsupported", |row| row.counts.unsupported)
                .column("unanswered", "Unanswered", |row| row.counts.unanswered)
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
                "Ignored in the replies, as their cases do not expect them: {}.",
                quoted(&self.ignored_fields)
            ));
        }
        let is_pass =
            self.total.checked() > 0 && self.total.failed == 0 && self.gaps().next().is_none();
        if is_pass && !self.not_ruled_out.is_empty() {
            document.paragraph(format!(
                "The fixed cases that passed do not rule out {}: {}.",
                words::counted(self.not_ruled_out.len() as u64, "known mistake"),
                quoted(&self.not_ruled_out)
            ));
        }
        document.paragraph(verdict(self));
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
        let opening = if at == 0 { "This reply comes out if" } else { "Or if" };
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

fn verdict(Conformance { total, .. }: &Conformance) -> String {
    let (checked, cases) = (total.checked(), words::counted(total.cases(), "case"));
    if checked == 0 {
        return format!("Nothing was checked, in {cases}.");
    }
    let mut verdict = format!(
        "Checked {} of {cases}: {} passed, {} failed.",
        words::count(checked),
        words::count(total.passed),
        words::count(total.failed)
    );
    if total.habits > 0 {
        let habits = words::count(total.habits);
        verdict += &format!(" {habits} differed only in a habit, which fails under --strict.");
    }
    verdict
}
