//! The addresses that are searched for.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use filterlab_bip158::Key as HashKey;
use filterlab_experiment::{Seed, random_bytes};
use filterlab_log_index::tables::Key;
use filterlab_log_index::{Address, Topic};
use serde::Serialize;

use super::block::{IndexedBlock, IndexedLog};

/// A kind of search, whose figures are the mean of several addresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// Random addresses, which have no log in the blocks.
    #[default]
    RareContract,
    /// The 32 contracts that come nearest to logging in one block of ten.
    TypicalContract,
    /// The three that log in the most blocks.
    PopularContract,
    /// The 32 addresses that come nearest to standing in a topic in one block of a hundred.
    AddressInTopic,
}

/// One address to search for, as a log's emitter or as one of its topics.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sought {
    Contract(Address),
    /// A padded address, at any position among the topics.
    Topic(Topic),
}

impl Sought {
    pub(super) fn item(&self) -> &[u8] {
        match self {
            Self::Contract(address) => address,
            Self::Topic(topic) => topic,
        }
    }

    /// Its keys in an index table, which keeps each position of a topic apart.
    pub(super) fn keys(self) -> Vec<Key> {
        match self {
            Self::Contract(address) => vec![Key::Address(address)],
            Self::Topic(topic) => (0..4).map(|position| Key::Topic(position, topic)).collect(),
        }
    }

    /// How often the log holds it.
    pub(super) fn times_in(&self, log: &IndexedLog) -> u64 {
        match self {
            Self::Contract(address) => (log.address == *address).into(),
            Self::Topic(topic) => log.topics.iter().filter(|&other| other == topic).count() as u64,
        }
    }
}

/// The addresses that stand for one subject.
pub(super) struct Chosen {
    pub(super) subject: Subject,
    pub(super) addresses: Vec<Sought>,
}

/// How a subject's addresses are chosen: the `count` that come nearest to appearing in one block in
/// `one_block_in`.
struct Wanted {
    subject: Subject,
    one_block_in: usize,
    count: usize,
}

/// Our own definitions of the subjects.
const WANTED: [Wanted; 3] = [
    Wanted { subject: Subject::TypicalContract, one_block_in: 10, count: 32 },
    Wanted { subject: Subject::PopularContract, one_block_in: 1, count: 3 },
    Wanted { subject: Subject::AddressInTopic, one_block_in: 100, count: 32 },
];

/// In how many blocks an address appears, and how often in all.
#[derive(Default)]
struct Appearances {
    blocks: usize,
    times: u64,
}

/// Chooses addresses for each subject that the blocks have any for. The rare contract needs none,
/// as random addresses stand for it.
pub(super) fn choose(blocks: &[IndexedBlock], seed: Seed) -> Vec<Chosen> {
    // Twelve zero bytes and then no small number is most likely a padded address.
    let is_address = |topic: &&Topic| topic[..12] == [0; 12] && topic[12..16] != [0; 4];
    let mut seen = HashMap::<Sought, Appearances>::new();
    for block in blocks {
        let mut in_block = HashSet::new();
        for log in &block.logs {
            let topics = log.topics.iter().filter(is_address).map(|&topic| Sought::Topic(topic));
            for sought in topics.chain([Sought::Contract(log.address)]) {
                let appearances = seen.entry(sought).or_default();
                appearances.blocks += usize::from(in_block.insert(sought));
                appearances.times += 1;
            }
        }
    }
    let lots = HashKey::from_bytes(random_bytes(&mut seed.derive("subjects", 0).generator()));
    let nearest = |Wanted { subject, one_block_in, count }| {
        let is_topic = subject == Subject::AddressInTopic;
        let mut pool = Vec::from_iter(&seen);
        pool.retain(|(sought, _)| matches!(sought, Sought::Topic(_)) == is_topic);
        pool.sort_by_cached_key(|&(sought, &Appearances { blocks: held_by, times })| {
            let busiest = Reverse(if subject == Subject::PopularContract { times } else { 0 });
            ((held_by * one_block_in).abs_diff(blocks.len()), busiest, lots.hash(sought.item()))
        });
        let addresses = pool.into_iter().take(count).map(|(&sought, _)| sought).collect();
        Chosen { subject, addresses }
    };
    WANTED.into_iter().map(nearest).filter(|chosen| !chosen.addresses.is_empty()).collect()
}
