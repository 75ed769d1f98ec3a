//! The look of a surface, as plain, editable data. It follows glTF's metallic-roughness model.

use glam::{Affine2, Vec3, Vec4};

use crate::character::surface::{MAPS, Map, MipLevels};

/// The look of a surface. The default is white, and neither a metal nor smooth.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct RawMaterial {
    /// Linear base colour and opacity.
    pub color: Vec4,
    /// An index into [`RawCharacter::images`](super::RawCharacter::images). The image multiplies `color`.
    pub image: Option<usize>,
    /// How the image continues past its edges, across and down.
    pub wrap: [Wrap; 2],
    /// How the image is read where its texels are larger than pixels.
    pub mag_filter: Filter,
    /// How it is read where they are smaller.
    pub min_filter: Filter,
    /// How its mip levels are read. With `None` only the full image is.
    pub mip_filter: Option<Filter>,
    /// The surface is cut away where its opacity is below this. With `None` it is opaque, unless it is `blended`.
    pub alpha_cutoff: Option<f32>,
    /// Whether it covers what is behind it by its opacity. `alpha_cutoff` then has no effect.
    pub blended: bool,
    /// Whether the backs of triangles are drawn.
    pub double_sided: bool,
    /// How much of an agent's tint the surface takes, from 0 (skin) to 1 (a shirt).
    pub tint: f32,
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1.
    pub roughness: f32,
    /// Its blue multiplies `metallic`, and its green `roughness`.
    pub metallic_roughness_map: Option<RawMap>,
    /// Normals in tangent space. Green points to the top of the image.
    pub normal_map: Option<RawMap>,
    /// Multiplies the slope of those normals.
    pub normal_scale: f32,
    /// Its red is the share of the sky's light that reaches the surface.
    pub occlusion_map: Option<RawMap>,
    /// How much that counts, from 0 to 1.
    pub occlusion_strength: f32,
    /// The linear light that the surface gives off. It may be far above 1.
    pub emission: Vec3,
    /// Multiplies `emission`.
    pub emission_map: Option<RawMap>,
    /// The share of light that passes through, as through thin glass. It is not refracted.
    pub transmission: f32,
    /// Its red multiplies `transmission`.
    pub transmission_map: Option<RawMap>,
    /// Whether it shows its base colour in any light.
    pub unlit: bool,
}

impl Default for RawMaterial {
    fn default() -> Self {
        let RawMap { wrap, mag_filter, min_filter, mip_filter, .. } = RawMap::new(0);
        Self {
            color: Vec4::ONE,
            image: None,
            wrap,
            mag_filter,
            min_filter,
            mip_filter,
            alpha_cutoff: None,
            blended: false,
            double_sided: false,
            tint: 1.0,
            metallic: 0.0,
            roughness: 0.8,
            metallic_roughness_map: None,
            normal_map: None,
            normal_scale: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            emission: Vec3::ZERO,
            emission_map: None,
            transmission: 0.0,
            transmission_map: None,
            unlit: false,
        }
    }
}

impl RawMaterial {
    /// The base colour's image, as a map.
    pub(super) fn base_map(&self) -> Option<RawMap> {
        let Self { wrap, mag_filter, min_filter, mip_filter, .. } = *self;
        self.image.map(|image| RawMap { wrap, mag_filter, min_filter, mip_filter, ..RawMap::new(image) })
    }

    /// In the order of [`MapKind`](crate::character::surface::MapKind).
    pub(super) fn maps(mut self) -> [Option<RawMap>; MAPS] {
        self.maps_mut().map(|map| *map)
    }

    pub(super) fn maps_mut(&mut self) -> [&mut Option<RawMap>; MAPS] {
        [
            &mut self.normal_map,
            &mut self.metallic_roughness_map,
            &mut self.occlusion_map,
            &mut self.emission_map,
            &mut self.transmission_map,
        ]
    }
}

/// An image that varies one property of a material, and how it is laid on the mesh.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct RawMap {
    /// An index into [`RawCharacter::images`](super::RawCharacter::images).
    pub image: usize,
    /// As [`RawMaterial::wrap`].
    pub wrap: [Wrap; 2],
    /// As [`RawMaterial::mag_filter`].
    pub mag_filter: Filter,
    /// As [`RawMaterial::min_filter`].
    pub min_filter: Filter,
    /// As [`RawMaterial::mip_filter`].
    pub mip_filter: Option<Filter>,
    /// Whether it is read at the mesh's [`second_uvs`](super::RawMesh::second_uvs), and not at its `uvs`.
    pub second_uvs: bool,
    /// From those coordinates to the image's.
    pub transform: Affine2,
}

impl RawMap {
    /// An image that repeats, is filtered, and is read at the mesh's `uvs`.
    pub fn new(image: usize) -> Self {
        Self {
            image,
            wrap: [Wrap::Repeat; 2],
            mag_filter: Filter::Linear,
            min_filter: Filter::Linear,
            mip_filter: Some(Filter::Linear),
            second_uvs: false,
            transform: Affine2::IDENTITY,
        }
    }

    pub(super) fn baked(self) -> Map {
        Map {
            image: self.image,
            wrap: self.wrap.map(|wrap| (wrap != Wrap::Clamp, wrap == Wrap::Mirror)),
            nearest: [self.mag_filter, self.min_filter].map(|filter| filter == Filter::Nearest),
            mip_levels: match self.mip_filter {
                Some(Filter::Linear) => MipLevels::Blended,
                Some(Filter::Nearest) => MipLevels::Nearest,
                None => MipLevels::OnlyFirst,
            },
            second_uvs: self.second_uvs,
            transform: self.transform,
        }
    }
}

/// How an image continues past an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[non_exhaustive]
pub enum Wrap {
    /// It starts again.
    Repeat,
    /// It runs backwards.
    Mirror,
    /// The edge's colour goes on.
    Clamp,
}

/// How an image is read between its texels, or between its mip levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest alone.
    Nearest,
    /// A blend of the nearest.
    Linear,
}
