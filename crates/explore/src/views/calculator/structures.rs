//! What the calculator can size.

use filterlab_lab::size::binary_fuse::FuseShape;
use filterlab_lab::size::{BloomShape, CountMinShape, CuckooShape, HllShape};
use filterlab_lab::size::{Memory, binary_fuse, bloom, count_min, counting, cuckoo, hll};
use filterlab_typed::numbers::{count as items, rate};
use filterlab_typed::sizes::{self, Size, small_count};
use filterlab_view::words::count;
use filterlab_view::{Document, Present, exact_rate};

use crate::ask::Ask;
use crate::field::Fault;

/// One of the calculator's choices of filter or sketch.
pub struct Structure {
    /// As `size` names it.
    pub name: &'static str,
    pub label: &'static str,
    /// The names of the fields that it reads.
    pub inputs: &'static [&'static str],
    /// Settings that go from parameters to the error.
    pub backwards: &'static str,
    pub solve: fn(&Ask) -> Result<Solved, Fault>,
}

/// A structure that has been sized.
pub struct Solved {
    /// The headline figures, as [`crate::parts::figures`] takes them.
    pub figures: Vec<(&'static str, &'static str, String)>,
    pub memory: Memory,
    pub document: Document,
    pub shape: Shape,
}

/// The structure as `size` gives it and `measure` takes it, with the number of its items.
#[derive(Clone, Copy)]
pub enum Shape {
    Bloom(BloomShape, u64),
    Counting {
        shape: BloomShape,
        items: u64,
        /// The rate for which this is the textbook size, the only one that `measure deletion` builds.
        textbook_for: Option<f64>,
    },
    Cuckoo(CuckooShape, u64),
    BinaryFuse(FuseShape),
    CountMin(CountMinShape, Option<u64>),
    Hll(HllShape, Option<u64>),
}

pub const STRUCTURES: &[Structure] = &[
    Structure {
        name: "bloom",
        label: "Bloom filter",
        inputs: &["n", "p", "m", "k", "key-bytes"],
        backwards: "p=&m=1MiB&k=5",
        solve: plain,
    },
    Structure {
        name: "counting",
        label: "Counting Bloom filter",
        inputs: &["n", "p", "m", "k", "key-bytes"],
        backwards: "p=&m=4MiB&k=5",
        solve: with_counters,
    },
    Structure {
        name: "cuckoo",
        label: "Cuckoo filter",
        inputs: &["n", "p", "m", "buckets", "f", "key-bytes"],
        backwards: "n=&p=&buckets=65536&f=12",
        solve: with_buckets,
    },
    Structure {
        name: "binary-fuse",
        label: "Binary fuse filter",
        inputs: &["n", "p", "m", "f", "key-bytes"],
        backwards: "p=&f=16",
        solve: fused,
    },
    Structure {
        name: "count-min",
        label: "Count-Min sketch",
        inputs: &["n", "epsilon", "delta", "width", "depth", "key-bytes"],
        backwards: "epsilon=&delta=&width=2048&depth=4",
        solve: frequencies,
    },
    Structure {
        name: "hll",
        label: "HyperLogLog",
        inputs: &["n", "error", "precision", "key-bytes"],
        backwards: "error=&precision=14",
        solve: cardinality,
    },
];

fn key_bytes(ask: &Ask) -> Result<u32, Fault> {
    Ok(ask.parsed("key-bytes", sizes::key_bytes)?.unwrap_or(filterlab_lab::size::KEY_BYTES))
}

fn bloom_settings(ask: &Ask, cells: fn(Size) -> u64) -> Result<bloom::Settings, Fault> {
    Ok(bloom::Settings {
        items: ask.parsed("n", items)?,
        fp_rate: ask.parsed("p", rate)?,
        bits: ask.parsed("m", sizes::size)?.map(cells),
        hashes: ask.parsed("k", small_count)?,
        key_bytes: key_bytes(ask)?,
    })
}

fn plain(ask: &Ask) -> Result<Solved, Fault> {
    let size = bloom::solve(&bloom_settings(ask, Size::bits)?)?;
    let bloom::Solution { shape, items, hashes, predicted_fp, .. } = size.solution;
    Ok(Solved {
        figures: vec![
            ("bits", "Bits (m)", count(size.bits)),
            ("hashes", "Hashes (k)", count(hashes.into())),
            ("predicted_fp", "False-positive rate", exact_rate(predicted_fp)),
        ],
        document: size.document(),
        shape: Shape::Bloom(shape, items),
        memory: size.memory,
    })
}

fn with_counters(ask: &Ask) -> Result<Solved, Fault> {
    let size = counting::solve(&bloom_settings(ask, |size| match size {
        Size::Cells(counters) => counters,
        Size::Bits(bits) => counting::counters_in(bits),
    })?)?;
    let bloom::Solution { items, hashes, predicted_fp, target_fp, is_textbook, .. } = size.solution;
    Ok(Solved {
        figures: vec![
            ("counters", "Counters (m)", count(size.counters)),
            ("hashes", "Hashes (k)", count(hashes.into())),
            ("predicted_fp", "False-positive rate", exact_rate(predicted_fp)),
        ],
        document: size.document(),
        shape: Shape::Counting {
            shape: size.solution.shape,
            items,
            textbook_for: target_fp.filter(|_| is_textbook),
        },
        memory: size.memory,
    })
}

fn with_buckets(ask: &Ask) -> Result<Solved, Fault> {
    let size = cuckoo::solve(&cuckoo::Settings {
        items: ask.parsed("n", items)?,
        fp_rate: ask.parsed("p", rate)?,
        bits: ask.parsed("m", sizes::size)?.map(Size::bits),
        buckets: ask.parsed("buckets", items)?,
        fingerprint_bits: ask.parsed("f", small_count)?,
        key_bytes: key_bytes(ask)?,
    })?;
    Ok(Solved {
        figures: vec![
            ("buckets", "Buckets", count(size.buckets)),
            ("fingerprint_bits", "Fingerprint bits", count(size.fingerprint_bits.into())),
            ("predicted_fp", "False-positive rate", exact_rate(size.predicted_fp)),
        ],
        document: size.document(),
        shape: Shape::Cuckoo(size.shape, size.items),
        memory: size.memory,
    })
}

fn fused(ask: &Ask) -> Result<Solved, Fault> {
    let size = binary_fuse::solve(&binary_fuse::Settings {
        items: ask.parsed("n", items)?.ok_or(Fault::beside("n", "give the number of items"))?,
        fp_rate: ask.parsed("p", rate)?,
        bits: ask.parsed("m", sizes::size)?.map(Size::bits),
        fingerprint_bits: ask.parsed("f", small_count)?,
        key_bytes: key_bytes(ask)?,
    })?;
    Ok(Solved {
        figures: vec![
            ("slots", "Slots", count(size.slots)),
            ("fingerprint_bits", "Fingerprint bits", count(size.fingerprint_bits.into())),
            ("predicted_fp", "False-positive rate", exact_rate(size.predicted_fp)),
        ],
        document: size.document(),
        shape: Shape::BinaryFuse(size.shape),
        memory: size.memory,
    })
}

fn frequencies(ask: &Ask) -> Result<Solved, Fault> {
    let size = count_min::solve(&count_min::Settings {
        epsilon: ask.parsed("epsilon", rate)?,
        delta: ask.parsed("delta", rate)?,
        width: ask.parsed("width", items)?,
        depth: ask.parsed("depth", small_count)?,
        items: ask.parsed("n", items)?,
        key_bytes: key_bytes(ask)?,
    })?;
    Ok(Solved {
        figures: vec![
            ("width", "Width", count(size.width)),
            ("depth", "Depth", count(size.depth.into())),
            ("epsilon", "Epsilon", exact_rate(size.epsilon)),
        ],
        document: size.document(),
        shape: Shape::CountMin(size.shape, size.items),
        memory: size.memory,
    })
}

fn cardinality(ask: &Ask) -> Result<Solved, Fault> {
    let size = hll::solve(&hll::Settings {
        error: ask.parsed("error", rate)?,
        precision: ask.parsed("precision", small_count)?,
        items: ask.parsed("n", items)?,
        key_bytes: key_bytes(ask)?,
    })?;
    Ok(Solved {
        figures: vec![
            ("registers", "Registers", count(size.registers)),
            ("precision", "Precision", count(size.precision.into())),
            ("standard_error", "Standard error", exact_rate(size.standard_error)),
        ],
        document: size.document(),
        shape: Shape::Hll(size.shape, size.items),
        memory: size.memory,
    })
}
