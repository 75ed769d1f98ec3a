//! Characters made for tests, and a plain evaluation of them that shares no code with the engine.

use std::f32::consts::TAU;

use throng::asset::{BakeOptions, RawCharacter, RawClip, RawJoint, RawMesh, RawSkin, RawTrack, RawValues};
use throng::glam::{Affine3A, DAffine3, DQuat, DVec3, Quat, Vec3};
use throng::hecs::{Component, Entity, World};
use throng::internal::{Cpu, Goals, Palettes, Skinned, pose, skin};
use throng::{Agent, Character, InstructionSet, Layer, LayerMode, Layers, Mask, Simulation, random};

pub fn cpus() -> Vec<Cpu> {
    std::iter::once(Cpu::Scalar).chain(InstructionSet::available().into_iter().map(Cpu::Simd)).collect()
}

pub fn clip(tracks: impl IntoIterator<Item = RawTrack>) -> RawClip {
    let mut clip = RawClip::default();
    clip.tracks.extend(tracks);
    clip
}

pub fn play(clip: u16, time: f32) -> Layers {
    Layers::new(&[Layer::new(clip, time, 1.0)]).unwrap()
}

/// One joint that carries the points at one on each axis, each with itself as its normal.
pub fn tripod(clips: impl IntoIterator<Item = RawClip>) -> RawCharacter {
    let mut raw = RawCharacter::default();
    raw.joints.push(RawJoint::new("only", None, Vec3::ZERO));
    let mut mesh = RawMesh::default();
    mesh.positions = Vec3::AXES.into();
    mesh.normals = Vec3::AXES.into();
    mesh.indices = vec![0, 1, 2];
    raw.meshes.push(mesh);
    raw.clips.extend(clips);
    raw
}

/// A red ball of radius 0.5 around (0, 0.5, 0), which clip 0 takes from x = 0 to x = 2 in a second.
pub fn ball() -> RawCharacter {
    const RINGS: u32 = 24;
    let mut raw = tripod([clip([RawTrack::new(
        0,
        vec![0.0, 1.0],
        RawValues::Translation(vec![Vec3::ZERO, Vec3::X * 2.0]),
    )])]);
    let mesh = &mut raw.meshes[0];
    let turn = |step: u32| step as f32 * TAU / (2 * RINGS) as f32;
    let points = (0..=RINGS).flat_map(|ring| {
        (0..2 * RINGS)
            .map(move |step| Quat::from_rotation_y(turn(step)) * Quat::from_rotation_x(turn(ring)) * Vec3::Y)
    });
    mesh.normals = points.collect();
    mesh.positions = mesh.normals.iter().map(|normal| (*normal + Vec3::Y) * 0.5).collect();
    let at = |ring: u32, step: u32| ring * 2 * RINGS + step % (2 * RINGS);
    let quad = |ring, step| {
        [
            at(ring, step),
            at(ring + 1, step),
            at(ring + 1, step + 1),
            at(ring, step),
            at(ring + 1, step + 1),
            at(ring, step + 1),
        ]
    };
    mesh.indices =
        (0..RINGS).flat_map(|ring| (0..2 * RINGS).flat_map(move |step| quad(ring, step))).collect();
    mesh.material.color = throng::glam::Vec4::new(0.8, 0.02, 0.02, 1.0);
    raw
}

pub struct Random {
    key: u32,
    throws: u32,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { key: random::key(seed, 0), throws: 0 }
    }

    pub fn unit(&mut self) -> f32 {
        self.throws += 1;
        random::unit(self.key, self.throws)
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.unit() * count as f32) as usize
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0
    }

    pub fn layers(&mut self, clips: usize) -> Layers {
        let layers: Vec<_> = (0..=self.below(4))
            .map(|_| Layer::new(self.below(clips) as u16, self.unit() * 1.4 - 0.2, self.unit() + 0.01))
            .collect();
        Layers::new(&layers).unwrap()
    }
}

/// Joints listed child first under several roots, some still and some scaled unevenly; three clips
/// whose tracks have their own times and flipping signs; up to six influences, not summing to one.
pub fn tangle(seed: u64, joints: usize) -> RawCharacter {
    let mut random = Random::new(seed);
    let mut raw = RawCharacter::default();
    let mut skin = RawSkin::default();
    for index in 0..joints {
        let later = joints - index - 1;
        let parent = (later > 1).then(|| index + 1 + random.below(later));
        let mut joint = RawJoint::new(format!("joint {index}"), parent, random.vector());
        joint.rotation = Quat::from_scaled_axis(random.vector() * 0.4);
        joint.scale = Vec3::ONE + random.vector() * 0.2;
        raw.joints.push(joint);
        skin.joints.push(index);
        skin.inverse_binds.push(Affine3A::from_rotation_translation(
            Quat::from_scaled_axis(random.vector() * 0.3),
            random.vector(),
        ));
    }
    for _ in 0..3 {
        let mut tracks = Vec::new();
        for (joint, kind) in
            (0..joints).filter(|joint| joint % 4 != 3).flat_map(|joint| [0, 1, 2].map(|kind| (joint, kind)))
        {
            let mut times: Vec<f32> = (0..=random.below(5)).map(|_| random.unit()).collect();
            times.sort_by(f32::total_cmp);
            let keys = times.iter();
            let values = match kind {
                0 => RawValues::Rotation(
                    keys.map(|_| {
                        Quat::from_scaled_axis(random.vector() * 0.4) * (random.unit() - 0.5).signum()
                    })
                    .collect(),
                ),
                1 => RawValues::Translation(keys.map(|_| random.vector()).collect()),
                _ => RawValues::Scale(keys.map(|_| Vec3::ONE + random.vector() * 0.2).collect()),
            };
            if random.unit() < [0.8, 0.3, 0.2][kind] {
                tracks.push(RawTrack::new(joint, times, values));
            }
        }
        raw.clips.push(clip(tracks));
    }
    let mut mesh = RawMesh::default();
    for vertex in 0..joints.max(30) * 2 {
        mesh.positions.push(random.vector());
        mesh.normals.push(random.vector().normalize());
        mesh.influences.push(((vertex % joints) as u32, 1.75));
        mesh.influences.extend((1..6).map(|nth| {
            (random.below(joints) as u32, if nth <= vertex % 6 { random.unit() * 0.2 } else { 0.0 })
        }));
    }
    mesh.skin = Some(0);
    mesh.indices = (0..60).collect();
    raw.meshes.push(mesh);
    raw.skins.push(skin);
    raw
}

/// The positions and normals of a [`tangle`], in double precision.
pub fn evaluate(raw: &RawCharacter, layers: &Layers) -> Vec<(Vec3, Vec3)> {
    let local = |index: usize| {
        let joint = &raw.joints[index];
        let mut translation = DVec3::ZERO;
        let mut rotation = DQuat::IDENTITY * 0.0;
        let mut scale = DVec3::ZERO;
        // The layers hold their masks only as ids, so the tests use at most one.
        let masked = |layer: &Layer| {
            f64::from(layer.weight * if layer.mask == Mask::ALL { 1.0 } else { raw.masks[0].weights[index] })
        };
        let total =
            |mode| layers.as_slice().iter().filter(|layer| layer.mode == mode).map(masked).sum::<f64>();
        let blended = total(LayerMode::Blend);
        let covered = total(LayerMode::Cover);
        for (nth, layer) in layers.as_slice().iter().enumerate() {
            let (mut t, mut r, mut s) = match layer.mode {
                LayerMode::Add => (DVec3::ZERO, DQuat::IDENTITY, DVec3::ZERO),
                _ => (joint.translation.as_dvec3(), joint.rotation.as_dquat(), joint.scale.as_dvec3()),
            };
            for track in raw.clips[usize::from(layer.clip)].tracks.iter().filter(|track| track.joint == index)
            {
                let a = track.times.iter().rposition(|time| *time <= layer.time).unwrap_or(0);
                let b = (a + 1).min(track.times.len() - 1);
                let u = if a == b {
                    0.0
                } else {
                    f64::from((layer.time - track.times[a]) / (track.times[b] - track.times[a])).max(0.0)
                };
                match &track.values {
                    RawValues::Translation(keys) => t = keys[a].as_dvec3().lerp(keys[b].as_dvec3(), u),
                    RawValues::Rotation(keys) => r = keys[a].as_dquat().slerp(keys[b].as_dquat(), u),
                    RawValues::Scale(keys) => s = keys[a].as_dvec3().lerp(keys[b].as_dvec3(), u),
                    _ => unreachable!(),
                }
            }
            let weight = match layer.mode {
                LayerMode::Blend if blended == 0.0 => f64::from(nth == 0) * (1.0 - covered).max(0.0),
                LayerMode::Blend => masked(layer) / blended * (1.0 - covered).max(0.0),
                LayerMode::Cover => masked(layer) / covered.max(1.0),
                _ => masked(layer),
            };
            translation += t * weight;
            scale += s * weight;
            if layer.mode == LayerMode::Add {
                rotation = rotation.normalize() * DQuat::IDENTITY.lerp(r, weight);
            } else {
                rotation += r * if rotation.dot(r) < 0.0 { -weight } else { weight };
            }
        }
        DAffine3::from_scale_rotation_translation(scale, rotation.normalize(), translation)
    };
    let mut models = vec![DAffine3::IDENTITY; raw.joints.len()];
    for index in (0..models.len()).rev() {
        models[index] =
            raw.joints[index].parent.map_or(DAffine3::IDENTITY, |parent| models[parent]) * local(index);
    }
    let mesh = &raw.meshes[0];
    let vertex = |(index, influences): (usize, &[(u32, f32)])| {
        let total: f32 = influences.iter().map(|(_, weight)| weight).sum();
        let weighted = |&(joint, weight): &(u32, f32)| {
            throng::glam::DMat4::from(
                models[joint as usize] * raw.skins[0].inverse_binds[joint as usize].as_daffine3(),
            ) * f64::from(weight / total)
        };
        let matrix = DAffine3::from_mat4(influences.iter().map(weighted).sum());
        let normal = matrix.matrix3.inverse().transpose() * mesh.normals[index].as_dvec3();
        (matrix.transform_point3(mesh.positions[index].as_dvec3()).as_vec3(), normal.normalize().as_vec3())
    };
    mesh.influences.chunks(6).enumerate().map(vertex).collect()
}

pub fn bake(raw: &RawCharacter) -> Character {
    raw.bake(&BakeOptions::default()).unwrap()
}

pub fn skinned_on(cpu: Cpu, character: &Character, layers: &[Layers]) -> Skinned {
    skinned_with(cpu, character, layers, &Goals::default())
}

pub fn skinned_with(cpu: Cpu, character: &Character, layers: &[Layers], goals: &Goals) -> Skinned {
    let mut palettes = Palettes::new(character, layers.len()).unwrap();
    let mut skinned = Skinned::new(character, layers.len()).unwrap();
    pose(cpu, character, goals.with(layers), &mut palettes).unwrap();
    skin(cpu, &palettes, &mut skinned).unwrap();
    skinned
}

/// Joints "0", "1"... each a unit above the last, all posable. Vertex `n` is at joint `n`, and three more
/// are a unit along the last joint's axes.
pub fn pole(joints: usize, clips: impl IntoIterator<Item = RawClip>) -> (RawCharacter, BakeOptions) {
    let mut raw = RawCharacter::default();
    let mut options = BakeOptions::default();
    let mut mesh = RawMesh::default();
    let mut skin = RawSkin::default();
    for index in 0..joints {
        let parent = index.checked_sub(1);
        let height = Vec3::Y * index as f32;
        raw.joints.push(RawJoint::new(index.to_string(), parent, height.min(Vec3::Y)));
        options.posable.push(index.to_string());
        skin.joints.push(index);
        skin.inverse_binds.push(Affine3A::from_translation(-height));
        mesh.positions.push(height);
        mesh.influences.push((index as u32, 1.0));
    }
    mesh.positions.extend(Vec3::AXES.map(|axis| axis + Vec3::Y * (joints - 1) as f32));
    mesh.influences.extend([(joints as u32 - 1, 1.0); 3]);
    mesh.skin = Some(0);
    mesh.indices = (0..3).map(|axis| joints as u32 + axis).collect();
    raw.meshes = vec![mesh];
    raw.skins = vec![skin];
    raw.clips = clips.into_iter().collect();
    options.levels_of_detail = false;
    (raw, options)
}

/// The same stances on every CPU path and, if there is an adapter, on the GPU.
pub fn on_every_path(character: &Character, layers: &[Layers], goals: &Goals) -> Vec<(String, Skinned)> {
    let on_cpus =
        cpus().into_iter().map(|cpu| (format!("{cpu:?}"), skinned_with(cpu, character, layers, goals)));
    #[cfg(feature = "gpu")]
    let on_cpus = on_cpus.chain(
        crate::host::Host::with_binding(1 << 20)
            .map(|host| ("gpu".into(), host.skinned_with(character, layers, goals))),
    );
    on_cpus.collect()
}

/// A simulation of one character.
pub struct Stage {
    pub world: World,
    pub simulation: Simulation,
    pub agent: Agent,
}

impl Stage {
    pub fn new(character: &Character) -> Self {
        let mut simulation = Simulation::default();
        let agent = Agent::new(simulation.add_character(character.clone()));
        Self { world: World::new(), simulation, agent }
    }

    #[track_caller]
    pub fn step(&mut self, seconds: f32) {
        self.simulation.step(&mut self.world, seconds).unwrap();
    }

    pub fn error(&mut self) -> String {
        self.simulation.step(&mut self.world, 0.1).unwrap_err().to_string()
    }

    pub fn get<T: Component>(&mut self, entity: Entity) -> &mut T {
        self.world.query_one_mut::<&mut T>(entity).unwrap()
    }

    pub fn joints(&self, entity: Entity) -> Vec<Affine3A> {
        self.simulation.joints(&self.world, entity).unwrap()
    }
}

/// A bent leg that follows the ground. Its foot is the [`ball`], which rests on level ground, ahead and to the side.
pub fn leg() -> (Character, throng::kinematics::Ik) {
    let mut raw = ball();
    let first = raw.joints.len();
    let offsets = [
        ("hip", Vec3::new(0.2, 1.0, 0.0)),
        ("knee", Vec3::new(0.0, -0.5, 0.6)),
        ("foot", Vec3::new(0.0, -0.5, -0.3)),
    ];
    for (nth, (name, offset)) in offsets.into_iter().enumerate() {
        raw.joints.push(RawJoint::new(name, (nth > 0).then(|| first + nth - 1), offset));
    }
    raw.meshes[0].joint = first + 2;
    let mut options = BakeOptions::default();
    options.posable = offsets.map(|(name, _)| name.to_owned()).into();
    let character = raw.bake(&options).unwrap();
    let joints = offsets.map(|(name, _)| character.joint(name).unwrap());
    let mut leg = throng::kinematics::Limb::new(&character, joints, Vec3::Z).unwrap();
    leg.on_ground = true;
    let mut ik = throng::kinematics::Ik::default();
    ik.limbs.push(leg);
    (character, ik)
}
