//! Says what a file holds, when it is not what a command would record.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::scan::{Scanner, ValidPrefix, refusal};
use crate::RecordError;
use crate::chain::LineKind;
use crate::ethereum::Quantity;

/// The blocks of a file or of a command, as a message names them.
#[derive(Clone, Copy)]
struct Contents {
    kind: LineKind,
    count: u64,
    first: u64,
    last: u64,
}

impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, count, first, last } = *self;
        let (noun, chain) = match kind {
            LineKind::Ethereum { chain_id, has_receipts } => (
                if has_receipts { "Ethereum block" } else { "Ethereum header" },
                chain_id.map_or("no stated chain".into(), |id| format!("chain {id}")),
            ),
            LineKind::Bitcoin(network) => ("Bitcoin block", format!("network {network}")),
        };
        match count {
            1 => write!(f, "1 {noun} ({first}) of {chain}"),
            _ => write!(f, "{count} {noun}s ({first} to {last}) of {chain}"),
        }
    }
}

/// A file whose lines were skimmed for their heights, and not checked.
struct Skimmed {
    contents: Contents,
    /// Whether its lines are of the command's kind and at the command's heights, for as long as
    /// both go on.
    follows_plan: bool,
}

impl Scanner<'_> {
    /// Refuses a file, and says how it differs from what the command records. `bytes` are the
    /// file's from its start, and `scan` is what [`Self::scan`] made of them.
    pub(super) fn misfit(&self, path: &Path, bytes: impl Read, scan: &ValidPrefix) -> RecordError {
        let Skimmed { contents: held, follows_plan } = match self.skim(bytes, scan) {
            Ok(Some(skimmed)) => skimmed,
            Ok(None) => {
                return refusal(path, "is not a recording that `record` could have written");
            }
            Err(cause) => return RecordError::file(path)(cause),
        };
        let (count, height) = (scan.plan.count(), |line| scan.plan.get(line).unwrap_or_default());
        let wanted = Contents {
            kind: self.chain.line_kind(),
            count,
            first: height(0),
            last: height(count - 1),
        };
        let (tip, sound) = (self.chain.tip(), &scan.whole);
        let why = if !follows_plan {
            format!("but this command records other blocks: {wanted}")
        } else if held.count > count && held.last > tip {
            let reason = format!(
                "holds {held}, but the node's latest block is {tip}; the node may be behind or on \
                 another chain, and the file is as it was"
            );
            return RecordError::in_the_way(path, reason);
        } else if held.count > count {
            let reason = format!(
                "holds {held}, which go past block {}, where this command ends; `record` never \
                 shortens a file, so choose a later end or another -o, or move it away",
                wanted.last
            );
            return RecordError::in_the_way(path, reason);
        } else if scan.is_whole() {
            format!(
                "but this command records {wanted}, and a finished file grows only if --blocks \
                 runs from a height to a word such as `latest`"
            )
        } else if sound.blocks == 0 {
            "but is damaged from its start".into()
        } else {
            format!("but is damaged after block {}", sound.last)
        };
        refusal(path, &format!("holds {held}, {why}"))
    }

    /// Reads up to the first line that is no block, or one of another kind. `None` if the file
    /// does not open with a block.
    fn skim(&self, bytes: impl Read, scan: &ValidPrefix) -> io::Result<Option<Skimmed>> {
        let (mut file, mut skimmed) = (BufReader::new(bytes), None);
        let mut add = |line: &[u8]| {
            let Some((kind, height)) = identify(line) else { return false };
            let Skimmed { contents, follows_plan } = skimmed.get_or_insert(Skimmed {
                contents: Contents { kind, count: 0, first: height, last: height },
                follows_plan: kind == self.chain.line_kind(),
            });
            if kind != contents.kind {
                return false;
            }
            *follows_plan &= scan.plan.get(contents.count).is_none_or(|planned| planned == height);
            (contents.count, contents.last) = (contents.count + 1, height);
            true
        };
        while !file.fill_buf()?.is_empty() && self.compression.read_unit(&mut file, &mut add)? {}
        Ok(skimmed)
    }
}

/// The kind and the height of the block on a line of either chain's recording.
fn identify(line: &[u8]) -> Option<(LineKind, u64)> {
    #[derive(Deserialize)]
    struct Line<'a> {
        #[serde(borrow)]
        block: &'a RawValue,
        chain_id: Option<u64>,
        receipts: Option<IgnoredAny>,
        network: Option<String>,
        height: Option<u64>,
    }
    #[derive(Deserialize)]
    struct Header {
        number: Quantity,
    }
    let Line { block, chain_id, receipts, network, height } = serde_json::from_slice(line).ok()?;
    if let Some(network) = network {
        return Some((LineKind::Bitcoin(network.parse().ok()?), height?));
    }
    let Header { number: Quantity(height) } = serde_json::from_str(block.get()).ok()?;
    Some((LineKind::Ethereum { chain_id, has_receipts: receipts.is_some() }, height))
}
