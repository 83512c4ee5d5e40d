//! The flag that says how many users an experiment simulates.

use filterlab_lab::leak::score::MOST_TRIALS;

use crate::numbers;

/// How many users to simulate, if the user does not leave that to the experiment.
#[derive(clap::Args)]
pub struct TrialsArgs {
    /// How many users to simulate for each row [default: for the main rows, enough to be within 5 percentage points of the true share]
    #[arg(long, value_name = "N", value_parser = numbers::at_most::<MOST_TRIALS>)]
    pub trials: Option<u64>,
}
