//! The `leak` commands. Each chooses users for one kind of client, and sums up what becomes of them.

pub mod bip158;
pub mod bip37;
pub mod logs_bloom;
