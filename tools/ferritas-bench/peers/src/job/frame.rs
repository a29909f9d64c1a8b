//! The script of the `frame` workload.

use super::history::History;
use super::{Job, Task};
use crate::{FLAGS, Part, Scale, Shape};

const ACTOR_KINDS: u8 = 6;

/// One frame of a game with 30 component types.
///
/// The world has six kinds of actor in random order, all with Position and Health and four with
/// Velocity, and one flag for every ten actors. A frame moves, applies the fields below in their
/// order, and runs ten reactive systems. No entity is in two of a frame's lists.
///
/// | system | reacts to | sums |
/// |---|---|---|
/// | 0 to 7 | that flag being added | Position digests |
/// | [`HURT`](Self::HURT) | Health being written or added, so to the respawned too | Health |
/// | [`BORN`](Self::BORN) | Position being added, but not written | Position digests |
///
/// The step returns the total of [`weigh`](Self::weigh) over the systems.
#[derive(Default)]
pub struct Frame {
    /// 1% of the slots: each loses one point of Health.
    pub damaged: Vec<u32>,
    /// For each flag, the slots that gain it: 0.5% in all.
    pub flagged: [Vec<u32>; FLAGS],
    /// For each flag, the slots that lose it: about 0.5% in all.
    pub unflagged: [Vec<u32>; FLAGS],
    /// 0.2% of the slots: each is destroyed, and its handle replaced by that of a new actor.
    pub respawned: Vec<(u32, Shape)>,
}

impl Frame {
    pub const HURT: usize = FLAGS;
    pub const BORN: usize = FLAGS + 1;
    pub const SYSTEMS: usize = FLAGS + 2;

    /// A system's share of the step's result, such that no system can stand in for another.
    #[inline]
    pub fn weigh(system: usize, sum: u64) -> u64 {
        (system as u64 + 1) * sum
    }

    pub(crate) fn job(scale: Scale) -> Job {
        let mut stage = Stage::new(scale.entities);
        let frames: Vec<_> = (0..scale.steps).map(|_| stage.next_frame()).collect();
        Job::new(Task::Frame(frames.leak()), scale.entities, stage.history)
    }
}

/// Follows the flags from frame to frame, so that every toggle is a real change.
struct Stage {
    history: History,
    entities: usize,
    /// Every slot and flag that is set.
    raised: Vec<(u32, usize)>,
    /// How many of those to keep.
    standing: usize,
}

impl Stage {
    fn new(entities: usize) -> Self {
        let mut history = History::new();
        for _ in 0..entities {
            let kind = history.random.u8(..ACTOR_KINDS);
            history.spawn(Shape::Actor(kind));
        }
        let mut raised = Vec::new();
        for slot in history.pick(entities / 10) {
            let flag = history.random.usize(..FLAGS);
            history.add(slot, Part::Flag(flag as u8));
            raised.push((slot, flag));
        }
        Self { history, entities, standing: raised.len(), raised }
    }

    fn next_frame(&mut self) -> Frame {
        let share = |per_mille: usize| (self.entities * per_mille).div_ceil(1000);
        let (damaged, flagged, respawned) = (share(10), share(5), share(2));
        let picks = self.history.pick(damaged + flagged + respawned);
        let mut busy: foldhash::HashSet<u32> = picks.iter().copied().collect();
        let (damaged, rest) = picks.split_at(damaged);
        let (flagged, respawned) = rest.split_at(flagged);
        let random = &mut self.history.random;

        let mut frame = Frame { damaged: damaged.to_vec(), ..Frame::default() };
        frame.respawned = respawned.iter().map(|&slot| (slot, Shape::Actor(random.u8(..ACTOR_KINDS)))).collect();
        let dying: foldhash::HashSet<_> = respawned.iter().collect();
        self.raised.retain(|(slot, _)| !dying.contains(slot));

        let already: foldhash::HashSet<_> = self.raised.iter().copied().collect();
        for &slot in flagged {
            let first = random.usize(..FLAGS);
            let mut flags = (first..first + FLAGS).map(|flag| flag % FLAGS);
            if let Some(flag) = flags.find(|&flag| !already.contains(&(slot, flag))) {
                frame.flagged[flag].push(slot);
                self.raised.push((slot, flag));
            }
        }

        let mut surplus = self.raised.len().saturating_sub(self.standing);
        random.shuffle(&mut self.raised);
        self.raised.retain(|&(slot, flag)| {
            let lowered = surplus > 0 && busy.insert(slot);
            if lowered {
                frame.unflagged[flag].push(slot);
                surplus -= 1;
            }
            !lowered
        });
        frame
    }
}
