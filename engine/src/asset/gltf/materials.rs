//! Materials, and how their textures are mapped.

use glam::{Affine2, Vec3, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Root, Texture};
use serde_json::Value;

use super::json::{lookup, whole_number};
use crate::Result;
use crate::asset::import::report::invalid;
use crate::asset::{Filter, RawMap, RawMaterial, Wrap};
use crate::character::surface::MAPS;

const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
const TRANSMISSION: &str = "KHR_materials_transmission";
const UNLIT: &str = "KHR_materials_unlit";
pub const WEBP: &str = "EXT_texture_webp";
pub const BASISU: &str = "KHR_texture_basisu";

/// A material whose textures have not been followed yet, since no mesh may use it.
#[derive(Clone, Copy)]
pub struct Material {
    pub raw: RawMaterial,
    pub base: Option<Mapping>,
    /// In the order of [`RawMaterial::maps`].
    pub maps: [Option<Mapping>; MAPS],
}

/// A texture, and where it is read.
#[derive(Clone, Copy)]
pub struct Mapping {
    pub texture: Index<Texture>,
    pub uv_set: u32,
    pub transform: Affine2,
}

impl Mapping {
    /// Of any of the objects that refer to a texture.
    fn of(reference: impl serde::Serialize) -> Option<Self> {
        let info: Info = serde_json::from_value(serde_json::to_value(reference).ok()?).ok()?;
        let mut mapping = Self { texture: info.index, uv_set: info.tex_coord, transform: Affine2::IDENTITY };
        if let Some(transform) = info.extensions.and_then(|extensions| extensions.texture_transform) {
            mapping.uv_set = transform.tex_coord.unwrap_or(info.tex_coord);
            // The angle is counter-clockwise in an image whose second axis points down.
            mapping.transform = Affine2::from_scale_angle_translation(
                transform.scale.0.into(),
                -transform.rotation.0,
                transform.offset.0.into(),
            );
        }
        Some(mapping)
    }
}

pub fn read(source: &json::Material) -> Material {
    let extension =
        |name: &str| source.extensions.as_ref().and_then(|extensions| extensions.others.get(name));
    let field = |name: &str, key: &str| extension(name).map_or(&Value::Null, |fields| &fields[key]);
    let number = |name: &str, key: &str, default: f32| {
        field(name, key).as_f64().map_or(default, |number| number as f32)
    };
    let pbr = &source.pbr_metallic_roughness;
    let mut raw = RawMaterial {
        color: pbr.base_color_factor.0.into(),
        alpha_cutoff: (source.alpha_mode == Valid(AlphaMode::Mask))
            .then(|| source.alpha_cutoff.unwrap_or_default().0),
        blended: source.alpha_mode == Valid(AlphaMode::Blend),
        double_sided: source.double_sided,
        metallic: pbr.metallic_factor.0,
        roughness: pbr.roughness_factor.0,
        normal_scale: source.normal_texture.as_ref().map_or(1.0, |texture| texture.scale),
        occlusion_strength: source.occlusion_texture.as_ref().map_or(1.0, |texture| texture.strength.0),
        emission: Vec3::from(source.emissive_factor.0) * number(EMISSIVE_STRENGTH, "emissiveStrength", 1.0),
        transmission: number(TRANSMISSION, "transmissionFactor", 0.0),
        unlit: extension(UNLIT).is_some(),
        ..Default::default()
    };
    let mut base = Mapping::of(&pbr.base_color_texture);

    // The older model stands in where the base colour says nothing.
    let diffuse = Mapping::of(field(SPECULAR_GLOSSINESS, "diffuseTexture"));
    if extension(SPECULAR_GLOSSINESS).is_some()
        && base.is_none()
        && (diffuse.is_some() || raw.color == Vec4::ONE)
    {
        base = diffuse;
        let factor = serde_json::from_value(field(SPECULAR_GLOSSINESS, "diffuseFactor").clone());
        raw.color = factor.map_or(Vec4::ONE, Vec4::from_array);
        raw.metallic = 0.0;
        let is_uniform = field(SPECULAR_GLOSSINESS, "specularGlossinessTexture").is_null();
        let of_texture = RawMaterial::default().roughness;
        raw.roughness =
            if is_uniform { 1.0 - number(SPECULAR_GLOSSINESS, "glossinessFactor", 1.0) } else { of_texture };
    }

    let maps = [
        Mapping::of(&source.normal_texture),
        Mapping::of(&pbr.metallic_roughness_texture),
        Mapping::of(&source.occlusion_texture),
        Mapping::of(&source.emissive_texture).filter(|_| raw.emission != Vec3::ZERO),
        Mapping::of(field(TRANSMISSION, "transmissionTexture")).filter(|_| raw.transmission > 0.0),
    ];
    Material { raw, base, maps: if raw.unlit { [None; MAPS] } else { maps } }
}

/// A texture as a map, whose `image` is an index into the file's images.
pub fn texture(root: &Root, index: Index<Texture>) -> Result<RawMap> {
    let texture = lookup(&root.textures, index, "texture")?;
    // This is how the parser marks a texture whose only image is in an extension.
    let plain = Some(texture.source).filter(|source| source.value() != u32::MAX as usize);
    let in_extension = |name: &str| whole_number(&texture.extensions.as_ref()?.others.get(name)?["source"]);
    let extended = in_extension(WEBP).or(in_extension(BASISU)).map(Index::new);
    let source = plain.or(extended).ok_or_else(|| invalid("it has no PNG, JPEG, WebP or KTX2 image"))?;
    let mut map = RawMap::new(source.value());
    let Some(sampler) = texture.sampler else { return Ok(map) };
    let sampler = lookup(&root.samplers, sampler, "sampler")?;
    map.wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    if sampler.mag_filter == Some(Valid(MagFilter::Nearest)) {
        map.mag_filter = Filter::Nearest;
    }
    (map.min_filter, map.mip_filter) = match sampler.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Filter::Nearest, None),
        Some(Valid(MinFilter::Linear)) => (Filter::Linear, None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Filter::Nearest, Some(Filter::Nearest)),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Filter::Linear, Some(Filter::Nearest)),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Filter::Nearest, Some(Filter::Linear)),
        _ => (Filter::Linear, Some(Filter::Linear)),
    };
    Ok(map)
}
