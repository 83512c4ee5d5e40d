//! Ethereum's rows.

use filterlab_chain::Observer;

use super::{ClientKind, Comparison, ExposureRow, Row, Settings};
use crate::Error;
use crate::ethereum::saturation::Overview;
use crate::leak::client::WatchList;
use crate::leak::price::POLLING_BYTES_A_DAY;
use crate::leak::study::logs_bloom::{self, FEWEST_BLOCKS, Leak};
use crate::leak::world::{ETHEREUM_BLOCKS_A_DAY, RecordedBlooms};

/// The settings of `leak logs-bloom` for Ethereum's rows. The lengths of the lists are our choice:
/// one contract, and as many as an application might watch.
pub(super) fn watching(settings: &Settings) -> logs_bloom::Settings {
    let lengths = if settings.variants { &[1, 5, 20][..] } else { &[1, 20] };
    logs_bloom::Settings {
        lists: lengths.iter().copied().map(WatchList::plain).collect(),
        candidates: settings.contracts,
        queries: Vec::new(),
        query_blooms_among: None,
        trials: settings.trials,
        spans: &[ETHEREUM_BLOCKS_A_DAY],
    }
}

impl Comparison {
    /// Adds all of Ethereum's rows.
    pub(super) fn add_ethereum(
        &mut self,
        overview: Overview,
        blooms: &RecordedBlooms,
        settings: &Settings,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let rate = overview.summary.fp_measured.rate;
        self.rows.push(Row::logs_bloom(&overview.summary, blooms.prices.logs_bloom(1)));
        self.ethereum = Some(overview);
        if !settings.exposure {
            return Ok(());
        }
        let week = Leak::of(blooms, &watching(settings), true, self.seed, observer)?;
        let at_end = logs_bloom::Settings { spans: &[], ..watching(settings) };
        let recorded = (blooms.blocks() >= FEWEST_BLOCKS)
            .then(|| Leak::of(blooms, &at_end, false, self.seed, observer));
        let recorded = recorded.transpose()?;
        for (at, row) in week.rows.iter().enumerate() {
            let client = ClientKind::LogsBloom { watched: row.list.watched };
            let recorded = recorded
                .as_ref()
                .map(|leak| &leak.rows[at].learnt)
                .filter(|learnt| learnt.is_telling());
            let cost = row.bytes_a_day.map(|bytes| bytes.mean);
            self.exposure.push(ExposureRow::attacked(
                client,
                cost,
                Some(rate),
                &row.learnt,
                recorded,
            ));
        }
        self.exposure
            .push(ExposureRow::baseline(ClientKind::EthGetLogs, Some(POLLING_BYTES_A_DAY)));
        self.exposure.push(ExposureRow::baseline(
            ClientKind::EveryEthereumBlock,
            week.every_block_bytes_a_day,
        ));
        Ok(())
    }
}
