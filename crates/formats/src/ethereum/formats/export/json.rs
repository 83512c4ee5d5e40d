//! The keys and arguments of logs that are JSON objects.

use filterlab_chain::{Cause, Place, ReadError};

use super::super::headings::{ARGUMENT_OBJECTS, columns_of, keep_those_of_a_log};
use super::super::json::{elements_of, kind_of, log_piece, unwrapped, wrapped_in};
use super::super::scanner::Scanner;
use super::{Piece, Row, Rows, Stretch, Stretches, of_arguments};
use crate::ethereum::fields::{Key, Kind};
use crate::ethereum::value::{Radix, Value};
use crate::json::{FramedRecords, Item, Record};
use crate::{Source, recording};

/// Looks at no more than `most` records, and as many elements of each list.
pub(super) fn stretches(
    source: &Source,
    radix: Radix,
    most: usize,
) -> Result<Stretches, ReadError> {
    let (records, source) = (FramedRecords::new(source)?, source.clone());
    Ok(Box::new(records.take(most).map(move |record| {
        let (record, source) = (record?, source.clone());
        let bytes = record.bytes().len();
        Ok(Stretch { bytes, parse: Box::new(move || read(&record, radix, most, &source)) })
    })))
}

fn read(
    record: &Record,
    radix: Radix,
    most: usize,
    source: &Source,
) -> Result<Vec<Rows>, ReadError> {
    // What cannot be read is reported by the pass over the blocks.
    let is_recorded = !matches!(recording::family_of(record.bytes()), Ok(None));
    let Some(Ok(item)) = (!is_recorded).then(|| record.item()) else { return Ok(Vec::new()) };
    let (mut logs, mut all) = (Vec::new(), Vec::<Rows>::new());
    find_logs(item, most, &mut logs);
    let lines = record.lines_of(&logs);
    let (mut last_headings, mut keys) = (Vec::new(), Vec::new());
    for (log, line) in logs.into_iter().zip(lines) {
        let (headings, values): (Vec<String>, Vec<Item>) = members_of(log).into_iter().unzip();
        if headings != last_headings {
            let names = Vec::from_iter(headings.iter().map(String::as_str));
            keys = Vec::from_iter(names.iter().map(|name| Key::of(name)));
            keep_those_of_a_log(&mut keys);
            let columns = columns_of(&names, &keys, source.renames()).into();
            all.push(Rows { columns, rows: Vec::new() });
            last_headings = headings;
        }
        let Some(Rows { columns, rows }) = all.last_mut() else { continue };
        let piece = Scanner::whole(log.text(), radix, log_piece);
        let piece = piece.map_err(|problem| log.error(Cause::Malformed(problem)))?;
        let cells = of_arguments(columns).map(|at| text_of(values[at])).collect();
        let fields =
            keys.iter().zip(&last_headings).filter_map(|(key, name)| Some(((*key)?, &**name)));
        rows.extend(Row::of(
            piece.map(Box::new).map(Piece::Part),
            fields,
            Place::Line(line),
            cells,
        ));
    }
    Ok(all)
}

fn find_logs<'a>(item: Item<'a>, most: usize, logs: &mut Vec<Item<'a>>) {
    let item = unwrapped(item);
    let elements = elements_of(item).map(|all| all.into_iter().take(most).collect());
    let inner: Vec<Item> = elements.unwrap_or_else(|| match kind_of(item) {
        None => wrapped_in(item),
        Some(kind) => {
            logs.extend((kind == Kind::Log).then_some(item));
            Vec::new()
        }
    });
    inner.into_iter().for_each(|one| find_logs(one, most, logs));
}

/// With the members of an object of arguments in place of that object, as in `args.from`.
fn members_of(log: Item<'_>) -> Vec<(String, Item<'_>)> {
    let mut all = Vec::new();
    for (name, value) in log.members().unwrap_or_default() {
        match ARGUMENT_OBJECTS.contains(&&*name).then(|| value.members()).flatten() {
            Some(inner) => {
                all.extend(inner.into_iter().map(|(key, one)| (format!("{name}.{key}"), one)))
            }
            None => all.push((name, value)),
        }
    }
    all
}

/// A number keeps every digit that was written.
fn text_of(value: Item) -> String {
    let mut kept = String::new();
    let keep = |value: Value| {
        if let Value::Text(text, _) = value {
            kept = text.into();
        }
        Ok(())
    };
    let read = Scanner::whole(value.text(), Radix::Decimal, |json| json.scalar(keep));
    read.map_or_else(|_| value.text().into(), |()| kept)
}
