//! The `bip158` commands, against Bitcoin Knots on regtest.

mod addresses;
mod build;
mod headers;
mod scan_coins;
mod scan_faults;
mod scan_matches;
