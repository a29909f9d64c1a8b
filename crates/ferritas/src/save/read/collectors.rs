//! Reading what collectors have pending.

use super::components::{Components, read_value};
use crate::context::Context;
use crate::context::{CollectorState, ContextState};
use crate::context::{Label, pair};
use crate::observe::{Kept, Record};
use crate::save::document::Node;
use crate::save::{Error, ErrorKind, Options};
use crate::schema::{ComponentInfo, Schema};
use crate::schema::{Entity, VACANT};
use crate::storage::Slots;
use crate::util::prelude::*;

/// Adds to `state` the saved collectors that `context` has, each under the label that it has there.
pub(super) fn read<C: Schema>(
    node: Node<'_>,
    state: &mut ContextState,
    context: &Context<C>,
    components: &Components,
    options: &Options,
) -> Result<(), Error> {
    let own: Vec<_> =
        context.core().collectors().simulated().into_iter().map(|(_, entry)| context.core().label(entry)).collect();
    let texts = own.iter().flat_map(|label| [label.name.as_str(), &label.trigger]);
    let descriptions: HashMap<_, _> = texts.filter_map(|text| Some((description(text, components)?, text))).collect();
    let up_to_date = |text: &str| {
        let present = description(text, components).and_then(|words| descriptions.get(&words).copied());
        present.unwrap_or(text).to_owned()
    };
    let place = |name: &str| format!("{} collector `{name}`", C::NAME);

    let mut all = Vec::new();
    node.each_item(|node| {
        let in_context = |error: Error| error.within(format_args!("a collector of {}", C::NAME));
        let [name, trigger, rest @ ..] =
            node.fields(["name", "trigger", "active", "pending", "kept"]).map_err(in_context)?;
        let name = node.require(name, "name").and_then(Node::text).map_err(in_context)?;
        let trigger = trigger.map(Node::text).transpose().map_err(in_context)?.unwrap_or_default();
        let saved =
            read_collector::<C>(rest, &state.storage.slots, components).map_err(|error| error.within(place(&name)))?;
        all.push((node, Label { name: up_to_date(&name), trigger: up_to_date(&trigger) }, Some(saved)));
        Ok(())
    })?;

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
fn description<'a>(name: &'a str, components: &Components) -> Option<Vec<Vec<&'a str>>> {
    let sorted = |list: &'a str| {
        let mut names: Vec<_> = list.split(", ").map(|name| components.present_name(name)).collect();
        names.sort_unstable();
        names
    };
    (name.starts_with("all(") || name.starts_with("any(")).then(|| name.split(['(', ')']).map(sorted).collect())
}

fn read_collector<C: Schema>(
    [active, pending, kept]: [Option<Node<'_>>; 3],
    slots: &Slots,
    components: &Components,
) -> Result<CollectorState, Error> {
    let active = active.map_or(Ok(true), Node::parse)?;
    let mut saved =
        CollectorState { serial: 0, label: Label::default(), active, pending: Vec::new(), kept: Vec::new() };
    let mut seen = HashSet::default();
    if let Some(pending) = pending {
        pending.each_item(|node| {
            let entity = read_handle::<C>(node, slots)?;
            saved.pending.push(entity.raw);
            if seen.insert(entity) { Ok(()) } else { Err(node.malformed(format_args!("{entity} is pending twice"))) }
        })?;
    }
    if let Some(kept) = kept {
        kept.each_entry(|name, records| {
            let Some(info) = components.named(name)? else { return Ok(()) };
            if saved.kept(info.index()).is_some() {
                return Err(name.malformed("it is kept twice, under two names").about(info.name()));
            }
            read_kept::<C>(records, info, slots).map(|kept| saved.kept.push(kept))
        })?;
    }
    Ok(saved)
}

/// It may be dead, but not yet to come: it would then be collected a second time.
fn read_handle<C>(node: Node<'_>, slots: &Slots) -> Result<Entity<C>, Error> {
    let entity: Entity<C> = node.parse()?;
    match slots.generations().get(entity.raw.number()) {
        Some(last) if entity.raw.generation.get() <= last & !VACANT => Ok(entity),
        _ => Err(node.malformed(format_args!("there has never been an entity {entity}. Remove it here too."))),
    }
}

fn read_kept<C>(records: Node<'_>, info: &'static ComponentInfo, slots: &Slots) -> Result<Kept, Error> {
    let mut kept = Kept::new(info);
    records.each_item(|node| {
        let [id, previous, removed] = node.fields(["id", "previous", "removed"])?;
        let entity = read_handle::<C>(node.require(id, "id")?, slots)?;
        let mut keep = |node: Node<'_>| {
            let value = read_value(info, node).map_err(|error| error.within(format_args!("kept for entity {entity}")));
            assert!(kept.values.push_boxed(value?), "a value is read as its own type");
            Ok(kept.values.len() as u32 - 1)
        };
        let record = Record { previous: previous.map(&mut keep).transpose()?, removed: removed.map(keep).transpose()? };
        match kept.records.insert(entity.raw, record) {
            Some(_) => Err(node.malformed(format_args!("{entity} is listed twice")).about(info.name())),
            None => Ok(()),
        }
    })?;
    Ok(kept)
}
