//! How lines are laid in a file, in units that can each be cut off: lines, or zstd frames.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use filterlab_formats::limits::RECORD_BYTES;
use filterlab_formats::recording::FRAME_MAGIC;

use crate::RecordError;

/// The first bytes of a file.
pub(super) type Magic = [u8; 4];

/// How a recording is stored, which the ending of its name decides.
#[derive(Clone, Copy)]
pub(crate) enum Compression {
    Plain,
    Zstd,
}

impl Compression {
    pub(crate) fn of(path: &Path) -> Result<Self, RecordError> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("zst" | "zstd") => Ok(Self::Zstd),
            Some("gz" | "bz2" | "xz" | "zip") => Err(RecordError::in_the_way(
                path,
                "a recording is plain or zstd: end the name in .jsonl or .jsonl.zst",
            )),
            _ => Ok(Self::Plain),
        }
    }

    /// How every finished recording starts.
    pub(super) fn head(self) -> Magic {
        match self {
            Self::Plain => *br#"{"ve"#,
            Self::Zstd => FRAME_MAGIC,
        }
    }

    pub(super) fn pack(self, lines: Vec<u8>) -> io::Result<Vec<u8>> {
        match self {
            Self::Plain => Ok(lines),
            Self::Zstd => {
                let mut compressor = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
                compressor.include_checksum(true)?;
                compressor.compress(&lines)
            }
        }
    }

    /// Hands each line of the next unit to `each`, until it says no. Returns whether the unit is
    /// whole and every line of it was taken.
    pub(super) fn read_unit(
        self,
        mut file: impl BufRead,
        mut each: impl FnMut(&[u8]) -> bool,
    ) -> io::Result<bool> {
        match self {
            Self::Plain => {
                let line = read_line(&mut file)?;
                Ok(line.ends_with(b"\n") && each(&line))
            }
            Self::Zstd => {
                let mut frame = BufReader::new(zstd::Decoder::with_buffer(file)?.single_frame());
                loop {
                    match read_line(&mut frame) {
                        Ok(line) if line.is_empty() => return Ok(true),
                        Ok(line) if line.ends_with(b"\n") && each(&line) => {}
                        // A failing disk is not a torn frame.
                        Err(error) if error.raw_os_error().is_some() => return Err(error),
                        _ => return Ok(false),
                    }
                }
            }
        }
    }
}

fn read_line(text: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    text.take(RECORD_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
    Ok(line)
}
