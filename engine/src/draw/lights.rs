//! The frame's point and spot lights on the device, and the lists of those that reach each cluster of the view.
//!
//! `lights/layout.wgsl` describes the buffer.

use crate::gpu::{Binding, Context, Groups, bind_group, bind_group_layout, compute_pipeline};
use crate::profile::Stage;
use crate::sim::lights::PlacedLight;
use crate::{Error, Result};

const SLICES_DEEP: u32 = 64;
const LIGHT_CLUSTERS: u32 = 32 * 18 * SLICES_DEEP;
/// In words.
const FIRST_LIGHT: u32 = 2 * LIGHT_CLUSTERS + 4;
const LIGHT_BYTES: u64 = size_of::<PlacedLight>() as u64;
/// Of all lists together. That is over a hundred lights in every cluster.
const MOST_ENTRIES: u64 = 1 << 22;

pub(crate) struct LightLists {
    pub buffer: wgpu::Buffer,
    /// The lights that it has room for, and those of this frame.
    capacity: usize,
    pub count: usize,
    /// Compiled for the first light.
    kernels: Option<(wgpu::BindGroupLayout, [wgpu::ComputePipeline; 3])>,
}

impl LightLists {
    pub fn new(context: &Context) -> Self {
        Self { buffer: context.storage("lights", 0), capacity: 0, count: 0, kernels: None }
    }

    /// Makes room for so many lights. Returns whether that took a new buffer.
    pub(super) fn fit(&mut self, context: &Context, count: usize) -> Result<bool> {
        let fits = context.binding_bytes().saturating_sub(offset_of_light(0)) / 2 / LIGHT_BYTES;
        Error::check_fit("lights", "one GPU buffer", count as u64, fits)?;
        self.count = count;
        if count <= self.capacity {
            return Ok(false);
        }
        self.capacity = count.next_power_of_two().min(fits as usize);
        let entries = (self.capacity as u64 * u64::from(LIGHT_CLUSTERS)).min(MOST_ENTRIES);
        let bytes = (offset_of_light(self.capacity) + 4 * entries).min(context.binding_bytes() / 256 * 256);
        self.buffer = context.storage("lights", bytes as usize);
        Ok(true)
    }

    /// Empties the lists, and puts out all lights but the first ones, which are `placed`.
    pub fn begin(&self, context: &Context, encoder: &mut wgpu::CommandEncoder, placed: &[PlacedLight]) {
        if self.count == 0 {
            return;
        }
        context.upload(&self.buffer, offset_of_light(0), placed);
        encoder.clear_buffer(&self.buffer, 0, Some(offset_of_light(0)));
        let others = (self.count - placed.len()) as u64 * LIGHT_BYTES;
        encoder.clear_buffer(&self.buffer, offset_of_light(placed.len()), Some(others));
    }

    pub(super) fn compile(&mut self, context: &Context, view: &wgpu::BindGroupLayout) {
        if self.count > 0 && self.kernels.is_none() {
            let layout = bind_group_layout(context, wgpu::ShaderStages::COMPUTE, &[Binding::Write]);
            let module = context.shader(throng_shaders::LIGHT_CLUSTERS);
            let compile = |entry| compute_pipeline(context, &module, entry, &[view, &layout], &[]);
            let pipelines = ["count", "reserve", "fill"].map(compile);
            self.kernels = Some((layout, pipelines));
        }
    }

    /// Records the pass `lights`, once all are in the buffer. `view` binds the view's uniform alone.
    pub(super) fn list(&self, context: &Context, encoder: &mut wgpu::CommandEncoder, view: &wgpu::BindGroup) {
        let Some((layout, pipelines)) = self.kernels.as_ref().filter(|_| self.count > 0) else { return };
        let group = bind_group(context, layout, [self.buffer.as_entire_binding()]);
        let lights = self.count as u32;
        context.compute_pass(encoder, Stage::Lights, "lights", |pass| {
            pass.set_bind_group(0, view, &[]);
            pass.set_bind_group(1, &group, &[]);
            for (pipeline, groups) in pipelines.iter().zip([lights, LIGHT_CLUSTERS / SLICES_DEEP, lights]) {
                pass.set_pipeline(pipeline);
                Groups::Count(groups).dispatch(context, pass);
            }
        });
    }
}

fn offset_of_light(light: usize) -> u64 {
    4 * u64::from(FIRST_LIGHT) + light as u64 * LIGHT_BYTES
}

/// The depth at which the first slice ends, for so many lights of each range. It follows their geometric mean, so that the
/// slices suit a world in any unit.
pub(crate) fn first_slice(ranges: impl Iterator<Item = (usize, f32)>) -> f32 {
    let (count, sum) = ranges
        .fold((0, 0.0), |(count, sum), (lights, range)| (count + lights, sum + lights as f32 * range.ln()));
    (sum / count.max(1) as f32).exp() / 4.0
}

#[cfg(test)]
mod tests {
    use throng_shaders::LIGHT_CLUSTERS as SHADER;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(SHADER, PlacedLight { position, range, color, cone_offset, cone_axis, padding });
        let constants = ["SLICES_DEEP", "LIGHT_CLUSTERS", "FIRST_LIGHT", "LIGHT_WORDS"]
            .map(|name| wgsl_constant(SHADER, name));
        assert_eq!(constants, [SLICES_DEEP, LIGHT_CLUSTERS, FIRST_LIGHT, LIGHT_BYTES as u32 / 4]);
    }
}
