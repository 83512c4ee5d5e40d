//! A block's logsBloom as its logs arrive.

use std::collections::HashSet;

use filterlab_chain::ethereum::{Block, Chain, HashedLogs, Log};
use filterlab_logs_bloom::{Bloom, ItemBits};

/// A block's bloom when only its first so many logs have been added.
pub struct Filling<'a> {
    /// The number of logs in the whole block.
    pub log_count: usize,
    /// The bloom of the logs so far, or the header's where the input has no logs.
    pub bloom: Bloom,
    /// Whether all the logs make the header's bloom, where both were given.
    pub matches_header: Option<bool>,
    logs: HashedLogs<'a>,
    has_logs: bool,
}

/// A distinct item that sets a given bit.
pub struct Setter<'a> {
    pub item: &'a [u8],
    /// The first log that holds it, counted from 1.
    pub first_log: usize,
    /// How many logs hold it.
    pub logs: u64,
}

/// The bloom's answer for one item.
pub struct Tested {
    pub positions: [u16; 3],
    /// Whether all three bits are set.
    pub maybe: bool,
    /// Whether a log really holds it. `None` without the logs.
    pub present: Option<bool>,
}

/// What the bloom would lose if one log were left out.
pub struct Dropped<'a> {
    pub log: &'a Log,
    /// The bits that the log sets.
    pub bits: Bloom,
    /// Those of them that no other log sets.
    pub lost: Bloom,
}

impl<'a> Filling<'a> {
    pub fn of(block: &'a Block, logs: usize) -> Self {
        let all = || Chain::of(block, None).logs(block);
        let (hashed, header) = (HashedLogs::of(all().take(logs)), block.header.bloom());
        let (log_count, has_logs) = (all().count(), block.has_logs());
        Self {
            log_count,
            bloom: header.filter(|_| !has_logs).unwrap_or_else(|| hashed.bloom()),
            matches_header: header
                .filter(|_| has_logs)
                .map(|header| header == HashedLogs::of(all()).bloom()),
            logs: hashed,
            has_logs,
        }
    }

    pub fn logs(&self) -> u64 {
        self.logs.logs()
    }

    pub fn distinct_items(&self) -> Option<u64> {
        let items: HashSet<_> = self.logs.iter().flat_map(|(log, _)| log.items()).collect();
        self.has_logs.then_some(items.len() as u64)
    }

    /// How many logs could each be dropped without changing the bloom.
    pub fn hidden_logs(&self) -> u64 {
        self.logs.hidden()
    }

    pub fn setters(&self, bit: u16) -> Vec<Setter<'a>> {
        let mut setters = Vec::<Setter>::new();
        for (number, (log, bits)) in (1..).zip(self.logs.iter()) {
            let setting = log.items().zip(bits).filter(|(_, bits)| bits.positions().contains(&bit));
            for item in std::collections::BTreeSet::from_iter(setting.map(|(item, _)| item)) {
                match setters.iter_mut().find(|setter| setter.item == item) {
                    Some(setter) => setter.logs += 1,
                    None => setters.push(Setter { item, first_log: number, logs: 1 }),
                }
            }
        }
        setters
    }

    pub fn test(&self, item: &[u8]) -> Tested {
        let bits = ItemBits::of(item);
        let present = self.logs.iter().any(|(log, _)| log.items().any(|own| own == item));
        Tested {
            positions: bits.positions(),
            maybe: self.bloom.contains_bits(bits),
            present: self.has_logs.then_some(present),
        }
    }

    /// Leaves out one log, counted from 1.
    pub fn without(&self, number: usize) -> Option<Dropped<'a>> {
        let (log, own) = self.logs.iter().nth(number.checked_sub(1)?)?;
        let others = (1..).zip(self.logs.iter()).filter(|&(at, _)| at != number);
        let rest: Bloom = others.flat_map(|(_, (_, bits))| bits).copied().collect();
        let bits: Bloom = own.iter().copied().collect();
        Some(Dropped { log, bits, lost: bits.difference(&rest) })
    }
}
