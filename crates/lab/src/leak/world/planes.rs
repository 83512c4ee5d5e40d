//! A run of Ethereum blooms, turned on its side so that one word tests an item against 64 blocks.

use filterlab_logs_bloom::Bloom;

/// The three bits that an item sets.
pub(in crate::leak) type Bits = [u16; 3];

/// One bit for each block, 64 blocks to a word.
pub(in crate::leak) type BlockSet = Vec<u64>;

/// The blooms of a run of blocks, recorded or generated, stored bit by bit and not block by block.
/// All of it is public.
pub(in crate::leak) struct BloomPlanes {
    /// For each 64 blocks and each bit of the bloom, the blocks in which that bit is set.
    pub(in crate::leak) words: Vec<[u64; Bloom::BITS]>,
    /// For each block, how many bits its bloom has set.
    pub(in crate::leak) bits_set: Vec<u16>,
}

impl BloomPlanes {
    pub(in crate::leak) fn of<'a>(blooms: impl ExactSizeIterator<Item = &'a Bloom>) -> Self {
        let mut words = vec![[0; Bloom::BITS]; blooms.len().div_ceil(64)];
        let turn = |(block, bloom): (usize, &Bloom)| {
            let word = &mut words[block / 64];
            bloom.positions().for_each(|bit| word[usize::from(bit)] |= 1 << (block % 64));
            bloom.bits_set() as u16
        };
        let bits_set = blooms.enumerate().map(turn).collect();
        Self { words, bits_set }
    }

    pub(in crate::leak) fn blocks(&self) -> usize {
        self.bits_set.len()
    }

    /// The blocks that admit an item, a word at a time.
    pub(in crate::leak) fn maybes(&self, bits: Bits) -> impl Iterator<Item = u64> {
        self.words.iter().map(move |word| Self::admitted(word, bits))
    }

    /// Which of one word's 64 blocks admit an item.
    pub(in crate::leak) fn admitted(word: &[u64; Bloom::BITS], [a, b, c]: Bits) -> u64 {
        let plane = |bit: u16| word[usize::from(bit) % Bloom::BITS];
        plane(a) & plane(b) & plane(c)
    }

    pub(in crate::leak) fn set_of(&self, blocks: impl IntoIterator<Item = usize>) -> BlockSet {
        let mut set = vec![0; self.words.len()];
        blocks.into_iter().for_each(|block| set[block / 64] |= 1 << (block % 64));
        set
    }
}

/// The number of blocks in a set.
pub(in crate::leak) fn count(words: impl Iterator<Item = u64>) -> u64 {
    words.map(|word| u64::from(word.count_ones())).sum()
}
