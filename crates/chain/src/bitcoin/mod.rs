//! Bitcoin blocks, and the wallets and served filters that are tested against them.

mod block;
mod claims;
mod derive;
mod elements;
mod full_node;
mod prevouts;
mod saved;
mod wallet;
mod watchlist;

pub use block::{
    BLOCK_BYTES, BLOCK_TOO_LARGE, Block, NETWORKS, network_of_magic, stated_height, undecodable,
};
pub use claims::{CHECKPOINT_INTERVAL, Claim, Claims};
pub use derive::{Spendable, is_derivable, supply_from_spends};
pub use elements::{bits_per_element, false_match_chance, known_elements, known_filter};
pub use full_node::{Fetched, FullNode, NodeError, Replies, Stretch};
pub use prevouts::{PrevoutCounts, PrevoutSource, Prevouts};
pub use saved::{HeaderList, SavedFilter, SavedFilters};
pub use wallet::{Wallet, WatchedScript};
pub use watchlist::{Branch, Derive, Implied, MAX_SCRIPTS, Watched, Watchlist};
