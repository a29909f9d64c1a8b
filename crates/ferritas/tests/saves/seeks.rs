//! Any operations, with any commits and seeks between them, equal the straight run.

use ferritas::Snapshot;
use ferritas::prelude::*;
use ferritas::save::{Format, Options};
use ferritas::timeline::Timeline;
use proptest::prelude::*;

use crate::detours::{rest_of, start};
use crate::script::{Op, Simulation, ops};
use crate::support::*;

/// Numbers choose among the frames that there are.
#[derive(Clone, Debug)]
enum Step {
    Play(Vec<Op>),
    Commit,
    Seek(usize),
    Confirm(usize),
    Read(usize),
    Restore(usize),
    Load(usize),
    /// A second timeline records a detour, and undoes it.
    Detour(Vec<Op>),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let few = || ops().prop_map(|ops| ops[..ops.len() / 3].to_vec());
    let step = prop_oneof![
        10 => few().prop_map(Step::Play),
        10 => Just(Step::Commit),
        6 => any::<usize>().prop_map(Step::Seek),
        1 => any::<usize>().prop_map(Step::Confirm),
        1 => any::<usize>().prop_map(Step::Read),
        1 => any::<usize>().prop_map(Step::Restore),
        1 => any::<usize>().prop_map(Step::Load),
        1 => few().prop_map(Step::Detour),
    ];
    proptest::collection::vec(step, 0..28)
}

/// A frame, as whole copies have it, and the operations that lead straight to it.
struct Whole {
    ops: Vec<Op>,
    snapshot: Snapshot<World>,
    save: Vec<u8>,
    checksum: u64,
}

impl Whole {
    fn of(world: &World, ops: &[Op]) -> Self {
        let save = saved(world, Format::Binary);
        Self { ops: ops.to_vec(), snapshot: world.snapshot(), save, checksum: world.checksum() }
    }
}

fn play(simulation: &mut Simulation, steps: Vec<Step>) -> Vec<Op> {
    let mut timeline = Timeline::new(&mut simulation.world).with_checksums();
    let (mut played, mut frames) = (Vec::new(), vec![Whole::of(&simulation.world, &[])]);
    for step in steps {
        let (first, last) = timeline.frames().into_inner();
        let held = |number: usize| first + number as u64 % (last - first + 1);
        let world = &mut simulation.world;
        match step {
            Step::Play(ops) => {
                simulation.play(&ops);
                played.extend(ops);
            }
            Step::Commit => {
                let frame = timeline.commit(world);
                frames.truncate(frame as usize);
                frames.push(Whole::of(world, &played));
            }
            Step::Seek(number) => {
                timeline.seek(world, held(number));
                let whole = &frames[held(number) as usize];
                assert!(saved(world, Format::Binary) == whole.save, "a seek missed {}", held(number));
                played.clone_from(&whole.ops);
            }
            Step::Confirm(number) => timeline.confirm(held(number)),
            Step::Read(number) => {
                let save = timeline.to_bytes(held(number), &Options::new()).unwrap();
                assert!(save == frames[held(number) as usize].save, "the save of {} differs", held(number));
            }
            Step::Restore(number) | Step::Load(number) => {
                let whole = &frames[number % frames.len()];
                match step {
                    Step::Load(_) => load(world, &whole.save).unwrap(),
                    _ => world.restore(&whole.snapshot),
                }
                played.clone_from(&whole.ops);
            }
            Step::Detour(ops) => {
                let mut second = Timeline::new(world);
                simulation.play(&ops);
                second.commit(&mut simulation.world);
                second.seek(&mut simulation.world, 0);
            }
        }
        for frame in timeline.frames() {
            assert_eq!(timeline.checksum(frame), Some(frames[frame as usize].checksum), "frame {frame}");
        }
    }
    played
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_seeks_leave_the_straight_run_and_every_checksum_is_the_whole_worlds(
        steps in steps(),
        after in ops(),
        (watched, worn) in any::<(bool, bool)>(),
    ) {
        let mut simulation = start(watched, worn);
        let played = play(&mut simulation, steps);
        let mut straight = start(false, worn);
        straight.play(&played);

        let (found, expected) = (rest_of(simulation, &after), rest_of(straight, &after));
        prop_assert_eq!(found.iter().zip(&expected).find(|(found, expected)| found != expected), None);
        prop_assert_eq!(found.len(), expected.len());
    }
}
