//! Bind group 0 of every draw: the camera, and all the light that falls on a scene.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};
use wgpu::BindingResource::{Sampler, TextureView};

use super::lights::LightLists;
use super::shadows::{self, Cascade, MOST_CASCADES, ShadowLayout, ShadowMap};
use super::{Camera, Lighting, TargetFormat, reflectance, textures};
use crate::Result;
use crate::gpu::{Binding, Context, bind_group, bind_group_layout, resource_layout};
use crate::profile::Stage;

/// The pixels along the side of a texel of the smoke map.
const SMOKE_TEXEL: u32 = 4;

/// Documented field by field in `view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct View {
    clip_from_world: Mat4,
    direction_from_clip: Mat4,
    cascades: [Cascade; MOST_CASCADES as usize],
    eye: Vec3,
    haze: f32,
    right: Vec3,
    pixels_per_unit: f32,
    up: Vec3,
    encode_srgb: u32,
    to_sun: Vec3,
    shadow_distance: f32,
    sun_color: Vec3,
    cascade_count: u32,
    sky_color: Vec3,
    ground_height: f32,
    horizon_color: Vec3,
    far_depth: f32,
    ground_color: Vec3,
    pbr: u32,
    viewport: Vec2,
    show_levels: u32,
    light_count: u32,
    first_slice: f32,
    smoke: u32,
    padding: [u32; 2],
}

/// What a frame's view is made from.
pub(crate) struct ViewInputs<'a> {
    pub camera: &'a Camera,
    pub lighting: &'a Lighting,
    pub shadows: ShadowLayout,
    pub pbr: bool,
    pub show_levels: bool,
    pub light_count: usize,
    pub first_slice: f32,
    /// Whether there is a smoke map.
    pub smoke: bool,
}

pub(crate) struct ViewBinding {
    pub layout: wgpu::BindGroupLayout,
    pub group: wgpu::BindGroup,
    /// The uniform alone, for the passes that write the rest.
    pub bare_layout: wgpu::BindGroupLayout,
    pub bare_group: wgpu::BindGroup,
    /// The uniform and the number of a cascade.
    pub caster_layout: wgpu::BindGroupLayout,
    caster_groups: Vec<wgpu::BindGroup>,
    pub resources: Resources,
}

/// What the group binds.
pub(crate) struct Resources {
    uniform: wgpu::Buffer,
    shadow_map: ShadowMap,
    pub lights: LightLists,
    reflectance: wgpu::TextureView,
    /// `particles/smoke.wgsl` describes it.
    pub smoke_map: wgpu::TextureView,
}

impl ViewBinding {
    pub fn new(context: &Context) -> Self {
        use Binding::{Image, Read, Uniform};
        let stages = wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE;
        let depth = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let first = [Uniform.ty(), depth, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison)];
        let rest = [Read, Image, Binding::Sampler, Image].map(Binding::ty);
        let layout = resource_layout(context, stages, first.into_iter().chain(rest));
        let bare_layout = bind_group_layout(context, stages, &[Uniform]);
        let caster_layout = bind_group_layout(context, stages, &[Uniform; 2]);
        let resources = Resources {
            uniform: context.buffer("view", size_of::<View>() as u64, wgpu::BufferUsages::UNIFORM),
            shadow_map: ShadowMap::new(context, ShadowLayout::NONE),
            lights: LightLists::new(context),
            reflectance: reflectance::texture(context),
            smoke_map: textures::light_target(&context.device, "smoke map", [1; 2]),
        };
        let caster_groups = (0..MOST_CASCADES).map(|cascade| {
            let cascade = context.buffer_with("cascade", &[cascade], wgpu::BufferUsages::UNIFORM);
            bind_group(
                context,
                &caster_layout,
                [resources.uniform.as_entire_binding(), cascade.as_entire_binding()],
            )
        });
        Self {
            group: resources.bind(context, &layout),
            bare_group: bind_group(context, &bare_layout, [resources.uniform.as_entire_binding()]),
            caster_groups: caster_groups.collect(),
            layout,
            bare_layout,
            caster_layout,
            resources,
        }
    }

    /// Drops all that a frame has allocated, which a failure may have left invalid.
    pub fn forget(&mut self, context: &Context) {
        self.resources.shadow_map = ShadowMap::new(context, ShadowLayout::NONE);
        self.resources.lights = LightLists::new(context);
        self.resources.smoke_map = textures::light_target(&context.device, "smoke map", [1; 2]);
        self.group = self.resources.bind(context, &self.layout);
    }

    pub fn update(
        &mut self,
        context: &Context,
        format: &TargetFormat,
        inputs: &ViewInputs<'_>,
    ) -> Result<()> {
        if self.resources.fit(context, inputs)? {
            self.group = self.resources.bind(context, &self.layout);
        }
        self.resources.lights.compile(context, &self.bare_layout);
        let ViewInputs { camera, lighting, shadows, .. } = *inputs;
        let world_from_view = camera.view.inverse();
        let view = View {
            clip_from_world: camera.projection * camera.view,
            direction_from_clip: Mat4 { w_axis: Vec4::W, ..world_from_view } * camera.projection.inverse(),
            cascades: shadows::cascades(camera, lighting, shadows),
            eye: world_from_view.w_axis.xyz(),
            haze: lighting.haze,
            right: world_from_view.x_axis.xyz(),
            pixels_per_unit: camera.pixels_per_unit(),
            up: world_from_view.y_axis.xyz(),
            encode_srgb: (!format.takes_linear_color()).into(),
            to_sun: lighting.to_sun.normalize(),
            shadow_distance: if shadows.cascades > 0 { lighting.shadow_distance } else { 0.0 },
            sun_color: lighting.sun_color,
            cascade_count: shadows.cascades,
            sky_color: lighting.sky_color,
            ground_height: lighting.ground_height,
            horizon_color: lighting.horizon_color,
            far_depth: format.far_depth(),
            ground_color: lighting.ground_color,
            pbr: inputs.pbr.into(),
            viewport: Vec2::from(camera.viewport.map(|side| side as f32)),
            show_levels: inputs.show_levels.into(),
            light_count: inputs.light_count as u32,
            first_slice: inputs.first_slice,
            smoke: inputs.smoke.into(),
            padding: [0; 2],
        };
        context.upload(&self.resources.uniform, 0, &[view]);
        Ok(())
    }

    /// It follows all that writes lights, and comes before all that is lit.
    pub fn list_lights(&self, context: &Context, encoder: &mut wgpu::CommandEncoder) {
        self.resources.lights.list(context, encoder, &self.bare_group);
    }

    /// Records a pass for each of some `cascades`, with group 0 set. Unless it `clears` a layer, it adds to it.
    pub fn shadow_passes(
        &self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        cascades: Range<u32>,
        clears: bool,
        record: impl Fn(&mut wgpu::RenderPass<'_>, u32),
    ) {
        let load = if clears { wgpu::LoadOp::Clear(1.0) } else { wgpu::LoadOp::Load };
        let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
        for cascade in cascades {
            let view = &self.resources.shadow_map.layers[cascade as usize];
            let descriptor = wgpu::RenderPassDescriptor {
                label: Some(if cascade == 0 { "shadows" } else { "cascades" }),
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops,
                    stencil_ops: None,
                }),
                ..Default::default()
            };
            context.render_pass(encoder, Stage::Shadows, descriptor, |pass| {
                pass.set_bind_group(0, &self.caster_groups[cascade as usize], &[]);
                record(pass, cascade);
            });
        }
    }
}

impl Resources {
    /// Returns whether any is new.
    fn fit(&mut self, context: &Context, inputs: &ViewInputs<'_>) -> Result<bool> {
        let mut any_new = self.lights.fit(context, inputs.light_count)?;
        if self.shadow_map.layout != inputs.shadows {
            self.shadow_map = ShadowMap::new(context, inputs.shadows);
            any_new = true;
        }
        let smoke_size = inputs.camera.viewport.map(|side| side.div_ceil(SMOKE_TEXEL));
        if inputs.smoke && textures::size_of_view(&self.smoke_map) != smoke_size {
            self.smoke_map = textures::light_target(&context.device, "smoke map", smoke_size);
            any_new = true;
        }
        Ok(any_new)
    }

    fn bind(&self, context: &Context, layout: &wgpu::BindGroupLayout) -> wgpu::BindGroup {
        let [comparing, filtering] = [Some(wgpu::CompareFunction::LessEqual), None]
            .map(|compare| textures::linear_sampler(&context.device, compare));
        let resources = [
            self.uniform.as_entire_binding(),
            TextureView(&self.shadow_map.whole),
            Sampler(&comparing),
            self.lights.buffer.as_entire_binding(),
            TextureView(&self.reflectance),
            Sampler(&filtering),
            TextureView(&self.smoke_map),
        ];
        bind_group(context, layout, resources)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout_check::assert_layout;

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(
            throng_shaders::BACKDROP,
            View {
                clip_from_world,
                direction_from_clip,
                cascades,
                eye,
                haze,
                right,
                pixels_per_unit,
                up,
                encode_srgb,
                to_sun,
                shadow_distance,
                sun_color,
                cascade_count,
                sky_color,
                ground_height,
                horizon_color,
                far_depth,
                ground_color,
                pbr,
                viewport,
                show_levels,
                light_count,
                first_slice,
                smoke,
                padding
            }
        );
    }
}
