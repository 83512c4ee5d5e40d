//! BIP158 on users' blocks: build filters, check served ones, and scan for a wallet.

pub mod addresses;
pub mod build;
pub mod chains;
pub mod decode;
pub mod restore;
pub mod scan;
pub mod verify;

mod claimed;
mod error;
mod headers;
mod input;
mod saved;
mod script;

pub use error::Error;
pub use input::ChainInput;
pub use script::NamedScript;
