//! Fetches what proves an export: every header of its range, and the receipts of each block that
//! may have one of its logs.

use std::fs::File;
use std::io::{self, Write};
use std::num::NonZeroU64;
use std::sync::Arc;

use filterlab_chain::{BlockRange, BlockSet, Observer, Unit};
use filterlab_check::ethereum::{Filter, Rules};

use crate::ethereum::Ethereum;
use crate::rpc::{Limits, RpcClient};
use crate::{Endpoint, RecordError, Selection, Span, workers};

/// The file is read once or twice and then dropped, so the fastest level will do.
const ZSTD_LEVEL: i32 = 1;

/// Which blocks `verify --rpc-url` must fetch to check an export, and from where.
pub struct EvidenceRequest {
    pub endpoint: Endpoint,
    pub limits: Limits,
    pub span: Span,
    pub rules: Rules,
    /// A block whose bloom rules this out needs no receipts, unless it is one of `with_rows`.
    pub filter: Option<Filter>,
    /// The heights at which the export has rows.
    pub with_rows: BlockSet,
    pub observer: Arc<dyn Observer>,
}

/// A recording in a temporary file, which has no name.
pub struct FetchedBlocks {
    pub file: File,
    pub heights: BlockRange,
}

impl EvidenceRequest {
    pub fn fetch(self) -> Result<FetchedBlocks, RecordError> {
        let Self { endpoint, limits, span, rules, filter, with_rows, observer } = self;
        let client = RpcClient::new(endpoint, &limits, observer.clone());
        let node = Ethereum::connect(client, false, rules)?;
        let heights = Selection { span, every: NonZeroU64::MIN }.heights(&node, None)?;
        let threads = limits.concurrency.get();
        let size = heights.count.div_ceil(threads as u64).min(limits.batch_size.get() as u64);
        let fetch = move |chunk: u64| {
            let heights = heights.run(chunk * size, size);
            let lines = node.lines_with_receipts_if(&heights, |header| {
                header.number().is_none_or(|height| with_rows.contains(height))
                    || !filter.as_ref().is_some_and(|filter| filter.is_ruled_out(header, rules))
            })?;
            let frames = lines.iter().map(|line| zstd::bulk::compress(line.as_bytes(), ZSTD_LEVEL));
            frames.collect::<io::Result<Vec<_>>>().map_err(RecordError::Stream)
        };
        let folder = std::env::temp_dir();
        let mut file = tempfile::tempfile().map_err(RecordError::file(&folder))?;
        observer.begin("Fetching blocks", heights.count, Unit::Items);
        for frames in workers::in_order(heights.count.div_ceil(size), threads, fetch) {
            let frames = frames?;
            file.write_all(&frames.concat()).map_err(RecordError::file(&folder))?;
            observer.advance(frames.len() as u64);
        }
        Ok(FetchedBlocks { file, heights: heights.range() })
    }
}
