//! The removals that `CHANGELOG.md` lists for the coming release, which the guards accept.

use filterlab_testkit::{read_text, repository};

/// The endings of the CSV headings that one rate or mean spreads over.
const SUFFIXES: [&str; 6] = ["", "_hits", "_trials", "_samples", "_low", "_high"];

/// One row of the table of upgrade steps.
struct Removal {
    commands: Vec<String>,
    names: Vec<String>,
}

pub struct Removals(Vec<Removal>);

impl Removals {
    pub fn listed() -> Self {
        Self::parse(&read_text(&repository("CHANGELOG.md")))
    }

    /// Only the unreleased section counts, so that an old row cannot excuse a new loss.
    pub fn parse(changelog: &str) -> Self {
        let section = changelog.split("\n## ").find(|section| section.starts_with("Unreleased"));
        let quoted = |cell: &str| cell.split('`').skip(1).step_by(2).map(String::from).collect();
        let row = |line: &str| match line.split('|').map(str::trim).collect::<Vec<_>>()[..] {
            ["", commands, names, step, ""] if !step.is_empty() => {
                Some(Removal { commands: quoted(commands), names: quoted(names) })
            }
            _ => None,
        };
        Self(section.unwrap_or_default().lines().filter_map(row).collect())
    }

    /// Whether the command `line` may lose `word` from `subject`.
    pub fn cover(&self, line: &str, subject: &str, word: &str) -> bool {
        let is_run = |command: &String| format!("{line} ").starts_with(&format!("{command} "));
        let rows = self.0.iter().filter(|row| row.commands.iter().any(is_run));
        rows.flat_map(|row| &row.names).any(|name| is_named(name, subject, word))
    }
}

fn is_named(name: &str, subject: &str, word: &str) -> bool {
    let key = word.split([':', '=']).next().unwrap();
    if let Some(path) = subject.strip_prefix("json") {
        // A key takes all that it holds with it.
        let dotted = |path: &str| format!(".{path}.").replace("[]", "");
        let steps = path.trim().split('.').map(|step| step.split('(').next().unwrap());
        let steps: Vec<_> = steps.chain([key]).collect();
        return dotted(&steps.join(".")).contains(&dotted(name));
    }
    match subject {
        "exit" => name == format!("exit {word}"),
        "csv" if name == "--format csv" => true,
        _ => {
            subject.strip_prefix("csv ").unwrap_or(subject) == name
                || SUFFIXES.iter().any(|suffix| key == format!("{name}{suffix}"))
        }
    }
}

#[test]
fn a_row_covers_its_own_command_and_names_and_no_others() {
    let removals = Removals::parse(
        "#\n## Unreleased\n\
         | `leak bip37`, `verify` | `rows[].fp`, `size`, `--pad`, `--table cost`, `exit 0` | Do this. |\n\
         | `compare` | `seed` | |\n\
         ## Old\n| `size` | `bits` | Do that. |\n",
    );
    for (line, subject, word, is_covered) in [
        ("leak bip37 --trials 2", "json .rows[]", "fp:rate", true),
        ("leak bip37", "json .rows[](kind=a).fp", "low:float", true),
        ("leak bip37", "json", "fp:rate", false),
        ("leak bip37", "json .rows[]", "fp_measured:rate", false),
        ("leak bip37", "csv", "size_low", true),
        ("leak bip37", "csv", "size_class", false),
        ("leak bip37", "csv --table cost", "bytes", true),
        ("leak bip37", "flags", "--pad", true),
        ("verify a.json", "exit", "0", true),
        ("verify a.json", "exit", "1", false),
        ("verify-provider", "exit", "0", false),
        ("leak bip158", "flags", "--pad", false),
        ("compare", "json", "seed:int", false),
        ("size bloom", "json", "bits:int", false),
    ] {
        assert_eq!(removals.cover(line, subject, word), is_covered, "{line} {subject} {word}");
    }
}
