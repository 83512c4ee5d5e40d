//! Lists of wallets, candidates, contracts and fetches, served filters, headers and P2P payloads.
#![no_main]

use filterlab_chain::Silent;
use filterlab_formats::bitcoin::{
    Heights, UnpairedFilters, payload, read_cfcheckpt, read_cfheaders, read_header_list,
};
use filterlab_formats::lists;
use filterlab_wallet::each_listed_script;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    filterlab_fuzz::with_source(data, |source| {
        let _ = filterlab_wallet::read(source, 1, &Silent);
        let _ = each_listed_script(source, &mut drop);
        let _ = UnpairedFilters::default().add_file(source, &filterlab_chain::Silent);
        let _ = lists::addresses(source);
        let _ = Heights::read(source);
        let _ = [read_cfheaders, read_cfcheckpt, read_header_list].map(|read| read(source));
        let _ = lists::fetched_bitcoin_blocks(source, &Silent);
        let _ = lists::bloom_items(source);
        let _ = payload::read(source, "filterload");
    });
});
