//! The payload of the `filterload` message.

use bitcoin::VarInt;
use bitcoin::consensus::encode::{self, deserialize_partial, serialize};

use crate::{Filter, Size, SizeError};

/// Hash count, tweak and flags.
const TRAILER_BYTES: usize = 9;

/// A payload that is not a filter that a node would load.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FilterloadError {
    /// The payload ends early.
    #[error("the filterload is cut short")]
    Truncated,
    /// The length is not in its shortest form.
    #[error("the filterload's length is not a canonical CompactSize")]
    Length,
    /// This many bytes follow the flags.
    #[error("{0} bytes follow the end of the filterload")]
    TrailingBytes(usize),
    /// The filter is over a protocol limit.
    #[error(transparent)]
    OverLimit(SizeError),
}

impl Filter {
    /// Reads a `filterload` payload, without the P2P message header.
    pub fn from_filterload(payload: &[u8]) -> Result<Self, FilterloadError> {
        let (VarInt(length), prefix) =
            deserialize_partial(payload).map_err(|error| match error {
                encode::Error::NonMinimalVarInt => FilterloadError::Length,
                _ => FilterloadError::Truncated,
            })?;
        let too_long = FilterloadError::OverLimit(SizeError::TooManyBytes(length));
        let bytes = u32::try_from(length).or(Err(too_long))?;
        let size = |hashes| Size::new(bytes, hashes).map_err(FilterloadError::OverLimit);
        size(0)?;
        let (data, rest) =
            payload[prefix..].split_at_checked(bytes as usize).ok_or(FilterloadError::Truncated)?;
        let (&[h0, h1, h2, h3, t0, t1, t2, t3, flags], extra) =
            rest.split_first_chunk::<TRAILER_BYTES>().ok_or(FilterloadError::Truncated)?;
        if !extra.is_empty() {
            return Err(FilterloadError::TrailingBytes(extra.len()));
        }
        let size = size(u32::from_le_bytes([h0, h1, h2, h3]))?;
        Ok(Self { data: data.into(), size, tweak: u32::from_le_bytes([t0, t1, t2, t3]), flags })
    }

    /// The `filterload` payload.
    pub fn to_filterload(&self) -> Vec<u8> {
        let mut payload = serialize(&self.data);
        payload.extend(self.size.hashes().to_le_bytes());
        payload.extend(self.tweak.to_le_bytes());
        payload.push(self.flags);
        payload
    }
}
