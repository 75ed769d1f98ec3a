//! A mesh part's image, sampler, cut-off, vertices' opacities and sections, and level's colour as a bind group.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::character::mesh::{Cut, Image, MipLevels, Surface};
use crate::gpu::{Binding, Context, bind_group, resource_layout};

/// Documented field by field in `agents.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Material {
    level_color: Vec3,
    cutoff: f32,
    dithered: u32,
    coverage_in_mips: u32,
    padding: [u32; 2],
}

pub(super) fn layout(context: &Context) -> wgpu::BindGroupLayout {
    let image = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    resource_layout(
        context,
        wgpu::ShaderStages::VERTEX_FRAGMENT,
        [
            Binding::Uniform.ty(),
            image,
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Binding::Read.ty(),
            Binding::Read.ty(),
        ],
    )
}

pub(super) fn bind(
    context: &Context,
    layout: &wgpu::BindGroupLayout,
    level: usize,
    surface: &Surface,
    image: &wgpu::TextureView,
    [opacities, sections]: &[wgpu::Buffer; 2],
) -> wgpu::BindGroup {
    let [address_mode_u, address_mode_v] = surface.wrap.map(|wrap| match wrap {
        (true, false) => wgpu::AddressMode::Repeat,
        (true, true) => wgpu::AddressMode::MirrorRepeat,
        (false, _) => wgpu::AddressMode::ClampToEdge,
    });
    let [mag_filter, min_filter] = surface
        .nearest
        .map(|nearest| if nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear });
    let (mipmap_filter, lod_max_clamp) = match surface.mip_levels {
        MipLevels::Blended => (wgpu::MipmapFilterMode::Linear, 32.0),
        MipLevels::Nearest => (wgpu::MipmapFilterMode::Nearest, 32.0),
        // At zero the image would always count as magnified.
        MipLevels::OnlyFirst => (wgpu::MipmapFilterMode::Nearest, 0.25),
    };
    let sampler = context.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        min_filter,
        mipmap_filter,
        lod_max_clamp,
        ..Default::default()
    });
    let material = Material {
        level_color: super::level_color(Some(level)),
        cutoff: if let Cut::Below(cutoff) = surface.cut { cutoff } else { 0.0 },
        dithered: (surface.cut == Cut::Dithered).into(),
        coverage_in_mips: (least_opacity(surface).is_some() && surface.mip_levels != MipLevels::OnlyFirst)
            .into(),
        padding: [0; 2],
    };
    let material = context.buffer_with("material", &[material], wgpu::BufferUsages::UNIFORM);
    bind_group(
        context,
        layout,
        [
            material.as_entire_binding(),
            wgpu::BindingResource::TextureView(image),
            wgpu::BindingResource::Sampler(&sampler),
            opacities.as_entire_binding(),
            sections.as_entire_binding(),
        ],
    )
}

/// For a cut-out, the least opacity in bytes of a texel that stays.
pub(super) fn least_opacity(surface: &Surface) -> Option<u16> {
    let Cut::Below(cutoff) = surface.cut else { return None };
    Some((cutoff * 255.0).ceil().min(256.0) as u16)
}

/// Uploads an image with all its mip levels.
pub(super) fn texture(context: &Context, image: &Image, least_opacity: Option<u16>) -> wgpu::TextureView {
    let size = wgpu::Extent3d { width: image.width, height: image.height, depth_or_array_layers: 1 };
    let mip_level_count = size.max_mips(wgpu::TextureDimension::D2);
    let texels = super::mipmaps::all_levels(image, least_opacity);
    let descriptor = wgpu::TextureDescriptor {
        label: Some("base colour"),
        size,
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    context.texture_with(&descriptor, texels.as_flattened()).create_view(&Default::default())
}

#[cfg(test)]
mod tests {
    use super::Material;
    use crate::gpu::layout_check::assert_layout;

    #[test]
    fn the_layout_matches_the_shader() {
        assert_layout!(
            throng_shaders::AGENTS,
            Material { level_color, cutoff, dithered, coverage_in_mips, padding }
        );
    }
}
