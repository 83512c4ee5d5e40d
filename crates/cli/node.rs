//! The arguments of every command that calls a node.

use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

use filterlab_node::{End, Limits, Span, Tag};

use crate::numbers;

#[derive(clap::Args)]
#[command(next_help_heading = "Load on the node")]
pub struct PaceArgs {
    /// Requests in flight at once
    #[arg(long, value_name = "N", default_value = "4", value_parser = up_to::<64>)]
    concurrency: NonZeroUsize,
    /// At most this many calls a second, counting each call of a batch [default: no limit]
    #[arg(long, value_name = "RATE", value_parser = numbers::amount)]
    requests_per_second: Option<f64>,
    /// The time allowed for one request
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = numbers::amount)]
    timeout: f64,
    /// Further attempts after a failure that may pass, with waits that double from 0.25 s
    #[arg(long, value_name = "N", default_value = "8", value_parser = numbers::narrow::<u32>)]
    retries: u32,
}

impl PaceArgs {
    pub fn limits(&self, batch_size: NonZeroUsize) -> Limits {
        Limits {
            concurrency: self.concurrency,
            batch_size,
            call_interval: Duration::from_secs_f64(
                self.requests_per_second.map_or(0.0, f64::recip),
            ),
            timeout: Duration::from_secs_f64(self.timeout),
            retries: self.retries,
        }
    }
}

/// `A:B`, `A:`, `:B` or `A`, where each end is a height or a word such as `finalized` or `latest-5`.
pub fn span(text: &str) -> Result<Span, String> {
    let end_or = |text: &str, open| if text.trim().is_empty() { Ok(open) } else { end(text) };
    let (first, last) = match text.split_once(':') {
        Some((first, last)) => (end_or(first, End::Height(0))?, end_or(last, End::LATEST)?),
        None => (end(text)?, end(text)?),
    };
    match (first, last) {
        (End::Height(first), End::Height(last)) if first > last => {
            Err("the first height is above the last".into())
        }
        _ => Ok(Span { first, last }),
    }
}

fn end(text: &str) -> Result<End, String> {
    let text = text.trim().to_ascii_lowercase().replace("finalised", "finalized");
    if !text.starts_with(char::is_alphabetic) {
        return numbers::whole(&text).map(End::Height);
    }
    let (word, back) = text.split_once('-').unwrap_or((&text, "0"));
    let tag = Tag::ALL.into_iter().find(|tag| tag.word() == word.trim());
    let tag = tag.ok_or("a block is a height, `latest`, `safe`, `finalized` or `latest-N`")?;
    Ok(End::Moving { tag, back: numbers::whole(back)? })
}

pub fn positive(text: &str) -> Result<NonZeroU64, String> {
    NonZeroU64::new(numbers::whole(text)?).ok_or("must be at least 1".into())
}

pub fn up_to<const MOST: usize>(text: &str) -> Result<NonZeroUsize, String> {
    let count = NonZeroUsize::new(numbers::narrow(text)?).filter(|count| count.get() <= MOST);
    count.ok_or(format!("must be from 1 to {MOST}"))
}
