//! Which elements of one transaction a filter holds.

use bitcoin::consensus::serialize;
use bitcoin::hex::DisplayHex;
use bitcoin::script::Instruction;
use bitcoin::{Script, Transaction, Txid};
use filterlab_bip37::Filter;
use serde::Serialize;

/// The result of `bip37 test`: whether a filter matches one transaction, and through which
/// elements.
#[derive(Debug, Serialize)]
pub struct TestedTransaction {
    pub txid: Txid,
    /// Whether a node would send it.
    pub matched: bool,
    /// Whether the filter would match any transaction at all.
    pub matches_everything: bool,
    /// In the order in which a node tests them, against the filter as it was loaded.
    pub elements: Vec<Element>,
    /// Whether the node sets bits for the outpoints of matching outputs.
    pub updated: bool,
    /// The filter as the node holds it afterwards, as a `filterload` payload in hex.
    pub filterload_after: String,
}

/// A piece of the transaction, and whether the filter holds it.
#[derive(Debug, Serialize)]
pub struct Element {
    pub part: Part,
    /// The position of its output or input. `None` for the txid.
    pub index: Option<u64>,
    /// The bytes that are hashed, in hex. So a txid is in the reverse of its displayed order.
    pub data: String,
    pub in_filter: bool,
}

/// Where in a transaction an element comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Txid,
    /// Data that an output's script pushes, such as a key or its hash.
    OutputPush,
    /// The txid and output number of the coin that an input spends.
    Outpoint,
    /// Data that an input's scriptSig pushes.
    ScriptSigPush,
    /// No node tests this or the next, so they are listed only if the filter holds them.
    WitnessItem,
    WholeOutputScript,
}

impl Part {
    pub fn is_tested(self) -> bool {
        !matches!(self, Self::WitnessItem | Self::WholeOutputScript)
    }
}

/// Tests each element of a transaction against a filter, and the whole as a node would.
pub fn test(filter: &Filter, transaction: &Transaction) -> TestedTransaction {
    let (txid, mut elements) = (transaction.compute_txid(), Vec::new());
    let mut add = |part: Part, index, data: &[u8]| {
        let in_filter = filter.contains(data);
        if !data.is_empty() && (part.is_tested() || in_filter && !filter.matches_everything()) {
            elements.push(Element { part, index, data: data.to_lower_hex_string(), in_filter });
        }
    };
    add(Part::Txid, None, &serialize(&txid));
    for (index, output) in (0..).zip(&transaction.output) {
        pushes(&output.script_pubkey).for_each(|data| add(Part::OutputPush, Some(index), data));
        add(Part::WholeOutputScript, Some(index), output.script_pubkey.as_bytes());
    }
    for (index, input) in (0..).zip(&transaction.input) {
        add(Part::Outpoint, Some(index), &serialize(&input.previous_output));
        pushes(&input.script_sig).for_each(|data| add(Part::ScriptSigPush, Some(index), data));
        input.witness.iter().for_each(|data| add(Part::WitnessItem, Some(index), data));
    }
    let mut after = filter.clone();
    TestedTransaction {
        txid,
        matched: after.match_transaction(transaction),
        matches_everything: filter.matches_everything(),
        elements,
        updated: after.to_filterload() != filter.to_filterload(),
        filterload_after: after.to_filterload().to_lower_hex_string(),
    }
}

fn pushes(script: &Script) -> impl Iterator<Item = &[u8]> {
    script.instructions().map_while(Result::ok).filter_map(|instruction| match instruction {
        Instruction::PushBytes(data) => Some(data.as_bytes()),
        Instruction::Op(_) => None,
    })
}
