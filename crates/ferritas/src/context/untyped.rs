//! Everything that a context holds, without its kind as a type.

use alloc::sync::Arc;

use super::events::{EditLog, Handlers, InboxReceiver, Listeners};
use super::names::Names;
use super::relations::{self, RelationScratch};
use super::state::{Graveyard, RestoreScratch, Retains};
use crate::index::Indices;
use crate::matching::Groups;
use crate::observe::{Collectors, DropQueue, Effect, Observers, Write};
use crate::schema::ShapeKey;
use crate::schema::terms::Terms;
use crate::schema::{Cleanup, Error, RawEntity, RawSchema};
use crate::storage::{Packer, Storage};
use crate::util::DeferredPanic;
use crate::util::bits::BitSet;
use crate::util::platform::{Mutex, catch_unwind, get_mut};
use crate::util::prelude::*;

/// A [`Context`](super::Context) of any kind. Modules above this one read it through its methods.
pub struct Core {
    pub(super) storage: Storage,
    /// What keeps every change off the fast paths, and what keeps spawns and destroys off them; see `write::path`.
    pub(super) alert: u8,
    pub(super) lifecycle: u8,
    /// The columns whose writes in place have observers, as bits modulo 64.
    pub(super) watched_writes: u64,
    pub(super) groups: Groups,
    pub(super) observers: Observers,
    pub(super) indices: Indices,
    /// Taken out while they run, so that they can be given the context. The mutex is never locked: it only makes
    /// closures that are not `Sync` safe to hold.
    pub(super) handlers: Mutex<Option<Box<Handlers>>>,
    pub(super) listeners: Listeners,
    pub(super) inbox: InboxReceiver,
    pub(super) names: Names,
    pub(super) retains: Retains,
    /// Of the entities that were destroyed while retained. Only tools read them.
    pub(super) retained_names: Names,
    pub(super) graveyard: Graveyard,
    /// The slots that may have a name, handlers or listeners.
    pub(super) attached: BitSet,
    /// The components that are cleaned up at the end of a frame.
    pub(super) cleanups: Box<[usize]>,
    /// The components that are relations.
    pub(super) relations: Box<[usize]>,
    pub(super) drop_queue: Arc<DropQueue>,
    pub(super) running_edits: bool,
    /// Whether an entity is losing its components, which only handlers can see.
    pub(super) destroying: bool,
    pub(super) panic: DeferredPanic,
    /// The watched columns that an unfinished query may have written.
    pub(super) unreported: Vec<usize>,
    pub(super) scratch: Scratch,
}

/// Buffers that are kept between calls, so that a frame allocates nothing.
#[derive(Default)]
pub(super) struct Scratch {
    /// One for each walk that has been under way at once.
    pub(super) walks: Vec<Vec<RawEntity>>,
    pub(super) writes: Vec<Write>,
    /// The columns that have a value staged for the next entity.
    pub(super) staged: Vec<usize>,
    /// The columns of the entity that is being spawned.
    pub(super) columns: Vec<usize>,
    /// The unique components of a batch that is being checked.
    pub(super) uniques: Vec<usize>,
    #[cfg(feature = "persist")]
    pub(super) unborn: super::write::Unborn,
    pub(super) restore: RestoreScratch,
    pub(super) packer: Packer,
    pub(super) relations: RelationScratch,
    /// The changes to lists of sources that handlers have yet to hear of.
    pub(super) untold: Vec<(Write, Effect)>,
    /// For parallel loops. As with `handlers`, the mutex is never locked.
    pub(super) edits: Mutex<EditLog>,
}

impl Core {
    pub(super) fn new(schema: RawSchema, start_index: u64) -> Self {
        let cleanups = schema.components.iter().filter(|info| info.cleanup != Cleanup::Keep);
        let mut core = Self {
            storage: Storage::new(schema, start_index),
            alert: 0,
            lifecycle: 0,
            watched_writes: 0,
            groups: Groups::new(schema.name),
            observers: Observers::new(schema.components.len()),
            indices: Indices::new(&schema),
            handlers: Mutex::new(Some(Box::default())),
            listeners: Listeners::default(),
            inbox: InboxReceiver::default(),
            names: Names::default(),
            retains: Retains::default(),
            retained_names: Names::default(),
            graveyard: Graveyard::default(),
            attached: BitSet::default(),
            cleanups: cleanups.map(|info| info.index()).collect(),
            relations: relations::columns(&schema),
            drop_queue: Arc::default(),
            running_edits: false,
            destroying: false,
            panic: DeferredPanic::default(),
            unreported: Vec::new(),
            scratch: Scratch::default(),
        };
        core.update_all_watches();
        core
    }

    #[inline(always)]
    pub(crate) fn schema(&self) -> &RawSchema {
        self.storage.schema()
    }

    #[inline(always)]
    pub(crate) fn storage(&self) -> &Storage {
        &self.storage
    }

    pub(crate) fn groups(&self) -> &Groups {
        &self.groups
    }

    pub(crate) fn indices(&self) -> &Indices {
        &self.indices
    }

    pub(crate) fn collectors(&self) -> &Collectors {
        &self.observers.collectors
    }

    pub(crate) fn handler_count(&self) -> usize {
        self.drop_queue.active_handlers()
    }

    #[cfg(feature = "persist")]
    pub(crate) fn names(&self) -> &Names {
        &self.names
    }

    #[cfg(feature = "persist")]
    pub(crate) fn is_destroying(&self) -> bool {
        self.destroying
    }

    #[inline]
    pub(super) fn handlers_mut(&mut self) -> &mut Handlers {
        get_mut(&mut self.handlers).as_mut().expect("a handler cannot change its context")
    }

    /// Runs user code that needs the context. A panic is held back in `panic`, and gives `None`.
    #[inline]
    pub(super) fn guarded<R>(&mut self, user_code: impl FnOnce(&mut Self) -> R) -> Option<R> {
        catch_unwind(|| user_code(self)).map_err(|payload| self.panic.hold(payload)).ok()
    }

    /// What an entity with these columns is placed by. Existence may be among them.
    pub(super) fn shape_of(&self, columns: &[usize]) -> ShapeKey {
        let infos = columns.iter().filter_map(|&column| self.schema().components.get(column));
        infos.map(ShapeKey::of).fold(ShapeKey::EMPTY, ShapeKey::with)
    }

    pub(super) fn reserve(&mut self, terms: &Terms, additional: usize) {
        let mut columns = smallvec::SmallVec::<[usize; 16]>::new();
        terms.each(&mut |column, _| columns.push(column));
        self.storage.reserve(&columns, additional);
    }

    pub(super) fn shrink_to_fit(&mut self) -> Result<(), Error> {
        self.catch_up()?;
        self.names.shrink_to_fit();
        self.storage.shrink_to_fit();
        self.attached.shrink_to_fit();
        self.observers.collectors.shrink_to_fit();
        self.observers.discard_caches();
        self.indices.shrink_to_fit(&self.storage.slots);
        self.scratch = Scratch::default();
        Ok(())
    }
}
