//! Turning the simulated state into a document.

mod entities;
mod order;
mod pending;
mod slots;

use super::document::{Style, Writer};
use super::format::VERSION;
use super::view::{ContextView, Part, View};
use super::{Error, ErrorKind, Format, Options};
use crate::util::prelude::*;

const LINES: Style = Style::Lines(1);

pub(super) fn write(view: &View<'_>, format: Format, options: &Options) -> Result<Vec<u8>, Error> {
    let mut out = Writer::new(format, options.require_exact_values);
    out.object(LINES, |out| {
        if format == Format::Json {
            out.key("ferritas").plain(VERSION);
        }
        out.key("version").plain(options.version);
        if let Some(header) = &options.header {
            out.key("header").raw(header.spelt(format)?);
        }
        out.key("state").object(LINES, |out| write_state(view, out))?;
        out.key("contexts").object(LINES, |out| {
            let mut names = HashSet::default();
            view.contexts().try_for_each(|context| match (context.schema.name, names.insert(context.schema.name)) {
                (name, true) => out.key(name).object(LINES, |out| write_context(context, options, out)),
                (name, false) => Err(Error::new(
                    ErrorKind::Unsavable,
                    format_args!("two kinds of context are called {name}, and a save goes by name. Rename one."),
                )),
            })
        })
    })?;
    Ok(out.finish())
}

fn write_state(view: &View<'_>, out: &mut Writer) -> Result<(), Error> {
    view.0.iter().try_for_each(|part| {
        let Part::State(field) = part else { return Ok(()) };
        let written = out.key(field.name).value(field.value);
        written.map_err(|error| error.within(format_args!("state field `{}`", field.name)))
    })
}

fn write_context(context: ContextView<'_>, options: &Options, out: &mut Writer) -> Result<(), Error> {
    let Some(pending) = context.pending() else {
        let reason = format!("a {} entity is half destroyed. Queue the save with `edits.run`.", context.schema.name);
        return Err(Error::new(ErrorKind::Unsettled, reason));
    };
    entities::write(context, out)?;
    order::write(context, out);
    pending::write(&pending, &context.schema, out)?;
    slots::write(context.slots(), context.schema.name, options, out)
}
