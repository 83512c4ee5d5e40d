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
use super::headers::{HeaderChain, Link};

#[derive(Debug, Default, Serialize)]
pub struct Built {
    pub origin: Origin,
    pub n: u64,
    pub filter_bytes: u64,
    pub block_bytes: u64,
    pub bits_per_element: Option<f64>,
    pub prevouts: PrevoutCounts,
    /// The last block that has a header.
    #[serde(skip)]
    pub last_header: Option<(Option<u64>, BlockHash, FilterHeader)>,
    #[serde(skip)]
    pub without_header: u64,
    #[serde(skip)]
    pub without_proof_of_work: u64,
    #[serde(skip)]
    heights: BlockSet,
}

#[derive(Clone, Debug, Serialize)]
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
    #[serde(skip)]
    link: Link,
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

impl Experiment for Build {
    type Block = Block;
    type Row = BuiltFilter;
    type Totals = (Built, HeaderChain, Option<UnknownPrevouts>);
    type Summary = Built;
    type Error = Error;

    const NEEDS: Needs = Needs::ChainOrder;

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
            link: Link { block: hash, parent, height, filter: filter.filter_hash(), served: None },
        })
    }

    fn add(
        &self,
        (built, headers, unknown): &mut Self::Totals,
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
        built.last_header =
            row.header.map(|header| (row.height, row.hash, header)).or(built.last_header);
        built.without_header += u64::from(row.header.is_none());
        built.without_proof_of_work += u64::from(!row.proof_of_work);
        Ok(())
    }

    fn finish(self, (built, _, unknown): Self::Totals) -> Result<Built, Error> {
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
