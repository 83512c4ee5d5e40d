//! The same attacks and costs along one axis.

use filterlab_bip37::{Outpoints, Profile, TweakPolicy, Update};
use filterlab_chain::{Blocks, Observer};
use filterlab_experiment::Seed;
use serde::Serialize;

use super::scenario::Scenario;
use super::{Basis, ScenarioResult, Settings};
use crate::Error;
use crate::leak::attacker::Universe;
use crate::leak::score::Calibration;
use crate::leak::world::{AddressPools, BITCOIN_BLOCKS_A_DAY, BitcoinWorld, ChainOverrides};

/// The sizes of wallet on that axis. The points of all four axes are our choice, and lie on both
/// sides of the default.
const ADDRESSES: [u64; 6] = [2, 20, 100, 500, 2_000, 10_000];
/// The target false-positive rates.
const RATES: [f64; 7] = [1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.03, 0.1];
/// The numbers of filters that the server sees.
const FILTERS: [u64; 4] = [1, 2, 3, 5];
/// The numbers of candidates.
const UNIVERSES: [u64; 5] = [1_000_000, 10_000_000, 33_000_000, 100_000_000, 300_000_000];

/// The setting that a sweep varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    Addresses,
    Rate,
    Filters,
    Universe,
    Countermeasures,
    Profiles,
}

/// The result of `leak bip37 --sweep`.
#[derive(Debug, Serialize)]
pub struct LeakSweep {
    #[serde(flatten)]
    pub basis: Basis,
    pub axis: Axis,
    pub points: Vec<Point>,
    /// The attacker's probabilities against the truth, over the matches of all points.
    pub calibration: Calibration,
}

/// One scenario of a sweep.
#[derive(Debug, Serialize)]
pub struct Point {
    /// Where the point lies, on an axis of numbers.
    pub value: Option<f64>,
    /// Where it lies, on an axis of countermeasures or profiles.
    pub name: Option<&'static str>,
    /// The download of a day in which the wallet has no transaction.
    pub idle_bytes_a_day: Option<f64>,
    /// On the rate axis: how much the one-filter anonymity set has grown since the first point,
    /// for each megabyte that a day's download has grown.
    pub anonymity_per_extra_megabyte: Option<f64>,
    #[serde(flatten)]
    pub outcome: ScenarioResult,
}

/// Runs one scenario for each point of the axis. With `simulate`, a chain that is generated to the
/// shape of the blocks takes their place.
pub fn run(
    blocks: &dyn Blocks,
    base: &Settings,
    axis: Axis,
    simulate: Option<ChainOverrides>,
    seed: Seed,
) -> Result<LeakSweep, Error> {
    base.check_limits()?;
    BitcoinWorld::read(blocks, simulate, base.user.habits, seed, |world| {
        LeakSweep::of(world, base, axis, Some(blocks), seed, blocks.observer())
    })
}

impl LeakSweep {
    /// Missed transactions are counted if the blocks are given, `to_serve` again.
    pub(crate) fn of(
        world: BitcoinWorld,
        base: &Settings,
        axis: Axis,
        to_serve: Option<&dyn Blocks>,
        seed: Seed,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let trials = base.trials.unwrap_or(Settings::FIXED_TRIALS);
        let base = Settings { trials: Some(trials), ..base.clone() };
        let (labels, settings): (Vec<_>, Vec<_>) =
            scenarios(world, &base, axis)?.into_iter().unzip();
        settings.iter().try_for_each(Settings::check_limits)?;
        let filters = world.recorded.prices.compact_filters(seed);
        let run = |settings| Scenario::run(world, settings, filters, seed, observer);
        let mut scenarios = settings.iter().map(run).collect::<Result<Vec<_>, _>>()?;
        to_serve.map(|blocks| Scenario::serve(&mut scenarios, blocks)).transpose()?;

        let (mut points, mut forecasts) = (Vec::<Point>::new(), Vec::new());
        for (Label { value, name }, scenario) in labels.into_iter().zip(scenarios) {
            let mut point = Point {
                value,
                name,
                idle_bytes_a_day: scenario
                    .outcome
                    .download
                    .price
                    .of_blocks(BITCOIN_BLOCKS_A_DAY, 0.0),
                anonymity_per_extra_megabyte: None,
                outcome: scenario.outcome,
            };
            if let (Axis::Rate, Some(first)) = (axis, points.first()) {
                point.anonymity_per_extra_megabyte = point.bought_since(first);
            }
            points.push(point);
            forecasts.extend(scenario.forecasts);
        }
        let basis = Basis::new(
            world,
            points.first().map_or(0, |first| first.outcome.summary.learnt.users),
            seed,
        );
        Ok(Self { basis, axis, points, calibration: Calibration::of(&forecasts) })
    }
}

impl Point {
    /// The anonymity that this point has gained over the `first`, for each further megabyte a day.
    fn bought_since(&self, first: &Self) -> Option<f64> {
        let anonymity = |point: &Self| Some(point.outcome.anonymity_with_one_filter()?.mean);
        let megabytes = (self.idle_bytes_a_day? - first.idle_bytes_a_day?) / 1e6;
        let gained = anonymity(self)? - anonymity(first)?;
        (megabytes > 0.0).then(|| gained / megabytes)
    }
}

/// Where a point lies on its axis. One of the two is given, as in [`Point`].
struct Label {
    value: Option<f64>,
    name: Option<&'static str>,
}

fn scenarios(
    world: BitcoinWorld,
    base: &Settings,
    axis: Axis,
) -> Result<Vec<(Label, Settings)>, Error> {
    let at = |value: f64, settings| (Label { value: Some(value), name: None }, settings);
    let named = |(name, settings)| (Label { value: None, name: Some(name) }, settings);
    let with_profile = |profile| Settings { profile, ..base.clone() };
    Ok(match axis {
        Axis::Addresses => {
            let available = AddressPools::of(world.graph(), base.profile.segwit()).available();
            if available < ADDRESSES[0] {
                return Err(Error::TooFewAddresses {
                    available: available as usize,
                    wanted: ADDRESSES[0] as usize,
                });
            }
            let sizes = ADDRESSES.into_iter().filter(|&size| size <= available);
            sizes
                .map(|addresses| {
                    at(addresses as f64, Settings { addresses: Some(addresses), ..base.clone() })
                })
                .collect()
        }
        Axis::Rate => {
            RATES.map(|rate| at(rate, with_profile(base.profile.with_target_fp(rate)))).into()
        }
        Axis::Filters => FILTERS
            .map(|filters| at(filters as f64, Settings { filters: Some(filters), ..base.clone() }))
            .into(),
        Axis::Universe => {
            let universe = |size| Universe { size, ..base.universe.clone() };
            UNIVERSES
                .map(|size| at(size as f64, Settings { universe: universe(size), ..base.clone() }))
                .into()
        }
        Axis::Countermeasures => countermeasures(base).map(named).into(),
        Axis::Profiles => Profile::KNOWN
            .iter()
            .map(|&profile| named((profile.name(), with_profile(profile))))
            .collect(),
    })
}

fn countermeasures(base: &Settings) -> [(&'static str, Settings); 5] {
    // Without its keys in the filter, a wallet finds its spends only by their outpoints.
    let hash_only = |profile: Profile| {
        profile.with_inserts_keys(false).with_outpoints(Outpoints::All).with_update(Update::All)
    };
    let fixed_tweak = base.profile.with_tweak_policy(TweakPolicy::Fixed);
    [
        ("none", base.clone()),
        ("hash_only", Settings { profile: hash_only(base.profile), ..base.clone() }),
        ("fixed_tweak", Settings { profile: fixed_tweak, ..base.clone() }),
        ("padded", Settings { padded: true, ..base.clone() }),
        ("all_three", Settings { profile: hash_only(fixed_tweak), padded: true, ..base.clone() }),
    ]
}
