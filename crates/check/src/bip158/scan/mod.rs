//! A wallet against filters, as a light client runs it, and what the client downloads.

mod client;
mod coverage;
mod gaps;
mod pass;
mod ranges;
mod result;

use filterlab_bip158::Params;
use filterlab_chain::Blocks;
use filterlab_chain::bitcoin::{NETWORKS, Watchlist, false_match_chance};
use filterlab_experiment::Rows;

use super::{Chain, Error, NamedScript};
use client::Client;
pub use coverage::{Heights, WrongFilter};
pub(super) use ranges::chance_fills_gap;
pub use ranges::{Ending, Reach, Slot, WatchedRange};
pub use result::{Match, Scanned};

/// Scans the saved filters, and a filter built from each block that has none. Matches whose block
/// is not at hand come last.
///
/// Whatever may hide something of the wallet's is reported as a gap.
pub fn run(
    wallet: &Watchlist,
    reach: Reach,
    chain: Chain,
    matches: &mut dyn Rows<Match>,
) -> Result<Scanned, Error> {
    let scanned = search(wallet, reach, chain, matches)?;
    let gaps = scanned.missing_heights(chain).into_iter().chain(scanned.wallet_gaps());
    gaps.for_each(|gap| chain.observer.gap(gap));
    Ok(scanned)
}

/// A late address may be paid early, so a range that grows means another pass over everything.
pub(super) fn search(
    wallet: &Watchlist,
    reach: Reach,
    chain: Chain,
    matches: &mut dyn Rows<Match>,
) -> Result<Scanned, Error> {
    let mut ranges = ranges::Ranges::new(wallet, reach)?;
    let mut network = None;
    for candidate in NETWORKS {
        let genesis = bitcoin::constants::genesis_block(candidate).block_hash();
        network = network.or((!chain.saved.of(genesis)?.is_empty()).then_some(candidate));
    }
    let mut passes = 0;
    let (totals, wallet_scripts) = loop {
        matches.clear();
        passes += 1;
        let client = Client::new(ranges.scripts(), chain, network.or(wallet.network));
        let (totals, scripts) = (pass::run(&client, chain, matches)?, client.len() as u64);
        if !ranges.follow(&totals.uses)? {
            break (totals, scripts);
        }
    };
    let pass::Totals { scanned, idle, heights, lacks_a_block, network: of_blocks, .. } = totals;
    if chain.range.is_some() && scanned.filters == scanned.filters_without_height {
        return Err(Error::NothingInRange);
    }
    let network = of_blocks.or(network);
    let is_main = |network| network == bitcoin::Network::Bitcoin;
    let watched = ranges.describe(network.or(wallet.network));
    let first_listed = wallet.scripts().next().map(|listed| &*listed.script);
    Ok(Scanned {
        origin: chain.blocks.map(Blocks::origin).unwrap_or_default(),
        wallet_scripts,
        listed_scripts: wallet.scripts().count() as u64,
        first_listed: first_listed.map(|s| NamedScript::on(s, network.or(wallet.network))),
        last_index_matched: watched
            .iter()
            .any(|range| range.last_matched == Some(range.last_index)),
        watched,
        gap_limit: wallet.gap_to_follow(reach.gap_limit),
        passes,
        other_network: network.zip(wallet.network).is_some_and(|(a, b)| is_main(a) != is_main(b)),
        unread: chain.saved.gaps().into(),
        stale_filters: chain.saved.stale(),
        heights: Heights::of(&heights),
        fp_measured: idle.rate(),
        predicted_fp: false_match_chance(Params::BASIC, wallet_scripts),
        download_bytes: (!lacks_a_block)
            .then_some(scanned.filter_bytes + scanned.matched_block_bytes),
        ..scanned
    })
}
