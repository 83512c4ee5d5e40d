//! The flags that say which candidates a BIP37 server tests.

use std::path::PathBuf;
use std::sync::Arc;

use filterlab_lab::leak::attacker::Universe;
use filterlab_wallet::each_listed_script;

use crate::context::Context;
use crate::numbers;

/// The addresses that a BIP37 server tests against a filter.
#[derive(clap::Args)]
pub struct UniverseArgs {
    /// How many addresses a BIP37 server tests; those of the blocks are topped up with generated ones [default: 33M]
    #[arg(long, value_name = "N", value_parser = numbers::at_most::<{ Universe::MAX_SIZE }>)]
    pub universe: Option<u64>,
    /// The share of those generated addresses that have been spent from, which reveals their public key
    #[arg(long, value_name = "SHARE", default_value = "50%", value_parser = numbers::share)]
    revealed_share: f64,
    /// A file of more real addresses, scripts or public keys for the server to test, of any length
    #[arg(long, value_name = "FILE")]
    candidates: Option<PathBuf>,
}

impl UniverseArgs {
    pub fn open(&self, context: &Context) -> anyhow::Result<Universe> {
        let list = self.candidates.as_deref().map(|path| context.open_source(path)).transpose()?;
        let list = list.map(|source| {
            Arc::new(move |each: &mut dyn FnMut(_)| each_listed_script(&source, each)) as _
        });
        let size = self.universe.unwrap_or(Universe::default().size);
        Ok(Universe { size, revealed_share: self.revealed_share, list })
    }
}
