//! A mesh part's image, sampler, cut-off and level's colour as a bind group.

use glam::Vec4;

use crate::anim::mesh::{Image, Surface};
use crate::gpu::{Binding, Context, bind_group, resource_layout};
use crate::math::color::{linear_to_srgb, srgb_to_linear};

pub(super) fn layout(context: &Context) -> wgpu::BindGroupLayout {
    let image = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    resource_layout(
        context,
        wgpu::ShaderStages::FRAGMENT,
        [Binding::Uniform.ty(), image, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)],
    )
}

pub(super) fn bind(
    context: &Context,
    layout: &wgpu::BindGroupLayout,
    level: usize,
    surface: &Surface,
    image: &wgpu::TextureView,
) -> wgpu::BindGroup {
    let [address_mode_u, address_mode_v] = surface.wrap.map(|wrap| match wrap {
        (true, false) => wgpu::AddressMode::Repeat,
        (true, true) => wgpu::AddressMode::MirrorRepeat,
        (false, _) => wgpu::AddressMode::ClampToEdge,
    });
    let sampler = context.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    });
    let material = super::levels::color(Some(level)).extend(surface.cutoff.unwrap_or(0.0));
    let material = context.buffer_with("material", &[material], wgpu::BufferUsages::UNIFORM);
    bind_group(
        context,
        layout,
        [
            material.as_entire_binding(),
            wgpu::BindingResource::TextureView(image),
            wgpu::BindingResource::Sampler(&sampler),
        ],
    )
}

/// Uploads an image with all its mip levels.
pub(super) fn texture(context: &Context, image: &Image) -> wgpu::TextureView {
    let size = wgpu::Extent3d { width: image.width, height: image.height, depth_or_array_layers: 1 };
    let mip_level_count = size.max_mips(wgpu::TextureDimension::D2);
    let mut texels = image.texels.clone();
    let (mut start, mut width, mut height) = (0, image.width as usize, image.height as usize);
    for _ in 1..mip_level_count {
        let half = halve(&texels[start..], width, height);
        (start, width, height) = (texels.len(), (width / 2).max(1), (height / 2).max(1));
        texels.extend(half);
    }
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

/// The next mip level. Texels are averaged as light, or distant agents would darken.
fn halve(texels: &[[u8; 4]], width: usize, height: usize) -> Vec<[u8; 4]> {
    let texel = |x: usize, y: usize| srgb_to_linear(texels[y.min(height - 1) * width + x.min(width - 1)]);
    let mean = |x: usize, y: usize| {
        [texel(x, y), texel(x + 1, y), texel(x, y + 1), texel(x + 1, y + 1)].iter().sum::<Vec4>() / 4.0
    };
    (0..(height / 2).max(1))
        .flat_map(|y| (0..(width / 2).max(1)).map(move |x| linear_to_srgb(mean(2 * x, 2 * y))))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn black_and_white_average_to_half_the_light() {
        assert_eq!(super::halve(&[[0, 0, 0, 0], [255; 4]], 2, 1), [[188, 188, 188, 128]]);
    }
}
