//! A character as plain, editable data. Nothing here is checked until it is baked.
//!
//! The types may gain fields, so make them with `new` or `default` and assign the rest.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};

use super::RawMaterial;
use crate::{ClipEvent, RootKey};

/// Everything that a model file says about a character.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct RawCharacter {
    /// The hierarchy, in any order. A joint from glTF has its node's index.
    pub joints: Vec<RawJoint>,
    /// The sets of joints that meshes are bound to.
    pub skins: Vec<RawSkin>,
    /// The geometry.
    pub meshes: Vec<RawMesh>,
    /// The images that materials refer to.
    pub images: Vec<RawImage>,
    /// The animations.
    pub clips: Vec<RawClip>,
    /// What layers can be masked with.
    pub masks: Vec<RawMask>,
    /// The ways in which its agents can differ. Each [`Variant`](crate::Variant) has one option of every choice.
    pub choices: Vec<RawChoice>,
    /// The joint of each humanoid bone that the file names, as VRM and VRMA files do. Bones have their
    /// names in VRM 1, such as `leftUpperLeg`. Retargeting takes them in place of the bones that it would find.
    pub humanoid: Vec<(String, usize)>,
    /// The rotation that turns the file's up axis to +Y, for an agent's [`Transform`](crate::Transform).
    /// Only an FBX file declares another axis. Baking does not apply it.
    pub upright: Quat,
    /// What was lost or repaired on import, a line each.
    pub warnings: Vec<String>,
    /// The files that the model refers to, also the images that nothing draws.
    pub files: Vec<std::path::PathBuf>,
}

/// A node of the hierarchy, with its rest transform relative to its parent.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct RawJoint {
    /// May be empty.
    pub name: String,
    /// An index into [`RawCharacter::joints`].
    pub parent: Option<usize>,
    /// Applied last.
    pub translation: Vec3,
    /// Normalised when baked.
    pub rotation: Quat,
    /// Applied first.
    pub scale: Vec3,
    /// The weights of the morph targets of the meshes that it holds. A missing one is zero.
    pub weights: Vec<f32>,
}

impl RawJoint {
    /// A joint at `translation` from its parent, neither rotated nor scaled.
    pub fn new(name: impl Into<String>, parent: Option<usize>, translation: Vec3) -> Self {
        Self {
            name: name.into(),
            parent,
            translation,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
            weights: Vec::new(),
        }
    }
}

/// The joints that a mesh is bound to.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct RawSkin {
    /// Indices into [`RawCharacter::joints`].
    pub joints: Vec<usize>,
    /// For each of `joints`, the transform from the mesh's space to that joint's.
    pub inverse_binds: Vec<Affine3A>,
}

/// Triangles of one material.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct RawMesh {
    /// The joint that holds the mesh. It moves the mesh only if there is no `skin`.
    pub joint: usize,
    /// Which of that joint's glTF primitives or FBX materials this is.
    pub primitive: usize,
    /// An index into [`RawCharacter::skins`], or `None` for a rigid part.
    pub skin: Option<usize>,
    /// One a vertex.
    #[serde(with = "crate::base::pod_list")]
    pub positions: Vec<Vec3>,
    /// One a vertex, or empty to have them computed.
    #[serde(with = "crate::base::pod_list")]
    pub normals: Vec<Vec3>,
    /// Whether each triangle is shaded by its own normal, whatever `normals` say.
    pub flat: bool,
    /// Coordinates in the material's image: one a vertex, or empty.
    pub uvs: Vec<Vec2>,
    /// Other coordinates, for the [maps](super::RawMap) that ask for them: one a vertex, or empty.
    pub second_uvs: Vec<Vec2>,
    /// For a normal map, as in glTF: `w` is the sign of the bitangent. One a vertex, or empty for those of MikkTSpace.
    pub tangents: Vec<Vec4>,
    /// Linear colours that multiply the material's: one a vertex, or empty.
    pub colors: Vec<Vec3>,
    /// Opacities that multiply the material's: one a vertex, or empty.
    pub opacities: Vec<f32>,
    /// An index into the skin's joints and a weight, equally many for each vertex, vertex by
    /// vertex. A vertex's weights are divided by their sum.
    pub influences: Vec<(u32, f32)>,
    /// Three vertices a triangle, counter-clockwise.
    pub indices: Vec<u32>,
    /// Its morph targets, whose weights are those of `joint`.
    pub morphs: Vec<RawMorph>,
    /// How the surface looks.
    pub material: RawMaterial,
    /// May be empty.
    pub material_name: String,
}

/// One way in which agents differ.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct RawChoice {
    /// Unique in the character.
    pub name: String,
    /// From 1 to 32 of them.
    pub options: RawOptions,
}

impl RawChoice {
    /// A choice between `options`.
    pub fn new(name: impl Into<String>, options: RawOptions) -> Self {
        Self { name: name.into(), options }
    }
}

/// What a choice is between. Meshes are indices into [`RawCharacter::meshes`].
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub enum RawOptions {
    /// The meshes of each option.
    Parts(Vec<Vec<usize>>),
    /// Colours.
    Palette {
        /// Those whose colours are multiplied.
        meshes: Vec<usize>,
        /// Linear, from 0 to 1.
        colors: Vec<Vec3>,
    },
    /// Factors on the drawn width. A character has at most one such choice.
    Builds(Vec<f32>),
}

/// What a weight of one adds to a mesh, before skinning.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct RawMorph {
    /// One a vertex, or empty.
    #[serde(with = "crate::base::pod_list")]
    pub positions: Vec<Vec3>,
    /// One a vertex, or empty.
    #[serde(with = "crate::base::pod_list")]
    pub normals: Vec<Vec3>,
}

/// A decoded image.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct RawImage {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Row by row from the top. Colours are sRGB, and opacities and the values of other maps are linear.
    #[serde(with = "crate::base::pod_list")]
    pub pixels: Vec<[u8; 4]>,
}

/// An animation. It starts at time zero and ends with its last key.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct RawClip {
    /// May be empty.
    pub name: String,
    /// The time that its zero has in its file. It is negative if a glTF file has keys before zero.
    pub start: f32,
    /// What has no track keeps its rest value. Of two tracks for one property, the later counts.
    pub tracks: Vec<RawTrack>,
    /// Whether its values are differences: rotations that follow a pose's own, and translations, scales
    /// and morph weights that are added to it. What has no track then changes nothing.
    pub additive: bool,
    /// In any order.
    pub events: Vec<ClipEvent>,
    /// The way that it travels, in the order of time, or empty.
    pub root: Vec<RootKey>,
}

impl RawClip {
    /// The time of its last key.
    pub fn duration(&self) -> f32 {
        self.tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max)
    }
}

/// How much of a layer reaches each joint.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct RawMask {
    /// For [`Character::mask`](crate::Character::mask).
    pub name: String,
    /// From 0 to 1, for each of [`RawCharacter::joints`] and its morph weights. A missing one is zero.
    pub weights: Vec<f32>,
}

/// The keys of one property of one joint. Before the first key and after the last, it holds still.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct RawTrack {
    /// An index into [`RawCharacter::joints`].
    pub joint: usize,
    /// In seconds, never decreasing. A time that repeats is a jump.
    pub times: Vec<f32>,
    /// One a time; for a cubic spline three: in-tangent, value, out-tangent.
    pub values: RawValues,
    /// The curve between keys.
    pub interpolation: Interpolation,
}

impl RawTrack {
    /// A track that is interpolated linearly.
    pub fn new(joint: usize, times: Vec<f32>, values: RawValues) -> Self {
        Self { joint, times, values, interpolation: Interpolation::Linear }
    }

    /// For a track of morph weights that has any, its values: a slice of weights each.
    pub(super) fn weight_keys(&self) -> Option<std::slice::Chunks<'_, f32>> {
        let RawValues::Weights(weights) = &self.values else { return None };
        let keys = self.times.len() * if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        weights.len().checked_div(keys).filter(|width| *width > 0).map(|width| weights.chunks(width))
    }
}

/// A track's values, and the property that they replace.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub enum RawValues {
    /// [`RawJoint::translation`].
    Translation(Vec<Vec3>),
    /// [`RawJoint::rotation`].
    Rotation(Vec<Quat>),
    /// [`RawJoint::scale`].
    Scale(Vec<Vec3>),
    /// [`RawJoint::weights`]: equally many for each value, value by value.
    Weights(Vec<f32>),
}

/// The curve between two keys, as glTF defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub enum Interpolation {
    /// The earlier key holds.
    Step,
    /// A straight line; for rotations, the shorter arc at a constant rate.
    Linear,
    /// A Hermite spline, with tangents in units a second.
    CubicSpline,
}
