//! Wallet files, against a node's own derivation and the vectors of BIP44, 49, 84 and 86.

use std::sync::Mutex;

use bitcoin::{Address, ScriptBuf};
use filterlab_chain::bitcoin::Wallet;
use filterlab_chain::{Observer, Silent};
use filterlab_formats::Source;
use filterlab_testkit::{read_json, read_text, repository};
use proptest::prelude::*;

const LEGACY: &str = "1LqBGSKuX5yYUonjxT5qGfpUsXKYYWeabA";
const NATIVE: &str = "bc1qcr8te4kr609gcawutmrza0j4xv80jy8z306fyu";
const NATIVE_CHANGE: &str = "bc1q8c6fshw2dlwun7ekn9qwf37cu2rn755upcp6el";
const TAPROOT: &str = "bc1p5cyxnuxmeuwuvkwfem96lqzszd02n6xdcjrs20cac6yqjjwudpxqkedrcr";
const ZPUB: &str = "zpub6rFR7y4Q2AijBEqTUquhVz398htDFrtymD9xYYfG1m4wAcvPhXNfE3EfH1r1ADqtfSdVCToUG868RvUUkgDKf31mGDtKsAYz2oz2AGutZYs";
const BIP86_XPUB: &str = "xpub6BgBgsespWvERF3LHQu6CnqdvfEvtMcQjYrcRzx53QJjSxarj2afYWcLteoGVky7D3UKDP9QyrLprQ3VCECoY49yfdDEHGCtMMj92pReUsQ";
const UPUB: &str = "upub5EFU65HtV5TeiSHmZZm7FUffBGy8UKeqp7vw43jYbvZPpoVsgU93oac7Wk3u6moKegAEWtGNF8DehrnHtv21XXEMYRUocHqguyjknFHYfgY";

fn wallet(text: impl Into<Vec<u8>>, derive: u32) -> Result<Wallet, String> {
    filterlab_wallet::read(&Source::embedded("wallet", text.into().leak()), derive, &Silent)
        .map_err(|error| error.to_string())
}

#[track_caller]
fn scripts(text: &str, derive: u32) -> Vec<ScriptBuf> {
    wallet(text, derive).expect("a wallet").scripts().map(ScriptBuf::from).collect()
}

fn script(address: &str) -> ScriptBuf {
    address.parse::<Address<_>>().expect("an address").assume_checked().script_pubkey()
}

#[test]
fn a_descriptor_gives_the_addresses_that_the_node_derived() {
    let listed = repository("tests/node-output/knots/deriveaddresses.json");
    let expected: Vec<_> = read_json(&listed)
        .as_array()
        .unwrap()
        .iter()
        .map(|a| script(a.as_str().unwrap()))
        .collect();
    let descriptor = read_text(&repository("tests/node-output/knots/descriptor.txt"));
    assert_eq!(scripts(&descriptor, 20), expected);
    assert_eq!(scripts(&read_text(&listed), 1), expected);
    let exported =
        format!(r#"{{"wallet_name":"a","descriptors":[{{"desc":{:?}}}]}}"#, descriptor.trim());
    assert_eq!(scripts(&exported, 20), expected);
    assert!(wallet(descriptor.replace("/0/*", "/1/*"), 1).unwrap_err().contains("checksum"));
}

#[test]
fn extended_keys_give_the_addresses_of_their_bips() {
    assert_eq!(scripts(ZPUB, 1), [script(NATIVE), script(NATIVE_CHANGE)]);
    assert_eq!(scripts(&format!("[73c5da0a/84'/0'/0']{ZPUB}/1/*"), 1), [script(NATIVE_CHANGE)]);
    assert_eq!(scripts(UPUB, 1)[0], script("2Mww8dCYPUpKHofjgcXcBCEGmniw9CoaiD2"));
    assert!(scripts(BIP86_XPUB, 1).contains(&script(TAPROOT)));
    let multipath = scripts(&format!("tr({BIP86_XPUB}/<0;1>/*)"), 3);
    assert_eq!((multipath.len(), &multipath[0]), (6, &script(TAPROOT)));
    let key = wallet(ZPUB, 1).unwrap().entries[0].keys[0].to_string();
    assert_eq!(key, "0330d54fd0dd420a6e5f8d3624f5f3482cae350f79d5f0753bf5beef9c2d91af3c");
    assert!(scripts(&key, 1).contains(&script(NATIVE)));
    assert_eq!(scripts(&format!("combo({key})"), 1).len(), 4);
}

#[test]
fn a_list_reads_the_same_however_it_is_laid_out() {
    let (upper, hex, txid) =
        (NATIVE.to_uppercase(), script(NATIVE).to_hex_string(), "51".repeat(32));
    for text in [
        format!("\u{feff}# savings, by address\r\n{LEGACY} # old\r\n\r\n  {upper}\r\n{LEGACY}"),
        format!("{LEGACY},rent (May),12\nbitcoin:{NATIVE}?amount=1,\"a, b\",{txid}"),
        format!("label,address\n\x1b[1mbold\0,{LEGACY}\n,{NATIVE}"),
        format!("My addresses:\n- {LEGACY} and {NATIVE}."),
        format!("rent ({LEGACY})\nsavings (old) addr({NATIVE})"),
        format!("Account address,Change address,addressCount\n{LEGACY},{NATIVE},12"),
        format!("label,address\na,{LEGACY}\n# retired,{TAPROOT}\nb,{NATIVE}"),
        format!("address,change address\n{LEGACY},{NATIVE}\n#{LEGACY},{TAPROOT}"),
        format!(r#"{{"account_address":"{LEGACY}","first_address":"{NATIVE}"}}"#),
        format!(r#"{{"addresses":{{"a":["{LEGACY}"],"b":{{"c":"{NATIVE}"}},"id":"beef"}}}}"#),
        format!(r#"{{"{LEGACY}":{{"purpose":"receive"}},"{NATIVE}":{{}}}}"#),
        format!("addr({LEGACY})\n0x{hex}"),
        format!("Vault # 1,{LEGACY}\nVault # 2,{NATIVE}"),
        format!("```\nlabel,address\na,{LEGACY}\nb,{NATIVE}\nTotal,\n```"),
        format!("// by hand\n{{\"addresses\": [\"{LEGACY}\",\n# new\n\"{NATIVE}\"],\n\"id\": 1}}"),
        format!("#1 Vault,{LEGACY}\nVault #2,{NATIVE}\n#{TAPROOT}"),
        format!("label,address\n# 1,{LEGACY}\nVault # 2,{NATIVE}"),
        format!(r#"{{"addresses":{{"vault":"{LEGACY}","vault":"{NATIVE}"}}}}"#),
        format!("Address\n'{LEGACY}'\nraw({hex})"),
        format!("Export\n\nLabel;Address;Txid\n#1;{LEGACY};{txid}\n;;\n\"to\nme\";{NATIVE};00\n"),
        format!("label,address,address type\nfrom {TAPROOT},{LEGACY},00\nb,{NATIVE},01"),
        format!("{{\"result\":[\"{LEGACY}\",\n\"{NATIVE}\"],\"error\":null,\n\"id\":1}}"),
    ] {
        assert_eq!(scripts(&text, 1), [script(LEGACY), script(NATIVE)], "{text}");
    }
}

#[test]
fn a_bad_line_is_named_by_number() {
    for (bad, cause) in [
        (NATIVE.replace("cr8", "cr9"), "not a valid address"),
        (format!("{LEGACY} {}", NATIVE.replace("cr8", "CR8")), "not a valid address"),
        ("hello".into(), "not an address"),
        ("76a914ab".into(), "not a whole script"),
        ("9999".into(), "raw(HEX)"),
        ("beef".into(), "raw(HEX)"),
        (format!("Sh(wpkh({BIP86_XPUB}/0/*))"), "unknown function"),
        (format!("sh (wpkh({BIP86_XPUB}/0/*))"), "unknown function"),
        (format!("p2sh(wpkh({BIP86_XPUB}/0/*))"), "unknown function"),
        (format!("WSH(MULTI(1,{BIP86_XPUB}/0/*,{BIP86_XPUB}/1/*))"), "unknown function"),
        (ZPUB.replace("rFR", "rFS"), "not a valid extended public key"),
        (format!("wpkh({BIP86_XPUB}/0h/*)"), "hardened"),
        (format!("wpkh({BIP86_XPUB}/0/*"), "descriptor"),
    ] {
        let error = wallet(format!("{LEGACY}\n\n{bad}\n"), 1).unwrap_err();
        assert!(error.starts_with("wallet, line 3: ") && error.contains(cause), "{error}");
    }
    let rows =
        |rows: String| wallet(format!("label,address\na,{LEGACY}\n\n{rows}"), 1).unwrap_err();
    assert!(rows("b,\n".into()).contains("line 4: no address"));
    assert!(rows(format!("b,{LEGACY},\"c\nd,{NATIVE}")).contains("line 4: a quote is left open"));
    assert!(wallet(format!("not-an-address\n{LEGACY}"), 1).unwrap_err().contains("line 1"));
    assert!(wallet("# nothing", 1).unwrap_err().contains("holds no address"));
    assert!(wallet(ZPUB, u32::MAX).unwrap_err().contains("2000000 scripts"));
}

#[test]
fn a_list_that_is_cut_short_is_refused() {
    for whole in [
        format!("[\n \"{LEGACY}\",\n \"{NATIVE}\"\n]"),
        format!("[[\"{LEGACY}\"],[\"{NATIVE}\"]]"),
        format!("['{LEGACY}', '{NATIVE}']"),
        format!(r#"{{"addresses":["{LEGACY}","{NATIVE}"]}}"#),
    ] {
        assert_eq!(scripts(&whole, 1), [script(LEGACY), script(NATIVE)]);
        for kept in 0..whole.len() {
            assert!(wallet(&whole[..kept], 1).is_err(), "{}", &whole[..kept]);
        }
    }
}

#[test]
fn an_export_of_several_accounts_gives_each_its_own_type() {
    let generic = format!(
        r#"{{"bip84":{{"xpub":"{ZPUB}","first":"{NATIVE}"}},"bip86":{{"xpub":"{BIP86_XPUB}"}},"bip48_2":{{"xpub":"{UPUB}"}}}}"#
    );
    let wasabi = format!(r#"{{"ExtPubKey":"{ZPUB}","TaprootExtPubKey":"{BIP86_XPUB}"}}"#);
    for export in [&generic, &wasabi] {
        let scripts = scripts(export, 1);
        assert_eq!(
            (scripts.len(), &scripts[..3]),
            (4, &[NATIVE, NATIVE_CHANGE, TAPROOT].map(script)[..])
        );
    }
    assert!(wallet(generic.replace(NATIVE, LEGACY), 1).unwrap_err().contains("first address"));
    assert!(scripts(&format!(r#"{{"ExtPubKey":"{BIP86_XPUB}"}}"#), 1).contains(&script(TAPROOT)));
    let setup = format!("Policy: 1 of 2\nFormat: P2WSH\n{ZPUB}\n{BIP86_XPUB}\n{LEGACY}");
    assert_eq!(scripts(&setup, 1)[2..], [script(LEGACY)]);
    assert_eq!(scripts(&format!(r#"{{"type":"Addr ","ref":"{LEGACY}"}}"#), 1), [script(LEGACY)]);
    for shared in [format!("# 2-of-3\n{ZPUB}"), format!("[73c5da0a/48h/0h/0h]{BIP86_XPUB}")] {
        assert!(wallet(shared, 1).unwrap_err().contains("multisig"));
    }
}

#[derive(Default)]
struct Notes(Mutex<String>);

impl Observer for Notes {
    fn note(&self, message: &str) {
        self.0.lock().expect("a lock").push_str(message);
    }
}

#[test]
fn an_item_that_is_not_watched_draws_a_note() {
    let notes = |text: String| {
        let (source, notes) =
            (Source::embedded("wallet", text.into_bytes().leak()), Notes::default());
        let wallet = filterlab_wallet::read(&source, 1, &notes).unwrap();
        assert!(wallet.scripts().eq([&*script(LEGACY)]));
        notes.0.into_inner().unwrap()
    };
    for text in [
        format!("address,sender\n{LEGACY},{NATIVE}"),
        format!("address,account\n{LEGACY},{ZPUB}"),
        format!("label,address\na,{LEGACY}\n#rent,{NATIVE}"),
        format!(r#"{{"receive_addresses":["{LEGACY}"],"change":["{NATIVE}"]}}"#),
        format!(r#"{{"addresses":[{{"address":"{LEGACY}","sender":"{NATIVE}"}}]}}"#),
    ] {
        let note = notes(text);
        assert!(
            note.contains("not watched") && (note.ends_with(": 1") || note.contains("1 in all")),
            "{note}"
        );
        assert!(!note.contains(&NATIVE[..8]));
    }
    let unspent = format!(
        r#"[{{"address":"{LEGACY}","label":"{LEGACY}","witnessScript":"51","parent_descs":["{ZPUB}"]}}]"#
    );
    assert_eq!(notes(unspent), "");
}

#[test]
fn secrets_are_refused_and_never_repeated() {
    let key = bitcoin::PrivateKey::from_slice(&[7; 32], bitcoin::Network::Bitcoin).unwrap();
    let xprv = bitcoin::bip32::Xpriv::new_master(bitcoin::Network::Testnet, &[7; 32]).unwrap();
    let phrase = format!("{}about", "abandon ".repeat(11));
    for (secret, text) in [
        (key.to_wif(), format!("{LEGACY},{key}")),
        (key.to_wif(), format!("wpkh({key})")),
        (xprv.to_string(), format!("wpkh({xprv}/0/*)")),
        (xprv.to_string(), xprv.to_string()[..100].into()),
        ("07".repeat(32), "07".repeat(32)),
        (phrase.clone(), phrase.clone()),
        (phrase.clone(), phrase.replace(' ', "\n1. ")),
    ] {
        let error = wallet(text, 1).unwrap_err();
        assert!(error.contains("never takes") && !error.contains(&secret[..7]), "{error}");
    }
}

proptest! {
    #![proptest_config(filterlab_testkit::seeded(512))]

    #[test]
    fn a_damaged_address_is_never_dropped_quietly(at in 0..NATIVE.len(), stray in "[^#/\r\n]") {
        let damaged = format!("{}{stray}{}", &NATIVE[..at], &NATIVE[at + 1..]);
        prop_assume!(damaged != NATIVE);
        let text = format!("{LEGACY}\n{damaged}");
        prop_assert!(wallet(text, 1).is_err());
    }
}
