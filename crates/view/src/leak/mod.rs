//! Results of `leak`.

pub(crate) mod bip158;
mod bip158_audit;
mod bip158_clients;
pub(crate) mod bip158_users;
mod bip37;
pub(crate) mod bip37_studies;
pub(crate) mod exposure;
mod logs_bloom;
mod logs_bloom_audit;
mod logs_bloom_queries;
mod query_bloom_audit;
pub(crate) mod user;
