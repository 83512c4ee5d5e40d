//! `bip37 test` and `bip37 merkleblock`

use bitcoin::Block;
use bitcoin::consensus::encode::{deserialize_hex, serialize_hex};
use serde_json::{Value, json};

use crate::samples::{knots, knots_text, list, text};
use crate::support::{json, run};

#[test]
fn a_transaction_matches_as_in_the_nodes_merkleblock() {
    let proof = json("bip37 merkleblock", &[&knots("p2p-merkleblock.hex")]);
    assert_eq!(text(&proof["hash"]), knots_text("hash.txt"));
    let [proved] = list(&proof["matches"]) else { panic!("{proof}") };
    let block: Block = deserialize_hex(&knots_text("getblock-0.hex")).unwrap();
    let test = |filter: &str, tx| json("bip37 test --filter", &[&filter, &serialize_hex(tx)]);
    let held = |result: &Value| {
        let held = list(&result["elements"]).iter().filter(|element| element["in_filter"] == true);
        held.map(|element| text(&element["part"]).to_owned()).collect::<Vec<_>>()
    };
    for (index, tx) in block.txdata.iter().enumerate() {
        let result = test(&knots_text("p2p-filterload.hex"), tx);
        let is_proved = proved["index"] == index;
        assert_eq!(
            (&result["matched"], result["txid"] == proved["txid"]),
            (&json!(is_proved), is_proved)
        );
        assert_eq!(held(&result), Vec::from_iter(is_proved.then_some("txid")));
    }
    let spend = block.txdata.iter().rfind(|tx| !tx.input[0].witness.is_empty()).unwrap();
    let built = json("bip37 build --insert", &[&hex::encode(&spend.input[0].witness[0])]);
    let result = test(text(&built["filterload"]), spend);
    assert!(result["matched"] == false && held(&result).contains(&"witness_item".into()));

    let forged = knots_text("p2p-merkleblock.hex").replace("1fa2db41", "1fa2db42");
    assert_eq!(
        run("bip37 merkleblock --format json", &[&forged]).exits(1).json()["matches"],
        json!([])
    );
    run("bip37 merkleblock", &[&&forged[..200]]).refuses(&["cut short"]);
}
