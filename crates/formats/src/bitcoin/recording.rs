//! A Bitcoin line of the recording format, both ways.

use std::borrow::Cow;
use std::io::{self, Write};

use bitcoin::consensus::encode;
use bitcoin::{Network, ScriptBuf};
use serde::{Deserialize, Serialize};

use super::whole::Whole;
use crate::json::{Problem, Record, Scanner, as_text};
use crate::recording::{VERSION, check_version};
use filterlab_chain::bitcoin::{BLOCK_BYTES, BLOCK_TOO_LARGE};
use filterlab_chain::bitcoin::{Block, PrevoutSource};
use filterlab_chain::{Cause, ReadError};

/// No input of a transaction is shorter: an outpoint, a script's length and a sequence.
const LEAST_INPUT_BYTES: usize = 36 + 1 + 4;

/// A line as read, with its bulk still in hex.
#[derive(Default)]
pub(super) struct Line<'a> {
    version: Option<u64>,
    network: Option<String>,
    height: Option<Whole<u64>>,
    block: Cow<'a, str>,
    prevouts: Option<Vec<Option<Cow<'a, str>>>>,
    prevouts_source: Option<Stated>,
}

/// The members of a line.
#[derive(Clone, Copy, PartialEq)]
enum Key {
    Version,
    Network,
    Height,
    Block,
    Prevouts,
    PrevoutsSource,
}

impl Key {
    fn of(name: &str) -> Option<Self> {
        Some(match name {
            "version" => Self::Version,
            "network" => Self::Network,
            "height" => Self::Height,
            "block" => Self::Block,
            "prevouts" => Self::Prevouts,
            "prevouts_source" => Self::PrevoutsSource,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Stated {
    Recorded,
    Derived,
}

impl<'a> Line<'a> {
    pub(super) fn of_record(record: &'a Record) -> Result<Self, ReadError> {
        Self::parse(record.bytes()).or_else(|cause| {
            // If it is not even JSON, this says so, and on which line.
            record.validate()?;
            Err(record.error(cause))
        })
    }

    fn parse(json: &'a [u8]) -> Result<Self, Cause> {
        let (mut line, mut seen) = (Self::default(), Vec::new());
        let read = |json: &mut Scanner<'a>| {
            json.object_keyed(Key::of, |json, key| {
                if seen.contains(&key) {
                    return Err("it is given twice".into());
                }
                seen.push(key);
                line.read(json, key)
            })
        };
        as_text(json).and_then(|text| Scanner::whole(text, (), read)).map_err(Cause::Malformed)?;
        let lacks_block = || Cause::Malformed("a recording line has no block".into());
        seen.contains(&Key::Block).then_some(line).ok_or_else(lacks_block)
    }

    fn read(&mut self, json: &mut Scanner<'a>, key: Key) -> Result<(), Problem> {
        match key {
            Key::Version => self.version = json.deserialize()?,
            Key::Network => self.network = json.deserialize()?,
            Key::Height => self.height = json.deserialize()?,
            Key::Block => self.block = json.string()?,
            Key::Prevouts => self.prevouts = scripts_in_hex(json)?,
            Key::PrevoutsSource => self.prevouts_source = json.deserialize()?,
        }
        Ok(())
    }

    pub(super) fn height(&self) -> Option<u64> {
        self.height.map(|height| height.0)
    }

    pub(super) fn into_block(self) -> Result<Block, Cause> {
        check_version(self.version)?;
        let mut block = block_from_hex(&self.block)?;
        block.height = self.height().or(block.height);
        block.network = self.network.as_deref().map(network_named).transpose()?.or(block.network);
        let source = match self.prevouts_source {
            Some(Stated::Derived) => PrevoutSource::Derived,
            Some(Stated::Recorded) | None => PrevoutSource::Recorded,
        };
        if let Some(scripts) = &self.prevouts {
            supply_prevouts(&mut block, scripts, source)?;
        }
        Ok(block)
    }
}

/// A list of strings and nulls. `None` if it is `null` itself.
fn scripts_in_hex<'a>(
    json: &mut Scanner<'a>,
) -> Result<Option<Vec<Option<Cow<'a, str>>>>, Problem> {
    let mut scripts = Vec::new();
    let is_given = json.list(|json| {
        if scripts.len() > BLOCK_BYTES / LEAST_INPUT_BYTES {
            return Err("it lists more scripts than any block has inputs".into());
        }
        let is_null = json.peek() == Some(b'n');
        scripts.push(if is_null { json.skip().map(|()| None)? } else { Some(json.string()?) });
        Ok(())
    })?;
    Ok(is_given.then_some(scripts))
}

fn supply_prevouts(
    block: &mut Block,
    scripts: &[Option<Cow<str>>],
    source: PrevoutSource,
) -> Result<(), Cause> {
    let inputs = block.prevouts.scripts().len();
    if scripts.len() != inputs {
        return Err(Cause::Malformed(format!(
            "`prevouts` must hold a script or null for each of the {inputs} inputs of {}",
            block.name()
        )));
    }
    for (input, script) in scripts.iter().enumerate() {
        if let Some(script) = script {
            block.prevouts.supply(input, ScriptBuf::from(unhex("a prevout", script)?), source);
        }
    }
    Ok(())
}

pub(super) fn block_from_hex(hex: &str) -> Result<Block, Cause> {
    if hex.len() > 2 * BLOCK_BYTES + "0x".len() {
        return Err(BLOCK_TOO_LARGE);
    }
    Block::decode(&unhex("the block", hex)?)
}

pub(super) fn unhex(what: &str, hex: &str) -> Result<Vec<u8>, Cause> {
    const_hex::decode(hex).map_err(|error| Cause::Malformed(format!("{what} is not hex: {error}")))
}

fn network_named(name: &str) -> Result<Network, Cause> {
    match &*name.to_ascii_lowercase() {
        "bitcoin" | "mainnet" | "main" => Ok(Network::Bitcoin),
        "testnet" | "testnet3" | "test" => Ok(Network::Testnet),
        "testnet4" => Ok(Network::Testnet4),
        "signet" => Ok(Network::Signet),
        "regtest" => Ok(Network::Regtest),
        _ => Err(Cause::Malformed(format!(
            "the network `{}` is none of bitcoin, testnet, testnet4, signet and regtest",
            crate::secrets::preview(name, 40)
        ))),
    }
}

/// Reads and checks one line of a recording.
pub fn read_line(line: &[u8]) -> Result<Block, Cause> {
    Line::parse(line)?.into_block()
}

/// Writes a block as one line of a recording, newline included.
pub fn write_line(block: &Block, mut out: impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Written {
        version: u64,
        network: Option<String>,
        height: Option<u64>,
        block: String,
        prevouts: Vec<Option<String>>,
        prevouts_source: Stated,
    }
    let hex = |script: &Option<ScriptBuf>| script.as_ref().map(const_hex::encode);
    let line = Written {
        version: VERSION,
        network: block.network.map(|network| network.to_string()),
        height: block.height,
        block: const_hex::encode(encode::serialize(&block.block)),
        prevouts: block.prevouts.scripts().iter().map(hex).collect(),
        prevouts_source: match block.prevouts.source() {
            PrevoutSource::Recorded | PrevoutSource::EarlierOutputs => Stated::Recorded,
            PrevoutSource::Derived => Stated::Derived,
        },
    };
    serde_json::to_writer(&mut out, &line)?;
    out.write_all(b"\n")
}
