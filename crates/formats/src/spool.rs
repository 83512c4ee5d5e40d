//! Keeps records until they are wanted: in memory while they are few, then in a temporary file.
//! The file has no name, so it is gone however the program ends.

use std::io::{self, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use borsh::{BorshDeserialize, BorshSerialize};
use filterlab_chain::{Place, ReadError};
use tempfile::SpooledTempFile;

const MEMORY_BYTES: usize = 256 << 10;

/// Records that are put away, each to be got back by where it starts.
pub(crate) struct Spool(Mutex<SpooledTempFile>);

impl Default for Spool {
    fn default() -> Self {
        Self(Mutex::new(SpooledTempFile::new(MEMORY_BYTES)))
    }
}

impl Spool {
    /// Returns where the record starts.
    pub(crate) fn put(&self, record: &[u8]) -> Result<u64, ReadError> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let start = file.seek(SeekFrom::End(0)).map_err(fault)?;
        file.write_all(&pack(&record)?).map(|()| start).map_err(fault)
    }

    pub(crate) fn get(&self, start: u64) -> Result<Vec<u8>, ReadError> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start)).map_err(fault)?;
        Vec::deserialize_reader(&mut *file).map_err(fault)
    }
}

pub(crate) fn pack(value: &impl BorshSerialize) -> Result<Vec<u8>, ReadError> {
    borsh::to_vec(value).map_err(fault)
}

pub(crate) fn unpack<T: BorshDeserialize>(bytes: &[u8]) -> Result<T, ReadError> {
    borsh::from_slice(bytes).map_err(fault)
}

fn fault(error: io::Error) -> ReadError {
    let folder = std::env::temp_dir();
    let name = format!("a temporary file in {} (TMPDIR chooses the folder)", folder.display());
    ReadError::new(name, Place::WholeFile, error)
}
