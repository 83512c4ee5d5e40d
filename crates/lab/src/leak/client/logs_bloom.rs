//! An Ethereum client tests each header's bloom, and fetches the logs of those that say "maybe".

use filterlab_experiment::{Generator, Seed};
use filterlab_logs_bloom::{Bloom, ItemBits, event_topic};
use rand::RngExt;
use serde::Serialize;

use crate::leak::world::{Bits, BlockSet, BloomPlanes, TRANSFER};

/// The events of the token standards ERC-20, 721 and 1155, of wrapped ether, and of Uniswap's pools.
const COMMON_EVENTS: [&str; 8] = [
    TRANSFER,
    "Approval(address,address,uint256)",
    "ApprovalForAll(address,address,bool)",
    "TransferSingle(address,address,address,uint256,uint256)",
    "Deposit(address,uint256)",
    "Sync(uint112,uint112)",
    "Swap(address,uint256,uint256,uint256,uint256,address)",
    "Swap(address,address,int256,int256,uint160,uint128,int24)",
];
/// The rare events that the candidates have between them, none of which any block holds. The number
/// is our assumption.
const RARE_EVENTS: u64 = 1_000;

/// What a client with one query asks each bloom for. It fetches a block that admits every part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Query {
    /// One contract, whatever its events.
    Contract,
    /// A contract, and one of eight well-known events.
    CommonEvent,
    /// A contract, and an event that is as rare as it is.
    RareEvent,
    /// `Transfer`, and the user's address in a topic. That is how a wallet finds the tokens that it is sent.
    Address,
}

impl Query {
    pub const ALL: [Self; 4] = [Self::Contract, Self::CommonEvent, Self::RareEvent, Self::Address];

    /// One set for each event that a query of this kind can have.
    pub(in crate::leak) fn blocks_admitting_each_event(
        self,
        planes: &BloomPlanes,
        seed: Seed,
    ) -> Vec<BlockSet> {
        let bits = |signature: &str| ItemBits::of(&event_topic(signature)).positions();
        let events = match self {
            Self::Contract => return vec![planes.set_of(0..planes.blocks())],
            Self::CommonEvent => COMMON_EVENTS.map(bits).into(),
            Self::RareEvent => {
                WatchList::plain(RARE_EVENTS).draw(&mut seed.derive("events", 0).generator())
            }
            Self::Address => vec![bits(TRANSFER)],
        };
        events.into_iter().map(|event| planes.maybes(event).collect()).collect()
    }
}

/// The contracts that a client wants, and the length to which it pads its list with others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct WatchList {
    /// The number of contracts that it wants.
    pub watched: u64,
    /// The length of the whole list. It equals `watched` if there is no padding.
    pub padded_to: u64,
}

impl WatchList {
    /// A list without padding.
    pub const fn plain(watched: u64) -> Self {
        Self { watched, padded_to: watched }
    }

    /// A list of contracts that log nothing, the wanted ones first. To a bloom, each is three random bits.
    pub(in crate::leak) fn draw(self, generator: &mut Generator) -> Vec<Bits> {
        let mut bit = || generator.random_range(0..Bloom::BITS as u16);
        (0..self.padded_to).map(|_| [bit(), bit(), bit()]).collect()
    }
}

/// The blocks that admit any contract of the list.
pub(in crate::leak) fn fetches(planes: &BloomPlanes, list: &[Bits]) -> BlockSet {
    let mut set = planes.set_of([]);
    for &bits in list {
        set.iter_mut().zip(planes.maybes(bits)).for_each(|(set, maybes)| *set |= maybes);
    }
    set
}
