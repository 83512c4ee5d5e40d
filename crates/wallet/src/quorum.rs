//! Whether a file in a layout that we do not know describes a multisig wallet.
//!
//! Only whole names and whole values count, so neither a setting such as `PlebStopThreshold` nor
//! a label that mentions a multisig does.

use filterlab_formats::lists::{is_remark, plain_name};

use crate::content::Content;

/// The first step of a path under BIP45, BIP48 and BIP87.
const PURPOSES: [u32; 3] = [45, 48, 87];

/// Fields that count signers. A wallet of one key may have them too, with the value 1.
const COUNTS: [&str; 11] = [
    "m",
    "required",
    "threshold",
    "quorum",
    "signers",
    "minsigners",
    "totalsigners",
    "requiredsigners",
    "requiredsignatures",
    "sigsrequired",
    "numsignaturesrequired",
];
/// `OP_CHECKMULTISIG` takes no more keys.
const MOST_SIGNERS: u8 = 20;

/// Fields that only a multisig wallet fills in, and what the others put there.
const MARKS: [&str; 5] = ["multisig", "ismultisig", "nrequired", "cosigner", "cosigners"];
const DENIALS: [&str; 5] = ["false", "null", "no", "none", "0"];

/// Types of wallet or script, and the headings of a table of cosigners, in letters alone.
const KINDS: [&str; 8] =
    ["multisig", "multihd", "pwsh", "pshpwsh", "pwshpsh", "cosigner", "cosigners", "quorum"];

pub(crate) fn is_stated(content: &Content) -> bool {
    let mut is_stated = false;
    content.each_field(&mut |name, value| is_stated |= is_stated_by(name, value));
    let is_shared = |purpose: u32| PURPOSES.contains(&(purpose & !(1 << 31)));
    is_stated || content.paths().iter().any(|path| is_shared(path[0].into()))
}

fn is_stated_by(name: &str, value: &str) -> bool {
    let (plain, value) = (plain_name(name), value.to_ascii_lowercase());
    let counts_several = value.parse().is_ok_and(|count| (2..=MOST_SIGNERS).contains(&count));
    let mut cells = value.split([',', ';', '\t', '#']);
    let is_kind = |cell: &str| KINDS.contains(&&*plain_name(cell));
    let mut words = value.split(|c: char| !c.is_alphanumeric() && c != '-');
    COUNTS.contains(&&*plain) && counts_several
        || MARKS.contains(&&*plain) && !DENIALS.contains(&&*value)
        || words.any(is_m_of_n)
        || !is_remark(name) && (is_m_of_n(&value) || cells.any(is_kind))
        || value.contains("multi(") && !value.contains("pub")
}

/// `2-of-3`, `2of3` or `2 of 3`, and nothing else but the word "multisig".
fn is_m_of_n(text: &str) -> bool {
    let text = text.replace("multisig", "").replace([' ', '-', '#'], "");
    let numbers = text.split_once("of").and_then(|(m, n)| m.parse().ok().zip(n.parse().ok()));
    numbers.is_some_and(|(m, n): (u8, u8)| (1..=n).contains(&m) && (2..=MOST_SIGNERS).contains(&n))
}
