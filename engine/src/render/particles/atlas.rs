//! The pictures of all sprites as the layers of one texture, so that one draw can mix them.

use glam::{Vec2, Vec4};
use rayon::prelude::*;

use super::{Source, textures};
use crate::gpu::{Context, bind_group};
use crate::math::color::linear_to_srgb;
use crate::particles::{Draw, Texture};

/// WebGPU's default limit, and what a quad's style has room for.
const MOST_LAYERS: usize = 256;
const MOST_SIDE: u32 = 2048;
/// Over all layers: 64 MiB, before the smaller levels.
const MOST_TEXELS: usize = 1 << 24;

#[derive(Default)]
pub(super) struct Atlas {
    layers: Vec<Texture>,
    /// Of each layer, premultiplied.
    means: Vec<Vec4>,
    pub group: Option<wgpu::BindGroup>,
}

impl Atlas {
    /// Makes sure that it holds what `sources` use. Returns whether the layers have changed.
    pub fn hold(
        &mut self,
        context: &Context,
        layout: &wgpu::BindGroupLayout,
        sources: &[Source<'_>],
    ) -> bool {
        let mut wanted = Vec::new();
        for source in sources {
            if let Draw::Sprites(sprite) | Draw::Ribbon(sprite) = &source.look.draw
                && !wanted.contains(&&sprite.texture)
            {
                wanted.push(&sprite.texture);
            }
        }
        wanted.truncate(MOST_LAYERS);
        if wanted.iter().all(|texture| self.layers.contains(texture)) {
            return false;
        }
        self.layers = wanted.into_iter().cloned().collect();
        let sampler = context.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let array = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            ..Default::default()
        };
        let view = self.upload(context).create_view(&array);
        let resources = [wgpu::BindingResource::TextureView(&view), wgpu::BindingResource::Sampler(&sampler)];
        self.group = Some(bind_group(context, layout, resources));
        true
    }

    /// A picture that found no room shows as the first.
    pub fn layer_of(&self, texture: &Texture) -> u32 {
        self.layers.iter().position(|layer| layer == texture).unwrap_or(0) as u32
    }

    pub fn mean_of(&self, texture: &Texture) -> Vec4 {
        self.means[self.layer_of(texture) as usize]
    }

    fn upload(&mut self, context: &Context) -> wgpu::Texture {
        let largest = self.layers.iter().map(textures::natural_side).fold(1, u32::max).min(MOST_SIDE);
        let side = largest.next_power_of_two().min(1 << (MOST_TEXELS / self.layers.len()).isqrt().ilog2());
        let mut texels = Vec::new();
        self.means.clear();
        for texture in &self.layers {
            let place =
                |index: u32| (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32;
            let mut level: Vec<Vec4> = (0..side * side)
                .into_par_iter()
                .map(|index| textures::texel(texture, place(index), side))
                .collect();
            while !level.is_empty() {
                texels.extend(level.iter().map(|texel| linear_to_srgb(*texel)));
                self.means.extend(level.first().filter(|_| level.len() == 1));
                level = halve(&level);
            }
        }
        let descriptor = wgpu::TextureDescriptor {
            label: Some("sprites"),
            size: wgpu::Extent3d {
                width: side,
                height: side,
                depth_or_array_layers: self.layers.len() as u32,
            },
            mip_level_count: side.ilog2() + 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        context.texture_with(&descriptor, texels.as_flattened())
    }
}

/// The next level of a square. That of a single texel is empty.
fn halve(level: &[Vec4]) -> Vec<Vec4> {
    let side = level.len().isqrt();
    let corners = (0..side / 2).flat_map(|y| (0..side / 2).map(move |x| 2 * (y * side + x)));
    corners.map(|at| (level[at] + level[at + 1] + level[at + side] + level[at + side + 1]) / 4.0).collect()
}
