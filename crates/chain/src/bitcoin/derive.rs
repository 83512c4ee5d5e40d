//! Infers a spent script from the spend, for the types whose spends reveal it.
//!
//! P2PK, bare multisig, anchors and taproot key-path spends reveal nothing. The rest is an
//! inference, so each rule asks for more than it needs and otherwise gives up.

use std::sync::LazyLock;

use bitcoin::hashes::Hash;
use bitcoin::opcodes::all::{
    OP_CHECKMULTISIG, OP_CHECKMULTISIGVERIFY, OP_CHECKSIG, OP_CHECKSIGVERIFY,
};
use bitcoin::script::Instruction;
use bitcoin::secp256k1::{Scalar, Secp256k1, VerifyOnly};
use bitcoin::taproot::{ControlBlock, TAPROOT_ANNEX_PREFIX};
use bitcoin::{PubkeyHash, Script, ScriptBuf, TapNodeHash, TapTweakHash, TxIn, WPubkeyHash, key};

use super::{Block, PrevoutSource};
use crate::Cause;

static CURVE: LazyLock<Secp256k1<VerifyOnly>> = LazyLock::new(Secp256k1::verification_only);

/// Opcodes from here up fail a version 0 script, so a last element that opens with one is a
/// taproot control block.
const FIRST_INVALID_OPCODE: u8 = 0xba;

/// Supplies each unknown script that its spend reveals.
pub fn supply_from_spends(block: &mut Block) -> Result<(), Cause> {
    if block.prevouts.unknown() == 0 {
        return Ok(());
    }
    // The merkle root does not cover witnesses, and a damaged one would give a wrong script.
    if !block.block.check_witness_commitment() {
        let fault = format!("{} is damaged: its witnesses do not match its coinbase", block.name());
        return Err(Cause::Malformed(fault));
    }
    for (at, input) in block.block.txdata.iter().skip(1).flat_map(|tx| &tx.input).enumerate() {
        if block.prevouts.scripts()[at].is_none()
            && let Some(script) = spent_script(input)
        {
            block.prevouts.supply(at, script, PrevoutSource::Derived);
        }
    }
    Ok(())
}

/// Whether a derivation can give this script. A spend of any other may pass for one of these, as
/// P2PKH followed by `OP_NOP` is spent exactly like P2PKH.
pub fn is_derivable(script: &Script) -> bool {
    script.is_p2pkh()
        || script.is_p2sh()
        || script.is_p2wpkh()
        || script.is_p2wsh()
        || script.is_p2tr()
}

/// What a wallet's scripts allow an unresolved spend to be.
#[derive(Clone, Copy)]
pub struct Spendable {
    has_taproot: bool,
    all_derivable: bool,
}

impl Spendable {
    pub fn of<'a>(scripts: impl Iterator<Item = &'a Script> + Clone) -> Self {
        let has_taproot = scripts.clone().any(Script::is_p2tr);
        Self { has_taproot, all_derivable: scripts.into_iter().all(is_derivable) }
    }

    /// Whether a spend of any of the scripts would be derived as that script, if at all.
    pub fn all_derivable(self) -> bool {
        self.all_derivable
    }

    /// Whether a block may spend one of the scripts without showing it.
    pub fn may_be_hidden_in(self, block: &Block) -> bool {
        let counts = block.prevouts.counts();
        if !self.all_derivable || counts.unknown == 0 {
            return !self.all_derivable && counts.unknown + counts.derived > 0;
        }
        let inputs = block.block.txdata.iter().skip(1).flat_map(|tx| &tx.input);
        let mut unknown = inputs.zip(block.prevouts.scripts()).filter(|(_, known)| known.is_none());
        unknown.any(
            |(input, _)| {
                if is_key_path(input) { self.has_taproot } else { !has_only_signatures(input) }
            },
        )
    }
}

/// A taproot spend by its key: a Schnorr signature, and perhaps an annex.
fn is_key_path(input: &TxIn) -> bool {
    let witness: Vec<_> = input.witness.iter().collect();
    let ([signature] | [signature, [TAPROOT_ANNEX_PREFIX, ..]]) = witness[..] else { return false };
    input.script_sig.is_empty() && matches!(signature.len(), 64 | 65)
}

/// A spend of a bare key or a bare multisig, whose first item is a dummy.
fn has_only_signatures(input: &TxIn) -> bool {
    let steps: Vec<_> = input.script_sig.instructions().map_while(Result::ok).collect();
    let signs = |step| pushed(step).is_some_and(is_signature);
    steps.last().is_some_and(signs) && steps.iter().skip(1).all(signs) && input.witness.is_empty()
}

fn spent_script(input: &TxIn) -> Option<ScriptBuf> {
    if input.script_sig.is_empty() {
        return from_witness(&input.witness.iter().collect::<Vec<_>>());
    }
    let instructions: Vec<_> = input.script_sig.instructions().collect::<Result<_, _>>().ok()?;
    let (last, earlier) = instructions.split_last()?;
    let last = pushed(last)?;
    match earlier {
        [signature] if pushed(signature).is_some_and(is_signature) && is_key(last) => {
            Some(ScriptBuf::new_p2pkh(&PubkeyHash::hash(last)))
        }
        _ if input.script_sig.is_push_only() && is_redeem_script(Script::from_bytes(last)) => {
            Some(Script::from_bytes(last).to_p2sh())
        }
        _ => None,
    }
}

fn from_witness(witness: &[&[u8]]) -> Option<ScriptBuf> {
    match *witness {
        [] => None,
        [.., script, control, [TAPROOT_ANNEX_PREFIX, ..]] => from_script_path(script, control),
        [.., script, control @ [FIRST_INVALID_OPCODE..=u8::MAX, ..]] => {
            from_script_path(script, control)
        }
        // A key-path spend: a Schnorr signature, and perhaps an annex.
        [_, [TAPROOT_ANNEX_PREFIX, ..]] => None,
        [signature] if matches!(signature.len(), 64 | 65) => None,
        [signature, key] if is_signature(signature) && is_key(key) => {
            Some(ScriptBuf::new_p2wpkh(&WPubkeyHash::hash(key)))
        }
        [.., script] => Some(Script::from_bytes(script).to_p2wsh()),
    }
}

/// Recomputes the output key as BIP341's script validation does.
fn from_script_path(script: &[u8], control: &[u8]) -> Option<ScriptBuf> {
    let control = ControlBlock::decode(control).ok()?;
    let leaf = TapNodeHash::from_script(Script::from_bytes(script), control.leaf_version);
    let root = control.merkle_branch.iter().copied().fold(leaf, TapNodeHash::from_node_hashes);
    let tweak = TapTweakHash::from_key_and_tweak(control.internal_key, Some(root));
    let tweak = Scalar::from_be_bytes(tweak.to_byte_array()).ok()?;
    let (output, parity) = control.internal_key.add_tweak(&CURVE, &tweak).ok()?;
    let output = key::TweakedPublicKey::dangerous_assume_tweaked(output);
    (parity == control.output_key_parity).then(|| ScriptBuf::new_p2tr_tweaked(output))
}

fn pushed<'a>(instruction: &'a Instruction) -> Option<&'a [u8]> {
    instruction.push_bytes().map(|bytes| bytes.as_bytes())
}

/// Early signatures are not strict DER, so only the outline is tested.
fn is_signature(bytes: &[u8]) -> bool {
    matches!(bytes, [0x30, _, 0x02, ..])
}

fn is_key(bytes: &[u8]) -> bool {
    matches!((bytes.first(), bytes.len()), (Some(2 | 3), 33) | (Some(4 | 6 | 7), 65))
}

/// A script that checks a signature or wraps a witness program. Anything else could as well be
/// the answer to a bare hash puzzle.
fn is_redeem_script(script: &Script) -> bool {
    let checks = [OP_CHECKSIG, OP_CHECKSIGVERIFY, OP_CHECKMULTISIG, OP_CHECKMULTISIGVERIFY];
    let checks_signature = || {
        let mut opcodes = script.instructions().flatten().filter_map(|step| step.opcode());
        script.instructions().all(|step| step.is_ok()) && opcodes.any(|op| checks.contains(&op))
    };
    let is_data = is_signature(script.as_bytes()) || is_key(script.as_bytes());
    script.is_witness_program() || !is_data && checks_signature()
}
