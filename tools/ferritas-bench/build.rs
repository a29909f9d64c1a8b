//! Writes the declaration of a context with 800 component types, with those that are used spread among them.

use std::path::Path;
use std::{env, fs, io};

const FILLERS: usize = 770;

fn main() -> io::Result<()> {
    let mut list: Vec<String> = (0..FILLERS).map(|number| format!("Filler<{number}>")).collect();
    for (position, used) in ["Position", "Velocity", "Health", "Extra"].into_iter().enumerate() {
        list.insert(position * FILLERS / 4, used.to_owned());
    }
    let directory = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo sets OUT_DIR"))?;
    println!("cargo::rerun-if-changed=build.rs");
    fs::write(Path::new(&directory).join("wide.rs"), format!("context!(pub Wide: {}, ..Others);", list.join(", ")))
}
