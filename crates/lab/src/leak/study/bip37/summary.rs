//! One scenario in brief: its wallets, their filters, what they pay and what the server names.

use filterlab_bip37::Filter;
use filterlab_bip37::attacker::{estimate_elements, recognise};
use filterlab_chain::Observer;
use filterlab_experiment::{Mean, Rate, Seed, Tally};
use filterlab_sketch::sizing::predicted_fp;
use serde::Serialize;

use super::wallets::{ConnectedWallet, WalletStudy};
use super::{ProfileSummary, Settings};
use crate::Error;
use crate::leak::attacker::UniverseSize;
use crate::leak::client::ResendReason;
use crate::leak::price::BlockPrice;
use crate::leak::score::bip37::Truth;
use crate::leak::score::{Exposure, SampleSize, Schedule};
use crate::leak::world::{BITCOIN_BLOCKS_A_DAY, BLOCKS_A_YEAR, BitcoinWorld, Role};

/// The wallets that a scenario starts with. We start with few, because each costs a scan of the
/// whole universe and has many addresses to go by.
const FIRST_WALLETS: u64 = 10;
/// We assume that a wallet on recorded blocks has a transaction about once a week. The blocks are
/// too few to show its habits.
const ACTIVE_BLOCKS_A_YEAR: u64 = 50;

/// The wallets of one scenario, their filters, what they download and what the server names. This
/// is the part of a scenario that `compare` needs.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub profile: ProfileSummary,
    pub wallet: WalletSummary,
    pub universe: UniverseSize,
    pub filters_seen: u64,
    pub between: ResendReason,
    pub filter: FilterSummary,
    #[serde(skip)]
    pub price: BlockPrice,
    /// The blocks of a year in which a wallet has a transaction.
    pub active_blocks_a_year: u64,
    /// A projection from that and the price.
    pub bytes_a_day: Option<f64>,
    #[serde(flatten)]
    pub learnt: Exposure,
}

/// A wallet's addresses, by what the blocks show of them. On a generated chain, these are rounded means.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct WalletSummary {
    pub simulated: bool,
    /// Whether addresses that the blocks lack were counted as received to.
    pub assumed_paid: bool,
    pub spent: u64,
    pub receive_only: u64,
    pub unused: u64,
}

/// The size and the rate of the wallets' first filters. Means are across the wallets.
#[derive(Clone, Debug, Serialize)]
pub struct FilterSummary {
    pub elements: Option<Mean>,
    /// The elements as a server would estimate them from the fill.
    pub estimated_elements: Option<Mean>,
    pub bytes: Option<Mean>,
    pub hashes: Option<Mean>,
    pub bits_per_element: Option<Mean>,
    pub fill: Option<Mean>,
    /// The false-positive rate for each element of a block, by the formula.
    pub predicted_fp: Option<Mean>,
    /// The same rate, counted on the decoys.
    pub fp_measured: Option<Rate>,
    /// How often the attacker's list of fitting profiles holds the wallet's.
    pub recognised: Option<Rate>,
}

impl Summary {
    pub(crate) fn run(
        world: BitcoinWorld,
        settings: &Settings,
        seed: Seed,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        Ok(Self::with_clients(&WalletStudy::new(world, settings, seed, observer)?, observer)?.0)
    }

    pub(super) fn with_clients(
        wallets: &WalletStudy,
        observer: &dyn Observer,
    ) -> Result<(Self, Vec<ConnectedWallet>), Error> {
        let (world, settings) = (wallets.world, &wallets.settings);
        let schedule = Schedule {
            end: world.blocks(),
            blocks_a_day: BITCOIN_BLOCKS_A_DAY,
            steps: wallets.syncs.iter().map(|sync| sync.end as u64).collect(),
            shown: Vec::from_iter(world.generated.map(|_| BITCOIN_BLOCKS_A_DAY)),
            users: SampleSize::EnoughFrom(FIRST_WALLETS).unless_chosen(settings.trials),
            is_controlled: true,
        };
        let followed = schedule.follow(wallets, observer)?;
        let (clients, learnt) = (followed.users, followed.exposure);
        let universe = clients.first().ok_or(Error::NoSuchWallets)?.universe;
        let price = wallets.price()?;
        let active_blocks_a_year =
            settings.active_blocks_a_year.unwrap_or_else(|| active_blocks(world, &clients));
        let summary = Self {
            profile: ProfileSummary::of(settings),
            wallet: WalletSummary::of(wallets, &clients),
            universe,
            filters_seen: wallets.syncs.len() as u64,
            between: settings.between,
            filter: FilterSummary::of(settings, &clients),
            price,
            active_blocks_a_year,
            bytes_a_day: price.of_blocks(
                BITCOIN_BLOCKS_A_DAY,
                active_blocks_a_year as f64 / BLOCKS_A_YEAR as f64,
            ),
            learnt,
        };
        Ok((summary, clients))
    }
}

fn active_blocks(world: BitcoinWorld, clients: &[ConnectedWallet]) -> u64 {
    let of_each = |client: &ConnectedWallet| {
        world.graph().blocks_with(client.owner.wallet.ids()).len() as u64
    };
    let counted = || {
        clients.iter().map(of_each).sum::<u64>() * BLOCKS_A_YEAR
            / (clients.len() as u64 * world.blocks())
    };
    world.generated.map_or(ACTIVE_BLOCKS_A_YEAR, |_| counted())
}

impl WalletSummary {
    fn of(wallets: &WalletStudy, clients: &[ConnectedWallet]) -> Self {
        let public = wallets.world.graph().all_addresses();
        let truths =
            Vec::from_iter(clients.iter().map(|client| Truth::new(&client.owner.wallet, public)));
        let count = |role| Mean::of(truths.iter().map(|truth| truth.count(role) as f64));
        let count = |role| count(role).map_or(0, |count| count.mean.round() as u64);
        let simulated = wallets.settings.wallet.is_none() || wallets.world.generated.is_some();
        Self {
            simulated,
            assumed_paid: wallets.settings.assume_paid && !simulated,
            spent: count(Role::Spent),
            receive_only: count(Role::ReceiveOnly),
            unused: count(Role::Unused),
        }
    }

    pub fn on_chain(&self) -> u64 {
        self.spent + self.receive_only
    }
}

impl FilterSummary {
    fn of(settings: &Settings, clients: &[ConnectedWallet]) -> Self {
        let mean = |value: fn(&Filter, u64) -> Option<f64>| {
            Mean::of(
                clients
                    .iter()
                    .filter_map(|client| value(&client.first.filter, client.first.elements)),
            )
        };
        let is_recognised = |client: &ConnectedWallet| {
            recognise(&client.first.filter).iter().any(|fit| fit.name() == settings.profile.name())
        };
        let false_hits = |client: &ConnectedWallet| {
            Tally::new(
                client.server.decoys_in_first_filter().total_matches(),
                client.universe.decoys,
            )
        };
        Self {
            elements: mean(|_, elements| Some(elements as f64)),
            estimated_elements: mean(|filter, _| estimate_elements(filter)),
            bytes: mean(|filter, _| Some(filter.size().bytes().into())),
            hashes: mean(|filter, _| Some(filter.size().hashes().into())),
            bits_per_element: mean(|filter, elements| {
                (elements > 0).then(|| f64::from(filter.size().bits()) / elements as f64)
            }),
            fill: mean(|filter, _| Some(filter.fill())),
            predicted_fp: mean(|filter, elements| {
                Some(predicted_fp(elements, filter.size().bits().into(), filter.size().hashes()))
            }),
            fp_measured: Rate::across(clients.iter().map(false_hits)),
            recognised: clients.iter().map(is_recognised).collect::<Tally>().rate(),
        }
    }
}
