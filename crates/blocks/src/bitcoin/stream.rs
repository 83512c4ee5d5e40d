//! Every Bitcoin block of an input, worked on in parallel and delivered in order.

use std::collections::HashSet;

use bitcoin::{BlockHash, Network};

use super::Block;
use super::copies::{Claim, Claims};
use super::derive::supply_from_spends;
use super::reader::{Parsed, Reader, Unparsed};
use super::survey::Survey;
use crate::{Cause, Input, Observer, Place, ReadError};

/// Runs `work` on each block in parallel and hands the results to `sink`, once for each distinct
/// block: those of a node's block files by height, and then the rest in the input's order.
///
/// Blocks that come with their heights and spent scripts are read once. The first that does not
/// sets off a `Survey`. `work` may run on a block whose result is then dropped.
pub fn each_block<T: Send, E: From<ReadError> + Send>(
    input: &Input,
    work: impl Fn(Block) -> T + Sync,
    mut sink: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let reader = Reader::new(input)?;
    let mut delivery = Delivery::default();
    let mut pass = |survey: Option<&Survey>, first: usize| {
        let prepare = |ordinal, piece| match ordinal < first {
            true => Ok(Outcome::Nothing),
            false => prepare(input, survey, ordinal, &piece, &work),
        };
        let label = "Reading Bitcoin blocks";
        reader
            .pass(label, input.range(), prepare, |outcome| delivery.take(input, outcome, &mut sink))
    };
    let mut ended = pass(None, 0);
    if let Err(Halt::Incomplete { ordinal }) = ended {
        ended = pass(Some(&Survey::take(&reader)?), ordinal);
    }
    match ended {
        Err(Halt::Failed(error)) => Err(error),
        _ => Ok(delivery.finish(input)?),
    }
}

enum Outcome<T> {
    Worked {
        hash: BlockHash,
        network: Option<Network>,
        doubt: Option<ReadError>,
        claim: Option<Box<Claim>>,
        result: T,
    },
    Incomplete {
        ordinal: usize,
    },
    Repeat,
    OutOfRange,
    Nothing,
}

enum Halt<E> {
    Incomplete { ordinal: usize },
    Failed(E),
}

impl<E: From<ReadError>> From<ReadError> for Halt<E> {
    fn from(error: ReadError) -> Self {
        Self::Failed(error.into())
    }
}

fn prepare<T>(
    input: &Input,
    survey: Option<&Survey>,
    ordinal: usize,
    piece: &Unparsed,
    work: impl Fn(Block) -> T,
) -> Result<Outcome<T>, ReadError> {
    let mut block = match piece.parse(input.range())? {
        Parsed::Block(block) => *block,
        Parsed::OutOfRange => return Ok(Outcome::OutOfRange),
        Parsed::Unrelated => return Ok(Outcome::Nothing),
    };
    // A survey has compared the copies already.
    let claim = survey.is_none().then(|| Claim::of(&block, piece)).flatten();
    match survey {
        Some(survey) if !survey.complete(ordinal, &mut block) => return Ok(Outcome::Repeat),
        None if block.height.is_none() || block.prevouts.unknown() > 0 => {
            return Ok(Outcome::Incomplete { ordinal });
        }
        _ => {}
    }
    match (input.range(), block.height) {
        (Some(range), Some(height)) if !range.contains(height) => return Ok(Outcome::OutOfRange),
        (Some(_), None) => {
            let fault = format!("--blocks cannot place {}: its height is unknown", block.name());
            return Err(piece.error(Cause::Unsupported(fault)));
        }
        _ => {}
    }
    supply_from_spends(&mut block).map_err(|cause| piece.error(cause))?;
    let doubt = (!block.has_proof_of_work()).then(|| {
        let doubt = format!("{} fails its proof of work: it is damaged or made up", block.name());
        piece.error(Cause::Malformed(doubt))
    });
    Ok(Outcome::Worked {
        hash: block.hash,
        network: block.network,
        doubt,
        claim,
        result: work(block),
    })
}

#[derive(Default)]
struct Delivery {
    seen: HashSet<BlockHash>,
    claims: Claims,
    network: Option<Network>,
    repeats: usize,
    doubts: usize,
    any_out_of_range: bool,
}

impl Delivery {
    fn take<T, E: From<ReadError>>(
        &mut self,
        input: &Input,
        outcome: Outcome<T>,
        sink: impl FnOnce(T) -> Result<(), E>,
    ) -> Result<(), Halt<E>> {
        match outcome {
            Outcome::Worked { hash, network, doubt, claim, result } if self.seen.insert(hash) => {
                self.claims.add(claim)?;
                self.check_network(input, network)?;
                if let Some(doubt) = &doubt
                    && self.doubts == 0
                {
                    input.observer().note(&doubt.to_string());
                }
                self.doubts += usize::from(doubt.is_some());
                sink(result).map_err(Halt::Failed)?;
            }
            Outcome::Worked { claim, .. } => {
                self.claims.add(claim)?;
                self.repeats += 1;
            }
            Outcome::Repeat => self.repeats += 1,
            Outcome::Incomplete { ordinal } => return Err(Halt::Incomplete { ordinal }),
            Outcome::OutOfRange => self.any_out_of_range = true,
            Outcome::Nothing => {}
        }
        Ok(())
    }

    fn check_network(&mut self, input: &Input, network: Option<Network>) -> Result<(), ReadError> {
        self.network = self.network.or(network);
        let Some((first, other)) = self.network.zip(network).filter(|(a, b)| a != b) else {
            return Ok(());
        };
        let mixed = format!("the input has blocks of two networks, {first} and {other}");
        if input.range().is_some() {
            return Err(range_error(format!("{mixed}, so a height is ambiguous")));
        }
        input.observer().note(&mixed);
        Ok(())
    }

    fn finish(self, input: &Input) -> Result<(), ReadError> {
        note_repeats(self.repeats, input.observer());
        if self.doubts > 1 {
            input
                .observer()
                .note(&format!("blocks that fail their proof of work: {}", self.doubts));
        }
        match input.range() {
            Some(range) if self.seen.is_empty() && self.any_out_of_range => {
                Err(range_error(format!("no Bitcoin block of the input is in {range}")))
            }
            _ => Ok(()),
        }
    }
}

fn range_error(fault: String) -> ReadError {
    ReadError::new("--blocks", Place::WholeFile, Cause::Unsupported(fault))
}

pub(super) fn note_repeats(repeats: usize, observer: &dyn Observer) {
    if repeats > 0 {
        observer.note(&format!("each Bitcoin block counts once; repeats left out: {repeats}"));
    }
}
