//! BIP158's steps from a block to its filter, each with the mistakes that can be made in it.
//!
//! Every step takes all of the mistakes that are `made`, and heeds those that are its own.

use bitcoin::consensus::serialize;
use bitcoin::hashes::Hash;
use bitcoin::{BlockHash, Script, Transaction, VarInt};
use filterlab_bip158::{Filter, Key, Params};

use super::Mistake::{self, *};
use super::{Boundary, Counted, Cut, Endian, KeyOrder, OpReturns, Unspendable, Varint};

/// Bitcoin Core's `MAX_SCRIPT_SIZE`.
const LONGEST_SPENDABLE_SCRIPT: usize = 10_000;

/// All of a block that its filter's elements come from.
#[derive(Clone, Copy)]
pub struct Scripts<'a> {
    /// The coinbase first.
    pub transactions: &'a [Transaction],
    pub spent: &'a [&'a Script],
}

impl<'a> Scripts<'a> {
    /// In the order of their bytes.
    pub fn elements(self, made: &[Mistake]) -> Vec<&'a Script> {
        let mut elements = Vec::from_iter(self.occurrences(made));
        elements.sort_unstable();
        if !made.contains(&DuplicatesKept) {
            elements.dedup();
        }
        elements
    }

    /// Each element, as often as the block has it.
    pub(super) fn occurrences(self, made: &[Mistake]) -> impl Iterator<Item = &'a Script> {
        let is_made = |mistake| made.contains(&mistake);
        let is_kept = move |script: &&Script| {
            let is_dropped = is_made(UnspendableDropped(Unspendable::TooLong))
                && script.len() > LONGEST_SPENDABLE_SCRIPT
                || is_made(UnspendableDropped(Unspendable::Unparsable))
                    && script.instructions().any(|step| step.is_err());
            let is_spared = || {
                is_made(OpReturnKept(OpReturns::All))
                    || is_made(OpReturnKept(OpReturns::WithOtherOpcodes))
                        && !script[1..].is_push_only()
            };
            !is_dropped && (!script.is_op_return() || is_spared())
        };
        let transactions = self.transactions.iter().skip(is_made(CoinbaseLeftOut).into());
        let outputs = transactions.flat_map(|transaction| &transaction.output);
        let spent = if is_made(SpentScriptsLeftOut) { &[] } else { self.spent };
        (outputs.map(|output| &*output.script_pubkey).filter(is_kept))
            .chain(spent.iter().copied())
            .filter(move |script| !script.is_empty() || is_made(EmptyScriptKept))
    }
}

pub fn key_of_block(block: BlockHash, made: &[Mistake]) -> Key {
    let mut hash = block.to_byte_array();
    if made.contains(&KeyByteOrder(KeyOrder::FromDisplayedHash)) {
        hash.reverse();
    }
    misread_key(&Key::from_block_hash(Hash::from_byte_array(hash)), made)
}

/// What SipHash is given, of a key that was right.
pub fn misread_key(key: &Key, made: &[Mistake]) -> Key {
    let mut bytes = *key.as_bytes();
    for mistake in made {
        match mistake {
            KeyByteOrder(KeyOrder::Reversed) => bytes.reverse(),
            KeyByteOrder(KeyOrder::BigEndianWords) => bytes.chunks_mut(8).for_each(<[u8]>::reverse),
            _ => {}
        }
    }
    Key::from_bytes(bytes)
}

/// The value of an element's hash, in a set of `n`.
pub fn value(params: Params, hash: u64, n: usize, made: &[Mistake]) -> u64 {
    match made.contains(&ModuloForProduct) {
        true => hash.checked_rem(n as u64 * params.m()).unwrap_or(0),
        false => params.map_to_range(hash, n as u32),
    }
}

/// M plays no part in the codes, and a large one admits the values of a miscounted set.
pub fn widest(params: Params) -> Params {
    Params::new(params.p(), (65_536 << params.p()).min(u32::MAX.into())).unwrap_or(params)
}

/// A set's values and their Golomb-Rice codes: a filter, but for its leading count.
pub struct Coded {
    pub n: usize,
    pub sorted: Vec<u64>,
    pub(super) codes: Vec<u8>,
}

impl Coded {
    pub fn of(params: Params, values: Vec<u64>, made: &[Mistake]) -> Self {
        let mut coded = Self { n: values.len(), sorted: values, codes: Vec::new() };
        coded.sorted.sort_unstable();
        let mut cut = None;
        for &mistake in made {
            match mistake {
                CollisionsDropped(counted) => {
                    coded.sorted.dedup();
                    if counted == Counted::Afterwards {
                        coded.n = coded.sorted.len();
                    }
                }
                QuotientCutShort(how) => cut = Some(how),
                _ => {}
            }
        }
        let p = params.p();
        let written = coded.deltas().scan(0, |sum, delta| {
            let quotient = match (delta >> p, cut) {
                (quotient, Some(Cut::AtMost(most))) => quotient.min(most),
                (quotient, Some(Cut::Modulo(modulus))) => quotient % modulus,
                (quotient, None) => quotient,
            };
            *sum += (quotient << p) + delta % (1 << p);
            Some(*sum)
        });
        if let Ok(filter) = Filter::from_values(widest(params), written.collect()) {
            coded.codes = filter.as_bytes()[VarInt::from(coded.sorted.len()).size()..].into();
        }
        coded
    }

    /// Each value's distance from the one before.
    pub fn deltas(&self) -> impl Iterator<Item = u64> {
        let before = [&0].into_iter().chain(&self.sorted);
        self.sorted.iter().zip(before).map(|(value, before)| value - before)
    }

    pub fn filter(&self, made: &[Mistake]) -> Vec<u8> {
        [&self.count(made)[..], &self.codes].concat()
    }

    pub(super) fn count(&self, made: &[Mistake]) -> Vec<u8> {
        let n = self.n as u64;
        let fixed = |width: usize, endian| match endian {
            Endian::Little => n.to_le_bytes()[..width].to_vec(),
            Endian::Big => n.to_be_bytes()[8 - width..].to_vec(),
        };
        // CompactSize's tags are fd, fe and ff, for 2, 4 and 8 bytes.
        let tagged = |width: usize, endian| {
            [vec![0xfc + width.ilog2() as u8], fixed(width, endian)].concat()
        };
        let miswritten = |&mistake: &Mistake| match mistake {
            EmptyFilterWithoutCount if n == 0 => Some(Vec::new()),
            CountLeftOut => Some(Vec::new()),
            CountInOneByte => Some(fixed(1, Endian::Little)),
            CountInTwoBytes(endian) => Some(fixed(2, endian)),
            CountInFourBytes(endian) => Some(fixed(4, endian)),
            CountInEightBytes(endian) => Some(fixed(8, endian)),
            CountBoundary(Boundary::LateAt253) if n == 253 => Some(fixed(1, Endian::Little)),
            CountBoundary(Boundary::EarlyAt65535) if n == 65_535 => Some(tagged(4, Endian::Little)),
            CountBoundary(Boundary::NeverWider) if n > 65_535 => Some(tagged(2, Endian::Little)),
            CountInOtherVarint(Varint::Tagged(width, endian)) => Some(tagged(width, endian)),
            CountInOtherVarint(Varint::Leb128) => {
                let shifts = (0..).step_by(7).take_while(|&shift| shift == 0 || n >> shift > 0);
                let byte =
                    |shift: u32| (n >> shift) as u8 & 0x7f | u8::from(n >> shift > 0x7f) << 7;
                Some(shifts.map(byte).collect())
            }
            _ => None,
        };
        made.iter().find_map(miswritten).unwrap_or_else(|| serialize(&VarInt(n)))
    }
}
