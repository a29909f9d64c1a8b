//! What must not compile, and what the compiler then says. `TRYBUILD=overwrite` takes the snapshots anew.

use std::io::Write;
use std::process::Command;
use std::{env, fs};

/// Other versions word and lay out the same errors differently.
const SNAPSHOT_COMPILER: &str = "rustc 1.95.";

#[test]
#[cfg_attr(any(miri, not(all(feature = "serde", feature = "parallel"))), ignore = "needs cargo and default features")]
fn each_misuse_fails_to_build_with_the_message_of_its_snapshot() {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let version = String::from_utf8(Command::new(rustc).arg("--version").output().unwrap().stdout).unwrap();
    if !version.starts_with(SNAPSHOT_COMPILER) {
        // Past the harness, which would hide what a passing test prints.
        let note = format!("skipped: compile errors are compared on {SNAPSHOT_COMPILER}x, and this is {version}");
        return std::io::stderr().write_all(note.as_bytes()).unwrap();
    }
    let cases = trybuild::TestCases::new();
    // Without a passing case trybuild only checks, and const assertions do not fire.
    cases.pass("tests/ui/pass/*.rs");
    cases.compile_fail("tests/ui/fail/*.rs");
}

/// Such a message would differ with and without the `rust-src` component.
#[test]
#[cfg_attr(miri, ignore = "reads files")]
fn no_snapshot_points_into_the_standard_library() {
    let files = fs::read_dir("tests/ui/fail").unwrap().map(|entry| entry.unwrap().path());
    let snapshots: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "stderr")).collect();
    assert!(!snapshots.is_empty());
    for path in snapshots {
        let text = fs::read_to_string(&path).unwrap();
        assert!(!text.contains("$RUST") && !text.contains("/rustc/"), "{}", path.display());
    }
}
