//! Subscribing a listener.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use super::Subscription;
use super::callback::{Callback, Origin};
use super::listeners::{Listener, ListenerFn};
use crate::component::Listenable;
use crate::context::{Context, Includes};
use crate::entity::Entity;
use crate::storage::{Has, LocalSchema, Schema};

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
        let (token, priority) = (Subscription::new(&self.mailbox), T::META.listener_priority);
        Listen { context: self, token, entity: None, priority, with_current: false, component: PhantomData }
    }
}

fn world_of<W: 'static>(world: &mut dyn Any) -> &mut W {
    world.downcast_mut().expect("a listener is called with the type that it asked for")
}

/// The value is copied, so that the listener can have its world mutably.
fn tell_added<C: Has<T>, T: Listenable, W: Includes<Context<C>> + 'static>(
    mut listener: impl FnMut(&mut W, Entity<C>, &T),
) -> impl FnMut(&mut dyn Any, Entity<C>) {
    move |world, entity| {
        let world = world_of::<W>(world);
        if let Some(value) = W::part(world).get::<T>(entity).cloned() {
            listener(world, entity, &value);
        }
    }
}

fn tell_removed<C, W: 'static>(mut listener: impl FnMut(&mut W, Entity<C>)) -> impl FnMut(&mut dyn Any, Entity<C>) {
    move |world, entity| listener(world_of(world), entity)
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
        self.subscribe::<W>(true, Origin::of(&listener), Callback::Send(Mutex::new(Box::new(tell_added(listener)))))
    }

    /// Subscribes `listener` for entities that lost their `T` and have none now. Unless it is the
    /// listener [`of`](Self::of) one entity, that includes the destroyed.
    #[track_caller]
    pub fn removed<W, F>(self, listener: F) -> Subscription
    where
        W: Includes<Context<C>> + 'static,
        F: FnMut(&mut W, Entity<C>) + Send + 'static,
    {
        self.subscribe::<W>(false, Origin::of(&listener), Callback::Send(Mutex::new(Box::new(tell_removed(listener)))))
    }

    /// Like [`added`](Self::added), for a listener that is not `Send`.
    #[track_caller]
    pub fn added_local<W, F>(self, listener: F) -> Subscription
    where
        C: LocalSchema,
        W: Includes<Context<C>> + 'static,
        F: FnMut(&mut W, Entity<C>, &T) + 'static,
    {
        self.subscribe::<W>(
            true,
            Origin::of(&listener),
            Callback::Local(RefCell::new(Box::new(tell_added(listener)) as Box<_>)),
        )
    }

    /// Like [`removed`](Self::removed), for a listener that is not `Send`.
    #[track_caller]
    pub fn removed_local<W, F>(self, listener: F) -> Subscription
    where
        C: LocalSchema,
        W: Includes<Context<C>> + 'static,
        F: FnMut(&mut W, Entity<C>) + 'static,
    {
        self.subscribe::<W>(
            false,
            Origin::of(&listener),
            Callback::Local(RefCell::new(Box::new(tell_removed(listener)) as Box<_>)),
        )
    }

    #[track_caller]
    fn subscribe<W: 'static>(self, added: bool, origin: Origin, callback: ListenerFn<C>) -> Subscription {
        self.context.add_listener(Listener {
            component: C::INDEX,
            entity: self.entity,
            added,
            priority: self.priority,
            serial: 0,
            wants_current: AtomicBool::new(added && self.with_current),
            world: (TypeId::of::<W>(), std::any::type_name::<W>()),
            origin,
            token: self.token.clone(),
            callback,
        });
        self.token
    }
}

impl<C: Schema, T> fmt::Debug for Listen<'_, C, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listen").field("entity", &self.entity).field("priority", &self.priority).finish_non_exhaustive()
    }
}
