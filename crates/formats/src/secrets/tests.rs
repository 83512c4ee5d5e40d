use proptest::prelude::*;

use super::*;

/// One of BIP39's test vectors.
const PHRASE: &str = "legal winner thank year wave sausage worth useful legal winner thank yellow";
const HEX: &str = "1f8e2d7c3b6a4958f1e8d2c7b3a69485f1e8d2c7b3a694851f8e2d7c3b6a4958";
const ADDRESS: &str = "0x9035e9004a4f1e88c296be507c5cea8f99ff8a63";

fn wif() -> String {
    bitcoin::PrivateKey::from_slice(&[7; 32], bitcoin::Network::Bitcoin).unwrap().to_wif()
}

#[test]
fn a_phrase_is_refused_however_it_is_written_down() {
    let each = |spell: fn(usize, &str) -> String| {
        String::from_iter(PHRASE.split(' ').enumerate().map(|(at, word)| spell(at + 1, word)))
    };
    for text in [
        PHRASE.to_uppercase(),
        format!("# my backup: {PHRASE}"),
        format!(r#"{{"mnemonic": "{PHRASE}"}}"#),
        PHRASE.replace("sausage", "sosage").replace("year", "yaer"),
        format!("{}junk", "test ".repeat(11)),
        each(|number, word| format!("{number}. {word}\r\n")),
        each(|_, word| format!("\"{word}\",")),
        each(|number, word| format!(r#""word{number}": "{word}","#)),
        each(|number, word| format!(r#"{{"index": {number}, "word": "{word}"}},"#)),
    ] {
        assert!(refuse_secrets(&text).unwrap_err().to_string().contains("seed phrase"), "{text}");
    }
}

#[test]
fn settings_prose_hashes_and_base64_are_no_secrets() {
    for text in [
        r#"{"index": 0, "change": false, "label": "rent", "type": "receive"},"#.repeat(12),
        "true,false,change\n".repeat(12),
        "These are the old addresses that were used for the shop before they were all swept".into(),
        format!("address,tx_hash\n{ADDRESS},0x{HEX}"),
        format!("{{\n\"private_keys_enabled\": false,\n\"Secret\": null,\n\"hash\": \"{HEX}\"}}"),
        format!("10:00:01 no peers, asking a DNS seed\n10:00:02 Fetching block hash={HEX}"),
        format!("old private key,{ADDRESS}\n{HEX}"),
        format!("cHNidP8B{}/AAAA+K{}==", "A".repeat(44), "Z".repeat(51)),
    ] {
        assert!(refuse_secrets(&text).is_ok(), "{text}");
    }
}

#[test]
fn a_key_is_refused_by_its_spelling_or_by_its_label() {
    for text in [
        format!("{}x", wif()),
        format!("backup/{}", wif()),
        format!("sp([01020304/352h/1h/0h]tspscan1q{})", "q".repeat(110)),
        format!("PRIVATE_KEY=0x{HEX}"),
        format!(r#"{{"address": "{ADDRESS}", "privateKey": "0x{HEX}"}}"#),
        format!(r#"{{"scan_priv_key_hex": "{HEX}"}}"#),
        format!("\"private_keys\": [\n\"0x{HEX}\"\n]"),
        format!("Private Key;Address\n{HEX};{ADDRESS}"),
        format!("Private Keys\n============\n\n(0) 0x{HEX}"),
    ] {
        assert!(refuse_secrets(&text).unwrap_err().to_string().contains("private key"), "{text}");
    }
}

#[test]
fn a_message_keeps_its_hashes_and_loses_its_secrets() {
    let of_block = format!("block 0x{HEX} appears twice");
    assert_eq!(without_secrets(&of_block, &[]), of_block);
    let spanish =
        "ábaco abdomen abeja abierto abogado abono aborto abrazo abrir abuelo abuso acabar";
    for secret in [HEX, &HEX[1..], spanish, PHRASE, &PHRASE[..68], &PHRASE[..36], &wif()] {
        let said = without_secrets(&format!("in K={secret}: no file"), &[format!("K={secret}")]);
        assert_eq!(said, "in K=<hidden, as it may be a secret>: no file");
    }
}

#[test]
fn a_preview_shows_an_address_and_only_the_length_of_a_key() {
    assert_eq!(preview(ADDRESS, 70), ADDRESS);
    assert_eq!(preview(&format!("[0x{HEX}]"), 70), "[<66 characters>]");
    assert_eq!(preview(&"f".repeat(9_000), 70), "<9000 characters>...");
    assert_eq!(preview("one, two, three", 8), "one, two...");
}

proptest! {
    #![proptest_config(filterlab_testkit::seeded(128))]

    #[test]
    fn no_cut_of_a_preview_shows_a_secret(before in "\\PC{0,30}", characters in 0..120usize) {
        for secret in [HEX, PHRASE, &wif()] {
            let shown = preview(&format!("{before} {secret} and so on"), characters);
            prop_assert!(!shown.contains(&secret[..7]), "{shown}");
        }
    }
}
