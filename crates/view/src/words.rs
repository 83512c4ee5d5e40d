//! Numbers and foreign text as they read in tables and sentences.

use std::borrow::Cow;

use filterlab_chain::Origin;
use filterlab_experiment::{Mean, Rate};

/// `1,234,567`
pub fn count(value: u64) -> String {
    let digits = value.to_string();
    let mut grouped = String::new();
    for (at, digit) in digits.chars().enumerate() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 block`, `2 blocks`, `3 addresses`
pub fn counted(value: u64, noun: &str) -> String {
    let ending = match value {
        1 => "",
        _ if noun.ends_with(['s', 'h']) => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", count(value))
}

/// "10 to 19 blocks", or "1 block" if the ends meet.
pub fn counted_range(low: u64, high: u64, noun: &str) -> String {
    let end = counted(high, noun);
    if low == high { end } else { format!("{} to {end}", count(low)) }
}

/// `a`, `a and b`, `a, b and c`
pub fn listed(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items = Vec::from_iter(items.into_iter().map(|item| item.as_ref().to_owned()));
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// Three significant digits, or every digit before the point: `0.00331`, `21.1`, `8,213`. A number
/// that is too long for that has an exponent.
pub fn number(value: f64) -> String {
    let is_short = value == 0.0 || (1e-4..1e15).contains(&value.abs());
    if is_short { three_digits(value) } else { format!("{value:.2e}") }
}

fn three_digits(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if !size.is_finite() => value.to_string(),
        size if value < 0.0 => format!("-{}", three_digits(size)),
        size if size >= 99.95 => count(size.round() as u64),
        size => format!("{size:.*}", (2.0 - (size * 1.0005).log10().floor()) as usize),
    }
}

/// Below this, a percentage has more zeros than a reader can count. CSV and JSON keep the value.
const SMALLEST_SHARE: f64 = 1e-8;

/// A probability, always as a percentage so that a column has one unit: `12.3%`, `0.000127%`.
/// Only certainty reads `100%`, and only impossibility `0%`.
pub fn percent(share: f64) -> String {
    match share {
        0.0 => "0%".into(),
        1.0 => "100%".into(),
        0.9995..1.0 => ">99.9%".into(),
        0.0..SMALLEST_SHARE => "<0.000001%".into(),
        _ => format!("{}%", three_digits(share * 100.0)),
    }
}

/// A probability as odds, to two digits: `1 in 4.7`, `1 in 780,000`.
pub fn one_in(share: f64) -> String {
    let odds = 1.0 / share;
    let step = 10f64.powf(odds.log10().floor() - 1.0);
    match odds {
        _ if share <= 0.0 => "never".into(),
        ..9.95 => format!("1 in {odds:.1}").trim_end_matches(".0").into(),
        ..1e15 => format!("1 in {}", count(((odds / step).round() * step).round() as u64)),
        _ => format!("1 in {odds:.1e}"),
    }
}

/// A counted rate as odds. A few dozen hits leave the second digit to chance, and none give only a bound.
pub fn odds(rate: &Rate) -> String {
    let step = 10f64.powf((1.0 / rate.rate).log10().floor());
    match rate.hits {
        0 => format!("under {}", one_in(rate.high)),
        100.. => one_in(rate.rate),
        _ => format!("about {}", one_in(1.0 / ((1.0 / rate.rate / step).round() * step))),
    }
}

/// A size in decimal units: `256 B`, `28.8 kB`, `1.38 MB`.
pub fn bytes(size: f64) -> String {
    let units = ["B", "kB", "MB", "GB", "TB", "PB"];
    let step = (0..units.len()).rfind(|&step| size >= 0.9995 * 1e3f64.powi(step as i32));
    match step {
        None | Some(0) if size.fract() == 0.0 => format!("{size} B"),
        None => format!("{} B", number(size)),
        Some(step) => format!("{} {}", number(size / 1e3f64.powi(step as i32)), units[step]),
    }
}

/// A measured rate alone. No hits is an upper bound, not zero.
pub fn rate(rate: &Rate) -> String {
    match rate.hits {
        0 => format!("< {}", percent(rate.high.max(SMALLEST_SHARE))),
        _ => percent(rate.rate),
    }
}

/// A measured rate with its 95% interval: `12.3% (11.9-12.8%)`.
pub fn rate_with_interval(measured: &Rate) -> String {
    if measured.hits == 0 {
        return rate(measured);
    }
    format!("{}{}", rate(measured), interval(&percent(measured.low), &percent(measured.high)))
}

/// Explains the brackets beside these measured rates, and the `<` of one that had no hits.
pub fn brackets(rates: impl IntoIterator<Item = Rate>) -> String {
    let (unseen, seen): (Vec<_>, Vec<_>) = rates.into_iter().partition(|rate| rate.hits == 0);
    let sentences = [
        (seen, "Brackets give the range in which the true rate probably lies (95% confidence)."),
        (
            unseen,
            "\"<\" means that no case was seen, and that the true rate is probably lower than the figure.",
        ),
    ];
    let needed = sentences.into_iter().filter(|(rates, _)| !rates.is_empty());
    Vec::from_iter(needed.map(|(_, sentence)| sentence)).join(" ")
}

/// ` (1.2-3.4 kB)`, naming a shared unit once. Nothing if the two ends read the same.
fn interval(low: &str, high: &str) -> String {
    let unit_at = |text: &str| {
        text.find(|c: char| !c.is_ascii_digit() && !".,".contains(c)).unwrap_or(text.len())
    };
    let ((digits, unit), (_, high_unit)) =
        (low.split_at(unit_at(low)), high.split_at(unit_at(high)));
    if low == high {
        String::new()
    } else if unit == high_unit && !unit.starts_with('e') {
        format!(" ({digits}-{high})")
    } else {
        format!(" ({low} to {high})")
    }
}

/// A mean alone, written by `unit`; a dash if there is none.
pub fn mean(mean: Option<Mean>, unit: fn(f64) -> String) -> String {
    mean.map_or("-".into(), |mean| unit(mean.mean))
}

/// A mean with its 95% interval, each number written by `unit`.
pub fn mean_with_interval(mean: &Mean, unit: fn(f64) -> String) -> String {
    let ends = mean.low.zip(mean.high).map(|(low, high)| interval(&unit(low), &unit(high)));
    format!("{}{}", unit(mean.mean), ends.unwrap_or_default())
}

/// The sentence that says where `blocks` (such as `6 Bitcoin blocks`) came from.
pub fn origin(origin: Origin, blocks: &str) -> String {
    match origin {
        Origin::Builtin => format!("Built in: {blocks} from mainnet, not a random sample."),
        Origin::Simulated => format!("Simulated: {blocks}, generated from the seed."),
        _ => format!("From your files: {blocks}."),
    }
}

/// Text from outside with its control characters spelled out, so that it cannot break a line or
/// drive the terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let hidden =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    // Nearly all of a long table is hex, and this runs on the one thread that writes rows.
    let is_plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if is_plain || !text.contains(hidden) {
        return text.into();
    }
    text.chars()
        .map(|c| if hidden(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// One argument, as it would be typed in a POSIX shell.
pub fn quoted(text: &str) -> String {
    match text.chars().all(|c| c.is_ascii_alphanumeric() || "./_-%".contains(c)) {
        true => text.into(),
        false => format!("'{}'", printable(text).replace('\'', r"'\''")),
    }
}

/// A span of time, given in days: `20 minutes`, `5.11 hours`, `1 day`.
pub fn span(days: f64) -> String {
    let units = [("day", days), ("hour", days * 24.0), ("minute", days * 1440.0)];
    let (unit, length) = units.into_iter().find(|unit| unit.1 > 0.999).unwrap_or(units[2]);
    if (length - length.round()).abs() < 0.001 {
        counted(length.round() as u64, unit)
    } else {
        format!("{} {unit}s", number(length))
    }
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::Tally;

    use super::*;

    #[test]
    fn numbers_keep_three_digits() {
        assert_eq!(
            [0.003312, 9.9996, 21.05, 99.96, 8213.4].map(number),
            ["0.00331", "10.0", "21.1", "100", "8,213"]
        );
        assert_eq!(
            [0.702, 0.000146, 1.274e-6, 1.4e-25, 0.99999].map(percent),
            ["70.2%", "0.0146%", "0.000127%", "<0.000001%", ">99.9%"]
        );
        assert_eq!(
            [0.0, 256.0, 28_831.0, 999_900.0].map(bytes),
            ["0 B", "256 B", "28.8 kB", "1.00 MB"]
        );
    }

    #[test]
    fn odds_keep_two_digits() {
        assert_eq!(
            [1.0, 0.214, 0.1, 0.008_2, 1.274e-6].map(one_in),
            ["1 in 1", "1 in 4.7", "1 in 10", "1 in 120", "1 in 780,000"]
        );
    }

    #[test]
    fn no_hits_reads_as_a_bound() {
        assert_eq!(rate_with_interval(&Tally::new(0, 20).rate().unwrap()), "< 16.1%");
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("a\nb\x1b[0m"), "a\\nb\\u{1b}[0m");
    }
}
