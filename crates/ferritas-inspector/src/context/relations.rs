//! The links of an entity, and hierarchies as trees.

use std::collections::HashSet;
use std::iter::{from_fn, successors};

use ferritas::{ComponentInfo, Context, Entity, Schema};
use serde_json::{Value, json};

use super::list;
use super::lookup::{component, handle, name_of};
use crate::limits::{ANCESTORS, PAGE_ROWS, SAMPLED_HANDLES};
use crate::request::{Answer, Branch};

fn named<C: Schema>(context: &Context<C>, entities: impl Iterator<Item = Entity<C>>) -> Value {
    entities.map(|entity| json!({ "handle": entity, "name": name_of(context, entity) })).collect()
}

/// For each relation that `entity` takes part in, some of its targets and of its sources.
pub fn of<C: Schema>(context: &Context<C>, entity: Entity<C>) -> Value {
    let inspect = context.inspect();
    let describe = |info: &ComponentInfo| {
        let (mut targets, sources) = (inspect.targets(info.index(), entity)?, inspect.sources(info.index(), entity)?);
        let first: Vec<_> = targets.by_ref().take(SAMPLED_HANDLES).collect();
        (first.len() + sources.len() > 0).then(|| {
            json!({
                "name": info.name(),
                "moreTargets": targets.next().is_some(),
                "targets": named(context, first.into_iter()),
                "sourceCount": sources.len(),
                "sources": named(context, sources.take(SAMPLED_HANDLES)),
            })
        })
    };
    C::components().iter().filter_map(describe).collect()
}

pub fn sources<C: Schema>(context: &Context<C>, info: &ComponentInfo, target: Entity<C>, page: usize) -> Answer {
    let sources = context.inspect().sources(info.index(), target);
    let sources = sources.ok_or_else(|| format!("{} is not a relation.", info.name()))?;
    Ok(list::page_of(context, sources.len(), page, |skip| sources.skip(skip)))
}

/// One page of the rows of a branch, each before its descendants.
pub fn tree<C: Schema>(context: &Context<C>, branch: &Branch) -> Answer {
    let (inspect, info) = (context.inspect(), component::<C>(&branch.component)?);
    let roots = inspect.roots(info.index());
    let roots =
        roots.ok_or_else(|| format!("{} is not a hierarchy: an acyclic relation with one target.", info.name()))?;
    let closed = branch.closed.iter().map(|text| handle(text)).collect::<Result<HashSet<_>, _>>()?;
    let top = branch.top.as_deref().map(handle).transpose()?;
    let mut tops: Box<dyn Iterator<Item = Entity<C>>> = match top {
        Some(top) => Box::new(Some(top).into_iter()),
        None => Box::new(inspect.members_skipping(&roots, 0)),
    };

    let children = |entity| inspect.sources(info.index(), entity).expect("a hierarchy is a relation");
    let mut path = Vec::new();
    let walk = from_fn(|| {
        let entity = loop {
            match path.last_mut().map(Iterator::next) {
                Some(Some(sibling)) => break sibling,
                Some(None) => _ = path.pop(),
                None => break tops.next()?,
            }
        };
        let depth = path.len();
        path.extend((!closed.contains(&entity)).then(|| children(entity)));
        Some((entity, depth))
    });
    let mut walk = walk.skip(branch.page.saturating_mul(PAGE_ROWS));
    let rows = walk.by_ref().take(PAGE_ROWS).map(|(entity, depth)| {
        let mut row = list::row(context, entity);
        row["depth"] = depth.into();
        row["children"] = children(entity).len().into();
        row
    });
    let rows = rows.collect();

    let ancestors = successors(top, |&entity| inspect.targets(info.index(), entity)?.next()).skip(1).take(ANCESTORS);
    let mut answer = json!({ "hasMore": walk.next().is_some(), "ancestors": named(context, ancestors) });
    answer["rows"] = rows;
    Ok(answer)
}
