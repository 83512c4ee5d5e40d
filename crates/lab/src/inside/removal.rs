//! A few words in a plain and a counting filter, cell by cell, after some are removed.

use filterlab_sketch::sizing::BloomShape;
use filterlab_sketch::{CountingBloomFilter, Error};

/// The value at which a counter has lost count, and no longer moves.
pub const STUCK: u8 = CountingBloomFilter::SATURATED;

/// Both filters after the removals, and what each then says of every word.
pub struct Removal {
    pub cells: Vec<Cell>,
    /// In the order in which they were given.
    pub words: Vec<Word>,
    /// The values of the first word's first counter, as its copies go in and then out.
    pub trace: Vec<u8>,
}

/// One position, which is a bit in the plain filter and a counter in the counting one.
pub struct Cell {
    /// Whether the plain filter's bit is still set.
    pub set: bool,
    /// Whether removing a word cleared that bit.
    pub cleared: bool,
    pub counter: u8,
}

/// One word's positions, and whether each filter still answers "maybe" for it.
pub struct Word {
    pub positions: Vec<u64>,
    pub in_plain: bool,
    pub in_counting: bool,
}

/// Sizes the filters as `measure deletion` does, and removes the first `removals` words. The very
/// first is then put back into the counting filter `copies` times, and removed as often.
pub fn run(words: &[&str], fp_rate: f64, removals: usize, copies: u64) -> Result<Removal, Error> {
    let shape = BloomShape::textbook(words.len() as u64, fp_rate)?;
    let mut filter = CountingBloomFilter::new(shape)?;
    filter.extend(words.iter().copied());
    let was_set: Vec<bool> = (0..shape.bits()).map(|at| filter.counter(at) > 0).collect();
    let mut cleared = vec![false; was_set.len()];
    for &word in words.iter().take(removals) {
        filter.remove(word)?;
        shape.positions(word).for_each(|at| cleared[at as usize] = true);
    }
    let followed = shape.positions(words[0]).next().unwrap_or_default();
    let mut trace = vec![filter.counter(followed)];
    for step in 0..2 * copies {
        if step < copies {
            filter.insert(words[0])
        } else {
            filter.remove(words[0])?
        }
        trace.push(filter.counter(followed));
    }
    let cell = |(at, (was_set, cleared)): (u64, (bool, bool))| Cell {
        set: was_set && !cleared,
        cleared,
        counter: filter.counter(at),
    };
    let cells: Vec<Cell> = (0..).zip(was_set.into_iter().zip(cleared)).map(cell).collect();
    let word = |&word: &&str| Word {
        positions: shape.positions(word).collect(),
        in_plain: shape.positions(word).all(|at| cells[at as usize].set),
        in_counting: filter.contains(word),
    };
    let words = words.iter().map(word).collect();
    Ok(Removal { cells, words, trace })
}
