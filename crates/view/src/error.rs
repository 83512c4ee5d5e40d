//! Why a result cannot be shown.

use std::io;

use plotters::drawing::DrawingAreaErrorKind;

/// Why a result could not be written as it was asked for.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("--table: this result has no table `{name}`; it has {names}")]
    NoSuchTable { name: String, names: String },
    #[error("cannot keep the rows in a temporary file (TMPDIR chooses the folder): {0}")]
    Spool(io::Error),
    #[error("cannot draw a chart: {0}")]
    Chart(#[from] DrawingAreaErrorKind<io::Error>),
}
