//! The arguments of `record`. No URL or password has a parser here, as `clap` would quote it.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use anyhow::Context as _;
use filterlab_chain::FetchedBlock;
use filterlab_check::ethereum::Rules;
use filterlab_formats::lists::fetched_blocks;
use filterlab_node::{Content, Endpoint, HeightList, Job, Selection, Span, Wanted};

use crate::commands::ethereum::RulesArgs;
use crate::context::Context;
use crate::login::LoginArgs;
use crate::node::{PaceArgs, positive, span, up_to};

#[derive(clap::Subcommand)]
pub enum Chain {
    /// Record Ethereum headers and receipts, and check each block as it arrives
    #[command(after_help = "\
        With -o FILE, the same command resumes a stopped run, or adds newer blocks if --blocks \
        ends at latest. A name that ends in .zst is compressed and indexed.\n\n\
        Example:\n  filterlab record ethereum --rpc-url http://localhost:8545 --last 10 \
        | filterlab verify -")]
    Ethereum(EthereumArgs),
    /// Record Bitcoin blocks with the scripts that they spend
    #[command(after_help = "\
        With -o FILE, the same command resumes a stopped run, or adds newer blocks if --blocks \
        ends at latest. A name that ends in .zst is compressed and indexed.\n\n\
        Example:\n  filterlab record bitcoin --rpc-url http://localhost:8332 \
        --cookie-file ~/.bitcoin/.cookie \\\n    --last 144 -o day.jsonl.zst")]
    Bitcoin(BitcoinArgs),
}

#[derive(clap::Args)]
pub struct EthereumArgs {
    /// The node, by HTTP or HTTPS
    #[arg(long, value_name = "URL", env = "ETH_RPC_URL", hide_env_values = true)]
    rpc_url: String,
    /// Record no receipts: enough for saturation and for queries, and far smaller
    #[arg(long)]
    headers_only: bool,
    #[command(flatten)]
    rules: RulesArgs,
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    pace: PaceArgs,
    /// How many headers or single receipts to ask for in one request; 1 sends no batches
    #[arg(long, value_name = "N", default_value = "50", value_parser = up_to::<1000>)]
    batch_size: NonZeroUsize,
}

#[derive(clap::Args)]
pub struct BitcoinArgs {
    /// The node, by HTTP or HTTPS
    #[arg(long, value_name = "URL", env = "BITCOIN_RPC_URL", hide_env_values = true)]
    rpc_url: String,
    #[command(flatten)]
    login: LoginArgs,
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    pace: PaceArgs,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
#[command(next_help_heading = "Blocks")]
struct BlockArgs {
    /// These heights, both ends included: 100, 18M:18.1M, 100:latest, latest-99:latest-5 or, on
    /// Ethereum, 100:safe or 100:finalized
    #[arg(long, value_name = "A:B", value_parser = span, conflicts_with = "last")]
    blocks: Option<Span>,
    /// The last N blocks
    #[arg(long, value_name = "N", value_parser = positive)]
    last: Option<NonZeroU64>,
    /// Only every Nth block. Without --blocks or --last, this samples the whole chain
    #[arg(long, value_name = "N", value_parser = positive)]
    every: Option<NonZeroU64>,
    /// Exactly the heights that this file lists, one a line or in a column named height
    #[arg(long, value_name = "FILE", conflicts_with_all = ["blocks", "last", "every"])]
    heights: Option<PathBuf>,
}

impl BlockArgs {
    fn wanted(&self, context: &Context) -> anyhow::Result<Wanted> {
        let Some(path) = &self.heights else {
            let span = self.blocks.or(self.last.map(Span::newest)).unwrap_or(Span::since(0));
            let every = self.every.unwrap_or(NonZeroU64::MIN);
            return Ok(Wanted::Selected(Selection { span, every }));
        };
        let source = context.open_source(path)?;
        let height = |block| match block {
            FetchedBlock::Height(height) => Some(height),
            FetchedBlock::Hash(_) => None,
        };
        let heights: Option<Vec<u64>> = fetched_blocks(&source)?.into_iter().map(height).collect();
        let name = source.name();
        let heights = heights
            .with_context(|| format!("{name}: --heights takes heights, not block hashes"))?;
        HeightList::new(heights)
            .map(Wanted::Listed)
            .with_context(|| format!("{name}: it lists no height"))
    }
}

impl Chain {
    pub fn into_job(self, context: &Context) -> anyhow::Result<Job> {
        let (endpoint, content, blocks, limits, rules) = match self {
            Self::Ethereum(args) => {
                let content = match args.headers_only {
                    true => Content::EthereumHeaders,
                    false => Content::EthereumReceipts,
                };
                let limits = args.pace.limits(args.batch_size);
                (Endpoint::parse(&args.rpc_url)?, content, args.blocks, limits, args.rules.rules())
            }
            Self::Bitcoin(args) => {
                let limits = args.pace.limits(NonZeroUsize::MIN);
                (
                    args.login.endpoint(&args.rpc_url, context)?,
                    Content::Bitcoin,
                    args.blocks,
                    limits,
                    Rules::default(),
                )
            }
        };
        let wanted = blocks.wanted(context)?;
        Ok(Job { endpoint, limits, content, wanted, rules, observer: context.observer() })
    }
}
