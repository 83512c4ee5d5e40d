//! Marks the server's answers for one kind of wallet under one defence.

use filterlab_chain::Observer;
use filterlab_experiment::{Mean, Rate, Seed};
use serde::Serialize;

use super::Settings;
use super::wallets::{Reuse, Source, SyncedWallet, WalletStudy};
use crate::Error;
use crate::leak::attacker::bip158::{Scores, ServerView, Suspects};
use crate::leak::attacker::named;
use crate::leak::client::Defence;
use crate::leak::score::{
    Exposure, NamingScore, SampleSize, Schedule, StudyResult, exposure_across,
};
use crate::leak::world::{BITCOIN_BLOCKS_A_DAY, BitcoinWorld, ScriptId, Window};

/// The wallets that a row starts with. Wallets differ widely, and 73 is the fewest for which
/// Wilson's 95% interval for "none is exposed" ends at about 5%.
pub(super) const FIRST_WALLETS: u64 = 73;
/// The wallets of a row with decoys or ranges, or of the user's own wallet under a random defence.
/// Those rows are dearer to attack or say less, so we keep them small unless the user chooses.
const FIXED_WALLETS: u64 = 20;
/// The wallets of a row that reuses each of many addresses. We keep it small because such wallets
/// differ little, and fetch so much of the chain that each takes seconds.
const REUSING_WALLETS: u64 = 8;

/// A rule for which scripts to report. Each is scored by itself, to show what each step of the
/// attack adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Attack {
    /// Scripts in a fetched block, less any that an unfetched block rules out.
    Elimination,
    /// Those of them that are in at least two fetched blocks.
    Repeats,
    /// Those that either method scores at 0.5 or more.
    Likely,
    /// Those that are named by scoring reused scripts jointly.
    Joint,
    /// Those that are named by following change.
    Graph,
    /// The server's answer, from both methods.
    Named,
}

/// What one kind of wallet downloads under one defence, and what the server learns. Means are
/// across the wallets.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    #[serde(rename = "address_reuse")]
    pub reuse: Reuse,
    #[serde(flatten)]
    pub defence: Defence,
    pub wallets: u64,
    /// A wallet's addresses that are on the chain, on average.
    pub addresses: u64,
    pub fetched_blocks: Option<Mean>,
    /// Filters and fetched blocks, from all peers together.
    pub bytes_a_day: Option<Mean>,
    pub attacks: Vec<AttackScore>,
    #[serde(flatten)]
    pub learnt: Exposure,
    /// Scripts named from as many fetches that belong to no wallet. It is not run for ranges.
    pub named_by_null_control: Option<Mean>,
}

/// How well one attack did, over all the wallets of a row.
#[derive(Clone, Debug, Serialize)]
pub struct AttackScore {
    pub attack: Attack,
    /// The scripts that it reported for a wallet.
    pub returned: Option<Mean>,
    /// The share of those that are the wallet's.
    pub precision: Option<Rate>,
    /// The share of the wallet's scripts that were reported.
    pub recall: Option<Rate>,
    /// Scripts returned for each of the wallet's among them. `None` if none is the wallet's.
    pub anonymity_set: Option<Mean>,
}

impl Row {
    /// Makes one row for each defence and each kind of wallet that the world has enough addresses
    /// for.
    pub(crate) fn all(
        world: BitcoinWorld,
        settings: &Settings,
        seed: Seed,
        observer: &dyn Observer,
    ) -> Result<Vec<Self>, Error> {
        let has_whole_wallets = world.generated.is_some() || settings.transactions_a_week.is_some();
        let kinds = match &settings.kinds[..] {
            _ if settings.wallet.is_some() && world.generated.is_none() => &[Reuse::Supplied][..],
            [] if has_whole_wallets => &[Reuse::None, Reuse::Some, Reuse::Heavy, Reuse::Always],
            [] => &[Reuse::None, Reuse::Some, Reuse::Heavy],
            chosen => chosen,
        };
        let (mut rows, mut lack) = (Vec::new(), None);
        for &reuse in kinds {
            let of_kind = Source::new(world, settings, reuse).and_then(|source| {
                let row = |&defence| {
                    Self::of(
                        &WalletStudy { world, settings, source: &source, reuse, defence, seed },
                        observer,
                    )
                };
                settings.defences.iter().map(row).collect::<Result<Vec<_>, _>>()
            });
            match of_kind {
                Err(error @ (Error::TooFewAddresses { .. } | Error::NoSuchWallets))
                    if settings.kinds.is_empty() =>
                {
                    lack = lack.or(Some(error));
                }
                of_kind => rows.extend(of_kind?),
            }
        }
        lack.filter(|_| rows.is_empty()).map_or(Ok(rows), Err)
    }

    fn of(wallets: &WalletStudy, observer: &dyn Observer) -> Result<Self, Error> {
        let WalletStudy { world, settings, reuse, defence, .. } = *wallets;
        let users = match (reuse, defence) {
            // Trials that cannot differ would only narrow the interval.
            (Reuse::Supplied, _) if !defence.is_random() => SampleSize::Exactly(1),
            (Reuse::None | Reuse::Always, Defence { decoy_fetches: 0, range_blocks: 1, .. }) => {
                SampleSize::EnoughFrom(FIRST_WALLETS).unless_chosen(settings.trials)
            }
            (Reuse::Some | Reuse::Heavy, _) => {
                SampleSize::Exactly(REUSING_WALLETS).unless_chosen(settings.trials)
            }
            _ => SampleSize::Exactly(FIXED_WALLETS).unless_chosen(settings.trials),
        };
        let schedule = Schedule {
            end: world.blocks(),
            blocks_a_day: BITCOIN_BLOCKS_A_DAY,
            steps: (BITCOIN_BLOCKS_A_DAY..world.blocks())
                .step_by(BITCOIN_BLOCKS_A_DAY as usize)
                .filter(|_| !settings.days.is_empty())
                .collect(),
            shown: settings.days.iter().map(|days| days * BITCOIN_BLOCKS_A_DAY).collect(),
            users,
            is_controlled: defence.range_blocks == 1,
        };
        let StudyResult { users: clients, outcomes, exposure } =
            schedule.follow(wallets, observer)?;
        let mean = |value: &dyn Fn(&SyncedWallet) -> f64| Mean::of(clients.iter().map(value));
        let addresses = mean(&|client| client.own.len() as f64).ok_or(Error::NoSuchWallets)?;
        let at_end = &outcomes[&world.blocks()];
        let score = |(at, &(attack, _)): (usize, &(Attack, _))| {
            AttackScore::of(attack, at_end.iter().map(|one| one.each[at].1))
        };
        let strangers = exposure.null_control.iter().flat_map(|control| &control.named);
        Ok(Self {
            reuse,
            defence,
            wallets: exposure.users,
            addresses: addresses.mean.round() as u64,
            fetched_blocks: mean(&|client| client.fetched.len() as f64),
            bytes_a_day: mean(&|client| {
                world.bytes_a_day_fetching(&client.fetched, defence.peers_asked)
            }),
            attacks: at_end[0].each.iter().enumerate().map(score).collect(),
            named_by_null_control: Mean::of(strangers.map(|&named| named as f64)),
            learnt: exposure,
        })
    }

    pub fn score(&self, attack: Attack) -> Option<&AttackScore> {
        self.attacks.iter().find(|score| score.attack == attack)
    }
}

/// The server's answer for one wallet, marked.
pub(super) struct MarkedAnswers {
    pub(super) named: NamingScore,
    /// The marks of each step of the attack. It is empty unless they were asked for.
    each: Vec<(Attack, NamingScore)>,
}

impl MarkedAnswers {
    /// `seen` and `own` are ascending.
    pub(super) fn of(
        window: &Window,
        seen: &[usize],
        defence: Defence,
        own: &[ScriptId],
        each_attack: bool,
    ) -> Self {
        let view = ServerView::new(window, seen, defence);
        let suspects = Suspects::of(&view);
        let items = own.iter().filter(|&&script| window.holds(script)).count();
        let mark = |scripts: &mut dyn Iterator<Item = ScriptId>| {
            let count = |(named, right), script| {
                (named + 1, right + usize::from(own.binary_search(&script).is_ok()))
            };
            let (named, right) = scripts.fold((0, 0), count);
            NamingScore::new(named, right, items)
        };
        let mark_named =
            |scores: Scores| mark(&mut named(scores).into_iter().map(|(script, _)| script));
        let named = mark_named(suspects.together());
        let in_fetches =
            |fewest| mark(&mut view.remaining().filter(|one| one.1 >= fewest).map(|one| one.0));
        let each = each_attack.then(|| {
            vec![
                (Attack::Elimination, in_fetches(1)),
                (Attack::Repeats, in_fetches(2)),
                (Attack::Likely, mark(&mut suspects.together().into_keys())),
                (Attack::Joint, mark_named(suspects.by_reuse)),
                (Attack::Graph, mark_named(suspects.by_change)),
                (Attack::Named, named),
            ]
        });
        Self { named, each: each.unwrap_or_default() }
    }
}

impl AttackScore {
    fn of(attack: Attack, answers: impl Iterator<Item = NamingScore> + Clone) -> Self {
        let returned = answers.clone().map(|one| one.precision);
        let cover = returned
            .clone()
            .filter(|one| one.hits > 0)
            .map(|one| one.trials as f64 / one.hits as f64);
        Self {
            attack,
            returned: Mean::of(returned.clone().map(|one| one.trials as f64)),
            precision: Rate::across(returned),
            recall: exposure_across(answers.map(|one| one.exposure)),
            anonymity_set: Mean::of(cover).map(|mean| mean.at_least(1.0)),
        }
    }
}
