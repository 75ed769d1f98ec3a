//! Gives a mesh its material's textures, and the coordinates that those are read at.

use glam::{Affine2, Vec2, Vec3};
use gltf::json::{Index, Root};

use super::images::Images;
use super::materials::{self, Mapping, Material};
use crate::Result;
use crate::asset::import::report::Warnings;
use crate::asset::{RawMap, RawMaterial, RawMesh};
use crate::character::surface::MapKind;

/// Sets the material and its base image. The other maps name the file's images until they are [decoded](decode_maps).
pub fn dress(
    mesh: &mut RawMesh,
    (root, material): (&Root, &Material),
    read_uvs: impl Fn(u32) -> Result<Vec<Vec2>>,
    images: &mut Images<'_>,
    (warnings, place): (&mut Warnings, &str),
) -> Result<()> {
    mesh.material = material.raw;
    // The base image's transform goes into the first coordinates, so that a host's shader needs none.
    let first_set =
        material.base.iter().chain(material.maps.iter().flatten()).next().map_or(0, |first| first.uv_set);
    let first_transform = material.base.map_or(Affine2::IDENTITY, |base| base.transform);
    mesh.uvs = read_uvs(first_set)?;
    mesh.uvs.iter_mut().for_each(|uv| *uv = first_transform.transform_point2(*uv));

    let mut second_set = None;
    let mut follow = |mapping: Mapping, mesh: &mut RawMesh, warnings: &mut Warnings| {
        let Mapping { texture, uv_set, transform } = mapping;
        let from_first = if transform == first_transform {
            Affine2::IDENTITY
        } else {
            transform * first_transform.inverse()
        };
        let second_uvs = uv_set != first_set || !from_first.is_finite();
        if second_uvs && mesh.second_uvs.is_empty() {
            second_set = Some(uv_set);
            mesh.second_uvs = read_uvs(uv_set)?;
        }
        let uvs = if second_uvs { &mesh.second_uvs } else { &mesh.uvs };
        if uvs.is_empty() {
            warnings.add(format_args!("{place} has no TEXCOORD_{uv_set}, so its texture is left out"));
            return Result::Ok(None);
        }
        if second_uvs && second_set != Some(uv_set) {
            warnings.add(format_args!(
                "texture {texture} is left out: {place} already uses two sets of coordinates"
            ));
            return Ok(None);
        }
        let map = materials::texture(root, texture)
            .inspect_err(|cause| warnings.add(format_args!("texture {texture} is left out: {cause}")));
        let transform = if second_uvs { transform } else { from_first };
        Ok(map.ok().map(|map| RawMap { second_uvs, transform, ..map }))
    };
    if let Some(base) = material.base
        && let Some(RawMap { image, wrap, mag_filter, min_filter, mip_filter, .. }) =
            follow(base, mesh, warnings)?
    {
        let image = images.get(Index::new(image as u32), warnings)?;
        mesh.material = RawMaterial { image, wrap, mag_filter, min_filter, mip_filter, ..mesh.material };
    }
    for (kind, mapping) in MapKind::ALL.into_iter().zip(material.maps) {
        let Some(mapping) = mapping else { continue };
        let map = follow(mapping, mesh, warnings)?;
        set_map(&mut mesh.material, kind, map);
    }
    Ok(())
}

/// It follows all base images, so that those come first within the limit on memory. No such map fails a model.
pub fn decode_maps(meshes: &mut [RawMesh], images: &mut Images<'_>, warnings: &mut Warnings) {
    for material in meshes.iter_mut().map(|mesh| &mut mesh.material) {
        for (kind, map) in MapKind::ALL.into_iter().zip(material.maps()) {
            let Some(map) = map else { continue };
            let image = images.get(Index::new(map.image as u32), warnings).unwrap_or_else(|cause| {
                warnings.add(format_args!("a map is left out: {cause}"));
                None
            });
            set_map(material, kind, image.map(|image| RawMap { image, ..map }));
        }
    }
}

/// A factor beside a map is mostly one, so without the map it would make the whole surface a metal, a lamp or glass.
fn set_map(material: &mut RawMaterial, kind: MapKind, map: Option<RawMap>) {
    *material.maps_mut()[kind as usize] = map;
    match kind {
        MapKind::MetallicRoughness if map.is_none() => material.metallic = 0.0,
        MapKind::Emission if map.is_none() => material.emission = Vec3::ZERO,
        MapKind::Transmission if map.is_none() => material.transmission = 0.0,
        _ => {}
    }
}
