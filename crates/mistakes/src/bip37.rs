//! How implementations have got BIP37 wrong, or have read it otherwise than Bitcoin Core.

use crate::catalogue::catalogue;

catalogue! {
    SeedNotWrapped = "seed_not_wrapped", "a seed is not wrapped to 32 bits";
    SeedSigned = "seed_signed", "a seed is a signed number";
    HashSigned(Negative: [Negative::WrappedAround, Negative::SignDropped]) = "hash_signed",
        "a hash is a signed number when it is reduced to a position";
    Murmur3Tail(Tail: [Tail::Dropped, Tail::Signed, Tail::Reversed]) = "murmur3_tail",
        "Murmur3's last one to three bytes are dropped, signed or reversed";
    BitOrderReversed = "bit_order_reversed", "the bits of each byte are in reverse order";
    LengthInOneByte = "length_in_one_byte",
        "the filter's length is written as one byte, not as a CompactSize";
    NoBytesMatchNothing = "no_bytes_match_nothing",
        "a filter of no bytes matches nothing, not even what was put in";
    LimitsUnchecked(Limits: [Limits::Both, Limits::Hashes, Limits::Bytes]) = "limits_unchecked",
        "the limit of 36,000 bytes or of 50 hashes is not enforced";
    SizeNotClamped(Unclamped: Unclamped::ALL) = "size_not_clamped",
        "the size is not held to 36,000 bytes";
    HashesRoundedToZero = "hashes_rounded_to_zero",
        "the number of hashes is rounded down to 0, so everything matches";
    ExactDivision(Least: [Least::Nothing, Least::OneHash, Least::OneByteAndHash])
        = "exact_division",
        "bits are divided by elements exactly, or at least one hash is kept, unlike in Core";
    SizeRoundedUp(Rounding: [Rounding::Up, Rounding::Nearest]) = "size_rounded_up",
        "bytes and hashes are rounded up or to the nearest, not down";
    OutpointsNotAdded = "outpoints_not_added",
        "a matched output's outpoint is not added to the filter";
    OutpointsAlwaysAdded(Flags: [Flags::Any, Flags::PubkeyOnly]) = "outpoints_always_added",
        "an outpoint is added although the flags say not to";
    TxidInDisplayOrder = "txid_in_display_order", "the txid is tested in display order";
    WitnessTested = "witness_tested", "a witness's items are tested";
    FlagsNotMasked = "flags_not_masked",
        "flags above 3 update nothing, where Core looks at the low two bits";
    MalformedScriptSkipped = "malformed_script_skipped",
        "the pushes before a malformed opcode are not tested";
    FirstMatchEnds(FirstMatch: FirstMatch::BOTH) = "first_match_ends",
        "the outputs after a transaction's first match are not visited";
}

/// How a negative hash becomes a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Negative {
    WrappedAround,
    SignDropped,
}

/// What becomes of the bytes after Murmur3's last whole word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    Dropped,
    Signed,
    Reversed,
}

/// One of BIP37's two limits on a filter, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limits {
    Both,
    Bytes,
    Hashes,
}

/// How a size over the limit is worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unclamped {
    /// Whether the bytes are held to the limit in bits, where others hold them to none.
    pub has_limit_of_bits: bool,
    /// Whether bits are divided by elements as whole numbers.
    pub divides_as_core: bool,
}

impl Unclamped {
    const ALL: [Self; 4] = [
        Self { has_limit_of_bits: false, divides_as_core: false },
        Self { has_limit_of_bits: true, divides_as_core: false },
        Self { has_limit_of_bits: false, divides_as_core: true },
        Self { has_limit_of_bits: true, divides_as_core: true },
    ];
}

/// The least that a filter is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Least {
    Nothing,
    OneHash,
    OneByteAndHash,
}

/// A way to round other than down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Up,
    Nearest,
}

/// The update flags that are taken for `BLOOM_UPDATE_ALL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flags {
    Any,
    PubkeyOnly,
}

/// The matches after which no more outputs are visited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstMatch {
    OfTxidOrOutput,
    OfOutput,
}

impl FirstMatch {
    pub const BOTH: [Self; 2] = [Self::OfTxidOrOutput, Self::OfOutput];
}
