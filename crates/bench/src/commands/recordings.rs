//! Long recordings, made by repeating the corpus's blocks under new headers.
//!
//! A block given twice would be read once, so each copy gets its own height, parent and hash. The copies
//! pass every check but Bitcoin's proof of work, which draws only a note.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bitcoin::block::Header;
use bitcoin::consensus::encode::{deserialize_hex, serialize_hex};
use filterlab_formats::recording::{Family, Mark, Marks};
use filterlab_testkit::{corpus, read_json_lines};
use serde::Deserialize;
use serde_json::{Value, json};

/// A recording of `blocks` blocks, and one of ten times as many.
pub struct Recordings {
    chain: &'static str,
    /// A whole number of passes over the corpus, so that the two hold the same mix.
    blocks: u64,
    blocks_in_a_frame: usize,
}

/// `record` writes a frame for each request: a block, or a batch of headers.
pub const HEADERS_IN_A_FRAME: usize = 50;

/// The height of the first block in each recording of Ethereum.
pub const FIRST_HEIGHT: u64 = 30_000_000;

pub const ETHEREUM: Recordings =
    Recordings { chain: "ethereum", blocks: 2 * 109, blocks_in_a_frame: 1 };
pub const BITCOIN: Recordings = Recordings { chain: "bitcoin", blocks: 50, blocks_in_a_frame: 1 };

/// So many small blocks that a few bytes kept for each would show.
pub const HEADERS: Recordings =
    Recordings { chain: "headers", blocks: 20 * 1_462, blocks_in_a_frame: HEADERS_IN_A_FRAME };
pub const EARLY_BITCOIN: Recordings =
    Recordings { chain: "early-bitcoin", blocks: 10_000, blocks_in_a_frame: 1 };

impl Recordings {
    pub fn lengths(&self) -> [u64; 2] {
        [self.blocks, 10 * self.blocks]
    }

    pub fn paths(&self, folder: &Path) -> [PathBuf; 2] {
        self.names().map(|name| folder.join(name))
    }

    pub fn names(&self) -> [String; 2] {
        self.lengths().map(|blocks| format!("{}-{blocks}.jsonl.zst", self.chain))
    }

    fn write(&self, folder: &Path, mut line: impl FnMut(u64) -> Result<String>) -> Result<()> {
        for (path, blocks) in self.paths(folder).iter().zip(self.lengths()) {
            write_frames(path, self.blocks_in_a_frame, (0..blocks).map(&mut line))?;
        }
        Ok(())
    }
}

pub fn write_recordings(folder: &Path) -> Result<()> {
    let mut lines = read_json_lines(&corpus("ethereum/mainnet-receipts.jsonl.zst"));
    let mut parent = lines[0]["block"]["parentHash"].clone();
    ETHEREUM.write(folder, |index| {
        ethereum_line(nth(&mut lines, index), FIRST_HEIGHT + index, &mut parent)
    })?;

    // The sampled headers lack fields that their hash needs, so their blooms go into a whole one.
    let mut whole = json!({"block": lines[0]["block"]});
    let mut lines =
        read_json_lines(&corpus("ethereum/mainnet-headers-sampled-2023-2025.jsonl.zst"));
    HEADERS.write(folder, |index| {
        whole["block"]["logsBloom"] = nth(&mut lines, index)["block"]["logsBloom"].clone();
        ethereum_line(&mut whole, FIRST_HEIGHT + index, &mut parent)
    })?;

    let mut lines = read_json_lines(&corpus("bitcoin/mainnet-blocks.jsonl.zst"));
    let mut previous = bitcoin::constants::genesis_block(bitcoin::Network::Bitcoin).header;
    BITCOIN.write(folder, |index| {
        bitcoin_line(nth(&mut lines, index), 1_000_000 + index, &mut previous)
    })?;
    lines.retain(|line| line["block"].as_str().is_some_and(|hex| hex.len() < 4_000));
    EARLY_BITCOIN.write(folder, |index| bitcoin_line(nth(&mut lines, index), index, &mut previous))
}

/// Compresses and indexes lines as `record` does.
pub fn write_frames(
    path: &Path,
    lines_in_a_frame: usize,
    lines: impl Iterator<Item = Result<String>>,
) -> Result<()> {
    let mut file = File::create(path).with_context(|| path.display().to_string())?;
    let mut compressor = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
    compressor.include_checksum(true)?;
    let (mut lines, mut marks, mut end, mut first) =
        (lines, Marks::default(), Mark::default(), None);
    loop {
        let some = lines.by_ref().take(lines_in_a_frame).collect::<Result<Vec<_>>>()?;
        let Some(last) = some.last() else { break };
        if first.is_none() {
            first = Some(place_of(&some[0])?);
        }
        let frame = compressor.compress((some.join("\n") + "\n").as_bytes())?;
        file.write_all(&frame)?;
        let (offset, lines) = (end.offset + frame.len() as u64, end.lines + some.len() as u64);
        end = Mark { offset, lines, height: place_of(last)?.1 };
        marks.add(end);
    }
    let (family, first_height) = first.context("no lines")?;
    Ok(file.write_all(&marks.into_frame(family, first_height))?)
}

/// A line's chain and height. The first `number` of an Ethereum line is its block's.
fn place_of(line: &str) -> Result<(Family, u64)> {
    let digits_after = |key: &str| line.split_once(key)?.1.split(['"', ',', '}']).next();
    Ok(match (digits_after(r#""number":"0x"#), digits_after(r#""height":"#)) {
        (Some(hex), _) => (Family::Ethereum, u64::from_str_radix(hex, 16)?),
        (None, decimal) => (Family::Bitcoin, decimal.context("a line without a height")?.parse()?),
    })
}

fn nth(lines: &mut [Value], index: u64) -> &mut Value {
    &mut lines[index as usize % lines.len()]
}

/// Gives a block another height and parent, and leaves its new hash in `parent`.
pub fn ethereum_line(line: &mut Value, number: u64, parent: &mut Value) -> Result<String> {
    line["block"]["parentHash"] = parent.take();
    let number = Value::from(format!("{number:#x}"));
    line["block"]["number"] = number.clone();
    let header: alloy_rpc_types_eth::Header = Deserialize::deserialize(&line["block"])?;
    let hash = Value::from(header.inner.hash_slow().to_string());
    for receipt in line.get_mut("receipts").and_then(Value::as_array_mut).into_iter().flatten() {
        receipt["blockNumber"] = number.clone();
        receipt["blockHash"] = hash.clone();
    }
    (line["block"]["hash"], *parent) = (hash.clone(), hash);
    Ok(serde_json::to_string(line)?)
}

fn bitcoin_line(line: &mut Value, height: u64, previous: &mut Header) -> Result<String> {
    let block = line["block"].as_str().context("a line without a block")?;
    let (header, transactions) = block.split_at(2 * Header::SIZE);
    *previous = Header { prev_blockhash: previous.block_hash(), ..deserialize_hex(header)? };
    line["block"] = (serialize_hex(previous) + transactions).into();
    line["height"] = height.into();
    Ok(serde_json::to_string(line)?)
}
