//! Options and types that make no sense together. Each gives one error.

use ferritas::prelude::*;

#[derive(Component)]
#[component(index)]
struct IndexedFlag;

#[derive(Component)]
#[component(prefix = "can")]
struct PrefixedData(u8);

#[derive(Component)]
#[component(prefix = "can't")]
struct BadPrefix;

#[derive(Component)]
#[component(accessor = "hit points")]
struct BadStem(u8);

#[derive(Component)]
#[component(no_accessors, accessor = "hp")]
struct Contradiction(u8);

#[derive(Component)]
#[component(transient, cleanup = destroy)]
struct TransientDestroyer;

#[derive(Component, Clone)]
struct TwoIndices(#[component(index, primary_index)] u8);

#[derive(Component, Clone)]
struct FloatKey(#[component(index)] f32);

#[derive(Component)]
struct UniqueField(#[component(unique)] u8);

#[derive(Component)]
enum MarkedVariant {
    #[component(index)]
    First,
}

#[derive(Component)]
struct Handle(u8);

#[derive(Component)]
#[component(unique)]
struct Query(u8);

#[derive(Component)]
struct Borrowing<'a>(&'a str);

#[derive(Component)]
union Either {
    number: u8,
}

context!(Game: IndexedFlag, PrefixedData, BadPrefix, BadStem, Contradiction, TransientDestroyer, TwoIndices,
    FloatKey, UniqueField, MarkedVariant, Handle, Query, Borrowing<'static>, Either);

fn main() {
    Context::<Game>::new().build().with_prefixed_data(1).with_handle(2).with_indexed_flag().spawn();
}
