//! `verify-provider`. The URL has no parser here, as `clap` would quote it.

use std::io::Read;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{self, Path, PathBuf};

use anyhow::{Context as _, ensure};
use filterlab_check::ethereum::provider::{Outcome, State};
use filterlab_node::{Endpoint, ProviderCheck, Span, StateFile};

use super::RulesArgs;
use super::items::FilterArgs;
use crate::context::{Context, Status};
use crate::node::{PaceArgs, positive, span, up_to};
use crate::output::{self, Destination};

/// Check that a provider's eth_getLogs returns every log, by comparing it with the blocks' receipts
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("range"))]
#[command(group = clap::ArgGroup::new("start").args(["blocks", "last", "state"]).required(true).multiple(true))]
#[command(
    after_help = "Example:\n  filterlab verify-provider --rpc-url http://localhost:8545 --last 100\n\n\
    A block's receipts list all of its logs, and a hash in its header shows whether they are complete.\n\
    Each of those logs is then asked for by range, block, block hash, address and event, and some also\n\
    in the ways that common libraries write a request. --address and --event add a request of your own.\n\n\
    Exit status: 0 every log was returned, 1 a fault was found, 2 an error, or not all could be checked."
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
    /// Go on from the last block that passed, which this file keeps. The first run needs --blocks
    /// or --last, and later ones take only the end from it [default end: latest]
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    rules: RulesArgs,
    #[command(flatten)]
    pace: PaceArgs,
    /// How many receipts to ask for in one request, where they are fetched singly; 1 sends no batches
    #[arg(long, value_name = "N", default_value = "50", value_parser = up_to::<1000>)]
    batch_size: NonZeroUsize,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let state = self.state.map(|path| open_state(path, context)).transpose()?;
        let so_far = state.as_ref().and_then(|file| file.state.as_ref());
        let span = self.blocks.or(self.last.map(Span::newest));
        let span = span.or(so_far.map(|state| Span::since(state.first()))).context(
            "--state: there is no state in that file yet, so say where to begin, as in \
             --blocks 100:finalized",
        )?;
        let check = ProviderCheck {
            endpoint: Endpoint::parse(&self.rpc_url)?,
            limits: self.pace.limits(self.batch_size),
            span,
            state,
            rules: self.rules.rules(),
            filter: self.filter.filter(context)?,
            observer: context.observer(),
        };
        let report = check.run().context("nothing could be checked")?;
        context.emit(&report)?;
        Ok(Status::failed_if(report.outcome == Outcome::Failed))
    }
}

/// An absent file holds no state yet, and nor does an empty one, as `mktemp` leaves it.
fn open_state(path: PathBuf, context: &Context) -> anyhow::Result<StateFile> {
    let name = path.display().to_string();
    output::refuse_secret_path(&path)?;
    let is_file = path.is_file() || !(path.exists() || path == Path::new("-"));
    ensure!(is_file, "{name}: --state needs a plain file");
    if let Destination::File(result) = context.destination() {
        ensure!(place_of(result) != place_of(&path), "{name}: -o would replace the state");
    }
    let mut json = Vec::new();
    if path.exists() {
        let mut text = context.open_source(&path)?.text()?.take(State::MOST_BYTES);
        text.read_to_end(&mut json).context(name.clone())?;
    }
    let state = (!json.is_empty()).then(|| State::parse(&json)).transpose().map_err(|error| {
        anyhow::anyhow!("{name}: {error}; it is left as it was, so choose another --state")
    })?;
    if state.is_none() {
        context.note(&format!("{name} holds no state yet, so this is a first run"));
    }
    let target = path.clone();
    let save = move |state: &State| {
        output::replace(&target, Box::new(|out| out.write_all(state.to_json().as_bytes())))
    };
    Ok(StateFile { path, state, save: Box::new(save) })
}

/// Where a file is or would be, however its path is spelled.
fn place_of(path: &Path) -> Option<PathBuf> {
    Some(path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
