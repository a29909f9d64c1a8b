//! The tree of features, seen without the types that its systems run on.

use crate::error::{Error, ErrorKind};

/// What a feature knows of one of its systems.
pub struct Label {
    pub(super) name: String,
    pub(super) priority: i32,
    pub(super) paused: bool,
    pub(super) initialized: bool,
}

/// A feature, whatever it runs on.
pub trait Node {
    fn child_count(&self) -> usize;

    fn child(&mut self, position: usize) -> (&mut Label, Option<&mut dyn Node>);

    fn remove_child(&mut self, position: usize);
}

/// Collects the positions, from the root down, of each system whose path ends with `wanted`.
fn search(node: &mut dyn Node, wanted: &str, path: &str, positions: &[usize], found: &mut Vec<(String, Vec<usize>)>) {
    for position in 0..node.child_count() {
        let (label, child) = node.child(position);
        let (path, positions) = (format!("{path}/{}", label.name), [positions, &[position]].concat());
        if let Some(child) = child {
            search(child, wanted, &path, &positions, found);
        }
        if path.ends_with(wanted) {
            found.push((path, positions));
        }
    }
}

/// The feature that holds the one system called `name`, and that system's position in it.
pub(super) fn find<'a>(mut node: &'a mut dyn Node, root: &str, name: &str) -> Result<(&'a mut dyn Node, usize), Error> {
    let mut found = Vec::new();
    search(node, &format!("/{name}"), &format!("/{root}"), &[], &mut found);
    let why = match &found[..] {
        [(_, positions)] => {
            let (&last, parents) = positions.split_last().expect("a path has at least one step");
            for &position in parents {
                node = node.child(position).1.expect("the search came this way");
            }
            return Ok((node, last));
        }
        [] => "none has that name. Give it one with `named`.".to_owned(),
        several => {
            let paths: Vec<_> = several.iter().map(|(path, _)| &path[1..]).collect();
            format!("it could be {}. Use a longer path, or tell them apart with `named`.", paths.join(" or "))
        }
    };
    Err(Error::new(ErrorKind::UnknownSystem, format!("cannot find the system `{name}` in the feature `{root}`: {why}")))
}
