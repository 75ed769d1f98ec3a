//! The crowd and the walls, as the particles' shader finds them.
//!
//! They are textures of words, since that shader already has as many storage buffers as WebGPU allows.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use wgpu::TextureFormat::{Rg32Uint, Rgba32Uint};

use crate::gpu::Context;
use crate::gpu::steering::{DeviceGrid, NEIGHBOUR_BYTES, StrikeList};
use crate::particles::RawEmitter;
use crate::particles::state::step::Step;
use crate::particles::state::walls::WallGrid;
use crate::steering::grid::{Cells, Grid};

/// The texels in a row of each texture.
pub(super) const ROW_TEXELS: u32 = 4096;
/// A cell is a count and a first index. A record of an agent or a wall takes two texels.
const CELL_BYTES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) enum CrowdGrid<'a> {
    Cpu(&'a Grid),
    Device(DeviceGrid<'a>),
}

/// What the steps of one frame see of the crowd.
#[derive(Clone, Copy)]
pub(crate) struct Crowd<'a> {
    pub grid: Option<CrowdGrid<'a>>,
    /// The number of the step that the grid is from.
    pub step: u64,
    pub strikes: Option<&'a StrikeList>,
    pub cues: &'a [(String, StrikeList)],
}

impl<'a> Crowd<'a> {
    /// The list at which an emitter has its births.
    pub(super) fn events_of(&self, emitter: &RawEmitter) -> Option<&'a StrikeList> {
        match &emitter.on_event {
            Some(births) => self.cues.iter().find(|(name, _)| *name == births.name).map(|(_, list)| list),
            None => self.strikes,
        }
    }
}

/// Documented field by field in `nearby.wgsl`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct NearbyShape {
    pub cell_mask: u32,
    pub cell_width: u32,
    pub widest: f32,
    pub highest_ground: f32,
    pub wall_origin: Vec2,
    pub wall_size: UVec2,
    pub wall_cell: f32,
    pub highest_foot: f32,
}

/// A list of texels, row after row.
#[derive(Clone, Debug)]
struct Words(wgpu::TextureView);

impl Words {
    fn new(context: &Context, format: wgpu::TextureFormat, bytes: usize) -> Self {
        let texels = (bytes as u32).div_ceil(texel_bytes(format)).max(1);
        let texture = context.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("solids near particles"),
            size: rows(texels.min(ROW_TEXELS), texels.div_ceil(ROW_TEXELS)),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        Self(texture.create_view(&Default::default()))
    }

    fn holding(context: &Context, format: wgpu::TextureFormat, bytes: &[u8]) -> Self {
        let words = Self::new(context, format, bytes.len());
        for (layout, target, size) in words.pieces(bytes.len()) {
            context.queue.write_texture(target, bytes, layout, size);
        }
        words
    }

    /// Takes the first `bytes` of a buffer, and grows for them if it must.
    fn copy(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        bytes: usize,
    ) {
        let texture = self.0.texture();
        if bytes > (texture.width() * texture.height()) as usize * texel_bytes(texture.format()) as usize {
            *self = Self::new(context, texture.format(), bytes + bytes / 8);
        }
        for (layout, target, size) in self.pieces(bytes) {
            encoder.copy_buffer_to_texture(wgpu::TexelCopyBufferInfo { buffer, layout }, target, size);
        }
    }

    /// The copies for so many bytes: of the whole rows, and of the rest.
    fn pieces(
        &self,
        bytes: usize,
    ) -> impl Iterator<Item = (wgpu::TexelCopyBufferLayout, wgpu::TexelCopyTextureInfo<'_>, wgpu::Extent3d)>
    {
        let texture = self.0.texture();
        let row_bytes = ROW_TEXELS * texel_bytes(texture.format());
        let texels = bytes as u32 / texel_bytes(texture.format());
        let pieces =
            [(0, rows(ROW_TEXELS, texels / ROW_TEXELS)), (texels / ROW_TEXELS, rows(texels % ROW_TEXELS, 1))];
        pieces.into_iter().filter(|(_, size)| size.width * size.height > 0).map(move |(y, size)| {
            let offset = u64::from(y * row_bytes);
            let layout =
                wgpu::TexelCopyBufferLayout { offset, bytes_per_row: Some(row_bytes), rows_per_image: None };
            let origin = wgpu::Origin3d { x: 0, y, z: 0 };
            (layout, wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() }, size)
        })
    }
}

fn texel_bytes(format: wgpu::TextureFormat) -> u32 {
    if format == Rg32Uint { 8 } else { 16 }
}

fn rows(width: u32, height: u32) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

#[derive(Debug)]
pub(super) struct NearbyTextures {
    /// Each has the cells, and then the records.
    crowd: [Words; 2],
    walls: [Words; 2],
    /// What `walls` holds.
    wall_grid: Option<Arc<WallGrid>>,
    /// Only the crowd's part is filled in.
    crowd_shape: NearbyShape,
    /// For the steps that have neither.
    no_shape: wgpu::Buffer,
    /// The grid of a CPU path goes through these.
    staging: [wgpu::Buffer; 2],
}

impl NearbyTextures {
    pub fn new(context: &Context) -> Self {
        let empty = || [Rg32Uint, Rgba32Uint].map(|format| Words::new(context, format, 0));
        Self {
            crowd: empty(),
            walls: empty(),
            wall_grid: None,
            crowd_shape: NearbyShape::default(),
            no_shape: context.buffer(
                "no solids",
                size_of::<NearbyShape>() as u64,
                wgpu::BufferUsages::UNIFORM,
            ),
            staging: [(); 2].map(|()| context.storage("crowd for particles", 0)),
        }
    }

    /// Precedes the steps of a frame.
    pub fn take_crowd(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        grid: Option<CrowdGrid<'_>>,
    ) {
        self.crowd_shape = NearbyShape::default();
        let (buffers, cells, agents, widest) = match grid {
            None => return,
            Some(CrowdGrid::Device(DeviceGrid { cells, sorted, agents, widest })) => {
                ([cells, sorted], Cells::for_agents(agents), agents, widest)
            }
            Some(CrowdGrid::Cpu(grid)) => {
                self.upload(context, grid);
                (self.staging.each_ref(), grid.cells, grid.slots.len(), grid.widest)
            }
        };
        self.crowd[0].copy(context, encoder, buffers[0], (cells.mask as usize + 2) * CELL_BYTES);
        self.crowd[1].copy(context, encoder, buffers[1], agents * NEIGHBOUR_BYTES);
        self.crowd_shape =
            NearbyShape { cell_mask: cells.mask, cell_width: cells.width, widest, ..Default::default() };
    }

    /// In the layout of the device's own grid, whose first cell is a header.
    fn upload(&mut self, context: &Context, grid: &Grid) {
        let [cells, sorted] = &mut self.staging;
        let count = grid.cells.mask as usize + 2;
        let agents = grid.slots.len();
        context.grow(cells, "crowd for particles", count * CELL_BYTES);
        context.grow(sorted, "crowd for particles", agents * NEIGHBOUR_BYTES);
        context.upload_each(cells, 0, count, |index| {
            match index.checked_sub(1).map(|cell| grid.places_in(cell as u32)) {
                Some(places) => [places.len() as u32, places.start as u32],
                None => [agents as u32, grid.classes],
            }
        });
        context.upload_each(sorted, 0, agents, |place| {
            let (position, _, radius) = grid.agent(place);
            let team = grid.traits[place].team();
            [position.x.to_bits(), position.y.to_bits(), 0, 0, radius.to_bits(), grid.slots[place], team, 0]
        });
    }

    /// What one step binds after the ground's heights.
    pub fn of_step(&mut self, context: &Context, step: &Step) -> (wgpu::Buffer, [&wgpu::TextureView; 4]) {
        let mut shape = if step.origin.number.is_some() { self.crowd_shape } else { NearbyShape::default() };
        shape.highest_ground = step.heights.as_ref().map_or(0.0, |heights| heights.range()[1]);
        if let Some(grid) = &step.walls {
            if !self.wall_grid.replace(grid.clone()).is_some_and(|held| Arc::ptr_eq(&held, grid)) {
                let cells = Words::holding(context, Rg32Uint, bytemuck::cast_slice(&grid.cells));
                self.walls = [cells, Words::holding(context, Rgba32Uint, bytemuck::cast_slice(&grid.solids))];
            }
            let WallGrid { origin, size, cell, highest_foot, .. } = **grid;
            shape =
                NearbyShape { wall_origin: origin, wall_size: size, wall_cell: cell, highest_foot, ..shape };
        }
        let is_empty = step.walls.is_none() && (shape.widest == 0.0 || !step.origin.effect.needs_crowd());
        let buffer = if is_empty { self.no_shape.clone() } else { context.step_buffer("solids", &[shape]) };
        (buffer, [&self.crowd[0].0, &self.crowd[1].0, &self.walls[0].0, &self.walls[1].0])
    }
}
