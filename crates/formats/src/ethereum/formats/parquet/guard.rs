//! Checks the sizes in a Parquet file before the decoder allocates by them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use bytes::Bytes;
use parquet::basic::{Encoding, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::ColumnDescriptor;

use crate::{Source, limits};

const DICTIONARY_VALUES: u32 = 1 << 22;
/// In a page of lists or of delta-coded lengths, which are decoded all at once.
const PAGE_VALUES: u32 = 1 << 24;

pub(super) fn general(why: impl Into<String>) -> ParquetError {
    ParquetError::General(why.into())
}

/// A Parquet file whose stated sizes are checked as the decoder asks for its parts.
pub(super) struct GuardedFile(File);

impl GuardedFile {
    /// Parquet is read from its end, so a pipe or a compressed file is first copied out.
    pub(super) fn open(source: &Source) -> Result<Self> {
        if let Some(path) = source.path() {
            let (mut file, mut magic) = (File::open(path)?, [0; 4]);
            if file.read_exact(&mut magic).is_ok() && magic == *b"PAR1" {
                return Ok(Self(file));
            }
        }
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut source.bytes().map_err(|error| general(error.to_string()))?, &mut copy)?;
        Ok(Self(copy))
    }
}

impl Length for GuardedFile {
    fn len(&self) -> u64 {
        self.0.len()
    }
}

impl ChunkReader for GuardedFile {
    type T = BufReader<File>;

    /// The decoder calls this at each page's header.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut reader = self.0.get_read(start)?;
        let at_footer = start.saturating_add(8) >= self.len();
        match page_size(reader.fill_buf()?) {
            _ if at_footer => Ok(reader),
            Some(size) if size <= limits::RECORD_BYTES as u64 => Ok(reader),
            Some(_) => Err(general(format!(
                "over the limit of {} MiB for one page",
                limits::RECORD_BYTES >> 20
            ))),
            None => Err(general(format!("no page starts at byte {start}"))),
        }
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        if length > limits::RECORD_BYTES || start.saturating_add(length as u64) > self.len() {
            return Err(general("a size reaches past the end of the file"));
        }
        self.0.get_bytes(start, length)
    }
}

/// A page's size when decompressed: the second field of its Thrift header, as a zigzag varint.
fn page_size(header: &[u8]) -> Option<u64> {
    const NEXT_FIELD_IS_I32: u8 = 0x15;
    let [NEXT_FIELD_IS_I32, ..0x80, NEXT_FIELD_IS_I32, size @ ..] = header else { return None };
    Some(varint(&mut &*size)? >> 1)
}

/// A column's pages, each checked before the decoder sees it.
pub(super) struct GuardedPages {
    pages: Box<dyn PageReader>,
    has_dictionary: bool,
    of_bytes: bool,
    /// How many of the repetition and definition levels precede a page's values.
    levels: usize,
}

impl GuardedPages {
    pub(super) fn new(pages: Box<dyn PageReader>, column: &ColumnDescriptor) -> Self {
        let levels =
            usize::from(column.max_rep_level() > 0) + usize::from(column.max_def_level() > 0);
        Self {
            pages,
            levels,
            has_dictionary: false,
            of_bytes: column.physical_type() == Type::BYTE_ARRAY,
        }
    }

    fn check(&mut self, page: &Page) -> Result<()> {
        if page.is_dictionary_page() {
            self.has_dictionary = true;
            let count = page.num_values();
            let fits = count <= DICTIONARY_VALUES && count as usize <= page.buffer().len();
            let fits = fits && (!self.of_bytes || holds_byte_arrays(page.buffer(), count));
            return fits.then_some(()).ok_or_else(|| general("a dictionary overstates its size"));
        }
        // These two decoders allocate by the count that opens each run of lengths.
        let lengths_fit = |runs| {
            let most = page.num_values().min(PAGE_VALUES).into();
            let rest = self
                .values_of(page)
                .and_then(|values| (0..runs).try_fold(values, |rest, _| skip_deltas(rest, most)));
            rest.map(drop).ok_or_else(|| general("a delta-coded page overstates its size"))
        };
        match page.encoding() {
            _ if self.levels == 2 && page.num_values() > PAGE_VALUES => {
                Err(general(format!("over the limit of {PAGE_VALUES} values in a page of lists")))
            }
            Encoding::DELTA_LENGTH_BYTE_ARRAY => lengths_fit(1),
            Encoding::DELTA_BYTE_ARRAY => lengths_fit(2),
            Encoding::PLAIN
            | Encoding::RLE
            | Encoding::DELTA_BINARY_PACKED
            | Encoding::BYTE_STREAM_SPLIT => Ok(()),
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY if self.has_dictionary => Ok(()),
            other => {
                Err(general(format!("a page is encoded as {other}, which cannot be read here")))
            }
        }
    }

    fn values_of<'a>(&self, page: &'a Page) -> Option<&'a [u8]> {
        match page {
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                buf.get(*def_levels_byte_len as usize..)?.get(*rep_levels_byte_len as usize..)
            }
            Page::DataPage { buf, def_level_encoding, .. }
                if self.levels == 0 || *def_level_encoding == Encoding::RLE =>
            {
                (0..self.levels).try_fold(&buf[..], |rest, _| after_prefixed(rest))
            }
            _ => None,
        }
    }
}

/// What follows a run in DELTA_BINARY_PACKED, unless it has over `most` values or is cut short.
fn skip_deltas(mut rest: &[u8], most: u64) -> Option<&[u8]> {
    let (block, parts, count) = (varint(&mut rest)?, varint(&mut rest)?, varint(&mut rest)?);
    let each = block.checked_div(parts).filter(|&each| each > 0 && count <= most)?;
    let mut left = varint(&mut rest).map(|_first| count.saturating_sub(1))?;
    while left > 0 {
        let (_least, widths) =
            (varint(&mut rest)?, rest.split_off(..usize::try_from(parts).ok()?)?);
        for &width in widths.iter().take(left.div_ceil(each) as usize) {
            rest = rest.get(usize::try_from(each.checked_mul(width.into())? / 8).ok()?..)?;
        }
        left = left.saturating_sub(block);
    }
    Some(rest)
}

fn varint(rest: &mut &[u8]) -> Option<u64> {
    let last = rest.iter().take(10).position(|&byte| byte < 0x80)?;
    Some(rest.split_off(..=last)?.iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f)))
}

/// What follows bytes that are led by their length.
fn after_prefixed(bytes: &[u8]) -> Option<&[u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.get(u32::from_le_bytes(*length) as usize..)
}

fn holds_byte_arrays(buffer: &[u8], count: u32) -> bool {
    (0..count).try_fold(buffer, |rest, _| after_prefixed(rest)).is_some()
}

impl Iterator for GuardedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for GuardedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let page = self.pages.get_next_page()?;
        page.iter().try_for_each(|page| self.check(page))?;
        Ok(page)
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.pages.at_record_boundary()
    }
}
