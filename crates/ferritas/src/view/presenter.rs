//! What a game says about its entities' views.

use core::hash::Hash;

use super::ViewComponents;
use crate::matching::Matcher;
use crate::schema::{Entity, Schema};

/// Says how to make, update and free the view of an entity; [`EntityViews`](super::EntityViews) decides when.
///
/// Implement it for whatever owns the sprites, scene nodes or sounds.
pub trait Presenter<C: Schema> {
    /// What a view shows, such as `(Kind, Position, Option<Shield>)`. An entity has a view while it has those that
    /// are not optional.
    type Components: ViewComponents<C>;

    /// The view of one entity: a sprite, or its id.
    type View;

    /// Makes a visible view.
    fn make(&mut self, entity: Entity<C>, components: &Self::Components) -> Self::View;

    /// Shows components that differ from those that the view saw last.
    fn update(&mut self, view: &mut Self::View, change: Change<'_, C, Self::Components>);

    /// Hides the view of an entity that is gone, or shows it again when a rollback has brought the entity back.
    fn set_visible(&mut self, view: &mut Self::View, visible: bool);

    /// Frees a hidden view, once no rollback can bring its entity back.
    fn free(&mut self, view: Self::View);

    /// Narrows which entities have a view. The default leaves none out.
    fn matcher() -> Matcher<C> {
        Matcher::from_indices(&[], &[], &[])
    }

    /// What tells entities apart and stays the same for life, such as a bullet's owner and the frame it was fired in.
    ///
    /// A replay that spawns more or fewer entities deals out the handles of young ones differently. By default a view
    /// stays with its handle, and is updated to show whichever entity has that. With an identity it follows its
    /// entity to the new handle, and is never used for an entity with another identity.
    fn identity(components: &Self::Components) -> Option<impl Hash> {
        _ = components;
        None::<()>
    }
}

/// How an entity differs from what its view saw last; see [`Presenter::update`].
pub struct Change<'a, C, T> {
    pub(super) entity: Entity<C>,
    pub(super) previous: &'a T,
    pub(super) current: &'a T,
    pub(super) correction: Option<&'a T>,
}

impl<'a, C, T> Change<'a, C, T> {
    /// The entity.
    pub fn entity(&self) -> Entity<C> {
        self.entity
    }

    /// What the view saw last.
    pub fn previous(&self) -> &'a T {
        self.previous
    }

    /// What to show.
    pub fn current(&self) -> &'a T {
        self.current
    }

    /// What the view should have seen in place of [`previous`](Self::previous), if a rollback has shown that to be
    /// wrong. The difference between the two is the error to smooth over; the rest of the change is ordinary motion.
    ///
    /// Where the entity has no such frame to compare, as after a seek back, it is [`current`](Self::current).
    pub fn correction(&self) -> Option<&'a T> {
        self.correction
    }
}

impl<C: Schema, T: core::fmt::Debug> core::fmt::Debug for Change<'_, C, T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let Self { entity, previous, current, correction } = self;
        let mut change = f.debug_struct("Change");
        change.field("entity", entity).field("previous", previous).field("current", current);
        change.field("correction", correction).finish()
    }
}
