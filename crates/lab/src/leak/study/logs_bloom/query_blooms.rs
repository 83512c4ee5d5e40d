//! Clients that send a bloom of their query, on the input's own transfers.

use filterlab_experiment::{Mean, Rate, Seed, Tally, random_bytes};
use filterlab_logs_bloom::{ItemBits, address_topic};
use rand::RngExt;
use rand::seq::index::sample;
use rayon::prelude::*;
use serde::Serialize;

use crate::leak::attacker::named;
use crate::leak::attacker::query_bloom::{chance_for_a_stranger, scores};
use crate::leak::client::query_bloom::bits_sent;
use crate::leak::score::{NamingScore, NullControl};
use crate::leak::world::{RecordedLogs, Transfer};

/// What clients pay, and what the server learns, if they clear so many of each item's three bits.
#[derive(Debug, Serialize)]
pub struct QueryBloomRow {
    pub bits_cleared: u64,
    /// How many clients were simulated. Each asks for a transfer that is in the blocks.
    pub clients: u64,
    /// The blocks that were used.
    pub blocks: u64,
    /// Their distinct pairs of a token and a recipient, which are the server's candidates.
    pub queries: u64,
    /// The size of the logs that a client is sent and did not ask for, projected from those blocks.
    pub wasted_bytes_a_day: Option<Mean>,
    /// The share of recipients that are named.
    pub exposure: Option<Rate>,
    pub precision: Option<Rate>,
    /// The same if the server must consider so many `addresses`, all alike. Whether one of those fits is drawn at its chance.
    pub exposure_among_addresses: Option<Rate>,
    pub addresses: u64,
    /// The same attack on clients whose address is not in the blocks.
    pub null_control: Option<NullControl>,
}

/// What one client paid, and how the server's answer for it was marked.
struct MarkedClient {
    naming: NamingScore,
    is_named_among_all: bool,
    wasted_bytes_a_day: f64,
    named_for_a_stranger: u64,
}

impl QueryBloomRow {
    /// The rows for 0, 1 and 2 cleared bits. There is none if the blocks have no transfer.
    pub(super) fn all(logs: &RecordedLogs, addresses: u64, clients: u64, seed: Seed) -> Vec<Self> {
        let (generator, all) =
            (&mut seed.derive("query blooms", 0).generator(), logs.transfers.len());
        let chosen = sample(generator, all, all.min(clients as usize)).into_vec();
        let row = |cleared: usize| {
            let mark = |&at: &usize| {
                MarkedClient::of(
                    logs,
                    &logs.transfers[at],
                    cleared,
                    addresses,
                    seed.derive("query bloom", at as u64),
                )
            };
            let marked: Vec<_> = chosen.par_iter().map(mark).collect();
            Self {
                bits_cleared: cleared as u64,
                clients: marked.len() as u64,
                blocks: logs.blocks,
                queries: all as u64,
                wasted_bytes_a_day: Mean::of(marked.iter().map(|one| one.wasted_bytes_a_day))
                    .map(|mean| mean.at_least(0.0)),
                exposure: Rate::across(marked.iter().map(|one| one.naming.exposure)),
                precision: Rate::across(marked.iter().map(|one| one.naming.precision)),
                exposure_among_addresses: marked
                    .iter()
                    .map(|one| one.is_named_among_all)
                    .collect::<Tally>()
                    .rate(),
                addresses,
                null_control: NullControl::of(
                    marked.iter().map(|one| one.named_for_a_stranger).collect(),
                ),
            }
        };
        (0..3).filter(|_| all > 0).map(row).collect()
    }
}

impl MarkedClient {
    fn of(
        logs: &RecordedLogs,
        query: &Transfer,
        cleared: usize,
        addresses: u64,
        seed: Seed,
    ) -> Self {
        let generator = &mut seed.generator();
        let answer = |sent: &[u16]| named(scores(sent, &logs.transfers));
        let sent = bits_sent(query, cleared, generator);
        let answers = answer(&sent);
        let right = answers.iter().filter(|(recipient, _)| *recipient == query.recipient).count();
        let others = addresses.saturating_sub(logs.transfers.len() as u64);
        let none_fits = (-(others as f64) * chance_for_a_stranger(&sent, query)).exp();

        let recipient = random_bytes(generator);
        let recipient_bits = ItemBits::of(&address_topic(&recipient)).positions();
        let stranger =
            bits_sent(&Transfer { recipient, recipient_bits, ..*query }, cleared, generator);
        Self {
            naming: NamingScore::new(answers.len(), right, 1),
            is_named_among_all: right > 0 && generator.random::<f64>() < none_fits,
            wasted_bytes_a_day: logs.wasted_bytes_a_day(&sent, query),
            named_for_a_stranger: answer(&stranger).len() as u64,
        }
    }
}
