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

/// All that is found for one choice of settings, over all of its wallets.
#[derive(Clone, Debug, Serialize)]
pub struct ScenarioResult {
    #[serde(flatten)]
    pub summary: Summary,
    /// Each step of the attack, scored by itself.
    pub attacks: Vec<AttackScore>,
    /// `None` with one filter.
    pub linking: Option<Linking>,
    pub download: Download,
    /// What the same wallets would download with BIP158, on the same blocks.
    pub bip158: CompactCost,
}

/// How often the attacker takes two filters for one wallet's.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Linking {
    /// Where the two are really one wallet's.
    pub same_wallet: Option<Rate>,
    /// Where they are not, so that the link is a mistake.
    pub different_wallets: Option<Rate>,
}

/// What a light client downloads.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Download {
    #[serde(flatten)]
    pub price: BlockPrice,
    pub projected_bytes_a_year: Option<f64>,
    /// The transactions of all the wallets in the recorded blocks. `None` on a generated chain.
    pub wallet_transactions: Option<u64>,
    /// Those of them that the wallets did not get when they were really served the blocks.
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
    /// The matches of the first wallet.
    pub(super) recovered: Vec<Recovered>,
    /// Its wallets, if they are of the recorded blocks.
    connections: Vec<Connection>,
}

/// The marks of each attack on one wallet.
struct Trial {
    marks: Vec<Marks>,
    forecasts: Vec<Forecast>,
    /// Whether the server linked the wallet's first two filters.
    linked_to_own: Option<bool>,
    /// Whether it linked the first to an unrelated wallet's.
    linked_to_rival: Option<bool>,
}

/// An attack, and how many of a wallet's filters it uses.
#[derive(Clone, Copy)]
struct Step {
    attack: Attack,
    filters: u64,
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
        let on_first = |attack| Step { attack, filters: 1 };
        let on_all = |attack| Step { attack, filters };
        let mut attacks = vec![on_first(Attack::Scan), on_first(Attack::PairTest)];
        attacks.extend((filters > 1).then_some(on_all(Attack::Intersection)));
        attacks.extend([
            on_all(Attack::Likely),
            on_first(Attack::Confirmed),
            on_all(Attack::Named),
        ]);
        let trials: Vec<_> =
            clients.par_iter().map(|client| Trial::of(&wallets, client, &attacks)).collect();

        let score = |(at, &Step { attack, filters }): (usize, _)| {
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
    fn of(wallets: &WalletStudy, client: &ConnectedWallet, attacks: &[Step]) -> Self {
        let (server, sent) = (&client.server, wallets.syncs.len());
        let (public, in_all) = wallets.suspects(server, wallets.world.blocks());
        let in_first = (sent > 1).then(|| server.suspects(public, FilterSet::FIRST));
        let truth = Truth::new(&client.owner.wallet, public);
        let mark = |&Step { attack, filters }: &Step| {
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
