//! `--items-file FILE`

use serde_json::{Value, json};

use crate::support::{Run, Scratch, filterlab, json, run};

const CLEAN: &str = "alice\nbob\nZoë Smith\nalice\n=1+1\n";
const BLOOM: &str = "measure bloom -m 256 -k 4 --probes 100 --query alice";

fn bloom_of(content: impl AsRef<[u8]>) -> Value {
    let scratch = Scratch::new();
    let mut result = json(BLOOM, &[&"--items-file", &scratch.write("items.txt", content)]);
    result["item_source"]["file"].take();
    result
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = bloom_of(CLEAN);
    assert_eq!(
        clean["item_source"],
        json!({"kind": "supplied", "file": null, "lines": 5, "distinct": 4, "first": "alice"})
    );
    assert_eq!(clean["queries"][0]["verdict"], "member");
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [
        CLEAN.replace('\n', "\r\n").into_bytes(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace('\n', " \u{a0}\n\n\t").into(),
        CLEAN.replace('\n', "\n\u{feff}").into(),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}\x1a").into(),
        zstd::encode_all(CLEAN.as_bytes(), 1).unwrap(),
        utf16,
    ] {
        assert_eq!(bloom_of(&content), clean, "{}", content.escape_ascii());
    }
}

#[test]
fn every_experiment_takes_the_users_lines() {
    let lines: String = (0..300).map(|line| format!("user {}\n", line % 200)).collect();
    let from_stdin = |experiment: &str| {
        let command = format!("measure {experiment} --items-file - --format json");
        Run::of(filterlab().args(command.split(' ')).write_stdin(&*lines)).exits(0).json()
    };
    for experiment in ["bloom --probes 1k", "bloom --sweep n --probes 1k", "cuckoo --probes 1k"] {
        assert_eq!(from_stdin(experiment)["items"], 200, "{experiment}");
    }
    assert_eq!(from_stdin("deletion")["first_removal"]["item"], "user 0");
    assert_eq!(from_stdin("lsm --lookups 1k")["keys"], 200);
    assert!((from_stdin("hll")["estimate"].as_f64().unwrap() - 200.0).abs() < 8.0);
    let stream = from_stdin("count-min");
    assert_eq!(stream["events"], 300);
    assert_eq!(stream["heaviest"][0], json!({"item": "user 0", "count": 2, "estimate": 2}));
}

#[test]
fn a_listed_item_is_never_offered_as_a_false_positive() {
    let scratch = Scratch::new();
    let file = scratch.write("items.txt", "stranger-1-0\nstranger-1-1\n");
    let result =
        json("measure bloom -m 1 --probes 9 --find-false-positive", &[&"--items-file", &file]);
    assert_eq!(result["search"]["false_positive"], "stranger-1-2");
}

#[test]
fn an_unusable_file_is_refused_by_name() {
    let scratch = Scratch::new();
    run(BLOOM, &[&"--items-file", &scratch.path("none.txt")])
        .refuses(&["none.txt", "no such file"]);
    run(BLOOM, &[&"--items-file", &scratch.write("blank.txt", " \n\n")])
        .refuses(&["blank.txt", "empty"]);
    run(BLOOM, &[&"--items-file", &scratch.write("a.bin", "a\nb\0c")])
        .refuses(&["a.bin, line 2", "not text"]);
    let file = scratch.write("items.txt", CLEAN);
    run(BLOOM, &[&"--items-file", &file, &"-o", &file]).refuses(&["would replace this input"]);
    run(BLOOM, &[&"--items-file", &file, &"-n", &"5"]).refuses(&["--items-file", "-n"]);
}

#[test]
fn a_file_that_may_not_be_a_plain_list_is_read_as_one_with_a_note() {
    let scratch = Scratch::new();
    let read =
        |content: &[u8]| run(BLOOM, &[&"--items-file", &scratch.write("f", content)]).exits(0);
    for (content, note) in [
        (&b"alice\nZo\xeb\nZo\xe9\n"[..], "f, line 2: not UTF-8"),
        ("alice\nZo\u{eb}\nZoe\u{308}\n".as_bytes(), "f, line 3: a combining accent"),
        (b"\"alice\"\n\"bob\"\n\"carol\"\n", "f, line 1: every line has a quote or a separator"),
        (b"\nname;age\nalice;1\nbob;2\n", "f, line 2: every line has a quote or a separator"),
        (b"sep=,\nalice\nbob\n", "f, line 1: this looks like markup"),
        (b"```\nalice\nbob\n```", "f, line 1: this looks like markup"),
    ] {
        let result = read(content);
        assert!(result.stderr.contains(note), "{}", result.stderr);
        assert!(result.prose().contains("3 distinct items"), "{}", result.stdout);
    }
    assert_eq!(read(b"alice\nSmith, Bob\n").stderr, "");
}

#[test]
fn the_users_text_stays_text() {
    let scratch = Scratch::new();
    let file = scratch.write("items.txt", "=1+1\n<b>\x1b[0m\n");
    let output = |format| {
        run(&format!("measure count-min --details {format} --items-file"), &[&file]).stdout
    };
    assert!(output("--format csv --table heaviest").contains("\n'=1+1,1,1\n"));
    assert!(output("--format markdown").contains(r"\<b\>"));
    assert!(output("").contains(r"<b>\u{1b}[0m"));
}
