//! `filterlab compare`

use std::sync::Arc;

use anyhow::ensure;
use filterlab_lab::compare::{self, Settings};
use filterlab_view::{COMPARISON_TABLES, Format};

use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::trials::TrialsArgs;
use crate::universe::UniverseArgs;
use crate::user::UserArgs;
use crate::wallet::WalletArgs;

/// The flags that describe the simulated Bitcoin user, as a message lists them.
const USER_FLAGS: &str = "--transactions, --coin-selection and --prior-coins";

/// Compare logsBloom, BIP37 and BIP158: how full each is, what it costs and what it gives away
///
/// A light client uses one of these filters so that it need not download every block. This command
/// counts how often each filter errs on your blocks, or on the built-in ones. It then simulates users,
/// and shows what they download and how much of what they watch a server can work out.
///
/// Here --universe also sets how many contracts an Ethereum server knows, which is 10M by default.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab compare\n  \
    filterlab compare fixtures/ethereum-mainnet.jsonl.zst --format csv")]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    wallet: WalletArgs,
    /// Treat your addresses as paid even if these blocks lack them, as a server with the whole chain might
    #[arg(long, requires = "wallet")]
    assume_paid: bool,
    #[command(flatten)]
    user: UserArgs,
    #[command(flatten)]
    trials: TrialsArgs,
    #[command(flatten)]
    universe: UniverseArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let request = context.request(Format::Table);
        request.check_table(COMPARISON_TABLES)?;
        // The other structures and the attacks are slow, so each is left out unless it will be written.
        let structures = match (request.format, request.table.as_deref()) {
            (Format::Json, _) | (_, Some("structures")) => true,
            (Format::Csv, _) | (_, Some(_)) => false,
            _ => request.details,
        };
        let exposure = match request.table.as_deref() {
            Some(table) => !["deployments", "structures"].contains(&table),
            None => request.format != Format::Csv,
        };
        let describes_user = self.user.has_habits() || self.user.transactions.is_some();
        ensure!(
            exposure || !describes_user,
            "{USER_FLAGS} do not change this table; add --table exposure"
        );
        let settings = Settings {
            wallet: self.wallet.open(context)?.map(Arc::new),
            assume_paid: self.assume_paid,
            transactions_a_week: self.user.transactions,
            habits: self.user.habits(),
            universe: self.universe.open(context)?,
            trials: self.trials.trials,
            exposure,
            variants: request.details && exposure,
            structures,
            ..Settings::default()
        };
        let input = self.blocks.open_or_builtin(context)?;
        let comparison =
            &compare::run(&input, &settings.with_universe(self.universe.universe), context.seed())?;
        ensure!(
            comparison.bitcoin.is_some() || !describes_user,
            "{USER_FLAGS} describe a Bitcoin user, and the input holds no Bitcoin blocks"
        );
        context.emit(comparison)
    }
}
