//! Writing a template as a file.

use super::Error;
use super::definition::{PART, REMOVE, Role};
use super::document::{Node, Value, print, too_deep};
use super::limits::{NESTING, check_file_size};
use super::template::{Setup, Template, scenes};
use super::value::{NOBODY, PartValue};
use crate::schema::RawEntity;
use crate::util::prelude::*;

pub(super) fn write(setup: &Setup, template: &Template, name: &str) -> Result<String, Error> {
    let parts = &template.parts;
    let mut depths = vec![0; parts.len()];
    (1..parts.len()).for_each(|part| depths[part] = depths[parts[part].parent] + 1);
    if depths.iter().any(|&depth| depth > NESTING / 2) {
        return Err(too_deep());
    }
    let writer = Writer { setup, template, scenes: scenes(parts) };
    let is_named = writer.find_named();

    // From the last part to the first, so that each is whole before its parent takes it.
    let mut below: Vec<[Vec<Node>; 2]> = vec![Default::default(); parts.len()];
    let mut file = Vec::new();
    for (number, part) in parts.iter().enumerate().rev() {
        let mut entries = Vec::from_iter(is_named[number].then(|| (PART.into(), part_name(number).as_str().into())));
        writer.components(number, &mut entries)?;
        for (role, items) in Role::ALL.into_iter().zip(core::mem::take(&mut below[number])) {
            entries.extend(
                (!items.is_empty()).then(|| (role.key().into(), Value::List(items.into_iter().rev().collect()).into())),
            );
        }
        let node = Value::Object(entries.into()).into();
        if number == 0 { file.push((name.into(), node)) } else { below[part.parent][part.role as usize].push(node) }
    }
    let file = Node::from(Value::Object(file.into()));
    if file.nesting() > NESTING {
        return Err(too_deep());
    }
    let text = print(&file) + "\n";
    check_file_size(text.len()).map(|()| text)
}

fn part_name(part: usize) -> String {
    format!("part{part}")
}

struct Writer<'a> {
    setup: &'a Setup,
    template: &'a Template,
    scenes: Vec<Option<usize>>,
}

impl Writer<'_> {
    /// The relations that loading gives a part by where it stands, each with its target.
    fn implied(&self, part: usize) -> impl Iterator<Item = (&PartValue, usize)> {
        let own = &self.template.parts[part];
        let parent = (part != 0 && own.role == Role::Child).then_some(own.parent);
        self.setup
            .relations
            .iter()
            .zip([parent, self.scenes[part]])
            .filter_map(|(relation, target)| relation.as_ref().zip(target))
    }

    fn written(&self, part: usize) -> impl Iterator<Item = &PartValue> {
        self.template.parts[part].values.iter().filter(move |value| {
            let implied = self.implied(part).find(|(relation, _)| relation.info().index() == value.info().index());
            implied.is_none_or(|(relation, target)| relation.pointing_to(target).hash() != value.hash())
        })
    }

    /// A part needs a name if a path leads to it or through it.
    fn find_named(&self) -> Vec<bool> {
        let parts = &self.template.parts;
        let mut is_named = vec![false; parts.len()];
        for link in (0..parts.len()).flat_map(|part| self.written(part)).flat_map(|value| &value.links) {
            is_named.get_mut(link.part).into_iter().for_each(|is_named| *is_named = true);
        }
        (1..parts.len()).rev().for_each(|part| is_named[parts[part].parent] |= is_named[part]);
        is_named[0] = false;
        is_named
    }

    fn path(&self, part: usize) -> String {
        let upwards = core::iter::successors(Some(part), |&part| Some(self.template.parts[part].parent));
        let mut names: Vec<_> = upwards.take_while(|&part| part != 0).map(part_name).collect();
        names.reverse();
        format!("@{}", names.join("/"))
    }

    fn components(&self, part: usize, entries: &mut Vec<(Node, Node)>) -> Result<(), Error> {
        let lacking = self.implied(part).map(|(relation, _)| relation.info());
        let lacking: Box<[Node]> = lacking
            .filter(|info| self.template.parts[part].get(info.index()).is_none())
            .map(|info| info.name().into())
            .collect();
        entries.extend((!lacking.is_empty()).then(|| (REMOVE.into(), Value::List(lacking).into())));
        for value in self.written(part) {
            let mut node = if value.info().is_flag() { Value::Object([].into()).into() } else { value.capture()? };
            node.replace_handles(&mut |handle| match value.link(handle).filter(|link| link.part != NOBODY) {
                Some(link) => Value::Text(self.path(link.part).into()),
                None => Value::Handle(RawEntity::DANGLING),
            });
            entries.push((value.info().name().into(), node));
        }
        Ok(())
    }
}
