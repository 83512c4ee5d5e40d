//! What has been proposed in place of each filter. Each panel opens with its answer and a chart.

mod filters;
mod indexes;
mod traffic;

use super::{FALSE_POSITIVE, INTERVAL};
use crate::view::View;

pub const VIEW: View = View {
    path: "/successors",
    tab: "Successors",
    question: "What should replace these filters?",
    lead: "logsBloom is often too full to rule much out, and BIP158's filters are large. Here each \
        proposed replacement is built from the same blocks, to see what a client would download with it.",
    uses_blocks: true,
    terms: &[
        ("Golomb-coded set", "BIP158's kind of filter: sorted hashes, stored as their gaps."),
        ("Binary fuse filter", "A filter that is built once, and answers from three of its slots."),
        ("Filter maps", "geth's index of logs, in which a search reads only its own item's rows."),
        ("Index tables", "EIP-8304's sorted lists of every address and topic, which never err."),
        ("EIP-7708", "A proposal that every transfer of ETH leave a log."),
        ("Range filter", "One filter of many consecutive blocks, which is tested before theirs."),
        FALSE_POSITIVE,
        INTERVAL,
    ],
    panels: &[indexes::PANEL, traffic::PANEL, filters::PANEL],
};
