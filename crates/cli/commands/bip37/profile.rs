//! The arguments that choose a wallet profile and override its knobs.

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use filterlab_bip37::{Capacity, Profile, Sizing, Update};

use crate::numbers;
use crate::numbers::one_of;

const UPDATES: &[(&str, Update)] =
    &[("none", Update::None), ("all", Update::All), ("p2pubkey-only", Update::P2pubkeyOnly)];
const SIZINGS: &[(&str, Sizing)] = &[("core", Sizing::Core), ("bitcoinj", Sizing::Bitcoinj)];

#[derive(clap::Args)]
pub struct ProfileArgs {
    /// The wallet software to imitate; the flags below override its choices
    #[arg(long, value_parser = known_profile())]
    pub profile: Option<Profile>,
    /// Size the filter for exactly this many elements
    #[arg(long, value_name = "N", value_parser = at_least_one, allow_hyphen_values = true)]
    elements: Option<u32>,
    /// Size the filter for this many elements more than it holds
    #[arg(long, value_name = "N", value_parser = numbers::narrow::<u32>, conflicts_with = "elements")]
    headroom: Option<u32>,
    /// The false-positive rate to size the filter for
    #[arg(long, value_name = "P", value_parser = numbers::rate, allow_hyphen_values = true)]
    pub fp_rate: Option<f64>,
    /// When the node adds a matching output to the filter, so that its spend matches too
    #[arg(long, value_parser = one_of(UPDATES))]
    update: Option<Update>,
    /// Whose way of rounding sets the filter's size and its number of hash functions
    #[arg(long, value_parser = one_of(SIZINGS))]
    sizing: Option<Sizing>,
    /// Whether each public key is inserted as well as its hash
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    insert_keys: Option<bool>,
}

impl ProfileArgs {
    /// Without a wallet to imitate: Core's constructor, sized for just what is inserted.
    pub const PLAIN: Profile = Profile::BCOIN
        .with_sizing(Sizing::Core)
        .with_capacity(Capacity::Headroom(0))
        .with_target_fp(1e-4);

    pub fn or(&self, default: Profile) -> Profile {
        let base = self.profile.unwrap_or(default);
        let capacity = self.elements.map(Capacity::Fixed).or(self.headroom.map(Capacity::Headroom));
        base.with_capacity(capacity.unwrap_or(base.capacity()))
            .with_target_fp(self.fp_rate.unwrap_or(base.target_fp()))
            .with_update(self.update.unwrap_or(base.update()))
            .with_sizing(self.sizing.unwrap_or(base.sizing()))
            .with_inserts_keys(self.insert_keys.unwrap_or(base.inserts_keys()))
    }
}

fn known_profile() -> impl TypedValueParser<Value = Profile> {
    PossibleValuesParser::new(Profile::KNOWN.iter().map(Profile::name)).try_map(|name| {
        Profile::KNOWN.iter().copied().find(|profile| profile.name() == name).ok_or("unknown")
    })
}

fn at_least_one(text: &str) -> Result<u32, String> {
    numbers::count(text).and_then(|_| numbers::narrow(text))
}
