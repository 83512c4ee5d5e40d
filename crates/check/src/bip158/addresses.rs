//! Every script that a scan begins with.

use bitcoin::Network;
use filterlab_chain::bitcoin::{MAX_SCRIPTS, Watchlist};
use filterlab_experiment::Rows;
use serde::Serialize;

use super::{Error, NamedScript};

/// The result of `bip158 addresses`, apart from its rows.
#[derive(Debug, Serialize)]
pub struct Addresses {
    /// The descriptor of each branch. A row's `branch` of 1 refers to the first.
    pub descriptors: Vec<String>,
}

/// One script that a scan watches, and its place in the wallet.
#[derive(Debug, Serialize)]
pub struct Address {
    /// Counted from 1. `None` for a script that belongs to no range.
    pub branch: Option<u64>,
    /// Its index on that branch, counted from 0.
    pub index: Option<u64>,
    #[serde(flatten)]
    pub script: NamedScript,
}

/// Lists the first `derive` scripts of each branch, and then the scripts that belong to no branch.
pub fn list(
    wallet: &Watchlist,
    derive: u32,
    network: Option<Network>,
    rows: &mut dyn Rows<Address>,
) -> Result<Addresses, Error> {
    if wallet.branches().count().saturating_mul(derive as usize) > MAX_SCRIPTS {
        return Err(Error::TooManyScripts);
    }
    let mut push = |branch, index, script: &_| {
        rows.push(Address {
            branch,
            index,
            script: NamedScript::on(script, network.or(wallet.network)),
        })
    };
    for (number, branch) in (1..).zip(wallet.branches()) {
        for (index, derived) in (0..).zip((branch.derive)(0..derive)?) {
            push(Some(number), Some(index), &*derived.script);
        }
    }
    wallet.scripts().for_each(|listed| push(None, None, &*listed.script));
    Ok(Addresses {
        descriptors: wallet.branches().map(|branch| branch.descriptor.clone()).collect(),
    })
}
