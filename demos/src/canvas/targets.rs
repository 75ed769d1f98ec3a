//! The textures that a frame is drawn into.

use throng::embed::{Gpu, TargetFormat, ToneMapper, wgpu};
use throng::{Error, Result};

pub(crate) fn check_size(gpu: &Gpu, size: [u32; 2]) -> Result<()> {
    let largest = gpu.device.limits().max_texture_dimension_2d;
    if size.iter().any(|side| !(1..=largest).contains(side)) {
        return Err(Error::Invalid(format!(
            "a picture cannot be {}x{}: on this adapter a side is 1 to {largest} pixels",
            size[0], size[1]
        )));
    }
    Ok(())
}

/// The depth target, and a colour target to resolve from if there are several samples.
pub(super) fn attachments(
    gpu: &Gpu,
    format: &TargetFormat,
    size: [u32; 2],
) -> Result<(wgpu::TextureView, Option<wgpu::TextureView>)> {
    check_size(gpu, size)?;
    let depth = target(
        gpu,
        format.depth,
        size,
        format.samples,
        wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_SRC,
    );
    let multisampled = (format.samples > 1)
        .then(|| target(gpu, format.color, size, format.samples, wgpu::TextureUsages::empty()));
    gpu.check().map(|()| (depth, multisampled))
}

/// What a scene is drawn into before tone mapping.
pub(super) fn hdr_target(gpu: &Gpu, size: [u32; 2]) -> wgpu::TextureView {
    target(gpu, ToneMapper::SOURCE_FORMAT, size, 1, wgpu::TextureUsages::TEXTURE_BINDING)
}

pub(super) fn target(
    gpu: &Gpu,
    format: wgpu::TextureFormat,
    [width, height]: [u32; 2],
    sample_count: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("target"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    gpu.device.create_texture(&descriptor).create_view(&Default::default())
}
