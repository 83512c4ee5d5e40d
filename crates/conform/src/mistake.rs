//! The mistake that a case is asked to make on purpose, from whichever filter's catalogue.

use filterlab_mistakes::{Label, bip37, bip158, log_index, logs_bloom};

/// A mistake in one of its forms, or none. A case heeds only those of its own filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Planted {
    Nothing,
    LogsBloom(logs_bloom::Mistake),
    Bip37(bip37::Mistake),
    Bip158(bip158::Mistake),
    LogIndex(log_index::Mistake),
}

impl Planted {
    pub fn label(self) -> Option<Label> {
        match self {
            Self::Nothing => None,
            Self::LogsBloom(mistake) => Some(mistake.label()),
            Self::Bip37(mistake) => Some(mistake.label()),
            Self::Bip158(mistake) => Some(mistake.label()),
            Self::LogIndex(mistake) => Some(mistake.label()),
        }
    }

    pub fn in_logs_bloom(self) -> Option<logs_bloom::Mistake> {
        if let Self::LogsBloom(mistake) = self { Some(mistake) } else { None }
    }

    pub fn in_bip37(self) -> Option<bip37::Mistake> {
        if let Self::Bip37(mistake) = self { Some(mistake) } else { None }
    }

    pub fn in_bip158(self) -> Option<bip158::Mistake> {
        if let Self::Bip158(mistake) = self { Some(mistake) } else { None }
    }

    pub fn in_log_index(self) -> Option<log_index::Mistake> {
        if let Self::LogIndex(mistake) = self { Some(mistake) } else { None }
    }
}
