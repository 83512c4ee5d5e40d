//! The fixed and the random cases for logsBloom.

use std::rc::Rc;
use std::slice::from_ref;

use filterlab_experiment::{Generator, Seed, random_bytes};
use filterlab_logs_bloom::{Address, Topic, address_topic, event_topic};
use filterlab_mistakes::logs_bloom::bloom_of_logs;
use rand::RngExt;

use super::cases::{Block, Item, Query};
use crate::case::Case;
use crate::families::logs::{Log, alternatives, random_item, random_log};
use crate::families::samples::some;
use crate::vectors::{Vector, vector};

pub fn listed(seed: Seed) -> Vec<Vector> {
    let generator = &mut seed.derive("logs-bloom vectors", 0).generator();
    let [token, other, holder]: [Address; 3] = std::array::from_fn(|_| random_bytes(generator));
    let [argument, absent]: [Topic; 2] = std::array::from_fn(|_| random_bytes(generator));
    let event = event_topic("Transfer(address,address,uint256)");
    let mut short = holder;
    short[..3].fill(0);
    let transfer: Log = (token, vec![event, address_topic(&holder), argument]);
    let (bare, zero): (Log, Log) = ((other, Vec::new()), (short, vec![[0; 32]]));
    let busy: Vec<Log> =
        (0..300).map(|_| (random_bytes(generator), vec![event, random_bytes(generator)])).collect();
    let item = |item: &[u8]| Item(item.into());
    let block = |receipts: &[&[Log]]| Block(receipts.iter().map(|logs| logs.to_vec()).collect());
    let query_of = |log: &Log, addresses: &[Address], topics: &[Vec<Topic>]| Query {
        bloom: bloom_of_logs(from_ref(log), None),
        addresses: addresses.into(),
        topics: topics.into(),
    };
    let query =
        |addresses: &[Address], topics: &[Vec<Topic>]| query_of(&transfer, addresses, topics);
    vec![
        vector(
            "transfer topic",
            "hashing hex text instead of bytes, or SHA3-256 instead of Keccak-256",
            item(&event),
        ),
        vector("emitter", "reversing the order of bytes or of bits in the bloom", item(&token)),
        vector(
            "emitter as indexed argument",
            "treating a padded address and a bare one as the same item",
            item(&address_topic(&token)),
        ),
        vector("zero topic", "stripping leading zeros from a topic", item(&[0; 32])),
        vector(
            "address with leading zeros",
            "stripping leading zeros from an address",
            item(&short),
        ),
        vector("no logs", "all ones as a placeholder", block(&[&[]])),
        vector(
            "log without topics",
            "all zeros as a placeholder, or leaving out the address",
            block(&[from_ref(&bare)]),
        ),
        vector(
            "the next block",
            "keeping the bloom of the block before",
            block(&[from_ref(&transfer)]),
        ),
        vector(
            "repeated log",
            "toggling or counting bits instead of setting them",
            block(&[&[transfer.clone(), transfer.clone()]]),
        ),
        vector(
            "several receipts",
            "using only the last receipt's bloom",
            block(&[from_ref(&transfer), &[], &[zero.clone(), bare]]),
        ),
        vector("busy block", "losing items in a batch", block(&[&busy])),
        vector("address and event", "refusing a true match", query(&[token], &[vec![event]])),
        vector(
            "right address, wrong event",
            "OR where the query means AND",
            query(&[token], &[vec![absent]]),
        ),
        vector(
            "one of two positions",
            "OR between topic positions",
            query(&[], &[vec![event], vec![absent]]),
        ),
        vector(
            "alternatives",
            "AND where the query means OR",
            query(&[other, token], &[vec![absent, event]]),
        ),
        vector(
            "wildcard",
            "an empty position that matches nothing",
            query(&[], &[Vec::new(), Vec::new(), vec![argument]]),
        ),
        vector(
            "argument as emitter",
            "finding an indexed argument by its bare address",
            query(&[holder], &[]),
        ),
        vector(
            "indexed argument",
            "looking for an address in a topic without its padding",
            query(&[], &[Vec::new(), vec![address_topic(&holder)]]),
        ),
        vector(
            "query with leading zeros",
            "stripping leading zeros from what is looked for",
            query_of(&zero, &[short], &[vec![[0; 32]]]),
        ),
    ]
}

pub fn random(generator: &mut Generator) -> Rc<dyn Case> {
    match generator.random_range(0..6) {
        0 => Rc::new(Item(random_item::<20>(generator).into())),
        1 => Rc::new(Item(random_item::<32>(generator).into())),
        2 | 3 => Rc::new(Block(some(8, generator, |generator| some(8, generator, random_log)))),
        _ => {
            let logs: Vec<Log> = some(40, generator, random_log);
            let addresses = Vec::from_iter(logs.iter().map(|(address, _)| *address));
            let topics = Vec::from_iter(logs.iter().flat_map(|(_, topics)| topics.clone()));
            Rc::new(Query {
                bloom: bloom_of_logs(&logs, None),
                addresses: alternatives(&addresses, generator),
                topics: some(4, generator, |generator| alternatives(&topics, generator)),
            })
        }
    }
}
