//! One filter, and its block if that is at hand, against the wallet's scripts.

use std::collections::{BTreeSet, HashMap};

use bitcoin::{BlockHash, Network, Script};
use filterlab_bip158::{Filter, Key, Params, Query};
use filterlab_chain::ReadError;
use filterlab_chain::bitcoin::{
    Block, HeaderList, PrevoutCounts, SavedFilter, Spendable, known_filter,
};

use super::coverage::WrongFilter;
use super::ledger::Activity;
use super::ranges::Slot;
use super::result::Match;
use crate::bip158::input::height_filled;
use crate::bip158::{Error, NamedScript};

/// Tests filters and blocks against the scripts that one pass watches.
pub(super) struct Matcher<'a> {
    evidence: ChainEvidence<'a>,
    /// The watched scripts, without repeats.
    scripts: Vec<(&'a Script, Slot)>,
    /// Where each script is in `scripts`.
    positions: HashMap<&'a Script, usize>,
    /// The same scripts, prepared for testing against many filters.
    query: Query,
    network: Option<Network>,
    /// Which kinds of input could spend them.
    spendable: Spendable,
}

/// What shows that a block is on the chain.
#[derive(Clone, Copy)]
pub(super) enum ChainEvidence<'a> {
    /// The user's list of block headers names it.
    Headers(&'a dyn HeaderList),
    /// Each block names its parent, which a filter alone does not.
    Parents,
    /// A node serves only blocks of the chain.
    Node,
}

/// Whether a block is on the chain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placement {
    OnChain,
    /// The headers have another block at its height.
    Stale,
    Unknown,
}

/// What testing one block's filter showed, whether or not it matched.
#[derive(Clone)]
pub(super) struct TestedBlock {
    pub(super) row: Match,
    /// The height that the block counts as covering, if any.
    pub(super) height_filled: Option<u64>,
    pub(super) placement: Placement,
    /// `None` if the block is not at hand.
    pub(super) parent: Option<BlockHash>,
    pub(super) filter_bytes: u64,
    pub(super) prevouts: PrevoutCounts,
    pub(super) network: Option<Network>,
    /// Set if the saved filter lacks some of the block's own outputs.
    pub(super) wrong: Option<WrongFilter>,
    /// Whether the filter was given, and not built from the block.
    pub(super) is_served: bool,
    /// Whether the block spends a coin of the wallet's whose script the filter lacks.
    pub(super) hides_a_spend: bool,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(
        watched: impl Iterator<Item = (&'a Script, Slot)>,
        evidence: ChainEvidence<'a>,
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
        Self { evidence, scripts, positions, query, network, spendable }
    }

    pub(super) fn len(&self) -> usize {
        self.scripts.len()
    }

    /// Tests a filter whose block is not at hand.
    pub(super) fn test_saved(&self, served: &SavedFilter) -> Result<TestedBlock, ReadError> {
        Ok(self.test_filter(served.block, served.height, &decoded(served)?, Some(served), None))
    }

    fn test_filter(
        &self,
        hash: BlockHash,
        height: Option<u64>,
        filter: &Filter,
        served: Option<&SavedFilter>,
        block: Option<&Block>,
    ) -> TestedBlock {
        let network = block.and_then(|block| block.network);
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
            saved_as: served.map(|served| served.number),
        };
        let (height_filled, placement) = self.place(hash, height, block.is_some());
        TestedBlock {
            row,
            height_filled,
            placement,
            parent: block.map(|block| block.block.header.prev_blockhash),
            filter_bytes: filter.as_bytes().len() as u64,
            prevouts: block.map(|block| block.prevouts.counts()).unwrap_or_default(),
            network,
            wrong: block.zip(served).and_then(|(block, _)| WrongFilter::find(block, filter)),
            is_served: served.is_some(),
            hides_a_spend: false,
        }
    }

    /// The height that a block fills, and how sure that is.
    fn place(
        &self,
        hash: BlockHash,
        stated: Option<u64>,
        at_hand: bool,
    ) -> (Option<u64>, Placement) {
        let known_if = |is_known| if is_known { Placement::OnChain } else { Placement::Unknown };
        match self.evidence {
            ChainEvidence::Node => (stated, Placement::OnChain),
            ChainEvidence::Parents => (stated, known_if(at_hand && stated.is_some())),
            ChainEvidence::Headers(headers) => match height_filled(Some(headers), hash, stated) {
                None if stated.is_some() => (None, Placement::Stale),
                filled => (filled, known_if(headers.height_of(hash).is_some())),
            },
        }
    }

    /// What the ledger needs to know of a block.
    pub(super) fn activity(&self, block: &Block) -> Activity {
        Activity::of(block, |script| {
            let (script, slot) = self.scripts[*self.positions.get(script)?];
            Some((slot, NamedScript::on(script, block.network.or(self.network))))
        })
    }

    /// Tests the `served` filter, or else one built from the block, and then looks in the block to
    /// see whether a match is real.
    pub(super) fn test_block(
        &self,
        block: &Block,
        served: Option<&SavedFilter>,
    ) -> Result<TestedBlock, Error> {
        let filter = match served {
            Some(served) => decoded(served)?,
            None => known_filter(block)?,
        };
        let height = block.height.or(served.and_then(|served| served.height));
        let mut tested = self.test_filter(block.hash, height, &filter, served, Some(block));
        let row = &mut tested.row;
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
            (row.scripts, row.held) = self.describe(held, block.network);
        }
        Ok(tested)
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
