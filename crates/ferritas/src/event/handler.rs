//! Handlers, which run at once.

use std::cell::RefCell;
use std::fmt;
use std::sync::Mutex;

use foldhash::HashMap;

use super::callback::{Callback, Origin, call};
use super::edits::Author;
use super::{Edits, Ended, Subscription};
use crate::context::Context;
use crate::entity::Entity;
use crate::error::{Error, OrPanic};
use crate::fault::lock;
use crate::group::Group;
use crate::storage::{ComponentInfo, ComponentRef, LocalSchema, Schema};

/// The events that a handler can subscribe to; see [`Context::on`].
///
/// For one change, groups fire in the order they were created, and the entity last. A replace fires
/// `Removed`, `Added` and `Updated` in each group that holds the entity and names the component.
#[non_exhaustive]
pub enum On<C> {
    /// An entity has been created, with all the components it was spawned with.
    Created,
    /// An entity is about to be destroyed, and still has its components.
    Destroying,
    /// An entity has been destroyed.
    Destroyed,
    /// An entity is now both destroyed and [retained](Context::retain) by nobody.
    Released,
    /// A group has been created; see [`Event::group`].
    GroupCreated,
    /// An entity entered the group, or a member's component was replaced.
    Added(Group<C>),
    /// An entity left the group, or a member's component was replaced.
    Removed(Group<C>),
    /// A member's component was replaced or written.
    Updated(Group<C>),
    /// An entity entered the group.
    Entered(Group<C>),
    /// An entity left the group.
    Left(Group<C>),
    /// The entity gained a component.
    ComponentAdded(Entity<C>),
    /// The entity lost a component.
    ComponentRemoved(Entity<C>),
    /// A component of the entity was replaced or written.
    ComponentReplaced(Entity<C>),
    /// The entity has been destroyed. Its handlers end after this.
    EntityDestroyed(Entity<C>),
}

impl<C> Clone for On<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for On<C> {}

impl<C: Schema> fmt::Debug for On<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.split() {
            (kind, Subject::Context) => write!(f, "{kind:?}"),
            (kind, Subject::Group(group)) => write!(f, "{kind:?} of {group:?}"),
            (kind, Subject::Entity(entity)) => write!(f, "{kind:?} of {entity:?}"),
        }
    }
}

enum Subject<C> {
    Context,
    Group(Group<C>),
    Entity(Entity<C>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Created,
    Destroying,
    Destroyed,
    Released,
    GroupCreated,
    Added,
    Removed,
    Updated,
    Entered,
    Left,
}

impl<C> On<C> {
    fn split(self) -> (Kind, Subject<C>) {
        match self {
            Self::Created => (Kind::Created, Subject::Context),
            Self::Destroying => (Kind::Destroying, Subject::Context),
            Self::Destroyed => (Kind::Destroyed, Subject::Context),
            Self::Released => (Kind::Released, Subject::Context),
            Self::GroupCreated => (Kind::GroupCreated, Subject::Context),
            Self::Added(group) => (Kind::Added, Subject::Group(group)),
            Self::Removed(group) => (Kind::Removed, Subject::Group(group)),
            Self::Updated(group) => (Kind::Updated, Subject::Group(group)),
            Self::Entered(group) => (Kind::Entered, Subject::Group(group)),
            Self::Left(group) => (Kind::Left, Subject::Group(group)),
            Self::ComponentAdded(entity) => (Kind::Added, Subject::Entity(entity)),
            Self::ComponentRemoved(entity) => (Kind::Removed, Subject::Entity(entity)),
            Self::ComponentReplaced(entity) => (Kind::Updated, Subject::Entity(entity)),
            Self::EntityDestroyed(entity) => (Kind::Destroyed, Subject::Entity(entity)),
        }
    }
}

/// What a handler is told.
pub struct Event<'a, C> {
    pub(crate) entity: Entity<C>,
    pub(crate) group: Option<Group<C>>,
    pub(crate) previous: Option<ComponentRef<'a>>,
    pub(crate) current: Option<ComponentRef<'a>>,
}

impl<'a, C> Event<'a, C> {
    pub(crate) fn of(entity: Entity<C>) -> Self {
        Self { entity, group: None, previous: None, current: None }
    }

    /// The entity that changed. For [`On::GroupCreated`] it is [`Entity::DANGLING`].
    pub fn entity(&self) -> Entity<C> {
        self.entity
    }

    /// The group that fired or was created.
    pub fn group(&self) -> Option<Group<C>> {
        self.group
    }

    /// The component whose change this is. A spawn names the last of its components that the group's
    /// matcher names. There is none if an entity enters or leaves just by being created or destroyed.
    pub fn component(&self) -> Option<&'static ComponentInfo> {
        self.current.or(self.previous).map(ComponentRef::info)
    }

    /// The value that was removed or replaced. A write in place leaves none.
    pub fn previous(&self) -> Option<ComponentRef<'a>> {
        self.previous
    }

    /// The value that the entity has now.
    pub fn current(&self) -> Option<ComponentRef<'a>> {
        self.current
    }
}

impl<C> Clone for Event<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Event<'_, C> {}

impl<C: Schema> fmt::Debug for Event<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { entity, group, previous, current } = self;
        let mut event = f.debug_struct("Event");
        event
            .field("entity", entity)
            .field("group", group)
            .field("previous", previous)
            .field("current", current)
            .finish()
    }
}

type HandlerFn<C> = Callback<
    C,
    dyn FnMut(&Context<C>, Event<'_, C>, &mut Edits<C>) + Send,
    dyn FnMut(&Context<C>, Event<'_, C>, &mut Edits<C>),
>;

pub(crate) struct Handler<C: Schema> {
    kind: Kind,
    author: Author,
    pub(crate) token: Subscription,
    callback: HandlerFn<C>,
}

/// Whose events a handler hears.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Context,
    Group(u32),
    Slot(u32),
}

pub(crate) struct Handlers<C: Schema> {
    /// No list is empty.
    by_topic: HashMap<Topic, Vec<Handler<C>>>,
    watched_entities: usize,
    next_serial: u64,
}

impl<C: Schema> Drop for Handlers<C> {
    fn drop(&mut self) {
        // A hash table leaks the rest if a destructor panics; its drain does not.
        self.by_topic.drain().for_each(drop);
    }
}

impl<C: Schema> Handlers<C> {
    pub(crate) fn new() -> Self {
        Self { by_topic: HashMap::default(), watched_entities: 0, next_serial: 0 }
    }

    #[inline]
    pub(crate) fn of(&self, topic: Topic) -> &[Handler<C>] {
        self.by_topic.get(&topic).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn active(&self) -> usize {
        self.by_topic.values().flatten().filter(|handler| handler.token.is_active()).count()
    }

    pub(crate) fn watch_entities(&self) -> bool {
        self.watched_entities != 0
    }

    /// Takes out the handlers of `topic` whose tokens have ended.
    fn take_ended(&mut self, topic: Topic) -> Vec<Handler<C>> {
        let Some(handlers) = self.by_topic.get_mut(&topic) else { return Vec::new() };
        if handlers.iter().any(|handler| handler.token.is_active()) {
            return handlers.extract_if(.., |handler| !handler.token.is_active()).collect();
        }
        self.watched_entities -= usize::from(matches!(topic, Topic::Slot(_)));
        self.by_topic.remove(&topic).unwrap_or_default()
    }
}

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
        self.subscribe(event, Origin::of(&handler), Callback::Send(Mutex::new(Box::new(handler))))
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
        self.subscribe(event, Origin::of(&handler), Callback::Local(RefCell::new(Box::new(handler) as Box<_>)))
    }

    #[track_caller]
    fn subscribe(&mut self, event: On<C>, origin: Origin, callback: HandlerFn<C>) -> Result<Subscription, Error> {
        self.catch_up()?;
        let (kind, subject) = event.split();
        let topic = match subject {
            Subject::Context => Topic::Context,
            Subject::Group(group) => {
                self.groups.matcher(group);
                Topic::Group(group.id)
            }
            Subject::Entity(entity) => {
                self.expect_alive(entity, "subscribe to")?;
                self.attached.insert(entity.slot());
                Topic::Slot(entity.raw.slot)
            }
        };
        let token = Subscription::new(&self.mailbox);
        token.bind(Ended::Handler(topic));
        let author = Author { serial: self.handlers.next_serial, origin };
        self.handlers.next_serial += 1;
        let handlers = self.handlers.by_topic.entry(topic).or_default();
        self.handlers.watched_entities += usize::from(handlers.is_empty() && matches!(topic, Topic::Slot(_)));
        handlers.push(Handler { kind, author, token: token.clone(), callback });
        self.rewire_topic(topic);
        Ok(token)
    }

    pub(crate) fn drop_ended_handlers(&mut self, topic: Topic) {
        let ended = self.handlers.take_ended(topic);
        self.rewire_topic(topic);
        self.fault.catch(|| drop(ended));
    }

    /// Calls those of `handlers` that want `kind`. A panic in one does not keep the event from the others.
    pub(crate) fn fire(&self, handlers: &[Handler<C>], kind: Kind, event: Event<'_, C>) {
        for handler in handlers.iter().filter(|handler| handler.kind == kind && handler.token.is_active()) {
            let mut edits = lock(&self.edits);
            edits.author = Some(handler.author);
            self.fault.catch(|| call!(C, &handler.callback, self, event, &mut edits));
            if std::mem::take(&mut edits.unsubscribed) {
                handler.token.unsubscribe();
            }
        }
    }

    pub(crate) fn fire_context(&self, kind: Kind, event: Event<'_, C>) {
        self.fire(self.handlers.of(Topic::Context), kind, event);
    }
}
