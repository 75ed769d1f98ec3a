//! A scene's actors, and the variety among the agents that play them.

use throng::animation::{Animator, Locomotion};
use throng::glam::{Quat, Vec3};
use throng::internal::random;
use throng::steering::{Route, Steer};
use throng::{Agent, Playback, ResidentSpec, Result, Tint, Transform};

use super::actor::{Actor, Prepare, Repertoire};
use super::spawn::NewAgent;
use super::{Scene, SceneOptions};
use crate::character::{RUN_SPEED, WALK_SPEED};
use crate::memory;
use crate::model::Model;

/// How much slower or faster a gait may be played to keep its feet planted. Past that they slide.
const PACES: std::ops::RangeInclusive<f32> = 0.6..=1.8;

/// In sRGB.
const SHIRTS: [u32; 16] = [
    0xf4f1ea, 0xe8dcc0, 0xc9453a, 0x8e2f3c, 0xe8833a, 0xecc04c, 0x7d8f4a, 0x3f7d5a, 0x3a9ca0, 0x8fbfe0,
    0x3f6fb5, 0x2b3d66, 0x7a5c99, 0xe59aa5, 0x8a8d93, 0x35363b,
];

/// The room that a steered agent takes, in metres.
const RADIUS: f32 = 0.28;

/// The independent random numbers of an agent, or of a row of them.
#[derive(Clone, Copy)]
pub(super) enum Draw {
    Actor,
    Phase,
    Blend,
    Size,
    Pace,
    Color,
    Brightness,
    Along,
    Across,
    Heading,
    Activity,
    Habit,
}

/// What an agent is doing.
#[derive(Clone, Copy)]
pub(super) enum Activity {
    /// Any blend of two gaits, in place.
    Exercising,
    Standing,
    /// At [`RUN_SPEED`].
    Running,
}

/// How a steered agent starts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    Stand,
    Walk,
    Run,
}

/// Where a steered agent goes.
pub(super) enum Way {
    Nowhere,
    To(Vec3),
    Along(Route),
}

pub(super) struct Cast {
    actors: Vec<Actor>,
    seed: u64,
    /// What one more agent costs.
    pub bytes: u64,
}

impl Cast {
    /// Bakes the characters, and checks that the agents fit in memory.
    pub fn new(scene: &mut Scene, options: &SceneOptions, repertoire: Repertoire) -> Result<Self> {
        Self::prepared(scene, options, repertoire, |_, _| {})
    }

    /// The same, after `prepare` has had its way with each.
    pub fn prepared(
        scene: &mut Scene,
        options: &SceneOptions,
        repertoire: Repertoire,
        prepare: Prepare,
    ) -> Result<Self> {
        let built_in = options.models.is_empty().then(|| Model::open(None)).transpose()?;
        let models = options.models.iter().cloned().chain(built_in);
        let actors: Vec<Actor> = models
            .map(|model| Actor::new(scene, options, model, repertoire, prepare))
            .collect::<Result<_>>()?;
        let bytes: usize = actors.iter().map(|actor| options.agent_bytes(&actor.character)).sum();
        let bytes = (bytes / actors.len()) as u64;
        memory::check("agents", scene.agents as u64, bytes)?;
        Ok(Self { actors, seed: options.settings.seed, bytes })
    }

    pub fn actors(&self) -> &[Actor] {
        &self.actors
    }

    /// Uniform in `0..1`.
    pub fn unit(&self, draw: Draw, index: usize) -> f32 {
        random::unit(random::key(self.seed, draw as u32), index as u32)
    }

    /// Uniform within `spread` of zero.
    pub fn jitter(&self, draw: Draw, index: usize, spread: f32) -> f32 {
        (self.unit(draw, index) * 2.0 - 1.0) * spread
    }

    /// The character of agent `index`. The first few take turns, so that even a small crowd has every one.
    pub fn actor(&self, index: usize) -> &Actor {
        let count = self.actors.len();
        &self.actors
            [if index < count { index } else { (self.unit(Draw::Actor, index) * count as f32) as usize }]
    }

    /// Agent `index` without a controller. It stands at `place`, turned by `heading` from +Z towards +X.
    pub fn body(&self, index: usize, place: Vec3, heading: f32) -> (Agent, Transform, Tint) {
        let (actor, scale) = (self.actor(index), 1.0 + self.jitter(Draw::Size, index, 0.08));
        let transform = Transform { position: place, rotation: Quat::from_rotation_y(heading), scale };
        (Agent::new(actor.id), transform, self.tint(index, actor.dressed))
    }

    /// The controller that has agent `index` stand, walk or run.
    pub fn locomotion(&self, index: usize) -> Locomotion {
        Locomotion::new(self.actor(index).gaits.clone()).with_phase(self.unit(Draw::Phase, index))
    }

    /// The same body, steered and with its habits. One that is to move is already at its speed.
    pub fn walker(&self, index: usize, place: Vec3, heading: f32, pace: Pace, way: Way) -> NewAgent {
        let (agent, transform, tint) = self.body(index, place, heading);
        let own = self.actor(index).moves[usize::from(pace == Pace::Run)].1 * transform.scale;
        let usual = if pace == Pace::Run { RUN_SPEED * 0.85 } else { WALK_SPEED };
        let speed = usual.clamp(own * PACES.start(), own * PACES.end())
            * (1.0 + self.jitter(Draw::Pace, index, 0.15));
        let mut locomotion = self.locomotion(index);
        locomotion.speed = if pace == Pace::Stand { 0.0 } else { speed };
        let mut steer = Steer::new(RADIUS, speed);
        match way {
            Way::Nowhere => {}
            Way::To(point) => steer.go_to(point),
            Way::Along(route) => steer.follow(route),
        }
        let seed = random::key(self.seed, Draw::Habit as u32) ^ index as u32;
        let habits = Animator::new(self.actor(index).habits.clone()).with_seed(seed);
        let spec =
            ResidentSpec::new(transform).tinted(tint).walking(locomotion).steered(steer).animated(habits);
        NewAgent { character: agent.character(), spec }
    }

    /// The same body with a playback.
    pub fn agent(&self, index: usize, place: Vec3, heading: f32, activity: Activity) -> NewAgent {
        let (actor, (agent, transform, tint)) = (self.actor(index), self.body(index, place, heading));
        let (size, last) = (transform.scale, actor.character.clips().len() as u16 - 1);
        let pace = 1.0 + self.jitter(Draw::Pace, index, 0.12);
        let choice = self.unit(Draw::Blend, index);
        let playback = match activity {
            Activity::Standing => {
                Playback::new(if choice < 0.8 { actor.idle } else { actor.wave }).with_rate(pace)
            }
            Activity::Exercising => {
                let along = choice * f32::from(last);
                Playback::blend(along as u16, (along as u16 + 1).min(last), along.fract()).with_rate(pace)
            }
            Activity::Running => {
                let (clip, own) = actor.moves[1];
                Playback::new(clip).with_rate((RUN_SPEED / (own * size)).clamp(*PACES.start(), *PACES.end()))
            }
        };
        let playback = playback.with_phase(self.unit(Draw::Phase, index));
        NewAgent {
            character: agent.character(),
            spec: ResidentSpec::new(transform).tinted(tint).playing(playback),
        }
    }

    fn tint(&self, index: usize, strong: bool) -> Tint {
        let [_, red, green, blue] =
            SHIRTS[(self.unit(Draw::Color, index) * SHIRTS.len() as f32) as usize].to_be_bytes();
        let color = Vec3::from([red, green, blue].map(f32::from)) / 255.0;
        // Where skin takes the tint too, only a hint of the hue will do.
        let color = if strong { color } else { Vec3::ONE.lerp(color / color.max_element(), 0.15) };
        Tint((color * (0.85 + 0.15 * self.unit(Draw::Brightness, index))).powf(2.2))
    }
}
