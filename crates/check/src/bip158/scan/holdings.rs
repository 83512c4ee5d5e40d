//! What the wallet holds, and whether the scan saw enough to call that its balance.

use bitcoin::BlockHash;
use bitcoin::constants::COINBASE_MATURITY;
use filterlab_chain::bitcoin::Watchlist;
use filterlab_chain::{BlockSet, Gap, GapKind};
use serde::Serialize;

use super::ledger::{Coin, Transaction, total};
use super::totals::Totals;
use super::{RangeEnding, Scanned, WatchedRange};

/// The wallet's coins and transactions, and its balance if the scan can vouch for one.
#[derive(Debug, Serialize)]
pub struct Holdings {
    /// The sum of `coins`. `None` for the reason that `no_balance` gives.
    pub balance_sats: Option<u64>,
    /// The sum of `immature_coins`, given only with a balance.
    pub immature_sats: Option<u64>,
    pub no_balance: Option<NoBalance>,
    /// The highest block that was scanned, at which the coins are unspent.
    pub last_block: Option<LastBlock>,
    /// The height before which, by the user's word, the wallet was never paid.
    pub birthday: Option<u64>,
    /// In the chain's order. This and the two lists of coins are `None` if filters matched and no
    /// block was at hand.
    pub transactions: Option<Vec<Transaction>>,
    /// The outputs that pay the wallet and were not seen to be spent, apart from `immature_coins`.
    pub coins: Option<Vec<Coin>>,
    /// Mining rewards that a node's wallet does not count yet, having 100 confirmations or fewer.
    pub immature_coins: Option<Vec<Coin>>,
}

/// The highest block that a scan covered.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct LastBlock {
    pub height: u64,
    pub hash: BlockHash,
}

/// Why the coins that were found may not be the wallet's balance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NoBalance {
    /// A matching block is not at hand.
    BlocksAbsent,
    /// Nothing shows that the blocks and filters are those of one chain, and at which heights.
    Unplaced,
    /// The wallet may have been paid before the first block.
    StartsLate,
    /// Heights between the first and the last were not scanned.
    Holes,
    /// The chain goes on after the last block.
    EndsEarly,
    /// No gap limit was followed, and a branch is in use near the end of its range.
    ShortRange,
    /// A branch that the wallet's file implies, such as that of its change, was not watched.
    BranchLeftOut,
    /// A filter was shown to be wrong, so others may have hidden blocks.
    WrongFilter,
    /// The run's account has a gap.
    Incomplete,
}

impl Holdings {
    /// `tip` is the chain's last height, if anything tells it.
    pub(super) fn of(
        totals: Totals,
        scan: &Scanned,
        birthday: Option<u64>,
        tip: Option<u64>,
    ) -> Self {
        let last = totals.last_block.map(|block| block.height);
        let ends_early = tip.zip(last).is_some_and(|(tip, last)| last < tip);
        let reasons = [
            (!scan.is_sound(), NoBalance::WrongFilter),
            (ends_early, NoBalance::EndsEarly),
            (scan.watched.iter().any(is_cut_short), NoBalance::ShortRange),
        ];
        let reason = reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason));
        let no_balance = totals.shortfall(birthday).or(reason);
        let is_immature = |coin: &Coin| {
            let age = last.zip(coin.height).map(|(last, height)| last.saturating_sub(height));
            coin.coinbase && age.is_some_and(|age| age < COINBASE_MATURITY.into())
        };
        let (immature, coins): (Vec<_>, _) =
            totals.ledger.coins().into_iter().partition(is_immature);
        let can_tell = scan.blocks_at_hand > 0 || !totals.lacks_a_block;
        Self {
            balance_sats: no_balance.is_none().then(|| total(&coins)),
            immature_sats: no_balance.is_none().then(|| total(&immature)),
            no_balance,
            last_block: totals.last_block,
            birthday,
            transactions: can_tell.then_some(totals.ledger.transactions),
            coins: can_tell.then_some(coins),
            immature_coins: can_tell.then_some(immature),
        }
    }

    /// Takes the balance back, for a reason that the scan itself could not know.
    pub fn withhold(&mut self, reason: NoBalance) {
        self.no_balance.get_or_insert(reason);
        (self.balance_sats, self.immature_sats) = (None, None);
    }
}

/// Whether a range that was not allowed to grow is in use within the usual gap limit of its end.
fn is_cut_short(range: &WatchedRange) -> bool {
    let is_near_end = |index| range.last_index - index < Watchlist::USUAL_GAP_LIMIT;
    range.ended == RangeEnding::Fixed && range.last_matched.is_some_and(is_near_end)
}

impl Totals {
    /// Why the pass may have missed a block of the wallet's. `None` if it saw them all, from the
    /// wallet's birth to the last height.
    pub(super) fn shortfall(&self, birthday: Option<u64>) -> Option<NoBalance> {
        let heights = &self.heights_filled;
        let Some(span) = heights.span() else { return Some(NoBalance::Unplaced) };
        // The genesis block pays nobody, so a scan may start after it.
        if span.first() > birthday.unwrap_or(0).max(1) {
            Some(NoBalance::StartsLate)
        } else if self.has_unplaced {
            Some(NoBalance::Unplaced)
        } else if !heights.missing_from(span).is_empty() {
            Some(NoBalance::Holes)
        } else {
            self.lacks_a_block.then_some(NoBalance::BlocksAbsent)
        }
    }

    /// What the wallet's own transactions show to be missing or in doubt.
    pub(super) fn ledger_gaps(&self, birthday: Option<u64>) -> impl Iterator<Item = Gap> {
        let mut in_rivals = BlockSet::default();
        for height in self.ledger.transactions.iter().filter_map(|tx| tx.height) {
            in_rivals.add_if(self.contested.contains(height), Some(height));
        }
        let rivals = Gap::of_blocks(
            GapKind::InDoubt,
            &in_rivals,
            |blocks| {
                format!(
                    "The wallet has transactions in {blocks}, and the input holds another block of \
                     the same height. A reorg undid one of the two."
                )
            },
            "Give the chain's --headers, or take out the block that was undone.",
        );
        let remedy = match birthday {
            Some(_) => "The wallet is older than its --birthday. Give an earlier one, or none.",
            None => "A filter may have hidden the payment, which `bip158 verify` would show.",
        };
        let unexplained = Gap::of_blocks(
            GapKind::MissingBlocks,
            &self.ledger.unexplained,
            |blocks| format!("In {blocks}, the wallet spends a coin that it was not seen to get."),
            remedy,
        );
        // A scan that admits to having missed blocks is expected to meet such spends.
        rivals.into_iter().chain(unexplained.filter(|_| self.shortfall(birthday).is_none()))
    }
}
