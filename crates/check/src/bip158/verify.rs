//! Served filters against the blocks that they claim to describe.

use std::collections::HashSet;

use bitcoin::hashes::Hash;
use bitcoin::{BlockHash, Script};
use filterlab_bip158::{Filter, FilterHash, FilterHeader, Key, Params};
use filterlab_chain::bitcoin::{
    Block, PrevoutCounts, PrevoutSource, SavedFilter, known_elements, known_filter,
};
use filterlab_chain::{BlockSet, Blocks, Gap, GapKind, Needs, Origin};
use filterlab_experiment::{Experiment, FlatMapRows, Rows, run_listing};
use filterlab_mistakes::bip158::{Mistake, Scripts, explain};
use serde::Serialize;

use super::accounts::Accounts;
use super::headers::{HeaderChain, Link};
use super::input::height_filled;
use super::saved::{Copies, Done};
use super::{Chain, Error, NamedScript};
use crate::Verdict;
use crate::patchy::Patchy;

/// A filter with the wrong key lacks every script, and a row should stay small.
pub const MISSING_LISTED: usize = 1_000;

#[derive(Debug, Default, Serialize)]
pub struct Verified {
    pub origin: Origin,

    pub matched: u64,
    /// Those whose filter or header is wrong.
    pub mismatched: u64,
    pub unchecked: u64,
    /// Headers that were served, for a block at hand, without the one before being known.
    pub unchecked_headers: u64,
    pub blocks_without_filter: u64,
    /// What of the saved filters could not be read, or may be missing.
    pub unread: Vec<String>,
    /// Whether any filter has no header that was checked, served or not.
    #[serde(skip)]
    pub lacks_a_header: bool,
    #[serde(skip)]
    seen: Seen,
}

#[derive(Debug, Default)]
struct Seen {
    blocks: BlockSet,
    filters: Patchy,
    filters_alone: BlockSet,
    disputed: BlockSet,
}

impl Seen {
    fn gaps(&self, chain: Chain) -> impl Iterator<Item = Gap> {
        let asked = chain.asked(&self.blocks);
        let gaps = [
            Gap::of_missing(&chain.missing(&self.blocks)),
            Gap::of_blocks(
                GapKind::MissingFilters,
                &self.filters.holes(asked),
                |blocks| format!("No filter was given for {blocks}."),
                "Add what is missing, or choose other heights with --blocks.",
            ),
            // With a range, the first gap has those that matter.
            Gap::of_blocks(
                GapKind::MissingBlocks,
                &self.filters_alone,
                |blocks| format!("The input lacks {blocks}, for which a filter was given."),
                "Add what is missing, or choose heights with --blocks.",
            )
            .filter(|_| chain.range.is_none()),
            Gap::of_blocks(
                GapKind::UnresolvedSpend,
                &self.disputed,
                |blocks| format!("In {blocks}, the filter and a derived spent script disagree."),
                "`bitcoin-cli getblock HASH 3` supplies the spent scripts, which settles it.",
            ),
        ];
        gaps.into_iter().flatten()
    }
}

/// One served filter.
#[derive(Clone, Debug, Serialize)]
pub struct FilterVerdict {
    pub hash: BlockHash,
    pub height: Option<u64>,
    pub filter: Verdict,
    /// Whether the served header follows from the served filter and the header before it.
    pub header: Verdict,
    /// Why the filter is unchecked, or why it does not decode.
    pub reason: Option<String>,
    pub served_n: Option<u64>,
    pub expected_n: Option<u64>,
    pub prevouts_source: Option<PrevoutSource>,
    /// Mistakes that together reproduce the served filter byte for byte.
    pub causes: Vec<Mistake>,
    /// Scripts of the block that the served filter does not match.
    pub missing_count: u64,
    /// The first [`MISSING_LISTED`] of them.
    pub missing: Vec<NamedScript>,
    /// Served values that no known script of the block accounts for.
    pub extra_count: u64,
    /// The first [`MISSING_LISTED`] of them.
    pub extra: Vec<u64>,
    /// Whether it is unchecked although it differs, since our side was derived.
    #[serde(skip)]
    is_disputed: bool,
}

impl FilterVerdict {
    /// A wrong header fails a filter that is right in itself.
    pub fn verdict(&self) -> Verdict {
        if self.header == Verdict::Mismatch { Verdict::Mismatch } else { self.filter }
    }
}

/// `previous` is the header of the block before the lowest that has a filter. Filters whose block
/// is not at hand come last. `blocks` are those of `chain`.
pub fn run(
    blocks: &dyn Blocks,
    chain: Chain,
    previous: Option<FilterHeader>,
    rows: &mut dyn Rows<FilterVerdict>,
) -> Result<Verified, Error> {
    let verdicts =
        &mut FlatMapRows(rows, |OfBlock { verdicts, .. }| verdicts.into_iter().map(|(row, _)| row));
    let (mut verified, done) = run_listing(blocks, Verify { chain, previous }, verdicts)?;
    done.each_other(chain.saved, blocks.range(), |copies| {
        for copy in copies {
            let row = unchecked(copy.block, copy.height, "its block is not in the input");
            verified.add(&row);
            verified.seen.filters_alone.add(row.height);
            rows.push(row);
        }
        Ok(())
    })?;
    verified.seen.gaps(chain).for_each(|gap| chain.observer.gap(gap));
    Ok(Verified { origin: blocks.origin(), unread: chain.saved.gaps().into(), ..verified })
}

struct Verify<'a> {
    chain: Chain<'a>,
    previous: Option<FilterHeader>,
}

struct OfBlock {
    /// On each of its distinct filters.
    verdicts: Vec<(FilterVerdict, Link)>,
    /// Of all their copies.
    numbers: Vec<usize>,
    height: Option<u64>,
}

impl Experiment for Verify<'_> {
    type Block = Block;
    type Row = OfBlock;
    type Totals = (Verified, HeaderChain, Done);
    type Summary = (Verified, Done);
    type Error = Error;

    const NEEDS: Needs = Needs::ChainOrder;

    fn measure(&self, block: &Block) -> Result<OfBlock, Error> {
        let Copies { distinct, numbers } = Copies::of(self.chain.saved.of(block.hash)?);
        let verdicts =
            distinct.iter().map(|served| Ok((check(block, served)?, link(block, served))));
        let height = height_filled(self.chain.headers, block.hash, block.height);
        Ok(OfBlock { verdicts: verdicts.collect::<Result<_, Error>>()?, numbers, height })
    }

    fn add(
        &self,
        (verified, headers, done): &mut Self::Totals,
        OfBlock { verdicts, numbers, height }: &mut OfBlock,
    ) -> Result<(), Error> {
        done.add(numbers);
        verified.seen.blocks.add(*height);
        verified.seen.filters.add(*height, !verdicts.is_empty());
        verified.blocks_without_filter += u64::from(verdicts.is_empty());
        for (row, link) in verdicts {
            match (link.served, headers.follow(*link, self.previous)?) {
                (Some(served), Some(expected)) if served == expected => row.header = Verdict::Match,
                (Some(_), Some(_)) => row.header = Verdict::Mismatch,
                (served, _) => verified.unchecked_headers += u64::from(served.is_some()),
            }
            verified.add(row);
        }
        Ok(())
    }

    fn finish(self, (verified, _, done): Self::Totals) -> Result<Self::Summary, Error> {
        let Verified { matched, mismatched, unchecked, blocks_without_filter, .. } = verified;
        let any = matched + mismatched + unchecked + blocks_without_filter > 0;
        any.then_some((verified, done)).ok_or(Error::NoBlocks)
    }
}

impl Verified {
    fn add(&mut self, row: &FilterVerdict) {
        *match row.verdict() {
            Verdict::Match => &mut self.matched,
            Verdict::Mismatch => &mut self.mismatched,
            Verdict::Unchecked => &mut self.unchecked,
        } += 1;
        self.seen.disputed.add_if(row.is_disputed, row.height);
        self.lacks_a_header |= row.header == Verdict::Unchecked;
    }
}

fn link(block: &Block, served: &SavedFilter) -> Link {
    let (parent, filter) = (block.block.header.prev_blockhash, FilterHash::hash(&served.filter));
    Link { block: block.hash, parent, height: block.height, filter, served: served.header }
}

fn unchecked(hash: BlockHash, height: Option<u64>, reason: &str) -> FilterVerdict {
    FilterVerdict {
        hash,
        height,
        filter: Verdict::Unchecked,
        header: Verdict::Unchecked,
        reason: Some(reason.into()),
        served_n: None,
        expected_n: None,
        prevouts_source: None,
        causes: Vec::new(),
        missing_count: 0,
        missing: Vec::new(),
        extra_count: 0,
        extra: Vec::new(),
        is_disputed: false,
    }
}

fn check(block: &Block, served: &SavedFilter) -> Result<FilterVerdict, Error> {
    let (expected, unknown) = (known_filter(block)?, block.prevouts.unknown());
    let mut row = FilterVerdict {
        reason: None,
        expected_n: (unknown == 0).then(|| expected.n().into()),
        prevouts_source: Some(block.prevouts.source()),
        ..unchecked(block.hash, block.height, "")
    };
    if unknown == 0 && expected.as_bytes() == served.filter {
        return Ok(FilterVerdict { filter: Verdict::Match, served_n: row.expected_n, ..row });
    }
    let could_be_right = match Filter::decode(Params::BASIC, &served.filter) {
        Ok(filter) => compare(block, &filter, &mut row)?,
        Err(error) => {
            row.reason = Some(error.to_string());
            false
        }
    };
    let supply = format!("`bitcoin-cli getblock {} 3` supplies them", block.hash);
    if could_be_right && unknown > 0 && row.missing_count == 0 && row.extra_count <= unknown {
        row.reason = Some(format!(
            "it holds every known script, but the block's unknown spent scripts number {unknown}; \
             {supply}"
        ));
        return Ok(row);
    }
    let spent = Vec::from_iter(block.prevouts.known());
    let scripts = Scripts { transactions: &block.block.txdata, spent: &spent };
    row.causes = explain(block.hash, scripts, &served.filter);
    // Any other mistake that gives the same bytes bears the derivations out. A filter of the
    // outputs alone is also what a block has that spends just the scripts that it pays.
    if could_be_right && matches!(row.causes[..], [] | [Mistake::SpentScriptsLeftOut]) {
        row.reason = Some(format!(
            "it differs from ours only in spent scripts that were derived, and a derivation can be \
             wrong; {supply}"
        ));
        return Ok(FilterVerdict { is_disputed: true, ..row });
    }
    Ok(FilterVerdict { filter: Verdict::Mismatch, ..row })
}

/// Fills in the differences, and says whether unknown or wrongly derived spent scripts could
/// account for them all. Each can account for one value.
fn compare(block: &Block, served: &Filter, row: &mut FilterVerdict) -> Result<bool, Error> {
    let certain: HashSet<&Script> =
        block.output_scripts().chain(block.prevouts.certain()).collect();
    let mut accounts = Accounts::new(served, Key::from_block_hash(block.hash));
    let (mut lacks_certain, mut certain_count) = (false, 0);
    for element in known_elements(block)? {
        let script = Script::from_bytes(element);
        certain_count += u64::from(certain.contains(script));
        if accounts.claim(element).is_none() {
            lacks_certain |= certain.contains(script);
            row.missing_count += 1;
            if row.missing.len() < MISSING_LISTED {
                row.missing.push(NamedScript::new(script, block.address_network()));
            }
        }
    }
    row.served_n = Some(served.n().into());
    row.extra_count = accounts.extra().count() as u64;
    row.extra = accounts.extra().take(MISSING_LISTED).collect();
    let PrevoutCounts { derived, unknown, .. } = block.prevouts.counts();
    let counts = certain_count..=certain_count + derived + unknown;
    Ok(derived + unknown > 0 && !lacks_certain && counts.contains(&served.n().into()))
}
