//! Scans filters for a wallet as a light client does, to find its coins and what it must download.
//!
//! A scan is made of passes. In each, a `Matcher` tests every filter against a fixed set of the
//! wallet's scripts, and a `Ledger` follows the coins through the blocks at hand. `file_pass` and
//! `node_pass` supply the filters and blocks. After a pass, `ranges` decides whether a branch must
//! be watched further, which takes another pass. In the end `holdings` decides whether the coins
//! are a balance, and `gaps` reports what may have been missed.

mod coverage;
mod file_pass;
mod gaps;
mod holdings;
mod ledger;
mod matcher;
mod node_pass;
mod ranges;
mod result;
mod totals;

use bitcoin::Network;
use filterlab_bip158::Params;
use filterlab_chain::bitcoin::{FullNode, NETWORKS, Watchlist, false_match_chance};
use filterlab_chain::{BlockRange, Blocks, Observer, Origin};
use filterlab_experiment::Rows;

use super::{ChainInput, Error, NamedScript};
pub use coverage::{Heights, WrongFilter, goes_past};
pub use holdings::{Holdings, LastBlock, NoBalance};
pub use ledger::{Coin, Transaction};
use matcher::{ChainEvidence, Matcher};
use node_pass::NodePasses;
pub(super) use ranges::chance_fills_gap;
pub use ranges::{RangeEnding, ScanScope, Slot, WatchedRange};
pub use result::{Match, MatchCounts, Scanned, WalletScan};
use totals::Totals;

/// Scans the saved filters, and a filter built from each block that has none. Matches come in order
/// of height.
///
/// Whatever may hide something of the wallet's is reported as a gap.
pub fn run(
    wallet: &Watchlist,
    scope: ScanScope,
    chain: ChainInput,
    matches: &mut dyn Rows<Match>,
) -> Result<WalletScan, Error> {
    let (scan, totals) = search_files(wallet, scope, chain, matches)?;
    scan.missing_heights(chain).into_iter().for_each(|gap| chain.observer.gap(gap));
    let mut tip = chain.headers.and_then(|headers| headers.span()).map(BlockRange::last);
    // Saved filters past the range show that the chain goes on, whatever the headers say.
    let later =
        chain.range.and_then(|range| BlockRange::new(range.last().checked_add(1)?, u64::MAX));
    if later.is_some() && totals.shortfall(scope.birthday).is_none() {
        chain.saved.each(later, &mut |copies| {
            tip = copies.iter().map(|copy| copy.height).fold(tip, Option::max);
            Ok(())
        })?;
    }
    Ok(conclude(scan, totals, scope, tip, chain.observer))
}

/// Scans a node's filters, as [`run`] scans saved ones. The node supplies each block that matches.
pub fn run_at_node(
    wallet: &Watchlist,
    scope: ScanScope,
    node: &dyn FullNode,
    observer: &dyn Observer,
    matches: &mut dyn Rows<Match>,
) -> Result<WalletScan, Error> {
    let (mut passes, network) = (NodePasses::new(node), Some(node.network()));
    let scope = scope.with_room_to_spare();
    let (scan, totals) = search(wallet, scope, ChainEvidence::Node, network, |matcher| {
        matches.clear();
        passes.pass(matcher, matches)
    })?;
    node.gaps()?.into_iter().chain(passes.pruned_gap()).for_each(|gap| observer.gap(gap));
    let scan = Scanned { origin: Origin::Node, ..scan };
    Ok(conclude(scan, totals, scope, Some(node.tip()), observer))
}

fn conclude(
    scan: Scanned,
    totals: Totals,
    ScanScope { birthday, .. }: ScanScope,
    tip: Option<u64>,
    observer: &dyn Observer,
) -> WalletScan {
    scan.wallet_gaps().chain(totals.ledger_gaps(birthday)).for_each(|gap| observer.gap(gap));
    WalletScan { holdings: Holdings::of(totals, &scan, birthday, tip), scan }
}

/// The matches in the user's files, with no gap reported.
pub(super) fn find_matches(
    wallet: &Watchlist,
    scope: ScanScope,
    chain: ChainInput,
    matches: &mut dyn Rows<Match>,
) -> Result<Scanned, Error> {
    Ok(search_files(wallet, scope, chain, matches)?.0)
}

fn search_files(
    wallet: &Watchlist,
    scope: ScanScope,
    chain: ChainInput,
    matches: &mut dyn Rows<Match>,
) -> Result<(Scanned, Totals), Error> {
    let mut network = None;
    for candidate in NETWORKS {
        let genesis = bitcoin::constants::genesis_block(candidate).block_hash();
        network = network.or((!chain.saved.of(genesis)?.is_empty()).then_some(candidate));
    }
    let evidence = chain.headers.map_or(ChainEvidence::Parents, ChainEvidence::Headers);
    let (scan, totals) = search(wallet, scope, evidence, network, |matcher| {
        matches.clear();
        file_pass::run(matcher, chain, matches)
    })?;
    if chain.range.is_some() && scan.filters == scan.filters_without_height {
        return Err(Error::NothingInRange);
    }
    let scan = Scanned {
        origin: chain.blocks.map(Blocks::origin).unwrap_or_default(),
        unread: chain.saved.gaps().into(),
        stale_filters: chain.saved.stale(),
        ..scan
    };
    Ok((scan, totals))
}

/// Repeats `pass` until no range grows, and returns the totals of the last one. A late address may
/// have been paid early, so each pass must go over everything again.
fn search(
    wallet: &Watchlist,
    scope: ScanScope,
    evidence: ChainEvidence,
    network: Option<Network>,
    mut pass: impl FnMut(&Matcher) -> Result<Totals, Error>,
) -> Result<(Scanned, Totals), Error> {
    let mut ranges = ranges::Ranges::new(wallet, scope)?;
    let mut passes = 0;
    let (mut totals, wallet_scripts) = loop {
        passes += 1;
        let matcher = Matcher::new(ranges.scripts(), evidence, network.or(wallet.network));
        let (totals, scripts) = (pass(&matcher)?, matcher.len() as u64);
        if !ranges.follow(&totals.uses, totals.shortfall(scope.birthday).is_none())? {
            break (totals, scripts);
        }
    };
    let scanned = std::mem::take(&mut totals.scanned);
    let network = totals.network.or(network);
    let is_main = |network| network == Network::Bitcoin;
    let watched = ranges.describe(network.or(wallet.network));
    let first_listed = wallet.scripts().next().map(|listed| &*listed.script);
    let scan = Scanned {
        wallet_scripts,
        listed_scripts: wallet.scripts().count() as u64,
        first_listed: first_listed.map(|s| NamedScript::on(s, network.or(wallet.network))),
        last_index_matched: watched
            .iter()
            .any(|range| range.last_matched == Some(range.last_index)),
        watched,
        gap_limit: ranges.gap_limit(),
        passes,
        other_network: network.zip(wallet.network).is_some_and(|(a, b)| is_main(a) != is_main(b)),
        heights: Heights::of(&totals.heights),
        heights_filled: totals.heights_filled.clone(),
        fp_measured: totals.false_match_rate(),
        predicted_fp: false_match_chance(Params::BASIC, wallet_scripts),
        download_bytes: (!totals.lacks_a_block)
            .then_some(scanned.filter_bytes + scanned.matched_block_bytes),
        ..scanned
    };
    Ok((scan, totals))
}
