//! The files of block-dn, a server that hands out filters and headers in bulk.
//!
//! A file of filters has each after its CompactSize length, and a file of headers has them end to
//! end. Neither names a height, so that comes from the file's name.

use std::io::{BufRead, Read};

use bitcoin::VarInt;
use bitcoin::consensus::Decodable;
use filterlab_chain::bitcoin::BLOCK_BYTES;
use filterlab_chain::{Cause, Place, ReadError};

use super::filter_files::fits_its_count;
use crate::Source;

/// Every file starts at a multiple of this: `DefaultFiltersPerFile` in block-dn.
const FILTERS_PER_FILE: u32 = 2_000;

/// The heights that a file's name gives.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) first: u32,
    last: Option<u32>,
}

impl Span {
    /// The server's own name is `block-0002000-0003999.cfilter`, and a download of `/filters/2000`
    /// is saved as `2000`.
    pub(super) fn of(source: &Source) -> Option<Self> {
        let stem = source.path()?.file_name()?.to_str()?.split('.').next()?;
        match stem.strip_prefix("block-").and_then(|heights| heights.split_once('-')) {
            Some((first, last)) => {
                Some(Self { first: first.parse().ok()?, last: Some(last.parse().ok()?) })
            }
            None => {
                let first = stem.parse().ok().filter(|first| first % FILTERS_PER_FILE == 0)?;
                Some(Self { first, last: None })
            }
        }
    }
}

/// Whether binary content is filters after their lengths, and not one filter or one message.
pub(super) fn holds_filters(source: &Source) -> bool {
    let mut is_first_whole = None;
    let read = each_filter(source, &mut |filter, _| {
        is_first_whole.get_or_insert(fits_its_count(&filter, filter.len() as u64));
        Ok(())
    });
    Span::of(source).is_some_and(|span| span.last.is_some())
        || read.is_ok() && is_first_whole == Some(true)
}

/// Hands over each filter, with its height if the file's name tells.
pub(super) fn read_filters(
    source: &Source,
    sink: &mut dyn FnMut(Vec<u8>, Option<u64>, Place) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let (span, mut count) = (Span::of(source), 0);
    each_filter(source, &mut |filter, place| {
        count += 1;
        sink(filter, span.map(|span| u64::from(span.first) + count - 1), place)
    })?;
    match span {
        Some(Span { first, last: Some(last) })
            if u64::from(first) + count != u64::from(last) + 1 =>
        {
            let fault = format!(
                "its name says blocks {first} to {last}, but the filters in it number {count}; \
                 download it again"
            );
            Err(source.error(Place::WholeFile, Cause::Malformed(fault)))
        }
        _ => Ok(()),
    }
}

fn each_filter(
    source: &Source,
    sink: &mut dyn FnMut(Vec<u8>, Place) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let (mut bytes, mut at) = (source.bytes()?, 0);
    loop {
        let fault = |cause: Cause| source.error(Place::Byte(at), cause);
        if bytes.fill_buf().map_err(|error| fault(error.into()))?.is_empty() {
            return Ok(());
        }
        // A filter is smaller than its block, and has at least its count.
        let length = VarInt::consensus_decode(&mut bitcoin::io::FromStd::new(&mut bytes)).ok();
        let length = length.filter(|length| (1..=BLOCK_BYTES as u64).contains(&length.0));
        let length =
            length.ok_or_else(|| fault(Cause::Malformed("not the length of a filter".into())))?;
        let mut filter = Vec::new();
        (&mut bytes)
            .take(length.0)
            .read_to_end(&mut filter)
            .map_err(|error| fault(error.into()))?;
        if (filter.len() as u64) < length.0 {
            return Err(fault(Cause::Truncated("a filter")));
        }
        sink(filter, Place::Byte(at))?;
        at += length.size() as u64 + length.0;
    }
}
