//! What a scan watched, so that the user can recognise the wallet, and where each range ended.

use filterlab_chain::bitcoin::Implied;
use filterlab_check::bip158::scan::{RangeEnding, Scanned, WatchedRange};

use super::phrases::script_name;
use crate::document::{Cell, Document, Table};
use crate::words;

/// The most branches that a page lists.
const SHOWN: usize = 16;

/// How many scripts were watched, and the first of them.
pub(super) fn summary(scan: &Scanned) -> String {
    let first = scan.watched.iter().find_map(|range| range.first.as_ref());
    let first = first.or(scan.first_listed.as_ref()).map(script_name).unwrap_or_default();
    match scan.wallet_scripts {
        1 => format!("The wallet is one script, {first}."),
        count => format!(
            "{} of the wallet's scripts (its addresses, as blocks store them) were watched, starting \
             with {first}.",
            words::count(count)
        ),
    }
}

/// What the scan assumed in ending the wallet's branches where it did.
pub(super) fn limits(scan: &Scanned, birthday: Option<u64>) -> Option<String> {
    let start = birthday.unwrap_or(0).max(1);
    let late = match scan.heights.as_ref().is_some_and(|heights| heights.first > start) {
        true => {
            " It cannot see which addresses were used before these blocks, so --derive, the number that \
             it watches from the start, must be large enough to cover them."
        }
        false => "",
    };
    (!scan.watched.is_empty() && scan.gap_limit > 0).then(|| {
        let addresses = words::counted(scan.gap_limit.into(), "unused address");
        format!(
            "A wallet makes its addresses in numbered sequences, called branches. The scan takes one to \
             end after {addresses} in a row (--gap-limit).{late}"
        )
    })
}

/// Adds the table of branches, and their descriptors.
pub(super) fn describe(scan: &Scanned, document: &mut Document) {
    let ranges: Vec<(u64, &WatchedRange)> = (1..).zip(&scan.watched).collect();
    let index = |index: u32| Cell::Id(index.into());
    document.table(
        Table::of("watched", "Branches watched", &ranges)
            .column("branch", "Branch", |&(number, _)| {
                Cell::Id(number).worded(format!("#{number}"))
            })
            .column("first_address", "First address", |(_, range)| {
                range.first.as_ref().map(script_name)
            })
            .column("last_index", "Indexes", |(_, range)| {
                index(range.last_index).worded(format!("0 to {}", range.last_index))
            })
            .column("last_matched", "Last index matched", |(_, range)| {
                range.last_matched.map(index)
            })
            .column("ended", "Why it ends", |(_, range)| {
                Cell::name(range.ended).worded(match range.ended {
                    RangeEnding::Gap => "gap limit",
                    RangeEnding::Undecided => "undecided",
                    RangeEnding::Limit => "too many scripts",
                    RangeEnding::Fixed => "no gap limit",
                })
            })
            .column("implied", "", |(_, range)| Cell::name(range.implied))
            .column("descriptor", "", |(_, range)| &*range.descriptor)
            .showing(SHOWN),
    );
    let line = |&(number, range): &(u64, &WatchedRange)| {
        let why = match range.implied {
            Some(Implied::OtherBranch) => {
                " (added, as the file lacks its change or receiving branch)"
            }
            Some(Implied::Account) => " (added, as the file's descriptor has no wildcard)",
            Some(Implied::NativeChange) => " (added, as LND sends the change of a ypub here)",
            None => "",
        };
        format!("#{number} {}{why}", range.descriptor)
    };
    if !ranges.is_empty() {
        document.verbatim(ranges.iter().take(SHOWN).map(line).collect::<Vec<_>>().join("\n"));
    }
    let listed = scan.first_listed.as_ref().map(|first| {
        let scripts = words::counted(scan.listed_scripts, "script");
        format!(
            "The scan watched {scripts} outside any branch, starting with {}. ",
            script_name(first)
        )
    });
    let passes = (scan.passes > 1).then(|| {
        format!("The input was read {} times, since a branch had to be extended. ", scan.passes)
    });
    let parts: String = [listed, passes].into_iter().flatten().collect();
    document.paragraph(parts + "`bip158 addresses` lists every address.");
}
