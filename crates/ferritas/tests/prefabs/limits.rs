//! Files that ask for too much, and large ones that do not.

use std::fmt::Write as _;

use ferritas::prefab::{ErrorKind, Prefab};
use ferritas::prelude::*;

use crate::support::*;

#[track_caller]
fn assert_too_large(text: &str, limit: &str) {
    let error = refusal(text);
    assert!(error.kind() == ErrorKind::TooLarge && error.to_string().contains(limit), "{error:?}");
}

/// Prefabs `p0` to `p{levels}`, each with `width` children that extend the one before.
fn tower(leaf: &str, width: usize, levels: usize) -> String {
    let level =
        |n: usize| format!("p{n}: {{ children: [{}] }},", format!("{{ extends: 'p{}' }},", n - 1).repeat(width));
    format!("{{ p0: {leaf}, {} }}", (1..=levels).map(level).collect::<String>())
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    assert_too_large(&" ".repeat((32 << 20) + 1), "32 MiB");
}

#[test]
fn a_small_file_cannot_expand_to_too_many_entities() {
    assert_too_large(&tower("{}", 1001, 2), "more than 1000000 entities");
}

#[test]
fn a_small_file_cannot_expand_to_too_much_data() {
    assert_too_large(&tower(&format!("{{ Label: '{}' }}", "x".repeat(100_000)), 10, 5), "512 MiB");
}

#[test]
fn many_prefabs_cannot_add_up_to_too_much_data() {
    let heirs: String = (0..6000).map(|n| format!("p{n}: {{ extends: 'base' }},")).collect();
    assert_too_large(&format!("{{ base: {{ Label: '{}' }}, {heirs} }}", "x".repeat(100_000)), "512 MiB");
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn nesting_works_up_to_its_limit_and_is_refused_past_it() {
    on_a_small_stack(|| {
        let nested =
            |levels: usize| format!("{{ it: {}{{}}{} }}", "{ children: [".repeat(levels), "] }".repeat(levels));
        let mut game = Context::new();
        loaded(&nested(63)).spawn(&mut game, "it");
        assert_eq!(game.len(), 64);
        assert_too_large(&nested(64), "128 levels");
        assert_too_large(&"[".repeat(1_000_000), "128 levels");

        let lists = (0..200).fold(serde_json::Value::Null, |inner, _| vec![inner].into());
        let error = serde_json::from_value::<Prefab<Game>>(lists).unwrap_err();
        assert!(error.to_string().contains("128 levels"), "{error}");
    });
}

#[test]
#[cfg_attr(target_family = "wasm", ignore)]
fn a_long_chain_of_extends_needs_no_stack() {
    on_a_small_stack(|| {
        let mut text = String::from("{ p30000: { Speed: 1 },");
        (0..30_000).for_each(|n| write!(text, "p{n}: {{ extends: 'p{}' }},", n + 1).unwrap());
        let mut prefabs = loaded(&(text + "}"));
        assert_eq!(prefabs.component("p0"), Some(&Speed(1.0)));
        prefabs.load_bytes("test.json5", "{}").unwrap();
        assert_eq!(prefabs.names().count(), 0);
    });
}
