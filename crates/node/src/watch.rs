//! Where a check that keeps a state goes on from, on the chain that the node has now.

use std::io;
use std::path::PathBuf;

use filterlab_chain::BlockRange;
use filterlab_check::ethereum::provider::{Progress, State, StateError, Window};

use crate::chain::Chain;
use crate::ethereum::Ethereum;
use crate::{End, RecordError, Span};

/// A state's file, which the caller reads and writes.
pub struct StateFile {
    pub path: PathBuf,
    /// `None` before the first run.
    pub state: Option<State>,
    pub save: Box<Save>,
}

/// Replaces the file with a state, whole or not at all.
type Save = dyn Fn(&State) -> io::Result<()>;

/// The state of `verify-provider --state` during a run, which is saved after each window that
/// passes.
pub(crate) struct Watch<'a> {
    file: &'a StateFile,
    state: State,
    pub(crate) progress: Progress,
    /// The blocks to check, if any is new.
    pub(crate) heights: Option<BlockRange>,
}

impl<'a> Watch<'a> {
    /// The start of `span` counts only in the first run. It is saved at once, so that a fault or a
    /// kill in that run cannot let a start such as `latest-9` move on.
    pub(crate) fn begin(
        file: &'a StateFile,
        span: Span,
        node: &Ethereum,
    ) -> Result<Self, RecordError> {
        let (tip, genesis) = (node.tip(), node.genesis().and_then(|hash| hash.parse().ok()));
        let last = span.last.height(node)?;
        if let Some(height) = last.filter(|&last| last > tip) {
            return Err(RecordError::PastTip { height, tip });
        }
        let state = match &file.state {
            Some(state) => state.clone(),
            None => match span.first.height(node)?.unwrap_or(0) {
                height if height.saturating_sub(1) > tip => {
                    return Err(RecordError::PastTip { height, tip });
                }
                first => State::new(node.chain_id, genesis, first),
            },
        };
        let refuse = |error: StateError| {
            let reason = format!("{error}; it is left as it was, so choose another --state");
            RecordError::in_the_way(&file.path, reason)
        };
        state.confirm_chain(node.chain_id, genesis).map_err(refuse)?;
        if let End::Height(asked) = span.first
            && asked < state.first()
        {
            return Err(refuse(StateError::BeginsLater { first: state.first(), asked }));
        }
        let progress = Progress { first: state.first(), ..Progress::default() };
        let mut watch = Self { file, state, progress, heights: None };
        watch.rewind(node)?;
        watch.heights = last.and_then(|last| BlockRange::new(watch.state.next(), last));
        watch.save()?;
        Ok(watch)
    }

    /// Goes back to the newest block that the node still has. One that it has not reached is no
    /// sign of a reorg.
    fn rewind(&mut self, node: &Ethereum) -> Result<(), RecordError> {
        let passed = self.state.passed();
        let reached = passed.partition_point(|block| block.number <= node.tip());
        let mut kept = reached;
        while let Some(block) = passed[..kept].last()
            && node.hash_at(block.number)?.parse() != Ok(block.hash)
        {
            kept -= 1;
        }
        if kept < reached {
            self.state.rewind(kept);
            self.progress.rewound_to = Some(self.state.next());
        } else if self.state.next().saturating_sub(1) > node.tip() {
            self.progress.provider_behind_at = Some(node.tip());
        }
        Ok(())
    }

    /// Takes a window in which everything passed.
    pub(crate) fn advance(&mut self, window: &Window) -> Result<(), RecordError> {
        self.state.advance(window);
        self.save()
    }

    fn save(&mut self) -> Result<(), RecordError> {
        // A state that is as it was read is not written again.
        if self.file.state.as_ref() != Some(&self.state) || self.progress.rewound_to.is_some() {
            (self.file.save)(&self.state).map_err(RecordError::file(&self.file.path))?;
        }
        self.progress.last_passed = self.state.last();
        Ok(())
    }
}
