//! The comparison's findings: which filter is fullest, which leaks soonest and which costs most.

use filterlab_chain::Origin;
use filterlab_experiment::Rate;
use filterlab_lab::compare::{
    Bip158User, Chain, ClientKind, Comparison, Deployment, ExposureRow, Row,
};
use filterlab_lab::leak::world::User;

use crate::leak::exposure::{caution_on_all, share, share_range};
use crate::words::{self, bytes, counted, percent, span};

/// The built-in blocks are fuller than most, so their rate would mislead if it stood alone. A test
/// holds this against what `saturation` measures on the corpus's evenly spaced headers.
const BUSIER_THAN_MOST: &str =
    " The built-in blocks are busier than most, so on a typical block it errs less often.";

/// How a row of the table of cost and privacy reads.
pub fn client_name(row: &ExposureRow) -> String {
    match row.client {
        ClientKind::LogsBloom { watched } => {
            format!("logsBloom ({})", counted(watched, "contract"))
        }
        ClientKind::EthGetLogs => "No filter: ask eth_getLogs".into(),
        ClientKind::EveryEthereumBlock => "No filter: all Ethereum logs".into(),
        ClientKind::Bip37 { profile } => format!("BIP37 ({})", profile.replace('-', " ")),
        ClientKind::Bip158(Bip158User::Occasional) => "BIP158 (occasional user)".into(),
        ClientKind::Bip158(Bip158User::Reusing) => "BIP158 (reuses an address)".into(),
        ClientKind::Bip158(Bip158User::Main) if row.user == Some(User::BUSY) => {
            "BIP158 (busy user)".into()
        }
        ClientKind::Bip158(Bip158User::Main) => "BIP158 (your user)".into(),
        ClientKind::Bip158(Bip158User::Running(program)) => format!("BIP158 ({})", program.name),
        ClientKind::Electrum => "No filter: ask Electrum".into(),
        ClientKind::EveryBitcoinBlock => "No filter: all Bitcoin blocks".into(),
    }
}

/// How a row of the table of saturation reads.
pub fn filter_name(row: &Row) -> &'static str {
    match row.deployment {
        Deployment::LogsBloom => "logsBloom",
        Deployment::Bip37Bitcoinj => "BIP37 (bitcoinj 0.12)",
        Deployment::Bip37Breadwallet => "BIP37 (breadwallet)",
        Deployment::Bip158 => "BIP158",
        Deployment::Lsm => "For scale: a database",
    }
}

/// The opening sentences. They say how much each filter gives away.
pub(super) fn headline(comparison: &Comparison) -> String {
    let named_with = |filter: &str, uses_it: fn(ClientKind) -> bool| {
        let rows = comparison.exposure.iter().filter(|row| uses_it(row.client));
        Some(format!(
            "{} with {filter}",
            share_range(rows.filter_map(|row| row.exposure_measured))?
        ))
    };
    let named = [
        named_with("logsBloom", |client| matches!(client, ClientKind::LogsBloom { .. })),
        named_with("BIP37", |client| matches!(client, ClientKind::Bip37 { .. })),
        named_with("BIP158", |client| matches!(client, ClientKind::Bip158(_))),
    ];
    let answer = format!(
        "A light client uses a filter so that it need not download every block, but its requests can \
         show the server which addresses or contracts it watches. In a simulated week, the share of \
         those that the server worked out was {}.",
        words::listed(named.into_iter().flatten()),
    );
    let shares = comparison.exposure.iter().filter_map(|row| row.exposure_measured);
    crate::leak::sentences([Some(answer), caution_on_all(shares)])
}

/// Every finding, for a page that has no tables to put between them.
pub fn sentences(comparison: &Comparison) -> Vec<String> {
    [fullest(comparison)].into_iter().chain(leaks_and_costs(comparison)).collect()
}

/// The findings that the table of cost and privacy supports.
pub(super) fn leaks_and_costs(comparison: &Comparison) -> Vec<String> {
    [soonest(comparison), bip158_by_user(comparison), dearest(comparison)]
        .into_iter()
        .flatten()
        .collect()
}

/// The first of those with the largest value.
fn most<T>(
    all: impl DoubleEndedIterator<Item = T>,
    value: impl Fn(&T) -> Option<f64>,
) -> Option<(T, f64)> {
    all.rev()
        .filter_map(|one| value(&one).map(|value| (one, value)))
        .max_by(|a, b| a.1.total_cmp(&b.1))
}

fn blockchain_filters(comparison: &Comparison) -> impl DoubleEndedIterator<Item = &Row> {
    comparison.rows.iter().filter(|row| row.deployment != Deployment::Lsm)
}

/// The filter with the highest counted rate of false positives, and that rate.
fn most_often_wrong(comparison: &Comparison) -> Option<(&Row, Rate)> {
    let counted = |row: &&Row| row.fp_measured.filter(|rate| rate.hits > 0).map(|rate| rate.rate);
    let (row, _) = most(blockchain_filters(comparison), counted)?;
    Some((row, row.fp_measured?))
}

/// The finding that the table of saturation supports.
pub(super) fn fullest(comparison: &Comparison) -> String {
    let Some((full, fill)) = most(blockchain_filters(comparison), |row| row.fill) else {
        return "These blocks do not show how full any filter is.".into();
    };
    let errs = most_often_wrong(comparison).map(|(wrong, rate)| {
        let subject = match wrong.deployment == full.deployment {
            true => "It".into(),
            false => format!("But {}", filter_name(wrong)),
        };
        let room = wrong
            .bits_per_item
            .map(|bits| format!(" has {} bits of room for each item, and", words::number(bits)));
        let is_builtin_bloom =
            comparison.origin == Origin::Builtin && wrong.deployment == Deployment::LogsBloom;
        format!(
            " {subject}{} says \"maybe\" to {} of the items that it does not hold.{}",
            room.unwrap_or_default(),
            words::odds(&rate),
            if is_builtin_bloom { BUSIER_THAN_MOST } else { "" },
        )
    });
    format!(
        "The fullest filter is {}, with {} of its bits set.{}",
        filter_name(full),
        percent(fill),
        errs.unwrap_or_default()
    )
}

/// The rows of one chain's clients that use a filter.
fn clients_of(comparison: &Comparison, chain: Chain) -> Vec<&ExposureRow> {
    comparison.exposure.iter().filter(|row| row.chain == chain && row.client.has_filter()).collect()
}

/// Each chain has its own sentence. The server tries within minutes on Ethereum and once a day on
/// Bitcoin, so their times cannot be ranked.
fn soonest(comparison: &Comparison) -> Option<String> {
    let on_chain = |chain: Chain| {
        let (clients, name) = (clients_of(comparison, chain), chain.name());
        let (items, tries) = match chain {
            Chain::Ethereum => ("contracts", ""),
            Chain::Bitcoin => ("addresses", " (the server tries only once a day on this chain)"),
        };
        let Some(days) = clients.iter().filter_map(|row| row.days_to_name_half).reduce(f64::min)
        else {
            let week = span(clients.first()?.days);
            return Some(format!("On {name}, no client has half of its {items} named in {week}."));
        };
        let first = clients.iter().filter(|row| row.days_to_name_half == Some(days));
        let first = Vec::from_iter(first.map(|row| client_name(row)));
        Some(format!(
            "On {name}, {} {} soonest: half of the {items} are named within {}{tries}.",
            words::listed(&first),
            if first.len() == 1 { "leaks" } else { "leak" },
            span(days),
        ))
    };
    let sentences =
        Vec::from_iter([Chain::Ethereum, Chain::Bitcoin].into_iter().filter_map(on_chain));
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn bip158_by_user(comparison: &Comparison) -> Option<String> {
    let named = |user| {
        let row = comparison.exposure.iter().find(|row| row.client == ClientKind::Bip158(user))?;
        Some(share(&row.exposure_measured?))
    };
    let (least, who) = match named(Bip158User::Occasional) {
        Some(least) => (least, "an occasional user's addresses"),
        None => (named(Bip158User::Main)?, "your user's addresses"),
    };
    Some(format!(
        "What BIP158 leaks depends on the user. In a week the server names {least} of {who}, and {} \
         for a user who reuses one address.",
        named(Bip158User::Reusing)?,
    ))
}

fn dearest(comparison: &Comparison) -> Option<String> {
    let on_chain = |chain: Chain| {
        let (row, cost) = most(clients_of(comparison, chain).into_iter(), |row| row.bytes_a_day)?;
        Some(format!("{} on {}, at {} a day", client_name(row), chain.name(), bytes(cost)))
    };
    let clients =
        Vec::from_iter([Chain::Ethereum, Chain::Bitcoin].into_iter().filter_map(on_chain));
    (!clients.is_empty())
        .then(|| format!("The filter that costs most to use is {}.", clients.join(", and ")))
}
