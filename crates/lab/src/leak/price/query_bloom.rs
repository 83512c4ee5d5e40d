//! What it costs to send a bloom of a query: the logs that match the bloom and not the query.

use crate::leak::world::{ETHEREUM_BLOCKS_A_DAY, RecordedLogs, Transfer};

impl RecordedLogs {
    /// The size of the logs that have every bit that was `sent`, and that the query did not ask
    /// for. It is counted on these logs, and projected to a day.
    pub(in crate::leak) fn wasted_bytes_a_day(&self, sent: &[u16], query: &Transfer) -> f64 {
        let is_wanted = |bits: &[u16]| {
            matches!(bits.as_chunks().0, [token, event, _, recipient, ..]
                if [*token, *event, *recipient] == [query.token, query.event, query.recipient_bits])
        };
        let matching = self.logs.iter().filter(|log| sent.iter().all(|bit| log.bits.contains(bit)));
        let bytes: u64 = matching.filter(|log| !is_wanted(&log.bits)).map(|log| log.bytes).sum();
        bytes as f64 / self.blocks as f64 * ETHEREUM_BLOCKS_A_DAY as f64
    }
}
