//! Finding the component that a save means, and reading its values.

use core::any::Any;

use crate::save::parts::Aliases;
use crate::save::saved::{ComponentId, Name, SavedValue};
use crate::save::{Error, ErrorKind, Options};
use crate::schema::{ComponentInfo, RawSchema};
use crate::util::prelude::*;

/// The components of one context, by the names that a save has for them.
pub(super) struct Components<'a> {
    pub(super) context: &'static str,
    pub(super) aliases: Aliases,
    names: &'a [Name<'a>],
    /// For each of `names`.
    found: Vec<Option<&'static ComponentInfo>>,
    skip_unknown: bool,
}

impl<'a> Components<'a> {
    pub(super) fn new(schema: &RawSchema, names: &'a [Name<'a>], options: &Options) -> Self {
        let (all, aliases) = (schema.declared(), Aliases::of_components(schema.declared()));
        let found = names.iter().map(|name| aliases.position(&name.text).map(|position| &all[position])).collect();
        Self { context: schema.name, aliases, names, found, skip_unknown: options.skip_unknown_components }
    }

    /// `None` for one that is skipped.
    pub(super) fn get(&self, id: ComponentId) -> Result<Option<&'static ComponentInfo>, Error> {
        let reason = match self.found[id] {
            Some(info) if !info.is_transient() => return Ok(Some(info)),
            _ if self.skip_unknown => return Ok(None),
            Some(_) => "this component is transient here. Load with `Options::skip_unknown_components`.",
            None => {
                "the context has no such component. If it was renamed, give it this name as an `alias`; \
                 if it is gone, load with `Options::skip_unknown_components`."
            }
        };
        Err(self.names[id].node.error(ErrorKind::UnknownComponent, reason).about(&self.names[id].text))
    }
}

pub(super) fn read_value(info: &ComponentInfo, saved: &SavedValue<'_>) -> Result<Box<dyn Any>, Error> {
    let value = match info.value_ops() {
        Some(ops) => saved.read(ops),
        None => saved.check_flag().map(|()| info.flag_value().expect("what has no operations is a flag")),
    };
    value.map_err(|error| error.about(info.name()))
}
