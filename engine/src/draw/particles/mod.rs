//! Draws particles from their chunks, whichever path computed them.
//!
//! Meshes are opaque and go with the agents. Then come the quads of all effects, in one order from far to near if any
//! of them covers; then the light that a compute shader has summed.

mod atlas;
mod layouts;
mod lights;
mod look;
mod meshes;
mod points;
mod quads;
mod textures;

use std::collections::HashMap;

use self::atlas::Atlas;
use self::layouts::Layouts;
pub(crate) use self::lights::EmitterLights;
use self::lights::ParticleLights;
use self::look::Paint;
use self::meshes::Meshes;
use self::points::{Points, Summed};
use self::quads::Quads;
use super::depth::SceneDepth;
use super::view::ViewBinding;
use super::{Camera, TargetFormat, Targets};
use crate::gpu::Context;
use crate::gpu::particles::pool::EmitterBuffers;
use crate::particles::{Blend, Draw, Look};
use crate::profile::{Stage, zone};

/// Tells an emitter from all others, for as long as it is drawn.
type Name = (u64, usize);

/// One emitter to draw.
pub(crate) struct Source<'a> {
    pub name: Name,
    pub pool: &'a EmitterBuffers,
    pub look: &'a Look,
    pub is_drawn: bool,
    /// If some of its particles are lights.
    pub lights: Option<EmitterLights>,
}

impl Source<'_> {
    /// How a compute shader adds up its light, or that of its smallest sprites. Streaks need `can_sum`, since the
    /// rasteriser could stand in only with points.
    fn summed_as(&self, can_sum: bool) -> Option<Summed> {
        /// Fewer would not repay the pass over the whole picture.
        const FEWEST: u32 = 1 << 14;
        match &self.look.draw {
            Draw::Points => Some(Summed::Points),
            Draw::Sprites(sprite) => {
                let is_plain = sprite.blend == Blend::Additive
                    && sprite.sheet == [1, 1]
                    && sprite.softness == 0.0
                    && !sprite.lit;
                let summed = if sprite.stretch > 0.0 {
                    can_sum.then_some(Summed::Streaks)
                } else {
                    Some(Summed::Specks)
                };
                summed.filter(|_| is_plain && self.pool.slots() >= FEWEST)
            }
            _ => None,
        }
    }
}

/// One chunk of a [`Source`], as group 1 of `look.wgsl`.
#[derive(Clone)]
struct Job<'a> {
    source: &'a Source<'a>,
    group: wgpu::BindGroup,
    slots: u32,
    summed: Option<Summed>,
}

/// Nothing is compiled or allocated before a frame needs it.
#[derive(Default)]
pub(crate) struct ParticleDraws {
    layouts: Option<Layouts>,
    atlas: Atlas,
    /// Also by whether any of it is summed.
    paints: HashMap<(Name, bool), wgpu::Buffer>,
    lights: Option<ParticleLights>,
    quads: Option<Quads>,
    points: Option<Points>,
    meshes: Option<Meshes>,
    /// Whether any of this frame's sprites has soft edges.
    soft: bool,
    /// Whether the last frame's targets let a compute shader add up light.
    can_sum: bool,
    /// Of the last camera.
    viewport: [u32; 2],
}

impl ParticleDraws {
    /// Adds the lights of `sources` to the view's, and lists all those. Then it lists and sorts what `sources` show. With
    /// `smoke`, additive light is ordered against the sprites that cover.
    pub fn prepare(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        format: &TargetFormat,
        view: &ViewBinding,
        camera: &Camera,
        (sources, smoke): (&[Source<'_>], bool),
    ) {
        zone!(DrawParticles, "paint particles");
        self.viewport = camera.viewport;
        if sources.is_empty() && self.layouts.is_none() {
            return view.list_lights(context, encoder);
        }
        let layouts = self.layouts.get_or_insert_with(|| Layouts::new(context, format, view));
        layouts.depth.aim(context, camera);
        if self.atlas.hold(context, &layouts.atlas, sources) {
            self.paints.clear();
        }
        self.soft = sources.iter().any(|source| matches!(&source.look.draw, Draw::Sprites(sprite) | Draw::Ribbon(sprite) if sprite.softness > 0.0));
        let mut paints = HashMap::new();
        let mut quads = Vec::new();
        let mut points = Vec::new();
        let mut meshes = Vec::new();
        let mut lights = Vec::new();
        for source in sources {
            let mut jobs = match source.look.draw {
                Draw::Points if source.is_drawn => Some(&mut points),
                Draw::Sprites(_) | Draw::Ribbon(_) if source.is_drawn => Some(&mut quads),
                Draw::Mesh(_) if source.is_drawn => Some(&mut meshes),
                _ if source.lights.is_some() => None,
                _ => continue,
            };
            let summed = source.summed_as(self.can_sum);
            let key = (source.name, summed.is_some());
            let paint = self.paints.remove(&key).unwrap_or_else(|| {
                context.buffer_with(
                    "paint",
                    &[Paint::new(source.look, &self.atlas, key.1)],
                    wgpu::BufferUsages::UNIFORM,
                )
            });
            let pool = source.pool;
            for (chunk, slots) in pool.used_chunks() {
                let buffers = [&pool.rules_buffer, &chunk.info, &chunk.buffer, &pool.instances, &paint];
                let job =
                    Job { source, group: layouts::bind(context, &layouts.slots, &buffers), slots, summed };
                lights.extend(source.lights.map(|_| job.clone()));
                jobs.iter_mut().for_each(|jobs| jobs.push(job.clone()));
            }
            paints.insert(key, paint);
        }
        self.paints = paints;
        if let Some(part) = needed(&mut self.lights, &lights, || ParticleLights::new(context, layouts, view))
        {
            part.record(context, encoder, view, &lights);
        }
        view.list_lights(context, encoder);
        points.extend(quads.iter().filter(|job| job.summed.is_some()).cloned());
        if let Some(part) = needed(&mut self.quads, &quads, || Quads::new(context, layouts)) {
            part.prepare(context, encoder, layouts, view, &quads, smoke);
        }
        if let Some(part) = needed(&mut self.meshes, &meshes, || Meshes::new(context, layouts, view)) {
            part.prepare(context, encoder, layouts, view, &meshes);
        }
        if smoke && !points.is_empty() {
            let depth = layouts.depth.bind_stand_in(context);
            let quads = self.quads.get_or_insert_with(|| Quads::new(context, layouts));
            quads.draw_smoke_map(context, encoder, layouts, view, (&depth, self.atlas.group.as_ref()));
        }
        if let Some(part) = needed(&mut self.points, &points, || Points::new(context, layouts)) {
            part.prepare(context, camera, points);
        }
    }

    /// Draws the meshes into a pass whose group 0 is set.
    pub fn draw_opaque(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>, shadows: bool) {
        if let Some(meshes) = &self.meshes {
            meshes.draw(context, pass, shadows);
        }
    }

    /// Records the passes that need the finished depth.
    pub fn draw_translucent(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        view: &ViewBinding,
        targets: &Targets<'_>,
    ) {
        self.can_sum =
            SceneDepth::can_read(targets.depth, self.viewport) && Points::fits(context, self.viewport);
        let quads = self.quads.as_ref().filter(|quads| !quads.is_empty());
        let points = self.points.as_ref().filter(|points| !points.is_empty());
        let Some(layouts) = self.layouts.as_mut().filter(|_| quads.is_some() || points.is_some()) else {
            return;
        };
        let splatted = points.is_some_and(|points| {
            layouts
                .depth
                .bind_target(context, targets.depth)
                .is_some_and(|depth| points.splat(context, encoder, layouts, view, &depth))
        });
        let depth = layouts.depth.bind_copy(context, encoder, targets.depth, self.soft);
        let color = wgpu::RenderPassColorAttachment {
            view: targets.color,
            depth_slice: None,
            resolve_target: targets.resolve,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        };
        let read_only = wgpu::RenderPassDepthStencilAttachment {
            view: targets.depth,
            depth_ops: None,
            stencil_ops: None,
        };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("draw particles"),
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(read_only),
            ..Default::default()
        };
        context.render_pass(encoder, Stage::DrawParticles, descriptor, |pass| {
            pass.set_bind_group(0, &view.group, &[]);
            if let Some(quads) = quads {
                pass.set_bind_group(2, &depth, &[]);
                pass.set_bind_group(3, self.atlas.group.as_ref(), &[]);
                quads.draw(context, pass);
            }
            if let Some(points) = points {
                points.draw(context, pass, layouts, splatted);
            }
        });
    }
}

/// A part that exists, or that there is work for.
fn needed<'a, T>(part: &'a mut Option<T>, jobs: &[Job<'_>], new: impl FnOnce() -> T) -> Option<&'a mut T> {
    if jobs.is_empty() { part.as_mut() } else { Some(part.get_or_insert_with(new)) }
}
