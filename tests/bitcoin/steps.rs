//! BIP158's steps one at a time, so that a test can make a mistake in any of them.

use bitcoin::Block;
use bitcoin::bip158::BitStreamWriter;
use bitcoin::hashes::{Hash, siphash24};

/// BIP158's M.
pub const M: u64 = 784_931;

/// The hash of every output script, repeats included.
pub fn hashes(block: &Block) -> Vec<u64> {
    let key = u128::from_le_bytes(std::array::from_fn(|at| block.block_hash().as_byte_array()[at]));
    let outputs = block.txdata.iter().flat_map(|tx| &tx.output);
    let hash = |script: &[u8]| {
        siphash24::Hash::hash_to_u64_with_keys(key as u64, (key >> 64) as u64, script)
    };
    outputs.map(|output| hash(output.script_pubkey.as_bytes())).collect()
}

pub fn distinct(mut values: Vec<u64>) -> Vec<u64> {
    values.sort_unstable();
    values.dedup();
    values
}

pub fn values(hashes: &[u64]) -> Vec<u64> {
    let range = u128::from(hashes.len() as u64 * M);
    hashes.iter().map(|&hash| ((u128::from(hash) * range) >> 64) as u64).collect()
}

pub fn encoded(count: &[u8], mut values: Vec<u64>) -> String {
    values.sort_unstable();
    let mut bytes = count.to_vec();
    let mut bits = BitStreamWriter::new(&mut bytes);
    for (before, value) in [0].iter().chain(&values).zip(&values) {
        let gap = value - before;
        (0..gap >> 19).for_each(|_| drop(bits.write(1, 1)));
        bits.write(gap & ((1 << 19) - 1), 20).expect("memory");
    }
    bits.flush().expect("memory");
    hex::encode(bytes)
}
