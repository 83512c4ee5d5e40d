//! Each finding in words.

use filterlab_check::ethereum::verify::{
    Check, Finding, ItemNotInBloom, KnownCause, LogId, MissingReceipt,
};

use super::export;
use crate::words::counted;

/// Of the examples that JSON lists, this many are put in words. We chose what fits a few lines.
const NAMED: usize = 5;

pub(in crate::ethereum) fn sentences(finding: &Finding) -> Vec<String> {
    let sentence = match finding {
        Finding::HeaderOnlyBits { bits } => {
            format!("The header has {} that no log sets: logs are missing.", counted(*bits, "bit"))
        }
        Finding::LogsOnlyBits { bits, count, items } => {
            let (bits, count) = (counted(*bits, "bit"), counted(*count, "item"));
            let first = format!("The logs set {bits} that the header lacks, so the header rules out {count} of the logs.");
            return [first].into_iter().chain(items.iter().take(NAMED).map(item_not_in_bloom)).collect();
        }
        Finding::FewerReceipts { receipts, transactions, missing } => format!(
            "Only {receipts} of the block's {transactions} transactions came with a receipt.{}",
            listed(" Missing: ", missing.iter().map(missing_receipt), transactions - receipts)
        ),
        Finding::LogIndexGaps { count, log_indexes } => format!(
            "The log indexes skip {}, which points to missing logs.{}",
            counted(*count, "value"),
            listed(" Skipped: ", log_indexes.iter().map(u64::to_string), *count)
        ),
        Finding::WrongReceiptBlooms { count, transaction_indexes } => format!(
            "In {} the receipt's own bloom is not that of its logs.{}",
            counted(*count, "transaction"),
            listed(" By index: ", transaction_indexes.iter().map(u64::to_string), *count)
        ),
        Finding::GasUsedDiffers { header_gas, receipts_gas } => {
            format!("The receipts account for {receipts_gas} gas, and the header for {header_gas}.")
        }
        Finding::HiddenFromBloom => "The bloom matches and the receipts root does not: a log or \
            receipt that the bloom hides is missing or extra, or data, a status or gas was changed."
            .into(),
        Finding::LogsOutsideReceipts { count, examples: logs } => format!(
            "No receipt holds {} given beside the receipts.{}",
            counted(*count, "log"),
            listed(" See ", logs.iter().map(log), *count)
        ),
        Finding::LogsOnlyInReceipts { count, examples } => format!(
            "The logs given beside the receipts lack {} that the receipts hold.{}",
            counted(*count, "log"),
            listed(" Missing: ", examples.iter().map(log), *count)
        ),
        Finding::LogsOutsideBloom { count, examples } => format!(
            "The header's bloom rules out {} given for this block.{}",
            counted(*count, "log"),
            listed(" See ", examples.iter().map(log), *count)
        ),
        Finding::RepeatedLogs { count, examples } => format!(
            "One reply or export repeats {}, which an indexer would count twice.{}",
            counted(*count, "log"),
            listed(" Repeated: ", examples.iter().map(log), *count)
        ),
        Finding::MisattributedLogs { count, examples } => format!(
            "In {} the transaction hash or index is not that of the receipt, or not one that the block lists.{}",
            counted(*count, "log"),
            listed(" As given: ", examples.iter().map(log), *count)
        ),
        Finding::RemovedLogs { count, examples } => format!(
            "The source marks {} of this very block as removed, and does not give them otherwise.{}",
            counted(*count, "log"),
            listed(" See ", examples.iter().map(log), *count)
        ),
        Finding::WrongValues { count, examples } => {
            let more = count.saturating_sub(examples.len() as u64);
            let more = (more > 0).then(|| format!("This block has {}.", counted(more, "more wrong value")));
            return examples.iter().map(export::wrong_value).chain(more).collect();
        }
        Finding::RowsWithoutLog { count, examples } => format!(
            "For {} the receipts have no log of the event with that index, transaction and address.{}",
            counted(*count, "row"),
            listed(" See ", examples.iter().map(export::row), *count)
        ),
        Finding::UndecodedRows { count, first, obstacle } => format!(
            "The values of {} could not all be compared. The first is {}. {}",
            counted(*count, "row"),
            export::row(first),
            export::obstacle(obstacle)
        ),
        Finding::RenumberedLogs { count } => format!(
            "Warning: in {} the log index is not the one in the receipts, or not the place in the block.",
            counted(*count, "log")
        ),
        Finding::LogIndexesRepeat { count, log_indexes } => format!(
            "Warning: the log indexes repeat, so a block number and a log index do not identify one log.{}",
            listed(" Used more than once: ", log_indexes.iter().map(u64::to_string), *count)
        ),
        Finding::BloomAdmitsFilter => "No log was given for the filter, and the bloom does not rule one out. \
            That is a missing log or a false maybe: the block's receipts would tell."
            .into(),
        Finding::BrokenParentLink { parent_hash, previous_hash } => format!(
            "Broken parent link: its parent is {parent_hash}, and the block before it here is {previous_hash}. \
             The input spans a reorg or mixes chains."
        ),
        Finding::OfAnotherBlock { header_hash } => format!(
            "These receipts or logs name another block hash than the header of this height, {header_hash}."
        ),
        Finding::NamesAnotherBlock => {
            "Receipts or logs given for this block name another hash or number.".into()
        }
        Finding::OtherTransactions { count, transaction_indexes } => format!(
            "In {} the transaction hash or index is not the one that the block has at that place.{}",
            counted(*count, "receipt"),
            listed(" By index: ", transaction_indexes.iter().map(u64::to_string), *count)
        ),
        Finding::NoLogsInRange => "Logs were given for other blocks and none for it, although its bloom shows that it has some."
            .into(),
        Finding::RivalBlocks { hashes } => format!(
            "The input has more than one block of this height, as after a reorg, and their headers, \
             receipts and logs were kept apart.{}",
            listed(
                " Beside this one: ",
                hashes.iter().map(ToString::to_string),
                hashes.len() as u64
            )
        ),
        Finding::HeaderHashDiffers => "The header's fields do not hash to the stated hash: one of \
            them was changed, or this chain hashes other fields."
            .into(),
        Finding::KnownCause(cause) => known_cause(*cause),
        Finding::SetAside { receipts, logs } => format!(
            "The chain's rules leave {} and {} out of the bloom and the root, so nothing vouches for them.",
            counted(*receipts, "system receipt"),
            counted(*logs, "log")
        ),
        Finding::SuggestedChain { chain, waives } => {
            let price = if waives.contains(&Check::ReceiptsRoot) {
                " They do not check the receipts root, and so would also pass a lost or altered \
                 log. Use them only if this is such a chain."
            } else if waives.contains(&Check::HeaderHash) {
                " They do not check the header's hash. For any other chain with a hash of its \
                 own, add --skip-header-hash."
            } else {
                ""
            };
            format!("Nothing would fail under the rules of `--chain {}`.{price}", chain.name)
        }
    };
    vec![sentence]
}

fn known_cause(cause: KnownCause) -> String {
    let fits = match cause {
        KnownCause::AllZeros => "the header's bloom is all zeros, a placeholder",
        KnownCause::AllOnes => "the header's bloom is all ones, a placeholder",
        KnownCause::Reproduced { cause } => &format!(
            "the header has exactly the bloom that results if {}",
            cause.label().description
        ),
        KnownCause::BloomOfNeighbour { number } => {
            &format!("the header has the bloom of its neighbour, block {number}")
        }
        KnownCause::LogsOfNeighbour { number } => {
            &format!("these logs make the bloom of its neighbour, block {number}")
        }
        KnownCause::FailedTransactions => {
            return "Possible cause: old Cronos headers keep the bits of failed transactions, which \
                cannot be told from missing logs."
                .into();
        }
    };
    format!("Known cause: {fits}.")
}

fn item_not_in_bloom(item: &ItemNotInBloom) -> String {
    let role = item.topic.map_or("address".into(), |at| format!("topic {at}"));
    format!("Not in the header: {role} {} of {}.", item.item, log(&item.log))
}

pub(super) fn log(log: &LogId) -> String {
    let name = log.log_index.map_or("a log".into(), |index| format!("log {index}"));
    match (log.transaction_index, log.transaction_hash) {
        (Some(index), Some(hash)) => format!("{name} in transaction {index} ({hash})"),
        (Some(index), None) => format!("{name} in transaction {index}"),
        (None, Some(hash)) => format!("{name} in transaction {hash}"),
        (None, None) => name,
    }
}

fn missing_receipt(missing: &MissingReceipt) -> String {
    let hash = missing.transaction_hash.map(|hash| format!(" ({hash})")).unwrap_or_default();
    format!("transaction {}{hash}", missing.transaction_index)
}

/// A sentence that names the first few of `total`, or nothing if none can be named.
pub(super) fn listed(opening: &str, examples: impl Iterator<Item = String>, total: u64) -> String {
    let named: Vec<String> = examples.take(NAMED).collect();
    match total.saturating_sub(named.len() as u64) {
        _ if named.is_empty() => String::new(),
        0 => format!("{opening}{}.", named.join(", ")),
        more => format!("{opening}{} and {more} more.", named.join(", ")),
    }
}

/// The `kind` that the finding has in JSON.
pub fn kind(finding: &Finding) -> Option<String> {
    Some(serde_json::to_value(finding).ok()?["kind"].as_str()?.into())
}
