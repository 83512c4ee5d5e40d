//! A run of blocks in a few figures, from which a generated chain takes its own.

use filterlab_chain::bitcoin::Block;
use serde::Serialize;

use super::Graph;
use super::recorded::is_spendable;

/// How many transactions some blocks have, and what those are like. It leaves out coinbases, and
/// outputs that no filter holds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Shape {
    pub transactions_per_block: f64,
    pub inputs_per_transaction: f64,
    pub outputs_per_transaction: f64,
    /// The shares of inputs whose coin was made in their own block, and in an earlier one of the run.
    /// A generated chain is not fitted to these, and the second grows with the length of the run.
    pub spent_from_same_block: f64,
    pub spent_from_earlier_block: f64,
}

/// The counts behind a [`Shape`].
#[derive(Clone, Copy, Default)]
pub(crate) struct ShapeCounts {
    blocks: u64,
    transactions: u64,
    inputs: u64,
    outputs: u64,
    from_same_block: u64,
    from_earlier_block: u64,
}

impl Shape {
    /// `None` if nothing is spent.
    pub(in crate::leak) fn of(graph: &Graph) -> Option<Self> {
        let mut counts = ShapeCounts { blocks: graph.blocks.len() as u64, ..Default::default() };
        for block in 0..graph.blocks.len() {
            let all = graph.transactions(block);
            for spend in all.clone().filter(|&one| !graph.inputs(one).is_empty()) {
                counts.add_transaction(graph.inputs(spend).len(), graph.outputs(spend).len());
                for parent in graph.inputs(spend).iter().filter_map(|one| one.parent.get()) {
                    counts.from_same_block += u64::from(all.contains(&parent));
                    counts.from_earlier_block += u64::from(!all.contains(&parent));
                }
            }
        }
        counts.shape()
    }
}

impl ShapeCounts {
    /// Counts what a generated chain is fitted to, for an experiment that keeps no graph.
    pub(crate) fn of(block: &Block) -> Self {
        let mut counts = Self { blocks: 1, ..Self::default() };
        for spend in block.block.txdata.iter().filter(|one| !one.is_coinbase()) {
            let outputs = spend.output.iter().filter(|one| is_spendable(&one.script_pubkey));
            counts.add_transaction(spend.input.len(), outputs.count());
        }
        counts
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.blocks += other.blocks;
        self.transactions += other.transactions;
        self.inputs += other.inputs;
        self.outputs += other.outputs;
    }

    fn add_transaction(&mut self, inputs: usize, outputs: usize) {
        self.transactions += 1;
        self.inputs += inputs as u64;
        self.outputs += outputs as u64;
    }

    pub(crate) fn shape(self) -> Option<Shape> {
        let ratio = |part: u64, whole: u64| part as f64 / whole as f64;
        (self.inputs > 0).then(|| Shape {
            transactions_per_block: ratio(self.transactions, self.blocks),
            inputs_per_transaction: ratio(self.inputs, self.transactions),
            outputs_per_transaction: ratio(self.outputs, self.transactions),
            spent_from_same_block: ratio(self.from_same_block, self.inputs),
            spent_from_earlier_block: ratio(self.from_earlier_block, self.inputs),
        })
    }
}
