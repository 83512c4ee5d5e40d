//! What holds for every command here.

use crate::support::run;

const SIZES: [&str; 9] = [
    "size bloom -n 1e15 -p 1e-12",
    "size counting -m 64KiB -p 1%",
    "size cuckoo -n 1e12 -p 1e-9",
    "size cuckoo --buckets 1 -f 64",
    "size cuckoo --buckets 1 -f 1",
    "size binary-fuse -n 1 -p 1%",
    "size binary-fuse -n 3G -f 64",
    "size count-min --epsilon 1e-6 --delta 1e-9 -n 1e12",
    "size hll --error 90% -n 1",
];

const MEASUREMENTS: [&str; 8] = [
    "measure bloom -n 100 -p 0.1% --probes 50k --filters 20 --query a --find-false-positive",
    "measure bloom -n 1000 -p 0.1% --probes 20k --filters 4 --sweep k",
    "measure bloom -n 1000 --probes 20k --filters 4 --sweep n",
    "measure deletion -n 1000",
    "measure cuckoo -n 1000 --probes 50k",
    "measure count-min --events 20k",
    "measure hll -n 1000 --sketches 20",
    "measure lsm -n 2000 --lookups 2000",
];

/// The smallest of each, where a division by zero would show.
const EXTREMES: [&str; 9] = [
    "size bloom -n 1 -p 0.999",
    "size cuckoo -n 1 -p 0.999",
    "measure bloom -n 1 -m 1 --probes 1",
    "measure bloom -n 1 -p 1e-9 --probes 1 --sweep k",
    "measure deletion -n 2 -p 0.999",
    "measure cuckoo -n 1 -p 0.999 --probes 1",
    "measure count-min -n 1 --events 1",
    "measure hll -n 1 --sketches 1",
    "measure lsm -n 1 --lookups 1",
];

#[test]
fn text_fits_the_page_and_csv_is_a_table() {
    for command in SIZES.iter().chain(&MEASUREMENTS).chain(&EXTREMES) {
        let text = run(&format!("{command} --details"), &[]).exits(0).stdout;
        assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
        assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
        let csv = run(&format!("{command} --format csv"), &[]).exits(0).stdout;
        let widths: Vec<usize> = csv.lines().map(|line| line.split(',').count()).collect();
        assert!(widths.len() > 1 && widths.iter().all(|&width| width == widths[0]), "{csv}");
    }
}

#[test]
fn each_result_opens_with_a_sentence_and_has_one_table() {
    for command in SIZES.iter().chain(&MEASUREMENTS) {
        let text = run(command, &[]).exits(0).stdout;
        assert!(text.split("\n\n").next().unwrap().ends_with('.'), "{text}");
        assert_eq!(text.lines().filter(|line| line.starts_with("--")).count(), 1, "{text}");
    }
}

#[test]
fn the_seed_alone_decides_a_measurement() {
    for command in MEASUREMENTS {
        let csv = |flags| run(&format!("{command} --format csv {flags}"), &[]).exits(0).stdout;
        assert_eq!(csv("--threads 1"), csv("--threads 5"), "{command}");
        assert_ne!(csv("--seed 1"), csv("--seed 2"), "{command}");
    }
}
