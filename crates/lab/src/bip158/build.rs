//! The basic filter of each block, and the chain of their headers.

use std::fmt;

use bitcoin::BlockHash;
use filterlab_bip158::FilterHeader;
use filterlab_blocks::Input;
use filterlab_blocks::bitcoin::{Block, PrevoutCounts, PrevoutSource, each_block};
use serde::{Serialize, Serializer};

use super::headers::{self, Link};
use super::{Error, known_filter, sort_by_height};
use crate::Origin;

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Built {
    pub origin: Origin,
    pub blocks: Vec<BuiltFilter>,
    pub n: u64,
    pub filter_bytes: u64,
    pub block_bytes: u64,
    pub bits_per_element: Option<f64>,
    pub prevouts: PrevoutCounts,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct BuiltFilter {
    pub hash: BlockHash,
    pub height: Option<u64>,
    pub n: u64,
    pub filter_bytes: u64,
    pub block_bytes: u64,
    /// The count that opens the filter is included. `None` for an empty filter.
    pub bits_per_element: Option<f64>,
    pub prevouts_source: PrevoutSource,
    pub prevouts: PrevoutCounts,
    /// `None` where the previous block's is unknown.
    pub header: Option<FilterHeader>,
    #[serde(serialize_with = "as_hex")]
    pub filter: Vec<u8>,
    /// False for a block whose header is damaged or made up.
    pub proof_of_work: bool,
}

/// The spent scripts that stand in the way of exact filters.
#[derive(Debug, thiserror::Error)]
pub struct UnknownPrevouts {
    scripts: u64,
    blocks: u64,
    first: BlockHash,
    first_name: String,
}

impl fmt::Display for UnknownPrevouts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scripts, blocks, first, first_name } = self;
        let are = if *scripts == 1 { "script is" } else { "scripts are" };
        write!(f, "no exact filter: {scripts} spent {are} unknown in ")?;
        match blocks {
            1 => write!(f, "{first_name}")?,
            _ => write!(f, "{blocks} blocks, of which the first is {first_name}")?,
        }
        write!(
            f,
            "; `bitcoin-cli getblock {first} 3` supplies them, as do `filterlab record bitcoin` \
             and a node's blocks/ folder"
        )
    }
}

/// Builds every filter, or none if a spent script is unknown. `previous` is the header of the
/// block before the lowest.
pub fn build(input: &Input, previous: Option<FilterHeader>) -> Result<Built, Error> {
    let (mut rows, mut unknown) = (Vec::new(), None::<UnknownPrevouts>);
    each_block(input, build_one, |built| {
        match (built, &mut unknown) {
            (Ok(row), None) => rows.push(row),
            (Ok(_), Some(_)) => {}
            (Err(Error::UnknownPrevouts(first)), None) => unknown = Some(first),
            (Err(Error::UnknownPrevouts(more)), Some(total)) => {
                total.scripts += more.scripts;
                total.blocks += 1;
            }
            (Err(error), _) => return Err(error),
        }
        Ok(())
    })?;
    if let Some(unknown) = unknown {
        return Err(Error::UnknownPrevouts(unknown));
    }
    if rows.is_empty() {
        return Err(Error::NoBlocks);
    }
    sort_by_height(&mut rows, |(row, _)| row.height);
    let (mut blocks, links): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    for (row, header) in blocks.iter_mut().zip(headers::chain(&links, previous)?) {
        row.header = header;
    }
    let total = |of: fn(&BuiltFilter) -> u64| blocks.iter().map(of).sum();
    let (n, filter_bytes) = (total(|row| row.n), total(|row| row.filter_bytes));
    Ok(Built {
        origin: Origin::of(input),
        n,
        filter_bytes,
        block_bytes: total(|row| row.block_bytes),
        bits_per_element: bits_per_element(filter_bytes, n),
        prevouts: blocks.iter().map(|row| row.prevouts).sum(),
        blocks,
    })
}

fn build_one(block: Block) -> Result<(BuiltFilter, Link), Error> {
    let Block { hash, height, .. } = block;
    if let scripts @ 1.. = block.prevouts.unknown() {
        let unknown = UnknownPrevouts { scripts, blocks: 1, first: hash, first_name: block.name() };
        return Err(Error::UnknownPrevouts(unknown));
    }
    let filter = known_filter(&block)?;
    let (n, filter_bytes) = (filter.n().into(), filter.as_bytes().len() as u64);
    let row = BuiltFilter {
        hash,
        height,
        n,
        filter_bytes,
        block_bytes: block.size as u64,
        bits_per_element: bits_per_element(filter_bytes, n),
        prevouts_source: block.prevouts.source(),
        prevouts: block.prevouts.counts(),
        header: None,
        filter: filter.as_bytes().into(),
        proof_of_work: block.has_proof_of_work(),
    };
    let parent = block.block.header.prev_blockhash;
    Ok((row, Link { block: hash, parent, height, filter: filter.filter_hash(), served: None }))
}

pub(super) fn bits_per_element(bytes: u64, n: u64) -> Option<f64> {
    (n > 0).then(|| 8.0 * bytes as f64 / n as f64)
}

fn as_hex<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&bitcoin::hex::DisplayHex::as_hex(bytes))
}
