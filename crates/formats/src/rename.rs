//! What the user says that a table's columns hold.

use std::sync::{Arc, OnceLock};

/// The user's word that a table's column holds a field, or an event's argument.
#[derive(Clone, Debug)]
pub struct Rename {
    pub(crate) ours: String,
    /// Empty to read it from no column.
    pub(crate) heading: String,
    pub(crate) role: Role,
    /// Shared by its clones, and set by the first table that has the column.
    pub(crate) is_found: Arc<OnceLock<()>>,
}

/// What a [`Rename`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Field,
    Argument,
    /// An argument that an event declares, which is in any column that is named for it.
    Declared,
}

impl Rename {
    pub(crate) fn new(ours: &str, heading: &str, role: Role) -> Self {
        Self { ours: ours.into(), heading: heading.into(), role, is_found: Arc::default() }
    }

    /// Its heading, if no table that was opened with it has that column.
    pub fn unfound_heading(&self) -> Option<&str> {
        self.is_found.get().is_none().then_some(&*self.heading).filter(|name| !name.is_empty())
    }

    pub(crate) fn names(&self, heading: &str) -> bool {
        !heading.is_empty() && heading.eq_ignore_ascii_case(&self.heading)
    }
}
