//! The Yellow Paper's steps from logs to a bloom, each with the mistakes that can be made in it.

use filterlab_logs_bloom::{Address, Bloom, Topic, keccak256};
use tiny_keccak::{Hasher, Sha3};

use super::HexText;
use super::Mistake::{self, *};

/// The zeros before an address in a topic.
const PADDING: usize = size_of::<Topic>() - size_of::<Address>();

/// All of a log that goes into a bloom.
pub type Log = (Address, Vec<Topic>);

pub fn hash(item: &[u8], made: Option<Mistake>) -> [u8; 32] {
    let zeros = item.iter().take_while(|&&byte| byte == 0).count();
    let is_topic = item.len() == size_of::<Topic>();
    match made {
        Some(LeadingZerosStripped) => keccak256(&item[zeros..]),
        Some(HashedAsText(HexText::Bare)) => keccak256(hex::encode(item).as_bytes()),
        Some(HashedAsText(HexText::Prefixed)) => {
            keccak256(format!("0x{}", hex::encode(item)).as_bytes())
        }
        Some(TopicNotPadded) if is_topic && zeros >= PADDING => keccak256(&item[PADDING..]),
        Some(EmitterPadded) if item.len() == size_of::<Address>() => {
            keccak256(&[&[0; PADDING], item].concat())
        }
        Some(Sha3ForKeccak) => {
            let (mut sha3, mut hash) = (Sha3::v256(), [0; 32]);
            sha3.update(item);
            sha3.finalize(&mut hash);
            hash
        }
        _ => keccak256(item),
    }
}

pub fn positions(item: &[u8], made: Option<Mistake>) -> [usize; 3] {
    let hash = hash(item, made);
    [0, 2, 4].map(|at| usize::from(u16::from_be_bytes([hash[at], hash[at + 1]])) % Bloom::BITS)
}

/// The byte and the mask of each of an item's bits.
pub fn places(item: &[u8], made: Option<Mistake>) -> [(usize, u8); 3] {
    positions(item, made).map(|bit| match made {
        Some(BitOrderReversed) => (255 - bit / 8, 0x80 >> (bit % 8)),
        Some(ByteOrderReversed) => (bit / 8, 1 << (bit % 8)),
        Some(BloomReversed) => (bit / 8, 0x80 >> (bit % 8)),
        _ => (255 - bit / 8, 1 << (bit % 8)),
    })
}

pub fn bloom_of_items<'a>(
    items: impl IntoIterator<Item = &'a [u8]>,
    made: Option<Mistake>,
) -> Bloom {
    let mut bytes = [0; Bloom::BYTES];
    for (at, mask) in items.into_iter().flat_map(|item| places(item, made)) {
        bytes[at] = if made == Some(BitsToggled) { bytes[at] ^ mask } else { bytes[at] | mask };
    }
    bytes.into()
}

pub fn bloom_of_logs(logs: &[Log], made: Option<Mistake>) -> Bloom {
    let emitters = logs.iter().map(|(address, _)| &address[..]);
    let topics = logs.iter().flat_map(|(_, topics)| topics).map(|topic| &topic[..]);
    bloom_of_items(emitters.filter(|_| made != Some(EmitterLeftOut)).chain(topics), made)
}

/// From the logs of each of a block's receipts.
pub fn bloom_of_block(receipts: &[Vec<Log>], made: Option<Mistake>) -> Bloom {
    match receipts.last() {
        Some(last) if made == Some(LastReceiptOnly) => bloom_of_logs(last, made),
        _ => bloom_of_logs(&receipts.concat(), made),
    }
}
