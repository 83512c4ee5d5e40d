//! A generated run of blocks, in which a population of wallets pay each other.
//!
//! A wallet's activity falls with its number, so that each order of magnitude, from an exchange to
//! a saver, makes as many payments as the next. A payer goes through its coins from the newest,
//! taking each with even odds, and turns to coins from before the run when it has no more.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use filterlab_experiment::{Generator, Seed};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;

use super::graph::{Graph, Input, MaybeId, Output, ScriptId, TransactionId, check_entries};
use super::{BLOCKS_A_DAY, DAYS_SIMULATED, Shape};
use crate::Error;

/// Assumed, as blocks do not say which output is change: the share of payments that have some.
const CHANGE: f64 = 0.85;
/// Assumed: the share of wallets that keep to one address.
const REUSE: f64 = 0.3;
/// Numbers start here, so that the busiest wallet has under 1% of all payments.
const BUSIEST: f64 = 10.0;
/// Enough wallets that most of the quiet ones do not appear in a week.
const WALLETS_AN_ENTRY: u64 = 400;
const MOST_WALLETS: u64 = 20_000_000;
/// With fewer transactions a block, a week has too few wallets of each kind to measure.
const FEWEST_TRANSACTIONS: f64 = 100.0;
/// Transactions a block, and inputs and outputs of each, for an input that is too quiet. Blocks of that year had about
/// 10,000 inputs and outputs.
const MAINNET_IN_2021: (f64, f64, f64) = (2_092.0, 2.12, 2.66);
const MOST_BLOCKS: u64 = 1_000_000;

/// What a generated chain is like.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Model {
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

/// What the user has chosen of a [`Model`], in place of what the input gives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overrides {
    pub blocks: Option<u64>,
    pub entries_per_block: Option<u64>,
    pub reuse: Option<f64>,
}

/// A kind of wallet on a generated chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct User {
    /// It pays or is paid from this many to under twice as many times in a week.
    pub transactions_a_week: u64,
    /// Whether it keeps to one address. If not, it takes a new one for every coin.
    pub reuses_address: bool,
}

impl User {
    pub const OCCASIONAL: Self = Self { transactions_a_week: 2, ..Self::BUSY };
    pub const BUSY: Self = Self { transactions_a_week: 10, reuses_address: false };
    pub const REUSING: Self = Self { reuses_address: true, ..Self::BUSY };

    /// The fewest and most transactions that it has in so many blocks.
    pub fn transactions(self, blocks: u64) -> RangeInclusive<u32> {
        let weeks = blocks as f64 / (7 * BLOCKS_A_DAY) as f64;
        let fewest = (self.transactions_a_week as f64 * weeks).round().max(1.0) as u32;
        fewest..=2 * fewest - 1
    }
}

/// A generated run of blocks, with the truth about who owns each script.
pub struct GeneratedChain {
    pub model: Model,
    pub(in crate::leak) graph: Graph,
    owners: Owners,
    seed: Seed,
}

/// The truth, which no attacker is given.
struct Owners {
    wallets: Vec<WalletState>,
    of_script: Vec<u32>,
}

#[derive(Clone, Copy)]
struct WalletState {
    newest_coin: MaybeId,
    /// If it keeps to one, and has used it.
    script: MaybeId,
    transactions: u32,
    reuses: bool,
}

impl Overrides {
    pub fn check_limits(&self) -> Result<(), Error> {
        let blocks = self.blocks.unwrap_or(DAYS_SIMULATED * BLOCKS_A_DAY);
        Error::check_limit(blocks, MOST_BLOCKS, "blocks in a generated chain")?;
        check_entries(blocks.saturating_mul(self.entries_per_block.unwrap_or(1)))
    }
}

impl Model {
    /// A week of blocks of this shape, unless that is too quiet.
    pub fn like(shape: Option<Shape>, overrides: Overrides) -> Self {
        let busy = shape.filter(|shape| shape.transactions_per_block >= FEWEST_TRANSACTIONS);
        let (transactions, inputs, outputs) = busy.map_or(MAINNET_IN_2021, |shape| {
            let outputs = shape.outputs_per_transaction.max(1.0);
            (shape.transactions_per_block, shape.inputs_per_transaction, outputs)
        });
        let entries = (transactions * (inputs + outputs)).round() as u64;
        Self {
            blocks: overrides.blocks.unwrap_or(DAYS_SIMULATED * BLOCKS_A_DAY),
            fitted: busy.is_some(),
            entries_per_block: overrides.entries_per_block.unwrap_or(entries),
            inputs_per_transaction: inputs,
            outputs_per_transaction: outputs,
            reuse: overrides.reuse.unwrap_or(REUSE),
        }
    }

    pub fn generate(self, seed: Seed) -> Result<GeneratedChain, Error> {
        check_entries(self.blocks.saturating_mul(self.entries_per_block))?;
        let mut economy = Economy::new(self, seed.derive("chain", 0).generator());
        let entries = |graph: &Graph| (graph.inputs.len() + graph.outputs.len()) as u64;
        for _ in 0..self.blocks {
            let before = entries(&economy.graph);
            while entries(&economy.graph) - before < self.entries_per_block {
                economy.transact();
            }
            economy.graph.end_block();
        }
        let Economy { mut graph, owners, coins, .. } = economy;
        drop(coins);
        graph.blocks =
            (0..self.blocks as usize).into_par_iter().map(|at| graph.block(at)).collect();
        Ok(GeneratedChain { model: self, graph, owners, seed })
    }
}

/// The chain while it is being made.
struct Economy {
    model: Model,
    generator: Generator,
    graph: Graph,
    owners: Owners,
    /// For each output: its transaction, and the next older coin of its wallet.
    coins: Vec<(TransactionId, MaybeId)>,
    parties: Vec<usize>,
    log_range: f64,
}

impl Economy {
    fn new(model: Model, mut generator: Generator) -> Self {
        let count = (model.entries_per_block * WALLETS_AN_ENTRY).min(MOST_WALLETS);
        let wallet = |_| WalletState {
            newest_coin: MaybeId::NONE,
            script: MaybeId::NONE,
            transactions: 0,
            reuses: generator.random::<f64>() < model.reuse,
        };
        // Room for the most that there can be. Lists that grew would leave their smaller copies with the allocator.
        let (mut graph, entries) =
            (Graph::default(), (model.blocks * model.entries_per_block) as usize);
        graph.inputs.reserve(entries);
        graph.outputs.reserve(entries);
        graph.transaction_ends.reserve(entries);
        let owners = Owners {
            wallets: (0..=count).map(wallet).collect(),
            of_script: Vec::with_capacity(entries),
        };
        let log_range = (count as f64 / BUSIEST).ln();
        Self {
            model,
            generator,
            graph,
            owners,
            coins: Vec::with_capacity(entries),
            parties: Vec::new(),
            log_range,
        }
    }

    fn transact(&mut self) {
        let payer = self.party();
        let inputs = self.one_or_more(self.model.inputs_per_transaction);
        // Each transaction has a payee, which may leave less room for change.
        let change = CHANGE.min(self.model.outputs_per_transaction - 1.0);
        self.fund(payer, inputs);
        for _ in 0..self.one_or_more(self.model.outputs_per_transaction - change) {
            let payee = self.party();
            self.pay(payee);
        }
        // No attacker looks at the order of outputs.
        if self.generator.random::<f64>() < change {
            self.pay(payer);
        }
        self.graph.end_transaction();
    }

    fn party(&mut self) -> usize {
        if self.parties.is_empty() {
            // Drawn and looked up in batches, so that the waits for memory overlap.
            let draw =
                |_| (BUSIEST * (self.generator.random::<f64>() * self.log_range).exp()) as usize;
            self.parties.extend((0..256).map(draw));
            let wallets =
                self.parties.iter().map(|&wallet| self.owners.wallets[wallet].transactions);
            std::hint::black_box(wallets.fold(0, u32::max));
        }
        let wallet = self.parties.pop().unwrap_or_default();
        self.owners.wallets[wallet].transactions += 1;
        wallet
    }

    /// Geometric, with this mean.
    fn one_or_more(&mut self, mean: f64) -> usize {
        1 + std::iter::repeat_with(|| self.generator.random::<f64>() * mean)
            .take_while(|&draw| draw >= 1.0)
            .count()
    }

    fn fund(&mut self, payer: usize, mut inputs: usize) {
        let (mut skipped, mut next) = (None, self.owners.wallets[payer].newest_coin);
        while let Some(coin) = next.get().filter(|_| inputs > 0).map(|coin| coin as usize) {
            let parent;
            (parent, next) = self.coins[coin];
            if self.generator.random() {
                skipped = Some(coin);
                continue;
            }
            match skipped {
                Some(newer) => self.coins[newer].1 = next,
                None => self.owners.wallets[payer].newest_coin = next,
            }
            self.graph.spend(parent, coin);
            inputs -= 1;
        }
        for _ in 0..inputs {
            let script = MaybeId(self.script_of(payer));
            self.graph.inputs.push(Input { parent: MaybeId::NONE, script });
        }
    }

    fn pay(&mut self, wallet: usize) {
        let (script, coin) = (self.script_of(wallet), MaybeId(self.coins.len() as u32));
        let older = std::mem::replace(&mut self.owners.wallets[wallet].newest_coin, coin);
        self.coins.push((self.graph.next_transaction(), older));
        self.graph.outputs.push(Output { script, spender: MaybeId::NONE });
    }

    fn script_of(&mut self, wallet: usize) -> ScriptId {
        let Owners { wallets, of_script } = &mut self.owners;
        wallets[wallet].script.get().unwrap_or_else(|| {
            let fresh = of_script.len() as ScriptId;
            of_script.push(wallet as u32);
            if wallets[wallet].reuses {
                wallets[wallet].script = MaybeId(fresh);
            }
            fresh
        })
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
        let fits = |wallet: &WalletState| {
            wallet.reuses == user.reuses_address && transactions.contains(&wallet.transactions)
        };
        let all = (0..).zip(&self.owners.wallets);
        let mut wallets = Vec::from_iter(all.filter(|(_, one)| fits(one)).map(|(id, _)| id));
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
