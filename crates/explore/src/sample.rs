//! The blocks that the page works on, which are held in memory.

use std::sync::OnceLock;

use filterlab_chain::{
    BlockRange, Blocks, Halt, Needs, Observer, Origin, ReadError, Streamed, Visitor, bitcoin,
    ethereum,
};
use filterlab_experiment::{Experiment, run};
use filterlab_view::report::Mark;
use filterlab_view::words::{self, count, counted};
use rayon::prelude::*;

/// `successors what-if` merges up to 32 consecutive blocks.
const ETHEREUM: Keep<ethereum::Block> =
    Keep { most: 512, longest_run: 32, height: ethereum::Block::number };
const BITCOIN: Keep<bitcoin::Block> =
    Keep { most: 16, longest_run: 4, height: |block| block.height };

/// All the blocks of a short input, and evenly spaced runs of consecutive blocks of a long one.
pub struct Sample {
    pub(crate) ethereum: Kept<ethereum::Block>,
    pub(crate) bitcoin: Kept<bitcoin::Block>,
    pub(crate) origin: Origin,
    /// Each block's point on the saturation curve, which no setting moves, once it is counted.
    pub(crate) saturation: OnceLock<Vec<Mark>>,
    range: Option<BlockRange>,
}

/// The blocks of one chain that stay in memory: evenly spaced runs of the input's.
pub(crate) struct Kept<Block> {
    pub blocks: Vec<Block>,
    /// For each block, the number of its run among all of the input's.
    runs: Vec<u64>,
    /// A run is kept if its number is a multiple of this.
    stride: u64,
    seen: u64,
    /// The run of the last block seen.
    current: Option<Run>,
}

#[derive(Clone, Copy)]
struct Run {
    number: u64,
    length: u64,
    last_height: Option<u64>,
}

impl Sample {
    pub fn read(input: &dyn Blocks) -> Result<Self, ReadError> {
        Ok(Self {
            ethereum: run(input, ETHEREUM)?,
            bitcoin: run(input, BITCOIN)?,
            origin: input.origin(),
            saturation: OnceLock::new(),
            range: input.range(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.ethereum.seen + self.bitcoin.seen == 0
    }

    /// The sentences that say which blocks these are.
    pub fn description(&self) -> String {
        let chains = [self.ethereum.name("Ethereum block"), self.bitcoin.name("Bitcoin block")];
        let blocks = chains
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(if self.ethereum.stride > 1 { ", and " } else { " and " });
        let caveat = match self.ethereum.stride.max(self.bitcoin.stride) {
            1 => "",
            _ => " A command that reads every block will give other figures than this sample does.",
        };
        words::origin(self.origin, &blocks) + caveat
    }

    pub(crate) fn observed_by<'a>(&'a self, observer: &'a dyn Observer) -> Held<'a> {
        let (ethereum, bitcoin) = (&self.ethereum.blocks[..], &self.bitcoin.blocks[..]);
        Held { ethereum, bitcoin, sample: self, observer }
    }
}

impl<Block> Kept<Block> {
    fn name(&self, noun: &str) -> Option<String> {
        let all = counted(self.seen, noun);
        (self.seen > 0).then(|| match self.stride {
            1 => all,
            _ => format!("{} of {all}, in evenly spaced runs", count(self.blocks.len() as u64)),
        })
    }
}

impl<Block> Default for Kept<Block> {
    fn default() -> Self {
        Self { blocks: Vec::new(), runs: Vec::new(), stride: 1, seen: 0, current: None }
    }
}

/// Cuts the input into runs of consecutive blocks. When it holds too many, every other run goes.
struct Keep<Block> {
    most: usize,
    longest_run: u64,
    height: fn(&Block) -> Option<u64>,
}

impl<Block> Keep<Block> {
    fn run_of(&self, block: &Block, before: Option<Run>) -> Run {
        let last_height = (self.height)(block);
        let goes_on = |run: &Run| {
            let next = run.last_height.and_then(|height| height.checked_add(1));
            run.length < self.longest_run && next.is_some() && next == last_height
        };
        match before.filter(goes_on) {
            Some(run) => Run { length: run.length + 1, last_height, ..run },
            None => Run { number: before.map_or(0, |run| run.number + 1), length: 1, last_height },
        }
    }
}

impl<Block: Streamed + Clone + Send + Sync> Experiment for Keep<Block> {
    type Block = Block;
    type Row = Option<Block>;
    type Totals = Kept<Block>;
    type Summary = Kept<Block>;
    type Error = ReadError;

    const NEEDS: Needs = Needs::ChainOrder;

    fn measure(&self, block: &Block) -> Result<Self::Row, ReadError> {
        Ok(Some(block.clone()))
    }

    fn add(&self, kept: &mut Kept<Block>, row: &mut Self::Row) -> Result<(), ReadError> {
        let Some(block) = row.take() else { return Ok(()) };
        let run = self.run_of(&block, kept.current);
        (kept.current, kept.seen) = (Some(run), kept.seen + 1);
        if run.number.is_multiple_of(kept.stride) {
            kept.blocks.push(block);
            kept.runs.push(run.number);
        }
        while kept.blocks.len() > self.most {
            kept.stride *= 2;
            let held = kept.runs.drain(..).zip(kept.blocks.drain(..));
            (kept.runs, kept.blocks) =
                held.filter(|(run, _)| run.is_multiple_of(kept.stride)).unzip();
        }
        Ok(())
    }

    fn finish(self, kept: Kept<Block>) -> Result<Kept<Block>, ReadError> {
        Ok(kept)
    }
}

/// Some of a sample's blocks, as an experiment takes them.
pub(crate) struct Held<'a> {
    pub ethereum: &'a [ethereum::Block],
    pub bitcoin: &'a [bitcoin::Block],
    sample: &'a Sample,
    observer: &'a dyn Observer,
}

impl<'a> Held<'a> {
    pub fn only(self, block: &'a bitcoin::Block) -> Self {
        Self { bitcoin: std::slice::from_ref(block), ..self }
    }

    fn stream<Block: Sync>(&self, blocks: &[Block], to: &dyn Visitor<Block>) -> Result<(), Halt> {
        self.observer.begin("Reading blocks", blocks.len() as u64, filterlab_chain::Unit::Items);
        let visit = |block| {
            self.observer.advance(1);
            to.visit(block)
        };
        let deliveries: Vec<_> = blocks.par_iter().map(visit).collect();
        deliveries.into_iter().try_for_each(|deliver| deliver())
    }
}

impl Blocks for Held<'_> {
    fn origin(&self) -> Origin {
        self.sample.origin
    }

    fn range(&self) -> Option<BlockRange> {
        self.sample.range
    }

    fn observer(&self) -> &dyn Observer {
        self.observer
    }

    fn ethereum(&self, _: Needs, visitor: &dyn Visitor<ethereum::Block>) -> Result<(), Halt> {
        self.stream(self.ethereum, visitor)
    }

    fn bitcoin(&self, _: Needs, visitor: &dyn Visitor<bitcoin::Block>) -> Result<(), Halt> {
        self.stream(self.bitcoin, visitor)
    }
}
