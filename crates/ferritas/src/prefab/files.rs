//! Loading a file or a folder.

use std::fs;
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use super::Error;
use super::library::{File, Library};
use super::limits::FILE_BYTES;
use crate::util::prelude::*;

impl Library {
    pub(super) fn load(&mut self, path: &Path) -> Result<(), Error> {
        let root = fs::canonicalize(path).map_err(failed(path))?;
        let (mut new, mut identities) = (Vec::new(), HashSet::default());
        for path in if root.is_dir() { files_in(path)? } else { vec![path.to_owned()] } {
            let identity = fs::canonicalize(&path).map_err(failed(&path))?.display().to_string();
            if identities.insert(identity.clone()) {
                let bytes = read(&path).map_err(failed(&path))?;
                new.extend(self.read(File { name: path.display().to_string(), identity }, &bytes)?);
            }
        }
        // A file that has left the folder takes its prefabs with it.
        let root = root.display().to_string();
        let is_old = |file: &File| identities.contains(&file.identity) || Path::new(&file.identity).starts_with(&root);
        self.replace(self.names_from(&is_old), new)
    }
}

fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::io(cause).in_file(Some(&path.display().to_string()))
}

/// Stops just past the limit.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// The `.json5` files in a folder and those below it, but for hidden ones, such as editors and macOS leave.
fn files_in(root: &Path) -> Result<Vec<PathBuf>, Error> {
    let (mut files, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).map_err(failed(&folder))? {
            let entry = entry.map_err(failed(&folder))?;
            let path = entry.path();
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            } else if entry.file_type().map_err(failed(&path))?.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json5")) {
                files.push(path);
            }
        }
    }
    if files.is_empty() {
        return Err(failed(root)(io::Error::new(io::ErrorKind::NotFound, "the folder has no `.json5` file.")));
    }
    files.sort();
    Ok(files)
}
