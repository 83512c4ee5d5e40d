//! Placing an item on a filter map, building maps, and searching them.

use std::collections::BTreeSet;

use filterlab_log_index::maps::{self, Indexer, Layer, Map, Params, Pattern};
use filterlab_log_index::{Address, Topic};
use filterlab_mistakes::log_index::Mistake::{self, *};
use filterlab_mistakes::log_index::{After, Period};
use serde_json::{Value, json};

use crate::case::{Case, Cases, Kind, cases, each_in_hex, merged, shorter, simpler};
use crate::families::logs::{Log, simpler_logs, spelled};
use crate::mistake::Planted;

/// The number of indexes in one of geth's maps.
pub const MAP: u64 = Params::GETH.indexes_per_map();

/// A case: give the row and the column at which an item at `index` is marked on one layer.
pub struct Position {
    pub item: Vec<u8>,
    pub index: u64,
    pub layer: u32,
}

/// A case: build the maps of these blocks' logs, starting at `first_index`.
#[derive(Clone)]
pub struct Maps {
    pub first_index: u64,
    pub blocks: Vec<Vec<Log>>,
}

/// A case: search the maps. It always names some address, as a map does not say where a log begins.
#[derive(Clone)]
pub struct Query {
    pub maps: Maps,
    pub addresses: Vec<Address>,
    pub topics: Vec<Vec<Topic>>,
}

fn value(item: &[u8], planted: Option<Mistake>) -> maps::Value {
    let zeros = item.iter().take_while(|&&byte| byte == 0).count();
    match planted {
        Some(AddressPadded) => maps::Value::of(&[&vec![0; 32 - item.len()], item].concat()),
        Some(LeadingZerosStripped) => maps::Value::of(&item[zeros..]),
        _ => maps::Value::of(item),
    }
}

/// The most marks in a row on each layer, as in [`Params::GETH`].
const GETH_LIMITS: [u32; 4] = [8, 128, 2_048, 8_192];
/// On each layer, an item keeps its row for 2 to the power of this many maps.
const GETH_PERIODS: [u8; 4] = [10, 6, 2, 0];

fn params(planted: Option<Mistake>) -> Params {
    let (limits, periods) = match planted {
        Some(RowLimitsOfEip) => ([8, 168, 2_728, 10_920], GETH_PERIODS),
        Some(RowPeriod(Period::EveryEpoch)) => (GETH_LIMITS, [10; 4]),
        Some(RowPeriod(Period::NeverOnBaseLayer)) => (GETH_LIMITS, [31, 6, 2, 0]),
        Some(RowPeriod(Period::EveryMap) | RowInputBigEndian) => (GETH_LIMITS, [0; 4]),
        _ => return Params::GETH,
    };
    let layers = [0, 1, 2, 3].map(|layer| Layer::new(limits[layer], periods[layer]));
    Params::new(16, 24, 16, &layers).expect("geth's shape")
}

impl Case for Position {
    fn kind(&self) -> &'static Kind {
        &Kind { name: "position", steps: &["value", "row", "column"] }
    }

    fn given(&self) -> Value {
        let Self { item, index, layer } = self;
        json!({"item": hex::encode(item), "index": index, "map": index / MAP, "layer": layer})
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_log_index();
        let (value, map) = (value(&self.item, planted), (self.index / MAP) as u32);
        let (map, layer) = match planted {
            Some(RowInputBigEndian) => {
                let period = GETH_PERIODS[self.layer.min(3) as usize];
                ((map >> period << period).swap_bytes(), self.layer.swap_bytes())
            }
            Some(LayerCapped) => (map, self.layer.min(3)),
            _ => (map, self.layer),
        };
        let index = if planted == Some(IndexCut) { self.index % (1 << 32) } else { self.index };
        json!({
            "value": hex::encode(value.as_bytes()),
            "row": params(planted).row(&value, map, layer),
            "column": params(planted).column(&value, index),
        })
    }

    fn smaller(&self) -> Cases<'_> {
        let places = [(self.index / 2, self.layer), (self.index, self.layer / 2)].into_iter();
        let places = places.filter(|&place| place != (self.index, self.layer));
        cases(places.map(|(index, layer)| Self { item: self.item.clone(), index, layer }))
    }
}

impl Maps {
    /// The next index, and the maps.
    fn built(&self, planted: Option<Mistake>) -> (u64, Vec<Map>) {
        let planted = planted.filter(|&mistake| mistake != RowInputBigEndian);
        let index = || -> Result<_, filterlab_log_index::Error> {
            let mut indexer = Indexer::new(params(planted), self.first_index)?;
            for (at, logs) in self.blocks.iter().enumerate() {
                let is_left_out = || match planted {
                    Some(DelimiterLeftOut(After::AnyBlock)) => true,
                    Some(DelimiterLeftOut(After::EmptyBlock)) => self.blocks[at - 1].is_empty(),
                    _ => false,
                };
                if at > 0 && !is_left_out() {
                    indexer.add_delimiter()?;
                }
                logs.iter().try_for_each(|log| add(&mut indexer, log, planted))?;
            }
            Ok((indexer.next_index(), indexer.finish()))
        };
        index().expect("logs of up to four topics, far from the last map")
    }

    fn simpler(&self) -> impl Iterator<Item = Self> {
        simpler(&self.blocks, |logs| simpler_logs(logs))
            .filter(|blocks| blocks.iter().any(|logs| !logs.is_empty()))
            .map(|blocks| Self { blocks, ..*self })
            .chain((self.first_index > 0).then(|| Self { first_index: 0, ..self.clone() }))
    }
}

fn add(
    indexer: &mut Indexer,
    log: &Log,
    planted: Option<Mistake>,
) -> Result<(), filterlab_log_index::Error> {
    let items = [&log.0[..]].into_iter().chain(log.1.iter().map(|topic| &topic[..]));
    let values = Vec::from_iter(items.map(|item| value(item, planted)));
    if planted == Some(LogMovedEarly)
        && (indexer.next_index() + values.len() as u64).is_multiple_of(MAP)
    {
        values.iter().try_for_each(|_| indexer.add_delimiter())?;
    }
    let together = if planted == Some(LogStraddlesMaps) { 1 } else { values.len() };
    values.chunks(together).try_for_each(|values| indexer.add_log(values).map(drop))
}

impl Case for Maps {
    fn kind(&self) -> &'static Kind {
        &Kind {
            name: "maps",
            steps: &[
                "next_index",
                "maps[].map",
                "maps[].marks_by_layer",
                "maps[].rows_used",
                "maps[].sha256",
            ],
        }
    }

    fn given(&self) -> Value {
        let blocks = Value::from_iter(self.blocks.iter().map(|logs| spelled(logs)));
        json!({"first_index": self.first_index, "blocks": blocks})
    }

    fn answer(&self, planted: Planted) -> Value {
        let planted = planted.in_log_index();
        let (next_index, maps) = self.built(planted);
        let described = |map: &Map| {
            json!({
                "map": map.number(),
                "marks_by_layer": map.marks_by_layer(),
                "rows_used": map.rows().count(),
                "sha256": hex::encode(map.digest()),
            })
        };
        json!({"next_index": next_index, "maps": Value::from_iter(maps.iter().map(described))})
    }

    fn smaller(&self) -> Cases<'_> {
        cases(self.simpler())
    }
}

impl Query {
    /// A search with a mistake in how it combines what it finds.
    fn combined(&self, map: &Map, planted: Option<Mistake>) -> BTreeSet<u64> {
        let starts = |item: &[u8], distance: u64| {
            let mut indexes = map.find(&value(item, planted)).indexes;
            if planted == Some(BaseLayerOnly) {
                indexes.truncate(GETH_LIMITS[0] as usize);
            }
            let any = planted == Some(AnyPosition) && distance > 0;
            let distances = if any { 1..=4 } else { distance..=distance };
            let starts = |by| indexes.iter().filter_map(move |index| index.checked_sub(by));
            BTreeSet::from_iter(distances.flat_map(starts))
        };
        let joined = |is_or: bool| move |a, b| if is_or { &a | &b } else { &a & &b };
        let addresses = Vec::from_iter(self.addresses.iter().map(|address| &address[..]));
        let topics = self.topics.iter().map(|any| any.iter().map(|topic| &topic[..]).collect());
        let parts =
            (0..).zip([addresses].into_iter().chain(topics)).filter_map(|(distance, any)| {
                any.iter()
                    .map(|item| starts(item, distance))
                    .reduce(joined(planted != Some(AndForOr)))
            });
        parts.reduce(joined(planted == Some(OrForAnd))).unwrap_or_default()
    }
}

impl Case for Query {
    fn kind(&self) -> &'static Kind {
        &Kind { name: "query", steps: &["matches"] }
    }

    fn given(&self) -> Value {
        let topics = Value::from_iter(self.topics.iter().map(each_in_hex));
        merged(
            self.maps.given(),
            json!({"addresses": each_in_hex(&self.addresses), "topics": topics}),
        )
    }

    fn answer(&self, planted: Planted) -> Value {
        let pattern = Pattern::new(&self.addresses, &self.topics).expect("an address");
        let search = |map: &Map| match planted {
            Planted::Nothing => map.search(&pattern).indexes,
            _ => self.combined(map, planted.in_log_index()).into_iter().collect(),
        };
        let (_, maps) = self.maps.built(planted.in_log_index());
        json!({"matches": Value::from_iter(maps.iter().flat_map(search))})
    }

    fn smaller(&self) -> Cases<'_> {
        let addresses = shorter(&self.addresses).filter(|addresses| !addresses.is_empty());
        let topics = simpler(&self.topics, |any| shorter(any));
        cases(
            (self.maps.simpler().map(|maps| Self { maps, ..self.clone() }))
                .chain(addresses.map(|addresses| Self { addresses, ..self.clone() }))
                .chain(topics.map(|topics| Self { topics, ..self.clone() })),
        )
    }
}
