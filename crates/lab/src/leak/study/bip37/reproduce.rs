//! Published BIP37 results beside their formulas and our simulations.

use filterlab_bip37::attacker::{Census, Evidence};
use filterlab_bip37::{Filter, Profile};
use filterlab_chain::Observer;
use filterlab_sketch::sizing::predicted_fp;
use rand::RngExt;
use rand_distr::{Distribution, Poisson};
use rayon::prelude::*;
use serde::Serialize;

use super::Settings;
use crate::Error;
use crate::leak::attacker::Universe;
use crate::leak::attacker::bip37::{ReceivedFilters, Searcher};
use crate::leak::random_key;
use filterlab_experiment::{Mean, Seed, random_bytes};

/// The filters that are built for each figure that is drawn. They are cheap, so we take enough for
/// a narrow interval. Scans are far dearer, and take `trials`.
const DRAWN_FILTERS: u64 = 20_000;

/// A publication whose figures can be reproduced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Paper {
    /// Gervais, Karame, Gruber and Capkun, "On the Privacy Provisions of Bloom Filters in
    /// Lightweight Bitcoin Clients" (2014). Its figures are taken as Karame's book retells them.
    #[serde(rename = "gervais-2014")]
    Gervais2014,
    /// Jonas Nick, "Privacy in BitcoinJ" (2015).
    #[serde(rename = "nick-2015")]
    Nick2015,
}

/// The result of `leak bip37 --reproduce`.
#[derive(Debug, Serialize)]
pub struct Reproduction {
    pub paper: Paper,
    pub seed: Seed,
    /// The number of candidates that the publication tested.
    pub universe_size: u64,
    pub figures: Vec<Figure>,
}

/// One quantity, as it was published, by its formula, and in our simulation.
#[derive(Debug, Serialize)]
pub struct Figure {
    pub quantity: &'static str,
    /// The size of the wallet.
    pub addresses: u64,
    /// `None` for a check of our own.
    pub published: Option<f64>,
    /// The paper's formula, with our sizing and unrounded.
    pub formula: f64,
    /// What a simulation should give, which is the formula's value unless that cuts a corner.
    pub expected: f64,
    pub simulated: Option<Mean>,
    pub method: Counting,
    /// Whether `expected` is within the simulation's 99.9% interval.
    pub agrees: bool,
}

/// How a simulation came by its number of false positives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Counting {
    /// Every candidate was tested against the filter.
    Scanned,
    /// The number was drawn from a Poisson distribution, at the rate that a real filter's fill gives.
    Drawn,
}

impl Counting {
    /// The word for it in a table.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scanned => "scanned",
            Self::Drawn => "drawn",
        }
    }
}

pub fn run(
    paper: Paper,
    trials: Option<u64>,
    seed: Seed,
    observer: &dyn Observer,
) -> Result<Reproduction, Error> {
    let trials = trials.unwrap_or(Settings::FIXED_TRIALS);
    let universe = match paper {
        Paper::Gervais2014 => 33_000_000,
        Paper::Nick2015 => 56_000_000,
    };
    let study = Reproducer { universe, trials, seed, observer };
    let figures = match paper {
        Paper::Gervais2014 => study.gervais()?,
        Paper::Nick2015 => study.nick()?,
    };
    Ok(Reproduction { paper, seed, universe_size: universe, figures })
}

/// The settings that all figures of one publication share.
struct Reproducer<'a> {
    universe: u64,
    trials: u64,
    seed: Seed,
    observer: &'a dyn Observer,
}

impl Reproducer<'_> {
    fn gervais(&self) -> Result<Vec<Figure>, Error> {
        let mut figures = Vec::new();
        for (addresses, published) in [(10, 0.99), (15, 0.80)] {
            let false_positives = self.universe as f64 * formula_rate(addresses)?;
            let guess = |(trial, filter): (usize, &Filter)| {
                let mean = self.universe as f64 * filter.false_positive_rate();
                let generator = &mut self
                    .seed
                    .derive("false positives", addresses << 32 | trial as u64)
                    .generator();
                guess_all(
                    addresses,
                    Poisson::new(mean).map_or(0.0, |counts| counts.sample(generator)),
                )
            };
            let filters = self.filters(addresses, DRAWN_FILTERS)?;
            let simulated = Mean::of(filters.iter().enumerate().map(guess));
            let expected = guess_all_on_average(addresses, false_positives);
            figures.push(Figure {
                published: Some(published),
                formula: guess_all(addresses, false_positives),
                ..Figure::new(
                    "chance of guessing every address",
                    addresses,
                    expected,
                    simulated,
                    Counting::Drawn,
                )
            });
        }
        // The draw is checked where there is something to count, on the very filters scanned.
        let filters = self.filters(50, self.trials)?;
        let counted = self.scan(&filters)?.into_iter().map(|found| found.total_matches() as f64);
        let ratios = counted
            .zip(&filters)
            .map(|(count, one)| count / (self.universe as f64 * one.false_positive_rate()));
        figures.push(Figure::new(
            "false positives counted / drawn",
            50,
            1.0,
            Mean::of(ratios),
            Counting::Scanned,
        ));
        Ok(figures)
    }

    fn nick(&self) -> Result<Vec<Figure>, Error> {
        let addresses = Profile::BITCOINJ_0_12.unused_keys().into();
        let (rate, keys) = (formula_rate(addresses)?, self.universe as f64);
        let found = self.scan(&self.filters(addresses, self.trials)?)?;
        let figure = |quantity, published, expected, count: &dyn Fn(&Census) -> f64| Figure {
            published: Some(published),
            ..Figure::new(
                quantity,
                addresses,
                expected,
                Mean::of(found.iter().map(count)),
                Counting::Scanned,
            )
        };
        let singles = |found: &Census| found.total_matches() as f64;
        let pairs = |found: &Census| found.matches(Evidence::KeyAndHash) as f64;
        Ok(vec![
            figure("false-positive rate", 0.000_146, rate, &|found| singles(found) / keys),
            figure("false positives of the scan", 8_200.0, keys * rate, &singles),
            figure("false positives of the pair test", 1.19, keys * rate * rate, &pairs),
        ])
    }

    /// Filters of wallets that hold `addresses` keys with their hashes, none of them a candidate.
    fn filters(&self, addresses: u64, count: u64) -> Result<Vec<Filter>, Error> {
        let filter = |trial| {
            let generator = &mut self.seed.derive("wallet", addresses << 32 | trial).generator();
            let pair = |_| [random_key(generator).to_vec(), random_bytes::<20>(generator).to_vec()];
            let elements: Vec<_> = (0..addresses).flat_map(pair).collect();
            Ok(Profile::BITCOINJ_0_11.filter(&elements, generator.random())?)
        };
        (0..count).into_par_iter().map(filter).collect()
    }

    /// The decoys that each filter matches.
    fn scan(&self, filters: &[Filter]) -> Result<Vec<Census>, Error> {
        let universe = &Universe { size: self.universe, revealed_share: 1.0, list: None };
        let searcher = Searcher {
            public: None,
            universe,
            also_listed: &[],
            seed: self.seed,
            observer: self.observer,
        };
        let alone = |filter: &Filter| ReceivedFilters {
            filters: vec![filter.clone()],
            further_searches: Vec::new(),
        };
        let (servers, _) = searcher.search(filters.iter().map(alone).collect())?;
        Ok(servers.iter().map(|server| server.decoys_in_first_filter()).collect())
    }
}

impl Figure {
    fn new(
        quantity: &'static str,
        addresses: u64,
        expected: f64,
        simulated: Option<Mean>,
        method: Counting,
    ) -> Self {
        // A few counts that happen to be equal have no spread, so Poisson's stands in.
        let is_chance = |mean: Mean| {
            mean.low == mean.high
                && (mean.mean - expected).abs() <= 3.29 * (expected / mean.samples as f64).sqrt()
        };
        let agrees = simulated.is_some_and(|mean| mean.agrees_with(expected) || is_chance(mean));
        Self {
            quantity,
            addresses,
            published: None,
            formula: expected,
            expected,
            simulated,
            method,
            agrees,
        }
    }
}

/// The false-positive rate of a bitcoinj 0.11 filter that holds a key and a hash for each of so
/// many addresses.
fn formula_rate(addresses: u64) -> Result<f64, Error> {
    let size = Profile::BITCOINJ_0_11.size_for(2 * addresses as u32)?;
    Ok(predicted_fp(2 * addresses, size.bits().into(), size.hashes()))
}

/// The chance of picking exactly the wallet's `N` addresses from among them and `S` false
/// positives: the product of `i / (i + S)` for `i` from 1 to `N`.
fn guess_all(addresses: u64, false_positives: f64) -> f64 {
    (1..=addresses).map(|left| left as f64 / (left as f64 + false_positives)).product()
}

/// The same when the false positives are a whole Poisson number with this mean, as they really are.
fn guess_all_on_average(addresses: u64, mean: f64) -> f64 {
    let mut chance = (-mean).exp();
    let term = |count: u32| {
        let term = chance * guess_all(addresses, count.into());
        chance *= mean / f64::from(count + 1);
        term
    };
    (0..50).map(term).sum()
}
