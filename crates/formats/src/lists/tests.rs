use proptest::prelude::*;
use serde_json::json;

use super::*;

const A: &str = "0xa1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1";
const B: &str = "0xb2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2b2";
const OTHER: &str = "0xc3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3c3";
const HASH: &str = "d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4d4";
const BOTH: [Address; 2] = [[0xa1; 20], [0xb2; 20]];

fn with<T>(read: fn(&Source) -> Result<T, ReadError>, text: &str) -> Result<T, String> {
    read(&Source::embedded("list", text.as_bytes().to_vec().leak())).map_err(|it| it.to_string())
}

#[test]
fn contracts_read_the_same_in_every_layout() {
    for text in [
        format!("# tokens\n{A}\n\n{B} # not {OTHER}\n#{OTHER}\n{A}"),
        format!("{A}, {B}"),
        format!("token0,token1\n{A},0x{:0>64}", &B[2..]),
        format!("address,proxy\n{A},{B}\n{B},"),
        json!({"tokens": [["one", A, 6], ["two", B, 18]]}).to_string(),
        format!("Vault # 1,{A}\n#2 Vault,{B}"),
        format!("0x Protocol: {A}\nxdc{}", &B[2..]),
        format!("sep=;\r\nname;address\r\nVault # 1;{A}\r\n\"# of\r\nvaults\";{}\r\n", &B[2..]),
        format!("Our contracts\nas of 5 May\n\n#,Address,Tx\n1,{A},0x{HASH}\n#,Address,Tx\n2,{B},"),
        format!("address,deployer,balance\n{A},{OTHER},{}\n{B},{OTHER},0", "1".repeat(25)),
        format!("address,proxy\n{A},{B}\n#{OTHER},{OTHER}"),
        format!("| name | address |\n|---|---|\n| one | {A} |\n| two | \\x{} |", &B[2..]),
        format!("['{A}', '{B}',]"),
        format!("const tokens = [\n'{A}',\n// '{OTHER}',\n'{B}',\n];"),
        format!("```\nname,address,worth\nTotal,{A},1\nb,{B},2\nTotal,,3\n```"),
        json!({"LINK": A, "Token": {"ProxyAdmin": B}}).to_string(),
        json!({"Chainlink": {"address": A, "owner": OTHER}, "Token": B}).to_string(),
        format!(r#"{{"Vault": "{A}", "Vault": "{B}"}}"#),
        json!([{"address": A, "name": "Vault # 1"}, {"address": B, "name": "#2"}]).to_string(),
        json!({"keywords": ["x"], "tokens": [{"address": A, "chainId": "0x1"}, {"address": B}]})
            .to_string(),
        json!({A: {"owner": OTHER}, B: 18}).to_string().replace(OTHER, "nobody"),
        json!([["one", A, 6], ["two", B, 18]]).to_string(),
        json!({"jsonrpc": "2.0", "id": 1, "result": [A, B]}).to_string(),
    ] {
        assert_eq!(with(addresses, &text), Ok(BOTH.into()), "{text}");
    }
}

#[test]
fn a_contract_that_cannot_be_read_is_refused_with_its_line() {
    for (text, cause) in [
        (format!("{A}\n{}", &B[..41]), "20 bytes"),
        (format!("{A}\n{A},0xb2"), "20 bytes"),
        (format!("{A}\n{B},0x{HASH}"), "20 bytes"),
        (format!("{A}\nuniswap.eth"), "no address"),
        (format!("{A}\n#REF!"), "no address"),
        (format!("token0,token1\n{A},#N/A"), "no address"),
        (format!("pool,vault\n{A},#N/A"), "no address"),
        (format!("token,vault\n{A},0xb2b2...b2b2"), "no address"),
        (format!("token,vault\n{A},{}", "5".repeat(48)), "no address"),
        (format!("\n{}", json!({"tokenA": A, "tokenB": null})), "no address"),
        (format!("[{},\n{}]", json!({"a": A, "b": B}), json!({"a": A, "b": "?"})), "no address"),
        (format!("USDC\nWETH\n{A}"), "no address"),
        (format!("address,owner\n,{OTHER}"), "no address"),
        (format!("[{{\"address\": \"{A}\"}},\n{{\"address\": null}}]"), "no address"),
        (format!("{{\"all\": [\"{A}\",\n\"uniswap.eth\"]}}"), "no address"),
        (format!("{A}\n{A} Vault # 1 {B}"), "both sides"),
        (format!("{A}\n{A},# of vaults,{B}"), "both sides"),
        (format!("name,address\n#vault,{A}\npool,{B}"), "may be a comment"),
        (format!("name,address\n\"vault,{A}\n\"pool,{B}"), "quote"),
        (format!("name,address\nvault,{A},{B}"), "more cells"),
        (format!("address,private_key\n{A},0x{HASH}"), "private key"),
    ] {
        let error = with(addresses, &text).unwrap_err();
        assert!(error.starts_with("list, line 2: ") && error.contains(cause), "{error}: {text}");
        assert!(!error.contains(&HASH[..6]));
    }
}

#[test]
fn json_that_is_cut_short_is_refused() {
    for whole in [format!("{:#}", json!([A, B])), json!({"tokens": [{"address": A}]}).to_string()] {
        for title in ["", "# tokens\n"] {
            assert!(
                (0..whole.len())
                    .all(|kept| with(addresses, &[title, &whole[..kept]].concat()).is_err())
            );
        }
    }
}

#[test]
fn a_candidate_is_an_address_or_a_topic() {
    let read = with(bloom_items, &format!("name,item\nPool #3,{A}\nSwap,{HASH}"));
    assert_eq!(read, Ok(vec![vec![0xa1; 20], vec![0xd4; 32]]));
    assert!(with(bloom_items, &format!("{A},{HASH}")).unwrap_err().contains("private key"));
}

#[test]
fn blocks_read_the_same_in_every_layout() {
    let expected = [FetchedBlock::Height(17), FetchedBlock::Hash([0xd4; 32])];
    for text in [
        format!("17\n{HASH}"),
        format!("17 {}\n{HASH} # fetched block 5", "0".repeat(64)),
        format!("peer,height\na,1.700e+01\nb,{HASH}\nTotal,17"),
        format!(
            "Fetches\n```json\n// by hand\n{}\n```",
            json!([{"height": 17, "a": 1}, {"hash": HASH}])
        ),
        format!("Height\n------\n17.0\n{HASH}"),
        format!("\u{feff}block_number\r\n\"17\",\r\n\r\n0x{HASH} # a reorg\r\n"),
        format!("number,peer,Block Height,block_hash,tx_hash\n1,#a,17,,\n2,b,,{HASH},00"),
        format!("[\n  \"0x11\",\n  \"0x{HASH}\"\n]"),
        json!({"peers": [1, 2], "start_block": 3, "fetched": [17, HASH]}).to_string(),
        format!("{}\n{}", json!({"height": 17, "size": 5}), json!({"hash": HASH, "fetched": true})),
        format!(
            "2026-09-21 10:00:01.120 [INF] BTCW: Scanning 8 blocks\n\
             2026-09-21 10:00:02.000 [INF] BTCN: Fetching block headers from height=9\n\
             2026-09-21 10:00:03.250 [INF] CHAIN: Fetching block height=17 hash={0}\n\
             2026-09-21 10:00:04.000 [INF] NTFN: New block: height=18, sha={0}\n\
             [10:00:05] Downloaded block {HASH}.",
            "0".repeat(64)
        ),
    ] {
        assert_eq!(with(fetched_blocks, &text), Ok(expected.into()), "{text}");
    }
    for text in ["", "block_number\n", "[]", r#"{"blocks": []}"#] {
        assert_eq!(with(fetched_blocks, text), Ok(Vec::new()), "{text}");
    }
}

#[test]
fn a_block_that_could_mean_two_things_is_refused_with_its_line() {
    let entries =
        ["15,000,000", "1.5E+07", "5 6", "5-9", "-1", "latest", "#N/A", "#17", "17.5", &HASH[1..]];
    let others = [
        "height,peer\n702,861,a",
        "height,fetched\n17,false",
        "height,height\n17,18",
        "from_block,to_block\n17,18",
        "[{\"height\": 1},\n{\"size\": 2}]",
        "\n{\"blocks\": [1], \"fetched\": [2]}",
        "Started\nFetching block height=1,700",
    ];
    for text in entries.map(|entry| format!("1\n{entry}")).iter().map(|it| &**it).chain(others) {
        assert!(with(fetched_blocks, text).unwrap_err().contains("line 2"), "{text}");
    }
    assert!(with(fetched_blocks, "connection refused").is_err());
    assert!(with(fetched_blocks, "[INF] New block: height=18\n").is_err());
}

proptest! {
    #![proptest_config(filterlab_testkit::seeded(256))]

    #[test]
    fn no_name_costs_a_contract(name in "[ #,;|\t\"'\\[\\]{}/\\\\a-z0-9\n]{0,12}") {
        let objects = json!([{"address": A, "name": name}, {"name": name, "address": B}]);
        prop_assert_eq!(with(addresses, &objects.to_string()), Ok(BOTH.into()));
        let quoted = format!("\"{}\"", name.replace('"', "\"\""));
        for text in [
            format!("name,address\n{quoted},{A}\n{name},{B}"),
            format!("address,name\n{A},{name}\n{B},{quoted}"),
        ] {
            let read = with(addresses, &text);
            prop_assert!(read.is_err() || read == Ok(BOTH.into()), "{}", text);
        }
    }
}
