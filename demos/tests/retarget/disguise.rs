//! The built-in character, rebuilt step by step as another tool might have exported it.

use throng::asset::{RawCharacter, RawClip, RawJoint, RawMesh};
use throng::glam::{Affine3A, Quat, Vec3};
use throng_demos::content::character::humanoid;

use crate::{lineage, pose, skinned};

/// Until it is exported, no joint is rotated, and the built-in joints keep their indices.
pub struct Disguise {
    pub raw: RawCharacter,
    /// In the model's space.
    pub places: Vec<Vec3>,
    /// The added joints that move a vertex.
    weighted: Vec<usize>,
}

impl Disguise {
    pub fn new() -> Self {
        let mut raw = humanoid();
        raw.clips.clear();
        let rest = pose(&raw, &RawClip::default(), 0.0);
        Self {
            raw,
            places: rest.iter().map(|joint| joint.translation.into()).collect(),
            weighted: Vec::new(),
        }
    }

    /// Adds a control, which moves no vertex.
    pub fn control(&mut self, name: &str, parent: Option<usize>, place: Vec3) -> usize {
        self.raw.joints.push(RawJoint::new(name, parent, Vec3::ZERO));
        self.places.push(place);
        self.places.len() - 1
    }

    /// Adds a joint at `offset` from its parent.
    pub fn add(&mut self, name: &str, parent: usize, offset: Vec3) -> usize {
        let joint = self.control(name, Some(parent), self.places[parent] + offset);
        self.weighted.push(joint);
        joint
    }

    /// Adds a joint beside `joint`, this share of the way from its parent.
    pub fn beside(&mut self, name: &str, joint: usize, share: f32) -> usize {
        let parent = self.raw.joints[joint].parent.unwrap();
        self.add(name, parent, (self.places[joint] - self.places[parent]) * share)
    }

    /// The same, and hangs `joint` from it.
    pub fn above(&mut self, name: &str, joint: usize, share: f32) {
        let added = self.beside(name, joint, share);
        self.hang(joint, added);
    }

    pub fn hang(&mut self, joint: usize, parent: usize) {
        self.raw.joints[joint].parent = Some(parent);
    }

    /// Turns a joint and all that hangs from it, with the mesh.
    pub fn bend(&mut self, joint: usize, rotation: Quat) {
        let turn =
            Affine3A::from_rotation_translation(rotation, self.places[joint] - rotation * self.places[joint]);
        let moves = |other: usize| lineage(&self.raw, other).any(|above| above == joint);
        let turns = (0..self.places.len()).map(|other| if moves(other) { turn } else { Affine3A::IDENTITY });
        let pose = Vec::from_iter(
            turns.zip(&self.places).map(|(turn, place)| turn * Affine3A::from_translation(*place)),
        );
        for index in 0..self.raw.meshes.len() {
            let mesh = &self.raw.meshes[index];
            let positions =
                (0..mesh.positions.len()).map(|vertex| skinned(&self.raw, &pose, mesh, vertex)).collect();
            self.raw.meshes[index].positions = positions;
        }
        self.places = pose.iter().map(|joint| joint.translation.into()).collect();
        self.raw.skins[0].joints = (0..self.places.len()).collect();
        self.raw.skins[0].inverse_binds =
            self.places.iter().map(|place| Affine3A::from_translation(-place)).collect();
    }

    /// Gives each joint its own `axes`, and hangs all from an armature with the transform `space`.
    pub fn export(mut self, mut axes: impl FnMut() -> Quat, space: Affine3A) -> RawCharacter {
        let rest = Vec::from_iter(
            self.places.iter().map(|place| Affine3A::from_rotation_translation(axes(), *place)),
        );
        for (joint, model) in self.raw.joints.iter_mut().zip(&rest) {
            let parent = joint.parent.map_or(Affine3A::IDENTITY, |parent| rest[parent]);
            (_, joint.rotation, joint.translation) =
                (parent.inverse() * *model).to_scale_rotation_translation();
            joint.parent = joint.parent.or(Some(rest.len()));
        }
        let mut armature = RawJoint::new("Armature", None, Vec3::ZERO);
        (armature.scale, armature.rotation, armature.translation) = space.to_scale_rotation_translation();
        self.raw.joints.push(armature);
        self.raw.skins[0].joints = (0..rest.len()).collect();
        self.raw.skins[0].inverse_binds = rest.iter().map(Affine3A::inverse).collect();

        let mut extras = RawMesh::default();
        extras.skin = Some(0);
        extras.positions = self.weighted.iter().map(|joint| self.places[*joint]).collect();
        extras.influences = self.weighted.iter().map(|joint| (*joint as u32, 1.0)).collect();
        self.raw.meshes.push(extras);
        self.raw
    }
}
