//! The command line, on small traces whose answers follow from the README.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Writes the files into a folder of the calling test, and returns the exit code, stdout and stderr.
#[track_caller]
fn run(files: &[(&str, &str)], arguments: &[&str]) -> (i32, String, String) {
    let folder =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("traces-{}", std::panic::Location::caller().line()));
    fs::create_dir_all(&folder).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    let program = env!("CARGO_BIN_EXE_ferritas-conformance");
    let output = Command::new(program).args(arguments).current_dir(folder).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

const EVERY_COMMAND: &str = "\
context 5 -> ok
watch context -> ok
group any=A,B none=F -> g0
group none=F any=B,A -> g0
watch g0 -> ok
collector g0:both -> c0
create -> e5; created e5
watch e5 -> ok
add e5 A=1 -> g0 added e5 A=1; e5 gained A=1
add e5 A=2 -> error present
remove e5 C -> error absent
flag e5 F on -> g0 removed e5 F; e5 gained F
flag e5 F on -> ok
members g0 -> -
flag e5 F off -> g0 added e5 F; e5 lost F
system g0:added filter=has:A action=bump:A -> s0
replace e5 A=3 -> g0 removed e5 A=1; g0 added e5 A=3; g0 updated e5 A=1 A=3; e5 replaced A=1 A=3
execute -> s0 e5; g0 removed e5 A=3; g0 added e5 A=4; g0 updated e5 A=3 A=4; e5 replaced A=3 A=4
systems clear -> ok
execute -> ok
create -> e6; created e6
add e6 K=9 -> ok
add e6 P=8 -> ok
index K=9 -> e6
primary P=8 -> e6
single g0 -> e5
deactivate c0 -> ok
activate c0 -> ok
add e6 B=0 -> g0 added e6 B=0
single g0 -> error several
show e6 -> B=0 K=9 P=8
retain e6 o0 -> ok
retain e6 o0 -> error retained
destroy e6 -> destroying e6 3; g0 removed e6 B=0; destroyed e6
destroy e6 -> error destroyed
show e6 -> dead
drain c0 -> e6!
retained -> 1
release e6 o0 -> ok
release e6 o0 -> error not-retained
count -> 1
";

#[test]
fn every_command_is_printed_with_its_own_answer_whatever_was_recorded() {
    let wrong = EVERY_COMMAND.replace("-> ", "-> not ");
    assert_eq!(run(&[("a", &wrong)], &["a"]), (0, EVERY_COMMAND.into(), String::new()));
}

#[test]
fn comments_empty_lines_and_windows_line_endings_are_accepted() {
    let trace = "\u{feff}# start\r\n\r\ncontext 0\r\n  count  \r\n";
    assert_eq!(run(&[("a", trace)], &["a"]), (0, "context 0 -> ok\ncount -> 0\n".into(), String::new()));
}

#[test]
fn check_accepts_traces_that_agree_among_them_the_example_of_the_readme() {
    let example = include_str!("../README.md").split("```text").nth(1).unwrap().split("```").next().unwrap();
    let outcome = run(&[("a", EVERY_COMMAND), ("b", example)], &["--check", "a", "b"]);
    assert_eq!(outcome, (0, "a: all 41 answers agree\nb: all 6 answers agree\n".into(), String::new()));
}

#[test]
fn check_stops_with_1_at_the_first_difference() {
    let trace = "context 0 -> ok\n\ncount -> 1\ncount -> 2\n";
    let outcome = run(&[("a", trace), ("b", EVERY_COMMAND)], &["--check", "a", "b"]);
    assert_eq!(outcome, (1, String::new(), "a:3: `count`\n  recorded: 1\n  ferritas: 0\n".into()));
}

#[test]
fn check_does_not_pass_a_command_without_a_recorded_answer() {
    let outcome = run(&[("a", "context 0\n")], &["--check", "a"]);
    assert_eq!(outcome, (1, String::new(), "a:1: `context 0` has no recorded answer to check\n".into()));
}

#[test]
fn a_line_that_is_no_command_ends_with_2_and_names_its_place_and_the_cause() {
    for (command, cause) in [
        ("jump", "not a command, or its arguments are wrong"),
        ("context x", "`x` is not a creation index"),
        ("show e9", "e9 has not been created"),
        ("drain c0", "c0 has not been created"),
        ("members 0", "expected `g` and a number, found `0`"),
        ("add e0 Z=1", "`Z` is not a component; expected one of A B F C K G P"),
        ("add e0 A=3000000000", "expected `A=` and a 32-bit integer, found `A=3000000000`"),
        ("flag e0 A on", "`A` is not a flag; expected F or G"),
        ("group some=A", "expected `all=`, `any=` or `none=`, found `some=A`"),
    ] {
        let outcome = run(&[("a", &format!("context 0\ncreate\n{command}\n"))], &["a"]);
        assert_eq!(outcome, (2, "context 0 -> ok\ncreate -> e0\n".into(), format!("a:3: `{command}`: {cause}\n")));
    }
}

#[test]
fn a_trace_that_is_missing_empty_or_without_a_context_ends_with_2() {
    for (file, start) in [
        ("missing", "cannot read missing: "),
        ("empty", "empty has no commands"),
        ("headless", "headless:1: `count`: a trace starts with `context N`"),
    ] {
        let (code, _, stderr) = run(&[("empty", "# nothing\n"), ("headless", "count -> 0\n")], &["--check", file]);
        assert!(code == 2 && stderr.starts_with(start), "{code}: {stderr}");
    }
}
