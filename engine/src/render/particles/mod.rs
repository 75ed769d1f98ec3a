//! Draws particles from their chunks, whichever path computed them.
//!
//! Meshes are opaque and go with the agents. Then come the alpha-blended quads of all effects, in one
//! order from far to near; then the additive ones and the points.

mod atlas;
mod depth;
mod kit;
mod meshes;
mod paint;
mod points;
mod quads;
mod textures;

use std::collections::HashMap;

use self::atlas::Atlas;
use self::kit::Kit;
use self::meshes::Meshes;
use self::paint::Paint;
use self::points::Points;
use self::quads::Quads;
use super::view::ViewBinding;
use super::{Camera, TargetFormat, Targets};
use crate::gpu::Context;
use crate::gpu::particles::pool::Pool;
use crate::particles::{Blend, Draw, Look};
use crate::profile::zone;

/// Tells an emitter from all others, for as long as it is drawn.
type Name = (u64, usize);

/// One emitter to draw.
pub(crate) struct Source<'a> {
    pub name: Name,
    pub pool: &'a Pool,
    pub look: &'a Look,
}

impl Source<'_> {
    /// Whether its smallest sprites are summed as points are, which spares the rasteriser their triangles.
    fn has_specks(&self) -> bool {
        /// Fewer would not repay the pass over the whole picture.
        const FEWEST: u32 = 1 << 14;
        matches!(&self.look.draw, Draw::Sprites(sprite)
            if sprite.blend == Blend::Additive && sprite.sheet == [1, 1] && sprite.stretch == 0.0 && sprite.softness == 0.0)
            && self.pool.slots() >= FEWEST
    }
}

/// One chunk of a [`Source`], as group 1 of `paint.wgsl`.
#[derive(Clone)]
struct Job<'a> {
    source: &'a Source<'a>,
    group: wgpu::BindGroup,
    slots: u32,
}

/// Nothing is compiled or allocated before a frame needs it.
#[derive(Default)]
pub(crate) struct Painter {
    kit: Option<Kit>,
    atlas: Atlas,
    /// Also by whether it has specks.
    paints: HashMap<(Name, bool), wgpu::Buffer>,
    quads: Option<Quads>,
    points: Option<Points>,
    meshes: Option<Meshes>,
    /// Whether any of this frame's sprites has soft edges.
    soft: bool,
}

impl Painter {
    /// Lists and sorts what `sources` show.
    pub fn prepare(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        format: &TargetFormat,
        view: &ViewBinding,
        camera: &Camera,
        sources: &[Source<'_>],
    ) {
        zone!("paint particles");
        if sources.is_empty() && self.kit.is_none() {
            return;
        }
        let kit = self.kit.get_or_insert_with(|| Kit::new(context, format, view));
        kit.depth.aim(context, camera);
        if self.atlas.hold(context, &kit.atlas, sources) {
            self.paints.clear();
        }
        self.soft = sources.iter().any(|source| matches!(&source.look.draw, Draw::Sprites(sprite) | Draw::Ribbon(sprite) if sprite.softness > 0.0));
        let mut paints = HashMap::new();
        let (mut quads, mut points, mut meshes) = (Vec::new(), Vec::new(), Vec::new());
        for source in sources {
            let jobs = match source.look.draw {
                Draw::Hidden => continue,
                Draw::Points => &mut points,
                Draw::Sprites(_) | Draw::Ribbon(_) => &mut quads,
                Draw::Mesh(_) => &mut meshes,
            };
            let key = (source.name, source.has_specks());
            let paint = self.paints.remove(&key).unwrap_or_else(|| {
                context.buffer_with(
                    "paint",
                    &[Paint::new(source.look, &self.atlas, key.1)],
                    wgpu::BufferUsages::UNIFORM,
                )
            });
            let pool = source.pool;
            for (chunk, slots) in pool.used_chunks() {
                let buffers =
                    [&pool.rules_buffer, &chunk.info, &chunk.buffer, &pool.instances.buffer, &paint];
                jobs.push(Job { source, group: kit::bind(context, &kit.slots, &buffers), slots });
            }
            paints.insert(key, paint);
        }
        self.paints = paints;
        points.extend(quads.iter().filter(|job| job.source.has_specks()).cloned());
        if let Some(part) = needed(&mut self.quads, &quads, || Quads::new(context, kit)) {
            part.prepare(context, encoder, kit, view, &quads);
        }
        if let Some(part) = needed(&mut self.meshes, &meshes, || Meshes::new(context, kit, view)) {
            part.prepare(context, encoder, kit, view, &meshes);
        }
        if let Some(part) = needed(&mut self.points, &points, || Points::new(context, kit)) {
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
        let quads = self.quads.as_ref().filter(|quads| !quads.is_empty());
        let points = self.points.as_ref().filter(|points| !points.is_empty());
        let Some(kit) = self.kit.as_mut().filter(|_| quads.is_some() || points.is_some()) else { return };
        let splatted = points.is_some_and(|points| {
            kit.depth
                .bind_target(context, targets.depth)
                .is_some_and(|depth| points.splat(context, encoder, kit, view, &depth))
        });
        let depth = kit.depth.bind_copy(context, encoder, targets.depth, self.soft);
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
        context.render_pass(encoder, descriptor, |pass| {
            pass.set_bind_group(0, &view.group, &[]);
            if let Some(quads) = quads {
                pass.set_bind_group(2, &depth, &[]);
                pass.set_bind_group(3, self.atlas.group.as_ref(), &[]);
                quads.draw(context, pass);
            }
            if let Some(points) = points {
                points.draw(context, pass, kit, splatted);
            }
        });
    }
}

/// A part that exists, or that there is work for.
fn needed<'a, T>(part: &'a mut Option<T>, jobs: &[Job<'_>], new: impl FnOnce() -> T) -> Option<&'a mut T> {
    if jobs.is_empty() { part.as_mut() } else { Some(part.get_or_insert_with(new)) }
}
