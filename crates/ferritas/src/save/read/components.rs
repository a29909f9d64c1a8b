//! Finding the component that a save means, and reading its values.

use core::any::Any;

use smallvec::SmallVec;

use crate::save::document::Node;
use crate::save::value::{ops_of_component, simulated};
use crate::save::{Error, ErrorKind, Format, Options};
use crate::schema::{ComponentInfo, Schema};
use crate::util::const_text::stable_hash;
use crate::util::prelude::*;

/// The components of one context, by the names and numbers that a save has for them.
pub(super) struct Components {
    all: &'static [ComponentInfo],
    /// The simulated ones, also by their aliases.
    by_name: HashMap<&'static str, &'static ComponentInfo>,
    /// The list of a binary save.
    numbered: Vec<Saved>,
    skip_unknown: bool,
}

#[derive(Clone, Copy)]
struct Saved {
    /// `None` for one that is skipped.
    info: Option<&'static ComponentInfo>,
    /// What it added to a shape, under the name that it had.
    shape: u64,
}

/// The components of one entity.
#[derive(Default)]
pub(super) struct Values {
    pub(super) values: SmallVec<[(&'static ComponentInfo, Box<dyn Any>); 8]>,
    /// Their shape now, and when they were saved.
    pub(super) shape: u64,
    pub(super) saved_shape: u64,
}

impl Components {
    pub(super) fn new<C: Schema>(table: Option<Node<'_>>, options: &Options) -> Result<Self, Error> {
        let names = |info: &'static ComponentInfo| {
            info.aliases().iter().copied().chain([info.name()]).map(move |name| (name, info))
        };
        let (by_name, skip_unknown) = (simulated::<C>().flat_map(names).collect(), options.skip_unknown_components);
        let mut components = Self { all: C::components(), by_name, numbered: Vec::new(), skip_unknown };
        match table {
            Some(table) if table.format == Format::Json => Err(table.malformed("`components` belongs in an entity")),
            Some(table) => table.each_item(|name| components.saved(name).map(|saved| components.numbered.push(saved))),
            None => Ok(()),
        }?;
        Ok(components)
    }

    /// The name that a component has now, given one that it may have had.
    pub(super) fn present_name<'a>(&self, name: &'a str) -> &'a str {
        self.by_name.get(name).map_or(name, |info| info.name())
    }

    /// The component with the name in `node`, unless it is skipped.
    pub(super) fn named(&self, node: Node<'_>) -> Result<Option<&'static ComponentInfo>, Error> {
        self.saved(node).map(|saved| saved.info)
    }

    fn saved(&self, node: Node<'_>) -> Result<Saved, Error> {
        let name = node.text()?;
        let info = self.by_name.get(&*name).copied();
        if info.is_some() || self.skip_unknown {
            return Ok(Saved { info, shape: stable_hash(&name) });
        }
        let reason = match self.all.iter().any(|info| info.answers_to(&name)) {
            true => "this component is transient here. Load with `Options::skip_unknown_components`.",
            false => {
                "the context has no such component. If it was renamed, give it this name as an `alias`; \
                 if it is gone, load with `Options::skip_unknown_components`."
            }
        };
        Err(node.error(ErrorKind::UnknownComponent, reason).about(&name))
    }

    pub(super) fn read_all(&self, node: Node<'_>) -> Result<Values, Error> {
        let mut all = Values::default();
        node.each_entry(|key, value| {
            let saved = match node.format {
                Format::Json => self.saved(key)?,
                Format::Binary => *(self.numbered.get(key.parse::<usize>()?))
                    .ok_or_else(|| key.malformed("the list of components has none with this number"))?,
            };
            all.saved_shape = all.saved_shape.wrapping_add(saved.shape);
            let Some(info) = saved.info else { return Ok(()) };
            if all.values.iter().any(|(earlier, _)| earlier.index() == info.index()) {
                return Err(key.malformed("the entity has it twice, under two names").about(info.name()));
            }
            all.shape = all.shape.wrapping_add(info.shape);
            all.values.push((info, read_value(info, value)?));
            Ok(())
        })?;
        Ok(all)
    }
}

pub(super) fn read_value(info: &ComponentInfo, node: Node<'_>) -> Result<Box<dyn Any>, Error> {
    let value = match ops_of_component(info) {
        Some(ops) => node.value(ops),
        // Any object will do: serde too ignores the fields that a struct has lost.
        None => info.flag_value().filter(|_| node.is_object()).ok_or_else(|| {
            node.error(ErrorKind::InvalidValue, "expected `{}` for a flag. To take it away, remove its key.")
        }),
    };
    value.map_err(|error| error.about(info.name()))
}
