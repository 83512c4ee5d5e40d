//! Records blocks from a node over JSON-RPC, serves a scan from it, and questions its `eth_getLogs`.
//!
//! This crate is internal to the `filterlab` program and has no stable interface.
#![doc(hidden)]

mod bitcoin;
mod chain;
mod endpoint;
mod error;
mod ethereum;
mod evidence;
mod fault;
mod full_node;
mod output;
mod provider;
mod record;
mod rpc;
mod secrets;
mod selection;
mod tally;
mod wanted;
mod watch;
mod workers;

pub use endpoint::Endpoint;
pub use error::RecordError;
pub use evidence::{EvidenceRequest, FetchedBlocks};
pub use full_node::{BitcoinNode, LocalFilters};
pub use provider::ProviderCheck;
pub use record::{Content, Job, Outcome};
pub use rpc::Limits;
pub use selection::{End, Selection, Span, Tag};
pub use tally::Tally;
pub use wanted::{HeightList, Wanted};
pub use watch::StateFile;
