//! One small writer for each output format.

pub mod html;

mod csv;
mod markdown;
mod text;

use std::io::{self, Write};

use crate::document::Spool;

pub use self::csv::{csv, csv_rows};
pub use markdown::markdown;
pub use text::text;

pub fn json(result: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, result)?;
    writeln!(out)
}

/// Each row behind a comma, indented for [`json_with_rows`].
pub fn json_rows(rows: &[impl serde::Serialize], out: &mut dyn Write) -> io::Result<()> {
    rows.iter().try_for_each(|row| {
        write!(out, ",\n    {}", serde_json::to_string_pretty(row)?.replace('\n', "\n    "))
    })
}

/// The result's object, with the rows as its first member.
pub fn json_with_rows(
    key: &str,
    rows: &Spool,
    result: &impl serde::Serialize,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, "{{\n  \"{key}\": [")?;
    rows.read(|rows| rows.skip_until(b',').and_then(|_| io::copy(rows, out)).map(drop))?;
    writeln!(out, "\n  ],{}", serde_json::to_string_pretty(result)?.trim_start_matches('{'))
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::Tally;

    use super::*;
    use crate::document::{Document, Table};

    fn rendered(render: fn(&Document, &mut dyn Write) -> io::Result<()>) -> String {
        let rows = [("=cmd|<b>\n", Tally::new(0, 20)), ("plain", Tally::default())];
        let mut document = Document::default();
        document.table(Table::of("files", "", &rows).column("name", "Name", |row| row.0).rate(
            "fp",
            "Rate",
            |row| row.1.rate(),
        ));
        let mut out = Vec::new();
        render(&document, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn foreign_text_stays_text() {
        assert!(rendered(csv).contains(r"'=cmd|<b>\n,0,0,20,0,0.161"));
        assert!(rendered(markdown).contains(r"| =cmd\|\<b\>\\n | \< 16.1% |"));
        assert!(rendered(text).contains(r"=cmd|<b>\n  < 16.1%"));
    }

    #[test]
    fn details_are_read_last_and_keep_their_place_for_csv() {
        let document = || {
            let table = |name| Table::of(name, "", &[1]).column(name, name, |&row| row);
            let mut document = Document::default();
            document
                .details("each block", |details| _ = details.table(table("blocks")))
                .details("nothing", |_| {})
                .table(table("summary"));
            document
        };
        let written = |render: fn(&Document, &mut dyn Write) -> io::Result<()>, document| {
            let mut out = Vec::new();
            render(&document, &mut out).unwrap();
            String::from_utf8(out).unwrap()
        };
        let summary = "summary\n-------\n      1\n\n";
        assert_eq!(written(text, document()), format!("{summary}blocks\n------\n     1\n"));
        assert_eq!(
            written(text, document().without_details()),
            format!("{summary}`--details` adds each block.\n")
        );
        assert_eq!(written(csv, document()), "blocks\n1\n");
    }

    #[test]
    fn a_missing_rate_keeps_its_five_columns() {
        let csv = rendered(csv);
        assert!(csv.starts_with("name,fp,fp_hits,fp_trials,fp_low,fp_high\n"));
        assert!(csv.ends_with("plain,,,,,\n"));
    }
}
