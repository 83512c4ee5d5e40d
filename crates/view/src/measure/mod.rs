//! Results of `measure`.

mod binary_fuse;
mod bloom;
mod count_min;
mod cuckoo;
mod deletion;
mod drawing;
mod hll;
mod lsm;
mod sweep;

use filterlab_experiment::Rate;
use filterlab_lab::measure::ItemSource;

use crate::words;

/// How much of a file's first item is quoted. Our choice: enough for an Ethereum address.
const FIRST_ITEM_CHARS: usize = 44;

/// The sentence that says where the items came from. `used` is the most that any structure held.
fn origin(origin: &ItemSource, used: u64) -> String {
    match origin {
        ItemSource::Generated { prefix } => {
            format!("The items were generated from the seed, with names from {prefix}0 upwards.")
        }
        ItemSource::Supplied { file, lines, distinct, first } => {
            // A heading is an item like any other line, and this lets the user see it.
            let shown: String = first.chars().take(FIRST_ITEM_CHARS).collect();
            let cut = if shown.len() < first.len() { "..." } else { "" };
            let more = " Generated items follow them where more are needed.";
            format!(
                "From {file}: {} in {}, starting with \"{shown}{cut}\".{}",
                words::counted(*distinct, "distinct item"),
                words::counted(*lines, "line"),
                if used > *distinct { more } else { "" },
            )
        }
    }
}

/// The sentence that sets a measured rate beside its prediction.
fn against_formula(measured: &Rate, predicted: f64) -> String {
    let formula = words::percent(predicted);
    match measured.hits {
        0 => format!("The formula predicts {formula}."),
        _ => format!("That is {} the formula's {formula}.", agreement(measured, predicted)),
    }
}

/// Completes "It ...", for a filter that was tested with absent items.
fn wrongly_answered(measured: &Rate) -> String {
    match measured.hits {
        0 => format!(
            "answered \"no\" for all of the {} that it was tested with",
            words::counted(measured.trials, "absent item")
        ),
        _ => format!(
            "wrongly answered \"maybe\" for {} of the items that it does not hold",
            words::rate(measured)
        ),
    }
}

/// How a measurement stands to a prediction, in words that fit the 95% interval printed beside them.
fn agreement(measured: &Rate, predicted: f64) -> &'static str {
    if (measured.low..=measured.high).contains(&predicted) {
        "within sampling error of"
    } else if measured.agrees_with(predicted) {
        "just beyond the usual sampling error of"
    } else {
        "more than sampling error away from"
    }
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::Tally;

    use super::*;

    #[test]
    fn within_sampling_error_means_inside_the_printed_interval() {
        // The standard error is 0.005, so these lie 1.8, 2.6 and 4 of them away.
        let half = Tally::new(5_000, 10_000).rate().unwrap();
        let first_words = [0.509, 0.513, 0.52].map(|rate| &agreement(&half, rate)[..4]);
        assert_eq!(first_words, ["with", "just", "more"]);
    }
}
