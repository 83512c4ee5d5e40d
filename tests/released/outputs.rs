//! Exit statuses, JSON keys, table names and CSV headings, for each command line in `interface/`.

use rayon::prelude::*;

use crate::json_shape;
use crate::program::{self, run};
use crate::snapshot::{Facts, Snapshot};
use crate::support::Scratch;

macro_rules! guard {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            guard(stringify!($name));
        }
    )*};
}

guard!(bip158, bip37, compare, ethereum, leak, report, sizing, successors, vectors);

fn guard(name: &str) {
    let observe = |(line, released): (String, Facts)| {
        let facts =
            if line.ends_with("--figures") { figures(&line) } else { result(&line, &released) };
        (line, facts)
    };
    Snapshot::guard(name, &Snapshot(Snapshot::read(name).0.into_par_iter().map(observe).collect()));
}

fn result(line: &str, released: &Facts) -> Facts {
    let mut facts = Facts::default();
    let json_only = line.ends_with("--format json");
    let json = run(line, if json_only { &[] } else { &["--format", "json"] });
    assert!(!json.stdout.is_empty(), "`{line}` gives no result: {}", json.stderr);
    facts.add("exit", &json.code.expect("an exit status").to_string());
    json_shape::describe(&json.json(), &mut facts);
    if !json_only {
        add_headings("csv", &run(line, &["--format", "csv"]).stdout, &mut facts);
        for table in tables(line, released) {
            let csv = run(line, &["--format", "csv", "--table", &table]).stdout;
            add_headings(&format!("csv --table {table}"), &csv, &mut facts);
        }
    }
    facts
}

/// Each table costs a run, so only a new release is asked which ones it has.
fn tables(line: &str, released: &Facts) -> Vec<String> {
    if program::is_new_release() {
        let refusal = run(line, &["--table", "?"]).exits(2).stderr;
        let (_, names) = refusal.split_once("; it has ").expect("a list of tables");
        return names.lines().next().unwrap().split(", ").map(String::from).collect();
    }
    let names = released.subjects().filter_map(|subject| subject.strip_prefix("csv --table "));
    names.map(String::from).collect()
}

/// `report` writes its tables as files.
fn figures(line: &str) -> Facts {
    let (mut facts, scratch) = (Facts::default(), Scratch::new());
    let folder = scratch.path("figures");
    run(line, &[folder.to_str().unwrap()]).exits(0);
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        if name.ends_with(".csv") {
            add_headings(name, &std::fs::read_to_string(&path).unwrap(), &mut facts);
        } else {
            facts.add(name, "written");
        }
    }
    facts
}

fn add_headings(subject: &str, csv: &str, facts: &mut Facts) {
    csv.lines().take(1).flat_map(|line| line.split(',')).for_each(|name| facts.add(subject, name));
}

#[test]
fn a_heading_may_be_added_but_not_dropped() {
    let facts = |csv| {
        let mut facts = Facts::default();
        add_headings("csv", csv, &mut facts);
        facts
    };
    let lost = |csv| facts("n,fp\n1,2\n").missing_from(&facts(csv));
    assert_eq!(lost("n,bits,fp\n"), [""; 0]);
    assert_eq!(lost("n,fp_rate\nfp,2\n"), ["csv: fp"]);
    assert_eq!(lost(""), ["csv: n", "csv: fp"]);
}
