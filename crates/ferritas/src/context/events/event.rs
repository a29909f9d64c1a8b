//! What handlers subscribe to, and what they are told.

use core::fmt;
use core::marker::PhantomData;

use crate::matching::{Group, RawGroup};
use crate::schema::{ComponentInfo, ComponentRef, Entity, RawEntity, Schema};

/// The events that a handler can subscribe to; see [`Context::on`](crate::Context::on).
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
    /// An entity is now both destroyed and [retained](crate::Context::retain) by nobody.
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

pub(super) enum Subject<C> {
    Context,
    Group(Group<C>),
    Entity(Entity<C>),
}

/// Those that one change fires come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Created,
    Destroying,
    Destroyed,
    Released,
    GroupCreated,
    Removed,
    Added,
    Updated,
    Entered,
    Left,
}

impl Kind {
    #[inline(always)]
    pub(super) fn bit(self) -> u16 {
        1 << self as u16
    }
}

impl<C> On<C> {
    pub(super) fn split(self) -> (Kind, Subject<C>) {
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

/// An [`Event`] without its kind of context.
#[derive(Clone, Copy)]
pub(super) struct RawEvent<'a> {
    pub(super) entity: RawEntity,
    pub(super) group: Option<RawGroup>,
    pub(super) previous: Option<ComponentRef<'a>>,
    pub(super) current: Option<ComponentRef<'a>>,
}

impl<'a> RawEvent<'a> {
    pub(super) fn of(entity: RawEntity) -> Self {
        Self { entity, group: None, previous: None, current: None }
    }

    #[inline(always)]
    pub(super) fn typed<C>(self) -> Event<'a, C> {
        Event { raw: self, schema: PhantomData }
    }
}

/// What a handler is told.
pub struct Event<'a, C> {
    raw: RawEvent<'a>,
    schema: PhantomData<fn() -> C>,
}

impl<'a, C> Event<'a, C> {
    /// The entity that changed. For [`On::GroupCreated`] it is [`Entity::DANGLING`].
    pub fn entity(&self) -> Entity<C> {
        self.raw.entity.typed()
    }

    /// The group that fired or was created.
    pub fn group(&self) -> Option<Group<C>> {
        self.raw.group.map(RawGroup::typed)
    }

    /// The component whose change this is. A spawn names the last of its components that the group's
    /// matcher names. There is none if an entity enters or leaves just by being created or destroyed.
    pub fn component(&self) -> Option<&'static ComponentInfo> {
        self.raw.current.or(self.raw.previous).map(ComponentRef::info)
    }

    /// The value that was removed or replaced. A write in place leaves none.
    pub fn previous(&self) -> Option<ComponentRef<'a>> {
        self.raw.previous
    }

    /// The value that the entity has now.
    pub fn current(&self) -> Option<ComponentRef<'a>> {
        self.raw.current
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
        let (entity, group, RawEvent { previous, current, .. }) = (&self.entity(), &self.group(), &self.raw);
        let mut event = f.debug_struct("Event");
        event
            .field("entity", entity)
            .field("group", group)
            .field("previous", previous)
            .field("current", current)
            .finish()
    }
}
