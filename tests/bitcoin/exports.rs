//! The wallets and blocks that `exports/README.md` describes.

use std::path::PathBuf;

use filterlab_testkit::{read_text, repository};

use crate::support::{Run, Scratch, run};

/// A wallet that has used addresses up to index 1,200.
pub const BUSY: &str = "wallet-used-past-the-range";

/// The blocks and the wallet of a folder.
pub fn files(name: &str) -> [PathBuf; 2] {
    let entries = repository("tests/bitcoin/exports").join(name).read_dir().expect("a folder");
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.sort();
    files.try_into().expect("two files")
}

pub fn export(name: &str) -> String {
    read_text(&files(name)[1])
}

pub fn on_blocks_of(name: &str, words: &str, wallet: &str) -> Run {
    let scratch = Scratch::new();
    let (blocks, wallet) = (&files(name)[0], scratch.write("wallet", wallet));
    run(&format!("bip158 {words} --format json"), &[blocks, &"--wallet", &wallet])
}
