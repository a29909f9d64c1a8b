//! One member of a stage, and the steps that it takes in a frame.
#![allow(unsafe_code)]

use core::time::Duration;

use super::declaration::{Buffers, Declaration};
use super::function::Function;
use super::usage::Usage;
use crate::context::Fields;
use crate::schema::{Error, OrPanic};
use crate::system::{Activity, Control, Label, Part, Phase, Probe, Reactions};
use crate::util::platform::{Payload, catch_unwind, timed};
use crate::util::prelude::*;

/// One run of a stage.
pub(super) struct Run<'a> {
    pub(super) fields: Fields<'a>,
    pub(super) probe: Option<&'a Probe>,
    /// Whether members measure their time.
    pub(super) timed: bool,
}

/// In each run it is opened, called, announced, and at the end of the stage has its edits applied. No step unwinds: the
/// first panic is held in `panic`.
pub(super) struct Member {
    pub(super) label: Label,
    reactions: Reactions,
    usages: Vec<Usage>,
    function: Box<dyn Function>,
    buffers: Buffers,
    /// Whether it is open and has something to do.
    due: bool,
    /// How long its last timed call took.
    pub(super) cost: Duration,
    pub(super) panic: Option<Payload>,
}

#[inline(always)]
fn guarded<R>(panic: &mut Option<Payload>, step: impl FnOnce() -> R) -> Option<R> {
    catch_unwind(step).map_err(|payload| _ = panic.get_or_insert(payload)).ok()
}

/// Runs a step that handlers hear of, so that a debugger can say whose changes those are.
fn attributed(
    label: &Label,
    probe: Option<&Probe>,
    panic: &mut Option<Payload>,
    step: &mut dyn FnMut() -> Result<(), Error>,
) {
    let mut run = || _ = guarded(panic, || step().or_panic());
    match probe {
        Some(probe) => _ = probe.during(Activity::System(label.id), &mut run),
        None => run(),
    }
}

impl Member {
    /// `function` has declared itself to `declaration`.
    pub(super) fn new(declaration: Declaration<'_>, function: Box<dyn Function>, reactions: Reactions) -> Self {
        let Declaration { member, usages, buffers, .. } = declaration;
        let label = Label::new(member.into(), 0);
        Self { label, reactions, usages, function, buffers, due: false, cost: Duration::ZERO, panic: None }
    }

    pub(super) fn usages(&self) -> &[Usage] {
        &self.usages
    }

    pub(super) fn as_child(&mut self) -> (&mut Label, Part<'_>) {
        (
            &mut self.label,
            if self.buffers.monitor.is_some() { Part::Reactive(&mut self.reactions) } else { Part::Plain },
        )
    }

    /// A component that it writes while a handler watches.
    pub(super) fn handled_component(&self, fields: &mut Fields<'_>) -> Option<&'static str> {
        self.buffers.queries.iter().find_map(|(context, log)| {
            let core = context.core(fields);
            log.handled_column(core).map(|column| core.schema().components[column].name())
        })
    }

    pub(super) fn control(&mut self, fields: &mut Fields<'_>, control: Control, probe: Option<&Probe>) {
        if let Some(monitor) = &mut self.buffers.monitor {
            monitor.control(fields, control, probe);
        }
    }

    /// Drains its batch, and readies the columns that it writes.
    #[inline]
    pub(super) fn open(&mut self, run: &mut Run<'_>) {
        let Buffers { monitor, queries, .. } = &mut self.buffers;
        let opened = guarded(&mut self.panic, || {
            let due = monitor.as_mut().is_none_or(|monitor| monitor.drain(&mut run.fields, run.probe));
            if due {
                queries.iter_mut().for_each(|(context, log)| log.open(context.core(&mut run.fields)));
            }
            due
        });
        self.due = opened == Some(true);
    }

    #[inline]
    pub(super) fn cover_marks(&self, fields: &mut Fields<'_>) {
        let tracking = self.buffers.queries.iter().filter(|(_, log)| log.is_tracking());
        tracking.for_each(|(context, log)| log.cover_marks(context.core(fields)));
    }

    /// # Safety
    ///
    /// During the call, nothing uses the world in a way that aliases its usages. No context has changed since
    /// [`cover_marks`](Self::cover_marks).
    #[inline]
    pub(super) unsafe fn call(&mut self, run: &Run<'_>) {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("system", name = self.label.name, phase = Phase::Execute.name()).entered();
        let mut call = || {
            if core::mem::take(&mut self.due) {
                // SAFETY: the buffers and the usages are those that the function declared. The caller promises the rest.
                guarded(&mut self.panic, || unsafe { self.function.call(&run.fields, &mut self.buffers) });
            }
        };
        if !run.timed {
            return call();
        }
        self.cost = timed(&mut call);
        if run.probe.is_some() {
            self.label.add_time(Phase::Execute, self.cost);
        }
    }

    /// Takes the steps up to its edits, with no other member running.
    #[inline]
    pub(super) fn run_alone(&mut self, run: &mut Run<'_>) {
        self.open(run);
        self.cover_marks(&mut run.fields);
        // SAFETY: the world is borrowed exclusively, and the marks have just been covered.
        unsafe { self.call(run) };
        self.announce(run);
    }

    /// Lets later members use its columns before it is announced.
    pub(super) fn close(&mut self, fields: &mut Fields<'_>) {
        self.buffers.queries.iter_mut().for_each(|(context, log)| log.close(context.core(fields)));
    }

    /// Tells collectors and handlers of its writes, and delivers its messages.
    #[inline]
    pub(super) fn announce(&mut self, run: &mut Run<'_>) {
        for (context, log) in self.buffers.queries.iter_mut().filter(|(_, log)| log.is_pending()) {
            attributed(&self.label, run.probe, &mut self.panic, &mut || log.announce(context.core(&mut run.fields)));
        }
        self.buffers.outboxes.iter_mut().for_each(|outbox| outbox.deliver(&mut run.fields));
    }

    #[inline]
    pub(super) fn apply_edits(&mut self, run: &mut Run<'_>) {
        for (context, log) in &mut self.buffers.commands {
            attributed(&self.label, run.probe, &mut self.panic, &mut || {
                log.run(context.core(&mut run.fields), &format_args!("the system `{}`", self.label.name))
            });
        }
    }
}
