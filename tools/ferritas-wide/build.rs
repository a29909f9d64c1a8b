//! Writes the components as a user would, each with its own derive.

use std::path::Path;
use std::{env, fs, io};

const COMPONENTS: usize = 800;

/// A name and a declaration. Of every eight, three are flags and five have data.
fn component(number: usize) -> (String, String) {
    let (kind, options, fields) = match number % 8 {
        0 | 4 => ("Point", "", " { pub x: f32, pub y: f32 }"),
        1 => ("Count", "event", "(pub i32);"),
        2 if number % 80 == 2 => ("Key", "", "(#[component(index)] pub u32);"),
        2 => ("Text", "", "(pub String);"),
        3 if number % 80 == 3 => ("Setting", "unique", "(pub u32);"),
        3 => ("Amount", "", "(pub u32);"),
        5 => ("Pulse", "cleanup = remove", ";"),
        _ => ("Flag", "", ";"),
    };
    let name = format!("{kind}{number}");
    let declaration =
        format!("#[derive(Component, Clone, Debug)]\n#[component({options})]\npub struct {name}{fields}\n");
    (name, declaration)
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let (names, declarations): (Vec<_>, String) = (0..COMPONENTS).map(component).unzip();
    let source = format!("{declarations}context!(pub Wide: {});\n", names.join(", "));
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("components.rs"), source)
}
