//! How long a server must watch the false fetches for a rare contract, to tell it from ten million others.

use filterlab_chain::Silent;
use filterlab_experiment::{Generator, Seed};
use rand::RngExt;
use serde::Serialize;

use crate::leak::score::TimeToName;
use crate::leak::study::logs_bloom::{self, CANDIDATES, CLIENTS, FEWEST_BLOCKS};
use crate::leak::world::{DAYS_SIMULATED, ETHEREUM_BLOCKS_A_DAY, RecordedBlooms};

const WEEK: u64 = DAYS_SIMULATED * ETHEREUM_BLOCKS_A_DAY;

/// How many blocks pass before the server can name a client's contract, over many clients.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct NamingTime {
    pub method: NamingMethod,
    /// The blocks for which the clients were followed.
    pub blocks: u64,
    #[serde(flatten)]
    pub time: TimeToName,
}

/// Where a [`NamingTime`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NamingMethod {
    /// Every candidate was tested on the input's blooms.
    Counted,
    /// The same, on a week of blooms like those, since they are too few.
    Simulated,
    /// Each false match is drawn at the filter's measured rate, whatever other blocks said. That holds where each block has
    /// its own key. Blooms have none, so theirs resemble each other, and the true time is longer.
    Drawn,
}

impl NamingTime {
    /// The time under today's bloom. It is what `leak logs-bloom --query contract` gives.
    pub(super) fn counted(blooms: &RecordedBlooms, seed: Seed) -> Self {
        let is_short = blooms.blocks() < FEWEST_BLOCKS;
        let row = logs_bloom::one_contract(blooms, is_short, seed, &Silent);
        Self {
            method: if is_short { NamingMethod::Simulated } else { NamingMethod::Counted },
            blocks: row.exposure.last().map_or(0, |end| end.blocks),
            time: row.time_to_name,
        }
    }

    /// The time under a filter that errs at this rate, independently in each block.
    pub(super) fn drawn(rate: f64, seed: Seed) -> Self {
        let client = |number| draw_time(rate, &mut seed.derive("naming", number).generator());
        Self {
            method: NamingMethod::Drawn,
            blocks: WEEK,
            time: TimeToName::of((0..CLIENTS).map(client)),
        }
    }
}

/// Draws the block at which one client is named, or `None` if a week is not enough.
///
/// A rival contract still fits the client's fetches with the chance
/// `s = rate^fetches * (1 - rate)^other blocks`, so none of `n` rivals does with the chance
/// `exp(-n * s)`.
fn draw_time(rate: f64, generator: &mut Generator) -> Option<u64> {
    let (mut rivals, none_fits_below) = (CANDIDATES as f64, -generator.random::<f64>().ln());
    (1..=WEEK).find(|_| {
        rivals *= if generator.random::<f64>() < rate { rate } else { 1.0 - rate };
        rivals < none_fits_below
    })
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::random_bytes;
    use filterlab_logs_bloom::Bloom;

    use super::*;

    #[test]
    fn the_draw_agrees_with_a_count_on_blooms_that_do_not_resemble_each_other() {
        let (generator, mut blooms) = (&mut Seed::DEFAULT.generator(), RecordedBlooms::default());
        (0..200).for_each(|_| blooms.add(Bloom::from_bytes(random_bytes(generator))));
        let [counted, drawn] =
            [NamingTime::counted(&blooms, Seed::DEFAULT), NamingTime::drawn(0.125, Seed::DEFAULT)]
                .map(|naming| naming.time.median_blocks);
        assert!(counted.low <= drawn.high && drawn.low <= counted.high, "{counted:?} {drawn:?}");
        assert!(drawn.high.unwrap() - drawn.low.unwrap() < 8);
    }
}
