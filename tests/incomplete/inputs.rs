//! Whole inputs, in each of the layouts in which people keep blocks, made from real nodes' output.

use std::collections::BTreeMap;

use bitcoin::bip158::BlockFilter;
use bitcoin::consensus::encode::{deserialize_hex, serialize};
use bitcoin::{Block, ScriptBuf};
use filterlab_formats::recording::{Family, Mark, Marks};
use filterlab_testkit::{read_json_lines, read_text, repository};
use serde_json::{Value, json};

use crate::support::{Run, Scratch, filterlab};

/// Files by their paths.
#[derive(Clone, Default)]
pub struct Files(pub BTreeMap<String, Vec<u8>>);

impl Files {
    pub fn with(mut self, name: &str, content: impl Into<Vec<u8>>) -> Self {
        self.0.insert(name.into(), content.into());
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.0.remove(name).expect("such a file");
        self
    }

    /// Runs the program in a folder that holds these files and no others.
    pub fn run(&self, words: &str) -> Run {
        let scratch = Scratch::new();
        for (name, content) in &self.0 {
            std::fs::create_dir_all(scratch.path(name).parent().unwrap()).unwrap();
            scratch.write(name, content);
        }
        Run::of(filterlab().current_dir(scratch.path("")).args(words.split_whitespace()))
    }

    fn append(&mut self, name: &str, line: impl ToString) {
        self.0.entry(name.into()).or_default().extend((line.to_string() + "\n").bytes());
    }
}

/// The lines of consecutive blocks as `record` compresses them, with their index.
fn indexed(lines: &[Value], family: Family, first_height: u64) -> Vec<u8> {
    let (mut file, mut marks) = (Vec::new(), Marks::default());
    for (line, before) in lines.iter().zip(0..) {
        file.extend(zstd::bulk::compress(format!("{line}\n").as_bytes(), 1).unwrap());
        marks.add(Mark {
            offset: file.len() as u64,
            lines: before + 1,
            height: first_height + before,
        });
    }
    [file, marks.into_frame(family, first_height)].concat()
}

/// Blocks 0 to 6 of anvil, of which 2, 4 and 6 have logs: as `recording.jsonl`, as a reply to a
/// file in `replies/`, and as `headers.jsonl` and `receipts.jsonl`. `logs.jsonl` has block 6's.
/// `indexed/` has them in two indexed recordings. With the contract that emits the logs.
pub fn ethereum() -> (Files, String) {
    let (mut files, mut contract) = (Files::default(), String::new());
    let lines = read_json_lines(&repository("tests/nodes/recordings/v1-anvil.jsonl.zst"));
    for (height, line) in lines.iter().enumerate() {
        let reply = |result: &Value| json!({"jsonrpc": "2.0", "id": 1, "result": result});
        files.append("recording.jsonl", line);
        files.append("headers.jsonl", &line["block"]);
        files.append(&format!("replies/block-{height}.json"), reply(&line["block"]));
        files.append(&format!("replies/receipts-{height}.json"), reply(&line["receipts"]));
        for receipt in line["receipts"].as_array().unwrap() {
            files.append("receipts.jsonl", receipt);
            for log in receipt["logs"].as_array().unwrap().iter().filter(|_| height == 6) {
                files.append("logs.jsonl", log);
                contract = log["address"].as_str().unwrap().into();
            }
        }
    }
    for (first, part) in [(0, &lines[..3]), (3, &lines[3..])] {
        files = files
            .with(&format!("indexed/{first}.jsonl.zst"), indexed(part, Family::Ethereum, first));
    }
    (files, contract)
}

/// Blocks 0 to 8 of a chain with tokens as `blocks.jsonl`, one token's transfers in them as
/// `table.csv`, and that event as `abi.json`. With the token.
pub fn transfers() -> (Files, &'static str) {
    let (mut files, folder) = (Files::default(), repository("tests/ethereum/inputs/decoded"));
    let lines = read_json_lines(&folder.join("blocks.jsonl.zst"));
    lines[..=8].iter().for_each(|line| files.append("blocks.jsonl", line));
    let table = read_text(&folder.join("altered.csv"))
        .replace(",token,", ",address,")
        .replace("00ff,1", "0002,1")
        .replace("0003,1\n", "0003,2000000000000000000007\n");
    table.lines().take(6).for_each(|row| files.append("table.csv", row));
    let event = "event Transfer(address indexed from, address indexed to, uint256 value)";
    files.append("abi.json", json!([event]));
    (files, "0x5fbdb2315678afecb367f032d93f642f64180aa3")
}

/// Blocks 102 to 106 of Knots: as `recording.jsonl`, `indexed.zst` and a file each in `blocks/`;
/// their filters as `filters.txt`, a file each in `filters/` and a node's `index/`; `headers.jsonl`; and a
/// `wallet.txt` that each of them pays.
pub fn bitcoin() -> Files {
    let mut files = Files::default();
    let lines = read_json_lines(&repository("tests/nodes/recordings/v1-knots.jsonl.zst"));
    for (at, line) in lines.iter().enumerate() {
        let block: Block = deserialize_hex(line["block"].as_str().unwrap()).unwrap();
        let (height, hash) = (&line["height"], block.block_hash());
        let spent = line["prevouts"].as_array().unwrap().iter();
        let spent = spent.map(|hex| ScriptBuf::from_hex(hex.as_str().unwrap()).unwrap());
        let inputs = block.txdata.iter().skip(1).flat_map(|tx| &tx.input);
        let spent: BTreeMap<_, _> = inputs.map(|input| input.previous_output).zip(spent).collect();
        let filter = BlockFilter::new_script_filter(&block, |coin| Ok(spent[coin].clone()));
        let filter = filter.unwrap().content;
        let (hex, parent) = (hex::encode(&filter), block.header.prev_blockhash);
        files.append("recording.jsonl", line);
        files.append(&format!("blocks/{height}.json"), line);
        files.append("filters.txt", format!("{height} {hash} {hex}"));
        files.append(&format!("filters/{hash}.json"), json!({"filter": hex}));
        let header = json!({"hash": hash, "height": height, "previousblockhash": parent});
        files.append("headers.jsonl", header);
        let paid = &block.txdata[0].output[0].script_pubkey;
        files.append("wallet.txt", format!("raw({})", paid.to_hex_string()));
        let index = files.0.entry(format!("index/fltr0000{}.dat", at / 2)).or_default();
        index.extend([serialize(&hash), serialize(&filter)].concat());
    }
    files.with("indexed.zst", indexed(&lines, Family::Bitcoin, 102))
}
