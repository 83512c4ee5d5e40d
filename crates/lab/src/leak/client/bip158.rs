//! A BIP158 wallet tests each block's filter for its scripts, and fetches the blocks that match.

use filterlab_bip158::Query;
use filterlab_experiment::Seed;
use rand::RngExt;
use rayon::prelude::*;

use crate::leak::world::{Graph, RecordedChain, ScriptId};

/// On recorded blocks: for each wallet, the blocks whose real filter matches any of its scripts.
pub(in crate::leak) fn test_filters(
    chain: &RecordedChain,
    wallets: &[Vec<Vec<u8>>],
) -> Vec<Vec<usize>> {
    // One query for all wallets lets each filter be read once.
    let query = Query::new(wallets.iter().flatten());
    let owners =
        wallets.iter().enumerate().flat_map(|(at, all)| std::iter::repeat_n(at, all.len()));
    let owners = Vec::from_iter(owners);
    let blocks = chain.prices.blocks.par_iter();
    let hits: Vec<_> = blocks.map(|block| block.filter.matching(&block.key, &query)).collect();
    let mut matched = vec![Vec::new(); wallets.len()];
    for (block, hits) in hits.iter().enumerate() {
        hits.iter().for_each(|&hit| matched[owners[hit]].push(block));
    }
    matched.iter_mut().for_each(Vec::dedup);
    matched
}

/// On a generated chain, whose scripts are only numbers: the blocks that hold any of the wallet's
/// scripts, and each other block with the chance of a false match.
///
/// The same seed and a higher chance only add blocks.
pub(in crate::leak) fn draw_matches(
    graph: &Graph,
    own: &[ScriptId],
    false_match: f64,
    seed: Seed,
) -> Vec<usize> {
    let needed = graph.blocks_with(own.iter().copied());
    let generator = &mut seed.derive("false matches", 0).generator();
    let matches = |block: &usize| generator.random::<f64>() < false_match || needed.contains(block);
    (0..graph.blocks.len()).filter(matches).collect()
}
