//! What a newcomer needs in order to read the comparison: the filters, and a key to each table.

use filterlab_lab::compare::{Chain, ClientKind, Comparison, Deployment, ExposureRow};
use filterlab_lab::leak::study::logs_bloom::FEWEST_BLOCKS;
use filterlab_lab::leak::world::BITCOIN_BLOCKS_A_DAY;

use super::basis;
use super::tables::TOO_FEW_BLOCKS;
use crate::leak::sentences;
use crate::words::{self, count};

/// Introduces the list of [`filters`].
pub(super) const FILTER: &str = "A filter is a short summary of some items. Asked about an item, it \
    answers \"no\" or \"maybe\", and a false \"maybe\" makes the client download something that it \
    does not need.";

/// Introduces the findings on cost and privacy.
pub(super) const NAMING: &str = "A client's requests also give it away. The server \"names\" an \
    address or a contract when it works out that the user watches it.";

/// How each filter of the input's chains is used.
pub(super) fn filters(comparison: &Comparison) -> impl Iterator<Item = String> {
    let ethereum = [
        "logsBloom is in each Ethereum block's header. It holds each contract that left a log, or record \
         of an event, in the block, and the keywords (topics) of those logs. The client fetches the logs \
         of each block that may have a contract that it watches.",
    ];
    let bitcoin = [
        "With BIP37, a Bitcoin wallet sends the server a filter of its own addresses, and is sent the \
         transactions that match. Two wallet programs that do so are bitcoinj and breadwallet.",
        "With BIP158, the server sends a filter of each block, and the wallet fetches those that match.",
    ];
    let ethereum = comparison.ethereum.iter().flat_map(move |_| ethereum);
    ethereum.chain(comparison.bitcoin.iter().flat_map(move |_| bitcoin)).map(String::from)
}

/// The key to the table of saturation.
pub(super) fn saturation(comparison: &Comparison) -> impl Iterator<Item = String> {
    let row = |wanted| comparison.rows.iter().find(|row| row.deployment == wanted);
    let hashes = |wanted| Some(count(row(wanted)?.hashes?.round() as u64));
    let database = hashes(Deployment::Lsm).map(|tested| {
        let fewer = hashes(Deployment::LogsBloom).map(|few| format!(", where logsBloom requires {few}"));
        format!(
            "The last row is the filter of a database's file (an LSM table) of made-up keys. It has the \
             room that it needs, so it can require {tested} set bits for a \"maybe\"{}.",
            fewer.unwrap_or_default(),
        )
    });
    let rates = || comparison.rows.iter().filter_map(|row| row.fp_measured);
    let reads = |start: &str| rates().any(|rate| words::odds(&rate).starts_with(start));
    let remarks = [
        Some("The figures are averages for one filter."),
        row(Deployment::Bip158)
            .map(|_| "A BIP158 filter is a compressed list, and has no bits to set."),
        reads("about").then_some("\"About\" marks a rate that rests on few false answers."),
        reads("under").then_some("\"Under\" means that no false answer was seen."),
    ];
    [Some(sentences(remarks)), database].into_iter().flatten()
}

/// The key to the table of cost and privacy, with what its figures assume.
pub(super) fn exposure(comparison: &Comparison) -> impl Iterator<Item = String> {
    let on_input =
        comparison.exposure.iter().filter_map(|row| Some(row.recorded.as_ref()?.exposure));
    let in_week = comparison.exposure.iter().filter_map(|row| row.exposure_measured);
    let columns = format!(
        "A client with no filter either asks the server outright (by eth_getLogs on Ethereum, or Electrum \
         on Bitcoin), or downloads everything. A day's download is projected from these blocks. Nodes \
         send logs inside larger records, called receipts, which are counted where the input has them. {}",
        words::brackets(on_input.chain(in_week)),
    );
    let these_blocks =
        sentences([too_few_blocks(comparison), basis::attacked_on_input(comparison)]);
    [columns, these_blocks, basis::simulated(comparison), basis::server(comparison)]
        .into_iter()
        .filter(|point| !point.is_empty())
}

/// Why some cells say "too few blocks".
fn too_few_blocks(comparison: &Comparison) -> Option<String> {
    let is_short = |chain: Chain| match chain {
        Chain::Ethereum => {
            comparison.ethereum.as_ref().is_some_and(|blooms| blooms.summary.blocks < FEWEST_BLOCKS)
        }
        Chain::Bitcoin => comparison.bitcoin.as_ref().is_some_and(|bitcoin| !bitcoin.is_long_run),
    };
    let needs = [
        is_short(Chain::Ethereum)
            .then(|| format!("logsBloom needs at least {FEWEST_BLOCKS} blocks")),
        is_short(Chain::Bitcoin)
            .then(|| format!("BIP158 needs {BITCOIN_BLOCKS_A_DAY} blocks in a row")),
    ];
    let needs = Vec::from_iter(needs.into_iter().flatten()).join(", and one on ");
    let named_nothing = |row: &ExposureRow| {
        matches!(row.client, ClientKind::LogsBloom { .. } | ClientKind::Bip158(_))
            && row.recorded.is_none()
            && !is_short(row.chain)
    };
    let reasons = [
        (!needs.is_empty()).then(|| format!("An attack on {needs}.")),
        comparison.exposure.iter().any(named_nothing).then(|| {
            format!(
                "Where the server names nothing in under a week of real blocks, that proves nothing, \
                 and the table says \"{TOO_FEW_BLOCKS}\"."
            )
        }),
    ];
    Some(sentences(reasons)).filter(|reasons| !reasons.is_empty())
}
