//! Findings that need a block's neighbours: a broken parent link, a bloom that belongs to the next
//! block, or two blocks at one height.

use alloy_primitives::B256;
use filterlab_chain::ethereum::agree;
use filterlab_experiment::Rows;

use super::finding::{EXAMPLES, Finding, KnownCause, Weight};
use super::row::{BlockVerdict, BloomDigests, Check};
use crate::Verdict;

/// Adds those findings to each verdict and passes it on. It holds back the blocks of a height until
/// it has seen the next, so they must come in order of height.
pub(super) struct Neighbours<'a> {
    rows: &'a mut dyn Rows<BlockVerdict>,
    /// The blocks of the height before those that are held.
    before: Vec<Neighbour>,
    held: Vec<BlockVerdict>,
    /// The last block whose header hash matched, and the last whose receipts root did.
    witnesses: [Option<Neighbour>; 2],
}

/// What a block's neighbours need to know of it.
#[derive(Clone, Copy)]
struct Neighbour {
    number: Option<u64>,
    hash: Option<B256>,
    chain_id: Option<u64>,
    digests: BloomDigests,
    /// Its header hash and its receipts root, where each matched.
    matched: [Option<Check>; 2],
    /// Whether its export's first log has index 0.
    counts_from_zero: bool,
}

impl Neighbour {
    fn of(block: &BlockVerdict) -> Self {
        let BlockVerdict { id, chain_id, digests, header_hash, receipts_root, .. } = *block;
        // Chains that hash receipts otherwise still have Ethereum's root for none.
        let has_root = receipts_root == Verdict::Match && block.receipts > Some(0);
        Self {
            number: id.number,
            hash: id.hash,
            chain_id,
            digests,
            matched: [
                (header_hash == Verdict::Match).then_some(Check::HeaderHash),
                has_root.then_some(Check::ReceiptsRoot),
            ],
            counts_from_zero: block.given.first_index == Some(0),
        }
    }

    fn adjoins(&self, block: &BlockVerdict) -> bool {
        agree(&self.chain_id, &block.chain_id)
            && self.number.zip(block.id.number).is_some_and(|(a, b)| a.abs_diff(b) == 1)
    }
}

impl<'a> Neighbours<'a> {
    pub(super) fn new(rows: &'a mut dyn Rows<BlockVerdict>) -> Self {
        Self { rows, before: Vec::new(), held: Vec::new(), witnesses: [None; 2] }
    }

    /// Finishes the blocks that are held and passes them on. `next` is `None` at the end of the
    /// input.
    pub(super) fn release(&mut self, next: Option<&BlockVerdict>) {
        let these = self.held.iter().take(EXAMPLES).map(Neighbour::of).collect();
        let (before, next) = (std::mem::replace(&mut self.before, these), next.map(Neighbour::of));
        spot_rivals(&mut self.held);
        for mut block in self.held.drain(..) {
            let nearby: Vec<&Neighbour> =
                before.iter().chain(&next).filter(|one| one.adjoins(&block)).collect();
            let cause = nearby.iter().find_map(|other| mixed_up(&block, other));
            block.findings.add(Weight::Note, cause.map(Finding::KnownCause));
            block.findings.add(Weight::Fault, broken_link(&block, &before));
            if block.given.first_index == Some(1) && nearby.iter().any(|one| one.counts_from_zero) {
                block.findings.confirm_gaps();
            }
            // A chain that hashes something otherwise does so in every block.
            let witnesses = self.witnesses.iter().chain([&next]).flatten();
            for witness in witnesses.filter(|one| agree(&one.chain_id, &block.chain_id)) {
                let matched = witness.matched.into_iter().flatten();
                matched.for_each(|check| block.findings.withdraw_waiver(check));
            }
            let this = Neighbour::of(&block);
            for (witness, matched) in self.witnesses.iter_mut().zip(this.matched) {
                *witness = matched.map(|_| this).or(*witness);
            }
            block.weigh_findings();
            self.rows.push(block);
        }
    }
}

impl Rows<BlockVerdict> for Neighbours<'_> {
    fn push(&mut self, block: BlockVerdict) {
        if block.id.number.is_none()
            || self.held.last().is_some_and(|last| last.id.number != block.id.number)
        {
            self.release(Some(&block));
        }
        self.held.push(block);
    }

    fn clear(&mut self) {
        self.rows.clear();
        (self.before, self.held, self.witnesses) = (Vec::new(), Vec::new(), [None; 2]);
    }
}

fn broken_link(block: &BlockVerdict, before: &[Neighbour]) -> Option<Finding> {
    let previous = before.iter().filter(|one| one.adjoins(block)).map(|one| one.hash);
    let (previous, parent_hash) = (previous.collect::<Option<Vec<_>>>()?, block.parent?);
    let previous_hash = *previous.first().filter(|_| !previous.contains(&parent_hash))?;
    Some(Finding::BrokenParentLink { parent_hash, previous_hash })
}

fn spot_rivals(same_height: &mut [BlockVerdict]) {
    let first = same_height.iter().take(EXAMPLES);
    let first: Vec<_> = first.filter_map(|block| Some((block.id.hash?, block.chain_id))).collect();
    let header = same_height.iter().find(|block| block.given.header).map(Neighbour::of);
    for block in same_height {
        // Logs that were then marked as removed are an honest trace of a reorg.
        let is_stray = !block.given.header && !block.given.removed_logs && block.id.hash.is_some();
        let header = header.filter(|header| is_stray && agree(&header.chain_id, &block.chain_id));
        let stray = header
            .and_then(|header| header.hash)
            .map(|header_hash| Finding::OfAnotherBlock { header_hash });
        block.findings.add(Weight::Fault, stray);
        let rivals = first.iter().filter(|(hash, chain_id)| {
            block.id.hash != Some(*hash) && chain_id.zip(block.chain_id).is_none_or(|(a, b)| a == b)
        });
        let hashes: Vec<_> = rivals.map(|(hash, _)| *hash).collect();
        block
            .findings
            .add(Weight::Note, (!hashes.is_empty()).then_some(Finding::RivalBlocks { hashes }));
    }
}

/// Whether a wrong bloom is explained by that of the block before or after.
fn mixed_up(block: &BlockVerdict, neighbour: &Neighbour) -> Option<KnownCause> {
    let (BloomDigests { of_header, of_logs }, other) = (block.digests, neighbour.digests);
    let number = neighbour.number.filter(|_| block.bloom == Verdict::Mismatch)?;
    if of_header.is_some() && [other.of_header, other.of_logs].contains(&of_header) {
        Some(KnownCause::BloomOfNeighbour { number })
    } else {
        (of_logs.is_some() && other.of_header == of_logs)
            .then_some(KnownCause::LogsOfNeighbour { number })
    }
}
