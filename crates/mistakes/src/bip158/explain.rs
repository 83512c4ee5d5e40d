//! Explains a wrong filter by making known mistakes on purpose until they give the same bytes.

use bitcoin::BlockHash;
use filterlab_bip158::Params;

use super::steps::{Coded, Scripts, key_of_block, value};
use super::{Mistake, Step};

/// A CompactSize's tag and eight bytes.
const LONGEST_COUNT: usize = 9;

/// The fewest mistakes that turn a block into exactly `served`, in the order of their steps.
/// Empty if none do. Any number may be in the choice of elements, and one in each other step.
pub fn explain(block: BlockHash, scripts: Scripts, served: &[u8]) -> Vec<Mistake> {
    let mut explanations = Vec::new();
    for in_elements in choices_of_elements(scripts) {
        let elements = scripts.elements(&in_elements);
        for in_key in at_most_one(Step::Key) {
            let key = key_of_block(block, in_key.as_slice());
            let hashes = Vec::from_iter(elements.iter().map(|script| key.hash(script.as_bytes())));
            let later = from_hashes(&hashes, served);
            explanations
                .extend(later.map(|later| [in_key.as_slice(), &in_elements, &later].concat()));
        }
    }
    explanations.into_iter().min_by_key(Vec::len).unwrap_or_default()
}

/// No mistake, and then each of this step.
fn at_most_one(step: Step) -> impl Iterator<Item = Option<Mistake>> {
    let mistakes = Mistake::all().filter(move |mistake| mistake.step() == Some(step));
    [None].into_iter().chain(mistakes.map(Some))
}

/// Every combination of the mistakes that add an element to this block's, or take one away.
fn choices_of_elements(scripts: Scripts) -> Vec<Vec<Mistake>> {
    let right = scripts.occurrences(&[]).count();
    let matters = |&mistake: &Mistake| {
        mistake == Mistake::DuplicatesKept || scripts.occurrences(&[mistake]).count() != right
    };
    at_most_one(Step::Elements).flatten().filter(matters).fold(vec![Vec::new()], |without, next| {
        let with = without.iter().map(|choice| [&choice[..], &[next]].concat()).collect();
        [without, with].concat()
    })
}

/// The mistakes that turn these hashes into `served`, if any do.
fn from_hashes(hashes: &[u64], served: &[u8]) -> Option<Vec<Mistake>> {
    at_most_one(Step::Values).find_map(|in_values| {
        let value = |&hash: &u64| value(Params::BASIC, hash, hashes.len(), in_values.as_slice());
        let mut values = Vec::from_iter(hashes.iter().map(value));
        // The first code rules out nearly every wrong guess, before the cost of a sort.
        if let Some(&least) = values.iter().min() {
            let code = Coded::of(Params::BASIC, vec![least], &[]).codes;
            served.windows(2).take(LONGEST_COUNT + 1).find(|&bytes| code.starts_with(bytes))?;
        }
        values.sort_unstable();
        at_most_one(Step::Codes).find_map(|in_codes| {
            let coded = Coded::of(Params::BASIC, values.clone(), in_codes.as_slice());
            let count = served.strip_suffix(&*coded.codes)?;
            let in_count =
                at_most_one(Step::Count).find(|one| coded.count(one.as_slice()) == count)?;
            Some([in_values, in_codes, in_count].into_iter().flatten().collect())
        })
    })
}
