//! How the comparison of an export's columns and values reads.

use filterlab_check::ethereum::verify::{
    Alteration, ColumnVerdict, ExportSummary, Obstacle, RowId, Verification, WrongValue,
};

use crate::document::{Document, Table};
use crate::words::{count, counted};

/// A sentence names this many columns, which we chose to cover any usual table. `--table columns`
/// has them all.
const COLUMNS_NAMED: usize = 40;

/// The opening sentence, if the receipts contradict any decoded row.
pub(super) fn contradiction(result: &Verification) -> Option<String> {
    let export = result.export.as_ref().filter(|export| export.rows.wrong > 0)?;
    let all = counted(export.decoded_rows, "decoded row");
    Some(match result.filter_misses_export() {
        true => format!(
            "Failed: the export has {all}, and these blocks have no log of the event. Check \
             --address and --event first."
        ),
        false => format!("Failed: the receipts contradict {} of {all}.", count(export.rows.wrong)),
    })
}

/// The opening sentence of a run that found no fault, if the export has decoded rows.
pub(super) fn confirmation(result: &Verification) -> Option<String> {
    let export = result.export.as_ref().filter(|export| export.decoded_rows > 0)?;
    let (right, all) = (export.rows.right, counted(export.decoded_rows, "decoded row"));
    if right < export.decoded_rows {
        return Some(format!("Not proved: {} of {all} could be compared in full.", count(right)));
    }
    let decoded = |column: &ColumnVerdict| column.compared && !column.arguments.is_empty();
    Some(format!("The receipts confirm {} in {all}.", headings(export, decoded)))
}

fn headings(export: &ExportSummary, wanted: impl Fn(&ColumnVerdict) -> bool) -> String {
    let chosen = export.columns.iter().filter(|column| wanted(column));
    names(&Vec::from_iter(chosen.map(|column| column.heading.clone())))
}

fn names(all: &[String]) -> String {
    let quoted = Vec::from_iter(all.iter().take(COLUMNS_NAMED).map(|name| format!("`{name}`")));
    match &quoted[..] {
        [] => "none".into(),
        [only] => only.clone(),
        _ if all.len() > quoted.len() => format!("{} and others", quoted.join(", ")),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

/// The columns that were not compared, for the list of what was not proved.
pub(super) fn uncompared(export: &ExportSummary) -> Option<String> {
    let any = export.columns.iter().any(|column| !column.compared);
    any.then(|| {
        format!("that the values in {} are right", headings(export, |column| !column.compared))
    })
}

pub(super) fn add_columns(
    document: &mut Document,
    export: &ExportSummary,
    has_second_source: bool,
) {
    let measure = if has_second_source { "receipts or the second source" } else { "receipts" };
    let mut text = format!(
        "Columns compared with the {measure}: {}. Columns not compared: {}.",
        headings(export, |column| column.compared),
        headings(export, |column| !column.compared),
    );
    if let Some(first) = export.arguments_without_column.first() {
        text += &format!(
            " No column holds the event's {}; if one does, name it as in --column {first}=HEADING.",
            names(&export.arguments_without_column)
        );
    } else if export.may_hide_an_argument() {
        text += " To compare decoded values, give --event the whole declaration, with `indexed` \
            and the arguments' names, or an ABI file.";
    }
    document.paragraph(text).table(
        Table::of("columns", "", &export.columns)
            .column("heading", "Column", |column| &*column.heading)
            .column("compared", "Compared", |column| column.compared)
            .column("arguments", "Arguments", |column| column.arguments.join(" "))
            .showing(0),
    );
}

pub(super) fn row(row: &RowId) -> String {
    let place = row.line.map(|line| format!(", line {line}"));
    let place = place.or(row.row.map(|row| format!(", row {row}"))).unwrap_or_default();
    let log = row.log.log_index.map(|index| format!(" (log {index})")).unwrap_or_default();
    format!("{}{place}{log}", row.file)
}

pub(super) fn wrong_value(wrong: &WrongValue) -> String {
    let WrongValue { column, exported, expected, .. } = wrong;
    let rounded = "as a spreadsheet or a 64-bit float rounds it. Export the number as text";
    let cause = match wrong.alteration {
        Alteration::Unknown | Alteration::Empty => String::new(),
        Alteration::Rounded => format!(" That is the log's value rounded, {rounded}."),
        Alteration::Scaled { decimals } => format!(
            " That is the log's value scaled by {decimals} decimals, as a token's amount is shown. \
             Export the whole number that the log holds."
        ),
        Alteration::ScaledAndRounded { decimals } => format!(
            " That is the log's value scaled by {decimals} decimals, as a token's amount is shown, \
             and then rounded. Export the whole number that the log holds, as text."
        ),
    };
    let exported = if exported.is_empty() { "empty" } else { exported };
    format!("{}: `{column}` is {exported}, and the log has {expected}.{cause}", row(&wrong.row))
}

pub(super) fn obstacle(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::OtherLayout { indexed_arguments } => format!(
            "Its log has {}, and does not fit the declaration in --event. Check which arguments \
             are marked `indexed`.",
            counted(*indexed_arguments, "indexed argument")
        ),
        Obstacle::NoSuchArgument { column } => format!(
            "It has a value in `{column}`, and its log's event has no such argument. Name the \
             argument with --column."
        ),
        Obstacle::BlankField { column } => format!("Its `{column}` is empty."),
        Obstacle::UnnamedMembers { column } => format!(
            "Its `{column}` names the members of a tuple. Name them in --event too, or give the ABI."
        ),
    }
}
