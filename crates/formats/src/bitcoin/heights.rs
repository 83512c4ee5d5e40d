//! The height of each block of a chain, from its headers.

use std::io::{BufRead, Read};

use bitcoin::BlockHash;
use bitcoin::block::Header;
use bitcoin::consensus::encode::deserialize;
use bitcoin::constants::genesis_block;
use bitcoin::hashes::Hash;
use filterlab_chain::bitcoin::{HeaderList, NETWORKS};
use filterlab_chain::{BlockRange, Cause, Place, ReadError};

use super::block_dn::Span;
use super::payload::{as_text, push_digits};
use crate::Source;
use crate::json::Records;

/// The half of a block's hash that proof of work leaves random.
pub(super) type ShortHash = [u8; 16];

pub(super) fn short(hash: BlockHash) -> ShortHash {
    std::array::from_fn(|at| hash.as_byte_array()[at])
}

/// One chain's blocks, at 20 bytes each.
#[derive(Clone, Default)]
pub struct Heights {
    source: Option<Source>,
    /// The whole hash of each block by height, which is kept only on request.
    hashes: Option<Vec<BlockHash>>,
    /// Sorted once it is read.
    blocks: Vec<(ShortHash, u32)>,
    last: Option<(BlockHash, u32)>,
    /// Whether the genesis block is known only as the parent of the first header.
    implies_genesis: bool,
}

impl HeaderList for Heights {
    fn span(&self) -> Option<BlockRange> {
        let (_, last) = self.last?;
        let given = self.blocks.len() as u64 - u64::from(self.implies_genesis);
        BlockRange::new((u64::from(last) + 1).checked_sub(given)?, last.into())
    }

    fn height_of(&self, block: BlockHash) -> Option<u64> {
        self.of(block)
    }
}

impl Heights {
    /// Reads headers end to end, in binary or hex, or the JSON of `getblockheader` or of Esplora.
    pub fn read(source: &Source) -> Result<Self, ReadError> {
        Self::read_keeping(source, None)
    }

    /// The first height, and the hash of each block from there on. `None` without headers. Few
    /// runs need them, so the headers are read again.
    pub(super) fn hashes(&self) -> Result<Option<(u64, Vec<BlockHash>)>, ReadError> {
        let (Some(source), Some((_, last))) = (&self.source, self.last) else { return Ok(None) };
        let hashes = Self::read_keeping(source, Some(Vec::new()))?.hashes.unwrap_or_default();
        Ok(Some(((u64::from(last) + 1).saturating_sub(hashes.len() as u64), hashes)))
    }

    fn read_keeping(source: &Source, hashes: Option<Vec<BlockHash>>) -> Result<Self, ReadError> {
        let whole = |cause| source.error(Place::WholeFile, cause);
        let mut heights = Self { source: Some(source.clone()), hashes, ..Self::default() };
        let mut head = Vec::new();
        source.text()?.take(32).read_to_end(&mut head).map_err(|error| whole(error.into()))?;
        match head.trim_ascii_start().first() {
            None => return Err(whole(Cause::Empty)),
            // Every header's version has a zero byte, or else its parent's hash has.
            _ if as_text(&head).is_none() && head.contains(&0) => heights.read_binary(source)?,
            Some(b'{' | b'[') => heights.read_json(source)?,
            Some(_) => heights.read_hex(source)?,
        }
        heights.last.ok_or_else(|| whole(Cause::Malformed("it holds no header".into())))?;
        heights.blocks.sort_unstable();
        Ok(heights)
    }

    pub fn of(&self, block: BlockHash) -> Option<u64> {
        self.of_short(short(block)).map(u64::from)
    }

    pub(super) fn of_short(&self, block: ShortHash) -> Option<u32> {
        let at = self.blocks.binary_search_by_key(&block, |&(hash, _)| hash).ok()?;
        Some(self.blocks[at].1)
    }

    fn read_binary(&mut self, source: &Source) -> Result<(), ReadError> {
        let (mut bytes, mut header) = (source.bytes()?, [0; Header::SIZE]);
        for at in (0..).step_by(Header::SIZE) {
            let fault = |cause| source.error(Place::Byte(at), cause);
            if bytes.fill_buf().map_err(|error| fault(error.into()))?.is_empty() {
                break;
            }
            bytes.read_exact(&mut header).map_err(|error| fault(error.into()))?;
            self.add_header(&header).map_err(fault)?;
        }
        Ok(())
    }

    fn read_hex(&mut self, source: &Source) -> Result<(), ReadError> {
        let mut digits = Vec::new();
        for line in source.lines()? {
            let (number, line) = line?;
            let fault = |cause| source.error(Place::Line(number), cause);
            push_digits(&line, &mut digits).map_err(fault)?;
            let (headers, rest) = digits.as_chunks::<{ 2 * Header::SIZE }>();
            for header in headers {
                self.add_header(&const_hex::decode(header).unwrap_or_default()).map_err(fault)?;
            }
            digits = rest.to_vec();
        }
        let cut = || source.error(Place::WholeFile, Cause::Truncated("a header"));
        digits.is_empty().then_some(()).ok_or_else(cut)
    }

    fn read_json(&mut self, source: &Source) -> Result<(), ReadError> {
        #[derive(serde::Deserialize)]
        struct Described {
            #[serde(alias = "id")]
            hash: String,
            height: u32,
            previousblockhash: Option<String>,
        }
        // Esplora lists the newest first, a page at a time.
        let mut described = Vec::new();
        for record in Records::new(source)? {
            let record = record?;
            let item = record.item()?;
            let Described { hash, height, previousblockhash } = item.parse()?;
            let parse = |text: String| {
                text.parse().map_err(|_| item.error(Cause::Malformed("not a block hash".into())))
            };
            let parent = previousblockhash.map(parse).transpose()?;
            described.push((height, parse(hash)?, parent, item.error(Cause::Empty).place()));
        }
        described.sort_by_key(|&(height, ..)| height);
        described.into_iter().try_for_each(|(height, hash, parent, place)| {
            self.add(hash, parent, Some(height)).map_err(|cause| source.error(place, cause))
        })
    }

    fn add_header(&mut self, bytes: &[u8]) -> Result<(), Cause> {
        let header: Header = deserialize(bytes).map_err(|_| Cause::Truncated("a header"))?;
        let parent = header.prev_blockhash;
        if self.last.is_none()
            && NETWORKS.iter().any(|&net| genesis_block(net).block_hash() == parent)
        {
            self.add(parent, None, Some(0))?;
            self.implies_genesis = true;
        }
        let named = self.source.as_ref().filter(|_| self.last.is_none()).and_then(Span::of);
        let stated =
            (parent == BlockHash::all_zeros()).then_some(0).or(named.map(|span| span.first));
        self.add(header.block_hash(), Some(parent), stated)
    }

    /// Only an unbroken chain can show that a block is not on it.
    fn add(
        &mut self,
        hash: BlockHash,
        parent: Option<BlockHash>,
        stated: Option<u32>,
    ) -> Result<(), Cause> {
        let height = match self.last {
            // Pages of headers overlap by one.
            Some((last, _)) if last == hash => return Ok(()),
            Some((last, height)) => height
                .checked_add(1)
                .filter(|&next| {
                    parent.is_none_or(|p| p == last) && stated.is_none_or(|s| s == next)
                })
                .ok_or("this header does not follow the one before it"),
            None => stated.ok_or(
                "bare headers give heights only from the genesis block on; start there, give \
                 them as `getblockheader` prints them, or name the file block-FIRST-LAST.header",
            ),
        };
        let height = height.map_err(|fault| Cause::Malformed(fault.into()))?;
        self.blocks.push((short(hash), height));
        self.hashes.iter_mut().for_each(|hashes| hashes.push(hash));
        self.last = Some((hash, height));
        Ok(())
    }
}
