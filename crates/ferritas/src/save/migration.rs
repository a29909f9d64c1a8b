//! Bringing the save of an earlier version of a game up to date.

use core::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::parts::{Aliases, Parts};
use super::saved::{ComponentId, ComponentNames, Name, Saved, SavedContext, SavedEntity, SavedValue};
use super::{Error, ErrorKind};
use crate::encoding::Encoder;
use crate::schema::Entity;
use crate::util::prelude::*;

/// A save of an earlier version of the game, for a [migration](super::Options::migration) to edit.
///
/// Contexts, components and state fields go by name, so the game need not declare what it has dropped. An alias
/// counts as the name that it stands for. A value can be read and written as any type that is spelt the same.
pub struct OldSave<'s, 'a> {
    pub(super) saved: &'s mut Saved<'a>,
    pub(super) parts: &'s Parts,
}

/// An entity of an [`OldSave`].
pub struct OldEntity<'s, 'a> {
    entity: &'s mut SavedEntity<'a>,
    names: &'s mut ComponentNames<'a>,
    aliases: &'s Aliases,
    /// The components that have been set or removed on any entity.
    changed: &'s mut HashSet<String>,
}

fn encode<'a>(value: &impl Serialize) -> Result<SavedValue<'a>, Error> {
    Encoder::encode(value).map(SavedValue::Migrated).map_err(Error::unsavable)
}

impl<'a> OldSave<'_, 'a> {
    /// Replaces each value of a component, also those that collectors keep and that wait in the inbox.
    pub fn convert<Old: DeserializeOwned, New: Serialize>(
        &mut self,
        context: &str,
        component: &str,
        mut convert: impl FnMut(Old) -> New,
    ) -> Result<(), Error> {
        let Some((saved, aliases)) = self.context(context)? else { return Ok(()) };
        let is_wanted = |id: ComponentId| aliases.same(&saved.components.list[id].text, component);
        let mut replace = |value: &mut SavedValue<'a>| {
            let new = value.read_as().and_then(|old| encode(&convert(old)));
            new.map(|new| *value = new).map_err(|error| error.about(component))
        };
        for entity in &mut saved.entities {
            let mut values = entity.components.iter_mut().filter(|(id, _)| is_wanted(*id));
            values.try_for_each(|(_, value)| replace(value)).map_err(|error| error.within(entity.place(context)))?;
        }
        let queued = saved.inbox.iter_mut().flat_map(|edit| &mut edit.values);
        queued.filter(|(id, _)| is_wanted(*id)).try_for_each(|(_, value)| replace(value))?;
        let kept = saved.collectors.iter_mut().flat_map(|collector| &mut collector.kept);
        let records = kept.filter(|kept| is_wanted(kept.component)).flat_map(|kept| &mut kept.records);
        records.flat_map(|(_, values)| values).flatten().try_for_each(replace)
    }

    /// Lets `edit` change the components of each entity.
    ///
    /// Collectors lose the values that they keep of a component that it sets or removes.
    pub fn for_each_entity(
        &mut self,
        context: &str,
        mut edit: impl FnMut(&mut OldEntity<'_, '_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some((saved, aliases)) = self.context(context)? else { return Ok(()) };
        let mut changed = HashSet::default();
        for entity in &mut saved.entities {
            let mut old = OldEntity { entity, names: &mut saved.components, aliases: &aliases, changed: &mut changed };
            edit(&mut old).map_err(|error| error.within(entity.place(context)))?;
        }
        let is_current = |id: ComponentId| !changed.contains(aliases.resolve(&saved.components.list[id].text));
        saved.collectors.iter_mut().for_each(|collector| collector.kept.retain(|kept| is_current(kept.component)));
        saved.unsettled.retain(|&id| is_current(id) || aliases.knows(&saved.components.list[id].text));
        Ok(())
    }

    /// Gives a context another name. A context in a struct can have an `alias` instead.
    pub fn rename_context(&mut self, old: &str, new: &str) {
        let named = self.saved.contexts.iter_mut().filter(|context| context.name.text == old);
        named.for_each(|context| context.name.text = new.to_owned().into());
    }

    /// Removes a state field, and returns its value if the save has one.
    pub fn take_state<T: DeserializeOwned>(&mut self, field: &str) -> Result<Option<T>, Error> {
        let value = self.remove_state(field).map(|value| value.read_as()).transpose();
        value.map_err(|error| error.within(format_args!("state field `{field}`")))
    }

    /// Adds or replaces a state field.
    pub fn set_state(&mut self, field: &str, value: impl Serialize) -> Result<(), Error> {
        let value = encode(&value).map_err(|error| error.within(format_args!("state field `{field}`")))?;
        self.remove_state(field);
        self.saved.state.push((Name { text: field.to_owned().into(), node: self.saved.root }, value));
        Ok(())
    }

    fn remove_state(&mut self, field: &str) -> Option<SavedValue<'a>> {
        let position = self.saved.state.iter().position(|(name, _)| self.parts.state.same(&name.text, field))?;
        Some(self.saved.state.remove(position).1)
    }

    /// `None` for a context that the game has gained since.
    fn context(&mut self, name: &str) -> Result<Option<(&mut SavedContext<'a>, Aliases)>, Error> {
        let contexts = &self.parts.contexts;
        match self.saved.contexts.iter_mut().find(|saved| contexts.same(&saved.name.text, name)) {
            Some(saved) => saved.unpack_columns().map(|()| Some((saved, self.parts.components_of(name)))),
            None if contexts.knows(name) => Ok(None),
            None => {
                let reason = format!("neither the save nor the game has a context `{name}`.");
                Err(Error::new(ErrorKind::WrongContexts, reason))
            }
        }
    }
}

impl OldEntity<'_, '_> {
    /// Its handle, as one of a context of kind `C`. Only an entity that was added to a save by hand has none.
    pub fn handle<C>(&self) -> Option<Entity<C>> {
        self.entity.handle.map(|handle| handle.typed())
    }

    /// Whether it has the component.
    pub fn has(&self, component: &str) -> bool {
        self.position(component).is_some()
    }

    /// The value of a component, if it has one.
    pub fn get<T: DeserializeOwned>(&self, component: &str) -> Result<Option<T>, Error> {
        let value = self.position(component).map(|position| self.entity.components[position].1.read_as());
        value.transpose().map_err(|error| error.about(component))
    }

    /// Adds or replaces a component. The value of a flag is `()`.
    pub fn set(&mut self, component: &str, value: impl Serialize) -> Result<(), Error> {
        let value = encode(&value).map_err(|error| error.about(component))?;
        self.remove(component);
        self.entity.components.push((self.names.id(component, self.entity.node), value));
        Ok(())
    }

    /// Removes a component, if it has it.
    pub fn remove(&mut self, component: &str) {
        self.changed.get_or_insert_with(self.aliases.resolve(component), str::to_owned);
        if let Some(position) = self.position(component) {
            self.entity.components.remove(position);
        }
    }

    fn position(&self, component: &str) -> Option<usize> {
        self.entity.components.iter().position(|&(id, _)| self.aliases.same(&self.names.list[id].text, component))
    }
}

impl fmt::Debug for OldSave<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OldSave").field("version", &self.saved.version).finish_non_exhaustive()
    }
}

impl fmt::Debug for OldEntity<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.entity.components.iter().map(|&(id, _)| &self.names.list[id].text)).finish()
    }
}
