//! How implementations have got logsBloom wrong.

mod steps;

pub use steps::{Log, bloom_of_block, bloom_of_items, bloom_of_logs, hash, places, positions};

use crate::catalogue::catalogue;

catalogue! {
    LeadingZerosStripped = "leading_zeros_stripped",
        "an item's leading zeros are stripped before hashing";
    HashedAsText(HexText: [HexText::Bare, HexText::Prefixed]) = "hashed_as_text",
        "an item's hex text is hashed instead of its bytes";
    Sha3ForKeccak = "sha3_for_keccak", "SHA3-256 is used instead of Keccak-256";
    TopicNotPadded = "topic_not_padded", "an address in a topic is hashed without its padding";
    EmitterPadded = "emitter_padded", "an emitter's address is padded to 32 bytes";
    BitOrderReversed = "bit_order_reversed",
        "the bits of each byte of the bloom are in reverse order";
    ByteOrderReversed = "byte_order_reversed", "the bytes of the bloom are in reverse order";
    BloomReversed = "bloom_reversed", "the bloom's bits are counted from its other end";
    BitsToggled = "bits_toggled", "bits are toggled instead of set";
    EmitterLeftOut = "emitter_left_out", "a log's address is left out";
    LastReceiptOnly = "last_receipt_only", "a block's bloom is that of its last receipt";
    OrForAnd(Parts: [Parts::All, Parts::Topics]) = "or_for_and",
        "a query matches when any of its parts does, instead of all";
    AndForOr = "and_for_or", "a query needs all of its alternatives, instead of one";
    WildcardMatchesNothing = "wildcard_matches_nothing",
        "a topic position without alternatives matches nothing";
}

/// Whether hex text opens with `0x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HexText {
    Bare,
    Prefixed,
}

/// Some parts of a query: its address and topics, or its topics alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parts {
    All,
    Topics,
}
