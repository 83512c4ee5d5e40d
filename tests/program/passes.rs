//! How often the experiments that share an input go through it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use filterlab_chain::{Observer, Unit};
use filterlab_experiment::Seed;
use filterlab_formats::Input;
use filterlab_lab::leak::attacker::Universe;
use filterlab_lab::{compare, report};
use filterlab_testkit::repository;

/// Counts the passes over Ethereum's blocks, and those over Bitcoin's.
#[derive(Default)]
struct Passes([AtomicUsize; 2]);

impl Observer for Passes {
    fn begin(&self, label: &str, _: u64, unit: Unit) {
        if unit == Unit::Bytes {
            self.0[usize::from(!label.contains("Ethereum"))].fetch_add(1, Relaxed);
        }
    }
}

#[test]
fn each_chain_is_read_once_and_a_report_reads_bitcoin_again() {
    let passes = Arc::new(Passes::default());
    let files = ["fixtures/ethereum-mainnet.jsonl.zst", "tests/node-output/knots/getblock-3.json"];
    let input = Input::open(files.map(repository), passes.clone()).unwrap();
    let universe = Universe { size: 1_000, ..Universe::default() };
    let settings = compare::Settings { trials: Some(1), universe, ..Default::default() };
    let counted = || passes.0.each_ref().map(|count| count.swap(0, Relaxed));
    compare::run(&input, &settings, Seed::DEFAULT).unwrap();
    assert_eq!(counted(), [1, 1]);
    report::run(&input, &settings, Seed::DEFAULT).unwrap();
    assert_eq!(counted(), [1, 2]);
}
