//! A watch-only wallet, read from addresses, scripts, keys, descriptors and wallets' exports.
//!
//! A file is first screened for secrets. If `exports` knows its format, it becomes lines of
//! descriptors. Otherwise `layout` finds its items in lines, columns or JSON. `watchlist` then
//! turns the items into scripts and branches, which `miniscript` derives. No message here quotes
//! the file, since a line that fails to parse may be a mistyped secret.
//!
//! This crate is internal to the `filterlab` program and has no stable interface.
#![doc(hidden)]

mod content;
mod cosigners;
mod derive;
mod descriptor;
mod exports;
mod implied;
mod item;
mod keyed;
mod layout;
mod line;
mod list;
mod multisig;
mod quorum;
mod reached;
mod slip132;
mod sorting;
mod unwatched;
mod watchlist;

use std::collections::HashMap;

use filterlab_chain::bitcoin::{Implied, MAX_SCRIPTS, Wallet, Watched, WatchedScript, Watchlist};
use filterlab_chain::{Cause, Observer, Place, ReadError};
use filterlab_formats::Source;

pub use list::each_listed_script;
pub use watchlist::read_watchlist;

/// Reads a wallet for an experiment, which takes indexes `0..derive` of the branches as they are
/// written. A client that must miss nothing takes [`scripts_of`] the whole [`read_watchlist`].
pub fn read(source: &Source, derive: u32, observer: &dyn Observer) -> Result<Wallet, ReadError> {
    let mut list = read_watchlist(source, observer)?;
    list.retain_branches(|branch| matches!(branch.implied, None | Some(Implied::Account)));
    scripts_of(list, derive, source)
}

/// The scripts of a list that was read from `source`, with indexes `0..derive` of each branch.
pub fn scripts_of(list: Watchlist, derive: u32, source: &Source) -> Result<Wallet, ReadError> {
    let derived = list.branches().count().saturating_mul(derive as usize);
    if derived.saturating_add(list.scripts().count()) > MAX_SCRIPTS {
        let cause = Cause::OverLimit { limit: MAX_SCRIPTS, of: "scripts in a wallet" };
        return Err(source.error(Place::WholeFile, cause));
    }
    let (mut entries, mut positions) = (Vec::<WatchedScript>::new(), HashMap::new());
    for watched in list.entries {
        let scripts = match watched {
            Watched::Script(script) => vec![script],
            Watched::Branch(branch) => (branch.derive)(0..derive)?,
        };
        for entry in scripts {
            let position = *positions.entry(entry.script.clone()).or_insert(entries.len());
            match entries.get_mut(position) {
                Some(earlier) if earlier.keys.is_empty() => *earlier = entry,
                Some(_) => {}
                None => entries.push(entry),
            }
        }
    }
    Ok(Wallet { entries, network: list.network })
}
