//! A crash or a broken download can leave a run of zeros in a file. Inside a string, they must not
//! pass for text.

use filterlab_testkit::{read_text, repository};

use crate::support::{Scratch, run};

const REFUSAL: &[&str] = &["holed.jsonl, line 1", "control character"];

fn lines_of(chain: &str) -> Vec<String> {
    let text = read_text(&repository(&format!("fixtures/{chain}-mainnet.jsonl.zst")));
    text.lines().take(2).map(String::from).collect()
}

#[test]
fn zeros_in_a_key_do_not_hide_its_value() {
    for (chain, command, key) in
        [("ethereum", "verify", "logsBloom"), ("bitcoin", "bip158 build", "prevouts")]
    {
        let (scratch, line) = (Scratch::new(), &lines_of(chain)[0]);
        run(command, &[&scratch.write("sound.jsonl", line)]).exits(0);
        let holed = line.replacen(key, &"\0".repeat(key.len()), 1);
        run(command, &[&scratch.write("holed.jsonl", holed)]).refuses(REFUSAL);
    }
}

#[test]
fn zeros_that_join_two_lines_do_not_swallow_a_block() {
    for (chain, command) in [("ethereum", "verify"), ("bitcoin", "bip158 build")] {
        let (scratch, lines) = (Scratch::new(), lines_of(chain));
        // From a string that nothing reads, in the first line, to the same string in the second.
        let (start, end) = (&lines[0][..lines[0].len() - 1], r#""}"#);
        let zeros = "\0".repeat(lines[1].len());
        let holed = format!(r#"{start},"note":"{zeros}{end}"#);
        run(command, &[&scratch.write("holed.jsonl", holed)]).refuses(REFUSAL);
    }
}
