//! Copies of one block must agree on the scripts that it spends, which its hash does not cover.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use bitcoin::BlockHash;

use super::reader::Unparsed;
use filterlab_chain::bitcoin::Block;
use filterlab_chain::{Cause, ReadError};

/// What one copy says that its block spends.
pub(super) struct Claim {
    block: BlockHash,
    digest: u64,
    /// Made while the copy's place is still at hand.
    if_contradicted: ReadError,
}

impl Claim {
    /// `None` unless the copy came with every spent script.
    pub(super) fn of(block: &Block, piece: &Unparsed) -> Option<Box<Self>> {
        let scripts = block.prevouts.scripts();
        (!scripts.is_empty() && block.prevouts.unknown() == 0).then(|| {
            let fault = format!(
                "the spent scripts of {} differ from those of an earlier copy, so one is damaged",
                block.name()
            );
            Box::new(Self {
                block: block.hash,
                digest: BuildHasherDefault::<DefaultHasher>::new().hash_one(scripts),
                if_contradicted: piece.error(Cause::Malformed(fault)),
            })
        })
    }
}

/// For each block so far, a digest of the scripts that its first copy said it spends.
#[derive(Default)]
pub(super) struct Claims(HashMap<BlockHash, u64>);

impl Claims {
    pub(super) fn add(&mut self, claim: Option<Box<Claim>>) -> Result<(), ReadError> {
        match claim {
            Some(claim) if *self.0.entry(claim.block).or_insert(claim.digest) != claim.digest => {
                Err(claim.if_contradicted)
            }
            _ => Ok(()),
        }
    }
}
