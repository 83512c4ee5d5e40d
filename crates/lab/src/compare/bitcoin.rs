//! Bitcoin's rows.

use filterlab_bip37::Profile;
use filterlab_bip158::Params;
use filterlab_chain::Observer;
use serde::Serialize;

use super::{Bip158User, ClientKind, Comparison, Deployment, ExposureRow, Row, Settings};
use crate::Error;
use crate::leak::client::{Defence, FetchPolicy};
use crate::leak::study::bip37::{self, WalletSummary};
use crate::leak::study::bip158::{self, Reuse};
use crate::leak::world::{
    BITCOIN_BLOCKS_A_DAY, BitcoinWorld, ChainModel, ChainOverrides, GeneratedChain, RecordedChain,
    User,
};

/// The two BIP37 programs that are always shown: one that inserts public keys, and one that does
/// not. The others are variants of these.
const PROGRAMS: [(Profile, Deployment); 2] = [
    (Profile::BITCOINJ_0_12, Deployment::Bip37Bitcoinj),
    (Profile::BREADWALLET, Deployment::Bip37Breadwallet),
];

/// The blocks, the generated week and the user that Bitcoin's rows were worked out for.
#[derive(Debug, Serialize)]
pub struct BitcoinBasis {
    pub block_count: u64,
    /// Some spent scripts are unknown, so addresses and BIP158 elements may be missing.
    pub approximate: bool,
    /// Whether the blocks are an unbroken run of a day or more, as the attack on fetches needs.
    pub is_long_run: bool,
    /// What the generated week is like.
    pub model: ChainModel,
    /// The user of each row of the week that does not say otherwise.
    pub user: User,
    /// The wallet that BIP37 is attacked with on the recorded blocks.
    pub wallet: Option<WalletSummary>,
    /// The addresses that a BIP37 server tries in the week: as many as were asked for, or all of the week's if those are more.
    pub universe_size: u64,
}

/// The settings of `leak bip37` for the row of one wallet program.
fn sending(settings: &Settings, profile: Profile) -> bip37::Settings {
    let Settings { wallet, assume_paid, universe, trials, .. } = settings.clone();
    let user = settings.user();
    bip37::Settings { profile, wallet, assume_paid, user, universe, trials, ..Default::default() }
}

/// The settings of `leak bip158` for the row of one user.
fn fetching(settings: &Settings, user: User) -> bip158::Settings {
    bip158::Settings {
        wallet: settings.wallet.clone(),
        kinds: vec![if user.reuses_address { Reuse::Always } else { Reuse::None }],
        transactions_a_week: Some(user.transactions_a_week),
        habits: user.habits,
        trials: settings.trials,
        defences: vec![Defence::NONE],
        each_attack: false,
        ..Default::default()
    }
}

/// The BIP37 programs that get a row.
fn profiles(settings: &Settings) -> impl Iterator<Item = Profile> {
    let is_shown =
        |profile: &Profile| settings.variants || PROGRAMS.iter().any(|(main, _)| main == profile);
    Profile::KNOWN.iter().copied().filter(is_shown)
}

pub(super) fn check_limits(settings: &Settings) -> Result<(), Error> {
    profiles(settings).try_for_each(|profile| sending(settings, profile).check_limits())?;
    fetching(settings, settings.user()).check_limits()
}

/// The BIP158 users and programs that get a row.
fn bip158_users(settings: &Settings) -> impl Iterator<Item = Bip158User> {
    let occasional = settings.transactions_a_week.is_none().then_some(Bip158User::Occasional);
    // Each program's first policy is its usual one.
    let mut programs = Vec::from_iter(FetchPolicy::KNOWN.into_iter().filter(|_| settings.variants));
    programs.dedup_by_key(|program| program.client);
    let usual = occasional.into_iter().chain([Bip158User::Main, Bip158User::Reusing]);
    usual.chain(programs.into_iter().map(Bip158User::Running))
}

impl Comparison {
    /// Adds all of Bitcoin's rows. It returns the generated week, which is made only if the
    /// settings ask for exposure.
    pub(super) fn add_bitcoin(
        &mut self,
        chain: &RecordedChain,
        settings: &Settings,
        observer: &dyn Observer,
    ) -> Result<Option<GeneratedChain>, Error> {
        let recorded = BitcoinWorld { recorded: chain, generated: None };
        let on_input = |profile| {
            bip37::Summary::run(recorded, &sending(settings, profile), self.seed, observer)
        };
        let on_input = profiles(settings).map(on_input).collect::<Result<Vec<_>, _>>()?;
        for (profile, deployment) in PROGRAMS {
            let summary = on_input.iter().find(|summary| summary.profile.name == profile.name());
            self.rows.extend(summary.map(|summary| Row::bip37(deployment, summary)));
        }
        let price = chain.prices.bip158(fetching(settings, settings.user()).watched_scripts());
        self.rows.push(Row::bip158(&chain.prices.compact_filters(self.seed), price));

        let mut basis = BitcoinBasis {
            block_count: chain.blocks(),
            approximate: chain.is_approximate(),
            is_long_run: chain.is_consecutive() && chain.blocks() >= BITCOIN_BLOCKS_A_DAY,
            model: chain.model(ChainOverrides::default()),
            user: settings.user(),
            wallet: on_input.first().map(|summary| summary.wallet),
            universe_size: settings.universe.size,
        };
        let generated = settings
            .exposure
            .then(|| basis.model.generate(settings.habits, self.seed))
            .transpose()?;
        if generated.is_some() {
            let week = BitcoinWorld { generated: generated.as_ref(), ..recorded };
            basis.universe_size = basis.universe_size.max(week.scripts());
            self.add_bip37(week, &on_input, settings, observer)?;
            self.add_bip158(week, basis.is_long_run.then_some(recorded), settings, observer)?;
            let electrum = fetching(settings, basis.user).electrum_bytes_a_day(week);
            self.exposure.push(
                ExposureRow::baseline(ClientKind::Electrum, Some(electrum)).of_user(basis.user),
            );
            self.exposure.push(ExposureRow::baseline(
                ClientKind::EveryBitcoinBlock,
                Some(chain.prices.every_block_a_day()),
            ));
        }
        self.bitcoin = Some(basis);
        Ok(generated)
    }

    /// Adds the cost and exposure of each BIP37 program. `on_input` has each one's results on the
    /// recorded blocks.
    fn add_bip37(
        &mut self,
        week: BitcoinWorld,
        on_input: &[bip37::Summary],
        settings: &Settings,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        for (profile, bip37::Summary { filter, learnt, .. }) in profiles(settings).zip(on_input) {
            let in_week =
                bip37::Summary::run(week, &sending(settings, profile), self.seed, observer)?;
            let rate = filter
                .fp_measured
                .map(|counted| counted.rate)
                .or(filter.predicted_fp.map(|derived| derived.mean));
            let client = ClientKind::Bip37 { profile: profile.name() };
            self.exposure.push(
                ExposureRow::attacked(
                    client,
                    in_week.bytes_a_day,
                    rate,
                    &in_week.learnt,
                    Some(learnt),
                )
                .of_user(settings.user()),
            );
        }
        Ok(())
    }

    /// Adds the cost and exposure of each BIP158 user. `long_run` is the recorded blocks, if they
    /// are enough to attack.
    fn add_bip158(
        &mut self,
        week: BitcoinWorld,
        long_run: Option<BitcoinWorld>,
        settings: &Settings,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let main = settings.user();
        for kind in bip158_users(settings) {
            let (user, defence) = match kind {
                Bip158User::Main => (main, Defence::NONE),
                Bip158User::Occasional => {
                    (User { habits: main.habits, ..User::OCCASIONAL }, Defence::NONE)
                }
                Bip158User::Reusing => (User { reuses_address: true, ..main }, Defence::NONE),
                Bip158User::Running(program) => (main, program.defence),
            };
            let run = |world, days| {
                let settings =
                    bip158::Settings { days, defences: vec![defence], ..fetching(settings, user) };
                Ok(bip158::Row::all(world, &settings, self.seed, observer)?.swap_remove(0))
            };
            let on_input = match long_run.map(|recorded| run(recorded, &[])) {
                None | Some(Err(Error::TooFewAddresses { .. })) => None,
                Some(row) => Some(row?.learnt).filter(|learnt| learnt.is_telling()),
            };
            let in_week = run(week, &[1])?;
            let (cost, rate) = (
                in_week.bytes_a_day.map(|bytes| bytes.mean),
                Some(Params::BASIC.false_positive_rate()),
            );
            self.exposure.push(
                ExposureRow::attacked(
                    ClientKind::Bip158(kind),
                    cost,
                    rate,
                    &in_week.learnt,
                    on_input.as_ref(),
                )
                .of_user(user),
            );
        }
        Ok(())
    }
}
