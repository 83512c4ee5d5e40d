//! Blocks as people save them.

use bitcoin::consensus::serialize;
use bitcoin::constants::genesis_block;
use bitcoin::{Block, Network};
use filterlab_testkit::{read_json, read_json_lines, repository};
use serde_json::json;

use crate::samples::{knots, knots_text, list, served, text};
use crate::support::{Run, Scratch, filterlab, json, run};

/// Block 345003, all of whose spent scripts can be derived.
fn derivable_hex() -> String {
    text(&read_json_lines(&repository("fixtures/bitcoin-mainnet.jsonl.zst"))[1]["block"]).into()
}

fn framed(network: Network, block: &[u8]) -> Vec<u8> {
    [&network.magic().to_bytes(), &(block.len() as u32).to_le_bytes(), block].concat()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_raw_block_reads_the_same_however_it_was_saved() {
    let expected = &json("bip158 build --blocks 345003", &[])["blocks"][0];
    let (hex, scratch) = (derivable_hex(), Scratch::new());
    let bytes = hex::decode(&hex).unwrap();
    let padded = [framed(Network::Bitcoin, &bytes), vec![0; 5_000]].concat();
    for content in [
        hex.clone().into(),
        format!("\u{feff}# saved\r\n\r\n  0x{}\r\n", hex.to_uppercase()).into(),
        format!("\"{hex}\"\n").into(),
        json!({"result": hex, "error": null, "id": 1}).to_string().into(),
        hex.as_bytes().chunks(61).collect::<Vec<_>>().join(&b'\n'),
        utf16(&hex),
        zstd::encode_all(&bytes[..], 1).unwrap(),
        zstd::encode_all(&padded[..], 1).unwrap(),
        padded,
        bytes,
    ] {
        let block = &json("bip158 build", &[&scratch.write("block", &content)])["blocks"][0];
        assert_eq!(
            (&block["filter"], &block["height"]),
            (&expected["filter"], &expected["height"])
        );
        let piped = Run::of(
            filterlab().args(["bip158", "build", "-", "--format=json"]).write_stdin(content),
        );
        assert_eq!(&piped.exits(0).json()["blocks"][0], block);
    }
}

#[test]
fn getblock_reads_bare_in_an_envelope_and_in_a_batch() {
    let (reply, scratch) = (knots_text("curl-getblock-3.json"), Scratch::new());
    let hash = json!({"jsonrpc": "2.0", "id": 0, "result": knots_text("hash.txt")});
    for content in [
        reply.clone().into(),
        reply.replace(":113,", ":\"113\",").replace("\"nonce\":0", "\"nonce\":0.0").into(),
        format!("[{hash},{reply}]").into(),
        utf16(&knots_text("getblock-3.json")),
    ] {
        let built = json("bip158 build", &[&scratch.write("block", content)]);
        assert_eq!(built["blocks"][0]["filter"], served("filter"));
    }
    let with_error =
        scratch.write("batch", format!("[{reply},{}]", knots_text("curl-error-v2.json")));
    run("bip158 build", &[&with_error]).refuses(&["saved RPC error", "Block not found"]);
}

#[test]
fn of_several_copies_the_fullest_counts_once() {
    let built = run("bip158 build --format json --allow-incomplete", &[&knots("")]).exits(0);
    assert!(built.stderr.contains("repeats left out: 4"), "{}", built.stderr);
    let blocks = &built.json()["blocks"];
    assert_eq!((list(blocks).len(), text(&blocks[0]["filter"])), (1, &*served("filter")));
}

#[test]
fn what_is_not_a_block_says_what_to_supply() {
    for (name, advice) in [
        ("getblock-1.json", "getblock HASH 3"),
        ("getblockheader.hex", "getblock HASH 3"),
        ("getblockfilter.json", "--filter-file"),
        ("cli-error.txt", "Block not found (code -5)"),
        ("curl-error-v1.json", "Block not found (code -5)"),
    ] {
        run("bip158 build", &[&knots(name)]).refuses(&[name, advice]);
    }
}

#[test]
fn damage_is_named_with_its_place() {
    let (hex, scratch) = (derivable_hex(), Scratch::new());
    let refused = |content: String, phrases: &[&str]| {
        run("bip158 build", &[&scratch.write("saved", content)]).refuses(phrases);
    };
    refused(format!("{hex}\n{}\n", &hex[..5_000]), &["saved, line 2", "cut short"]);
    refused(format!("{hex}\n\nzz\n"), &["saved, line 3", "'z' is not a hex digit"]);
    refused(format!("{}01", &hex[..hex.len() - 2]), &["saved, line 1", "merkle root"]);
    let mut reply = read_json(&knots("getblock-3.json"));
    reply["nonce"] = 1.into();
    refused(reply.to_string(), &["its header has another hash"]);

    let mut block: Block = bitcoin::consensus::encode::deserialize_hex(&hex).unwrap();
    block.header.nonce += 1;
    let doubted = run("bip158 build", &[&scratch.write("nonce", serialize(&block))]).exits(0);
    assert!(doubted.stderr.contains("fails its proof of work"));
    assert!(doubted.prose().contains("Proof of work fails in 1 block"));
    let proven = |file| json("bip158 build", &[&file])["blocks"][0]["proof_of_work"].take();
    assert_eq!([proven(scratch.path("nonce")), proven(knots("getblock-3.json"))], [false, true]);
    // 182 transactions make 91 pairs, so repeating the last pair keeps the merkle root.
    block.txdata.extend_from_within(180..);
    assert!(block.check_merkle_root());
    refused(hex::encode(serialize(&block)), &["repeats a transaction"]);
}

#[test]
fn the_block_files_of_every_network_start_a_header_chain() {
    let (scratch, mut all) = (Scratch::new(), Vec::new());
    for network in
        [Network::Bitcoin, Network::Testnet, Network::Testnet4, Network::Signet, Network::Regtest]
    {
        let genesis = genesis_block(network);
        let peer = bitcoin::bip158::BlockFilter::new_script_filter(&genesis, |_| {
            Ok(bitcoin::ScriptBuf::new())
        });
        let header = peer.unwrap().filter_header(&bitcoin::hashes::Hash::all_zeros());
        let file = scratch.write(&network.to_string(), framed(network, &serialize(&genesis)));
        let block = &json("bip158 build", &[&file])["blocks"][0];
        assert_eq!((text(&block["header"]), &block["height"]), (&*header.to_string(), &0.into()));
        all.push(file);
    }
    run("bip158 build --blocks 0", &[&all[0], &all[3]]).refuses(&["two networks"]);
    run(&format!("bip158 build --prev-header {}", served("header")), &[&all[0]])
        .refuses(&["genesis"]);
}

#[test]
fn a_xored_file_needs_its_key() {
    let (scratch, key) = (Scratch::new(), *b"\x01\x23\x45\x67\x89\xab\xcd\xef");
    let plain = framed(Network::Bitcoin, &hex::decode(derivable_hex()).unwrap());
    let xored = plain.iter().zip(key.iter().cycle()).map(|(byte, mask)| byte ^ mask);
    let file = scratch.write("blk00007.dat", xored.chain([0; 100]).collect::<Vec<_>>());
    run("bip158 build", &[&file]).refuses(&["blk00007.dat", "xor.dat"]);
    scratch.write("xor.dat", key);
    let read = run("bip158 build --format json", &[&scratch.path("")]).exits(0);
    assert_eq!((&*read.stderr, &read.json()["blocks"][0]["n"]), ("", &800.into()));
}

#[test]
fn a_damaged_prevout_is_refused() {
    let (mut reply, scratch) = (read_json(&knots("getblock-3.json")), Scratch::new());
    let at = "/tx/1/vin/0/prevout/scriptPubKey";
    let script = reply.pointer_mut(at).unwrap();
    script["hex"] = text(&script["hex"])[..20].into();
    run("bip158 build", &[&scratch.write("cut", reply.to_string())])
        .refuses(&["cut, line 1", "disagrees with its `address`"]);

    // Without the address only another copy shows it, whether or not a bare one is read first.
    reply.pointer_mut(at).unwrap()["address"].take();
    let (cut, whole) = (scratch.write("cut", reply.to_string()), knots("getblock-3.json"));
    run("bip158 build", &[&cut, &whole]).refuses(&["getblock-3.json", "earlier copy"]);
    run("bip158 build", &[&knots("rest-block.bin"), &whole, &cut]).refuses(&["earlier copy"]);
}

#[test]
fn output_never_replaces_the_files_beside_a_block_file() {
    let scratch = Scratch::new();
    let genesis = serialize(&genesis_block(Network::Bitcoin));
    let blocks = scratch.write("blk00000.dat", framed(Network::Bitcoin, &genesis));
    for name in ["rev00000.dat", "xor.dat"] {
        let file = scratch.write(name, [0; 8]);
        run("bip158 build", &[&blocks, &"-o", &file]).refuses(&[name, "would replace"]);
        assert_eq!(std::fs::read(file).unwrap(), [0; 8]);
    }
}
