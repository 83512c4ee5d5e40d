//! What the age of a spent coin says about who spent it.
//!
//! Most of a chain's spends are of young coins, by busy services, while a light wallet's coins lie
//! for days. The server gives even odds to two accounts of the wallet: it spends as the chain does,
//! or it spends coins of all ages alike. So a coin weighs
//!
//! ```text
//! (1 + spends of its age if all ages were alike / spends of its age on the chain) / 2
//! ```
//!
//! and no age counts against the wallet by more than half.

use super::ServerView;

/// About so many transactions of the seen blocks are sampled to learn how the chain spends. It is
/// our choice, to bound the time that an attack takes.
const SAMPLED_TRANSACTIONS: usize = 20_000;

/// The weight of a coin for each class of age: 0 blocks, 1, 2 to 3, 4 to 7, and so on.
pub(super) struct AgeWeights([f64; u32::BITS as usize + 1]);

fn class_of(age: usize) -> usize {
    (u32::BITS - (age as u32).leading_zeros()) as usize
}

impl AgeWeights {
    pub(super) fn of(view: &ServerView) -> Self {
        let graph = view.window.graph;
        // One of each to begin with keeps a rare age from weighing much.
        let (mut on_chain, mut if_even) =
            ([1.0; u32::BITS as usize + 1], [1.0; u32::BITS as usize + 1]);
        for &block in view.blocks {
            let sample =
                graph.transactions(block).take(SAMPLED_TRANSACTIONS.div_ceil(view.blocks.len()));
            let parents =
                sample.flat_map(|spend| graph.inputs(spend)).filter_map(|input| input.parent.get());
            let ages = parents
                .inspect(|&parent| on_chain[class_of(block - graph.block_of(parent))] += 1.0);
            let each_age = ages.count() as f64 / (block + 1) as f64;
            for (class, expected) in if_even.iter_mut().enumerate().take(class_of(block) + 1) {
                *expected += each_age * ((1 << class).min(block + 1) - (1 << class) / 2) as f64;
            }
        }
        Self(std::array::from_fn(|class| (1.0 + if_even[class] / on_chain[class]) / 2.0))
    }

    /// How much likelier a coin of this age, in blocks, is in the wallet's spends than in anyone's.
    pub(super) fn weight(&self, age: usize) -> f64 {
        self.0[class_of(age)]
    }
}
