//! The bits that each log of a block sets.

use filterlab_logs_bloom::{Bloom, ItemBits};

use super::Log;

/// Logs, each with the bits that its address and topics set in a bloom.
pub struct HashedLogs<'a> {
    logs: Vec<&'a Log>,
    /// Of every item, log after log.
    bits: Vec<ItemBits>,
}

impl<'a> HashedLogs<'a> {
    pub fn of(logs: impl Iterator<Item = &'a Log>) -> Self {
        let logs: Vec<&Log> = logs.collect();
        let bits = ItemBits::of_each(logs.iter().flat_map(|log| log.items()));
        Self { logs, bits }
    }

    /// Each log with the bits of its address and then of each topic.
    pub fn iter(&self) -> impl Iterator<Item = (&'a Log, &[ItemBits])> {
        let mut rest = &self.bits[..];
        self.logs.iter().map(move |&log| {
            let own;
            (own, rest) = rest.split_at(1 + log.topics.len());
            (log, own)
        })
    }

    pub fn logs(&self) -> u64 {
        self.logs.len() as u64
    }

    pub fn items(&self) -> u64 {
        self.bits.len() as u64
    }

    pub fn bloom(&self) -> Bloom {
        self.bits.iter().copied().collect()
    }

    /// How many logs could each be dropped without changing the bloom.
    pub fn hidden(&self) -> u64 {
        let mut setters = vec![Setters::Nobody; Bloom::BITS];
        for (at, (_, bits)) in self.iter().enumerate() {
            for position in bits.iter().flat_map(|item| item.positions()) {
                let setters = &mut setters[usize::from(position)];
                *setters = match *setters {
                    Setters::Nobody => Setters::Only(at),
                    Setters::Only(log) if log == at => Setters::Only(at),
                    _ => Setters::Several,
                };
            }
        }
        let mut visible = vec![false; self.logs.len()];
        for setters in setters {
            if let Setters::Only(log) = setters {
                visible[log] = true;
            }
        }
        visible.into_iter().filter(|visible| !visible).count() as u64
    }
}

/// The logs that set one bit.
#[derive(Clone, Copy)]
enum Setters {
    Nobody,
    Only(usize),
    Several,
}
