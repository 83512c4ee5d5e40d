//! A declaration or an ABI, a decoded table, and the receipts beside it.
#![no_main]

use std::sync::Arc;

use filterlab_chain::Silent;
use filterlab_check::ethereum::verify::{self, Decoding, Settings};
use filterlab_formats::ethereum::parse_renames;
use filterlab_formats::{ExportIndex, Input};
use filterlab_typed::items::NamedEvent;

fn check(event: &[u8], table: &[u8], receipts: &[u8]) -> Option<()> {
    let text = str::from_utf8(event).ok()?;
    let event = NamedEvent::parse(text).or_else(|_| NamedEvent::in_abi(text, None));
    let event = event.ok()?.declaration?;
    let names = Vec::from_iter(event.inputs.iter().map(|input| input.name.clone()));
    let folder = filterlab_fuzz::folder(&[("table", table), ("receipts", receipts)]);
    let renames = parse_renames(&[], &names).ok()?;
    let input = Input::open_renamed([folder.path()], &renames, Arc::new(Silent)).ok()?;
    let mut exports = ExportIndex::with_heights();
    input.add_exports_to(&mut exports).ok()?;
    let decoding = Some(Decoding::new(&[event], Arc::new(exports)).ok()?);
    verify::run(&input, &Settings { decoding, ..Settings::default() }, &mut ()).ok().map(drop)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let [event, table, receipts] = filterlab_fuzz::pieces(data)[..] {
        check(event, table, receipts);
    }
});
