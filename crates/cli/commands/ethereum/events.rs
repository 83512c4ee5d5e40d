//! `--event`: an event as it is typed, or as an ABI file has it.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, anyhow, ensure};
use filterlab_formats::limits::RECORD_BYTES;
use filterlab_typed::items::NamedEvent;

use crate::context::Context;

/// One value of `--event`, before any file is opened.
#[derive(Clone)]
pub enum EventArg {
    Typed(NamedEvent),
    InFile { path: PathBuf, name: Option<String> },
}

impl EventArg {
    /// Text that is neither a hash nor a declaration may be `FILE`, `FILE:NAME` or `FILE#NAME`.
    pub fn parse(text: &str) -> Result<Self, String> {
        NamedEvent::parse(text).map(Self::Typed).or_else(|problem| {
            let ends = text.match_indices([':', '#']).map(|(at, _)| at).chain([text.len()]);
            let is_file = |&end: &usize| {
                let path = Path::new(&text[..end]);
                (path.exists() && !path.is_dir())
                    || path.extension().is_some_and(|kind| kind == "json" || kind == "abi")
            };
            let end = ends.into_iter().find(is_file).ok_or(problem)?;
            Ok(Self::InFile { path: text[..end].into(), name: text.get(end + 1..).map(Into::into) })
        })
    }

    fn open(&self, context: &Context) -> anyhow::Result<NamedEvent> {
        let (path, name) = match self {
            Self::Typed(event) => return Ok(event.clone()),
            Self::InFile { path, name } => (path, name.as_deref()),
        };
        let (file, mut bytes) = (path.display(), Vec::new());
        let mut text = context.open_source(path)?.text()?.take(RECORD_BYTES as u64 + 1);
        text.read_to_end(&mut bytes).with_context(|| file.to_string())?;
        ensure!(
            bytes.len() <= RECORD_BYTES,
            "{file}: over the limit of {} MiB",
            RECORD_BYTES >> 20
        );
        let event = NamedEvent::in_abi(&String::from_utf8_lossy(&bytes), name);
        event.map_err(|problem| anyhow!("{file}: {problem}"))
    }
}

pub fn open(events: &[EventArg], context: &Context) -> anyhow::Result<Vec<NamedEvent>> {
    events.iter().map(|event| event.open(context).context("--event")).collect()
}
