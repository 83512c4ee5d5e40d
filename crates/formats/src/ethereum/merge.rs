//! Makes one block of its pieces. A record given twice counts once, and two that contradict each
//! other are an error: to pick one would be to pass the other unchecked.

use std::collections::{BTreeMap, HashMap, HashSet};

use filterlab_chain::ethereum::{Block, Detail, Field, Hash, Log, Receipt, agree, fill, pair_logs};

/// A piece that contradicts an earlier one.
pub(super) struct Conflict {
    pub(super) source: usize,
    pub(super) about: String,
}

/// Puts the receipts and logs of a block from one place in order, each once.
pub(super) fn tidy(block: &mut Block) -> Result<(), String> {
    let rising = |a: Option<u64>, b: Option<u64>| a.is_some() && a < b;
    let in_order = match (&block.receipts, &block.loose_logs) {
        (Some(_), Some(_)) => false,
        (Some(all), _) => all.is_sorted_by(|a, b| rising(a.transaction_index, b.transaction_index)),
        (_, Some(all)) => all.is_sorted_by(|a, b| rising(a.index, b.index)),
        (None, None) => true,
    };
    if !in_order {
        let merged = merge(vec![(0, std::mem::take(block))]);
        *block = merged.map_err(|conflict| format!("two copies of {} differ", conflict.about))?;
    }
    Ok(())
}

/// Merges pieces, each with the number of its source. Headers come first.
pub(super) fn merge(pieces: Vec<(usize, Block)>) -> Result<Block, Conflict> {
    let mut block = Block::default();
    let (mut receipts, mut logs) = (None::<Receipts>, None::<Lists>);
    for (source, mut piece) in pieces {
        let conflict = |about| Conflict { source, about };
        if let Some(given) = piece.receipts.take() {
            let receipts = receipts.get_or_insert_default();
            given.into_iter().try_for_each(|receipt| receipts.add(receipt)).map_err(conflict)?;
        }
        if let Some(given) = piece.listed_logs.take().or(piece.loose_logs.take()) {
            let lists = logs.get_or_insert_default();
            given
                .into_iter()
                .for_each(|log| lists.entry((source, log.reply)).or_default().push(log));
        }
        block.repeated_logs.append(&mut piece.repeated_logs);
        block.removed_logs.append(&mut piece.removed_logs);
        absorb_header(&mut block, piece).map_err(conflict)?;
    }
    block.receipts = receipts.map(Receipts::in_order);
    if let Some(lists) = logs {
        place_logs(&mut block, lists)?;
    }
    Ok(block)
}

fn absorb_header(block: &mut Block, mut piece: Block) -> Result<(), String> {
    if !agree(&block.number(), &piece.number()) {
        // It was paired by hash, and the header's own number is the one to check.
        piece.header.set(Field::Number, None);
        block.names_another = true;
    }
    block.header.absorb(piece.header).map_err(|field| format!("the header's {field}"))?;
    block.stated_hash = block.stated_hash.or(piece.stated_hash);
    block.chain_id = block.chain_id.or(piece.chain_id);
    block.reported_time = block.reported_time.or(piece.reported_time);
    block.transaction_count = block.transaction_count.max(piece.transaction_count);
    block.payments = block.payments.take().or(piece.payments);
    block.names_another |= piece.names_another;
    if piece.transaction_hashes.len() > block.transaction_hashes.len() {
        block.transaction_hashes = piece.transaction_hashes;
    }
    Ok(())
}

#[derive(Default)]
struct Receipts {
    all: Vec<Receipt>,
    by_hash: HashMap<Hash, usize>,
    by_index: HashMap<u64, usize>,
    by_gas: HashMap<u64, usize>,
}

impl Receipts {
    fn add(&mut self, receipt: Receipt) -> Result<(), String> {
        let (hash, index) = (receipt.transaction_hash, receipt.transaction_index);
        let gas = receipt.cumulative_gas_used;
        // System receipts can share an index or a gas total with another, but not a hash.
        let same = |&at: &usize| agree(&self.all[at].transaction_hash, &hash);
        let unindexed = |&at: &usize| index.is_none() || self.all[at].transaction_index.is_none();
        let known = (hash.and_then(|hash| self.by_hash.get(&hash).copied()))
            .or_else(|| self.by_index.get(&index?).copied().filter(same))
            .or_else(|| self.by_gas.get(&gas?).copied().filter(same).filter(unindexed));
        let at = known.unwrap_or(self.all.len());
        if known.is_none() {
            self.all.push(receipt);
        } else if !absorb_receipt(&mut self.all[at], receipt) {
            return Err(index.map_or("a receipt".into(), |index| format!("receipt {index}")));
        }
        self.by_hash.extend(hash.map(|hash| (hash, at)));
        self.by_index.extend(index.map(|index| (index, at)));
        self.by_gas.extend(gas.map(|gas| (gas, at)));
        Ok(())
    }

    fn in_order(self) -> Vec<Receipt> {
        let mut all = self.all;
        if all.iter().all(|receipt| receipt.transaction_index.is_some()) {
            all.sort_by_key(|receipt| receipt.transaction_index);
        } else if all.iter().all(|receipt| receipt.cumulative_gas_used.is_some()) {
            all.sort_by_key(|receipt| receipt.cumulative_gas_used);
        }
        all
    }
}

/// Whether the two agree.
fn absorb_receipt(ours: &mut Receipt, theirs: Receipt) -> bool {
    ours.effective_gas_price = ours.effective_gas_price.or(theirs.effective_gas_price);
    (ours.from, ours.to) = (ours.from.or(theirs.from), ours.to.or(theirs.to));
    fill(&mut ours.kind, theirs.kind)
        && fill(&mut ours.status, theirs.status)
        && fill(&mut ours.state_root, theirs.state_root)
        && fill(&mut ours.cumulative_gas_used, theirs.cumulative_gas_used)
        && fill(&mut ours.bloom, theirs.bloom)
        && fill(&mut ours.transaction_index, theirs.transaction_index)
        && fill(&mut ours.transaction_hash, theirs.transaction_hash)
        && fill(&mut ours.deposit_nonce, theirs.deposit_nonce)
        && fill(&mut ours.deposit_receipt_version, theirs.deposit_receipt_version)
        && ours.logs.len() == theirs.logs.len()
        && ours.logs.iter_mut().zip(theirs.logs).all(|(ours, theirs)| absorb_log(ours, theirs))
}

/// Whether the two agree.
fn absorb_log(ours: &mut Log, theirs: Log) -> bool {
    let agreed = ours.has_content_of(&theirs) && ours.has_transaction_of(&theirs);
    if theirs.detail > ours.detail {
        (ours.address, ours.topics, ours.detail) = (theirs.address, theirs.topics, theirs.detail);
    }
    ours.data = ours.data.take().or(theirs.data);
    ours.index = ours.index.or(theirs.index);
    ours.transaction_index = ours.transaction_index.or(theirs.transaction_index);
    ours.transaction_hash = ours.transaction_hash.or(theirs.transaction_hash);
    agreed
}

/// The logs given apart from receipts, by their source and the reply in it.
type Lists = BTreeMap<(usize, Option<u64>), Vec<Log>>;

fn place_logs(block: &mut Block, lists: Lists) -> Result<(), Conflict> {
    let mut listed = Vec::new();
    for ((source, _), mut list) in lists {
        block.repeated_logs.extend(take_repeats(&mut list));
        unite(&mut listed, list).map_err(|about| Conflict { source, about })?;
    }
    // A subscription sends a log again when a second reorg brings its block back.
    let removed: HashSet<_> = block.removed_logs.iter().map(|log| log.index).collect();
    block.repeated_logs.retain(|log| !removed.contains(&log.index));
    listed.sort_by_key(|log| (log.transaction_index, log.index));
    if listed.iter().any(|log| log.detail != Detail::Whole) {
        block.listed_logs = Some(listed);
    } else if block.receipts.is_some() {
        let partners = pair_logs(&Vec::from_iter(block.logs()), &Vec::from_iter(&listed));
        let loose = listed.iter().zip(partners).filter(|(_, partner)| partner.is_none());
        block.loose_logs = Some(loose.map(|(log, _)| log.clone()).collect());
        block.listed_logs = Some(listed);
    } else {
        block.loose_logs = Some(listed);
    }
    Ok(())
}

/// A transaction can emit the same log twice, so a copy is known only by an index that tells
/// other logs apart.
fn take_repeats(list: &mut Vec<Log>) -> Vec<Log> {
    let (mut first, mut is_repeat) = (HashMap::new(), Vec::new());
    for (at, log) in list.iter().enumerate() {
        let place = log.index.map(|index| (index, log.transaction_index, log.transaction_hash));
        let earlier = place.map_or(at, |place| *first.entry(place).or_insert(at));
        if earlier != at && !list[earlier].has_content_of(log) {
            return Vec::new();
        }
        is_repeat.push(earlier != at);
    }
    let mut is_repeat = is_repeat.into_iter();
    list.extract_if(.., |_| is_repeat.next() == Some(true)).collect()
}

/// Adds the logs that `known` lacks. Fails with the name of one that contradicts it.
fn unite(known: &mut Vec<Log>, list: Vec<Log>) -> Result<(), String> {
    if known.is_empty() {
        *known = list;
        return Ok(());
    }
    let partners = pair_logs(&Vec::from_iter(&*known), &Vec::from_iter(&list));
    let places: HashSet<_> = known.iter().map(|log| (log.index, log.transaction_index)).collect();
    for (log, partner) in list.into_iter().zip(partners) {
        match (partner.filter(|&at| known[at].is_copy_of(&log)), log.index) {
            (Some(at), _) => drop(absorb_log(&mut known[at], log)),
            (None, Some(index)) if places.contains(&(log.index, log.transaction_index)) => {
                return Err(format!("log {index}"));
            }
            (None, _) => known.push(log),
        }
    }
    Ok(())
}
