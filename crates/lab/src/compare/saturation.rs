//! How full each filter is and how often it errs, in one shape.

use filterlab_bip158::Params;
use filterlab_experiment::{Mean, Rate};
use filterlab_logs_bloom::Bloom;
use serde::Serialize;

use crate::ethereum::saturation::Summary;
use crate::leak::price::{BlockPrice, CompactFilters};
use crate::leak::study::bip37;
use crate::measure::lsm::Lsm;

const BLOOM_BYTES: f64 = (Bloom::BITS / 8) as f64;

/// A filter as some system uses it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Deployment {
    LogsBloom,
    Bip37Bitcoinj,
    Bip37Breadwallet,
    Bip158,
    /// The Bloom filter of a database's file, which is there to be compared with.
    #[default]
    Lsm,
}

/// Who puts the items into a filter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BuiltBy {
    BlockProducer,
    FullNode,
    Wallet,
    #[default]
    Database,
}

/// The one thing that is looked up in a filter, and that its false-positive rate is counted for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RateUnit {
    /// A contract that a client looks up in a block's logsBloom.
    ContractWatched,
    /// A piece of a transaction that a node looks up in a wallet's BIP37 filter.
    BlockElement,
    /// A script that a wallet looks up in a block's BIP158 filter.
    WalletScript,
    /// A key that a database looks up in the filter of one of its files.
    #[default]
    Lookup,
}

/// How large and how full one kind of filter is, and how often it errs.
///
/// Sizes are means across blocks, wallets or tables. A figure is `None` where it does not apply, or
/// where the input cannot tell.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Row {
    pub deployment: Deployment,
    pub built_by: BuiltBy,
    /// The filter's parameters as text, such as `m=2048 k=3`.
    pub parameters: String,
    pub hashes: Option<f64>,
    /// Distinct items in one filter.
    pub items: Option<f64>,
    pub bytes: Option<f64>,
    pub bits_per_item: Option<f64>,
    /// The share of bits that are set.
    pub fill: Option<f64>,
    /// What is looked up, for the two rates below.
    pub rate_unit: RateUnit,
    /// The false-positive rate by the formula.
    pub predicted_fp: Option<f64>,
    /// The same rate, counted by looking up absent items.
    pub fp_measured: Option<Rate>,
    #[serde(flatten)]
    pub price: BlockPrice,
}

fn value(mean: Option<Mean>) -> Option<f64> {
    mean.map(|mean| mean.mean)
}

impl Row {
    fn new(
        deployment: Deployment,
        built_by: BuiltBy,
        parameters: String,
        rate_unit: RateUnit,
    ) -> Self {
        Self { deployment, built_by, parameters, rate_unit, ..Self::default() }
    }

    /// The price is for a client that watches one contract.
    pub(super) fn logs_bloom(summary: &Summary, price: BlockPrice) -> Self {
        let items = value(summary.distinct_items);
        let parameters = format!("m={} k={}", Bloom::BITS, Bloom::HASHES);
        Self {
            items,
            hashes: Some(Bloom::HASHES as f64),
            bytes: Some(BLOOM_BYTES),
            bits_per_item: items
                .filter(|&items| items > 0.0)
                .map(|items| BLOOM_BYTES * 8.0 / items),
            fill: Some(summary.fill.mean),
            // Only when every block has its logs do the formula and the probes cover the same blooms.
            predicted_fp: value(summary.fp_from_distinct)
                .filter(|_| summary.blocks_with_logs == summary.blocks)
                .or(Some(summary.fp_from_fill.mean)),
            fp_measured: Some(summary.fp_measured),
            price,
            ..Self::new(
                Deployment::LogsBloom,
                BuiltBy::BlockProducer,
                parameters,
                RateUnit::ContractWatched,
            )
        }
    }

    pub(super) fn bip158(filters: &CompactFilters, price: BlockPrice) -> Self {
        let parameters = format!("P={} M={}", Params::BASIC.p(), Params::BASIC.m());
        Self {
            items: value(filters.elements),
            bytes: value(filters.filter_bytes),
            bits_per_item: filters.bits_per_element,
            predicted_fp: Some(filters.predicted_fp),
            fp_measured: filters.fp_measured,
            price,
            ..Self::new(Deployment::Bip158, BuiltBy::FullNode, parameters, RateUnit::WalletScript)
        }
    }

    pub(super) fn bip37(
        deployment: Deployment,
        bip37::Summary { filter, price, .. }: &bip37::Summary,
    ) -> Self {
        let (bytes, hashes) =
            (value(filter.bytes).unwrap_or(0.0), value(filter.hashes).unwrap_or(0.0));
        let parameters = format!("m={:.0} k={hashes:.0}", bytes * 8.0);
        Self {
            hashes: Some(hashes),
            items: value(filter.elements),
            bytes: value(filter.bytes),
            bits_per_item: value(filter.bits_per_element),
            fill: value(filter.fill),
            predicted_fp: value(filter.predicted_fp),
            fp_measured: filter.fp_measured,
            price: *price,
            ..Self::new(deployment, BuiltBy::Wallet, parameters, RateUnit::BlockElement)
        }
    }

    pub(super) fn lsm(table: &Lsm) -> Self {
        let parameters = format!("m={:.0}n k={}", table.bits_per_item, table.hashes);
        Self {
            hashes: Some(table.hashes.into()),
            items: Some(table.items as f64),
            bytes: Some(table.bytes as f64),
            bits_per_item: Some(table.bits_per_item),
            fill: Some(table.fill),
            predicted_fp: Some(table.predicted_fp),
            fp_measured: table.fp_measured,
            ..Self::new(Deployment::Lsm, BuiltBy::Database, parameters, RateUnit::Lookup)
        }
    }
}
