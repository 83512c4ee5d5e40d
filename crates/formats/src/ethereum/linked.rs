//! Checks the parent links of Ethereum blocks on their way to a visitor.

use std::sync::{Mutex, MutexGuard, PoisonError};

use filterlab_chain::ethereum::Block;
use filterlab_chain::{BlockRange, Delivery, Gap, Links, Visitor};

/// Stands before a visitor. It is given the neighbours of the range too, and passes on only the
/// blocks inside it.
pub(crate) struct LinkChecker<'a> {
    visitor: &'a dyn Visitor<Block>,
    range: Option<BlockRange>,
    /// Never contended, as deliveries come one at a time.
    links: Mutex<Links>,
}

impl<'a> LinkChecker<'a> {
    pub(crate) fn new(visitor: &'a dyn Visitor<Block>, range: Option<BlockRange>) -> Self {
        Self { visitor, range, links: Mutex::new(Links::within(range)) }
    }

    /// The gap that names every break so far, if there is one.
    pub(crate) fn gap(&self) -> Option<Gap> {
        self.links().gap()
    }

    fn links(&self) -> MutexGuard<'_, Links> {
        self.links.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Visitor<Block> for LinkChecker<'_> {
    fn visit(&self, block: &Block) -> Delivery<'_> {
        let link = block.link();
        let is_wanted = !BlockRange::excludes(self.range, link.number);
        let delivery = is_wanted.then(|| self.visitor.visit(block));
        Box::new(move || {
            self.links().add(link.number, link.hash, link.parent);
            delivery.map_or(Ok(()), |deliver| deliver())
        })
    }

    fn restart(&self) {
        *self.links() = Links::within(self.range);
        self.visitor.restart();
    }
}
