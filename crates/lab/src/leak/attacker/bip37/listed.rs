//! Tests the candidates of a list, which is streamed, since it may be too long to hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use filterlab_bip37::attacker::{Attacker, Candidate, Census};
use rayon::prelude::*;

use super::ScriptList;
use super::pattern::Pattern;
use super::search::{CHUNK, RunningSearch};
use crate::Error;
use crate::leak::world::{AddressId, Names};

/// One search keeps so many of the list's matches by name, which is our bound on memory. Further
/// ones are only counted, so one that the list repeats is then counted twice.
const MOST_NAMED_MATCHES: usize = 400_000;

/// Public keys of the chain's addresses that only the list reveals.
pub(super) type LearntKeys = Arc<BTreeMap<AddressId, Box<[u8]>>>;

/// What a list added to the chain's candidates.
pub(super) struct Listed {
    /// The entries of the list that the blocks lack.
    pub(super) new_candidates: u64,
    pub(super) learnt_keys: LearntKeys,
}

/// Tests the candidates of `first` and then of `list` in each of the searches, apart from those
/// that the blocks' `names` already have.
pub(super) fn examine(
    names: Option<&Names>,
    first: &[Candidate],
    list: Option<&ScriptList>,
    searches: &mut [&mut RunningSearch],
) -> Result<Listed, Error> {
    let (mut batch, mut new_candidates, mut learnt_keys) = (Vec::new(), 0, BTreeMap::new());
    let mut test = |batch: &mut Vec<Candidate>| {
        searches.par_iter_mut().for_each(|search| test(search, batch));
        new_candidates += std::mem::take(batch).len() as u64;
    };
    let mut add = |candidate: Candidate| {
        let Some((id, names)) =
            names.and_then(|names| Some((names.address_with(candidate.hash())?, names)))
        else {
            batch.push(candidate);
            if batch.len() == CHUNK as usize {
                test(&mut batch);
            }
            return;
        };
        let new_key = candidate.key().filter(|_| names.candidate(id).key().is_none());
        learnt_keys.extend(new_key.map(|key| (id, key.into())));
    };
    first.iter().cloned().for_each(&mut add);
    if let Some(list) = list {
        list(&mut |script| {
            Candidate::from_script(script.as_bytes()).into_iter().for_each(&mut add)
        })?;
    }
    test(&mut batch);
    Ok(Listed { new_candidates, learnt_keys: Arc::new(learnt_keys) })
}

fn test(search: &mut RunningSearch, batch: &[Candidate]) {
    let (attacker, mut census) = (Attacker::new(search.scanned), Census::default());
    let matches = &mut search.matches;
    for candidate in batch.iter().filter(|one| attacker.examine(one, &mut census).is_some()) {
        if let Some(earlier) = matches.listed.get_mut(candidate.hash()) {
            earlier.learn_key(candidate);
        } else if matches.listed.len() < MOST_NAMED_MATCHES {
            matches.listed.insert(candidate.hash().into(), candidate.clone());
        } else {
            *matches.unkept.entry(Pattern::of_candidate(search.filters, candidate)).or_default() +=
                1;
        }
    }
    matches.tested_off_chain += census.without_matches_of(&census);
}
