//! The fixed and the random cases for the log indexes.

use std::rc::Rc;

use filterlab_experiment::{Generator, Seed, random_bytes};
use filterlab_log_index::{Address, Topic};
use rand::RngExt;

use super::maps::{MAP, Maps, Position, Query};
use super::table::{Block, Table, Transaction};
use crate::case::Case;
use crate::families::logs::{Log, alternatives, random_item, random_log};
use crate::families::samples::some;
use crate::vectors::{Vector, vector};

pub fn listed(seed: Seed) -> Vec<Vector> {
    let generator = &mut seed.derive("log-index vectors", 0).generator();
    let [token, other]: [Address; 2] = std::array::from_fn(|_| random_bytes(generator));
    let [event, alice, bob]: [Topic; 3] = std::array::from_fn(|_| random_bytes(generator));
    let (sent, returned) = ((token, vec![event, alice, bob]), (other, vec![event, bob, alice]));
    let few = [vec![sent.clone(), (other, vec![])], vec![], vec![returned.clone(), sent.clone()]];
    let busy = [vec![(token, vec![event; 4]); 40]];
    let to_bob = [vec![], vec![], vec![bob]];
    let transactions = [vec![], vec![vec![sent.clone(), returned], vec![], vec![sent.clone()]]];
    let position = |item: &[u8], index, layer| Position { item: item.into(), index, layer };
    let maps = |first_index, blocks: &[Vec<Log>]| Maps { first_index, blocks: blocks.into() };
    let query = |blocks: &[Vec<Log>], addresses: &[Address], topics: &[Vec<Topic>]| Query {
        maps: maps(0, blocks),
        addresses: addresses.into(),
        topics: topics.into(),
    };
    vec![
        vector("address", "an address padded to 32 bytes", position(&token, 0, 0)),
        vector("zero topic", "leading zeros stripped", position(&[0; 32], MAP - 1, 0)),
        vector("end of an epoch", "a base row that moves early", position(&event, 1_023 * MAP, 0)),
        vector("next epoch", "a base row that never moves", position(&event, 1_024 * MAP, 0)),
        vector("second layer", "one mask for all layers", position(&event, 1_000 * MAP + 1, 1)),
        vector("third layer", "a map or layer in big-endian", position(&event, 1_003 * MAP + 2, 2)),
        vector("sixth layer", "a layer's number capped at 3", position(&event, 7 * MAP, 5)),
        vector("late index", "an index cut to 32 bits", position(&alice, 21_270_000_000, 0)),
        vector("few blocks", "no delimiter after an empty block", maps(0, &few)),
        vector("end of a map", "a log that straddles two maps", maps(MAP - 3, &few)),
        vector("exact fit", "a log moved although it fits", maps(MAP - 4, &few)),
        vector("full rows", "a row limit other than 8 and 128", maps(0, &busy)),
        vector("both conditions", "OR for AND", query(&few, &[token], &[vec![event]])),
        vector("alternatives", "AND for OR", query(&few, &[token, other], &[])),
        vector("position", "a topic taken at any position", query(&few, &[token, other], &to_bob)),
        vector("overflow", "only the base layer searched", query(&busy, &[token], &[])),
        vector("empty block", "the block's own hash for its parent's", table(&[vec![]], generator)),
        vector(
            "one block",
            "logs counted from the block's start",
            table(&transactions[1..], generator),
        ),
        vector("four blocks", "entries left in the chain's order", {
            table(&[transactions.clone(), transactions].concat(), generator)
        }),
    ]
}

/// Each block is given as its transactions' logs.
fn table(given: &[Vec<Vec<Log>>], generator: &mut Generator) -> Table {
    let block = |transactions: &Vec<Vec<Log>>| {
        let parent = random_bytes(generator);
        let transaction =
            |logs: &Vec<Log>| Transaction { hash: random_bytes(generator), logs: logs.clone() };
        Block { parent, transactions: transactions.iter().map(transaction).collect() }
    };
    Table { first_block: 256, blocks: given.iter().map(block).collect() }
}

pub fn random(generator: &mut Generator) -> Rc<dyn Case> {
    // One log recurs, so that its rows overflow, and the first index is often near a map's end.
    let usual = random_log(generator);
    let logs = |generator: &mut Generator| {
        some(12, generator, |generator| match generator.random() {
            true => usual.clone(),
            false => random_log(generator),
        })
    };
    let index = generator.random_range(1..1 << 20) * MAP - generator.random_range(0..100);
    let blocks = [some(5, generator, logs), vec![vec![usual.clone()]]].concat();
    let maps = Maps { first_index: index, blocks };
    let layer = generator.random_range(0..6);
    match generator.random_range(0..8) {
        0 => Rc::new(Position { item: random_item::<20>(generator).into(), index, layer }),
        1 => Rc::new(Position { item: random_item::<32>(generator).into(), index, layer }),
        2 | 3 => Rc::new(maps),
        4 | 5 => {
            let emitters = Vec::from_iter(maps.blocks.concat().iter().map(|(address, _)| *address));
            let addresses = [alternatives(&emitters, generator), vec![usual.0]].concat();
            let topics = some(4, generator, |generator| alternatives(&usual.1, generator));
            Rc::new(Query { maps, addresses, topics })
        }
        size => {
            let blocks = Vec::from_iter((0..[1, 4][size - 6]).map(|_| some(4, generator, logs)));
            let first_block = generator.random_range(1..1 << 24) * 4;
            Rc::new(Table { first_block, ..table(&blocks, generator) })
        }
    }
}
