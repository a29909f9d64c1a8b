//! The frames of a timeline, without the type of its world.

use alloc::collections::VecDeque;
use core::ops::RangeInclusive;

use super::frame::Frame;
use crate::context::{FrameRecord, History};
use crate::schema::{Error, ErrorKind};
use crate::util::DeferredPanic;
use crate::util::prelude::*;

pub(super) struct Frames {
    /// By the position of a part; `None` for a state field.
    pub(super) histories: Vec<Option<History>>,
    /// Never empty.
    list: VecDeque<Frame>,
    /// Frames that are no longer held, for their memory.
    spare: Vec<Frame>,
    /// The number of the first in `list`.
    first: u64,
    confirmed: u64,
    /// The frame that the world was last committed as, or sought to.
    pub(super) current: u64,
    /// The frame that the shadows stand at. Reading another frame moves them.
    shadow: u64,
    /// Of `list`.
    bytes: usize,
    pub(super) limits: Limits,
}

pub(super) struct Limits {
    pub(super) frames: u64,
    pub(super) bytes: usize,
    pub(super) confirmed_kept: u64,
}

impl Frames {
    pub(super) fn new(histories: Vec<Option<History>>, mut frame: Frame, number: u64) -> Self {
        frame.count_bytes();
        let (bytes, limits) = (frame.bytes, Limits { frames: u64::MAX, bytes: usize::MAX, confirmed_kept: 0 });
        let [first, confirmed, current, shadow] = [number; 4];
        Self { histories, list: [frame].into(), spare: Vec::new(), first, confirmed, current, shadow, bytes, limits }
    }

    pub(super) fn held(&self) -> RangeInclusive<u64> {
        self.first..=self.first + (self.list.len() as u64 - 1)
    }

    pub(super) fn confirmed(&self) -> u64 {
        self.confirmed
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    #[cfg(feature = "persist")]
    pub(super) fn get(&self, frame: u64) -> Option<&Frame> {
        self.list.get(usize::try_from(frame.checked_sub(self.first)?).ok()?)
    }

    /// `frame` is held.
    pub(super) fn with_histories(&mut self, frame: u64) -> (&mut Frame, &mut [Option<History>]) {
        (&mut self.list[(frame - self.first) as usize], &mut self.histories)
    }

    /// `action` completes "cannot … frame 7".
    pub(super) fn expect_held(&self, frame: u64, action: &str) -> Result<(), Error> {
        let (first, last) = self.held().into_inner();
        let why = match frame {
            _ if frame < first => "It was confirmed, or a limit dropped it.",
            _ if frame > last => "It has not been committed.",
            _ => return Ok(()),
        };
        let message = format!("cannot {action} frame {frame}: the timeline holds frames {first} to {last}. {why}");
        Err(Error::new(ErrorKind::UnknownFrame, message))
    }

    /// Calls `visit` with each context's history and its record of each frame that lies between two.
    fn each_between(&mut self, from: u64, to: u64, visit: fn(&mut History, &mut FrameRecord)) {
        for step in 0..from.abs_diff(to) {
            let (frame, histories) = self.with_histories(if from < to { from + step + 1 } else { from - step });
            for (history, record) in histories.iter_mut().zip(&mut frame.contexts) {
                history.iter_mut().for_each(|history| visit(history, record));
            }
        }
    }

    /// Takes time in proportion to the changes on the way.
    pub(super) fn move_shadows(&mut self, frame: u64) {
        let from = core::mem::replace(&mut self.shadow, frame);
        self.each_between(from, frame, History::cross);
    }

    /// Counts all that differs between the current frame and `frame` as changed.
    pub(super) fn include_changes_to(&mut self, frame: u64) {
        self.each_between(self.current, frame, |history, record| history.include(record));
    }

    pub(super) fn take_spare(&mut self) -> Frame {
        self.spare.pop().unwrap_or_else(|| Frame::with_parts(self.histories.len()))
    }

    /// Makes `frame` the one after the current, which the shadows have crossed, in place of any later ones.
    pub(super) fn push(&mut self, mut frame: Frame, panic: &DeferredPanic) {
        while *self.held().end() > self.current {
            let later = self.list.pop_back();
            self.recycle(later, panic);
        }
        frame.count_bytes();
        self.bytes += frame.bytes;
        self.list.push_back(frame);
        self.current += 1;
        self.shadow = self.current;
        while self.list.len() > 1 && (self.list.len() as u64 - 1 > self.limits.frames || self.bytes > self.limits.bytes)
        {
            self.drop_first(panic);
        }
        self.confirm(self.first, panic);
        // Else one large frame, as after a load, would hold its memory for good, and in time pass it on to all others.
        let most = self.limits.bytes.min(4 * self.list.back().map_or(0, |frame| frame.bytes) + (64 << 10));
        self.spare.retain(|spare| spare.bytes <= most);
    }

    /// `frame` is held, and not after the current one.
    pub(super) fn confirm(&mut self, frame: u64, panic: &DeferredPanic) {
        self.confirmed = self.confirmed.max(frame);
        let kept_from = self.confirmed.saturating_sub(self.limits.confirmed_kept);
        self.move_shadows(self.shadow.max(kept_from));
        while self.first < kept_from {
            self.drop_first(panic);
        }
        let (frame, histories) = self.with_histories(self.confirmed);
        histories
            .iter()
            .zip(&frame.contexts)
            .for_each(|(history, record)| history.iter().for_each(|it| it.confirm(record)));
    }

    fn drop_first(&mut self, panic: &DeferredPanic) {
        let first = self.list.pop_front();
        self.first += 1;
        self.recycle(first, panic);
        // Nothing goes back across the first frame.
        self.list[0].clear(panic);
    }

    fn recycle(&mut self, frame: Option<Frame>, panic: &DeferredPanic) {
        if let Some(mut frame) = frame {
            self.bytes -= frame.bytes;
            frame.clear(panic);
            self.spare.push(frame);
        }
    }
}
