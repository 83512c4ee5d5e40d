//! The options that every command takes, and what a running command may ask of the program.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, bail, ensure};
use filterlab_blocks::bitcoin::files_read_with;
use filterlab_blocks::bitcoin::wallet::refuse_secret_name;
use filterlab_blocks::{Observer, Source};
use filterlab_lab::Seed;

use crate::console::Console;
use crate::document::Present;
use crate::output;
use crate::render::{self, Format};

/// Results state their seed, and many JSON readers would round a larger one.
const LARGEST_SEED: u64 = (1 << 53) - 1;

/// How a command that ran to its end came out. Bad usage and unreadable input are errors instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done,
    CheckFailed,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Common options", next_display_order = 900)]
pub struct GlobalArgs {
    /// How to write the result [default: table]
    #[arg(long, global = true, value_enum)]
    format: Option<Format>,
    /// Write only this table, with every row (CSV holds one; the first by default)
    #[arg(long, global = true, value_name = "NAME")]
    table: Option<String>,
    /// Write to this file instead of stdout
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The same seed gives the same output, at any thread count
    #[arg(long, global = true, default_value_t = Seed::DEFAULT.value(), allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u64).range(..=LARGEST_SEED))]
    seed: u64,
    /// Worker threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    #[arg(allow_negative_numbers = true)]
    threads: Option<u16>,
}

pub struct Context {
    args: GlobalArgs,
    console: Arc<Console>,
}

impl Context {
    pub fn new(mut args: GlobalArgs, console: Arc<Console>) -> anyhow::Result<Self> {
        ensure!(
            args.table.is_none() || args.format != Some(Format::Json),
            "--table does not apply to --format json, which holds every table"
        );
        // The libraries would fall back in silence, which could spoil a comparison of back ends.
        filterlab_lanes::Backend::from_environment()?;
        args.output.take_if(|path| path == Path::new("-"));
        if let Some(path) = &args.output {
            output::check_destination(path)?;
        }
        let threads = args.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
        Ok(Self { args, console })
    }

    pub fn seed(&self) -> Seed {
        Seed::new(self.args.seed)
    }

    pub fn observer(&self) -> Arc<dyn Observer> {
        self.console.clone()
    }

    /// Tells the user something on stderr, once.
    pub fn note(&self, message: &str) {
        self.console.note(message);
    }

    /// The file named by `-o`.
    pub fn output_path(&self) -> Option<&Path> {
        self.args.output.as_deref()
    }

    /// For a command that writes one format only, and must not ignore a request for another.
    pub fn refuse_format(&self, command: &str) -> anyhow::Result<()> {
        let chosen = self.args.format.is_some() || self.args.table.is_some();
        ensure!(!chosen, "--format and --table do not apply to `{command}`");
        Ok(())
    }

    /// Opens an input that is not blocks, such as a wallet.
    pub fn open_source(&self, path: &Path) -> anyhow::Result<Source> {
        if !path.exists() {
            // The message for a missing file would repeat a secret typed in place of its name.
            refuse_secret_name(&path.to_string_lossy()).context("no file has the name given")?;
        }
        self.protect(path)?;
        Ok(Source::open(path)?)
    }

    /// Refuses to go on if `-o` would replace this input, or a file that is read along with it.
    pub fn protect(&self, input: &Path) -> anyhow::Result<()> {
        let Some(output) = self.output_path().filter(|output| output.is_file()) else {
            return Ok(());
        };
        let same = if input == Path::new("-") {
            same_file::Handle::stdin().is_ok_and(|stdin| {
                same_file::Handle::from_path(output).is_ok_and(|output| output == stdin)
            })
        } else {
            let is_output = |file: &Path| same_file::is_same_file(file, output).unwrap_or(false);
            input.is_file()
                && (is_output(input) || files_read_with(input).any(|file| is_output(&file)))
        };
        if same {
            bail!("{}: -o would replace this input; choose another file", output.display());
        }
        Ok(())
    }

    /// Writes a result in the chosen format.
    pub fn emit(&self, result: &impl Present) -> anyhow::Result<()> {
        self.emit_by_default_as(Format::Table, result)
    }

    /// As [`Self::emit`], for a result that is meant for programs.
    pub fn emit_by_default_as(&self, default: Format, result: &impl Present) -> anyhow::Result<()> {
        let default = if self.args.table.is_some() { Format::Table } else { default };
        let render = match self.args.format.unwrap_or(default) {
            Format::Json => return self.write(|out| render::json(result, out)),
            Format::Table => render::text,
            Format::Csv => render::csv,
            Format::Markdown => render::markdown,
        };
        let document = match &self.args.table {
            Some(name) => result.document().only_table(name)?,
            None => result.document(),
        };
        self.write(|out| render(&document, out))
    }

    /// Writes to stdout, or replaces the `-o` file once everything is written.
    pub fn write(
        &self,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        self.console.finish();
        match self.output_path() {
            Some(path) => output::replace_file(path, content),
            None => output::to_stdout(content),
        }
    }
}
