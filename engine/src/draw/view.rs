//! Bind group 0 of every draw: the camera, the light and the sun's shadow map.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::{Camera, Lighting, TargetFormat};
use crate::gpu::{Binding, Context, bind_group, bind_group_layout, resource_layout};
use crate::profile::Stage;

pub(super) const SHADOW_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Documented field by field in `view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct View {
    clip_from_world: Mat4,
    direction_from_clip: Mat4,
    shadow_from_world: Mat4,
    eye: Vec3,
    haze: f32,
    right: Vec3,
    pixels_per_unit: f32,
    up: Vec3,
    encode_srgb: u32,
    to_sun: Vec3,
    shadow_distance: f32,
    sun_color: Vec3,
    shadow_texel: f32,
    sky_color: Vec3,
    ground_height: f32,
    horizon_color: Vec3,
    far_depth: f32,
    ground_color: Vec4,
    viewport: Vec2,
    show_levels: u32,
    padding: u32,
}

pub(crate) struct ViewBinding {
    pub layout: wgpu::BindGroupLayout,
    pub group: wgpu::BindGroup,
    /// Without the shadow map, for the pass that draws it.
    pub caster_layout: wgpu::BindGroupLayout,
    pub caster_group: wgpu::BindGroup,
    uniform: wgpu::Buffer,
    shadow_map: wgpu::TextureView,
}

impl ViewBinding {
    pub fn new(context: &Context) -> Self {
        let stages = wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE;
        let depth = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let layout = resource_layout(
            context,
            stages,
            [Binding::Uniform.ty(), depth, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison)],
        );
        let caster_layout = bind_group_layout(context, stages, &[Binding::Uniform]);
        let uniform = context.buffer("view", size_of::<View>() as u64, wgpu::BufferUsages::UNIFORM);
        let caster_group = bind_group(context, &caster_layout, [uniform.as_entire_binding()]);
        let (shadow_map, group) = bind_with_shadow_map(context, &layout, &uniform, 1);
        Self { layout, group, caster_layout, caster_group, uniform, shadow_map }
    }

    /// `shadow_size` is the side of the shadow map; `None` draws no shadows.
    pub fn update(
        &mut self,
        context: &Context,
        format: &TargetFormat,
        camera: &Camera,
        lighting: &Lighting,
        shadow_size: Option<u32>,
        show_levels: bool,
    ) {
        let size = shadow_size.unwrap_or(1);
        if self.shadow_map.texture().width() != size {
            (self.shadow_map, self.group) = bind_with_shadow_map(context, &self.layout, &self.uniform, size);
        }
        let world_from_view = camera.view.inverse();
        let (shadow_from_world, shadow_texel) = shadow_projection(camera, lighting, size);
        let view = View {
            clip_from_world: camera.projection * camera.view,
            direction_from_clip: Mat4 { w_axis: Vec4::W, ..world_from_view } * camera.projection.inverse(),
            shadow_from_world,
            eye: world_from_view.w_axis.xyz(),
            haze: lighting.haze,
            right: world_from_view.x_axis.xyz(),
            pixels_per_unit: camera.pixels_per_unit(),
            up: world_from_view.y_axis.xyz(),
            encode_srgb: (!format.takes_linear_color()).into(),
            to_sun: lighting.to_sun.normalize(),
            shadow_distance: shadow_size.map_or(0.0, |_| lighting.shadow_distance),
            sun_color: lighting.sun_color,
            shadow_texel: shadow_size.map_or(0.0, |_| shadow_texel),
            sky_color: lighting.sky_color,
            ground_height: lighting.ground_height,
            horizon_color: lighting.horizon_color,
            far_depth: format.far_depth(),
            ground_color: lighting.ground_color.extend(0.0),
            viewport: Vec2::from(camera.viewport.map(|side| side as f32)),
            show_levels: show_levels.into(),
            padding: 0,
        };
        context.upload(&self.uniform, 0, &[view]);
    }

    /// Records the pass `shadows`, with group 0 set. Unless it `clears` the map, it adds to it.
    pub fn shadow_pass(
        &self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        clears: bool,
        record: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        let load = if clears { wgpu::LoadOp::Clear(1.0) } else { wgpu::LoadOp::Load };
        let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
        let depth =
            wgpu::RenderPassDepthStencilAttachment { view: &self.shadow_map, depth_ops, stencil_ops: None };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: Some(depth),
            ..Default::default()
        };
        context.render_pass(encoder, Stage::Shadows, descriptor, |pass| {
            pass.set_bind_group(0, &self.caster_group, &[]);
            record(pass);
        });
    }
}

fn bind_with_shadow_map(
    context: &Context,
    layout: &wgpu::BindGroupLayout,
    uniform: &wgpu::Buffer,
    size: u32,
) -> (wgpu::TextureView, wgpu::BindGroup) {
    let texture = context.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("shadow map"),
        size: wgpu::Extent3d { width: size, height: size, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: SHADOW_FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    let map = texture.create_view(&Default::default());
    let sampler = context.device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        compare: Some(wgpu::CompareFunction::LessEqual),
        ..Default::default()
    });
    let group = bind_group(
        context,
        layout,
        [
            uniform.as_entire_binding(),
            wgpu::BindingResource::TextureView(&map),
            wgpu::BindingResource::Sampler(&sampler),
        ],
    );
    (map, group)
}

/// The sun's view of what the camera sees within the shadow distance, and the size of a texel.
fn shadow_projection(camera: &Camera, lighting: &Lighting, size: u32) -> (Mat4, f32) {
    let to_sun = lighting.to_sun.normalize();
    let (center, radius) = camera.sphere_within(lighting.shadow_distance);
    let texel = 2.0 * radius / size as f32;
    let turn = glam::camera::rh::view::look_to_mat4(Vec3::ZERO, -to_sun, to_sun.any_orthonormal_vector());
    // Moving by whole texels keeps the shadows' edges from crawling as the camera moves.
    let at = (turn.transform_point3(center) / texel).round() * texel;
    // Casters stand between the sun and the sphere too.
    let near = -at.z - 4.0 * radius;
    let far = -at.z + radius;
    (
        glam::camera::rh::proj::directx::orthographic(
            at.x - radius,
            at.x + radius,
            at.y - radius,
            at.y + radius,
            near,
            far,
        ) * turn,
        texel,
    )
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
                shadow_from_world,
                eye,
                haze,
                right,
                pixels_per_unit,
                up,
                encode_srgb,
                to_sun,
                shadow_distance,
                sun_color,
                shadow_texel,
                sky_color,
                ground_height,
                horizon_color,
                far_depth,
                ground_color,
                viewport,
                show_levels
            }
        );
    }
}
