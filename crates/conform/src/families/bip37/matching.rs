//! What a node sends of a block to the owner of a filter.

use bitcoin::consensus::encode::{serialize, serialize_hex};
use bitcoin::hashes::Hash;
use bitcoin::merkle_tree::PartialMerkleTree;
use bitcoin::{MerkleBlock, OutPoint, Script, Transaction};
use filterlab_bip37::{Filter as Loaded, Update};
use filterlab_mistakes::bip37::Mistake::{self, *};
use filterlab_mistakes::bip37::{FirstMatch, Flags};
use serde_json::{Value, json};

use super::filter::Filter;
use crate::case::{Case, Cases, Kind, cases, each_in_hex, shorter};
use crate::compare::compare;
use crate::families::samples::simpler_blocks;
use crate::mistake::Planted;

/// A case: say which transactions of the block match the filter, and write the `merkleblock`.
#[derive(Clone)]
pub struct Block {
    pub filter: Filter,
    pub block: bitcoin::Block,
}

fn holds_push(filter: &Loaded, script: &Script, planted: Option<Mistake>) -> bool {
    let is_skipped =
        planted == Some(MalformedScriptSkipped) && script.instructions().any(|step| step.is_err());
    let mut pushes = script.instructions().map_while(Result::ok);
    !is_skipped
        && pushes.any(|step| {
            step.push_bytes()
                .is_some_and(|data| !data.is_empty() && filter.contains(data.as_bytes()))
        })
}

/// Whether a node with this mistake would send the transaction. It updates the filter as it goes.
fn sends(
    filter: &mut Loaded,
    flags: u8,
    transaction: &Transaction,
    planted: Option<Mistake>,
) -> bool {
    let txid = transaction.compute_txid();
    let mut tested = txid.to_byte_array();
    if planted == Some(TxidInDisplayOrder) {
        tested.reverse();
    }
    // BIP37 numbers its modes so. Bitcoin Core reads only the low two bits of the flags.
    let stated = match if planted == Some(FlagsNotMasked) { flags } else { flags & 3 } {
        1 => Update::All,
        2 => Update::P2pubkeyOnly,
        _ => Update::None,
    };
    let update = match (planted, stated) {
        (Some(OutpointsNotAdded), _) => Update::None,
        (Some(OutpointsAlwaysAdded(Flags::Any)), _)
        | (Some(OutpointsAlwaysAdded(_)), Update::P2pubkeyOnly) => Update::All,
        _ => stated,
    };
    let is_named = filter.contains(&tested);
    let mut found = is_named && planted != Some(FirstMatchEnds(FirstMatch::OfOutput));
    for (vout, script) in (0..).zip(transaction.output.iter().map(|output| &output.script_pubkey)) {
        if !(found && matches!(planted, Some(FirstMatchEnds(_))))
            && holds_push(filter, script, planted)
        {
            found = true;
            let has_bare_key = script.is_p2pk() || script.is_multisig();
            if update == Update::All || update == Update::P2pubkeyOnly && has_bare_key {
                filter.insert(&serialize(&OutPoint { txid, vout }));
            }
        }
    }
    found |= is_named;
    found |= transaction.input.iter().any(|input| {
        filter.contains(&serialize(&input.previous_output))
            || holds_push(filter, &input.script_sig, planted)
            || planted == Some(WitnessTested)
                && input.witness.iter().any(|item| filter.contains(item))
    });
    found && !(filter.as_bytes().is_empty() && planted == Some(NoBytesMatchNothing))
}

impl Case for Block {
    fn kind(&self) -> &'static Kind {
        &Kind { name: "block", steps: &["matched_indices", "merkleblock", "filterload_after"] }
    }

    fn given(&self) -> Value {
        json!({
            "inserted": each_in_hex(&self.filter.elements),
            "filterload": hex::encode(self.filter.filterload(None)),
            "block": serialize_hex(&self.block),
        })
    }

    fn answer(&self, planted: Planted) -> Value {
        let filterload = self.filter.filterload(None);
        let mut filter = Loaded::from_filterload(&filterload).expect("a filter within the limits");
        let (transactions, flags) = (&self.block.txdata, self.filter.flags);
        let sent = Vec::from_iter(transactions.iter().map(|transaction| match planted {
            Planted::Nothing => filter.match_transaction(transaction),
            _ => sends(&mut filter, flags, transaction, planted.in_bip37()),
        }));
        let txids = Vec::from_iter(transactions.iter().map(Transaction::compute_txid));
        let txn = PartialMerkleTree::from_txids(&txids, &sent);
        json!({
            "matched_indices": Value::from_iter((0..sent.len()).filter(|&at| sent[at])),
            "merkleblock": serialize_hex(&MerkleBlock { header: self.block.header, txn }),
            "filterload_after": hex::encode(filter.to_filterload()),
        })
    }

    fn smaller(&self) -> Cases<'_> {
        let filters =
            shorter(&self.filter.elements).map(|elements| Filter { elements, ..self.filter });
        let blocks = simpler_blocks(&self.block).map(|block| Self { block, ..self.clone() });
        cases(blocks.chain(filters.map(|filter| Self { filter, ..self.clone() })))
    }

    fn habit(&self, reply: &Value) -> Option<&'static str> {
        if self.filter.flags > 2 {
            return Some(
                "Bitcoin Core looks at the low two bits of the flags. BIP37 defines 0, 1 and 2",
            );
        }
        let answer = self.answer(Planted::Nothing);
        if self.answer(Planted::Bip37(MalformedScriptSkipped)) != answer {
            return Some(
                "Bitcoin Core tests the pushes before a malformed opcode. BIP37 does not say what \
                 the data elements of such a script are",
            );
        }
        // Here BIP37 has an answer of its own, so a reply that is neither is wrong.
        let is_given = |answer: &Value| compare(self.kind(), answer, reply).difference.is_none();
        let reading = |first| self.answer(Planted::Bip37(FirstMatchEnds(first)));
        let mut readings = FirstMatch::BOTH.into_iter().map(reading);
        readings.any(|other| other != answer && (is_given(&other) || is_given(&answer))).then_some(
            "Bitcoin Core visits every output, so that each can add its outpoint. BIP37 says that \
             matching stops at the first match",
        )
    }
}
