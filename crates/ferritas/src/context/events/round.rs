//! Running the listeners of all contexts, once a frame, in one order of priority.

use core::any::Any;

use super::listeners::{Delivery, Rank};
use crate::context::untyped::Core;
use crate::schema::OrPanic;
use crate::util::platform::lock;
use crate::util::{DeferredPanic, shorten};

/// How often in one frame listeners that other listeners subscribed are told the current values.
const MAX_PASSES: usize = 64;

/// Each is taken for every context, before the next.
#[derive(Clone, Copy, Default)]
enum Step {
    #[default]
    NotStarted,
    /// Finds out whether there are listeners, and whether this is a call from one of them.
    Survey,
    QueueChanges,
    QueueCurrentValues,
    Deliver(Rank),
    FindNext,
    End,
}

#[derive(Default)]
pub(in crate::context) struct ListenerRound {
    step: Step,
    has_listeners: bool,
    is_nested: bool,
    /// The lowest rank that is queued.
    next: Option<Rank>,
    passes: usize,
    panic: DeferredPanic,
}

impl ListenerRound {
    /// Returns false after the last step, or lets the first panic of a listener go on.
    pub(in crate::context) fn next_step(&mut self) -> bool {
        self.step = match (self.step, self.next.take()) {
            (Step::NotStarted, _) => Step::Survey,
            (Step::Survey, _) if self.is_nested || !self.has_listeners => return false,
            (Step::Survey, _) => Step::QueueChanges,
            (Step::QueueCurrentValues | Step::FindNext, Some(rank)) => Step::Deliver(rank),
            (Step::Deliver(_), _) => Step::FindNext,
            (Step::QueueChanges | Step::FindNext, _) if self.passes < MAX_PASSES => {
                self.passes += 1;
                Step::QueueCurrentValues
            }
            (Step::QueueChanges | Step::QueueCurrentValues | Step::FindNext, _) => Step::End,
            (Step::End, _) => {
                self.panic.resume();
                return false;
            }
        };
        true
    }

    /// Takes the step for one context. While it returns a delivery, that is to be made and the step taken again.
    pub(in crate::context) fn step(&mut self, core: &mut Core) -> Option<Delivery> {
        let listeners = &mut core.listeners;
        match self.step {
            Step::Survey => {
                self.is_nested |= listeners.running;
                self.has_listeners |= !listeners.is_empty();
                // Without listeners, there is nobody whom a net change could spare anything.
                listeners.net_only &= listeners.withheld || !listeners.is_empty();
            }
            Step::QueueChanges if !listeners.withheld => {
                listeners.running = true;
                self.panic.catch(|| core.catch_up().map(|()| core.queue_changes()).or_panic());
            }
            Step::QueueCurrentValues if listeners.running => {
                core.queue_current_values();
                self.note_next(core);
            }
            Step::FindNext => self.note_next(core),
            Step::Deliver(rank) => return listeners.queue.pop_if(|next| next.rank == rank),
            Step::End => listeners.running = false,
            Step::NotStarted | Step::QueueChanges | Step::QueueCurrentValues => {}
        }
        None
    }

    fn note_next(&mut self, core: &Core) {
        self.next = self.next.into_iter().chain(core.listeners.queue.last().map(|next| next.rank)).min();
    }

    /// Calls a listener with `target`: what listeners were run on, which is called `world`, or else its own context.
    pub(in crate::context) fn deliver(&self, delivery: Delivery, target: &mut dyn Any, world: &str) {
        self.panic.catch(move || {
            let listener = &delivery.listener;
            if !listener.token.is_active() {
                return;
            }
            if !delivery.takes((*target).type_id()) {
                let (origin, wanted, given) = (listener.origin, shorten(listener.world.1), shorten(world));
                panic!("the listener {origin} takes a {wanted}, but listeners were run on a {given}. Run them on the {wanted}.")
            }
            lock(&listener.callback)(target, delivery.entity);
            drop(delivery);
        });
    }
}
