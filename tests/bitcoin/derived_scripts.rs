//! A spent script that is derived wrongly: P2PKH and `OP_NOP`, which is spent just like P2PKH.

use bitcoin::hashes::Hash;
use bitcoin::{PubkeyHash, ScriptBuf};
use serde_json::json;

use crate::made;
use crate::support::{Scratch, run};

/// The scriptSig, the script that it suggests, and the one that it spends.
fn spend() -> [ScriptBuf; 3] {
    let (signature, key) = ([0x30, 6, 2, 1, 1, 2, 1, 1, 1], [2; 33]);
    let seeming = ScriptBuf::new_p2pkh(&PubkeyHash::hash(&key));
    let real = [seeming.as_bytes(), &[0x61]].concat().into();
    [ScriptBuf::builder().push_slice(signature).push_slice(key).into_script(), seeming, real]
}

#[test]
fn a_derivation_never_convicts_a_server() {
    let (scratch, [script_sig, _, real]) = (Scratch::new(), spend());
    // Paying the spent script again makes the right filter look as if it left out the spends.
    for paid in [made::script(1), real.clone()] {
        let block = made::block(script_sig.clone(), &[paid]);
        let (filter, raw) = (
            hex::encode(made::filter(&block, &real)),
            scratch.write("raw", made::line(&block, None)),
        );
        let verify = |filter: &str, input| run("bip158 verify --filter", &[&filter, input]);
        verify(&filter, &raw).refuses(&["no filter could be checked", "derived"]);
        let recorded = scratch.write("recorded", made::line(&block, Some(&real)));
        verify(&filter, &recorded).exits(0);
        verify("00", &raw).exits(1);

        let hash = bitcoin::FilterHash::hash(&made::filter(&block, &real));
        let stop = block.block_hash();
        let message = [&[0][..], stop.as_byte_array(), &[9; 32], &[1], hash.as_byte_array()];
        let cfheaders = scratch.write("cfheaders", hex::encode(message.concat()));
        let headers = |input| run("bip158 headers --cfheaders", &[&cfheaders, input]);
        assert!(headers(&raw).exits(2).prose().contains("neither side is shown to be at fault"));
        headers(&recorded).exits(0);
    }
}

#[test]
fn a_scan_says_what_rests_on_a_derivation() {
    let (scratch, [script_sig, seeming, real]) = (Scratch::new(), spend());
    let block = made::block(script_sig, &[made::script(1)]);
    let input = scratch.write("block", made::line(&block, None));
    let scan = |script: &ScriptBuf, flags: &str, code| {
        let wallet = scratch.write("wallet", script.to_hex_string());
        run(&format!("bip158 scan --format json {flags} --wallet"), &[&wallet, &input]).exits(code)
    };
    let served = format!("--filter {}", hex::encode(made::filter(&block, &real)));
    assert!(scan(&real, "", 2).stderr.contains("could be missed"));
    assert_eq!(scan(&real, &served, 0).json()["matches"][0]["relevant"], json!(null));
    assert_eq!(scan(&seeming, "", 0).json()["matches"][0]["derived"], true);
    let denied = scan(&seeming, &served, 2).json();
    assert_eq!((&denied["missed"], &denied["disputed"][0]["height"]), (&json!([]), &json!(2)));
}
