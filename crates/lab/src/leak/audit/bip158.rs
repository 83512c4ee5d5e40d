//! What a server would name from a real client's fetches.

use bitcoin::hashes::Hash;
use filterlab_chain::{Blocks, FetchedBlock, Origin};
use serde::Serialize;

use super::fetched::{Fetches, locate};
use crate::Error;
use crate::leak::attacker::bip158::{ServerView, Suspects};
use crate::leak::attacker::{LIKELY, named};
use crate::leak::client::Defence;
use crate::leak::world::RecordedChain;

/// The result of `bip158 audit`.
#[derive(Debug, Serialize)]
pub struct Audit {
    pub origin: Origin,
    #[serde(flatten)]
    pub fetches: Fetches,
    /// Places where a block of the input is not the child of the one before it.
    pub gaps: u64,
    pub unknown_spent_scripts: u64,
    #[serde(flatten)]
    pub defence: Defence,
    pub scripts: u64,
    /// Those in a fetched block that no unfetched one rules out.
    pub remaining_scripts: u64,
    pub recovered: Vec<Recovered>,
    /// Those that score 0.5 or more and are not named.
    pub suspects: Vec<Recovered>,
}

#[derive(Debug, Serialize)]
pub struct Recovered {
    /// In hex.
    pub script: String,
    pub address: Option<String>,
    /// Not a calibrated probability.
    pub score: f64,
    pub method: Method,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Joint,
    Graph,
}

pub fn run(blocks: &dyn Blocks, listed: &[FetchedBlock], defence: Defence) -> Result<Audit, Error> {
    let chain = RecordedChain::read(blocks)?;
    let displayed = chain.ids.iter().map(|id| {
        let mut bytes = id.hash.to_byte_array();
        bytes.reverse();
        (id.height, Some(bytes))
    });
    let (seen, fetches) = locate(listed, displayed, blocks.observer())?;
    let window = chain.graph.window(chain.ids.len());
    let view = ServerView::new(&window, &seen, defence);
    let suspects = Suspects::of(&view);
    let scores = suspects.together();
    let row = |(id, score)| {
        let script =
            chain.graph.names.as_ref().map_or(&[][..], |names| &names.scripts[id as usize]);
        let is_joint = suspects.by_reuse.contains_key(&id);
        Recovered {
            script: hex::encode(script),
            address: chain.spell(script),
            score,
            method: if is_joint { Method::Joint } else { Method::Graph },
        }
    };
    let mut ranked = Vec::from_iter(scores);
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (recovered, rest) = ranked.split_at(named(ranked.iter().copied()).len());
    Ok(Audit {
        origin: blocks.origin(),
        fetches,
        gaps: chain.gaps(),
        unknown_spent_scripts: chain.unknown_spent_scripts,
        defence,
        scripts: window.scripts.appearances.len() as u64,
        remaining_scripts: view.remaining().count() as u64,
        recovered: recovered.iter().copied().map(row).collect(),
        suspects: rest.iter().copied().filter(|one| one.1 >= LIKELY).map(row).collect(),
    })
}
