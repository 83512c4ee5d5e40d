//! Commands, flags, their values and environment variables, as `--help` lists them.

use crate::program::run;
use crate::snapshot::{Facts, Snapshot};

/// Values that `--help` does not list as such.
const UNLISTED: [(&str, &str); 6] = [
    ("measure bloom --sweep", "hashes items"),
    ("verify --chain", CHAINS),
    ("saturation --chain", CHAINS),
    ("bip37 build --insert-keys", BOOLEANS),
    ("leak bip37 --insert-keys", BOOLEANS),
    ("leak bip37 --segwit", BOOLEANS),
];
const BOOLEANS: &str = "yes no y n true false t f on off 1 0";
const CHAINS: &str = "ethereum mainnet optimism base arbitrum polygon hyperevm hyperliquid cosmos \
                      cronos evmos 137";

#[test]
fn every_command_flag_and_value_is_still_there() {
    let (mut present, mut commands) = (Snapshot::default(), vec![String::new()]);
    while let Some(command) = commands.pop() {
        let (facts, children) = read_help(&run(&command, &["--help"]).exits(0).stdout);
        commands.extend(children.iter().rev().map(|name| format!("{command} {name}")));
        present.0.push((command.trim().into(), facts));
    }
    Snapshot::guard("commands", &present);
}

#[test]
fn every_unlisted_value_is_still_taken() {
    for (flag, values) in UNLISTED {
        // A value is parsed before the `--help` that follows it, and no work is done.
        let is_taken = |value: &str| run(flag, &[value, "--help"]).code == Some(0);
        assert!(!is_taken("nonsense"), "`{flag}` takes anything");
        let gone: Vec<_> = values.split(' ').filter(|value| !is_taken(value)).collect();
        assert!(gone.is_empty(), "released, and now gone: `{flag}` {gone:?}");
    }
}

/// The facts of one page of help, and the subcommands that it lists.
fn read_help(help: &str) -> (Facts, Vec<String>) {
    let (mut facts, mut commands, mut positions) = (Facts::default(), Vec::new(), 0);
    for (heading, head, text) in entries(help) {
        let words: Vec<_> = head.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let subject = match heading {
            _ if heading.starts_with("Commands") => {
                commands.extend((head != "help").then(|| head.to_owned()));
                facts.add("commands", head);
                head.to_owned()
            }
            _ if head.starts_with('-') => {
                let value = if head.contains('<') { "=" } else { "" };
                let names: Vec<_> = words.iter().filter(|word| word.starts_with('-')).collect();
                names.iter().for_each(|name| facts.add("flags", &format!("{name}{value}")));
                // By its first name, a long flag could not gain a short one.
                names[names.len() - 1].to_string()
            }
            _ if head.starts_with(['<', '[']) => {
                positions += 1;
                let repeats = if head.ends_with("...") { ":many" } else { "" };
                facts.add("arguments", &format!("{positions}{repeats}"));
                format!("argument {positions}")
            }
            _ => continue,
        };
        for label in ["possible values", "env", "alias", "aliases"] {
            let Some((_, rest)) = text.split_once(&format!("[{label}: ")) else { continue };
            let subject = format!("{subject} {}", label.trim_start_matches("possible "));
            let list = rest.split(']').next().unwrap();
            list.split(", ").for_each(|word| facts.add(&subject.replace("aliases", "alias"), word));
        }
        // Values that have help of their own are listed as `- name: help`.
        let described = text.split_once("Possible values:").map_or("", |(_, list)| list);
        for item in described.split(" - ").skip(1) {
            facts.add(&format!("{subject} values"), item.split([':', ' ']).next().unwrap());
        }
    }
    (facts, commands)
}

/// Each entry's heading, its name, and its description on one line.
fn entries(help: &str) -> Vec<(&str, &str, String)> {
    let (mut entries, mut heading) = (Vec::<(_, _, String)>::new(), "");
    for line in help.lines().filter(|line| !line.trim().is_empty()) {
        let text = line.trim();
        match line.len() - line.trim_start().len() {
            0 => heading = text,
            _ if heading.starts_with("Example") || heading.starts_with("Usage") => {}
            1..=6 => {
                let (head, text) = text.split_once("  ").unwrap_or((text, ""));
                entries.push((heading, head, text.into()));
            }
            _ => entries.last_mut().expect("an entry to continue").2 += &format!(" {text}"),
        }
    }
    entries
}

#[test]
fn whatever_leaves_the_help_is_missed() {
    let help = "Commands:\n  build  Build\n\nOptions:\n  \
        -o, --output <FILE>  Where [env: OUT]\n      \
        --format <FORMAT>\n          [possible values: json,\n          csv]\n      \
        --sweep <AXIS>\n          Possible values:\n          - k: Hashes\n          - n: Items\n";
    for (old, new, lost) in [
        ("build", "make", "commands: build"),
        ("-o, ", "    ", "flags: -o="),
        ("--sweep <AXIS>", "--sweep", "flags: --sweep="),
        (" [env: OUT]", "", "--output env: OUT"),
        ("csv", "tsv", "--format values: csv"),
        ("- n: Items", "", "--sweep values: n"),
    ] {
        let (after, _) = read_help(&help.replace(old, new));
        assert_eq!(read_help(help).0.missing_from(&after), [lost]);
    }
}
