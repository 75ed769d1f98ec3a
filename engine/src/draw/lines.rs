//! Debug lines: skeletons, bounds, paths.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, BVec3, Vec3, Vec4};

use super::TargetFormat;
use super::target::bare_vertices;
use super::view::ViewBinding;
use crate::gpu::Context;
use crate::{Bounds, Error, Result};

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pen {
    /// A linear colour, which no light changes, and an opacity.
    pub color: Vec4,
    /// In pixels, at any distance.
    pub width: f32,
    /// Whether it shows through what is in front of it.
    pub on_top: bool,
}

impl Pen {
    /// A pen whose lines are hidden by what is in front of them.
    pub const fn new(color: Vec4, width: f32) -> Self {
        Self { color, width, on_top: false }
    }

    /// The same pen, showing through everything.
    #[must_use]
    pub const fn on_top(self) -> Self {
        Self { on_top: true, ..self }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Line {
    start: Vec3,
    width: f32,
    end: Vec3,
    on_top: u32,
    color: Vec4,
}

/// Lines in the world, for [`Renderer::lines`](crate::embed::Renderer::lines). Later ones cover earlier ones.
///
/// ```
/// use throng::embed::{Lines, Pen};
/// use throng::glam::{Vec3, Vec4};
///
/// let mut lines = Lines::default();
/// let pen = Pen::new(Vec4::ONE, 2.0);
/// lines.strip(pen, [Vec3::ZERO, Vec3::X, Vec3::ONE]);
/// lines.dot(pen.on_top(), Vec3::Y);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Lines(Vec<Line>);

impl Lines {
    /// Removes all.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// A straight line with round ends. One that is not finite, or has no width, is left out.
    pub fn line(&mut self, pen: Pen, start: Vec3, end: Vec3) {
        let Pen { color, width, on_top } = pen;
        if start.is_finite() && end.is_finite() && color.is_finite() && width.is_finite() && width > 0.0 {
            self.0.push(Line { start, width, end, on_top: on_top.into(), color });
        }
    }

    /// A disc as wide as the pen.
    pub fn dot(&mut self, pen: Pen, place: Vec3) {
        self.line(pen, place, place);
    }

    /// A line from each point to the next.
    pub fn strip(&mut self, pen: Pen, points: impl IntoIterator<Item = Vec3>) {
        points.into_iter().reduce(|start, end| {
            self.line(pen, start, end);
            end
        });
    }

    /// Multiplies the width of every line so far, as for a display's scale.
    pub fn scale_widths(&mut self, factor: f32) {
        self.0.iter_mut().for_each(|line| line.width *= factor);
        self.0.retain(|line| line.width.is_finite() && line.width > 0.0);
    }

    /// The edges of a box, after `transform`.
    pub fn bounds(&mut self, pen: Pen, bounds: Bounds, transform: Affine3A) {
        let corner = |bits: u32| {
            let far = BVec3::from([1, 2, 4].map(|axis| bits & axis != 0));
            transform.transform_point3(Vec3::select(far, bounds.max, bounds.min))
        };
        for (bits, axis) in (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, axis))) {
            if bits & axis == 0 {
                self.line(pen, corner(bits), corner(bits | axis));
            }
        }
    }
}

/// Holds nothing on the device until there is a line.
#[derive(Default)]
pub(crate) struct LineDraws {
    pipeline: Option<wgpu::RenderPipeline>,
    buffer: Option<wgpu::Buffer>,
    count: u32,
}

impl LineDraws {
    pub fn prepare(
        &mut self,
        context: &Context,
        format: &TargetFormat,
        view: &ViewBinding,
        lines: &Lines,
    ) -> Result<()> {
        let bytes = size_of_val(&*lines.0);
        self.count = 0;
        Error::check_fit(
            "lines",
            "one buffer",
            lines.0.len() as u64,
            context.binding_bytes() / size_of::<Line>() as u64,
        )?;
        if bytes > 0 {
            self.pipeline.get_or_insert_with(|| pipeline(context, format, view));
            let buffer =
                self.buffer.get_or_insert_with(|| context.buffer("lines", 0, wgpu::BufferUsages::VERTEX));
            context.grow(buffer, "lines", bytes);
            context.upload(buffer, 0, &lines.0);
            self.count = lines.0.len() as u32;
        }
        Ok(())
    }

    /// They blend and leave no depth, so draw them after all that is opaque.
    pub fn draw(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>) {
        if let (Some(pipeline), Some(buffer), 1..) = (&self.pipeline, &self.buffer, self.count) {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..6, 0..self.count);
            context.count_draw();
        }
    }
}

fn pipeline(context: &Context, format: &TargetFormat, view: &ViewBinding) -> wgpu::RenderPipeline {
    let module = context.shader(throng_shaders::LINES);
    let lines = wgpu::VertexBufferLayout {
        array_stride: size_of::<Line>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32, 2 => Float32x3, 3 => Uint32, 4 => Float32x4],
    };
    let vertex = wgpu::VertexState { buffers: &[Some(lines)], ..bare_vertices(&module, "corner") };
    format.blended_pipeline(context, &[&view.layout], vertex, "stroke")
}
