//! Building a `filterload`, and drawing merkleblocks with one.

use std::collections::BTreeSet;

use bitcoin::script::Instruction;
use bitcoin::{BlockHash, Script, Txid};
use filterlab_bip37::attacker::{estimate_elements, recognise};
use filterlab_bip37::{BlockMatch, Filter, Profile, Update};
use filterlab_chain::bitcoin::Block;
use filterlab_chain::bitcoin::Wallet;
use serde::Serialize;

use crate::Error;
use filterlab_chain::{BlockSet, Blocks, Origin};
use filterlab_experiment::{Experiment, FlatMapRows, Rows, run_listing};

/// What anyone can read off a BIP37 filter, without testing any item against it.
#[derive(Clone, Debug, Serialize)]
pub struct Description {
    pub bytes: u32,
    /// The number of hash functions.
    pub hashes: u32,
    /// The number that the wallet chose to vary the hash functions with.
    pub tweak: u32,
    /// Which matches make the node add an outpoint, spelled as `--update` takes it.
    pub update: &'static str,
    /// The share of bits that are set.
    pub fill: f64,
    /// The false-positive rate, `fill ^ hashes`.
    pub fp_from_fill: f64,
    pub matches_everything: bool,
    /// How many elements would most likely set that many bits. `None` if the filter matches
    /// everything.
    pub estimated_elements: Option<f64>,
    /// The known wallet programs that could have made it.
    pub fits_profiles: Vec<&'static str>,
}

impl Description {
    pub fn of(filter: &Filter) -> Self {
        Self {
            bytes: filter.size().bytes(),
            hashes: filter.size().hashes(),
            tweak: filter.tweak(),
            update: update_name(filter.update()),
            fill: filter.fill(),
            fp_from_fill: filter.false_positive_rate(),
            matches_everything: filter.matches_everything(),
            estimated_elements: estimate_elements(filter),
            fits_profiles: recognise(filter).iter().map(Profile::name).collect(),
        }
    }
}

pub(crate) fn update_name(update: Update) -> &'static str {
    match update {
        Update::All => "all",
        Update::P2pubkeyOnly => "p2pubkey-only",
        _ => "none",
    }
}

/// The non-empty data pushes of a script, which are what a node tests.
pub(crate) fn pushes(script: &Script) -> impl Iterator<Item = &[u8]> {
    script.instructions().map_while(Result::ok).filter_map(|instruction| match instruction {
        Instruction::PushBytes(data) if !data.is_empty() => Some(data.as_bytes()),
        _ => None,
    })
}

/// The result of `bip37 build`.
#[derive(Debug, Serialize)]
pub struct BuiltFilter {
    /// The payload of the `filterload` message, in hex.
    pub filterload: String,
    /// The distinct elements that were inserted.
    pub inserted: u64,
    /// The number of elements that the filter was sized for.
    pub capacity: u64,
    /// The false-positive rate that it was sized for.
    pub target_fp: f64,
    /// Whether the rate that its fill gives is more than twice the target.
    pub misses_target: bool,
    /// The wallet's scripts whose key the profile would insert, and the file does not reveal.
    pub missing_keys: u64,
    #[serde(flatten)]
    pub filter: Description,
}

/// The filter that `profile` makes of a wallet's scripts and keys, and of `raw` elements.
pub fn build(
    profile: &Profile,
    wallet: Option<&Wallet>,
    raw: &[Vec<u8>],
    tweak: u32,
) -> Result<BuiltFilter, Error> {
    let mut elements: BTreeSet<Vec<u8>> = raw.iter().cloned().collect();
    let mut missing_keys = 0;
    for entry in wallet.iter().flat_map(|wallet| &wallet.entries) {
        elements.extend(pushes(&entry.script).map(Vec::from));
        if profile.inserts_keys() {
            elements.extend(entry.keys.iter().map(|key| key.to_bytes()));
            let hashes_a_key = entry.script.is_p2pkh() || entry.script.is_p2wpkh();
            missing_keys += u64::from(hashes_a_key && entry.keys.is_empty());
        }
    }
    let count = u32::try_from(elements.len()).unwrap_or(u32::MAX);
    let mut filter = Filter::new(profile.size_for(count)?, tweak, profile.update());
    elements.iter().try_for_each(|element| filter.filteradd(element))?;
    Ok(BuiltFilter {
        filterload: hex::encode(filter.to_filterload()),
        inserted: count.into(),
        capacity: profile.capacity_for(count).into(),
        target_fp: profile.target_fp(),
        misses_target: filter.false_positive_rate() > 2.0 * profile.target_fp(),
        missing_keys,
        filter: Description::of(&filter),
    })
}

/// The result of `bip37 match`, over all the blocks.
#[derive(Debug, Serialize)]
pub struct MatchSummary {
    pub origin: Origin,

    pub matched_transactions: u64,
    /// The size of all merkleblocks and matched transactions.
    pub download_bytes: u64,
    /// The filter as the wallet sent it.
    pub filter: Description,
    /// The node's copy after the last block, with every outpoint that it added.
    pub filter_after: Description,
    pub filterload_after: String,
}

/// What a node would send the filter's owner for one block.
#[derive(Clone, Debug, Serialize)]
pub struct MatchedBlock {
    pub height: Option<u64>,
    pub hash: BlockHash,
    /// The transactions that match.
    pub txids: Vec<Txid>,
    /// The payload of the `merkleblock` message, in hex.
    pub merkleblock: String,
    /// The merkleblock and the matched transactions.
    pub download_bytes: u64,
}

/// Serves each block to the filter's owner as a node would, in the input's order.
pub fn match_blocks(
    blocks: &dyn Blocks,
    loaded: &Filter,
    rows: &mut dyn Rows<MatchedBlock>,
) -> Result<MatchSummary, Error> {
    let Served { filter, matched_transactions, download_bytes, heights } = run_listing(
        blocks,
        Serve(loaded),
        &mut FlatMapRows(rows, |row: WaitingBlock| row.matched),
    )?;
    let filter = filter.ok_or_else(|| Error::no_blocks(blocks))?;
    blocks.report_missing(&heights);
    Ok(MatchSummary {
        origin: blocks.origin(),
        matched_transactions,
        download_bytes,
        filter: Description::of(loaded),
        filter_after: Description::of(&filter),
        filterload_after: hex::encode(filter.to_filterload()),
    })
}

/// The experiment that plays the node for one filter.
struct Serve<'a>(&'a Filter);

/// What the node has sent so far.
#[derive(Default)]
struct Served {
    /// The node's copy of the filter, which its matches update. `None` before the first block.
    filter: Option<Filter>,
    matched_transactions: u64,
    download_bytes: u64,
    heights: BlockSet,
}

/// A block that waits for its turn. Each block changes the filter, so none can be matched sooner.
struct WaitingBlock {
    block: Block,
    /// `None` until its turn has come.
    matched: Option<MatchedBlock>,
}

impl Experiment for Serve<'_> {
    type Block = Block;
    type Row = WaitingBlock;
    type Totals = Served;
    type Summary = Self::Totals;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<Self::Row, Error> {
        Ok(WaitingBlock { block: block.clone(), matched: None })
    }

    fn add(
        &self,
        served: &mut Served,
        WaitingBlock { block, matched: row }: &mut WaitingBlock,
    ) -> Result<(), Error> {
        let filter = served.filter.get_or_insert_with(|| self.0.clone());
        let matched = filter.match_block_with_txids(&block.block, &block.txids)?;
        let merkleblock = matched.to_merkleblock();
        let download_bytes =
            merkleblock.len() as u64 + sent(block, &matched).map(|(_, bytes)| bytes).sum::<u64>();
        served.matched_transactions += matched.txids().len() as u64;
        served.download_bytes += download_bytes;
        served.heights.add(block.height);
        let (txids, merkleblock) = (matched.txids().into(), hex::encode(merkleblock));
        *row = Some(MatchedBlock {
            height: block.height,
            hash: block.hash,
            txids,
            merkleblock,
            download_bytes,
        });
        Ok(())
    }

    fn finish(self, totals: Self::Totals) -> Result<Self::Totals, Error> {
        Ok(totals)
    }
}

/// Each matched transaction with its size as sent after a merkleblock, which is without witnesses.
pub(crate) fn sent(block: &Block, matched: &BlockMatch) -> impl Iterator<Item = (Txid, u64)> {
    let size = |&index: &u32| block.block.txdata[index as usize].base_size() as u64;
    matched.txids().iter().copied().zip(matched.indices().iter().map(size))
}
