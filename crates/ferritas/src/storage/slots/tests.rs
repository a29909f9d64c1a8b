use super::*;

fn spawn(slots: &mut Slots, shape: u64, count: usize) -> Vec<RawEntity> {
    (0..count).map(|_| slots.allocate(ShapeKey { all: shape, values: shape }, |_| ()).0).collect()
}

fn release(slots: &mut Slots, entities: &[RawEntity]) {
    entities.iter().for_each(|&entity| _ = slots.release(slots.slot_of(entity)));
}

#[test]
fn shapes_do_not_share_a_block_even_if_they_share_a_cursor() {
    let mut slots = Slots::new(0);
    let blocks = [1, 1 + (1 << 32), 1].map(|shape| spawn(&mut slots, shape, 1)[0].number() / BLOCK);
    assert_eq!(blocks, [0, 1, 0]);
}

#[test]
fn the_fullest_open_block_is_filled_first() {
    let mut slots = Slots::new(0);
    spawn(&mut slots, 1, 4 * BLOCK);
    for slot in (0..50).chain(64..67).chain(128..158) {
        slots.release(Slot::at(slot));
    }
    let blocks: Vec<_> = spawn(&mut slots, 1, 34).iter().map(|entity| entity.number() / BLOCK).collect();
    assert_eq!((blocks[2], blocks[3], blocks[32], blocks[33]), (1, 2, 2, 0));
}

#[test]
fn any_shape_takes_an_emptied_block() {
    let mut slots = Slots::new(0);
    let entities = spawn(&mut slots, 1, 2 * BLOCK);
    release(&mut slots, &entities[..BLOCK]);
    assert_eq!(spawn(&mut slots, 2, 1)[0], RawEntity::new(0, 2));
}

#[test]
fn a_slot_whose_generations_are_exhausted_is_never_used_again() {
    let mut slots = Slots::new(0);
    let first = spawn(&mut slots, 1, BLOCK);
    release(&mut slots, &first);
    slots.roster.generations.fill(VACANT | (LAST_GENERATION - 1));
    for slot in 0..BLOCK {
        let last = spawn(&mut slots, 1, 1)[0];
        assert_eq!(last, RawEntity::new(slot, LAST_GENERATION));
        slots.release(Slot::at(slot));
        assert!(!slots.contains(last));
    }
    slots.shrink_to_fit();
    assert_eq!(spawn(&mut slots, 1, 1)[0], RawEntity::new(BLOCK, 1));
    assert!(first.iter().all(|&entity| !slots.contains(entity)));
}

#[test]
fn a_block_that_has_been_dormant_does_not_repeat_a_stamp() {
    let mut slots = Slots::new(0);
    let entities = spawn(&mut slots, 1, BLOCK);
    let stamp = slots.stamp(0);
    release(&mut slots, &entities);
    slots.shrink_to_fit();
    spawn(&mut slots, 1, BLOCK);
    assert!(slots.stamp(0) != stamp);
}
