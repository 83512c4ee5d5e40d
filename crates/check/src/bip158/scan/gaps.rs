//! Each reason why a scan may have missed something of the wallet's.

use filterlab_chain::{BlockSet, Gap, GapKind};

use super::{RangeEnding, Scanned};
use crate::bip158::ChainInput;

const VERBOSITY_3: &str =
    "`bitcoin-cli getblock HASH 3` supplies the spent scripts; scan again with that.";

impl Scanned {
    /// The gap for heights that were asked for and not scanned.
    pub(in crate::bip158) fn missing_heights(&self, chain: ChainInput) -> Option<Gap> {
        let gap = Gap::of_missing(&chain.missing(&self.heights_filled))?;
        Some(match self.filters_without_height {
            0 => gap,
            _ => Gap {
                remedy: format!(
                    "Some filters have no height, which --headers gives. {}",
                    gap.remedy
                ),
                ..gap
            },
        })
    }

    /// The gap for heights that were not scanned, for work that needs every one from its first to
    /// its last, whether or not they were asked for.
    pub(in crate::bip158) fn missing_from_span(&self, chain: ChainInput) -> Option<Gap> {
        let range = chain.asked(&self.heights_filled).or(self.heights_filled.span());
        self.missing_heights(ChainInput { range, ..chain })
    }

    /// The gaps that could hide a transaction even though every height was scanned.
    pub(in crate::bip158) fn wallet_gaps(&self) -> impl Iterator<Item = Gap> {
        let mut disputed = BlockSet::default();
        self.disputed.iter().for_each(|row| disputed.add(row.height));
        let gaps = [
            self.other_network.then(|| {
                Gap::new(
                    GapKind::OtherNetwork,
                    "The wallet is of another network than the input, so its own chain was not scanned.",
                    "Give the blocks or filters of the wallet's network.",
                )
            }),
            Gap::of_blocks(
                GapKind::UnresolvedSpend,
                &self.approximate,
                |blocks| {
                    format!(
                        "A spend from the wallet could be missed in {blocks}, where spent scripts \
                         are unknown or only derived."
                    )
                },
                VERBOSITY_3,
            ),
            Gap::of_blocks(
                GapKind::UnresolvedSpend,
                &disputed,
                |blocks| {
                    format!(
                        "In {blocks}, a spend is derived as the wallet's and the saved filter lacks \
                         it. Either may be wrong."
                    )
                },
                VERBOSITY_3,
            ),
            self.links.gap(),
            Gap::of_blocks(
                GapKind::InDoubt,
                &self.empty,
                |blocks| {
                    format!(
                        "The saved filter is empty for {blocks}, though nearly every block has at \
                         least its coinbase's output in its filter."
                    )
                },
                "Fetch the filter again, or give the block beside it.",
            ),
            (self.reversed_hashes > 0).then(|| {
                Gap::new(
                    GapKind::InDoubt,
                    format!(
                        "The block hash of {} of the saved filters ends in zeros, so its bytes may \
                         be reversed, and then the filter matches only by chance.",
                        self.reversed_hashes
                    ),
                    "Give each hash as nodes display it.",
                )
            }),
        ];
        gaps.into_iter().flatten().chain(self.open_ranges())
    }

    /// A gap for each branch that may be in use past its last watched address.
    fn open_ranges(&self) -> impl Iterator<Item = Gap> {
        (1..).zip(&self.watched).filter_map(|(number, range)| {
            let (why, remedy) = match range.ended {
                RangeEnding::Undecided => (
                    "Addresses near there match, but no more often than chance gives over so many \
                     filters.",
                    "Run `bip158 scan` with --rpc-url, which fetches the matching blocks, or give \
                     them beside the filters.",
                ),
                RangeEnding::Limit => (
                    "It is in use near there, and stopped at the limit on a wallet's scripts.",
                    "Scan this branch alone.",
                ),
                RangeEnding::Fixed if range.last_matched == Some(range.last_index) => (
                    "That last address matched, and the gap limit is off.",
                    "Raise --derive, or let the scan follow the gap limit.",
                ),
                RangeEnding::Fixed | RangeEnding::Gap => return None,
            };
            let last = range.last_index;
            let what = format!("Branch #{number} may be in use past index {last}. {why}");
            Some(Gap::new(GapKind::UndecidedRange, what, remedy))
        })
    }
}
