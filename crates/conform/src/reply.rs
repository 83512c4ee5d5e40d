//! What is asked of an implementation, and how asking can go wrong.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use serde_json::Value;

/// The most bytes in one reply. The limit is our own, and has room for the longest case with all
/// its intermediate values.
pub(crate) const LONGEST_REPLY: usize = 16 << 20;

/// The library under test, behind whatever carries cases to it.
pub trait Implementation {
    /// The reply to one case, which is a JSON object.
    fn ask(&mut self, case: &Value) -> Result<Value, Fault>;
}

/// Why an implementation gave no usable reply. A reply that is merely wrong is no fault.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("the command gave no reply within {} s, and was stopped. It must end each reply with \
             a newline and flush it; --timeout allows longer", .0.as_secs_f64())]
    Timeout(Duration),
    #[error(
        "the command ended without a reply ({0}). It must answer every line of its input, \
             with {{\"refused\": true}} if its library rejects the case"
    )]
    Ended(ExitStatus),
    #[error("the command closed its output without a reply, and was stopped")]
    Closed,
    #[error("the command printed more than the limit of {} MiB for one reply, and was stopped",
            LONGEST_REPLY >> 20)]
    TooLong,
    #[error(
        "the command printed `{line}`, which is not a JSON object on one line ({cause}). \
             Anything but replies belongs on stderr"
    )]
    NotJson { line: String, cause: String },
    #[error(
        "the command printed more lines than there were cases, so its replies cannot be \
             paired with them. Anything but replies belongs on stderr"
    )]
    TooMany,
    #[error("cannot read the command's output: {0}")]
    Io(#[from] io::Error),
}

pub(crate) fn parse(line: &[u8]) -> Result<Value, Fault> {
    let cause = match serde_json::from_slice(line) {
        Ok(Value::Object(fields)) => return Ok(fields.into()),
        Ok(_) => "it is another JSON value".into(),
        Err(error) => error.to_string(),
    };
    Err(Fault::NotJson { line: abridged(String::from_utf8_lossy(line).trim_end(), 80), cause })
}

/// At most `longest` characters, and a mark where more were cut.
pub fn abridged(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}
