//! The frame around every call that may run user code.

use crate::context::untyped::Core;
use crate::observe::Ended;
use crate::schema::Error;

/// A call in progress. Only [`Core::call`] makes one, so what is done through it is always brought to its end.
pub struct Call<'a> {
    pub(in crate::context) core: &'a mut Core,
    _made_by_core: (),
}

impl Call<'_> {
    /// Runs user code in the middle of a change. A panic is held back until the call ends, and gives `None`.
    #[inline]
    pub(in crate::context) fn guarded<R>(&mut self, user_code: impl FnOnce(&mut Call<'_>) -> R) -> Option<R> {
        self.core.guarded(|core| user_code(&mut Call { core, _made_by_core: () }))
    }
}

impl Core {
    /// [Catches up](Self::catch_up), runs `body`, runs the edits that handlers have queued, and then lets a panic that
    /// was held back go on.
    #[inline]
    pub(in crate::context) fn call<R>(
        &mut self,
        body: impl FnOnce(&mut Call<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.catch_up()?;
        self.resume_call(body)
    }

    /// The rest of a [`call`](Self::call) that caught up earlier, and has had the context borrowed since.
    #[inline]
    pub(in crate::context) fn resume_call<R>(
        &mut self,
        body: impl FnOnce(&mut Call<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let outcome = Call { core: self, _made_by_core: () }.guarded(body);
        self.finish()?;
        outcome.expect("`finish` does not return if the body has panicked")
    }

    /// Lends the general path to a seek. No handler runs in it, and `end_restore` lets a panic go on.
    pub(in crate::context) fn within_seek(&mut self, body: impl FnOnce(&mut Call<'_>)) {
        Call { core: self, _made_by_core: () }.guarded(body);
    }

    #[inline]
    fn finish(&mut self) -> Result<(), Error> {
        let outcome = self.run_queued_edits();
        self.panic.resume();
        outcome
    }

    /// Deals with what happened behind the context's back: dropped collectors, ended subscriptions,
    /// and the writes of a query that never finished.
    #[inline]
    pub(in crate::context) fn catch_up(&mut self) -> Result<(), Error> {
        // Catching up runs user code, which may leave more behind.
        while !self.is_caught_up() {
            self.catch_up_once()?;
        }
        Ok(())
    }

    #[cold]
    fn catch_up_once(&mut self) -> Result<(), Error> {
        self.resume_call(|call| {
            call.core.remove_ended();
            call.report_unfinished_query();
            Ok(())
        })
    }

    /// For the fast paths, once their change is complete: a dropped collector must not go on growing.
    #[inline(always)]
    pub(super) fn remove_ended_if_any(&mut self) {
        if self.drop_queue.is_waiting() {
            self.remove_ended();
            self.panic.resume();
        }
    }

    #[cold]
    fn remove_ended(&mut self) {
        while let Some(ended) = self.drop_queue.next() {
            match ended {
                Ended::Collector(id) => self.remove_collector(id),
                Ended::Tracker { id, column } => self.remove_tracker(id, column),
                Ended::Handler { topic, serial } => self.remove_handler(topic, serial),
                Ended::Listener { column, entity, serial } => self.remove_listener(column, entity, serial),
            }
        }
    }
}
