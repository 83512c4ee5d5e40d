//! Takes a result's rows as they come, in memory that does not grow with their number.
//!
//! The rows that a page shows are kept. Where the request is for all of them, the rest are written
//! at once to a temporary file, and from there to the output when the run has succeeded. So a run
//! that fails, or finds its input out of order and begins again, has printed nothing.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use filterlab_chain::Gap;
use filterlab_experiment::Rows;
use serde::Serialize;

use crate::document::{Document, Spool, Table};
use crate::request::{Format, Output, Request};
use crate::{Error, render};

const BATCH: usize = 64;
/// Notable rows that are kept of each rank.
pub(crate) const NOTABLE: usize = 40;

/// A row of a result that may have any number.
pub trait Listed: Serialize + Send + Sized {
    /// The list's key in JSON.
    const KEY: &str = "blocks";

    /// The same tables for any rows. CSV holds the first unless another is named.
    fn tables(rows: &[Self]) -> Vec<Table>;

    /// Whether sentences may want the row itself. The lowest ranks come first.
    fn rank(&self) -> Option<u8> {
        None
    }
}

/// As [`crate::Present`], for a result whose rows went to a listing.
pub trait PresentRows: Serialize {
    type Row: Listed;

    fn document(&self, rows: &Listing<Self::Row>) -> Document;
}

/// The rows of a result so far: a page of them in memory, and the rest in a spool if they are
/// wanted.
pub struct Listing<Row> {
    request: Request,
    count: u64,
    batch: Vec<Row>,
    tables: Vec<Table>,
    notable: BTreeMap<u8, Vec<Row>>,
    spool: Arc<Spool>,
    failure: Option<io::Error>,
}

impl<Row: Listed> Listing<Row> {
    pub fn new(request: Request) -> Self {
        let (tables, notable, spool) = (Row::tables(&[]), BTreeMap::new(), Arc::default());
        Self { request, count: 0, batch: Vec::new(), tables, notable, spool, failure: None }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// The first few rows of each rank.
    pub fn notable(&mut self) -> impl Iterator<Item = &Row> {
        self.flush();
        self.kept()
    }

    pub(crate) fn kept(&self) -> impl Iterator<Item = &Row> {
        self.notable.values().flatten()
    }

    /// One of [`Listed::tables`], by position, with every row.
    pub(crate) fn table(&self, at: usize) -> Table {
        self.tables[at].clone()
    }

    /// `incomplete` replaces the request's, which was made before the run.
    pub fn output<'a>(
        mut self,
        result: &'a impl PresentRows<Row = Row>,
        incomplete: Option<Vec<Gap>>,
    ) -> Result<Output<'a>, Error> {
        self.request.incomplete = incomplete;
        self.flush();
        self.failure.take().map_or(Ok(()), |failure| Err(Error::Spool(failure)))?;
        let (rows, accounted) = (self.spool.clone(), self.request.accounted(result));
        let json: Output =
            Box::new(move |out| render::json_with_rows(Row::KEY, &rows, &accounted, out));
        self.request.either(json, || result.document(&self))
    }

    fn flush(&mut self) {
        let batch = std::mem::take(&mut self.batch);
        self.failure = self.failure.take().or_else(|| self.write(&batch).err());
        for row in batch {
            match row.rank().map(|rank| self.notable.entry(rank).or_default()) {
                Some(kept) if kept.len() < NOTABLE => kept.push(row),
                _ => {}
            }
        }
    }

    fn write(&mut self, batch: &[Row]) -> io::Result<()> {
        match self.request.format {
            Format::Json => self.spool.append(|out| render::json_rows(batch, out)),
            _ => extend_tables(&mut self.tables, Row::tables(batch), &self.request, &self.spool),
        }
    }
}

/// Adds rows to each table. Beyond its first page, those of the table that was asked for go to the
/// spool, and the others are only counted.
fn extend_tables(
    tables: &mut [Table],
    more: Vec<Table>,
    Request { format, table: named, .. }: &Request,
    spool: &Arc<Spool>,
) -> io::Result<()> {
    for (at, (table, more)) in tables.iter_mut().zip(more).enumerate() {
        let Some(more) = table.take_first_rows(more) else { continue };
        if named.as_ref().map_or(*format == Format::Csv && at == 0, |name| name == table.name) {
            table.spool.get_or_insert_with(|| spool.clone()).append(|out| match format {
                Format::Csv => render::csv_rows(&more, out),
                _ => more.spool_rows(out),
            })?;
        }
    }
    Ok(())
}

impl<Row: Listed> Rows<Row> for Listing<Row> {
    fn push(&mut self, row: Row) {
        self.count += 1;
        self.batch.push(row);
        if self.batch.len() == BATCH {
            self.flush();
        }
    }

    fn clear(&mut self) {
        *self = Self::new(self.request.clone());
    }
}
