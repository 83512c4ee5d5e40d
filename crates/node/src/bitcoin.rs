//! Bitcoin blocks with the scripts that they spend, from `getblock` at verbosity 3.

use std::collections::HashMap;

use bitcoin::block::Header;
use bitcoin::{BlockHash, Network};
use filterlab_chain::bitcoin::PrevoutSource;
use filterlab_formats::bitcoin::{from_getblock, read_line, write_line};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;

use crate::chain::{BlockSummary, Chain, Chunk, LineKind};
use crate::fault::{Fault, FaultKind};
use crate::rpc::RpcClient;
use crate::{RecordError, Tag};

/// A connection to a Bitcoin node, with what the node said of its chain at the start.
pub(crate) struct Bitcoin {
    pub(crate) client: RpcClient,
    pub(crate) network: Network,
    tip: u64,
    /// The block at that height, when the node was first asked.
    pub(crate) tip_hash: Option<String>,
    /// The height of the best header that the node knows, with its block or without.
    pub(crate) best_header: u64,
    /// Whether the node says that it is in its initial block download.
    pub(crate) is_catching_up: bool,
    /// The lowest block that a pruning node still has.
    prune_height: Option<u64>,
}

impl Bitcoin {
    pub(crate) fn connect(client: RpcClient) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct Info {
            chain: String,
            blocks: u64,
            bestblockhash: Option<String>,
            headers: Option<u64>,
            initialblockdownload: Option<bool>,
            pruneheight: Option<u64>,
        }
        let method = "getblockchaininfo";
        let info = client.settled(|| client.call(method, json!([])));
        let info: Info =
            client.parse(method, &info.map_err(|fault| fault.of_greeting("Bitcoin"))?)?;
        let network = Network::from_core_arg(&info.chain).map_err(|_| {
            let chain = client.quote(&info.chain);
            Fault::new(
                FaultKind::Permanent,
                format!("the node's chain, `{chain}`, is not one of Bitcoin's"),
            )
        })?;
        Ok(Self {
            client,
            network,
            tip: info.blocks,
            tip_hash: info.bestblockhash,
            best_header: info.headers.unwrap_or(info.blocks),
            is_catching_up: info.initialblockdownload == Some(true),
            prune_height: info.pruneheight,
        })
    }

    fn getblock(&self, height: u64) -> Result<(String, Box<RawValue>), Fault> {
        if let Some(lowest) = self.prune_height.filter(|&lowest| height < lowest) {
            let text = format!("the node has pruned it, and keeps the blocks from {lowest} on");
            return Err(Fault::new(FaultKind::Permanent, text));
        }
        let hash = self.hash_at(height)?;
        let reply = self.client.settled(|| self.client.call("getblock", json!([hash, 3])))?;
        Ok((hash, reply))
    }

    fn chunk(&self, height: u64) -> Result<Chunk, RecordError> {
        let failed = |fault| RecordError::fetching(&[height], fault);
        let refused = |text: &str| failed(Fault::new(FaultKind::Permanent, text));
        let (hash, reply) = self.getblock(height).map_err(failed)?;
        let block = from_getblock(reply.get().as_bytes(), self.network).map_err(|cause| {
            let (cause, served) = (self.client.quote(cause), self.client.scrub(reply.to_string()));
            RecordError::BadBlock { height, cause, served, mismatch: lists_transactions(&reply) }
        })?;
        if block.hash.to_string() != hash || block.height != Some(height) {
            return Err(refused("getblock: the node sent another block than the one asked for"));
        }
        if block.prevouts.unknown() > 0 {
            return Err(refused(
                "getblock 3 left out the scripts that the block spends, and BIP158 needs them: \
                 the node is older than Bitcoin Core 23, or lacks the block's undo data",
            ));
        }
        let mut lines = Vec::new();
        write_line(&block, &mut lines).expect("writing to memory");
        Ok(Chunk { lines, entries: vec![entry(height, &block.block.header)] })
    }
}

impl Chain for Bitcoin {
    fn line_kind(&self) -> LineKind {
        LineKind::Bitcoin(self.network)
    }

    fn tip(&self) -> u64 {
        self.tip
    }

    fn settled(&self, tag: Tag) -> Result<u64, Fault> {
        let word = tag.word();
        let text = format!(
            "Bitcoin has no `{word}` block; the newest with six confirmations is `latest-5`"
        );
        Err(Fault::new(FaultKind::Permanent, text))
    }

    fn fetch(&self, heights: &[u64]) -> Result<Chunk, RecordError> {
        self.chunk(heights[0])
    }

    fn hash_at(&self, height: u64) -> Result<String, Fault> {
        let method = "getblockhash";
        let hash = self.client.settled(|| self.client.call(method, json!([height])))?;
        let hash = self.client.parse::<String>(method, &hash)?.parse::<BlockHash>();
        let invalid =
            |_| Fault::new(FaultKind::Permanent, "getblockhash: the result is not a hash");
        Ok(hash.map_err(invalid)?.to_string())
    }

    fn reread(&self, line: &[u8]) -> Option<BlockSummary> {
        // The file may have changed since it was written, so each check is made again.
        let block = read_line(line).ok()?;
        let whole = block.prevouts.source() == PrevoutSource::Recorded
            && block.prevouts.unknown() == 0
            && block.block.check_witness_commitment();
        let height = block.height.filter(|_| whole && block.network == Some(self.network))?;
        Some(entry(height, &block.block.header))
    }
}

/// Only a block that passes its checks is ever written.
fn entry(height: u64, header: &Header) -> BlockSummary {
    let (hash, parent) = (header.block_hash().to_string(), header.prev_blockhash.to_string());
    BlockSummary { height, hash, parent: Some(parent), mismatches: Vec::new(), fully_checked: true }
}

/// Whether the reply has the form of a block with its transactions, right or wrong.
fn lists_transactions(reply: &RawValue) -> bool {
    #[derive(Deserialize)]
    struct Form {
        tx: Vec<HashMap<String, IgnoredAny>>,
    }
    serde_json::from_str::<Form>(reply.get())
        .is_ok_and(|form| form.tx.iter().all(|tx| tx.contains_key("hex")))
}
