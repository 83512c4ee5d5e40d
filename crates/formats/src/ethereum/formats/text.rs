//! What `cast` prints without `--json`: raw headers in hex, which we read, and the rest.

use super::{Chunk, Chunks, Format, rlp};
use crate::Source;
use crate::ethereum::value::digits;
use crate::probe::{Probe, Recognition};
use filterlab_chain::{Cause, Place, ReadError};

pub(super) fn recognise(probe: &Probe) -> Recognition<Format> {
    let first = probe.text.lines().next().unwrap_or_default();
    let has = |name: &str| {
        let starts =
            |line: &str| line.trim_start_matches([' ', '-']).split([' ', ':']).next() == Some(name);
        probe.text.lines().any(starts)
    };
    let printed_by = |command: &str| {
        Recognition::Explains(format!(
            "this is the text that `cast {command}` prints; run `cast {command} --json` instead"
        ))
    };
    if rlp::is_ethereum(first) {
        Recognition::Reads(Format::HexLines)
    } else if first.starts_with("0x") && digits(first).len() == 512 {
        Recognition::Companion(
            "a logsBloom without its block: give the whole block (`cast block --json`), \
             or pass it to `filterlab logs-bloom query --bloom`"
                .into(),
        )
    } else if is_console_output(&probe.text) {
        Recognition::Explains(
            "objects as a JavaScript or Python console prints them, which is not JSON and may \
             leave parts out: save them with JSON.stringify or Web3.to_json"
                .into(),
        )
    } else if has("cumulativeGasUsed") && has("logsBloom") {
        printed_by("receipt")
    } else if has("parentHash") && has("logsBloom") {
        printed_by("block")
    } else if has("logIndex") && has("topics") {
        printed_by("logs")
    } else {
        Recognition::Foreign
    }
}

/// Whether a field of a block, receipt or log stands in braces, and not in JSON's quotes.
fn is_console_output(text: &str) -> bool {
    let printed = |name: &&str| {
        [" {}: ", "{{}: ", "'{}': "].iter().any(|form| text.contains(&form.replacen("{}", name, 1)))
    };
    let opening = text.split(['\n', '\'', ':']).next().unwrap_or_default();
    opening.contains(['{', '[']) && ["logsBloom", "parentHash", "topics"].iter().any(printed)
}

/// A header or a block on each line.
pub(super) fn chunks(source: &Source) -> Result<Chunks, ReadError> {
    let (lines, source) = (source.lines()?, source.clone());
    let filled =
        lines.filter(|line| !matches!(line, Ok((_, text)) if text.trim_ascii().is_empty()));
    Ok(Box::new(filled.map(move |line| {
        let ((number, line), source) = (line?, source.clone());
        Ok(Chunk::new(line.len(), move || {
            let text = String::from_utf8_lossy(&line);
            let text = text.trim_start_matches('\u{feff}');
            let fault = |problem| source.error(Place::Line(number), Cause::Malformed(problem));
            if rlp::cumulative_gas(text).is_some() {
                return Err(fault(
                    "a raw receipt by itself: give a block's as the JSON list that \
                     debug_getRawReceipts returns"
                        .into(),
                ));
            }
            let mut reader = rlp::Reader::default();
            reader.push(text).map_err(fault)?;
            Ok(reader.finish().collect())
        }))
    })))
}
