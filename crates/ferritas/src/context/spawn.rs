//! Creating entities.

use super::Context;
use super::bundle::{Bundle, stage};
use super::write::{Call, Path};
use crate::schema::{Entity, Error, OrPanic, RawEntity, Schema};
use crate::util::hints::{is_bulky, out_of_line};
use crate::util::prelude::*;

impl<C: Schema> Context<C> {
    /// Creates an entity without components.
    ///
    /// Prefer [`spawn`](Self::spawn) or [`build`](Self::build): they place an entity beside those with
    /// the same components, which makes queries about twice as fast.
    #[inline]
    #[track_caller]
    pub fn create(&mut self) -> Entity<C> {
        self.spawn(())
    }

    /// Creates an entity with one component or a tuple of them. An `Option` among them that is `None` adds nothing.
    ///
    /// It appears with all of them at once, so it never passes through a group that a part would match.
    /// The handle is dead if a handler has destroyed the entity.
    ///
    /// # Panics
    ///
    /// If another entity has one of its unique components or primary keys.
    #[inline(always)]
    #[track_caller]
    pub fn spawn<B: Bundle<C>>(&mut self, bundle: B) -> Entity<C> {
        let () = B::DISTINCT;
        self.try_spawn(bundle).or_panic()
    }

    /// Like [`spawn`](Self::spawn), but returns the error.
    #[inline(always)]
    pub fn try_spawn<B: Bundle<C>>(&mut self, bundle: B) -> Result<Entity<C>, Error> {
        let () = B::DISTINCT;
        if const { is_bulky::<B>() } {
            return self.spawn_in_general(&mut Some(bundle));
        }
        match self.spawn_path::<B>() {
            Path::General => out_of_line(move || self.spawn_in_general(&mut Some(bundle))),
            path => Ok(self.spawn_directly(bundle, path)),
        }
    }

    #[inline(always)]
    fn spawn_path<B: Bundle<C>>(&self) -> Path {
        self.core.path(B::watch(self.typed_storage()) | self.core.lifecycle, || false)
    }

    #[inline(always)]
    fn spawn_directly<B: Bundle<C>>(&mut self, bundle: B, path: Path) -> Entity<C> {
        let shape = const { B::TERMS.placement(C::COMPONENTS).0 }.without(bundle.absent_shape());
        let (entity, slot) = self.core.storage.allocate(shape);
        bundle.insert(self.typed_storage_mut(), slot);
        if path == Path::Recorded {
            self.core.record_spawn(entity, slot);
        }
        entity.typed()
    }

    fn spawn_in_general<B: Bundle<C>>(&mut self, bundle: &mut Option<B>) -> Result<Entity<C>, Error> {
        self.core.begin_spawn()?;
        stage(bundle, &mut self.core);
        self.core.end_spawn().map(RawEntity::typed)
    }

    /// Spawns an entity for each bundle, and returns their handles.
    ///
    /// # Panics
    ///
    /// If a unique component or a primary key would be there twice. Then none is spawned.
    #[track_caller]
    pub fn spawn_batch<B: Bundle<C>>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity<C>> {
        let () = B::DISTINCT;
        self.try_spawn_batch(bundles).or_panic()
    }

    /// Like [`spawn_batch`](Self::spawn_batch), but returns the error.
    pub fn try_spawn_batch<B: Bundle<C>>(
        &mut self,
        bundles: impl IntoIterator<Item = B>,
    ) -> Result<Vec<Entity<C>>, Error> {
        let () = B::DISTINCT;
        self.core.call(|call| {
            if const { B::TERMS.placement(C::COMPONENTS).1 } {
                let checked = call.guarded(|call| check_batch::<C, B>(call, bundles.into_iter()));
                call.core.unstage_all();
                call.end_checks();
                spawn_each(call, checked.unwrap_or(Ok(Vec::new()))?.into_iter())
            } else {
                spawn_each(call, bundles.into_iter())
            }
        })
    }
}

fn spawn_each<C: Schema, B: Bundle<C>>(
    call: &mut Call<'_>,
    bundles: impl Iterator<Item = B>,
) -> Result<Vec<Entity<C>>, Error> {
    let mut entities = Vec::with_capacity(bundles.size_hint().0);
    call.core.reserve(const { &B::TERMS }, entities.capacity());
    call.core.unstage_all();
    for bundle in bundles {
        let context = Context::<C>::of_mut(call.core);
        let path = context.spawn_path::<B>();
        entities.push(if const { is_bulky::<B>() } || path == Path::General {
            stage(&mut Some(bundle), call.core);
            call.spawn_staged()?.typed()
        } else {
            context.spawn_directly(bundle, path)
        });
    }
    Ok(entities)
}

/// Checks each bundle against the context and against those before it.
fn check_batch<C: Schema, B: Bundle<C>>(
    call: &mut Call<'_>,
    bundles: impl Iterator<Item = B>,
) -> Result<Vec<B>, Error> {
    let mut checked = Vec::new();
    call.core.unstage_all();
    for bundle in bundles {
        stage(&mut Some(bundle), call.core);
        if let Err(error) = call.check_staged_links().and_then(|()| call.check_staged(checked.len())) {
            // Rust leaks a return value if the destructor of a local panics, so those of user code run first.
            checked.clear();
            return Err(error);
        }
        checked.extend(B::take_staged(call.core));
        call.core.unstage_all();
    }
    Ok(checked)
}
