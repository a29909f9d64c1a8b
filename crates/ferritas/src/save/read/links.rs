//! Linking the entities that were read: the relations' values say who points to whom, and `order` in which order.
//!
//! So a save that was edited or migrated needs no `order`. Sources that it does not list come last, oldest first.

use super::components::Components;
use crate::save::saved::SavedContext;
use crate::save::{Error, ErrorKind};
use crate::schema::links::{END, Link, Links, SourceList};
use crate::schema::{ComponentInfo, Entity, OnTargetDestroyed, RawEntity, RawSchema};
use crate::storage::{Graph, Slots, StorageCopy};
use crate::util::prelude::*;

/// For a target and one of its sources, the position that the save gives the source.
type Positions = HashMap<(RawEntity, RawEntity), usize>;

/// Fills the hidden columns of `storage`, whose entities are in `slots`. `handles` are those of the saved entities.
pub(super) fn read(
    saved: &SavedContext<'_>,
    components: &Components<'_>,
    schema: &RawSchema,
    storage: &mut StorageCopy,
    (slots, handles): (&Slots, &[RawEntity]),
) -> Result<(), Error> {
    for (info, relation) in schema.declared().iter().filter_map(|info| Some((info, info.relation?))) {
        let refuse = |source: RawEntity, reason: String| {
            let position = handles.iter().position(|&handle| handle == source).expect("every entity was saved");
            let entity = &saved.entities[position];
            entity.node.error(ErrorKind::InvalidValue, reason).about(info.name()).within(entity.place(schema.name))
        };
        let (positions, column) = (read_positions(saved, components, info)?, storage.column(info.index()));
        let mut edges = Vec::new();
        for (slot, value) in column.slots().filter_map(|slot| Some((slot, column.value(slot)?))) {
            let source = slots.entity(slot);
            for target in relation.targets(value.as_any()) {
                if slots.contains(target) {
                    let position = positions.get(&(target, source)).copied().unwrap_or(usize::MAX);
                    edges.push((target.number, (position, slots.creation_index_at(slot)), source.number));
                } else if relation.on_target_destroyed != OnTargetDestroyed::Leave {
                    let reason = format!("its target {target} is not in the save. Change or remove the component.");
                    return Err(refuse(source, reason));
                }
            }
        }
        edges.sort_unstable();
        edges.dedup();
        store(&edges, info, relation.many, storage, slots);
        let graph = Graph::new(slots, info, |column| storage.column(column));
        if let Some(source) = relation.acyclic.then(|| graph.find_cycle()).flatten() {
            let reason = "the relation is acyclic, and the entity is its own ancestor. Change or remove the component.";
            return Err(refuse(source, reason.to_owned()));
        }
    }
    Ok(())
}

fn read_positions(
    saved: &SavedContext<'_>,
    components: &Components<'_>,
    relation: &ComponentInfo,
) -> Result<Positions, Error> {
    let mut positions = Positions::default();
    // An unknown component matters only where an entity has it.
    let is_meant = |id| matches!(components.get(id), Ok(Some(info)) if info.index() == relation.index());
    for (_, targets) in saved.order.iter().filter(|(id, _)| is_meant(*id)) {
        targets.each_entry(|target, sources| {
            let target: Entity<()> = target.parse()?;
            for (position, source) in sources.parse::<Vec<Entity<()>>>()?.into_iter().enumerate() {
                positions.entry((target.raw, source.raw)).or_insert(position);
            }
            Ok(())
        })?;
    }
    Ok(positions)
}

/// `edges` have a target, a rank and a source each, and are sorted.
fn store<R>(edges: &[(u32, R, u32)], relation: &ComponentInfo, many: bool, storage: &mut StorageCopy, slots: &Slots) {
    let mut links = Vec::with_capacity(edges.len());
    for list in edges.chunk_by(|left, right| left.0 == right.0) {
        let (target, source_at) = (list[0].0, |position: usize| list.get(position).map_or(END, |edge| edge.2));
        let ends = SourceList { first: source_at(0), last: source_at(list.len() - 1), len: list.len() as u32 };
        storage.put(relation.lists_column(), slots.linked(target), Box::new(ends));
        links.extend((0..list.len()).map(|position| {
            let (previous, next) = (source_at(position.wrapping_sub(1)), source_at(position + 1));
            (source_at(position), Link { target, previous, next })
        }));
    }
    links.sort_unstable_by_key(|&(source, link)| (source, link.target));
    for own in links.chunk_by(|left, right| left.0 == right.0) {
        let (column, slot) = (relation.links_column(), slots.linked(own[0].0));
        if many {
            storage.put(column, slot, Box::new(Links(own.iter().map(|&(_, link)| link).collect())));
        } else {
            storage.put(column, slot, Box::new(own[0].1));
        }
    }
}
