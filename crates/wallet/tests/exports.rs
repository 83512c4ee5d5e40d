//! Layouts that other wallets write. Bitcoin Knots derived the addresses, each the first of its branch.

use std::sync::Mutex;

use bitcoin::Address;
use filterlab_chain::{Account, Observer};
use filterlab_formats::Source;
use serde_json::json;

const ACCOUNT: &str = "tpubDC2pzLGKv5DoEWdFqu97bBK3kxdNhvxnPvqyczAaD8jVoPVdnCMLAKch7Cnn2gv9k18wn7Yq7Rj7AA3owgS2RSgzhhAUoruCSJ3nb6s1uBA";
const ACCOUNT_VPUB: &str = "vpub5Xzfrm6ouSBPG84Aizamy5ng5uEpqJUj25DEheKf7DDqwuCUCfB7mkdapknpWNf58pNRfaqqf1BxhQL57RkkwXsVuR2KxWbzJtL642HhnDu";
const BRANCH: &str = "tpubDDuxr7nCniMpvTeJDddppUyLqpdgTo1NTV7WixUUgmDdRKKoiMvK6BDpJsHzdTM7sQJ58h63Dydoz2Wzr5dJxjdKEKYLU93Fptn4w1Yjy9W";
const MASTER: &str = "tpubD6NzVbkrYhZ4Wgf68pWWfTRzdXMoepBvepfiAKtNoE7RvbAbWVfWzQxH1jbkfNk3iJ9zR65Yw6u3B2QZzpkMSTN4y8Lfm1t44HbpZX7efhZ";
const OTHER: &str = "tpubDC2pzLGKv5DoEdPBUBGSKhdKcAG8APJj5wrrg5beWZkigTEixBqPuMg5eHj7bXTuq9Z9EERYZo5f9DHT7mmZwAaRAz3jF3Zy13iWAG7BS6J";
const OTHER_VPUB: &str = "vpub5Xzfrm6ouSBPGEp6MGi6hc6ww6saHkpfi6E7kjkjQeF4pxwZNefBWngyMqjA5DCqDxnd7hiZ7NYWgTZiHX6JTFkvNhuaPhGksdzodAYXgd2";
const TAPROOT_COSIGNER: &str = "tpubDDuxr7nM8NtoDPociBrGUoErzMXQ1cAGBeKczcqkFEQiuvMRHPCNNFnV4uicE5qEjjnMUsGCBMRxiSiSEcCwKfQdbiV6tYtk5CCSCmfMoUv";

/// `wpkh(ACCOUNT/0/*)`
const RECEIVING: &str = "bcrt1q022amqf3jv7mg744rcjmst222dfazqvmurt943";
/// `wpkh(ACCOUNT/1/*)`
const CHANGE: &str = "bcrt1qlfr2dxd9n8wvgtt2t39atsvd4luxrk8v390ycj";
/// `tr(OTHER/0/*)`
const OTHERS_TAPROOT: &str = "bcrt1pgc6rgay35fa8kyet0xanc8us05xv84qast3uutky92tpnmq9n3hqvrrdek";
/// `wsh(sortedmulti(2,ACCOUNT/1/*,OTHER/1/*))`
const SHARED_CHANGE: &str = "bcrt1q0ptvqjyhusx3hy0sulq469cuxel9kw89d43tc3kt2jfm9cyua3rs52z7vq";
/// `wsh(or_d(pk(ACCOUNT/1/*),and_v(v:pkh(ACCOUNT/3/*),older(9))))`
const VAULT_CHANGE: &str = "bcrt1qkaz67ytzk82d38hqqumx3dga4pzsfz8p6uktwptm6jt2vmg0ul9smt9crr";
/// `tr(ACCOUNT/0/*,sortedmulti_a(2,OTHER/1/*,OTHER/0/*,ACCOUNT/1/*))`
const SORTED: &str = "bcrt1p5nxh907leum2v6ym2tac6t7nackf9twxzxrvvfwemwc6nzmpqlqsd6yjsg";

#[derive(Default)]
struct Notes(Mutex<String>);

impl Observer for Notes {
    fn note(&self, message: &str) {
        self.0.lock().expect("a lock").push_str(message);
    }
}

/// The first address of each branch, and the notes.
fn read(text: &str) -> Result<(Vec<String>, String), String> {
    let source = Source::embedded("wallet", text.as_bytes().to_vec().leak());
    let notes = Notes::default();
    let list = filterlab_wallet::read_watchlist(&source, &notes).map_err(|e| e.to_string())?;
    let firsts = list.branches().flat_map(|branch| (branch.derive)(0..1).expect("a script"));
    let addresses =
        firsts.flat_map(|one| Address::from_script(&one.script, bitcoin::Network::Regtest));
    Ok((addresses.map(|one| one.to_string()).collect(), notes.0.into_inner().expect("a lock")))
}

/// Returns the notes.
#[track_caller]
fn watches(text: impl ToString, wanted: &[&str]) -> String {
    let text = text.to_string();
    let (addresses, notes) = read(&text).unwrap_or_else(|error| panic!("{error}: {text}"));
    assert!(wanted.iter().all(|&one| addresses.contains(&one.into())), "{addresses:?}: {text}");
    notes
}

#[track_caller]
fn refuses(text: impl ToString, why: &str) {
    let error = read(&text.to_string()).expect_err("a refusal");
    assert!(error.contains(why), "{error}");
}

#[test]
fn a_wallet_policy_is_filled_with_its_keys() {
    let (template, first) = ("wsh(sortedmulti(2,@0/**,@1/**))", format!("[01020304/87h]{ACCOUNT}"));
    watches(
        json!({"descriptor_template": template, "keys_info": [first, OTHER]}),
        &[SHARED_CHANGE],
    );
    let keys = [ACCOUNT, OTHER].map(|key| format!("{key}/**"));
    watches(json!({"policy_map": template.replace("/**", ""), "keys": keys}), &[SHARED_CHANGE]);
    watches(format!("Vault\n{template}\n@1 = {OTHER}\n@0 = {first}"), &[SHARED_CHANGE]);
    let vault = "wsh(or_d(pk(@0/**),and_v(v:pkh(@0/<2;3>/*),older(9))))";
    watches(json!({"policy": vault, "xpubs": [{"xpub": ACCOUNT}]}), &[VAULT_CHANGE]);
    refuses(json!({"template": template, "keys": [ACCOUNT]}), "not as many");
    refuses(json!({"template": template, "keys": [ACCOUNT, OTHER, MASTER]}), "not as many");
    refuses(json!({"template": template, "xpub": ACCOUNT}), "one list of keys");
    refuses(format!("{template}\n@0 {ACCOUNT}\n@0 {OTHER}"), "numbered");
}

#[test]
fn cosigners_in_an_unknown_layout_are_refused() {
    let key = "0330d54fd0dd420a6e5f8d3624f5f3482cae350f79d5f0753bf5beef9c2d91af3c";
    for wallet in [
        json!({"m": 2, "n": 2, "xpubs": [ACCOUNT_VPUB, OTHER_VPUB]}),
        json!({"xpubs": [ACCOUNT, OTHER_VPUB]}),
        json!({"xpub": ACCOUNT, "others": [OTHER]}),
        json!({"nrequired": 1, "pubkeys": [key]}),
    ] {
        refuses(wallet, "multisig");
    }
    refuses(TAPROOT_COSIGNER, "multisig");
    refuses(format!("{ACCOUNT}\n{MASTER}"), "multisig");
}

#[test]
fn a_list_of_accounts_is_watched_with_a_warning() {
    for list in [format!("{ACCOUNT}\n{OTHER}"), json!([ACCOUNT_VPUB, OTHER]).to_string()] {
        assert!(watches(list, &[RECEIVING, OTHERS_TAPROOT]).contains("if they are cosigners"));
    }
    assert!(watches(MASTER, &[]).contains("master key"));
}

#[test]
fn a_wallet_of_one_key_is_not_taken_for_a_multisig() {
    let specter = json!({
        "recv_descriptor": format!("wpkh({ACCOUNT}/0/*)"),
        "keys": [{"original": ACCOUNT_VPUB, "xpub": ACCOUNT}],
        "sigs_required": 1,
    });
    assert_eq!(watches(specter, &[RECEIVING, CHANGE]), "");
    let electrum = |first: &str| {
        json!({
            "wallet_type": "standard",
            "keystore": {"ckcc_xpub": MASTER, "xpub": ACCOUNT},
            "addresses": {"receiving": [first], "change": [CHANGE]},
            "labels": {"00": "rent, 1 of 3"},
        })
    };
    watches(electrum(RECEIVING), &[RECEIVING, CHANGE]);
    refuses(electrum(SHARED_CHANGE), "first address");
    let old = json!({"wallet_type": "standard", "keystore": {"mpk": "00"}, "addresses": {"change": [CHANGE]}});
    assert!(watches(old, &[]).contains("only the addresses that it lists"));
}

#[test]
fn a_multisig_is_known_by_its_fields_and_not_by_words_in_passing() {
    for (name, value) in [
        ("PlebStopThreshold", json!(5)),
        ("multisig", json!(false)),
        ("threshold", json!(546)),
        ("sigs_required", json!(1)),
        ("label", json!("rent, 1 of 3, from the old multisig")),
        ("path", json!("m/84'/1'/48'")),
    ] {
        watches(json!({"xpub": ACCOUNT, name: value}), &[RECEIVING]);
    }
    for (name, value) in [
        ("threshold", json!(2)),
        ("quorum", json!({"requiredSigners": "2"})),
        ("isMultisig", json!(true)),
        ("cosigners", json!(["Alice"])),
        ("script_type", json!("P2WSH")),
        ("kind", json!("2 of 3")),
        ("path", json!("m/87'/1'/0'")),
    ] {
        refuses(json!({"xpub": ACCOUNT, name: value}), "multisig");
    }
    refuses(format!("Cosigner 1: {ACCOUNT}"), "multisig");
    let account = |key, path| json!({"xpub": key, "path": path});
    let accounts = [account(ACCOUNT, "m/84'/1'/0'"), account(OTHER, "m/86'/1'/0'")];
    watches(json!({"accounts": accounts}), &[RECEIVING, OTHERS_TAPROOT]);
}

#[test]
fn an_account_or_a_branch_that_cannot_be_watched_is_a_gap() {
    let gaps = |text: String| {
        let (source, account) =
            (Source::embedded("wallet", text.into_bytes().leak()), Account::default());
        filterlab_wallet::read_watchlist(&source, &account).expect("a wallet");
        String::from_iter(account.gaps().into_iter().map(|gap| gap.what))
    };
    let lnd = |imported: u32| {
        json!({"accounts": [
            {"addressType": 1, "extendedPublicKey": ACCOUNT_VPUB},
            {"addressType": "WITNESS_PUBKEY_HASH", "externalKeyCount": imported},
        ]})
    };
    let path = [bitcoin::bip32::ChildNumber::from(0)];
    let account: bitcoin::bip32::Xpub = ACCOUNT.parse().unwrap();
    let branch = account.derive_pub(&bitcoin::key::Secp256k1::new(), &path).unwrap();
    let signer = json!({"xpub": MASTER, "bip84": {"xpub": ACCOUNT, "_pub": ACCOUNT_VPUB}});
    for whole in
        [lnd(0).to_string(), signer.to_string(), format!("{branch}\nwpkh({ACCOUNT}/<0;1>/*)")]
    {
        assert_eq!(gaps(whole), "");
    }
    for (text, what) in [
        (lnd(2).to_string(), "imported keys"),
        (json!({"bip84": {"xpub": ACCOUNT}, "bip87": {"xpub": OTHER}}).to_string(), "an account"),
        (format!("wpkh({BRANCH}/*)"), "one branch"),
        (format!("{RECEIVING} rent, sp1q{}", "q".repeat(112)), "silent-payment"),
        (format!("{RECEIVING},Vault # one,{CHANGE}"), "after a #"),
        (format!("{RECEIVING},# of vaults,{CHANGE}"), "after a #"),
        (format!("{RECEIVING}\n#rent,{CHANGE}"), "after a #"),
    ] {
        assert!(gaps(text).contains(what), "{what}");
    }
}

#[test]
fn descriptors_are_found_wherever_an_export_puts_them() {
    let (own, other) = (format!("wpkh({ACCOUNT}/0/*)"), format!("tr({OTHER}/0/*)"));
    watches(json!({"descriptor": own, "change": other}), &[RECEIVING, OTHERS_TAPROOT]);
    watches(json!({"receive": [own], "internal": [other]}), &[RECEIVING, OTHERS_TAPROOT]);
    refuses(json!({"descriptor": own, "change": other + "#00000000"}), "checksum");
    let command = format!("Run this:\n\nimportdescriptors '{}'\n", json!([{"desc": own}]));
    watches(&command, &[RECEIVING]);
    refuses(&command[..command.len() - 3], "cut short");
    let shared = format!("wsh(sortedmulti(2, {ACCOUNT}/0/*, {OTHER}/0/*))");
    watches(&shared, &[SHARED_CHANGE]);
    let setup = format!("# {shared}\nPolicy: 2 of 2\nFormat: P2WSH\n01: {ACCOUNT}\n02: {OTHER}");
    watches(setup, &[SHARED_CHANGE]);
}

#[test]
fn branches_that_are_left_unsaid_are_watched() {
    watches(
        format!("wsh(or_d(pk({ACCOUNT}/0/*),and_v(v:pkh({ACCOUNT}/2/*),older(9))))"),
        &[VAULT_CHANGE],
    );
    watches(BRANCH, &[RECEIVING]);
    watches(format!("wpkh({BRANCH})"), &[RECEIVING]);
}

#[test]
fn taproot_keys_are_sorted() {
    watches(
        format!("tr({ACCOUNT}/0/*,sortedmulti_a(2,{OTHER}/1/*,{OTHER}/0/*,{ACCOUNT}/1/*))"),
        &[SORTED],
    );
}

#[test]
fn labels_whose_keys_are_not_the_wallet_say_so() {
    let label = |kind, text, origin: Option<&str>| {
        format!("{}\n", json!({"type": kind, "ref": text, "origin": origin}))
    };
    let (native, taproot) = (Some("wpkh([01020304/84h])"), Some("tr([01020304/86h])"));
    let cosigner = label("xpub", ACCOUNT, None) + &label("addr", SHARED_CHANGE, None);
    let (branches, notes) = read(&cosigner).unwrap();
    assert!(branches.is_empty() && notes.contains("only the addresses"));
    let foreign = label("xpub", OTHER, None) + &label("addr", RECEIVING, native);
    assert!(watches(foreign, &[]).contains("give none of the addresses"));
    let own = label("xpub", ACCOUNT, native) + &label("addr", CHANGE, native);
    assert_eq!(watches(&own, &[RECEIVING]), "");
    watches(own + &label("xpub", OTHER, taproot), &[RECEIVING, OTHERS_TAPROOT]);
}
