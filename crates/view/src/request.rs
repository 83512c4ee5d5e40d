//! The form in which a result is wanted.

use std::io::{self, Write};

use filterlab_chain::Gap;
use serde::Serialize;

use crate::document::{Document, Present};
use crate::{Error, PROGRAM_VERSION, incomplete, render};

/// A way to write a result. `Table` is plain text for a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Table,
    Json,
    Csv,
    Markdown,
}

/// What the user asked to see of a result, and in which format.
#[derive(Clone)]
pub struct Request {
    pub format: Format,
    /// Only this table, with every row.
    pub table: Option<String>,
    /// Whether the reading formats show a document's details too.
    pub details: bool,
    /// What the run did not see, by kind, which closes the result. `None` if it keeps no account.
    pub incomplete: Option<Vec<Gap>>,
}

/// A result as JSON has it.
#[derive(Serialize)]
pub(crate) struct Accounted<'a, T> {
    #[serde(flatten)]
    result: &'a T,
    #[serde(skip_serializing_if = "Option::is_none")]
    incomplete: Option<Vec<Gap>>,
    program_version: &'static str,
}

/// Writes a result. Nothing but the writing can fail any more.
pub type Output<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

impl Request {
    /// Refuses a table that is not among a slow command's `names`, before the work.
    pub fn check_table(&self, names: &[&str]) -> Result<(), Error> {
        match self.table.as_deref().filter(|name| !names.contains(name)) {
            Some(name) => Err(Error::NoSuchTable { name: name.into(), names: names.join(", ") }),
            None => Ok(()),
        }
    }

    pub fn output<'a>(&self, result: &'a impl Present) -> Result<Output<'a>, Error> {
        let accounted = self.accounted(result);
        let json: Output = Box::new(move |out| render::json(&accounted, out));
        self.either(json, || result.document())
    }

    pub(crate) fn accounted<'a, T>(&self, result: &'a T) -> Accounted<'a, T> {
        Accounted { result, incomplete: self.incomplete.clone(), program_version: PROGRAM_VERSION }
    }

    pub(crate) fn either<'a>(
        &self,
        json: Output<'a>,
        document: impl FnOnce() -> Document,
    ) -> Result<Output<'a>, Error> {
        let render = match self.format {
            Format::Json => return Ok(json),
            Format::Table => render::text,
            Format::Csv => render::csv,
            Format::Markdown => render::markdown,
        };
        let document = match (&self.table, self.format) {
            (Some(name), _) => document().only_table(name)?,
            (None, Format::Csv) => document(),
            (None, _) => {
                let read = if self.details { document() } else { document().without_details() };
                incomplete::with_gaps(read, self.incomplete.as_deref().unwrap_or_default())
            }
        };
        Ok(Box::new(move |out| render(&document, out)))
    }
}
