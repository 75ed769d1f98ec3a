//! A baked character: checked, immutable and shared.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Vec2, Vec3, Vec4};

use super::bone::Bone;
use super::clips::Clips;
use super::mesh::Mesh;
use super::rig::{Binding, Joint, Rig};
use super::surface::{Finish, Image};
use super::variety::{Variant, Variety};
use super::{ClipInfo, JointId, Layer, Layers, Mask, MatrixBlock, Skinning};
use crate::Result;
use crate::base::error::ensure;

/// The full mesh and at most five simpler ones.
pub(crate) const MAX_LEVELS: usize = 6;

/// A skeleton, its clips and its meshes, ready for every path. Clones share the data.
///
/// Made by [`RawCharacter::bake`](crate::asset::RawCharacter::bake). Lengths are in the model's own units.
#[derive(Clone, Debug)]
pub struct Character(Arc<Baked>, Skinning);

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Bounds {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest.
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box around `points`, if there are any.
    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|corner| {
            Vec3::select(
                glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0),
                self.max,
                self.min,
            )
        })
    }

    /// The lengths of its edges.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// Its middle.
    pub fn center(self) -> Vec3 {
        self.min.midpoint(self.max)
    }
}

/// One level of detail.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelInfo {
    /// Its vertices.
    pub vertices: usize,
    /// Its triangles.
    pub triangles: usize,
    /// The joints that it animates.
    pub joints: usize,
    /// Its skinning matrices.
    pub matrices: usize,
    /// An estimate of its distance from the full mesh.
    pub error: f32,
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Level {
    pub joints: usize,
    pub rotation_tracks: usize,
    pub vector_tracks: usize,
    /// The first `matrices` are used; the rest are padding.
    pub bindings: Vec<Binding>,
    pub matrices: usize,
    pub mesh: Mesh,
    pub error: f32,
}

/// A stack of elliptic slices that stands in for an agent a few pixels tall.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Impostor {
    /// In the mean pose, as is the rest.
    pub height: f32,
    /// Half the mean width of the silhouette, seen along z and along x.
    pub radii: Vec2,
    /// From the base up: the mean colour of what takes no tint, and of what does.
    pub slices: [[Vec4; 2]; Self::SLICES],
    /// The mean of all that is seen.
    pub finish: Finish,
}

impl Impostor {
    pub const SLICES: usize = 8;
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Baked {
    /// Tells it from every other.
    #[serde(skip, default = "Baked::new_serial")]
    pub serial: u64,
    pub clips: Clips,
    pub clip_infos: Vec<ClipInfo>,
    pub joints: Vec<Joint>,
    /// For each raw joint.
    pub bones: Vec<Bone>,
    /// The joints that clips move and no skin follows, if there are any. It has the same clips and masks.
    #[serde(with = "nested")]
    pub skinless: Option<Character>,
    /// Of the masks after [`Mask::ALL`].
    pub mask_names: Vec<String>,
    /// The full mesh first.
    pub levels: Vec<Level>,
    pub impostor: Impostor,
    /// Those that the full mesh uses.
    pub images: Vec<Image>,
    /// Whether a skinning matrix can stretch or mirror, so that normals need its inverse transpose.
    pub stretches: bool,
    pub bounds: Bounds,
    /// The centre and radius of a sphere that holds every blend of the clips.
    pub sphere: (Vec3, f32),
    /// For each raw mesh, where its vertices went in the full mesh.
    pub vertex_lanes: Vec<Vec<u32>>,
    /// For each raw joint, the matrix that is its model transform; empty unless asked for.
    pub joint_matrices: Vec<u32>,
    pub variety: Variety,
    pub warnings: Vec<String>,
}

/// How serde takes a character within another.
mod nested {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::character::baked::Character;

    pub fn serialize<S: Serializer>(character: &Option<Character>, serializer: S) -> Result<S::Ok, S::Error> {
        character.as_ref().map(Character::baked).serialize(serializer)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Option<Character>, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(Character::new))
    }
}

impl Baked {
    pub fn new_serial() -> u64 {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        SERIALS.fetch_add(1, Ordering::Relaxed)
    }

    pub fn rig(&self, level: usize) -> Rig<'_> {
        let level = &self.levels[level];
        Rig {
            clips: &self.clips,
            joints: &self.joints[..level.joints],
            rotation_tracks: level.rotation_tracks,
            vector_tracks: level.vector_tracks,
            bindings: &level.bindings,
        }
    }

    /// Refuses layers that this character cannot play.
    #[inline]
    pub fn check(&self, layers: &Layers) -> Result<()> {
        layers.as_slice().iter().try_for_each(|layer| self.check_layer(layer))
    }

    #[inline(always)]
    pub fn check_layer(&self, layer: &Layer) -> Result<()> {
        layer.check(&self.clip_infos, self.mask_names.len())
    }

    /// The index of an agent's variant, or `None` if the character has no choices.
    #[inline]
    pub fn variant_index(&self, variant: Option<Variant>) -> Result<Option<u16>> {
        ensure!(
            variant.is_none_or(|variant| variant.character == self.serial),
            "its variant is one of another character"
        );
        Ok(self.variety.exists().then(|| variant.map_or(0, |variant| variant.index)))
    }

    /// The matrix blocks that hold an agent at any level.
    pub fn palette_stride(&self) -> usize {
        self.levels.iter().map(|level| level.bindings.len() / MatrixBlock::MATRICES).fold(1, usize::max)
    }

    /// The same in matrices.
    pub fn palette_matrices(&self) -> usize {
        self.palette_stride() * MatrixBlock::MATRICES
    }
}

impl Character {
    pub(crate) fn new(baked: Baked) -> Self {
        Self(Arc::new(baked), Skinning::default())
    }

    /// The same character, sharing its data, skinned by another method.
    #[must_use]
    pub fn with_skinning(&self, skinning: Skinning) -> Self {
        Self(Arc::clone(&self.0), skinning)
    }

    /// How it is skinned. Baking gives [`Skinning::LinearBlend`].
    pub fn skinning(&self) -> Skinning {
        self.1
    }

    #[inline]
    pub(crate) fn baked(&self) -> &Baked {
        &self.0
    }

    /// The clips, in the order baked. Never empty: without any, there is one that holds the rest pose.
    pub fn clips(&self) -> &[ClipInfo] {
        &self.0.clip_infos
    }

    /// The index of the clip called `name`, in any letter case.
    ///
    /// # Errors
    /// If there is none; the message offers the nearest names.
    pub fn clip(&self, name: &str) -> Result<u16> {
        crate::base::names::choose(
            "clip",
            name,
            self.clips().iter().zip(0..).map(|(clip, index)| (&*clip.name, index)),
        )
    }

    /// The mask called `name`, in any letter case; see [`RawCharacter::add_mask`](crate::asset::RawCharacter::add_mask).
    ///
    /// # Errors
    /// If there is none; the message offers the nearest names.
    pub fn mask(&self, name: &str) -> Result<Mask> {
        let masks = self.0.mask_names.iter().zip(1..=u8::MAX);
        crate::base::names::choose("mask", name, masks.map(|(name, index)| (&**name, Mask(index))))
    }

    /// The name of each of its [choices](crate::asset::RawCharacter::choices), and how many options that has.
    pub fn choices(&self) -> impl Iterator<Item = (&str, usize)> {
        self.0.variety.choices.iter().map(|choice| (&*choice.name, choice.options))
    }

    /// The variant with these options, each by its choice's name and its index. `seed` draws all the others.
    ///
    /// A character has up to 4,096 different variants. Once it has, a seed alone gives one of those.
    ///
    /// # Errors
    /// If it has no such choice or option, or the options need one variant more than that.
    pub fn variant(&self, seed: u32, options: &[(&str, usize)]) -> Result<Variant> {
        Ok(Variant { character: self.0.serial, index: self.0.variety.find_or_add(seed, options)? })
    }

    /// The box around the mesh in the mean pose of the clips.
    pub fn bounds(&self) -> Bounds {
        self.0.bounds
    }

    /// How many skinning matrices an agent has in full detail.
    pub fn matrix_count(&self) -> usize {
        self.0.levels[0].matrices
    }

    /// Which of an agent's matrices is a joint's transform to the model's space. `None` unless baked with
    /// [`joint_matrices`](crate::asset::BakeOptions::joint_matrices).
    pub fn joint_matrix(&self, joint: JointId) -> Option<usize> {
        self.0.joint_matrices.get(joint.index()).map(|matrix| *matrix as usize)
    }

    /// The levels of detail, the full mesh first.
    pub fn levels(&self) -> Vec<LevelInfo> {
        let info = |level: &Level| LevelInfo {
            vertices: level.mesh.vertices,
            triangles: level.mesh.indices.len() / 3,
            joints: level.joints,
            matrices: level.matrices,
            error: level.error,
        };
        self.0.levels.iter().map(info).collect()
    }

    /// The memory that its clips, meshes and images take.
    pub fn bytes(&self) -> usize {
        let meshes: usize = self.0.levels.iter().map(|level| level.mesh.bytes()).sum();
        let images: usize = self.0.images.iter().map(|image| size_of_val(&*image.texels)).sum();
        self.0.clips.bytes() + meshes + images + self.0.skinless.as_ref().map_or(0, Self::bytes)
    }

    /// What was lost or repaired on import and in baking, a line each.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// The centre and the radius of the sphere that culling tests. It holds every blend of the clips.
    pub fn culling_sphere(&self) -> (Vec3, f32) {
        self.0.sphere
    }
}
