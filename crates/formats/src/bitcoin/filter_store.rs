//! Gives each saved filter its block, since `getblockfilter` does not say whose a filter is, and
//! keeps the filters in a temporary file.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, PoisonError};

use bitcoin::hashes::Hash;
use bitcoin::{BlockHash, FilterHeader};
use borsh::{BorshDeserialize, BorshSerialize};
use filterlab_chain::bitcoin::{Block, SavedFilter, SavedFilters};
use filterlab_chain::{
    BlockRange, Blocks, Cause, Delivery, Gap, GapKind, Halt, Needs, Observer, Place, ReadError,
    Visitor,
};

use super::filter_files::{self, Listed};
use super::heights::Heights;
use crate::Source;
use crate::spool::{Spool, pack, unpack};

/// A key holds a place in the spool in its low bits, and a digest of the block's hash above them.
const PLACE_BITS: u32 = 40;

#[derive(BorshSerialize, BorshDeserialize)]
struct Stored {
    number: usize,
    listed: Listed,
    file: String,
    place: Place,
}

/// Filters as they are read, before each has its block.
#[derive(Default)]
pub struct UnpairedFilters {
    spool: Spool,
    starts: Vec<u64>,
    unnamed: usize,
    gaps: Vec<String>,
}

impl UnpairedFilters {
    /// A filter or a `cfilter` payload that was typed as the value of `flag`.
    pub fn add_hex(&mut self, flag: &str, hex: &str) -> Result<(), ReadError> {
        let listed =
            Listed::from_hex(hex).map_err(|cause| ReadError::new(flag, Place::WholeFile, cause))?;
        self.add(listed, flag, Place::WholeFile)
    }

    /// A filter that is alone in a file such as `HASH.json` takes that hash.
    pub fn add_file(&mut self, source: &Source, observer: &dyn Observer) -> Result<(), ReadError> {
        let (mut last, before) = (None, self.starts.len());
        let unended =
            filter_files::read(source, &mut |listed, place| match last.replace((listed, place)) {
                Some((earlier, place)) => self.add(earlier, source.name(), place),
                None => Ok(()),
            })?;
        let nothing =
            || source.error(Place::WholeFile, Cause::Malformed("it holds no filter".into()));
        let (mut listed, place) = last.ok_or_else(nothing)?;
        if let (true, Place::Line(line @ 2..)) = (unended, place) {
            let what = format!(
                "{} stops inside line {line}, with no line ending. If it was cut short, the \
                 filters after that are missing.",
                source.name()
            );
            let remedy = "Save it again, or end its last line if that is whole.";
            observer.gap(Gap::new(GapKind::UnreadRecords, &what, remedy).in_file(source.name()));
            self.gaps.push(what);
        }
        let name =
            source.path().and_then(|path| path.file_name()).unwrap_or_default().to_string_lossy();
        let hash =
            name.split(|c: char| !c.is_ascii_alphanumeric()).find_map(|word| word.parse().ok());
        listed.block = listed
            .block
            .or(hash.map(BlockHash::to_byte_array).filter(|_| self.starts.len() == before));
        self.add(listed, source.name(), place)
    }

    fn add(&mut self, listed: Listed, file: &str, place: Place) -> Result<(), ReadError> {
        self.unnamed += usize::from(listed.block.is_none());
        let stored = Stored { number: self.starts.len(), listed, file: file.into(), place };
        self.starts.push(self.spool.put(&pack(&stored)?)?);
        Ok(())
    }

    /// Each filter in the order read, with its block if it names one.
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = Result<(Option<BlockHash>, Vec<u8>), ReadError>> {
        self.starts.iter().map(|&start| {
            let Listed { block, filter, .. } = load(&self.spool, start)?.listed;
            Ok((block.map(BlockHash::from_byte_array), filter))
        })
    }

    /// Filters that name no block take `hashes`, in order. Without those they take the header or
    /// the block of their height, or else the remaining `blocks` in order, if the numbers agree.
    pub fn pair(
        mut self,
        hashes: &[BlockHash],
        blocks: Option<&dyn Blocks>,
        heights: Heights,
    ) -> Result<FilterStore, ReadError> {
        if !hashes.is_empty() && hashes.len() != self.unnamed {
            let fault = format!(
                "given {} times, but the filters that lack one number {}",
                hashes.len(),
                self.unnamed
            );
            return Err(ReadError::new(
                "--block-hash",
                Place::WholeFile,
                Cause::Unsupported(fault),
            ));
        }
        if hashes.is_empty() && self.unnamed > 0 {
            self.name_from_headers(&heights)?;
        }
        let names = match blocks {
            Some(blocks) if hashes.is_empty() && self.unnamed > 0 => {
                self.drop_unnamed_outside(blocks.range())?;
                self.names_from(blocks)?
            }
            _ => hashes.iter().copied().map(Some).collect(),
        };
        let mut names = names.into_iter();
        let mut store = FilterStore {
            spool: self.spool,
            keys: self.starts,
            hasher: RandomState::new(),
            heights,
            gaps: self.gaps,
        };
        for at in 0..store.keys.len() {
            let (mut start, mut stored) = (store.keys[at], load(&store.spool, store.keys[at])?);
            let block = match stored.listed.block {
                Some(block) => block,
                None => {
                    let fault = "the filter does not name its block; add --block-hash, or give \
                                 --headers that cover its height, or as many blocks as filters, in \
                                 the same order";
                    let unnamed = || {
                        ReadError::new(&*stored.file, stored.place, Cause::Malformed(fault.into()))
                    };
                    let block = names.next().flatten().ok_or_else(unnamed)?.to_byte_array();
                    stored.listed.block = Some(block);
                    start = store.spool.put(&pack(&stored)?)?;
                    block
                }
            };
            store.keys[at] = store.digest(block) << PLACE_BITS | start;
        }
        store.keys.sort_unstable();
        Ok(store)
    }

    /// Names each filter whose height the headers cover. One file of filters in order needs no
    /// heights, if it has exactly one for each header.
    fn name_from_headers(&mut self, heights: &Heights) -> Result<(), ReadError> {
        let Some((first, hashes)) = heights.hashes()? else { return Ok(()) };
        let (count, mut first_file) = (self.starts.len(), None);
        for (at, start) in self.starts.iter_mut().enumerate() {
            let mut stored = load(&self.spool, *start)?;
            let is_of_first_file = *first_file.get_or_insert(stored.file.clone()) == stored.file;
            let is_in_step = stored.listed.is_in_order && is_of_first_file && count == hashes.len();
            let place = match stored.listed.height {
                Some(height) => height.checked_sub(first).map(|place| place as usize),
                None => is_in_step.then_some(at),
            };
            if let (None, Some(hash)) = (stored.listed.block, place.and_then(|it| hashes.get(it))) {
                stored.listed.block = Some(hash.to_byte_array());
                *start = self.spool.put(&pack(&stored)?)?;
                self.unnamed -= 1;
            }
        }
        Ok(())
    }

    /// Their blocks are not read, so nothing could name them.
    fn drop_unnamed_outside(&mut self, range: Option<BlockRange>) -> Result<(), ReadError> {
        for start in std::mem::take(&mut self.starts) {
            let Listed { block, height, .. } = load(&self.spool, start)?.listed;
            self.starts
                .extend((block.is_some() || !BlockRange::excludes(range, height)).then_some(start));
        }
        Ok(())
    }

    /// The block of each filter that names none, as far as `blocks` tell.
    fn names_from(&self, blocks: &dyn Blocks) -> Result<Vec<Option<BlockHash>>, ReadError> {
        let list = BlockList::default();
        if let Err(Halt::Read(error)) = blocks.bitcoin(Needs::Nothing, &list) {
            return Err(error);
        }
        let blocks = list.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        if blocks.is_empty() {
            let fault =
                Cause::Unsupported("holds no Bitcoin blocks to pair the filters with".into());
            return Err(ReadError::new("the input", Place::WholeFile, fault));
        }
        let mut at_height = HashMap::new();
        for (at, &(_, height)) in blocks.iter().enumerate() {
            at_height.entry(height).and_modify(|rival| *rival = None).or_insert(Some(at));
        }
        let (mut names, mut taken, mut misplaced) = (Vec::new(), Vec::new(), false);
        for &start in &self.starts {
            let Listed { block, height, .. } = load(&self.spool, start)?.listed;
            let by_height =
                height.and_then(|_| at_height.get(&height).copied()?).map(|at| blocks[at].0);
            taken.extend(block.map(BlockHash::from_byte_array).or(by_height));
            names.extend(block.is_none().then_some(by_height));
            misplaced |= block.is_none() && height.is_some() && by_height.is_none();
        }
        taken.sort_unstable();
        let unnamed = names.iter().filter(|name| name.is_none()).count();
        // The filter of an only block may have been saved twice, once with its hash.
        let is_free = |hash: &BlockHash| {
            (blocks.len(), unnamed) == (1, 1) || taken.binary_search(hash).is_err()
        };
        let free = blocks.iter().map(|&(hash, _)| hash).filter(is_free);
        if free.clone().count() == unnamed && (!misplaced || at_height.contains_key(&None)) {
            names
                .iter_mut()
                .filter(|name| name.is_none())
                .zip(free)
                .for_each(|(name, hash)| *name = Some(hash));
        }
        Ok(names)
    }
}

fn load(spool: &Spool, key: u64) -> Result<Stored, ReadError> {
    unpack(&spool.get(key & ((1 << PLACE_BITS) - 1))?)
}

#[derive(Default)]
struct BlockList(Mutex<Vec<(BlockHash, Option<u64>)>>);

impl Visitor<Block> for BlockList {
    fn visit(&self, &Block { hash, height, .. }: &Block) -> Delivery<'_> {
        Box::new(move || {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push((hash, height));
            Ok(())
        })
    }

    fn restart(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

/// Saved filters by their blocks, at eight bytes of memory each.
pub struct FilterStore {
    spool: Spool,
    /// Sorted.
    keys: Vec<u64>,
    hasher: RandomState,
    /// For filters that were saved without theirs.
    heights: Heights,
    gaps: Vec<String>,
}

impl FilterStore {
    fn digest(&self, block: [u8; 32]) -> u64 {
        self.hasher.hash_one(block) >> PLACE_BITS
    }

    fn get(&self, key: u64) -> Result<SavedFilter, ReadError> {
        let Stored { number, listed, file, place } = load(&self.spool, key)?;
        let Listed { filter, block, height, header, .. } = listed;
        let (block, header) = (
            BlockHash::from_byte_array(block.unwrap_or_default()),
            header.map(FilterHeader::from_byte_array),
        );
        let height = height.or_else(|| self.heights.of(block));
        Ok(SavedFilter { number, block, height, header, filter, file, place })
    }
}

impl SavedFilters for FilterStore {
    fn count(&self) -> usize {
        self.keys.len()
    }

    fn of(&self, block: BlockHash) -> Result<Vec<SavedFilter>, ReadError> {
        let digest = self.digest(block.to_byte_array());
        let from = &self.keys[self.keys.partition_point(|key| key >> PLACE_BITS < digest)..];
        let alike = from.iter().take_while(|&key| key >> PLACE_BITS == digest);
        let mut copies = alike.map(|&key| self.get(key)).collect::<Result<Vec<_>, _>>()?;
        copies.retain(|copy| copy.block == block);
        copies.sort_by_key(|copy| copy.number);
        Ok(copies)
    }

    fn each(
        &self,
        _: Option<BlockRange>,
        visit: &mut dyn FnMut(Vec<SavedFilter>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let (mut order, mut has_heights) = (Vec::with_capacity(self.keys.len()), true);
        for &key in &self.keys {
            let SavedFilter { number, height, .. } = self.get(key)?;
            has_heights &= height.is_some();
            order.push((height.unwrap_or_default(), number, key));
        }
        order.sort_unstable_by_key(|&(height, number, _)| (has_heights.then_some(height), number));
        for (_, number, key) in order {
            let copies = self.of(self.get(key)?.block)?;
            if copies.first().is_some_and(|first| first.number == number) {
                visit(copies)?;
            }
        }
        Ok(())
    }

    fn gaps(&self) -> &[String] {
        &self.gaps
    }
}
