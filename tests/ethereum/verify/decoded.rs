//! Tables that hold an event's arguments in place of its topics and data.

use alloy_primitives::{U256, hex, keccak256};
use filterlab_testkit::{read_json_lines, read_text, repository};
use serde_json::{Value, json};

use crate::samples::*;
use crate::support::{Run, Scratch, filterlab};

const BLOCKS: &str = "tests/ethereum/inputs/decoded/blocks.jsonl.zst";
const TOKEN: &str = "0x5fbdb2315678afecb367f032d93f642f64180aa3";
const TRANSFER: &str = "Transfer(address indexed from,address indexed to,uint256 value)";
const HEADINGS: [&str; 7] =
    ["block_number", "log_index", "tx_hash", "address", "from", "to", "value"];

/// The token's logs of an event with two addresses and an amount, decoded here by their offsets.
fn rows_of(signature: &str) -> Vec<[String; 7]> {
    let topic = keccak256(signature).to_string();
    let logs = read_json_lines(&repository(BLOCKS)).into_iter().flat_map(|line| logs_of(&line));
    let row = |log: Value| {
        let number = |key| text(&log[key]).parse::<U256>().expect("a number").to_string();
        let address = |at: usize| format!("0x{}", &text(&log["topics"][at])[26..]);
        let (block, index, hash) =
            (number("blockNumber"), number("logIndex"), text(&log["transactionHash"]).into());
        [block, index, hash, TOKEN.into(), address(1), address(2), number("data")]
    };
    logs.filter(|log| log["address"] == TOKEN && log["topics"][0] == topic).map(row).collect()
}

fn transfers() -> Vec<[String; 7]> {
    rows_of("Transfer(address,address,uint256)")
}

fn csv(rows: &[[String; 7]]) -> String {
    let lines = rows.iter().map(|row| row.join(",") + "\n");
    HEADINGS.join(",") + "\n" + &String::from_iter(lines)
}

fn verify(event: &str, words: &str, table: impl AsRef<[u8]>) -> Run {
    let scratch = Scratch::new();
    let mut command = filterlab();
    command.args(["verify", "--event", event]).args(words.split_whitespace());
    Run::of(command.arg(scratch.write("table", table)))
}

fn check(flags: &str, table: impl AsRef<[u8]>) -> Run {
    verify(TRANSFER, &format!("{BLOCKS} --address {TOKEN} --format json {flags}"), table)
}

fn findings(result: &Value, kind: &str) -> Vec<Value> {
    let all = list(&result["blocks"]).iter().flat_map(|block| list(&block["findings"]));
    all.filter(|finding| finding["kind"] == kind).cloned().collect()
}

/// These keys of every wrong cell.
fn wrong(run: Run, keys: &[&str]) -> Value {
    let found = findings(&run.exits(1).json(), "wrong_values");
    let cells = found.iter().flat_map(|finding| list(&finding["examples"]));
    cells.map(|cell| Value::from_iter(keys.iter().map(|key| cell[key].clone()))).collect()
}

fn uncompared(result: &Value) -> Vec<&str> {
    let columns = list(&result["export"]["columns"]).iter();
    columns.filter(|one| one["compared"] == false).map(|one| text(&one["heading"])).collect()
}

#[test]
fn each_wrong_cell_is_named_with_its_line() {
    let altered = read_text(&repository("tests/ethereum/inputs/decoded/altered.csv"));
    assert_eq!(
        wrong(check("--column address=token", altered), &["line", "column", "expected", "cause"]),
        json!([
            [4, "to", format!("0x{:040}", 2), "unknown"],
            [5, "value", "2000000000000000000007", "unknown"]
        ])
    );
    let result = check("--strict", csv(&transfers())).exits(0).json();
    assert_eq!((&result["export"]["right"], uncompared(&result)), (&json!(42), vec![]));
}

#[test]
fn no_change_to_one_row_passes() {
    let (rows, approval) = (transfers(), rows_of("Approval(address,address,uint256)").remove(0));
    let mut tables = Vec::new();
    for at in 0..HEADINGS.len() {
        let right = &rows[3][at];
        let other = if right.len() > 40 { format!("0x77{}", &right[4..]) } else { "77".into() };
        for cell in [other, String::new()] {
            tables.push(rows.clone());
            tables.last_mut().unwrap()[3][at] = cell;
        }
    }
    let mut swapped = rows.clone();
    (swapped[2][1], swapped[3][1]) = (rows[3][1].clone(), rows[2][1].clone());
    let beyond = [["99".into()].as_slice(), &rows[0][1..]].concat().try_into().unwrap();
    tables.extend([swapped, rows[1..].into(), rows[..41].into()]);
    tables.extend([approval, beyond, rows[7].clone()].map(|extra| [&rows[..], &[extra]].concat()));
    for table in tables {
        let run = check("", csv(&table));
        assert!(matches!(run.code, Some(1 | 2)), "{}", csv(&table));
    }
}

#[test]
fn rounding_and_scaling_are_named() {
    let mut rows = transfers();
    for (at, cell) in [(2, "1E+21"), (3, "2000.000000000000000007"), (4, "3000.0")] {
        rows[at][6] = cell.into();
    }
    assert_eq!(
        wrong(check("", csv(&rows)), &["cause", "decimals"]),
        json!([["rounded", null], ["scaled", 18], ["scaled_and_rounded", 18]])
    );
    let prose = verify(TRANSFER, &format!("{BLOCKS} --address {TOKEN}"), csv(&rows)).prose();
    assert!(prose.starts_with("Failed: the receipts contradict 3 of 42 decoded rows."));
    assert!(prose.contains("a spreadsheet") && prose.contains("scaled by 18 decimals"));
}

#[test]
fn a_column_under_another_name_is_not_proved_until_it_is_mapped() {
    let mut rows = transfers();
    rows[0][6] = "8".into();
    let table = csv(&rows).replacen("value", "amount", 1);
    let result = check("", &table).exits(0).json();
    assert_eq!(uncompared(&result), ["amount"]);
    assert_eq!(result["export"]["arguments_without_column"], json!(["value"]));
    check("--strict", &table).exits(1);
    assert_eq!(wrong(check("--column value=amount", &table), &["line"]), json!([[2]]));
    check("--column valeu=amount", &table).refuses(&["`valeu`", "from, to, value"]);
    check("--column value=amuont", &table).refuses(&["`amuont`"]);

    let words = format!("{BLOCKS} --address {TOKEN}");
    let prose = verify("Transfer(address,address,uint256)", &words, csv(&rows)).exits(0).prose();
    assert!(
        prose.contains("does not prove: - that the values in `from`, `to` and `value` are"),
        "{prose}"
    );
}

#[test]
fn what_cannot_be_compared_is_no_pass() {
    let (table, words) = (csv(&transfers()), format!("{BLOCKS} --address {TOKEN} --format json"));
    let result = verify(&TRANSFER.replace("indexed ", ""), &words, &table).exits(2).json();
    assert_eq!(findings(&result, "undecoded_rows")[0]["indexed_arguments"], 2);
    assert_eq!(uncompared(&result), ["from", "to", "value"]);

    let scratch = Scratch::new();
    let recorded = read_json_lines(&repository(BLOCKS));
    let headers = scratch.write("headers", lines(recorded.iter().map(|line| &line["block"])));
    let words = format!("{} --blocks 4 --format json", headers.display());
    let result = verify(TRANSFER, &words, &table).exits(2).json();
    assert_eq!(
        (&result["incomplete"][0]["kind"], uncompared(&result).len()),
        (&json!("missing_logs"), 7)
    );
    check("", table.replacen("log_index", "n", 1)).refuses(&["--column log_index="]);
}

#[test]
fn json_and_parquet_are_compared_too() {
    let object = |row: &[String; 7]| {
        let [block, index, _, _, from, to, value] = row;
        let place = format!(r#""blockNumber":{block},"logIndex":{index},"address":"{TOKEN}""#);
        format!(r#"{{{place},"args":{{"_from":"{from}","to":"{to}","value":{value}}}}}"#)
    };
    let list = format!("[\n{}\n]", Vec::from_iter(transfers().iter().map(object)).join(",\n"));
    check("--strict", &list).exits(0);
    let words = format!("{BLOCKS} --address {TOKEN} --format json");
    let undeclared = verify("Transfer(address,address,uint256)", &words, &list).exits(0).json();
    assert_eq!(uncompared(&undeclared), ["args._from", "args.to", "args.value"]);
    let list = list.replacen(r#","value":7"#, "", 1).replacen("2000000000000000000007", "2e21", 1);
    assert_eq!(wrong(check("", list), &["line", "cause"]), json!([[2, "empty"], [5, "rounded"]]));

    let table = std::fs::read(repository("tests/ethereum/inputs/decoded/altered.parquet")).unwrap();
    assert_eq!(uncompared(&check("", &table).json()), ["approximate", "scaled", "seen"]);
    assert_eq!(
        wrong(check("", &table), &["row", "column"]),
        json!([[3, "args.to"], [4, "args.value"]])
    );
    assert_eq!(
        wrong(check("--column value=approximate", &table), &["cause"])[1],
        json!(["rounded"])
    );
    assert_eq!(wrong(check("--column value=scaled", &table), &["decimals"])[0], json!([6]));
}

#[test]
fn an_abi_file_declares_the_events_of_one_table() {
    let scratch = Scratch::new();
    let event = |name: &str, [first, second]: [&str; 2]| {
        let input = |name, kind, indexed| json!({"name": name, "type": kind, "indexed": indexed});
        let inputs = [
            input(first, "address", true),
            input(second, "address", true),
            input("value", "uint256", false),
        ];
        json!({"type": "event", "name": name, "inputs": inputs, "anonymous": false})
    };
    let abi = json!({"abi": [event("Transfer", ["from", "to"]), event("Approval", ["owner", "spender"])]});
    let abi = scratch.write("Token.json", abi.to_string()).display().to_string();
    let table = csv(&[transfers(), rows_of("Approval(address,address,uint256)")].concat());
    let both = |flags: &str| {
        let words =
            format!("{BLOCKS} --address {TOKEN} --format json --event {abi}:Approval {flags}");
        verify(&format!("{abi}:Transfer"), &words, &table)
    };
    assert_eq!(
        both("--column owner=from --column spender=to").exits(0).json()["export"]["right"],
        56
    );
    assert_eq!(
        findings(&both("").exits(2).json(), "undecoded_rows")[0]["reason"],
        "no_such_argument"
    );
    verify(&abi, BLOCKS, &table).refuses(&["Token.json", "Transfer, Approval"]);
    verify("absent.json:Transfer", BLOCKS, &table).refuses(&["absent.json", "no such file"]);
}

#[test]
fn arguments_of_every_kind_are_decoded() {
    let word = |number: u64| format!("{number:064x}");
    // The list and the string are those of the example in Solidity's specification of the ABI.
    let words = [0x60, 0xc0, 1, 2, 0x456, 0x789, 13].map(word).concat();
    let data = format!("0x{words}{:0<64}", hex::encode("Hello, world!"));
    let topic = keccak256("Noted(int24,string,uint32[],string,bool)");
    let topics = json!([topic, format!("0x{:f>64}", "b"), keccak256("key")]);
    let log = json!({"address": TOKEN, "topics": topics, "data": data, "logIndex": 0});
    let scratch = Scratch::new();
    let receipt = json!({"blockNumber": 1, "transactionIndex": 0, "logs": [log]});
    let words =
        format!("{} --format json", scratch.write("receipt", receipt.to_string()).display());
    let event =
        "Noted(int24 indexed tick, string indexed data, uint32[] sizes, string note, bool done)";
    let table = |row: &str| format!("block,log_index,tick,data,sizes,note,done\n1,0,{row}\n");
    let parquet = std::fs::read(repository("tests/ethereum/inputs/decoded/kinds.parquet")).unwrap();
    for right in [table("-5,key,[1110 1929],\"Hello, world!\",true").into_bytes(), parquet] {
        assert_eq!(verify(event, &words, right).json()["export"]["right"], 1);
    }
    assert_eq!(
        wrong(verify(event, &words, table("5,kez,[1110],Hello,false")), &["expected"]),
        json!([["-5"], [keccak256("key")], ["[1110, 1929]"], ["Hello, world!"], ["true"]])
    );
}

#[test]
fn a_row_without_an_address_is_held_to_the_filters_contracts() {
    let logs = read_json_lines(&repository(BLOCKS)).into_iter().flat_map(|line| logs_of(&line));
    let topic = keccak256("Transfer(address,address,uint256)").to_string();
    let row = |log: &Value| format!("{},{},{}\n", log["blockNumber"], log["logIndex"], log["data"]);
    let (ours, others): (Vec<_>, Vec<_>) =
        logs.filter(|log| log["topics"][0] == topic).partition(|log| log["address"] == TOKEN);
    let table = format!("block,log_index,value\n{}", String::from_iter(ours.iter().map(row)));
    check("", &table).exits(0);
    let result = check("", table + &row(&others[0])).exits(1).json();
    assert_eq!(findings(&result, "rows_without_log")[0]["examples"][0]["line"], 44);
}

#[test]
fn no_table_hides_behind_a_recording_or_in_a_folder() {
    let row = json!({"blockNumber": 4, "logIndex": 0, "address": TOKEN, "value": 8});
    let joined = lines(read_json_lines(&repository(BLOCKS))[..5].iter().chain([&row]));
    let words = format!("--address {TOKEN} --format json");
    assert_eq!(wrong(verify(TRANSFER, &words, joined), &["line", "expected"]), json!([[6, "7"]]));

    let (scratch, table) = (Scratch::new(), csv(&transfers()));
    scratch.write("first.csv", &table);
    scratch.write("more.csv", table.replacen("log_index", "n", 1));
    let result = check(&scratch.path("").display().to_string(), &table).exits(2).json();
    assert_eq!(result["incomplete"][0]["kind"], "unread_file");
}
