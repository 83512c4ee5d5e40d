//! `bip158 build` against a node's own filters.

use filterlab_testkit::nodes::Knots;
use serde_json::{Value, json};

use crate::rig::column;
use crate::rig::knots::{hashes, recorded, wait_for_filters};
use crate::rig::regtest_chain::{self, TIP};
use crate::support::{self, Scratch};

#[test]
#[ignore = "needs scripts/install-nodes"]
fn filters_and_headers_equal_getblockfilter() {
    let (scratch, mut node) = (Scratch::new(), Knots::start());
    regtest_chain::mine(&node);
    let file = recorded(&node, 0, &scratch);
    wait_for_filters(&node);
    let served = |hash: &Value| node.call("getblockfilter", json!([hash]));
    let served: Value = hashes(&node, 0..=TIP).iter().map(served).collect();
    node.stop();
    let folder = node.data_folder().join("blocks");
    assert_ne!(std::fs::read(folder.join("xor.dat")).unwrap(), [0; 8]);
    for input in [file, folder] {
        let built = support::json("bip158 build", &[&input]);
        for key in ["filter", "header"] {
            assert_eq!(column(&built["blocks"], key), column(&served, key), "{}", input.display());
        }
    }
}
