//! The variety among a scene's agents: each one's model, size, colour, pace and phase.

use throng::animation::{Animator, Locomotion};
use throng::glam::{Quat, Vec3};
use throng::steering::{Route, Steer};
use throng::{Agent, Playback, ResidentSpec, Result, Tint, Transform, random};

use super::baked_model::{BakedModel, ClipSet, Prepare};
use super::spawn::NewAgent;
use super::{Scene, SceneOptions};
use crate::content::character::{RUN_SPEED, WALK_SPEED};
use crate::content::model::Model;
use crate::system::memory::{self, Cost};

/// How much slower or faster a gait may be played to keep its feet planted. Past that they slide.
const PACES: std::ops::RangeInclusive<f32> = 0.6..=1.8;

/// In sRGB.
const SHIRTS: [u32; 16] = [
    0xf4f1ea, 0xe8dcc0, 0xc9453a, 0x8e2f3c, 0xe8833a, 0xecc04c, 0x7d8f4a, 0x3f7d5a, 0x3a9ca0, 0x8fbfe0,
    0x3f6fb5, 0x2b3d66, 0x7a5c99, 0xe59aa5, 0x8a8d93, 0x35363b,
];

/// The independent random numbers of an agent, or of a row of them.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Model,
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
    IdleAction,
    Variant,
}

/// What an agent is doing.
#[derive(Clone, Copy)]
pub(crate) enum Activity {
    /// Any blend of two gaits, in place.
    Exercising,
    Standing,
    /// At [`RUN_SPEED`].
    Running,
}

/// How a steered agent starts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    Stand,
    Walk,
    Run,
}

/// Where a steered agent goes.
pub(crate) enum Goal {
    Nowhere,
    To(Vec3),
    Along(Route),
}

/// The baked models, and the seed from which each agent draws its differences.
pub(crate) struct Variety {
    models: Vec<BakedModel>,
    seed: u64,
    /// What one more agent costs.
    pub bytes: Cost,
}

impl Variety {
    /// Bakes the characters, and checks that the agents fit in memory.
    pub fn new(scene: &mut Scene, options: &SceneOptions, clip_set: ClipSet) -> Result<Self> {
        Self::prepared(scene, options, clip_set, |_, _| {})
    }

    /// The same, after `prepare` has changed each model.
    pub fn prepared(
        scene: &mut Scene,
        options: &SceneOptions,
        clip_set: ClipSet,
        prepare: Prepare,
    ) -> Result<Self> {
        if clip_set == ClipSet::Crowd {
            options.check_steered(scene.agents)?;
        }
        let built_in = options.models.is_empty().then(|| Model::open(None)).transpose()?;
        let models: Vec<BakedModel> = options
            .models
            .iter()
            .cloned()
            .chain(built_in)
            .map(|model| BakedModel::new(scene, options, model, clip_set, prepare))
            .collect::<Result<_>>()?;
        let costs = || models.iter().map(|model| options.agent_bytes(&model.character));
        let mean = |part: fn(Cost) -> u64| costs().map(part).sum::<u64>() / models.len() as u64;
        let bytes = Cost { system: mean(|cost| cost.system), device: mean(|cost| cost.device) };
        memory::check("agents", scene.agents as u64, bytes)?;
        Ok(Self { models, seed: options.settings.seed, bytes })
    }

    pub fn models(&self) -> &[BakedModel] {
        &self.models
    }

    /// Uniform in `0..1`.
    pub fn unit(&self, stream: Stream, index: usize) -> f32 {
        random::unit(random::key(self.seed, stream as u32), index as u32)
    }

    /// Uniform within `spread` of zero.
    pub fn jitter(&self, stream: Stream, index: usize, spread: f32) -> f32 {
        (self.unit(stream, index) * 2.0 - 1.0) * spread
    }

    /// The character of agent `index`.
    pub fn model(&self, index: usize) -> &BakedModel {
        &self.models[self.model_index(index)]
    }

    /// Which of the models that is. The first few agents take turns, so that even a small crowd has every one.
    pub fn model_index(&self, index: usize) -> usize {
        let count = self.models.len();
        if index < count { index } else { (self.unit(Stream::Model, index) * count as f32) as usize }
    }

    /// Agent `index` without a controller. It stands at `place`, turned by `heading` from +Z towards +X.
    pub fn body(&self, index: usize, place: Vec3, heading: f32) -> (Agent, Transform, Tint) {
        let model = self.model(index);
        let scale = 1.0 + self.jitter(Stream::Size, index, 0.08);
        let transform = Transform { position: place, rotation: Quat::from_rotation_y(heading), scale };
        (Agent::new(model.id), transform, self.tint(index, model.tints_only_clothes))
    }

    /// The variant of agent `index`, if its character has choices.
    pub fn variant(&self, index: usize) -> Result<Option<throng::Variant>> {
        let character = &self.model(index).character;
        let seed = random::key(self.seed, Stream::Variant as u32) ^ index as u32;
        character.choices().next().map(|_| character.variant(seed, &[])).transpose()
    }

    /// The controller that has agent `index` stand, walk or run.
    pub fn locomotion(&self, index: usize) -> Locomotion {
        Locomotion::new(self.model(index).gaits.clone()).with_phase(self.unit(Stream::Phase, index))
    }

    /// The same body, steered and with its idle actions. One that is to move is already at its speed.
    pub fn walker(&self, index: usize, place: Vec3, heading: f32, pace: Pace, goal: Goal) -> NewAgent {
        let (agent, transform, tint) = self.body(index, place, heading);
        let model = self.model(index);
        let gait = if pace == Pace::Run { model.run } else { model.walk };
        let own = gait.speed * transform.scale;
        let usual = if pace == Pace::Run { RUN_SPEED * 0.85 } else { WALK_SPEED };
        let speed = usual.clamp(own * PACES.start(), own * PACES.end())
            * (1.0 + self.jitter(Stream::Pace, index, 0.15));
        let mut locomotion = self.locomotion(index);
        locomotion.speed = if pace == Pace::Stand { 0.0 } else { speed };
        let mut steer = Steer::new(model.radius, speed);
        match goal {
            Goal::Nowhere => {}
            Goal::To(point) => steer.go_to(point),
            Goal::Along(route) => steer.follow(route),
        }
        let seed = random::key(self.seed, Stream::IdleAction as u32) ^ index as u32;
        let idle_actions = Animator::new(self.model(index).idle_actions.clone()).with_seed(seed);
        let spec = ResidentSpec::new(transform)
            .tinted(tint)
            .walking(locomotion)
            .steered(steer)
            .animated(idle_actions);
        NewAgent { character: agent.character(), spec }
    }

    /// The same body with a playback.
    pub fn agent(&self, index: usize, place: Vec3, heading: f32, activity: Activity) -> NewAgent {
        let model = self.model(index);
        let (agent, transform, tint) = self.body(index, place, heading);
        let size = transform.scale;
        let last = model.character.clips().len() as u16 - 1;
        let pace = 1.0 + self.jitter(Stream::Pace, index, 0.12);
        let choice = self.unit(Stream::Blend, index);
        let playback = match activity {
            Activity::Standing => {
                Playback::new(if choice < 0.8 { model.idle } else { model.wave }).with_rate(pace)
            }
            Activity::Exercising => {
                let along = choice * f32::from(last);
                Playback::blend(along as u16, (along as u16 + 1).min(last), along.fract()).with_rate(pace)
            }
            Activity::Running => {
                let rate = RUN_SPEED / (model.run.speed * size);
                Playback::new(model.run.clip).with_rate(rate.clamp(*PACES.start(), *PACES.end()))
            }
        };
        let playback = playback.with_phase(self.unit(Stream::Phase, index));
        NewAgent {
            character: agent.character(),
            spec: ResidentSpec::new(transform).tinted(tint).playing(playback),
        }
    }

    fn tint(&self, index: usize, strong: bool) -> Tint {
        let [_, red, green, blue] =
            SHIRTS[(self.unit(Stream::Color, index) * SHIRTS.len() as f32) as usize].to_be_bytes();
        let color = Vec3::from([red, green, blue].map(f32::from)) / 255.0;
        // Where skin takes the tint too, only a hint of the hue will do.
        let color = if strong { color } else { Vec3::ONE.lerp(color / color.max_element(), 0.15) };
        Tint((color * (0.85 + 0.15 * self.unit(Stream::Brightness, index))).powf(2.2))
    }
}
