//! A character made to measure, for sweeps over joints, vertices and influences.

use std::f32::consts::TAU;

use throng::asset::{RawCharacter, RawClip, RawJoint, RawMesh, RawSkin, RawTrack, RawValues};
use throng::glam::{Affine3A, Quat, Vec3};
use throng::random;

use crate::results::Settings;

/// Joints in a limb, about as in a person's.
const LIMB: usize = 4;
/// Limbs that grow from the end of each.
const BRANCHES: usize = 3;
const CLIPS: u32 = 8;
/// Of a clip of one second.
const KEYS: usize = 31;

/// The size of a generated character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RigShape {
    /// Every one turns in every clip, and the root also moves. At least one.
    pub joints: usize,
    /// Shared evenly among the joints. At least three.
    pub vertices: usize,
    /// The joints that each vertex uses; at most `joints`.
    pub influences: usize,
}

impl Default for RigShape {
    fn default() -> Self {
        Self { joints: 64, vertices: 4096, influences: 4 }
    }
}

impl RigShape {
    pub(crate) fn settings(self) -> Settings {
        [("joints", self.joints), ("vertices", self.vertices), ("influences", self.influences)]
            .map(|(name, value)| (name.into(), value.into()))
            .into()
    }

    /// A tree of limbs, with eight clips.
    pub(crate) fn build(self) -> RawCharacter {
        let direction = |sequence: u32, index: usize| {
            let key = random::key(0, sequence);
            let offset = Vec3::from([0, 1, 2].map(|axis| random::unit(key, 3 * index as u32 + axis) - 0.5));
            offset.normalize_or(Vec3::Y)
        };
        let mut raw = RawCharacter::default();
        let mut skin = RawSkin::default();
        let mut places: Vec<Vec3> = Vec::new();
        for joint in 0..self.joints {
            let parent = match (joint / LIMB, joint % LIMB) {
                (0, 0) => None,
                (limb, 0) => Some((limb - 1) / BRANCHES * LIMB + LIMB - 1),
                _ => Some(joint - 1),
            };
            let offset = direction(0, joint / LIMB) * 0.1 + Vec3::Y * 0.1;
            places.push(parent.map_or(Vec3::ZERO, |parent| places[parent]) + offset);
            raw.joints.push(RawJoint::new(format!("joint {joint}"), parent, offset));
            skin.joints.push(joint);
            skin.inverse_binds.push(Affine3A::from_translation(-places[joint]));
        }

        let mut mesh = RawMesh::default();
        mesh.skin = Some(0);
        for vertex in 0..self.vertices {
            let joint = vertex * self.joints / self.vertices;
            let normal = direction(1, vertex);
            mesh.positions.push(places[joint] + normal * 0.05);
            mesh.normals.push(normal);
            let influence =
                |rank: usize| (((joint + self.joints - rank) % self.joints) as u32, 1.0 / (rank + 1) as f32);
            mesh.influences.extend((0..self.influences).map(influence));
        }
        mesh.indices = (2..self.vertices as u32).flat_map(|last| [last - 2, last - 1, last]).collect();
        raw.skins = vec![skin];
        raw.meshes = vec![mesh];

        let times: Vec<f32> = (0..KEYS).map(|key| key as f32 / (KEYS - 1) as f32).collect();
        for index in 0..CLIPS {
            let mut clip = RawClip::default();
            clip.name = format!("sway {index}");
            for joint in 0..self.joints {
                let axis = direction(2 + index, joint);
                let turns =
                    times.iter().map(|time| Quat::from_axis_angle(axis, 0.3 * (TAU * (time + axis.x)).sin()));
                clip.tracks.push(RawTrack::new(joint, times.clone(), RawValues::Rotation(turns.collect())));
            }
            let bob = times.iter().map(|time| places[0] + Vec3::Y * 0.02 * (TAU * time).sin());
            clip.tracks.push(RawTrack::new(0, times.clone(), RawValues::Translation(bob.collect())));
            raw.clips.push(clip);
        }
        raw
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn baking_keeps_the_size_asked_for() {
        let mut options = throng::asset::BakeOptions::default();
        options.levels_of_detail = false;
        for (joints, vertices, influences) in [(1, 3, 1), (37, 500, 6)] {
            let level = RigShape { joints, vertices, influences }.build().bake(&options).unwrap().levels()[0];
            assert_eq!((level.joints, level.matrices, level.vertices), (joints, joints, vertices));
        }
    }
}
