//! What an input lacks, which a reader of its figures must be told.

use filterlab_chain::ethereum::{Block, Link};
use serde::Serialize;

/// Ethereum mainnet's chain id.
const MAINNET: u64 = 1;

/// How many Ethereum blocks a result is of, and what was wrong with them.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Coverage {
    /// The blocks that have their logs. Every figure of the result is of these.
    pub block_count: u64,
    /// Places where one of them does not follow the one before it.
    pub gaps: u64,
    /// Blocks that were left out, because their logs were not given.
    pub blocks_without_logs: u64,
    /// Blocks whose logs were given without their receipts.
    pub blocks_without_receipts: u64,
    /// Blocks that are seen to lack some logs.
    pub suspect_blocks: u64,
    /// Blocks that name another chain than mainnet.
    pub other_chain_blocks: u64,
    /// The latest block with logs, against which the next is checked for a gap.
    #[serde(skip)]
    last: Option<Link>,
}

/// An experiment's row for one block.
pub(crate) struct Covered<T> {
    pub(super) coverage: Coverage,
    /// What the experiment made of the block's logs. `None` if they were not given.
    pub(super) logs: Option<T>,
}

impl Coverage {
    pub(super) fn of(block: &Block) -> Self {
        if !block.has_logs() {
            return Self { blocks_without_logs: 1, ..Self::default() };
        }
        let lacks_logs = match block.header.bloom() {
            Some(stated) => !block.logs_bloom().covers(&stated),
            None => {
                let highest = block.logs().filter_map(|log| log.index).max();
                highest.is_some_and(|index| index >= block.logs().count() as u64)
            }
        };
        Self {
            block_count: 1,
            blocks_without_receipts: block.receipts.is_none().into(),
            suspect_blocks: (lacks_logs || block.lacks_receipts()).into(),
            other_chain_blocks: block.chain_id.is_some_and(|id| id != MAINNET).into(),
            last: Some(block.link()),
            ..Self::default()
        }
    }

    /// Adds the coverage of the next block.
    pub(super) fn add(&mut self, next: &Self) {
        self.block_count += next.block_count;
        self.gaps += u64::from(next.last.zip(self.last).is_some_and(|(a, b)| !a.follows(&b)));
        self.blocks_without_logs += next.blocks_without_logs;
        self.blocks_without_receipts += next.blocks_without_receipts;
        self.suspect_blocks += next.suspect_blocks;
        self.other_chain_blocks += next.other_chain_blocks;
        self.last = next.last.or(self.last);
    }
}
