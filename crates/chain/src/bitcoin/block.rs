//! One Bitcoin block, checked against its merkle root, with what the input says about it.

use bitcoin::block::Header;
use bitcoin::consensus::encode;
use bitcoin::constants::genesis_block;
use bitcoin::hashes::Hash;
use bitcoin::{BlockHash, Network, Script, Transaction, TxIn, Txid, VarInt, Weight, merkle_tree};
use sha2::{Digest, Sha256};

use super::Prevouts;
use crate::Cause;

/// No valid block is longer than the limit on its weight.
pub const BLOCK_BYTES: usize = Weight::MAX_BLOCK.to_wu() as usize;
pub const BLOCK_TOO_LARGE: Cause =
    Cause::OverLimit { limit: BLOCK_BYTES, of: "bytes for one Bitcoin block" };

pub const NETWORKS: [Network; 5] =
    [Network::Bitcoin, Network::Testnet, Network::Testnet4, Network::Signet, Network::Regtest];

/// 26 March 2013. Only after BIP34 took effect, a day earlier, must a coinbase state its height.
const HEIGHTS_STATED_SINCE: u32 = 1_364_256_000;
const REGTEST_BITS: u32 = 0x207f_ffff;
const SIGNET_SOLUTION_TAG: [u8; 4] = [0xec, 0xc7, 0xda, 0xa2];
const WITNESS_COMMITMENT_TAG: [u8; 6] = [0x6a, 0x24, 0xaa, 0x21, 0xa9, 0xed];

/// A block whose transactions match its header.
#[derive(Clone, Debug)]
pub struct Block {
    /// `None` where nothing tells mainnet from a testnet, as in a raw block.
    pub network: Option<Network>,
    pub height: Option<u64>,
    pub hash: BlockHash,
    pub block: bitcoin::Block,
    /// Serialized bytes, witnesses included.
    pub size: usize,
    /// One for each transaction, in order.
    pub txids: Vec<Txid>,
    pub prevouts: Prevouts,
}

impl Block {
    /// Reads a serialized block. Its spent scripts are all unknown.
    pub fn decode(bytes: &[u8]) -> Result<Self, Cause> {
        if bytes.len() > BLOCK_BYTES {
            return Err(BLOCK_TOO_LARGE);
        }
        let block = encode::deserialize(bytes).map_err(|error| undecodable("block", error))?;
        Self::checked(block, bytes)
    }

    /// Checks a block's merkle root. Its spent scripts are all unknown.
    pub fn new(block: bitcoin::Block) -> Result<Self, Cause> {
        let bytes = encode::serialize(&block);
        Self::checked(block, &bytes)
    }

    /// `bytes` are the block's own.
    fn checked(block: bitcoin::Block, bytes: &[u8]) -> Result<Self, Cause> {
        let (hash, txids) = (block.block_hash(), txids(&block, bytes));
        let fault = |text| Err(Cause::Malformed(format!("block {hash} is damaged: {text}")));
        let root = merkle_tree::calculate_root(txids.iter().map(|txid| txid.to_raw_hash()));
        if root != Some(block.header.merkle_root.to_raw_hash()) {
            return fault("its transactions do not match its merkle root");
        }
        // Repeating the last transactions leaves a merkle root unchanged (CVE-2012-2459).
        if txids.split_last().is_some_and(|(last, others)| others.contains(last)) {
            return fault("it repeats a transaction");
        }
        let Some((coinbase, others)) = block.txdata.split_first().filter(|tx| tx.0.is_coinbase())
        else {
            return fault("its first transaction is not a coinbase");
        };
        Ok(Self {
            network: evident_network(&block, hash),
            height: stated_height(&block.header, &coinbase.input[0].script_sig),
            hash,
            size: bytes.len(),
            txids,
            prevouts: Prevouts::unknown_for(others.iter().map(|tx| tx.input.len()).sum()),
            block,
        })
    }

    /// The inputs that spend something, in the order of [`Self::prevouts`].
    pub fn inputs(&self) -> impl Iterator<Item = &TxIn> {
        self.block.txdata.iter().skip(1).flat_map(|tx| &tx.input)
    }

    /// The script of every output, the coinbase's included.
    pub fn output_scripts(&self) -> impl Iterator<Item = &Script> {
        self.block.txdata.iter().flat_map(|tx| &tx.output).map(|output| &*output.script_pubkey)
    }

    /// Whether the hash meets the header's own target. Nothing else shows damage to the header,
    /// which keys the filter.
    pub fn has_proof_of_work(&self) -> bool {
        self.block.header.target().is_met_by(self.hash)
    }

    /// The network to spell addresses for: mainnet unless the input says otherwise.
    pub fn address_network(&self) -> Network {
        self.network.unwrap_or(Network::Bitcoin)
    }

    /// `block 5`, or `block <hash>` if the height is unknown.
    pub fn name(&self) -> String {
        match self.height {
            Some(height) => format!("block {height}"),
            None => format!("block {}", self.hash),
        }
    }
}

/// Hashes each transaction where it lies in the block's `bytes`, which spares encoding it again.
///
/// A txid leaves out what BIP144 adds: a marker and a flag after the version, and the witnesses
/// before the lock time. The decoder takes only the shortest encoding of each length, so the sizes
/// that the transactions report are those of their bytes.
fn txids(block: &bitcoin::Block, bytes: &[u8]) -> Vec<Txid> {
    const VERSION: usize = 4;
    const MARKER_AND_FLAG: usize = 2;
    const LOCK_TIME: usize = 4;
    let mut rest = &bytes[Header::SIZE + VarInt::from(block.txdata.len()).size()..];
    let txid = |transaction: &Transaction| {
        let own;
        (own, rest) = rest.split_at(transaction.total_size());
        let hashed_bytes = transaction.base_size();
        let body = if own.len() > hashed_bytes { VERSION + MARKER_AND_FLAG } else { VERSION };
        let once = Sha256::new()
            .chain_update(&own[..VERSION])
            .chain_update(&own[body..][..hashed_bytes - VERSION - LOCK_TIME])
            .chain_update(&own[own.len() - LOCK_TIME..]);
        Txid::from_byte_array(Sha256::digest(once.finalize()).into())
    };
    block.txdata.iter().map(txid).collect()
}

pub fn undecodable(what: &str, error: encode::Error) -> Cause {
    Cause::Malformed(match error {
        encode::Error::Io(_) => format!("the {what} is cut short"),
        error => format!("not a Bitcoin {what}: {error}"),
    })
}

/// The height that a block gives itself: 0 without a parent, else as BIP34 has it.
pub fn stated_height(header: &Header, coinbase: &Script) -> Option<u64> {
    if header.prev_blockhash == BlockHash::all_zeros() {
        return Some(0);
    }
    if header.version.to_consensus() < 2 || header.time < HEIGHTS_STATED_SINCE {
        return None;
    }
    coinbase.instructions().next()?.ok()?.script_num()?.try_into().ok()
}

fn evident_network(block: &bitcoin::Block, hash: BlockHash) -> Option<Network> {
    let signed = |script: &[u8]| {
        let rest = script.strip_prefix(&WITNESS_COMMITMENT_TAG).and_then(|rest| rest.get(32..));
        rest.is_some_and(|rest| rest.windows(4).any(|tag| tag == SIGNET_SOLUTION_TAG))
    };
    if block.header.prev_blockhash == BlockHash::all_zeros() {
        NETWORKS.into_iter().find(|&network| genesis_block(network).block_hash() == hash)
    } else if block.header.bits.to_consensus() == REGTEST_BITS {
        Some(Network::Regtest)
    } else {
        let mut outputs = block.coinbase()?.output.iter();
        outputs.any(|output| signed(output.script_pubkey.as_bytes())).then_some(Network::Signet)
    }
}

/// The network whose four magic bytes open `bytes`.
pub fn network_of_magic(bytes: &[u8]) -> Option<Network> {
    NETWORKS.into_iter().find(|network| bytes.starts_with(&network.magic().to_bytes()))
}

#[cfg(test)]
mod tests {
    use bitcoin::{ScriptBuf, TxOut, Witness};
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(64))]

        /// Each input is the length of its script and those of its witness's items.
        #[test]
        fn txids_are_the_bitcoin_crates(
            shapes in vec((vec((0..300usize, vec(0..300usize, 0..3)), 0..3), 0..3usize), 0..260),
        ) {
            let mut block = genesis_block(Network::Bitcoin);
            for (inputs, outputs) in shapes {
                let input = |(script, witness): (usize, Vec<usize>)| TxIn {
                    script_sig: ScriptBuf::from(vec![1; script]),
                    witness: Witness::from(Vec::from_iter(witness.iter().map(|&n| vec![2; n]))),
                    ..TxIn::default()
                };
                let (input, output) = (inputs.into_iter().map(input).collect(), vec![TxOut::NULL; outputs]);
                block.txdata.push(Transaction { input, output, ..block.txdata[0].clone() });
            }
            let expected = Vec::from_iter(block.txdata.iter().map(Transaction::compute_txid));
            prop_assert_eq!(txids(&block, &encode::serialize(&block)), expected);
        }
    }
}
