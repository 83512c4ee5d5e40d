//! Real light clients against Knots, audited from what the node saw of them.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{ChildStdout, Command, Stdio};

use bitcoin::{Address, PubkeyHash};
use filterlab_bip37::attacker::recognise;
use filterlab_bip37::{Filter, Profile};
use filterlab_testkit::nodes::{Knots, installed};
use filterlab_testkit::repository;
use serde_json::{Value, json};

use crate::rig::wallet_chain::{self, FALSE_MATCH, PAID_TOO_FAR, WATCHED};
use crate::rig::{Running, column, recorder, wait_until};
use crate::support::{Run, Scratch, json};

fn watchful_node() -> Knots {
    Knots::start_with(&["-debug=net", "-capturemessages"])
}

fn recording(node: &Knots, scratch: &Scratch) -> PathBuf {
    let file = scratch.path("blocks.jsonl.zst");
    let mut command = recorder("bitcoin --blocks 1:latest", &node.url());
    Run::of(command.arg("--cookie-file").arg(node.cookie_file()).arg("-o").arg(&file)).exits(0);
    file
}

/// Runs one of the Python examples.
fn python(example: &str, arguments: &[&dyn AsRef<OsStr>]) -> Run {
    let mut command = assert_cmd::Command::new("python3");
    command.arg(repository("examples/clients").join(example)).args(arguments);
    Run::of(command.env("PYTHONPATH", installed("clients/python")))
}

/// Prints the `filters` or `blocks` in the messages of the node's one client.
fn captured(node: &Knots, what: &str) -> Run {
    let peers = node.data_folder().join("message_capture").read_dir().unwrap();
    let peers = Vec::from_iter(peers.map(|peer| peer.unwrap().path().join("msgs_recv.dat")));
    assert_eq!(peers.len(), 1);
    python("captured.py", &[&what, &peers[0]])
}

fn texts<'a>(values: impl IntoIterator<Item = &'a Value>) -> BTreeSet<String> {
    values.into_iter().map(|value| value.as_str().unwrap().into()).collect()
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn kyoto_fetches_the_predicted_blocks_and_the_nodes_log_gives_its_wallet_away() {
    let (node, scratch) = (watchful_node(), Scratch::new());
    let truth = wallet_chain::mine(&node);
    let index = || node.call("getindexinfo", json!([]))["basic block filter index"].clone();
    wait_until(|| index()["best_block_height"] == node.call("getblockcount", json!([])));
    let wallet = scratch.write("wallet.txt", &truth.descriptor);
    let (port, watched) = (node.p2p_address().port().to_string(), WATCHED.to_string());
    let found = python("kyoto_wallet.py", &[&port, &wallet, &watched]).exits(0).stdout;
    assert_eq!(serde_json::from_str::<BTreeSet<u64>>(&found).unwrap(), truth.heights);

    let height = |hash: &str| node.call("getblockheader", json!([hash]))["height"].as_u64();
    let fetched =
        BTreeSet::from_iter(captured(&node, "blocks").exits(0).stdout.lines().filter_map(height));
    assert_eq!(fetched, &truth.heights | &[FALSE_MATCH].into());
    assert!(!fetched.contains(&PAID_TOO_FAR));

    let (blocks, log) = (recording(&node, &scratch), node.data_folder().join("debug.log"));
    let audit = |derive: u32| {
        let words = format!("bip158 audit --derive {derive} --wallet");
        json(&words, &[&wallet, &"--fetched", &log, &blocks])
    };
    let (audit, watching_more) = (audit(WATCHED), audit(20 * WATCHED));
    assert_eq!(audit["fetched_blocks"], fetched.len());
    let exact = json!({
        "watched_scripts": 2 * WATCHED,
        "matching_blocks": fetched.len(),
        "false_matches": 1,
        "matched_but_not_fetched": [],
        "fetched_but_not_matched": [],
    });
    assert_eq!(audit["prediction"], exact);
    let unfetched = watching_more["prediction"]["matched_but_not_fetched"].as_array().unwrap();
    assert!(unfetched.contains(&PAID_TOO_FAR.to_string().into()), "{unfetched:?}");

    let named = texts(column(&audit["recovered"], "script"));
    assert!(named.is_superset(&truth.spent_scripts), "{audit}");
    let suspected = &named | &texts(column(&audit["suspects"], "script"));
    assert!(suspected.is_disjoint(&truth.payers_scripts), "{audit}");
    // Something must explain the false match, and on so small a chain a stranger's coin can link two fetches.
    let right = named.intersection(&truth.scripts).count();
    assert!(named.len() - right <= 2, "{audit}");
    for (key, of) in [("exposure", truth.scripts.len()), ("precision", named.len())] {
        assert_eq!([&audit[key]["hits"], &audit[key]["trials"]], [right, of], "{key}");
    }
}

/// `examples/clients/bcoin-wallet.js`, connected to a node.
struct Bcoin {
    process: Running,
    answers: BufReader<ChildStdout>,
}

impl Bcoin {
    fn start(node: &Knots) -> Self {
        let mut command = Command::new("node");
        command.arg(repository("examples/clients/bcoin-wallet.js"));
        command.arg(node.p2p_address().port().to_string());
        command.env("NODE_PATH", installed("clients/node_modules"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { answers: BufReader::new(child.stdout.take().unwrap()), process: Running(child) }
    }

    fn ask(&mut self, command: &str) -> Value {
        writeln!(self.process.0.stdin.as_ref().unwrap(), "{command}").unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).unwrap_or_else(|_| panic!("bcoin did not answer {command}"))
    }

    /// Returns the number of its transactions, once its latest filter is with the node.
    fn sync(&mut self, node: &Knots) -> Value {
        self.ask(&format!("sync {}", node.call("getblockcount", json!([]))))
    }

    fn addresses(&mut self) -> BTreeSet<String> {
        texts(self.ask("addresses").as_array().unwrap())
    }
}

fn hash_of(address: &str) -> PubkeyHash {
    address.parse::<Address<_>>().unwrap().assume_checked().pubkey_hash().unwrap()
}

/// Waits for the node to have a filter with all these addresses, and returns the newest.
fn filter_holding(node: &Knots, addresses: &BTreeSet<String>) -> Filter {
    let found = OnceCell::new();
    let holds_all =
        |filter: &Filter| addresses.iter().all(|one| filter.contains(&hash_of(one)[..]));
    wait_until(|| {
        // Nothing is printed while the node is halfway through saving a message.
        let filters = captured(node, "filters").stdout;
        let newest = filters.lines().last().map(|line| hex::decode(line).unwrap());
        let newest = newest.map(|payload| Filter::from_filterload(&payload).unwrap());
        newest.filter(holds_all).is_some_and(|filter| found.set(filter).is_ok())
    });
    found.into_inner().unwrap()
}

/// The addresses of a transaction's outputs.
fn paid_by(node: &Knots, transaction: &Value) -> BTreeSet<String> {
    let decoded = node.call("decoderawtransaction", json!([transaction]));
    texts(column(&decoded["vout"], "scriptPubKey").into_iter().map(|script| &script["address"]))
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn bcoins_filter_fits_its_profile_and_gives_its_addresses_away() {
    let (node, scratch) = (watchful_node(), Scratch::new());
    node.mine(101);
    let mut bcoin = Bcoin::start(&node);
    assert_eq!(bcoin.sync(&node), 0);

    // Given the fresh wallet's hashes and its tweak, the profile makes the very same filter.
    let unused = bcoin.addresses();
    let sent = filter_holding(&node, &unused);
    let hashes = Vec::from_iter(unused.iter().map(|address| hash_of(address)[..].to_vec()));
    assert_eq!(hashes.len() as u32, Profile::BCOIN.unused_keys());
    assert!(Profile::BCOIN.filter(&hashes, sent.tweak()).unwrap() == sent);
    assert_eq!(recognise(&sent), [Profile::BCOIN]);

    // Six addresses are paid three times each, among twenty strangers.
    let mut used = texts(&[(); 6].map(|()| bcoin.ask("receive")));
    let stranger = || node.call("getnewaddress", json!(["", "legacy"])).as_str().unwrap().into();
    let payees = used.iter().cloned().chain(std::iter::repeat_with(stranger).take(20));
    let payments = Value::from_iter(payees.map(|address| (address, 0.1)));
    for _ in 0..3 {
        node.call("sendmany", json!(["", payments]));
        node.mine(1);
    }
    assert_eq!(bcoin.sync(&node), 3);
    let payee: String = stranger();
    let spend = bcoin.ask(&format!("pay {payee} 25000000"));
    node.call("generateblock", json!([payee, [spend]]));
    used.extend(paid_by(&node, &spend).into_iter().filter(|address| *address != payee));
    assert_eq!((bcoin.sync(&node), used.len()), (4.into(), 7));
    // A new address makes it send its filter again.
    bcoin.ask("receive");
    let watched = bcoin.addresses();
    let sent = filter_holding(&node, &watched);
    assert_eq!(recognise(&sent), [Profile::BCOIN]);

    let filter = scratch.write("filter.hex", hex::encode(sent.to_filterload()));
    let blocks = recording(&node, &scratch);
    let audit = json("bip37 audit --filter-file", &[&filter, &blocks]);
    assert_eq!(texts(column(&audit["recovered"], "address")), used);
    for row in audit["recovered"].as_array().unwrap() {
        assert!(row["probability"].as_f64() > Some(0.99), "{row}");
        assert_eq!(row["confirmed_by"], "outpoint");
    }
    assert_eq!((&audit["verdict"], &audit["inserts_keys"]), (&"exposed".into(), &false.into()));
    assert_eq!((&audit["outpoints_found"], bcoin.ask("coins")), (&19.into(), 19.into()));
    let addresses = audit["estimated_addresses"].as_f64().unwrap();
    assert!((addresses - watched.len() as f64).abs() < 1.5, "{addresses} of {}", watched.len());
}
