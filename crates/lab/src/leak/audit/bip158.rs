//! What a server would name from a real client's fetches.

use std::collections::HashSet;

use bitcoin::hashes::Hash;
use filterlab_chain::bitcoin::Wallet;
use filterlab_chain::{Blocks, FetchedBlock, Origin};
use filterlab_experiment::Rate;
use serde::Serialize;

use super::fetched::{Fetches, locate};
use crate::Error;
use crate::leak::attacker::bip158::{ServerView, Suspects};
use crate::leak::attacker::{LIKELY, named};
use crate::leak::client::Defence;
use crate::leak::client::bip158::test_filters;
use crate::leak::score::NamingScore;
use crate::leak::world::{RecordedChain, ScriptId};

/// The result of `bip158 audit`.
#[derive(Debug, Serialize)]
pub struct Audit {
    pub origin: Origin,
    #[serde(flatten)]
    pub fetches: Fetches,
    /// Places where a block of the input is not the child of the one before it.
    pub gaps: u64,
    /// Inputs whose spent script the blocks do not tell.
    pub unknown_spent_scripts: u64,
    #[serde(flatten)]
    pub defence: Defence,
    /// The distinct scripts of the blocks.
    pub scripts: u64,
    /// The scripts that are in a fetched block, and that no unfetched block rules out.
    pub remaining_scripts: u64,
    /// Fetched blocks in which only one of those is left, so that the fetch alone points to it.
    pub fetches_without_cover: u64,
    /// The attacker's answer.
    pub recovered: Vec<Recovered>,
    /// The scripts that score 0.5 or more and are not named.
    pub suspects: Vec<Recovered>,
    /// The scripts that the fetches single out, but that could as well belong to someone who pays
    /// the wallet or is paid by it.
    pub wallet_or_counterparty: Vec<SingledOutScript>,
    /// The share of the wallet's scripts in these blocks that are named. `None` without any.
    pub exposure: Option<Rate>,
    /// The share of the named scripts that are the wallet's. `None` without a wallet, or without a name.
    pub precision: Option<Rate>,
    /// `None` without a wallet.
    pub prediction: Option<Prediction>,
}

/// A script that the fetches point to.
#[derive(Debug, Serialize)]
pub struct SingledOutScript {
    /// The script, in hex.
    pub script: String,
    pub address: Option<String>,
    /// Whether it is really the wallet's. `None` without a wallet.
    pub in_wallet: Option<bool>,
}

/// A script that the attacker takes for the wallet's, and how surely.
#[derive(Debug, Serialize)]
pub struct Recovered {
    #[serde(flatten)]
    pub singled: SingledOutScript,
    /// Not a calibrated probability.
    pub score: f64,
    pub method: Method,
}

/// The method that found a script. One that both found counts as `Joint`, whichever scored it higher.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// It is in fetched blocks that little else explains.
    Joint,
    /// It is spent in a chain of spends that all lie in fetched blocks.
    Graph,
}

/// The blocks that the lab's model of a client would fetch for the wallet, against those that the real one did.
#[derive(Debug, Serialize)]
pub struct Prediction {
    pub watched_scripts: u64,
    /// The blocks whose filter matches one of the watched scripts.
    pub matching_blocks: u64,
    /// Those of them that hold none.
    pub false_matches: u64,
    /// Each block is its height, or its hash if the input has no heights.
    pub matched_but_not_fetched: Vec<String>,
    pub fetched_but_not_matched: Vec<String>,
}

/// Attacks a client that fetched the `listed` blocks. The `wallet` only marks the answer: the
/// attacker is given the fetches and the blocks.
pub fn run(
    blocks: &dyn Blocks,
    listed: &[FetchedBlock],
    defence: Defence,
    wallet: Option<&Wallet>,
) -> Result<Audit, Error> {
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
    let mut ranked = Vec::from_iter(suspects.together());
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (recovered, rest) = ranked.split_at(named(ranked.iter().copied()).len());

    let scripts = chain.graph.names.as_ref().map_or(&[][..], |names| &names.scripts);
    let truth = wallet.map(|wallet| Truth::of(wallet, scripts));
    let singled = |id: ScriptId| SingledOutScript {
        script: hex::encode(&scripts[id as usize]),
        address: chain.spell(&scripts[id as usize]),
        in_wallet: truth.as_ref().map(|truth| truth.own.contains(&id)),
    };
    let row = |&(id, score): &(ScriptId, f64)| {
        let is_joint = suspects.by_reuse.contains_key(&id);
        let method = if is_joint { Method::Joint } else { Method::Graph };
        Recovered { singled: singled(id), score, method }
    };
    let remaining: HashSet<_> = view.remaining().map(|(id, _)| id).collect();
    let lacks_cover = |&&block: &&usize| {
        chain.graph.blocks[block].scripts.iter().filter(|id| remaining.contains(id)).count() == 1
    };
    let naming = truth.as_ref().map(|truth| truth.mark(recovered)).unwrap_or_default();
    Ok(Audit {
        origin: blocks.origin(),
        fetches,
        gaps: chain.gaps(),
        unknown_spent_scripts: chain.unknown_spent_scripts,
        defence,
        scripts: window.scripts.appearances.len() as u64,
        remaining_scripts: remaining.len() as u64,
        fetches_without_cover: seen.iter().filter(lacks_cover).count() as u64,
        recovered: recovered.iter().map(row).collect(),
        suspects: rest.iter().filter(|one| one.1 >= LIKELY).map(row).collect(),
        wallet_or_counterparty: suspects.either_side.keys().copied().map(singled).collect(),
        exposure: naming.exposure.rate(),
        precision: naming.precision.rate(),
        prediction: truth.as_ref().map(|truth| truth.predict(&chain, &seen)),
    })
}

/// The user's wallet, set against the scripts of the blocks.
struct Truth<'a> {
    watched: HashSet<&'a [u8]>,
    /// Those of them that are in the blocks.
    own: HashSet<ScriptId>,
}

impl<'a> Truth<'a> {
    fn of(wallet: &'a Wallet, scripts: &[Box<[u8]>]) -> Self {
        let watched: HashSet<_> = wallet.scripts().map(|script| script.as_bytes()).collect();
        let own = (0..).zip(scripts).filter(|(_, script)| watched.contains(&script[..]));
        Self { own: own.map(|(id, _)| id).collect(), watched }
    }

    fn mark(&self, named: &[(ScriptId, f64)]) -> NamingScore {
        let right = named.iter().filter(|(id, _)| self.own.contains(id)).count();
        NamingScore::new(named.len(), right, self.own.len())
    }

    /// Compares the blocks that match the wallet with those that were `seen`, which are ascending.
    fn predict(&self, chain: &RecordedChain, seen: &[usize]) -> Prediction {
        let watched = self.watched.iter().map(|script| script.to_vec()).collect();
        let matched = test_filters(chain, &[watched]).concat();
        let is_false = |&&block: &&usize| {
            !chain.graph.blocks[block].scripts.iter().any(|script| self.own.contains(script))
        };
        let only_in = |these: &[usize], others: &[usize]| {
            let blocks = these.iter().filter(|block| others.binary_search(block).is_err());
            let ids = blocks.map(|&block| &chain.ids[block]);
            ids.map(|id| id.height.map_or(id.hash.to_string(), |at| at.to_string())).collect()
        };
        Prediction {
            watched_scripts: self.watched.len() as u64,
            matching_blocks: matched.len() as u64,
            false_matches: matched.iter().filter(is_false).count() as u64,
            matched_but_not_fetched: only_in(&matched, seen),
            fetched_but_not_matched: only_in(seen, &matched),
        }
    }
}
