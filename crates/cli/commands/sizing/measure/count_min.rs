//! `filterlab measure count-min`

use filterlab_lab::measure::count_min::{self, Group, Overestimates, Settings};

use super::{ItemArgs, origin};
use crate::commands::sizing::flags;
use crate::commands::sizing::size::count_min::note_confidence;
use crate::commands::sizing::wording::{fine_percent, memory};
use crate::context::Context;
use crate::document::{Cell, Document, Present, Table};
use crate::numbers;
use crate::words::{count, counted, number};

/// Count a skewed stream with Count-Min, and compare its overestimates with the bound
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab measure count-min --epsilon 0.1% --delta 1%\n\n\
    With --items-file, the file is the stream: each line is an event, and repeats count.")]
pub struct Args {
    #[command(flatten)]
    items: ItemArgs,
    /// The overestimate to allow, as a share of all events
    #[arg(long, value_name = "E", default_value_t = Settings::default().epsilon)]
    #[arg(value_parser = numbers::rate, allow_hyphen_values = true)]
    epsilon: f64,
    /// The chance that an estimate is worse than that: 1% for 99% confidence
    #[arg(long, value_name = "D", default_value_t = Settings::default().delta)]
    #[arg(value_parser = numbers::rate, allow_hyphen_values = true)]
    delta: f64,
    /// The length of the generated stream
    #[arg(long, value_name = "N", default_value_t = Settings::default().events)]
    #[arg(value_parser = numbers::count, allow_hyphen_values = true, conflicts_with = "items_file")]
    events: u64,
    /// Its Zipf exponent: the item of rank r occurs in proportion to 1 / r^S
    #[arg(long, value_name = "S", default_value_t = Settings::default().skew)]
    #[arg(value_parser = flags::positive::<10>, allow_hyphen_values = true)]
    #[arg(conflicts_with = "items_file")]
    skew: f64,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Self { epsilon, delta, events, skew, .. } = self;
        note_confidence(delta, context);
        let settings = Settings { items: self.items.open(context)?, epsilon, delta, events, skew };
        context.emit(&count_min::run(&settings, context.seed(), &*context.observer())?)
    }
}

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
        .column("group", "Group", |group| group.group)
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
        "frequent" => format!(
            "A frequent item occurs more often than the bound. Its estimate is typically {ratio} \
             times its count."
        ),
        "rare" => format!(
            "The rest are rare, and the same excess weighs more on them: an estimate is typically \
             {ratio} times the count."
        ),
        _ => format!(
            "Of {}, {} were too low and {} too high by more than the bound, where delta allows {}.",
            counted(group.items, "estimate"),
            count(result.underestimates),
            count(group.over_bound.hits),
            fine_percent(result.target_delta),
        ),
    }
}
