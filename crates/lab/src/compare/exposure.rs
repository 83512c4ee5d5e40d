//! Every client on one scale: what it downloads in a day, and what the server names.

use filterlab_experiment::Rate;
use serde::Serialize;

use super::RateUnit;
use crate::leak::client::FetchPolicy;
use crate::leak::score::{Exposure, ExposureAfter, NullControl};
use crate::leak::world::{DAYS_SIMULATED, User};

/// The blockchain that a client follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Chain {
    Ethereum,
    Bitcoin,
}

impl Chain {
    /// Its name as a sentence has it, with a capital.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ethereum => "Ethereum",
            Self::Bitcoin => "Bitcoin",
        }
    }
}

/// The way in which a client finds the transactions or logs that concern it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientKind {
    /// It tests each header's bloom for `watched` contracts, and fetches the logs of the blocks
    /// that match.
    LogsBloom { watched: u64 },
    /// It tells the server its contracts, and the server searches for it.
    EthGetLogs,
    /// It downloads every log.
    EveryEthereumBlock,
    /// It sends the server a Bloom filter, as the named wallet program does.
    Bip37 { profile: &'static str },
    /// It tests each block's filter by itself, and fetches the blocks that match.
    Bip158(Bip158User),
    /// It tells the server each of its scripts.
    Electrum,
    /// It downloads every block.
    EveryBitcoinBlock,
}

/// How a BIP158 row differs from the main user, who takes a new address for each coin and has one peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bip158User {
    Main,
    /// A user with fewer transactions.
    Occasional,
    /// A user who keeps to one address.
    Reusing,
    /// The main user, who fetches as this real program does.
    Running(FetchPolicy),
}

impl ClientKind {
    /// Whether it uses a filter. The others are there to be compared with.
    pub fn has_filter(self) -> bool {
        self.rate_unit().is_some()
    }

    /// The row's key in JSON and CSV.
    fn deployment(self) -> String {
        match self {
            Self::LogsBloom { .. } => "logs_bloom".into(),
            Self::EthGetLogs => "eth_get_logs".into(),
            Self::EveryEthereumBlock => "ethereum_every_block".into(),
            Self::Bip37 { profile } => format!("bip37_{}", profile.replace(['-', '.'], "_")),
            Self::Bip158(Bip158User::Main) => "bip158".into(),
            Self::Bip158(Bip158User::Occasional) => "bip158_occasional".into(),
            Self::Bip158(Bip158User::Reusing) => "bip158_reuse".into(),
            Self::Bip158(Bip158User::Running(program)) => format!("bip158_{}", program.client),
            Self::Electrum => "electrum".into(),
            Self::EveryBitcoinBlock => "bitcoin_every_block".into(),
        }
    }

    fn chain(self) -> Chain {
        match self {
            Self::LogsBloom { .. } | Self::EthGetLogs | Self::EveryEthereumBlock => Chain::Ethereum,
            Self::Bip37 { .. } | Self::Bip158(_) | Self::Electrum | Self::EveryBitcoinBlock => {
                Chain::Bitcoin
            }
        }
    }

    fn rate_unit(self) -> Option<RateUnit> {
        match self {
            Self::LogsBloom { .. } => Some(RateUnit::ContractWatched),
            Self::Bip37 { .. } => Some(RateUnit::BlockElement),
            Self::Bip158(_) => Some(RateUnit::WalletScript),
            Self::EthGetLogs
            | Self::EveryEthereumBlock
            | Self::Electrum
            | Self::EveryBitcoinBlock => None,
        }
    }
}

/// What one kind of client downloads, and what the server learns of it. The figures of privacy are
/// those of the generated week, except under `recorded`.
#[derive(Clone, Debug, Serialize)]
pub struct ExposureRow {
    /// The row's key in JSON and CSV, which `client` decides.
    pub deployment: String,
    #[serde(skip)]
    pub client: ClientKind,
    pub chain: Chain,
    /// On Ethereum, the contracts that the user watches, where that matters.
    pub watched: Option<u64>,
    /// On Bitcoin, who is simulated in the week.
    pub user: Option<User>,
    /// The filter's false-positive rate on the input, for each `rate_unit`. `None` for a client
    /// without a filter.
    pub fp_rate: Option<f64>,
    pub rate_unit: Option<RateUnit>,
    /// Projected from the input's blocks. `None` if those lack the logs.
    pub bytes_a_day: Option<f64>,
    /// `None` if no attacker was run on the input, or if that is too short to tell.
    pub recorded: Option<OnRecorded>,
    /// How long the server watched.
    pub days: f64,
    /// The share of the user's addresses or contracts that the server names after one day.
    pub exposure_after_a_day: Option<f64>,
    /// The same share at the end.
    pub exposure: Option<f64>,
    /// `None` if less than half is named by the end.
    pub days_to_name_half: Option<f64>,
    /// How many users were simulated. This field and those below are `None` or empty where the
    /// exposure follows from the protocol, so that no attacker was run.
    pub users: Option<u64>,
    /// `exposure`, with its counts and its interval.
    pub exposure_measured: Option<Rate>,
    pub precision: Option<Rate>,
    pub points: Vec<ExposureAfter>,
    pub null_control: Option<NullControl>,
}

/// What the same attack names on the input's own blocks, in place of the generated week.
#[derive(Clone, Debug, Serialize)]
pub struct OnRecorded {
    pub blocks: u64,
    pub users: u64,
    pub exposure: Rate,
    pub precision: Option<Rate>,
    pub null_control: Option<NullControl>,
}

impl ExposureRow {
    /// The row of a client without a filter, whose exposure needs no attack. One that sends its
    /// query gives everything away at once, and one that fetches everything gives nothing away.
    pub(super) fn baseline(client: ClientKind, bytes_a_day: Option<f64>) -> Self {
        let names_all = match client {
            ClientKind::EthGetLogs | ClientKind::Electrum => true,
            ClientKind::EveryEthereumBlock | ClientKind::EveryBitcoinBlock => false,
            // `attacked` replaces these figures with what it measured.
            ClientKind::LogsBloom { .. } | ClientKind::Bip37 { .. } | ClientKind::Bip158(_) => {
                false
            }
        };
        Self {
            deployment: client.deployment(),
            client,
            chain: client.chain(),
            watched: if let ClientKind::LogsBloom { watched } = client {
                Some(watched)
            } else {
                None
            },
            user: None,
            fp_rate: None,
            rate_unit: client.rate_unit(),
            bytes_a_day,
            recorded: None,
            days: DAYS_SIMULATED as f64,
            exposure_after_a_day: Some(names_all.into()),
            exposure: Some(names_all.into()),
            days_to_name_half: names_all.then_some(0.0),
            users: None,
            exposure_measured: None,
            precision: None,
            points: Vec::new(),
            null_control: None,
        }
    }

    /// The row of a client that was attacked on the generated `week`, and perhaps on the `recorded`
    /// blocks too.
    pub(super) fn attacked(
        client: ClientKind,
        bytes_a_day: Option<f64>,
        fp_rate: Option<f64>,
        week: &Exposure,
        recorded: Option<&Exposure>,
    ) -> Self {
        let share = |point: &ExposureAfter| point.exposure.map(|named| named.rate);
        Self {
            fp_rate,
            recorded: recorded.and_then(OnRecorded::of),
            days: week.at_end.days,
            exposure_after_a_day: week
                .points
                .iter()
                .find(|point| point.days == 1.0)
                .and_then(share),
            exposure: share(&week.at_end),
            days_to_name_half: week.days_to_name_half,
            users: Some(week.users),
            exposure_measured: week.at_end.exposure,
            precision: week.at_end.precision,
            points: week.points.clone(),
            null_control: week.null_control.clone(),
            ..Self::baseline(client, bytes_a_day)
        }
    }

    pub(super) fn of_user(self, user: User) -> Self {
        Self { user: Some(user), ..self }
    }
}

impl OnRecorded {
    fn of(Exposure { users, at_end, null_control, .. }: &Exposure) -> Option<Self> {
        let (blocks, exposure, precision) = (at_end.blocks, at_end.exposure?, at_end.precision);
        Some(Self {
            blocks,
            users: *users,
            exposure,
            precision,
            null_control: null_control.clone(),
        })
    }
}
