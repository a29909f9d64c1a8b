//! What `#[component(relation(…))]` declares.

use core::any::Any;

use super::component::{Key, OnTargetDestroyed, RelationDecl};
use super::entity::{Entity, RawEntity};
use super::kind::Schema;
use crate::util::prelude::*;

/// Rewrites a target, or with `None` drops it.
pub(crate) type Retarget<'a> = &'a mut dyn FnMut(RawEntity) -> Option<RawEntity>;

/// The type of the field that holds a relation's targets.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot hold the targets of a relation",
    note = "use `Entity<C>`, `Option<Entity<C>>`, `[Entity<C>; N]`, `Vec<Entity<C>>` or `Vec<(Entity<C>, Data)>`"
)]
#[doc(hidden)]
pub trait Targets {
    type Context: Schema;
    const MANY: bool;

    fn at(&self, position: usize) -> Option<RawEntity>;

    /// Returns false if the field cannot do without a target that was dropped.
    fn retarget(&mut self, map: Retarget<'_>) -> bool;
}

impl<C: Schema> Targets for Entity<C> {
    type Context = C;
    const MANY: bool = false;

    fn at(&self, position: usize) -> Option<RawEntity> {
        (position == 0).then_some(self.raw)
    }

    fn retarget(&mut self, map: Retarget<'_>) -> bool {
        map(self.raw).map(|target| self.raw = target).is_some()
    }
}

impl<C: Schema> Targets for Option<Entity<C>> {
    type Context = C;
    const MANY: bool = false;

    fn at(&self, position: usize) -> Option<RawEntity> {
        self.as_ref()?.at(position)
    }

    fn retarget(&mut self, map: Retarget<'_>) -> bool {
        self.take_if(|target| !target.retarget(map));
        true
    }
}

impl<C: Schema, const N: usize> Targets for [Entity<C>; N] {
    type Context = C;
    const MANY: bool = N > 1;

    fn at(&self, position: usize) -> Option<RawEntity> {
        self.get(position).map(|target| target.raw)
    }

    fn retarget(&mut self, map: Retarget<'_>) -> bool {
        self.iter_mut().all(|target| target.retarget(map))
    }
}

impl<C: Schema> Targets for Vec<Entity<C>> {
    type Context = C;
    const MANY: bool = true;

    fn at(&self, position: usize) -> Option<RawEntity> {
        self.get(position).map(|target| target.raw)
    }

    fn retarget(&mut self, map: Retarget<'_>) -> bool {
        self.retain_mut(|target| target.retarget(map));
        true
    }
}

impl<C: Schema, Data> Targets for Vec<(Entity<C>, Data)> {
    type Context = C;
    const MANY: bool = true;

    fn at(&self, position: usize) -> Option<RawEntity> {
        self.get(position).map(|(target, _)| target.raw)
    }

    fn retarget(&mut self, map: Retarget<'_>) -> bool {
        self.retain_mut(|(target, _)| target.retarget(map));
        true
    }
}

/// A component that is declared as a relation. Only the derive implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a relation",
    note = "mark it `#[component(relation(on_target_destroyed = …))]`"
)]
#[doc(hidden)]
pub trait HasTargets: Key {
    type Field: Targets;

    fn target_field(&self) -> &Self::Field;

    fn target_field_mut(&mut self) -> &mut Self::Field;
}

const OWN_TYPE: &str = "a relation is asked only about its own values";

#[doc(hidden)]
pub const fn declare_relation<R: HasTargets>(acyclic: bool, on_target_destroyed: OnTargetDestroyed) -> RelationDecl {
    RelationDecl {
        acyclic,
        many: R::Field::MANY,
        on_target_destroyed,
        context: <R::Field as Targets>::Context::NAME,
        target_bits: |value, position| {
            value.downcast_ref::<R>().expect(OWN_TYPE).target_field().at(position).map(RawEntity::to_bits)
        },
        retarget_bits: |value, map| {
            let field = value.downcast_mut::<R>().expect(OWN_TYPE).target_field_mut();
            field.retarget(&mut |target| map(target.to_bits()).map(from_bits))
        },
    }
}

#[inline]
fn from_bits(bits: u64) -> RawEntity {
    RawEntity::new(bits as u32 as usize, (bits >> 32) as u32)
}

impl RelationDecl {
    /// The handles in `value`, dead or alive, in its order.
    #[inline]
    pub(crate) fn targets<'a>(&self, value: &'a dyn Any) -> impl Iterator<Item = RawEntity> + Clone + use<'a> {
        let (target_bits, most) = (self.target_bits, if self.many { usize::MAX } else { 1 });
        (0..most).map_while(move |position| target_bits(value, position).map(from_bits))
    }

    /// Rewrites or drops each handle in `value`. Returns false if the component cannot do without one that was dropped.
    pub(crate) fn retarget(&self, value: &mut dyn Any, map: Retarget<'_>) -> bool {
        (self.retarget_bits)(value, &mut |bits| map(from_bits(bits)).map(RawEntity::to_bits))
    }
}
