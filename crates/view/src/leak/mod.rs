//! How the results of `leak` and of the audits of fetches read.

mod bip158;
mod bip158_audit;
mod bip158_clients;
pub(crate) mod bip158_tables;
pub(crate) mod bip158_users;
mod bip37;
pub(crate) mod bip37_studies;
pub(crate) mod exposure;
mod logs_bloom;
mod logs_bloom_audit;
mod logs_bloom_queries;
mod query_bloom_audit;
pub(crate) mod user;

/// One paragraph of those sentences that are there.
pub(crate) fn sentences<Text: AsRef<str>>(all: impl IntoIterator<Item = Option<Text>>) -> String {
    let all = Vec::from_iter(all.into_iter().flatten());
    Vec::from_iter(all.iter().map(AsRef::as_ref)).join(" ")
}
