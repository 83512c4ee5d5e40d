//! A regtest chain on which one wallet lives among strangers. It is the same at every run.

use std::collections::BTreeSet;

use bitcoin::bip32::{Xpriv, Xpub};
use bitcoin::bip158::BlockFilter;
use bitcoin::consensus::encode::{deserialize_hex, serialize_hex};
use bitcoin::opcodes::all::{OP_DROP, OP_PUSHNUM_1};
use bitcoin::script::PushBytesBuf;
use bitcoin::secp256k1::Secp256k1;
use bitcoin::{
    Address, Amount, Block, Network, OutPoint, PrivateKey, ScriptBuf, Transaction, TxIn, TxOut,
    absolute, transaction,
};
use filterlab_experiment::{Generator, Seed};
use filterlab_testkit::nodes::Knots;
use rand::RngExt;
use serde_json::json;

/// The addresses of each branch that the wallet's client watches.
pub const WATCHED: u32 = 30;
/// A stranger pays the wallet.
const PAID: [u64; 3] = [107, 131, 178];
/// One payer does, each time from the change of its last payment.
const PAID_REGULARLY: [u64; 7] = [111, 126, 142, 157, 171, 188, 203];
/// The wallet spends its last change, and the strangers' payments since.
const SPENDS: [u64; 6] = [118, 137, 150, 165, 184, 197];
/// A stranger pays an address of the wallet that is past those watched.
pub const PAID_TOO_FAR: u64 = 160;
/// This block holds nothing of the wallet's, but its hash was chosen to make its filter match.
pub const FALSE_MATCH: u64 = 146;
const TIP: u64 = 220;
/// The first block's time. The node's clock stands still at it.
const TIME: u64 = 1_750_000_000;

/// The truth about the wallet.
pub struct MinedWallet {
    /// Public, with both branches.
    pub descriptor: String,
    /// The heights of the transactions that a client can find.
    pub heights: BTreeSet<u64>,
    /// In hex: its scripts that are watched and used, and those that it has spent from.
    pub scripts: BTreeSet<String>,
    pub spent_scripts: BTreeSet<String>,
    /// In hex: the regular payer's change.
    pub payers_scripts: BTreeSet<String>,
}

/// What it takes to spend a coin.
#[derive(Clone)]
enum Owner {
    /// Strangers use scripts that anyone can spend, each with a number of its own.
    Stranger(u32),
    Wallet(PrivateKey),
}

struct Coin {
    outpoint: OutPoint,
    value: Amount,
    owner: Owner,
}

/// The chain while it is being mined.
struct Miner<'a> {
    node: &'a Knots,
    account: Xpriv,
    generator: Generator,
    strangers: Vec<Coin>,
    last_stranger: u32,
    /// The next block's transactions, and the scripts that they spend.
    waiting: Vec<Transaction>,
    spent: Vec<(OutPoint, ScriptBuf)>,
}

pub fn mine(node: &Knots) -> MinedWallet {
    let mut miner = Miner::new(node);
    let account = Xpub::from_priv(&Secp256k1::new(), &miner.account);
    let (mut own, mut payers_coin) = (Vec::new(), miner.strangers_coin());
    let (mut scripts, mut spent_scripts, mut payers_scripts) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let (mut received, mut changes) = (0.., 0..);
    let hex = |owner: &Owner| owner.script().to_hex_string();
    for height in 103..=TIP {
        (0..3).for_each(|_| miner.strangers_trade());
        let is_spend = SPENDS.contains(&height);
        let (inputs, key) = match height {
            _ if is_spend => (std::mem::take(&mut own), miner.key(1, changes.next().unwrap())),
            _ if PAID.contains(&height) => {
                (vec![miner.strangers_coin()], miner.key(0, received.next().unwrap()))
            }
            PAID_TOO_FAR => (vec![miner.strangers_coin()], miner.key(0, 10 * WATCHED)),
            _ if PAID_REGULARLY.contains(&height) => {
                let (key, change) = (miner.key(0, received.next().unwrap()), miner.stranger());
                scripts.insert(hex(&key));
                payers_scripts.insert(hex(&change));
                [_, payers_coin] = miner.pay(vec![payers_coin], [key, change]);
                miner.mine(height);
                continue;
            }
            _ => {
                miner.mine(height);
                continue;
            }
        };
        spent_scripts.extend(inputs.iter().filter(|_| is_spend).map(|coin| hex(&coin.owner)));
        let stranger = miner.stranger();
        let [coin, strangers] = miner.pay(inputs, [key, stranger]);
        miner.strangers.push(strangers);
        if height != PAID_TOO_FAR {
            scripts.insert(hex(&coin.owner));
            own.push(coin);
        }
        miner.mine(height);
    }
    MinedWallet {
        descriptor: format!("wpkh({account}/<0;1>/*)"),
        heights: [&PAID[..], &PAID_REGULARLY, &SPENDS].concat().into_iter().collect(),
        scripts,
        spent_scripts,
        payers_scripts,
    }
}

impl Owner {
    fn script(&self) -> ScriptBuf {
        match self {
            Self::Stranger(number) => redeem_script(*number).to_p2sh(),
            Self::Wallet(key) => {
                ScriptBuf::new_p2wpkh(&key.public_key(&Secp256k1::new()).wpubkey_hash().unwrap())
            }
        }
    }
}

fn redeem_script(number: u32) -> ScriptBuf {
    let script = ScriptBuf::builder().push_slice(number.to_le_bytes());
    script.push_opcode(OP_DROP).push_opcode(OP_PUSHNUM_1).into_script()
}

/// The stranger who mines every block.
const MINER: Owner = Owner::Stranger(0);

fn miners_address() -> String {
    Address::from_script(&MINER.script(), Network::Regtest).unwrap().to_string()
}

impl<'a> Miner<'a> {
    /// Mines until the first coinbase is mature, and shares that among strangers in block 102.
    fn new(node: &'a Knots) -> Self {
        node.call("setmocktime", json!([TIME]));
        let hashes = node.call("generatetoaddress", json!([101, miners_address()]));
        let first = node.call("getblock", json!([hashes[0], 0]));
        let coinbase = deserialize_hex::<Block>(first.as_str().unwrap()).unwrap().txdata.remove(0);
        let mut miner = Self {
            node,
            account: Xpriv::new_master(Network::Regtest, b"a wallet for a test").unwrap(),
            generator: Seed::DEFAULT.generator(),
            strangers: Vec::new(),
            last_stranger: 0,
            waiting: Vec::new(),
            spent: Vec::new(),
        };
        let (outpoint, value) =
            (OutPoint::new(coinbase.compute_txid(), 0), coinbase.output[0].value);
        let owners = [(); 40].map(|()| miner.stranger());
        miner.strangers = miner.pay(vec![Coin { outpoint, value, owner: MINER }], owners).into();
        miner.mine(102);
        miner
    }

    fn key(&self, branch: u32, index: u32) -> Owner {
        let key = self.account.derive_priv(&Secp256k1::new(), &[branch.into(), index.into()]);
        Owner::Wallet(key.unwrap().to_priv())
    }

    fn stranger(&mut self) -> Owner {
        self.last_stranger += 1;
        Owner::Stranger(self.last_stranger)
    }

    fn strangers_coin(&mut self) -> Coin {
        self.strangers.swap_remove(self.generator.random_range(0..self.strangers.len()))
    }

    fn strangers_trade(&mut self) {
        let count = if self.generator.random_ratio(1, 5) { 1 } else { 2 };
        let inputs = (0..count).map(|_| self.strangers_coin()).collect();
        let owners = [self.stranger(), self.stranger()];
        let coins = self.pay(inputs, owners);
        self.strangers.extend(coins);
    }

    /// Shares the inputs equally among the owners, in the next block.
    fn pay<const N: usize>(&mut self, inputs: Vec<Coin>, owners: [Owner; N]) -> [Coin; N] {
        let value = inputs.iter().map(|coin| coin.value).sum::<Amount>() / N as u64;
        let output = |owner: &Owner| TxOut { value, script_pubkey: owner.script() };
        let mut transaction = Transaction {
            version: transaction::Version::TWO,
            lock_time: absolute::LockTime::ZERO,
            input: Vec::new(),
            output: owners.iter().map(output).collect(),
        };
        let mut keys = Vec::new();
        for coin in inputs {
            let mut input = TxIn { previous_output: coin.outpoint, ..TxIn::default() };
            match coin.owner {
                Owner::Wallet(key) => keys.push(key.to_wif()),
                Owner::Stranger(number) => {
                    let redeem = PushBytesBuf::try_from(redeem_script(number).into_bytes());
                    input.script_sig.push_slice(redeem.unwrap());
                }
            }
            self.spent.push((coin.outpoint, coin.owner.script()));
            transaction.input.push(input);
        }
        if !keys.is_empty() {
            let request = json!([serialize_hex(&transaction), keys]);
            let signed = self.node.call("signrawtransactionwithkey", request);
            transaction = deserialize_hex(signed["hex"].as_str().unwrap()).unwrap();
        }
        let txid = transaction.compute_txid();
        self.waiting.push(transaction);
        let coin = |vout: usize| Coin {
            outpoint: OutPoint::new(txid, vout as u32),
            value,
            owner: owners[vout].clone(),
        };
        std::array::from_fn(coin)
    }

    fn mine(&mut self, height: u64) {
        let raw = Vec::from_iter(self.waiting.drain(..).map(|one| serialize_hex(&one)));
        let made = self.node.call("generateblock", json!([miners_address(), raw, false]));
        let mut block: Block = deserialize_hex(made["hex"].as_str().unwrap()).unwrap();
        if height == FALSE_MATCH {
            self.make_filter_match(&mut block);
        }
        self.spent.clear();
        assert_eq!(self.node.call("submitblock", json!([serialize_hex(&block)])), json!(null));
    }

    /// A filter's key is its block's hash, so some nonce gives a false match, as rust-bitcoin reckons it.
    fn make_filter_match(&self, block: &mut Block) {
        let keys = (0..2).flat_map(|branch| (0..WATCHED).map(move |at| self.key(branch, at)));
        let watched = Vec::from_iter(keys.map(|key| key.script()));
        let spent = |coin: &OutPoint| Ok(&*self.spent.iter().find(|one| one.0 == *coin).unwrap().1);
        let matches = |block: &Block| {
            let filter = BlockFilter::new_script_filter(block, spent).unwrap();
            let scripts = watched.iter().map(|script| script.as_bytes());
            filter.match_any(&block.block_hash(), scripts).unwrap()
        };
        while !(block.header.target().is_met_by(block.block_hash()) && matches(block)) {
            block.header.nonce += 1;
        }
    }
}
