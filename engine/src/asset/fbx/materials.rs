//! Materials, and how their textures are mapped.

use glam::{Affine3A, Vec2, Vec3, Vec4};
use ufbx::{MaterialMap, Mesh, Texture, VertexVec2, WrapMode};

use super::convert;
use super::textures::Textures;
use crate::Result;
use crate::asset::import::report::{Warnings, excerpt};
use crate::asset::{RawMap, RawMaterial, Wrap};

/// A material as one mesh uses it.
#[derive(Default)]
pub struct Material<'a> {
    pub raw: RawMaterial,
    /// Whether the file gives it a texture, be that found or not.
    pub textured: bool,
    pub uvs: Option<&'a VertexVec2>,
    uv_transform: Affine3A,
}

impl Material<'_> {
    /// Where a polygon's corner is in the image. FBX counts from the image's bottom.
    pub fn uv(&self, corner: usize) -> Option<Vec2> {
        let uv = self.uvs?[corner];
        let uv = self.uv_transform.transform_point3(Vec3::new(uv.x as f32, uv.y as f32, 0.0));
        Some(Vec2::new(uv.x, 1.0 - uv.y))
    }
}

pub fn read<'a>(
    source: Option<&'a ufbx::Material>,
    mesh: &'a Mesh,
    textures: &mut Textures<'a>,
    warnings: &mut Warnings,
) -> Result<Material<'a>> {
    let mut material =
        Material { uvs: Some(&mesh.vertex_uv).filter(|uvs| uvs.exists), ..Material::default() };
    let Some(source) = source else { return Ok(material) };
    let name = excerpt(&source.element.name);
    material.raw.color = base_color(source);
    material.raw.double_sided = source.features.double_sided.enabled;
    let pbr = &source.pbr;
    // Where a texture gives a property, its value means nothing.
    let uniform =
        |map: &MaterialMap| value(map).filter(|value| value.is_finite() && file_texture(map).is_none());
    material.raw.metallic = uniform(&pbr.metalness).map_or(0.0, |value| value.x);
    material.raw.roughness = uniform(&pbr.roughness).map_or(material.raw.roughness, |value| value.x);
    let emission_factor = uniform(&pbr.emission_factor).map_or(1.0, |factor| factor.x);
    material.raw.emission = uniform(&pbr.emission_color).unwrap_or_default() * emission_factor;
    let texture = file_texture(&source.pbr.base_color).or(file_texture(&source.fbx.diffuse_color));
    let Some(texture) = texture else { return Ok(material) };
    material.textured = true;
    let named_set = mesh.uv_sets.iter().find(|set| *set.name == *texture.uv_set);
    material.uvs = named_set.map(|set| &set.vertex_uv).filter(|uvs| uvs.exists).or(material.uvs);
    if material.uvs.is_none() {
        warnings.add(format_args!("the texture of material {name} is left out: its mesh has no UVs"));
        return Ok(material);
    }
    let Some(mut image) = textures.image(texture, warnings)? else { return Ok(material) };

    let opacity_maps = [&source.pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor];
    if let Some(opacity) = opacity_maps.into_iter().find_map(file_texture)
        && let Some(combined) = textures.with_opacity(image, opacity, warnings)?
    {
        image = combined;
        material.raw.blended = true;
        // These are mostly cards of hair, and FBX does not say which sides are drawn.
        material.raw.double_sided = true;
    }
    // In FBX a texture takes the place of the colour.
    material.raw.color = Vec4::ONE;
    material.raw.image = Some(image);
    material.raw.wrap = [texture.wrap_u, texture.wrap_v].map(|mode| match mode {
        WrapMode::Repeat => Wrap::Repeat,
        WrapMode::Clamp => Wrap::Clamp,
    });
    // These are read where the colour's image is, and none fails a model.
    let mut map_of = |map| {
        let image = textures.image(file_texture(map)?, warnings).unwrap_or_else(|cause| {
            warnings.add(format_args!("a map is left out: {cause}"));
            None
        });
        Some(RawMap { wrap: material.raw.wrap, ..RawMap::new(image?) })
    };
    let maps = [&pbr.normal_map, &pbr.ambient_occlusion, &pbr.emission_color].map(&mut map_of);
    [material.raw.normal_map, material.raw.occlusion_map, material.raw.emission_map] = maps;
    if material.raw.emission_map.is_some() {
        material.raw.emission = Vec3::splat(emission_factor);
    }
    if texture.has_uv_transform {
        material.uv_transform = convert::matrix(&texture.uv_to_texture);
    }
    Ok(material)
}

fn value(map: &MaterialMap) -> Option<Vec3> {
    let value = map.value_vec4;
    map.has_value.then(|| Vec3::new(value.x as f32, value.y as f32, value.z as f32))
}

fn base_color(source: &ufbx::Material) -> Vec4 {
    let color = value(&source.pbr.base_color).or(value(&source.fbx.diffuse_color)).unwrap_or(Vec3::ONE);
    let factor = value(&source.pbr.base_factor).map_or(1.0, |factor| factor.x);
    (color * factor).extend(1.0)
}

/// The image behind a map. Of layers or a shader's network, it is the first.
fn file_texture(map: &MaterialMap) -> Option<&Texture> {
    map.texture.as_ref().filter(|_| map.texture_enabled)?.file_textures.into_iter().next()
}
