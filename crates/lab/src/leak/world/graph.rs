//! A run of Bitcoin blocks reduced to which transaction spends which, and the scripts of each.
//! All of it is public.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::addresses::CoinIndex;
use super::names::Names;
use crate::Error;

/// The inputs and outputs that a graph may hold. It is our bound on memory, and some three months
/// of mainnet.
const MAX_ENTRIES: u64 = 150_000_000;

/// Every so many transactions have their block noted, which keeps that table within the cache.
const STRIDE: u32 = 256;

/// Windows whose counts are kept for the next attacker: a week's days, and one more.
const WINDOWS_KEPT: usize = 8;

/// Scripts are numbered in the order in which they first appear.
pub(in crate::leak) type ScriptId = u32;
/// Transactions are numbered in the chain's order.
pub(in crate::leak) type TransactionId = u32;

/// An id that may be absent, in four bytes.
#[derive(Clone, Copy)]
pub(in crate::leak) struct MaybeId(pub(super) u32);

impl MaybeId {
    pub(super) const NONE: Self = Self(u32::MAX);

    pub(in crate::leak) fn get(self) -> Option<u32> {
        (self.0 != u32::MAX).then_some(self.0)
    }
}

/// A coin that a transaction spends.
#[derive(Clone, Copy)]
pub(in crate::leak) struct Input {
    /// The transaction that made the coin. It is absent if the coin is from before the run.
    pub(in crate::leak) parent: MaybeId,
    /// The coin's script. It is absent if the blocks do not tell.
    pub(in crate::leak) script: MaybeId,
}

/// A coin that a transaction makes.
#[derive(Clone, Copy)]
pub(in crate::leak) struct Output {
    pub(in crate::leak) script: ScriptId,
    /// The transaction that spends it, if one of the run does.
    pub(in crate::leak) spender: MaybeId,
}

/// What a block's BIP158 filter holds.
pub(in crate::leak) struct GraphBlock {
    /// Ascending, each once.
    pub(in crate::leak) scripts: Vec<ScriptId>,
}

/// The public side of a run of Bitcoin blocks, recorded or generated.
#[derive(Default)]
pub(in crate::leak) struct Graph {
    pub(in crate::leak) blocks: Vec<GraphBlock>,
    /// Where each block's transactions end.
    block_ends: Vec<TransactionId>,
    /// Where each transaction's inputs and outputs end, by [`Side`].
    pub(super) transaction_ends: Vec<[u32; 2]>,
    /// The block of every [`STRIDE`]th transaction.
    block_of_each_stride: Vec<u32>,
    pub(super) inputs: Vec<Input>,
    /// All outputs but those that no filter holds, such as OP_RETURN.
    pub(super) outputs: Vec<Output>,
    /// `None` on a generated chain, where numbers stand for scripts, keys and coins.
    pub(in crate::leak) names: Option<Names>,
    /// Each address's coins. It is worked out when first asked for, and shared by every attacker.
    pub(super) coin_index: OnceLock<CoinIndex>,
    /// The counts of recent windows, by their length in blocks. They are shared likewise.
    script_counts: Mutex<BTreeMap<usize, Arc<ScriptCounts>>>,
}

/// One of a transaction's two lists.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Inputs,
    Outputs,
}

impl Graph {
    pub(in crate::leak) fn transactions(&self, block: usize) -> Range<TransactionId> {
        block.checked_sub(1).map_or(0, |before| self.block_ends[before])..self.block_ends[block]
    }

    pub(in crate::leak) fn block_of(&self, transaction: TransactionId) -> usize {
        let mut block = self.block_of_each_stride[(transaction / STRIDE) as usize] as usize;
        while self.block_ends[block] <= transaction {
            block += 1;
        }
        block
    }

    pub(in crate::leak) fn inputs(&self, transaction: TransactionId) -> &[Input] {
        &self.inputs[self.entries(transaction, Side::Inputs)]
    }

    pub(in crate::leak) fn outputs(&self, transaction: TransactionId) -> &[Output] {
        &self.outputs[self.entries(transaction, Side::Outputs)]
    }

    /// The places of a transaction's inputs among all inputs, or of its outputs among all outputs.
    pub(super) fn entries(&self, transaction: TransactionId, side: Side) -> Range<usize> {
        let end =
            |transaction: u32| self.transaction_ends[transaction as usize][side as usize] as usize;
        transaction.checked_sub(1).map_or(0, end)..end(transaction)
    }

    /// The transaction that has this one of all inputs, or of all outputs.
    pub(super) fn transaction_of(&self, entry: usize, side: Side) -> TransactionId {
        self.transaction_ends.partition_point(|ends| ends[side as usize] as usize <= entry)
            as TransactionId
    }

    pub(in crate::leak) fn transactions_in_first(&self, blocks: usize) -> TransactionId {
        self.block_ends[..blocks].last().copied().unwrap_or(0)
    }

    pub(in crate::leak) fn scripts_in_first(&self, blocks: usize) -> ScriptId {
        let newest = self.blocks[..blocks].iter().filter_map(|block| block.scripts.last());
        newest.max().map_or(0, |id| id + 1)
    }

    /// The chain as it stood after its first `blocks`.
    pub(in crate::leak) fn window(&self, blocks: usize) -> Window<'_> {
        let count = || {
            let mut appearances = vec![0; self.scripts_in_first(blocks) as usize];
            let scripts = self.blocks[..blocks].iter().flat_map(|block| &block.scripts);
            scripts.for_each(|&id| appearances[id as usize] += 1);
            let mut by_appearances = vec![0; blocks + 1];
            appearances.iter().for_each(|&count| by_appearances[count as usize] += 1);
            Arc::new(ScriptCounts { appearances, by_appearances })
        };
        let mut known = self.script_counts.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= WINDOWS_KEPT && !known.contains_key(&blocks) {
            known.pop_first();
        }
        Window { graph: self, blocks, scripts: known.entry(blocks).or_insert_with(count).clone() }
    }

    pub(super) fn end_block(&mut self) {
        let entries = self.next_transaction().div_ceil(STRIDE) as usize;
        self.block_of_each_stride.resize(entries, self.block_ends.len() as u32);
        self.block_ends.push(self.next_transaction());
    }

    pub(super) fn end_transaction(&mut self) {
        self.transaction_ends.push([self.inputs.len(), self.outputs.len()].map(|end| end as u32));
    }

    /// The id that the transaction being added will have.
    pub(super) fn next_transaction(&self) -> TransactionId {
        self.transaction_ends.len() as TransactionId
    }

    /// Spends an output in the transaction being added.
    pub(super) fn spend(&mut self, parent: TransactionId, output: usize) {
        self.outputs[output].spender = MaybeId(self.next_transaction());
        let script = MaybeId(self.outputs[output].script);
        self.inputs.push(Input { parent: MaybeId(parent), script });
    }

    /// Gathers the scripts of a block's inputs and outputs.
    pub(super) fn block(&self, block: usize) -> GraphBlock {
        let of_transaction = |transaction| {
            let spent = self.inputs(transaction).iter().filter_map(|input| input.script.get());
            spent.chain(self.outputs(transaction).iter().map(|output| output.script))
        };
        let mut scripts: Vec<_> = self.transactions(block).flat_map(of_transaction).collect();
        scripts.sort_unstable();
        scripts.dedup();
        scripts.shrink_to_fit();
        GraphBlock { scripts }
    }
}

/// The first blocks of a graph: all that a server can know at that time.
pub(in crate::leak) struct Window<'a> {
    pub(in crate::leak) graph: &'a Graph,
    pub(in crate::leak) blocks: usize,
    pub(in crate::leak) scripts: Arc<ScriptCounts>,
}

/// How often the scripts of some blocks recur.
pub(in crate::leak) struct ScriptCounts {
    /// For each script, the number of blocks that hold it.
    pub(in crate::leak) appearances: Vec<u32>,
    /// How many scripts are in no block, in one, in two, and so on.
    pub(in crate::leak) by_appearances: Vec<u64>,
}

impl Window<'_> {
    pub(in crate::leak) fn transaction_count(&self) -> TransactionId {
        self.graph.transactions_in_first(self.blocks)
    }

    pub(in crate::leak) fn spender(&self, output: &Output) -> Option<TransactionId> {
        output.spender.get().filter(|&spender| spender < self.transaction_count())
    }

    pub(in crate::leak) fn holds(&self, script: ScriptId) -> bool {
        (script as usize) < self.scripts.appearances.len()
    }
}

pub(super) fn check_entries(count: u64) -> Result<(), Error> {
    Error::check_limit(count, MAX_ENTRIES, "inputs and outputs in the blocks of a chain")
}
