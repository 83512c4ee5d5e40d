//! `conform`'s verdicts, and what it does with a command that misbehaves.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{Run, Scratch, run};

fn shell(words: &str, script: &str) -> Run {
    run(&format!("conform {words} --random-cases 0 -- sh -c"), &[&script])
}

/// An adapter that gives `reply` to the case called `name`, and supports no other.
fn answering(name: &str, reply: &str) -> String {
    format!(r#"exec sed -u -e '/"name":"{name}"/c {reply}' -e 'c {{"unsupported": true}}'"#)
}

#[test]
fn the_exit_status_tells_agreement_from_failure_and_from_no_check() {
    let transfer = |reply| shell("logs-bloom --format json", &answering("transfer topic", reply));
    let agreed = transfer(r#"{"positions": [1443, 481, 1060]}"#).exits(0).json();
    assert_eq!([&agreed["passed"], &agreed["failed"]], [1, 0]);
    assert_eq!(agreed["kinds"][0]["compared"], json!(["positions"]));

    let weak = shell("logs-bloom", &answering("no logs", r#"{"bits_set": 0}"#)).exits(0).prose();
    assert!(weak.contains("do not rule out") && weak.contains("`hashed_as_text`"), "{weak}");

    let with_blank_lines = answering("no logs", r#"{"bits_set": 0}\r\n"#);
    shell("logs-bloom", &with_blank_lines).exits(0);

    let failed = transfer(r#"{"bloom": "00", "positions": [1443, 480, 1060]}"#).exits(1).json();
    let finding = &failed["findings"][0];
    assert_eq!(finding["field"], "positions[1]");
    assert_eq!([&finding["expected"], &finding["actual"]], [481, 480]);

    let misspelt = transfer(r#"{"position": [1443, 481, 1060]}"#).exits(2);
    assert!(misspelt.stderr.contains("nothing was checked"));
    assert_eq!(misspelt.json()["unanswered"], 1);
    assert_eq!(misspelt.json()["ignored_fields"], json!(["position"]));
}

#[test]
fn a_habit_fails_only_under_strict_and_a_limit_always() {
    let like_bitcoinj = answering("coarse", r#"{"core": {"bytes": 59, "hashes": 3}}"#);
    let said = shell("bip37", &like_bitcoinj).exits(0).prose();
    assert!(said.contains("HABIT") && said.contains("divided by elements exactly"), "{said}");
    shell("bip37 --strict", &like_bitcoinj).exits(1);
    shell("bip37", &answering("over the limit", r#"{"core": {"bytes": 36001}}"#)).exits(1);
}

#[test]
fn a_command_that_misbehaves_is_named_with_its_case() {
    for (script, phrases) in [
        ("echo broken >&2; exit 3", &["broken\n", "exit status: 3", "transfer topic"][..]),
        ("read line; echo {}; kill -KILL $$", &["signal: 9", "item: emitter"]),
        ("echo Starting up; cat", &["`Starting up`", "not a JSON object"]),
        ("echo 7; cat", &["`7`", "not a JSON object"]),
        ("cat /dev/zero", &["limit of 16 MiB"]),
        ("yes {}", &["more lines than there were cases"]),
        (r#"echo '{"bits_set": 0}'; cat"#, &["more lines than there were cases"]),
    ] {
        shell("logs-bloom", script).refuses(phrases);
    }
    let flooding = shell("logs-bloom", "head -c 1000000 /dev/zero >&2; echo last words >&2");
    assert!(flooding.refuses(&["64 KiB", "last words"]).stderr.len() < 75_000);
    shell("logs-bloom --timeout 2", "sleep 90 & exit 3").refuses(&["exit status: 3"]);
    run("conform bip37 --", &[&"./no such program"]).refuses(&["cannot start `./no such"]);
    run("conform bip37", &[]).refuses(&["<COMMAND>"]);
}

#[test]
fn a_crash_keeps_what_was_found_before_it_and_is_never_a_pass() {
    let crashing = |words, bit| {
        let script = format!(r#"read case; echo '{{"positions": [1443, {bit}, 1060]}}'; exit 3"#);
        shell(words, &script)
    };
    let failed = crashing("logs-bloom --format json", 480).exits(1);
    assert!(failed.stderr.contains("exit status: 3"));
    assert_eq!(failed.json()["findings"][0]["field"], "positions[1]");
    assert!(failed.json()["stopped"].as_str().unwrap().contains("item: emitter"));
    assert!(crashing("logs-bloom", 481).exits(2).prose().contains("broke off"));
}

#[test]
fn a_case_without_an_answer_is_never_a_pass() {
    let agreeing = answering("transfer topic", r#"{"positions": [1443, 481, 1060]}"#);
    for lost in ["{}", r#"{"error": "out of memory"}"#] {
        let script =
            agreeing.replace("sed -u", &format!(r#"sed -u -e '/"name":"no logs"/c {lost}'"#));
        let result = shell("logs-bloom --format json", &script).exits(2).json();
        assert_eq!([&result["passed"], &result["unanswered"]], [1, 1]);
        assert_eq!(result["incomplete"][0]["kind"], "unanswered");
        shell("logs-bloom --allow-incomplete", &script).exits(0);
    }
}

#[test]
fn the_output_file_is_never_the_adapter() {
    let scratch = Scratch::new();
    let adapter = scratch.write("adapter.sh", "cat");
    run("conform bip37 -o", &[&adapter, &"--", &"sh", &adapter]).refuses(&["would replace"]);
}

fn wait_until(done: impl Fn() -> bool) {
    let started = Instant::now();
    while !done() {
        assert!(started.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Waits for the end of the process whose id is in the file. Nobody may be there to reap it.
fn assert_ends(id_file: &Path) {
    let status = format!("/proc/{}/stat", filterlab_testkit::read_text(id_file).trim());
    wait_until(|| std::fs::read_to_string(&status).ok().is_none_or(|line| line.contains(") Z ")));
}

#[test]
fn neither_a_command_nor_its_children_are_left_running() {
    let scratch = Scratch::new();
    let starting = |name: &str| {
        let file = scratch.path(name);
        (format!("sleep 90 & echo $! > {0}.new; mv {0}.new {0}; ", file.display()), file)
    };

    let (start, id) = starting("hanging");
    shell("logs-bloom --timeout 2", &(start + "wait")).refuses(&["within 2 s", "flush"]);
    assert_ends(&id);

    let (start, id) = starting("lingering");
    shell("logs-bloom", &(start + &answering("no logs", r#"{"bits_set": 0}"#))).exits(0);
    assert_ends(&id);

    let (start, id) = starting("interrupted");
    let mut command = Command::new(env!("CARGO_BIN_EXE_filterlab"));
    command.args(["conform", "logs-bloom", "--", "sh", "-c", &(start + "kill $PPID; wait")]);
    assert_eq!(command.stdout(Stdio::null()).status().unwrap().code(), None);
    assert_ends(&id);
}
