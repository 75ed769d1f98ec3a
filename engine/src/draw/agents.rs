//! Draws lists of agents as instanced meshes, for the camera and for the sun.

use std::collections::HashMap;
use std::ops::Range;

use super::material::{self, Materials};
use super::shadows::caster_pipeline;
use super::style::{MeshShading, Purpose, Style};
use super::variants::VariantTable;
use super::view::ViewBinding;
use super::{TargetFormat, blending};
use crate::agents::Instance;
use crate::character::Baked;
use crate::gpu::Binding::{Read, Texture};
use crate::gpu::crowd::{Detail, MeshBuffers, Vertex};
use crate::gpu::{Context, bind_group, bind_group_layout};

/// How many of a list to draw.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Amount<'a> {
    /// Known to the CPU.
    Count(u32),
    /// Indirect arguments at this offset of a buffer.
    Indirect(&'a wgpu::Buffer, u64),
}

impl Amount<'_> {
    pub fn draw_indexed(self, pass: &mut wgpu::RenderPass<'_>, indices: Range<u32>) {
        match self {
            Self::Count(count) => pass.draw_indexed(indices, 0, 0..count),
            Self::Indirect(buffer, offset) => pass.draw_indexed_indirect(buffer, offset),
        }
    }
}

struct PartDraw {
    indices: Range<u32>,
    image: Option<wgpu::TextureView>,
    material: wgpu::BindGroup,
    style: Style,
}

/// One character's pipelines and materials.
pub(crate) struct AgentDraws {
    source_layout: wgpu::BindGroupLayout,
    material_layout: wgpu::BindGroupLayout,
    constants: Vec<(&'static str, f64)>,
    /// By level.
    parts: Vec<Vec<PartDraw>>,
    pipelines: HashMap<(Style, Purpose), wgpu::RenderPipeline>,
    faded: bool,
}

impl AgentDraws {
    /// It can draw after [`prepare`](Self::prepare).
    pub fn new(
        context: &Context,
        baked: &Baked,
        meshes: &MeshBuffers,
        preskinned: bool,
        shading: MeshShading,
    ) -> Self {
        let source_layout =
            bind_group_layout(context, wgpu::ShaderStages::VERTEX, &[Read, Read, Read, Texture]);
        let material_layout = material::layout(context);
        let mut materials = Materials::new(context, &material_layout, baked);
        let of_level = |level: usize| {
            let parts = baked.levels[level].mesh.parts.iter().zip(&meshes.flat[level]);
            Vec::from_iter(parts.map(|(part, flat)| {
                let (style, surface) = Style::of(baked, level, part, *flat, shading);
                let (material, image) = materials.bind(level, &surface);
                PartDraw { indices: part.indices.clone(), image, material, style }
            }))
        };
        let parts = (0..baked.levels.len()).map(of_level).collect();
        let constants = [
            &meshes.constants[..],
            &[("PRESKINNED", f64::from(preskinned)), ("VARIED", f64::from(baked.variety.exists()))],
        ]
        .concat();
        Self { source_layout, material_layout, constants, parts, pipelines: HashMap::new(), faded: false }
    }

    /// Makes the pipelines that are missing. A shader that may discard loses early depth writes, so a
    /// character uses one only while some of its agents are `faded`.
    pub fn prepare(&mut self, context: &Context, format: &TargetFormat, view: &ViewBinding, faded: bool) {
        self.faded = faded;
        let mut module = None;
        for purpose in [Purpose::Opaque, Purpose::Shadow, Purpose::Translucent] {
            for style in self.parts.iter().flatten().filter_map(|part| part.style.used_for(purpose, faded)) {
                if !self.pipelines.contains_key(&(style, purpose)) {
                    let module = module.get_or_insert_with(|| context.shader(throng_shaders::AGENTS));
                    let pipeline = self.compile(context, format, view, module, (style, purpose));
                    self.pipelines.insert((style, purpose), pipeline);
                }
            }
        }
    }

    fn compile(
        &self,
        context: &Context,
        format: &TargetFormat,
        view: &ViewBinding,
        module: &wgpu::ShaderModule,
        (style, purpose): (Style, Purpose),
    ) -> wgpu::RenderPipeline {
        use wgpu::VertexStepMode::{Instance as EachInstance, Vertex as EachVertex};
        let instance_attributes =
            wgpu::vertex_attr_array![7 => Float32x4, 8 => Snorm16x4, 9 => Unorm8x4, 10 => Uint32];
        let buffers = [
            (size_of::<Vertex>(), EachVertex, &Vertex::ATTRIBUTES[..]),
            (size_of::<Instance>(), EachInstance, &instance_attributes),
            (size_of::<Detail>(), EachVertex, &Detail::ATTRIBUTES),
        ]
        .map(|(stride, step_mode, attributes)| {
            Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
        });
        let constants = [&self.constants[..], &style.constants()].concat();
        let [vertex, fragment] = style.entry_points(purpose);
        let vertex = wgpu::VertexState {
            module,
            entry_point: Some(vertex),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants,
                ..Default::default()
            },
            buffers: &buffers[..if style.finished { 3 } else { 2 }],
        };
        let first = if purpose == Purpose::Shadow { &view.caster_layout } else { &view.layout };
        let groups = [first, &self.source_layout, &self.material_layout];
        match purpose {
            Purpose::Opaque => format.opaque_pipeline(context, &groups, vertex, fragment, style.cull_mode),
            Purpose::Shadow => {
                caster_pipeline(context, &groups, vertex, style.discards.then_some(fragment), style.cull_mode)
            }
            Purpose::Translucent => format.pipeline_for(
                context,
                &groups,
                vertex,
                (fragment, &blending::color_targets()),
                style.cull_mode,
                false,
            ),
        }
    }

    pub fn has_translucent_parts(&self) -> bool {
        self.parts.iter().flatten().any(|part| part.style.blended)
    }

    pub fn faded(&self) -> bool {
        self.faded
    }

    /// Group 1, over a pool's matrices or its skinned vertices.
    pub fn bind_source(
        &self,
        context: &Context,
        meshes: &MeshBuffers,
        variants: &VariantTable,
        source: &wgpu::Buffer,
    ) -> wgpu::BindGroup {
        bind_group(
            context,
            &self.source_layout,
            [source, &meshes.extras, source]
                .map(wgpu::Buffer::as_entire_binding)
                .into_iter()
                .chain([wgpu::BindingResource::TextureView(&variants.view)]),
        )
    }

    /// The indices and the image of each part of a level.
    pub fn parts(&self, level: usize) -> impl Iterator<Item = (Range<u32>, Option<&wgpu::TextureView>)> {
        self.parts[level].iter().map(|part| (part.indices.clone(), part.image.as_ref()))
    }

    /// Draws each part of a level. Groups 0 and 1 and vertex buffer 1, the instances, must be set.
    pub fn draw<'a>(
        &self,
        context: &Context,
        pass: &mut wgpu::RenderPass<'_>,
        meshes: &MeshBuffers,
        level: usize,
        purpose: Purpose,
        amount_of: impl Fn(usize) -> Amount<'a>,
    ) {
        pass.set_vertex_buffer(0, meshes.vertices[level].slice(..));
        pass.set_vertex_buffer(2, meshes.details[level].slice(..));
        for (index, part) in self.parts[level].iter().enumerate() {
            let amount = amount_of(index);
            let style = part.style.used_for(purpose, self.faded);
            let Some(style) = style.filter(|_| !matches!(amount, Amount::Count(0))) else { continue };
            pass.set_pipeline(&self.pipelines[&(style, purpose)]);
            let indices = if style.takes_welded(purpose) { &meshes.welded } else { &meshes.indices };
            pass.set_index_buffer(indices[level].slice(..), wgpu::IndexFormat::Uint32);
            pass.set_bind_group(2, &part.material, &[]);
            amount.draw_indexed(pass, part.indices.clone());
            context.count_draw();
        }
    }
}
