//! Choosing blocks.

use crate::rig::*;

#[test]
fn selections_pick_their_heights() {
    let server = faithful(replayed_anvil());
    let cases: [(&str, &[u64]); 15] = [
        ("--blocks 2:4", &[2, 3, 4]),
        ("--blocks 5", &[5]),
        ("--blocks latest", &[6]),
        ("--blocks 4:latest", &[4, 5, 6]),
        ("--blocks 5:", &[5, 6]),
        ("--blocks finalized", &[3]),
        ("--blocks 2:Finalized", &[2, 3]),
        ("--blocks finalized-1:safe", &[2, 3, 4, 5]),
        ("--blocks latest-2", &[4]),
        ("--blocks latest-2:", &[4, 5, 6]),
        ("--blocks latest-1k:latest-5", &[0, 1]),
        ("--last 2", &[5, 6]),
        ("--last 1k --every 4", &[0, 4]),
        ("--blocks 1:6 --every 2", &[1, 3, 5]),
        ("--every 3", &[0, 3, 6]),
    ];
    for (words, heights) in cases {
        for content in ["", "--headers-only --batch-size 2"] {
            let lines = record(&format!("ethereum {words} {content}"), &server).lines();
            let found: Vec<u64> =
                lines.iter().map(|line| quantity(&line["block"]["number"])).collect();
            assert_eq!(found, heights, "{words} {content}");
        }
    }
}

#[test]
fn bad_arguments_are_refused_by_name() {
    let server = faithful(replayed_anvil());
    for (words, phrase) in [
        ("", "--blocks"),
        ("--blocks 5:7", "block 7 is past the node's latest block, 6"),
        ("--blocks 9:latest", "block 9 is past"),
        ("--blocks 4:2", "above the last"),
        ("--blocks 4:finalized", "between 4 and finalized, which is block 3"),
        ("--blocks latest:latest-1", "between 6 and latest-1, which is block 5"),
        ("--blocks latest-7", "before the chain's first block"),
        ("--blocks pending", "`safe`, `finalized` or `latest-N`"),
        ("--blocks latest+1", "`latest-N`"),
        ("--blocks latest-", "--blocks"),
        ("--blocks 1:2 --last 2", "cannot be used with"),
        ("--last 0", "at least 1"),
        ("--every 0", "at least 1"),
        ("--last 1 --concurrency 1M", "from 1 to 64"),
        ("--last 1 --requests-per-second 0", "from 0.001"),
        ("--last 1 --timeout NaN", "from 0.001"),
        ("--last 1 --format csv", "--format"),
    ] {
        record(&format!("ethereum {words}"), &server).refuses(&[phrase]);
    }
}

#[test]
fn a_word_that_a_chain_lacks_is_refused_with_one_that_it_has() {
    let bitcoin = faithful(replayed_knots());
    assert_eq!(record("bitcoin --blocks latest-0", &bitcoin).lines()[0]["height"], 113);
    record("bitcoin --blocks 0:finalized", &bitcoin).refuses(&["no `finalized`", "`latest-5`"]);
    let before_the_merge =
        failing(replayed_anvil(), "eth_getBlockByNumber", -32000, "safe block not found");
    record("ethereum --blocks 0:safe", &faithful(before_the_merge)).refuses(&[
        "no `safe` block",
        "safe block not found",
        "`latest-64`",
    ]);
}
