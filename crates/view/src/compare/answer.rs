//! The comparison's answer in sentences: which filter is fullest, which leaks soonest and which costs most.

use filterlab_lab::compare::{
    Bip158User, Chain, ClientKind, Comparison, Deployment, ExposureRow, Row,
};
use filterlab_lab::leak::world::User;

use crate::words::{self, bytes, counted, percent, span};

pub const INTRODUCTION: &str = "A light client uses a filter so that it need not download every block: logsBloom on \
    Ethereum, and BIP37 or BIP158 on Bitcoin. A filter's wrong \"maybe\" wastes bytes, and the client's requests can let the \
    server work out, or \"name\", the addresses or contracts that it watches.";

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

pub fn filter_name(row: &Row) -> &'static str {
    match row.deployment {
        Deployment::LogsBloom => "logsBloom",
        Deployment::Bip37Bitcoinj => "BIP37 (bitcoinj 0.12)",
        Deployment::Bip37Breadwallet => "BIP37 (breadwallet)",
        Deployment::Bip158 => "BIP158",
        Deployment::Lsm => "LSM table",
    }
}

pub fn sentences(comparison: &Comparison) -> Vec<String> {
    [fullest(comparison), soonest(comparison), dearest(comparison)].into_iter().flatten().collect()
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

fn fullest(comparison: &Comparison) -> Option<String> {
    let filters = || comparison.rows.iter().filter(|row| row.deployment != Deployment::Lsm);
    let (full, fill) = most(filters(), |row| row.fill)?;
    let errs =
        most(filters(), |row| row.fp_measured.filter(|rate| rate.hits > 0).map(|rate| rate.rate));
    let errs = errs.and_then(|(wrong, _)| {
        let subject = match wrong.deployment == full.deployment {
            true => "It".into(),
            false => format!("But {}", filter_name(wrong)),
        };
        let bits = wrong
            .bits_per_item
            .map(|bits| format!(" has {} bits for each item, and", words::number(bits)));
        let odds = words::odds(&wrong.fp_measured?).replace(" in ", " time in ");
        Some(format!(
            " {subject}{} says \"maybe\" wrongly most often: {odds}.",
            bits.unwrap_or_default()
        ))
    });
    Some(format!(
        "Fullest of the blockchain filters: {}, with {} of its bits set.{}",
        filter_name(full),
        percent(fill),
        errs.unwrap_or_default()
    ))
}

fn soonest(comparison: &Comparison) -> Option<String> {
    let clients = || comparison.exposure.iter().filter(|row| row.client.has_filter());
    let first = match clients().filter_map(|row| row.days_to_name_half).reduce(f64::min) {
        Some(days) => format!(
            "Leaks soonest: {}. Within {}, the server names half of what the users watch.",
            Vec::from_iter(
                clients().filter(|row| row.days_to_name_half == Some(days)).map(client_name)
            )
            .join(" and "),
            span(days),
        ),
        None => "Leaks soonest: none has half of what it watches named within the simulated week."
            .into(),
    };
    let named = |user| {
        let row = comparison.exposure.iter().find(|row| row.client == ClientKind::Bip158(user))?;
        Some(words::rate(&row.exposure_measured?).replace("< ", "under "))
    };
    let (first_user, who) = match named(Bip158User::Occasional) {
        Some(_) => (Bip158User::Occasional, "an occasional one"),
        None => (Bip158User::Main, "the one that you describe"),
    };
    let by_user = named(first_user).zip(named(Bip158User::Reusing)).map(|(least, most)| {
        format!(" With BIP158 it depends on the user: in a week it names {least} for {who}, and {most} for one who reuses an address.")
    });
    Some(first + &by_user.unwrap_or_default())
}

fn dearest(comparison: &Comparison) -> Option<String> {
    let dearest_of = |chain: Option<Chain>| {
        let clients = comparison.exposure.iter().filter(|row| row.client.has_filter());
        most(clients.filter(|row| chain.is_none_or(|chain| row.chain == chain)), |row| {
            row.bytes_a_day
        })
    };
    let (row, cost) = dearest_of(None)?;
    let other = if row.chain == Chain::Ethereum { Chain::Bitcoin } else { Chain::Ethereum };
    let name = other.name();
    let other = dearest_of(Some(other))
        .map(|(row, cost)| format!(" On {name} it is {}, at {}.", client_name(row), bytes(cost)));
    Some(format!(
        "Costs most: {}, at {} a day.{}",
        client_name(row),
        bytes(cost),
        other.unwrap_or_default()
    ))
}
