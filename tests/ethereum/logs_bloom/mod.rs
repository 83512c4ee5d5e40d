//! `logs-bloom build` and `logs-bloom query`.

mod build;
mod query;
mod trust;

const HOLDER: &str = "0x9035e9004a4f1e88c296be507c5cea8f99ff8a63";
const TRANSFER: &str = "Transfer(address,address,uint256)";
