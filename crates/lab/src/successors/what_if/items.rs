//! What one block puts into its bloom, today and under EIP-7708.

use filterlab_chain::ethereum::{Block, Link, Receipt};
use filterlab_experiment::{Seed, random_bytes};
use filterlab_logs_bloom::{Address, address_topic, event_topic, keccak256};
use serde::Serialize;

/// The emitter of EIP-7708's logs, `0xff...fe`.
const SYSTEM_ADDRESS: Address = {
    let mut address = [0xff; 20];
    address[19] = 0xfe;
    address
};

/// The items of one block's bloom, each as its Keccak-256.
pub(crate) struct BlockItems {
    pub(super) link: Link,
    /// The distinct items of the logs that it has today.
    pub(super) of_logs: Vec<[u8; 32]>,
    /// The items that EIP-7708's logs would add.
    pub(super) of_transfers: Vec<[u8; 32]>,
    /// Its number of ETH transfers, or `None` if that was assumed.
    counted: Option<u64>,
}

/// How many of the ETH transfers were counted, and how many assumed. Transfers that contracts make
/// are in no input, so they are never counted.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Transfers {
    /// Blocks that were given with their transactions.
    pub counted_blocks: u64,
    /// The transfers in those blocks.
    pub counted: u64,
    /// The other blocks.
    pub assumed_blocks: u64,
    /// The transfers, between new addresses, that each of the other blocks is assumed to have.
    pub assumed_a_block: u64,
}

impl Transfers {
    pub(super) fn add(&mut self, block: &BlockItems) {
        self.counted_blocks += u64::from(block.counted.is_some());
        self.assumed_blocks += u64::from(block.counted.is_none());
        self.counted += block.counted.unwrap_or(0);
    }
}

impl BlockItems {
    pub(super) fn of(block: &Block, assumed: u64, seed: Seed) -> Self {
        let of_logs: Vec<_> = block.distinct_items().into_iter().map(keccak256).collect();
        let name = block.number().unwrap_or(of_logs.len() as u64);
        let generator = &mut seed.derive("transfers", name).generator();
        let parties = parties(block);
        let counted = parties.as_ref().map(|all| all.len() as u64);
        let parties = parties.unwrap_or_else(|| vec![[None; 2]; assumed as usize]);
        let topic = |party: &Option<Address>| party.unwrap_or_else(|| random_bytes(generator));
        let topics = parties.iter().flatten().map(topic).map(|party| address_topic(&party));
        let mut of_transfers: Vec<_> = topics.map(|topic| keccak256(&topic)).collect();
        if !parties.is_empty() {
            let event = event_topic("Transfer(address,address,uint256)");
            of_transfers.extend([keccak256(&SYSTEM_ADDRESS), keccak256(&event)]);
        }
        Self { link: block.link(), of_logs, of_transfers, counted }
    }
}

/// The sender and the recipient of each transaction that moved ETH, as far as they are known.
fn parties(block: &Block) -> Option<Vec<[Option<Address>; 2]>> {
    let receipts =
        block.receipts.as_deref().filter(|_| !block.lacks_receipts()).unwrap_or_default();
    let failed = |receipt: &Receipt| receipt.status == Some(false);
    let made = block.payments.as_ref()?.iter().filter(|payment| {
        payment.to != Some(payment.from) && !receipts.get(payment.transaction).is_some_and(failed)
    });
    Some(made.map(|payment| [Some(payment.from), payment.to]).collect())
}
