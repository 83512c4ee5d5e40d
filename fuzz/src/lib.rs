//! What the fuzz targets share. An error is a good outcome; a panic, a hang or a huge allocation
//! is a finding.

use std::sync::Arc;

use filterlab_chain::{BlockRange, Silent};
use filterlab_check::{bip158, ethereum};
use filterlab_formats::{Input, Source};

/// A folder that holds these files, removed when dropped.
pub fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().expect("a temporary folder");
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content).expect("a writable folder");
    }
    folder
}

pub fn with_source(content: &[u8], read: impl FnOnce(&Source)) {
    let folder = folder(&[("input", content)]);
    read(&Source::open(&folder.path().join("input")).expect("the file just written"));
}

/// Recognises the files, then reads and checks every block in them, and then a range.
pub fn read_blocks(files: &[(&str, &[u8])]) {
    let folder = folder(files);
    let Ok(input) = Input::open([folder.path()], Arc::new(Silent)) else { return };
    let check = |input: &Input| {
        let _ = ethereum::verify::run(input, &Default::default(), &mut ());
        let _ = bip158::build::run(input, None, &mut ());
    };
    check(&input);
    check(&input.within(BlockRange::new(4, 5)));
}

/// Splits the data at each `|||`, so that one input can stand for several pieces.
pub fn pieces(mut data: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while let Some(at) = data.windows(3).position(|window| window == b"|||") {
        pieces.push(&data[..at]);
        data = &data[at + 3..];
    }
    pieces.push(data);
    pieces
}
