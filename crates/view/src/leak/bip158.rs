//! How `leak bip158` reads: its sentences, and the order of its parts.

use filterlab_lab::leak::client::Defence;
use filterlab_lab::leak::study::bip158::{Bounds, ClientRow, FetchLeak, Leak, Reuse, Row};

use super::exposure::{self, Controls};
use super::{bip158_clients, bip158_tables, sentences, user};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{self, bytes, mean, number, percent};

const INTRODUCTION: &str =
    "A BIP158 wallet fetches the blocks whose filter matches it, and the server sees which.";

/// The users of a null control.
pub(super) const STRANGERS: &str = "clients that fetch as many blocks at random";

impl Present for Leak {
    fn document(&self) -> Document {
        let bounds = &self.bounds;
        let blocks = words::counted(
            bounds.blocks.len() as u64,
            if bounds.consecutive { "consecutive Bitcoin block" } else { "Bitcoin block" },
        );
        let input = sentences([
            Some(&*words::origin(bounds.origin, &blocks)),
            bounds.approximate.then_some(exposure::APPROXIMATE),
        ]);
        let Some(fetches) = &self.fetches else {
            let mut document = Document::default();
            document
                .paragraph(
                    "No attack was run, because the attack on a wallet's fetches needs consecutive blocks. \
                     Record some with `filterlab record bitcoin --blocks A:B`, or add `--simulate` to \
                     generate a week of blocks like these.",
                )
                .paragraph(input);
            add_bounds(&mut document, bounds);
            return document;
        };
        let mut document = attack(fetches, &input);
        document.details("the cover of a single fetch", |details| add_bounds(details, bounds));
        document
    }
}

impl Present for FetchLeak {
    fn document(&self) -> Document {
        let input = match self.model {
            Some(_) => "The chain is generated from the shape of the given Bitcoin blocks.".into(),
            None => words::origin(
                self.origin,
                &words::counted(self.blocks, "consecutive Bitcoin block"),
            ),
        };
        attack(self, &input)
    }
}

/// `input` says which blocks were given.
fn attack(fetches: &FetchLeak, input: &str) -> Document {
    let controls = fetches.rows.iter().filter_map(|row| row.learnt.null_control.as_ref());
    let Controls { report, failure } = Controls::of(controls, STRANGERS);
    let unchecked = report.is_none().then(|| {
        "The attacker was not checked against fetches made at random, because too few of these blocks \
         hold several new addresses."
            .into()
    });
    let mut document = Document::default();
    document
        .paragraph(answer(fetches))
        .list([failure, too_short(fetches), unchecked].into_iter().flatten())
        .paragraph(sentences([
            Some(input.into()),
            fetches.model.as_ref().map(exposure::generated),
            Some(wallets(fetches)),
        ]));
    match kinds(fetches).count() {
        ..=1 => {
            document.table(bip158_tables::rows(fetches)).list(bip158_tables::key_to_rows(fetches))
        }
        _ => document
            .details("each figure's interval and cost", |details| {
                details.table(bip158_tables::rows(fetches));
            })
            .table(bip158_tables::by_kind(fetches))
            .list(bip158_tables::key_by_kind(fetches)),
    };
    document
        .details("real wallet programs", |details| {
            details
                .table(bip158_clients::all(fetches))
                .table(bip158_clients::side_by_side(fetches));
        })
        .details("further notes", |details| {
            details
                .table(bip158_tables::attacks(fetches))
                .table(bip158_tables::over_time(fetches))
                .list(further_notes(fetches).chain(report))
                .hint(
                    "`--table exposure` follows each row over time, `--table attacks` scores each of the \
                     server's methods, and `--table clients` says where each program's policy was read. \
                     `--sweep users` varies the user.",
                );
        });
    document
}

/// The rows of each kind of wallet.
pub(super) fn kinds(fetches: &FetchLeak) -> impl Iterator<Item = &[Row]> {
    fetches.rows.chunk_by(|a, b| a.reuse == b.reuse)
}

/// The answer is for the first kind of wallet: with no defence, or with that of the one program that
/// was asked for.
fn answer(fetches: &FetchLeak) -> String {
    let is_only = |first: &&ClientRow| {
        fetches.clients.iter().all(|one| one.policy.client == first.policy.client)
    };
    let program = fetches.clients.first().filter(is_only).map(|client| client.policy);
    let defence = program.map_or(Defence::NONE, |program| program.defence);
    let Some(row) = fetches.rows.iter().find(|row| row.defence == defence) else {
        return INTRODUCTION.into();
    };
    let items = format!("the addresses of {}", whose(row.reuse));
    let Some(share) = exposure::share_of(&row.learnt, &items) else {
        return format!(
            "{INTRODUCTION} None of your wallet's addresses is in these blocks, so they leave the \
             server nothing to find."
        );
    };
    let asks = match program {
        Some(program) => {
            format!("runs {}, which asks {} for each block", program.name, program.asks)
        }
        None => "has no defence".into(),
    };
    let days = words::span(row.learnt.at_end.days);
    sentences([
        Some(format!(
            "{INTRODUCTION} If the wallet {asks}, then in {days} the server works out {share}."
        )),
        exposure::caution(&row.learnt, row.reuse != Reuse::Supplied),
    ])
}

/// Completes "the addresses of ...".
pub(super) fn whose(reuse: Reuse) -> &'static str {
    match reuse {
        Reuse::None => "wallets that never reuse one",
        Reuse::Some => "wallets that use each in 3 to 5 blocks",
        Reuse::Heavy => "wallets that use each in 6 to 20 blocks",
        Reuse::Always => "wallets that keep to one",
        Reuse::Supplied => "your wallet",
    }
}

/// Who is attacked.
fn wallets(fetches: &FetchLeak) -> String {
    let has = |kinds: [Reuse; 2]| fetches.rows.iter().any(|row| kinds.contains(&row.reuse));
    let (has_whole, has_sampled) =
        (has([Reuse::None, Reuse::Always]), has([Reuse::Some, Reuse::Heavy]));
    match (fetches.rows.first(), fetches.wallet_transactions.zip(fetches.habits)) {
        (Some(row @ Row { reuse: Reuse::Supplied, .. }), _) => {
            format!("Each row is your wallet, which has {} in them.", words::counted(row.addresses, "address"))
        }
        (_, Some(([fewest, most], habits))) if has_whole => format!(
            "{} has {}, {}.{}",
            if has_sampled { "A wallet that never or always reuses an address" } else { "Each wallet" },
            words::counted_range(fewest.into(), most.into(), "transaction"),
            user::habits(habits),
            if has_sampled { " The others are samples of the chain's addresses." } else { "" },
        ),
        (_, Some(_)) => "The wallets are samples of that chain's addresses.".into(),
        (_, None) => "The wallets are samples of their addresses, with a guess at which output is a payment's \
            change. Give --wallet to attack a real one."
            .into(),
    }
}

/// A warning if a wallet with no defence fetches more than half of the blocks.
fn too_short(fetches: &FetchLeak) -> Option<String> {
    let fetches_most = |row: &Row| {
        row.defence == Defence::NONE
            && row.fetched_blocks.is_some_and(|fetched| 2.0 * fetched.mean > fetches.blocks as f64)
    };
    fetches.rows.iter().any(fetches_most).then(|| {
        "Some wallets fetch most of these blocks, which leaves little to rule out: the run is too short \
         to show their leak."
            .into()
    })
}

fn further_notes(fetches: &FetchLeak) -> impl Iterator<Item = String> {
    let electrum = format!(
        "A wallet that asks an Electrum server tells it every address. Going by the sizes of that \
         protocol's messages, it downloads only {} a day.",
        bytes(fetches.electrum_bytes_a_day)
    );
    let shape = fetches.shape.map(|shape| {
        format!(
            "The average block of the run has {} transactions, each with {} inputs and {} outputs. Of the \
             inputs, {} spend a coin of their own block, and {} one of an earlier block of the run.",
            number(shape.transactions_per_block),
            number(shape.inputs_per_transaction),
            number(shape.outputs_per_transaction),
            percent(shape.spent_from_same_block),
            percent(shape.spent_from_earlier_block),
        )
    });
    kinds(fetches).filter_map(best_defence).chain([electrum]).chain(shape)
}

/// For one kind of wallet, the defence that surely hides some addresses and does most for its bytes.
fn best_defence(rows: &[Row]) -> Option<String> {
    let plain = rows.iter().find(|row| row.defence == Defence::NONE)?;
    let leak = plain.learnt.at_end.exposure?;
    let gain = |row: &Row| {
        let left = row.learnt.at_end.exposure.filter(|left| left.high < leak.low)?;
        let extra = (row.bytes_a_day?.mean - plain.bytes_a_day?.mean).max(0.0);
        Some(((leak.rate - left.rate) / extra.max(1.0), left))
    };
    let gains = rows.iter().filter_map(|row| Some((row, gain(row)?)));
    let (row, (_, left)) = gains.rev().max_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
    Some(format!(
        "For {}, the defence that does most for its bytes is \"{}\". The server names {} \
         of their addresses with it, and {} without.",
        whose(plain.reuse),
        bip158_tables::defence_name(row.defence),
        exposure::share(&left),
        exposure::share(&leak),
    ))
}

/// What the given blocks show of one fetch's cover, even if they are not consecutive.
fn add_bounds(document: &mut Document, bounds: &Bounds) {
    /// Enough to see how much blocks differ. Consecutive blocks have the attack in place of this table.
    const ROWS_SHOWN: usize = 20;
    document
        .paragraph(format!(
            "One of the given blocks holds {} addresses on average, so a single fetch hides a wallet's \
             address among that many at most. If the server knew that two fetches were for one address, \
             only the addresses that both blocks share would be left.",
            mean(bounds.scripts_per_block, number),
        ))
        .table(
            Table::of("bounds", "", &bounds.blocks)
                .column("height", "Height", |block| block.height.map(Cell::Id))
                .column("hash", "", |block| block.hash.to_string())
                .column("scripts", "Addresses", |block| block.scripts)
                .column("shared_with_previous", "Shared with the block above", |block| {
                    block.shared_with_previous
                })
                .showing(if bounds.consecutive { 0 } else { ROWS_SHOWN }),
        );
}
