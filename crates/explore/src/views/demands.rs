//! What panels ask of the server: the blocks that they need, and time for their slow answers.

use crate::ask::Settings;
use crate::jobs::Pace;
use crate::sample::Sample;
use crate::view::Panel;

/// Some kind of block, and the panels that can do nothing without one.
struct Need {
    blocks: &'static str,
    is_met: fn(&Sample) -> bool,
    panels: &'static [&'static str],
}

const NEEDS: [Need; 3] = [
    Need {
        blocks: "Ethereum blocks",
        is_met: |sample| !sample.ethereum.blocks.is_empty(),
        panels: &["block"],
    },
    Need {
        blocks: "Ethereum blocks with their logs",
        is_met: |sample| sample.ethereum.blocks.iter().any(|block| block.has_logs()),
        panels: &["indexes", "what-if"],
    },
    Need {
        blocks: "Bitcoin blocks",
        is_met: |sample| !sample.bitcoin.blocks.is_empty(),
        panels: &["attack", "audit", "golomb", "fetches", "users", "filters"],
    },
];

/// An answer that takes seconds or much memory, by its panel and its place there, from 0.
struct Slow {
    panel: &'static str,
    answer: usize,
    /// A switch without which it has nothing to do.
    switch: Option<&'static str>,
}

const SLOW: [Slow; 6] = [
    Slow { panel: "exposure", answer: 1, switch: None },
    Slow { panel: "attack", answer: 0, switch: None },
    Slow { panel: "fetches", answer: 0, switch: None },
    Slow { panel: "users", answer: 0, switch: Some("compare") },
    Slow { panel: "filters", answer: 1, switch: Some("attack") },
    Slow { panel: "calculator", answer: 1, switch: Some("build") },
];

/// What to say in place of a panel whose blocks are missing.
pub fn lack(panel: &Panel, sample: &Sample) -> Option<String> {
    let unmet = NEEDS.iter().find(|need| need.panels.contains(&panel.id) && !(need.is_met)(sample));
    Some(format!(
        "This needs {}, and your files hold none. Start `filterlab explore` with some, or with no \
         path for the built-in blocks.",
        unmet?.blocks
    ))
}

pub fn pace(panel: &Panel, answer: usize, settings: &Settings) -> Pace {
    let is_this = |slow: &Slow| {
        (slow.panel, slow.answer) == (panel.id, answer)
            && slow.switch.is_none_or(|switch| !settings[switch].is_empty())
    };
    if SLOW.iter().any(is_this) { Pace::Slow } else { Pace::Quick }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::views::VIEWS;

    #[test]
    fn every_row_names_an_answer_that_exists() {
        let needy = NEEDS.iter().flat_map(|need| need.panels).map(|&panel| (panel, 0));
        for (id, answer) in needy.chain(SLOW.iter().map(|slow| (slow.panel, slow.answer))) {
            let mut panels = VIEWS.iter().flat_map(|view| view.panels);
            assert!(panels.any(|panel| panel.id == id && answer < panel.answers.len()), "{id}");
        }
    }
}
