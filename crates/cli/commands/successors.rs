//! `filterlab successors`

use filterlab_lab::leak::score::MOST_TRIALS;
use filterlab_lab::schemes::WideBloom;
use filterlab_lab::successors::{bitcoin, ethereum, what_if};

use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers;

#[derive(clap::Subcommand)]
pub enum Command {
    Ethereum(EthereumArgs),
    WhatIf(WhatIfArgs),
    Bitcoin(BitcoinArgs),
}

#[derive(clap::Args)]
struct BloomArgs {
    /// Bits in another bloom, to compare with today's 2,048: a power of two
    #[arg(short = 'm', long, value_name = "N", value_parser = numbers::count)]
    #[arg(default_value_t = WideBloom::default().bits)]
    bits: u64,
    /// That bloom's hashes, where today's has 3
    #[arg(short = 'k', long, value_name = "N", value_parser = numbers::count)]
    #[arg(default_value_t = WideBloom::default().hashes)]
    hashes: u64,
}

impl From<BloomArgs> for WideBloom {
    fn from(BloomArgs { bits, hashes }: BloomArgs) -> Self {
        Self { bits, hashes }
    }
}

/// Compare what a search for logs downloads with logsBloom, and with five indexes that could replace it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab successors ethereum --bits 16384 --one-in 1024")]
pub struct EthereumArgs {
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    bloom: BloomArgs,
    /// The Golomb-coded set and the fuse filter err once in so many times: a power of two
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    #[arg(default_value_t = ethereum::Settings::default().one_in)]
    one_in: u64,
}

/// Show how often logsBloom would err with more traffic, more bits, or a log for each ETH transfer
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab successors what-if --traffic 3 -m 16384 -k 4")]
pub struct WhatIfArgs {
    #[command(flatten)]
    blocks: BlockArgs,
    #[command(flatten)]
    bloom: BloomArgs,
    /// A multiple of the blocks' traffic to show beside 1, 2, 4, 8, 16 and 32 (repeatable)
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    traffic: Vec<u64>,
    /// ETH transfers to assume in a block that is given without its full transactions
    #[arg(long, value_name = "N", value_parser = numbers::whole)]
    #[arg(default_value_t = what_if::Settings::default().transfers)]
    transfers: u64,
    /// The false-positive rate to find a size for
    #[arg(short = 'p', long, value_name = "RATE", default_value = "1%", value_parser = numbers::rate)]
    fp_rate: f64,
}

/// Compare what a wallet downloads with BIP158's filter, and with filters that could replace it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab successors bitcoin --wallet-scripts 500 --time")]
pub struct BitcoinArgs {
    #[command(flatten)]
    blocks: BlockArgs,
    /// Scripts in a wallet; repeat for more [default: 20, 100, 1k and 10k]
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    wallet_scripts: Vec<u64>,
    /// The most consecutive blocks under one range filter
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    #[arg(default_value_t = bitcoin::Settings::default().range_blocks)]
    range_blocks: u64,
    /// The coarse range filter errs once in so many times
    #[arg(long, value_name = "N", value_parser = numbers::count)]
    #[arg(default_value_t = bitcoin::Settings::default().range_one_in)]
    range_one_in: u64,
    /// Also time each filter's queries on this machine, which differs from run to run
    #[arg(long)]
    time: bool,
    /// Simulated wallets whose fetches a server attacks; 0 leaves the attack out [default: 50]
    #[arg(long, value_name = "N", value_parser = trials_or_none)]
    trials: Option<u64>,
}

fn trials_or_none(text: &str) -> Result<u64, String> {
    if numbers::whole(text)? == 0 { Ok(0) } else { numbers::at_most::<MOST_TRIALS>(text) }
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let seed = context.seed();
        match self {
            Self::Ethereum(EthereumArgs { blocks, bloom, one_in }) => {
                let settings = ethereum::Settings { other_bloom: bloom.into(), one_in };
                context.emit(&ethereum::run(&blocks.open_or_builtin(context)?, settings, seed)?)
            }
            Self::WhatIf(WhatIfArgs { blocks, bloom, traffic, transfers, fp_rate: target }) => {
                let settings =
                    what_if::Settings { other_bloom: bloom.into(), traffic, transfers, target };
                context.emit(&what_if::run(&blocks.open_or_builtin(context)?, settings, seed)?)
            }
            Self::Bitcoin(args) => {
                let BitcoinArgs { blocks, wallet_scripts, range_blocks, range_one_in, .. } = args;
                let (timed, trials) = (args.time, args.trials);
                let settings =
                    bitcoin::Settings { wallet_scripts, range_blocks, range_one_in, timed, trials };
                let input = blocks.open_or_builtin(context)?;
                context.emit(&bitcoin::run(&input, settings, seed)?)
            }
        }
    }
}
