//! The fixed cases for BIP158.

use bitcoin::FilterHeader;
use bitcoin::hashes::Hash;
use filterlab_bip158::{Key, Params};
use filterlab_experiment::{Generator, Seed, random_bytes};

use super::cases::{Block, Invalid, Query, Set};
use super::crafted::{colliding, counted, of_value_zero, script, with_quotient, without_padding};
use super::intermediates::Intermediates;
use crate::families::samples::{block, coin, transaction};
use crate::vectors::{Vector, vector};

const DATA: &[u8] = &[0x6a, 1, 7];

pub fn listed(seed: Seed) -> Vec<Vector> {
    let generator = &mut seed.derive("bip158 vectors", 0).generator();
    let key = Key::from_bytes(random_bytes(generator));
    let scripts = Vec::from_iter((0..260).map(|_| script(generator)));
    let mut chain = Chain { previous: FilterHeader::all_zeros(), generator };
    [
        sets_and_queries(key, &scripts),
        damaged(&basic_filter(key, &scripts[..3])),
        blocks(&scripts, &mut chain),
        rare_blocks(&mut chain),
        rare_sets(key, &scripts, generator),
    ]
    .concat()
}

pub fn unlisted(seed: Seed) -> Vec<Vector> {
    let generator = &mut seed.derive("bip158 vectors", 1).generator();
    let key = Key::from_bytes(random_bytes(generator));
    let set = |n| Set { params: Params::BASIC, key, elements: counted(n) };
    let well_formed = |elements: &[_]| Invalid(basic_filter(key, elements));
    vec![
        vector("well formed and empty", "refusing 00", well_formed(&[])),
        vector("well formed", "refusing a zero delta", well_formed(&colliding(&key, generator))),
        vector("65,535 elements", "writing N in five bytes too early", set(0xffff)).long(),
        vector("65,536 elements", "writing N in three bytes too long", set(0x1_0000)).long(),
    ]
}

fn basic_filter(key: Key, elements: &[Vec<u8>]) -> Vec<u8> {
    Intermediates::of(Params::BASIC, &key, elements, None).filter
}

fn sets_and_queries(key: Key, scripts: &[Vec<u8>]) -> Vec<Vector> {
    let lengths = Vec::from_iter((1..=17).map(|length| scripts[0][..length].to_vec()));
    let basic = |elements: &[_]| Set { params: Params::BASIC, key, elements: elements.into() };
    let other =
        |p, m, elements| Set { params: Params::new(p, m).expect("in range"), ..basic(elements) };
    let query = |wanted: &[usize]| Query {
        key,
        elements: scripts[..3].into(),
        query: wanted.iter().map(|&at| scripts[at].clone()).collect(),
    };
    vec![
        vector("empty set", "writing no bytes instead of 00", basic(&[])),
        vector(
            "three scripts",
            "a modulo in place of the high 64 bits of the product",
            basic(&scripts[..3]),
        ),
        vector("every length", "mishandling SipHash's last word", basic(&lengths)),
        vector("260 scripts", "writing N as one byte instead of a CompactSize", basic(scripts)),
        vector("colliding values", "dropping a zero delta", other(0, 1, &scripts[..40])),
        vector("long quotients", "a limit on the unary run", other(2, 1_000, &scripts[..5])),
        vector("one of two present", "AND where match-any means OR", query(&[3, 1])),
        vector("absent", "a match for an absent script", query(&[3])),
        vector("empty query", "a match for an empty query", query(&[])),
    ]
}

fn damaged(filter: &[u8]) -> Vec<Vector> {
    let invalid = |parts: &[&[u8]]| Invalid(parts.concat());
    vec![
        vector("lone fd", "taking a cut CompactSize for N", invalid(&[&[0xfd]])),
        vector("trailing byte", "ignoring bytes after the last code", invalid(&[filter, &[0]])),
        vector("cut short", "answering no match when the codes run out", invalid(&[&filter[..5]])),
        vector("endless run", "reading a unary run past the end", invalid(&[&[1], &[0xff; 16]])),
        vector(
            "huge N",
            "allocating for an N that the length cannot hold",
            invalid(&[&[0xfe], &[0xff; 4], &[0]]),
        ),
    ]
}

/// Blocks whose headers each build on the one before.
struct Chain<'a> {
    previous: FilterHeader,
    generator: &'a mut Generator,
}

impl Chain<'_> {
    /// A coinbase and, if there are inputs, one transaction. A block does not commit to the
    /// scripts that it spends, so `spent` can choose them once the key is known.
    fn next(
        &mut self,
        (reward, inputs, outputs): (&[u8], usize, &[&[u8]]),
        spent: impl FnOnce(&Key, &mut Generator) -> Vec<Vec<u8>>,
    ) -> Block {
        let coins = Vec::from_iter((0..inputs).map(|_| coin(self.generator)));
        let transactions = Vec::from_iter((inputs > 0).then(|| transaction(&coins, outputs)));
        let block = block(reward, transactions, self.generator);
        let mut spent = spent(&Key::from_block_hash(block.block_hash()), self.generator);
        spent.resize(inputs, Vec::new());
        let coins = coins.into_iter().zip(spent).collect();
        let case = Block { block, coins, previous: self.previous };
        self.previous = case.header();
        case
    }
}

fn blocks(scripts: &[Vec<u8>], chain: &mut Chain) -> Vec<Vector> {
    let [reward, paid, spent] = [0, 1, 2].map(|at| &scripts[at][..]);
    let mut case = |spent: &[&[u8]], outputs: &[&[u8]]| {
        let scripts = spent.iter().map(|script| script.to_vec()).collect();
        chain.next((reward, spent.len(), outputs), |_, _| scripts)
    };
    vec![
        vector(
            "coinbase alone",
            "leaving out the coinbase's outputs, or keying with the hash in display order",
            case(&[], &[]),
        ),
        vector(
            "one payment",
            "leaving out spent scripts, or hashing the header's two parts in the wrong order",
            case(&[spent], &[paid]),
        ),
        vector("data output", "keeping an OP_RETURN output", case(&[spent], &[paid, DATA])),
        vector(
            "empty scripts",
            "keeping an empty output or spent script",
            case(&[spent, &[]], &[paid, &[]]),
        ),
        vector(
            "unparseable script",
            "dropping a script that does not parse",
            case(&[spent], &[&[0x4c, 0xff, 1]]),
        ),
        vector(
            "repeats",
            "counting N before duplicates are removed",
            case(&[paid, paid], &[paid, reward]),
        ),
        vector(
            "odd data outputs",
            "judging an OP_RETURN output by more than its first byte",
            case(&[spent], &[&[0x6a], &[0x6a, 0xac], &[0, 0x6a]]),
        ),
        vector(
            "oversized script",
            "dropping a script that is too long to spend",
            case(&[spent], &[&[0x51; 10_001]]),
        ),
    ]
}

/// For libraries that build from blocks only. The spent scripts are the whole set.
fn rare_blocks(chain: &mut Chain) -> Vec<Vector> {
    let spending = |inputs| (DATA, inputs, &[DATA][..]);
    vec![
        vector(
            "block without elements",
            "writing no bytes instead of 00",
            chain.next(spending(0), |_, _| Vec::new()),
        ),
        vector(
            "block with colliding hashes",
            "dropping one of two scripts with the same value",
            chain.next(spending(3), colliding),
        ),
        vector(
            "block with a quotient of 70",
            "writing a unary run as one 64-bit word",
            chain.next(spending(56), |key, generator| with_quotient(70, key, generator)),
        ),
        vector(
            "block of 253 scripts",
            "writing N as one byte instead of a CompactSize",
            chain.next(spending(253), |_, _| counted(253)),
        ),
    ]
}

/// At the basic filter's own P and M, each to write and to read.
fn rare_sets(key: Key, scripts: &[Vec<u8>], generator: &mut Generator) -> Vec<Vector> {
    let set = |elements: &[_]| Set { params: Params::BASIC, key, elements: elements.into() };
    let query = |elements: &[Vec<u8>], wanted: &Vec<u8>| Query {
        key,
        elements: elements.into(),
        query: vec![wanted.clone()],
    };
    // A reader reaches the largest value only if it has read N and every code rightly.
    let last = |elements: &[Vec<u8>]| {
        let largest = elements.iter().max_by_key(|element| key.hash(element));
        query(elements, largest.expect("some elements"))
    };
    let collision = colliding(&key, generator);
    let [q63, q64, q65, q300] = [63, 64, 65, 300].map(|q| with_quotient(q, &key, generator));
    let zero = [of_value_zero(&key)];
    let unpadded = without_padding(&key, generator);
    let long = [128, 255, 256, 521, 10_001].map(|length| vec![0x51; length]);
    vec![
        vector("colliding hashes", "dropping one of two elements with one value", set(&collision)),
        vector("quotient of 63", "a unary run and its zero that overfill a word", set(&q63)),
        vector("quotient of 64", "shifting a 64-bit word by 64", set(&q64)),
        vector("quotient of 65", "writing at most 64 ones", set(&q65)),
        vector("quotient of 300", "keeping a quotient in one byte", set(&q300)),
        vector("252 scripts", "writing N in three bytes too early", set(&scripts[..252])),
        vector("253 scripts", "writing N in one byte too long", set(&scripts[..253])),
        vector("value of zero", "dropping a first delta of zero", set(&zero)),
        vector("no padding", "adding a byte to codes that end on a whole one", set(&unpadded)),
        vector("long elements", "not taking SipHash's length modulo 256", set(&long)),
        vector("last without padding", "reading a bit past the last code", last(&unpadded)),
        vector("past a collision", "taking a zero delta for the end", last(&collision)),
        vector("past a quotient of 64", "reading a unary run from one word", last(&q64)),
        vector("past a quotient of 300", "counting a unary run in one byte", last(&q300)),
        vector("last of 252", "misreading an N of one byte", last(&scripts[..252])),
        vector("last of 253", "misreading an N of three bytes", last(&scripts[..253])),
        vector("last of 65,535", "misreading the largest N of three bytes", last(&counted(0xffff)))
            .long(),
        vector("last of 65,536", "misreading an N of five bytes", last(&counted(0x1_0000))).long(),
        vector("zero present", "looking only for values above zero", last(&zero)),
        vector("zero absent", "taking the sum's start for a value", query(&scripts[..1], &zero[0])),
        vector("empty filter", "a match in the empty filter", query(&[], &scripts[0])),
        vector("no bytes", "taking no bytes for the empty filter", Invalid(Vec::new())),
    ]
}
