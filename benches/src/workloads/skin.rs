//! Skinning of every agent's full mesh, from matrices that are already there.

use throng::glam::Vec3;
use throng::internal::{Cpu, GpuCrowd, Palettes, Skinned, VertexFormat, pose, skin};
use throng::{Character, Result};

use super::path_state::PathState;
use super::pose_input::{Crowd, Mix, palette_bytes, pose_on_gpu};
use crate::device::Frame;
use crate::resources::{CharacterSource, Resources};
use crate::results::Settings;
use crate::workload::{Axis, Case, Outcome, Spec, Workload, hash, worse};

/// A normal's error counts as that at the tip of a line of this share of the extent.
const NORMAL_LENGTH: f32 = 0.01;

pub(super) static SKIN: Spec = Spec {
    name: "skin",
    about: "positions and normals of the full mesh, for every agent",
    count: 256,
    full_counts: &[4, 32, 256, 2_048, 16_384],
    check_count: 19,
    axes: &[Axis::Model, Axis::Rig, Axis::Skinning],
    prepare: |case, resources| prepare(case, resources, VertexFormat::Full),
    ..Spec::USUAL
};

pub(super) static PACKED: Spec = Spec {
    name: "skin-packed",
    about: "the same into 12 bytes a vertex",
    prepare: |case, resources| prepare(case, resources, VertexFormat::Packed),
    ..SKIN
};

pub(super) static DUAL: Spec = Spec {
    name: "skin-dqs",
    about: "the same by dual quaternions",
    axes: &[Axis::Model, Axis::Rig],
    prepare: |case, resources| {
        prepare(
            &Case { skinning: throng::Skinning::DualQuaternion, ..case.clone() },
            resources,
            VertexFormat::Full,
        )
    },
    ..SKIN
};

/// No kernel only morphs, so this is the one that skins, on a mesh of one joint.
pub(super) static MORPH: Spec = Spec {
    name: "morph",
    about: "two of four morph targets on a rigid mesh, for every agent",
    axes: &[],
    prepare: |case, resources| {
        prepare(
            &Case { character: CharacterSource::MorphingProp, ..case.clone() },
            resources,
            VertexFormat::Full,
        )
    },
    ..SKIN
};

struct Skin {
    crowd: Crowd,
    format: VertexFormat,
    state: PathState<CpuSkin, GpuCrowd>,
}

struct CpuSkin {
    palettes: Palettes,
    skinned: Skinned,
}

fn prepare(case: &Case, resources: &Resources, format: VertexFormat) -> Result<Box<dyn Workload>> {
    let bytes_each = |character: &Character| {
        Ok(palette_bytes(character)? + Skinned::with_format(character, 1, format)?.as_bytes().len())
    };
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
        Ok(CpuSkin { palettes, skinned: Skinned::with_format(character, agents, format)? })
    };
    let state = PathState::new(case, resources, on_cpu, |device| {
        let mut gpu_crowd =
            device.allocate(|context| GpuCrowd::new(context, character, agents, Some(format)))?;
        pose_on_gpu(&mut gpu_crowd, device, &crowd.layers)?;
        Ok(gpu_crowd)
    })?;
    Ok(Box::new(Skin { crowd, format, state }))
}

/// How much further a stored vertex is from the exact one than its format accounts for.
fn excess(format: VertexFormat, exact: (Vec3, Vec3), stored: (Vec3, Vec3), normal_length: f32) -> f64 {
    let (position, normal) = exact;
    let mut position_error = position.distance(stored.0);
    let mut normal_error = normal.distance(stored.1);
    if format == VertexFormat::Packed {
        position_error -= VertexFormat::PACKED_POSITION_ERROR * position.length();
        normal_error -= VertexFormat::PACKED_NORMAL_ERROR;
    }
    worse(position_error.into(), (normal_error * normal_length).into())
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
            bytes: Some(crowd.matrix_bytes() + (crowd.agents() * vertices * self.format.bytes()) as u64),
            counts: crate::results::Counts { posed: Some(0), ..crowd.counts() },
            details: vec![("vertices", vertices as f64)],
            ..Outcome::default()
        };
        let mut fetched;
        let skinned = match &mut self.state {
            PathState::Cpu { data, .. } => &data.skinned,
            PathState::Gpu { data: gpu_crowd, device } => {
                fetched = Skinned::with_format(&crowd.character, crowd.agents(), self.format)?;
                outcome.readback =
                    Some(device.time_transfer(|context| gpu_crowd.read_skinned(context, &mut fetched))?);
                &fetched
            }
        };
        outcome.state_hash = Some(hash(skinned.as_bytes()));
        let format = self.format;
        let normal_length = NORMAL_LENGTH * crowd.character.bounds().size().length();
        outcome.max_error = Some(crowd.error(|first, palettes| {
            let mut expected = Skinned::new(&crowd.character, palettes.agents())?;
            skin(Cpu::Scalar, palettes, &mut expected)?;
            let pairs = expected.stored_vertices(0).zip(skinned.stored_vertices(first));
            let distance = |(exact, stored)| excess(format, exact, stored, normal_length);
            Ok(pairs.map(distance).fold(0.0, worse))
        })?);
        Ok(outcome)
    }

    fn settings(&self) -> Settings {
        self.crowd.settings.clone()
    }
}
