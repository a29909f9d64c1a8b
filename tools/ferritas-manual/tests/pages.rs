//! What rustdoc does not check about the README and the manual.

#[path = "../src/pages.rs"]
mod pages;

use pages::pages;

#[test]
fn no_code_block_is_exempt_from_compiling() {
    for (path, page) in pages() {
        let ignored = page.lines().find(|line| line.trim_start().starts_with("```") && line.contains("ignore"));
        assert_eq!(ignored, None, "{}: use `rust,no_run` for code that must not run", path.display());
    }
}

#[test]
fn every_relative_link_leads_to_a_file() {
    let mut broken = Vec::new();
    for (path, page) in pages() {
        let prose = page.split("```").step_by(2);
        for link in prose.flat_map(|text| text.split("](").skip(1)) {
            let target = link.split([')', '#']).next().unwrap_or_default();
            if !target.contains("://") && !path.with_file_name(target).exists() {
                broken.push(format!("{} links to {target}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
