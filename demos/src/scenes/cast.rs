//! A scene's characters, baked and sized, and the variety among its agents.

use throng::animation::{Gaits, Locomotion};
use throng::asset::{BakeOptions, RawCharacter};
use throng::embed::SkinIn;
use throng::glam::{Quat, Vec3};
use throng::internal::random;
use throng::kinematics::LookAt;
use throng::steering::Steer;
use throng::{Agent, Character, CharacterId, Mask, Playback, Result, SkinMatrix, Tint, Transform};

use super::{Scene, SceneOptions};
use crate::character::{self, RUN_SPEED, SHUFFLE_SPEED, WALK_SPEED};
use crate::memory;
use crate::model::Model;

/// How much slower or faster a gait may be played to keep its feet planted. Past that they slide.
const PACES: std::ops::RangeInclusive<f32> = 0.6..=1.8;

/// In sRGB.
const SHIRTS: [u32; 16] = [
    0xf4f1ea, 0xe8dcc0, 0xc9453a, 0x8e2f3c, 0xe8833a, 0xecc04c, 0x7d8f4a, 0x3f7d5a, 0x3a9ca0, 0x8fbfe0,
    0x3f6fb5, 0x2b3d66, 0x7a5c99, 0xe59aa5, 0x8a8d93, 0x35363b,
];

/// An agent's components and its places in the engine's arrays, with room for their growth. It is set by the
/// dearest: a steered one on the GPU path of a software adapter.
const AGENT_BYTES: usize = 1900;

/// The room that a steered agent takes, in metres.
const RADIUS: f32 = 0.28;

const WAVING: &str = "waving";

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

/// A character that stands on the origin, in metres, facing +Z.
pub(super) struct Actor {
    pub id: CharacterId,
    pub character: Character,
    /// Whether only its clothes take a tint, which can then be strong.
    pub dressed: bool,
    /// The baked clip of each role, or the nearest that there is.
    pub idle: u16,
    pub wave: u16,
    /// The same for the walk and the run, each with its own metres a second.
    pub moves: [(u16, f32); 2],
    pub gaits: Gaits,
    /// What waves.
    pub arm: Mask,
    /// Turns its head, if the names tell which joint that is.
    pub look: Option<LookAt>,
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

pub(super) type Walker = (Agent, Transform, Tint, Locomotion, Steer);

pub(super) struct Cast {
    actors: Vec<Actor>,
    seed: u64,
    /// What one more agent costs.
    pub bytes: u64,
}

impl Cast {
    /// Bakes the characters, with clips for standing too if `standing`, and checks that the agents fit in memory.
    pub fn new(scene: &mut Scene, options: &SceneOptions, standing: bool) -> Result<Self> {
        Self::prepared(scene, options, standing, |_, _| Ok(()))
    }

    /// The same, after `prepare` has had its way with each.
    pub fn prepared(
        scene: &mut Scene,
        options: &SceneOptions,
        standing: bool,
        prepare: impl Fn(&mut RawCharacter, &mut BakeOptions) -> Result<()>,
    ) -> Result<Self> {
        let built_in = options.models.is_empty().then(|| Model::open(None)).transpose()?;
        let (mut actors, mut bytes) = (Vec::new(), 0);
        for model in options.models.iter().chain(&built_in) {
            if model.raw.meshes.iter().all(|mesh| mesh.indices.is_empty()) {
                return Err(throng::Error::Invalid(format!("{} has no triangles to draw", model.name)));
            }
            let mut roles = model.roles(&options.clips)?;
            let mut clips: Vec<usize> = if standing {
                [roles.walk, roles.run, roles.idle, roles.wave].into_iter().flatten().collect()
            } else {
                model.choose_clips(&options.clips)?
            };
            let (stance, mut model) = (model.stance(roles)?, model.clone());
            if standing && let (None, Some(gait)) = (roles.idle.or(roles.wave), roles.walk.or(roles.run)) {
                roles.idle = Some(model.raw.clips.len());
                clips.extend(roles.idle);
                model.raw.clips.push(crate::model::still::mean_of(&model.raw.clips[gait]));
            }
            let mut gaits = Vec::new();
            if standing && model.is_generated() && options.clips.is_empty() {
                gaits.push((clips.len() as u16, SHUFFLE_SPEED));
                clips.push(model.raw.clips.len());
                model.raw.clips.push(character::shuffle());
            }
            let mut bake = BakeOptions::default();
            bake.clips = Some(clips.clone());
            stance.apply(&mut model.raw);
            add_waving_mask(&mut model)?;
            prepare(&mut model.raw, &mut bake)?;
            let character = model.bake(&bake)?.with_skinning(options.skinning);
            scene
                .warnings
                .extend(character.warnings().iter().map(|warning| format!("{}: {warning}", model.name)));
            scene.clips.extend(character.clips().iter().map(|clip| clip.name.clone()));
            bytes += agent_bytes(&character, options);

            let baked = |clip| clips.iter().position(|baked| Some(*baked) == clip).unwrap_or(0) as u16;
            let [walk_speed, run_speed] = stance.speeds();
            let [walk, run] = [(roles.walk, walk_speed), (roles.run, run_speed)]
                .map(|(clip, speed)| clip.map(|_| (baked(clip), speed)));
            let moves = [walk.or(run), run.or(walk)].map(|gait| gait.unwrap_or((0, WALK_SPEED)));
            let idle = baked(roles.idle.or(roles.wave));
            gaits.extend(&moves[..if moves[1].1 > moves[0].1 { 2 } else { 1 }]);
            let head = character.joints().find(|(_, name)| name.to_lowercase().ends_with("head"));
            actors.push(Actor {
                look: head.and_then(|(head, _)| LookAt::new(&character, head, Vec3::Z).ok()),
                id: scene.simulation.add_character(character.clone()),
                dressed: model.is_generated(),
                idle,
                wave: baked(roles.wave.or(roles.idle)),
                moves,
                gaits: Gaits::new(idle, &gaits)?,
                arm: character.mask(WAVING)?,
                character,
            });
        }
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

    /// The same body, steered and without a goal. One that is to move is already at its speed.
    pub fn walker(&self, index: usize, place: Vec3, heading: f32, pace: Pace) -> Walker {
        let (agent, transform, tint) = self.body(index, place, heading);
        let own = self.actor(index).moves[usize::from(pace == Pace::Run)].1 * transform.scale;
        let usual = if pace == Pace::Run { RUN_SPEED * 0.85 } else { WALK_SPEED };
        let speed = usual.clamp(own * PACES.start(), own * PACES.end())
            * (1.0 + self.jitter(Draw::Pace, index, 0.15));
        let (mut locomotion, mut steer) = (self.locomotion(index), Steer::new(RADIUS, speed));
        (locomotion.speed, steer.watched) = (if pace == Pace::Stand { 0.0 } else { speed }, false);
        (agent, transform, tint, locomotion, steer)
    }

    /// The same body with a playback.
    pub fn agent(
        &self,
        index: usize,
        place: Vec3,
        heading: f32,
        activity: Activity,
    ) -> (Agent, Transform, Tint, Playback) {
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
        (agent, transform, tint, playback.with_phase(self.unit(Draw::Phase, index)))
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

/// The built-in character waves with its right arm and leans a little. Another may use either arm, so it
/// gives its whole upper body, if the names tell where that starts.
fn add_waving_mask(model: &mut Model) -> Result<()> {
    let (generated, raw) = (model.is_generated(), &mut model.raw);
    let own = [("Spine1", 0.3), ("Neck", 0.6), ("LeftShoulder", 0.0), ("RightShoulder", 1.0)];
    if generated && raw.add_mask(WAVING, &own).is_ok() {
        return Ok(());
    }
    let upper = |name: &&String| {
        ["spine", "abdomen", "torso", "chest"].iter().any(|word| name.to_lowercase().contains(word))
    };
    let names: Vec<String> = raw.joints.iter().map(|joint| &joint.name).filter(upper).cloned().collect();
    raw.add_mask(WAVING, &Vec::from_iter(names.iter().map(|name| (&**name, 1.0))))
}

/// What one more agent costs. With levels of detail the pools have a budget, and do not count.
pub(crate) fn agent_bytes(character: &Character, options: &SceneOptions) -> usize {
    let matrices = character.matrix_count().next_multiple_of(4) * size_of::<SkinMatrix>();
    let vertices = character.levels()[0].vertices * size_of::<[Vec3; 2]>();
    // What the CPU computes is held three times: by it, in transit and on the device.
    let copies = if options.settings.crowd_path == throng::Path::Gpu { 1 } else { 3 };
    AGENT_BYTES
        + match options.render.skin_in {
            _ if !options.drawn => matrices,
            _ if options.render.lod => 0,
            SkinIn::Vertex => copies * matrices,
            SkinIn::Cpu => copies * (matrices + vertices),
            _ => copies * matrices + vertices,
        }
}
