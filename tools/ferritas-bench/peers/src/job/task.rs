//! What one step of each workload does.

use super::Frame;

/// The work of one step, and the number that the step returns.
///
/// To *read* a position is to add its [`digest`](crate::Vec3::digest) to that number. `picks`,
/// `index` and `entities` are the fields of [`Step`](crate::Step); a step's picks are distinct.
///
/// A *reactive system* runs after all of a step's writes, and learns of them through the world
/// alone: by change tracking, by a marker component, or from a list that an observer or hook
/// fills. The writer may not hand it a list, for then no ECS would be measured. The peers' lists
/// are spared the removal of duplicates, which a collector pays for.
#[derive(Clone, Copy)]
pub enum Task {
    /// Adds Velocity to Position wherever there are both. Returns 0.
    Move,
    /// The same, with a plain `for` loop over the query.
    MoveWithFor,
    /// Reads the Position of each pick by its handle.
    RandomGet,
    /// Adds `Health(index)` to each pick by its handle, then removes it likewise.
    /// Returns the Health that the last pick had in between.
    AddRemove,
    /// Adds `F0` to each pick, reads the Position of all with `F0` by query, and takes `F0` off all.
    FlagChurn,
    /// Spawns this many (Position, Velocity, Extra) one by one, with the values of slots 0 and up,
    /// reads the Position of the last, then destroys them one by one in the same order.
    SpawnDespawn(u32),
    /// The same, but each is created empty and given Position, Velocity and Health in turn.
    BuildDespawn(u32),
    /// Sets the Position of `picks[i]` to `values::replacement(index, i)`; a reactive system reads
    /// those. The peers use their own change tracking, so one that has none sits out.
    ReactSparse,
    /// The same work, but the peers track nothing: the writer adds a marker component, and the
    /// system queries for it and takes it off.
    ReactTagged,
    /// Moves; a reactive system reads the Positions that changed. The peers use their own
    /// tracking, and may do so by whole tables, which is exact here.
    ReactBulk,
    /// With `(gain, lose) = step.halves()`: adds `F0` to `gain` and removes `F1` from `lose`, so
    /// that both enter all(Position, F0) none(F1). A reactive system reads the Positions of those
    /// that entered, but not of the standing members. Then both edits are undone.
    ReactEnter,
    /// Plays `frames[index]`: see [`Frame`].
    Frame(&'static [Frame]),
    /// With `(gain, lose) = step.halves()`: adds `values::velocity(index)` to `gain` and removes
    /// Velocity from `lose`. Then moves, `Task::SHIFTING_MOVES` times. Returns 0.
    FrameShifting,
    /// Spawns this many (Position, Velocity) one by one, with the values of slots 0 and up, keeping
    /// no handles. Then reads every Position by query.
    MemoryDense(u32),
    /// Adds a component holding `values::LARGE` to each pick. Returns how many entities have it.
    MemorySparse,
    /// Before the first step, entity `entities[slot]` gets the unique key `Task::key(slot)`.
    /// A step looks up each of these keys, and returns for how many `keys[i]` gave `picks[i]`.
    IndexLookup(&'static [u64]),
}

impl Task {
    /// How many systems of [`Task::FrameShifting`] go over the movers.
    pub const SHIFTING_MOVES: usize = 4;

    /// The key of an entity in [`Task::IndexLookup`].
    pub fn key(slot: usize) -> u64 {
        super::scene::mix(slot as u64)
    }
}
