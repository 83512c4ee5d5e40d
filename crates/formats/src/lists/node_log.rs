//! The blocks that a Bitcoin node's `debug.log` says it was asked for.
//!
//! With `-debug=net`, Bitcoin Core and its forks write two lines for each request. The first counts the items,
//! and the second names only the first of them:
//!
//! ```text
//! 2026-09-21T10:00:03Z [net] received getdata (1 invsz) peer=0
//! 2026-09-21T10:00:03Z [net] received getdata for: witness-block 63000e17... peer=0
//! ```

use std::collections::BTreeSet;

use filterlab_chain::{Cause, FetchedBlock, Gap, GapKind, Observer, Place, ReadError};

use super::{MOST, blocks, lines};
use crate::Source;

const REQUEST: &str = "received getdata ";
/// What any such log holds, whatever its level. Its "Requesting block" is the node's own fetch, and not a client's.
const MARKS: [&str; 4] =
    [REQUEST, "Bitcoin Core version v", "Bitcoin Knots version v", "UpdateTip: new best="];

/// The requests for whole blocks so far.
#[derive(Default)]
struct Requests {
    blocks: Vec<FetchedBlock>,
    /// The node's number for each connection that made one.
    connections: BTreeSet<u64>,
    /// Items that followed a block in its request, and that the log does not name.
    unnamed: u64,
    /// The items of the request that the last line announced.
    announced: u64,
}

/// `None` if the file is not a node's log.
pub(super) fn fetches(
    source: &Source,
    observer: &dyn Observer,
) -> Result<Option<Vec<FetchedBlock>>, ReadError> {
    let (mut requests, mut is_node_log) = (Requests::default(), false);
    for line in lines(source)? {
        let (number, line) = line?;
        if line.starts_with('#') {
            continue;
        }
        is_node_log = is_node_log || MARKS.iter().any(|mark| line.contains(mark));
        if let Some((_, request)) = line.split_once(REQUEST) {
            requests.add(request).map_err(|cause| source.error(Place::Line(number), cause))?;
        }
    }
    if is_node_log && requests.blocks.is_empty() {
        let fault = "this is a node's log, but it tells of no request for a block; \
                     start the node with -debug=net before the client connects";
        return Err(source.error(Place::WholeFile, Cause::Malformed(fault.into())));
    }
    requests.gaps(source.name()).for_each(|gap| observer.gap(gap.in_file(source.name())));
    Ok(is_node_log.then_some(requests.blocks))
}

impl Requests {
    /// `request` is the rest of a line after [`REQUEST`].
    fn add(&mut self, request: &str) -> Result<(), Cause> {
        let damaged = || Cause::Malformed("this line tells of a request, but is damaged".into());
        match Vec::from_iter(request.split_whitespace())[..] {
            [count, "invsz)", ..] => {
                self.announced = count.trim_start_matches('(').parse().map_err(|_| damaged())?;
            }
            ["for:", "block" | "witness-block", hash, peer, ..] => {
                let block = blocks::parse(hash).filter(|one| matches!(one, FetchedBlock::Hash(_)));
                let peer = peer.strip_prefix("peer=").and_then(|number| number.parse().ok());
                self.blocks.push(block.ok_or_else(damaged)?);
                self.connections.insert(peer.ok_or_else(damaged)?);
                let others = std::mem::take(&mut self.announced).saturating_sub(1);
                self.unnamed = self.unnamed.saturating_add(others);
            }
            // A transaction, or a block in a form that no BIP158 client asks for.
            ["for:", _, _, _, ..] => self.announced = 0,
            _ => return Err(damaged()),
        }
        match self.blocks.len() {
            0..=MOST => Ok(()),
            _ => Err(Cause::OverLimit { limit: MOST, of: "entries in a list" }),
        }
    }

    fn gaps(&self, file: &str) -> impl Iterator<Item = Gap> {
        let unnamed = (self.unnamed > 0).then(|| {
            let what = format!(
                "{file} names only the first block of each request, and leaves out {} more. The \
                 attacker took those for blocks that the client passed over.",
                self.unnamed
            );
            let remedy =
                "List the blocks from the client's own log, or from the node's -capturemessages.";
            Gap::new(GapKind::UnreadRecords, what, remedy)
        });
        let mixed = (self.connections.len() > 1).then(|| {
            let what = format!(
                "{file} has requests from {} connections, which were all taken for one client's.",
                self.connections.len()
            );
            let remedy = "Keep only the lines with your client's peer=N, or add --allow-incomplete \
                          if every connection was its own.";
            Gap::new(GapKind::InDoubt, what, remedy)
        });
        unnamed.into_iter().chain(mixed)
    }
}
