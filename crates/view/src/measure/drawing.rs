//! A small filter's bits, drawn as text.

use filterlab_lab::measure::bloom::Query;

const ROW_BITS: usize = 64;
const GROUP_BITS: usize = 8;
const SEVERAL: char = '*';

/// The letter that stands for each query in turn.
pub fn marks() -> impl Iterator<Item = char> {
    ('a'..='z').chain('A'..='Z').chain(std::iter::repeat('?'))
}

pub fn legend(queries: &[Query]) -> String {
    let marks = match queries.len() {
        0 => String::new(),
        1 => " The letter stands under each bit that the query tests. Two hashes may choose the same bit.".into(),
        _ => format!(
            " Each query's letter stands under the bits that it tests, and {SEVERAL} under a bit \
             that several test."
        ),
    };
    format!("These are the filter's bits, with # for one that is set.{marks}")
}

/// `bits` is a `0` or `1` for each bit.
pub fn bit_array(bits: &str, queries: &[Query]) -> String {
    let cells: Vec<char> = bits.chars().map(|bit| if bit == '1' { '#' } else { '.' }).collect();
    let mut probed = vec![' '; cells.len()];
    for (mark, query) in marks().zip(queries) {
        for &bit in &query.positions {
            let under = &mut probed[bit as usize];
            *under = if [' ', mark].contains(under) { mark } else { SEVERAL };
        }
    }
    let mut lines = Vec::new();
    for (row, (cells, probed)) in cells.chunks(ROW_BITS).zip(probed.chunks(ROW_BITS)).enumerate() {
        lines.push(format!("{:>4}  {}", row * ROW_BITS, grouped(cells)));
        lines.push(format!("      {}", grouped(probed)).trim_end().into());
    }
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

fn grouped(cells: &[char]) -> String {
    cells.chunks(GROUP_BITS).map(String::from_iter).collect::<Vec<_>>().join(" ")
}
