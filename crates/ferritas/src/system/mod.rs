//! Systems, and the features that list them.

mod debugger;
mod feature;
mod function;
mod packing;
mod probe;
mod reactive;
#[cfg(feature = "persist")]
mod steps;
mod timing;
mod tree;
mod wait;

use alloc::borrow::Cow;

pub use debugger::{Debugger, SystemInfo};
pub use feature::Feature;
pub use function::{IntoSystem, for_each_member, on_cleanup, on_initialize, on_tear_down};
pub use packing::{Packing, pack, pack_some};
pub use probe::{Activity, BatchInfo, SystemId};
pub(crate) use probe::{Probe, if_debugging};
pub(crate) use reactive::{Control, report_batch};
pub use reactive::{Reactive, Stateless};
#[cfg(feature = "persist")]
pub(crate) use steps::Step;
pub use timing::{Phase, Timing};
pub(crate) use tree::{Label, MemberStep, Node, Part, Reactions};
pub use wait::{Wait, WaitCause};

use crate::util::prelude::*;
use crate::util::short_name;

/// A part of a game's logic, which runs on a `W`: one [`Context`](crate::Context), or a struct of them.
///
/// Implement the phases that it takes part in; they share its state. A plain function needs no
/// implementation (see [`IntoSystem`]), and [`Reactive`] adds the reactive role.
///
/// A system's own fields are not part of snapshots or saves. Keep simulated state in components.
///
/// ```
/// # use ferritas::prelude::*;
/// #[derive(Component)]
/// struct Enemy;
/// context!(Game: Enemy);
///
/// struct Wave(usize);
///
/// impl System<Context<Game>> for Wave {
///     fn initialize(&mut self, game: &mut Context<Game>) {
///         game.spawn_batch((0..self.0).map(|_| Enemy));
///     }
/// }
///
/// let mut game = Context::<Game>::new();
/// Feature::<Context<Game>>::new("game").with(Wave(3)).tick(&mut game);
/// assert_eq!(game.len(), 3);
/// ```
#[allow(unused_variables)]
pub trait System<W> {
    /// The name by which a [`Feature`] finds it and tools show it. The default is its type's.
    fn name(&self) -> Cow<'_, str> {
        short_name::<Self>().into()
    }

    /// Within a feature, lower runs first, and ties keep the order added.
    fn priority(&self) -> i32 {
        0
    }

    /// Runs once, before the first frame.
    fn initialize(&mut self, world: &mut W) {}

    /// Runs in every frame.
    fn execute(&mut self, world: &mut W) {}

    /// Runs in every frame, after all systems have executed and listeners have been told.
    fn cleanup(&mut self, world: &mut W) {}

    /// Runs once, at the end.
    fn tear_down(&mut self, world: &mut W) {}

    /// Resumes collecting. Only a system that holds a [`Collector`](crate::Collector) itself implements this.
    fn activate(&mut self, world: &mut W) {}

    /// Stops collecting and forgets what was collected; see [`activate`](Self::activate).
    fn deactivate(&mut self, world: &mut W) {}

    /// Forgets what was collected; see [`activate`](Self::activate).
    fn clear(&mut self, world: &mut W) {}

    /// What the feature above it can reach of it.
    #[doc(hidden)]
    fn as_part(&mut self) -> Part<'_> {
        Part::Plain
    }
}

/// Implements every method of [`System`] that takes the world by one rule.
macro_rules! forward_phases {
    (|$this:ident, $world:ident, $method:ident| $body:expr) => {
        forward_phases!(@ $this $world $method $body, initialize execute cleanup tear_down activate deactivate clear);
    };
    (@ $this:ident $world:ident $method:ident $body:expr, $($phase:ident)*) => {$(
        #[inline]
        fn $phase(&mut self, $world: &mut W) {
            let $this = self;
            let $method = System::$phase;
            $body
        }
    )*};
}
use forward_phases;

/// Lets a game choose a system at run time, as a `Box<dyn System<W>>`.
impl<W, S: System<W> + ?Sized> System<W> for Box<S> {
    fn name(&self) -> Cow<'_, str> {
        S::name(self)
    }

    fn priority(&self) -> i32 {
        S::priority(self)
    }

    forward_phases!(|this, world, phase| phase(&mut **this, world));

    fn as_part(&mut self) -> Part<'_> {
        S::as_part(self)
    }
}
