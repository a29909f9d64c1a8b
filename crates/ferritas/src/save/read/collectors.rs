//! Reading what collectors have pending.

use super::components::{Components, read_value};
use crate::context::{CollectorState, ContextState, Core, Label, pair};
use crate::observe::{Kept, Record};
use crate::save::document::Node;
use crate::save::saved::{SavedCollector, SavedKept, SavedValue};
use crate::save::{Error, ErrorKind, Options};
use crate::schema::{ComponentInfo, Entity, VACANT};
use crate::storage::Slots;
use crate::util::prelude::*;

/// Adds to `state` the saved collectors that `core` has, each under the label that it has there.
pub(super) fn read(
    collectors: &[SavedCollector<'_>],
    state: &mut ContextState,
    core: &Core,
    components: &Components<'_>,
    options: &Options,
) -> Result<(), Error> {
    let own: Vec<_> = core.collectors().simulated().into_iter().map(|(_, entry)| core.label(entry)).collect();
    let texts = own.iter().flat_map(|label| [label.name.as_str(), &label.trigger]);
    let descriptions: HashMap<_, _> = texts.filter_map(|text| Some((description(text, components)?, text))).collect();
    let up_to_date = |text: &str| {
        let present = description(text, components).and_then(|words| descriptions.get(&words).copied());
        present.unwrap_or(text).to_owned()
    };
    let place = |name: &str| format!("{} collector `{name}`", components.context);

    let mut all = Vec::new();
    for saved @ SavedCollector { node, name, trigger, .. } in collectors {
        let read =
            read_collector(saved, &state.storage.slots, components).map_err(|error| error.within(place(name)))?;
        all.push((node, Label { name: up_to_date(name), trigger: up_to_date(trigger) }, Some(read)));
    }

    let partners = pair(&own, &all.iter().map(|(_, label, _)| label).collect::<Vec<_>>());
    for (label, partner) in own.iter().zip(partners) {
        let saved = partner.and_then(|position| all[position].2.take());
        state.pending.collectors.extend(saved.map(|saved| CollectorState { label: label.clone(), ..saved }));
    }
    let lost = all.iter().find(|(.., saved)| saved.as_ref().is_some_and(|saved| !saved.pending.is_empty()));
    let Some((node, label, _)) = lost.filter(|_| !options.skip_unknown_collectors) else { return Ok(()) };
    let reason = format!(
        "it has reactions pending, and no collector or reactive system here has that name and the trigger `{}`. \
         Build the systems first, or load with `Options::skip_unknown_collectors`.",
        label.trigger
    );
    Err(node.error(ErrorKind::UnknownCollector, reason).within(place(&label.name)))
}

/// The parts of a trigger such as `all(Health, Shield) added`, in a form that renaming a component does not
/// change. A collector without a name has its trigger for one.
fn description<'a>(name: &'a str, components: &Components<'_>) -> Option<Vec<Vec<&'a str>>> {
    let sorted = |list: &'a str| {
        let mut names: Vec<_> = list.split(", ").map(|name| components.aliases.resolve(name)).collect();
        names.sort_unstable();
        names
    };
    (name.starts_with("all(") || name.starts_with("any(")).then(|| name.split(['(', ')']).map(sorted).collect())
}

fn read_collector(
    saved: &SavedCollector<'_>,
    slots: &Slots,
    components: &Components<'_>,
) -> Result<CollectorState, Error> {
    let (mut pending, mut seen) = (Vec::new(), HashSet::default());
    if let Some(list) = saved.pending {
        list.each_item(|node| {
            let entity = read_handle(node, slots)?;
            pending.push(entity.raw);
            if seen.insert(entity) { Ok(()) } else { Err(node.malformed(format_args!("{entity} is pending twice"))) }
        })?;
    }
    let mut state =
        CollectorState { serial: 0, label: Label::default(), active: saved.active, pending, kept: Vec::new() };
    for kept in &saved.kept {
        let Some(info) = components.get(kept.component)? else { continue };
        if state.kept(info.index()).is_some() {
            return Err(saved.node.malformed("it is kept twice, under two names").about(info.name()));
        }
        state.kept.push(read_kept(kept, info, slots)?);
    }
    Ok(state)
}

/// It may be dead, but not yet to come: it would then be collected a second time.
fn read_handle(node: Node<'_>, slots: &Slots) -> Result<Entity<()>, Error> {
    let entity: Entity<()> = node.parse()?;
    match slots.generation_of(entity.raw.number()) {
        last if entity.raw.generation.get() <= last & !VACANT => Ok(entity),
        _ => Err(node.malformed(format_args!("there has never been an entity {entity}. Remove it here too."))),
    }
}

fn read_kept(saved: &SavedKept<'_>, info: &'static ComponentInfo, slots: &Slots) -> Result<Kept, Error> {
    let mut kept = Kept::new(info);
    for (id, [previous, removed]) in &saved.records {
        let entity = read_handle(*id, slots)?;
        let mut keep = |saved: &Option<SavedValue<'_>>| {
            let Some(saved) = saved else { return Ok(None) };
            let value = read_value(info, saved).map_err(|error| error.within(format_args!("kept for entity {entity}")));
            assert!(kept.values.push_boxed(value?), "a value is read as its own type");
            Ok::<_, Error>(Some(kept.values.len() as u32 - 1))
        };
        let record = Record { previous: keep(previous)?, removed: keep(removed)? };
        if kept.records.insert(entity.raw, record).is_some() {
            return Err(id.malformed(format_args!("{entity} is listed twice")).about(info.name()));
        }
    }
    Ok(kept)
}
