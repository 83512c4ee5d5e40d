//! The rules of chains whose nodes serve something other than what their headers commit to.

use std::borrow::Cow;

use alloy_primitives::keccak256;
use serde::{Serialize, Serializer};

use super::{Block, Field, Hash, Log, Receipt};

/// How to check the blocks of one chain, or of a family of them.
#[derive(Debug)]
pub struct Chain {
    /// As `--chain` and the output spell it.
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    ids: &'static [u64],
    /// The transaction hash under which nodes serve logs that the block does not commit to.
    system_transaction: fn(&Block) -> Option<Hash>,
    /// Whether the bloom and the root leave out a receipt, given whether it is that transaction's.
    sets_aside: fn(&Receipt, bool) -> bool,
    /// Whether the block may have logs that its bloom leaves out.
    pub may_hide_logs: fn(&Block) -> bool,
    /// Whether the block's hash may be something other than that of its fields as served.
    pub has_other_hash: fn(&Block) -> bool,
    /// The same for its receipts root.
    pub has_other_root: fn(&Block) -> bool,
    /// Whether nodes work the root out for each reply, from the very receipts that they serve.
    pub echoes_root: bool,
    /// Whether the block's bloom may have bits for logs that no receipt carries.
    pub may_have_extra_bits: fn(&Block) -> bool,
    /// Whether nodes serve zeros for a bloom that they have not stored.
    pub zeroes_blooms: bool,
    /// Whether logs from outside any transaction name the block's hash as their transaction.
    pub has_block_receipt: bool,
    /// Whether a header may have bits for the logs of failed transactions.
    pub keeps_failed_bits: bool,
    /// Whether a block that does not name its chain could be of this one.
    pub may_own: fn(&Block) -> bool,
}

/// Also every chain that follows it.
const ETHEREUM: Chain = Chain {
    name: "ethereum",
    aliases: &["mainnet", "optimism", "base", "arbitrum", "linea"],
    ids: &[],
    sets_aside: |_, _| false,
    system_transaction: |_| None,
    may_hide_logs: |_| false,
    has_other_hash: |_| false,
    has_other_root: |_| false,
    echoes_root: false,
    may_have_extra_bits: |_| false,
    zeroes_blooms: false,
    has_block_receipt: false,
    keeps_failed_bits: false,
    may_own: |_| true,
};

static CHAINS: &[Chain] = &[
    ETHEREUM,
    Chain {
        name: "polygon",
        aliases: &["shibarium"],
        // Polygon, its two testnets, and Shibarium, which runs the same client.
        ids: &[137, 80_001, 80_002, 109],
        sets_aside: |receipt, is_state_sync| {
            let between_nobody = receipt.from == Some([0; 20]) && receipt.to == Some([0; 20]);
            // PIP-74 gave state syncs this type when it made them part of the block.
            (is_state_sync || between_nobody) && receipt.kind != Some(0x7f)
        },
        system_transaction: |block| {
            let (number, hash) = (block.number()?.to_be_bytes(), block.hash()?);
            Some(keccak256([&b"matic-bor-receipt-"[..], &number, &hash].concat()).0)
        },
        // Bor syncs state in the first block of a sprint, which has had 64 blocks and then 16.
        may_hide_logs: |block| block.number().is_none_or(|number| number % 16 == 0),
        ..ETHEREUM
    },
    Chain {
        name: "hyperevm",
        aliases: &["hyperliquid"],
        ids: &[998, 999],
        sets_aside: |receipt, _| receipt.effective_gas_price == Some(0),
        may_hide_logs: |_| true,
        ..ETHEREUM
    },
    Chain {
        name: "cosmos",
        aliases: &["cronos", "evmos"],
        // Cronos and its testnet, Sei, Kava, ZetaChain, Canto, Evmos and its testnet.
        ids: &[25, 338, 1_329, 2_222, 7_000, 7_700, 9_001, 9_000],
        has_other_hash: |_| true,
        has_other_root: |_| true,
        keeps_failed_bits: true,
        may_own: |block| block.header.is_unsealed(),
        ..ETHEREUM
    },
    // zksync-era's `get_api_block` serves a stored hash, and defaults for most fields.
    Chain {
        name: "zksync",
        aliases: &[],
        ids: &[324, 300],
        has_other_hash: |_| true,
        // The block that closes a batch has no transaction, and a log of the operator's fees.
        may_have_extra_bits: |block| block.transaction_count == Some(0),
        zeroes_blooms: true,
        may_own: |block| block.header.receipts_root() == Some([0; 32]),
        ..ETHEREUM
    },
    // celo-blockchain's `AddBlockReceipt`, and `celoDynamicReceiptRLP` in Celo's op-geth.
    Chain {
        name: "celo",
        aliases: &[],
        ids: &[42_220, 44_787, 11_142_220],
        has_other_hash: |block| !is_celo_rollup(block),
        has_other_root: |block| {
            let hashes_base_fee = |receipt: &Receipt| receipt.kind == Some(0x7b);
            is_celo_rollup(block) && block.receipts.iter().flatten().any(hashes_base_fee)
        },
        has_block_receipt: true,
        may_own: |_| false,
        ..ETHEREUM
    },
    // Nethermind's `HeaderDecoder`: before the merge, an Aura seal stands for mixHash and nonce.
    Chain {
        name: "gnosis",
        aliases: &["xdai"],
        ids: &[100, 10_200],
        has_other_hash: |block| block.header.number_in(Field::Difficulty) != Some(0),
        may_own: |_| false,
        ..ETHEREUM
    },
    // go-opera's `ToEvmHeader`: the hash is that of a consensus event, and covers no receipt.
    Chain {
        name: "fantom",
        aliases: &["opera"],
        ids: &[250, 4_002],
        has_other_hash: |_| true,
        echoes_root: true,
        may_own: |_| false,
        ..ETHEREUM
    },
    // Ethereum's receipts root under a header hash of their own.
    Chain {
        name: "tempo",
        aliases: &["stable"],
        // Tempo and Stable, each with its testnet.
        ids: &[4_217, 42_431, 988, 2_201],
        has_other_hash: |_| true,
        may_own: |block| block.header.is_unsealed(),
        ..ETHEREUM
    },
];

fn is_celo_rollup(block: &Block) -> bool {
    block.header.get(Field::ParentBeaconBlockRoot).is_some()
}

impl Chain {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        CHAINS.iter()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|chain| chain.name == name || chain.aliases.contains(&name))
    }

    pub fn of_id(id: u64) -> &'static Self {
        Self::all().find(|chain| chain.ids.contains(&id)).unwrap_or(&ETHEREUM)
    }

    /// The rules to check a block by: `chosen`, or else those of its chain id.
    pub fn of(block: &Block, chosen: Option<&'static Self>) -> &'static Self {
        chosen.or(block.chain_id.map(Self::of_id)).unwrap_or(&ETHEREUM)
    }

    /// Whether these are the rules of any chain that has none of its own.
    pub fn is_default(&self) -> bool {
        *self == ETHEREUM
    }

    /// Whether some of the chain's blocks have logs that their bloom leaves out.
    pub fn has_system_logs(&self) -> bool {
        (self.may_hide_logs)(&Block::default())
    }

    /// The receipts that the header commits to.
    pub fn receipts<'a>(&self, block: &'a Block) -> impl Iterator<Item = &'a Receipt> {
        let system = (self.system_transaction)(block);
        block.receipts.iter().flatten().filter(move |receipt| {
            let is_system = system.is_some() && receipt.transaction_hash == system;
            !(self.sets_aside)(receipt, is_system)
        })
    }

    /// The logs outside any receipt that the header commits to.
    pub fn loose_logs<'a>(&self, block: &'a Block) -> impl Iterator<Item = &'a Log> {
        let system = (self.system_transaction)(block);
        let logs = block.loose_logs.iter().flatten();
        logs.filter(move |log| system.is_none() || log.transaction_hash != system)
    }

    /// Tells the logs that nodes serve for this block and that its header does not commit to.
    pub fn is_set_aside(&self, block: &Block) -> impl Fn(&Log) -> bool + use<> {
        let system = (self.system_transaction)(block);
        let receipts = block.receipts.iter().flatten().filter(|one| (self.sets_aside)(one, false));
        let hashes: Vec<Hash> =
            receipts.filter_map(|one| one.transaction_hash).chain(system).collect();
        move |log| log.transaction_hash.is_some_and(|hash| hashes.contains(&hash))
    }

    /// Every log that the header commits to.
    pub fn logs<'a>(&self, block: &'a Block) -> impl Iterator<Item = &'a Log> {
        self.receipts(block).flat_map(|receipt| &receipt.logs).chain(self.loose_logs(block))
    }

    /// The block without the logs that its header does not commit to, and their receipts.
    pub fn committed<'a>(&self, block: &'a Block) -> Cow<'a, Block> {
        if self.logs(block).count() == block.logs().count() {
            return Cow::Borrowed(block);
        }
        Cow::Owned(Block {
            receipts: block.receipts.as_ref().map(|_| self.receipts(block).cloned().collect()),
            loose_logs: block
                .loose_logs
                .as_ref()
                .map(|_| self.loose_logs(block).cloned().collect()),
            ..block.clone()
        })
    }
}

impl PartialEq for Chain {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Serialize for Chain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}
