//! Replacing a file at once or not at all.

use crate::util::prelude::*;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const MAX_LINKS: usize = 40;

/// Writes a new file and renames it to `path`. It keeps the owner and the permissions of the old.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = follow_links(path);
    // A rename would get past both of these.
    match fs::metadata(&path) {
        Ok(old) if !old.is_file() => Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a file")),
        Ok(old) if old.permissions().readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"))
        }
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => write(&path, bytes),
    }
}

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut new = atomic_write_file::AtomicWriteFile::open(path)?;
    new.write_all(bytes)?;
    new.commit()
}

/// A browser has no files, and that crate does not build for one.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::File::create(path)?.write_all(bytes)
}

/// The file that `path` stands for, which need not exist.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    path
}
