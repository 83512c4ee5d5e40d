//! Tables of headers or of logs, whatever file they come in.

use filterlab_chain::ethereum::{Block, Detail};

use super::draft::{LogDraft, set_in_header};
use super::{Piece, RECEIPTS_WITHOUT_LOGS};
use crate::Rename;
use crate::ethereum::fields::{Key, Kind};
use crate::ethereum::value::{Problem, Value};

/// Headings of those of our own tables that would otherwise pass for headers or logs.
const OF_RESULTS: [&str; 2] = ["receipt_blooms", "missing_from"];

/// Reads `ours=theirs`.
pub fn parse_rename(text: &str) -> Result<Rename, String> {
    let (ours, theirs) =
        text.split_once('=').ok_or("write it as ours=theirs, such as address=token")?;
    Key::of(ours.trim()).ok_or(format!(
        "`{ours}` is no field that filterlab reads; ours comes first, such as block_number, \
             log_index, transaction_hash, address, topic0 or data"
    ))?;
    Ok(Rename {
        field: ours.trim().into(),
        heading: theirs.trim().into(),
        is_found: Default::default(),
    })
}

/// A renamed field is read from its column alone, in the tables that have that column.
fn keys_of(headings: &[&str], renames: &[Rename]) -> Vec<Option<Key>> {
    let names = |rename: &Rename, heading: &str| heading.eq_ignore_ascii_case(&rename.heading);
    let applies =
        |one: &&Rename| one.heading.is_empty() || headings.iter().any(|name| names(one, name));
    let renames: Vec<&Rename> = renames.iter().filter(applies).collect();
    renames.iter().for_each(|rename| _ = rename.is_found.set(()));
    let key = |heading: &&str| {
        let own =
            Key::of(heading).map(|key| if key == Key::Block { Key::BlockNumber } else { key });
        let renamed = renames.iter().find(|rename| !heading.is_empty() && names(rename, heading));
        let is_free = |own: &Key| renames.iter().all(|one| Key::of(&one.field) != Some(*own));
        renamed.and_then(|rename| Key::of(&rename.field)).or(own.filter(is_free))
    };
    headings.iter().map(key).collect()
}

/// What a table's headings say of its rows.
#[derive(Clone, Debug)]
pub(super) struct Columns {
    /// `None` for a table of headers.
    logs: Option<Detail>,
    /// The position, key and heading of each column that we read.
    pub(super) read: Vec<(usize, Key, String)>,
}

/// Why a table is not read, and what to supply instead.
#[derive(Debug)]
pub(super) enum Advice {
    /// It holds logs or blocks.
    Unusable(String),
    /// It holds neither, and tools write it beside them.
    Companion(&'static str),
}

impl<Format> From<Advice> for crate::probe::Recognition<Format> {
    fn from(advice: Advice) -> Self {
        match advice {
            Advice::Unusable(text) => Self::Explains(text),
            Advice::Companion(text) => Self::Companion(text.into()),
        }
    }
}

impl Columns {
    /// `None` for a table of something else, and advice for one that we cannot use.
    pub(super) fn of<'a>(
        headings: impl Iterator<Item = &'a str>,
        renames: &[Rename],
    ) -> Option<Result<Self, Advice>> {
        let headings: Vec<&str> = headings.map(str::trim).collect();
        if headings.iter().any(|heading| OF_RESULTS.contains(heading)) {
            let advice = "a table that filterlab wrote, which holds results and not blocks";
            return Some(Err(Advice::Companion(advice)));
        }
        let keyed = |(at, key): (usize, Option<Key>)| Some((at, key?, headings[at].into()));
        let read: Vec<(usize, Key, String)> =
            keys_of(&headings, renames).into_iter().enumerate().filter_map(keyed).collect();
        let keys: Vec<Key> = read.iter().map(|(_, key, _)| *key).collect();
        let logs = match Kind::of(&keys).filter(|_| keys.len() > 1)? {
            Kind::Log => match detail_of(&keys) {
                Ok(detail) => Some(detail),
                Err(advice) => return Some(Err(Advice::Unusable(advice))),
            },
            Kind::Header => None,
            Kind::Receipt => {
                return Some(Err(Advice::Companion("a table of receipts: give them as JSON")));
            }
            Kind::ReceiptWithoutLogs => return Some(Err(Advice::Companion(RECEIPTS_WITHOUT_LOGS))),
        };
        let repeated = (0..keys.len()).find(|&at| keys[..at].contains(&keys[at]));
        Some(match repeated {
            Some(at) => Err(Advice::Unusable(format!(
                "two columns hold {}: remove one, or choose with --column",
                read[at].2
            ))),
            None => Ok(Self { logs, read }),
        })
    }

    pub(super) fn are_of_logs(&self) -> bool {
        self.logs.is_some()
    }

    /// Reads one row, given the value in each column that we read.
    pub(super) fn piece<'a>(
        &self,
        values: impl Iterator<Item = Option<Value<'a>>>,
    ) -> Result<Option<Piece>, Problem> {
        let (mut header, mut log, mut topics) = (Block::default(), LogDraft::default(), None);
        for ((_, key, heading), value) in self.read.iter().zip(values) {
            let set = match (*key, value) {
                (Key::Topic(at), value) if self.are_of_logs() => {
                    let topic = value.map_or(Ok(None), |value| value.unless_blank(Value::array));
                    topic.map(|topic| topics.get_or_insert([None; 4])[at] = topic)
                }
                (_, None) => Ok(()),
                (key, Some(value)) if self.are_of_logs() => log.set(key, value),
                (key, Some(value)) => set_in_header(&mut header, key, value),
            };
            set.map_err(|problem| format!("{heading}: {problem}"))?;
        }
        let Some(detail) = self.logs else { return Ok(Some(Piece::Part(header))) };
        topics.map(|topics| log.set_numbered_topics(topics)).transpose()?;
        log.require(detail)?;
        Ok(log.piece()?.map(Piece::Part))
    }
}

fn detail_of(keys: &[Key]) -> Result<Detail, String> {
    let has = |key| keys.contains(&key);
    let topics = (0..4).take_while(|&at| has(Key::Topic(at))).count() as u8;
    let has_topics = has(Key::Topics) || topics > 0;
    let lacks = |field: &str| {
        Err(format!(
            "a table of logs without {field}: name its column with --column {field}=HEADING"
        ))
    };
    match has(Key::Address) || has(Key::ContractAddress) {
        _ if (usize::from(topics)..4).any(|at| has(Key::Topic(at))) => {
            lacks(&format!("topic{topics}"))
        }
        false if has_topics => lacks("address"),
        false => Ok(Detail::Key),
        true if has(Key::Topics) || topics == 4 => Ok(Detail::Whole),
        true => Ok(Detail::Topics(topics)),
    }
}
