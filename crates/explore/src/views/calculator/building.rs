//! "Build it and count".

use filterlab_lab::measure::{
    Error, Items, Setup, Sizing, binary_fuse, bloom, count_min, cuckoo, deletion, hll,
};
use filterlab_lab::size::BloomShape;
use filterlab_view::{Document, Present, memory};
use maud::{Markup, html};

use super::structures::{Shape, Solved};
use crate::ask::Ask;
use crate::field::Fault;
use crate::parts;

/// Each of a lane's four threads may build one. Time needs no cap of the page's own, as the work
/// shows progress and can be called off.
const MOST_BYTES: u64 = 32 << 20;
/// A fuse filter is built once, in many times its own size.
const MOST_FUSE_ITEMS: u64 =
    4 * MOST_BYTES / binary_fuse::BUILDING_BYTES_AN_ITEM / 100_000 * 100_000;
const AS_PLAIN: &str = "The rate is measured on a plain filter of the same shape, which gives the same \
    answers until something is removed.";

pub fn answer(ask: &Ask) -> Result<Markup, Fault> {
    let (_, solved) = super::solve(ask)?;
    if ask.text("build").is_empty() {
        return Ok(html! {});
    }
    let built = build(&solved, ask).map_err(|fault| Fault::beside("build", fault.message))?;
    Ok(html! { h3 { "Built and counted" } (built) })
}

fn build(solved: &Solved, ask: &Ask) -> Result<Markup, Fault> {
    let (seed, observer) = (ask.lab.seed, ask.observer);
    let measure = |flags: String, run: &dyn Fn() -> Result<Document, Error>| {
        let command = ask.seeded(&format!("measure {flags}"));
        if solved.memory.packed_bytes > MOST_BYTES {
            let limit = memory(MOST_BYTES as f64);
            return Err(Fault::from(format!("this page builds up to {limit}; try `{command}`")));
        }
        Ok(parts::result(run()?, &command))
    };
    let plain = |shape: BloomShape, items: u64| {
        let (bits, hashes) = (shape.bits(), shape.hashes());
        measure(format!("bloom -n {items} -m {bits} -k {hashes}"), &|| {
            let items = Items::Generated(items);
            let filter = Setup { items, fp_rate: None, bits: Some(bits), hashes: Some(hashes) };
            let settings = bloom::Settings { filter, ..Default::default() };
            Ok(bloom::run(&settings, seed, observer)?.document())
        })
    };
    let generated = |items: Option<u64>| match items {
        None => (Items::Default, String::new()),
        Some(items) => (Items::Generated(items), format!(" -n {items}")),
    };
    match solved.shape {
        Shape::Bloom(shape, items) => plain(shape, items),
        Shape::Counting { shape, items, textbook_for } => {
            let rate = plain(shape, items)?;
            let removal = textbook_for.filter(|_| items > 1).map(|fp_rate| {
                let settings =
                    deletion::Settings { items: Items::Generated(items), fp_rate, removals: None };
                let run = || Ok(deletion::run(&settings, seed, observer)?.document());
                // `:?` gives a tiny rate an exponent.
                measure(format!("deletion -n {items} -p {fp_rate:?}"), &run)
            });
            Ok(html! { p.note { (AS_PLAIN) } (rate) (removal.transpose()?.unwrap_or_default()) })
        }
        Shape::Cuckoo(shape, items) => {
            let (items, n) = generated(Some(items));
            let settings = cuckoo::Settings { items, sizing: Sizing::Exactly(shape), probes: None };
            let run = || Ok(cuckoo::run(&settings, seed, observer)?.document());
            let (buckets, bits) = (shape.buckets(), shape.fingerprint_bits());
            measure(format!("cuckoo{n} --buckets {buckets} -f {bits}"), &run)
        }
        Shape::BinaryFuse(shape) if shape.items > MOST_FUSE_ITEMS => {
            let limit = filterlab_view::words::count(MOST_FUSE_ITEMS);
            Err(format!("this page builds a binary fuse filter of up to {limit} items").into())
        }
        Shape::BinaryFuse(shape) => {
            let built = binary_fuse::run(shape, seed, observer)?;
            Ok(parts::document(built.document()))
        }
        Shape::CountMin(shape, items) => {
            let ((items, n), sizing) = (generated(items), Sizing::Exactly(shape));
            let settings = count_min::Settings { items, sizing, ..Default::default() };
            let run = || Ok(count_min::run(&settings, seed, observer)?.document());
            measure(
                format!("count-min{n} --width {} --depth {}", shape.width(), shape.depth()),
                &run,
            )
        }
        Shape::Hll(shape, items) => {
            let (items, n) = generated(items);
            let settings = hll::Settings { items, sizing: Sizing::Exactly(shape), sketches: None };
            let run = || Ok(hll::run(&settings, seed, observer)?.document());
            measure(format!("hll{n} --precision {}", shape.precision()), &run)
        }
    }
}
