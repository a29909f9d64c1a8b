//! The prefabs of one kind of context.

use alloc::borrow::Cow;
use alloc::sync::Arc;
use core::any::type_name;
use core::fmt;
use core::marker::PhantomData;

use super::definition::Role;
use super::extract::{Destination, extract, extract_for_copy};
use super::library::{File, Library};
use super::spawner::spawn_plainly;
use super::template::Setup;
use super::value::{PartValue, single};
use super::write::write;
use super::{Error, Prefab, Spawner};
use crate::context::Context;
use crate::relation::Relation;
use crate::schema::{self, Component, Entity, Has, OrPanic, RawEntity, RawSchema, Schema};
use crate::util::prelude::*;

/// The prefabs and scenes of a game by name, for any instance of the context `C`.
///
/// They are not part of a world's state: snapshots and saves hold only what was spawned. A clone is independent of
/// the original, and shares its memory.
pub struct Prefabs<C: Schema> {
    library: Library,
    /// Takes back `Send + Sync` for a `local` context.
    mode: PhantomData<C::Mode>,
}

impl<C: Schema> Prefabs<C> {
    /// An empty set. Prefabs with children need [`with_children`](Self::with_children) too, and scenes
    /// [`with_scenes`](Self::with_scenes).
    pub fn new() -> Self {
        let setup =
            Setup { schema: RawSchema::of::<C>(), handle_type: type_name::<Entity<C>>(), relations: [None, None] };
        Self { library: Library::new(setup), mode: PhantomData }
    }

    /// Names the relation that links a child to its parent, by a function that makes one: `with_children(ChildOf)`.
    ///
    /// # Panics
    ///
    /// If the component does not hold the parent, or there are prefabs already.
    #[must_use]
    #[track_caller]
    pub fn with_children<R: Relation<C>>(self, relation: fn(Entity<C>) -> R) -> Self
    where
        C: Has<R>,
    {
        self.with_relation(Role::Child, C::INDEX, Box::new(relation(RawEntity::placeholder(0).typed())))
    }

    /// Names the relation that links each entity of a scene to the scene's root: `with_scenes(InScene)`.
    ///
    /// # Panics
    ///
    /// As [`with_children`](Self::with_children) does.
    #[must_use]
    #[track_caller]
    pub fn with_scenes<R: Relation<C>>(self, relation: fn(Entity<C>) -> R) -> Self
    where
        C: Has<R>,
    {
        self.with_relation(Role::Member, C::INDEX, Box::new(relation(RawEntity::placeholder(0).typed())))
    }

    #[track_caller]
    fn with_relation(mut self, role: Role, index: usize, value: Box<dyn core::any::Any>) -> Self {
        let (info, setup) = (&C::components()[index], &mut self.library.setup);
        assert!(self.library.entries.is_empty(), "name the relation {} before the first prefab is added", info.name());
        let link = PartValue::linking(single(info, value), setup.handle_type);
        setup.relations[role as usize] =
            Some(link.unwrap_or_else(|error| panic!("cannot link by {}: {}", info.name(), error.reason())));
        self
    }

    /// Loads a JSON5 file, or all `.json5` files in a folder and below it, which may extend each other.
    ///
    /// It takes the place of what came from there before, and the prefabs that extend those follow.
    ///
    /// # Errors
    ///
    /// Fails, and changes nothing, if a file cannot be read or a prefab has a mistake.
    #[cfg(feature = "std")]
    pub fn load(&mut self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        self.library.load(path.as_ref())
    }

    /// As [`load`](Self::load), for a file that is in memory. Errors and later loads know it by `name`.
    pub fn load_bytes(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        let new = self.library.read(File { name: name.into(), identity: name.into() }, bytes.as_ref())?;
        self.library.replace(self.library.names_from(&|file| file.identity == name), new)
    }

    /// Adds a prefab, in place of one that was inserted under that name. Those that extend it follow.
    ///
    /// # Errors
    ///
    /// Fails, and changes nothing, if the prefab has a mistake or a file has one of that name.
    pub fn insert(&mut self, name: &str, prefab: Prefab<C>) -> Result<(), Error> {
        self.library.insert(vec![(name.into(), prefab.definition)])
    }

    /// [Inserts](Self::insert) all or none of several prefabs, which may extend each other in any order.
    pub fn insert_all<N: AsRef<str>>(
        &mut self,
        prefabs: impl IntoIterator<Item = (N, Prefab<C>)>,
    ) -> Result<(), Error> {
        self.library
            .insert(prefabs.into_iter().map(|(name, prefab)| (Arc::from(name.as_ref()), prefab.definition)).collect())
    }

    /// Whether there is a prefab of that name.
    pub fn contains(&self, name: &str) -> bool {
        self.library.entries.contains_key(name)
    }

    /// The names of all prefabs, sorted.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        let mut names: Vec<&str> = self.library.entries.keys().map(|name| &**name).collect();
        names.sort_unstable();
        names.into_iter()
    }

    /// The `T` that the root of a prefab starts with, such as a cost to be paid first. Its links name no entity.
    pub fn component<T: Component>(&self, name: &str) -> Option<&T>
    where
        C: Has<T>,
    {
        self.library.entries.get(name)?.template.parts[0].get(C::INDEX)?.get().downcast()
    }

    /// A hash of the names and of all that they spawn, for peers to compare before a game.
    ///
    /// How the files are spelt or divided makes no difference. Transient components are left out, and so are the
    /// values of those that are not serializable. It takes time in proportion to the data.
    pub fn checksum(&self) -> u64 {
        self.library.checksum()
    }

    /// Spawns an instance of a prefab or a scene, and returns its root.
    ///
    /// Each entity is placed as [`Context::spawn`] would place it. Handlers hear of them once all are there.
    ///
    /// # Panics
    ///
    /// If there is no such prefab, or a unique component or a primary key would be there twice. Then none is spawned.
    #[inline]
    #[track_caller]
    pub fn spawn(&self, context: &mut Context<C>, name: &str) -> Entity<C> {
        self.try_spawn(context, name).or_panic()
    }

    /// Like [`spawn`](Self::spawn), but returns the error.
    #[inline]
    pub fn try_spawn(&self, context: &mut Context<C>, name: &str) -> Result<Entity<C>, schema::Error> {
        spawn_plainly(self.library.template(name)?, context.core_mut()).map(RawEntity::typed)
    }

    /// Starts an instance that differs from its prefab.
    #[inline]
    pub fn build<'a>(&'a self, context: &'a mut Context<C>, name: &str) -> Spawner<'a, C> {
        Spawner::new(context, self.library.template(name).map(Cow::Borrowed))
    }

    /// Destroys the entities that are linked to a scene, also those of the scenes among them, and then its root.
    ///
    /// # Panics
    ///
    /// If the root is dead already.
    #[track_caller]
    pub fn unload(&self, context: &mut Context<C>, scene: Entity<C>) {
        self.try_unload(context, scene).or_panic();
    }

    /// Like [`unload`](Self::unload), but returns the error.
    pub fn try_unload(&self, context: &mut Context<C>, scene: Entity<C>) -> Result<(), schema::Error> {
        context.core_mut().unload(scene.raw, &|core| self.library.setup.all_of_scene(core, scene.raw))
    }

    /// Starts a copy of `entity` with its descendants and, if it is a scene, that scene's entities.
    ///
    /// Links among them lead to the copies, and other links stay, so the copy has the same parent. Transient
    /// components and names are left out, and so are a relation's dead targets. Handles are found in relations and in
    /// serializable components.
    pub fn copy<'a>(&self, context: &'a mut Context<C>, entity: Entity<C>) -> Spawner<'a, C> {
        let ready = context.core_mut().begin_spawn();
        let template = ready.and_then(|()| {
            extract_for_copy(&self.library.setup, context.core(), entity.raw, Destination::SameInstance)
        });
        Spawner::new(context, template.map(Cow::Owned))
    }

    /// As [`copy`](Self::copy), of an entity of another instance of the context.
    ///
    /// Links to entities that are not copied would name strangers there. A relation loses such targets, or is left
    /// out if it cannot do without; any other handle becomes [`Entity::DANGLING`].
    pub fn copy_into<'a>(&self, context: &'a mut Context<C>, source: &Context<C>, entity: Entity<C>) -> Spawner<'a, C> {
        let template = extract_for_copy(&self.library.setup, source.core(), entity.raw, Destination::Elsewhere);
        Spawner::new(context, template.map(Cow::Owned))
    }

    /// The text of a file with one prefab, called `name`, that spawns what [`copy_into`](Self::copy_into) would.
    ///
    /// Children keep their order. The sources of other relations are linked in the order of the file.
    ///
    /// # Errors
    ///
    /// Fails if the entity is dead, a component is not serializable, or the file would be past a limit.
    pub fn write(&self, context: &Context<C>, entity: Entity<C>, name: &str) -> Result<String, Error> {
        let setup = &self.library.setup;
        let text = extract(setup, context.core(), entity.raw, Destination::Elsewhere)
            .and_then(|template| write(setup, &template, name));
        text.map_err(|error| error.in_prefab(name).while_writing())
    }
}

impl<C: Schema> Default for Prefabs<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C: Schema> Clone for Prefabs<C> {
    fn clone(&self) -> Self {
        Self { library: self.library.clone(), mode: PhantomData }
    }
}

impl<C: Schema> fmt::Debug for Prefabs<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Prefabs ")?;
        f.debug_list().entries(self.names()).finish()
    }
}
