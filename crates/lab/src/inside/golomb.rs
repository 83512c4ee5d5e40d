//! A block's scripts on their way into a Golomb-coded set.

use bitcoin::{Address, Script, VarInt};
use filterlab_bip158::{Filter, Key, Params};
use filterlab_chain::bitcoin::{Block, bits_per_element, known_elements};

use crate::Error;

/// Our limit on M / 2^P. An element takes about that many bits in unary, and the whole filter is
/// built, so a larger value could exhaust memory.
pub const LONGEST_UNARY: u64 = 4_096;

/// A block's filter, and the path of a few elements into it.
pub struct CodedSet {
    pub elements: u64,
    pub bytes: u64,
    pub bits_per_element: Option<f64>,
    /// Whether some scripts that the block spends are unknown, and so missing from the filter.
    pub approximate: bool,
    pub entries: Vec<Entry>,
}

/// One element at each step of BIP158's coding.
pub struct Entry {
    /// Its place among the sorted values, from 0.
    pub rank: usize,
    /// Its address, or else the script in hex.
    pub script: String,
    /// The script's SipHash under the block's key.
    pub hash: u64,
    /// The hash, mapped to the range from 0 to N * M.
    pub value: u64,
    /// The value less the one before it.
    pub gap: u64,
    /// The gap over 2^P, which is written as so many ones and then a zero.
    pub quotient: u64,
    /// The gap's low P bits, as they stand in the filter's bytes.
    pub remainder: String,
}

/// Builds the filter, and follows `count` elements from the rank `first`. If fewer are left, it
/// follows the last `count`.
pub fn run(block: &Block, params: Params, first: usize, count: usize) -> Result<CodedSet, Error> {
    Error::check_limit(params.m() >> params.p(), LONGEST_UNARY, "for M / 2^P")?;
    let (key, elements) = (Key::from_block_hash(block.hash), known_elements(block)?);
    let filter = Filter::build(params, &key, elements.iter().copied())?;
    let mut hashed: Vec<_> = elements.iter().map(|&script| (key.hash(script), script)).collect();
    hashed.sort_unstable();
    let first = first.min(hashed.len().saturating_sub(count));

    let codes = &filter.as_bytes()[VarInt::from(hashed.len()).size()..];
    let digit = |at: u64| if codes[(at / 8) as usize] << (at % 8) & 0x80 == 0 { '0' } else { '1' };
    let (mut entries, mut previous, mut end) = (Vec::new(), 0, 0);
    for (rank, (value, (hash, script))) in
        filter.values().into_iter().zip(hashed).enumerate().take(first + count)
    {
        let gap = value - previous;
        let (quotient, p) = (gap >> params.p(), u64::from(params.p()));
        (previous, end) = (value, end + quotient + 1 + p);
        if rank >= first {
            let address = Address::from_script(Script::from_bytes(script), block.address_network());
            let script = address.map_or_else(|_| hex::encode(script), |known| known.to_string());
            let remainder = (end - p..end).map(digit).collect();
            entries.push(Entry { rank, script, hash, value, gap, quotient, remainder });
        }
    }
    let (elements, bytes) = (filter.n().into(), filter.as_bytes().len() as u64);
    Ok(CodedSet {
        elements,
        bytes,
        bits_per_element: bits_per_element(bytes, elements),
        approximate: block.prevouts.unknown() > 0,
        entries,
    })
}
