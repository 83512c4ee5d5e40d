//! A named table, built a column at a time from a result's rows.

use std::io::{self, BufRead, Write};
use std::sync::Arc;

use filterlab_experiment::{Mean, Rate};

use super::{Cell, Spool};
use crate::words;

/// Longer tables are cut in the reading formats unless `--table` asks for them.
const ROWS_SHOWN: usize = 60;

/// A table of a document, held column by column.
#[derive(Clone)]
pub struct Table {
    /// What `--table` calls it. Part of the program's interface.
    pub name: &'static str,
    pub title: String,
    pub columns: Vec<Column>,
    pub rows_shown: usize,
    /// Read with one column for each row, which suits a few rows of many values.
    pub transposed: bool,
    /// Rows that follow those in the columns, and their text if it was kept.
    pub(crate) later_rows: usize,
    pub(crate) spool: Option<Arc<Spool>>,
}

/// One column of a table, with a cell for each row that is held.
#[derive(Clone)]
pub struct Column {
    /// The CSV heading. Part of the program's interface.
    pub key: &'static str,
    /// The heading for people. A column without one is in CSV only.
    pub heading: Option<String>,
    /// The endings of the CSV headings that the column spreads over.
    pub suffixes: &'static [&'static str],
    pub cells: Vec<Cell>,
}

impl Column {
    pub fn is_numeric(&self) -> bool {
        !self.cells.iter().any(|cell| matches!(cell.value(), Cell::Text(_) | Cell::Name(_)))
    }
}

impl Table {
    /// The name of a table that only lays out others for reading, which `--table` cannot ask for.
    pub const UNNAMED: &str = "";

    /// Starts a table with a line for each of `rows`. The title may be empty.
    pub fn of<'a, Row>(
        name: &'static str,
        title: impl Into<String>,
        rows: impl IntoIterator<Item = &'a Row>,
    ) -> TableBuilder<'a, Row> {
        let (title, columns) = (title.into(), Vec::new());
        let table = Self {
            name,
            title,
            columns,
            rows_shown: ROWS_SHOWN,
            transposed: false,
            later_rows: 0,
            spool: None,
        };
        TableBuilder { rows: rows.into_iter().collect(), table }
    }

    pub fn row_count(&self) -> usize {
        self.held_rows() + self.later_rows
    }

    pub fn held_rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// Holds the rows of a table like this one, or only counts them and hands them back if it holds
    /// a page already.
    pub(crate) fn take_first_rows(&mut self, more: Self) -> Option<Self> {
        if self.held_rows() >= ROWS_SHOWN {
            self.later_rows += more.held_rows();
            return Some(more);
        }
        self.columns
            .iter_mut()
            .zip(more.columns)
            .for_each(|(own, more)| own.cells.extend(more.cells));
        None
    }

    /// Writes the rows for [`Self::each_later_page`]. No cell displays a tab or a line break.
    pub(crate) fn spool_rows(&self, out: &mut dyn Write) -> io::Result<()> {
        (0..self.held_rows()).try_for_each(|row| {
            let cell =
                |column: &Column| column.heading.as_ref().map(|_| column.cells[row].display());
            let cells: Vec<_> =
                self.columns.iter().map(|column| cell(column).unwrap_or_default()).collect();
            writeln!(out, "{}", cells.join("\t"))
        })
    }

    /// The rows that follow those of [`Self::display`], a few at a time.
    pub(crate) fn each_later_page(
        &self,
        mut page: impl FnMut(&[Vec<String>]) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(spool) = &self.spool else { return Ok(()) };
        let row = |line: io::Result<String>| {
            let cells = line?
                .split('\t')
                .zip(&self.columns)
                .filter(|(_, column)| column.heading.is_some())
                .map(|(cell, _)| cell.into())
                .collect();
            io::Result::Ok(cells)
        };
        spool.read(|text| {
            let mut rows = text.lines().map(row).peekable();
            while rows.peek().is_some() {
                page(&rows.by_ref().take(ROWS_SHOWN).collect::<Result<Vec<_>, _>>()?)?;
            }
            Ok(())
        })
    }

    /// Keeps a column for CSV only, unless it has something to say.
    pub fn with_column_if(mut self, shown: bool, key: &str) -> Self {
        let hidden = self.columns.iter_mut().filter(|column| column.key == key && !shown);
        hidden.for_each(|column| column.heading = None);
        self
    }

    /// Adds a column for CSV only, which has this text in every row.
    pub(crate) fn with_constant(mut self, key: &'static str, text: &str) -> Self {
        let cells = vec![Cell::from(text); self.held_rows()];
        self.columns.push(Column { key, heading: None, suffixes: &[""], cells });
        self
    }

    /// Whether the reading formats show the table at all.
    pub fn is_shown(&self) -> bool {
        self.rows_shown.min(self.row_count()) > 0
    }

    /// The table as people read it, headings first, and which of its columns align right.
    pub fn display(&self) -> (Vec<Vec<String>>, Vec<bool>) {
        let shown = || self.columns.iter().filter(|column| column.heading.is_some());
        let lines: Vec<Vec<String>> = shown()
            .map(|column| {
                let cells = column.cells.iter().take(self.rows_shown).map(Cell::display);
                column.heading.iter().cloned().chain(cells).collect()
            })
            .collect();
        let length = lines.first().map_or(0, Vec::len);
        if self.transposed {
            return (lines, vec![false; length]);
        }
        let rows = (0..length).map(|at| lines.iter().map(|line| line[at].clone()).collect());
        (rows.collect(), shown().map(Column::is_numeric).collect())
    }

    /// Says how to see the rows that [`Self::display`] leaves out.
    pub fn omission(&self) -> Option<String> {
        let omitted = self.row_count().saturating_sub(self.rows_shown) as u64;
        let rows = words::counted(omitted, "more row");
        (omitted > 0).then(|| format!("... and {rows}: `--table {}` shows them all.", self.name))
    }
}

/// A table and the rows that its columns are still being taken from.
pub struct TableBuilder<'a, Row> {
    rows: Vec<&'a Row>,
    table: Table,
}

impl<'a, Row> TableBuilder<'a, Row> {
    /// With an empty heading, the column is in CSV only.
    pub fn column<C: Into<Cell>>(
        self,
        key: &'static str,
        heading: &str,
        cell: impl Fn(&'a Row) -> C,
    ) -> Self {
        self.add(key, heading, &[""], &|row| cell(row).into())
    }

    /// A column of measured rates.
    pub fn rate(
        self,
        key: &'static str,
        heading: &str,
        rate: impl Fn(&Row) -> Option<Rate>,
    ) -> Self {
        self.add(key, heading, &["", "_hits", "_trials", "_low", "_high"], &|row| rate(row).into())
    }

    /// A column of means, each number written by `unit`.
    pub fn mean(
        self,
        key: &'static str,
        heading: &str,
        unit: fn(f64) -> String,
        mean: impl Fn(&Row) -> Option<Mean>,
    ) -> Self {
        let cell = |row: &Row| mean(row).map(|mean| Cell::mean(mean, unit)).into();
        self.add(key, heading, &["", "_samples", "_low", "_high"], &cell)
    }

    /// Shows the last column's rates or means without their intervals, which CSV keeps.
    pub fn brief(mut self) -> Self {
        for cell in self.table.columns.last_mut().into_iter().flat_map(|last| &mut last.cells) {
            let text = match &*cell {
                Cell::Rate(rate) => words::rate(rate),
                Cell::Mean(mean, unit) => unit(mean.mean),
                _ => continue,
            };
            *cell = cell.clone().worded(text);
        }
        self
    }

    /// Changes how the last column's cells read, where there is a text, but not their values in CSV.
    pub fn worded(mut self, text: impl Fn(&'a Row) -> Option<String>) -> Self {
        let cells = self.table.columns.last_mut().into_iter().flat_map(|last| &mut last.cells);
        for (cell, text) in cells.zip(&self.rows).filter_map(|(cell, row)| Some((cell, text(row)?)))
        {
            *cell = cell.clone().worded(text);
        }
        self
    }

    /// Drops the other rows.
    pub fn keeping(mut self, is_kept: impl Fn(&Row) -> bool) -> Self {
        for column in &mut self.table.columns {
            let mut rows = self.rows.iter();
            column.cells.retain(|_| rows.next().is_some_and(|row| is_kept(row)));
        }
        self.rows.retain(|row| is_kept(row));
        self
    }

    pub fn titled(mut self, title: String) -> Self {
        self.table.title = title;
        self
    }

    pub fn transposed(mut self) -> Self {
        self.table.transposed = true;
        self
    }

    /// Shows only the first rows unless `--table` asks; with 0, the table is there only on request.
    pub fn showing(mut self, rows: usize) -> Self {
        self.table.rows_shown = rows;
        self
    }

    fn add(
        mut self,
        key: &'static str,
        heading: &str,
        suffixes: &'static [&'static str],
        cell: &dyn Fn(&'a Row) -> Cell,
    ) -> Self {
        let cells = self.rows.iter().map(|row| cell(row)).collect();
        self.table.columns.push(Column {
            key,
            heading: (!heading.is_empty()).then(|| heading.into()),
            suffixes,
            cells,
        });
        self
    }
}

impl<Row> From<TableBuilder<'_, Row>> for Table {
    fn from(builder: TableBuilder<'_, Row>) -> Self {
        builder.table
    }
}
