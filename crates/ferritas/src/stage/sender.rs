//! The messages that members send.

use core::fmt;

use super::declaration::Outbox;
use crate::context::Fields;
use crate::message::Messages;
use crate::util::prelude::*;

/// Sends to the world's field of type [`Messages<T>`].
///
/// Members that send run side by side, and their messages arrive in the order in which the members are written. A later
/// member that takes `&mut Messages<T>` waits for them, and reads them in the same frame.
pub struct Sender<'a, T>(&'a mut Vec<T>);

impl<T> Sender<'_, T> {
    /// As [`Messages::send`].
    #[inline]
    pub fn send(&mut self, message: T) {
        self.0.push(message);
    }
}

impl<T> Extend<T> for Sender<'_, T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, messages: I) {
        self.0.extend(messages);
    }
}

impl<T> fmt::Debug for Sender<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").field("sent", &self.0.len()).finish()
    }
}

pub(super) struct Sent<T> {
    field: usize,
    messages: Vec<T>,
}

impl<T> Sent<T> {
    pub(super) fn to(field: usize) -> Self {
        Self { field, messages: Vec::new() }
    }

    #[inline]
    pub(super) fn sender(&mut self) -> Sender<'_, T> {
        Sender(&mut self.messages)
    }
}

impl<T: Send + 'static> Outbox for Sent<T> {
    fn deliver(&mut self, fields: &mut Fields<'_>) {
        fields.get_mut::<Messages<T>>(self.field).extend(self.messages.drain(..));
    }
}
