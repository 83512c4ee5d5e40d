//! A wallet against filters, as a light client runs it, and what the client downloads.

use std::collections::{BTreeSet, HashMap, HashSet};

use bitcoin::{BlockHash, Network, Script};
use filterlab_bip158::{Filter, Key, Params, Query};
use filterlab_blocks::bitcoin::served::Served;
use filterlab_blocks::bitcoin::wallet::Wallet;
use filterlab_blocks::bitcoin::{Block, PrevoutCounts, each_block};
use filterlab_blocks::{Input, map_in_order};
use serde::Serialize;

use super::coverage::looks_reversed;
pub use super::coverage::{Heights, WrongFilter};
use super::{Error, NamedScript, SavedFilters, false_match_chance, known_filter, sort_by_height};
use crate::{Origin, Rate, Tally};

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Scanned {
    pub origin: Origin,
    pub wallet_scripts: u64,
    pub filters: u64,
    pub blocks_at_hand: u64,
    /// Blocks with unknown spent scripts and no saved filter, in which a spend could be missed.
    pub approximate_blocks: u64,
    pub prevouts: PrevoutCounts,
    /// The blocks that a client would fetch.
    pub matches: Vec<Match>,
    /// Blocks that hold a script of the wallet and whose saved filter, being wrong, does not match.
    pub missed: Vec<Match>,
    pub wrong_filters: Vec<WrongFilter>,
    /// `None` if a height is unknown.
    pub heights: Option<Heights>,
    /// Saved filters, without their blocks, whose block hashes seem to be in the wrong byte order.
    pub reversed_hashes: u64,
    /// Whether the last script derived from a range matched, so that later ones may be in use.
    pub last_index_matched: bool,
    /// Among the blocks that are known to hold nothing of the wallet's.
    pub fp_measured: Option<Rate>,
    pub predicted_fp: f64,
    pub filter_bytes: u64,
    /// Of the matching blocks that are at hand.
    pub matched_block_bytes: u64,
    pub false_block_bytes: u64,
    /// Filters and matching blocks. `None` if a matching block is not at hand.
    pub download_bytes: Option<u64>,
    /// Of every block at hand.
    pub block_bytes: u64,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Match {
    pub hash: BlockHash,
    pub height: Option<u64>,
    /// Whether the block holds a script of the wallet. `None` where the input cannot tell.
    pub relevant: Option<bool>,
    /// Whether the filter was built without some of the block's spent scripts.
    pub approximate: bool,
    pub block_bytes: Option<u64>,
    /// The wallet's scripts that the block holds, or else those that the filter matched.
    pub scripts: Vec<NamedScript>,
}

/// Scans the saved filters, and a filter built from each block that has none.
pub fn scan(
    wallet: &Wallet,
    input: Option<&Input>,
    saved: &SavedFilters,
) -> Result<Scanned, Error> {
    let client = Client::new(wallet);
    if let Some(&(hash, _)) = saved.all().iter().find(|(hash, _)| saved.of(*hash).count() > 1) {
        let fault =
            format!("block {hash} has filters that differ; `bip158 verify` tells which is right");
        return Err(saved.of(hash).last().map_or(Error::NoBlocks, |last| last.error(fault).into()));
    }
    let (mut result, mut seen) = (Scanned::empty(input, wallet), Seen::default());
    let mut at_hand = HashSet::new();
    if let Some(input) = input {
        let test = |block: Block| client.test_block(&block, saved.of(block.hash).next());
        each_block(input, test, |tested| {
            let tested = tested?;
            at_hand.insert(tested.row.hash);
            result.add(tested, &mut seen);
            Ok::<_, Error>(())
        })?;
        if at_hand.is_empty() {
            return Err(Error::NoBlocks);
        }
    }
    let range = input.and_then(Input::range);
    let alone = saved
        .all()
        .iter()
        .filter(|(hash, served)| !at_hand.contains(hash) && served.may_be_within(range));
    let test = |(hash, served): &(BlockHash, Served)| client.test_saved(*hash, served);
    map_in_order(
        alone.map(Ok),
        |(_, served)| served.filter.len(),
        test,
        |tested| {
            result.add(tested, &mut seen);
            Ok::<_, Error>(())
        },
    )?;
    sort_by_height(&mut result.matches, |row| row.height);
    Ok(Scanned {
        fp_measured: seen.idle.rate(),
        heights: Heights::of(&seen.heights),
        last_index_matched: result.matches.iter().any(|row| client.ends_a_range(row)),
        ..result
    })
}

#[derive(Default)]
struct Seen {
    /// Matches among the blocks that hold nothing of the wallet's.
    idle: Tally,
    heights: BTreeSet<Option<u64>>,
}

impl Scanned {
    fn empty(input: Option<&Input>, wallet: &Wallet) -> Self {
        let wallet_scripts = wallet.entries.len() as u64;
        Self {
            origin: input.map_or(Origin::Supplied, Origin::of),
            wallet_scripts,
            filters: 0,
            blocks_at_hand: 0,
            approximate_blocks: 0,
            prevouts: PrevoutCounts::default(),
            matches: Vec::new(),
            missed: Vec::new(),
            wrong_filters: Vec::new(),
            heights: None,
            reversed_hashes: 0,
            last_index_matched: false,
            fp_measured: None,
            predicted_fp: false_match_chance(Params::BASIC, wallet_scripts),
            filter_bytes: 0,
            matched_block_bytes: 0,
            false_block_bytes: 0,
            download_bytes: Some(0),
            block_bytes: 0,
        }
    }

    fn add(&mut self, tested: Tested, seen: &mut Seen) {
        let Tested { row, matched, filter_bytes, prevouts, wrong } = tested;
        seen.heights.insert(row.height);
        self.wrong_filters.extend(wrong);
        self.reversed_hashes += u64::from(row.block_bytes.is_none() && looks_reversed(row.hash));
        let size = row.block_bytes.unwrap_or(0);
        let fetched = if matched { row.block_bytes } else { Some(0) };
        self.filters += 1;
        self.blocks_at_hand += u64::from(row.block_bytes.is_some());
        self.approximate_blocks += u64::from(row.approximate);
        self.prevouts = [self.prevouts, prevouts].into_iter().sum();
        self.filter_bytes += filter_bytes;
        self.block_bytes += size;
        self.matched_block_bytes += fetched.unwrap_or(0);
        self.download_bytes = self.download_bytes.zip(fetched).map(|(a, b)| a + b + filter_bytes);
        if row.relevant == Some(false) {
            seen.idle += Tally::new(matched.into(), 1);
            self.false_block_bytes += fetched.unwrap_or(0);
        }
        match (matched, row.relevant) {
            (true, _) => self.matches.push(row),
            (false, Some(true)) => self.missed.push(row),
            (false, _) => {}
        }
    }
}

struct Tested {
    row: Match,
    matched: bool,
    filter_bytes: u64,
    prevouts: PrevoutCounts,
    wrong: Option<WrongFilter>,
}

fn decoded(served: &Served) -> Result<Filter, Error> {
    let filter = Filter::decode(Params::BASIC, &served.filter);
    Ok(filter.map_err(|error| served.error(error.to_string()))?)
}

struct Client<'a> {
    wallet: &'a Wallet,
    query: Query,
    positions: HashMap<&'a Script, usize>,
}

impl<'a> Client<'a> {
    fn new(wallet: &'a Wallet) -> Self {
        let positions = wallet.scripts().zip(0..).collect();
        Self { wallet, query: Query::new(wallet.scripts()), positions }
    }

    fn test_saved(&self, hash: BlockHash, served: &Served) -> Result<Tested, Error> {
        Ok(self.test_filter(hash, served.height, &decoded(served)?, None))
    }

    fn ends_a_range(&self, row: &Match) -> bool {
        let mut at = row.scripts.iter().filter_map(|named| self.positions.get(&*named.script));
        row.relevant != Some(false) && at.any(|&at| self.wallet.entries[at].ends_range)
    }

    fn test_filter(
        &self,
        hash: BlockHash,
        height: Option<u64>,
        filter: &Filter,
        network: Option<Network>,
    ) -> Tested {
        let scripts =
            self.named(filter.matching(&Key::from_block_hash(hash), &self.query), network);
        Tested {
            matched: !scripts.is_empty(),
            row: Match {
                hash,
                height,
                relevant: None,
                approximate: false,
                block_bytes: None,
                scripts,
            },
            filter_bytes: filter.as_bytes().len() as u64,
            prevouts: PrevoutCounts::default(),
            wrong: None,
        }
    }

    fn test_block(&self, block: &Block, served: Option<&Served>) -> Result<Tested, Error> {
        let mut tested = match served {
            Some(served) => {
                let filter = decoded(served)?;
                let wrong = WrongFilter::find(block, &filter);
                Tested { wrong, ..self.test_filter(block.hash, served.height, &filter, None) }
            }
            None => {
                self.test_filter(block.hash, block.height, &known_filter(block)?, block.network)
            }
        };
        let created = block.output_scripts().filter(|script| !script.is_op_return());
        let scripts = created.chain(block.prevouts.known());
        let held: BTreeSet<usize> =
            scripts.filter_map(|s| self.positions.get(s).copied()).collect();
        let (row, complete) = (&mut tested.row, block.prevouts.unknown() == 0);
        (row.height, row.block_bytes) = (block.height.or(row.height), Some(block.size as u64));
        row.approximate = !complete && served.is_none();
        row.relevant = (complete || !held.is_empty()).then_some(!held.is_empty());
        if !held.is_empty() {
            row.scripts = self.named(held, block.network);
        }
        Ok(Tested { prevouts: block.prevouts.counts(), ..tested })
    }

    fn named(
        &self,
        at: impl IntoIterator<Item = usize>,
        network: Option<Network>,
    ) -> Vec<NamedScript> {
        let network = network.or(self.wallet.network).unwrap_or(Network::Bitcoin);
        at.into_iter()
            .map(|at| NamedScript::new(&self.wallet.entries[at].script, network))
            .collect()
    }
}
