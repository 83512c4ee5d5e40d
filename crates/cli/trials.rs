//! The flag that says how many users an experiment simulates.

use filterlab_lab::leak::score::MOST_TRIALS;

use crate::numbers;

#[derive(clap::Args)]
pub struct TrialsArgs {
    /// Simulated users for each row [default: for a main row, enough to be within 5 points of the true share]
    #[arg(long, value_name = "N", value_parser = numbers::at_most::<MOST_TRIALS>)]
    pub trials: Option<u64>,
}
