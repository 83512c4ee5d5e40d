//! A Golomb-coded set: building, reading and hashing one.

use std::{fmt, hash};

use bitcoin::VarInt;
use bitcoin::consensus::encode::{deserialize_partial, serialize};
use bitcoin::hashes::Hash;
use bitcoin::hex::DisplayHex;

use crate::{BuildError, DecodeError, FilterHash, FilterHeader, Key, Params, fast, plain};

/// A Golomb-coded set, known to be well formed.
///
/// It holds its serialized bytes and, at about 8 bytes an element, its decoded values. Like a served
/// filter, it does not hold its key.
///
/// ```
/// use filterlab_bip158::{Filter, Key, Params};
///
/// let (params, key) = (Params::new(10, 1_533)?, Key::from_bytes([7; 16]));
/// let filter = Filter::build(params, &key, ["ant", "bee", "ant"])?;
/// assert_eq!(filter.n(), 2);
/// assert!(filter.matches(&key, b"bee"));
/// assert_eq!(Filter::decode(params, filter.as_bytes())?, filter);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Filter {
    params: Params,
    pub(crate) values: fast::Values,
    bytes: Vec<u8>,
}

impl Filter {
    /// The set of some elements. Repeats count once; distinct elements whose values collide are
    /// both kept, as a gap of zero. An empty element is an element like any other.
    ///
    /// # Errors
    ///
    /// If there are 2^32 elements or more.
    pub fn build<'a, T: AsRef<[u8]> + ?Sized + 'a>(
        params: Params,
        key: &Key,
        elements: impl IntoIterator<Item = &'a T>,
    ) -> Result<Self, BuildError> {
        Self::from_slices(params, key, elements.into_iter().map(T::as_ref).collect())
    }

    pub(crate) fn from_slices(
        params: Params,
        key: &Key,
        elements: Vec<&[u8]>,
    ) -> Result<Self, BuildError> {
        let mut values = fast::sorted_hashes(key, &elements)
            .unwrap_or_else(|| plain::sorted_hashes(key, elements));
        let n = count(&values)?;
        // The mapping keeps the order.
        values.iter_mut().for_each(|hash| *hash = params.map_to_range(*hash, n));
        Ok(Self::from_sorted(params, values))
    }

    /// The set of some values, in any order. N is their number, repeats included.
    ///
    /// # Errors
    ///
    /// If there are 2^32 values or more, or one is not below N x M.
    pub fn from_values(params: Params, mut values: Vec<u64>) -> Result<Self, BuildError> {
        let range = params.range(count(&values)?);
        values.sort_unstable();
        match values.last() {
            Some(&largest) if largest >= range => Err(BuildError::ValueOutOfRange(largest)),
            _ => Ok(Self::from_sorted(params, values)),
        }
    }

    fn from_sorted(params: Params, values: Vec<u64>) -> Self {
        let mut bytes = serialize(&VarInt::from(values.len()));
        fast::encode(params.p(), &values, &mut bytes);
        Self { params, values: fast::Values::from_sorted(values), bytes }
    }

    /// Reads a serialized filter, as `getblockfilter` and `cfilter` carry it: N as a CompactSize,
    /// then the codes.
    ///
    /// # Errors
    ///
    /// For any bytes that [`Filter::from_values`] could not have written. That is stricter than
    /// Bitcoin Core, which checks neither the padding nor that the values are below N x M.
    pub fn decode(params: Params, bytes: &[u8]) -> Result<Self, DecodeError> {
        let (VarInt(declared), start) =
            deserialize_partial(bytes).map_err(|_| DecodeError::BadCount)?;
        let codes = &bytes[start..];
        let room = codes.len() as u64 * 8 / (u64::from(params.p()) + 1);
        let n = u32::try_from(declared).ok().filter(|_| declared <= room);
        let values = fast::decode(params, n.ok_or(DecodeError::CountTooLarge(declared))?, codes)?;
        Ok(Self { params, values, bytes: bytes.to_vec() })
    }

    /// Its P and M.
    pub fn params(&self) -> Params {
        self.params
    }

    /// N, the number of elements.
    pub fn n(&self) -> u32 {
        self.values.len() as u32
    }

    /// The value of each element, in ascending order. The gaps between them are what is coded.
    pub fn values(&self) -> Vec<u64> {
        self.values.to_vec()
    }

    /// The serialized filter, N included. That of the empty set is one zero byte.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The double SHA-256 of the serialized filter.
    pub fn filter_hash(&self) -> FilterHash {
        FilterHash::hash(&self.bytes)
    }

    /// The filter's header: the double SHA-256 of its hash and the previous block's header.
    /// The genesis block's previous header is 32 zero bytes.
    pub fn filter_header(&self, previous: FilterHeader) -> FilterHeader {
        FilterHeader::hash(
            [self.filter_hash().to_byte_array(), previous.to_byte_array()].as_flattened(),
        )
    }
}

/// The values follow from the parameters and the bytes, however they are laid out.
impl PartialEq for Filter {
    fn eq(&self, other: &Self) -> bool {
        (self.params, &self.bytes) == (other.params, &other.bytes)
    }
}

impl Eq for Filter {}

impl hash::Hash for Filter {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        hash::Hash::hash(&(self.params, &self.bytes), state);
    }
}

impl fmt::Debug for Filter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.bytes.as_hex();
        formatter
            .debug_struct("Filter")
            .field("params", &self.params)
            .field("bytes", &bytes)
            .finish()
    }
}

fn count<T>(elements: &[T]) -> Result<u32, BuildError> {
    u32::try_from(elements.len()).map_err(|_| BuildError::TooManyElements(elements.len()))
}
