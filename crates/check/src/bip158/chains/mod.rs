//! Compares chains of filter headers, and finds the first height at which they differ.
//!
//! A source is a peer's file of headers, the saved filters, or the filters that we build from the
//! blocks. Each makes claims about some heights. Under BIP157, header(h) =
//! SHA256d(SHA256d(filter(h)) ‖ header(h − 1)), so two sources with the same header at one height
//! agree on every filter up to it.

mod placing;

use std::collections::{BTreeMap, BTreeSet};

use bitcoin::hashes::Hash;
use bitcoin::{BlockHash, FilterHash, FilterHeader};
use filterlab_chain::bitcoin::{Claim, Claims, PrevoutSource};
use filterlab_chain::{BlockRange, BlockSet, Gap, GapKind};
use filterlab_experiment::Rows;
use serde::Serialize;

use super::build::{self, BuiltFilter};
use super::{ChainInput, Error};
use crate::Verdict;
pub use placing::Anchors;

/// The result of `bip158 headers`.
#[derive(Debug, Serialize)]
pub struct Compared {
    /// This is `unchecked` if the sources differ in a way that need be nobody's fault, or if any
    /// source is `unconfirmed`.
    pub verdict: Verdict,
    pub sources: Vec<SourceRow>,
    /// The highest height, below any parting, at which two sources have the same header.
    pub last_agreed: Option<u64>,
    pub parting: Option<Parting>,
    /// The peers' files that no other source confirms at any height. Empty if there is a parting.
    pub unconfirmed: Vec<String>,
    /// A sentence for each message that has the wrong number of entries for its stop block.
    pub faults: Vec<String>,
    /// The number of filters and blocks that were left out because their heights are unknown.
    pub without_height: u64,
    /// What could not be read of the saved filters, or may be missing from them.
    pub unread: Vec<String>,
}

/// The heights that one source covers, and how far the others confirm it.
#[derive(Debug, Serialize)]
pub struct SourceRow {
    pub source: String,
    pub first: u64,
    pub last: u64,
    /// The number of heights about which it makes a claim.
    pub heights: u64,
    /// The number of those, below any parting, at which another source claims the same.
    pub agreed: u64,
    /// The highest of those.
    pub last_agreed: Option<u64>,
}

/// The lowest height at which two claims differ.
#[derive(Debug, Serialize)]
pub struct Parting {
    pub height: u64,
    /// Whether the filters are known to differ here. If not, they may have differed earlier.
    pub in_filter: bool,
    /// `None` unless both sides name their block.
    pub same_block: Option<bool>,
    /// Whether one side rests on spent scripts that were inferred from their spends, and so may be
    /// wrong itself.
    pub derived: bool,
    pub sides: [Side; 2],
}

/// What one of the two sources claims at the height where they part.
#[derive(Debug, Serialize)]
pub struct Side {
    pub source: String,
    pub block: Option<BlockHash>,
    pub filter_hash: Option<FilterHash>,
    pub header: Option<FilterHeader>,
}

/// Compares the served claims with each other, with the saved filters and with the blocks.
pub fn run(served: Vec<Claims>, chain: ChainInput, anchors: &Anchors) -> Result<Compared, Error> {
    // Heights from blocks are the surest, so they are learned first.
    let mut runs = BlockClaims(Vec::new());
    chain.blocks.map(|blocks| build::run(blocks, None, &mut runs)).transpose()?;
    let mut runs = runs.0;
    chain.saved.each(None, &mut |copies| {
        runs.extend(copies.into_iter().map(|saved| {
            let (block, filter) = (Some(saved.block), Some(FilterHash::hash(&saved.filter)));
            alone(
                "saved filters",
                saved.height,
                Claim { block, filter, header: saved.header, derived: false },
            )
        }));
        Ok(())
    })?;
    let served_names: BTreeSet<_> = served.iter().map(|run| run.source.clone()).collect();
    runs.extend(served);
    let faults = placing::place(&mut runs, anchors)?;
    let mut by_height = BTreeMap::<u64, Vec<(&str, &Claim)>>::new();
    for run in &runs {
        let heights = run
            .first_height
            .into_iter()
            .flat_map(|first| (first..u64::MAX).step_by(run.step as usize));
        for (height, claim) in heights.zip(&run.claims) {
            by_height.entry(height).or_default().push((&run.source, claim));
        }
    }
    let Agreement { sources, last_agreed, parting } = compare(&by_height);
    let is_borne_out =
        |name: &String| sources.iter().any(|row| row.source == *name && row.agreed > 0);
    let unconfirmed =
        served_names.iter().filter(|name| parting.is_none() && !is_borne_out(name)).cloned();
    let unconfirmed: Vec<_> = unconfirmed.collect();
    let verdict = match &parting {
        _ if !faults.is_empty() => Verdict::Mismatch,
        Some(parting) if parting.derived || parting.same_block == Some(false) => Verdict::Unchecked,
        Some(_) => Verdict::Mismatch,
        None if sources.iter().all(|source| source.agreed == 0) => {
            return Err(Error::NothingInCommon);
        }
        None if unconfirmed.is_empty() => Verdict::Match,
        None => Verdict::Unchecked,
    };
    let without_height = runs.iter().filter(|run| run.first_height.is_none()).count() as u64;
    let compared = Compared {
        verdict,
        sources,
        last_agreed,
        parting,
        unconfirmed,
        faults,
        without_height,
        unread: chain.saved.gaps().into(),
    };
    compared.gaps(&served_names).into_iter().for_each(|gap| chain.observer.gap(gap));
    Ok(compared)
}

impl Compared {
    /// A header vouches for all before it, so only what lies above the last agreed one is unchecked.
    fn gaps(&self, served: &BTreeSet<String>) -> Vec<Gap> {
        let unchecked_top = |row: &SourceRow| {
            let first = row.last_agreed.map_or(row.first, |agreed| agreed + 1);
            let gap = Gap::of_blocks(
                GapKind::Unproved,
                &BlockSet::from_iter(BlockRange::new(first, row.last)),
                |blocks| format!("No other source confirms {} for {blocks}.", row.source),
                "Add blocks, filters or another peer's headers that reach as high.",
            );
            gap.map(|gap| gap.in_file(&row.source))
        };
        let rows = self.sources.iter().filter(|row| served.contains(&row.source));
        let mut gaps =
            Vec::from_iter(rows.filter(|_| self.parting.is_none()).filter_map(unchecked_top));
        let parting = self.parting.as_ref().filter(|_| self.verdict == Verdict::Unchecked);
        gaps.extend(parting.map(|Parting { height, .. }| {
            let what = format!("The chains part by height {height}, but neither is shown wrong.");
            Gap::new(
                GapKind::InDoubt,
                what,
                "Give that block, as `getblock` at verbosity 3 prints it.",
            )
        }));
        gaps.extend((self.without_height > 0).then(|| {
            let what = format!(
                "Filters or blocks left out because their heights are unknown: {}.",
                self.without_height
            );
            Gap::new(GapKind::Unproved, what, "--headers gives them theirs.")
        }));
        gaps
    }
}

/// A run of just one claim.
fn alone(source: &str, first_height: Option<u64>, claim: Claim) -> Claims {
    Claims { source: source.into(), first_height, step: 1, claims: vec![claim], stop: None }
}

/// Collects each filter that we build as a claim of the source "blocks".
struct BlockClaims(Vec<Claims>);

impl Rows<BuiltFilter> for BlockClaims {
    fn push(&mut self, built: BuiltFilter) {
        let claim = Claim {
            block: Some(built.hash),
            filter: Some(FilterHash::hash(&built.filter)),
            header: built.header,
            derived: built.prevouts_source == PrevoutSource::Derived,
        };
        self.0.push(alone("blocks", built.height, claim));
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

/// `None` unless both are known.
fn same<T: PartialEq>(a: Option<T>, b: Option<T>) -> Option<bool> {
    Some(a? == b?)
}

/// What [`compare`] finds. The fields are those of [`Compared`].
struct Agreement {
    sources: Vec<SourceRow>,
    last_agreed: Option<u64>,
    parting: Option<Parting>,
}

/// Goes up through the heights, and compares every two sources' claims about each.
fn compare(by_height: &BTreeMap<u64, Vec<(&str, &Claim)>>) -> Agreement {
    let (mut sources, mut last_agreed, mut parting) = (BTreeMap::new(), None, None);
    // A header inherits the doubt of every filter since the last that another source bore out.
    let mut in_doubt = false;
    for (&height, claims) in by_height {
        let pairs = || claims.iter().flat_map(|a| claims.iter().map(move |b| (a, b)));
        let differing = pairs().filter_map(|(a, b)| {
            let filters = same(a.1.filter, b.1.filter);
            let derived = a.1.derived || b.1.derived || in_doubt && filters.is_none();
            (filters == Some(false) || same(a.1.header, b.1.header) == Some(false)).then(|| {
                Parting {
                    height,
                    in_filter: filters == Some(false),
                    same_block: same(a.1.block, b.1.block),
                    derived,
                    sides: [a, b].map(|&(source, &Claim { block, filter, header, .. })| Side {
                        source: source.into(),
                        block,
                        filter_hash: filter,
                        header,
                    }),
                }
            })
        });
        parting = parting.or_else(|| differing.min_by_key(|parting| parting.derived));
        for &(source, claim) in claims {
            let others = || claims.iter().filter(|other| other.0 != source && parting.is_none());
            let by_header = others().any(|other| same(claim.header, other.1.header).is_some());
            let agreed =
                by_header || others().any(|other| same(claim.filter, other.1.filter).is_some());
            in_doubt = !by_header && (in_doubt || claim.derived && !agreed);
            last_agreed = by_header.then_some(height).or(last_agreed);
            let new = || SourceRow {
                source: source.into(),
                first: height,
                last: height,
                heights: 0,
                agreed: 0,
                last_agreed: None,
            };
            let row = sources.entry(source).or_insert_with(new);
            row.heights += u64::from(row.heights == 0 || row.last < height);
            row.last = height;
            if agreed && row.last_agreed.replace(height) != Some(height) {
                row.agreed += 1;
            }
        }
    }
    Agreement { sources: sources.into_values().collect(), last_agreed, parting }
}
