//! Base colours, and how their textures are mapped.

use glam::{Affine2, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Image, Index, Root, Texture};

use super::json::{lookup, whole_number};
use crate::Result;
use crate::asset::import::report::invalid;
use crate::asset::{Filter, RawMaterial, Wrap};

const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
pub const WEBP: &str = "EXT_texture_webp";
pub const BASISU: &str = "KHR_texture_basisu";

/// A material whose texture has not been followed yet, since no mesh may use it.
#[derive(Clone, Copy, Default)]
pub struct Material {
    pub raw: RawMaterial,
    /// Whether the file asks for blending, which a cut-out stands in for.
    pub blended: bool,
    pub texture: Option<Index<Texture>>,
    pub uv_set: u32,
    pub uv_transform: Affine2,
}

pub fn read(source: &json::Material) -> Material {
    let (color, texture) = base_color(source);
    let blended = source.alpha_mode == Valid(AlphaMode::Blend);
    let alpha_cutoff = match source.alpha_mode {
        Valid(AlphaMode::Mask) => Some(source.alpha_cutoff.unwrap_or_default().0),
        _ => blended.then_some(0.5),
    };
    let raw = RawMaterial { color, alpha_cutoff, double_sided: source.double_sided, ..Default::default() };
    let mut material = Material { raw, blended, ..Default::default() };

    let Some(info) = texture else { return material };
    material.texture = Some(info.index);
    material.uv_set = info.tex_coord;
    if let Some(transform) = info.extensions.and_then(|extensions| extensions.texture_transform) {
        material.uv_set = transform.tex_coord.unwrap_or(info.tex_coord);
        // The angle is counter-clockwise in an image whose second axis points down.
        material.uv_transform = Affine2::from_scale_angle_translation(
            transform.scale.0.into(),
            -transform.rotation.0,
            transform.offset.0.into(),
        );
    }
    material
}

/// The base colour, or the specular-glossiness diffuse colour where the base colour says nothing.
fn base_color(source: &json::Material) -> (Vec4, Option<Info>) {
    let base = &source.pbr_metallic_roughness;
    let color = Vec4::from_array(base.base_color_factor.0);
    match source.extensions.as_ref().and_then(|extensions| extensions.others.get(SPECULAR_GLOSSINESS)) {
        Some(fields) if base.base_color_texture.is_none() => {
            let texture: Option<Info> = serde_json::from_value(fields["diffuseTexture"].clone()).ok();
            let diffuse = serde_json::from_value(fields["diffuseFactor"].clone());
            if texture.is_some() || color == Vec4::ONE {
                (diffuse.map_or(Vec4::ONE, Vec4::from_array), texture)
            } else {
                (color, None)
            }
        }
        _ => (color, base.base_color_texture.clone()),
    }
}

/// A texture's image. How that is sampled goes into `material`.
pub fn texture(root: &Root, index: Index<Texture>, material: &mut RawMaterial) -> Result<Index<Image>> {
    let texture = lookup(&root.textures, index, "texture")?;
    // This is how the parser marks a texture whose only image is in an extension.
    let plain = Some(texture.source).filter(|source| source.value() != u32::MAX as usize);
    let in_extension = |name: &str| whole_number(&texture.extensions.as_ref()?.others.get(name)?["source"]);
    let extended = in_extension(WEBP).or(in_extension(BASISU)).map(Index::new);
    let source = plain.or(extended).ok_or_else(|| invalid("it has no PNG, JPEG, WebP or KTX2 image"))?;
    let Some(sampler) = texture.sampler else { return Ok(source) };
    let sampler = lookup(&root.samplers, sampler, "sampler")?;
    material.wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    if sampler.mag_filter == Some(Valid(MagFilter::Nearest)) {
        material.mag_filter = Filter::Nearest;
    }
    (material.min_filter, material.mip_filter) = match sampler.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Filter::Nearest, None),
        Some(Valid(MinFilter::Linear)) => (Filter::Linear, None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Filter::Nearest, Some(Filter::Nearest)),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Filter::Linear, Some(Filter::Nearest)),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Filter::Nearest, Some(Filter::Linear)),
        _ => (Filter::Linear, Some(Filter::Linear)),
    };
    Ok(source)
}
