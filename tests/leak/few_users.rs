//! Every command that opens with a share of simulated users' addresses.

use crate::support::run;

#[test]
fn an_answer_that_rests_on_few_users_says_so_at_once() {
    for command in [
        "compare --trials 2 --universe 100k",
        "leak bip37 --trials 1 --universe 100k",
        "leak bip158 --trials 2",
        "leak logs-bloom --trials 2 --universe 10k",
    ] {
        let page = run(command, &[]).exits(0).stdout;
        let answer = page.split("\n\n").next().unwrap().replace('\n', " ");
        assert!(answer.contains("With so few users"), "{command}: {answer}");
    }
}
