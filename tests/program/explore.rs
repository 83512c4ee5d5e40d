//! `explore`: its server here, and its page in `tests/browser`.

use std::path::Path;
use std::process::Command;

use filterlab_testkit::{Explorer, corpus, repository};

use crate::support::{Scratch, run};

const PROGRAM: &str = env!("CARGO_BIN_EXE_filterlab");
const ETHEREUM: &str = "fixtures/ethereum-mainnet.jsonl.zst";
/// The private key 1.
const WIF: &str = "KwDiBf89QgGbjEhKnhXJuH7LrciVrZi3qYjgd9M7rFU73sVHnoWn";

fn explorer(paths: &[&Path]) -> Explorer {
    Explorer::start(&mut Command::new(PROGRAM), paths)
}

/// An answer, without the markup around each word of its commands.
fn shown(explorer: &Explorer, answer: &str, form: &str) -> String {
    explorer.answer(answer, form).to_string().replace("<span>", "").replace("</span>", "")
}

#[test]
fn it_answers_its_own_page_only_and_serves_no_file() {
    let explorer = explorer(&[&repository(ETHEREUM)]);
    let (own, port) = (&explorer.address, explorer.address.strip_prefix("127.0.0.1:").unwrap());
    for (headers, status) in [
        (format!("Host: {own}\r\nOrigin: http://{own}"), 200),
        (format!("Host: localhost:{port}"), 200),
        (format!("Host: example.test:{port}"), 403),
        (format!("Host: localhost.example.test:{port}"), 403),
        (format!("Host: {own}\r\nOrigin: http://example.test"), 403),
        (format!("Host: {own}\r\nOrigin: http://127.0.0.1:1"), 403),
        (format!("Host: {own}\r\nOrigin: null"), 403),
    ] {
        assert_eq!(explorer.send("GET /", &headers, "").0, status, "{headers}");
        assert_eq!(explorer.send("POST /leave", &headers, "").0, status, "{headers}");
    }
    for path in ["/Cargo.toml", "/../Cargo.toml", "/%2e%2e/Cargo.toml", "/answer/formula/1"] {
        assert_eq!(explorer.send_own(&format!("GET {path}"), "").0, 404, "{path}");
    }
    assert_eq!(explorer.send_own("GET /answer/formula/0", "").0, 405);
    run("explore --no-open --port", &[&port, &ETHEREUM]).refuses(&[port, "--port 0"]);
}

#[test]
fn a_refusal_names_its_field_and_never_repeats_a_secret() {
    let (ethereum_only, explorer) = (explorer(&[&repository(ETHEREUM)]), explorer(&[]));
    let (hex_key, phrase) = ("1f".repeat(32), "abandon+".repeat(11) + "about");
    for (answer, field) in
        [("by-hand/0", "words"), ("block/0", "test"), ("audit/0", "filter"), ("calculator/0", "n")]
    {
        for secret in [WIF, &hex_key, &phrase] {
            let reply = explorer.answer(answer, &format!("{field}={secret}"));
            assert_eq!(
                (&reply["field"], &reply["secret"]),
                (&field.into(), &true.into()),
                "{reply}"
            );
            assert!(!reply.to_string().contains(&secret[..7]), "{reply}");
        }
    }
    for form in [format!("query=key:+'0x{hex_key}'"), format!("m=999&k={WIF}")] {
        assert_eq!(explorer.answer("by-hand/0", &form)["secret"], true, "{form}");
    }
    let quoted_topic = format!("test='0x{}{}',", "00".repeat(12), "1f".repeat(20));
    assert_eq!(explorer.answer("block/0", &quoted_topic)["secret"], false);
    for (answer, form, field, message) in [
        ("formula/0", "n=1e9", "n", "from 10 to 100,000"),
        ("formula/0", "n=10&m=1M", "m", "100 bits per item"),
        ("by-hand/0", &format!("words={}", "a%0A".repeat(41)), "words", "40 words"),
        ("exposure/0", "universe=1e11", "universe", "from the list"),
        ("calculator/0", "structure=cuckoo&buckets=1000&n=10", "buckets", "power of two"),
        ("calculator/1", "n=1e9&build=yes", "build", "32.00 MiB; try `filterlab measure bloom -n"),
        ("calculator/0", "m=1&n=&p=1e-9", "m", "“Size (m)” is too small"),
    ] {
        let reply = explorer.answer(answer, form);
        assert_eq!(reply["field"], field, "{reply}");
        assert!(reply["message"].as_str().unwrap().contains(message), "{reply}");
    }
    let long = explorer.answer("by-hand/0", &format!("query={}", "0".repeat(1 << 20)));
    assert_eq!(long["message"], "the settings are over the limit of 256 KiB");
    let too_few = explorer.answer("calculator/0", "p=");
    assert!(
        too_few["field"].is_null() && !too_few["message"].to_string().contains(" -"),
        "{too_few}"
    );
    assert!(
        ethereum_only.answer("attack/0", "")["message"]
            .to_string()
            .contains("needs Bitcoin blocks")
    );
}

#[test]
fn a_block_is_tested_for_an_address_in_both_roles_and_for_its_own_topics() {
    const TRANSFER: &str = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef";
    let explorer = explorer(&[&repository(ETHEREUM)]);
    let html = |form: &str| shown(&explorer, "block/0", &format!("block=19807080&{form}"));
    let event = html(&format!("test={TRANSFER}"));
    assert!(event.contains("Bits 1443, 481 and 1060 are set, and a log"), "{event}");
    assert!(event.contains(&format!("--event {TRANSFER}")), "{event}");

    let wallet = html("test=0x80a64c6d7f12c47b7c66c5b4e20e72bc1fcd5d9e");
    assert!(wallet.contains("no log here holds it as its contract"), "{wallet}");
    assert!(wallet.contains("a log here does hold it as a topic"), "{wallet}");
    assert!(wallet.contains("--indexed 0x"), "{wallet}");

    let unnoticed = (1..=36).filter(|log| html(&format!("drop={log}")).contains("Unnoticed."));
    let count = format!(">{}</b> could each go unnoticed", unnoticed.count());
    assert!(event.contains(&count), "{count} in {event}");
}

#[test]
fn the_calculator_builds_the_shape_that_it_sized() {
    let explorer = explorer(&[&repository(ETHEREUM)]);
    for (form, expected) in [
        (
            "structure=counting&n=500",
            &["measure bloom -n 500 -m 4793 -k 7", "measure deletion"][..],
        ),
        ("structure=counting&n=1", &["measure bloom -n 1 "]),
        (
            "structure=cuckoo&n=10&p=&buckets=64&f=5",
            &["cuckoo -n 10 --buckets 64 -f 5", "holding 10 items"],
        ),
        (
            "structure=cuckoo&n=10&p=&buckets=4&f=2",
            &["a hash of 2 bits", "4 buckets of four slots"],
        ),
        ("structure=count-min&n=9&epsilon=&width=77", &["--width 77 --depth 5", "5 rows of 77"]),
        ("structure=hll&n=9&error=&precision=7", &["--precision 7", "128 registers"]),
        ("n=5.1M&p=50%25", &["measure bloom -n 5100000 "]),
    ] {
        let reply = shown(&explorer, "calculator/1", &format!("build=yes&{form}"));
        assert!(expected.iter().all(|part| reply.contains(part)), "{reply}");
    }
}

#[test]
fn a_long_input_is_sampled_in_whole_runs_and_the_page_says_so() {
    let header = |number: u32| {
        format!("{{\"block\":{{\"number\":{number},\"logsBloom\":\"0x{}\"}}}}\n", "03".repeat(256))
    };
    let scratch = Scratch::new();
    let explorer =
        explorer(&[&scratch.write("headers.jsonl", (0..1_000).map(header).collect::<String>())]);
    let page = explorer.send_own("GET /logs-bloom", "").1;
    assert!(page.contains("From your files: 512 of 1,000 Ethereum blocks, in evenly spaced runs."));
    for height in 0..1_000 {
        assert_eq!(
            page.contains(&format!(">{height}: header only<")),
            height % 64 < 32,
            "{height}"
        );
    }
    let html = explorer.answer("block/0", "block=991")["html"].to_string();
    assert!(html.contains("512 of 2,048 bits are set"), "{html}");
}

#[test]
#[ignore = "needs Chromium, and the tools that scripts/check-page installs"]
fn every_view_in_a_browser_shows_the_figures_of_its_command() {
    in_a_browser("all.js", &[]);
}

#[test]
#[ignore = "needs the corpus, Chromium, and the tools that scripts/check-page installs"]
fn on_a_long_recording_the_page_answers_the_question_that_was_asked() {
    in_a_browser("questions.js", &[&corpus("ethereum/mainnet-runs-2022-2023.jsonl.zst")]);
}

fn in_a_browser(script: &str, paths: &[&Path]) {
    let explorer = explorer(paths);
    let mut node = Command::new("node");
    node.arg(repository("tests/browser").join(script)).env("FILTERLAB", PROGRAM);
    let output =
        node.env("EXPLORE_URL", format!("http://{}", explorer.address)).output().expect("node");
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
}
