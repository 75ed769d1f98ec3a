//! How a baked mesh looks: what its parts keep of their materials, and what its vertices do.

use std::ops::{Add, Mul};

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec2, Vec3, Vec4};

use crate::math::color::srgb_to_linear;

/// The share of light that glass reflects, over all its angles.
pub(crate) const GLASS_REFLECTANCE: f32 = 0.08;

/// The maps beside the base colour's. Each is its index in [`Surface::maps`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MapKind {
    Normal,
    MetallicRoughness,
    Occlusion,
    Emission,
    Transmission,
}

pub(crate) const MAPS: usize = MapKind::ALL.len();

impl MapKind {
    pub const ALL: [Self; 5] =
        [Self::Normal, Self::MetallicRoughness, Self::Occlusion, Self::Emission, Self::Transmission];
}

/// What of a material cannot be kept in the vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Surface {
    pub base: Option<Map>,
    pub maps: [Option<Map>; MAPS],
    /// Each is zero without its map.
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub cut: Cut,
    /// Whether the mesh's opacities count.
    pub vertex_opacity: bool,
    pub double_sided: bool,
    /// Whether it is shaded flat whatever its normals are.
    pub flat: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Map {
    pub image: usize,
    /// Whether the image repeats, and whether it mirrors as it does, across and down.
    pub wrap: [(bool, bool); 2],
    /// Whether the nearest texel alone is read, when it is magnified and when it is minified.
    pub nearest: [bool; 2],
    pub mip_levels: MipLevels,
    pub second_uvs: bool,
    pub transform: Affine2,
}

/// Which of an image's mip levels are read.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum MipLevels {
    Blended,
    Nearest,
    OnlyFirst,
}

/// What of a surface lets the things behind it show.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Cut {
    #[default]
    Nothing,
    /// All that is less opaque than this.
    Below(f32),
    /// A share of the pixels: the vertices' opacity is the share that stays.
    Dithered,
    /// A share of each pixel. Without an `opacity`, neither that of the image nor that of the vertices counts. With a
    /// `cutoff` above zero, what is less opaque than that is cut away, and the rest counts as wholly opaque.
    Blended { opacity: Option<f32>, cutoff: f32, transmission: f32 },
}

/// Row by row from the top.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Image {
    pub width: u32,
    pub height: u32,
    #[serde(with = "crate::base::pod_list")]
    pub texels: Vec<[u8; 4]>,
}

/// A raw or a baked image.
pub(crate) trait Texels {
    fn size(&self) -> [u32; 2];
    fn texels(&self) -> &[[u8; 4]];
}

impl Texels for Image {
    fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    fn texels(&self) -> &[[u8; 4]] {
        &self.texels
    }
}

/// How a point answers light, apart from its colour. Vertices carry it, so that materials without images share a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Finish {
    /// Its metalness, its roughness, the share of the sky's light that reaches it, and the share of it that is unlit.
    pub factors: Vec4,
    pub emission: Vec3,
}

/// A [`Finish`] with a byte for each factor.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackedFinish {
    pub emission: Vec3,
    pub factors: [u8; 4],
}

impl Finish {
    pub fn packed(self) -> PackedFinish {
        let factors = (self.factors * 255.0 + 0.5).to_array().map(|factor| factor as u8);
        PackedFinish { emission: self.emission, factors }
    }

    /// Whether it shows in the dark.
    pub fn is_luminous(&self) -> bool {
        self.factors.w > 0.0 || self.emission != Vec3::ZERO
    }
}

impl PackedFinish {
    pub fn unpacked(self) -> Finish {
        Finish { factors: Vec4::from(self.factors.map(f32::from)) / 255.0, emission: self.emission }
    }
}

impl Add for Finish {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { factors: self.factors + other.factors, emission: self.emission + other.emission }
    }
}

impl Mul<f32> for Finish {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { factors: self.factors * factor, emission: self.emission * factor }
    }
}

impl Map {
    /// Where in the image a point with these two pairs of coordinates is.
    pub fn place(&self, uvs: [Vec2; 2]) -> Vec2 {
        self.transform.transform_point2(uvs[usize::from(self.second_uvs)])
    }

    fn texel(&self, images: &[impl Texels], uvs: [Vec2; 2]) -> [u8; 4] {
        let image = &images[self.image];
        let uv = self.place(uvs);
        let [x, y] = [0, 1].map(|axis| {
            let along = match self.wrap[axis] {
                (true, true) => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
                (true, false) => uv[axis].rem_euclid(1.0),
                (false, _) => uv[axis],
            };
            let size = image.size()[axis];
            ((along * size as f32) as u32).min(size - 1)
        });
        image.texels()[(y * image.size()[0] + x) as usize]
    }
}

/// These are the twins of what `agents/material.wgsl` reads at a point, with the nearest texels.
impl Surface {
    pub fn map(&self, kind: MapKind) -> Option<&Map> {
        self.maps[kind as usize].as_ref()
    }

    pub fn all_maps(&self) -> impl Iterator<Item = &Map> {
        self.base.iter().chain(self.maps.iter().flatten())
    }

    pub fn is_blended(&self) -> bool {
        matches!(self.cut, Cut::Blended { .. })
    }

    /// The linear colour and the opacity of the base image.
    pub fn texel(&self, images: &[impl Texels], uvs: [Vec2; 2]) -> Vec4 {
        self.base.map_or(Vec4::ONE, |map| srgb_to_linear(map.texel(images, uvs)))
    }

    fn data(&self, kind: MapKind, images: &[impl Texels], uvs: [Vec2; 2]) -> Vec4 {
        self.map(kind).map_or(Vec4::ONE, |map| Vec4::from(map.texel(images, uvs).map(f32::from)) / 255.0)
    }

    /// The vertices' finish, as the maps change it.
    pub fn finish(&self, images: &[impl Texels], uvs: [Vec2; 2], of_vertices: Finish) -> Finish {
        let metallic_roughness = self.data(MapKind::MetallicRoughness, images, uvs);
        let occlusion = 1.0 + self.occlusion_strength * (self.data(MapKind::Occlusion, images, uvs).x - 1.0);
        let emission =
            self.map(MapKind::Emission).map_or(Vec4::ONE, |map| srgb_to_linear(map.texel(images, uvs)));
        Finish {
            factors: of_vertices.factors
                * Vec4::new(metallic_roughness.z, metallic_roughness.y, occlusion, 1.0),
            emission: of_vertices.emission * emission.truncate(),
        }
    }

    /// How a point looks as a plain blended surface: its colour, and the share of what is behind it that it hides.
    /// `color` and its opacity are the image's times the vertices'.
    pub fn blended_look(&self, images: &[impl Texels], uvs: [Vec2; 2], color: Vec4) -> (Vec3, f32) {
        let albedo = color.truncate();
        match self.cut {
            Cut::Nothing => (albedo, 1.0),
            Cut::Below(cutoff) => (albedo, f32::from(color.w >= cutoff)),
            Cut::Dithered => (albedo, color.w),
            Cut::Blended { opacity, cutoff, transmission } => {
                let alpha = opacity.map_or(1.0, |opacity| opacity * color.w);
                let alpha = if cutoff > 0.0 { f32::from(alpha >= cutoff) } else { alpha };
                // The grey part of the transmitted light passes, and the coloured part is scattered.
                let passing = transmission * self.data(MapKind::Transmission, images, uvs).x;
                let grey = (albedo.element_sum() / 3.0).min(1.0);
                let scattered = albedo.lerp((albedo - grey).max(Vec3::ZERO), passing);
                let hidden = 1.0 - passing * grey * (1.0 - GLASS_REFLECTANCE);
                ((scattered + passing * grey * GLASS_REFLECTANCE) / hidden, alpha * hidden)
            }
        }
    }
}
