//! `watch`: handlers that write events into the answers.

use ferritas::Event;
use ferritas::prelude::*;

use crate::components::{Trace, show};
use crate::names::{self, Names};

/// Which of an event's values its text shows.
#[derive(Clone, Copy)]
enum Shown {
    /// The value that was added or removed.
    Either,
    Previous,
    Both,
}

fn values(event: Event<'_, Trace>, shown: Shown) -> String {
    let values = match shown {
        Shown::Either => [event.current().or(event.previous()), None],
        Shown::Previous => [event.previous().or(event.current()), None],
        Shown::Both => [event.previous(), event.current()],
    };
    values.into_iter().flatten().map(|value| format!(" {}", show(value))).collect()
}

fn report(
    context: &mut Context<Trace>,
    names: &Names,
    on: On<Trace>,
    text: impl Fn(&Context<Trace>, Event<'_, Trace>, String) -> String + Send + 'static,
) -> Result<(), ferritas::Error> {
    let names = names.clone();
    context
        .try_on(on, move |context, event, _| names.record(text(context, event, names.of(context, event.entity()))))
        .map(drop)
}

pub fn watch(
    context: &mut Context<Trace>,
    names: &Names,
    subject: &str,
) -> Result<Result<(), ferritas::Error>, String> {
    Ok(if subject == "context" {
        watch_context(context, names)
    } else if subject.starts_with('g') {
        let group = names::group(context, subject)?;
        let events = [
            (On::Added(group), "added", Shown::Either),
            (On::Removed(group), "removed", Shown::Previous),
            (On::Updated(group), "updated", Shown::Both),
        ];
        events.into_iter().try_for_each(|(on, verb, shown)| {
            let subject = subject.to_owned();
            report(context, names, on, move |_, event, entity| {
                format!("{subject} {verb} {entity}{}", values(event, shown))
            })
        })
    } else {
        let entity = names.entity(context, subject)?;
        let events = [
            (On::ComponentAdded(entity), "gained"),
            (On::ComponentRemoved(entity), "lost"),
            (On::ComponentReplaced(entity), "replaced"),
        ];
        events.into_iter().try_for_each(|(on, verb)| {
            report(context, names, on, move |_, event, entity| format!("{entity} {verb}{}", values(event, Shown::Both)))
        })
    })
}

fn watch_context(context: &mut Context<Trace>, names: &Names) -> Result<(), ferritas::Error> {
    report(context, names, On::Created, |_, _, entity| format!("created {entity}"))?;
    report(context, names, On::Destroying, |context, event, entity| {
        format!("destroying {entity} {}", context.components_of(event.entity()).count())
    })?;
    report(context, names, On::Destroyed, |_, _, entity| format!("destroyed {entity}"))
}
