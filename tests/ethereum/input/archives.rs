//! era1 and ere archives, and geth's exported blocks.

use std::io::Write;

use serde_json::{Value, json};

use crate::samples::*;
use crate::support::{Run, Scratch, run};

fn entry(kind: u8, content: &[u8]) -> Vec<u8> {
    [&[kind, 0][..], &(content.len() as u32).to_le_bytes(), &[0, 0], content].concat()
}

fn snappy(content: &[u8]) -> Vec<u8> {
    let mut encoder = snap::write::FrameEncoder::new(Vec::new());
    encoder.write_all(content).expect("memory to write to");
    encoder.into_inner().expect("memory to write to")
}

/// The SSZ root of a list of one record, with room for 8,192.
fn accumulator(hash: &[u8], difficulty: &[u8]) -> Vec<u8> {
    use bitcoin::hashes::{Hash, sha256};
    let pair = |a: &[u8], b: &[u8]| sha256::Hash::hash(&[a, b].concat()).to_byte_array().to_vec();
    let start = (pair(hash, difficulty), vec![0; 32]);
    let (root, _) =
        (0..13).fold(start, |(node, zeros), _| (pair(&node, &zeros), pair(&zeros, &zeros)));
    pair(&root, &[&[1][..], &[0; 31]].concat())
}

#[test]
fn era1_receipts_are_checked() {
    let header = bytes(&reply("ethereumjs/debug_getRawHeader"));
    let hash = bytes(&reply("ethereumjs/eth_getBlockByNumber")["hash"]);
    let archive = |receipt: &[u8]| {
        let entries = [
            b"e2\0\0\0\0\0\0".to_vec(),
            entry(3, &snappy(&header)),
            entry(4, &snappy(&[0xc3, 0xc1, 0xc0, 0xc0])),
            entry(5, &snappy(&alloy_rlp::encode(vec![receipt]))),
            entry(6, &[0; 32]),
            entry(7, &accumulator(&hash, &[0; 32])),
        ];
        entries.concat()
    };
    let scratch = Scratch::new();
    let verify = |content: &[u8]| run("verify --format json", &[&scratch.write("a.era1", content)]);
    let mut receipt = bytes(&reply("ethereumjs/debug_getRawReceipts")[0]);
    let whole = archive(&receipt);
    assert_eq!(verdicts(&only_block(verify(&whole), 0)), ALL_MATCH);
    verify(&whole[..whole.len() - 40]).refuses(&["a.era1", "cut short"]);
    // The first byte of the cumulative gas.
    receipt[6] ^= 1;
    assert_eq!(
        verdicts(&only_block(verify(&archive(&receipt)), 1)),
        ["match", "mismatch", "match"]
    );
}

fn rlp_list(items: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let (payload, mut out) = (Vec::from_iter(items).concat(), Vec::new());
    alloy_rlp::Header { list: true, payload_length: payload.len() }.encode(&mut out);
    [out, payload].concat()
}

fn data(value: &Value) -> Vec<u8> {
    alloy_rlp::encode(&bytes(value)[..])
}

fn number(value: &Value) -> Vec<u8> {
    alloy_rlp::encode(u64::from_str_radix(&text(value)[2..], 16).expect("a quantity"))
}

fn header_rlp(line: &Value) -> Vec<u8> {
    let names = "parentHash sha3Uncles miner stateRoot transactionsRoot receiptsRoot logsBloom #difficulty \
        #number #gasLimit #gasUsed #timestamp extraData mixHash nonce #baseFeePerGas withdrawalsRoot \
        #blobGasUsed #excessBlobGas parentBeaconBlockRoot requestsHash";
    let field = |name: &str| match name.strip_prefix('#') {
        Some(name) => number(&line["block"][name]),
        None => data(&line["block"][name]),
    };
    rlp_list(names.split(' ').map(field))
}

/// Only their number is read.
fn transactions(line: &Value) -> Vec<u8> {
    rlp_list(list(&line["receipts"]).iter().map(|_| rlp_list([])))
}

fn ere(chain: &[Value]) -> Vec<u8> {
    let log = |log: &Value| {
        rlp_list([
            data(&log["address"]),
            rlp_list(list(&log["topics"]).iter().map(data)),
            data(&log["data"]),
        ])
    };
    let receipt = |one: &Value| {
        let numbers = ["type", "status", "cumulativeGasUsed"].map(|key| number(&one[key]));
        rlp_list(numbers.into_iter().chain([rlp_list(list(&one["logs"]).iter().map(log))]))
    };
    let section = |kind, content: &dyn Fn(&Value) -> Vec<u8>| {
        chain.iter().flat_map(|line| entry(kind, &snappy(&content(line)))).collect()
    };
    [
        b"e2\0\0\0\0\0\0".to_vec(),
        section(3, &header_rlp),
        section(4, &|line| rlp_list([transactions(line), rlp_list([])])),
        section(0x0a, &|line| rlp_list(list(&line["receipts"]).iter().map(receipt))),
        b"g2\0\0\0\0\0\0".to_vec(),
    ]
    .concat()
}

fn verify(content: &[u8]) -> Run {
    run("verify --format json", &[&Scratch::new().write("archive", content)])
}

#[test]
fn an_ere_archive_is_read_and_checked() {
    let mut chain = chain();
    let whole = ere(&chain);
    let result = verify(&whole).exits(0).json();
    assert_eq!(
        (each(&result, "logs"), &result["summary"]["logs_proved"]),
        (json!([0, 0, 5, 0, 30, 0, 5]), &json!(7))
    );
    assert_eq!(
        each(&result, "hash"),
        Value::from_iter(chain.iter().map(|line| line["block"]["hash"].clone()))
    );
    // After the merge nothing in the file states the last block's hash.
    assert_eq!(
        [&result["blocks"][5]["header_hash"], &result["blocks"][6]["header_hash"]],
        ["match", "unchecked"]
    );
    assert_eq!(only_block(verify(&ere(&chain[4..5])), 0)["receipts_root"], "match");
    verify(&whole[..whole.len() - 8]).refuses(&["cut short", "index"]);
    list_mut(&mut chain[4]["receipts"][0]["logs"]).remove(0);
    assert_eq!(verify(&ere(&chain)).exits(1).json()["blocks"][4]["receipts_root"], "mismatch");
}

/// An archive's index: the first height, the offsets, which we do not read, and `ending`.
fn index(kind: &[u8; 2], first: u64, offsets: usize, ending: &[u64]) -> Vec<u8> {
    let words = [&[first][..], &vec![0; offsets], ending].concat();
    let content = Vec::from_iter(words.into_iter().flat_map(u64::to_le_bytes));
    [kind, &entry(0, &content)[2..]].concat()
}

#[test]
fn an_archive_outside_the_range_is_not_read() {
    let (chain, scratch) = (chain(), Scratch::new());
    let late = scratch.write("late.ere", ere(&chain[3..]));
    let first_header =
        [&b"e2\0\0\0\0\0\0"[..], &entry(3, &snappy(&header_rlp(&chain[0])))].concat();
    let verify = |range: &str, index: Vec<u8>| {
        let early =
            scratch.write("early", [first_header.clone(), entry(4, b"spoiled"), index].concat());
        run(&format!("verify --blocks {range}"), &[&early, &late])
    };
    let layouts: [fn(u64) -> Vec<u8>; 2] =
        [|first| index(b"f2", first, 3, &[3]), |first| index(b"g2", first, 9, &[3, 3])];
    for index_from in layouts {
        verify("4:5", index_from(0)).exits(0);
        // It holds the parent of the range's first block.
        verify("3:5", index_from(0)).refuses(&["early"]);
        // Its first header does not bear the index out.
        verify("4:5", index_from(100)).refuses(&["early"]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_published_archives_index_gives_its_heights() {
    let published = filterlab_testkit::corpus("ethereum/as-found/era1/mainnet-00001-a5364e9a.era1");
    let mut spoiled = std::fs::read(published).unwrap();
    spoiled[10_000..20_000].fill(0xff);
    run("verify --blocks 16385:", &[&Scratch::new().write("a.era1", spoiled)])
        .refuses(&["which lie in 8192:16383"]);
}

#[test]
fn an_ere_archive_of_one_block_without_receipts_is_not_taken_for_era1() {
    let result =
        run("verify --format json tests/ethereum/inputs/one-block-without-receipts.ere", &[]);
    assert_eq!(each(&result.json(), "receipts_root"), json!(["unchecked"]));
}

#[test]
fn an_ere_accumulator_covers_the_mined_blocks() {
    let mut line = chain().swap_remove(2);
    line["block"]["difficulty"] = "0x1".into();
    let (archive, hash) =
        (ere(std::slice::from_ref(&line)), alloy_primitives::keccak256(header_rlp(&line)));
    let (entries, index) = archive.split_at(archive.len() - 8);
    let with = |total: &[u8]| {
        [entries, &entry(6, total), &entry(7, &accumulator(&hash[..], &[1; 32])), index].concat()
    };
    assert_eq!(verdicts(&only_block(verify(&with(&[1; 32])), 0)), ALL_MATCH);
    verify(&with(&[2; 32])).refuses(&["accumulator"]);
}

#[test]
fn exported_blocks_are_checked_against_their_children() {
    let export = |chain: &[Value]| -> Vec<u8> {
        chain
            .iter()
            .flat_map(|line| rlp_list([header_rlp(line), transactions(line), rlp_list([])]))
            .collect()
    };
    let mut chain = chain();
    let whole = export(&chain);
    let result = verify(&whole).exits(0).json();
    assert_eq!(each(&result, "transactions"), json!([0, 1, 1, 0, 7, 1, 2]));
    assert_eq!(each(&result, "header_hash"), json!([&["match"; 6][..], &["unchecked"]].concat()));
    verify(&whole[..whole.len() - 1]).refuses(&["byte", "cut short"]);
    chain[3]["block"]["gasUsed"] = "0x1".into();
    assert_eq!(verify(&export(&chain)).exits(1).json()["blocks"][3]["header_hash"], "mismatch");
}
