//! `verify-provider`. The URL has no parser here, as `clap` would quote it.

use std::num::{NonZeroU64, NonZeroUsize};

use anyhow::Context as _;
use filterlab_check::ethereum::provider::Outcome;
use filterlab_node::{Endpoint, Inquiry, Span};

use super::RulesArgs;
use super::items::FilterArgs;
use crate::context::{Context, Status};
use crate::node::{PaceArgs, positive, span, up_to};

/// Check that a provider's eth_getLogs serves every log that its receipts prove
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("range").required(true))]
#[command(
    after_help = "Example:\n  filterlab verify-provider --rpc-url http://localhost:8545 --last 100\n\n\
    Every log is asked for by range, block, block hash, address and event, and some in lists and\n\
    as common libraries spell them. --address and --event add a request of your own.\n\n\
    Exit status: 0 all was proved and served, 1 a fault, 2 no fault, but not all could be checked."
)]
pub struct Args {
    /// The provider, by HTTP or HTTPS
    #[arg(long, value_name = "URL", env = "ETH_RPC_URL", hide_env_values = true)]
    rpc_url: String,
    /// These heights, both ends included: 100, 18M:18.1M, 100:finalized, 100:safe or 100:latest-5
    #[arg(long, value_name = "A:B", value_parser = span, group = "range")]
    blocks: Option<Span>,
    /// The last N blocks
    #[arg(long, value_name = "N", value_parser = positive, group = "range")]
    last: Option<NonZeroU64>,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    rules: RulesArgs,
    #[command(flatten)]
    pace: PaceArgs,
    /// Calls in one request, where receipts are fetched singly; 1 sends no batches
    #[arg(long, value_name = "N", default_value = "50", value_parser = up_to::<1000>)]
    batch_size: NonZeroUsize,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let inquiry = Inquiry {
            endpoint: Endpoint::parse(&self.rpc_url)?,
            limits: self.pace.limits(self.batch_size),
            span: self.blocks.or(self.last.map(Span::newest)).context("give --blocks or --last")?,
            rules: self.rules.rules(),
            filter: self.filter.filter(context)?,
            observer: context.observer(),
        };
        let report = inquiry.run().context("nothing could be checked")?;
        context.emit(&report)?;
        Ok(Status::failed_if(report.outcome == Outcome::Failed))
    }
}
