//! The sentences and tables of `size bloom` and `size counting`.

use super::{Sizing, false_positives, packed, parameters};
use crate::calculator::{Notation, hashes};
use crate::document::{Cell, Document, Present, TableBuilder};
use crate::words::counted;
use filterlab_lab::size::Memory;
use filterlab_lab::size::bloom::{BloomSize, Solution};
use filterlab_lab::size::counting::CountingSize;

/// What the plain and the counting filter's sentences are made from.
struct Filter<'a> {
    name: &'a str,
    /// "bit" or "counter".
    cell: &'a str,
    cells: u64,
    cells_to_meet_target: Option<u64>,
    solution: &'a Solution,
    memory: &'a Memory,
}

impl Present for BloomSize {
    fn document(&self) -> Document {
        let filter = Filter {
            name: "Bloom filter",
            cell: "bit",
            cells: self.bits,
            cells_to_meet_target: self.bits_to_meet_target,
            solution: &self.solution,
            memory: &self.memory,
        };
        let table =
            parameters(self, "bloom", "Bloom filter").column("bits", "Bits (m)", |_| self.bits);
        filter.sizing(table, "bits_to_meet_target").document()
    }
}

impl Present for CountingSize {
    fn document(&self) -> Document {
        let filter = Filter {
            name: "counting Bloom filter",
            cell: "counter",
            cells: self.counters,
            cells_to_meet_target: self.counters_to_meet_target,
            solution: &self.solution,
            memory: &self.memory,
        };
        let table = parameters(self, "counting", "Counting Bloom filter").column(
            "counters",
            "4-bit counters (m)",
            |_| self.counters,
        );
        let mut sizing = filter.sizing(table, "counters_to_meet_target");
        sizing.notes.push(
            "Its counters let it remove items, for four times the memory of a plain Bloom filter. \
             A cuckoo filter can remove items too."
                .into(),
        );
        sizing.document()
    }
}

impl<'a> Filter<'a> {
    fn sizing<Size>(&self, table: TableBuilder<Size>, least_key: &'static str) -> Sizing<'a> {
        let solution = self.solution;
        let notation = Notation::of(solution.target_fp.into_iter().chain([solution.predicted_fp]));
        let table = table
            .column("hashes", "Hashes (k)", |_| u64::from(solution.hashes))
            .column("items", "Items (n)", |_| solution.items)
            .column("expected_fill", &format!("Share of {}s set", self.cell), |_| {
                notation.share(solution.expected_fill)
            })
            .column("target_fp", "Target rate (p)", |_| {
                solution.target_fp.map(|p| notation.cell(p))
            })
            .column("predicted_fp", "Predicted rate", |_| notation.cell(solution.predicted_fp))
            .column("exact_fp", "", |_| solution.exact_fp.map(Cell::Percent))
            .column("hashes_to_meet_target", "", |_| solution.hashes_to_meet_target.map(u64::from))
            .column(least_key, "", |_| self.cells_to_meet_target);
        let answer = format!(
            "A {} of {} ({}) with {} holds {}. {}",
            self.name,
            counted(self.cells, self.cell),
            packed(self.memory),
            hashes(solution.hashes),
            counted(solution.items, "item"),
            false_positives(solution.predicted_fp, notation),
        );
        let notes = [self.against_target(notation), self.exact_rate(notation)];
        Sizing {
            answer,
            parameters: table.into(),
            notes: notes.into_iter().flatten().collect(),
            memory: self.memory,
            cell: self.cell,
            steps: &solution.working,
            notation,
        }
    }

    fn against_target(&self, notation: Notation) -> Option<String> {
        let solution = self.solution;
        let target = notation.rate(solution.target_fp?);
        let verdict = match (solution.meets_target?, solution.is_textbook) {
            (true, _) => format!("It meets the target of {target}."),
            (false, false) => format!("It misses the target of {target}."),
            (false, true) => format!(
                "This is the textbook size. It misses the target of {target}, because the number \
                 of hashes must be whole."
            ),
        };
        let least = self.cells_to_meet_target.filter(|&least| least != self.cells);
        let smallest = least.zip(solution.hashes_to_meet_target).map(|(least, k)| {
            let size = counted(least, self.cell);
            format!(" The smallest filter that meets the target has {size} and {}.", hashes(k))
        });
        Some(verdict + &smallest.unwrap_or_default())
    }

    fn exact_rate(&self, notation: Notation) -> Option<String> {
        let exact = notation.rate(self.solution.exact_fp?);
        (exact != notation.rate(self.solution.predicted_fp)).then(|| {
            format!(
                "The formula understates the rate of a filter this small. On average, the true \
                 rate is {exact}."
            )
        })
    }
}
