//! BIP158 filters as a node or a peer served them: JSON, hex, `cfilter` payloads or block-dn's
//! files.
//!
//! Whether the bytes are a valid filter is not judged here.

use std::io::Read;
use std::str::FromStr;

use bitcoin::consensus::encode::{deserialize, deserialize_partial};
use bitcoin::hashes::Hash;
use bitcoin::p2p::message_filter::CFilter;
use bitcoin::{BlockHash, FilterHeader, VarInt};
use borsh::{BorshDeserialize, BorshSerialize};
use filterlab_bip158::{Filter, Params};
use filterlab_chain::{Cause, Place, ReadError};

use super::block_dn;
use super::format::saved_cli_error;
use super::payload::{self, as_text};
use super::whole::Whole;
use crate::json::{Item, Records};
use crate::secrets::preview;
use crate::{Source, csv, limits};

const COMMAND: &str = "cfilter";
const HEAD_BYTES: u64 = 4 << 10;
const OPENING_BYTES: usize = 32;

/// One filter, with as much as was saved beside it.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(super) struct Listed {
    pub(super) filter: Vec<u8>,
    pub(super) block: Option<[u8; 32]>,
    pub(super) height: Option<u64>,
    pub(super) header: Option<[u8; 32]>,
    /// Whether its file is known to hold the filters of consecutive blocks, oldest first.
    pub(super) is_in_order: bool,
}

type Sink<'a> = &'a mut dyn FnMut(Listed, Place) -> Result<(), ReadError>;

/// Hands over every filter in a file. Returns whether the file is text that stops inside a line,
/// as one does that was cut short. A line that ends in a whole filter shows that it is all there.
pub(super) fn read(source: &Source, sink: Sink) -> Result<bool, ReadError> {
    let whole = |cause| source.error(Place::WholeFile, cause);
    let mut head = Vec::new();
    source.text()?.take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| whole(error.into()))?;
    match head.trim_ascii_start().first() {
        _ if is_binary(&head) && block_dn::holds_filters(source) => {
            let mut each = |filter, height, place| {
                sink(Listed { filter, height, is_in_order: true, ..Listed::default() }, place)
            };
            block_dn::read_filters(source, &mut each).map(|()| false)
        }
        _ if is_binary(&head) => sink(
            Listed::from_bytes(payload::read(source, COMMAND)?).map_err(whole)?,
            Place::WholeFile,
        )
        .map(|()| false),
        Some(b'{' | b'[') => read_json(source, sink).map(|()| false),
        Some(_) => {
            let mut lines = source.lines()?;
            let (mut last_line, mut last_filter) = (Vec::new(), Vec::new());
            let mut keep = |listed: Listed, place| {
                last_filter.clone_from(&listed.filter);
                sink(listed, place)
            };
            let watched = lines.by_ref().inspect(|line| {
                line.iter().for_each(|(_, text)| last_line.clone_from(text));
            });
            read_text(source, watched, &mut keep)?;
            last_line.retain(|byte| !b" \t\"".contains(byte));
            let is_whole = Filter::decode(Params::BASIC, &last_filter).is_ok()
                && last_line
                    .to_ascii_lowercase()
                    .ends_with(const_hex::encode(last_filter).as_bytes());
            Ok(lines.ended_inside_a_line() && !is_whole)
        }
        None => Err(whole(Cause::Empty)),
    }
}

impl Listed {
    /// A filter or a `cfilter` payload.
    pub(super) fn from_hex(hex: &str) -> Result<Self, Cause> {
        payload::from_hex(hex, COMMAND).and_then(Self::from_bytes)
    }

    /// A `cfilter` payload opens with its type, 0, and the only filter that does so is `00`.
    fn from_bytes(bytes: Vec<u8>) -> Result<Self, Cause> {
        let [0, _, ..] = bytes[..] else { return Ok(Self { filter: bytes, ..Self::default() }) };
        match deserialize(&bytes) {
            Ok(CFilter { block_hash, filter, .. }) => {
                Ok(Self { block: Some(block_hash.to_byte_array()), filter, ..Self::default() })
            }
            // So opens a wrong filter whose count is wide and big-endian.
            Err(_) if bytes[1] == 0 => Ok(Self { filter: bytes, ..Self::default() }),
            Err(_) => {
                Err(Cause::Malformed("neither a filter nor a whole `cfilter` payload".into()))
            }
        }
    }

    /// From named values: the keys of an object, or the columns of a row.
    fn from_fields<'a>(fields: impl Iterator<Item = (&'a str, &'a str)>) -> Result<Self, Cause> {
        let (mut listed, mut filter) = (Self::default(), None);
        for (name, value) in fields.filter(|(_, value)| !matches!(value.trim(), "" | "null")) {
            match Field::named(name) {
                Some(Field::Filter) => filter = Some(payload::from_hex(value, COMMAND)?),
                Some(Field::Block) => {
                    listed.block =
                        Some(value_of::<BlockHash>("a block hash", value)?.to_byte_array())
                }
                Some(Field::Height) => {
                    listed.height = Some(value_of::<Whole<_>>("a height", value)?.0)
                }
                Some(Field::Header) => {
                    listed.header =
                        Some(value_of::<FilterHeader>("a filter header", value)?.to_byte_array())
                }
                None => {}
            }
        }
        let filter = filter.ok_or_else(|| Cause::Malformed("there is no `filter` here".into()))?;
        Ok(Self { filter, ..listed })
    }
}

#[derive(PartialEq)]
enum Field {
    Filter,
    Block,
    Height,
    Header,
}

impl Field {
    fn named(name: &str) -> Option<Self> {
        match &*name.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphabetic(), "") {
            "filter" => Some(Self::Filter),
            "hash" | "blockhash" => Some(Self::Block),
            "height" | "blockheight" => Some(Self::Height),
            "header" | "filterheader" => Some(Self::Header),
            _ => None,
        }
    }
}

pub(super) fn value_of<T: FromStr>(what: &str, text: &str) -> Result<T, Cause> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || "\"'".contains(c));
    let digits = text.strip_prefix("0x").filter(|digits| digits.len() == 64).unwrap_or(text);
    digits.parse().map_err(|_| Cause::Malformed(format!("`{}` is not {what}", preview(text, 70))))
}

/// A filter's bytes are all but random, so an opening of plain characters means text.
fn is_binary(head: &[u8]) -> bool {
    let opens_as_text = |length: usize| as_text(&head[..head.len().min(length)]).is_some();
    // The opening may end inside a character.
    !(OPENING_BYTES..OPENING_BYTES + 4).any(opens_as_text)
}

fn read_json(source: &Source, sink: Sink) -> Result<(), ReadError> {
    // `bip158 build` lists its filters under `blocks`.
    for record in Records::listed_under("blocks", source)? {
        let record = record?;
        let item = record.item()?;
        let listed = item.fields().and_then(|fields| fields.get("blocks")?.elements());
        let place = item.error(Cause::Empty).place();
        for item in listed.unwrap_or(vec![item]) {
            sink(from_json(item).map_err(|cause| item.error(cause))?, place)?;
        }
    }
    Ok(())
}

fn from_json(item: Item) -> Result<Listed, Cause> {
    match item.fields() {
        Some(fields) => {
            Listed::from_fields(fields.iter().map(|(key, value)| (&**key, value.text())))
        }
        None => Listed::from_hex(item.text()),
    }
}

fn read_text(
    source: &Source,
    lines: impl Iterator<Item = Result<(u64, Vec<u8>), ReadError>>,
    sink: Sink,
) -> Result<(), ReadError> {
    let mut emit = |place, listed: Result<_, _>| {
        sink(listed.map_err(|cause: Cause| source.error(place, cause))?, place)
    };
    let has_content = |line: &[u8]| {
        !line.trim_ascii_start().starts_with(b"#") && line.iter().any(u8::is_ascii_alphanumeric)
    };
    // A line of no content is emptied, not dropped, so that rows keep their line numbers.
    let mut lines = lines.map(|line| {
        line.map(|(at, text)| (at, if has_content(&text) { text } else { Vec::new() }))
    });
    let (mut opening, mut held) = (Vec::new(), 0);
    for line in lines.by_ref() {
        let (number, line) = line?;
        held += line.len() + size_of::<(u64, String)>();
        if held > limits::RECORD_BYTES {
            return Err(source.error(Place::Line(number), limits::RECORD_TOO_LARGE));
        }
        let delimiter = csv::delimiter_of(&line);
        let headings = (opening.len() < csv::TITLE_LINES).then(|| csv::cells(&line, delimiter));
        if let Some(headings) = headings.filter(is_headings) {
            while let Some((first, text)) = csv::next_rows(&mut lines, source)? {
                for (line, row) in
                    csv::rows(&text, first, delimiter).filter(|(_, row)| !is_headings(row))
                {
                    emit(Place::Line(line), from_row(&headings, &row))?;
                }
            }
            return Ok(());
        }
        opening.extend(
            (!line.is_empty()).then(|| (number, String::from_utf8_lossy(&line).into_owned())),
        );
        // Two whole filters show that none is wrapped, and the rest can stream.
        if opening.len() == 2 && opening.iter().all(|(_, line)| is_whole(from_line(line))) {
            break;
        }
    }
    let joined = opening.iter().map(|(_, line)| &**line).collect::<Vec<_>>().join("\n");
    if let Some(error) = saved_cli_error(&joined) {
        return Err(source.error(Place::WholeFile, Cause::Unsupported(error)));
    }
    if is_wrapped(&opening, &joined) {
        return emit(Place::WholeFile, Listed::from_hex(&joined));
    }
    for line in opening.into_iter().map(|(at, line)| Ok((at, line.into_bytes()))).chain(lines) {
        let (number, line) = line?;
        if !line.is_empty() {
            emit(Place::Line(number), from_line(&String::from_utf8_lossy(&line)))?;
        }
    }
    Ok(())
}

fn is_headings(row: &csv::Row) -> bool {
    row.iter().any(|name| name.len() < 20 && Field::named(name) == Some(Field::Filter))
}

fn from_row(headings: &csv::Row, row: &csv::Row) -> Result<Listed, Cause> {
    if headings.len() != row.len() {
        return Err(Cause::Malformed(
            "the row and the header differ in their number of cells".into(),
        ));
    }
    Listed::from_fields(headings.iter().zip(row))
}

fn first_words(line: &str) -> Vec<&str> {
    let between =
        |c: char| c.is_whitespace() || u8::try_from(c).is_ok_and(|c| csv::DELIMITERS.contains(&c));
    line.split(between).filter(|word| !word.is_empty()).take(4).collect()
}

/// Spaced hex is told from `HEIGHT FILTER` by its groups, of which the first is never the shorter.
fn height_and_filter(line: &str) -> Option<(u64, &str)> {
    let [height, filter] = first_words(line)[..] else { return None };
    let (height, filter) = (height.trim_matches('"'), filter.trim_matches('"'));
    let fits = !filter.starts_with('#') && (filter.len() > height.len() || filter == "00");
    Some((height.parse::<u32>().ok().filter(|_| fits)?.into(), filter))
}

/// `FILTER`, `HEIGHT FILTER`, `HASH FILTER` or `HEIGHT HASH FILTER`.
fn from_line(line: &str) -> Result<Listed, Cause> {
    if let Some((height, filter)) = height_and_filter(line) {
        let listed = Listed::from_hex(filter)?;
        return Ok(Listed { height: Some(height), ..listed });
    }
    let words = first_words(line);
    let is_hash = |word: &str| value_of::<BlockHash>("", word).is_ok();
    let names: &[&str] = match words[..] {
        [hash, _] if is_hash(hash) => &["hash", "filter"],
        [_, hash, _] if is_hash(hash) => &["height", "hash", "filter"],
        _ => return Listed::from_hex(line),
    };
    Listed::from_fields(names.iter().copied().zip(words))
}

/// Whether it has the length that its N calls for.
fn is_whole(listed: Result<Listed, Cause>) -> bool {
    let Ok(Listed { filter, block, .. }) = listed else { return false };
    block.is_some() || fits_its_count(&filter, filter.len() as u64)
}

/// Whether a basic filter that opens so can have this length.
pub(super) fn fits_its_count(opening: &[u8], length: u64) -> bool {
    deserialize_partial(opening).is_ok_and(|(VarInt(n), start)| {
        let bits = length.checked_sub(start as u64).map(|bytes| bytes.saturating_mul(8));
        bits.is_some_and(|bits| {
            (n.saturating_mul(20)..=n.saturating_mul(22).saturating_add(8)).contains(&bits)
        })
    })
}

/// Whether the lines are one filter and not one each.
fn is_wrapped(lines: &[(u64, String)], joined: &str) -> bool {
    if lines.first().is_some_and(|(_, line)| height_and_filter(line).is_some()) {
        return false;
    }
    let Ok(together) = payload::from_hex(joined, COMMAND) else { return false };
    let mut whole = lines.iter().map(|(_, line)| is_whole(from_line(line)));
    match whole.next() {
        Some(true) => !whole.all(|whole| whole) && is_whole(Listed::from_bytes(together)),
        first => first.is_some(),
    }
}
