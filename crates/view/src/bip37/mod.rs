//! Results of `bip37`.

mod audit;
mod build;
mod filters;
mod matching;
mod messages;

pub(crate) use audit::{add_recovered, prior};
