//! One recording, from the first call to the finished output.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use filterlab_chain::{Observer, Unit};
use filterlab_check::ethereum::Rules;
use filterlab_formats::recording::Family;

use crate::bitcoin::Bitcoin;
use crate::chain::Chain;
use crate::ethereum::Ethereum;
use crate::output::{self, Compression, Finished, PartialFile, Scanner, Stream};
use crate::rpc::{Limits, RpcClient};
use crate::wanted::Plan;
use crate::{Endpoint, RecordError, Tally, Wanted, workers};

/// What each line of a recording holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    EthereumReceipts,
    EthereumHeaders,
    Bitcoin,
}

impl Content {
    fn family(self) -> Family {
        match self {
            Self::EthereumReceipts | Self::EthereumHeaders => Family::Ethereum,
            Self::Bitcoin => Family::Bitcoin,
        }
    }
}

/// One run of `record`: which blocks to fetch, from which node, and how fast.
pub struct Job {
    pub endpoint: Endpoint,
    pub limits: Limits,
    pub content: Content,
    pub wanted: Wanted,
    /// For Ethereum's checks.
    pub rules: Rules,
    pub observer: Arc<dyn Observer>,
}

/// What a finished run of `record` holds.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub tally: Tally,
    /// How many of its blocks the finished file had already, if there was one.
    pub had: Option<u64>,
}

/// Where a recording stands after some lines: how many blocks it has, and the last one's height.
struct Reached {
    blocks: u64,
    height: u64,
}

impl Job {
    /// Writes plain lines as they come. `out` must be unbuffered.
    pub fn stream(&self, out: impl Write) -> Result<Outcome, RecordError> {
        let chain = self.connect()?;
        let plan = self.wanted.plan(&*chain, None)?;
        let (mut stream, mut tally, count) = (Stream::new(out), Tally::default(), plan.count());
        self.fetch(chain, plan, &mut tally, |lines, Reached { blocks, .. }| {
            stream.append(&lines, blocks < count).map_err(RecordError::Stream)
        })?;
        Ok(Outcome { tally, had: None })
    }

    /// Writes `path` by way of `path.partial`, going on from where an earlier run stopped or finished.
    pub fn save(&self, path: &Path) -> Result<Outcome, RecordError> {
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            // A device or a pipe is written to, never replaced.
            return self.stream(File::create(path).map_err(RecordError::file(path))?);
        }
        let compression = Compression::of(path)?;
        // Through a symbolic link, it is the target that is replaced.
        let linked = path.is_symlink().then(|| path.canonicalize()).transpose();
        let path = &linked.map_err(RecordError::file(path))?.unwrap_or(path.into());
        let (chain, observer) = (self.connect()?, &*self.observer);
        // A range that cannot be had leaves no file behind.
        self.wanted.plan(&*chain, None)?;
        let scanner = Scanner { compression, wanted: &self.wanted, chain: &*chain, observer };
        let finished = PartialFile::is_taken(path).then(|| output::examine(path, &scanner));
        let outdated = match finished.transpose()? {
            Some(Finished::Current(tally)) => {
                return Ok(Outcome { had: Some(tally.blocks), tally });
            }
            Some(Finished::Outdated(outdated)) => Some(outdated),
            None => None,
        };
        let had = outdated.as_ref().map(|old| old.kept());
        let mut partial =
            PartialFile::open(path, outdated.as_ref().map(|old| old.stamp), &scanner)?;
        let (plan, mut tally) = output::resume(&mut partial, &scanner)?;
        let name = partial.path().display().to_string();
        if let Some(outdated) = outdated.filter(|old| old.kept() > tally.blocks) {
            tally = outdated.copy_to(&mut partial)?;
        } else if tally.blocks > 0 {
            observer.note(&format!("resuming {name} after block {}", tally.last));
        }
        let append = |lines, Reached { blocks, height }| partial.append(lines, blocks, height);
        if let Err(error) = self.fetch(chain, plan, &mut tally, append) {
            let Tally { blocks, first, last, .. } = tally;
            let going_on =
                format!("{name} holds the blocks so far: the same command goes on after them");
            match (had, &self.wanted) {
                _ if blocks <= had.unwrap_or(0) => partial.discard(),
                (Some(_), _) => {
                    observer.note(&format!("{} is as it was, and {going_on}", path.display()))
                }
                (None, Wanted::Listed(_)) => observer.note(&going_on),
                (None, Wanted::Selected(_)) => observer.note(&format!(
                    "{going_on}, and with --blocks {first}:{last} it finishes the file as it is"
                )),
            }
            return Err(error);
        }
        partial.finish(self.content.family(), tally.first)?;
        Ok(Outcome { tally, had })
    }

    fn connect(&self) -> Result<Arc<dyn Chain>, RecordError> {
        let client = RpcClient::new(self.endpoint.clone(), &self.limits, self.observer.clone());
        Ok(match self.content {
            Content::EthereumReceipts => Arc::new(Ethereum::connect(client, false, self.rules)?),
            Content::EthereumHeaders => Arc::new(Ethereum::connect(client, true, self.rules)?),
            Content::Bitcoin => Arc::new(Bitcoin::connect(client)?),
        })
    }

    /// Fetches the heights that `tally` lacks. `write` gets their lines in order.
    fn fetch(
        &self,
        chain: Arc<dyn Chain>,
        plan: Plan,
        tally: &mut Tally,
        mut write: impl FnMut(Vec<u8>, Reached) -> Result<(), RecordError>,
    ) -> Result<(), RecordError> {
        let (done, size) = (tally.blocks, chain.blocks_per_chunk());
        let left = plan.count() - done;
        self.observer.begin("Recording blocks", left, Unit::Items);
        let fetch = move |chunk: u64| chain.fetch(&plan.run(done + chunk * size, size));
        for chunk in workers::in_order(left.div_ceil(size), self.limits.concurrency.get(), fetch) {
            let chunk = chunk?;
            let count = chunk.entries.len() as u64;
            let height = chunk.entries.last().map_or(tally.last, |entry| entry.height);
            write(chunk.lines, Reached { blocks: tally.blocks + count, height })?;
            chunk.entries.into_iter().for_each(|entry| tally.add(entry, &*self.observer));
            self.observer.advance(count);
        }
        Ok(())
    }
}
