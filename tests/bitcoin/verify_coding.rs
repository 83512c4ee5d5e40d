//! `bip158 verify` on filters that hold the right scripts and are coded wrongly.

use bitcoin::{Block, ScriptBuf};
use serde_json::json;

use crate::made;
use crate::steps::{M, distinct, encoded, hashes, values};
use crate::support::{Scratch, run};

#[test]
fn mistakes_in_counting_and_coding_are_named() {
    // The first block of its kind in which two distinct scripts collide.
    let candidate = |salt: u32| {
        let scripts: Vec<_> =
            (0..999).chain([0]).map(|at| made::script(salt * 1_000 + at)).collect();
        made::block(ScriptBuf::new(), &scripts)
    };
    let collides = |block: &Block| distinct(values(&distinct(hashes(block)))).len() == 999;
    let block = (0..).map(candidate).find(collides).unwrap();
    let (scratch, spent) = (Scratch::new(), block.txdata[1].output[0].script_pubkey.clone());
    let input = scratch.write("block", made::line(&block, Some(&spent)));
    let (all, right) = (hashes(&block), values(&distinct(hashes(&block))));
    assert_eq!(encoded(&[0xfd, 0xe8, 3], right.clone()), hex::encode(made::filter(&block, &spent)));
    let with_spent = values(&[&all[..], &all[1..2]].concat());
    let reduced = distinct(all).iter().map(|hash| hash % (1_000 * M)).collect();
    for (filter, cause) in [
        (encoded(&[0xfd, 0xea, 3], with_spent), "duplicates_kept"),
        (encoded(&[0xfd, 0xe7, 3], distinct(right.clone())), "collisions_dropped"),
        (encoded(&[0xfd, 0xe8, 3], distinct(right.clone())), "collisions_dropped"),
        (encoded(&[0xfd, 0xe8, 3], reduced), "modulo_for_product"),
        (encoded(&1_000_u64.to_be_bytes(), right.clone()), "count_in_eight_bytes"),
        (encoded(&1_000_u32.to_le_bytes(), right.clone()), "count_in_four_bytes"),
        (encoded(&[0xfd, 3, 0xe8], right.clone()), "count_in_other_varint"),
        (encoded(&[0xe8], right.clone()), "count_in_one_byte"),
        (encoded(&[0xe8, 7], right), "count_in_other_varint"),
    ] {
        let result =
            run("bip158 verify --format json --filter", &[&filter, &input]).exits(1).json();
        assert_eq!(result["blocks"][0]["causes"], json!([cause]));
    }
}
