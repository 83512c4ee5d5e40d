//! Where an implementation can depart from geth's maps or from EIP-8304.

use crate::catalogue::catalogue;

catalogue! {
    AddressPadded = "address_padded", "an address is padded to 32 bytes before hashing";
    LeadingZerosStripped = "leading_zeros_stripped",
        "an item's leading zeros are stripped before hashing";
    RowPeriod(Period: [Period::EveryMap, Period::EveryEpoch, Period::NeverOnBaseLayer])
        = "row_period", "an item moves to another row after the wrong number of maps";
    RowInputBigEndian = "row_input_big_endian", "the map and the layer are hashed in big-endian";
    LayerCapped = "layer_capped", "a layer's number is capped at 3 before hashing";
    IndexCut = "index_cut", "an index is cut to 32 bits before hashing";
    RowLimitsOfEip = "row_limits_of_eip",
        "rows have the limits of EIP-7745's later text, not geth's";
    DelimiterLeftOut(After: [After::AnyBlock, After::EmptyBlock]) = "delimiter_left_out",
        "no index is passed over after a block, or after an empty one";
    LogStraddlesMaps = "log_straddles_maps",
        "a log straddles two maps, as in EIP-7745's earlier text";
    LogMovedEarly = "log_moved_early", "a log moves to the next map although it just fits";
    OrForAnd = "or_for_and", "a query matches when any of its parts does, instead of all";
    AndForOr = "and_for_or", "a query needs all of its alternatives, instead of one";
    AnyPosition = "any_position", "a topic is accepted at any position";
    BaseLayerOnly = "base_layer_only", "only the base layer is searched";
    ParentNumber = "parent_number", "a parent's hash is entered under its child's number";
    LogsCountedFromBlock = "logs_counted_from_block",
        "a log is numbered in its block, not in its transaction";
    EntriesUnsorted = "entries_unsorted", "the entries are left in the chain's order";
}

/// How often an item moves to another row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Period {
    EveryMap,
    EveryEpoch,
    NeverOnBaseLayer,
}

/// The blocks whose delimiter is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum After {
    AnyBlock,
    EmptyBlock,
}
