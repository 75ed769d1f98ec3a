//! A mesh part's images, samplers and cut, its vertices' opacities and sections, and its level's colour, as a bind group.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use wgpu::BindingResource::{Sampler, TextureView};

use super::mipmaps::{Content, all_levels};
use crate::character::Baked;
use crate::character::surface::{Cut, Image, MAPS, Map, MapKind, MipLevels, Surface};
use crate::gpu::{Binding, Context, bind_group, bind_group_layout};

/// Documented field by field in `agents/material.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Material {
    level_color: Vec3,
    cutoff: f32,
    partial: u32,
    coverage_in_mips: u32,
    opacity: f32,
    image_opacity: f32,
    transmission: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    radius: f32,
    places: [MapPlace; MAPS],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MapPlace {
    across: Vec4,
    down: Vec4,
    offset: Vec4,
}

impl MapPlace {
    fn of(map: &Map) -> Self {
        let [across, down] = [0, 1].map(|row| {
            let row = map.transform.matrix2.row(row);
            Vec4::from(if map.second_uvs { (Vec2::ZERO, row) } else { (row, Vec2::ZERO) })
        });
        Self { across, down, offset: (map.transform.translation, Vec2::ZERO).into() }
    }
}

pub(super) fn layout(context: &Context) -> wgpu::BindGroupLayout {
    use Binding::{Image, Read, Sampler, Uniform};
    let bindings = [&[Uniform, Image, Sampler, Read, Read], [[Image, Sampler]; MAPS].as_flattened()].concat();
    bind_group_layout(context, wgpu::ShaderStages::VERTEX_FRAGMENT, &bindings)
}

/// Makes the bind groups of one character's parts, which share its textures.
pub(super) struct Materials<'a> {
    context: &'a Context,
    layout: &'a wgpu::BindGroupLayout,
    baked: &'a Baked,
    textures: HashMap<(usize, Content), wgpu::TextureView>,
    /// Stands in for an image that a part lacks.
    blank: (wgpu::TextureView, wgpu::Sampler),
    /// The opacities and the sections of each level's vertices.
    of_vertices: Vec<[wgpu::Buffer; 2]>,
}

impl<'a> Materials<'a> {
    pub fn new(context: &'a Context, layout: &'a wgpu::BindGroupLayout, baked: &'a Baked) -> Self {
        let white = Image { width: 1, height: 1, texels: vec![[255; 4]] };
        let blank =
            (texture(context, &white, Content::Color), context.device.create_sampler(&Default::default()));
        let of_vertices = baked.levels.iter().map(|level| {
            let sections = Vec::from_iter(level.mesh.sections.iter().copied().map(u32::from));
            [
                context.buffer_with("opacities", &level.mesh.opacities, wgpu::BufferUsages::STORAGE),
                context.buffer_with("sections", &sections, wgpu::BufferUsages::STORAGE),
            ]
        });
        let of_vertices = of_vertices.collect();
        Self { context, layout, baked, textures: HashMap::new(), blank, of_vertices }
    }

    fn image(&mut self, map: Option<&Map>, content: Content) -> (wgpu::TextureView, wgpu::Sampler) {
        let Some(map) = map else { return self.blank.clone() };
        let new_texture = || texture(self.context, &self.baked.images[map.image], content);
        let texture = self.textures.entry((map.image, content)).or_insert_with(new_texture).clone();
        (texture, sampler(self.context, map))
    }

    /// The group of a part of `level`, and its base image if it has one.
    pub fn bind(&mut self, level: usize, surface: &Surface) -> (wgpu::BindGroup, Option<wgpu::TextureView>) {
        let (center, radius) = self.baked.sphere;
        let mut material = Material {
            level_color: super::level_color(Some(level)),
            opacity: 1.0,
            normal_scale: surface.normal_scale,
            occlusion_strength: surface.occlusion_strength,
            radius: center.length() + radius,
            places: surface.maps.map(|map| map.as_ref().map_or(MapPlace::zeroed(), MapPlace::of)),
            ..Material::zeroed()
        };
        let mut content = Content::Color;
        match surface.cut {
            Cut::Nothing => {}
            Cut::Below(cutoff) => {
                material.cutoff = cutoff;
                material.coverage_in_mips =
                    surface.base.is_none_or(|map| map.mip_levels != MipLevels::OnlyFirst).into();
                content = Content::CutOut((cutoff * 255.0).ceil().min(256.0) as u16);
            }
            Cut::Dithered => material.partial = 1,
            Cut::Blended { opacity, cutoff, transmission } => {
                material.cutoff = cutoff;
                material.partial = 1;
                material.transmission = transmission;
                if let Some(opacity) = opacity {
                    material.opacity = opacity;
                    material.image_opacity = 1.0;
                    content = Content::Blended;
                }
            }
        }
        let material = self.context.buffer_with("material", &[material], wgpu::BufferUsages::UNIFORM);
        let (base, base_sampler) = self.image(surface.base.as_ref(), content);
        let maps = MapKind::ALL.map(|kind| {
            self.image(
                surface.map(kind),
                if kind == MapKind::Emission { Content::Color } else { Content::Data },
            )
        });
        let [opacities, sections] = self.of_vertices[level].each_ref().map(wgpu::Buffer::as_entire_binding);
        let first =
            [material.as_entire_binding(), TextureView(&base), Sampler(&base_sampler), opacities, sections];
        let rest = maps.iter().flat_map(|(texture, sampler)| [TextureView(texture), Sampler(sampler)]);
        let group = bind_group(self.context, self.layout, first.into_iter().chain(rest));
        (group, surface.base.map(|_| base))
    }
}

fn sampler(context: &Context, map: &Map) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = map.wrap.map(|wrap| match wrap {
        (true, false) => wgpu::AddressMode::Repeat,
        (true, true) => wgpu::AddressMode::MirrorRepeat,
        (false, _) => wgpu::AddressMode::ClampToEdge,
    });
    let [mag_filter, min_filter] =
        map.nearest.map(|nearest| if nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear });
    let (mipmap_filter, lod_max_clamp) = match map.mip_levels {
        MipLevels::Blended => (wgpu::MipmapFilterMode::Linear, 32.0),
        MipLevels::Nearest => (wgpu::MipmapFilterMode::Nearest, 32.0),
        // At zero the image would always count as magnified.
        MipLevels::OnlyFirst => (wgpu::MipmapFilterMode::Nearest, 0.25),
    };
    context.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        min_filter,
        mipmap_filter,
        lod_max_clamp,
        ..Default::default()
    })
}

/// Uploads an image with all its mip levels.
fn texture(context: &Context, image: &Image, content: Content) -> wgpu::TextureView {
    let size = wgpu::Extent3d { width: image.width, height: image.height, depth_or_array_layers: 1 };
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let descriptor = wgpu::TextureDescriptor {
        label: Some("material"),
        size,
        mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: if content == Content::Data { format } else { format.add_srgb_suffix() },
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    context
        .texture_with(&descriptor, all_levels(image, content).as_flattened())
        .create_view(&Default::default())
}

#[cfg(test)]
mod tests {
    use throng_shaders::AGENTS;

    use super::*;
    use crate::character::surface::GLASS_REFLECTANCE;
    use crate::gpu::layout_check::{assert_floats, assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(
            AGENTS,
            Material {
                level_color,
                cutoff,
                partial,
                coverage_in_mips,
                opacity,
                image_opacity,
                transmission,
                normal_scale,
                occlusion_strength,
                radius,
                places
            }
        );
        assert_layout!(AGENTS, MapPlace { across, down, offset });
        assert_floats!(AGENTS, GLASS_REFLECTANCE);
        let maps = ["NORMAL", "METALLIC_ROUGHNESS", "OCCLUSION", "EMISSION", "TRANSMISSION"];
        assert_eq!(
            maps.map(|map| wgsl_constant(AGENTS, &format!("{map}_MAP"))),
            MapKind::ALL.map(|kind| kind as u32)
        );
    }
}
