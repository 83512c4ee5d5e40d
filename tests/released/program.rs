//! The program under test: this build, or a release whose interface is being added.

use std::env;

use filterlab_testkit::repository;

use crate::support::{Run, filterlab};

const RELEASE: &str = "FILTERLAB_ADD_RELEASE";

pub fn is_new_release() -> bool {
    env::var_os(RELEASE).is_some()
}

/// Runs `words`, split at spaces, and then `more`, in the repository's root. `more` goes before a `--`.
pub fn run(words: &str, more: &[&str]) -> Run {
    let mut command = env::var_os(RELEASE).map_or_else(filterlab, assert_cmd::Command::new);
    let (own, adapter) = words.split_at(words.find(" -- ").unwrap_or(words.len()));
    let arguments = own.split_whitespace().chain(more.iter().copied());
    Run::of(command.current_dir(repository("")).args(arguments.chain(adapter.split_whitespace())))
}
