//! The sentences and tables of `measure count-min`.

use super::origin;
use crate::calculator::{fine_percent, memory};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{count, counted, number};
use filterlab_lab::measure::count_min::{Frequency, Group, Overestimates};

impl Present for Overestimates {
    fn document(&self) -> Document {
        let stream = match self.skew {
            Some(skew) => format!(
                "Generated from the seed: {} of {}, by Zipf's law with exponent {skew}.",
                counted(self.events, "event"),
                counted(self.items, "distinct item"),
            ),
            None => origin(&self.item_source, self.items, self.items),
        };
        let heaviest = Table::of("heaviest", "", &self.heaviest)
            .column("item", "Most frequent", |heavy| heavy.item.clone())
            .column("count", "True count", |heavy| heavy.count)
            .column("estimate", "Estimate", |heavy| heavy.estimate);
        let mut document = Document::default();
        document.paragraph(format!(
            "{stream} Built: {} of {} ({}). The bound is epsilon x N = {} x {} = {}.",
            counted(self.depth.into(), "row"),
            counted(self.width, "counter"),
            memory(self.bytes as f64),
            fine_percent(self.target_epsilon),
            count(self.events),
            number(self.bound),
        ));
        document.table(groups(self)).table(heaviest);
        document.list(self.groups.iter().map(|group| finding(self, group)));
        document
    }
}

fn groups(result: &Overestimates) -> Table {
    Table::of("groups", "", &result.groups)
        .column("group", "Group", |group| Cell::name(group.group))
        .column("items", "Items", |group| group.items)
        .column("median_count", "Median count", |group| Cell::Number(group.median_count))
        .column("mean_overestimate", "Mean excess", |group| Cell::Number(group.mean_overestimate))
        .column("max_overestimate", "Worst excess", |group| group.max_overestimate)
        .column("median_ratio", "Median estimate/count", |group| Cell::Number(group.median_ratio))
        .rate("over_bound", "Over the bound", |group| Some(group.over_bound))
        .brief()
        .into()
}

fn finding(result: &Overestimates, group: &Group) -> String {
    let ratio = number(group.median_ratio);
    match group.group {
        Frequency::Frequent => format!(
            "A frequent item occurs more often than the bound. Its estimate is typically {ratio} \
             times its count."
        ),
        Frequency::Rare => format!(
            "The rest are rare, and the same excess weighs more on them: an estimate is typically \
             {ratio} times the count."
        ),
        Frequency::All => format!(
            "Of {}, {} were too low and {} too high by more than the bound, where delta allows {}.",
            counted(group.items, "estimate"),
            count(result.underestimates),
            count(group.over_bound.hits),
            fine_percent(result.target_delta),
        ),
    }
}
