//! What to ask about a window's blocks.

use std::collections::{BTreeMap, BTreeSet};

use filterlab_chain::ethereum::Log;
use filterlab_logs_bloom::{Address, Topic};

use super::ask::{LogQuery, Spelling, Way};
use super::window::{ExpectedBlock, Window};
use crate::ethereum::filter::Filter;

/// The most addresses or topics in one request. The figure is our own choice, and a list that a
/// provider refuses is halved.
const VALUES_PER_REQUEST: usize = 100;
/// How many values that have logs stand in a request that tests how a list is read. Two are the
/// fewest that show a provider which stops at the first match.
const IN_TEST_LIST: usize = 2;

/// Some values between two that have no logs, so that reading only one end of a list loses all.
fn between_strangers<const BYTES: usize>(
    values: impl Iterator<Item = [u8; BYTES]>,
) -> Vec<[u8; BYTES]> {
    [[0x11; BYTES]].into_iter().chain(values.take(IN_TEST_LIST)).chain([[0xee; BYTES]]).collect()
}

impl ExpectedBlock {
    fn by_number(&self, way: Way) -> LogQuery {
        LogQuery::range(way, self.number, self.number)
    }

    fn by_hash(&self, way: Way) -> LogQuery {
        LogQuery { hash: self.hash, ..self.by_number(way) }
    }
}

impl Window {
    /// Whether a part of a split request could show anything that the unfiltered ones do not.
    pub fn is_worth_asking(&self, ask: &LogQuery) -> bool {
        let mut logs = self.within(ask).iter().flat_map(|block| &block.logs);
        matches!(ask.way, Way::SingleBlock | Way::BlockHash | Way::Range | Way::Own)
            || logs.any(|log| ask.matches(log))
    }

    /// Asks for each chosen block by its number and by its hash.
    pub fn plan_blocks(&self, is_chosen: impl Fn(u64) -> bool) -> Vec<LogQuery> {
        let mut asks = Vec::new();
        for block in self.blocks.iter().filter(|block| block.is_usable() && is_chosen(block.number))
        {
            asks.push(block.by_number(Way::SingleBlock));
            let may_have_logs = !block.logs.is_empty() || block.may_hide_logs;
            asks.extend(may_have_logs.then(|| block.by_hash(Way::BlockHash)));
        }
        asks
    }

    /// Asks for every log by the range, by its address and by its event.
    pub fn plan_range(&self, own: Option<&Filter>) -> Vec<LogQuery> {
        let Some((first, last)) = self.blocks.first().zip(self.blocks.last()) else {
            return Vec::new();
        };
        let range = |way| LogQuery::range(way, first.number, last.number);
        let mut asks = vec![range(Way::Range)];
        let by_address =
            |addresses: &[_]| LogQuery { addresses: addresses.into(), ..range(Way::Address) };
        let by_topic =
            |at, topics: &[_]| LogQuery { topics: Some((at, topics.into())), ..range(Way::Topic) };
        let mut addresses = self.values(|log| Some(log.address));
        for (address, log) in self.covering() {
            addresses.remove(&address);
            asks.push(by_address(&[address]));
            let with_event = log.topics.first().map(|&event| LogQuery {
                way: Way::AddressAndTopic,
                addresses: vec![address],
                ..by_topic(0, &[event])
            });
            asks.extend(with_event);
        }
        asks.extend(
            Vec::from_iter(addresses.into_keys()).chunks(VALUES_PER_REQUEST).map(by_address),
        );
        let events = self.values(|log| log.topics.first().copied());
        asks.extend(
            Vec::from_iter(events.into_keys())
                .chunks(VALUES_PER_REQUEST)
                .map(|events| by_topic(0, events)),
        );
        for at in 1..4 {
            let commonest = self
                .values(|log| log.topics.get(at).copied())
                .into_iter()
                .max_by_key(|(_, blocks)| blocks.len());
            asks.extend(commonest.map(|(topic, _)| by_topic(at, &[topic])));
        }
        asks.extend(self.plan_spellings(&range(Way::Spelling)));
        asks.extend(own.map(|own| LogQuery {
            addresses: own.addresses.clone(),
            topics: (!own.events.is_empty()).then(|| (0, own.events.clone())),
            ..range(Way::Own)
        }));
        asks
    }

    /// Lists, and each library's spelling. A provider that misreads one does so for any log, so a
    /// few logs are enough. It may have other code for a hash than for a range.
    fn plan_spellings(&self, range: &LogQuery) -> Vec<LogQuery> {
        let usable = self.blocks.iter().filter(|block| block.is_usable());
        let proved = |block: &&ExpectedBlock| block.logs.len() - block.system_logs;
        let Some(block) = usable.max_by_key(proved) else { return Vec::new() };
        let logs = &block.logs[..proved(&block)];
        let Some(log) = logs.iter().max_by_key(|log| log.topics.len()) else { return Vec::new() };
        let addresses: BTreeSet<Address> = logs.iter().map(|log| log.address).collect();
        let events: BTreeSet<Topic> =
            logs.iter().filter_map(|log| log.topics.first()).copied().collect();
        let with_address = LogQuery { addresses: vec![log.address], ..range.clone() };
        let topics = log.topics.first().map(|&event| (0, vec![event]));
        let with_both = LogQuery { topics, ..with_address.clone() };
        let mut asks = vec![
            LogQuery { spelling: Spelling::EmptyTopics, ..with_address.clone() },
            LogQuery { spelling: Spelling::Lists, ..with_address },
            LogQuery { spelling: Spelling::Lists, ..with_both.clone() },
            LogQuery { spelling: Spelling::Padded(log.topics.len()), ..with_both },
        ];
        for spelling in [Spelling::EmptyTopics, Spelling::Lists] {
            let alone = [block.by_number(Way::Spelling), block.by_hash(Way::Spelling)];
            asks.extend(alone.map(|ask| LogQuery { spelling, ..ask }));
        }
        for blocks in [range.clone(), block.by_hash(Way::Spelling)] {
            let addresses = between_strangers(addresses.iter().copied());
            asks.push(LogQuery { way: Way::AddressList, addresses, ..blocks.clone() });
            let topics = Some((0, between_strangers(events.iter().copied())));
            asks.push(LogQuery { way: Way::TopicList, topics, ..blocks });
        }
        asks
    }

    /// Each value of a field, with the blocks that have it.
    fn values<T: Ord>(&self, field: impl Fn(&Log) -> Option<T>) -> BTreeMap<T, BTreeSet<u64>> {
        let mut values = BTreeMap::<T, BTreeSet<u64>>::new();
        for block in &self.blocks {
            for value in block.logs.iter().filter_map(&field) {
                values.entry(value).or_default().insert(block.number);
            }
        }
        values
    }

    /// A few contracts that between them have a log in every block with logs, each with one of its logs.
    fn covering(&self) -> Vec<([u8; 20], &Log)> {
        let (reach, mut covered, mut chosen) =
            (self.values(|log| Some(log.address)), BTreeSet::new(), Vec::new());
        for block in &self.blocks {
            let widest = block.logs.iter().max_by_key(|log| reach[&log.address].len());
            if let Some(log) = widest.filter(|_| !covered.contains(&block.number)) {
                covered.extend(reach[&log.address].iter().copied());
                chosen.push((log.address, log));
            }
        }
        chosen
    }
}
