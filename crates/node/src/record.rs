//! One recording, from the first call to the finished output.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use filterlab_chain::{Observer, Unit};
use filterlab_check::ethereum::Rules;

use crate::bitcoin::Bitcoin;
use crate::chain::Chain;
use crate::ethereum::Ethereum;
use crate::output::{self, Compression, PartialFile, Stream};
use crate::rpc::{Client, Limits};
use crate::selection::Heights;
use crate::{Endpoint, RecordError, Selection, Tally, workers};

/// What each line holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    EthereumReceipts,
    EthereumHeaders,
    Bitcoin,
}

pub struct Job {
    pub endpoint: Endpoint,
    pub limits: Limits,
    pub content: Content,
    pub selection: Selection,
    /// For Ethereum's checks.
    pub rules: Rules,
    pub observer: Arc<dyn Observer>,
}

/// A whole recording.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub tally: Tally,
    /// How many of its blocks an earlier run had written.
    pub kept: u64,
}

impl Job {
    /// Writes plain lines as they come. `out` must be unbuffered.
    pub fn stream(&self, out: impl Write) -> Result<Outcome, RecordError> {
        let chain = self.connect()?;
        let heights = self.selection.heights(&*chain, None)?;
        let (mut stream, mut tally) = (Stream::new(out), Tally::default());
        self.fetch(chain, heights, &mut tally, |lines, more_follow| {
            stream.append(&lines, more_follow).map_err(RecordError::Stream)
        })?;
        Ok(Outcome { tally, kept: 0 })
    }

    /// Writes `path` by way of `path.partial`, going on from where an earlier run stopped.
    pub fn save(&self, path: &Path) -> Result<Outcome, RecordError> {
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            // A device or a pipe is written to, never replaced.
            return self.stream(File::create(path).map_err(RecordError::file(path))?);
        }
        Compression::of(path)?;
        let chain = self.connect()?;
        // A range that cannot be had leaves no file behind.
        self.selection.heights(&*chain, None)?;
        let observer = &*self.observer;
        if PartialFile::is_taken(path) {
            let tally = output::confirm_finished(path, &*chain, self.selection, observer)?;
            if tally.broken_link.is_none() {
                return Ok(Outcome { kept: tally.blocks, tally });
            }
            PartialFile::reopen(path)?;
        }
        let mut partial = PartialFile::open(path, self.selection)?;
        let (heights, mut tally) = output::resume(&mut partial, &*chain, self.selection, observer)?;
        let (kept, name) = (tally.blocks, partial.path().display().to_string());
        if kept > 0 {
            observer.note(&format!("resuming {name} after block {}", tally.last));
        }
        if let Err(error) = self.fetch(chain, heights, &mut tally, |lines, _| partial.append(lines))
        {
            match tally {
                Tally { blocks: 0, .. } => partial.discard(),
                Tally { first, last, .. } => observer.note(&format!(
                    "{name} holds the blocks so far: the same command goes on after them, and \
                     with --blocks {first}:{last} it finishes the file as it is"
                )),
            }
            return Err(error);
        }
        partial.finish()?;
        Ok(Outcome { tally, kept })
    }

    fn connect(&self) -> Result<Arc<dyn Chain>, RecordError> {
        let client = Client::new(self.endpoint.clone(), &self.limits, self.observer.clone());
        Ok(match self.content {
            Content::EthereumReceipts => Arc::new(Ethereum::connect(client, false, self.rules)?),
            Content::EthereumHeaders => Arc::new(Ethereum::connect(client, true, self.rules)?),
            Content::Bitcoin => Arc::new(Bitcoin::connect(client)?),
        })
    }

    /// Fetches the heights that `tally` lacks. `write` gets their lines in order, and whether more
    /// follow.
    fn fetch(
        &self,
        chain: Arc<dyn Chain>,
        heights: Heights,
        tally: &mut Tally,
        mut write: impl FnMut(Vec<u8>, bool) -> Result<(), RecordError>,
    ) -> Result<(), RecordError> {
        let (done, size) = (tally.blocks, chain.blocks_per_chunk());
        let left = heights.count - done;
        self.observer.begin("Recording blocks", left, Unit::Items);
        let fetch = move |chunk: u64| chain.fetch(&heights.run(done + chunk * size, size));
        for chunk in workers::in_order(left.div_ceil(size), self.limits.concurrency.get(), fetch) {
            let chunk = chunk?;
            let count = chunk.entries.len() as u64;
            write(chunk.lines, tally.blocks + count < heights.count)?;
            chunk.entries.into_iter().for_each(|entry| tally.add(entry, &*self.observer));
            self.observer.advance(count);
        }
        Ok(())
    }
}
