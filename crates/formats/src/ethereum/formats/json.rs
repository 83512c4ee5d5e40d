//! Recordings, JSON-RPC replies and JSON exports.

use std::iter::Peekable;

use super::objects;
use super::scanner::{Scanner, scannable};
use super::{
    Chunk, Chunks, Format, Parsed, Piece, RECEIPTS_WITHOUT_LOGS, Skipped, join, radix_that, rlp,
};
use crate::ethereum::fields::Kind;
use crate::ethereum::merge::tidy;
use crate::ethereum::value::{Problem, Radix};
use crate::json::{FramedRecords, Item, Record};
use crate::probe::{Probe, Recognition};
use crate::recording::{self, Excerpted, Family};
use crate::{Source, limits};
use filterlab_chain::ethereum::{Block, Detail, Receipt, ServedLog};
use filterlab_chain::{BlockRange, Cause, ReadError};

/// Parses one Ethereum line of a recording.
pub fn parse_line(line: &[u8]) -> Result<Block, Cause> {
    recording::family_of(line)?;
    read_line(line, Radix::Decimal).map(|block| *block).map_err(Cause::Malformed)
}

/// Parses the result of `eth_getBlockReceipts`, without its envelope.
pub fn parse_receipts(list: &[u8]) -> Result<Vec<Receipt>, Cause> {
    let mut receipts = Vec::new();
    let read =
        |json: &mut Scanner| json.list(|json| objects::receipt(json, &mut receipts).map(drop));
    let given = scannable(list).and_then(|list| Scanner::whole(list, Radix::Decimal, read));
    if given.map_err(Cause::Malformed)? { Ok(receipts) } else { Err(Cause::NullResult) }
}

/// Parses the result of `eth_getLogs`, without its envelope.
pub fn parse_logs(list: &[u8]) -> Result<Vec<ServedLog>, Cause> {
    let mut logs = Vec::new();
    let read = |json: &mut Scanner| {
        json.list(|json| objects::log(json).map(|log| logs.push(log.served())))
    };
    let given = scannable(list).and_then(|list| Scanner::whole(list, Radix::Decimal, read));
    given.map(|_| logs).map_err(Cause::Malformed)
}

fn read_line(line: &[u8], radix: Radix) -> Result<Box<Block>, Problem> {
    let mut block = Scanner::whole(scannable(line)?, radix, objects::line)?;
    tidy(&mut block).map(|()| block)
}

pub(super) fn recognise(probe: &Probe) -> Recognition<Format> {
    if probe.text.split_whitespace().flat_map(str::chars).eq("[]".chars()) {
        return Recognition::Reads(Format::EmptyList);
    }
    let radix = || radix_that(|radix| probe.items().all(|item| reads(item, radix)));
    if probe.recording().is_some() {
        // A recording may hold lines of both chains; each reader skips the other's.
        return Recognition::Reads(Format::Recording(radix()));
    }
    let json =
        || Format::Json { radix: radix(), opens_with_logs: probe.items().any(opens_with_log) };
    let mut useless_receipts = false;
    for item in probe.items().map(unwrapped) {
        let first = match elements_of(item) {
            Some(elements) if elements.is_empty() => {
                return Recognition::Reads(json());
            }
            Some(elements) => elements[0],
            None => item,
        };
        match kind_of(first) {
            Some(Kind::ReceiptWithoutLogs) => useless_receipts = true,
            Some(_) => return Recognition::Reads(json()),
            None if string_in(first).is_some_and(rlp::is_ethereum) => {
                return Recognition::Reads(json());
            }
            None if string_in(first).is_some_and(is_flattened) => {
                return Recognition::Explains(objects::FLATTENED.into());
            }
            None if wraps_data(first) => return Recognition::Reads(json()),
            None => {}
        }
    }
    if useless_receipts {
        Recognition::Companion(RECEIPTS_WITHOUT_LOGS.into())
    } else {
        Recognition::Foreign
    }
}

/// A list is judged by its first element, as the lists of other things may be long.
fn opens_with_log(item: Item) -> bool {
    let item = unwrapped(item);
    match elements_of(item) {
        Some(elements) => elements.first().copied().is_some_and(opens_with_log),
        None => match kind_of(item) {
            Some(kind) => kind == Kind::Log,
            None => wrapped_in(item).into_iter().any(opens_with_log),
        },
    }
}

fn reads(item: Item, radix: Radix) -> bool {
    match recording::family_of(item.text().as_bytes()) {
        Ok(Some(Family::Ethereum)) => read_line(item.text().as_bytes(), radix).is_ok(),
        Ok(None) => read_item(item, radix, &mut Vec::new()).is_ok(),
        _ => true,
    }
}

pub(super) fn chunks(source: &Source, radix: Radix, recorded: bool) -> Result<Chunks, ReadError> {
    let (mut records, mut count) = (FramedRecords::new(source)?.peekable(), 0);
    Ok(Box::new(std::iter::from_fn(move || {
        Some(records.next()?.and_then(|record| {
            if is_string(&record) && !recorded {
                return strings_from(record, &mut records);
            }
            count += 1;
            Ok(Chunk::new(record.bytes().len(), move || {
                read_record(&record, count, radix, recorded)
            }))
        }))
    })))
}

pub(super) fn indexed_chunks(
    source: &Source,
    wanted: Option<BlockRange>,
) -> Result<Chunks, ReadError> {
    Ok(Box::new(recording::excerpt(source, wanted)?.zip(1..).map(|(next, ordinal)| {
        Ok(match next? {
            Excerpted::Passed { heights, .. } => Chunk::passed(heights),
            Excerpted::Line(line) => Chunk::new(line.record.bytes().len(), move || {
                let pieces = read_record(&line.record, ordinal, Radix::Decimal, true)?;
                let height =
                    if let [Piece::Whole(block)] = &pieces[..] { block.number() } else { None };
                line.confirm(height).map(|()| pieces)
            }),
        })
    })))
}

fn is_string(record: &Record) -> bool {
    record.bytes().starts_with(b"\"")
}

/// The receipts of a bare `debug_getRawReceipts` result arrive one by one, and belong together.
fn strings_from(first: Record, records: &mut Peekable<FramedRecords>) -> Result<Chunk, ReadError> {
    let continues = |record: &Record| {
        let text = str::from_utf8(record.bytes()).unwrap_or_default();
        is_string(record).then(|| rlp::cumulative_gas(text.trim_matches('"')))?
    };
    let (mut gas, mut bytes) = (continues(&first), first.bytes().len());
    let mut run = vec![first];
    while let Some(Ok(next)) = records.next_if(|next| {
        let next_gas = next.as_ref().ok().and_then(continues);
        let same_block = gas.is_some() && next_gas >= gas;
        gas = next_gas;
        same_block
    }) {
        bytes += next.bytes().len();
        if bytes > limits::RECORD_BYTES {
            return Err(next.error(limits::RECORD_TOO_LARGE));
        }
        run.push(next);
    }
    Ok(Chunk::new(bytes, move || {
        let items = run.iter().map(Record::item).collect::<Result<Vec<_>, _>>()?;
        let mut pieces = Vec::new();
        read_raw(&items, &mut pieces).map(|()| pieces)
    }))
}

fn read_record(record: &Record, ordinal: u64, radix: Radix, recorded: bool) -> Parsed {
    match recording::family_of(record.bytes()).map_err(|cause| record.error(cause))? {
        Some(Family::Bitcoin) => return record.validate().map(|()| Vec::new()),
        Some(Family::Ethereum) => {
            let mut block = read_line(record.bytes(), radix).or_else(|problem| {
                // If it is not even JSON, this says so, and on which line.
                record.item()?;
                Err(record.error(Cause::Malformed(problem)))
            })?;
            mark_reply(&mut block, ordinal);
            return Ok(vec![Piece::Whole(block)]);
        }
        None => {}
    }
    let mut pieces = Vec::new();
    match record.item() {
        Ok(item) => {
            read_item(item, radix, &mut pieces)?;
            for piece in pieces.iter_mut().filter(|_| item.text().starts_with('[')) {
                if let Piece::Part(part) = piece {
                    mark_reply(part, ordinal);
                }
            }
        }
        Err(reply) if matches!(reply.cause(), Cause::RpcError(_) | Cause::NullResult) => {
            return Ok(vec![Piece::Skipped(Skipped { why: Some(reply), is_loss: true })]);
        }
        Err(fault) => return Err(fault),
    }
    if recorded && pieces.iter().any(|piece| matches!(piece, Piece::Skipped(_))) {
        return Err(record.error(Cause::Malformed("a recording line has no block".into())));
    }
    Ok(pieces)
}

fn mark_reply(block: &mut Block, ordinal: u64) {
    let lists = block.loose_logs.iter_mut().chain(&mut block.listed_logs);
    lists.flatten().for_each(|log| log.reply = Some(ordinal));
}

/// What an object that is itself no block, receipt or log holds under the names that tools wrap
/// them in: HyperSync's `data`, Foundry's `receipts`, Dune's `rows`.
pub(super) fn wrapped_in(item: Item<'_>) -> Vec<Item<'_>> {
    let fields = item.fields().unwrap_or_default();
    let members = ["data", "result", "rows", "items", "blocks", "receipts", "logs"];
    let members = members.into_iter().filter_map(|name| fields.get(name).copied());
    let all = members.flat_map(|member| member.elements().unwrap_or(vec![member]));
    all.filter(|inner| inner.text().starts_with('{')).collect()
}

fn wraps_data(item: Item) -> bool {
    wrapped_in(item).into_iter().any(|inner| kind_of(inner).is_some() || wraps_data(inner))
}

fn read_item(item: Item, radix: Radix, pieces: &mut Vec<Piece>) -> Result<(), ReadError> {
    let item = unwrapped(item);
    match elements_of(item) {
        Some(elements) if elements.is_empty() => pieces.push(Piece::EmptyList),
        Some(elements) if string_in(elements[0]).is_some() => read_raw(&elements, pieces)?,
        Some(elements) => {
            elements.into_iter().try_for_each(|element| read_item(element, radix, pieces))?;
        }
        None if item.is_null() => skip(item, Cause::NullResult, true, pieces)?,
        None if string_in(item).is_some() => read_raw(&[item], pieces)?,
        None => read_object(item, radix, pieces)?,
    }
    check_density(item, pieces)
}

/// A list's elements. Erigon's `erigon_getLogsByHash` has a list of logs for each transaction, and
/// `null` for one that has none. That gives the logs, as `eth_getLogs` would list them.
pub(super) fn elements_of(item: Item<'_>) -> Option<Vec<Item<'_>>> {
    let elements = item.elements()?;
    let lists = elements.iter().filter(|element| !element.is_null());
    let logs =
        lists.map(|list| list.elements()).collect::<Option<Vec<_>>>().map(|all| all.concat());
    let are_logs =
        |logs: &Vec<Item>| logs.first().is_none_or(|&log| kind_of(log) == Some(Kind::Log));
    Some(logs.filter(are_logs).unwrap_or(elements))
}

fn check_density(item: Item, pieces: &[Piece]) -> Result<(), ReadError> {
    limits::PIECES.check(pieces.len(), item.record_bytes()).map_err(|cause| item.error(cause))
}

/// The list inside the `{"value": [...], "Count": n}` that Windows PowerShell makes of it.
pub(super) fn unwrapped(item: Item<'_>) -> Item<'_> {
    let inside = item.text().strip_prefix('{').unwrap_or_default().trim_ascii_start();
    // Looking at the first key spares every other object a second parse.
    let may_be = inside.starts_with("\"value\"") || inside.starts_with("\"Count\"");
    let fields = may_be.then(|| item.fields()).flatten();
    let wrapper = fields.filter(|fields| fields.len() == 2 && fields.contains_key("Count"));
    wrapper.and_then(|fields| fields.get("value").copied()).unwrap_or(item)
}

/// Whether this is a receipt or a log as PowerShell prints an object.
fn is_flattened(text: &str) -> bool {
    text.starts_with("@{") && text.contains("blockNumber=")
}

fn read_object(item: Item, radix: Radix, pieces: &mut Vec<Piece>) -> Result<(), ReadError> {
    let mut useless =
        |why: &str, is_loss| skip(item, Cause::Unsupported(why.into()), is_loss, pieces);
    let read: fn(&mut Scanner) -> _ = match kind_of(item) {
        Some(Kind::Header) => |json| objects::header(json).map(|header| Some(*header)),
        Some(Kind::Receipt) => receipt_piece,
        Some(Kind::Log) => log_piece,
        Some(Kind::ReceiptWithoutLogs) => return useless(RECEIPTS_WITHOUT_LOGS, false),
        None => match wrapped_in(item) {
            inner if inner.is_empty() => {
                return useless("not a block, a receipt or a log", !is_transaction(item));
            }
            inner => return inner.into_iter().try_for_each(|one| read_item(one, radix, pieces)),
        },
    };
    let piece = Scanner::whole(item.text(), radix, read);
    let piece = piece.map_err(|problem| item.error(Cause::Malformed(problem)))?;
    piece.into_iter().for_each(|piece| join(pieces, Piece::Part(piece.into())));
    Ok(())
}

fn receipt_piece(json: &mut Scanner) -> Result<Option<Block>, Problem> {
    let mut receipts = Vec::with_capacity(1);
    let piece = objects::receipt(json, &mut receipts)?.piece()?;
    Ok(Some(Block { receipts: Some(receipts), ..piece }))
}

/// A row of an export, which may have left fields out.
pub(super) fn log_piece(json: &mut Scanner) -> Result<Option<Block>, Problem> {
    let mut draft = objects::any_log(json)?;
    draft.require(if draft.has_topics { Detail::Whole } else { draft.detail() })?;
    draft.piece()
}

/// Hex strings: headers and blocks, or the receipts of one block.
fn read_raw(items: &[Item], pieces: &mut Vec<Piece>) -> Result<(), ReadError> {
    let mut reader = rlp::Reader::default();
    for &item in items {
        match string_in(item).filter(|text| rlp::is_ethereum(text)) {
            Some(text) => reader.push(text).map_err(|text| item.error(Cause::Malformed(text)))?,
            None => {
                // A batch may also hold a chain id or a height.
                let is_number =
                    string_in(item).is_some_and(|text| text.starts_with("0x") && text.len() <= 66);
                skip(item, Cause::Unsupported(rlp::FOREIGN.into()), !is_number, pieces)?
            }
        }
    }
    pieces.extend(reader.finish());
    Ok(())
}

fn is_transaction(item: Item) -> bool {
    item.fields()
        .is_some_and(|fields| ["from", "nonce"].iter().all(|key| fields.contains_key(*key)))
}

fn skip(item: Item, why: Cause, is_loss: bool, pieces: &mut Vec<Piece>) -> Result<(), ReadError> {
    // Finding an item's line takes a pass over its record.
    pieces.push(Piece::Skipped(Skipped {
        why: (pieces.len() < 100).then(|| item.error(why)),
        is_loss,
    }));
    check_density(item, pieces)
}

fn string_in(item: Item<'_>) -> Option<&str> {
    item.text().strip_prefix('"')?.strip_suffix('"')
}

pub(super) fn kind_of(item: Item) -> Option<Kind> {
    let mut keys = Vec::new();
    let read = |json: &mut Scanner| json.object(|json, key| json.skip().map(|()| keys.push(key)));
    Scanner::whole(item.text(), Radix::Decimal, read).ok()?;
    Kind::of(&keys)
}
