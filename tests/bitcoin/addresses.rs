//! `bip158 addresses`

use filterlab_testkit::read_json;

use crate::samples::{knots, list};
use crate::support::{Scratch, json, run};

#[test]
fn the_addresses_listed_are_the_nodes() {
    let words = "bip158 addresses --derive 20 --network regtest --wallet";
    let listed = json(words, &[&knots("descriptor.txt")]);
    let receiving = list(&listed["addresses"]).iter().filter(|row| row["branch"] == 1);
    assert!(
        receiving.map(|row| &row["address"]).eq(list(&read_json(&knots("deriveaddresses.json"))))
    );
}

#[test]
fn rawtr_of_an_extended_key_is_refused_with_its_remedy() {
    let descriptor = crate::samples::knots_text("descriptor.txt");
    let key = descriptor.split([']', '/']).find(|word| word.starts_with("tpub")).unwrap();
    let scratch = Scratch::new();
    let wallet = scratch.write("wallet", format!("rawtr({key}/0/*)"));
    run("bip158 addresses --wallet", &[&wallet]).refuses(&["rawtr()", "deriveaddresses"]);
}
