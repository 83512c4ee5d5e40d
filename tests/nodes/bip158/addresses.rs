//! `bip158 addresses` against the scripts that a node derives.

use filterlab_testkit::nodes::Knots;
use serde_json::json;

use crate::rig::knots::key;
use crate::support::{self, Scratch};

#[test]
#[ignore = "needs scripts/install-nodes"]
fn keys_that_we_sort_give_the_nodes_scripts() {
    let (scratch, node) = (Scratch::new(), Knots::start());
    let [a, b, c] = [1, 2, 3].map(|n| format!("{}/0/*", key(n)));
    for descriptor in [
        format!("sortedmulti(2,{a},{b},{c})"),
        format!("tr({},sortedmulti_a(2,{a},{b},{c}))", key(4)),
        format!("tr({a},{{multi_a(1,{c},{b}),{{pk({c}),sortedmulti_a(2,{c},{b})}}}})"),
    ] {
        let wallet = scratch.write("wallet", &descriptor);
        let listed = support::json("bip158 addresses --derive 8 --wallet", &[&wallet]);
        let canonical = node.call("getdescriptorinfo", json!([descriptor]))["descriptor"].take();
        assert_eq!(listed["descriptors"][0], canonical);
        for index in 0..8 {
            let one = descriptor.replace('*', &index.to_string());
            let hash = node.call("generatetodescriptor", json!([1, one]))[0].take();
            let paid = node.call("getblock", json!([hash, 2]))["tx"][0]["vout"][0].take();
            assert_eq!(listed["addresses"][index]["script"], paid["scriptPubKey"]["hex"], "{one}");
        }
    }
}
