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

/// The lines that end a result, if the run has gaps.
pub(crate) fn closing_lines(gaps: &[Gap]) -> Document {
    let mut document = Document::default();
    if !gaps.is_empty() {
        document.paragraph("This result is incomplete.").list(gap_points(gaps));
    }
    document
}
