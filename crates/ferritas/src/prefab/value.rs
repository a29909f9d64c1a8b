//! A component of a prefab, and the parts that it points to.

use alloc::sync::Arc;
use core::any::Any;
use core::cell::RefCell;

use super::document::{Handles, Node, Reading, Value, capture, refuse_unread_fields};
use super::{Error, ErrorKind};
use crate::context::Core;
use crate::save::hash;
use crate::schema::{ComponentInfo, ComponentRef, RawEntity};
use crate::storage::{ErasedVec, Source};
use crate::util::prelude::*;

/// The part of a link that leads out of the prefab, and so to no entity.
pub(super) const NOBODY: usize = usize::MAX;

/// A list that holds just `value`.
pub(super) fn single(info: &'static ComponentInfo, value: Box<dyn Any>) -> ErasedVec {
    single_from(info, &mut Some(value))
}

pub(super) fn single_from(info: &'static ComponentInfo, value: &mut dyn Source) -> ErasedVec {
    let mut list = ErasedVec::new(info);
    assert!(value.move_to(&mut list), "a value is of its own component's type");
    list
}

/// Says that a handle in a value means a part of the prefab.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) handle: RawEntity,
    pub(super) part: usize,
}

/// A component of one part. Prefabs that inherit it share the value, and have links of their own.
#[derive(Clone)]
pub(super) struct PartValue {
    shared: Arc<Shared>,
    /// In the order of their handles.
    pub(super) links: Box<[Link]>,
}

struct Shared {
    value: ErasedVec,
    /// What copies are read from, if cloning and rewriting the targets of a relation will not do.
    tree: Option<Node>,
    /// The name of the type `Entity<C>`.
    handle_type: &'static str,
    size: usize,
}

/// The handles that a relation points to; none, for another component.
fn targets(value: ComponentRef<'_>) -> impl Iterator<Item = RawEntity> {
    value.info().relation.into_iter().flat_map(move |relation| relation.targets(value.as_any()))
}

/// Finds the part at a path, or says why there is none.
pub(super) type FindPart<'a> = &'a dyn Fn(&str) -> Result<usize, String>;

impl PartValue {
    /// `part_of` says which of the handles in the value are links.
    pub(super) fn new(
        value: ErasedVec,
        handle_type: &'static str,
        part_of: &dyn Fn(RawEntity) -> Option<usize>,
    ) -> Result<Self, Error> {
        let info = value.info();
        let tree =
            value.get(0).filter(|_| info.is_serializable()).map(|value| capture(value, handle_type)).transpose()?;
        let (mut links, mut size) = (Vec::new(), info.size());
        let link = |handle| part_of(handle).map(|part| Link { handle, part });
        if let Some(tree) = &tree {
            size += tree.size();
            tree.visit(&mut |node| {
                if let Value::Handle(handle) = node.value {
                    links.extend(link(handle));
                }
            });
        }
        let in_tree = links.len();
        links.extend(value.get(0).into_iter().flat_map(targets).filter_map(link));
        // A relation can rewrite its targets, which is much faster than reading it again.
        let has_other_links = in_tree > links.len() - in_tree;
        links.sort_unstable_by_key(|link| link.handle);
        links.dedup_by_key(|link| link.handle);
        let tree = tree.filter(|_| has_other_links || !info.is_cloneable());
        let new = Self { shared: Arc::new(Shared { value, tree, handle_type, size }), links: links.into() };
        if let Some(tree) = &new.shared.tree {
            // What cannot be read back must fail now, and not in the middle of a game.
            new.try_read_again(tree, &RawEntity::placeholder)?;
        }
        Ok(new)
    }

    /// For a value that was made from a placeholder, and must show it.
    pub(super) fn linking(value: ErasedVec, handle_type: &'static str) -> Result<Self, Error> {
        let new = Self::new(value, handle_type, &RawEntity::placeholder_position)?;
        if new.links.is_empty() {
            let reason =
                "no handle can be found in it. It must be a relation, or serialize the `Entity` that it is given.";
            return Err(Error::new(ErrorKind::Unsupported, reason));
        }
        Ok(new)
    }

    /// Reads `node` on top of the value that it overrides.
    pub(super) fn read(
        info: &'static ComponentInfo,
        handle_type: &'static str,
        (node, base): (&Node, Option<&Self>),
        find_part: FindPart<'_>,
    ) -> Result<Self, Error> {
        if let Some(flag) = info.flag_value() {
            if node.value != Value::Null && node.entries().is_none_or(|fields| !fields.is_empty()) {
                let reason = "a flag is written `{}`. To take an inherited one away, list it in `remove`.";
                return Err(Error::new(ErrorKind::InvalidValue, reason));
            }
            return Self::new(single(info, flag), handle_type, &|_| None);
        }
        if !info.is_serializable() {
            let reason = "it cannot be read from a file. Derive `Serialize` and `Deserialize` for it.";
            return Err(Error::new(ErrorKind::Unsupported, reason));
        }
        let base = base.filter(|_| node.entries().is_some());
        let inherited = base.map(|base| base.capture()).transpose()?;
        let handles = Named { base, find_part, found: RefCell::default() };
        let reading = Reading::new(&handles, handle_type);
        let new = Self::new(
            single(info, reading.read(info, node, inherited.as_ref())?),
            handle_type,
            &RawEntity::placeholder_position,
        )?;
        if !handles.found.take().into_iter().all(|part| new.link(RawEntity::placeholder(part)).is_some()) {
            let reason = "it takes a part for something other than an `Entity`, or does not serialize that handle.";
            return Err(Error::new(ErrorKind::Unsupported, reason));
        }
        if reading.has_hidden_fields() {
            let capture_boxed = |value| capture(single(info, value).get(0)?, handle_type).ok();
            let written = new.capture()?;
            refuse_unread_fields(&reading, info, (node, inherited.as_ref()), &written, &capture_boxed)?;
        }
        Ok(new)
    }

    #[inline]
    pub(super) fn info(&self) -> &'static ComponentInfo {
        self.shared.value.info()
    }

    /// The value with placeholders for its links.
    #[inline]
    pub(super) fn get(&self) -> ComponentRef<'_> {
        self.shared.value.get(0).expect("the list holds one value")
    }

    /// About how many bytes a copy takes.
    pub(super) fn size(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.links) + self.shared.size
    }

    pub(super) fn link(&self, handle: RawEntity) -> Option<Link> {
        self.links.binary_search_by_key(&handle, |link| link.handle).ok().map(|position| self.links[position])
    }

    /// The parts that a relation points to.
    pub(super) fn targets(&self) -> impl Iterator<Item = usize> {
        targets(self.get()).filter_map(|target| self.link(target)).map(|link| link.part)
    }

    /// The same value, with all its links leading to `part`.
    pub(super) fn pointing_to(&self, part: usize) -> Self {
        Self { shared: Arc::clone(&self.shared), links: self.links.iter().map(|&link| Link { part, ..link }).collect() }
    }

    pub(super) fn capture(&self) -> Result<Node, Error> {
        capture(self.get(), self.shared.handle_type)
    }

    /// What `handle` becomes, given the entities that the parts have become.
    fn relink(&self, handle: RawEntity, entity_of: &dyn Fn(usize) -> RawEntity) -> RawEntity {
        self.link(handle)
            .map_or(handle, |link| if link.part == NOBODY { RawEntity::DANGLING } else { entity_of(link.part) })
    }

    /// Stages a copy that points to the entities of one instance.
    pub(super) fn stage(&self, core: &mut Core, entity_of: &dyn Fn(usize) -> RawEntity) {
        match &self.shared.tree {
            Some(tree) => core.stage_for_spawn(self.info().index(), &mut Some(self.read_again(tree, entity_of))),
            None => {
                core.stage_for_spawn(self.info().index(), &mut self.get());
                self.retarget(core.edit_for_spawn(self.info().index()), entity_of);
            }
        }
    }

    fn retarget(&self, clone: Option<&mut dyn Any>, entity_of: &dyn Fn(usize) -> RawEntity) {
        if let Some((relation, clone)) = self.info().relation.zip(clone) {
            relation.retarget(clone, &mut |target| Some(self.relink(target, entity_of)));
        }
    }

    fn read_again(&self, tree: &Node, entity_of: &dyn Fn(usize) -> RawEntity) -> Box<dyn Any> {
        self.try_read_again(tree, entity_of).unwrap_or_else(|error| {
            panic!("{} was read from this data once, and refuses it now: {}", self.info().name(), error.reason())
        })
    }

    fn try_read_again(&self, tree: &Node, entity_of: &dyn Fn(usize) -> RawEntity) -> Result<Box<dyn Any>, Error> {
        let handles = Relinked(&|handle| self.relink(handle, entity_of));
        Reading::new(&handles, self.shared.handle_type).read_captured(self.info(), tree)
    }

    pub(super) fn modified(&self, edit: &mut dyn FnMut(&mut dyn Any)) -> Result<Self, Error> {
        let mut copy = self.to_owned_value();
        copy.last_mut().into_iter().for_each(edit);
        Self::new(copy, self.shared.handle_type, &RawEntity::placeholder_position)
    }

    /// The same on every machine, and however the value came about.
    pub(super) fn hash(&self) -> u64 {
        let copy = (!self.links.is_empty()).then(|| self.to_owned_value());
        let value = copy.as_ref().and_then(|copy| copy.get(0)).unwrap_or(self.get());
        // It has been serialized once, when it was captured, so this does not fail.
        let by_serde = || value.as_value()?.hash().ok();
        hash(&(self.info().name(), self.info().checksum.map(|own| own(value.as_any())).or_else(by_serde)))
    }

    /// A copy in which each link is the placeholder of its part.
    fn to_owned_value(&self) -> ErasedVec {
        if let Some(tree) = &self.shared.tree {
            return single(self.info(), self.read_again(tree, &RawEntity::placeholder));
        }
        let mut copy = single_from(self.info(), &mut self.get());
        self.retarget(copy.last_mut(), &RawEntity::placeholder);
        copy
    }
}

/// Clones `value`, or else writes it and reads it again.
pub(super) fn duplicate(value: ComponentRef<'_>, handle_type: &str) -> Result<ErasedVec, Error> {
    let info = value.info();
    let mut copy = ErasedVec::new(info);
    if copy.push_clone(value) {
        Ok(copy)
    } else if info.is_serializable() {
        let tree = capture(value, handle_type)?;
        Reading::new(&Relinked(&|handle| handle), handle_type)
            .read_captured(info, &tree)
            .map(|value| single(info, value))
    } else {
        Err(Error::new(ErrorKind::Unsupported, "it cannot be copied. Derive `Clone` for it.").about(info.name()))
    }
}

/// The handles of a value that is being copied.
struct Relinked<'a>(&'a dyn Fn(RawEntity) -> RawEntity);

impl Handles for Relinked<'_> {
    fn captured(&self, handle: RawEntity) -> RawEntity {
        self.0(handle)
    }

    fn named(&self, path: &str) -> Result<RawEntity, String> {
        Err(format!("`@{path}` was written as text, and is read as a handle."))
    }
}

/// The handles of a value that is being loaded.
struct Named<'a> {
    base: Option<&'a PartValue>,
    find_part: FindPart<'a>,
    found: RefCell<Vec<usize>>,
}

impl Handles for Named<'_> {
    fn captured(&self, handle: RawEntity) -> RawEntity {
        self.base.map_or(handle, |base| base.relink(handle, &RawEntity::placeholder))
    }

    fn named(&self, path: &str) -> Result<RawEntity, String> {
        (self.find_part)(path).inspect(|&part| self.found.borrow_mut().push(part)).map(RawEntity::placeholder)
    }
}
