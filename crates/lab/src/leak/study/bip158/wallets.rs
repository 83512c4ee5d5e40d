//! The wallets of one row, the blocks that they fetch, and the server that attacks them.

use std::collections::HashSet;
use std::ops::Range;

use filterlab_bip158::Params;
use filterlab_experiment::{Seed, random_bytes};
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use serde::Serialize;

use super::Settings;
use super::row::MarkedAnswers;
use crate::Error;
use crate::leak::client::Defence;
use crate::leak::client::bip158::{draw_matches, test_filters};
use crate::leak::price::any_of;
use crate::leak::score::{NamingScore, Study};
use crate::leak::world::{BitcoinWorld, Population, ScriptId, ScriptPool};

/// How a wallet uses its addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reuse {
    /// It takes a new one for every coin, so each is in one or two blocks.
    None,
    /// Each of its addresses is in three to five blocks.
    Some,
    /// Each of its addresses is in six to twenty blocks.
    Heavy,
    /// It has one address for all of its transactions.
    Always,
    /// The user's wallet, as it is.
    Supplied,
}

/// Where the scripts of one kind of wallet come from.
pub(super) enum Source<'a> {
    /// The user's wallet.
    Supplied(Vec<ScriptId>),
    /// Whole wallets, which only a generated chain can name.
    Generated(Population<'a>),
    /// So many `scripts` that are drawn from a `pool`. With `has_change`, they are related as
    /// spends and their change are.
    Sampled { pool: ScriptPool<'a>, scripts: usize, has_change: bool },
}

impl<'a> Source<'a> {
    pub(super) fn new(
        world: BitcoinWorld<'a>,
        settings: &Settings,
        reuse: Reuse,
    ) -> Result<Self, Error> {
        let (graph, user) = (world.graph(), settings.user(reuse == Reuse::Always));
        let transactions = user.transactions(world.blocks());
        let (blocks, scripts) = match (reuse, world.generated) {
            (Reuse::Supplied, _) => {
                let watched = settings.wallet.iter().flat_map(|wallet| wallet.scripts());
                let watched: HashSet<&[u8]> = watched.map(|script| script.as_bytes()).collect();
                let all = (0..).zip(graph.names.iter().flat_map(|names| &names.scripts));
                return Ok(Self::Supplied(
                    all.filter(|one| watched.contains(&one.1[..])).map(|one| one.0).collect(),
                ));
            }
            (Reuse::None | Reuse::Always, Some(chain)) => {
                return Ok(Self::Generated(chain.population(user)));
            }
            // A transaction brings about one new script, as a payment or as change.
            (Reuse::None, None) => (
                1..=2,
                settings
                    .transactions_a_week
                    .map_or(settings.addresses, |_| (*transactions.end()).into()),
            ),
            (Reuse::Always, None) => {
                ((*transactions.start()).max(2)..=(*transactions.end()).max(2), 1)
            }
            (Reuse::Some, _) => (3..=5, settings.addresses),
            (Reuse::Heavy, _) => (6..=20, settings.addresses),
        };
        let (pool, scripts) =
            (ScriptPool::of(&graph.window(graph.blocks.len()), blocks), scripts as usize);
        match pool.available() {
            available if available < scripts => {
                Err(Error::TooFewAddresses { available, wanted: scripts })
            }
            _ => Ok(Self::Sampled { pool, scripts, has_change: reuse == Reuse::None }),
        }
    }
}

/// The seed of one wallet.
pub(super) fn wallet_seed(seed: Seed, reuse: Reuse, number: u64) -> Seed {
    seed.derive("fetching wallet", (reuse as u64) << 32 | number)
}

/// The study of one kind of wallet under one defence.
pub(super) struct WalletStudy<'a> {
    pub(super) world: BitcoinWorld<'a>,
    pub(super) settings: &'a Settings,
    pub(super) source: &'a Source<'a>,
    pub(super) reuse: Reuse,
    pub(super) defence: Defence,
    pub(super) seed: Seed,
}

/// One wallet that has synced. All three lists are ascending.
pub(super) struct SyncedWallet {
    /// Its scripts that are on the chain.
    pub(super) own: Vec<ScriptId>,
    /// The blocks that it fetched from all of its peers.
    pub(super) fetched: Vec<usize>,
    /// The blocks that it fetched from the peer that attacks.
    seen: Vec<usize>,
    seed: Seed,
}

impl WalletStudy<'_> {
    /// The blocks whose filter matches, for each wallet.
    fn matches(&self, wallets: &[(Vec<ScriptId>, Seed)]) -> Vec<Vec<usize>> {
        let graph = self.world.graph();
        let Some(names) = &graph.names else {
            let false_match =
                any_of(self.settings.watched_scripts(), Params::BASIC.false_positive_rate());
            return wallets
                .par_iter()
                .map(|(own, seed)| draw_matches(graph, own, false_match, *seed))
                .collect();
        };
        if let Some(wallet) = &self.settings.wallet {
            let scripts = wallet.scripts().map(|script| script.to_bytes()).collect();
            return vec![
                test_filters(self.world.recorded, &[scripts]).swap_remove(0);
                wallets.len()
            ];
        }
        let watched = |(own, seed): &(Vec<ScriptId>, Seed)| {
            let generator = &mut seed.derive("unused", 0).generator();
            let unused = (0..self.settings.unused).map(|_| random_bytes::<22>(generator).to_vec());
            own.iter().map(|&id| names.scripts[id as usize].to_vec()).chain(unused).collect()
        };
        test_filters(self.world.recorded, &Vec::from_iter(wallets.iter().map(watched)))
    }
}

impl Study for WalletStudy<'_> {
    type User = SyncedWallet;
    type Outcome = MarkedAnswers;

    fn users(&self, numbers: Range<u64>) -> Result<Vec<SyncedWallet>, Error> {
        let seeds = numbers.clone().map(|number| wallet_seed(self.seed, self.reuse, number));
        let own: Vec<Vec<ScriptId>> = match self.source {
            Source::Supplied(own) => numbers.map(|_| own.clone()).collect(),
            Source::Generated(population) => population.scripts(numbers),
            Source::Sampled { pool, scripts, has_change } => {
                let sample =
                    if *has_change { ScriptPool::sample_with_change } else { ScriptPool::sample };
                seeds.clone().map(|seed| sample(pool, *scripts, &mut seed.generator())).collect()
            }
        };
        let wallets = Vec::from_iter(own.into_iter().zip(seeds));
        let matches = self.matches(&wallets);
        let client = |((own, seed), matched): ((_, Seed), Vec<usize>)| {
            let generator = &mut seed.derive("defence", 0).generator();
            let blocks = self.defence.apply(&matched, self.world.blocks() as usize, generator);
            SyncedWallet { own, fetched: blocks.all, seen: blocks.seen, seed }
        };
        Ok(wallets.into_iter().zip(matches).map(client).collect())
    }

    fn attack(&self, client: &SyncedWallet, blocks: u64) -> MarkedAnswers {
        let window = self.world.graph().window(blocks as usize);
        let each_attack = self.settings.each_attack && blocks == self.world.blocks();
        MarkedAnswers::of(&window, &client.seen, self.defence, &client.own, each_attack)
    }

    fn naming(answers: &MarkedAnswers) -> NamingScore {
        answers.named
    }

    /// A stranger fetches as many blocks, at random. Only blocks that leave the server a choice are drawn. To fetch one with
    /// a single new script, as most had in 2009, is just what its owner would do, so to name that is no mistake.
    fn named_for_strangers(&self, like: &[SyncedWallet]) -> Result<Vec<u64>, Error> {
        let window = self.world.graph().window(self.world.blocks() as usize);
        let leaves_a_choice = |&block: &usize| {
            let scripts = window.graph.blocks[block].scripts.iter();
            scripts
                .filter(|&&script| window.scripts.appearances[script as usize] == 1)
                .nth(1)
                .is_some()
        };
        let blocks = Vec::from_iter((0..window.blocks).filter(leaves_a_choice));
        let named = |client: &SyncedWallet| {
            let generator = &mut client.seed.derive("null control", 0).generator();
            let mut unrelated =
                Vec::from_iter(blocks.sample(generator, client.seen.len()).copied());
            unrelated.sort_unstable();
            MarkedAnswers::of(&window, &unrelated, self.defence, &[], false).named.precision.trials
        };
        Ok(like.par_iter().filter(|client| client.seen.len() < blocks.len()).map(named).collect())
    }
}
