//! What went wrong with a call, and what can be done about it.

use std::time::Duration;

/// A call to the node that failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{text}")]
pub(crate) struct Fault {
    pub(crate) kind: FaultKind,
    /// What to tell the user. It is free of secrets.
    pub(crate) text: String,
}

/// The kinds of failure, told apart by what may be done about each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// The same request may succeed later.
    Transient,
    /// No reply came in time. A smaller request may succeed, or the same one later.
    Stalled,
    /// The server gave up on the request. A smaller one may succeed, or the same one later.
    Overwhelmed,
    /// Every request must wait, for this long if the server says.
    Throttled(Option<Duration>),
    /// The node is behind, or its chain has changed: the block must be fetched from the start.
    Unsettled,
    /// The result was `null`. For a block or its receipts, that is treated as [`Self::Unsettled`].
    Null,
    /// Less in one request may succeed.
    TooLarge,
    /// The node does not offer the method.
    NoSuchMethod,
    /// Another way of asking may succeed.
    Refused,
    /// The node has dropped the block's body and receipts.
    Pruned,
    /// Nothing that we can do will help.
    Permanent,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into() }
    }

    pub(crate) fn is_worth_repeating(&self) -> bool {
        matches!(
            self.kind,
            FaultKind::Transient
                | FaultKind::Stalled
                | FaultKind::Overwhelmed
                | FaultKind::Throttled(_)
        )
    }

    pub(crate) fn is_unsettled(&self) -> bool {
        matches!(self.kind, FaultKind::Unsettled | FaultKind::Null)
    }

    /// Whether its text has any of these phrases, which are in lower case.
    pub(crate) fn says(&self, phrases: &[&str]) -> bool {
        let words = self.text.to_ascii_lowercase();
        phrases.iter().any(|phrase| words.contains(phrase))
    }

    pub(crate) fn retry_after(&self) -> Duration {
        if let FaultKind::Throttled(Some(wait)) = self.kind { wait } else { Duration::ZERO }
    }

    /// A fault of the first call to what should be a node of `chain`.
    pub(crate) fn of_greeting(self, chain: &str) -> Self {
        match self.kind {
            FaultKind::NoSuchMethod => {
                Self { text: format!("{self}; is this node {chain}'s?"), ..self }
            }
            _ => self,
        }
    }

    pub(crate) fn of_method(self, method: &str) -> Self {
        Self { text: format!("{method}: {}", self.text), ..self }
    }
}
