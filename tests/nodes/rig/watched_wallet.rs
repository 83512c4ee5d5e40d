//! A wallet that a real node holds the keys of, and whose public half a scan is given.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bitcoin::bip32::Xpriv;
use bitcoin::{Amount, Network};
use filterlab_testkit::nodes::Knots;
use serde_json::{Value, json};

use super::{Node, wait_until};
use crate::support::{Run, Scratch, filterlab};

/// An address that no wallet here watches, from BIP173's example key.
pub const STRANGER: &str = "bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080";
pub const SINGLE_KEY: &str = "wpkh(A)";

/// Coins as `txid:vout sats`.
pub type Coins = BTreeSet<String>;

pub struct WatchedWallet {
    pub node: Arc<Knots>,
    /// Receiving and change, with public keys.
    pub branches: [String; 2],
    pub scratch: Scratch,
}

impl WatchedWallet {
    /// In `form`, each of `A`, `B` and `C` stands for a key. The node's wallet has no others, and
    /// watches the addresses up to index `last`.
    pub fn start(form: &str, last: u64, flags: &[&str]) -> Self {
        let node = Knots::start_with(flags);
        node.call("unloadwallet", json!(["test"]));
        node.call("createwallet", json!({"wallet_name": "watched", "blank": true}));
        let branches = [0, 1].map(|branch| {
            let spell = |letter: char| match letter {
                'A'..='C' => {
                    let key = Xpriv::new_master(Network::Regtest, &[letter as u8; 32]).unwrap();
                    format!("{key}/{branch}/*")
                }
                other => other.into(),
            };
            let private: String = form.chars().map(spell).collect();
            let info = node.call("getdescriptorinfo", json!([private]));
            let checked = format!("{private}#{}", info["checksum"].as_str().unwrap());
            let import = json!({"desc": checked, "timestamp": 0, "active": true,
                "internal": branch == 1, "range": if branch == 0 { last } else { 9 }});
            let done = node.call("importdescriptors", json!([[import]]));
            assert_eq!(done[0]["success"], true, "{done}");
            info["descriptor"].as_str().unwrap().to_owned()
        });
        let scratch = Scratch::new();
        scratch.write("wallet.txt", branches.join("\n"));
        Self { node: Arc::new(node), branches, scratch }
    }

    pub fn address(&self, index: u64) -> String {
        let derived = self.node.call("deriveaddresses", json!([self.branches[0], [index, index]]));
        derived[0].as_str().unwrap().into()
    }

    /// Mines blocks whose rewards go to `address`, waits for the index, and returns the last hash.
    pub fn mine(&self, blocks: u64, address: &str) -> Value {
        let mut mined = self.node.call("generatetoaddress", json!([blocks, address]));
        self.node.call("syncwithvalidationinterfacequeue", json!([]));
        let is_synced = |index: &Value| index["synced"] == true;
        let indexes = || self.node.call("getindexinfo", json!([]));
        wait_until(|| indexes().as_object().unwrap().values().all(is_synced));
        mined[blocks as usize - 1].take()
    }

    /// Mines a block in which the wallet pays 0.1 to each address, and takes its change.
    pub fn pay(&self, addresses: &[String]) -> Value {
        let outputs = Vec::from_iter(addresses.iter().map(|address| json!({address: 0.1})));
        self.node.call("send", json!({"outputs": outputs, "fee_rate": 2}));
        self.mine(1, STRANGER)
    }

    /// Mines a block that spends the coin of one address, with no change.
    pub fn sweep(&self, index: u64) -> Value {
        let coin = &self.node.call("listunspent", json!([1, 9_999, [self.address(index)]]))[0];
        let inputs = json!([{"txid": coin["txid"], "vout": coin["vout"]}]);
        let options = json!({"inputs": inputs});
        self.node
            .call("sendall", json!({"recipients": [STRANGER], "fee_rate": 2, "options": options}));
        self.mine(1, STRANGER)
    }

    /// The node's answer.
    pub fn unspent(&self) -> Coins {
        let coin = |coin: &Value| {
            let sats = Amount::from_btc(coin["amount"].as_f64().unwrap()).unwrap().to_sat();
            format!("{}:{} {sats}", coin["txid"], coin["vout"])
        };
        self.node.call("listunspent", json!([])).as_array().unwrap().iter().map(coin).collect()
    }

    /// Asserts that a scan succeeded, with the coins and the balances of the node's wallet.
    #[track_caller]
    pub fn agrees_with(&self, scan: Run) -> Value {
        let result = scan.exits(0).json();
        let coin = |coin: &Value| format!("{}:{} {}", coin["txid"], coin["vout"], coin["sats"]);
        let coins = result["coins"].as_array().unwrap();
        assert_eq!(coins.iter().map(coin).collect::<Coins>(), self.unspent());
        assert_eq!(coins.len(), self.unspent().len());
        let balances = self.node.call("getbalances", json!([]))["mine"].take();
        for (ours, theirs) in [("balance_sats", "trusted"), ("immature_sats", "immature")] {
            let sats = Amount::from_btc(balances[theirs].as_f64().unwrap()).unwrap().to_sat();
            assert_eq!(result[ours], sats, "{ours}: {}", result["no_balance"]);
        }
        result
    }

    /// A scan in JSON. The folder holds `wallet.txt`, and `NODE` in a word is the node's own.
    pub fn scan(&self, words: &str) -> Run {
        let folder = self.node.data_folder();
        let word = |word: &str| word.replace("NODE", folder.to_str().unwrap());
        let mut command = filterlab();
        command.args(["bip158", "scan", "--format=json", "--wallet=wallet.txt"]);
        command.args(words.split_whitespace().map(word)).current_dir(self.scratch.path(""));
        Run::of(command.timeout(Duration::from_secs(120)))
    }

    pub fn scan_at_node(&self, words: &str) -> Run {
        self.scan(&format!("--rpc-url {} --cookie-file NODE/.cookie {words}", self.node.url()))
    }

    /// The node, for a proxy to stand before.
    pub fn calls(&self) -> Node {
        let node = self.node.clone();
        Arc::new(move |method, params| node.try_call(method, params.clone()))
    }
}
