//! How far each branch of a wallet is watched, and when that must be further.
//!
//! A range grows while an address within the gap limit of its end is in use. A block proves use. A
//! match without its block may be a false positive, and over F filters, k unused addresses are
//! expected to draw
//!
//! ```text
//! E(k) = k × F / M
//! ```
//!
//! of those, where 1/M is BIP158's false-positive rate. Such matches are taken for use only if
//! E(gap limit) is at most [`RARE_MATCHES_PER_GAP`], or if the last k addresses have more than
//!
//! ```text
//! 1 + E(k) + STANDARD_DEVIATIONS × √E(k)
//! ```
//!
//! of them, with k either the gap limit or half the range. False matches are close to Poisson, so
//! √E is their standard deviation.

use bitcoin::{Network, Script, ScriptBuf};
use filterlab_bip158::Params;
use filterlab_chain::bitcoin::{Branch, Implied, MAX_SCRIPTS, Watchlist};
use serde::Serialize;

use crate::bip158::{Error, NamedScript};

/// The most false matches that one gap may be expected to hold, if every match is to be taken for
/// use. This is our own choice: chance then extends a range about one time in ten, so the growth
/// soon stops.
const RARE_MATCHES_PER_GAP: f64 = 0.1;
/// By how many standard deviations matches must outnumber chance to show use. This is our own
/// choice, set high because following chance would double a range for nothing.
const STANDARD_DEVIATIONS: f64 = 4.0;

/// Bitcoin Core watches this many addresses past the last that was used, as its `-keypool` sets.
const CORE_LOOKAHEAD: u32 = 1_000;

/// How far a scan looks for a wallet.
#[derive(Clone, Copy, Debug)]
pub struct ScanScope {
    /// How many addresses of each branch it begins with.
    pub derive: u32,
    /// How many unused addresses in a row end a branch. With 0, a range never grows.
    pub gap_limit: u32,
    /// The gap limit for a scan that sees the wallet's whole life, and so can give a balance.
    pub gap_limit_for_balance: u32,
    /// The height before which, by the user's word, the wallet was never paid.
    pub birthday: Option<u64>,
}

impl ScanScope {
    /// Without a `gap_limit`, a balance looks as far as Bitcoin Core would, so as to equal its own.
    /// Other scans keep to the usual limit, since each address draws false matches.
    pub fn new(derive: u32, gap_limit: Option<u32>, birthday: Option<u64>) -> Self {
        Self {
            derive,
            gap_limit: gap_limit.unwrap_or(Watchlist::USUAL_GAP_LIMIT),
            gap_limit_for_balance: gap_limit.unwrap_or(CORE_LOOKAHEAD),
            birthday,
        }
    }

    /// Begins a tenth past the gap, so that a wallet which has used few addresses takes one pass.
    pub(super) fn with_room_to_spare(self) -> Self {
        let gap = self.gap_limit_for_balance;
        Self { derive: self.derive.max(gap.saturating_add(gap / 10)), ..self }
    }
}

/// A script's place in the wallet. Slots are ordered as a scan watches them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// An address of a branch. Both numbers count from 0.
    Derived { branch: usize, index: u32 },
    /// A script that belongs to no branch, by its position among those.
    Listed(usize),
}

/// One branch, and where its scan ended.
#[derive(Debug, Serialize)]
pub struct WatchedRange {
    pub descriptor: String,
    /// Why the branch was added, if the wallet's file does not spell it out.
    pub implied: Option<Implied>,
    /// The address at index 0, by which users can recognise their wallet.
    pub first: Option<NamedScript>,
    /// The range is from 0 to this, both included.
    pub last_index: u32,
    /// The highest index that a block holds, or that a filter matches where no block can tell.
    pub last_matched: Option<u32>,
    pub ended: RangeEnding,
}

/// Why a range was not extended any further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RangeEnding {
    /// Nothing matched within the gap limit of the end.
    Gap,
    /// Something matched near the end, but its block is not at hand and chance could explain it.
    Undecided,
    /// The wallet would have too many scripts.
    Limit,
    /// No gap limit was followed.
    Fixed,
}

/// Which addresses one pass found to be in use, or possibly in use.
#[derive(Default)]
pub(super) struct AddressUses {
    branches: Vec<BranchUses>,
    /// The number of filters whose matches no block can confirm or deny.
    pub(super) unconfirmed_filters: u64,
}

#[derive(Clone, Default)]
struct BranchUses {
    /// The highest index that a block holds.
    last_held: Option<u32>,
    /// For each index, the number of its matches that no block confirms.
    unconfirmed: Vec<u32>,
}

impl AddressUses {
    pub(super) fn add(&mut self, slot: Slot, confirmed: bool) {
        let Slot::Derived { branch, index } = slot else { return };
        self.branches.resize(self.branches.len().max(branch + 1), BranchUses::default());
        let BranchUses { last_held, unconfirmed } = &mut self.branches[branch];
        if confirmed {
            *last_held = (*last_held).max(Some(index));
        } else {
            unconfirmed.resize(unconfirmed.len().max(index as usize + 1), 0);
            unconfirmed[index as usize] += 1;
        }
    }
}

/// The module's E: the false matches that so many unused scripts are expected to draw.
fn by_chance(scripts: u32, filters: u64) -> f64 {
    f64::from(scripts) * filters as f64 * Params::BASIC.false_positive_rate()
}

/// Whether false matches are too common for a match alone to show use. They are over all of
/// mainnet, where each unused address matches about 1.2 filters.
pub(in crate::bip158) fn chance_fills_gap(gap_limit: u32, filters: u64) -> bool {
    by_chance(gap_limit, filters) > RARE_MATCHES_PER_GAP
}

/// The addresses that are watched on each branch, which grow from pass to pass.
pub(super) struct Ranges<'a> {
    wallet: &'a Watchlist,
    scope: ScanScope,
    /// The gap limit by which the last pass was judged.
    gap_limit: u32,
    ranges: Vec<Range<'a>>,
}

struct Range<'a> {
    branch: &'a Branch,
    scripts: Vec<ScriptBuf>,
    last_matched: Option<u32>,
    ended: RangeEnding,
}

impl Range<'_> {
    fn grow_to(&mut self, length: u32) -> Result<(), Error> {
        let more = (self.branch.derive)(self.scripts.len() as u32..length)?;
        self.scripts.extend(more.into_iter().map(|derived| derived.script));
        Ok(())
    }
}

impl<'a> Ranges<'a> {
    pub(super) fn new(wallet: &'a Watchlist, scope: ScanScope) -> Result<Self, Error> {
        let gap_limit = wallet.gap_to_follow(scope.gap_limit);
        let length = wallet.first_length(scope.derive, scope.gap_limit);
        let derived = wallet.branches().count().saturating_mul(length as usize);
        if derived.saturating_add(wallet.scripts().count()) > MAX_SCRIPTS {
            return Err(Error::TooManyScripts);
        }
        let range = |branch| {
            let mut range = Range {
                branch,
                scripts: Vec::new(),
                last_matched: None,
                ended: RangeEnding::Fixed,
            };
            range.grow_to(length).map(|()| range)
        };
        Ok(Self {
            wallet,
            scope,
            gap_limit,
            ranges: wallet.branches().map(range).collect::<Result<_, _>>()?,
        })
    }

    /// Derived scripts come first, so that one which is also listed still counts for its branch.
    pub(super) fn scripts(&self) -> impl Iterator<Item = (&Script, Slot)> {
        let derived = self.ranges.iter().enumerate().flat_map(|(branch, range)| {
            (0..).zip(&range.scripts).map(move |(index, s)| (&**s, Slot::Derived { branch, index }))
        });
        let listed = self.wallet.scripts().enumerate();
        derived.chain(listed.map(|(at, listed)| (&*listed.script, Slot::Listed(at))))
    }

    pub(super) fn gap_limit(&self) -> u32 {
        self.gap_limit
    }

    /// Extends each branch that is in use near its end, and says whether any was. A range at least
    /// doubles, which keeps the passes few.
    ///
    /// A pass that `saw_whole_life` has seen every payment, so a match that its block does not
    /// confirm is no use of a new address.
    pub(super) fn follow(
        &mut self,
        uses: &AddressUses,
        saw_whole_life: bool,
    ) -> Result<bool, Error> {
        let ScanScope { gap_limit, gap_limit_for_balance, .. } = self.scope;
        let asked = if saw_whole_life { gap_limit_for_balance } else { gap_limit };
        self.gap_limit = self.wallet.gap_to_follow(asked);
        let (gap_limit, filters) = (self.gap_limit, uses.unconfirmed_filters);
        let before = self.scripts().count();
        let mut total = before;
        for (at, range) in self.ranges.iter_mut().enumerate() {
            let BranchUses { last_held, mut unconfirmed } =
                uses.branches.get(at).cloned().unwrap_or_default();
            if saw_whole_life {
                unconfirmed.clear();
            }
            let length = range.scripts.len() as u32;
            range.last_matched = last_held.max((unconfirmed.len() as u32).checked_sub(1));
            let is_near_end = |index: u32| length - 1 - index < gap_limit;
            let beats_chance = |last: u32| {
                let matches: u32 = unconfirmed.iter().skip((length - last) as usize).sum();
                let expected = by_chance(last, filters);
                f64::from(matches) > 1.0 + expected + STANDARD_DEVIATIONS * expected.sqrt()
            };
            let is_short = length < gap_limit;
            let in_use = is_short
                || last_held.is_some_and(is_near_end)
                || !chance_fills_gap(gap_limit, filters)
                || [gap_limit.min(length), length / 2].into_iter().any(beats_chance);
            let more = length.max(gap_limit).min((MAX_SCRIPTS - total) as u32);
            range.ended = match is_short || range.last_matched.is_some_and(is_near_end) {
                _ if gap_limit == 0 => RangeEnding::Fixed,
                false => RangeEnding::Gap,
                true if !in_use => RangeEnding::Undecided,
                true => {
                    range.grow_to(length + more)?;
                    total += more as usize;
                    // This stands only if the range had no room to grow. If it grew, the next pass
                    // judges it again.
                    RangeEnding::Limit
                }
            };
        }
        Ok(total > before)
    }

    pub(super) fn describe(&self, network: Option<Network>) -> Vec<WatchedRange> {
        let describe = |range: &Range| WatchedRange {
            descriptor: range.branch.descriptor.clone(),
            implied: range.branch.implied,
            first: range.scripts.first().map(|script| NamedScript::on(script, network)),
            last_index: range.scripts.len() as u32 - 1,
            last_matched: range.last_matched,
            ended: range.ended,
        };
        self.ranges.iter().map(describe).collect()
    }
}

#[cfg(test)]
mod tests {
    use filterlab_chain::bitcoin::{Watched, WatchedScript};

    use super::*;

    const MAINNET_FILTERS: u64 = 958_000;

    /// Whether a range of 1,000 grows, and how it ends, if each index has so many bare matches.
    fn after(filters: u64, matches: impl Fn(u32) -> u32) -> (bool, RangeEnding) {
        let script = |index: u32| WatchedScript {
            script: index.to_le_bytes().to_vec().into(),
            keys: Vec::new(),
        };
        let derive =
            Box::new(move |indexes: std::ops::Range<u32>| Ok(indexes.map(script).collect()));
        let branch = Branch { descriptor: String::new(), implied: None, derive };
        let wallet = Watchlist { entries: vec![Watched::Branch(branch)], ..Watchlist::default() };
        let mut ranges = Ranges::new(&wallet, ScanScope::new(1_000, Some(20), None)).unwrap();
        let mut uses = AddressUses { unconfirmed_filters: filters, ..AddressUses::default() };
        for index in 0..1_000 {
            (0..matches(index)).for_each(|_| uses.add(Slot::Derived { branch: 0, index }, false));
        }
        (ranges.follow(&uses, false).unwrap(), ranges.describe(None)[0].ended)
    }

    #[test]
    fn a_gap_is_exactly_the_limit() {
        assert_eq!(after(100, |index| (index == 979).into()), (false, RangeEnding::Gap));
        assert!(after(100, |index| (index == 980).into()).0);
    }

    #[test]
    fn a_whole_chains_false_matches_are_not_followed_and_use_among_them_is() {
        let chance = |index| 1 + u32::from(index % 4 == 0);
        assert_eq!(after(MAINNET_FILTERS, chance), (false, RangeEnding::Undecided));
        assert!(after(MAINNET_FILTERS, |index| chance(index) + index % 2).0);
    }
}
