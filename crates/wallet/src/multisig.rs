//! A multisig setup as a descriptor, and BTCPay Server's one-word spelling of one.

use filterlab_chain::Cause;

use crate::slip132::is_extended_key;

/// What a multisig script is paid through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wrapper {
    /// P2SH.
    Legacy,
    /// P2WSH inside P2SH.
    Nested,
    /// P2WSH.
    Native,
}

impl Wrapper {
    pub(crate) fn named(name: &str) -> Result<Self, Cause> {
        match &*name.to_ascii_lowercase().replace('_', "-") {
            "p2sh" => Ok(Self::Legacy),
            "p2sh-p2wsh" | "p2wsh-p2sh" => Ok(Self::Nested),
            "p2wsh" => Ok(Self::Native),
            _ => Err(unclear("its type of address is none of P2SH, P2SH-P2WSH and P2WSH")),
        }
    }

    /// The one that a SLIP-132 prefix names.
    pub(crate) fn of_key(key: &str) -> Option<Self> {
        match key.chars().next()? {
            'Y' | 'U' => Some(Self::Nested),
            'Z' | 'V' => Some(Self::Native),
            _ => None,
        }
    }
}

/// An M-of-N wallet, as an export describes it.
pub(crate) struct Multisig<'a> {
    /// How many signatures a spend needs.
    pub(crate) required: u64,
    /// How many keys the file says that there are.
    pub(crate) total: u64,
    pub(crate) keys: Vec<&'a str>,
    pub(crate) wrapper: Wrapper,
    /// Whether each address sorts its keys, as BIP67 has it.
    pub(crate) sorted: bool,
}

impl Multisig<'_> {
    /// With the receiving and the change branch.
    pub(crate) fn descriptor(&self) -> Result<String, Cause> {
        let Self { required, total, keys, wrapper, sorted } = self;
        if keys.len() as u64 != *total {
            return Err(unclear(&format!("it calls for {total} keys and holds {}", keys.len())));
        }
        let is_key = |key: &&str| is_extended_key(key) && key.chars().all(char::is_alphanumeric);
        if !keys.iter().all(is_key) {
            return Err(unclear("one of its keys is not an extended public key"));
        }
        let keys: String = keys.iter().map(|key| format!(",{key}/<0;1>/*")).collect();
        let script = format!("{}multi({required}{keys})", if *sorted { "sorted" } else { "" });
        Ok(match wrapper {
            Wrapper::Legacy => format!("sh({script})"),
            Wrapper::Nested => format!("sh(wsh({script}))"),
            Wrapper::Native => format!("wsh({script})"),
        })
    }
}

/// Refuses a file whose keys do not settle its addresses.
pub(crate) fn unclear(why: &str) -> Cause {
    Cause::Unsupported(format!(
        "{why}, so the addresses of this multisig wallet cannot be told; export its output \
         descriptor (Sparrow: File > Export Wallet > Output Descriptor; Bitcoin Core: \
         `listdescriptors`)"
    ))
}

/// The length of the `2-of-KEY-KEY-[option]` that `text` opens with, if it does.
pub(crate) fn scheme_length(text: &str) -> Option<usize> {
    let after_count = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let keys = after_count.strip_prefix("-of-").filter(|_| after_count.len() < text.len())?;
    let in_scheme = |c: char| c.is_ascii_alphanumeric() || "-[]".contains(c);
    is_extended_key(keys).then(|| text.find(|c| !in_scheme(c)).unwrap_or(text.len()))
}

/// The descriptor of what [`scheme_length`] measured.
pub(crate) fn of_scheme(text: &str) -> Result<String, Cause> {
    let (required, rest) = text.split_once("-of-").unwrap_or_default();
    let (options, keys): (Vec<_>, Vec<_>) = rest.split('-').partition(|part| part.starts_with('['));
    let (mut wrapper, mut sorted) = (Wrapper::Native, true);
    for option in options {
        match &*option.to_ascii_lowercase() {
            "[legacy]" => wrapper = Wrapper::Legacy,
            "[p2sh]" if wrapper != Wrapper::Legacy => wrapper = Wrapper::Nested,
            "[p2sh]" => {}
            "[keeporder]" => sorted = false,
            _ => return Err(unclear("its derivation scheme has an unknown option")),
        }
    }
    let required = required.parse().unwrap_or(0);
    Multisig { required, total: keys.len() as u64, keys, wrapper, sorted }.descriptor()
}
