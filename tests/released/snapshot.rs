//! The files in `interface/`, and the rule that they may gain words but lose only those
//! that the changelog lists.

use std::collections::BTreeMap;
use std::fmt;

use filterlab_testkit::{read_text, repository};

use crate::changelog::Removals;
use crate::program;

/// Lines of the form `subject: word word`.
#[derive(Clone, Debug, Default)]
pub struct Facts(BTreeMap<String, Vec<String>>);

impl Facts {
    pub fn add(&mut self, subject: &str, word: &str) {
        if !self.has(subject, word) {
            let words = self.0.entry(subject.into()).or_default();
            words.retain(|known| !implies(word, known));
            words.push(word.into());
        }
    }

    pub fn subjects(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn missing_from(&self, present: &Self) -> Vec<String> {
        let missing = self.iter().filter(|(subject, word)| !present.has(subject, word));
        missing.map(|(subject, word)| format!("{subject}: {word}")).collect()
    }

    fn has(&self, subject: &str, word: &str) -> bool {
        self.0.get(subject).is_some_and(|words| words.iter().any(|known| implies(known, word)))
    }

    fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|(subject, words)| words.iter().map(move |w| (&**subject, &**w)))
    }
}

/// `key:string` says all that `key` does, so a key that was only seen `null` may gain a type.
fn implies(word: &str, other: &str) -> bool {
    word.strip_prefix(other).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}

/// Command lines, each with the facts that it showed.
#[derive(Debug, Default)]
pub struct Snapshot(pub Vec<(String, Facts)>);

impl Snapshot {
    pub fn read(name: &str) -> Self {
        let snapshot = Self::parse(&read_text(&repository(&path(name))));
        assert!(program::is_new_release() || !snapshot.0.is_empty(), "{name} is empty");
        snapshot
    }

    /// Fails on whatever `present` lacks and the changelog does not list. For a new release, then
    /// brings the file up to date.
    pub fn guard(name: &str, present: &Self) {
        let mut released = Self::read(name);
        let unguarded = released.0.iter().find(|(_, facts)| facts.0.is_empty()).cloned();
        released.forget(&Removals::listed());
        let missing = released.missing_from(present).join("\n");
        assert!(missing.is_empty(), "released, now gone, and not in CHANGELOG.md:\n{missing}");
        if program::is_new_release() {
            released.extend(present);
            std::fs::write(repository(&path(name)), released.to_string()).unwrap();
        } else if let Some((line, _)) = unguarded {
            panic!("`{line}` guards nothing until a release has been run on it");
        }
    }

    fn forget(&mut self, removals: &Removals) {
        for (line, facts) in &mut self.0 {
            facts.0.retain(|subject, words| {
                words.retain(|word| !removals.cover(line, subject, word));
                !words.is_empty()
            });
        }
    }

    fn parse(text: &str) -> Self {
        let mut sections: Vec<(String, Facts)> = Vec::new();
        for line in text.lines().filter(|line| !line.is_empty()) {
            if let Some(words) = line.strip_prefix("$ filterlab") {
                sections.push((words.trim().into(), Facts::default()));
            } else {
                let (subject, words) = line.split_once(": ").expect("`subject: words`");
                let (_, facts) = sections.last_mut().expect("a command line first");
                words.split(' ').for_each(|word| facts.add(subject, word));
            }
        }
        Self(sections)
    }

    fn missing_from(&self, present: &Self) -> Vec<String> {
        let mut missing = Vec::new();
        for (line, facts) in &self.0 {
            let gone = match present.0.iter().find(|(other, _)| other == line) {
                Some((_, present)) => facts.missing_from(present),
                None => vec!["the command".into()],
            };
            missing.extend(gone.iter().map(|fact| format!("`{line}` {fact}")));
        }
        missing
    }

    fn extend(&mut self, more: &Self) {
        for (line, facts) in &more.0 {
            match self.0.iter_mut().find(|(other, _)| other == line) {
                Some((_, known)) => {
                    facts.iter().for_each(|(subject, word)| known.add(subject, word));
                }
                None => self.0.push((line.clone(), facts.clone())),
            }
        }
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (at, (line, facts)) in self.0.iter().enumerate() {
            let gap = if at == 0 { "" } else { "\n" };
            writeln!(out, "{gap}{}", format!("$ filterlab {line}").trim_end())?;
            for (subject, words) in &facts.0 {
                writeln!(out, "{subject}: {}", words.join(" "))?;
            }
        }
        Ok(())
    }
}

fn path(name: &str) -> String {
    format!("tests/released/interface/{name}.txt")
}

#[test]
fn a_loss_is_named_and_a_gain_is_kept() {
    let old = "$ filterlab size\nflags: -n --seed\n";
    let new = "$ filterlab size\nflags: -n --seed --seeds\n\n$ filterlab audit\nflags: -h\n";
    let (mut old, grown) = (Snapshot::parse(old), Snapshot::parse(new));
    assert_eq!(old.missing_from(&grown), [""; 0]);
    assert_eq!(grown.missing_from(&old), ["`size` flags: --seeds", "`audit` the command"]);
    let renamed = Snapshot::parse("$ filterlab size\nflags: -n --seeds");
    assert_eq!(old.missing_from(&renamed), ["`size` flags: --seed"]);
    old.extend(&grown);
    assert_eq!(old.to_string(), new);
}

#[test]
fn a_listed_loss_passes_and_another_beside_it_does_not() {
    let mut old = Snapshot::parse("$ filterlab size\nflags: -n --seed= --bits=\n");
    old.forget(&Removals::parse("\n## Unreleased\n| `size` | `--seed` | Leave it out. |"));
    let new = Snapshot::parse("$ filterlab size\nflags: -n\n");
    assert_eq!(old.missing_from(&new), ["`size` flags: --bits="]);
}
