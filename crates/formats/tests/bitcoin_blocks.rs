//! Reading Bitcoin blocks, and finding the scripts that they spend.

use std::sync::Arc;

use bitcoin::BlockHash;
use bitcoin::Network;
use bitcoin::consensus::serialize;
use bitcoin::hashes::Hash;
use filterlab_chain::bitcoin::{Block, PrevoutSource, SavedFilters};
use filterlab_chain::{Halt, Silent};
use filterlab_formats::bitcoin::{UnpairedFilters, from_getblock, write_line};
use filterlab_formats::{Input, Source};
use filterlab_testkit::{corpus, read_text, read_tsv, repository};
use proptest::prelude::*;

fn blocks(content: Vec<u8>) -> Result<Vec<Block>, Halt> {
    let input = Input::builtin([Source::embedded("sample", content.leak())], Arc::new(Silent))?;
    filterlab_testkit::blocks_of(&input)
}

#[test]
fn the_built_in_blocks_are_as_listed() {
    let recording = std::fs::read(repository("fixtures/bitcoin-mainnet.jsonl.zst")).unwrap();
    let blocks = blocks(recording).unwrap();
    let expected = read_tsv(&repository("fixtures/bitcoin-mainnet.expected.tsv"));
    assert_eq!(blocks.len(), expected.len());
    for (block, row) in blocks.iter().zip(expected) {
        assert_eq!(block.hash.to_string(), row["hash"]);
        assert_eq!(block.size.to_string(), row["block_bytes"]);
        assert_eq!(block.txids.len().to_string(), row["transactions"]);
        assert_eq!(block.prevouts.unknown(), 0);
    }
}

#[test]
fn a_nodes_reply_survives_being_recorded() {
    let reply = read_text(&repository("tests/node-output/knots/getblock-3.json"));
    let block = from_getblock(reply.as_bytes(), Network::Regtest).unwrap();
    assert_eq!((block.height, block.size, block.prevouts.unknown()), (Some(113), 2398, 0));
    let mut line = Vec::new();
    write_line(&block, &mut line).unwrap();
    let read = blocks(line).unwrap().remove(0);
    assert_eq!((&read.block, read.network), (&block.block, block.network));
    assert_eq!(read.prevouts.scripts(), block.prevouts.scripts());
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(repository(&format!("tests/node-output/knots/{name}"))).expect("a sample")
}

/// Reads the recorded blocks again without their prevouts. Returns how many scripts were derived,
/// each of which must equal the recorded one.
fn derived_correctly(recording: Vec<u8>) -> u64 {
    let recorded = blocks(recording).expect("blocks");
    let recorded = recorded.iter().filter(|b| b.prevouts.source() == PrevoutSource::Recorded);
    let check = |block: &Block| {
        let bare = blocks(serialize(&block.block)).expect("a raw block").remove(0);
        for (found, truth) in bare.prevouts.scripts().iter().zip(block.prevouts.scripts()) {
            assert!(found.is_none() || found == truth, "{}: {found:?}, {truth:?}", block.name());
        }
        assert!(bare.height.is_none() || bare.height == block.height);
        bare.prevouts.counts().derived
    };
    recorded.map(check).sum()
}

#[test]
fn derived_scripts_equal_recorded_ones() {
    assert!(derived_correctly(sample("getblock-3.json")) >= 5);
    let builtin = std::fs::read(repository("fixtures/bitcoin-mainnet.jsonl.zst")).unwrap();
    assert!(derived_correctly(builtin) > 600);
}

#[test]
#[ignore = "needs the corpus"]
fn derived_scripts_equal_recorded_ones_throughout_the_corpus() {
    let derived =
        derived_correctly(std::fs::read(corpus("bitcoin/mainnet-blocks.jsonl.zst")).unwrap());
    assert!(derived > 7_000, "{derived}");
}

/// A file that does not name its block must hold just one filter.
fn filters(content: Vec<u8>, names_block: bool) -> Vec<Vec<u8>> {
    let (mut read, mut found) = (UnpairedFilters::default(), Vec::new());
    read.add_file(&Source::embedded("saved", content.leak()), &Silent).expect("filters");
    let saved = read
        .pair(&[BlockHash::all_zeros()][..usize::from(!names_block)], None, Default::default())
        .expect("one filter");
    saved
        .each(None, &mut |copies| {
            found.extend(copies.into_iter().map(|one| one.filter));
            Ok(())
        })
        .expect("a readable spool");
    found
}

fn framed(block: &[u8]) -> Vec<u8> {
    [&Network::Regtest.magic().to_bytes(), &(block.len() as u32).to_le_bytes(), block].concat()
}

proptest! {
    #![proptest_config(filterlab_testkit::seeded(256))]

    /// Past the header, every byte is covered by the merkle root or the witness commitment.
    #[test]
    fn damage_to_a_raw_block_never_passes(at in 80..2_398usize, flip in 1..=255u8, in_file: bool) {
        let mut block = sample("rest-block.bin");
        block[at] ^= flip;
        let damaged = if in_file { framed(&block) } else { block };
        prop_assert!(blocks(damaged).is_err());
    }

    #[test]
    fn a_cut_block_is_an_error(length in 0..2_398usize, in_file: bool) {
        let block = sample("rest-block.bin");
        let whole = if in_file { framed(&block) } else { block };
        prop_assert!(blocks(whole[..length].into()).is_err());
    }

    #[test]
    fn a_filter_reads_the_same_at_any_line_width(width in 1..200usize, cfilter: bool) {

        let expected = filters(sample("getblockfilter.json"), false).remove(0);
        let hex = if cfilter { sample("p2p-cfilter.hex") } else { const_hex::encode(&expected).into() };
        prop_assert_eq!(filters(hex.chunks(width).collect::<Vec<_>>().join(&b'\n'), cfilter), [expected]);
    }
}
