//! The program as a whole: `compare`, `report`, `vectors`, `conform`, and what every command promises.

#[path = "../support/mod.rs"]
mod support;

mod compare;
mod conform;
mod conform_libraries;
mod contract;
mod explore;
mod long_inputs;
mod manual;
mod one_value;
mod passes;
mod report;
mod shards;
mod streaming;
mod successors;
mod vectors;
