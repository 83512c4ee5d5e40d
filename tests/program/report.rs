//! `report`

use std::process::Command;

use filterlab_testkit::{read_text, repository};
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::support::{Scratch, run};

const ETHEREUM: &str = "fixtures/ethereum-mainnet.jsonl.zst";

#[test]
fn the_page_stands_alone_and_a_file_name_stays_text() {
    let scratch = Scratch::new();
    let hostile = scratch
        .write("=<img src=x onerror='a'>&.zst", std::fs::read(repository(ETHEREUM)).unwrap());
    let page =
        run("report --trials 2 --universe 100k --figures", &[&scratch.path("figures"), &hostile])
            .exits(0)
            .stdout;
    assert!(page.contains("=&lt;img") && page.contains("onerror='\\''a'\\''&gt;&amp;.zst"));
    for loads in ["<img", "<script", "<link", "href=", "url("] {
        assert!(!page.contains(loads), "{loads}");
    }
    assert!(page.contains("Filter maps") && page.contains("half the time at about"));
    assert!(!page.contains("bitcoinj"), "built-in blocks were mixed in");

    let data = read_text(&scratch.path("figures/logs-bloom-bits.csv"));
    // The block of median fill, 15000004, has 1,118 bits set.
    assert_eq!(data.lines().count(), 1 + 1_118);
    let version = run("--version", &[]).stdout.trim().replace("filterlab ", "");
    assert!(
        data.starts_with("set_bit,program_version\n") && data.ends_with(&format!(",{version}\n"))
    );
    assert_eq!(crate::support::json("size bloom -n 10 -p 1%", &[])["program_version"], version);
    assert!(
        read_text(&scratch.path("figures/logs-bloom-saturation.svg")).contains("From your files")
    );
}

#[test]
fn a_page_on_many_headers_stays_small() {
    let mut generator = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
    let header = |number: u32| {
        let bloom: Vec<u8> =
            (0..256).map(|_| generator.random::<u8>() & generator.random::<u8>()).collect();
        format!(
            "{{\"block\":{{\"number\":{number},\"logsBloom\":\"0x{}\"}}}}\n",
            hex::encode(bloom)
        )
    };
    let scratch = Scratch::new();
    let headers = scratch.write("headers.jsonl", (0..3_000).map(header).collect::<String>());
    let page = run("report --trials 2 --universe 100k", &[&headers]).exits(0).stdout;
    assert!(page.contains("Median of 15 blocks") && page.len() < 400_000, "{}", page.len());
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_renders_at_desktop_and_phone_widths() {
    let scratch = Scratch::new();
    run("report --trials 2 --universe 100k -o", &[&scratch.path("report.html")]).exits(0);
    let harness = scratch.write("layout.html", include_str!("layout.html"));
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    chromium.args(["--disable-component-update", "--disable-sync", "--disable-quic"]);
    chromium.args([
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--allow-file-access-from-files",
        "--dump-dom",
    ]);
    if Command::new("id").arg("-u").output().unwrap().stdout == b"0\n" {
        chromium.arg("--no-sandbox");
    }
    let profile = format!("--user-data-dir={}", scratch.path("profile").display());
    let output =
        chromium.arg(profile).arg(harness).output().expect("chromium on PATH, or in CHROMIUM");
    let dom = String::from_utf8(output.stdout).unwrap();
    let measured = dom
        .split_once("<output>")
        .and_then(|(_, rest)| rest.split_once("</output>"))
        .expect(&dom)
        .0;
    let widths: Vec<Value> = serde_json::from_str(measured).unwrap();
    assert_eq!(widths.len(), 2);
    for width in widths {
        assert_eq!(
            (&width["charts"], &width["problems"]),
            (&12.into(), &serde_json::json!([])),
            "{width}"
        );
    }
}
