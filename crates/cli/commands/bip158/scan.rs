//! `filterlab bip158 scan`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context as _, bail};
use filterlab_chain::BlockRange;
use filterlab_chain::bitcoin::{NodeError, Watchlist};
use filterlab_check::bip158::Error;
use filterlab_check::bip158::scan::{self, Match, NoBalance, ScanScope, WalletScan};
use filterlab_node::{BitcoinNode, End, Span};
use filterlab_view::Listing;
use filterlab_view::bip158::wrong_filters;

use super::filters::FilterArgs;
use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::login::LoginArgs;
use crate::node::{PaceArgs, span};
use crate::numbers;
use crate::wallet::WalletArgs;

/// Calls in one request to a node, at most. Those for hashes and headers are small and many.
const BATCH_SIZE: NonZeroUsize = NonZeroUsize::new(1_000).expect("not zero");

/// Find a wallet's transactions, coins and balance, as a light client would
///
/// The scan tests each block's filter, and looks for the wallet in the blocks that match. It reads
/// from a node, from blocks in files, or from saved filters. It gives a balance only if it saw the
/// wallet's whole life.
#[derive(clap::Args)]
#[command(after_help = "At a node:\n  \
    filterlab bip158 scan --wallet wallet.json --rpc-url http://localhost:8332 \\\n    \
    --cookie-file ~/.bitcoin/.cookie\n\n\
    Example:\n  filterlab bip158 scan tests/node-output/knots/getblock-3.json \\\n    \
    --wallet tests/node-output/knots/descriptor.txt")]
#[command(mut_arg("wallet", |wallet| wallet.required(true)))]
#[command(mut_args(login_only_at_a_node))]
pub struct Args {
    /// Blocks in any supported format: files, folders, or - for stdin
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Use the built-in mainnet blocks
    #[arg(long, conflicts_with = "paths")]
    builtin: bool,
    /// Only these heights, both ends included: 100:200, 100: or 100, and at a node 100:latest-5
    #[arg(long, value_name = "A:B", value_parser = span)]
    blocks: Option<Span>,
    /// Start at this height, and trust that the wallet was never paid before it; not with --blocks
    #[arg(long, value_name = "HEIGHT", value_parser = numbers::whole, conflicts_with = "blocks")]
    birthday: Option<u64>,
    #[command(flatten)]
    wallet: WalletArgs,
    /// Extend each branch past --derive until this many addresses in a row are unused [default: 1000 for a balance, else 20]
    #[arg(long, value_name = "N", value_parser = numbers::narrow::<u32>)]
    gap_limit: Option<u32>,
    /// Watch only the branches that the file spells out, and only --derive addresses of each
    #[arg(long, conflicts_with = "gap_limit")]
    exact: bool,
    #[command(flatten)]
    filters: FilterArgs,
    /// Scan at this node, which supplies the matching blocks and any filters that --filter-file
    /// lacks
    #[arg(long, value_name = "URL", conflicts_with_all = ["paths", "builtin"])]
    rpc_url: Option<String>,
    #[command(flatten)]
    login: LoginArgs,
    #[command(flatten)]
    pace: PaceArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let wallet = self.wallet.open_watchlist(context)?;
        let mut wallet = wallet.context("no wallet named: add --wallet FILE")?;
        let leaves_out = self.exact && wallet.branches().any(|branch| branch.implied.is_some());
        wallet.retain_branches(|branch| !self.exact || branch.implied.is_none());
        let gap_limit = if self.exact { Some(0) } else { self.gap_limit };
        let scope = ScanScope::new(self.wallet.derive(), gap_limit, self.birthday);
        let mut rows = context.listing();
        let found = match &self.rpc_url {
            Some(url) => self.at_node(url, &wallet, scope, &mut rows, context),
            None => self.in_files(&wallet, scope, &mut rows, context),
        };
        let mut found = match found {
            Err(error) if is_nodes_fault(&error) => {
                context.note(&error.to_string());
                return Ok(Status::CheckFailed);
            }
            found => found?,
        };
        if !context.is_complete() {
            found.holdings.withhold(NoBalance::Incomplete);
        }
        if leaves_out {
            found.holdings.withhold(NoBalance::BranchLeftOut);
        }
        wrong_filters(&found.scan).into_iter().for_each(|warning| context.note(&warning));
        context.emit_rows(rows, &found)?;
        Ok(Status::failed_if(!found.scan.is_sound()))
    }

    fn span(&self) -> Option<Span> {
        self.blocks.or(self.birthday.map(Span::since))
    }

    fn at_node(
        &self,
        url: &str,
        wallet: &Watchlist,
        scope: ScanScope,
        rows: &mut Listing<Match>,
        context: &Context,
    ) -> anyhow::Result<WalletScan> {
        let (endpoint, limits) = (self.login.endpoint(url, context)?, self.pace.limits(BATCH_SIZE));
        let (span, observer) = (self.span().unwrap_or(Span::since(0)), context.observer());
        let local = self.filters.open_beside_node(context)?;
        let node = BitcoinNode::connect(endpoint, &limits, span, local, observer.clone());
        Ok(scan::run_at_node(wallet, scope, &node.map_err(Error::from)?, &*observer, rows)?)
    }

    fn in_files(
        &self,
        wallet: &Watchlist,
        scope: ScanScope,
        rows: &mut Listing<Match>,
        context: &Context,
    ) -> anyhow::Result<WalletScan> {
        let range = self.span().map(heights_of).transpose()?;
        let named = BlockArgs::new(self.paths.clone(), self.builtin, range);
        let input = match self.filters.is_given() && !named.is_given() {
            true => None,
            false => Some(named.open_named("bip158 scan --wallet FILE", context)?),
        };
        let blocks = input.as_ref().map(|input| input as _);
        let saved = self.filters.open(blocks, context)?;
        let mut found = scan::run(wallet, scope, saved.beside(blocks, range), rows)?;
        let end = range.filter(|range| !range.is_open()).map(BlockRange::last);
        if let Some((input, end)) = input.zip(end).filter(|_| found.holdings.no_balance.is_none())
            && scan::goes_past(&input.within(None), end)
        {
            found.holdings.withhold(NoBalance::EndsEarly);
        }
        Ok(found)
    }
}

/// `clap` waives a required flag that conflicts with a given one, so the conflicts are repeated.
fn login_only_at_a_node(arg: clap::Arg) -> clap::Arg {
    match arg.get_id().as_str() {
        "cookie_file" | "rpc_user" => {
            arg.requires("rpc_url").conflicts_with_all(["paths", "builtin"])
        }
        _ => arg,
    }
}

fn is_nodes_fault(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Node(NodeError::Wrong(_))))
}

/// In files, the latest block is the last that they hold.
fn heights_of(span: Span) -> anyhow::Result<BlockRange> {
    let range = match (span.first, span.last) {
        (End::Height(first), End::Height(last)) => BlockRange::new(first, last),
        (End::Height(first), End::LATEST) => BlockRange::new(first, u64::MAX),
        _ => None,
    };
    let Some(range) = range else { bail!("--blocks takes only heights without --rpc-url") };
    Ok(range)
}
