//! What a result says, apart from how any format writes it.

mod cell;
mod spool;
mod table;

use crate::{Error, words};
pub use cell::Cell;
pub use spool::Spool;
pub use table::{Table, TableBuilder};

/// A result that can be written in every format: JSON from its fields, the rest from its document.
pub trait Present: serde::Serialize {
    fn document(&self) -> Document;
}

/// Sentences and tables, in reading order.
///
/// A document opens with its answer, in one or two plain sentences, and then has the table that
/// supports the answer. All else is added as [details](Self::details).
#[derive(Default)]
pub struct Document {
    pub parts: Vec<Part>,
}

/// One stretch of a document.
pub enum Part {
    /// Wrapped to the page.
    Paragraph(String),
    /// A paragraph on a flag or a command that would show more. `explore` leaves it out.
    Hint(String),
    /// One wrapped line for each point.
    List(Vec<String>),
    /// Kept exactly as it is: hex to copy, a formula, a drawing.
    Verbatim(String),
    Table(Table),
    /// What only `--details` shows. The topic completes the sentence "`--details` adds ...".
    Details {
        topic: String,
        document: Document,
    },
}

impl Document {
    pub fn paragraph(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Part::Paragraph(text.into()))
    }

    /// Adds a paragraph that only a user of the command line can act on.
    pub fn hint(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Part::Hint(text.into()))
    }

    /// An empty list adds nothing.
    pub fn list(&mut self, points: impl IntoIterator<Item = String>) -> &mut Self {
        let points: Vec<String> = points.into_iter().collect();
        if points.is_empty() { self } else { self.push(Part::List(points)) }
    }

    pub fn verbatim(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Part::Verbatim(text.into()))
    }

    pub fn table(&mut self, table: impl Into<Table>) -> &mut Self {
        self.push(Part::Table(table.into()))
    }

    /// Adds what only `--details` shows, after the rest. Its tables keep their place for CSV, which
    /// holds the first one that was added. The topic completes the sentence "`--details` adds ...".
    pub fn details(&mut self, topic: impl Into<String>, add: impl FnOnce(&mut Self)) -> &mut Self {
        let mut document = Self::default();
        add(&mut document);
        self.push(Part::Details { topic: topic.into(), document })
    }

    fn push(&mut self, part: Part) -> &mut Self {
        self.parts.push(part);
        self
    }

    /// The document with a closing line in place of its details, which says what they hold.
    pub fn without_details(mut self) -> Self {
        let topics = self.parts.iter().filter_map(|part| match part {
            Part::Details { topic, document } if !document.shown().is_empty() => Some(topic),
            _ => None,
        });
        let topics = words::listed(topics);
        self.parts.retain(|part| !matches!(part, Part::Details { .. }));
        if !topics.is_empty() {
            self.paragraph(format!("`--details` adds {topics}."));
        }
        self
    }

    /// The document for a page that has controls in place of flags.
    pub fn without_hints(self) -> Self {
        let kept = self.parts.into_iter().filter_map(|part| match part {
            Part::Hint(_) => None,
            Part::Details { topic, document } => {
                Some(Part::Details { topic, document: document.without_hints() })
            }
            part => Some(part),
        });
        Self { parts: kept.collect() }
    }

    /// Whether `--details` would show more of it.
    pub fn has_details(&self) -> bool {
        let adds = |part: &Part| matches!(part, Part::Details { document, .. } if !document.shown().is_empty());
        self.parts.iter().any(adds)
    }

    /// The document with a paragraph directly after its answer.
    pub(crate) fn qualified(mut self, text: &str) -> Self {
        self.parts.insert(self.parts.len().min(1), Part::Paragraph(text.into()));
        self
    }

    /// The document with another after it, and after its details.
    pub(crate) fn followed_by(mut self, ending: Self) -> Self {
        self.push(Part::Details { topic: String::new(), document: ending });
        self
    }

    /// The parts that the reading formats show, in their order.
    pub fn shown(&self) -> Vec<Shown<'_>> {
        let (mut shown, mut details) = (Vec::new(), Vec::new());
        for part in &self.parts {
            match part {
                Part::Paragraph(text) | Part::Hint(text) => shown.push(Shown::Paragraph(text)),
                Part::List(points) => shown.push(Shown::List(points)),
                Part::Verbatim(text) => shown.push(Shown::Verbatim(text)),
                Part::Table(table) => shown.extend(table.is_shown().then_some(Shown::Table(table))),
                Part::Details { document, .. } => details.extend(document.shown()),
            }
        }
        shown.extend(details);
        shown
    }

    /// Every table, shown or not, in the order in which they were added.
    pub fn tables(&self) -> Vec<&Table> {
        let tables = self.parts.iter().flat_map(|part| match part {
            Part::Table(table) => vec![table],
            Part::Details { document, .. } => document.tables(),
            _ => Vec::new(),
        });
        tables.collect()
    }

    /// The table that `--table` names, alone and with every row.
    pub fn only_table(&self, name: &str) -> Result<Self, Error> {
        let mut tables = self.tables();
        tables.retain(|table| table.name != Table::UNNAMED);
        let Some(&table) = tables.iter().find(|table| table.name == name) else {
            let names = Vec::from_iter(tables.iter().map(|table| table.name)).join(", ");
            return Err(Error::NoSuchTable { name: name.into(), names });
        };
        Ok(Self { parts: vec![Part::Table(Table { rows_shown: usize::MAX, ..table.clone() })] })
    }
}

/// A [`Part`] that is to be written out.
pub enum Shown<'a> {
    Paragraph(&'a str),
    List(&'a [String]),
    Verbatim(&'a str),
    Table(&'a Table),
}
