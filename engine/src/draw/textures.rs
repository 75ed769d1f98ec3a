//! The engine's own targets, and the sampler that filters them.

use wgpu::{TextureFormat, TextureUsages};

pub(super) const HALF_FLOATS: TextureFormat = TextureFormat::Rgba16Float;

/// A texture that one pass draws into, and a later one reads or resolves.
pub(super) fn target(
    device: &wgpu::Device,
    label: &str,
    format: TextureFormat,
    [width, height, layers]: [u32; 3],
    samples: u32,
) -> wgpu::Texture {
    let read = if samples == 1 { TextureUsages::TEXTURE_BINDING } else { TextureUsages::empty() };
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | read,
        view_formats: &[],
    })
}

/// Such a texture of half floats, with one layer and one sample.
pub(super) fn light_target(
    device: &wgpu::Device,
    label: &str,
    [width, height]: [u32; 2],
) -> wgpu::TextureView {
    target(device, label, HALF_FLOATS, [width, height, 1], 1).create_view(&Default::default())
}

pub(super) fn size_of_view(view: &wgpu::TextureView) -> [u32; 2] {
    [view.texture().width(), view.texture().height()]
}

pub(super) fn linear_sampler(device: &wgpu::Device, compare: Option<wgpu::CompareFunction>) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        compare,
        ..Default::default()
    })
}

/// It is first cleared to `clear`, if that is given.
pub(super) fn attachment(
    view: &wgpu::TextureView,
    clear: Option<wgpu::Color>,
) -> wgpu::RenderPassColorAttachment<'_> {
    let load = clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}
