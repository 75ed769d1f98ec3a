//! Decides in which frames occlusion culling is worth its cost.
//!
//! Costs are counted in triangles, and a far agent counts as one. The ratios are those of lavapipe 26.

/// So many samples of the depth target cost the pyramid as much as a triangle costs the rasteriser.
const SAMPLES_PER_TRIANGLE: u64 = 16;
/// So many agents are tested for the same.
const TESTS_PER_TRIANGLE: u64 = 4;
/// What the further passes cost, however small the picture is.
const PASS_TRIANGLES: u64 = 20_000;

/// While it does not pay, it is tried in one of this many frames.
const TRIAL_PERIOD: u32 = 16;

/// What one finished frame had to draw.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DrawLoad {
    /// Of the depth target.
    pub samples: u64,
    pub drawn_agents: u64,
    pub drawn_triangles: u64,
    /// `None` if the frame did not test.
    pub hidden_triangles: Option<u64>,
}

#[derive(Debug, Default)]
pub(crate) struct OcclusionPayoff {
    /// Whether the last test hid more than it cost.
    pays: bool,
    /// Whether it would, if it hid all that is drawn.
    could_pay: bool,
    frames_to_trial: u32,
}

impl OcclusionPayoff {
    pub fn observe(&mut self, load: DrawLoad) {
        let cost =
            PASS_TRIANGLES + load.samples / SAMPLES_PER_TRIANGLE + load.drawn_agents / TESTS_PER_TRIANGLE;
        self.could_pay = load.drawn_triangles > cost;
        if let Some(hidden) = load.hidden_triangles {
            self.pays = hidden > cost;
        }
    }

    /// Whether the next frame should test.
    pub fn next_frame(&mut self) -> bool {
        self.frames_to_trial = self.frames_to_trial.saturating_sub(1);
        let tests = self.pays || (self.could_pay && self.frames_to_trial == 0);
        if tests {
            self.frames_to_trial = TRIAL_PERIOD;
        }
        tests
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 64 frames test, where a test would hide `hidden` of the triangles.
    fn testing_frames(payoff: &mut OcclusionPayoff, triangles: u64, hidden: u64) -> usize {
        let frame = |_: &u32| {
            let hidden_triangles = payoff.next_frame().then_some(hidden);
            let drawn_triangles = triangles - hidden_triangles.unwrap_or(0);
            payoff.observe(DrawLoad {
                samples: 1 << 20,
                drawn_agents: 100,
                drawn_triangles,
                hidden_triangles,
            });
            hidden_triangles.is_some()
        };
        (0..64).filter(frame).count()
    }

    #[test]
    fn it_tests_always_behind_a_wall_seldom_in_the_open_and_never_for_a_few() {
        let mut payoff = OcclusionPayoff::default();
        assert_eq!(testing_frames(&mut payoff, 50_000, 50_000), 0);
        assert_eq!(testing_frames(&mut payoff, 1_000_000, 1_000_000), 63);
        assert_eq!(testing_frames(&mut payoff, 1_000_000, 10_000), 4);
    }
}
