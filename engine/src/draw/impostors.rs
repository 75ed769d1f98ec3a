//! Draws the agents that are too small, or too many, for meshes.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::TargetFormat;
use super::agents::Amount;
use super::shadows::caster_pipeline;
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
    level_color: Vec3,
    last_instance: u32,
    factors: Vec4,
    emission: Vec4,
    slices: [[Vec4; 2]; Impostor::SLICES],
}

pub(crate) struct ImpostorDraws {
    layout: wgpu::BindGroupLayout,
    /// For solid agents alone, and for lists with faded ones.
    pipelines: [wgpu::RenderPipeline; 2],
    /// For the shadows of impostors, and for those of far agents. They are compiled for the first cascades.
    casters: Option<[wgpu::RenderPipeline; 2]>,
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
        Self { layout, pipelines, casters: None }
    }

    pub fn prepare_casters(&mut self, context: &Context, view: &ViewBinding) {
        self.casters.get_or_insert_with(|| {
            let module = context.shader(throng_shaders::IMPOSTORS);
            let groups = [&view.caster_layout, &self.layout];
            ["impostor_caster", "far_caster"]
                .map(|entry| caster_pipeline(context, &groups, bare_vertices(&module, entry), None, None))
        });
    }

    /// Group 1, over the `listed` entries of `instances`: the impostors from their start, and the far agents from their end.
    pub fn bind(
        &self,
        context: &Context,
        impostor: &Impostor,
        variants: &VariantTable,
        poses: &wgpu::Buffer,
        instances: &wgpu::Buffer,
        listed: std::ops::Range<usize>,
    ) -> wgpu::BindGroup {
        let Impostor { radii, slices, finish, .. } = *impostor;
        let shape = ImpostorShape {
            radii,
            first_instance: listed.start as u32,
            last_instance: listed.end as u32 - 1,
            varied: variants.exists.into(),
            level_color: super::level_color(None),
            factors: finish.factors,
            emission: finish.emission.extend(0.0),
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
        draw_rectangles(context, pass, &self.pipelines[usize::from(faded)], list, amount);
    }

    /// `amounts` are of the list's impostors, and of its far agents.
    pub fn cast(
        &self,
        context: &Context,
        pass: &mut wgpu::RenderPass<'_>,
        list: &wgpu::BindGroup,
        amounts: [Amount<'_>; 2],
    ) {
        for (pipeline, amount) in self.casters.iter().flatten().zip(amounts) {
            draw_rectangles(context, pass, pipeline, list, amount);
        }
    }
}

fn draw_rectangles(
    context: &Context,
    pass: &mut wgpu::RenderPass<'_>,
    pipeline: &wgpu::RenderPipeline,
    list: &wgpu::BindGroup,
    amount: Amount<'_>,
) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(1, list, &[]);
    match amount {
        Amount::Count(0) => return,
        Amount::Count(count) => pass.draw(0..count * 3 * ImpostorDraws::TRIANGLES, 0..1),
        Amount::Indirect(buffer, offset) => pass.draw_indirect(buffer, offset),
    }
    context.count_draw();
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
            ImpostorShape {
                radii,
                first_instance,
                varied,
                level_color,
                last_instance,
                factors,
                emission,
                slices
            }
        );
        assert_layout!(throng_shaders::IMPOSTORS, ImpostorPose { middle, height, spine, girth });
    }
}
