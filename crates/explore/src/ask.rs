//! What an answer is made from: the blocks, the settings, and somewhere to report progress.

use std::collections::BTreeMap;
use std::fmt::Display;

use filterlab_chain::Observer;
use filterlab_experiment::Seed;
use filterlab_typed::numbers;
use filterlab_view::report::Invocation;

use crate::field::Fault;
use crate::sample::{Held, Sample};

/// What the program was started with.
pub struct Lab {
    pub sample: Sample,
    pub seed: Seed,
    /// The arguments that name the files and the heights, quoted for a shell, each after a space.
    pub paths: String,
    pub range: String,
}

/// Every field of a panel by name, each with a value that it accepts.
pub type Settings = BTreeMap<&'static str, String>;

/// One request for an answer.
pub struct Ask<'a> {
    pub lab: &'a Lab,
    pub settings: &'a Settings,
    pub observer: &'a dyn Observer,
}

impl<'a> Ask<'a> {
    pub fn text(&self, field: &str) -> &'a str {
        self.settings[field].trim()
    }

    /// `None` if the field is blank.
    pub fn parsed<T, Cause: Display>(
        &self,
        field: &'static str,
        parse: impl Fn(&str) -> Result<T, Cause>,
    ) -> Result<Option<T>, Fault> {
        let text = Some(self.text(field)).filter(|text| !text.is_empty());
        text.map(parse).transpose().map_err(|cause| Fault::beside(field, cause))
    }

    /// Of a slider, or a choice among counts. A blank one is at its end.
    pub fn number(&self, field: &str) -> u64 {
        numbers::whole(self.text(field)).unwrap_or(u64::MAX)
    }

    /// Each once, in the order given.
    pub fn words(&self, field: &str) -> Vec<&'a str> {
        let mut seen = std::collections::HashSet::new();
        let trim =
            |word: &'a str| word.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        self.text(field)
            .lines()
            .map(trim)
            .filter(|&word| !word.is_empty() && seen.insert(word))
            .collect()
    }

    pub fn blocks(&self) -> Held<'a> {
        self.lab.sample.observed_by(self.observer)
    }

    /// For spelling out a command on all the blocks.
    pub fn invocation(&self) -> Invocation {
        let Lab { seed, paths, range, .. } = self.lab;
        Invocation { blocks: format!("{range}{paths}"), seed: *seed, trials: None, universe: None }
    }

    /// A command that takes no blocks.
    pub fn seeded(&self, command: &str) -> String {
        self.invocation().seeded(command)
    }

    /// A command that names its input, on one block or, without its height, on all.
    pub fn on_block(&self, command: &str, height: Option<u64>) -> String {
        let Lab { paths, range, .. } = self.lab;
        let range = height.map_or(range.clone(), |height| format!(" --blocks {height}"));
        format!(
            "{}{range}{}",
            self.seeded(command),
            if paths.is_empty() { " --builtin" } else { paths }
        )
    }
}
