//! Keeps a URL, a password, a key or a seed phrase that was typed by mistake out of every message.

use std::path::Path;
use std::sync::LazyLock;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use filterlab_formats::secrets::{self, refuse_secret_name};

/// The arguments that name no file, whether alone or as in `--flag=FILE`.
static TYPED: LazyLock<Vec<String>> = LazyLock::new(|| {
    let arguments = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned());
    let is_path = |text: &str| Path::new(text).exists();
    arguments
        .filter(|it| !is_path(it) && !it.split_once('=').is_some_and(|(_, it)| is_path(it)))
        .collect()
});

/// What may be shown of a message. All that the program says on stderr passes through here.
pub fn screened(message: &str) -> String {
    secrets::without_secrets(message, &TYPED)
}

/// Rewrites an error of parsing the program's arguments, which quotes the one at fault.
pub fn without_secrets(mut error: clap::Error) -> clap::Error {
    let recording =
        std::env::args_os().any(|argument| argument == "record" || argument == "verify-provider");
    let stray = recording && error.kind() == ErrorKind::UnknownArgument;
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand]
    {
        let Some(ContextValue::String(text)) = error.get(kind) else { continue };
        let hidden = match text {
            _ if refuse_secret_name(text).is_err() => "<what may be a private key>",
            _ if text.contains("://") || (recording && text.contains('@')) => "<a URL>",
            // Neither takes a bare word, so this may be the rest of a password with a space.
            _ if stray && !text.starts_with('-') => "<a value without its flag>",
            _ => continue,
        };
        error.insert(kind, ContextValue::String(hidden.into()));
        error.remove(ContextKind::Suggested);
    }
    let message = error.to_string();
    match screened(&message) {
        shown if error.use_stderr() && shown != message => clap::Error::raw(
            error.kind(),
            format!("{}\n", shown.trim_start_matches("error: ").trim_end()),
        ),
        _ => error,
    }
}
