//! Making a template from an entity of a running world, and from those below it.

use alloc::sync::Arc;

use super::definition::Role;
use super::limits::ENTITIES;
use super::template::{Part, PartLink, Setup, Template};
use super::value::{NOBODY, PartValue, duplicate};
use super::{Error, ErrorKind};
use crate::context::Core;
use crate::schema::{self, ComponentRef, RawEntity};
use crate::util::prelude::*;

/// Where a copy goes, which decides about handles of entities that are not copied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Destination {
    /// They stay as they are.
    SameInstance,
    /// They would name strangers, so a relation loses them and elsewhere they dangle.
    Elsewhere,
}

impl Setup {
    /// A scene's entities, with those of the scenes among them, and last its root.
    pub(super) fn all_of_scene(&self, core: &Core, root: RawEntity) -> Vec<RawEntity> {
        let (mut all, mut seen, mut done) = (vec![root], HashSet::from_iter([root]), 0);
        while let Some(&scene) = all.get(done) {
            all.extend(self.below(core, scene, Role::Member).filter(|&entity| seen.insert(entity)));
            done += 1;
        }
        all.rotate_left(1);
        all
    }

    /// The entities that are directly below `entity` in that role, in their order.
    fn below(&self, core: &Core, entity: RawEntity, role: Role) -> impl Iterator<Item = RawEntity> {
        let column = self.relations[role as usize].as_ref().map(|relation| relation.info().index());
        column.into_iter().flat_map(move |column| core.sources(column, entity))
    }
}

pub(super) fn extract(
    setup: &Setup,
    core: &Core,
    root: RawEntity,
    destination: Destination,
) -> Result<Template, Error> {
    let storage = core.storage();
    if !storage.slots.contains(root) {
        return Err(Error::new(ErrorKind::DeadEntity, "it has been destroyed. Check with `contains` first."));
    }
    let (entities, mut parts) = arrange(setup, core, root)?;
    let numbers: HashMap<RawEntity, usize> = entities.iter().copied().zip(0..).collect();
    let is_kept = |target| {
        numbers.contains_key(&target) || destination == Destination::SameInstance && storage.slots.contains(target)
    };
    let part_of = |handle| numbers.get(&handle).copied().or((destination == Destination::Elsewhere).then_some(NOBODY));
    let copy = |value: ComponentRef<'_>| {
        let mut copy = duplicate(value, setup.handle_type)?;
        let relation = value.info().relation.zip(copy.last_mut());
        let stays = relation
            .is_none_or(|(relation, copy)| relation.retarget(copy, &mut |target| is_kept(target).then_some(target)));
        stays.then(|| PartValue::new(copy, setup.handle_type, &part_of)).transpose()
    };
    for (part, slot) in parts.iter_mut().zip(entities.iter().filter_map(|&entity| storage.slots.find(entity))) {
        let values = storage.components_of(slot).filter_map(|column| storage.value(column, slot));
        for value in values.filter(|value| !value.info().is_transient()) {
            part.values.extend(copy(value)?);
        }
    }
    Ok(Template { reordered: order_of_sources(core, &entities, &numbers), ..Template::new(parts, setup) })
}

/// The links to each target whose sources are not in the order of the parts.
fn order_of_sources(core: &Core, entities: &[RawEntity], numbers: &HashMap<RawEntity, usize>) -> Vec<PartLink> {
    let mut links = Vec::new();
    for column in core.schema().declared().iter().filter(|info| info.is_relation()).map(|info| info.index()) {
        for (target, &entity) in entities.iter().enumerate() {
            let sources = core.sources(column, entity).filter_map(|source| numbers.get(&source).copied());
            if !sources.clone().is_sorted() {
                links.extend(sources.map(|source| PartLink { column, source, target }));
            }
        }
    }
    links
}

/// The same, with the error of a spawn.
pub(super) fn extract_for_copy(
    setup: &Setup,
    core: &Core,
    root: RawEntity,
    destination: Destination,
) -> Result<Arc<Template>, schema::Error> {
    extract(setup, core, root, destination).map(Arc::new).map_err(|error| {
        let kind = match error.kind() {
            ErrorKind::DeadEntity => schema::ErrorKind::DeadEntity,
            ErrorKind::TooLarge => schema::ErrorKind::TooManyEntities,
            _ => schema::ErrorKind::NotCloneable,
        };
        let component = error.component().map_or(String::new(), |name| format!("{name}: "));
        let copy =
            schema::Error::new(kind, format!("cannot copy {}: {component}{}", core.describe(root), error.reason()));
        error.component().into_iter().fold(copy, schema::Error::about)
    })
}

/// Lists the entities, each with an empty part that says which one it is below.
fn arrange(setup: &Setup, core: &Core, root: RawEntity) -> Result<(Vec<RawEntity>, Vec<Part>), Error> {
    let (mut entities, mut parts) = (Vec::new(), Vec::new());
    let children = children_within(setup, core, root)?;
    let (mut seen, mut pending, mut postponed) = (HashSet::default(), vec![(root, 0, Role::Child)], Vec::new());
    // A scene's entity that has a parent goes below that. The postponed ones are left only if parents form a cycle.
    while let Some((entity, parent, role)) = pending.pop().or_else(|| postponed.pop()) {
        if !seen.insert(entity) {
            continue;
        }
        let (number, earlier) = (parts.len(), pending.len());
        for role in Role::ALL {
            for below in setup.below(core, entity, role) {
                let list =
                    if role == Role::Member && children.contains(&below) { &mut postponed } else { &mut pending };
                list.push((below, number, role));
            }
        }
        pending[earlier..].reverse();
        entities.push(entity);
        parts.push(Part { parent, role, ..Part::default() });
    }
    Ok((entities, parts))
}

/// Those below `root` whose parent is `root` or below it too.
fn children_within(setup: &Setup, core: &Core, root: RawEntity) -> Result<HashSet<RawEntity>, Error> {
    let (mut children, mut seen, mut pending) = (HashSet::default(), HashSet::from_iter([root]), vec![root]);
    while let Some(entity) = pending.pop() {
        children.extend(setup.below(core, entity, Role::Child));
        pending.extend(
            Role::ALL.into_iter().flat_map(|role| setup.below(core, entity, role)).filter(|&below| seen.insert(below)),
        );
        if seen.len() > ENTITIES {
            return Err(Error::new(
                ErrorKind::TooLarge,
                format_args!("with those below it, it is more than {ENTITIES} entities."),
            ));
        }
    }
    Ok(children)
}
