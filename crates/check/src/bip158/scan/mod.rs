//! A wallet against filters, as a light client runs it: what it downloads, and the coins it finds.

mod client;
mod coverage;
mod file_pass;
mod gaps;
mod holdings;
mod ledger;
mod node_pass;
mod ranges;
mod result;
mod totals;

use bitcoin::Network;
use filterlab_bip158::Params;
use filterlab_chain::bitcoin::{FullNode, NETWORKS, Watchlist, false_match_chance};
use filterlab_chain::{BlockRange, Blocks, Observer, Origin};
use filterlab_experiment::Rows;

use super::{Chain, Error, NamedScript};
use client::{Client, Placing};
pub use coverage::{Heights, WrongFilter, goes_past};
pub use holdings::{Holdings, LastBlock, NoBalance};
pub use ledger::{Coin, Transaction};
use node_pass::AtNode;
pub(super) use ranges::chance_fills_gap;
pub use ranges::{Ending, Reach, Slot, WatchedRange};
pub use result::{Found, Match, Scanned};
use totals::Totals;

/// Scans the saved filters, and a filter built from each block that has none. Matches come in order
/// of height.
///
/// Whatever may hide something of the wallet's is reported as a gap.
pub fn run(
    wallet: &Watchlist,
    reach: Reach,
    chain: Chain,
    matches: &mut dyn Rows<Match>,
) -> Result<Found, Error> {
    let (scan, totals) = search_files(wallet, reach, chain, matches)?;
    scan.missing_heights(chain).into_iter().for_each(|gap| chain.observer.gap(gap));
    let mut tip = chain.headers.and_then(|headers| headers.span()).map(BlockRange::last);
    // Saved filters past the range show that the chain goes on, whatever the headers say.
    let later =
        chain.range.and_then(|range| BlockRange::new(range.last().checked_add(1)?, u64::MAX));
    if later.is_some() && totals.shortfall(reach.birthday).is_none() {
        chain.saved.each(later, &mut |copies| {
            tip = copies.iter().map(|copy| copy.height).fold(tip, Option::max);
            Ok(())
        })?;
    }
    Ok(conclude(scan, totals, reach, tip, chain.observer))
}

/// The same with a node's filters. The node supplies each block that matches.
pub fn run_at_node(
    wallet: &Watchlist,
    reach: Reach,
    node: &dyn FullNode,
    observer: &dyn Observer,
    matches: &mut dyn Rows<Match>,
) -> Result<Found, Error> {
    let (mut at_node, network) = (AtNode::new(node), Some(node.network()));
    let reach = reach.with_room_to_spare();
    let (scan, totals) = search(wallet, reach, Placing::Node, network, |client| {
        matches.clear();
        at_node.pass(client, matches)
    })?;
    node.gaps()?.into_iter().chain(at_node.pruned_gap()).for_each(|gap| observer.gap(gap));
    let scan = Scanned { origin: Origin::Node, ..scan };
    Ok(conclude(scan, totals, reach, Some(node.tip()), observer))
}

fn conclude(
    scan: Scanned,
    totals: Totals,
    Reach { birthday, .. }: Reach,
    tip: Option<u64>,
    observer: &dyn Observer,
) -> Found {
    scan.wallet_gaps().chain(totals.ledger_gaps(birthday)).for_each(|gap| observer.gap(gap));
    Found { holdings: Holdings::of(totals, &scan, birthday, tip), scan }
}

/// The matches in the user's files, with no gap reported.
pub(super) fn find_matches(
    wallet: &Watchlist,
    reach: Reach,
    chain: Chain,
    matches: &mut dyn Rows<Match>,
) -> Result<Scanned, Error> {
    Ok(search_files(wallet, reach, chain, matches)?.0)
}

fn search_files(
    wallet: &Watchlist,
    reach: Reach,
    chain: Chain,
    matches: &mut dyn Rows<Match>,
) -> Result<(Scanned, Totals), Error> {
    let mut network = None;
    for candidate in NETWORKS {
        let genesis = bitcoin::constants::genesis_block(candidate).block_hash();
        network = network.or((!chain.saved.of(genesis)?.is_empty()).then_some(candidate));
    }
    let placing = chain.headers.map_or(Placing::Parents, Placing::Headers);
    let (scan, totals) = search(wallet, reach, placing, network, |client| {
        matches.clear();
        file_pass::run(client, chain, matches)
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

/// A late address may be paid early, so a range that grows means another pass over everything.
/// Returns the totals of the last.
fn search(
    wallet: &Watchlist,
    reach: Reach,
    placing: Placing,
    network: Option<Network>,
    mut pass: impl FnMut(&Client) -> Result<Totals, Error>,
) -> Result<(Scanned, Totals), Error> {
    let mut ranges = ranges::Ranges::new(wallet, reach)?;
    let mut passes = 0;
    let (mut totals, wallet_scripts) = loop {
        passes += 1;
        let client = Client::new(ranges.scripts(), placing, network.or(wallet.network));
        let (totals, scripts) = (pass(&client)?, client.len() as u64);
        if !ranges.follow(&totals.uses, totals.shortfall(reach.birthday).is_none())? {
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
