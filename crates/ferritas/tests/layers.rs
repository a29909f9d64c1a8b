//! Imports point one way: between the library's layers, and between the modules of any folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The library's top-level modules. Each may import only from those before it.
const LAYERS: &str = "
    util encoding schema storage matching fetch index observe context
    spatial message relation system stage snapshot save timeline view sync_test replay prefab inspect macros";

/// The files of these may know each other: those of `context` are the parts of one type, and the serializers of
/// `encoding` call each other as values nest.
const MUTUAL: &[&str] = &["context", "encoding"];

type ModulePath = Vec<String>;

/// For each module of a crate, its code without comments and tests.
fn read_modules(folder: &Path, path: &[String], modules: &mut BTreeMap<ModulePath, String>) {
    for entry in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = entry.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = if name == "mod" || name == "lib" { path.to_vec() } else { [path, &[name]].concat() };
        if entry.is_dir() {
            read_modules(&entry, &own, modules);
        } else {
            let text = fs::read_to_string(&entry).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests").next().unwrap().lines();
            modules.insert(own, code.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n"));
        }
    }
}

/// The paths that `text` starts with, as in `a::{b, c::d}`, and the rest of it.
fn expand(text: &str) -> (Vec<ModulePath>, &str) {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        let mut paths = Vec::new();
        while !rest.trim_start().starts_with('}') {
            let (inner, after) = expand(rest);
            paths.extend(inner);
            rest = after[after.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return (paths, &rest.trim_start()[1..]);
    }
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    let (tails, rest) = rest.strip_prefix("::").map_or((vec![Vec::new()], rest), expand);
    (tails.into_iter().map(|tail| [vec![name.to_owned()], tail].concat()).collect(), rest)
}

/// The paths from the crate's root that the code of `module` names.
fn imports(module: &[String], code: &str) -> Vec<ModulePath> {
    let starts = ["crate::", "super::"].into_iter().flat_map(|start| code.match_indices(start));
    let starts = starts.filter(|&(at, _)| !code[..at].ends_with([':', '$']) && !code[..at].ends_with("pub(in "));
    let from_root = |path: ModulePath| {
        let ups = path.iter().take_while(|step| *step == "super").count();
        if ups == 0 { path[1..].to_vec() } else { [&module[..module.len() - ups], &path[ups..]].concat() }
    };
    starts.flat_map(|(at, _)| expand(&code[at..]).0).map(from_root).collect()
}

/// The module that defines what `path` names, through its parents' re-exports.
fn defining_module(modules: &BTreeMap<ModulePath, String>, path: &[String]) -> ModulePath {
    let depth = (0..=path.len()).rfind(|&depth| modules.contains_key(&path[..depth])).unwrap();
    let (module, code) = (&path[..depth], &modules[&path[..depth]]);
    let uses = code.match_indices("use ").flat_map(|(at, _)| expand(&code[at + 4..]).0);
    let mut children = uses.filter(|used| used.last() == path.get(depth)).map(|used| [module, &used].concat());
    let child = children.find(|child| child.len() > depth + 1 && modules.contains_key(&child[..=depth]));
    child.map_or(module.to_vec(), |child| defining_module(modules, &child))
}

/// Each pair of modules with one parent, of which the first or a module inside it imports from the second.
fn dependencies(modules: &BTreeMap<ModulePath, String>) -> BTreeSet<(ModulePath, ModulePath)> {
    let mut pairs = BTreeSet::new();
    for (from, code) in modules {
        for to in imports(from, code).iter().map(|path| defining_module(modules, path)) {
            if let Some(depth) = from.iter().zip(&to).position(|(from, to)| from != to) {
                pairs.insert((from[..=depth].to_vec(), to[..=depth].to_vec()));
            }
        }
    }
    pairs
}

/// The pairs that lie on a cycle, or between two.
fn cycles(mut pairs: BTreeSet<(ModulePath, ModulePath)>) -> Vec<String> {
    loop {
        let before = pairs.clone();
        pairs.retain(|(from, to)| before.iter().any(|it| it.0 == *to) && before.iter().any(|it| it.1 == *from));
        if pairs.len() == before.len() {
            return pairs.iter().map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::"))).collect();
        }
    }
}

fn modules_of(name: &str) -> BTreeMap<ModulePath, String> {
    let mut modules = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"), &[], &mut modules);
    modules
}

#[test]
fn a_layer_imports_only_from_those_before_it() {
    let modules = modules_of("ferritas");
    let layer = |module: &ModulePath| {
        let position = LAYERS.split_whitespace().position(|layer| layer == module[0]);
        position.unwrap_or_else(|| panic!("give `{}` a place among the layers", module[0]))
    };
    modules.keys().filter(|module| !module.is_empty()).for_each(|module| _ = layer(module));
    let mut upwards = dependencies(&modules);
    upwards.retain(|(from, to)| layer(from) < layer(to));
    assert_eq!(upwards, BTreeSet::new());
}

#[test]
fn the_modules_of_a_folder_form_no_cycle() {
    for name in ["ferritas", "ferritas-macros", "ferritas-inspector"] {
        let mut pairs = dependencies(&modules_of(name));
        pairs.retain(|(from, _)| !(name == "ferritas" && from.len() > 1 && MUTUAL.contains(&&*from[0])));
        assert_eq!(cycles(pairs), [""; 0], "in {name}");
    }
}

#[test]
fn a_cycle_is_found_through_re_exports_and_nested_lists() {
    let module = |path: &str, code: &str| (path.split_terminator('/').map(str::to_owned).collect(), code.to_owned());
    let modules = BTreeMap::from([
        module("", "pub use a::First;"),
        module("a", "pub use inner::First;"),
        module("a/inner", "use crate::{b::{Second, Third}, c};"),
        module("b", "fn f() { super::First::new() }"),
        module("c", ""),
    ]);
    assert_eq!(cycles(dependencies(&modules)), ["a -> b", "b -> a"]);
}
