//! The commands on Ethereum blocks.

pub mod log_index;
pub mod logs_bloom;
pub mod provider;
pub mod saturation;
pub mod verify;

mod events;
mod items;

use std::collections::BTreeSet;

use anyhow::{Context as _, anyhow};
use filterlab_chain::ethereum::Chain;
use filterlab_check::ethereum::Rules;
use filterlab_formats::Rename;
use filterlab_formats::ethereum::parse_renames;
use filterlab_formats::secrets::refuse_secrets;

use crate::numbers;

const NO_BLOCKS: &str = "the input holds no Ethereum blocks, receipts or logs";

#[derive(clap::Args)]
struct ChainArgs {
    #[arg(long, value_parser = chain)]
    #[arg(help = format!("The chain's rules: {} [default: from the input's chain id]", choices()))]
    chain: Option<&'static Chain>,
}

#[derive(clap::Args)]
pub struct RulesArgs {
    #[command(flatten)]
    chain: ChainArgs,
    /// Do not check header hashes, for a chain that computes them in its own way
    #[arg(long)]
    skip_header_hash: bool,
}

impl RulesArgs {
    pub fn rules(&self) -> Rules {
        Rules { chain: self.chain.chain, skip_header_hash: self.skip_header_hash }
    }
}

#[derive(clap::Args)]
struct ColumnArgs {
    /// Read a field, or in `verify` an event's argument, from this column of a table, such as
    /// address=token or value=amount (repeatable)
    #[arg(long, value_name = "OURS=THEIRS")]
    column: Vec<String>,
}

impl ColumnArgs {
    /// `arguments` are the names of those that the events declare.
    fn renames(&self, arguments: impl IntoIterator<Item = String>) -> anyhow::Result<Vec<Rename>> {
        self.column.iter().try_for_each(|text| refuse_secrets(text)).context("--column")?;
        let arguments = Vec::from_iter(BTreeSet::from_iter(arguments));
        parse_renames(&self.column, &arguments).map_err(|problem| anyhow!("--column: {problem}"))
    }

    /// Once the input is open. A mistyped heading would leave its field unchecked.
    fn ensure_found(renames: &[Rename]) -> anyhow::Result<()> {
        match renames.iter().find_map(Rename::unfound_heading) {
            Some(heading) => {
                anyhow::bail!("--column: no CSV or Parquet table has a column `{heading}`")
            }
            None => Ok(()),
        }
    }
}

fn choices() -> String {
    Chain::all().map(|chain| chain.name).collect::<Vec<_>>().join(", ") + " or a chain id"
}

fn chain(text: &str) -> Result<&'static Chain, String> {
    let by_id = || numbers::whole(text).ok().map(Chain::of_id);
    Chain::named(&text.trim().to_lowercase())
        .or_else(by_id)
        .ok_or_else(|| format!("not {}", choices()))
}
