//! Short programs that do a command's job with the usual libraries. Each prints some of the columns
//! of that command's CSV.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use alloy_consensus::ReceiptEnvelope;
use alloy_consensus::proofs::calculate_receipt_root;
use alloy_primitives::{Address, Bloom, BloomInput, logs_bloom};
use alloy_rpc_types_eth::Header;
use anyhow::{Result, ensure};
use bitcoin::bip158::{self, BlockFilter};
use bitcoin::consensus::deserialize;
use bitcoin::hex::{DisplayHex, FromHex};
use bitcoin::{Block, OutPoint, ScriptBuf};
use serde::Deserialize;

use crate::random_hashes;

/// As many as `saturation` makes by default.
const PROBES: usize = 10_000;

/// A short program that one of our commands is timed against.
#[derive(clap::Subcommand)]
pub enum Peer {
    /// Only decompresses, as `zstd -dc` does
    Decompress {
        recording: PathBuf,
    },
    Verify {
        recording: PathBuf,
        /// Passes over so many lines unparsed, which a recording without gaps allows
        #[arg(long, default_value_t = 0)]
        skip: usize,
        #[arg(long, default_value_t = usize::MAX)]
        take: usize,
    },
    Saturation {
        recording: PathBuf,
    },
    Query {
        recording: PathBuf,
        addresses: PathBuf,
    },
    Build {
        recording: PathBuf,
    },
}

impl Peer {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Decompress { recording } => {
                Ok(io::copy(&mut text(&recording)?, &mut io::sink()).map(drop)?)
            }
            Self::Verify { recording, skip, take } => {
                let mut text = text(&recording)?;
                (0..skip).try_for_each(|_| text.skip_until(b'\n').map(drop))?;
                let columns = "number,bloom,receipt_blooms,receipts_root,header_hash";
                print(text.lines().take(take), columns, verify)
            }
            Self::Saturation { recording } => {
                let probes: Vec<_> = random_hashes().take(PROBES).map(|one| mask(&one)).collect();
                let columns = "number,bits_set,fp_measured_trials,fp_measured_hits";
                print(text(&recording)?.lines(), columns, |line| saturation(line, &probes))
            }
            Self::Query { recording, addresses } => {
                let hashed = |line: &str| Ok(mask(line.parse::<Address>()?.as_slice()));
                let masks = fs::read_to_string(addresses)?
                    .lines()
                    .map(hashed)
                    .collect::<Result<Vec<_>>>()?;
                print(text(&recording)?.lines(), "number,answer,header_hash", |line| {
                    query(line, &masks)
                })
            }
            Self::Build { recording } => print(text(&recording)?.lines(), "hash,filter", build),
        }
    }
}

fn text(recording: &Path) -> Result<impl BufRead> {
    Ok(BufReader::with_capacity(128 << 10, zstd::Decoder::new(File::open(recording)?)?))
}

fn print(
    lines: impl Iterator<Item = io::Result<String>>,
    columns: &str,
    row: impl Fn(&str) -> Result<String>,
) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{columns}")?;
    for line in lines {
        writeln!(out, "{}", row(&line?)?)?;
    }
    Ok(out.flush()?)
}

fn verify(line: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Line {
        block: Header,
        receipts: Vec<ReceiptEnvelope>,
    }
    let Line { block, receipts } = serde_json::from_str(line)?;
    let (mut merged, mut each_matches) = (Bloom::ZERO, true);
    for receipt in &receipts {
        let bloom = logs_bloom(receipt.logs());
        each_matches &= bloom == *receipt.logs_bloom();
        merged |= bloom;
    }
    let checks = [
        merged == block.logs_bloom,
        each_matches,
        calculate_receipt_root(&receipts) == block.receipts_root,
        block.inner.hash_slow() == block.hash,
    ];
    Ok(format!("{},{}", block.number, checks.map(verdict).join(",")))
}

fn mask(address: &[u8]) -> Bloom {
    BloomInput::Raw(address).into()
}

fn header(line: &str) -> Result<Header> {
    #[derive(Deserialize)]
    struct Line {
        block: Header,
    }
    Ok(serde_json::from_str::<Line>(line)?.block)
}

fn saturation(line: &str, probes: &[Bloom]) -> Result<String> {
    let header = header(line)?;
    let bits_set: u32 = header.logs_bloom.iter().map(|byte| byte.count_ones()).sum();
    let hits = probes.iter().filter(|probe| header.logs_bloom.contains(probe)).count();
    Ok(format!("{},{bits_set},{},{hits}", header.number, probes.len()))
}

fn query(line: &str, masks: &[Bloom]) -> Result<String> {
    let header = header(line)?;
    let (bloom, is_sound) = (header.logs_bloom, header.inner.hash_slow() == header.hash);
    let maybe = !is_sound || masks.iter().any(|mask| bloom.contains(mask));
    let answer = if maybe { "maybe" } else { "no" };
    Ok(format!("{},{answer},{}", header.number, verdict(is_sound)))
}

fn verdict(passed: bool) -> &'static str {
    if passed { "match" } else { "mismatch" }
}

fn build(line: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Line<'a> {
        block: &'a str,
        #[serde(borrow)]
        prevouts: Vec<&'a str>,
    }
    let line: Line = serde_json::from_str(line)?;
    let block: Block = deserialize(&Vec::from_hex(line.block)?)?;
    ensure!(block.check_merkle_root(), "a damaged block");
    let inputs = block.txdata.iter().skip(1).flat_map(|transaction| &transaction.input);
    let spent = inputs
        .zip(line.prevouts)
        .map(|(input, script)| Ok((input.previous_output, ScriptBuf::from_hex(script)?)))
        .collect::<Result<HashMap<_, _>>>()?;
    let script_of = |coin: &OutPoint| {
        spent.get(coin).map(ScriptBuf::as_script).ok_or(bip158::Error::UtxoMissing(*coin))
    };
    let filter = BlockFilter::new_script_filter(&block, script_of)?;
    Ok(format!("{},{}", block.block_hash(), filter.content.as_hex()))
}
