//! A character's variants on the device: a texture with a row for each. `variants.wgsl` reads it.
//!
//! A row's first texel is a quarter of the variant's mean colour, and its width in 128ths. Each further one is the colour
//! of a section, and whether the variant has that. Colours are stored as their square roots.

use glam::Vec4;

use crate::character::variety::{Appearance, MOST_VARIANTS, Variety};
use crate::gpu::Context;
use crate::math::color::pack_color;

pub(crate) struct VariantTable {
    /// Whether the character has choices. Otherwise no shader reads the texture.
    pub exists: bool,
    pub view: wgpu::TextureView,
    /// The rows that it has been sent.
    rows: usize,
}

impl VariantTable {
    pub fn new(context: &Context, variety: &Variety) -> Self {
        let height = if variety.exists() { MOST_VARIANTS as u32 } else { 1 };
        let texture = context.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("variants"),
            size: wgpu::Extent3d {
                width: 1 + variety.sections.len() as u32,
                height,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        Self { exists: variety.exists(), view: texture.create_view(&Default::default()), rows: 0 }
    }

    /// Sends the variants that are new.
    pub fn update(&mut self, context: &Context, variety: &Variety) {
        let new = if self.exists { variety.appearances(self.rows) } else { Vec::new() };
        if new.is_empty() {
            return;
        }
        let texture = self.view.texture();
        let texels = Vec::from_iter(new.iter().flat_map(row));
        context.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: self.rows as u32, z: 0 },
                ..texture.as_image_copy()
            },
            texels.as_flattened(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * texture.width()), ..Default::default() },
            wgpu::Extent3d { height: new.len() as u32, ..texture.size() },
        );
        self.rows += new.len();
    }
}

fn row(appearance: &Appearance) -> impl Iterator<Item = [u8; 4]> {
    let summary = (appearance.mean / 4.0).extend(appearance.width * 128.0 / 255.0);
    let sections =
        appearance.sections.iter().map(|color| color.map_or(Vec4::ZERO, |color| color.extend(1.0)));
    std::iter::once(summary).chain(sections).map(pack_color)
}
