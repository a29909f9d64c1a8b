//! Finds the pages. The build script and the tests share it.

use std::fs;
use std::path::{Path, PathBuf};

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The path and text of the README and of every page of the manual.
pub fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(repository().join("docs")).expect("the repository has a docs folder");
    let mut paths: Vec<_> = docs.map(|entry| entry.expect("docs can be listed").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.sort();
    paths.push(repository().join("README.md"));
    let read = |path: PathBuf| match fs::read_to_string(&path) {
        Ok(text) => (path, text),
        Err(error) => panic!("cannot read {}: {error}", path.display()),
    };
    paths.into_iter().map(read).collect()
}
