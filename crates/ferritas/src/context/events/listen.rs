//! Subscribing a listener.

use core::any::{Any, TypeId};
use core::fmt;
use core::marker::PhantomData;
use core::sync::atomic::AtomicBool;

use super::listeners::{Listener, ListenerFn};
use super::origin::Origin;
use crate::context::Context;
use crate::context::casts::LocalOnly;
use crate::context::contexts::Includes;
use crate::observe::Subscription;
use crate::schema::{Entity, Has, Listenable, LocalSchema, RawEntity, Schema};
use crate::util::platform::Mutex;
use crate::util::prelude::*;

/// A listener of the component `T`, about to be subscribed; see [`Context::listen`].
#[must_use = "end with `added` or `removed` to subscribe the listener"]
pub struct Listen<'a, C: Schema, T> {
    context: &'a mut Context<C>,
    token: Subscription,
    entity: Option<Entity<C>>,
    priority: i32,
    with_current: bool,
    component: PhantomData<fn() -> T>,
}

impl<C: Schema> Context<C> {
    /// Starts to subscribe a listener of `T`, which is told of changes once a frame, with the latest value.
    ///
    /// A listener takes either this context or the whole [`Contexts`](trait@crate::Contexts) struct, and may
    /// change anything; listeners hear of that in the next frame. It hears every change after it has
    /// subscribed, and may hear earlier ones of the same frame.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// #[derive(Component, Clone)]
    /// #[component(unique, event)]
    /// struct Score(u32);
    /// context!(Game: Score);
    ///
    /// #[derive(Contexts, Default)]
    /// struct World {
    ///     game: Context<Game>,
    ///     #[contexts(skip)]
    ///     label: String,
    /// }
    ///
    /// let mut world = World::default();
    /// world.game.listen::<Score>().added(|world: &mut World, _, score| world.label += &score.0.to_string());
    /// world.game.set_score(1).replace_score(2);
    /// world.notify_listeners();
    /// assert_eq!(world.label, "2");
    /// ```
    pub fn listen<T: Listenable>(&mut self) -> Listen<'_, C, T>
    where
        C: Has<T>,
    {
        let (token, priority) = (Subscription::new(&self.core.drop_queue), T::META.listener_priority);
        Listen { context: self, token, entity: None, priority, with_current: false, component: PhantomData }
    }
}

fn world_of<W: 'static>(world: &mut dyn Any) -> &mut W {
    world.downcast_mut().expect("a listener is called with the type that it asked for")
}

impl<C: Has<T>, T: Listenable> Listen<'_, C, T> {
    /// Listens to this entity alone, and ends with it: at once, if it is dead.
    pub fn of(self, entity: Entity<C>) -> Self {
        Self { entity: Some(entity), ..self }
    }

    /// Lower runs first, and ties keep the order subscribed. The default is that of the component's attribute, or 0.
    pub fn with_priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Also tells an `added` listener of the values that exist already, when listeners next run. If
    /// another listener subscribes it, that is still in the same frame.
    pub fn with_current(self) -> Self {
        Self { with_current: true, ..self }
    }

    /// The token that subscribing will return, for a listener that unsubscribes itself.
    pub fn subscription(&self) -> Subscription {
        self.token.clone()
    }

    /// Subscribes `listener` for entities whose `T` was added, replaced or written, and is still there.
    #[track_caller]
    pub fn added<W, F>(self, listener: F) -> Subscription
    where
        W: Includes<Context<C>> + 'static,
        F: FnMut(&mut W, Entity<C>, &T) + Send + 'static,
    {
        self.subscribe_added(Origin::of(&listener), listener)
    }

    /// Subscribes `listener` for entities that lost their `T` and have none now. Unless it is the
    /// listener [`of`](Self::of) one entity, that includes the destroyed.
    #[track_caller]
    pub fn removed<W, F>(self, listener: F) -> Subscription
    where
        W: Includes<Context<C>> + 'static,
        F: FnMut(&mut W, Entity<C>) + Send + 'static,
    {
        self.subscribe_removed(Origin::of(&listener), listener)
    }

    /// Like [`added`](Self::added), for a listener that is not `Send`.
    #[track_caller]
    pub fn added_local<W, F>(self, listener: F) -> Subscription
    where
        C: LocalSchema,
        W: Includes<Context<C>> + 'static,
        F: FnMut(&mut W, Entity<C>, &T) + 'static,
    {
        let (origin, mut listener) = (Origin::of(&listener), LocalOnly::new::<C>(listener));
        self.subscribe_added(origin, move |world, entity, value| listener.get_mut()(world, entity, value))
    }

    /// Like [`removed`](Self::removed), for a listener that is not `Send`.
    #[track_caller]
    pub fn removed_local<W, F>(self, listener: F) -> Subscription
    where
        C: LocalSchema,
        W: Includes<Context<C>> + 'static,
        F: FnMut(&mut W, Entity<C>) + 'static,
    {
        let (origin, mut listener) = (Origin::of(&listener), LocalOnly::new::<C>(listener));
        self.subscribe_removed(origin, move |world, entity| listener.get_mut()(world, entity))
    }

    #[track_caller]
    fn subscribe_added<W: Includes<Context<C>> + 'static>(
        self,
        origin: Origin,
        mut listener: impl FnMut(&mut W, Entity<C>, &T) + Send + 'static,
    ) -> Subscription {
        let tell = move |world: &mut dyn Any, entity: RawEntity| {
            let world = world_of::<W>(world);
            // The value is copied, so that the listener can have its world mutably.
            if let Some(value) = W::part(world).get::<T>(entity.typed()).cloned() {
                listener(world, entity.typed(), &value);
            }
        };
        self.subscribe::<W>(true, origin, Box::new(tell))
    }

    #[track_caller]
    fn subscribe_removed<W: 'static>(
        self,
        origin: Origin,
        mut listener: impl FnMut(&mut W, Entity<C>) + Send + 'static,
    ) -> Subscription {
        self.subscribe::<W>(false, origin, Box::new(move |world, entity| listener(world_of(world), entity.typed())))
    }

    #[track_caller]
    fn subscribe<W: 'static>(self, added: bool, origin: Origin, callback: ListenerFn) -> Subscription {
        self.context.core.add_listener(Listener {
            column: C::INDEX,
            entity: self.entity.map(|entity| entity.raw),
            added,
            priority: self.priority,
            serial: 0,
            wants_current: AtomicBool::new(added && self.with_current),
            world: (TypeId::of::<W>(), core::any::type_name::<W>()),
            origin,
            token: self.token.clone(),
            callback: Mutex::new(callback),
        });
        self.token
    }
}

impl<C: Schema, T> fmt::Debug for Listen<'_, C, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listen").field("entity", &self.entity).field("priority", &self.priority).finish_non_exhaustive()
    }
}
