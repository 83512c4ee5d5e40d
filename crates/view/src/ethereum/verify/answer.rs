//! What a verification opens with, and what it leaves unproved.

use filterlab_check::ethereum::verify::{Fetched, Shortfall, Summary, Verification};

use super::export;
use crate::document::Document;
use crate::words::{self, count, counted};

/// Adds the answer, and then where the blocks came from. Every run that exits with status 1 opens
/// with "Failed".
pub(super) fn add(document: &mut Document, result: &Verification, blocks: u64) {
    let summary = &result.summary;
    let headline = export::contradiction(result)
        .or_else(|| failure(result, blocks))
        .or_else(|| success(result));
    let mut second = vec![source(result, blocks)];
    let headline = match headline {
        Some(headline) => {
            second.extend((summary.failed < blocks).then(|| standings(summary)));
            headline
        }
        None => standings(summary),
    };
    second.extend((summary.numbering_warnings > 0).then(|| {
        let warned = counted(summary.numbering_warnings, "block");
        format!("The numbering of logs drew a warning in {warned}.")
    }));
    let first = Vec::from_iter([headline].into_iter().chain(completeness(result, blocks)));
    document.paragraph(first.join(" ")).paragraph(second.join(" "));
}

/// Why `--strict` fails a run, as a clause.
pub fn shortfall(shortfall: Shortfall) -> &'static str {
    match shortfall {
        Shortfall::UnmadeChecks => "some checks could not be made",
        Shortfall::BlocksInDoubt => "some receipts or logs are missing or mislabelled",
        Shortfall::UncomparedColumn => {
            "a column that was not compared may hold an argument of the event"
        }
    }
}

fn failure(result: &Verification, blocks: u64) -> Option<String> {
    if !result.failed() {
        let reasons = words::listed(result.shortfalls().into_iter().map(shortfall));
        return (!reasons.is_empty()).then(|| format!("Failed under --strict: {reasons}."));
    }
    let (failed, missing) = (result.summary.failed, missing_blocks(&result.summary));
    let differing = result.against.as_ref().map_or(0, |against| against.differing);
    let causes = [
        (failed > 0).then(|| {
            format!("something is wrong in {} of {}", count(failed), counted(blocks, "block"))
        }),
        (missing > 0)
            .then(|| format!("the input lacks {} of the range", counted(missing, "block"))),
        (differing > 0)
            .then(|| format!("the two sources differ in {}", counted(differing, "block"))),
    ];
    Some(format!("Failed: {}.", words::listed(causes.into_iter().flatten())))
}

/// The answer of a run without a fault, if it was asked more than to check its blocks.
fn success(result: &Verification) -> Option<String> {
    if result.filter_misses_export() {
        return Some("Not proved: --address and --event select none of the export's logs.".into());
    }
    let agreement = result.against.as_ref().map(|against| {
        let compared = counted(against.compared, "block");
        format!("The two sources give the same logs in the {compared} compared.")
    });
    let sentences = Vec::from_iter(export::confirmation(result).into_iter().chain(agreement));
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// `None` where the filter selects nothing, so that complete logs would mean nothing.
fn completeness(result: &Verification, blocks: u64) -> Option<String> {
    let proved = result.summary.logs_proved;
    let share = format!("{} of {}", count(proved), counted(blocks, "block"));
    match proved {
        _ if result.filter_misses_export() => None,
        0 => Some("No block's logs are proved complete.".into()),
        _ if result.filtered => Some(format!("The selected logs of {share} are proved complete.")),
        _ => Some(format!("The logs of {share} are proved complete.")),
    }
}

fn source(result: &Verification, blocks: u64) -> String {
    let blocks = counted(blocks, "Ethereum block");
    let Some(Fetched { heights, .. }) = &result.fetched else {
        return words::origin(result.origin, &blocks);
    };
    let spared = match result.filtered && !result.checked_everything() {
        true => " Receipts were not fetched where the bloom rules out the selected logs.",
        false => "",
    };
    format!("From the node: {blocks}, {} to {}.{spared}", heights.first(), heights.last())
}

/// How many blocks have each standing.
fn standings(summary: &Summary) -> String {
    let all = [
        (summary.failed, "failed a check"),
        (summary.in_doubt, "failed no check but may have receipts or logs missing or mislabelled"),
        (summary.fully_checked, "passed every check"),
        (summary.partly_checked, "passed the checks that could be made"),
        (summary.unchecked, "could not be checked at all"),
    ];
    let some = all.into_iter().filter(|&(blocks, _)| blocks > 0);
    words::listed(some.map(|(blocks, what)| format!("{} {what}", counted(blocks, "block")))) + "."
}

fn missing_blocks(summary: &Summary) -> u64 {
    summary.missing_blocks.iter().map(|gap| gap.last() - gap.first() + 1).sum()
}

/// Each point completes "This run does not prove:".
pub(super) fn unproved(result: &Verification, blocks: u64) -> Vec<String> {
    let (summary, fetched) = (&result.summary, result.fetched.as_ref());
    let in_blocks = |count| counted(count, "block");
    let logs = if result.filtered { "the selected logs" } else { "the logs" };
    let (missing, rest) = (missing_blocks(summary), blocks - summary.logs_proved);
    let has_rows_outside = fetched.is_some_and(|fetched| fetched.has_rows_outside)
        || result.export.as_ref().is_some_and(|export| export.outside_range > 0);
    let points = [
        result.export.as_ref().and_then(export::uncompared),
        has_rows_outside.then(|| "anything about the export's rows outside --blocks".into()),
        fetched.filter(|fetched| fetched.from_export).map(|_| {
            "that no rows are missing before the export's first block or after its last (give --blocks)"
                .into()
        }),
        (rest > 0).then(|| format!("that {logs} of {} are complete", in_blocks(rest))),
        result
            .filter_misses_export()
            .then(|| "anything about the export, as none of its logs is selected".into()),
        (summary.proved_but_for_system_logs > 0)
            .then(|| "anything about system logs, which this chain leaves out of its roots".into()),
        (missing > 0).then(|| {
            let missing = in_blocks(missing);
            format!("anything about the {missing} missing from the range (see `--table gaps`)")
        }),
        (missing == 0 && summary.heights_skipped > 0).then(|| {
            let skipped = in_blocks(summary.heights_skipped);
            format!("anything about the {skipped} between these that the input lacks")
        }),
        (summary.proved_to_unchecked_header > 0).then(|| {
            let blocks = counted(summary.proved_to_unchecked_header, "proved block");
            format!("that the header is unaltered in {blocks}, where its hash went unchecked")
        }),
        (summary.proved_without_export > 0 && !result.filtered).then(|| {
            match summary.with_exported_logs {
                0 => "that the node's eth_getLogs returns these logs (`verify-provider` asks it)".into(),
                _ => format!(
                    "that the export holds the logs of {} that it does not reach",
                    in_blocks(summary.proved_without_export)
                ),
            }
        }),
        Some("that these blocks are on the canonical chain, the one that the network agreed on".into()),
    ];
    points.into_iter().flatten().collect()
}
