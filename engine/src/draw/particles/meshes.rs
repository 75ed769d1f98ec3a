//! Particles as instances of a mesh: listed by a compute pass, and drawn indirectly.

use glam::Vec3;
use wgpu::BufferUsages;

use super::layouts::{Layouts, bind, over_slots};
use super::{Job, Name};
use crate::draw::shadows::caster_pipeline;
use crate::draw::target::bare_vertices;
use crate::draw::view::ViewBinding;
use crate::gpu::particles::pool::DRAWN_BYTES;
use crate::gpu::{Binding, Context, bind_group_layout};
use crate::particles::{Draw, Mesh};
use crate::profile::Stage;

pub(super) struct Meshes {
    gather: wgpu::ComputePipeline,
    lit: wgpu::RenderPipeline,
    caster: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    /// One for each chunk.
    lists: Vec<List>,
}

struct List {
    name: Name,
    capacity: u32,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    arguments: wgpu::Buffer,
    written: wgpu::BindGroup,
    read: wgpu::BindGroup,
}

impl Meshes {
    pub fn new(context: &Context, layouts: &Layouts, view: &ViewBinding) -> Self {
        let module = context.shader(throng_shaders::PARTICLE_MESHES);
        let layout = bind_group_layout(context, wgpu::ShaderStages::VERTEX, &[Binding::Read]);
        let buffers = &[Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<[Vec3; 2]>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
        })];
        let vertex = |entry| wgpu::VertexState { buffers, ..bare_vertices(&module, entry) };
        let caster = caster_pipeline(context, &[&view.caster_layout, &layout], vertex("caster"), None, None);
        let lit = layouts.format.opaque_pipeline(
            context,
            &[&view.layout, &layout],
            vertex("corner"),
            "facet",
            None,
        );
        Self { gather: layouts.gather(context, "meshes", None), lit, caster, layout, lists: Vec::new() }
    }

    pub fn prepare(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        layouts: &Layouts,
        view: &ViewBinding,
        jobs: &[Job<'_>],
    ) {
        let mut old = std::mem::take(&mut self.lists);
        for job in jobs {
            let Draw::Mesh(model) = &job.source.look.draw else { continue };
            let list = match old
                .iter()
                .position(|list| list.name == job.source.name && list.capacity >= job.slots)
            {
                Some(index) => old.remove(index),
                None => self.list(context, layouts, job, model),
            };
            encoder.clear_buffer(&list.arguments, 4, Some(4));
            context.compute_pass(encoder, Stage::DrawParticles, "list meshes", |pass| {
                pass.set_pipeline(&self.gather);
                pass.set_bind_group(0, &view.group, &[]);
                pass.set_bind_group(2, &list.written, &[]);
                over_slots(context, pass, &job.group, job.slots);
            });
            self.lists.push(list);
        }
    }

    fn list(&self, context: &Context, layouts: &Layouts, job: &Job<'_>, model: &Mesh) -> List {
        let colors = model.colors.iter().chain(std::iter::repeat(&Vec3::ONE));
        let vertices: Vec<_> =
            model.vertices.iter().zip(colors).map(|(vertex, color)| [*vertex, *color]).collect();
        let capacity = job.source.pool.chunks.iter().map(|chunk| chunk.slots).fold(job.slots, u32::max);
        let pieces = context.buffer("pieces", u64::from(capacity) * DRAWN_BYTES, BufferUsages::STORAGE);
        let corners = [3 * model.triangles.len() as u32];
        let arguments =
            context.buffer_with("piece count", &corners, BufferUsages::STORAGE | BufferUsages::INDIRECT);
        List {
            name: job.source.name,
            capacity,
            vertices: context.buffer_with("particle vertices", &vertices, BufferUsages::VERTEX),
            indices: context.buffer_with("particle triangles", &model.triangles, BufferUsages::INDEX),
            written: bind(
                context,
                &layouts.lists,
                &[&arguments, &layouts.unused[0], &layouts.unused[1], &pieces],
            ),
            read: bind(context, &self.layout, &[&pieces]),
            arguments,
        }
    }

    pub fn draw(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>, shadows: bool) {
        for list in &self.lists {
            pass.set_pipeline(if shadows { &self.caster } else { &self.lit });
            pass.set_bind_group(1, &list.read, &[]);
            pass.set_vertex_buffer(0, list.vertices.slice(..));
            pass.set_index_buffer(list.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed_indirect(&list.arguments, 0);
            context.count_draw();
        }
    }
}
