//! Belief propagation over the model "each fetch has at least one cause, or is noise", which is
//! known as a noisy OR.
//!
//! A cause that is present makes all of its fetches likely. A fetch that one cause explains is then
//! no longer evidence for the others, which is what scoring each cause alone misses.
//!
//! Each cause `c` tells each of its fetches `f` how likely it is to be present, judged by its other
//! fetches. Call that message `m(c, f)`. A round updates the causes in turn:
//!
//! ```text
//! ratio(f) = 1 / (1 - (1 - noise) * product of (1 - m(d, f)) over the other causes d of f)
//! odds     = prior odds of c * product of ratio(f) over the fetches of c
//! m(c, f)  = odds / (odds + ratio(f)), averaged with its last value
//! ```
//!
//! The belief in the cause is `odds / (1 + odds)`.

/// The share of an old message that a new one keeps, so that loops settle. One half is our choice.
const DAMPING: f64 = 0.5;
/// No message is quite certain, because the others divide by its complement.
const MAX_CHANCE: f64 = 1.0 - 1e-9;
/// The rounds that are run. There is no test for convergence. The number is that of our prototype,
/// which was within 0.009 of exact enumeration on 16 scripts.
const ROUNDS: usize = 40;

/// Some fetches, their possible causes, and the messages between the two.
pub(super) struct NoisyOr {
    /// The chance of a fetch that has no cause, over that of one that has.
    noise: f64,
    /// The fetches of all causes, one cause after another. Each is the fetch's number and the
    /// message `m(c, f)`.
    links: Vec<(u32, f64)>,
    /// Where each cause's `links` end.
    ends: Vec<usize>,
    /// Each cause's odds before any evidence.
    odds: Vec<f64>,
    /// For each fetch, the chance that none of its causes is present.
    uncaused: Vec<f64>,
}

impl NoisyOr {
    pub(super) fn new(fetches: usize, noise: f64) -> Self {
        let uncaused = vec![1.0; fetches];
        Self { noise, links: Vec::new(), ends: Vec::new(), odds: Vec::new(), uncaused }
    }

    /// Adds a cause that would explain these fetches.
    pub(super) fn add_cause(&mut self, fetches: &[u32], prior_odds: f64) {
        let chance = (prior_odds / (1.0 + prior_odds)).min(MAX_CHANCE);
        self.odds.push(prior_odds);
        self.links.extend(fetches.iter().map(|&fetch| (fetch, chance)));
        self.ends.push(self.links.len());
        fetches.iter().for_each(|&fetch| self.uncaused[fetch as usize] *= 1.0 - chance);
    }

    /// For each cause, the chance that it is present.
    ///
    /// Among very many causes, most soon come to rest at a low belief, and those are passed over in three rounds of four.
    pub(super) fn beliefs(mut self) -> Vec<f64> {
        let (mut beliefs, mut is_at_rest) =
            (vec![0.0; self.odds.len()], vec![false; self.odds.len()]);
        for round in 1..=ROUNDS {
            self.round(|cause| round % 4 == 0 || !is_at_rest[cause], &mut beliefs)
                .into_iter()
                .for_each(|(cause, rests)| is_at_rest[cause] = rests);
        }
        beliefs
    }

    /// Passes the messages of each cause that is due, in turn. Returns those causes, and whether each is now at rest.
    fn round(&mut self, is_due: impl Fn(usize) -> bool, beliefs: &mut [f64]) -> Vec<(usize, bool)> {
        let mut passed = Vec::new();
        let (mut start, mut ratios) = (0, Vec::new());
        for (cause, &end) in self.ends.iter().enumerate() {
            let links = &mut self.links[std::mem::replace(&mut start, end)..end];
            if !is_due(cause) {
                continue;
            }
            ratios.clear();
            ratios.extend(links.iter().map(|&(fetch, present)| {
                let no_other = (self.uncaused[fetch as usize] / (1.0 - present)).min(1.0);
                1.0 / (1.0 - no_other * (1.0 - self.noise))
            }));
            let odds =
                ratios.iter().fold(self.odds[cause], |odds, ratio| (odds * ratio).min(1e100));
            let before = std::mem::replace(&mut beliefs[cause], odds / (1.0 + odds));
            passed.push((cause, odds < 0.01 && (beliefs[cause] - before).abs() < 0.05 * before));
            for ((fetch, present), ratio) in links.iter_mut().zip(&ratios) {
                let fresh = (odds / (ratio + odds)).min(MAX_CHANCE);
                let damped = DAMPING * *present + (1.0 - DAMPING) * fresh;
                self.uncaused[*fetch as usize] *= (1.0 - damped) / (1.0 - *present);
                *present = damped;
            }
        }
        passed
    }
}

#[cfg(test)]
mod tests {
    use filterlab_experiment::Seed;
    use rand::RngExt;

    use super::*;

    const CAUSES: usize = 16;
    const BLOCKS: u32 = 40;
    const PRIOR: f64 = 0.2;
    const NOISE: f64 = 0.2;

    /// Sums over every set of causes. Each cause is the bit mask of its fetches.
    fn exact(causes: &[u64], fetched: u64) -> Vec<f64> {
        let (mut present, mut total) = (vec![0.0; causes.len()], 0.0);
        for set in 0u32..1 << causes.len() {
            let members = || (0..causes.len()).filter(move |cause| set >> cause & 1 == 1);
            let explained = members().fold(0, |mask, cause| mask | causes[cause]);
            let weight = (PRIOR / (1.0 - PRIOR)).powi(set.count_ones() as i32)
                * NOISE.powi((fetched & !explained).count_ones() as i32);
            total += weight;
            members().for_each(|cause| present[cause] += weight);
        }
        present.iter().map(|weight| weight / total).collect()
    }

    #[test]
    fn beliefs_are_close_to_exact_enumeration() {
        let mut errors = Vec::new();
        for case in 0..30 {
            let generator = &mut Seed::DEFAULT.derive("case", case).generator();
            let mut causes = Vec::new();
            while causes.len() < CAUSES {
                let blocks = generator.random_range(1..=4);
                let mask =
                    (0..blocks).fold(0u64, |mask, _| mask | 1 << generator.random_range(0..BLOCKS));
                // The attacker merges scripts that are in the same fetches.
                causes.extend(Some(mask).filter(|mask| !causes.contains(mask)));
            }
            let mut network = NoisyOr::new(BLOCKS as usize, NOISE);
            for mask in &causes {
                network.add_cause(
                    &Vec::from_iter((0..BLOCKS).filter(|at| mask >> at & 1 == 1)),
                    PRIOR / (1.0 - PRIOR),
                );
            }
            let beliefs = network.beliefs();
            let exact = exact(&causes, causes.iter().fold(0, |all, mask| all | mask));
            errors.push(beliefs.iter().zip(exact).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max));
        }
        errors.sort_by(f64::total_cmp);

        assert!(errors[errors.len() / 2] < 0.02 && errors[errors.len() - 1] < 0.1, "{errors:?}");
    }
}
