//! The basic filter of each block, and the chain of their headers.

use bitcoin::BlockHash;
use filterlab_bip158::FilterHeader;
use filterlab_chain::bitcoin::{
    Block, PrevoutCounts, PrevoutSource, bits_per_element, known_filter,
};
use filterlab_chain::{BlockSet, Blocks, Needs, Origin};
use filterlab_experiment::{Experiment, Rows, run_listing};
use serde::{Serialize, Serializer};

use super::error::{Error, UnknownPrevouts};
use super::headers::{HeaderChain, HeaderLink};

/// The result of `bip158 build`: totals over all the blocks.
#[derive(Debug, Default, Serialize)]
pub struct Built {
    pub origin: Origin,
    /// The number of scripts in all the filters together.
    pub n: u64,
    pub filter_bytes: u64,
    pub block_bytes: u64,
    pub bits_per_element: Option<f64>,
    /// Where the scripts that the blocks spend came from.
    pub prevouts: PrevoutCounts,
    /// The last block whose filter header could be computed.
    #[serde(skip)]
    pub last_header: Option<LastHeader>,
    /// The number of blocks whose filter header could not, as the one before it is unknown.
    #[serde(skip)]
    pub without_header: u64,
    /// The number of blocks whose hash misses their own target.
    #[serde(skip)]
    pub without_proof_of_work: u64,
    #[serde(skip)]
    heights: BlockSet,
}

/// How far the chain of filter headers reaches.
#[derive(Clone, Copy, Debug)]
pub struct LastHeader {
    pub height: Option<u64>,
    pub block: BlockHash,
    pub header: FilterHeader,
}

/// One block's basic filter.
#[derive(Clone, Debug, Serialize)]
pub struct BuiltFilter {
    pub hash: BlockHash,
    pub height: Option<u64>,
    /// BIP158's N: the number of distinct scripts in the filter.
    pub n: u64,
    pub filter_bytes: u64,
    pub block_bytes: u64,
    /// 8 × `filter_bytes` / `n`, so the count that opens the filter is included. `None` for an
    /// empty filter.
    pub bits_per_element: Option<f64>,
    /// The least certain source that any of the block's spent scripts came from.
    pub prevouts_source: PrevoutSource,
    pub prevouts: PrevoutCounts,
    /// BIP157's filter header. `None` if that of the previous block is unknown.
    pub header: Option<FilterHeader>,
    #[serde(serialize_with = "as_hex")]
    pub filter: Vec<u8>,
    /// False for a block whose header is damaged or made up.
    pub proof_of_work: bool,
    #[serde(skip)]
    link: HeaderLink,
}

/// Builds every filter, or none if a spent script is unknown. `previous` is the header of the
/// block before the lowest.
pub fn run(
    blocks: &dyn Blocks,
    previous: Option<FilterHeader>,
    rows: &mut dyn Rows<BuiltFilter>,
) -> Result<Built, Error> {
    let built = run_listing(blocks, Build { previous }, rows)?;
    blocks.report_missing(&built.heights);
    Ok(Built { origin: blocks.origin(), ..built })
}

struct Build {
    previous: Option<FilterHeader>,
}

#[derive(Default)]
struct BuildTotals {
    built: Built,
    headers: HeaderChain,
    unknown: Option<UnknownPrevouts>,
}

impl Experiment for Build {
    type Block = Block;
    type Row = BuiltFilter;
    type Totals = BuildTotals;
    type Summary = Built;
    type Error = Error;

    const NEEDS: Needs = Needs::OneChain;

    fn measure(&self, block: &Block) -> Result<BuiltFilter, Error> {
        let (&Block { hash, height, .. }, filter) = (block, known_filter(block)?);
        let (n, filter_bytes) = (filter.n().into(), filter.as_bytes().len() as u64);
        let parent = block.block.header.prev_blockhash;
        Ok(BuiltFilter {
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
            link: HeaderLink {
                block: hash,
                parent,
                height,
                filter: filter.filter_hash(),
                served: None,
            },
        })
    }

    fn add(
        &self,
        BuildTotals { built, headers, unknown }: &mut BuildTotals,
        row: &mut BuiltFilter,
    ) -> Result<(), Error> {
        if row.prevouts.unknown > 0 {
            let first = UnknownPrevouts {
                scripts: 0,
                blocks: 0,
                first: row.hash,
                first_height: row.height,
            };
            let unknown = unknown.get_or_insert(first);
            (unknown.scripts, unknown.blocks) =
                (unknown.scripts + row.prevouts.unknown, unknown.blocks + 1);
        }
        row.header = headers.follow(row.link, self.previous)?;
        built.heights.add(row.height);
        built.n += row.n;
        built.filter_bytes += row.filter_bytes;
        built.block_bytes += row.block_bytes;
        built.prevouts += row.prevouts;
        if let Some(header) = row.header {
            built.last_header = Some(LastHeader { height: row.height, block: row.hash, header });
        }
        built.without_header += u64::from(row.header.is_none());
        built.without_proof_of_work += u64::from(!row.proof_of_work);
        Ok(())
    }

    fn finish(self, BuildTotals { built, unknown, .. }: BuildTotals) -> Result<Built, Error> {
        match unknown {
            Some(unknown) => Err(Error::UnknownPrevouts(unknown)),
            None if built.block_bytes == 0 => Err(Error::NoBlocks),
            None => Ok(Built {
                bits_per_element: bits_per_element(built.filter_bytes, built.n),
                ..built
            }),
        }
    }
}

fn as_hex<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&bitcoin::hex::DisplayHex::as_hex(bytes))
}
