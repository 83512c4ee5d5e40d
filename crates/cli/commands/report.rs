//! `filterlab report`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use filterlab_lab::compare::Settings;
use filterlab_lab::leak::attacker::Universe;
use filterlab_lab::report;

use crate::context::{Context, Status};
use crate::inputs::BlockArgs;
use crate::numbers;
use crate::output::{self, Destination};
use crate::trials::TrialsArgs;
use filterlab_view::report::{Figure, Invocation, page, sections};

/// Run the main experiments, and write their charts and tables as one HTML page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab report -o report.html --figures figures")]
pub struct Args {
    #[command(flatten)]
    blocks: BlockArgs,
    /// Also write each figure as an SVG, and its data as CSV, into this folder
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    #[command(flatten)]
    trials: TrialsArgs,
    /// How many addresses, and contracts, the simulated server knows [default: 33M and 10M]
    #[arg(long, value_name = "N", value_parser = numbers::at_most::<{ Universe::MAX_SIZE }>)]
    universe: Option<u64>,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        context.refuse_format("report")?;
        let wants_page = !matches!(context.destination(), Destination::Stdout)
            || !std::io::stdout().is_terminal();
        ensure!(
            wants_page || self.figures.is_some(),
            "the report is an HTML page: give -o report.html"
        );
        let input = self.blocks.open_or_builtin(context)?;
        if let Some(folder) = &self.figures {
            output::refuse_secret_path(folder)?;
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot make {}", folder.display()))?;
        }
        let trials = self.trials.trials;
        let settings = Settings { trials, variants: true, structures: true, ..Settings::default() }
            .with_universe(self.universe);
        let report = report::run(&input, &settings, context.seed())?;
        let invocation = Invocation {
            blocks: self.blocks.as_typed(),
            seed: context.seed(),
            trials,
            universe: self.universe,
        };
        let sections = sections(&report, &invocation);
        if let Some(folder) = &self.figures {
            let all: Vec<_> = sections.iter().flat_map(|section| &section.figures).collect();
            write_figures(&all, folder, &input.files().collect::<Vec<_>>())?;
        }
        if wants_page {
            let page = page(&report, &sections, &invocation)?;
            context.write(Box::new(move |out| out.write_all(page.as_bytes())))?;
        }
        Ok(Status::Done)
    }
}

fn write_figures(figures: &[&Figure], folder: &Path, inputs: &[&Path]) -> anyhow::Result<()> {
    let mut files = Vec::new();
    for figure in figures {
        files.extend(figure.files()?.into_iter().map(|(name, output)| (folder.join(name), output)));
    }
    for (path, _) in &files {
        let is_input =
            inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false));
        ensure!(
            !is_input,
            "{}: --figures would replace this input; choose another folder",
            path.display()
        );
    }
    files.into_iter().try_for_each(|(path, output)| Destination::of(path)?.write(output))
}
