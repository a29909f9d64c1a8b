//! The handlers of one context.

use super::edits::{Author, EditQueue};
use super::event::{Kind, RawEvent};
use super::origin::Origin;
use crate::context::untyped::Core;
use crate::observe::{Ended, Subscription, Topic};
use crate::schema::{Error, RawEntity};
use crate::storage::Slot;
use crate::util::SerialList;
use crate::util::bits::ones;
use crate::util::prelude::*;

type Callback = Box<dyn FnMut(&Core, &RawEvent<'_>, &mut EditQueue) + Send>;

pub(super) struct Handler {
    kind: Kind,
    author: Author,
    token: Subscription,
    callback: Callback,
}

#[derive(Default)]
pub(in crate::context) struct Handlers {
    context: SerialList<Handler>,
    /// By the group's id.
    groups: Vec<SerialList<Handler>>,
    /// No list is empty.
    entities: HashMap<RawEntity, SerialList<Handler>>,
    /// The bits of every kind that a handler has ever wanted.
    kinds: u16,
    len: usize,
    next_serial: u64,
    pub(super) edits: EditQueue,
    /// The queue that takes turns with `edits`, while queued edits run.
    pub(super) spare_edits: EditQueue,
    /// The groups that a new entity enters or a dying one has yet to leave, in order, each with the last of the
    /// entity's columns that it names.
    pub(super) crossed: Vec<(u32, usize)>,
}

impl Drop for Handlers {
    fn drop(&mut self) {
        // A hash table leaks the rest if a destructor panics; its drain does not.
        self.entities.drain().for_each(drop);
    }
}

impl Handlers {
    #[inline]
    pub(in crate::context) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(in crate::context) fn watch_context(&self) -> bool {
        !self.context.is_empty()
    }

    #[inline(always)]
    fn of(&mut self, topic: Topic) -> Option<(&mut SerialList<Handler>, &mut EditQueue)> {
        let list = match topic {
            Topic::Context => &mut self.context,
            Topic::Group(group) => self.groups.get_mut(group as usize)?,
            Topic::Entity(entity) => self.entities.get_mut(&entity)?,
        };
        Some((list, &mut self.edits))
    }

    /// For each bit of `kinds`, calls the handlers of `topic` that want it.
    #[inline(always)]
    pub(super) fn fire(&mut self, core: &Core, topic: Topic, kinds: u16, event: &RawEvent<'_>) {
        for kind in ones(0, (kinds & self.kinds).into()) {
            if let Some((handlers, edits)) = self.of(topic) {
                call_each(handlers, kind, core, event, edits);
            }
        }
    }
}

/// A panic in one handler does not keep the event from the others.
fn call_each(
    handlers: &mut SerialList<Handler>,
    kind: usize,
    core: &Core,
    event: &RawEvent<'_>,
    edits: &mut EditQueue,
) {
    for handler in handlers.iter_mut().filter(|handler| handler.kind as usize == kind && handler.token.is_active()) {
        edits.author = Some(handler.author);
        core.panic.catch(|| (handler.callback)(core, event, edits));
        if core::mem::take(&mut edits.unsubscribed) {
            handler.token.unsubscribe();
        }
    }
}

impl Core {
    pub(super) fn add_handler(
        &mut self,
        topic: Topic,
        kind: Kind,
        origin: Origin,
        callback: Callback,
    ) -> Result<Subscription, Error> {
        self.catch_up()?;
        if let Topic::Entity(entity) = topic {
            let slot = self.expect_alive(entity, "subscribe to")?;
            self.watch_entity(slot);
        }
        let token = Subscription::new(&self.drop_queue);
        let handlers = self.handlers_mut();
        let serial = handlers.next_serial;
        (handlers.next_serial, handlers.len) = (serial + 1, handlers.len + 1);
        handlers.kinds |= kind.bit();
        token.bind(Ended::Handler { topic, serial });
        let list = match topic {
            Topic::Context => &mut handlers.context,
            Topic::Group(group) => {
                let len = handlers.groups.len().max(group as usize + 1);
                handlers.groups.resize_with(len, SerialList::default);
                &mut handlers.groups[group as usize]
            }
            Topic::Entity(entity) => handlers.entities.entry(entity).or_default(),
        };
        let first = list.is_empty();
        list.push(serial, Handler { kind, author: Author { serial, origin }, token: token.clone(), callback });
        if first {
            self.set_handled(topic, true);
        }
        Ok(token)
    }

    pub(in crate::context) fn remove_handler(&mut self, topic: Topic, serial: u64) {
        let handlers = self.handlers_mut();
        let Some((list, _)) = handlers.of(topic) else { return };
        let (removed, last) = (list.remove(serial), list.is_empty());
        handlers.len -= usize::from(removed.is_some());
        if let (true, Topic::Entity(entity)) = (last, topic) {
            handlers.entities.remove(&entity);
        }
        if last {
            self.set_handled(topic, false);
        }
        self.panic.catch(|| drop(removed));
    }

    /// After `topic` has got its first handler, or lost its last.
    fn set_handled(&mut self, topic: Topic, handled: bool) {
        match topic {
            Topic::Context => self.update_watch(self.observers.existence()),
            Topic::Group(group) => {
                let changed = self.observers.set_handled(group, handled, &self.groups);
                self.update_watches(&changed);
            }
            Topic::Entity(_) => {
                let any = !self.handlers_mut().entities.is_empty();
                self.set_entity_handlers(any);
            }
        }
    }

    /// Ends the handlers and the listeners of `entity`, which was in `slot`.
    pub(in crate::context) fn detach(&mut self, entity: RawEntity, slot: Slot) {
        if !self.attached.remove(slot.index()) {
            return;
        }
        self.observers.watched.remove(slot.index());
        if let Some(ended) = self.handlers_mut().entities.remove(&entity) {
            ended.iter().for_each(|handler| _ = handler.token.expire());
            self.handlers_mut().len -= ended.iter().count();
            self.set_handled(Topic::Entity(entity), false);
            self.panic.catch(|| drop(ended));
        }
        self.end_listeners_of(entity);
    }
}
