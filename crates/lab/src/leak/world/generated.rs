//! A generated run of Bitcoin blocks, and the wallets on it that a study can follow.

use std::collections::HashMap;

use filterlab_experiment::Seed;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;

use super::economy::{Economy, Owners, WalletState};
use super::graph::{Graph, ScriptId, check_entries};
use super::{BITCOIN_BLOCKS_A_DAY, DAYS_SIMULATED, Habits, Shape, User};
use crate::Error;

/// The share of wallets that keep to one address, unless the user chooses. This is our assumption,
/// as blocks do not say who owns what.
const REUSE: f64 = 0.3;
/// An input with fewer transactions a block is not followed. It is our threshold, below which a
/// week has too few wallets of each kind to measure.
const FEWEST_TRANSACTIONS: f64 = 100.0;
/// What a generated block is like if the input is too quiet to follow. These are figures for
/// mainnet in 2021, whose blocks had about 10,000 inputs and outputs.
const MAINNET_IN_2021: MeanBlock =
    MeanBlock { transactions: 2_092.0, inputs_each: 2.12, outputs_each: 2.66 };
/// Our limit on the length of a generated chain.
const MOST_BLOCKS: u64 = 1_000_000;

/// The length and the shape of a generated Bitcoin chain.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ChainModel {
    pub blocks: u64,
    /// Whether the next three come from the input. If it is too quiet, they are mainnet's in 2021.
    pub fitted: bool,
    /// Inputs and outputs in each block.
    pub entries_per_block: u64,
    pub inputs_per_transaction: f64,
    pub outputs_per_transaction: f64,
    /// The share of wallets, and so of payments, that keep to one script.
    pub reuse: f64,
}

/// What the user has chosen of a [`ChainModel`], in place of what the input gives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ChainOverrides {
    pub blocks: Option<u64>,
    pub entries_per_block: Option<u64>,
    pub reuse: Option<f64>,
}

/// A generated run of blocks, with the truth about who owns each script.
pub struct GeneratedChain {
    pub model: ChainModel,
    pub(in crate::leak) graph: Graph,
    owners: Owners,
    seed: Seed,
}

/// The transactions of an average block, and the inputs and outputs of an average one of those.
struct MeanBlock {
    transactions: f64,
    inputs_each: f64,
    outputs_each: f64,
}

impl ChainOverrides {
    pub fn check_limits(&self) -> Result<(), Error> {
        let blocks = self.blocks.unwrap_or(DAYS_SIMULATED * BITCOIN_BLOCKS_A_DAY);
        Error::check_limit(blocks, MOST_BLOCKS, "blocks in a generated chain")?;
        check_entries(blocks.saturating_mul(self.entries_per_block.unwrap_or(1)))
    }
}

impl ChainModel {
    /// A week of blocks of this shape, unless that is too quiet.
    pub fn like(shape: Option<Shape>, overrides: ChainOverrides) -> Self {
        let busy = shape.filter(|shape| shape.transactions_per_block >= FEWEST_TRANSACTIONS);
        let block = busy.map_or(MAINNET_IN_2021, |shape| MeanBlock {
            transactions: shape.transactions_per_block,
            inputs_each: shape.inputs_per_transaction,
            outputs_each: shape.outputs_per_transaction.max(1.0),
        });
        let entries =
            (block.transactions * (block.inputs_each + block.outputs_each)).round() as u64;
        Self {
            blocks: overrides.blocks.unwrap_or(DAYS_SIMULATED * BITCOIN_BLOCKS_A_DAY),
            fitted: busy.is_some(),
            entries_per_block: overrides.entries_per_block.unwrap_or(entries),
            inputs_per_transaction: block.inputs_each,
            outputs_per_transaction: block.outputs_each,
            reuse: overrides.reuse.unwrap_or(REUSE),
        }
    }

    /// Generates the chain. Some of its wallets have these `habits`. The chain is the same for all
    /// those of [`Habits::grid`].
    pub fn generate(self, habits: Habits, seed: Seed) -> Result<GeneratedChain, Error> {
        check_entries(self.blocks.saturating_mul(self.entries_per_block))?;
        let mut economy = Economy::new(self, habits, seed.derive("chain", 0).generator());
        let entries = |graph: &Graph| (graph.inputs.len() + graph.outputs.len()) as u64;
        for _ in 0..self.blocks {
            let before = entries(&economy.graph);
            while entries(&economy.graph) - before < self.entries_per_block {
                economy.transact();
            }
            economy.graph.end_block();
        }
        let (mut graph, owners) = economy.finish();
        graph.blocks =
            (0..self.blocks as usize).into_par_iter().map(|at| graph.block(at)).collect();
        Ok(GeneratedChain { model: self, graph, owners, seed })
    }
}

/// The wallets of one kind of user, in a random order that is the same for every protocol.
pub(in crate::leak) struct Population<'a> {
    owners: &'a Owners,
    wallets: Vec<u32>,
}

impl GeneratedChain {
    pub(in crate::leak) fn population(&self, user: User) -> Population<'_> {
        let transactions = user.transactions(self.model.blocks);
        let fits = |&(id, wallet): &(u32, &WalletState)| {
            transactions.contains(&wallet.transactions)
                && wallet.reuses == user.reuses_address
                && self.owners.habits_of(id as usize) == Some(user.habits)
        };
        let all = (0..).zip(&self.owners.wallets);
        let mut wallets = Vec::from_iter(all.filter(fits).map(|(id, _)| id));
        wallets.shuffle(&mut self.seed.derive("population", 0).generator());
        Population { owners: &self.owners, wallets }
    }
}

impl Population<'_> {
    /// The scripts, ascending, of the wallets with these numbers, as far as there are such wallets.
    pub(in crate::leak) fn scripts(&self, numbers: std::ops::Range<u64>) -> Vec<Vec<ScriptId>> {
        let chosen = self.wallets.iter().take(numbers.end as usize).skip(numbers.start as usize);
        let chosen: HashMap<u32, usize> = chosen.copied().zip(0..).collect();
        let mut is_chosen = vec![false; self.owners.wallets.len()];
        chosen.keys().for_each(|&id| is_chosen[id as usize] = true);
        let mut scripts = vec![Vec::new(); chosen.len()];
        for (script, owner) in (0..).zip(&self.owners.of_script) {
            if is_chosen[*owner as usize] {
                scripts[chosen[owner]].push(script);
            }
        }
        scripts
    }
}
