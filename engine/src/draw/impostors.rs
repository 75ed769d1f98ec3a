//! Draws the agents that are too small, or too many, for meshes.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};

use super::TargetFormat;
use super::agents::Amount;
use super::target::bare_vertices;
use super::variants::VariantTable;
use super::view::ViewBinding;
use crate::character::Impostor;
use crate::gpu::Binding::{Read, Texture, Uniform};
use crate::gpu::{Context, bind_group, resource_layout};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ImpostorShape {
    radii: Vec2,
    first_instance: u32,
    varied: u32,
    level_color: Vec4,
    slices: [[Vec4; 2]; Impostor::SLICES],
}

pub(crate) struct ImpostorDraws {
    layout: wgpu::BindGroupLayout,
    /// For solid agents alone, and for lists with faded ones.
    pipelines: [wgpu::RenderPipeline; 2],
}

impl ImpostorDraws {
    /// Of one impostor.
    pub const TRIANGLES: u32 = 2;

    pub fn new(context: &Context, format: &TargetFormat, view: &ViewBinding) -> Self {
        let layout = resource_layout(
            context,
            wgpu::ShaderStages::VERTEX_FRAGMENT,
            [Uniform.ty(), Read.ty(), Read.ty(), Texture.ty()],
        );
        let module = context.shader(throng_shaders::IMPOSTORS);
        let pipelines = ["slices", "faded_slices"].map(|fragment| {
            format.opaque_pipeline(
                context,
                &[&view.layout, &layout],
                bare_vertices(&module, "card"),
                fragment,
                None,
            )
        });
        Self { layout, pipelines }
    }

    /// Group 1, over the list that starts at `first_instance` of `instances`.
    pub fn bind(
        &self,
        context: &Context,
        impostor: &Impostor,
        variants: &VariantTable,
        poses: &wgpu::Buffer,
        instances: &wgpu::Buffer,
        first_instance: usize,
    ) -> wgpu::BindGroup {
        let Impostor { radii, slices, .. } = *impostor;
        let shape = ImpostorShape {
            radii,
            first_instance: first_instance as u32,
            varied: variants.exists.into(),
            level_color: super::level_color(None).extend(0.0),
            slices,
        };
        let shape = context.buffer_with("impostor", &[shape], wgpu::BufferUsages::UNIFORM);
        bind_group(
            context,
            &self.layout,
            [&shape, instances, poses]
                .map(wgpu::Buffer::as_entire_binding)
                .into_iter()
                .chain([wgpu::BindingResource::TextureView(&variants.view)]),
        )
    }

    pub fn draw(
        &self,
        context: &Context,
        pass: &mut wgpu::RenderPass<'_>,
        list: &wgpu::BindGroup,
        faded: bool,
        amount: Amount<'_>,
    ) {
        pass.set_pipeline(&self.pipelines[usize::from(faded)]);
        pass.set_bind_group(1, list, &[]);
        match amount {
            Amount::Count(0) => return,
            Amount::Count(count) => pass.draw(0..count * 3 * Self::TRIANGLES, 0..1),
            Amount::Indirect(buffer, offset) => pass.draw_indirect(buffer, offset),
        }
        context.count_draw();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout_check::assert_layout;
    use crate::visibility::impostor_poses::ImpostorPose;

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(
            throng_shaders::IMPOSTORS,
            ImpostorShape { radii, first_instance, varied, level_color, slices }
        );
        assert_layout!(throng_shaders::IMPOSTORS, ImpostorPose { middle, height, spine, girth });
    }
}
