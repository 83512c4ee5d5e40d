//! How the account of what was not seen reads.

use filterlab_chain::Gap;

use crate::document::Document;
use crate::words;

/// Of each kind of gap. A folder may have thousands of bad files.
const SHOWN: usize = 10;

/// A point for each of the first few gaps of each kind. Takes them by kind.
pub fn gap_points(gaps: &[Gap]) -> Vec<String> {
    let mut points = Vec::new();
    for same in gaps.chunk_by(|a, b| a.kind == b.kind) {
        points.extend(same.iter().take(SHOWN).map(Gap::to_string));
        points.extend((same.len() > SHOWN).then(|| {
            let more = words::count((same.len() - SHOWN) as u64);
            format!("... and {more} more of that kind: `--format json` lists them all.")
        }));
    }
    points
}

/// Qualifies a document's answer if the run has gaps, and lists them at its very end.
pub(crate) fn with_gaps(document: Document, gaps: &[Gap]) -> Document {
    if gaps.is_empty() {
        return document;
    }
    let mut closing = Document::default();
    closing.paragraph("This result is incomplete.").list(gap_points(gaps));
    document
        .qualified("That covers only part of what was asked. The last lines say what is missing.")
        .followed_by(closing)
}
