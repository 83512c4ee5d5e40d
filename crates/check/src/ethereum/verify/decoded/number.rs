//! Numbers as tables spell them, compared exactly at any size.

use alloy_primitives::U256;
use serde::Serialize;

/// Excel and LibreOffice keep this many significant digits.
const SPREADSHEET_DIGITS: usize = 15;
/// The powers of ten that are taken for a token's decimals. Tokens have from 2 to 24, and we leave
/// room above that. One power is left out, since a tenth of a number is more likely a slip.
const DECIMALS: std::ops::RangeInclusive<i64> = 2..=36;
/// A scaled number is called rounded only if it keeps this many digits. The figure is our own
/// choice, as fewer could agree by chance.
const TELLING_DIGITS: usize = 4;

/// Why a cell is not the log's value. Each but the first is named only if applying it to that value
/// gives the cell's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "cause", rename_all = "snake_case")]
pub enum Alteration {
    /// No known cause gives the cell.
    Unknown,
    /// The cell is empty or a null.
    Empty,
    /// Rounded by a spreadsheet or a 64-bit float.
    Rounded,
    /// Divided by ten to the power of a token's decimals.
    Scaled { decimals: i64 },
    /// Divided so, and then rounded.
    ScaledAndRounded { decimals: i64 },
}

/// The number `0.digits` times ten to the power of `magnitude`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Decimal {
    is_negative: bool,
    /// Without zeros at either end, so zero has none.
    digits: String,
    magnitude: i64,
}

impl Decimal {
    /// Reads `-12.5e3`, and nothing that a locale has added.
    pub(super) fn plain(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let (all, exponent) = ([whole, fraction].concat(), exponent.parse::<i32>().ok()?);
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let significant = all.trim_start_matches('0');
        let magnitude = significant.len() as i64 - fraction.len() as i64 + i64::from(exponent);
        let (is_negative, digits) = (text.starts_with('-'), significant.trim_end_matches('0'));
        let number = Self { is_negative, digits: digits.into(), magnitude };
        Some(if digits.is_empty() { Self::default() } else { number })
    }

    /// Reads hex, a JavaScript bigint, separators between thousands, and a decimal comma. A lone
    /// comma before three digits is taken for a separator, and a lone point never is.
    pub(super) fn read(text: &str) -> Option<Self> {
        let (sign, unsigned) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
        if let Some(hex) = ["0x", "0X", "\\x"].iter().find_map(|it| unsigned.strip_prefix(it)) {
            let number = U256::from_str_radix(hex, 16).ok().filter(|_| !hex.is_empty())?;
            return Self::plain(&format!("{sign}{number}"));
        }
        let unsigned = unsigned.strip_suffix('n').unwrap_or(unsigned);
        let with_marks = |point: char, separators: &str| {
            let (whole, fraction) = unsigned.split_once(point).unwrap_or((unsigned, ""));
            let groups = Vec::from_iter(whole.split(|c| separators.contains(c)));
            let in_threes = (1..=3).contains(&groups[0].len())
                && !groups[0].starts_with('0')
                && groups[1..].iter().all(|group| group.len() == 3);
            let point = if fraction.is_empty() { "" } else { "." };
            (groups.len() == 1 || in_threes)
                .then(|| Self::plain(&format!("{sign}{}{point}{fraction}", groups.concat())))?
        };
        with_marks('.', ",_' \u{a0}\u{202f}").or_else(|| with_marks(',', ".' \u{a0}\u{202f}"))
    }

    /// How `self`, which was spelled as `text`, came from another number.
    pub(super) fn alteration_of(&self, exact: &Self, text: &str) -> Alteration {
        let is_short =
            text.contains(['.', ',']) || (text.contains(['e', 'E']) && !text.contains('x'));
        let kept = self.digits.len();
        let is_rounding = |exact: &Self, may_be_short: bool| {
            let shortened = [SPREADSHEET_DIGITS].into_iter().chain(may_be_short.then_some(kept));
            shortened.flat_map(|digits| exact.cut_to(digits)).any(|cut| cut == *self)
                || self.is_float_of(exact)
        };
        if kept == 0 || exact.digits.is_empty() {
            return Alteration::Unknown;
        }
        if is_rounding(exact, is_short && text.contains(['e', 'E'])) {
            return Alteration::Rounded;
        }
        // Rounding up can add a digit in front.
        let apart = exact.magnitude - self.magnitude;
        for decimals in [apart, apart + 1].into_iter().filter(|power| DECIMALS.contains(power)) {
            let scaled = Self { magnitude: exact.magnitude - decimals, ..exact.clone() };
            if scaled == *self {
                return Alteration::Scaled { decimals };
            } else if is_rounding(&scaled, is_short && kept >= TELLING_DIGITS) {
                return Alteration::ScaledAndRounded { decimals };
            }
        }
        Alteration::Unknown
    }

    /// Truncated, as Excel does to what is typed, and rounded to the nearest.
    fn cut_to(&self, digits: usize) -> impl Iterator<Item = Self> {
        let (head, tail) = self.digits.split_at(digits.min(self.digits.len()));
        let (sign, power) = (self.sign(), self.magnitude - head.len() as i64);
        let steps = [0, u8::from(tail >= "5")].map(U256::from);
        let heads = steps.map(|step| head.parse::<U256>().ok()?.checked_add(step));
        heads.into_iter().filter_map(move |head| Self::plain(&format!("{sign}{}e{power}", head?)))
    }

    /// Whether it is the float nearest to `exact`, printed in the fewest digits, in 17 or in full.
    fn is_float_of(&self, exact: &Self) -> bool {
        let text = format!("{}0.{}e{}", exact.sign(), exact.digits, exact.magnitude);
        let float = text.parse().unwrap_or(f64::NAN);
        let printed = [format!("{float:e}"), format!("{float:.16e}"), format!("{float:.0}")];
        let forms = if exact.magnitude >= SPREADSHEET_DIGITS as i64 { 3 } else { 2 };
        printed[..forms].iter().any(|text| Self::plain(text).as_ref() == Some(self))
    }

    fn sign(&self) -> &'static str {
        if self.is_negative { "-" } else { "" }
    }
}
