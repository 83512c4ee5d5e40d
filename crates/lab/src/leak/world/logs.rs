//! The logs of real Ethereum blocks, as a bloom of a query sees them.

use filterlab_chain::ethereum::Block;
use filterlab_experiment::Experiment;
use filterlab_logs_bloom::{Address, ItemBits, address_topic, event_topic};

use super::Bits;
use crate::Error;

/// Blocks are kept until they have so many logs, which is about an hour of mainnet. It is our bound
/// on time, as each client is tested on them all.
const MOST_LOGS: usize = 100_000;

/// The signature of the event that a token logs when it moves.
pub(in crate::leak) const TRANSFER: &str = "Transfer(address,address,uint256)";

/// The logs of the input's first blocks.
#[derive(Default)]
pub(in crate::leak) struct RecordedLogs {
    pub(in crate::leak) blocks: u64,
    pub(in crate::leak) logs: Vec<LogBits>,
    /// The token transfers among the logs. Once all blocks are read, they are sorted, and each pair
    /// of a token and a recipient is there once.
    pub(in crate::leak) transfers: Vec<Transfer>,
}

/// One log: the bits that its contract and topics set, and what it takes to download.
pub(in crate::leak) struct LogBits {
    pub(in crate::leak) bits: Vec<u16>,
    pub(in crate::leak) bytes: u64,
}

/// What a wallet asks for: the transfers of one token to one address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::leak) struct Transfer {
    pub(in crate::leak) token: Bits,
    pub(in crate::leak) event: Bits,
    pub(in crate::leak) recipient: Address,
    pub(in crate::leak) recipient_bits: Bits,
}

/// The experiment that makes [`RecordedLogs`].
pub(in crate::leak) struct ReadLogs;

impl Experiment for ReadLogs {
    type Block = Block;
    type Row = RecordedLogs;
    type Totals = RecordedLogs;
    type Summary = RecordedLogs;
    type Error = Error;

    fn measure(&self, block: &Block) -> Result<RecordedLogs, Error> {
        let mut row = RecordedLogs { blocks: block.has_logs().into(), ..RecordedLogs::default() };
        let transfer = event_topic(TRANSFER);
        for log in block.logs() {
            let items = [&log.address[..]].into_iter().chain(log.topics.iter().map(|one| &one[..]));
            let items = Vec::from_iter(items.map(|item| ItemBits::of(item).positions()));
            if let [event, _, padded, ..] = &log.topics[..]
                && let Some(&recipient) = padded.last_chunk()
                && (*event, *padded) == (transfer, address_topic(&recipient))
            {
                let (token, event, recipient_bits) = (items[0], items[1], items[3]);
                row.transfers.push(Transfer { token, event, recipient, recipient_bits });
            }
            row.logs.push(LogBits { bits: items.concat(), bytes: log.download_bytes() });
        }
        Ok(row)
    }

    fn add(&self, all: &mut RecordedLogs, row: &mut RecordedLogs) -> Result<(), Error> {
        if all.logs.len() < MOST_LOGS {
            all.blocks += row.blocks;
            all.logs.append(&mut row.logs);
            all.transfers.append(&mut row.transfers);
        }
        Ok(())
    }

    fn finish(self, mut all: RecordedLogs) -> Result<RecordedLogs, Error> {
        all.transfers.sort_unstable();
        all.transfers.dedup();
        Ok(all)
    }
}
