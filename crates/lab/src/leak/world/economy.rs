//! A population of wallets that pay each other, while a chain is being generated from them.
//!
//! A wallet's activity falls with its number, so that each order of magnitude, from an exchange to a saver, makes as
//! many payments as the next. Its number also gives it its [`Habits`], or puts it in the *crowd*, which favours its
//! newest coins and never runs out of older ones. So wallets of all habits are studied among the same strangers.

use filterlab_experiment::Generator;
use rand::RngExt;

use super::graph::{Graph, Input, MaybeId, Output, ScriptId, TransactionId};
use super::{ChainModel, CoinSelection, Habits};

/// The share of all payments that have change. This is our assumption, as blocks do not say which
/// output is change. The attacker is not told it, and makes a guess of its own in
/// `attacker/bip158/trails.rs`.
const PAYMENTS_WITH_CHANGE: f64 = 0.85;
/// The number of the busiest wallet. We start here so that, on a chain as busy as mainnet, it has
/// under 1% of all payments.
const FIRST_WALLET: f64 = 10.0;
/// The wallets that there are for each input or output of a block. We chose enough that most of the
/// quiet ones do not appear in a week.
const WALLETS_AN_ENTRY: u64 = 400;
/// Our bound on the memory that wallets take.
const MOST_WALLETS: u64 = 20_000_000;
/// Of so many wallets in a row, one has each of the habits, and the rest are in the crowd. That
/// leaves room for the grid's nine habits and one that the user chooses.
const WALLETS_A_ROUND: usize = 16;
/// Wallets with lower numbers are in the crowd unless they favour new coins. They hold thousands, and going through
/// them all for each payment would take longer than the rest of the chain.
const SERVICES: usize = 300;

/// The truth about who owns what, which no attacker is given.
pub(super) struct Owners {
    pub(super) wallets: Vec<WalletState>,
    /// For each script, the number of its wallet.
    pub(super) of_script: Vec<u32>,
    /// The habits that wallets take in turn. There are at most [`WALLETS_A_ROUND`].
    habits: Vec<Habits>,
}

/// One wallet, as the blocks so far have left it.
#[derive(Clone, Copy)]
pub(super) struct WalletState {
    newest_coin: MaybeId,
    /// Its one script, if it keeps to one and has used it.
    script: MaybeId,
    pub(super) transactions: u32,
    /// How many coins it holds, those from before the run included. This is not kept up in the
    /// crowd.
    coins: u16,
    pub(super) reuses: bool,
}

/// An output, as a link in its wallet's list of unspent coins.
#[derive(Clone, Copy)]
struct HeldCoin {
    made_by: TransactionId,
    older: MaybeId,
}

/// The chain while it is being made.
pub(super) struct Economy {
    pub(super) graph: Graph,
    pub(super) owners: Owners,
    model: ChainModel,
    generator: Generator,
    /// One for each output.
    coins: Vec<HeldCoin>,
    /// Wallets that have been drawn ahead, to pay or be paid next.
    parties: Vec<usize>,
    /// Inputs that payers lacked the coins for. The crowd makes up for them, so that the chain keeps its shape.
    inputs_owed: usize,
    /// The logarithm of the highest wallet number over the lowest.
    log_range: f64,
}

impl Owners {
    /// `None` for a wallet of the crowd.
    pub(super) fn habits_of(&self, wallet: usize) -> Option<Habits> {
        let habits = self.habits.get(wallet % WALLETS_A_ROUND).copied();
        habits.filter(|habits| wallet >= SERVICES || habits.coin_selection == CoinSelection::Newest)
    }
}

impl Economy {
    /// It has wallets with the habits of the grid, and with the `chosen` ones.
    pub(super) fn new(model: ChainModel, chosen: Habits, mut generator: Generator) -> Self {
        let count = (model.entries_per_block * WALLETS_AN_ENTRY).min(MOST_WALLETS) as usize;
        let mut habits = Vec::from_iter(Habits::grid());
        habits.extend(Some(chosen).filter(|chosen| !habits.contains(chosen)));
        // Room for the most that there can be. Lists that grew would leave their smaller copies with the allocator.
        let (mut graph, entries) =
            (Graph::default(), (model.blocks * model.entries_per_block) as usize);
        graph.inputs.reserve(entries);
        graph.outputs.reserve(entries);
        graph.transaction_ends.reserve(entries);
        let mut owners =
            Owners { wallets: Vec::new(), of_script: Vec::with_capacity(entries), habits };
        let wallet = |number| WalletState {
            newest_coin: MaybeId::NONE,
            script: MaybeId::NONE,
            transactions: 0,
            coins: owners.habits_of(number).map_or(0, |habits| habits.prior_coins),
            reuses: generator.random::<f64>() < model.reuse,
        };
        owners.wallets = (0..=count).map(wallet).collect();
        Self {
            model,
            generator,
            graph,
            owners,
            coins: Vec::with_capacity(entries),
            parties: Vec::new(),
            inputs_owed: 0,
            log_range: (count as f64 / FIRST_WALLET).ln(),
        }
    }

    /// Adds one transaction: a payer, one or more payees, and usually change.
    pub(super) fn transact(&mut self) {
        let payer = self.payer();
        let inputs = self.one_or_more(self.model.inputs_per_transaction);
        // Each transaction has a payee, which may leave less room for change.
        let change = PAYMENTS_WITH_CHANGE.min(self.model.outputs_per_transaction - 1.0);
        self.fund(payer, inputs);
        for _ in 0..self.one_or_more(self.model.outputs_per_transaction - change) {
            let payee = self.party();
            self.owners.wallets[payee].transactions += 1;
            self.pay(payee);
        }
        // No attacker looks at the order of outputs.
        if self.generator.random::<f64>() < change {
            self.pay(payer);
        }
        self.graph.end_transaction();
    }

    /// A wallet that has something to spend.
    fn payer(&mut self) -> usize {
        loop {
            let wallet = self.party();
            if self.owners.wallets[wallet].coins > 0 || self.owners.habits_of(wallet).is_none() {
                self.owners.wallets[wallet].transactions += 1;
                return wallet;
            }
        }
    }

    /// Draws a wallet, with a chance in inverse proportion to its number.
    fn party(&mut self) -> usize {
        if self.parties.is_empty() {
            // Drawn and looked up in batches, so that the waits for memory overlap.
            let draw = |_| {
                (FIRST_WALLET * (self.generator.random::<f64>() * self.log_range).exp()) as usize
            };
            self.parties.extend((0..256).map(draw));
            let wallets =
                self.parties.iter().map(|&wallet| self.owners.wallets[wallet].transactions);
            std::hint::black_box(wallets.fold(0, u32::max));
        }
        self.parties.pop().unwrap_or_default()
    }

    /// Draws a count from the geometric distribution that starts at 1 and has this mean.
    fn one_or_more(&mut self, mean: f64) -> usize {
        1 + std::iter::repeat_with(|| self.generator.random::<f64>() * mean)
            .take_while(|&draw| draw >= 1.0)
            .count()
    }

    /// Spends so many of a wallet's coins, or all that it has.
    fn fund(&mut self, payer: usize, inputs: usize) {
        let (habits, mut passed_over) = (self.owners.habits_of(payer), 0);
        let held = habits.map_or(usize::MAX, |_| self.owners.wallets[payer].coins.into());
        let inputs = match habits {
            Some(_) => inputs,
            None => inputs + std::mem::take(&mut self.inputs_owed),
        };
        self.inputs_owed += inputs.saturating_sub(held);
        for held in (1..=held).rev().take(inputs) {
            let newer = match habits.map_or(CoinSelection::Newest, |habits| habits.coin_selection) {
                CoinSelection::Newest => {
                    passed_over += self.generator.random::<u64>().trailing_ones() as usize;
                    passed_over % held
                }
                CoinSelection::Random => self.generator.random_range(0..held as u32) as usize,
                CoinSelection::Oldest => held - 1,
            };
            self.spend(payer, newer);
        }
    }

    /// Spends the coin that has so many `newer` ones. Past the end of the wallet's list lie those from before the run.
    fn spend(&mut self, payer: usize, newer: usize) {
        let wallet = &mut self.owners.wallets[payer];
        wallet.coins = wallet.coins.saturating_sub(1);
        let (mut next_newer, mut coin) = (None, wallet.newest_coin.get());
        for _ in 0..newer {
            let Some(at) = coin else { break };
            (next_newer, coin) = (coin, self.coins[at as usize].older.get());
        }
        let Some(coin) = coin else {
            let script = MaybeId(self.script_of(payer));
            return self.graph.inputs.push(Input { parent: MaybeId::NONE, script });
        };
        let HeldCoin { made_by, older } = self.coins[coin as usize];
        match next_newer {
            Some(at) => self.coins[at as usize].older = older,
            None => wallet.newest_coin = older,
        }
        self.graph.spend(made_by, coin as usize);
    }

    fn pay(&mut self, payee: usize) {
        let (script, coin) = (self.script_of(payee), MaybeId(self.coins.len() as u32));
        let wallet = &mut self.owners.wallets[payee];
        wallet.coins = wallet.coins.saturating_add(1);
        let older = std::mem::replace(&mut wallet.newest_coin, coin);
        self.coins.push(HeldCoin { made_by: self.graph.next_transaction(), older });
        self.graph.outputs.push(Output { script, spender: MaybeId::NONE });
    }

    fn script_of(&mut self, wallet: usize) -> ScriptId {
        let Owners { wallets, of_script, .. } = &mut self.owners;
        wallets[wallet].script.get().unwrap_or_else(|| {
            let fresh = of_script.len() as ScriptId;
            of_script.push(wallet as u32);
            if wallets[wallet].reuses {
                wallets[wallet].script = MaybeId(fresh);
            }
            fresh
        })
    }

    /// Frees what only the making needed.
    pub(super) fn finish(self) -> (Graph, Owners) {
        (self.graph, self.owners)
    }
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::Seed;

    use super::*;
    use crate::leak::world::ChainOverrides;

    /// For each wallet with these habits, in the chain's order: whether each coin that it spent was from before the run.
    fn spends(habits: Habits) -> Vec<Vec<bool>> {
        let small = ChainOverrides { entries_per_block: Some(300), ..ChainOverrides::default() };
        let mut economy =
            Economy::new(ChainModel::like(None, small), habits, Seed::DEFAULT.generator());
        (0..30_000).for_each(|_| economy.transact());
        let (graph, owners) = economy.finish();
        let mut spends = vec![Vec::new(); owners.wallets.len()];
        for input in &graph.inputs {
            let owner = owners.of_script[input.script.get().unwrap() as usize] as usize;
            if owners.habits_of(owner) == Some(habits) {
                spends[owner].push(input.parent.get().is_none());
            }
        }
        spends.retain(|spends| !spends.is_empty());
        assert!(spends.iter().any(|spends| spends.len() > 10));
        spends
    }

    #[test]
    fn a_wallet_spends_no_more_old_coins_than_it_had() {
        for habits in Habits::grid() {
            let old =
                spends(habits).into_iter().map(|all| all.into_iter().filter(|&old| old).count());
            assert!(old.max().unwrap() <= habits.prior_coins.into(), "{habits:?}");
        }
    }

    #[test]
    fn the_oldest_coins_are_those_from_before_the_run() {
        for spends in spends(Habits { coin_selection: CoinSelection::Oldest, prior_coins: 7 }) {
            assert!(spends.iter().enumerate().all(|(at, &is_old)| is_old == (at < 7)));
        }
    }
}
