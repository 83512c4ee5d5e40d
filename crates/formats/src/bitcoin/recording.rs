//! A Bitcoin line of the recording format, both ways.

use std::borrow::Cow;
use std::io::{self, Write};

use bitcoin::consensus::encode;
use bitcoin::{Network, ScriptBuf};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::whole::Whole;
use crate::json::Record;
use crate::recording::{VERSION, check_version, from_block_on};
use filterlab_chain::bitcoin::{BLOCK_BYTES, BLOCK_TOO_LARGE};
use filterlab_chain::bitcoin::{Block, PrevoutSource};
use filterlab_chain::{Cause, ReadError};
use filterlab_lanes::Backend;
use filterlab_lanes::json::plain_text;

/// A line as read, with its bulk still in hex.
#[derive(Deserialize)]
pub(super) struct Line<'a> {
    version: Option<u64>,
    network: Option<String>,
    height: Option<Whole<u64>>,
    block: Cow<'a, str>,
    prevouts: Option<Box<RawValue>>,
    prevouts_source: Option<Stated>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Stated {
    Recorded,
    Derived,
}

impl<'a> Line<'a> {
    pub(super) fn of_record(record: &'a Record) -> Result<Self, ReadError> {
        Self::around_the_block(record.bytes()).map_or_else(|| record.parse(), Ok)
    }

    /// The block is megabytes of hex, whose end `memchr` finds far sooner than `serde_json` does. So
    /// that is given only the rest of the line. `None` if anything is unusual or wrong.
    fn around_the_block(json: &'a [u8]) -> Option<Self> {
        let inside = from_block_on(json).ok()??.strip_prefix(b"\"")?;
        let (hex, after) = inside.split_at(memchr::memchr2(b'"', b'\\', inside)?);
        let block = plain_text(Backend::selected(), hex).filter(|_| after.starts_with(b"\""))?;
        let rest = [&json[..json.len() - inside.len()], after].concat();
        Some(Self { block: block.into(), ..serde_json::from_slice(&rest).ok()? })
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
        if let Some(list) = self.prevouts {
            supply_prevouts(&mut block, list.get(), source)?;
        }
        Ok(block)
    }
}

fn supply_prevouts(block: &mut Block, list: &str, source: PrevoutSource) -> Result<(), Cause> {
    let inputs = block.prevouts.scripts().len();
    // Counting commas first keeps an endless list from being stored.
    let short_enough = memchr::memchr_iter(b',', list.as_bytes()).count() <= inputs;
    let scripts: Vec<Option<&str>> = short_enough
        .then(|| serde_json::from_str(list).ok())
        .flatten()
        .filter(|scripts: &Vec<_>| scripts.len() == inputs)
        .ok_or_else(|| {
            Cause::Malformed(format!(
                "`prevouts` must hold a script or null for each of the {inputs} inputs of {}",
                block.name()
            ))
        })?;
    for (input, script) in scripts.into_iter().enumerate() {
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
    let line = serde_json::from_slice::<Line>(line);
    line.map_err(|error| Cause::Malformed(error.to_string()))?.into_block()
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(512))]

        #[test]
        fn leaving_the_block_out_changes_nothing(
            before in r#"("height":1,|"a":"é",|"a":\{"block":"ff"\},|"block":"ee",|"\x00":1,)?"#,
            hex in r#"[0-9a-f]{0,6}(\\"|\\u0061|\x00|é|")?[0-9a-f]{0,6}"#,
            after in r#"(,"prevouts":\[\]|,"height":2|,"a":"\n"|,)?"#,
        ) {
            let json = format!(r#"{{{before}"block": "{hex}"{after}}}"#);
            let told = |line: Line| (line.height(), line.block.into_owned(), line.prevouts.is_some());
            let whole = serde_json::from_str(&json).ok().map(told);
            let around = Line::around_the_block(json.as_bytes()).map(told);
            let is_plain = hex.bytes().all(|byte| byte.is_ascii_hexdigit());
            prop_assert_eq!(around, whole.filter(|_| is_plain));
        }
    }
}
