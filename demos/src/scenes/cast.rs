//! A scene's characters, baked and sized, and the variety among its agents.

use throng::asset::BakeOptions;
use throng::embed::SkinIn;
use throng::glam::{Quat, Vec3};
use throng::internal::random;
use throng::{Agent, Character, CharacterId, Playback, Result, SkinMatrix, Tint, Transform};

use super::{Scene, SceneOptions};
use crate::character::{RUN_SPEED, WALK_SPEED};
use crate::memory;
use crate::model::Model;

/// An imported character is scaled to this height in metres, unless that would make it longer than `LONGEST`.
const HEIGHT: f32 = 1.75;
const LONGEST: f32 = 1.6;

/// In sRGB.
const SHIRTS: [u32; 16] = [
    0xf4f1ea, 0xe8dcc0, 0xc9453a, 0x8e2f3c, 0xe8833a, 0xecc04c, 0x7d8f4a, 0x3f7d5a, 0x3a9ca0, 0x8fbfe0,
    0x3f6fb5, 0x2b3d66, 0x7a5c99, 0xe59aa5, 0x8a8d93, 0x35363b,
];

/// An agent's components and its places in the engine's arrays, with room for their growth.
const AGENT_BYTES: usize = 600;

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
}

struct Actor {
    id: CharacterId,
    /// From the model's units to metres.
    scale: f32,
    /// The point of the model that stands on the ground.
    foot: Vec3,
    /// Whether only its clothes take a tint, which can then be strong.
    dressed: bool,
    /// Its first so many baked clips are gaits; the rest are for standing.
    gaits: u16,
    clips: u16,
}

/// What an agent is doing.
#[derive(Clone, Copy)]
pub(super) enum Activity {
    /// Any blend of two gaits, in place.
    Exercising,
    Standing,
    /// Covering so many metres a second.
    Moving(f32),
}

pub(super) struct Cast {
    actors: Vec<Actor>,
    seed: u64,
}

impl Cast {
    /// Bakes the characters, with clips for standing too if `standing`, and checks that the agents fit in memory.
    pub fn new(scene: &mut Scene, options: &SceneOptions, standing: bool) -> Result<Self> {
        let built_in = options.models.is_empty().then(|| Model::open(None)).transpose()?;
        let (mut actors, mut bytes) = (Vec::new(), 0);
        for model in options.models.iter().chain(&built_in) {
            if model.raw.meshes.iter().all(|mesh| mesh.indices.is_empty()) {
                return Err(throng::Error::Invalid(format!("{} has no triangles to draw", model.name)));
            }
            let mut clips = model.choose_clips(&options.clips)?;
            let gaits = clips.len().max(1) as u16;
            if standing && options.clips.is_empty() {
                clips.extend(
                    [&["idle", "survey"][..], &["wave", "cheer"]]
                        .iter()
                        .filter_map(|words| model.guess_clip(words)),
                );
            }
            let mut bake = BakeOptions::default();
            bake.clips = Some(clips);
            let character = model.bake(&bake)?.with_skinning(options.skinning);
            scene
                .warnings
                .extend(character.warnings().iter().map(|warning| format!("{}: {warning}", model.name)));
            scene.clips.extend(character.clips().iter().map(|clip| clip.name.clone()));
            bytes += agent_bytes(&character, options);

            let (scale, foot) = if model.is_generated() { (1.0, Vec3::ZERO) } else { fit(&character) };
            let clips = character.clips().len() as u16;
            actors.push(Actor {
                id: scene.simulation.add_character(character),
                scale,
                foot,
                dressed: model.is_generated(),
                gaits,
                clips,
            });
        }
        memory::check("agents", scene.agents as u64, (bytes / actors.len()) as u64)?;
        Ok(Self { actors, seed: options.settings.seed })
    }

    /// Uniform in `0..1`.
    pub fn unit(&self, draw: Draw, index: usize) -> f32 {
        random::unit(random::key(self.seed, draw as u32), index as u32)
    }

    /// Uniform within `spread` of zero.
    pub fn jitter(&self, draw: Draw, index: usize, spread: f32) -> f32 {
        (self.unit(draw, index) * 2.0 - 1.0) * spread
    }

    /// The components of agent `index`. It stands at `place`, turned by `heading` from +Z towards +X.
    pub fn agent(
        &self,
        index: usize,
        place: Vec3,
        heading: f32,
        activity: Activity,
    ) -> (Agent, Transform, Tint, Playback) {
        let count = self.actors.len();
        // The first few take turns, so that even a small crowd has every character.
        let actor = &self.actors
            [if index < count { index } else { (self.unit(Draw::Actor, index) * count as f32) as usize }];
        let size = 1.0 + self.jitter(Draw::Size, index, 0.08);
        let pace = 1.0 + self.jitter(Draw::Pace, index, 0.12);
        let choice = self.unit(Draw::Blend, index);
        let playback = match activity {
            Activity::Standing if actor.clips > actor.gaits => {
                Playback::new(if choice < 0.8 { actor.gaits } else { actor.clips - 1 }).with_rate(pace)
            }
            Activity::Exercising | Activity::Standing => {
                let along = choice * f32::from(actor.gaits - 1);
                Playback::blend(along as u16, (along as u16 + 1).min(actor.gaits - 1), along.fract())
                    .with_rate(pace)
            }
            // Other characters' strides are unknown, and taken to be the built-in one's.
            Activity::Moving(speed) if speed > (WALK_SPEED + RUN_SPEED) / 2.0 && actor.gaits > 1 => {
                Playback::new(1).with_rate(speed / (RUN_SPEED * size))
            }
            Activity::Moving(speed) => Playback::new(0).with_rate(speed / (WALK_SPEED * size)),
        };
        let (rotation, scale) = (Quat::from_rotation_y(heading), actor.scale * size);
        let transform = Transform { position: place - rotation * actor.foot * scale, rotation, scale };
        (
            Agent::new(actor.id),
            transform,
            self.tint(index, actor.dressed),
            playback.with_phase(self.unit(Draw::Phase, index)),
        )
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

/// The scale that gives a model a sensible size, and the point of it to put on the ground.
fn fit(character: &Character) -> (f32, Vec3) {
    let bounds = character.bounds();
    let size = bounds.size();
    let scale = Some((HEIGHT / size.y).min(LONGEST / size.x.max(size.z)))
        .filter(|scale| scale.is_normal())
        .unwrap_or(1.0);
    // An origin near the feet is the author's ground, which the mean pose's lifted feet would miss.
    let base = bounds.center().with_y(bounds.min.y);
    (scale, Vec3::select((base.abs() * scale).cmplt(Vec3::new(0.5, 0.25, 0.5)), Vec3::ZERO, base))
}

/// What one more agent costs. With levels of detail the pools have a budget, and do not count.
pub(super) fn agent_bytes(character: &Character, options: &SceneOptions) -> usize {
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
