//! Runs the manual's commands, and holds the output that it quotes to the program's.
#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::sync::OnceLock;

use filterlab_testkit::nodes::{EthereumNode, Knots};
use filterlab_testkit::{read_text, repository};

use crate::support::{Run, Scratch};

/// The file that sets the variables of every command.
const VARIABLES: &str = "variables.sh";

/// Several pages quote the default comparison, which is slow.
static COMPARISON: OnceLock<String> = OnceLock::new();

/// A folder outside the checkout, with the program on the path.
struct Shell(Scratch);

impl Shell {
    fn new() -> Self {
        let scratch = Scratch::new();
        // An installed program is tested in the same way.
        let program = std::env::var("FILTERLAB_INSTALLED");
        let program = program.as_deref().unwrap_or(env!("CARGO_BIN_EXE_filterlab"));
        symlink(program, scratch.path("filterlab")).expect("a link");
        scratch.write(VARIABLES, "");
        Self(scratch)
    }

    fn with_samples(self) -> Self {
        symlink(repository("tests"), self.0.path("tests")).expect("a link");
        self
    }

    /// Starts the `anvil` that a page asks its reader to, and sets the variable for its address.
    fn start_anvil(&self) -> EthereumNode {
        let node = EthereumNode::anvil();
        self.0.write(VARIABLES, format!("export ETH_RPC_URL={}\n", node.url()));
        node
    }

    /// A command must succeed, unless it ends in `# exits N`.
    fn run(&self, command: &str) -> String {
        let mut shell = assert_cmd::Command::new("sh");
        shell
            .args(["-c", &format!("PATH=$PWD:$PATH; . ./{VARIABLES}; {command}")])
            .current_dir(self.0.path(""));
        let status = command.split_once("# exits ").map_or(Ok(0), |(_, status)| status.parse());
        let run = Run::of(&mut shell);
        assert_eq!(run.code, status.ok(), "{command}: {}", run.stderr);
        run.stdout
    }

    /// Starts the node that a page asks its reader to, and gives the page that node's address.
    fn start_knots(&self, page: &mut String) -> Knots {
        let node = Knots::start();
        node.call("unloadwallet", serde_json::json!(["test"]));
        self.0.write("bitcoin-cli", node.cli_script());
        self.run("chmod +x bitcoin-cli");
        let cookie = node.cookie_file().display().to_string();
        *page = page.replace("http://127.0.0.1:18443", &node.url());
        *page = page.replace("~/.bitcoin/regtest/.cookie", &cookie);
        node
    }

    /// Saves each fenced block that names a file, and runs those marked `console`.
    fn follow(&self, page: &str) {
        let (mut text, mut commands) = (read_text(&repository(page)), 0);
        let _knots = text.contains("$ bitcoin-cli -regtest").then(|| self.start_knots(&mut text));
        let _anvil =
            text.contains("export ETH_RPC_URL=http://127.0.0.1").then(|| self.start_anvil());
        for block in text.split("```").skip(1).step_by(2) {
            let (info, body) = block.split_once('\n').expect("a fence");
            if let Some((_, file)) = info.split_once(' ') {
                self.0.write(file, body);
            }
            if info == "crontab" {
                let command = body.splitn(6, ' ').last().expect("five times and a command");
                assert_eq!(self.run(command), "", "{page}: cron would send a mail");
            }
            let session = format!("\n{body}");
            for step in session.split("\n$ ").skip(1).filter(|_| info == "console") {
                let (command, quoted) = step.split_once('\n').unwrap_or((step, ""));
                let output = match command {
                    "filterlab compare" => COMPARISON.get_or_init(|| self.run(command)).clone(),
                    _ => self.run(command),
                };
                let [quoted, lines] = [quoted, &output].map(|text| Vec::from_iter(text.lines()));
                assert!(quotes(&quoted, &lines), "{page}: `{command}` now prints:\n{output}");
                commands += 1;
            }
        }
        assert!(commands > 0, "{page} has no command");
    }
}

/// A quoted `...` stands for any lines.
fn quotes(quoted: &[&str], output: &[&str]) -> bool {
    match quoted {
        [] => output.is_empty(),
        ["...", rest @ ..] => (0..=output.len()).any(|skipped| quotes(rest, &output[skipped..])),
        [line, rest @ ..] => output.first() == Some(line) && quotes(rest, &output[1..]),
    }
}

#[test]
fn a_quotation_may_skip_lines_but_not_change_or_reorder_them() {
    let output = ["a", "b", "c"];
    assert!(quotes(&["a", "...", "c"], &output) && quotes(&["...", "b", "..."], &output));
    for wrong in [&["a", "b"][..], &["...", "B", "..."], &["...", "c", "...", "a", "..."]] {
        assert!(!quotes(wrong, &output), "{wrong:?}");
    }
}

#[test]
fn the_readmes_offline_jobs_succeed() {
    let (readme, shell) = (read_text(&repository("README.md")), Shell::new().with_samples());
    let rows = readme.lines().filter(|line| line.starts_with('|'));
    let spans = rows.flat_map(|row| row.split('`').skip(1).step_by(2));
    let jobs = spans.filter(|span| span.starts_with("filterlab ") && !span.contains(" URL "));
    assert!(jobs.map(|job| shell.run(job)).filter(|output| !output.is_empty()).count() >= 9);
}

#[test]
fn the_readme_and_the_reference_quote_the_program() {
    for page in [
        "README.md",
        "docs/compare.md",
        "docs/commands.md",
        "docs/json.md",
        "docs/json-sizes.md",
        "docs/whole-chain.md",
        "docs/exit-status.md",
        "docs/ethereum.md",
        "docs/ethereum-chains.md",
        "docs/ethereum-input.md",
        "docs/logs-bloom.md",
        "docs/log-index.md",
        "docs/exports.md",
        "docs/fetches.md",
        "docs/leaks.md",
        "docs/lists.md",
        "docs/bip158.md",
        "docs/bip37.md",
        "docs/restore.md",
        "docs/wallets.md",
    ] {
        Shell::new().with_samples().follow(page);
    }
}

#[test]
fn the_audits_of_real_clients_quote_the_program() {
    Shell::new().with_samples().follow("docs/your-client.md");
}

#[test]
#[ignore = "needs Python and scripts/install-nodes; scripts/check-install runs it on an installed program"]
fn each_walkthrough_works_outside_the_checkout() {
    for page in repository("docs/walkthroughs").read_dir().unwrap() {
        Shell::new().follow(page.unwrap().path().to_str().unwrap());
    }
}

#[test]
fn the_pages_on_sizes_and_rates_quote_the_program() {
    for page in ["docs/sizing.md", "docs/saturation.md", "docs/successors.md"] {
        Shell::new().follow(page);
    }
}

#[test]
fn every_link_has_its_page_and_heading() {
    let pages = ["docs", "docs/walkthroughs"].map(|folder| repository(folder).read_dir().unwrap());
    let pages = pages.into_iter().flatten().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|kind| kind == "md"));
    for page in pages.chain([repository("README.md")]) {
        let text = read_text(&page);
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_anchor = |line: &str| {
                line.starts_with('#')
                    && line.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-")
                        == anchor
            };
            let has_anchor = || anchor.is_empty() || read_text(&target).lines().any(is_anchor);
            assert!(target.exists() && has_anchor(), "{}: {link}", page.display());
        }
    }
}
