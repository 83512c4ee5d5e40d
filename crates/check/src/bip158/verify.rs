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

use super::claimed::ClaimedValues;
use super::headers::{HeaderChain, HeaderLink};
use super::input::height_filled;
use super::saved::{HandledFilters, SavedCopies};
use super::{ChainInput, Error, NamedScript};
use crate::Verdict;
use crate::patchy::Patchy;

/// How many missing scripts, and how many extra values, a verdict lists. A filter with the wrong
/// key lacks every script of its block, so we chose a limit that keeps a row small.
pub const MISSING_LISTED: usize = 1_000;

/// The result of `bip158 verify`: how many served filters had each verdict.
#[derive(Debug, Default, Serialize)]
pub struct Verified {
    pub origin: Origin,
    pub matched: u64,
    /// The number whose filter or filter header is wrong.
    pub mismatched: u64,
    pub unchecked: u64,
    /// The number of served filter headers that could not be checked, although their block is at
    /// hand, because the header before is unknown.
    pub unchecked_headers: u64,
    pub blocks_without_filter: u64,
    /// What of the saved filters could not be read, or may be missing.
    pub unread: Vec<String>,
    /// Whether any filter came without a filter header, or with one that could not be checked.
    #[serde(skip)]
    pub lacks_a_header: bool,
    #[serde(skip)]
    seen: SeenHeights,
}

/// The heights that the input covers, from which its gaps are worked out.
#[derive(Debug, Default)]
struct SeenHeights {
    blocks: BlockSet,
    filters: Patchy,
    /// Filters whose block is not in the input.
    filters_alone: BlockSet,
    /// Blocks whose filter disagrees with a spent script that was only inferred.
    disputed: BlockSet,
}

impl SeenHeights {
    fn gaps(&self, chain: ChainInput) -> impl Iterator<Item = Gap> {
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

/// The verdict on one served filter.
#[derive(Clone, Debug, Serialize)]
pub struct FilterVerdict {
    pub hash: BlockHash,
    pub height: Option<u64>,
    pub filter: Verdict,
    /// Whether the served header follows from the served filter and the header before it.
    pub header: Verdict,
    /// Why the filter is unchecked, or why it does not decode.
    pub reason: Option<String>,
    /// The number of scripts that the served filter says it holds. `None` if it was not decoded.
    pub served_n: Option<u64>,
    /// The number of distinct scripts in the block. `None` if a spent script is unknown.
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
    /// Whether the filter differs from ours and is still unchecked, because ours rests on inferred
    /// spent scripts.
    #[serde(skip)]
    is_disputed: bool,
}

impl FilterVerdict {
    /// A wrong header fails a filter that is right in itself.
    pub fn verdict(&self) -> Verdict {
        if self.header == Verdict::Mismatch { Verdict::Mismatch } else { self.filter }
    }
}

/// Checks each saved filter against its block, and lists the filters whose block is not at hand
/// last. `blocks` are those of `chain`. `previous` is the filter header of the block before the
/// lowest that has a filter.
pub fn run(
    blocks: &dyn Blocks,
    chain: ChainInput,
    previous: Option<FilterHeader>,
    rows: &mut dyn Rows<FilterVerdict>,
) -> Result<Verified, Error> {
    let verdicts = &mut FlatMapRows(rows, |BlockVerdicts { verdicts, .. }| {
        verdicts.into_iter().map(|(row, _)| row)
    });
    let VerifyTotals { mut verified, handled, .. } =
        run_listing(blocks, Verify { chain, previous }, verdicts)?;
    handled.each_other(chain.saved, blocks.range(), |copies| {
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
    chain: ChainInput<'a>,
    previous: Option<FilterHeader>,
}

/// The verdicts on the filters that were saved for one block.
struct BlockVerdicts {
    /// There is one for each distinct filter.
    verdicts: Vec<(FilterVerdict, HeaderLink)>,
    /// The numbers of all their saved copies.
    numbers: Vec<usize>,
    height: Option<u64>,
}

#[derive(Default)]
struct VerifyTotals {
    verified: Verified,
    headers: HeaderChain,
    handled: HandledFilters,
}

impl Experiment for Verify<'_> {
    type Block = Block;
    type Row = BlockVerdicts;
    type Totals = VerifyTotals;
    type Summary = VerifyTotals;
    type Error = Error;

    const NEEDS: Needs = Needs::OneChain;

    fn measure(&self, block: &Block) -> Result<BlockVerdicts, Error> {
        let SavedCopies { distinct, numbers } = SavedCopies::of(self.chain.saved.of(block.hash)?);
        let verdicts =
            distinct.iter().map(|served| Ok((check(block, served)?, link(block, served))));
        let height = height_filled(self.chain.headers, block.hash, block.height);
        Ok(BlockVerdicts { verdicts: verdicts.collect::<Result<_, Error>>()?, numbers, height })
    }

    fn add(
        &self,
        VerifyTotals { verified, headers, handled }: &mut VerifyTotals,
        BlockVerdicts { verdicts, numbers, height }: &mut BlockVerdicts,
    ) -> Result<(), Error> {
        handled.add(numbers);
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

    fn finish(self, totals: VerifyTotals) -> Result<VerifyTotals, Error> {
        let Verified { matched, mismatched, unchecked, blocks_without_filter, .. } =
            totals.verified;
        let any = matched + mismatched + unchecked + blocks_without_filter > 0;
        any.then_some(totals).ok_or(Error::NoBlocks)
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

fn link(block: &Block, served: &SavedFilter) -> HeaderLink {
    let (parent, filter) = (block.block.header.prev_blockhash, FilterHash::hash(&served.filter));
    HeaderLink { block: block.hash, parent, height: block.height, filter, served: served.header }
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
    let mut claimed = ClaimedValues::new(served, Key::from_block_hash(block.hash));
    let (mut lacks_certain, mut certain_count) = (false, 0);
    for element in known_elements(block)? {
        let script = Script::from_bytes(element);
        certain_count += u64::from(certain.contains(script));
        if claimed.claim(element).is_none() {
            lacks_certain |= certain.contains(script);
            row.missing_count += 1;
            if row.missing.len() < MISSING_LISTED {
                row.missing.push(NamedScript::new(script, block.address_network()));
            }
        }
    }
    row.served_n = Some(served.n().into());
    row.extra_count = claimed.extra().count() as u64;
    row.extra = claimed.extra().take(MISSING_LISTED).collect();
    let PrevoutCounts { derived, unknown, .. } = block.prevouts.counts();
    let counts = certain_count..=certain_count + derived + unknown;
    Ok(derived + unknown > 0 && !lacks_certain && counts.contains(&served.n().into()))
}
