//! `filterlab record`

mod args;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use filterlab_node::{Content, Job, Outcome, RecordError, Tally};

pub use self::args::Chain;
use crate::context::{Context, Status};
use crate::output::{self, Destination};
use filterlab_view::words;

impl Chain {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        context.refuse_format("record")?;
        let job = self.into_job(context)?;
        let (recorded, path) = match context.destination() {
            Destination::File(path) => (job.save(path), Some(&**path)),
            Destination::Stream(path) => (job.stream(output::append(path)?), None),
            Destination::Stdout => (job.stream(unbuffered_stdout()?), None),
        };
        match recorded {
            Ok(outcome) => {
                context.note(&summary(&job, &outcome, path));
                Ok(Status::failed_if(
                    outcome.tally.mismatched > 0 || outcome.tally.broken_link.is_some(),
                ))
            }
            Err(error) => stopped(error, path, context),
        }
    }
}

fn stopped(error: RecordError, path: Option<&Path>, context: &Context) -> anyhow::Result<Status> {
    match &error {
        // A reader that stops reading, such as `head`, is not an error.
        RecordError::Stream(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(Status::Done),
        RecordError::BadBlock { height, served, mismatch, .. } => {
            let evidence = keep_evidence(*height, served, path);
            anyhow::ensure!(*mismatch, "{error}; {evidence}");
            context.note(&format!("{error}; {evidence}"));
            Ok(Status::CheckFailed)
        }
        _ => Err(error.into()),
    }
}

/// Saves a block that no recording can hold beside the output, and says where.
fn keep_evidence(height: u64, served: &str, output: Option<&Path>) -> String {
    let Some(output) = output else {
        return "with -o FILE, what the node sent is kept".into();
    };
    let mut path = output.as_os_str().to_owned();
    path.push(format!(".block-{height}.json"));
    match File::create_new(&path).and_then(|mut file| writeln!(file, "{served}")) {
        Ok(()) => format!("what the node sent is in {}", path.display()),
        Err(cause) => format!("what the node sent is not kept in {}: {cause}", path.display()),
    }
}

fn summary(job: &Job, outcome: &Outcome, path: Option<&Path>) -> String {
    let Tally { blocks, first, last, mismatched, partly_checked, .. } = outcome.tally;
    let (noun, checks) = match job.content {
        Content::EthereumReceipts => ("Ethereum block", "logsBloom, receipts root and header hash"),
        Content::EthereumHeaders => ("Ethereum header", "header hash"),
        Content::Bitcoin => ("Bitcoin block", "merkle root and header hash"),
    };
    let heights = if blocks == 1 { first.to_string() } else { format!("{first} to {last}") };
    let what = format!("{} ({heights})", words::counted(blocks, noun));
    let done = match (path.map(Path::display), outcome.had) {
        (Some(path), Some(had)) if had == blocks => format!("{path} already had {what}"),
        (Some(path), Some(had)) => {
            format!(
                "recorded {} in {path}, which now has {what}",
                words::counted(blocks - had, "new block")
            )
        }
        (Some(path), None) => format!("recorded {what} in {path}"),
        (None, _) => format!("recorded {what}"),
    };
    let verdict = match (mismatched, partly_checked) {
        (0, 0) => format!("every {checks} matches"),
        (0, partly) => format!(
            "no mismatch, but {} could not be checked in full; `filterlab verify` says why",
            words::count(partly)
        ),
        (failed, _) => {
            format!("{} failed a check; `filterlab verify` says how", words::count(failed))
        }
    };
    let link = outcome.tally.broken_link.map(|height| {
        let range = match job.wanted.starts_from_tip() {
            true => format!(" with --blocks {first}:{last}"),
            false => String::new(),
        };
        let mend = path.map(|_| format!("; to mend it, run the command again{range}"));
        format!(
            ". But it spans a reorg: block {height} is not the child of the one before{}",
            mend.unwrap_or_default()
        )
    });
    format!("{done}: {verdict}{}", link.unwrap_or_default())
}

/// `Stdout` flushes at each newline, and the stream must never be seen to end at one.
fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(not(windows))]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    Ok(handle.into())
}
