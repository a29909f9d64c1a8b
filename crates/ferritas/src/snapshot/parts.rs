//! The contexts and the state fields of a world, without their types.

use core::any::Any;

use crate::context::{Context, ContextState, Contexts, Core, Includes, StateField, Visitor};
use crate::schema::{Error, Schema};
use crate::util::DeferredPanic;
use crate::util::prelude::*;

/// A copy of a context's state, or of a state field.
pub(crate) type Value = Box<dyn Any + Send + Sync>;

const IN_ORDER: &str = "a snapshot has the parts of its type, in order";

pub(crate) struct ContextPart<W> {
    pub(crate) core: fn(&W) -> &Core,
    pub(crate) core_mut: fn(&mut W) -> &mut Core,
    pub(crate) new_state: fn() -> ContextState,
}

pub(crate) trait FieldPart<W> {
    fn get<'a>(&self, world: &'a W) -> &'a dyn Any;

    fn clone_of(&self, value: &dyn Any) -> Value;

    /// Returns false if `to` is of another type.
    fn copy(&self, from: &dyn Any, to: &mut dyn Any) -> bool;

    fn swap(&self, world: &mut W, value: &mut dyn Any);
}

impl<W> dyn FieldPart<W> + '_ {
    /// Clones `from` into the memory that `to` has, if it has any.
    pub(crate) fn clone_into(&self, from: &dyn Any, to: &mut Option<Value>) {
        if !to.as_mut().is_some_and(|to| self.copy(from, &mut **to)) {
            *to = Some(self.clone_of(from));
        }
    }
}

impl<W, T: Clone + Send + Sync + 'static> FieldPart<W> for StateField<W, T> {
    fn get<'a>(&self, world: &'a W) -> &'a dyn Any {
        (self.get)(world)
    }

    fn clone_of(&self, value: &dyn Any) -> Value {
        Box::new(value.downcast_ref::<T>().expect(IN_ORDER).clone())
    }

    fn copy(&self, from: &dyn Any, to: &mut dyn Any) -> bool {
        let Some(to) = to.downcast_mut::<T>() else { return false };
        to.clone_from(from.downcast_ref().expect(IN_ORDER));
        true
    }

    fn swap(&self, world: &mut W, value: &mut dyn Any) {
        core::mem::swap((self.get_mut)(world), value.downcast_mut().expect(IN_ORDER));
    }
}

pub(crate) enum Part<'a, W> {
    Context(ContextPart<W>),
    Field(&'a dyn FieldPart<W>),
}

struct EachPart<'a, W> {
    position: usize,
    visit: &'a mut dyn FnMut(usize, Part<'_, W>),
}

impl<W> EachPart<'_, W> {
    fn next(&mut self, part: Part<'_, W>) {
        (self.visit)(self.position, part);
        self.position += 1;
    }
}

impl<W> Visitor<W> for EachPart<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        self.next(Part::Context(ContextPart {
            core: |world| world.part().core(),
            core_mut: |world| world.part_mut().core_mut(),
            new_state: ContextState::new::<C>,
        }));
    }

    fn state<T: Clone + Send + Sync + 'static>(&mut self, field: StateField<W, T>) {
        self.next(Part::Field(&field));
    }
}

/// Shows `visit` each part with its position, in the order of the fields.
pub(crate) fn each_part<W: Contexts>(visit: &mut dyn FnMut(usize, Part<'_, W>)) {
    W::visit(&mut EachPart { position: 0, visit });
}

/// Shows `visit` each context of `world` with its position among the parts.
pub(crate) fn each_core<W: Contexts>(world: &mut W, visit: &mut dyn FnMut(usize, &mut Core)) {
    each_part::<W>(&mut |position, part| {
        if let Part::Context(context) = part {
            visit(position, (context.core_mut)(world));
        }
    });
}

pub(super) fn state_of(value: &dyn Any) -> &ContextState {
    value.downcast_ref().expect(IN_ORDER)
}

/// Each is taken for every context, before the next.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// All that can fail. It changes nothing that can be seen.
    Prepare,
    /// Left out if anything has failed.
    Commit,
    End,
}

/// Gives `world` another state, all or nothing. `field` has the value for the state field at a position, and `context`
/// takes a step for the context at one.
pub(crate) fn rewind<'a, W: Contexts>(
    world: &mut W,
    field: &dyn Fn(usize) -> &'a dyn Any,
    context: &mut dyn FnMut(Step, usize, &mut Core) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut clones, mut outcome, mut panic) = (Vec::new(), Ok(()), DeferredPanic::default());
    swap_spare_fields(world, &mut clones);
    for step in [Step::Prepare, Step::Commit, Step::End] {
        let is_ready = outcome.is_ok() && !panic.is_held();
        each_part::<W>(&mut |position, part| {
            let skipped = match step {
                Step::Prepare => outcome.is_err() || panic.is_held(),
                Step::Commit => !is_ready,
                Step::End => false,
            };
            panic.catch(|| match (part, step) {
                _ if skipped => {}
                (Part::Context(part), _) => {
                    _ = context(step, position, (part.core_mut)(world)).map_err(|error| outcome = Err(error))
                }
                (Part::Field(part), Step::Prepare) => {
                    clones.resize_with(clones.len().max(position + 1), || None);
                    part.clone_into(field(position), &mut clones[position]);
                }
                (Part::Field(part), Step::Commit) => {
                    clones[position].iter_mut().for_each(|clone| part.swap(world, &mut **clone))
                }
                (Part::Field(_), Step::End) => {}
            });
        });
    }
    swap_spare_fields(world, &mut clones);
    panic.resume();
    outcome
}

/// The first context keeps the memory of the clones, so that a restore allocates nothing.
fn swap_spare_fields<W: Contexts>(world: &mut W, clones: &mut Vec<Option<Value>>) {
    let mut clones = Some(clones);
    each_core(world, &mut |_, core| {
        clones.take().into_iter().for_each(|clones| core::mem::swap(clones, core.spare_fields()))
    });
}
