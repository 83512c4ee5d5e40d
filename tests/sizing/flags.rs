//! Numbers as people type them, and requests past the limits.

use crate::support::{json, run};

#[test]
fn every_spelling_gives_the_same_size() {
    for items in ["1000000", "1e6", "1_000_000", "1,000,000", "1M"] {
        for rate in ["1%", "0.01", "1e-2"] {
            assert_eq!(json(&format!("size bloom -n {items} -p {rate}"), &[])["bits"], 9_585_059);
        }
    }
    assert_eq!(json("size bloom -n 1k -m 64KiB", &[])["bits"], 524_288);
}

#[test]
fn a_bad_number_is_refused_by_its_flag() {
    let counts = ["0", "-5", "-1M", "NaN", "1,5"];
    let rates = ["0", "-0.1", "-1%", "NaN", "1", "150%", "0,01"];
    let cases: [(&str, &[&str], &[&str]); 11] = [
        ("size bloom", &["-n", "-m", "-k", "--key-bytes"], &["-p"]),
        ("size counting", &["-m"], &[]),
        ("size cuckoo", &["-n"], &["-p"]),
        ("size count-min", &["-n"], &["--epsilon", "--delta"]),
        ("size hll", &["-n"], &["--error"]),
        ("measure bloom", &["-n", "-m", "-k", "--probes", "--filters"], &["-p"]),
        ("measure deletion", &["--remove"], &["-p"]),
        ("measure cuckoo", &["--probes"], &["-p"]),
        ("measure count-min", &["--events", "--skew"], &["--epsilon", "--delta"]),
        ("measure hll", &["--sketches"], &["--error"]),
        ("measure lsm", &["--tables", "--bits-per-item", "-k", "--lookups"], &[]),
    ];
    for (command, count_flags, rate_flags) in cases {
        for (flags, values) in [(count_flags, &counts[..]), (rate_flags, &rates[..])] {
            for (flag, value) in flags.iter().flat_map(|f| values.iter().map(move |v| (f, v))) {
                let message = format!("'{value}' for '{flag} ");
                run(&format!("{command} {flag} {value}"), &[]).refuses(&[&message]);
            }
        }
    }
}

#[test]
fn bits_and_bytes_are_never_guessed() {
    run("size bloom -n 1k -m 64Kb", &[]).refuses(&["'-m ", "64Kbit or 64KB"]);
    run("size bloom -n 1B -m 10B", &[]).refuses(&["'-m ", "10bytes, or 10G"]);
}

#[test]
fn a_size_that_cannot_be_counted_names_its_flags() {
    run("size bloom -n 1e19 -p 1%", &[]).refuses(&["-n, -p", "2^64"]);
    run("size cuckoo -n 1 -p 1e-30", &[]).refuses(&["-p", "64-bit fingerprints"]);
    run("size count-min --epsilon 1e-30 --delta 1%", &[]).refuses(&["--epsilon", "2^64"]);
    run("size hll --error 1e-9", &[]).refuses(&["--error", "2^32 registers"]);
}

#[test]
fn a_structure_over_the_memory_limit_is_refused() {
    for (command, flag) in [
        ("bloom -n 1e12", "-n"),
        ("bloom -m 2GiB", "-m"),
        ("bloom -m 512MiB --sweep k", "-m"),
        ("deletion -n 500M", "-n"),
        ("cuckoo -n 1e12", "-n"),
        ("count-min --epsilon 1e-9", "--epsilon"),
        ("hll --error 0.002%", "--error"),
    ] {
        run(&format!("measure {command}"), &[]).refuses(&[flag, "limit of 1024 MiB"]);
    }
}

#[test]
fn work_over_a_limit_is_refused() {
    for (command, flag) in [
        ("bloom -n 1e12 -m 64", "-n"),
        ("bloom -k 1e9 -n 1 -m 64", "-k"),
        ("bloom --probes 1e18", "--probes"),
        ("bloom --filters 1e18", "--filters"),
        ("bloom -n 1 -m 1M -k 1 --sweep k", "--sweep"),
        ("count-min -n 1e12", "-n"),
        ("count-min --events 1e18", "--events"),
        ("hll -n 1e19", "-n"),
        ("hll --sketches 1e18", "--sketches"),
        ("lsm -n 1e19", "-n"),
        ("lsm --tables 1e9", "--tables"),
        ("lsm --lookups 1e19", "--lookups"),
    ] {
        run(&format!("measure {command}"), &[]).refuses(&[flag, "over the limit"]);
    }
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    run("measure bloom -n 10 -m 100 -p 1%", &[]).refuses(&["leave out -p or -m"]);
    run("measure bloom --sweep k --query a", &[]).refuses(&["--sweep", "--query"]);
    run("measure deletion -n 10 --remove 10", &[]).refuses(&["--remove"]);
    run("measure lsm -n 10 --tables 11", &[]).refuses(&["--tables"]);
}
