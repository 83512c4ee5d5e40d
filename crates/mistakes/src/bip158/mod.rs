//! How implementations have got BIP158 wrong.

mod explain;
mod steps;

pub use explain::explain;
pub use steps::{Coded, Scripts, key_of_block, misread_key, value, widest};

use crate::catalogue::catalogue;

catalogue! {
    KeyByteOrder(KeyOrder: [KeyOrder::FromDisplayedHash, KeyOrder::Reversed, KeyOrder::BigEndianWords])
        = "key_byte_order", "the key's bytes are in the wrong order, as in a displayed hash";
    CoinbaseLeftOut = "coinbase_left_out", "the coinbase's outputs are left out";
    OpReturnKept(OpReturns: [OpReturns::All, OpReturns::WithOtherOpcodes]) = "op_return_kept",
        "an output that starts with OP_RETURN is kept";
    SpentScriptsLeftOut = "spent_scripts_left_out", "spent scripts are left out";
    EmptyScriptKept = "empty_script_kept", "an empty script is kept";
    UnspendableDropped(Unspendable: [Unspendable::Unparsable, Unspendable::TooLong])
        = "unspendable_dropped", "a script that does not parse, or is too long to spend, is dropped";
    DuplicatesKept = "duplicates_kept", "a script that occurs twice is put in twice";
    ModuloForProduct = "modulo_for_product",
        "a hash is reduced modulo N x M, not by the 128-bit product";
    CollisionsDropped(Counted: [Counted::Afterwards, Counted::Before]) = "collisions_dropped",
        "one of two elements with the same value is dropped";
    QuotientCutShort(Cut: Cut::ALL) = "quotient_cut_short",
        "a long quotient's run of ones is cut short";
    EmptyFilterWithoutCount = "empty_filter_without_count",
        "the empty filter is written as no bytes, not as 00";
    CountLeftOut = "count_left_out", "the leading count N is left out";
    CountInOneByte = "count_in_one_byte", "the count N takes 1 byte, and is no CompactSize";
    CountInTwoBytes(Endian: Endian::BOTH) = "count_in_two_bytes",
        "the count N takes 2 bytes, and is no CompactSize";
    CountInFourBytes(Endian: Endian::BOTH) = "count_in_four_bytes",
        "the count N takes 4 bytes, and is no CompactSize";
    CountInEightBytes(Endian: Endian::BOTH) = "count_in_eight_bytes",
        "the count N takes 8 bytes, and is no CompactSize";
    CountBoundary(Boundary: [Boundary::LateAt253, Boundary::EarlyAt65535, Boundary::NeverWider])
        = "count_boundary", "N's CompactSize changes its width at the wrong count";
    CountInOtherVarint(Varint: Varint::ALL) = "count_in_other_varint",
        "the count N is another varint than the shortest CompactSize";
    HeaderOrder(HeaderParts: [HeaderParts::Swapped, HeaderParts::PreviousAsDisplayed])
        = "header_order", "a header's two parts are swapped, or hashed in display order";
    EmptyQueryMatches = "empty_query_matches", "an empty query matches";
    AndForOr = "and_for_or", "a query needs all of its elements, instead of one";
    ZeroAlwaysMatches = "zero_always_matches",
        "an element whose value is 0 matches every filter, even the empty one";
    MalformedCountReadAsZero = "malformed_count_read_as_zero", "a malformed N is read as 0";
    CodesUnchecked = "codes_unchecked", "the codes after N are not checked";
}

/// The step of building a filter at which a mistake is made.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Key,
    Elements,
    Values,
    Codes,
    Count,
}

impl Mistake {
    /// `None` if the filter's bytes come out right.
    fn step(self) -> Option<Step> {
        use Mistake::*;
        match self {
            KeyByteOrder(_) => Some(Step::Key),
            CoinbaseLeftOut
            | OpReturnKept(_)
            | SpentScriptsLeftOut
            | EmptyScriptKept
            | UnspendableDropped(_)
            | DuplicatesKept => Some(Step::Elements),
            ModuloForProduct => Some(Step::Values),
            CollisionsDropped(_) | QuotientCutShort(_) => Some(Step::Codes),
            EmptyFilterWithoutCount
            | CountLeftOut
            | CountInOneByte
            | CountInTwoBytes(_)
            | CountInFourBytes(_)
            | CountInEightBytes(_)
            | CountBoundary(_)
            | CountInOtherVarint(_) => Some(Step::Count),
            HeaderOrder(_)
            | EmptyQueryMatches
            | AndForOr
            | ZeroAlwaysMatches
            | MalformedCountReadAsZero
            | CodesUnchecked => None,
        }
    }
}

/// A wrong way to take SipHash's key from a block's hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyOrder {
    /// The first half of the hash as nodes display it.
    FromDisplayedHash,
    /// The right 16 bytes, from last to first.
    Reversed,
    /// The right 16 bytes, read as two big-endian words.
    BigEndianWords,
}

/// Some of the outputs that start with OP_RETURN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpReturns {
    All,
    /// Those in which more than pushes of data follow.
    WithOtherOpcodes,
}

/// Why no spend of a script can be valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unspendable {
    Unparsable,
    TooLong,
}

/// Whether N is counted before colliding values are dropped, or afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    Before,
    Afterwards,
}

/// What becomes of a quotient that is too long for the word in which it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    AtMost(u64),
    Modulo(u64),
}

impl Cut {
    /// The limits of words of 32 and 64 bits, of the latter less a byte, and of a count in a byte.
    const ALL: [Self; 9] = {
        use Cut::{AtMost, Modulo};
        [
            AtMost(31),
            AtMost(32),
            AtMost(56),
            AtMost(63),
            AtMost(64),
            AtMost(255),
            Modulo(32),
            Modulo(64),
            Modulo(256),
        ]
    };
}

/// The order of a number's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endian {
    Little,
    Big,
}

impl Endian {
    const BOTH: [Self; 2] = [Self::Little, Self::Big];
}

/// Where a CompactSize takes the wrong width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    LateAt253,
    EarlyAt65535,
    /// It never grows beyond three bytes.
    NeverWider,
}

/// A count of varying length that is not the shortest CompactSize.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Varint {
    /// Seven bits a byte, as Protocol Buffers and Go's `binary.PutUvarint` write it.
    Leb128,
    /// CompactSize's tag and then so many bytes, whatever the count.
    Tagged(usize, Endian),
}

impl Varint {
    const ALL: [Self; 7] = {
        use Endian::{Big, Little};
        use Varint::{Leb128, Tagged};
        [
            Leb128,
            Tagged(2, Little),
            Tagged(2, Big),
            Tagged(4, Little),
            Tagged(4, Big),
            Tagged(8, Little),
            Tagged(8, Big),
        ]
    };
}

/// A wrong way to join a filter's hash and the previous header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeaderParts {
    Swapped,
    PreviousAsDisplayed,
}
