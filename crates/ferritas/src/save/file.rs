//! Saves in files, readers and writers.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::view::View;
use super::{Error, Format, Options};
use crate::context::Contexts;
use crate::util::prelude::*;

const MAX_LINKS: usize = 40;

impl Options {
    /// As [`Persist::save`](super::Persist::save).
    pub fn save(&self, world: &impl Contexts, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_view(&View::of(world), path.as_ref())
    }

    pub(crate) fn save_view(&self, view: &View<'_>, path: &Path) -> Result<(), Error> {
        let name = path.as_os_str().as_encoded_bytes();
        let is_json = name.last_chunk::<5>().is_some_and(|end| end.eq_ignore_ascii_case(b".json"));
        self.encode(view, if is_json { Format::Json } else { Format::Binary })
            .and_then(|bytes| replace(path, &bytes).map_err(Error::io))
            .map_err(|error| error.attempting(format_args!("save {}", path.display())))
    }

    /// Saves to `writer`, which gets nothing unless the whole state can be saved.
    pub fn write(&self, world: &impl Contexts, mut writer: impl Write) -> Result<(), Error> {
        let bytes = self.to_bytes(world)?;
        writer.write_all(&bytes).and_then(|()| writer.flush()).map_err(|error| Error::io(error).attempting("save"))
    }

    /// As [`Persist::load`](super::Persist::load).
    pub fn load(&self, world: &mut impl Contexts, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let loaded = self.read_file(path).and_then(|bytes| self.decode(world, &bytes));
        loaded.map_err(|error| error.attempting(format_args!("load {}", path.display())))
    }

    /// Loads from `reader`, which it reads to the end.
    pub fn read(&self, world: &mut impl Contexts, mut reader: impl Read) -> Result<(), Error> {
        let bytes = self.read_all(&mut reader).map_err(|error| error.attempting("load"))?;
        self.load_bytes(world, &bytes)
    }

    pub(super) fn read_file(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let mut file = fs::File::open(path).map_err(Error::io)?;
        self.check_size(file.metadata().map_err(Error::io)?.len())?;
        self.read_all(&mut file)
    }

    fn read_all(&self, reader: &mut dyn Read) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        reader.take(self.max_bytes.saturating_add(1)).read_to_end(&mut bytes).map_err(Error::io)?;
        self.check_size(bytes.len() as u64).map(|()| bytes)
    }
}

/// Writes a new file and renames it to `path`. It keeps the owner and the permissions of the old.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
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
