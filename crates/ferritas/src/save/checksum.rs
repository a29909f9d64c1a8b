//! The checksum of the simulated state.
//!
//! Each part (a column, a name, a state field, a context) is hashed with its name, and the parts are
//! summed. So their order does not count, nor does a component that no entity has.

use super::Error;
use super::value::{Value, ops_of_component, require_fields, simulated};
use crate::context::{Context, Contexts, Includes, StateField, Visitor};
use crate::schema::digest::Digest;
use crate::schema::{ComponentInfo, Schema};
use crate::storage::{Slot, Slots};

pub(super) fn checksum<W: Contexts>(world: &W) -> Result<u64, Error> {
    require_fields::<W>();
    let mut sum = Sum { world, digest: Digest::default(), total: Ok(0) };
    W::visit(&mut sum);
    sum.total
}

struct Sum<'a, W> {
    world: &'a W,
    digest: Digest,
    total: Result<u64, Error>,
}

impl<W> Sum<'_, W> {
    fn add(&mut self, name: &str, hash: impl FnOnce(&mut Digest) -> Result<u64, Error>) {
        let Ok(total) = self.total else { return };
        self.total = hash(&mut self.digest).map(|hash| {
            self.digest.text(name);
            total.wrapping_add(self.digest.finish(hash))
        });
    }
}

impl<W> Visitor<W> for Sum<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        let context = self.world.part();
        self.add(C::NAME, |digest| hash_context(context, digest));
    }

    fn state<T: Clone + Send + Sync + 'static>(&mut self, field: StateField<W, T>) {
        let value = Value::of_field(&field, self.world);
        self.add(field.name, |digest| value.hash(digest).map_err(|error| error.within(field.name)));
    }
}

fn hash_context<C: Schema>(context: &Context<C>, digest: &mut Digest) -> Result<u64, Error> {
    let mut sum = hash_slots(&context.core().storage().slots, digest);
    for (entity, name) in context.core().names() {
        digest.text(name);
        sum = sum.wrapping_add(digest.finish(entity.number.into()));
    }
    for info in simulated::<C>() {
        sum = sum.wrapping_add(hash_column(context, info, digest)?);
    }
    Ok(sum)
}

fn hash_slots(slots: &Slots, digest: &mut Digest) -> u64 {
    let (start, next) = slots.counters();
    [start, next].into_iter().for_each(|counter| digest.number(counter));
    let mut hash = digest.finish(0);
    let mut generations = slots.last_generations();
    for block in 0..slots.blocks() {
        generations.by_ref().take(crate::util::bits::BLOCK).for_each(|generation| digest.number(generation.into()));
        digest.number(slots.live(block));
        Slot::each(block, slots.live(block)).for_each(|slot| digest.number(slots.creation_index_at(slot)));
        hash = digest.finish(hash);
    }
    hash
}

fn hash_column<C: Schema>(context: &Context<C>, info: &ComponentInfo, digest: &mut Digest) -> Result<u64, Error> {
    let (column, mut hash) = (context.core().storage().column(info.index()), 0);
    let has_values = ops_of_component(info).is_some();
    for (block, mask) in column.blocks() {
        digest.text(info.name());
        [block as u64, mask].into_iter().for_each(|number| digest.number(number));
        for slot in Slot::each(block, if has_values { mask } else { 0 }) {
            let fed = column.value(slot).and_then(Value::of_component).map_or(Ok(()), |value| value.feed(digest));
            fed.map_err(|error| {
                let entity = context.core().storage().slots.entity(slot).typed::<C>();
                error.about(info.name()).within(format_args!("{} entity {entity}", C::NAME))
            })?;
        }
        hash = digest.finish(hash);
    }
    Ok(hash)
}
