//! `filterlab measure count-min`

use anyhow::Context as _;
use filterlab_lab::measure::Sizing;
use filterlab_lab::measure::count_min::{self, Guarantee, Settings};
use filterlab_lab::size::CountMinShape;

use super::ItemArgs;
use crate::commands::sizing::flags;
use crate::commands::sizing::size::count_min::note_confidence;
use crate::context::{Context, Status};
use crate::numbers;

/// Build a Count-Min sketch of how often items occur, and see how far its estimates are too high
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab measure count-min --epsilon 0.1% --delta 1%\n\n\
    With --items-file, the file is the stream: each line is an event, and repeats count.")]
pub struct Args {
    #[command(flatten)]
    items: ItemArgs,
    /// The overestimate to allow, as a share of all events
    #[arg(long, value_name = "E", default_value_t = Guarantee::DEFAULT.epsilon)]
    #[arg(value_parser = numbers::rate, allow_hyphen_values = true)]
    epsilon: f64,
    /// The chance that an estimate is worse than that: 1% for 99% confidence
    #[arg(long, value_name = "D", default_value_t = Guarantee::DEFAULT.delta)]
    #[arg(value_parser = numbers::rate, allow_hyphen_values = true)]
    delta: f64,
    /// Counters in a row; with --depth, in place of --epsilon and --delta
    #[arg(long, value_name = "N", value_parser = numbers::count, allow_hyphen_values = true)]
    #[arg(requires = "depth", conflicts_with_all = ["epsilon", "delta"])]
    width: Option<u64>,
    /// Rows of counters
    #[arg(long, value_name = "N", value_parser = flags::small_count, allow_hyphen_values = true)]
    #[arg(requires = "width", conflicts_with_all = ["epsilon", "delta"])]
    depth: Option<u32>,
    /// The length of the generated stream
    #[arg(long, value_name = "N", default_value_t = Settings::default().events)]
    #[arg(value_parser = numbers::count, allow_hyphen_values = true, conflicts_with = "items_file")]
    events: u64,
    /// How uneven the stream is: the item of rank r occurs in proportion to 1 / r^S
    #[arg(long, value_name = "S", default_value_t = Settings::default().skew)]
    #[arg(value_parser = flags::positive::<10>, allow_hyphen_values = true)]
    #[arg(conflicts_with = "items_file")]
    skew: f64,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let Self { epsilon, delta, events, skew, .. } = self;
        note_confidence(delta, context);
        let sizing = match self.width.zip(self.depth) {
            Some((width, depth)) => {
                Sizing::Exactly(CountMinShape::new(width, depth).context("--width, --depth")?)
            }
            None => Sizing::For(Guarantee { epsilon, delta }),
        };
        let settings = Settings { items: self.items.open(context)?, sizing, events, skew };
        context.emit(&count_min::run(&settings, context.seed(), &*context.observer())?)
    }
}
