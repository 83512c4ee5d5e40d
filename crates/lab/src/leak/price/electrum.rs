//! What an Electrum client downloads. It uses no filter: it tells the server a hash of each of its scripts.
//!
//! The messages are those of the Electrum protocol, version 1.4, without their hashes and hex.

use super::BitcoinPrices;
use crate::leak::world::BITCOIN_BLOCKS_A_DAY;

/// The notice of each new block.
const NEW_HEADER: &str = r#"{"jsonrpc":"2.0","method":"blockchain.headers.subscribe","params":[{"height":800000,"hex":""}]}"#;
/// The reply to subscribing to a script that has no history.
const SUBSCRIBED: &str = r#"{"jsonrpc":"2.0","id":100,"result":null}"#;
/// For one transaction: the notice, the script's history, the transaction itself, and its merkle path.
const OF_A_TRANSACTION: [&str; 4] = [
    r#"{"jsonrpc":"2.0","method":"blockchain.scripthash.subscribe","params":["",""]}"#,
    r#"{"jsonrpc":"2.0","id":100,"result":[{"height":800000,"tx_hash":""}]}"#,
    r#"{"jsonrpc":"2.0","id":100,"result":""}"#,
    r#"{"jsonrpc":"2.0","id":100,"result":{"block_height":800000,"pos":1000,"merkle":[]}}"#,
];
/// The characters of an 80-byte header in hex.
const HEADER_IN_HEX: usize = 160;
/// The characters of a 32-byte hash in hex, with its quotes and a comma.
const HASH_IN_HEX: f64 = 67.0;

impl BitcoinPrices {
    /// The daily download of a wallet that subscribes to so many scripts once a day, and whose
    /// transactions are of average size.
    pub(crate) fn electrum_a_day(&self, scripts: u64, transactions_a_day: f64) -> f64 {
        let in_a_block = self.mean(|block| block.traffic.sum(|_, alike| alike.count as f64));
        let in_hex = 2.0 * self.mean(|block| block.bytes as f64) / in_a_block;
        let hashes = 3.0 + in_a_block.log2().ceil();
        let messages = OF_A_TRANSACTION.iter().map(|message| message.len() as f64).sum::<f64>();
        (BITCOIN_BLOCKS_A_DAY * (NEW_HEADER.len() + HEADER_IN_HEX) as u64) as f64
            + scripts as f64 * SUBSCRIBED.len() as f64
            + transactions_a_day * (messages + in_hex + hashes * HASH_IN_HEX)
    }
}
