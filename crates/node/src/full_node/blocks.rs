//! Single blocks, each checked against the header that the chain has for its height.

use filterlab_chain::Cause;
use filterlab_chain::bitcoin::{Block, NodeError};
use filterlab_formats::bitcoin::from_getblock;
use serde_json::json;
use serde_json::value::RawValue;

use super::{Shared, bytes_of};
use crate::RecordError;

const METHOD: &str = "getblock";

/// `None` if the node has pruned it.
pub(super) fn bare(shared: &Shared, height: u64) -> Result<Option<Block>, NodeError> {
    let Some(reply) = ask(shared, height, 0)? else { return Ok(None) };
    let bytes = bytes_of(METHOD, shared.node.client.parse(METHOD, &reply)?)?;
    checked(shared, height, Block::decode(&bytes)).map(Some)
}

pub(super) fn with_spent_scripts(shared: &Shared, height: u64) -> Result<Option<Block>, NodeError> {
    let decode = |reply: Box<RawValue>| from_getblock(reply.get().as_bytes(), shared.node.network);
    ask(shared, height, 3)?.map(|reply| checked(shared, height, decode(reply))).transpose()
}

fn ask(shared: &Shared, height: u64, verbosity: u8) -> Result<Option<Box<RawValue>>, NodeError> {
    let (client, hash) = (&shared.node.client, shared.hash_at(height));
    match client.settled(|| client.call(METHOD, json!([hash, verbosity]))) {
        Ok(reply) => Ok(Some(reply)),
        // The node may prune more while the scan runs, so its answer counts and not `pruneheight`.
        Err(fault) if fault.says(&["pruned"]) => Ok(None),
        Err(fault) => Err(RecordError::fetching(&[height], fault).into()),
    }
}

/// Decoding has checked the transactions against the merkle root.
fn checked(
    shared: &Shared,
    height: u64,
    decoded: Result<Block, Cause>,
) -> Result<Block, NodeError> {
    let wrong =
        |why: &str| NodeError::Wrong(format!("the node served a wrong block {height}: {why}"));
    let block = decoded.map_err(|cause| wrong(&shared.node.client.quote(cause)))?;
    if block.hash != shared.hash_at(height) {
        return Err(wrong("its header is not the chain's"));
    }
    if !block.block.check_witness_commitment() {
        return Err(wrong("its witnesses do not match its coinbase"));
    }
    Ok(Block { height: Some(height), network: Some(shared.node.network), ..block })
}
