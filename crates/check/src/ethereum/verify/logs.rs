//! What neither bloom nor root shows: whether the logs given apart from the receipts are all there,
//! each once, and under the right transaction and index.

use std::collections::HashMap;

use filterlab_chain::ethereum::{Block, Chain, Log, SkippedByLogs, agree, reconcile};
use filterlab_logs_bloom::Bloom;

use super::Settings;
use super::finding::{EXAMPLES, Finding, Findings, LogId, Weight, examples};
use crate::ethereum::commitments::{Checked, Checks};
use crate::ethereum::filter::Filter;
use crate::ethereum::numbering::Numbering;

/// The check of one block's logs against its receipts, its header and their own numbering.
pub(super) struct LogCheck<'a> {
    pub(super) block: &'a Block,
    pub(super) chain: &'a Chain,
    pub(super) checks: &'a Checks,
    pub(super) settings: &'a Settings,
}

/// A finding that counts these logs and names the first few. `None` if there are none.
fn naming<'a>(
    logs: impl IntoIterator<Item = &'a Log>,
    finding: fn(u64, Vec<LogId>) -> Finding,
) -> Option<Finding> {
    let (count, examples) = examples(logs.into_iter().map(LogId::of));
    (count > 0).then(|| finding(count, examples))
}

impl<'a> LogCheck<'a> {
    /// Adds a finding for each way in which the logs are missing, extra or mislabelled.
    pub(super) fn judge(&self, found: &mut Findings) {
        let block = self.block;
        let is_set_aside = self.chain.is_set_aside(block);
        let exported = block.exported_logs().unwrap_or_default();
        let exported: Vec<&Log> = exported.iter().filter(|log| !is_set_aside(log)).collect();
        let (mut repeated, mut misattributed) = (Vec::from_iter(&block.repeated_logs), Vec::new());
        let mut renumbered = 0;
        if block.receipts.is_none() {
            self.without_receipts(&exported, found);
        } else if let Some(weight) = self.weight_of_absence() {
            let held: Vec<&Log> = self.chain.receipts(block).flat_map(|one| &one.logs).collect();
            let differences = reconcile(&held, &exported);
            let missing =
                differences.missing.into_iter().filter(|log| Filter::wants(self.filter(), log));
            found.add(
                weight,
                naming(missing, |count, examples| Finding::LogsOnlyInReceipts { count, examples }),
            );
            let are_all =
                self.is_proved() || block.transaction_count.is_some() && !block.lacks_receipts();
            found.add(
                if are_all { Weight::Fault } else { Weight::Doubt },
                naming(differences.extra, |count, examples| Finding::LogsOutsideReceipts {
                    count,
                    examples,
                }),
            );
            repeated.extend(differences.repeated);
            misattributed.extend(differences.misattributed.iter().map(|[_, served]| *served));
            renumbered = differences.renumbered.len() as u64;
        }
        if misattributed.is_empty() {
            misattributed = self.misattributed(&exported);
        }
        found.add(
            Weight::Fault,
            naming(repeated, |count, examples| Finding::RepeatedLogs { count, examples }),
        );
        found.add(
            Weight::Fault,
            naming(misattributed, |count, examples| Finding::MisattributedLogs { count, examples }),
        );
        found.add(Weight::Fault, self.only_removed());
        self.judge_numbering(renumbered, found);
    }

    /// How many logs the filter selects: of the receipts, or else of the export.
    pub(super) fn selected(&self) -> u64 {
        let Some(filter) = self.filter() else { return 0 };
        let is_wanted = |log: &&Log| Filter::wants(Some(filter), log);
        let count = match self.block.receipts {
            Some(_) => self.block.logs().filter(is_wanted).count(),
            None => self.block.exported_logs().unwrap_or_default().iter().filter(is_wanted).count(),
        };
        count as u64
    }

    /// The lowest log index of an unfiltered export that has only a header beside it.
    pub(super) fn first_index(&self) -> Option<u64> {
        let block = self.block;
        let applies = self.filter().is_none() && block.receipts.is_none() && block.has_header();
        block.exported_logs().filter(|_| applies)?.iter().map(|log| log.index).min()?
    }

    /// What the export is meant to hold, if not every log.
    fn filter(&self) -> Option<&'a Filter> {
        self.settings.filter.as_ref()
    }

    fn is_proved(&self) -> bool {
        self.checks.receipts_root == Checked::Match
    }

    /// What it means that the export lacks a log of this block. `None` if it is not meant to have it.
    fn weight_of_absence(&self) -> Option<Weight> {
        let is_described = self.filter().is_some() && !self.settings.has_second_source;
        match self.block.skipped_by_logs {
            _ if is_described || self.block.exported_logs().is_some() => Some(Weight::Fault),
            Some(_) if self.settings.has_range => Some(Weight::Fault),
            Some(SkippedByLogs::Surely) => Some(Weight::Fault),
            Some(SkippedByLogs::Perhaps) => Some(Weight::Doubt),
            None => None,
        }
    }

    fn without_receipts(&self, exported: &[&Log], found: &mut Findings) {
        let Some(header) = self.block.header.bloom() else { return };
        let is_unserved = !exported.iter().any(|log| Filter::wants(self.filter(), log));
        let shows_logs = !header.is_empty() && !(self.chain.may_have_extra_bits)(self.block);
        match (self.filter(), self.weight_of_absence()) {
            (Some(filter), _) if is_unserved && filter.may_be_in(&header) => {
                found.add(Weight::Doubt, [Finding::BloomAdmitsFilter]);
            }
            (None, Some(weight)) if self.block.exported_logs().is_none() && shows_logs => {
                found.add(weight, [Finding::NoLogsInRange]);
            }
            _ => {}
        }
        // Logs that lack columns are in no bloom check, but what they have must be in the header.
        let is_placeholder = self.chain.zeroes_blooms && header.is_empty();
        if !(self.block.has_logs() || is_placeholder) {
            let is_foreign = |log: &&&Log| {
                log.content(log.detail)
                    .is_some_and(|content| !header.covers(&Bloom::from_logs([content])))
                    || header.is_empty()
            };
            let foreign = exported.iter().filter(is_foreign).copied();
            found.add(
                Weight::Fault,
                naming(foreign, |count, examples| Finding::LogsOutsideBloom { count, examples }),
            );
        }
    }

    /// Logs that disagree with their own receipt, or with the block's list of transactions.
    fn misattributed(&self, exported: &[&'a Log]) -> Vec<&'a Log> {
        let block = self.block;
        let in_receipts = block.receipts.iter().flatten().flat_map(|receipt| {
            receipt.logs.iter().filter(|log| {
                !(agree(&log.transaction_hash, &receipt.transaction_hash)
                    && agree(&log.transaction_index, &receipt.transaction_index))
            })
        });
        let listed = block.transaction_hashes.iter().filter(|_| !exported.is_empty());
        let places: HashMap<_, u64> = listed.zip(0..).collect();
        let own = block.hash().filter(|_| self.chain.has_block_receipt);
        let is_astray = |log: &&Log| match log.transaction_hash.map(|hash| places.get(&hash)) {
            // System transactions can shift the indexes of the others.
            Some(Some(&at)) => self.chain.is_default() && !agree(&log.transaction_index, &Some(at)),
            Some(None) => !places.is_empty() && log.transaction_hash != own,
            None => false,
        };
        in_receipts.chain(exported.iter().copied().filter(is_astray)).collect()
    }

    /// A reorg explains a removed log only if its block is gone, or it was also given as live.
    fn only_removed(&self) -> Option<Finding> {
        let block = self.block;
        let live = block.exported_logs().unwrap_or_default();
        let removed = Vec::from_iter(block.removed_logs.iter().filter(|_| block.has_header()));
        let unserved =
            (!removed.is_empty()).then(|| reconcile(&removed, &Vec::from_iter(live)))?.missing;
        naming(unserved, |count, examples| Finding::RemovedLogs { count, examples })
    }

    fn judge_numbering(&self, mut renumbered: u64, found: &mut Findings) {
        let block = self.block;
        let numbering = match block.receipts {
            Some(_) => Numbering::of(block.logs()),
            None => Numbering::of(block.exported_logs().unwrap_or_default()),
        };
        let is_filtered = self.filter().is_some() && block.receipts.is_none();
        match numbering {
            Some(all) if !all.shared.is_empty() => {
                let (count, log_indexes) = examples(all.shared);
                found.add(Weight::Warning, [Finding::LogIndexesRepeat { count, log_indexes }]);
            }
            Some(all) if self.is_proved() => {
                let misplaced = (0..).zip(all.indexes).filter(|(place, index)| place != index);
                renumbered = renumbered.max(misplaced.count() as u64);
            }
            Some(all) if !is_filtered => {
                // Some nodes count from 1, and receipts may be a chosen few.
                let counts_from_one = all.indexes.first() == Some(&1) && all.skipped() == 1;
                let is_sure = !counts_from_one && block.receipts.is_none() && block.has_header();
                found.add(if is_sure { Weight::Fault } else { Weight::Doubt }, gaps(&all));
            }
            _ => {}
        }
        found.add(
            Weight::Warning,
            (renumbered > 0).then_some(Finding::RenumberedLogs { count: renumbered }),
        );
    }
}

fn gaps(numbering: &Numbering) -> Option<Finding> {
    let (indexes, count) = (&numbering.indexes, numbering.skipped());
    let absent = (0..*indexes.last()?).filter(|index| indexes.binary_search(index).is_err());
    (count > 0)
        .then(|| Finding::LogIndexGaps { count, log_indexes: absent.take(EXAMPLES).collect() })
}
