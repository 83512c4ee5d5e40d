//! What a scan watched, so that the user can recognise the wallet, and where each range ended.

use filterlab_chain::bitcoin::Implied;
use filterlab_check::bip158::scan::{Scanned, WatchedRange};

use super::phrases::script_name;
use crate::document::{Cell, Document, Table};
use crate::words;

const SHOWN: usize = 16;

pub(super) fn describe(scan: &Scanned, birthday: Option<u64>, document: &mut Document) {
    let ranges: Vec<(u64, &WatchedRange)> = (1..).zip(&scan.watched).collect();
    let index = |index: u32| Cell::Id(index.into());
    document.table(
        Table::of("watched", "Watched", &ranges)
            .column("branch", "Branch", |&(number, _)| {
                Cell::Id(number).worded(format!("#{number}"))
            })
            .column("first_address", "First address", |(_, range)| {
                range.first.as_ref().map(script_name)
            })
            .column("last_index", "Indexes", |(_, range)| {
                index(range.last_index).worded(format!("0 to {}", range.last_index))
            })
            .column("last_matched", "Last match", |(_, range)| range.last_matched.map(index))
            .column("ended", "Ended", |(_, range)| Cell::name(range.ended))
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
        format!("Watched outside any range: {scripts}, starting with {}. ", script_name(first))
    });
    let gap = (!ranges.is_empty() && scan.gap_limit > 0).then(|| {
        let addresses = words::counted(scan.gap_limit.into(), "address");
        let passes = words::counted(scan.passes, "pass");
        let start = birthday.unwrap_or(0).max(1);
        let late = match scan.heights.as_ref().is_some_and(|heights| heights.first > start) {
            true => " Use before these blocks is not seen, so --derive must cover it.",
            false => "",
        };
        format!("A range ends at a gap of {addresses} or more (--gap-limit), which took {passes}.{late} ")
    });
    let parts: String = [listed, gap].into_iter().flatten().collect();
    document.paragraph(parts + "`bip158 addresses` lists every address.");
}
