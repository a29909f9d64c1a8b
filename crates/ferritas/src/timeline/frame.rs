//! What a timeline holds of one frame.

use core::any::Any;

use crate::context::FrameRecord;
use crate::snapshot::parts::Value;
use crate::util::DeferredPanic;
use crate::util::prelude::*;

/// Its lists go by the position of a part, so each has gaps where the other has entries.
#[derive(Default)]
pub(super) struct Frame {
    pub(super) contexts: Vec<FrameRecord>,
    /// State fields are copied whole.
    pub(super) fields: Vec<Option<Value>>,
    #[cfg(feature = "persist")]
    pub(super) checksum: Option<Checksum>,
    /// As it was last counted.
    pub(super) bytes: usize,
}

#[cfg(feature = "persist")]
#[derive(Clone, Copy)]
pub(super) struct Checksum {
    /// The terms of the contexts, which the next commit updates.
    pub(super) contexts: u64,
    pub(super) fields: u64,
}

impl Frame {
    pub(super) fn with_parts(parts: usize) -> Self {
        let mut frame = Self::default();
        frame.contexts.resize_with(parts, FrameRecord::default);
        frame.fields.resize_with(parts, || None);
        frame
    }

    pub(super) fn field(&self, position: usize) -> &dyn Any {
        self.fields[position].as_deref().expect("a frame has each state field")
    }

    /// Drops what it takes to undo the frame, and keeps the memory.
    pub(super) fn clear(&mut self, panic: &DeferredPanic) {
        self.contexts.iter_mut().for_each(|record| record.clear(panic));
    }

    pub(super) fn count_bytes(&mut self) {
        let records = self.contexts.iter().map(|record| size_of::<FrameRecord>() + record.bytes());
        let fields = self.fields.iter().flatten().map(|field| size_of_val(&**field));
        self.bytes = size_of::<Self>() + records.chain(fields).sum::<usize>();
    }
}
