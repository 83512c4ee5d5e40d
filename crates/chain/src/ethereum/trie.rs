//! The root of a list as Ethereum commits to it: a Merkle Patricia trie keyed by each item's index.
//!
//! Receipts are long, so nearly all of the hashing is of leaves. Those are hashed in vector lanes,
//! and `alloy-trie` builds the nodes above them.

use std::ops::Range;

use alloy_trie::nodes::encode_path_leaf;
use alloy_trie::root::adjust_index_for_rlp;
use alloy_trie::{HashBuilder, Nibbles};
use filterlab_lanes::{Backend, keccak};
use filterlab_logs_bloom::{Bloom, ItemBits};

use super::{Hash, Log, Receipt, StatusOrRoot, rlp};

/// Before a leaf's item stand two lengths of up to 9 bytes, and a key of up to 9 with 2 of its own.
const LONGEST_OPENING: usize = 2 * 9 + 9 + 2;
/// A leaf's bytes beside its receipt's logs: the bloom, a state root, the gas and their prefixes.
const LEAF_BYTES: usize = LONGEST_OPENING + Bloom::BYTES + 64;

/// The bloom of each receipt's logs. Most items recur, so all are hashed together.
pub fn blooms_of(receipts: &[&Receipt]) -> Vec<Bloom> {
    let logs = receipts.iter().flat_map(|receipt| &receipt.logs);
    let mut occurrences = ItemBits::of_each(logs.flat_map(Log::items)).into_iter();
    let items = |receipt: &Receipt| receipt.logs.iter().map(|log| 1 + log.topics.len()).sum();
    receipts.iter().map(|receipt| occurrences.by_ref().take(items(receipt)).collect()).collect()
}

/// The root of receipts whose logs make these `blooms`. With none, as EIP-7668 encodes them.
pub fn receipts_root(receipts: &[&Receipt], blooms: &[Bloom], hashed: StatusOrRoot) -> Hash {
    let bloom = |index: usize| blooms.get(index).map_or(&[][..], |bloom| bloom.as_bytes());
    let room = receipts.iter().map(|receipt| LEAF_BYTES + receipt.logs_length()).sum();
    ordered_root(receipts.len(), room, |index, out| {
        receipts[index].encode(bloom(index), hashed, out)
    })
}

/// The root of `count` items, which `encode` appends by index. Their leaves are given `room` bytes
/// at the start.
fn ordered_root(count: usize, room: usize, mut encode: impl FnMut(usize, &mut Vec<u8>)) -> Hash {
    let indices = (0..count).map(|rank| adjust_index_for_rlp(rank, count));
    let key_of = |index: usize| Nibbles::unpack(alloy_rlp::encode_fixed_size(&index));
    let keys: Vec<Nibbles> = indices.clone().map(key_of).collect();
    let (mut encoded, mut opening) = (Vec::with_capacity(room), Vec::new());
    let mut leaves = Vec::with_capacity(count);
    for (rank, index) in indices.enumerate() {
        // What opens a leaf depends on its item's length. So the item is encoded first, in its
        // final place, behind a gap into which the opening then goes.
        encoded.extend([0; LONGEST_OPENING]);
        let start = encoded.len();
        encode(index, &mut encoded);
        let (item, depth) = (start..encoded.len(), leaf_depth(&keys, rank));
        opening.clear();
        open_leaf(&keys[rank].slice(depth..), &encoded[item.clone()], &mut opening);
        let node = start - opening.len()..item.end;
        encoded[node.start..start].copy_from_slice(&opening);
        leaves.push(Leaf { depth, node, item });
    }
    let nodes: Vec<&[u8]> = leaves.iter().map(|leaf| &encoded[leaf.node.clone()]).collect();
    let hashes = keccak::hashes(Backend::selected(), &nodes);
    let mut trie = HashBuilder::default();
    for ((key, hash), leaf) in keys.into_iter().zip(hashes).zip(leaves) {
        // A node shorter than a hash stands in its parent as it is.
        match leaf.node.len() < size_of::<Hash>() {
            true => trie.add_leaf(key, &encoded[leaf.item]),
            false => trie.add_branch(key.slice(..leaf.depth), hash.into(), false),
        }
    }
    trie.root().0
}

/// A leaf that has been encoded into a buffer.
struct Leaf {
    /// How many nibbles of its key lead to it.
    depth: usize,
    /// Where the whole node lies in the buffer, and where its item does.
    node: Range<usize>,
    item: Range<usize>,
}

/// Appends all of a leaf but its item's bytes. A leaf is a list of two strings: the rest of its key,
/// and the item.
fn open_leaf(rest_of_key: &Nibbles, item: &[u8], out: &mut Vec<u8>) {
    let path = encode_path_leaf(rest_of_key, true);
    rlp::open_list(rlp::string_length(&path) + rlp::string_length(item), out);
    rlp::put_string(&path, out);
    rlp::open_string(item, out);
}

/// A leaf hangs from the branch at which its key parts from the nearest of the sorted `keys`.
fn leaf_depth(keys: &[Nibbles], rank: usize) -> usize {
    let neighbours = [rank.wrapping_sub(1), rank + 1].into_iter().filter_map(|at| keys.get(at));
    neighbours.map(|other| keys[rank].common_prefix_length(other) + 1).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use alloy_trie::root::ordered_trie_root_with_encoder;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(filterlab_testkit::seeded(4))]

        #[test]
        fn roots_equal_alloys(lengths in vec(prop_oneof![1..40usize, 1..600usize], 530)) {
            let items: Vec<Vec<u8>> =
                lengths.iter().enumerate().map(|(at, &length)| vec![at as u8; length]).collect();
            // The keys change their shape at 1, 16, 128 and 256 items, and in the same way later.
            for count in (0..35).chain(125..147).chain(254..260).chain([272, 273, 513, 530]) {
                let expected = ordered_trie_root_with_encoder(&items[..count], |item, out| out.extend(item));
                prop_assert_eq!(ordered_root(count, 0, |at, out| out.extend(&items[at])), expected.0, "{}", count);
            }
        }
    }
}
