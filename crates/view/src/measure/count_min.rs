//! The sentences and tables of `measure count-min`.

use super::origin;
use crate::calculator::{exact_rate, memory};
use crate::document::{Cell, Document, Present, Table};
use crate::words::{brackets, count, counted, number};
use filterlab_lab::measure::count_min::{Frequency, Group, Overestimates};

impl Present for Overestimates {
    fn document(&self) -> Document {
        let stream = match self.skew {
            Some(skew) => format!(
                "The stream was generated from the seed. A few of its items are very frequent and \
                 most are rare, by Zipf's law with the exponent {skew}."
            ),
            None => origin(&self.item_source, self.items),
        };
        let heaviest = Table::of("heaviest", "", &self.heaviest)
            .column("item", "Most frequent item", |heavy| heavy.item.clone())
            .column("count", "True count", |heavy| heavy.count)
            .column("estimate", "Estimate", |heavy| heavy.estimate);
        let mut document = Document::default();
        document.paragraph(answer(self)).paragraph(stream).table(groups(self));
        let unseen = self.groups.iter().map(|group| group.over_bound).filter(|rate| rate.hits == 0);
        let key = Some(brackets(unseen)).filter(|key| !key.is_empty());
        document.list(self.groups.iter().map(|group| finding(self, group)).chain(key));
        document.details("the most frequent items", |details| {
            details.table(heaviest);
        });
        document
    }
}

fn answer(result: &Overestimates) -> String {
    let errors = result.groups.first().map(|all| {
        format!(
            " Its estimates of how often each item occurred were too high by {} on average, and \
             by {} at worst.",
            number(all.mean_overestimate),
            count(all.max_overestimate),
        )
    });
    format!(
        "A Count-Min sketch of {} of {} ({}) counted {} of {}.{}",
        counted(result.depth.into(), "row"),
        counted(result.width, "counter"),
        memory(result.bytes as f64),
        counted(result.events, "event"),
        counted(result.items, "distinct item"),
        errors.unwrap_or_default(),
    )
}

fn groups(result: &Overestimates) -> Table {
    let title = format!(
        "An estimate's excess is how far it is too high. The sketch's bound on that is {}, which is \
         {} of all events.",
        number(result.bound),
        exact_rate(result.target_epsilon),
    );
    Table::of("groups", title, &result.groups)
        .column("group", "Group", |group| Cell::name(group.group))
        .column("items", "Items", |group| group.items)
        .column("median_count", "Median count", |group| Cell::Number(group.median_count))
        .column("mean_overestimate", "Mean excess", |group| Cell::Number(group.mean_overestimate))
        .column("max_overestimate", "Worst excess", |group| group.max_overestimate)
        .column("median_ratio", "Median of estimate / count", |group| {
            Cell::Number(group.median_ratio)
        })
        .rate("over_bound", "Over the bound", |group| Some(group.over_bound))
        .brief()
        .into()
}

fn finding(result: &Overestimates, group: &Group) -> String {
    let ratio = number(group.median_ratio);
    match group.group {
        Frequency::Frequent => format!(
            "A frequent item occurs more often than the bound. Its estimate is typically {ratio} \
             times its true count."
        ),
        Frequency::Rare => format!(
            "A rare item occurs no more often than the bound, so the same excess weighs more. Its \
             estimate is typically {ratio} times its true count."
        ),
        Frequency::All => format!(
            "Of {}, {} were too low and {} were too high by more than the bound. The sketch \
             guarantees that an estimate is never too low, and passes the bound with a chance of at \
             most {}.",
            counted(group.items, "estimate"),
            count(result.underestimates),
            count(group.over_bound.hits),
            exact_rate(result.target_delta),
        ),
    }
}
