//! The report's figures: each a chart, its data, a sentence, its origin and its command.

mod bitcoin;
mod bloom;
mod ethereum;
pub(super) mod exposure;
mod saturation;
mod successors;

use filterlab_experiment::Seed;
use filterlab_lab::report::Report;

use super::chart::Chart;
use crate::document::{Document, Table};
use crate::request::Output;
use crate::{Error, PROGRAM_VERSION, render};

/// The figures under one heading of the page.
pub struct Section {
    pub title: &'static str,
    pub introduction: &'static str,
    pub figures: Vec<Figure>,
}

/// One chart or table, with its caption and the command that reproduces it.
pub struct Figure {
    pub title: &'static str,
    /// `None` for a figure that is its table.
    pub chart: Option<Chart>,
    /// Its name is the name of the figure's files.
    pub data: Table,
    /// What the figure shows.
    pub sentence: String,
    /// Where its figures come from, and what they assume.
    pub origin: String,
    pub command: String,
}

impl Figure {
    /// Its data as CSV and its chart as SVG, each with its file's name.
    pub fn files(&self) -> Result<Vec<(String, Output<'_>)>, Error> {
        let data = self.data.clone().with_constant("program_version", PROGRAM_VERSION);
        let csv: Output = Box::new(|out| render::csv(Document::default().table(data), out));
        let mut files = vec![(format!("{}.csv", self.data.name), csv)];
        if let Some(chart) = &self.chart {
            let svg = chart.captioned_svg(self.title, &self.origin)?;
            files.push((
                format!("{}.svg", self.data.name),
                Box::new(move |out| out.write_all(svg.as_bytes())),
            ));
        }
        Ok(files)
    }
}

/// What the report was run with, for spelling out the command behind each figure.
pub struct Invocation {
    /// The arguments that name the blocks, quoted for a shell, each after a space.
    pub blocks: String,
    pub seed: Seed,
    /// This and `universe` are `None` unless the user chose them.
    pub trials: Option<u64>,
    pub universe: Option<u64>,
}

impl Invocation {
    pub fn seeded(&self, command: &str) -> String {
        match self.seed {
            Seed::DEFAULT => format!("filterlab {command}"),
            seed => format!("filterlab {command} --seed {}", seed.value()),
        }
    }

    pub fn on_blocks(&self, command: &str) -> String {
        self.seeded(command) + &self.blocks
    }

    /// For a command that simulates users.
    pub fn on_users(&self, command: &str) -> String {
        self.on_blocks(&format!("{command}{}", flag("--trials", self.trials)))
    }

    /// For one that also tests candidates.
    pub fn on_wallets(&self, command: &str) -> String {
        self.on_users(&format!("{command}{}", flag("--universe", self.universe)))
    }
}

fn flag(name: &str, value: Option<u64>) -> String {
    value.map(|value| format!(" {name} {value}")).unwrap_or_default()
}

/// The sections that the input has blocks for, and the one that needs none.
pub fn sections(report: &Report, invocation: &Invocation) -> Vec<Section> {
    let mut sections = vec![exposure::section(&report.comparison, invocation)];
    sections.extend(
        report
            .comparison
            .ethereum
            .as_ref()
            .map(|blooms| ethereum::section(report, blooms, invocation)),
    );
    sections
        .extend(report.bitcoin.iter().flat_map(|results| bitcoin::sections(results, invocation)));
    sections.extend(successors::section(report, invocation));
    sections.push(bloom::section(report, invocation));
    sections
}
