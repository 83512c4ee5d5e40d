//! How real wallets fill and size their filters.

use crate::{Filter, Size, SizeError, Sizing, Update};

/// The number of elements that a filter is sized for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Capacity {
    /// The wallet's elements and this many more.
    Headroom(u32),
    /// This many, however many the wallet has.
    Fixed(u32),
}

/// Which of its own outpoints a wallet inserts, so that their spends match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outpoints {
    /// None: the key in a spend's scriptSig has to match.
    None,
    /// Those whose spend has no key in its scriptSig.
    ExceptP2pkh,
    /// All.
    All,
}

/// When a wallet draws a new tweak.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TweakPolicy {
    /// At each start. It is kept on a resize, and every peer gets the same.
    PerStart,
    /// For each peer. That peer gets the same again after a restart.
    PerPeer,
    /// Never.
    Fixed,
}

/// One wallet's choices, each of which can be overridden.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    name: &'static str,
    segwit: bool,
    inserts_keys: bool,
    outpoints: Outpoints,
    unused_keys: u32,
    target_fp: f64,
    capacity: Capacity,
    tweak_policy: TweakPolicy,
    update: Update,
    sizing: Sizing,
}

/// A getter and a `with_` builder for each knob.
macro_rules! knobs {
    ($($(#[$doc:meta])+ $field:ident, $with:ident: $type:ty;)+) => {$(
        $(#[$doc])+
        pub const fn $field(&self) -> $type {
            self.$field
        }

        #[doc = concat!("Overrides [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub const fn $with(self, $field: $type) -> Self {
            Self { $field, ..self }
        }
    )+};
}

impl Profile {
    /// bitcoinj of early 2014: each key and its hash, and no unused keys.
    pub const BITCOINJ_0_11: Self = Self {
        name: "bitcoinj-0.11",
        segwit: false,
        inserts_keys: true,
        outpoints: Outpoints::None,
        unused_keys: 0,
        target_fp: 5e-4,
        capacity: Capacity::Headroom(100),
        tweak_policy: TweakPolicy::PerStart,
        update: Update::P2pubkeyOnly,
        sizing: Sizing::Bitcoinj,
    };

    /// bitcoinj of late 2014, whose key chains look ahead: a fresh wallet has 271 keys.
    pub const BITCOINJ_0_12: Self =
        Self { name: "bitcoinj-0.12", unused_keys: 271, ..Self::BITCOINJ_0_11 };

    /// bitcoinj with segwit, so with a second key chain, and a lower target rate.
    pub const BITCOINJ_0_17: Self = Self {
        name: "bitcoinj-0.17",
        segwit: true,
        outpoints: Outpoints::ExceptP2pkh,
        unused_keys: 541,
        target_fp: 1e-5,
        update: Update::All,
        ..Self::BITCOINJ_0_12
    };

    /// breadwallet: hashes and outpoints but no keys, and a tweak for each peer.
    pub const BREADWALLET: Self = Self {
        name: "breadwallet",
        inserts_keys: false,
        outpoints: Outpoints::All,
        unused_keys: 110 + 105,
        target_fp: 5e-5,
        tweak_policy: TweakPolicy::PerPeer,
        ..Self::BITCOINJ_0_17
    };

    /// bcoin: hashes and outpoints, in a filter sized for 20,000 whatever the wallet holds. An account
    /// looks 11 keys ahead on each of two branches, and on a third if it is made for segwit.
    pub const BCOIN: Self = Self {
        name: "bcoin",
        unused_keys: 2 * 11,
        target_fp: 1e-3,
        capacity: Capacity::Fixed(20_000),
        tweak_policy: TweakPolicy::PerStart,
        ..Self::BREADWALLET
    };

    /// Every profile of a real wallet.
    pub const KNOWN: &[Self] = &[
        Self::BITCOINJ_0_11,
        Self::BITCOINJ_0_12,
        Self::BITCOINJ_0_17,
        Self::BREADWALLET,
        Self::BCOIN,
    ];

    /// The name of the wallet that this profile started from, such as `bitcoinj-0.12`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    knobs! {
        /// Whether the wallet has P2WPKH addresses as well as P2PKH ones.
        segwit, with_segwit: bool;
        /// Whether each public key is inserted beside its hash.
        inserts_keys, with_inserts_keys: bool;
        /// Which of its outpoints the wallet inserts.
        outpoints, with_outpoints: Outpoints;
        /// Keys that are inserted before anyone has paid them.
        unused_keys, with_unused_keys: u32;
        /// The false-positive rate that the filter would have at capacity.
        target_fp, with_target_fp: f64;
        /// The number of elements that the filter is sized for.
        capacity, with_capacity: Capacity;
        /// When the tweak changes.
        tweak_policy, with_tweak_policy: TweakPolicy;
        /// The update mode that the wallet asks for.
        update, with_update: Update;
        /// Whose rounding sizes the filter.
        sizing, with_sizing: Sizing;
    }

    /// The number of elements that the filter of a wallet with `elements` is sized for.
    pub const fn capacity_for(&self, elements: u32) -> u32 {
        match self.capacity {
            Capacity::Headroom(extra) => elements.saturating_add(extra),
            Capacity::Fixed(capacity) => capacity,
        }
    }

    /// The size of the filter of a wallet with `elements`.
    pub fn size_for(&self, elements: u32) -> Result<Size, SizeError> {
        self.sizing.size(self.capacity_for(elements), self.target_fp)
    }

    /// The filter that the wallet would send for these distinct elements.
    pub fn filter(&self, elements: &[impl AsRef<[u8]>], tweak: u32) -> Result<Filter, SizeError> {
        let size = self.size_for(elements.len().try_into().unwrap_or(u32::MAX))?;
        let mut filter = Filter::new(size, tweak, self.update);
        filter.extend(elements);
        Ok(filter)
    }

    pub(crate) fn elements_per_key(&self) -> f64 {
        if self.inserts_keys { 2.0 } else { 1.0 }
    }
}
