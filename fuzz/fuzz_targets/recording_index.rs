//! A recording's index. The first piece is its content, and the others are the text of the frames.
//! The envelope is made here, since its checksum would stop the fuzzer at the door.
#![no_main]

use filterlab_fuzz::{pieces, read_blocks};

const TAG: &[u8] = b"FLindex1";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let pieces = pieces(data);
    let compress = |text: &&[u8]| zstd::bulk::compress(text, 1).expect("memory");
    let frames = Vec::from_iter(pieces[1..].iter().flat_map(compress));
    // As it is given, and with its last mark's offset at the end of the frames.
    let mut fitted = pieces[0].to_vec();
    if let Some(last_mark) = fitted.last_chunk_mut::<24>() {
        last_mark[..8].copy_from_slice(&(frames.len() as u64).to_le_bytes());
    }
    for content in [pieces[0], &fitted] {
        let length = content.len() as u32 + 32;
        let opening = [0x184d_2a5b, length - 8].map(u32::to_le_bytes).concat();
        let index = [&opening, TAG, content].concat();
        let mut checksum = flate2::Crc::new();
        checksum.update(&index);
        let footer = [checksum.sum(), length].map(u32::to_le_bytes).concat();
        read_blocks(&[("sealed.zst", &[&frames, &index, &footer, TAG].concat())]);
    }
    read_blocks(&[("raw.zst", &[&frames, pieces[0], TAG].concat())]);
});
