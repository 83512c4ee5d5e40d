//! Bitcoin Knots on regtest.

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::process::{Process, installed};
use super::rpc;

/// Knots comes with its own, as it is built for a later Debian.
const LIBRARIES: &str = "knots/usr/lib/x86_64-linux-gnu";
const NO_DISCOVERY: &str = "-connect=0 -dns=0 -dnsseed=0 -fixedseeds=0 -discover=0 \
    -listenonion=0 -upnp=0 -natpmp=0";
const LOOPBACK: &str = "-listen=1 -rpcbind=127.0.0.1 -rpcallowip=127.0.0.1";
const FILTERS: &str = "-blockfilterindex=1 -peerblockfilters=1 -peerbloomfilters=1";
const WALLET: &str =
    "-fallbackfee=0.0002 -corepolicy=1 -walletoldsigs=1 -keypool=10 -unsafesqlitesync";

/// A fresh regtest chain with one loaded wallet, serving BIP37 and BIP158.
pub struct Knots {
    process: Process,
    rpc: SocketAddr,
    p2p: SocketAddr,
    folder: TempDir,
}

impl Knots {
    /// A node with a transaction index.
    pub fn start() -> Self {
        Self::start_with(&["-txindex=1"])
    }

    /// A node with further flags, such as `-prune=1`.
    pub fn start_with(flags: &[&str]) -> Self {
        let mut output = String::new();
        // Another test may take a free port before the node does.
        for _ in 0..3 {
            let mut node = Self::spawn(flags);
            let (rpc, cookie) = (node.rpc, node.cookie_file());
            let ready = |_: &Process| {
                let url = url_with(&std::fs::read_to_string(&cookie).ok()?, rpc);
                rpc::try_call(&url, "getblockcount", json!([])).ok()
            };
            if node.process.wait_for(ready).is_some() {
                node.call("createwallet", json!(["test"]));
                return node;
            }
            output = node.process.output();
        }
        panic!("Knots does not start:\n{output}");
    }

    fn spawn(flags: &[&str]) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let [rpc, p2p] = free_addresses();
        let mut command = Command::new(installed("knots/bitcoind"));
        command
            .args(["-regtest", &format!("-datadir={}", folder.path().display())])
            .args([format!("-rpcport={}", rpc.port()), format!("-bind={p2p}")])
            .args([NO_DISCOVERY, LOOPBACK, FILTERS, WALLET].join(" ").split_whitespace())
            .args(flags);
        Self { process: Process::spawn(&mut command, folder.path()), rpc, p2p, folder }
    }

    /// Where it answers JSON-RPC, without credentials.
    pub fn url(&self) -> String {
        format!("http://{}", self.rpc)
    }

    /// Where it speaks the peer-to-peer protocol.
    pub fn p2p_address(&self) -> SocketAddr {
        self.p2p
    }

    /// The chain's folder, which holds `blocks/`.
    pub fn data_folder(&self) -> PathBuf {
        self.folder.path().join("regtest")
    }

    /// The file that holds `user:password` while the node runs.
    pub fn cookie_file(&self) -> PathBuf {
        self.data_folder().join(".cookie")
    }

    /// A shell script that runs `bitcoin-cli` against this node.
    pub fn cli_script(&self) -> String {
        let (cli, libraries) = (installed("knots/usr/bin/bitcoin-cli"), installed(LIBRARIES));
        let [cli, libraries, folder] = [&cli, &libraries, self.folder.path()].map(Path::display);
        format!(
            "#!/bin/sh\nexec '{libraries}/ld-linux-x86-64.so.2' --library-path '{libraries}' \
             '{cli}' -datadir='{folder}' -rpcport={} \"$@\"\n",
            self.rpc.port()
        )
    }

    /// The result of a call that must succeed. `params` is an array, or an object of named ones.
    #[track_caller]
    pub fn call(&self, method: &str, params: Value) -> Value {
        self.try_call(method, params).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    /// The result of a call, or the node's error.
    pub fn try_call(&self, method: &str, params: Value) -> Result<Value, Value> {
        let cookie = std::fs::read_to_string(self.cookie_file()).expect("a running node");
        rpc::try_call(&url_with(&cookie, self.rpc), method, params)
    }

    /// Mines blocks that pay the wallet, and returns their hashes.
    pub fn mine(&self, blocks: u64) -> Vec<String> {
        let address = self.call("getnewaddress", json!([]));
        let hashes = self.call("generatetoaddress", json!([blocks, address]));
        serde_json::from_value(hashes).expect("block hashes")
    }

    /// Shuts the node down cleanly, so that its files are complete. They stay until it is dropped.
    pub fn stop(&mut self) {
        self.call("stop", json!([]));
        self.process.wait_for(|_| None::<()>);
    }
}

fn url_with(cookie: &str, address: SocketAddr) -> String {
    format!("http://{cookie}@{address}")
}

/// Distinct ports, as each is held until all are chosen.
fn free_addresses<const N: usize>() -> [SocketAddr; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").expect("a free port"));
    listeners.map(|listener| listener.local_addr().expect("a bound address"))
}
