//! `conform` on published libraries, and on an implementation with mistakes planted in it.

use filterlab_testkit::nodes::installed;
use filterlab_testkit::{read_text, repository};
use serde_json::Value;

use crate::support::{Run, filterlab};

fn conform(words: &str) -> Run {
    let mut command = filterlab();
    command.env("PYTHONPATH", installed("libraries/python"));
    command.env("NODE_PATH", installed("libraries/node_modules"));
    Run::of(command.arg("conform").args(words.split_whitespace()))
}

fn each(list: &Value) -> &[Value] {
    list.as_array().expect("a list")
}

/// The known mistakes that reproduce the failures, or else the fields that differ.
fn causes(result: &Value) -> Vec<&str> {
    let failures = each(&result["findings"]).iter().filter(|finding| finding["habit"].is_null());
    let causes = failures.flat_map(|finding| match each(&finding["mistakes"]) {
        [] => vec![&finding["field"]],
        mistakes => mistakes.iter().map(|mistake| &mistake["name"]).collect(),
    });
    causes.map(|name| name.as_str().expect("a name")).collect()
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn published_libraries_give_the_results_in_the_manual() {
    let manual = read_text(&repository("docs/conform.md"));
    for (filter, adapter, expected) in [
        ("logs-bloom", "eth_bloom_adapter.py", &[][..]),
        ("logs-bloom", "ethereum-bloom-filters-adapter.js", &[]),
        ("bip37", "python_bitcoinlib_adapter.py", &["refused"]),
        ("bip37", "bloom-filter-adapter.js", &["size_not_clamped"]),
        ("bip158", "btclib_adapter.py", &[]),
        ("bip158", "buidl_adapter.py", &["collisions_dropped"]),
        ("bip158", "golomb-adapter.js", &["zero_always_matches"]),
    ] {
        let runner = if adapter.ends_with(".py") { "python3" } else { "node" };
        let run =
            conform(&format!("{filter} --format json -- {runner} examples/conform/{adapter}"));
        let result = run.exits((!expected.is_empty()).into()).json();
        assert_eq!(causes(&result), expected, "{adapter}");
        assert_eq!(result["unanswered"], 0, "{adapter}");
        let counts =
            ["passed", "failed", "habits", "unsupported"].map(|key| result[key].to_string());
        let row = manual.lines().find(|line| line.starts_with('|') && line.contains(adapter));
        assert!(
            row.unwrap().contains(&format!("| {} |", counts.join(" | "))),
            "{adapter}: {counts:?}"
        );
    }
    let shown = read_text(&repository("examples/conform/eth_bloom_adapter.py"));
    assert!(manual.contains(shown.split_once('\n').unwrap().1));
}

/// Without a mistake the implementation passes, and with each the fixed cases fail and name it.
fn assert_caught(filter: &str, mistakes: &str) {
    let adapter = format!("--format json -- python3 tests/program/planted.py {filter}");
    conform(&format!("{filter} --strict {adapter}")).exits(0);
    for mistake in mistakes.split_whitespace() {
        // BIP37 does not forbid it, and Bitcoin Core does it too.
        let strict = if mistake == "hashes_rounded_to_zero" { "--strict" } else { "" };
        let run = conform(&format!("{filter} {strict} --random-cases 0 {adapter} {mistake}"));
        let result = run.exits(1).json();
        let mut named = each(&result["findings"]).iter().flat_map(|one| each(&one["mistakes"]));
        assert!(named.any(|known| known["name"] == mistake), "{mistake}: {result:#}");
    }
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn mistakes_planted_in_logs_bloom_are_caught() {
    assert_caught(
        "logs-bloom",
        "leading_zeros_stripped hashed_as_text bit_order_reversed byte_order_reversed \
         topic_not_padded or_for_and last_receipt_only",
    );
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn mistakes_planted_in_bip37_are_caught() {
    assert_caught(
        "bip37",
        "seed_not_wrapped seed_signed murmur3_tail no_bytes_match_nothing hashes_rounded_to_zero \
         outpoints_not_added",
    );
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn mistakes_planted_in_bip158_are_caught() {
    assert_caught(
        "bip158",
        "key_byte_order duplicates_kept collisions_dropped modulo_for_product quotient_cut_short \
         count_in_one_byte op_return_kept coinbase_left_out malformed_count_read_as_zero \
         empty_query_matches",
    );
}

#[test]
#[ignore = "needs scripts/install-nodes"]
fn mistakes_planted_in_log_index_are_caught() {
    assert_caught("log-index", "address_padded log_straddles_maps logs_counted_from_block");
}
