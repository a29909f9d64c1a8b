//! Defining a prefab in code, or in a format of the game's choice.

use alloc::sync::Arc;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error as _};

use super::definition::{Change, Definition, DefinitionReader, Role, Section, Setting};
use super::document::Node;
use super::error::Position;
use super::value::{single, single_from};
use crate::context::{Bundle, split};
use crate::schema::{Component, ComponentList, Entity, Has, RawEntity, Schema};
use crate::util::prelude::*;

/// The definition of a prefab, to be [inserted](super::Prefabs::insert) under a name.
///
/// Build it with the methods below, which apply in the order of their calls, or deserialize it from any format
/// that describes itself. Its values and the prefabs that it names are checked when it is inserted.
#[must_use = "a prefab does nothing until it is inserted"]
pub struct Prefab<C: Schema> {
    pub(super) definition: Definition,
    /// Takes back `Send + Sync` for a `local` context.
    mode: PhantomData<C::Mode>,
}

impl<C: Schema> Prefab<C> {
    /// A prefab of one entity without components.
    pub fn new() -> Self {
        Self { definition: Definition { sections: vec![Section::default()] }, mode: PhantomData }
    }

    /// A prefab that starts as a copy of the one called `base`, and follows it when that is loaded again.
    pub fn extending(base: &str) -> Self {
        let mut prefab = Self::new();
        prefab.definition.sections[0].extends = Some((base.into(), Position::default()));
        prefab
    }

    fn change(&mut self, index: usize, change: Change) {
        let setting = Setting { info: &C::components()[index], at: Position::default(), change };
        self.definition.sections[0].settings.push(setting);
    }

    /// Adds components, in place of inherited ones. Each must be `Clone` or serializable.
    pub fn with(mut self, components: impl Bundle<C>) -> Self {
        split(&mut Some(components), &mut |index, value| {
            self.change(index, Change::Value(Arc::new(single_from(&C::components()[index], value))))
        });
        self
    }

    /// Adds a component that points to a part of the same instance: `""` is the root, and `"turret/barrel"` a
    /// child's child. The path starts at the prefab that is inserted.
    pub fn with_link<T: Component>(mut self, path: &str, component: fn(Entity<C>) -> T) -> Self
    where
        C: Has<T>,
    {
        let make = move |target: RawEntity| single(&C::components()[C::INDEX], Box::new(component(target.typed())));
        self.change(C::INDEX, Change::Link(path.into(), Arc::new(make)));
        self
    }

    /// Changes some fields of an inherited component. `edit` runs again whenever the base is loaded again.
    pub fn modify<T: Component>(mut self, edit: impl Fn(&mut T) + Send + Sync + 'static) -> Self
    where
        C: Has<T>,
    {
        self.change(C::INDEX, Change::Modify(Arc::new(move |value| value.downcast_mut().into_iter().for_each(&edit))));
        self
    }

    /// Takes inherited components away.
    pub fn without<L: ComponentList<C>>(mut self) -> Self {
        L::each(&mut |index| self.change(index, Change::Remove));
        self
    }

    /// Adds a child. If one of that name is inherited, `child` changes it; or replaces it, if it extends a prefab.
    pub fn with_child(self, name: &str, child: Self) -> Self {
        self.with_below(Role::Child, name, child)
    }

    /// Adds an entity to a scene, as [`with_child`](Self::with_child) adds a child.
    pub fn with_entity(self, name: &str, entity: Self) -> Self {
        self.with_below(Role::Member, name, entity)
    }

    /// Takes an inherited child away, or an inherited entity of a scene.
    pub fn without_part(mut self, name: &str) -> Self {
        self.definition.sections.push(Section { name: Some(name.into()), is_removal: true, ..Section::default() });
        self
    }

    fn with_below(mut self, role: Role, name: &str, below: Self) -> Self {
        let sections = &mut self.definition.sections;
        let first = sections.len();
        sections.extend(below.definition.sections);
        sections[first..].iter_mut().for_each(|section| section.parent += first);
        let top = &mut sections[first];
        (top.parent, top.role, top.name) = (0, role, Some(name.into()));
        self
    }
}

impl<C: Schema> Default for Prefab<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C: Schema> Clone for Prefab<C> {
    fn clone(&self) -> Self {
        Self { definition: self.definition.clone(), mode: PhantomData }
    }
}

impl<C: Schema> fmt::Debug for Prefab<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let root = &self.definition.sections[0];
        let components: Vec<_> = root.settings.iter().map(|setting| setting.info.name()).collect();
        let extends = root.extends.as_ref().map(|(base, _)| base);
        f.debug_struct("Prefab").field("extends", &extends).field("components", &components).finish_non_exhaustive()
    }
}

impl<'de, C: Schema> Deserialize<'de> for Prefab<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let definition =
            DefinitionReader::new(C::components()).prefab(Node::deserialize(deserializer)?, Position::default());
        Ok(Self { definition: definition.map_err(|error| D::Error::custom(error.reason()))?, mode: PhantomData })
    }
}
