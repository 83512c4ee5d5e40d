//! `filterlab conform`

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, bail, ensure};
use filterlab_conform::{Family, Process, Settings, run};
use filterlab_formats::secrets::refuse_secret_name;

use super::vectors::family;
use crate::context::{Context, Status};
use crate::numbers;

/// Test your own implementation of a filter, in any language
///
/// You write a small adapter around your library, and this starts it once, without a shell. Each
/// line of the adapter's stdin is a case: a test vector of `filterlab vectors` without its expected
/// fields.
///
/// The adapter answers each case with one line of JSON. That holds any of the expected fields,
/// which are then compared with the right values. It may instead be {"refused": true} if the
/// library rejects the input, or {"unsupported": true} if the library does not do this.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  filterlab conform logs-bloom -- \
    python3 examples/conform/eth_bloom_adapter.py\n\n\
    Exit status: 0 nothing failed, 1 a case failed, 2 none failed, but one went unanswered or the command broke off.")]
pub struct Args {
    /// The filter that the command implements
    #[arg(value_parser = family())]
    filter: Family,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    /// Also fail on a habit, which is a difference from Bitcoin Core that the specification allows
    #[arg(long)]
    strict: bool,
    /// How many random cases to ask after the fixed ones
    #[arg(long, value_name = "N", default_value = "200", value_parser = numbers::narrow::<u32>)]
    random_cases: u32,
    /// The time allowed for one reply, which for the first includes starting up
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = numbers::amount)]
    timeout: f64,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        let (program, arguments) = self.command.split_first().context("no command")?;
        refuse_secret_name(&program.to_string_lossy()).context("the command")?;
        self.command.iter().try_for_each(|word| context.protect(Path::new(word)))?;
        let mut command = Command::new(program);
        command.args(arguments);
        let mut process = Process::start(command, Duration::from_secs_f64(self.timeout))
            .with_context(|| {
                format!("cannot start `{}` (no shell is used to split it)", program.display())
            })?;
        let (seed, strict) = (context.seed(), self.strict);
        let settings = Settings { seed, random_cases: self.random_cases.into(), strict };
        let result = run(&self.filter, settings, &mut process);
        match result.timed_out.is_empty() && result.stopped.is_none() {
            true => process.finish()?,
            false => drop(process),
        }
        if result.stopped.is_none() || result.total.checked() > 0 {
            result.gaps().for_each(|gap| context.observer().gap(gap));
            context.emit(&result)?;
        }
        match result.stopped {
            Some(cause) if result.total.failed > 0 => context.note(&cause),
            Some(cause) => bail!(cause),
            None => {}
        }
        ensure!(result.total.checked() > 0, "nothing was checked: no reply held an expected field");
        Ok(Status::failed_if(result.total.failed > 0))
    }
}
