//! The pictures of all sprites in one texture, so that one draw can mix them.
//!
//! Each is a layer. Where they outnumber the layers, each layer is a square grid of them. The smallest mip
//! level has one texel for each picture, which tells the shader the size of the grid.

use glam::{Vec2, Vec4};
use rayon::prelude::*;

use super::{Source, textures};
use crate::gpu::{Context, bind_group};
use crate::math::color::linear_to_srgb;
use crate::particles::{Draw, Texture};

/// WebGPU's default limit.
const MOST_LAYERS: usize = 256;
const MOST_SIDE: u32 = 2048;
/// Over all layers: 64 MiB, before the smaller levels.
const MOST_TEXELS: usize = 1 << 24;

const SPECK_ROWS: usize = 8;

/// The part of a picture's premultiplied mean that lies above each of some evenly spaced rows. The last is all of it.
pub(super) type RowSums = [Vec4; SPECK_ROWS + 1];

#[derive(Default)]
pub(super) struct Atlas {
    pictures: Vec<Texture>,
    /// Of each picture.
    row_sums: Vec<RowSums>,
    pub group: Option<wgpu::BindGroup>,
}

impl Atlas {
    /// Makes sure that it holds what `sources` use. Returns whether the pictures have changed.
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
        if wanted.iter().all(|texture| self.pictures.contains(texture)) {
            return false;
        }
        self.pictures = wanted.into_iter().cloned().collect();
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

    /// The number of a picture that it holds.
    pub fn index_of(&self, texture: &Texture) -> u32 {
        self.pictures.iter().take_while(|picture| *picture != texture).count() as u32
    }

    pub fn row_sums_of(&self, texture: &Texture) -> RowSums {
        self.row_sums[self.index_of(texture) as usize]
    }

    fn upload(&mut self, context: &Context) -> wgpu::Texture {
        let count = self.pictures.len();
        let largest = self.pictures.iter().map(textures::natural_side).fold(1, u32::max).min(MOST_SIDE);
        let side = largest.next_power_of_two().min(1 << (MOST_TEXELS / count).max(1).isqrt().ilog2());
        let grid = (count.div_ceil(MOST_LAYERS) - 1).isqrt() + 1;
        let mut texels = Vec::new();
        self.row_sums.clear();
        for layer in self.pictures.chunks(grid * grid) {
            let mut level: Vec<Vec4> = (0..(side as usize * grid).pow(2))
                .into_par_iter()
                .map(|index| grid_texel(layer, grid, side, index))
                .collect();
            self.row_sums.extend((0..layer.len()).map(|picture| row_sums(&level, grid, picture)));
            for _ in 0..side.ilog2() {
                texels.extend(level.iter().map(|texel| linear_to_srgb(*texel)));
                level = halve(&level);
            }
            texels.extend(level.iter().map(|texel| linear_to_srgb(*texel)));
        }
        let descriptor = wgpu::TextureDescriptor {
            label: Some("sprites"),
            size: wgpu::Extent3d {
                width: side * grid as u32,
                height: side * grid as u32,
                depth_or_array_layers: count.div_ceil(grid * grid) as u32,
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

/// Texel number `index` of a layer that has `grid` by `grid` cells of `side` texels, with `pictures` in reading order.
fn grid_texel(pictures: &[Texture], grid: usize, side: u32, index: usize) -> Vec4 {
    let cell = side as usize;
    let x = index % (cell * grid);
    let y = index / (cell * grid);
    let place = (Vec2::new((x % cell) as f32, (y % cell) as f32) + 0.5) / side as f32;
    pictures
        .get(y / cell * grid + x / cell)
        .map_or(Vec4::ZERO, |picture| textures::texel(picture, place, side))
}

/// For one picture of a layer that has `grid` by `grid` of them.
fn row_sums(layer: &[Vec4], grid: usize, picture: usize) -> RowSums {
    let side = layer.len().isqrt() / grid;
    let row_mean = |row: usize| {
        let first = (picture / grid * side + row) * side * grid + picture % grid * side;
        layer[first..][..side].iter().sum::<Vec4>() / side as f32
    };
    // A picture of fewer rows repeats each.
    let count = side.max(SPECK_ROWS);
    let rows = Vec::from_iter((0..count).map(|row| row_mean(row * side / count) / count as f32));
    std::array::from_fn(|above| rows[..above * count / SPECK_ROWS].iter().sum())
}

/// The next level of a square.
fn halve(level: &[Vec4]) -> Vec<Vec4> {
    let side = level.len().isqrt();
    let corners = (0..side / 2).flat_map(|y| (0..side / 2).map(move |x| 2 * (y * side + x)));
    corners.map(|at| (level[at] + level[at + 1] + level[at + side] + level[at + side + 1]) / 4.0).collect()
}
