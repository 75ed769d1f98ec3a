//! The ground's heights on the device. Steering, residents' feet, particles and the renderer read the one texture.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::navigation::HeightMap;

/// Documented field by field in `heights.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct HeightShape {
    origin: Vec2,
    spacing: Vec2,
    size: UVec2,
    padding: UVec2,
}

/// Clones share the texture.
#[derive(Clone, Debug)]
pub(crate) struct GpuHeights {
    /// `None` for a flat ground.
    map: Option<HeightMap>,
    shape: wgpu::Buffer,
    texture: wgpu::TextureView,
}

impl GpuHeights {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue, map: Option<&HeightMap>) -> Self {
        let shape = map.map_or_else(HeightShape::default, |map| HeightShape {
            origin: map.area().min(),
            spacing: map.spacing,
            size: map.size,
            padding: UVec2::ZERO,
        });
        let size = shape.size.max(UVec2::ONE);
        let descriptor = wgpu::TextureDescriptor {
            label: Some("heights"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R32Float,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let values: &[f32] = map.map_or(&[0.0], |map| &map.heights);
        let texture = device.create_texture_with_data(
            queue,
            &descriptor,
            Default::default(),
            bytemuck::cast_slice(values),
        );
        let shape = BufferInitDescriptor {
            label: Some("height shape"),
            contents: bytemuck::bytes_of(&shape),
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::STORAGE,
        };
        Self {
            map: map.cloned(),
            shape: device.create_buffer_init(&shape),
            texture: texture.create_view(&Default::default()),
        }
    }

    pub(super) fn is_of(&self, map: Option<&HeightMap>) -> bool {
        HeightMap::are_same(self.map.as_ref(), map)
    }

    /// Whole buffers, and then its shape and its texture.
    pub fn after<'a>(
        &'a self,
        buffers: &'a [&'a wgpu::Buffer],
    ) -> impl Iterator<Item = wgpu::BindingResource<'a>> {
        let buffers = buffers.iter().copied().chain([&self.shape]).map(wgpu::Buffer::as_entire_binding);
        buffers.chain([wgpu::BindingResource::TextureView(&self.texture)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout_check::assert_layout;

    #[test]
    fn the_layout_matches_the_shader() {
        assert_layout!(throng_shaders::TERRAIN, HeightShape { origin, spacing, size, padding });
    }
}
