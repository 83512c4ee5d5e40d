//! Ethereum blocks: a header by its number, then the receipts of that very header.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use filterlab_chain::Cause;
use filterlab_chain::ethereum::{Block, StatusOrRoot, receipts_root};
use filterlab_check::ethereum::{Checked, Rules};
use filterlab_formats::ethereum;
use filterlab_formats::limits;
use filterlab_formats::recording::VERSION;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::chain::{BlockSummary, Chain, Chunk, LineKind};
use crate::fault::{Fault, FaultKind};
use crate::rpc::RpcClient;
use crate::{RecordError, Tag};

const GET_BLOCK: &str = "eth_getBlockByNumber";
const GET_HEADER: &str = "eth_getHeaderByNumber";
const GET_RECEIPTS: &str = "eth_getBlockReceipts";
const GET_RECEIPT: &str = "eth_getTransactionReceipt";

/// The lists that a node serves with a header. They are most of its size.
const BODY_KEYS: [&str; 2] = ["transactions", "withdrawals"];

/// A connection to an Ethereum node.
pub(crate) struct Ethereum {
    pub(crate) client: RpcClient,
    headers_only: bool,
    rules: Rules,
    pub(crate) chain_id: u64,
    tip: u64,
    /// The height that each [`Tag`] had when it was first asked for.
    tags: [OnceLock<Result<u64, Fault>>; Tag::ALL.len()],
    /// Set once the node proves to lack `eth_getBlockReceipts`, after which receipts are fetched
    /// singly.
    lacks_block_receipts: AtomicBool,
}

/// One line of a recording, as it is written.
#[derive(Serialize)]
struct Line<'a> {
    version: u64,
    chain_id: u64,
    block: &'a RawValue,
    #[serde(skip_serializing_if = "Option::is_none")]
    receipts: Option<Vec<Box<RawValue>>>,
}

/// The part of a block that places it in its chain.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BlockId {
    number: Quantity,
    hash: String,
    parent_hash: Option<String>,
    #[serde(default)]
    transactions: Vec<Value>,
}

/// A number as JSON-RPC spells it, in hex, or as a plain JSON number.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Quantity(pub(crate) u64);

impl TryFrom<Value> for Quantity {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let hex = || u64::from_str_radix(value.as_str()?.strip_prefix("0x")?, 16).ok();
        value.as_u64().or_else(hex).map(Self).ok_or("not a quantity")
    }
}

/// A block lists its transactions as hashes or, from a node that ignores our wish, in full.
fn hash_of(transaction: &Value) -> &Value {
    transaction.get("hash").unwrap_or(transaction)
}

fn has_no_receipts(block: &Block) -> bool {
    block.header.receipts_root() == Some(receipts_root(&[], &[], StatusOrRoot::Status))
}

impl Ethereum {
    pub(crate) fn connect(
        client: RpcClient,
        headers_only: bool,
        rules: Rules,
    ) -> Result<Self, Fault> {
        let quantity = |method| {
            let result =
                client.call(method, json!([])).map_err(|fault| fault.of_greeting("Ethereum"))?;
            client.parse(method, &result).map(|Quantity(value)| value)
        };
        let chain_id = client.settled(|| quantity("eth_chainId"))?;
        let tip = client.settled(|| quantity("eth_blockNumber"))?;
        let (tags, lacks_block_receipts) = Default::default();
        Ok(Self { client, headers_only, rules, chain_id, tip, tags, lacks_block_receipts })
    }

    fn blocks(&self, heights: &[u64]) -> Result<Vec<(Box<RawValue>, BlockId)>, Fault> {
        let params: Vec<Value> =
            heights.iter().map(|height| json!([format!("{height:#x}"), false])).collect();
        let identify = |(block, &height): (Box<RawValue>, &u64)| {
            let identity: BlockId = self.client.parse(GET_BLOCK, &block)?;
            match identity.number.0 {
                number if number == height => Ok((block, identity)),
                number => {
                    let text = format!("{GET_BLOCK}: asked for block {height} and got {number}");
                    Err(Fault::new(FaultKind::Permanent, text))
                }
            }
        };
        let blocks = self.client.call_each(GET_BLOCK, &params).or_else(|fault| match fault.kind {
            // A geth that has dropped old bodies keeps their headers.
            FaultKind::Pruned if self.headers_only => {
                let params: Vec<Value> = params.iter().map(|both| json!([both[0]])).collect();
                let headers = self.client.call_each(GET_HEADER, &params);
                headers.map_err(|second| Fault::new(second.kind, format!("{fault}; {second}")))
            }
            _ => Err(fault),
        });
        blocks?.into_iter().zip(heights).map(identify).collect()
    }

    /// A block with its receipts.
    pub(crate) fn block(&self, height: u64) -> Result<Block, RecordError> {
        let fetching = |fault| RecordError::fetching(&[height], fault);
        let (line, _) = self.client.settled(|| self.lines(&[height])).map_err(fetching)?.remove(0);
        ethereum::parse_line(line.as_bytes())
            .map_err(|cause| fetching(Fault::new(FaultKind::Permanent, self.client.quote(cause))))
    }

    /// A line for each height. It has the receipts if `are_needed` says so of the header alone.
    pub(crate) fn lines_with_receipts_if(
        &self,
        heights: &[u64],
        are_needed: impl Fn(&Block) -> bool,
    ) -> Result<Vec<String>, RecordError> {
        let line = |(block, identity): (Box<RawValue>, BlockId)| {
            let bare = self.line(&block, None);
            let receipts = match ethereum::parse_line(bare.as_bytes()) {
                Ok(header) if !are_needed(&header) && !identity.transactions.is_empty() => {
                    return Ok(bare + "\n");
                }
                Ok(header) if !are_needed(&header) && has_no_receipts(&header) => Vec::new(),
                _ => self.receipts(&identity)?,
            };
            Ok(self.line(&block, Some(receipts)) + "\n")
        };
        let lines = self.client.settled(|| self.blocks(heights)?.into_iter().map(&line).collect());
        lines.map_err(|fault| RecordError::fetching(heights, fault))
    }

    /// The hash of block 0. It is asked for once, as a node that has dropped it will not find it.
    pub(crate) fn genesis(&self) -> Option<String> {
        self.blocks(&[0]).ok()?.pop().map(|(_, identity)| identity.hash)
    }

    fn lines(&self, heights: &[u64]) -> Result<Vec<(String, BlockId)>, Fault> {
        let line = |(block, identity): (Box<RawValue>, BlockId)| {
            let (block, receipts) = match self.headers_only {
                true => (self.header_of(&block)?, None),
                false => (block, Some(self.receipts(&identity)?)),
            };
            Ok((self.line(&block, receipts), identity))
        };
        self.blocks(heights)?.into_iter().map(line).collect()
    }

    fn line(&self, block: &RawValue, receipts: Option<Vec<Box<RawValue>>>) -> String {
        let line = Line { version: VERSION, chain_id: self.chain_id, block, receipts };
        let mut line = serde_json::to_string(&line).expect("valid JSON");
        // A reply may be laid out on many lines, and JSON has no raw line break in a string.
        line.retain(|character| !matches!(character, '\n' | '\r'));
        self.client.scrub(line)
    }

    fn header_of(&self, block: &RawValue) -> Result<Box<RawValue>, Fault> {
        let mut fields: BTreeMap<String, &RawValue> = self.client.parse(GET_BLOCK, block)?;
        fields.retain(|key, _| !BODY_KEYS.contains(&key.as_str()));
        Ok(serde_json::value::to_raw_value(&fields).expect("valid JSON"))
    }

    fn receipts(&self, block: &BlockId) -> Result<Vec<Box<RawValue>>, Fault> {
        if self.lacks_block_receipts.load(Relaxed) {
            return self.receipts_singly(block);
        }
        let fault = match self.client.call(GET_RECEIPTS, json!([block.hash])) {
            Ok(receipts) => {
                let receipts = self.client.parse(GET_RECEIPTS, &receipts)?;
                return self.tie(receipts, block, GET_RECEIPTS);
            }
            Err(fault) => fault,
        };
        match fault.kind {
            // Some nodes store nothing for an empty block.
            FaultKind::Null if block.transactions.is_empty() => return Ok(Vec::new()),
            FaultKind::NoSuchMethod => self.lacks_block_receipts.store(true, Relaxed),
            FaultKind::TooLarge | FaultKind::Refused => {}
            _ => return Err(fault),
        }
        self.client.note(&format!("{fault}; fetching each transaction's receipt instead"));
        self.receipts_singly(block)
    }

    fn receipts_singly(&self, block: &BlockId) -> Result<Vec<Box<RawValue>>, Fault> {
        let params = |tx: &Value| json!([hash_of(tx)]);
        let params: Vec<Value> = block.transactions.iter().map(params).collect();
        self.tie(self.client.call_each(GET_RECEIPT, &params)?, block, GET_RECEIPT)
    }

    /// Passes only receipts that are of `block`. After a reorg, a transaction's receipt is that of
    /// whichever block holds it now.
    fn tie(
        &self,
        receipts: Vec<Box<RawValue>>,
        block: &BlockId,
        method: &str,
    ) -> Result<Vec<Box<RawValue>>, Fault> {
        #[derive(Deserialize)]
        struct Home {
            #[serde(rename = "blockHash")]
            hash: Option<String>,
        }
        let reorg = || {
            let text = format!("{method}: a receipt is of another block, as after a reorg");
            Err(Fault::new(FaultKind::Unsettled, text))
        };
        let mut all_named = true;
        for (at, receipt) in receipts.iter().enumerate() {
            let Some(Home { hash }) = self.client.parse(method, receipt)? else {
                return Err(self.null_receipt(block, at, method));
            };
            // Some nodes give receipts a hash of zeros, which names no block.
            match hash.filter(|hash| hash.bytes().any(|digit| !b"0xX".contains(&digit))) {
                Some(hash) if !hash.eq_ignore_ascii_case(&block.hash) => return reorg(),
                hash => all_named &= hash.is_some(),
            }
        }
        // Nothing else ties such receipts to the block, unless they were asked for by its hash.
        if !all_named && method == GET_RECEIPT {
            let (_, now) = self.blocks(&[block.number.0])?.remove(0);
            if !now.hash.eq_ignore_ascii_case(&block.hash) {
                return reorg();
            }
        }
        Ok(receipts)
    }

    fn null_receipt(&self, block: &BlockId, at: usize, method: &str) -> Fault {
        let hash = block.transactions.get(at).and_then(|tx| hash_of(tx).as_str());
        let hash = hash.map(|hash| format!(" ({})", self.client.quote(hash))).unwrap_or_default();
        let text = format!("{method}: the node answered null for transaction {at}{hash}");
        Fault::new(FaultKind::Unsettled, text)
    }

    fn check(&self, line: &[u8], identity: BlockId) -> Result<BlockSummary, Cause> {
        if line.len() > limits::RECORD_BYTES {
            let limit = limits::RECORD_BYTES >> 20;
            return Err(Cause::OverLimit { limit, of: "MiB for one record" });
        }
        let block = ethereum::parse_line(line)?;
        let checks = self.rules.check(&block);
        let made = |verdict: &Checked| !matches!(verdict, Checked::Unchecked(_));
        let receipts_checked = made(&checks.bloom) && made(&checks.receipts_root);
        let mut mismatches = checks.mismatches();
        // Every receipt was asked for, so here a short list is not the user's choice.
        if block.lacks_receipts() && checks.receipts_root != Checked::Match {
            mismatches.push("the number of receipts");
        }
        Ok(BlockSummary {
            height: identity.number.0,
            hash: identity.hash.to_ascii_lowercase(),
            parent: identity.parent_hash.map(|hash| hash.to_ascii_lowercase()),
            mismatches,
            fully_checked: made(&checks.header_hash) && (self.headers_only || receipts_checked),
        })
    }
}

impl Chain for Ethereum {
    fn line_kind(&self) -> LineKind {
        LineKind::Ethereum { chain_id: Some(self.chain_id), has_receipts: !self.headers_only }
    }

    fn tip(&self) -> u64 {
        self.tip
    }

    fn settled(&self, tag: Tag) -> Result<u64, Fault> {
        let word = tag.word();
        let ask = || {
            let block = self.client.call(GET_BLOCK, json!([word, false])).map_err(|fault| {
                let text = format!(
                    "the node named no `{word}` block ({fault}); on a chain that has none, stay \
                     behind the tip with a height such as `latest-64`"
                );
                Fault { text, ..fault }
            })?;
            self.client.parse(GET_BLOCK, &block).map(|block: BlockId| block.number.0)
        };
        self.tags[tag as usize].get_or_init(ask).clone()
    }

    fn blocks_per_chunk(&self) -> u64 {
        if self.headers_only { self.client.batch_size() as u64 } else { 1 }
    }

    fn fetch(&self, heights: &[u64]) -> Result<Chunk, RecordError> {
        let lines = self.client.settled(|| self.lines(heights));
        let mut chunk = Chunk::default();
        for (line, identity) in lines.map_err(|fault| RecordError::fetching(heights, fault))? {
            let height = identity.number.0;
            match self.check(line.as_bytes(), identity) {
                Ok(entry) => chunk.entries.push(entry),
                Err(cause) => {
                    let cause = self.client.quote(cause);
                    return Err(RecordError::BadBlock {
                        height,
                        cause,
                        served: line,
                        mismatch: false,
                    });
                }
            }
            chunk.lines.extend_from_slice(line.as_bytes());
            chunk.lines.push(b'\n');
        }
        Ok(chunk)
    }

    fn hash_at(&self, height: u64) -> Result<String, Fault> {
        let (_, identity) = self.client.settled(|| self.blocks(&[height]))?.remove(0);
        Ok(identity.hash.to_ascii_lowercase())
    }

    fn reread(&self, line: &[u8]) -> Option<BlockSummary> {
        #[derive(Deserialize)]
        struct Written {
            version: u64,
            chain_id: u64,
            block: BlockId,
            receipts: Option<serde::de::IgnoredAny>,
        }
        let Written { version, chain_id, block, receipts } = serde_json::from_slice(line).ok()?;
        let ours = (VERSION, self.chain_id, self.headers_only);
        (ours == (version, chain_id, receipts.is_none())).then(|| self.check(line, block).ok())?
    }
}
