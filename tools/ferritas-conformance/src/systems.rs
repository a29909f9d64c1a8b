//! The triggers, filters and actions of collectors and reactive systems.

use ferritas::prelude::*;
use ferritas::{ComponentInfo, Trigger};

use crate::components::{Trace, component, make, number};
use crate::names::{self, Names};

/// Reads `g0:added,g1:both`.
pub fn trigger(context: &Context<Trace>, text: &str) -> Result<Trigger<Trace>, String> {
    let one = |text: &str| {
        let (group, event) = text.split_once(':').unwrap_or((text, ""));
        let group = names::group(context, group)?;
        match event {
            "added" => Ok(group.added()),
            "removed" => Ok(group.removed()),
            "both" => Ok(group.added_or_removed()),
            _ => Err(format!("expected `:added`, `:removed` or `:both` in `{text}`")),
        }
    };
    let mut triggers = text.split(',').map(one);
    let first = triggers.next().expect("splitting gives at least one piece")?;
    triggers.try_fold(first, |all, next| Ok(all.or(next?)))
}

fn filtered(trigger: Trigger<Trace>, filter: &str) -> Result<Trigger<Trace>, String> {
    match (filter, filter.strip_prefix("filter=has:")) {
        ("filter=any", _) => Ok(trigger),
        ("filter=alive", _) => Ok(trigger.if_alive()),
        (_, Some(name)) => Ok(trigger.if_matches(Matcher::from_indices(&[component(name)?.index()], &[], &[]))),
        _ => Err(format!("expected `filter=` and `any`, `alive` or `has:X`, found `{filter}`")),
    }
}

#[derive(Clone, Copy)]
enum Action {
    Nothing,
    Bump(&'static ComponentInfo),
    Toggle(&'static ComponentInfo),
    Drop(&'static ComponentInfo),
    Destroy,
}

impl Action {
    fn parse(text: &str) -> Result<Self, String> {
        match text.split_once(':').unwrap_or((text, "")) {
            ("action=nothing", "") => Ok(Self::Nothing),
            ("action=destroy", "") => Ok(Self::Destroy),
            ("action=bump", name) => component(name).map(Self::Bump),
            ("action=toggle", name) => component(name).map(Self::Toggle),
            ("action=drop", name) => component(name).map(Self::Drop),
            _ => Err(format!(
                "expected `action=` and `nothing`, `bump:X`, `toggle:F`, `drop:X` or `destroy`, found `{text}`"
            )),
        }
    }

    fn apply(self, context: &mut Context<Trace>, entity: Entity<Trace>) -> Result<(), ferritas::Error> {
        let has = |info: &ComponentInfo| context.get_by_index(entity, info.index()).is_some();
        match self {
            Self::Bump(info) => {
                let next = context
                    .get_by_index(entity, info.index())
                    .and_then(number)
                    .map_or(0, |value| value.wrapping_add(1));
                context.try_replace_by_index(entity, info.index(), make(info, next))
            }
            Self::Toggle(info) | Self::Drop(info) if has(info) => context.try_remove_by_index(entity, info.index()),
            Self::Toggle(info) => context.try_add_by_index(entity, info.index(), make(info, 0)),
            Self::Destroy => context.try_destroy(entity),
            Self::Nothing | Self::Drop(_) => Ok(()),
        }
    }
}

pub fn reactive(
    context: &mut Context<Trace>,
    names: &Names,
    name: &str,
    [triggers, filter, action]: [&str; 3],
) -> Result<Reactive<Context<Trace>>, String> {
    let (trigger, action) = (filtered(trigger(context, triggers)?, filter)?, Action::parse(action)?);
    let (names, name) = (names.clone(), name.to_owned());
    Ok(Reactive::new(context, trigger, move |context: &mut Context<Trace>, batch| {
        names.record(format!("{name} {}", names.list(context, &batch)));
        for entity in batch {
            if context.contains(entity)
                && let Err(error) = action.apply(context, entity)
            {
                names.record(format!("error {error}"));
            }
        }
    }))
}
