//! Subscribing a handler.

use super::edits::Edits;
use super::event::{Event, On, Subject};
use super::origin::Origin;
use crate::context::Context;
use crate::context::casts::LocalOnly;
use crate::observe::{Subscription, Topic};
use crate::schema::{Error, LocalSchema, OrPanic, Schema};
use crate::util::prelude::*;

impl<C: Schema> Context<C> {
    /// Subscribes a handler, which runs at once whenever `event` happens.
    ///
    /// The handler can read the context, in which every group and index is already current, and
    /// queue [`Edits`]. A handler of an entity ends with that entity.
    ///
    /// ```
    /// # use ferritas::prelude::*;
    /// # #[derive(Component, Clone)] struct Health(i32);
    /// # context!(Game: Health);
    /// # let mut game = Context::<Game>::new();
    /// let living = game.group(Matcher::all_of::<Health>());
    /// game.on(On::Updated(living), |game, event, edits| {
    ///     if game.entity(event.entity()).health().0 <= 0 {
    ///         edits.destroy(event.entity());
    ///     }
    /// });
    ///
    /// let hero = game.spawn(Health(10));
    /// game.replace(hero, Health(0));
    /// assert!(!game.contains(hero));
    /// ```
    ///
    /// # Panics
    ///
    /// If the event is that of a dead entity.
    #[track_caller]
    pub fn on(
        &mut self,
        event: On<C>,
        handler: impl FnMut(&Self, Event<'_, C>, &mut Edits<C>) + Send + 'static,
    ) -> Subscription {
        self.try_on(event, handler).or_panic()
    }

    /// Like [`on`](Self::on), but returns the error.
    #[track_caller]
    pub fn try_on(
        &mut self,
        event: On<C>,
        handler: impl FnMut(&Self, Event<'_, C>, &mut Edits<C>) + Send + 'static,
    ) -> Result<Subscription, Error> {
        self.subscribe(event, Origin::of(&handler), handler)
    }

    /// Like [`on`](Self::on), for a handler that is not `Send`.
    #[track_caller]
    pub fn on_local(
        &mut self,
        event: On<C>,
        handler: impl FnMut(&Self, Event<'_, C>, &mut Edits<C>) + 'static,
    ) -> Subscription
    where
        C: LocalSchema,
    {
        self.try_on_local(event, handler).or_panic()
    }

    /// Like [`on_local`](Self::on_local), but returns the error.
    #[track_caller]
    pub fn try_on_local(
        &mut self,
        event: On<C>,
        handler: impl FnMut(&Self, Event<'_, C>, &mut Edits<C>) + 'static,
    ) -> Result<Subscription, Error>
    where
        C: LocalSchema,
    {
        let (origin, mut handler) = (Origin::of(&handler), LocalOnly::new::<C>(handler));
        self.subscribe(event, origin, move |context, event, edits| handler.get_mut()(context, event, edits))
    }

    #[track_caller]
    fn subscribe(
        &mut self,
        event: On<C>,
        origin: Origin,
        mut handler: impl FnMut(&Self, Event<'_, C>, &mut Edits<C>) + Send + 'static,
    ) -> Result<Subscription, Error> {
        let (kind, subject) = event.split();
        let topic = match subject {
            Subject::Context => Topic::Context,
            Subject::Group(group) => {
                self.core.groups.resolve(group.raw);
                Topic::Group(group.raw.id)
            }
            Subject::Entity(entity) => Topic::Entity(entity.raw),
        };
        self.core.add_handler(
            topic,
            kind,
            origin,
            Box::new(move |core, event, edits| handler(Self::of(core), event.typed(), Edits::of(edits))),
        )
    }
}
