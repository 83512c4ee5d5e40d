//! What `getblock` prints at verbosity 2 and 3.

use bitcoin::block::{Header, Version};
use bitcoin::consensus::encode;
use bitcoin::hashes::Hash;
use bitcoin::{Address, BlockHash, CompactTarget, Network, ScriptBuf, Transaction};
use serde::Deserialize;

use super::recording::unhex;
use super::whole::Whole;
use filterlab_chain::Cause;
use filterlab_chain::bitcoin::undecodable;
use filterlab_chain::bitcoin::{Block, PrevoutSource};

/// The fields of a `getblock` reply from which the block's bytes can be rebuilt.
#[derive(Deserialize)]
pub(super) struct Reply<'a> {
    hash: &'a str,
    height: Option<Whole<u64>>,
    version: Whole<i64>,
    previousblockhash: Option<&'a str>,
    merkleroot: &'a str,
    time: Whole<u32>,
    bits: &'a str,
    nonce: Whole<u32>,
    #[serde(borrow)]
    tx: Vec<Tx<'a>>,
}

#[derive(Deserialize)]
struct Tx<'a> {
    hex: &'a str,
    #[serde(borrow, default)]
    vin: Vec<Spend<'a>>,
}

#[derive(Deserialize)]
struct Spend<'a> {
    #[serde(borrow)]
    prevout: Option<Prevout<'a>>,
}

#[derive(Deserialize)]
struct Prevout<'a> {
    #[serde(borrow, rename = "scriptPubKey")]
    script: ScriptFields<'a>,
}

#[derive(Deserialize)]
struct ScriptFields<'a> {
    hex: &'a str,
    address: Option<&'a str>,
}

/// Reads the result of `getblock` at verbosity 2 or 3, without its envelope. Spent scripts that
/// the node left out stay unknown.
pub fn from_getblock(result: &[u8], network: Network) -> Result<Block, Cause> {
    let reply: Reply = serde_json::from_slice(result).map_err(|error| {
        Cause::Malformed(format!("not a block as `getblock` prints it: {:.200}", error.to_string()))
    })?;
    Ok(Block { network: Some(network), ..reply.into_block()? })
}

impl Reply<'_> {
    pub(super) fn into_block(self) -> Result<Block, Cause> {
        let header = self.header()?;
        if header.block_hash() != field::<BlockHash>("hash", self.hash)? {
            let fault = format!("block {} is damaged: its header has another hash", self.hash);
            return Err(Cause::Malformed(fault));
        }
        let txdata = self.tx.iter().map(Tx::decode).collect::<Result<_, _>>()?;
        let mut block = Block::new(bitcoin::Block { header, txdata })?;
        block.height = self.height.map(|height| height.0).or(block.height);
        let mut first = 0;
        for (listed, tx) in self.tx.iter().zip(&block.block.txdata).skip(1) {
            if !listed.vin.is_empty() && listed.vin.len() != tx.input.len() {
                let fault = format!("`vin` of {} disagrees with its `hex`", tx.compute_txid());
                return Err(Cause::Malformed(fault));
            }
            for (input, spend) in (first..).zip(&listed.vin) {
                if let Some(prevout) = &spend.prevout {
                    let script = prevout.script.decode(tx)?;
                    block.prevouts.supply(input, script, PrevoutSource::Recorded);
                }
            }
            first += tx.input.len();
        }
        Ok(block)
    }

    fn header(&self) -> Result<Header, Cause> {
        let parent = self.previousblockhash.map(|hash| field("previousblockhash", hash));
        Ok(Header {
            // Nodes differ on the sign, and the block hash checks the 32 bits.
            version: Version::from_consensus(self.version.0 as i32),
            prev_blockhash: parent.transpose()?.unwrap_or(BlockHash::all_zeros()),
            merkle_root: field("merkleroot", self.merkleroot)?,
            time: self.time.0,
            bits: CompactTarget::from_unprefixed_hex(self.bits)
                .map_err(|_| Cause::Malformed("`bits` is not hex".into()))?,
            nonce: self.nonce.0,
        })
    }
}

impl ScriptFields<'_> {
    /// No hash in the block covers a spent script, so its address is the only check on it.
    fn decode(&self, spender: &Transaction) -> Result<ScriptBuf, Cause> {
        let script = ScriptBuf::from(unhex("a prevout", self.hex)?);
        // Some nodes show a bare key as the address of its hash.
        let address = self.address.filter(|_| !script.is_p2pk() && !script.is_multisig());
        match address.and_then(|address| address.parse::<Address<_>>().ok()) {
            Some(address) if address.assume_checked_ref().script_pubkey() != script => {
                Err(Cause::Malformed(format!(
                    "a prevout of {} is damaged: its `hex` disagrees with its `address`",
                    spender.compute_txid()
                )))
            }
            _ => Ok(script),
        }
    }
}

impl Tx<'_> {
    fn decode(&self) -> Result<Transaction, Cause> {
        encode::deserialize(&unhex("a transaction", self.hex)?)
            .map_err(|error| undecodable("transaction", error))
    }
}

fn field<Digest: std::str::FromStr>(key: &str, hex: &str) -> Result<Digest, Cause> {
    hex.parse().map_err(|_| Cause::Malformed(format!("`{key}` is not 64 hex digits")))
}
