//! Sprites and ribbons: listed by a compute pass, sorted if any covers, and drawn indirectly.

use std::collections::HashMap;

use throng_shaders::{PARTICLE_QUADS, PARTICLE_QUADS_MSAA};
use wgpu::BufferUsages;

use super::Job;
use super::layouts::{Layouts, bind, over_slots};
use crate::draw::target::{ADDING, flat_pipeline};
use crate::draw::textures;
use crate::draw::view::ViewBinding;
use crate::gpu::particles::pool::DRAWN_BYTES;
use crate::gpu::particles::sort::{SortBuffers, Sorter};
use crate::gpu::{Binding, Context, bind_group_layout, pipeline_layout};
use crate::particles::Draw;
use crate::profile::Stage;

const QUAD_VERTICES: u32 = 6;
/// As in `gather.wgsl`.
const UNSORTED: u32 = u32::MAX;

pub(super) struct Quads {
    sprites: wgpu::ComputePipeline,
    ribbons: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    /// Of group 3 of `gather.wgsl`.
    entry_layout: wgpu::BindGroupLayout,
    /// Such groups as the last frame used, by their first entry.
    entry_groups: HashMap<u32, wgpu::BindGroup>,
    /// In the order of drawing.
    layers: [Layer; 2],
    module: wgpu::ShaderModule,
    /// Compiled for the first smoke map.
    smoke: Option<wgpu::RenderPipeline>,
}

/// All quads that are sorted, or all others.
struct Layer {
    sorted: bool,
    pipeline: wgpu::RenderPipeline,
    sorter: Option<Sorter>,
    /// Several only when one binding is too small. Each is sorted on its own.
    lists: Vec<List>,
}

struct List {
    capacity: u32,
    arguments: wgpu::Buffer,
    /// The slots that the list is made from.
    span: wgpu::Buffer,
    order: Option<SortBuffers>,
    written: wgpu::BindGroup,
    read: wgpu::BindGroup,
}

impl Quads {
    pub fn new(context: &Context, layouts: &Layouts) -> Self {
        let module =
            context.shader(if layouts.format.samples > 1 { PARTICLE_QUADS_MSAA } else { PARTICLE_QUADS });
        let layout = bind_group_layout(context, wgpu::ShaderStages::VERTEX, &[Binding::Read; 2]);
        let layers = [true, false].map(|sorted| {
            let constants = [("SORTED", f64::from(sorted))];
            let groups = [&layout, &layouts.depth.layout, &layouts.atlas];
            let pipeline = layouts.translucent(
                context,
                &module,
                ["corner", "cover"],
                &constants,
                &groups,
                Default::default(),
            );
            Layer { sorted, pipeline, sorter: None, lists: Vec::new() }
        });
        let entry_layout = bind_group_layout(context, wgpu::ShaderStages::COMPUTE, &[Binding::Uniform]);
        Self {
            sprites: layouts.gather(context, "sprites", Some(&entry_layout)),
            ribbons: layouts.gather(context, "ribbons", Some(&entry_layout)),
            entry_layout,
            entry_groups: HashMap::new(),
            layout,
            layers,
            module,
            smoke: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.layers.iter().all(|layer| layer.lists.is_empty())
    }

    /// With `sorts_all`, additive quads are sorted too if there is one that covers.
    pub fn prepare(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        layouts: &Layouts,
        view: &ViewBinding,
        jobs: &[Job<'_>],
        sorts_all: bool,
    ) {
        let sorts_all = sorts_all && jobs.iter().any(covers);
        let fits = (context.binding_bytes() / DRAWN_BYTES) as u32;
        let mut earlier_groups = std::mem::take(&mut self.entry_groups);
        for layer in &mut self.layers {
            let mut batches: Vec<(u32, Vec<&Job<'_>>)> = Vec::new();
            for job in jobs.iter().filter(|job| (sorts_all || covers(job)) == layer.sorted) {
                match batches.last_mut().filter(|(slots, _)| slots + job.slots <= fits) {
                    Some((slots, jobs)) => {
                        *slots += job.slots;
                        jobs.push(job);
                    }
                    None => batches.push((job.slots, vec![job])),
                }
            }
            layer.lists.truncate(batches.len());
            for (index, (slots, jobs)) in batches.into_iter().enumerate() {
                let held = layer.lists.get(index).map_or(0, |list| list.capacity);
                if slots > held {
                    layer.lists.truncate(index);
                    layer.add_list(context, layouts, &self.layout, slots.max(held + held / 2).min(fits));
                }
                let list = &layer.lists[index];
                encoder.clear_buffer(&list.arguments, 0, Some(4));
                if let Some(order) = &list.order {
                    encoder.clear_buffer(&order.pairs, 0, Some(u64::from(slots) * 8));
                    context.upload(&list.span, 0, &[slots]);
                }
                context.compute_pass(encoder, Stage::DrawParticles, "list sprites", |pass| {
                    pass.set_bind_group(0, &view.group, &[]);
                    pass.set_bind_group(2, &list.written, &[]);
                    let mut first_entry = if layer.sorted { 0 } else { UNSORTED };
                    for job in jobs {
                        let group = self.entry_groups.entry(first_entry).or_insert_with(|| {
                            earlier_groups.remove(&first_entry).unwrap_or_else(|| {
                                let buffer =
                                    context.buffer_with("first entry", &[first_entry], BufferUsages::UNIFORM);
                                bind(context, &self.entry_layout, &[&buffer])
                            })
                        });
                        pass.set_bind_group(3, &*group, &[]);
                        first_entry += if layer.sorted { job.slots } else { 0 };
                        let ribbon = matches!(job.source.look.draw, Draw::Ribbon(_));
                        pass.set_pipeline(if ribbon { &self.ribbons } else { &self.sprites });
                        over_slots(context, pass, &job.group, job.slots);
                    }
                });
                if let (Some(sorter), Some(order)) = (&layer.sorter, &list.order) {
                    context.compute_pass(encoder, Stage::DrawParticles, "sort", |pass| {
                        sorter.sort(context, pass, order, slots)
                    });
                }
            }
        }
    }

    /// Records the pass that draws the sorted lists into the view's smoke map. The groups are 2 and 3.
    pub fn draw_smoke_map(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        layouts: &Layouts,
        view: &ViewBinding,
        (depth, atlas): (&wgpu::BindGroup, Option<&wgpu::BindGroup>),
    ) {
        let pipeline = self.smoke.get_or_insert_with(|| {
            let groups = pipeline_layout(
                context,
                &[&view.bare_layout, &self.layout, &layouts.depth.layout, &layouts.atlas],
            );
            let greatest = wgpu::BlendComponent { operation: wgpu::BlendOperation::Max, ..ADDING };
            let blend = Some(wgpu::BlendState { color: greatest, alpha: ADDING });
            let target = wgpu::ColorTargetState { blend, ..textures::HALF_FLOATS.into() };
            flat_pipeline(&context.device, &groups, &self.module, ["smoke_corner", "smoke"], &[], target)
        });
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("smoke map"),
            color_attachments: &[Some(textures::attachment(
                &view.resources.smoke_map,
                Some(wgpu::Color::TRANSPARENT),
            ))],
            ..Default::default()
        };
        context.render_pass(encoder, Stage::DrawParticles, descriptor, |pass| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &view.bare_group, &[]);
            pass.set_bind_group(2, depth, &[]);
            pass.set_bind_group(3, atlas, &[]);
            for list in &self.layers[0].lists {
                pass.set_bind_group(1, &list.read, &[]);
                pass.draw_indirect(&list.arguments, 0);
                context.count_draw();
            }
        });
    }

    /// Groups 0, 2 and 3 must be set.
    pub fn draw(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>) {
        for layer in &self.layers {
            for list in &layer.lists {
                pass.set_pipeline(&layer.pipeline);
                pass.set_bind_group(1, &list.read, &[]);
                pass.draw_indirect(&list.arguments, 0);
                context.count_draw();
            }
        }
    }
}

fn covers(job: &Job<'_>) -> bool {
    job.source.look.covers()
}

impl Layer {
    fn add_list(
        &mut self,
        context: &Context,
        layouts: &Layouts,
        layout: &wgpu::BindGroupLayout,
        capacity: u32,
    ) {
        let arguments =
            context.buffer_with("quad count", &[0_u32, 1], BufferUsages::STORAGE | BufferUsages::INDIRECT);
        let quads = context.buffer("quads", u64::from(capacity) * DRAWN_BYTES, BufferUsages::STORAGE);
        let span = context.buffer("listed slots", 4, BufferUsages::STORAGE);
        let order = self.sorted.then(|| {
            self.sorter.get_or_insert_with(|| Sorter::new(context)).buffers(
                context,
                capacity,
                &arguments,
                QUAD_VERTICES,
                Some(&span),
            )
        });
        let pairs = order.as_ref().map_or(&layouts.unused[0], |order| &order.pairs);
        let written = bind(context, &layouts.lists, &[&arguments, &quads, pairs, &layouts.unused[1]]);
        let read = bind(context, layout, &[&quads, pairs]);
        self.lists.push(List { capacity, arguments, span, order, written, read });
    }
}
