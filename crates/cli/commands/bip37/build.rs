//! `filterlab bip37 build`

use anyhow::{Context as _, ensure};
use filterlab_bip37::Outpoints;
use filterlab_formats::bitcoin::payload;
use filterlab_formats::secrets::refuse_secrets;
use filterlab_lab::bip37::{self};

use super::ProfileArgs;
use crate::context::{Context, Status};
use crate::numbers;
use crate::wallet::WatchArgs;
use filterlab_view::words;

/// Build the Bloom filter that a wallet would send to a node
///
/// This prints only the filter, as a `filterload` payload in hex, so that it can be piped into
/// `bip37 match` or `bip37 audit`. `--table filter` describes it instead. Without --profile, it is
/// sized as Bitcoin Core would for the elements given, with --fp-rate 0.0001 and --update all.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    filterlab bip37 build --elements 3 --fp-rate 0.01 --insert 99108ad8ed9bb6274d3980bab5a85c048f0950c8\n  \
    filterlab bip37 build --wallet tests/node-output/knots/descriptor.txt --profile breadwallet")]
pub struct Args {
    /// An element in wire order: a hash, a public key, a txid or an outpoint (repeat for more)
    #[arg(long, value_name = "HEX")]
    insert: Vec<String>,
    #[command(flatten)]
    wallet: WatchArgs,
    /// A number that is added to the seed of each hash function. A real wallet picks it at random,
    /// but no profile does
    #[arg(long, value_name = "T", default_value = "0", value_parser = numbers::narrow::<u32>)]
    tweak: u32,
    #[command(flatten)]
    profile: ProfileArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let wallet = self.wallet.open(context)?;
        let profile = self.profile.or(ProfileArgs::PLAIN);
        ensure!(
            wallet.is_some() || !self.insert.is_empty() || profile.capacity_for(0) > 0,
            "nothing to insert: give --wallet FILE or --insert HEX"
        );
        let element = |(number, text): (usize, &String)| {
            // 32 bytes of hex may well be a txid, so only other text is examined for a secret.
            let read = payload::from_hex(text, "element")
                .or_else(|cause| refuse_secrets(text).and(Err(cause)));
            read.with_context(|| format!("--insert number {number}"))
        };
        let raw = (1..).zip(&self.insert).map(element).collect::<Result<Vec<_>, _>>()?;
        let built = bip37::build(&profile, wallet.as_ref(), &raw, self.tweak)?;
        if built.filter.matches_everything {
            context.note("this filter matches everything, so a node would send every transaction");
        } else if built.misses_target {
            context.note(&format!(
                "the filter's false-positive rate is {}, not the target of {}. It has {} for {}, and BIP37 \
                 allows at most 36,000 bytes",
                words::percent(built.filter.fp_from_fill),
                words::percent(built.target_fp),
                words::counted(built.filter.bytes.into(), "byte"),
                words::counted(built.inserted.max(built.capacity), "element"),
            ));
        } else if built.inserted == 0 {
            context.note("nothing was inserted, so this filter matches nothing");
        }
        if built.missing_keys > 0 {
            let addresses = words::counted(built.missing_keys, "address");
            context.note(&format!(
                "the wallet file has no public key for {addresses}, so only the hash went in; \
                 an xpub or a descriptor would supply the keys"
            ));
        }
        if wallet.is_some() && self.insert.is_empty() && profile.outpoints() != Outpoints::None {
            context.note("a wallet file names no coins; to match the spend of an earlier one, --insert its outpoint");
        }
        context.emit(&built)
    }
}
