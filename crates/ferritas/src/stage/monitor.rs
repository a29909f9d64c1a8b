//! The collector of a member that reacts.

use core::any::Any;

use crate::context::{Batch, Collector, CollectorId, Context, Fields};
use crate::schema::{Entity, Schema};
use crate::system::{Control, Probe, report_batch};

pub(super) trait Monitor: Any + Send {
    /// Returns whether there is something to react to.
    fn drain(&mut self, fields: &mut Fields<'_>, probe: Option<&Probe>) -> bool;

    fn control(&mut self, fields: &mut Fields<'_>, control: Control, probe: Option<&Probe>);
}

pub(super) struct MonitorOf<C: Schema> {
    pub(super) field: usize,
    pub(super) collector: Collector<C>,
    pub(super) id: CollectorId,
}

impl<C: Schema> Monitor for MonitorOf<C>
where
    Collector<C>: Send,
{
    fn drain(&mut self, fields: &mut Fields<'_>, probe: Option<&Probe>) -> bool {
        let batch = self.collector.drain(fields.get_mut(self.field));
        report_batch(probe, self.id, Entity::raw_slice(&batch));
        !batch.is_idle()
    }

    fn control(&mut self, fields: &mut Fields<'_>, control: Control, probe: Option<&Probe>) {
        control.apply(&self.collector, fields.get_mut::<Context<C>>(self.field), probe);
    }
}

/// What `monitor` has drained last, if it is of that kind of context.
pub(super) fn last_batch<C: Schema>(monitor: &mut dyn Monitor) -> Option<Batch<'_, C>> {
    (monitor as &mut dyn Any).downcast_mut::<MonitorOf<C>>().map(|monitor| monitor.collector.last_batch())
}
