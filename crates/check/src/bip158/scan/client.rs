//! One filter, and its block if that is at hand, against the wallet's scripts.

use std::collections::{BTreeSet, HashMap};

use bitcoin::{BlockHash, Network, Script};
use filterlab_bip158::{Filter, Key, Params, Query};
use filterlab_chain::ReadError;
use filterlab_chain::bitcoin::{
    Block, HeaderList, PrevoutCounts, SavedFilter, SavedFilters, Spendable, known_filter,
};

use super::coverage::WrongFilter;
use super::ranges::Slot;
use super::result::Match;
use crate::bip158::input::height_filled;
use crate::bip158::{Chain, Error, NamedScript};

pub(super) struct Client<'a> {
    pub(super) saved: &'a dyn SavedFilters,
    headers: Option<&'a dyn HeaderList>,
    scripts: Vec<(&'a Script, Slot)>,
    positions: HashMap<&'a Script, usize>,
    query: Query,
    network: Option<Network>,
    spendable: Spendable,
}

pub(super) struct Tested {
    pub(super) row: Match,
    pub(super) height_filled: Option<u64>,
    /// `None` if the block is not at hand.
    pub(super) parent: Option<BlockHash>,
    pub(super) filter_bytes: u64,
    pub(super) prevouts: PrevoutCounts,
    pub(super) network: Option<Network>,
    pub(super) wrong: Option<WrongFilter>,
    /// The numbers of the block's saved filters.
    pub(super) saved: Vec<usize>,
}

impl<'a> Client<'a> {
    pub(super) fn new(
        watched: impl Iterator<Item = (&'a Script, Slot)>,
        Chain { saved, headers, .. }: Chain<'a>,
        network: Option<Network>,
    ) -> Self {
        let (mut scripts, mut positions) = (Vec::new(), HashMap::new());
        for (script, slot) in watched {
            if *positions.entry(script).or_insert(scripts.len()) == scripts.len() {
                scripts.push((script, slot));
            }
        }
        let query = Query::new(scripts.iter().map(|&(script, _)| script));
        let spendable = Spendable::of(scripts.iter().map(|&(script, _)| script));
        Self { saved, headers, scripts, positions, query, network, spendable }
    }

    pub(super) fn len(&self) -> usize {
        self.scripts.len()
    }

    pub(super) fn test_saved(&self, served: &SavedFilter) -> Result<Tested, ReadError> {
        Ok(self.test_filter(served.block, served.height, &decoded(served)?, None))
    }

    fn test_filter(
        &self,
        hash: BlockHash,
        height: Option<u64>,
        filter: &Filter,
        network: Option<Network>,
    ) -> Tested {
        let (scripts, hits) =
            self.describe(filter.matching(&Key::from_block_hash(hash), &self.query), network);
        let row = Match {
            hash,
            height,
            relevant: None,
            derived: false,
            approximate: false,
            block_bytes: None,
            scripts,
            hits,
            held: Vec::new(),
            may_hold_more: true,
        };
        let (filter_bytes, prevouts) = (filter.as_bytes().len() as u64, PrevoutCounts::default());
        let height_filled = height_filled(self.headers, hash, height);
        Tested {
            row,
            height_filled,
            parent: None,
            filter_bytes,
            prevouts,
            network,
            wrong: None,
            saved: Vec::new(),
        }
    }

    pub(super) fn test_block(
        &self,
        block: &Block,
        served: Option<&SavedFilter>,
    ) -> Result<Tested, Error> {
        let filter = match served {
            Some(served) => decoded(served)?,
            None => known_filter(block)?,
        };
        let height = block.height.or(served.and_then(|served| served.height));
        let Tested { mut row, height_filled, filter_bytes, network, .. } =
            self.test_filter(block.hash, height, &filter, block.network);
        let position = |script| self.positions.get(script).copied();
        let created = block.output_scripts().filter(|script| !script.is_op_return());
        let mut held: BTreeSet<usize> =
            created.chain(block.prevouts.certain()).filter_map(position).collect();
        let (prevouts, is_certain) = (block.prevouts.counts(), !held.is_empty());
        if prevouts.derived > 0 {
            held.extend(block.prevouts.known().filter_map(position));
        }
        row.may_hold_more =
            prevouts.unknown > 0 || prevouts.derived > 0 && !self.spendable.all_derivable();
        row.block_bytes = Some(block.size as u64);
        row.approximate = served.is_none() && self.spendable.may_be_hidden_in(block);
        row.relevant = (!row.may_hold_more || !held.is_empty()).then_some(!held.is_empty());
        row.derived = row.relevant.is_some() && !is_certain && prevouts.derived > 0;
        if !held.is_empty() {
            (row.scripts, row.held) = self.describe(held, network);
        }
        let wrong = served.and_then(|_| WrongFilter::find(block, &filter));
        let parent = Some(block.block.header.prev_blockhash);
        Ok(Tested {
            row,
            height_filled,
            parent,
            filter_bytes,
            prevouts,
            network,
            wrong,
            saved: Vec::new(),
        })
    }

    fn describe(
        &self,
        positions: impl IntoIterator<Item = usize>,
        network: Option<Network>,
    ) -> (Vec<NamedScript>, Vec<Slot>) {
        let scripts = positions.into_iter().map(|at| self.scripts[at]);
        scripts
            .map(|(script, slot)| (NamedScript::on(script, network.or(self.network)), slot))
            .unzip()
    }
}

fn decoded(served: &SavedFilter) -> Result<Filter, ReadError> {
    Filter::decode(Params::BASIC, &served.filter).map_err(|error| served.error(error.to_string()))
}
