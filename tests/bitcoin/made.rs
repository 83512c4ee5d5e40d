//! Blocks made for one test, with filters from the `bitcoin` crate.

use bitcoin::bip158::BlockFilter;
use bitcoin::consensus::encode::serialize_hex;
use bitcoin::hashes::Hash;
use bitcoin::{Amount, Block, Network, OutPoint, ScriptBuf, Transaction, TxIn, TxOut, Txid};
use serde_json::{Value, json};

/// A block of regtest, with one spend that pays `scripts`.
pub fn block(script_sig: ScriptBuf, scripts: &[ScriptBuf]) -> Block {
    let mut block = bitcoin::constants::genesis_block(Network::Regtest);
    let previous_output = OutPoint::new(Txid::from_byte_array([1; 32]), 0);
    let output = |script: &ScriptBuf| TxOut { value: Amount::ZERO, script_pubkey: script.clone() };
    block.txdata.push(Transaction {
        input: vec![TxIn { previous_output, script_sig, ..TxIn::default() }],
        output: scripts.iter().map(output).collect(),
        ..block.txdata[0].clone()
    });
    block.header.prev_blockhash = block.block_hash();
    block.header.merkle_root = block.compute_merkle_root().expect("transactions");
    block
}

/// Its line of a recording, at a height before which the coin could have been made.
pub fn line(block: &Block, spent: Option<&ScriptBuf>) -> String {
    let spent = spent.map_or(Value::Null, |script| script.to_hex_string().into());
    json!({"height": 2, "block": serialize_hex(block), "prevouts": [spent]}).to_string()
}

pub fn filter(block: &Block, spent: &ScriptBuf) -> Vec<u8> {
    BlockFilter::new_script_filter(block, |_| Ok(spent.clone())).expect("a filter").content
}

pub fn script(number: u32) -> ScriptBuf {
    ScriptBuf::new_p2wpkh(&bitcoin::WPubkeyHash::hash(&number.to_le_bytes()))
}
