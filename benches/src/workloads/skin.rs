//! Skinning of every agent's full mesh, from matrices that are already there.

use throng::glam::Vec3;
use throng::internal::{Cpu, GpuCrowd, Palettes, Skinned, pose, skin};
use throng::{Character, Result};

use super::path_state::PathState;
use super::pose_input::{Crowd, Mix, palette_bytes, pose_on_gpu};
use crate::device::Frame;
use crate::resources::{CharacterSource, Resources};
use crate::results::Settings;
use crate::workload::{Axis, Case, Outcome, Spec, Workload, hash, worse};

/// A position and a normal.
const VERTEX_BYTES: usize = 24;
/// A normal's error counts as that at the tip of a line of this share of the extent.
const NORMAL_LENGTH: f32 = 0.01;

pub(super) static SKIN: Spec = Spec {
    name: "skin",
    about: "positions and normals of the full mesh, for every agent",
    count: 256,
    full_counts: &[4, 32, 256, 2_048, 16_384],
    check_count: 19,
    axes: &[Axis::Model, Axis::Rig, Axis::Skinning],
    prepare,
    ..Spec::USUAL
};

pub(super) static DUAL: Spec = Spec {
    name: "skin-dqs",
    about: "the same by dual quaternions",
    axes: &[Axis::Model, Axis::Rig],
    prepare: |case, resources| {
        prepare(&Case { skinning: throng::Skinning::DualQuaternion, ..case.clone() }, resources)
    },
    ..SKIN
};

/// No kernel only morphs, so this is the one that skins, on a mesh of one joint.
pub(super) static MORPH: Spec = Spec {
    name: "morph",
    about: "two of four morph targets on a rigid mesh, for every agent",
    axes: &[],
    prepare: |case, resources| {
        prepare(&Case { character: CharacterSource::MorphingProp, ..case.clone() }, resources)
    },
    ..SKIN
};

struct Skin {
    crowd: Crowd,
    state: PathState<CpuSkin, GpuCrowd>,
}

struct CpuSkin {
    palettes: Palettes,
    skinned: Skinned,
}

fn prepare(case: &Case, resources: &Resources) -> Result<Box<dyn Workload>> {
    let bytes_each =
        |character: &Character| Ok(palette_bytes(character)? + Skinned::new(character, 1)?.as_bytes().len());
    let mut crowd = Crowd::new(case, resources, Mix::Same(2), bytes_each)?;
    crowd.character = crowd.character.with_skinning(case.skinning);
    crowd.settings.insert("skinning".into(), case.skinning.name().into());
    let character = &crowd.character;
    let agents = crowd.agents();
    if character.levels()[0].vertices == 0 {
        return Err(throng::Error::Invalid(format!("{} needs a model with a mesh", case.spec.name)));
    }
    let on_cpu = || {
        let mut palettes = Palettes::new(character, agents)?;
        pose(Cpu::Scalar, character, &crowd.layers, &mut palettes)?;
        Ok(CpuSkin { palettes, skinned: Skinned::new(character, agents)? })
    };
    let state = PathState::new(case, resources, on_cpu, |device| {
        let mut gpu_crowd = device.allocate(|context| GpuCrowd::new(context, character, agents, true))?;
        pose_on_gpu(&mut gpu_crowd, device, &crowd.layers)?;
        Ok(gpu_crowd)
    })?;
    Ok(Box::new(Skin { crowd, state }))
}

/// Positions and normals from the memory of [`Skinned`], which has a row of eight vertices for each coordinate.
fn stored_vertices(bytes: &[u8]) -> impl Iterator<Item = (Vec3, Vec3)> {
    bytemuck::cast_slice::<u8, [[f32; 8]; 6]>(bytes).iter().flat_map(|rows| {
        let vector = |first: usize, lane: usize| Vec3::from([0, 1, 2].map(|axis| rows[first + axis][lane]));
        (0..8).map(move |lane| (vector(0, lane), vector(3, lane)))
    })
}

impl Workload for Skin {
    fn frame(&mut self) -> Result<Frame> {
        match &mut self.state {
            PathState::Cpu { cpu, data } => {
                skin(*cpu, &data.palettes, &mut data.skinned).map(|()| Frame::default())
            }
            PathState::Gpu { data: gpu_crowd, device } => device.frame(|context, encoder| {
                gpu_crowd.skin(context, encoder);
                Ok(())
            }),
        }
    }

    fn check(&mut self) -> Result<Outcome> {
        let crowd = &self.crowd;
        let vertices = crowd.character.levels()[0].vertices;
        let mut outcome = Outcome {
            bytes: Some(crowd.matrix_bytes() + (crowd.agents() * vertices * VERTEX_BYTES) as u64),
            counts: crate::results::Counts { posed: Some(0), ..crowd.counts() },
            details: vec![("vertices", vertices as f64)],
            ..Outcome::default()
        };
        let mut fetched;
        let skinned = match &mut self.state {
            PathState::Cpu { data, .. } => &data.skinned,
            PathState::Gpu { data: gpu_crowd, device } => {
                fetched = Skinned::new(&crowd.character, crowd.agents())?;
                outcome.readback =
                    Some(device.time_transfer(|context| gpu_crowd.read_skinned(context, &mut fetched))?);
                &fetched
            }
        };
        outcome.state_hash = Some(hash(skinned.as_bytes()));
        let bytes_each = skinned.as_bytes().len() / crowd.agents();
        let normal_length = NORMAL_LENGTH * crowd.character.bounds().size().length();
        outcome.max_error = Some(crowd.error(|first, palettes| {
            let mut expected = Skinned::new(&crowd.character, palettes.agents())?;
            skin(Cpu::Scalar, palettes, &mut expected)?;
            let pairs = stored_vertices(expected.as_bytes())
                .zip(stored_vertices(&skinned.as_bytes()[first * bytes_each..]));
            let distance = |((position, normal), found): ((Vec3, Vec3), (Vec3, Vec3))| {
                worse(position.distance(found.0).into(), (normal.distance(found.1) * normal_length).into())
            };
            Ok(pairs.map(distance).fold(0.0, worse))
        })?);
        Ok(outcome)
    }

    fn settings(&self) -> Settings {
        self.crowd.settings.clone()
    }
}
