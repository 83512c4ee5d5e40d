//! One scenario in full: each step of the attack by itself, and the download beside BIP158's.

use filterlab_chain::{Blocks, Observer};
use filterlab_experiment::{Mean, Rate, Seed, Tally};
use rayon::prelude::*;
use serde::Serialize;

use super::serving::{Connection, ServiceRecord, serve};
use super::wallets::{ConnectedWallet, WalletStudy};
use super::{Settings, Summary};
use crate::Error;
use crate::leak::attacker::bip37::FilterSet;
use crate::leak::price::{BlockPrice, CompactFilters};
use crate::leak::score::bip37::{Marks, Truth};
use crate::leak::score::{Attack, AttackScore, Forecast, Recovered};
use crate::leak::world::{BLOCKS_A_YEAR, BitcoinWorld};

/// One setting, over all of its wallets.
#[derive(Clone, Debug, Serialize)]
pub struct ScenarioResult {
    #[serde(flatten)]
    pub summary: Summary,
    pub attacks: Vec<AttackScore>,
    /// `None` with one filter.
    pub linking: Option<Linking>,
    pub download: Download,
    /// The same wallets on the same blocks.
    pub bip158: CompactCost,
}

/// How often the attacker takes two filters for one wallet's.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Linking {
    pub same_wallet: Option<Rate>,
    pub different_wallets: Option<Rate>,
}

/// What a light client downloads.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Download {
    #[serde(flatten)]
    pub price: BlockPrice,
    pub projected_bytes_a_year: Option<f64>,
    /// Over all the wallets, counted by serving them the recorded blocks. `None` on a generated chain.
    pub wallet_transactions: Option<u64>,
    pub missed_transactions: Option<u64>,
}

/// The blocks' BIP158 filters, and what a wallet would download with them.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CompactCost {
    #[serde(flatten)]
    pub filters: CompactFilters,
    pub download: Download,
}

impl ScenarioResult {
    pub fn score(&self, attack: Attack) -> Option<&AttackScore> {
        self.attacks.iter().find(|score| score.attack == attack)
    }

    /// The anonymity set that one filter leaves, under the test that suits the profile.
    pub fn anonymity_with_one_filter(&self) -> Option<Mean> {
        let attack =
            if self.summary.profile.inserts_keys { Attack::PairTest } else { Attack::Confirmed };
        self.score(attack)?.anonymity_set.or(self.score(Attack::Scan)?.anonymity_set)
    }
}

/// A scenario's result, with what the runs that hold it need besides.
pub(super) struct Scenario {
    pub(super) outcome: ScenarioResult,
    pub(super) forecasts: Vec<Forecast>,
    /// Of the first wallet.
    pub(super) recovered: Vec<Recovered>,
    /// Its wallets, if they are of the recorded blocks.
    connections: Vec<Connection>,
}

/// Each attack on one wallet.
struct Trial {
    marks: Vec<Marks>,
    forecasts: Vec<Forecast>,
    linked_to_own: Option<bool>,
    linked_to_rival: Option<bool>,
}

impl Scenario {
    pub(super) fn run(
        world: BitcoinWorld,
        settings: &Settings,
        compact: CompactFilters,
        seed: Seed,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let wallets = WalletStudy::new(world, settings, seed, observer)?;
        let (summary, clients) = Summary::with_clients(&wallets, observer)?;
        let filters = summary.filters_seen;
        let mut attacks = vec![(Attack::Scan, 1), (Attack::PairTest, 1)];
        attacks.extend((filters > 1).then_some((Attack::Intersection, filters)));
        attacks.extend([
            (Attack::Likely, filters),
            (Attack::Confirmed, 1),
            (Attack::Named, filters),
        ]);
        let trials: Vec<_> =
            clients.par_iter().map(|client| Trial::of(&wallets, client, &attacks)).collect();

        let score = |(at, &(attack, filters)): (usize, _)| {
            AttackScore::of(
                attack,
                filters,
                &Vec::from_iter(trials.iter().map(|trial| trial.marks[at])),
            )
        };
        let linked = |which: fn(&Trial) -> Option<bool>| {
            trials.iter().filter_map(which).collect::<Tally>().rate()
        };
        let download = |price: BlockPrice| Download {
            price,
            projected_bytes_a_year: price.of_blocks(
                BLOCKS_A_YEAR,
                summary.active_blocks_a_year as f64 / BLOCKS_A_YEAR as f64,
            ),
            wallet_transactions: None,
            missed_transactions: None,
        };
        let scripts = summary.wallet.on_chain() + summary.wallet.unused;
        let (public, suspects) = wallets.suspects(&clients[0].server, world.blocks());
        let recorded = clients.iter().filter(|_| world.generated.is_none());
        Ok(Self {
            recovered: Truth::new(&clients[0].owner.wallet, public)
                .recovered(&suspects, world.recorded),
            connections: recorded
                .map(|one| Connection::new(&one.owner.wallet, &one.first.filter))
                .collect(),
            outcome: ScenarioResult {
                attacks: attacks.iter().enumerate().map(score).collect(),
                linking: (filters > 1).then(|| Linking {
                    same_wallet: linked(|trial| trial.linked_to_own),
                    different_wallets: linked(|trial| trial.linked_to_rival),
                }),
                download: download(summary.price),
                bip158: CompactCost {
                    filters: compact,
                    download: download(world.recorded.prices.bip158(scripts)),
                },
                summary,
            },
            forecasts: trials.into_iter().flat_map(|trial| trial.forecasts).collect(),
        })
    }

    /// Counts the transactions that each scenario's wallets miss, so that none looks cheap by missing some.
    pub(super) fn serve(all: &mut [Self], blocks: &dyn Blocks) -> Result<(), Error> {
        let mut served =
            serve(blocks, all.iter().flat_map(|one| &one.connections).collect())?.into_iter();
        for Self { outcome, connections, .. } in
            all.iter_mut().filter(|one| !one.connections.is_empty())
        {
            let served = Vec::from_iter(served.by_ref().take(connections.len()));
            let sum = |count: fn(&ServiceRecord) -> u64| Some(served.iter().map(count).sum());
            let (bip37, bip158) = (&mut outcome.download, &mut outcome.bip158.download);
            (bip37.wallet_transactions, bip37.missed_transactions) =
                (sum(|one| one.own), sum(|one| one.missed_by_bip37));
            (bip158.wallet_transactions, bip158.missed_transactions) =
                (sum(|one| one.own), sum(|one| one.missed_by_bip158));
        }
        Ok(())
    }
}

impl Trial {
    /// Each attack comes with the number of filters that it uses.
    fn of(wallets: &WalletStudy, client: &ConnectedWallet, attacks: &[(Attack, u64)]) -> Self {
        let (server, sent) = (&client.server, wallets.syncs.len());
        let (public, in_all) = wallets.suspects(server, wallets.world.blocks());
        let in_first = (sent > 1).then(|| server.suspects(public, FilterSet::FIRST));
        let truth = Truth::new(&client.owner.wallet, public);
        let mark = |&(attack, filters): &(Attack, u64)| {
            truth.mark(
                attack,
                in_first.as_ref().filter(|_| filters == 1).unwrap_or(&in_all),
                filters,
            )
        };
        Self {
            marks: attacks.iter().map(mark).collect(),
            forecasts: in_first
                .iter()
                .chain([&in_all])
                .flat_map(|suspects| truth.forecasts(suspects))
                .collect(),
            linked_to_own: (sent > 1).then(|| server.link(public, 1).same_wallet()),
            linked_to_rival: client.has_rival.then(|| server.link(public, sent).same_wallet()),
        }
    }
}
