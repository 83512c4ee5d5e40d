//! A logsBloom from items and from logs.

use alloy_primitives::Bytes;
use filterlab_blocks::ethereum::map_blocks;
use filterlab_blocks::{Input, ReadError};
use filterlab_logs_bloom::{Bloom, ItemBits};
use serde::Serialize;

use super::{BlockId, as_hex};
use crate::Origin;

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Built {
    /// Of every item and every log.
    #[serde(serialize_with = "as_hex")]
    pub bloom: Bloom,
    pub bits_set: u64,
    pub fp_from_fill: f64,
    pub items: Vec<Item>,
    /// `None` if no blocks were named.
    pub origin: Option<Origin>,
    /// Those whose logs were given.
    pub blocks: Vec<BlockBloom>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Item {
    pub item: Bytes,
    pub positions: [u16; 3],
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct BlockBloom {
    #[serde(flatten)]
    pub id: BlockId,
    pub logs: u64,
    pub bits_set: u64,
    #[serde(serialize_with = "as_hex")]
    pub bloom: Bloom,
}

pub fn run(items: &[&[u8]], input: Option<&Input>) -> Result<Built, ReadError> {
    let blocks = input.map(blooms_of_logs).transpose()?.unwrap_or_default();
    let bloom = items.iter().collect::<Bloom>() | blocks.iter().map(|block| block.bloom).collect();
    let item = |item: &&[u8]| Item {
        item: Bytes::copy_from_slice(item),
        positions: ItemBits::of(item).positions(),
    };
    Ok(Built {
        bloom,
        bits_set: bloom.bits_set().into(),
        fp_from_fill: bloom.false_positive_rate(),
        items: items.iter().map(item).collect(),
        origin: input.map(Origin::of),
        blocks,
    })
}

fn blooms_of_logs(input: &Input) -> Result<Vec<BlockBloom>, ReadError> {
    let blooms = map_blocks(input, "Building blooms", |block| {
        let (bloom, logs) = (block.logs_bloom(), block.logs().count() as u64);
        let bits_set = bloom.bits_set().into();
        block.has_logs().then(|| BlockBloom { id: BlockId::of(block), logs, bits_set, bloom })
    })?;
    Ok(blooms.into_iter().flatten().collect())
}
