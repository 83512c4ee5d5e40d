//! `filterlab vectors`

use clap::builder::{PossibleValuesParser, TypedValueParser};
use filterlab_conform::{FAMILIES, Family};

use crate::context::{Context, Status};
use filterlab_view::Format;

/// Write test vectors for another implementation of a filter
///
/// Each vector has its inputs, its result and the values in between, and --seed gives fresh data.
/// The default format is JSON here. The other formats list only the mistake that each vector
/// catches.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab vectors bip158 --seed 7")]
pub struct Args {
    /// The filter that the vectors test
    #[arg(value_parser = family())]
    filter: Family,
}

pub fn family() -> impl TypedValueParser<Value = Family> {
    PossibleValuesParser::new(FAMILIES.iter().map(|family| family.name)).try_map(|name| {
        FAMILIES.iter().copied().find(|family| family.name == name).ok_or("unknown")
    })
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        context.write(context.request(Format::Json).output(&self.filter.vectors(context.seed()))?)
    }
}
