//! `bip158 headers` on a node's own BIP157 messages.

use bitcoin::BlockHash;
use bitcoin::consensus::encode::serialize;
use filterlab_testkit::nodes::Knots;
use serde_json::json;

use crate::rig::knots::{hash_at, tip_of_index};
use crate::rig::peer::Peer;
use crate::support::{self, Scratch};

#[test]
#[ignore = "needs scripts/install-nodes"]
fn served_headers_are_checked_and_a_changed_one_is_found() {
    let (scratch, node) = (Scratch::new(), Knots::start());
    node.call("generatetodescriptor", json!([1_010, "raw(51)"]));
    let (tip, mut peer) = (tip_of_index(&node), Peer::connect(node.p2p_address()));
    let stop =
        |height| serialize(&hash_at(&node, height).as_str().unwrap().parse::<BlockHash>().unwrap());
    let [early, late] = [(0_u32, 499), (500, tip)].map(|(first, last)| {
        peer.ask(
            "getcfheaders",
            &[&[0][..], &first.to_le_bytes(), &stop(last)].concat(),
            "cfheaders",
        )
    });
    let checkpoints = peer.ask("getcfcheckpt", &[&[0][..], &stop(tip)].concat(), "cfcheckpt");
    let lines = |late: &[u8]| format!("{}\n{}\n", hex::encode(&early), hex::encode(late));
    let (honest, checkpoints) =
        (scratch.write("honest", lines(&late)), scratch.write("checkpoints", checkpoints));
    let compare = |cfheaders, flag, other| {
        support::run("bip158 headers --format json --cfheaders", &[cfheaders, flag, other])
    };
    let checked = compare(&honest, &"--cfcheckpt", &checkpoints).exits(2).json();
    assert_eq!(checked["last_agreed"], 1_000);
    assert_eq!(checked["incomplete"][0]["heights"], json!([{"first": 1_001, "last": tip}]));
    let blocks = node.data_folder().join("blocks");
    node.call("gettxoutsetinfo", json!([]));
    assert_eq!(compare(&honest, &"--", &blocks).exits(0).json()["last_agreed"], tip);

    let mut changed = late.clone();
    changed[late.len() - 32 * (tip as usize - 777) - 1] ^= 1;
    let lying = scratch.write("lying", lines(&changed));
    assert_eq!(compare(&lying, &"--cfheaders", &honest).exits(1).json()["parting"]["height"], 777);
    assert_eq!(
        compare(&lying, &"--cfcheckpt", &checkpoints).exits(1).json()["parting"]["height"],
        1_000
    );
    let mut none = std::fs::read(&checkpoints).unwrap();
    none.truncate(33);
    let none = scratch.write("none", [none, vec![0]].concat());
    assert!(compare(&honest, &"--cfcheckpt", &none).exits(1).stdout.contains("too few"));
}
