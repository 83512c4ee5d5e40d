//! Filters and headers as block-dn and Esplora serve them, which `downloads/README.md` describes.

use std::path::{Path, PathBuf};

use filterlab_testkit::{read_json, repository};
use serde_json::{Value, json};

use crate::samples::list;
use crate::support::{Run, Scratch, run};

const FILTERS: &str = "block-0000000-0000008.cfilter";
const HEADERS: &str = "block-0000000-0000008.header";
/// The length of the first filter, with the byte that gives it.
const GENESIS_FILTER: usize = 5;

fn file(name: &str) -> PathBuf {
    repository("tests/bitcoin/downloads").join(name)
}

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(file(name)).expect("a sample")
}

fn scan(filters: &Path, headers: &Path) -> Run {
    let paths: [&dyn AsRef<_>; 5] =
        [&file("wallet.txt"), &"--filter-file", &filters, &"--headers", &headers];
    run("bip158 scan --format json --wallet", &paths)
}

#[track_caller]
fn matches(run: Run) -> Value {
    list(&run.exits(0).json()["matches"]).iter().map(|row| row["height"].clone()).collect()
}

#[test]
fn filters_take_their_blocks_from_the_headers() {
    let scratch = Scratch::new();
    for name in [FILTERS, "0", "filters.bin"] {
        assert_eq!(
            matches(scan(&scratch.write(name, bytes(FILTERS)), &file(HEADERS))),
            json!([3, 6])
        );
    }
    // Each of the filters of blocks 1 and 2 takes ten bytes.
    let later = &bytes(FILTERS)[GENESIS_FILTER + 20..];
    let filters = scratch.write("block-0000003-0000008.cfilter", later);
    let headers = scratch.write("block-0000003-0000008.header", &bytes(HEADERS)[3 * 80..]);
    assert_eq!(matches(scan(&filters, &headers)), json!([3, 6]));
    scan(&scratch.write("later.bin", later), &file(HEADERS)).refuses(&["does not name its block"]);
    scan(&file(FILTERS), &headers).refuses(&["does not name its block"]);
}

#[test]
fn a_file_of_filters_that_is_cut_short_is_refused() {
    let scratch = Scratch::new();
    for (kept, cause) in [(GENESIS_FILTER + 10, "number 2"), (GENESIS_FILTER + 14, "cut short")] {
        scan(&scratch.write(FILTERS, &bytes(FILTERS)[..kept]), &file(HEADERS)).refuses(&[cause]);
    }
}

#[test]
fn esploras_pages_are_read_in_any_order_if_none_is_missing() {
    let (scratch, blocks) = (Scratch::new(), read_json(&file("esplora-blocks.json")));
    let filters = scratch.write("block-0000001-0000008.cfilter", &bytes(FILTERS)[GENESIS_FILTER..]);
    let pages = |newer: usize, older: usize| {
        let text = format!("{}{}", json!(list(&blocks)[older..]), json!(list(&blocks)[..newer]));
        scan(&filters, &scratch.write("pages.json", text))
    };
    assert_eq!(matches(pages(8, 8)), json!([3, 6]));
    assert_eq!(matches(pages(5, 3)), json!([3, 6]));
    pages(3, 4).refuses(&["does not follow"]);
}
