//! One pass over real Bitcoin blocks: their graph, their names and their prices.

use std::collections::HashMap;

use bitcoin::{Address, BlockHash, Network, OutPoint, Script};
use filterlab_chain::bitcoin::Block;
use filterlab_chain::{Blocks, Needs, Origin};
use filterlab_experiment::Experiment;
use rayon::prelude::*;

use super::graph::{Graph, Input, MaybeId, Output, ScriptId, TransactionId, check_entries};
use super::names::{self, Names, SeenAddress};
use super::{ChainModel, ChainOverrides, Shape, report_missing};
use crate::Error;
use crate::leak::price::{BitcoinPrices, PricedBlock};

/// All that the lab keeps of the input's Bitcoin blocks, of which there is at least one.
#[derive(Default)]
pub struct RecordedChain {
    pub origin: Origin,
    pub(in crate::leak) graph: Graph,
    pub(in crate::leak) ids: Vec<BlockId>,
    pub(crate) prices: BitcoinPrices,
    /// Inputs whose spent script the blocks do not tell.
    pub(in crate::leak) unknown_spent_scripts: u64,
    network: Option<Network>,
}

/// What names a block and links it to the chain.
pub(in crate::leak) struct BlockId {
    pub(in crate::leak) height: Option<u64>,
    pub(in crate::leak) hash: BlockHash,
    parent: BlockHash,
}

impl RecordedChain {
    /// Reads the Bitcoin blocks, and fails if there are none.
    pub fn read(blocks: &dyn Blocks) -> Result<Self, Error> {
        let chain = filterlab_experiment::run(blocks, ReadChain(blocks.origin()))?;
        let chain = chain.ok_or_else(|| Error::no_blocks(blocks))?;
        report_missing(blocks, chain.ids.iter().map(|id| id.height));
        Ok(chain)
    }

    pub fn blocks(&self) -> u64 {
        self.ids.len() as u64
    }

    /// Some spent script is unknown, so some address may be missing.
    pub fn is_approximate(&self) -> bool {
        self.unknown_spent_scripts > 0
    }

    /// Places where a block is not the child of the one before it.
    pub fn gaps(&self) -> u64 {
        self.ids.windows(2).filter(|pair| pair[1].parent != pair[0].hash).count() as u64
    }

    /// Whether the blocks are an unbroken run of two or more.
    pub fn is_consecutive(&self) -> bool {
        self.ids.len() > 1 && self.gaps() == 0
    }

    /// What a week of blocks like these is like.
    pub fn model(&self, overrides: ChainOverrides) -> ChainModel {
        ChainModel::like(Shape::of(&self.graph), overrides)
    }

    /// The address of a script, spelled for the blocks' network.
    pub(in crate::leak) fn spell(&self, script: &[u8]) -> Option<String> {
        let network = self.network.unwrap_or(Network::Bitcoin);
        Some(Address::from_script(Script::from_bytes(script), network).ok()?.to_string())
    }
}

/// The experiment that makes a [`RecordedChain`], which others may share a pass with.
pub(crate) struct ReadChain(pub(crate) Origin);

/// One block, with what can be worked out from it alone.
pub(crate) struct PreparedBlock {
    block: Block,
    addresses: Vec<SeenAddress>,
    priced: PricedBlock,
}

/// The chain while it is being read.
#[derive(Default)]
pub(crate) struct ChainSoFar {
    chain: RecordedChain,
    names: Names,
    scripts: HashMap<Box<[u8]>, ScriptId>,
    /// For each unspent coin, the transaction that made it and its place among all outputs.
    unspent: HashMap<OutPoint, (TransactionId, u32)>,
}

impl Experiment for ReadChain {
    type Block = Block;
    type Row = Option<PreparedBlock>;
    type Totals = ChainSoFar;
    /// `None` if there are no Bitcoin blocks.
    type Summary = Option<RecordedChain>;
    type Error = Error;

    const NEEDS: Needs = Needs::ChainOrder;

    fn measure(&self, block: &Block) -> Result<Self::Row, Error> {
        let (addresses, priced) = (names::addresses(block), PricedBlock::of(block)?);
        Ok(Some(PreparedBlock { block: block.clone(), addresses, priced }))
    }

    fn add(&self, so_far: &mut ChainSoFar, row: &mut Self::Row) -> Result<(), Error> {
        let Some(PreparedBlock { block, addresses, priced }) = row.take() else { return Ok(()) };
        so_far.link(&block);
        addresses.into_iter().for_each(|seen| so_far.names.add(seen));
        let (chain, parent) = (&mut so_far.chain, block.block.header.prev_blockhash);
        chain.prices.blocks.push(priced);
        chain.ids.push(BlockId { height: block.height, hash: block.hash, parent });
        chain.network = chain.network.or(block.network);
        chain.unknown_spent_scripts += block.prevouts.unknown();
        check_entries((chain.graph.inputs.len() + chain.graph.outputs.len()) as u64)
    }

    fn finish(self, so_far: ChainSoFar) -> Result<Self::Summary, Error> {
        let ChainSoFar { mut chain, mut names, scripts, .. } = so_far;
        names.scripts = vec![Box::default(); scripts.len()];
        scripts.into_iter().for_each(|(script, id)| names.scripts[id as usize] = script);
        names.address_of_script =
            names.scripts.par_iter().map(|script| names.address_paid_by(script)).collect();
        (chain.graph.names, chain.origin) = (Some(names), self.0);
        Ok((chain.blocks() > 0).then_some(chain))
    }
}

impl ChainSoFar {
    /// Adds a block's transactions to the graph.
    fn link(&mut self, block: &Block) {
        let Self { chain: RecordedChain { graph, .. }, names, scripts, unspent } = self;
        let mut id = |script: &Script| {
            let next = scripts.len() as ScriptId;
            *scripts.entry(script.as_bytes().into()).or_insert(next)
        };
        let mut spent = block.prevouts.scripts().iter();
        for (transaction, &txid) in block.block.txdata.iter().zip(&block.txids) {
            let inputs = transaction.input.iter().filter(|_| !transaction.is_coinbase());
            for (input, script) in inputs.zip(spent.by_ref()) {
                names.spent.push(input.previous_output);
                if let Some((parent, output)) = unspent.remove(&input.previous_output) {
                    graph.spend(parent, output as usize);
                    continue;
                }
                let script = script.as_deref().filter(|script| !script.is_empty());
                let script = script.map_or(MaybeId::NONE, |script| MaybeId(id(script)));
                graph.inputs.push(Input { parent: MaybeId::NONE, script });
            }
            for (vout, output) in (0..).zip(&transaction.output) {
                let script = &output.script_pubkey;
                if is_spendable(script) {
                    let coin = (graph.next_transaction(), graph.outputs.len() as u32);
                    unspent.insert(OutPoint { txid, vout }, coin);
                    graph.outputs.push(Output { script: id(script), spender: MaybeId::NONE });
                    names.vouts.push(vout);
                }
            }
            names.txids.push(txid);
            graph.end_transaction();
        }
        graph.end_block();
        graph.blocks.push(graph.block(graph.blocks.len()));
    }
}

/// Whether BIP158 puts an output with this script into the block's filter.
pub(super) fn is_spendable(script: &Script) -> bool {
    !script.is_empty() && !script.is_op_return()
}
