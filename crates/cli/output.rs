//! Where results go: a stream, or a file that is replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use atomic_write_file::AtomicWriteFile;
use filterlab_formats::secrets::refuse_secrets;
use filterlab_view::Output;

pub enum Destination {
    Stdout,
    /// A device, a pipe, or a file that the caller has opened, such as `/dev/fd/3`.
    Stream(PathBuf),
    File(PathBuf),
}

impl Destination {
    /// Catches a bad path before the work and not after it.
    pub fn of(path: PathBuf) -> anyhow::Result<Self> {
        refuse_secret_path(&path)?;
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        ensure!(!is_folder, "{}: -o needs a file, and this is a folder", path.display());
        ensure!(
            !links_from(&path).last().is_some_and(|end| end.is_symlink()),
            "{}: its links go round in a circle",
            path.display()
        );
        ensure!(folder_of(&path).is_dir(), "{}: the folder for -o does not exist", path.display());
        Ok(match descriptor_of(&path) {
            _ if path == Path::new("-") => Self::Stdout,
            Some(1) => Self::Stdout,
            None if path.is_file() || !path.exists() => Self::File(path),
            _ => Self::Stream(path),
        })
    }

    pub fn write(&self, output: Output) -> anyhow::Result<()> {
        let (written, name) = match self {
            Self::Stdout => (write_buffered(io::stdout().lock(), output), Path::new("to stdout")),
            Self::Stream(path) => {
                (append(path).and_then(|out| write_buffered(out, output)), &**path)
            }
            Self::File(path) => (replace(path, output), &**path),
        };
        match written {
            // A reader that stops reading, such as `head`, is not an error.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.with_context(|| format!("cannot write {}", name.display())),
        }
    }
}

/// A secret must become neither a file's name nor part of a message.
pub fn refuse_secret_path(path: &Path) -> anyhow::Result<()> {
    let name = path.file_name().filter(|_| !path.exists()).unwrap_or_default();
    refuse_secrets(&name.to_string_lossy()).context("the name given for the output")
}

pub fn append(path: &Path) -> io::Result<File> {
    File::options().append(true).open(path)
}

/// The open file that a path such as `/dev/stdout` stands for, through any links.
fn descriptor_of(path: &Path) -> Option<u32> {
    let descriptors = fs::canonicalize("/dev/fd").ok()?;
    let is_listed = |step: &PathBuf| {
        fs::canonicalize(folder_of(step)).is_ok_and(|folder| folder == descriptors)
    };
    let listed = links_from(path).find(is_listed)?;
    listed.file_name()?.to_str()?.parse().ok()
}

/// A path, and each one that symbolic links lead to from it.
fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    let target = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.into()), target).take(40)
}

/// On Linux the new file has no name until it is complete, so not even a kill leaves part of it.
pub fn replace(path: &Path, output: Output) -> io::Result<()> {
    // Through a symbolic link, it is the target that is replaced.
    let mut file = AtomicWriteFile::open(links_from(path).last().unwrap_or_default())?;
    write_buffered(&mut file, output)?;
    file.commit()
}

fn write_buffered(out: impl Write, output: Output) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    output(&mut out)?;
    out.flush()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
