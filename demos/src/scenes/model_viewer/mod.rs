//! One model up close: its clips, its skeleton, and onion skins of its earlier poses.
//!
//! The first agent is the model itself, and the others are the skins.

mod skeleton;

use throng::asset::BakeOptions;
use throng::embed::Pen;
use throng::glam::{Affine3A, Quat, Vec3, Vec4};
use throng::hecs::Entity;
use throng::{Agent, Bounds, Character, Error, Layer, Layers, Opacity, Result, Tint, Transform};

use self::skeleton::PosedSkeleton;
use crate::content::model::Model;
use crate::input::{Key, Orbit};
use crate::scene::{Scene, SceneInfo, SceneOptions};
use crate::system::memory;

pub(crate) const SCENE: SceneInfo = SceneInfo {
    agents: Some([4, 4]),
    keeps_travel: true,
    key_help: KEYS,
    ..SceneInfo::new("viewer", "One model or BVH file, with its clips, skeleton and onion skins", build)
};

const KEYS: &[(&str, &str)] = &[
    ("Up, Down", "choose a clip"),
    ("Space", "pause"),
    ("Left, Right", "scrub; faster with Shift"),
    (", and .", "step by a thirtieth of a second"),
    ("S, O, M", "show the skeleton, the onion skins, the mesh"),
];

/// The seconds between onion skins, and the most that they span together.
const SKIN_GAP: f32 = 0.15;
const SKIN_SPAN: f32 = 1.5;

/// The size of a skeleton without a mesh, in metres.
const SKELETON_SIZE: f32 = 1.75;

const SHIRT: Vec3 = Vec3::new(0.8, 0.16, 0.1);
const ONION_SKIN: Vec3 = Vec3::new(0.15, 0.4, 1.0);
const BONE: Pen = Pen::new(Vec4::new(1.0, 0.9, 0.25, 1.0), 2.5).on_top();
const JOINT: Pen = Pen::new(Vec4::new(0.02, 0.02, 0.04, 1.0), 4.5).on_top();

struct ModelViewer {
    character: Character,
    skeleton: PosedSkeleton,
    agents: Vec<Entity>,
    place: Transform,
    has_mesh: bool,
    clip: usize,
    time: f32,
    playing: bool,
    shows_skeleton: bool,
    shows_skins: bool,
    shows_mesh: bool,
    /// The spot on the ground that the camera last kept up with.
    followed: Vec3,
}

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let model = match &options.models[..] {
        [] => &Model::open(None)?,
        [model] => model,
        several => {
            return Err(Error::Invalid(format!("the scene viewer shows one model, not {}", several.len())));
        }
    };
    let mut bake = BakeOptions::default();
    bake.levels_of_detail = false;
    bake.joint_matrices = true;
    bake.clips = (!options.clips.is_empty()).then(|| model.choose_clips(&options.clips)).transpose()?;
    let character = model.bake(&bake)?.with_skinning(options.skinning);
    scene.warnings.extend(character.warnings().iter().map(|warning| format!("{}: {warning}", model.name)));
    scene.clips.extend(character.clips().iter().map(|clip| clip.name.clone()));
    memory::check("agents", scene.agents as u64, options.agent_bytes(&character))?;

    let mut skeleton = PosedSkeleton::new(&model.raw, &character)?;
    let has_mesh = character.levels()[0].triangles > 0;
    let roles = model.roles(&[])?;
    let clip = roles.walk.filter(|_| options.clips.is_empty()).unwrap_or(0);
    let (place, size) = if has_mesh {
        let placement = model.placement(roles)?;
        (
            placement.transform(),
            placement.height.max(character.bounds().size().max_element() * placement.scale),
        )
    } else {
        let (bounds, size) = measure(&mut skeleton, &character, clip, model.upright())?;
        let scale = Some(model.height.unwrap_or(SKELETON_SIZE) / size)
            .filter(|scale| scale.is_normal())
            .unwrap_or(1.0);
        let rotation =
            Quat::from_rotation_y(model.facing.map_or(0.0, |facing| -facing.degrees().to_radians()));
        let position = rotation * -bounds.center().with_y(bounds.min.y) * scale;
        (Transform { position, rotation: rotation * model.upright(), scale }, size * scale)
    };

    let id = scene.simulation.add_character(character.clone());
    let own = if model.is_generated() { SHIRT } else { Vec3::ONE };
    let components = |index| {
        (
            Agent::new(id),
            place,
            Tint(if index == 0 { own } else { ONION_SKIN }),
            Opacity(opacity(index, scene.agents)),
        )
    };
    let agents = scene.world.spawn_batch((0..scene.agents).map(components)).collect();
    let corners =
        [-1.0, 1.0].into_iter().flat_map(|x| [-0.08, 1.15].map(|y| Vec3::new(x * 0.5, y, 0.0) * size));
    scene.orbit = Orbit::framing(Vec3::Y * size * 0.52, 0.8, 0.15, options.size, corners);
    scene.shadow_margin = 3.0 * size;

    let mut viewer = ModelViewer {
        character,
        skeleton,
        agents,
        place,
        has_mesh,
        clip,
        time: 0.0,
        playing: true,
        // The nodes of a prop are no skeleton.
        shows_skeleton: !has_mesh || !model.raw.skins.is_empty() || !model.raw.clips.is_empty(),
        shows_skins: true,
        shows_mesh: true,
        followed: Vec3::ZERO,
    };
    scene.script = Some(Box::new(move |scene, seconds| {
        viewer.read_keys(scene, seconds);
        viewer.update(scene)
    }));
    Ok(())
}

/// The box around the joints over a clip, and the longest side that it has at any one time.
fn measure(
    skeleton: &mut PosedSkeleton,
    character: &Character,
    clip: usize,
    upright: Quat,
) -> Result<(Bounds, f32)> {
    const SAMPLES: u8 = 32;
    let empty = Bounds { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
    let grow =
        |bounds: Bounds, point: Vec3| Bounds { min: bounds.min.min(point), max: bounds.max.max(point) };
    let mut all = empty;
    let mut size = 0.0_f32;
    for sample in 0..SAMPLES {
        skeleton
            .pose(layers(clip, character.clips()[clip].duration * f32::from(sample) / f32::from(SAMPLES))?)?;
        let points = || skeleton.points().map(|point| upright * point);
        all = points().fold(all, grow);
        size = size.max(points().fold(empty, grow).size().max_element());
    }
    Ok(if size > 0.0 && size.is_finite() {
        (all, size)
    } else {
        (Bounds { min: Vec3::ZERO, max: Vec3::ZERO }, SKELETON_SIZE)
    })
}

fn layers(clip: usize, time: f32) -> Result<Layers> {
    Layers::new(&[Layer::new(clip as u16, time, 1.0)])
}

/// Older skins are fainter.
fn opacity(index: usize, count: usize) -> f32 {
    if index == 0 { 1.0 } else { 0.5 * (1.0 - index as f32 / count as f32) }
}

impl ModelViewer {
    fn duration(&self) -> f32 {
        self.character.clips()[self.clip].duration
    }

    fn wrapped(&self, time: f32) -> f32 {
        if self.duration() > 0.0 { time.rem_euclid(self.duration()) } else { 0.0 }
    }

    fn read_keys(&mut self, scene: &Scene, seconds: f32) {
        let keys = &scene.keys;
        let taps = |less, more| i8::from(keys.pressed(more)) - i8::from(keys.pressed(less));
        let turn = taps(Key::Up, Key::Down);
        if turn != 0 {
            let clips = self.character.clips().len() as isize;
            self.clip = (self.clip as isize + isize::from(turn)).rem_euclid(clips) as usize;
            self.time = 0.0;
        }
        self.playing ^= keys.pressed(Key::Space);
        self.shows_skeleton ^= keys.pressed(Key::Char('s'));
        self.shows_skins ^= keys.pressed(Key::Char('o'));
        self.shows_mesh ^= keys.pressed(Key::Char('m'));

        // Fast scrubbing crosses even a long capture in four seconds.
        let pace = if keys.held(Key::Shift) { (self.duration() / 4.0).max(2.0) } else { 0.5 };
        let scrubbed = keys.axis(Key::Left, Key::Right) * pace * seconds
            + f32::from(taps(Key::Char(','), Key::Char('.'))) / 30.0;
        self.playing &= scrubbed == 0.0;
        self.time = if self.playing {
            self.wrapped(self.time + seconds)
        } else {
            (self.time + scrubbed).clamp(0.0, self.duration())
        };
    }

    fn update(&mut self, scene: &mut Scene) -> Result<()> {
        let Transform { position, rotation, scale } = self.place;
        let place = Affine3A::from_scale_rotation_translation(Vec3::splat(scale), rotation, position);
        let count = self.agents.len();
        let solid = self.has_mesh && self.shows_mesh;
        let gap = SKIN_GAP.min(SKIN_SPAN / count as f32);
        scene.lines.clear();
        // The oldest first, so that the model's own skeleton covers theirs.
        for (index, &entity) in self.agents.iter().enumerate().rev() {
            let time = if index == 0 { self.time } else { self.wrapped(self.time - gap * index as f32) };
            let layers = layers(self.clip, time)?;
            let shows = index == 0 || (self.shows_skins && self.duration() > 0.0);
            if let Ok((agent, transform)) = scene.world.query_one_mut::<(&mut Agent, &mut Transform)>(entity)
            {
                agent.layers = layers;
                transform.scale = if shows && solid { scale } else { 0.0 };
            }
            if index == 0 {
                self.skeleton.pose(layers)?;
                let spot = place.transform_point3(self.skeleton.middle()).with_y(0.0);
                // The camera moves only once the model is 0.3 m away, so that it follows travel and not sway.
                let pull = spot - self.followed;
                let pull = Some(pull - pull.clamp_length_max(0.3))
                    .filter(|pull| pull.is_finite() && (self.duration() > 0.0 || !self.has_mesh))
                    .unwrap_or_default();
                scene.orbit.target += pull;
                self.followed += pull;
                if self.shows_skeleton {
                    self.skeleton.draw(&mut scene.lines, place, BONE, Some(JOINT));
                }
            } else if shows && self.shows_skeleton && !solid {
                self.skeleton.pose(layers)?;
                let pen = Pen::new(ONION_SKIN.extend(2.0 * opacity(index, count)), BONE.width).on_top();
                self.skeleton.draw(&mut scene.lines, place, pen, None);
            }
        }
        let clips = self.character.clips();
        let paused = if self.playing { "" } else { ", paused" };
        let name = clips[self.clip].name.replace(char::is_control, " ");
        scene.status = Some(format!(
            "{name} ({} of {}), {:.2} of {:.2} s{paused}",
            self.clip + 1,
            clips.len(),
            self.time,
            self.duration()
        ));
        Ok(())
    }
}
