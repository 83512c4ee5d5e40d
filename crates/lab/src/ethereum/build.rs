//! `logs-bloom build`: one logsBloom from items that the user names and from the logs of blocks.
//!
//! This is also the smallest example of an [`Experiment`]. See `MergeLogs`.

use alloy_primitives::Bytes;
use filterlab_chain::ethereum::{Block, BlockId};
use filterlab_chain::{Blocks, Origin, ReadError};
use filterlab_experiment::{Experiment, FlatMapRows, Rows, run_listing};
use filterlab_logs_bloom::{Bloom, ItemBits};
use serde::{Serialize, Serializer};

/// The result of `logs-bloom build`.
#[derive(Debug, Serialize)]
pub struct Built {
    /// The bloom of every item and every log together.
    #[serde(serialize_with = "as_hex")]
    pub bloom: Bloom,
    pub bits_set: u64,
    /// The chance that an absent item gets a "maybe": `(bits_set / 2048)³`.
    pub fp_from_fill: f64,
    pub items: Vec<Item>,
    /// `None` if no blocks were named.
    pub origin: Option<Origin>,
}

/// An address or topic that the user named.
#[derive(Debug, Serialize)]
pub struct Item {
    pub item: Bytes,
    /// The three bits that it sets.
    pub positions: [u16; 3],
}

/// The bloom of one block's logs.
#[derive(Debug, Serialize)]
pub struct BlockBloom {
    #[serde(flatten)]
    pub id: BlockId,
    pub logs: u64,
    pub bits_set: u64,
    #[serde(serialize_with = "as_hex")]
    pub bloom: Bloom,
}

/// Builds the bloom. Each block that came with logs or receipts also goes to `rows`.
pub fn run(
    items: &[&[u8]],
    blocks: Option<&dyn Blocks>,
    rows: &mut dyn Rows<BlockBloom>,
) -> Result<Built, ReadError> {
    // A block without logs has `None` for its row, and this drops those.
    let rows = &mut FlatMapRows(rows, std::convert::identity);
    let of_logs = blocks.map(|blocks| run_listing(blocks, MergeLogs, rows)).transpose()?;
    let bloom = items.iter().collect::<Bloom>() | of_logs.unwrap_or_default();
    let item = |item: &&[u8]| Item {
        item: Bytes::copy_from_slice(item),
        positions: ItemBits::of(item).positions(),
    };
    Ok(Built {
        bloom,
        bits_set: bloom.bits_set().into(),
        fp_from_fill: bloom.false_positive_rate(),
        items: items.iter().map(item).collect(),
        origin: blocks.map(Blocks::origin),
    })
}

/// Makes each block's bloom on any thread, and then merges them with a bitwise or.
struct MergeLogs;

impl Experiment for MergeLogs {
    type Block = Block;
    type Row = Option<BlockBloom>;
    type Totals = Bloom;
    type Summary = Bloom;
    type Error = ReadError;

    fn measure(&self, block: &Block) -> Result<Self::Row, ReadError> {
        let (bloom, logs) = (block.logs_bloom(), block.logs().count() as u64);
        let bits_set = bloom.bits_set().into();
        Ok(block.has_logs().then(|| BlockBloom { id: block.id(), logs, bits_set, bloom }))
    }

    fn add(&self, merged: &mut Bloom, row: &mut Self::Row) -> Result<(), ReadError> {
        row.iter().for_each(|row| *merged |= row.bloom);
        Ok(())
    }

    fn finish(self, merged: Bloom) -> Result<Bloom, ReadError> {
        Ok(merged)
    }
}

fn as_hex<S: Serializer>(bloom: &Bloom, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(bloom)
}
