//! `filterlab bip37 test` and `filterlab bip37 merkleblock`

use std::path::Path;

use anyhow::{Context as _, bail};
use bitcoin::consensus::deserialize;
use filterlab_chain::bitcoin::undecodable;
use filterlab_check::Verdict;
use filterlab_check::bip37::{merkleblock, transaction};
use filterlab_formats::bitcoin::payload;

use super::filters::FilterArgs;
use crate::context::{Context, Status};

/// Say whether a filter matches one raw transaction, and through which element
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab bip37 test \
    --filter-file tests/node-output/knots/p2p-filterload.hex transaction.hex")]
pub struct TestArgs {
    #[command(flatten)]
    filter: FilterArgs,
    /// The transaction in hex, or a file that holds it in hex or binary; - is stdin
    #[arg(value_name = "TX")]
    transaction: String,
}

impl TestArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let [filter] = &self.filter.open(context)?[..] else {
            bail!("give --filter or --filter-file once");
        };
        let (name, bytes) = read(&self.transaction, "tx", context)?;
        let decoded = deserialize(&bytes).map_err(|error| undecodable("transaction", error));
        context.emit(&transaction::test(filter, &decoded.context(name)?))
    }
}

/// Check the proof in a merkleblock, or in the result of `gettxoutproof`
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterlab bip37 merkleblock tests/node-output/knots/p2p-merkleblock.hex"
)]
pub struct MerkleblockArgs {
    /// The message in hex, or a file that holds it in hex or binary; - is stdin
    #[arg(value_name = "MESSAGE")]
    message: String,
}

impl MerkleblockArgs {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let (name, bytes) = read(&self.message, "merkleblock", context)?;
        let proof = merkleblock::read(&bytes).map_err(|error| undecodable("merkleblock", error));
        let proof = proof.context(name)?;
        context.emit(&proof)?;
        Ok(Status::failed_if(proof.merkle_root != Verdict::Match || !proof.proof_of_work))
    }
}

/// The payload of the P2P message `command`, typed or in a file, and a name for it.
fn read(argument: &str, command: &str, context: &Context) -> anyhow::Result<(String, Vec<u8>)> {
    match payload::from_hex(argument, command) {
        Ok(bytes) if !Path::new(argument).exists() => Ok(("the hex given".into(), bytes)),
        _ => {
            let source = context.open_source(argument.as_ref())?;
            Ok((source.name().into(), payload::read(&source, command)?))
        }
    }
}
