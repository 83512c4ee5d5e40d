//! The options that every command takes, and what a running command may ask of the program.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, bail, ensure};
use filterlab_chain::Observer;
use filterlab_experiment::Seed;
use filterlab_formats::Source;
use filterlab_formats::bitcoin::files_read_with;
use filterlab_formats::secrets::refuse_secret_name;
use filterlab_view::{Format, Listed, Listing, Output, Present, PresentRows, Request};

use crate::console::Console;
use crate::numbers::one_of;
use crate::output::Destination;

/// Results state their seed, and many JSON readers would round a larger one.
const LARGEST_SEED: u64 = (1 << 53) - 1;

const FORMATS: &[(&str, Format)] = &[
    ("table", Format::Table),
    ("json", Format::Json),
    ("csv", Format::Csv),
    ("markdown", Format::Markdown),
];

/// How a command that ran to its end came out. Bad usage and unreadable input are errors instead,
/// and whether it saw everything is for the account of gaps to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done,
    CheckFailed,
}

impl Status {
    pub fn failed_if(failed: bool) -> Self {
        if failed { Self::CheckFailed } else { Self::Done }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Common options", next_display_order = 900)]
pub struct GlobalArgs {
    /// How to write the result [default: table]
    #[arg(long, global = true, value_parser = one_of(FORMATS))]
    format: Option<Format>,
    /// Also show the further tables and the method behind the answer
    #[arg(long, global = true)]
    details: bool,
    /// Write only this table, with every row (CSV holds one; the first by default)
    #[arg(long, global = true, value_name = "NAME")]
    table: Option<String>,
    /// Write to this file instead of stdout
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Exit 0 even if something that was asked about was not seen; the result still says what
    #[arg(long, global = true)]
    pub allow_incomplete: bool,
    /// The same seed gives the same output, at any thread count
    #[arg(long, global = true, default_value_t = Seed::DEFAULT.value(), allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u64).range(..=LARGEST_SEED))]
    seed: u64,
    /// Worker threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    #[arg(allow_negative_numbers = true)]
    threads: Option<u16>,
}

impl GlobalArgs {
    pub fn asks_for_one_table(&self) -> bool {
        self.table.is_some() || self.format == Some(Format::Csv)
    }

    /// Whether the result's closing lines appear beside what goes to stderr.
    pub fn shows_closing_lines(&self) -> bool {
        let is_prose = !self.asks_for_one_table() && self.format != Some(Format::Json);
        is_prose && self.output.is_none() && std::io::stdout().is_terminal()
    }
}

pub struct Context {
    args: GlobalArgs,
    destination: Destination,
    console: Arc<Console>,
}

impl Context {
    pub fn new(args: GlobalArgs, console: Arc<Console>) -> anyhow::Result<Self> {
        ensure!(
            args.table.is_none() || args.format != Some(Format::Json),
            "--table does not apply to --format json, which holds every table"
        );
        args.table.as_deref().map_or(Ok(()), refuse_secret_name).context("--table")?;
        // The libraries would fall back in silence, which could spoil a comparison of back ends.
        filterlab_lanes::Backend::from_environment()?;
        let destination = args.output.clone().map_or(Ok(Destination::Stdout), Destination::of)?;
        let threads = args.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
        Ok(Self { args, destination, console })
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

    /// Whether no gap has been reported so far.
    pub fn is_complete(&self) -> bool {
        self.console.gaps().is_none_or(|gaps| gaps.is_empty())
    }

    pub fn destination(&self) -> &Destination {
        &self.destination
    }

    /// For a command that writes one format only, and must not ignore a request for another.
    pub fn refuse_format(&self, command: &str) -> anyhow::Result<()> {
        let chosen = self.args.format.is_some() || self.args.table.is_some();
        ensure!(!chosen, "--format and --table do not apply to `{command}`");
        Ok(())
    }

    /// Opens an input that is not blocks, such as a wallet.
    pub fn open_source(&self, path: &Path) -> anyhow::Result<Source> {
        self.protect(path)?;
        Ok(Source::open(path)?)
    }

    /// Refuses to go on if `-o` would replace this input, or a file that is read along with it.
    pub fn protect(&self, input: &Path) -> anyhow::Result<()> {
        let Some(output) = self.args.output.as_ref().filter(|output| output.is_file()) else {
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

    /// The user's choice of format and table, or else `default`.
    pub fn request(&self, default: Format) -> Request {
        let default = if self.args.table.is_some() { Format::Table } else { default };
        let (format, table) = (self.args.format.unwrap_or(default), self.args.table.clone());
        Request { format, table, details: self.args.details, incomplete: self.console.gaps() }
    }

    /// Writes a result in the chosen format, with the gaps that were reported so far.
    pub fn emit(&self, result: &impl Present) -> anyhow::Result<Status> {
        self.write(self.request(Format::Table).output(result)?)
    }

    /// Takes a result's rows as they come, for [`Self::emit_rows`].
    pub fn listing<Row: Listed>(&self) -> Listing<Row> {
        Listing::new(self.request(Format::Table))
    }

    pub fn emit_rows<Rest: PresentRows>(
        &self,
        rows: Listing<Rest::Row>,
        result: &Rest,
    ) -> anyhow::Result<Status> {
        self.write(rows.output(result, self.console.gaps())?)
    }

    pub fn write(&self, output: Output) -> anyhow::Result<Status> {
        self.console.finish();
        self.destination.write(output).map(|()| Status::Done)
    }
}
