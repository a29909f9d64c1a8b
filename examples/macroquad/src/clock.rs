//! Turns the uneven durations of frames into fixed steps.

use crate::simulation::STEP;

/// Time beyond this is dropped. Otherwise a slow frame would cause more steps, and so a slower frame.
const LONGEST_FRAME: f32 = 0.25;

#[derive(Default)]
pub struct Clock {
    pub paused: bool,
    /// The seconds that have passed and are not yet simulated.
    lag: f32,
}

impl Clock {
    /// How many steps are due after a frame of `delta` seconds.
    pub fn advance(&mut self, delta: f32) -> u32 {
        if self.paused {
            return 0;
        }
        self.lag += delta.min(LONGEST_FRAME);
        let steps = (self.lag / STEP).floor();
        self.lag -= steps * STEP;
        steps as u32
    }

    /// How much of the next step has passed, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.lag / STEP
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_number_of_steps_does_not_depend_on_the_frame_rate() {
        for frames in [5, 24, 60, 144] {
            let mut clock = Clock::default();
            let steps: u32 = (0..frames).map(|_| clock.advance(30.5 * STEP / frames as f32)).sum();
            assert_eq!(steps, 30, "at {frames} frames");
            assert!((clock.fraction() - 0.5).abs() < 0.01);
        }
    }

    #[test]
    fn time_spent_paused_is_not_caught_up() {
        let mut clock = Clock { paused: true, ..Clock::default() };
        assert_eq!(clock.advance(5.0 * STEP), 0);
        clock.paused = false;
        assert_eq!(clock.advance(1.5 * STEP), 1);
    }

    #[test]
    fn a_long_stall_causes_only_a_few_steps() {
        assert_eq!(Clock::default().advance(60.0), 7);
    }
}
