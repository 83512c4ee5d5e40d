//! Tables of headers or of logs, whatever file they come in.

use std::sync::Arc;

use filterlab_chain::ExportColumn;
use filterlab_chain::ethereum::{Block, Detail};

use super::draft::{LogDraft, set_in_header};
use super::export::of_arguments;
use super::headings::{columns_of, keep_those_of_a_log, keys_of};
use super::{Piece, RECEIPTS_WITHOUT_LOGS};
use crate::Rename;
use crate::ethereum::fields::{Key, Kind};
use crate::ethereum::value::{Problem, Value};

/// Headings of those of our own tables that would otherwise pass for headers or logs.
const OF_RESULTS: [&str; 2] = ["receipt_blooms", "missing_from"];

const WITHOUT_LOG_INDEX: &str = "a table of decoded events needs the block number and the log index \
    of each row: name their columns as in --column log_index=HEADING";

/// What a table's headings say of its rows.
#[derive(Clone, Debug)]
pub(super) struct Columns {
    /// `None` for a table of headers.
    logs: Option<Detail>,
    /// The position, key and heading of each column that we read.
    pub(super) read: Vec<(usize, Key, String)>,
    /// What each column holds, if it is a table of logs.
    pub(super) of_export: Arc<[ExportColumn]>,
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
        let all_keys = keys_of(&headings, renames);
        let mut of_a_log = all_keys.clone();
        keep_those_of_a_log(&mut of_a_log);
        let of_export = columns_of(&headings, &of_a_log, renames);
        let keys = Vec::from_iter(all_keys.iter().copied().flatten());
        let Some(kind) = Kind::of(&keys).filter(|_| keys.len() > 1) else {
            let arguments = of_arguments(&of_export).count();
            return match arguments {
                _ if of_a_log.iter().all(Option::is_none) => None,
                0 => None,
                // A table of transactions has a `value` too.
                1 => Some(Err(Advice::Companion(WITHOUT_LOG_INDEX))),
                _ => Some(Err(Advice::Unusable(WITHOUT_LOG_INDEX.into()))),
            };
        };
        let logs = match kind {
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
        let keyed = |at: usize| {
            let is_read =
                |key: &Key| logs.is_none() || of_a_log[at].is_some() || *key == Key::BlockTimestamp;
            Some((at, all_keys[at].filter(is_read)?, headings[at].into()))
        };
        let read: Vec<(usize, Key, String)> = (0..headings.len()).filter_map(keyed).collect();
        let keys = Vec::from_iter(read.iter().map(|(_, key, _)| *key));
        let repeated = (0..keys.len()).find(|&at| keys[..at].contains(&keys[at]));
        Some(match repeated {
            Some(at) => Err(Advice::Unusable(format!(
                "two columns hold {}: remove one, or choose with --column",
                read[at].2
            ))),
            None => Ok(Self { logs, read, of_export: of_export.into() }),
        })
    }

    /// The key and heading of each column that we read.
    pub(super) fn fields(&self) -> impl Iterator<Item = (Key, &str)> {
        self.read.iter().map(|(_, key, heading)| (*key, &**heading))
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
        let Some(detail) = self.logs else { return Ok(Some(Piece::Part(header.into()))) };
        topics.map(|topics| log.set_numbered_topics(topics)).transpose()?;
        log.require(detail)?;
        Ok(log.piece()?.map(Box::new).map(Piece::Part))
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
