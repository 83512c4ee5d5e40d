//! The first page of `--help`, which lists the commands by job.

use std::fmt::Write as _;

use clap::Command;

/// A heading of the page, and its commands. Each has a summary that fits on one line; a command's
/// own help says more.
struct Job {
    heading: &'static str,
    commands: &'static [(&'static str, &'static str)],
}

const JOBS: &[Job] = &[
    Job {
        heading: "Commands that measure filters on blocks",
        commands: &[
            ("compare", "Show how full each filter is, what it costs, and what it tells a server"),
            ("saturation", "Measure how full Ethereum's logsBloom is, block by block"),
            ("leak", "Simulate users, and measure what a server learns about them"),
            ("successors", "Measure the filters that have been proposed in place of today's"),
            ("report", "Write the experiments' charts as one HTML page"),
            ("explore", "Run the experiments behind sliders in a browser"),
        ],
    },
    Job {
        heading: "Commands that get and check data",
        commands: &[
            ("record", "Save blocks from your own node to a file"),
            ("verify", "Check Ethereum headers, receipts and exported logs against each other"),
            ("verify-provider", "Check that a provider's eth_getLogs leaves out no log"),
        ],
    },
    Job {
        heading: "Commands for one kind of filter",
        commands: &[
            ("logs-bloom", "Build or query Ethereum's logsBloom, or audit a client that uses it"),
            ("log-index", "Build or search the index that geth uses in place of logsBloom"),
            ("bip37", "Build, match or audit the Bloom filter that a Bitcoin wallet sends"),
            (
                "bip158",
                "Build or check Bitcoin's block filters, or find a wallet's coins with them",
            ),
        ],
    },
    Job {
        heading: "Commands that design a filter",
        commands: &[
            ("size", "Calculate the size that a filter needs for a given error rate"),
            ("measure", "Build a filter and count its errors"),
        ],
    },
    Job {
        heading: "Commands that test your own library",
        commands: &[
            ("vectors", "Write test cases with their expected answers"),
            ("conform", "Run a program in any language against those cases and random ones"),
        ],
    },
    Job {
        heading: "Commands for your shell",
        commands: &[
            ("completions", "Print a completion script"),
            ("help", "Print this page, or the help of a command"),
        ],
    },
];

/// The program with its commands listed by job. clap itself has one heading for all of them.
pub fn by_job(program: Command) -> Command {
    let (bold, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut page = String::from("{about-with-newline}\n{usage-heading} {usage}\n\n");
    for Job { heading, commands } in JOBS {
        _ = writeln!(page, "{bold}{heading}:{bold:#}");
        for (name, summary) in *commands {
            _ = writeln!(page, "  {literal}{name:15}{literal:#}  {summary}");
        }
        page.push('\n');
    }
    _ = write!(page, "{bold}Options:{bold:#}\n{{options}}{{after-help}}");
    program.help_template(page)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_listed_once() {
        let mut program = crate::Cli::command();
        program.build();
        let mut known = Vec::from_iter(program.get_subcommands().map(Command::get_name));
        let mut listed = Vec::from_iter(JOBS.iter().flat_map(|job| job.commands).map(|one| one.0));
        known.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, known);
    }
}
