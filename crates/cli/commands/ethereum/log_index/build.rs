//! `log-index build`

use filterlab_check::ethereum::log_index::build;

use super::{IndexArgs, warn};
use crate::context::{Context, Status};

/// Build the filter maps in which geth indexes logs, with a checksum for each map
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  filterlab log-index build --builtin --blocks 15000000:15000004"
)]
pub struct Args {
    #[command(flatten)]
    index: IndexArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let (input, settings) = self.index.open("log-index build", context)?;
        let mut rows = context.listing();
        let indexed = build::run(&input, settings, &mut rows)?;
        warn(&indexed, context);
        context.emit_rows(rows, &indexed)
    }
}
