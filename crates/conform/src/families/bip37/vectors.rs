//! The fixed cases for BIP37.

use bitcoin::consensus::encode::serialize;
use bitcoin::hashes::Hash;
use bitcoin::{OutPoint, Transaction, Witness};
use filterlab_bip37::Size;
use filterlab_experiment::{Generator, Seed, random_bytes};
use rand::RngExt;

use super::filter::{Filter, Invalid, Query};
use super::matching::Block;
use super::sizing::Sizing;
use crate::families::samples::{block, coin, p2pkh, push, random_key, transaction};
use crate::vectors::{Vector, vector};

pub fn listed(seed: Seed) -> Vec<Vector> {
    let generator = &mut seed.derive("bip37 vectors", 0).generator();
    let bytes: [u8; 65] = random_bytes(generator);
    let prefixes =
        |lengths: &[usize]| lengths.iter().map(|&length| &bytes[..length]).collect::<Vec<_>>();
    let sizing = |elements, fp_rate| Sizing { elements, fp_rate };
    let invalid = |payload: &[&[u8]]| Invalid(payload.concat());
    let first = vec![
        vector("small", "rounding bytes or hashes up", sizing(3, 0.01)),
        vector(
            "coarse",
            "mixing up Core's integer division and bitcoinj's exact one",
            sizing(100, 0.1),
        ),
        vector(
            "fresh wallet",
            "mixing up Core's integer division and bitcoinj's exact one",
            sizing(642, 1e-5),
        ),
        vector(
            "under one byte",
            "missing bitcoinj's minimum of one byte and one hash",
            sizing(1, 0.05),
        ),
        vector("over the limit", "not clamping to 36,000 bytes", sizing(300_000, 0.001)),
        vector(
            "wallet elements",
            "the wrong order of bits in a byte",
            filter(generator.random(), &prefixes(&[20, 32, 33, 36, 65])),
        ),
        vector(
            "every tail",
            "mishandling Murmur3's last one to three bytes",
            filter(0, &prefixes(&[0, 1, 2, 3, 4, 5])),
        ),
        vector(
            "largest tweak",
            "seeds that do not wrap at 32 bits, or signed hashes",
            filter(u32::MAX, &prefixes(&[20])),
        ),
        vector("too many hashes", "not refusing 51 hashes", invalid(&[&[1, 0, 51], &[0; 8]])),
        vector(
            "too many bytes",
            "not refusing 36,001 bytes",
            invalid(&[&serialize(&vec![0u8; 36_001]), &[1], &[0; 8]]),
        ),
        vector("cut short", "reading past the end", invalid(&[&[2, 0]])),
    ];
    [first, matching(generator), edges(generator), long_and_late(generator)].concat()
}

pub fn unlisted(_: Seed) -> Vec<Vector> {
    let payload = Filter { bytes: Size::MAX_BYTES, hashes: Size::MAX_HASHES, ..filter(0, &[b"a"]) };
    let catches = "refusing 36,000 bytes or 50 hashes";
    vec![vector("well formed", catches, Invalid(payload.filterload(None)))]
}

fn filter(tweak: u32, elements: &[&[u8]]) -> Filter {
    let elements = elements.iter().map(|element| element.to_vec()).collect();
    Filter { bytes: 37, hashes: 5, tweak, flags: 0, elements }
}

/// One block with a transaction for each rule, under filters that each tell one rule's effect.
fn matching(generator: &mut Generator) -> Vec<Vector> {
    let [hash, before_fault]: [[u8; 20]; 2] = std::array::from_fn(|_| random_bytes(generator));
    let [bare_key, signing_key, witness_key] = std::array::from_fn(|_| random_key(generator));
    let elsewhere = p2pkh(random_bytes(generator));
    let spend =
        |paid: &Transaction| transaction(&[OutPoint::new(paid.compute_txid(), 0)], &[&elsewhere]);
    let mut paying = |script: &[u8]| transaction(&[coin(generator)], &[script]);

    let to_hash = paying(&p2pkh(hash));
    let to_key = paying(&[push(&bare_key), vec![0xac]].concat());
    let malformed = paying(&[push(&before_fault), vec![0x4c, 0xff]].concat());
    let (mut legacy, mut segwit) = (paying(&elsewhere), paying(&elsewhere));
    legacy.input[0].script_sig = push(&signing_key).into();
    segwit.input[0].witness = Witness::from_slice(&[witness_key]);
    let (txid, outpoint) =
        (segwit.compute_txid().to_byte_array(), serialize(&legacy.input[0].previous_output));
    let (from_hash, from_key) = (spend(&to_hash), spend(&to_key));
    let block = block(
        &elsewhere,
        vec![to_hash, from_hash, to_key, from_key, malformed, legacy, segwit],
        generator,
    );

    let tweak = generator.random();
    let case = |flags, inserted: &[&[u8]]| Block {
        filter: Filter { bytes: 64, hashes: 10, flags, ..filter(tweak, inserted) },
        block: block.clone(),
    };
    let paid: [&[u8]; 2] = [&hash, &bare_key];
    vec![
        vector("update none", "following an output that should not be followed", case(0, &paid)),
        vector("update all", "not updating within a block", case(1, &paid)),
        vector(
            "update p2pubkey only",
            "following P2PKH, or not following a bare key",
            case(2, &paid),
        ),
        vector(
            "reserved flag bits",
            "not masking the flags to their low two bits",
            case(0x85, &paid),
        ),
        vector("flags of 3", "treating 3 as an update mode", case(3, &paid)),
        vector("txid", "the txid in display order, or the wtxid", case(0, &[&txid])),
        vector("outpoint", "the wrong serialisation of an outpoint", case(0, &[&outpoint])),
        vector("scriptSig", "not testing a scriptSig's pushes", case(0, &[&signing_key])),
        vector("witness", "testing a witness", case(0, &[&witness_key])),
        vector(
            "malformed script",
            "dropping the pushes before a malformed opcode",
            case(0, &[&before_fault]),
        ),
        vector(
            "no bytes",
            "a filter of no bytes that matches nothing, or divides by zero",
            Block { filter: Filter { bytes: 0, flags: 1, ..filter(0, &[]) }, block: block.clone() },
        ),
    ]
}

fn edges(generator: &mut Generator) -> Vec<Vector> {
    let [present, absent]: [[u8; 20]; 2] = std::array::from_fn(|_| random_bytes(generator));
    let tweak = generator.random();
    let sized = |bytes, hashes| Filter { bytes, hashes, ..filter(tweak, &[&present]) };
    let query = |filter, element: &[u8]| Query { filter, element: element.into() };
    let paying_twice = transaction(&[coin(generator)], &[&p2pkh(present), &p2pkh(present)]);
    let spending = OutPoint::new(paying_twice.compute_txid(), 1);
    let transactions = vec![paying_twice, transaction(&[spending], &[&p2pkh(absent)])];
    let block = block(&p2pkh(absent), transactions, generator);
    vec![
        vector(
            "high tail bytes",
            "reading Murmur3's last bytes as signed",
            filter(tweak, &[&[0x80], &[0x81, 0xfe], &[0x82, 0x90, 0xff]]),
        ),
        vector("252 bytes", "writing the length in three bytes too early", sized(252, 5)),
        vector("253 bytes", "writing the length in one byte too long", sized(253, 5)),
        vector(
            "largest filter",
            "positions or seeds that overflow",
            sized(Size::MAX_BYTES, Size::MAX_HASHES),
        ),
        vector("present", "a false negative", query(sized(37, 11), &present)),
        vector("absent", "a match for an absent element", query(sized(37, 11), &absent)),
        vector(
            "present in no bytes",
            "a false negative from a filter of no bytes",
            query(sized(0, 5), &present),
        ),
        vector(
            "two outputs",
            "adding only the first matched output's outpoint",
            Block { filter: Filter { flags: 1, ..sized(64, 10) }, block },
        ),
    ]
}

/// What an implementation misses if it handles only short elements, or the first of each list.
fn long_and_late(generator: &mut Generator) -> Vec<Vector> {
    let [hash, other]: [[u8; 20]; 2] = std::array::from_fn(|_| random_bytes(generator));
    let longest: [u8; 520] = random_bytes(generator);
    let elsewhere = p2pkh(other);
    let paying = transaction(&[coin(generator)], &[&elsewhere, &p2pkh(hash)]);
    let paid = OutPoint::new(paying.compute_txid(), 1);
    let spending = transaction(&[coin(generator), paid], &[&elsewhere]);
    let mut signing = |last: &[&[u8]]| {
        let mut signed = transaction(&[coin(generator), coin(generator)], &[&elsewhere]);
        signed.input[1].script_sig = [vec![0], push(&other), last.concat()].concat().into();
        signed
    };
    let pushdata1 = signing(&[&[0x4c, 76], &longest[..76]]);
    let pushdata2 = signing(&[&[0x4d], &520u16.to_le_bytes(), &longest]);
    let block = block(&elsewhere, vec![paying, spending, pushdata1, pushdata2], generator);
    let held = filter(generator.random(), &[&hash, &longest[..76], &longest]);
    vec![
        vector(
            "long elements",
            "keeping an element's length in one byte",
            filter(0, &[&longest[..255], &longest[..256], &longest]),
        ),
        vector(
            "later places",
            "missing a later output, input or push, or one by OP_PUSHDATA1 or OP_PUSHDATA2",
            Block { filter: Filter { bytes: 64, hashes: 10, flags: 1, ..held }, block },
        ),
    ]
}
