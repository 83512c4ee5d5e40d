//! What a log must be for a user to want it.

use filterlab_chain::ethereum::{Block, Chain, Detail, Log};
use filterlab_logs_bloom::{Address, Bloom, Query, QueryError, Topic};

use super::{Checked, Checks, Distrust, Rules};

/// Logs of any of some contracts, with any of some events. An empty list accepts anything.
#[derive(Clone, Debug)]
pub struct Filter {
    pub(super) addresses: Vec<Address>,
    pub(super) events: Vec<Topic>,
    query: Query,
}

impl Filter {
    /// `None` if it would accept every log.
    pub fn new(addresses: Vec<Address>, events: Vec<Topic>) -> Result<Option<Self>, QueryError> {
        let query =
            Query::new(&addresses, &Vec::from_iter((!events.is_empty()).then(|| events.clone())))?;
        Ok((addresses.len() + events.len() > 0).then_some(Self { addresses, events, query }))
    }

    /// A log without the columns to tell is taken to be wanted.
    pub fn wants(filter: Option<&Self>, log: &Log) -> bool {
        filter.is_none_or(|filter| match log.detail {
            Detail::Key => true,
            Detail::Topics(0) => {
                filter.addresses.is_empty() || filter.addresses.contains(&log.address)
            }
            _ => filter.query.matches_log(&log.address, &log.topics),
        })
    }

    /// Whether a bloom that can be trusted shows that the block has no log for the filter.
    pub fn is_ruled_out(&self, block: &Block, rules: Rules) -> bool {
        self.is_ruled_out_by(block, rules.chain_of(block), &rules.check(block))
    }

    pub(super) fn is_ruled_out_by(&self, block: &Block, chain: &Chain, checks: &Checks) -> bool {
        block.header.bloom().is_some_and(|bloom| !self.may_be_in(&bloom))
            && checks.header_hash == Checked::Match
            && Distrust::of(block, chain, checks).is_none()
    }

    pub(super) fn may_be_in(&self, bloom: &Bloom) -> bool {
        self.query.matches_bloom(bloom)
    }
}
