//! How much cover false fetches give a wallet, whichever filter causes them.

use std::collections::BTreeMap;

use filterlab_chain::{Observer, Unit};
use filterlab_experiment::Seed;
use rayon::prelude::*;

use super::row::MarkedAnswers;
use super::wallets::{Reuse, wallet_seed};
use crate::leak::client::Defence;
use crate::leak::client::bip158::draw_matches;
use crate::leak::score::{ExposureAfter, NamingScore};
use crate::leak::world::{BITCOIN_BLOCKS_A_DAY, GeneratedChain, ScriptId, User};

/// What the server names when blocks are also fetched in vain.
pub(crate) struct UnderFalseFetches {
    /// The exposure by the end of the chain, for each chance of a false fetch.
    pub(crate) exposures: Vec<ExposureAfter>,
    /// How many wallets were attacked. A small chain may have fewer than were asked for.
    pub(crate) wallets: u64,
}

/// Attacks the first so many of the wallets that `leak bip158` attacks, once for each of the
/// `chances` that a block is fetched in vain.
pub(crate) fn exposure_with_false_fetches(
    chain: &GeneratedChain,
    chances: &[f64],
    wallets: u64,
    seed: Seed,
    observer: &dyn Observer,
) -> UnderFalseFetches {
    let wallets = chain.population(User::BUSY).scripts(0..wallets);
    let window = chain.graph.window(chain.graph.blocks.len());
    observer.begin("Attacking", wallets.len() as u64, Unit::Items);
    let attack = |(number, own): (usize, &Vec<ScriptId>)| -> Vec<NamingScore> {
        // A higher chance only adds blocks, so most chances share an attack.
        let mut by_fetches = BTreeMap::new();
        let mark = |&chance: &f64| {
            let seen = draw_matches(
                &chain.graph,
                own,
                chance,
                wallet_seed(seed, Reuse::None, number as u64),
            );
            *by_fetches.entry(seen.len()).or_insert_with(|| {
                MarkedAnswers::of(&window, &seen, Defence::NONE, own, false).named
            })
        };
        let marks = chances.iter().map(mark).collect();
        observer.advance(1);
        marks
    };
    let marks: Vec<_> = wallets.par_iter().panic_fuse().enumerate().map(attack).collect();
    let after = |at: usize| {
        ExposureAfter::of(
            chain.model.blocks,
            BITCOIN_BLOCKS_A_DAY,
            marks.iter().map(|wallet| wallet[at]),
        )
    };
    let exposures = (0..chances.len()).map(after).collect();
    UnderFalseFetches { exposures, wallets: marks.len() as u64 }
}

#[cfg(test)]
mod tests {
    use filterlab_chain::Silent;

    use super::*;
    use crate::leak::world::{ChainModel, ChainOverrides, Habits};

    #[test]
    fn fetching_every_block_names_nothing_and_fetching_ones_own_does() {
        let small = ChainOverrides { entries_per_block: Some(300), ..ChainOverrides::default() };
        let chain = ChainModel::like(None, small).generate(Habits::USUAL, Seed::DEFAULT).unwrap();
        let after =
            exposure_with_false_fetches(&chain, &[0.0, 1.0], 8, Seed::DEFAULT, &Silent).exposures;
        assert!(after[0].exposure.unwrap().rate > 0.1, "{after:?}");
        assert_eq!(after[1].exposure.unwrap().hits, 0);
    }
}
