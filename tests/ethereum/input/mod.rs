//! The formats in which every Ethereum command takes its blocks, tested through `verify`.

mod archives;
mod formats;
mod pairing;
mod tools;
