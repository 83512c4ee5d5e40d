//! `filterlab leak logs-bloom`

use anyhow::ensure;
use filterlab_lab::leak::attacker::Universe;
use filterlab_lab::leak::client::WatchList;
use filterlab_lab::leak::study::logs_bloom::{self, Settings};
use filterlab_view::Format;

use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers;
use crate::trials::TrialsArgs;

/// Measure what a header client's fetches of logs tell the server
///
/// With fewer than 100 blocks, such as the built-in ones, it always simulates a week.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab leak logs-bloom --watch 1 --pad-to 10 --trials 3")]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    /// Contracts that the client watches (repeat for more)
    #[arg(long, value_name = "N", default_values = ["1", "5", "20"], value_parser = numbers::count)]
    watch: Vec<u64>,
    /// Try padding the shortest of those lists to N with other contracts (repeat for more); its own length tries none [default: 2, 5 and 20 times its length]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    pad_to: Vec<u64>,
    /// Contracts that the server considers
    #[arg(long, value_name = "N", default_value = "10M", value_parser = numbers::at_most::<{ Universe::MAX_SIZE }>)]
    universe: u64,
    /// Attack on a week of blooms that is generated to be like the given ones
    #[arg(long)]
    simulate: bool,
    #[command(flatten)]
    trials: TrialsArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        context.request(Format::Table).check_table(&["lists", "exposure"])?;
        let watched = self.watch.iter().copied().min().unwrap_or(1);
        ensure!(
            self.pad_to.iter().all(|&length| length >= watched),
            "--pad-to must be at least --watch"
        );
        let usual = [2, 5, 20].map(|times| watched.saturating_mul(times)).into_iter();
        let usual =
            usual.filter(|&length| self.pad_to.is_empty() && length <= logs_bloom::LONGEST_LIST);
        let padded = usual
            .chain(self.pad_to.iter().copied().filter(|&length| length > watched))
            .map(|padded_to| WatchList { watched, padded_to });
        let lists = self.watch.iter().copied().map(WatchList::plain).chain(padded).collect();
        let settings = Settings {
            lists,
            candidates: self.universe,
            trials: self.trials.trials,
            spans: Settings::SPANS,
        };
        let input = self.blocks.open_or_builtin(context)?;
        context.emit(&logs_bloom::run(&input, &settings, self.simulate, context.seed())?)
    }
}
