//! Draws lists of agents as instanced meshes, for the camera and for the sun.

use std::collections::HashMap;
use std::ops::Range;

use super::target::depth_state;
use super::variants::VariantTable;
use super::view::{SHADOW_FORMAT, ViewBinding};
use super::{TargetFormat, material};
use crate::agents::Instance;
use crate::character::Baked;
use crate::character::mesh::{Cut, Image, Part};
use crate::gpu::Binding::{Read, Texture};
use crate::gpu::crowd::{MeshBuffers, Vertex};
use crate::gpu::{Context, bind_group, bind_group_layout, pipeline_layout};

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

/// What sets one part's pipelines apart from another's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Style {
    fragment: &'static str,
    cull_mode: Option<wgpu::Face>,
    /// Whether the fragment shader finds the normals.
    flat: bool,
    vertex_opacity: bool,
}

/// The only fragment shader that discards, and so the only one that can fade.
const CUT_OUT: &str = "cut_out";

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
    /// For the camera and for the sun.
    pipelines: HashMap<Style, [wgpu::RenderPipeline; 2]>,
    faded: bool,
}

impl PartDraw {
    fn style(&self, faded: bool) -> Style {
        if faded { Style { fragment: CUT_OUT, ..self.style } } else { self.style }
    }
}

impl AgentDraws {
    /// It can draw after [`prepare`](Self::prepare).
    pub fn new(context: &Context, baked: &Baked, meshes: &MeshBuffers, preskinned: bool) -> Self {
        let source_layout =
            bind_group_layout(context, wgpu::ShaderStages::VERTEX, &[Read, Read, Read, Texture]);
        let material_layout = material::layout(context);
        let mut images = HashMap::new();
        let blank = material::texture(context, &Image { width: 1, height: 1, texels: vec![[255; 4]] }, None);
        let of_vertices = Vec::from_iter(baked.levels.iter().map(|level| {
            let sections = Vec::from_iter(level.mesh.sections.iter().copied().map(u32::from));
            [
                context.buffer_with("opacities", &level.mesh.opacities, wgpu::BufferUsages::STORAGE),
                context.buffer_with("sections", &sections, wgpu::BufferUsages::STORAGE),
            ]
        }));
        let mut part_draw = |level: usize, (Part { indices, surface }, &flat): (&Part, &bool)| {
            let fragment = if surface.cut != Cut::Nothing {
                CUT_OUT
            } else {
                surface.image.map_or("plain", |_| "textured")
            };
            let image = surface.image.map(|image| {
                let least = material::least_opacity(surface);
                &*images
                    .entry((image, least))
                    .or_insert_with(|| material::texture(context, &baked.images[image], least))
            });
            PartDraw {
                indices: indices.clone(),
                image: image.cloned(),
                material: material::bind(
                    context,
                    &material_layout,
                    level,
                    surface,
                    image.unwrap_or(&blank),
                    &of_vertices[level],
                ),
                style: Style {
                    fragment,
                    cull_mode: (!surface.double_sided).then_some(wgpu::Face::Back),
                    flat: flat || surface.flat,
                    vertex_opacity: surface.vertex_opacity,
                },
            }
        };
        let parts = baked
            .levels
            .iter()
            .enumerate()
            .map(|(index, level)| {
                level.mesh.parts.iter().zip(&meshes.flat[index]).map(|part| part_draw(index, part)).collect()
            })
            .collect();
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
        for style in self.parts.iter().flatten().map(|part| part.style(faded)) {
            if !self.pipelines.contains_key(&style) {
                let module = module.get_or_insert_with(|| context.shader(throng_shaders::AGENTS));
                self.pipelines.insert(style, self.compile(context, format, view, module, style));
            }
        }
    }

    fn compile(
        &self,
        context: &Context,
        format: &TargetFormat,
        view: &ViewBinding,
        module: &wgpu::ShaderModule,
        Style { fragment, cull_mode, flat, vertex_opacity }: Style,
    ) -> [wgpu::RenderPipeline; 2] {
        let instance_attributes =
            wgpu::vertex_attr_array![7 => Float32x4, 8 => Snorm16x4, 9 => Unorm8x4, 10 => Uint32];
        let buffers = [
            wgpu::VertexBufferLayout {
                array_stride: size_of::<Vertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &Vertex::ATTRIBUTES,
            },
            wgpu::VertexBufferLayout {
                array_stride: size_of::<Instance>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &instance_attributes,
            },
        ]
        .map(Some);
        let constants = [
            &self.constants[..],
            &[("FLAT", f64::from(flat)), ("VERTEX_OPACITY", f64::from(vertex_opacity))],
        ]
        .concat();
        let vertex = |entry| wgpu::VertexState {
            module,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants,
                ..Default::default()
            },
            buffers: &buffers,
        };
        let groups = |first| [first, &self.source_layout, &self.material_layout];
        [
            format.opaque_pipeline(context, &groups(&view.layout), vertex("surface"), fragment, cull_mode),
            caster_pipeline(
                context,
                &groups(&view.caster_layout),
                vertex("caster"),
                fragment == CUT_OUT,
                cull_mode,
            ),
        ]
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
        casting: bool,
        amount_of: impl Fn(usize) -> Amount<'a>,
    ) {
        pass.set_vertex_buffer(0, meshes.vertices[level].slice(..));
        for (index, part) in self.parts[level].iter().enumerate() {
            let amount = amount_of(index);
            if matches!(amount, Amount::Count(0)) {
                continue;
            }
            pass.set_pipeline(&self.pipelines[&part.style(self.faded)][usize::from(casting)]);
            // Welding ignores opacities.
            let welded = (casting || part.style.flat) && !part.style.vertex_opacity;
            let indices = if welded { &meshes.welded } else { &meshes.indices };
            pass.set_index_buffer(indices[level].slice(..), wgpu::IndexFormat::Uint32);
            pass.set_bind_group(2, &part.material, &[]);
            amount.draw_indexed(pass, part.indices.clone());
            context.count_draw();
        }
    }
}

fn caster_pipeline(
    context: &Context,
    groups: &[&wgpu::BindGroupLayout],
    vertex: wgpu::VertexState<'_>,
    cut_out: bool,
    cull_mode: Option<wgpu::Face>,
) -> wgpu::RenderPipeline {
    let bias = wgpu::DepthBiasState { slope_scale: 1.0, ..Default::default() };
    context.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("caster"),
        layout: Some(&pipeline_layout(context, groups)),
        fragment: cut_out.then(|| wgpu::FragmentState {
            module: vertex.module,
            entry_point: Some("cut_out_caster"),
            compilation_options: vertex.compilation_options.clone(),
            targets: &[],
        }),
        vertex,
        primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            bias,
            ..depth_state(SHADOW_FORMAT, wgpu::CompareFunction::Less)
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
