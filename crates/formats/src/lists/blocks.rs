//! Lists of blocks, each by its height or its hash.

use filterlab_chain::FetchedBlock;

use super::{Cell, Kind, is_padding, plain_name};

/// The names of a column of blocks, best first. `number` may count rows, and `hash` may be a
/// transaction's, so they are the last resort.
const NAMES: [&str; 11] = [
    "blockheight",
    "blocknumber",
    "blocknum",
    "blockno",
    "height",
    "block",
    "blockhash",
    "blockid",
    "",
    "number",
    "hash",
];
/// What may stand before a name: `fetched_blocks`, or `evt_block_number` on Dune.
const QUALIFIERS: [&str; 4] = ["fetched", "downloaded", "requested", "evt"];

/// Columns that say whether a block was fetched, and the values that say that it was not.
const OUTCOMES: [&str; 5] = ["fetched", "downloaded", "requested", "matched", "answer"];
const DENIALS: [&str; 4] = ["false", "no", "n", "0"];

/// The kind of list whose entries are blocks.
pub(super) struct Blocks;

impl Kind for Blocks {
    type Entry = FetchedBlock;

    const ALLOWS_SEVERAL: bool = false;

    fn is_named_by(&self, name: &str) -> bool {
        rank(name).is_some()
    }

    fn is_meant_in(&self, text: &str) -> bool {
        let text = text.trim_start_matches(is_padding);
        text.starts_with(|c: char| c.is_ascii_digit()) || parse(text).is_some()
    }

    fn entries(&self, record: &[Cell]) -> Result<Vec<FetchedBlock>, String> {
        let is_denial = |cell: &Cell| {
            DENIALS.contains(&&*cell.text.trim().to_ascii_lowercase())
                && cell.name.is_some_and(|name| OUTCOMES.contains(&&*plain_name(name)))
        };
        if record.len() > 1 && record.iter().any(is_denial) {
            return Err("this block was not fetched; list only those that were".into());
        }
        let unreadable = || self.lack().to_owned();
        if record.iter().all(|cell| cell.name.is_none()) {
            let text = Vec::from_iter(record.iter().map(|cell| cell.text)).join(" ");
            return Ok(vec![
                parse(&text).or_else(|| height_and_hash(&text)).ok_or_else(unreadable)?,
            ]);
        }
        let is_value = |cell: &&Cell| !matches!(cell.text.trim(), "" | "true" | "yes");
        let ranked =
            record.iter().filter(is_value).filter_map(|cell| Some((rank(cell.name?)?, cell.text)));
        let Some((best, text)) = ranked.clone().min() else { return Ok(Vec::new()) };
        if ranked.filter(|&(rank, _)| rank == best).count() > 1 {
            return Err("two columns or keys have the same name, so either may be the block".into());
        }
        Ok(vec![parse(text).ok_or_else(unreadable)?])
    }

    fn lack(&self) -> &'static str {
        "expected one height, in digits alone, or one block hash of 64 hex digits; in a table or \
         in JSON, name it `height` or `block_hash`"
    }
}

/// A name's place in [`NAMES`]. A qualifier alone, such as `fetched`, takes the empty one's.
fn rank(name: &str) -> Option<usize> {
    let plain = Some(plain_name(name)).filter(|plain| !plain.is_empty())?;
    let rest = QUALIFIERS.iter().find_map(|it| plain.strip_prefix(it)).unwrap_or(&plain);
    let singulars = [Some(rest), rest.strip_suffix('s'), rest.strip_suffix("es")];
    let is_bare_qualifier = rest.len() < plain.len();
    NAMES
        .iter()
        .position(|&it| singulars.contains(&Some(it)) && (is_bare_qualifier || !it.is_empty()))
}

/// A height, in decimal or after `0x`, or a hash.
pub(super) fn parse(text: &str) -> Option<FetchedBlock> {
    let text = text.trim_matches(is_padding);
    let hex = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    if let Ok(hash) = const_hex::decode_to_array(hex.unwrap_or(text)) {
        return Some(FetchedBlock::Hash(hash));
    }
    let height = hex.map_or_else(|| decimal(text), |digits| u64::from_str_radix(digits, 16).ok());
    // So many digits are a damaged hash, of which a Bitcoin block's opens with zeros.
    height.filter(|_| text.len() <= 32).map(FetchedBlock::Height)
}

/// pandas writes `17.0`, and NumPy `1.700e+01`. A number with fewer digits than its exponent calls
/// for has been rounded, and `17.000` may be seventeen thousand.
fn decimal(text: &str) -> Option<u64> {
    let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else {
        return text.strip_suffix(".0").unwrap_or(text).parse().ok();
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (shifted, rest) = fraction.split_at_checked(exponent.parse().ok()?)?;
    rest.bytes().all(|digit| digit == b'0').then(|| [whole, shifted].concat().parse().ok())?
}

/// Two heights side by side could be one with its digits grouped, but a hash settles that.
fn height_and_hash(text: &str) -> Option<FetchedBlock> {
    let words = text.split(is_padding).filter(|word| !word.is_empty());
    match Vec::from_iter(words.take(3).map(parse))[..] {
        [Some(height @ FetchedBlock::Height(_)), Some(FetchedBlock::Hash(_))]
        | [Some(FetchedBlock::Hash(_)), Some(height @ FetchedBlock::Height(_))] => Some(height),
        _ => None,
    }
}
