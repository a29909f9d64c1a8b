//! The list of entities.

use ferritas::{Context, Entity, Matcher, Schema};
use serde_json::{Value, json};

use super::lookup::{handle, name_of};
use super::matcher;
use crate::limits::{COMPONENTS_IN_A_ROW, PAGE_ROWS, SEARCH_STRIDE, SUMMARY_BYTES};
use crate::request::{Answer, Filter};
use crate::value::show;

pub fn page<C: Schema>(context: &Context<C>, filter: &Filter) -> Answer {
    let matcher = matcher::parse(&filter.matcher)?;
    Ok(match shortlist(context, filter, &matcher)? {
        Some(listed) => page_of(context, listed.len(), filter.page, |skip| listed.into_iter().skip(skip)),
        None => page_of(context, context.members(&matcher).len(), filter.page, |skip| {
            context.inspect().members_skipping(&matcher, skip)
        }),
    })
}

/// The entities that are destroyed but retained.
pub fn retained<C: Schema>(context: &Context<C>, page: usize) -> Value {
    let retained = context.retained_entities();
    page_of(context, retained.len(), page, |skip| retained.into_iter().skip(skip))
}

/// What the collector at this position of the overview has collected.
pub fn pending<C: Schema>(context: &Context<C>, position: usize, page: usize) -> Answer {
    let collector = context.inspect().collectors().nth(position).ok_or("that collector has been dropped.")?;
    let mut answer = page_of(context, collector.pending_len(), page, |skip| collector.pending().skip(skip));
    answer["collector"] = collector.name().into();
    Ok(answer)
}

/// A page beyond the end gives the last one.
pub fn page_of<C: Schema, I: Iterator<Item = Entity<C>>>(
    context: &Context<C>,
    total: usize,
    page: usize,
    skipping: impl FnOnce(usize) -> I,
) -> Value {
    let pages = total.div_ceil(PAGE_ROWS).max(1);
    let page = page.min(pages - 1);
    let mut answer = json!({ "total": total, "page": page, "pages": pages });
    // `json!` would copy them.
    answer["rows"] = skipping(page * PAGE_ROWS).take(PAGE_ROWS).map(|entity| row(context, entity)).collect();
    answer
}

/// The entities that pass, oldest first, if the filter asks for more than a matcher.
fn shortlist<C: Schema>(
    context: &Context<C>,
    filter: &Filter,
    matcher: &Matcher<C>,
) -> Result<Option<Vec<Entity<C>>>, String> {
    let mut entities = match &filter.handle {
        Some(text) => vec![handle(text)?],
        None if filter.name.is_empty() => return Ok(None),
        None => {
            let wanted = filter.name.to_lowercase();
            let named = context.named_entities().filter(|(_, name)| name.to_lowercase().contains(&wanted));
            named.map(|(entity, _)| entity).collect()
        }
    };
    entities.retain(|&entity| context.members(matcher).contains(entity));
    entities.sort_by_cached_key(|&entity| context.creation_index(entity));
    Ok(Some(entities))
}

pub fn row<C: Schema>(context: &Context<C>, entity: Entity<C>) -> Value {
    let mut values = context.components_of(entity);
    let shown = values.by_ref().take(COMPONENTS_IN_A_ROW);
    let shown = shown.map(|value| Value::Array(vec![value.info().name().into(), show(value, SUMMARY_BYTES).into()]));
    let components = shown.collect();
    let mut row = json!({
        "handle": entity,
        "index": context.creation_index(entity).map(|index| index.to_string()),
        "name": name_of(context, entity),
        "more": values.count(),
    });
    row["components"] = components;
    if !context.contains(entity) {
        row["owners"] = context.owners(entity).collect();
    }
    row
}

/// Looks for a creation index among one stride of entities, and says where to go on.
///
/// `find_by_creation_index` would stall a frame to build its map, and slow every later spawn.
pub fn find<C: Schema>(context: &Context<C>, index: &str, after: Option<&str>) -> Answer {
    let index: u64 = index.parse().map_err(|_| format!("`{index}` is not a creation index."))?;
    let (inspect, everything) = (context.inspect(), Matcher::all_of::<()>());
    Ok(match after {
        None => search(context, inspect.members_skipping(&everything, 0), index),
        Some(after) => search(context, inspect.members_after(&everything, handle(after)?), index),
    })
}

fn search<C: Schema>(context: &Context<C>, mut entities: impl Iterator<Item = Entity<C>>, index: u64) -> Value {
    let mut left = SEARCH_STRIDE;
    let is_wanted = |entity| context.creation_index(entity) == Some(index);
    let last = entities.find(|&entity| {
        left -= 1;
        left == 0 || is_wanted(entity)
    });
    let found = last.filter(|&entity| is_wanted(entity));
    json!({ "found": found, "after": last.filter(|_| found.is_none()) })
}
