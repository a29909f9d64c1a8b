//! Makes each page the documentation of an empty module, so that rustdoc tests its code.

#[path = "src/pages.rs"]
mod pages;

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

/// On a page with this line, each plain Rust block continues the one before.
const ONE_PROGRAM: &str = "<!-- The Rust blocks of this page are one program. -->";

/// Splits a page into its plain Rust blocks, joined into one, and the rest. Lines keep their numbers.
fn split(page: &str) -> (String, String) {
    let (mut program, mut rest, mut in_rust) = (String::new(), String::new(), false);
    for line in page.lines() {
        match (in_rust, line) {
            (false, "```rust") => in_rust = true,
            (true, "```") => in_rust = false,
            (true, _) => program += line,
            (false, _) => rest += line,
        }
        program.push('\n');
        rest.push('\n');
    }
    (format!("```rust{program}```\n"), rest)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for watched in ["README.md", "docs"] {
        println!("cargo::rerun-if-changed={}", pages::repository().join(watched).display());
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut modules = String::new();
    for (path, page) in pages::pages() {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let name = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let parts = if page.lines().any(|line| line == ONE_PROGRAM) {
            let (program, rest) = split(&page);
            vec![("program", program), ("page", rest)]
        } else {
            vec![("page", page)]
        };
        for (kind, text) in parts {
            fs::write(out.join(format!("{kind}_{name}.md")), text)?;
            writeln!(modules, "#[doc = include_str!(\"{kind}_{name}.md\")]\nmod {kind}_{name} {{}}")?;
        }
    }
    Ok(fs::write(out.join("pages.rs"), modules)?)
}
