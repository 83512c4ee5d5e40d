//! The tables of what has been proposed in place of logsBloom and BIP158.

pub mod bitcoin;
pub mod ethereum;
pub(crate) mod what_if;

use filterlab_chain::Origin;
use filterlab_lab::successors::Coverage;

use crate::words::{self, counted};

/// Which Ethereum blocks these are, and what is wrong with them.
fn blocks(origin: Origin, coverage: &Coverage) -> String {
    let blocks = |count: u64| (count > 0).then(|| counted(count, "block"));
    let faults = [
        blocks(coverage.blocks_without_logs)
            .map(|blocks| format!(" That leaves out {blocks} without receipts or logs.")),
        blocks(coverage.suspect_blocks).map(|blocks| {
            format!(
                " Logs are missing from {blocks}, so the sizes and rates are too low. \
                 `filterlab verify` says which."
            )
        }),
        blocks(coverage.other_chain_blocks).map(|blocks| {
            format!(" Another chain supplied {blocks}, which the figures treat as mainnet's.")
        }),
    ];
    words::origin(origin, &counted(coverage.block_count, "Ethereum block"))
        + &String::from_iter(faults.into_iter().flatten())
}
