//! The sun's shadow map: a layer for each cascade.

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec3};

use super::target::depth_state;
use super::{Camera, Lighting, textures};
use crate::gpu::{Context, pipeline_layout};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub(crate) const MOST_CASCADES: u32 = 4;
/// Each cascade reaches this many times as far as the one before.
const GROWTH: f32 = 3.0;

/// How a frame's shadows are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ShadowLayout {
    /// The side of a layer, in texels.
    pub size: u32,
    /// Zero without shadows.
    pub cascades: u32,
}

impl ShadowLayout {
    pub const NONE: Self = Self { size: 1, cascades: 0 };

    /// The first cascade in which far agents and impostors cast shadows. A single one ends before they start.
    pub fn first_far_cascade(self) -> u32 {
        self.cascades.saturating_sub(2).max(1).min(self.cascades)
    }
}

/// Documented field by field in `view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cascade {
    from_world: Mat4,
    reach: f32,
    texel: f32,
    radius: f32,
    padding: f32,
}

pub(super) struct ShadowMap {
    pub layout: ShadowLayout,
    pub whole: wgpu::TextureView,
    pub layers: Vec<wgpu::TextureView>,
}

impl ShadowMap {
    pub fn new(context: &Context, layout: ShadowLayout) -> Self {
        let ShadowLayout { size, cascades } = layout;
        let texture =
            textures::target(&context.device, "shadow map", FORMAT, [size, size, cascades.max(1)], 1);
        let view = |dimension, base_array_layer, array_layer_count| {
            let dimension = Some(dimension);
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension,
                base_array_layer,
                array_layer_count,
                ..Default::default()
            })
        };
        let layers =
            (0..cascades).map(|layer| view(wgpu::TextureViewDimension::D2, layer, Some(1))).collect();
        Self { layout, whole: view(wgpu::TextureViewDimension::D2Array, 0, None), layers }
    }
}

/// The sun's views of what the camera sees within each cascade's reach. Those past the layout's last are zero.
pub(super) fn cascades(
    camera: &Camera,
    lighting: &Lighting,
    layout: ShadowLayout,
) -> [Cascade; MOST_CASCADES as usize] {
    let to_sun = lighting.to_sun.normalize();
    let turn = view::look_to_mat4(Vec3::ZERO, -to_sun, to_sun.any_orthonormal_vector());
    let (_, largest) = camera.sphere_within(lighting.shadow_distance);
    std::array::from_fn(|index| {
        let Some(farther) = layout.cascades.checked_sub(index as u32 + 1) else { return Cascade::zeroed() };
        let reach = lighting.shadow_distance / GROWTH.powi(farther as i32);
        let (center, radius) = camera.sphere_within(reach);
        let texel = 2.0 * radius / layout.size as f32;
        // Moving by whole texels keeps the shadows' edges from crawling as the camera moves.
        let at = (turn.transform_point3(center) / texel).round() * texel;
        // Casters stand between the sun and the sphere too.
        let [near, far] = [-at.z - 4.0 * largest, -at.z + radius];
        let projection =
            directx::orthographic(at.x - radius, at.x + radius, at.y - radius, at.y + radius, near, far);
        Cascade { from_world: projection * turn, reach, texel, radius, padding: 0.0 }
    })
}

/// A pipeline that draws into a layer. It needs a `fragment` shader only to discard.
pub(super) fn caster_pipeline(
    context: &Context,
    groups: &[&wgpu::BindGroupLayout],
    vertex: wgpu::VertexState<'_>,
    fragment: Option<&str>,
    cull_mode: Option<wgpu::Face>,
) -> wgpu::RenderPipeline {
    let bias = wgpu::DepthBiasState { slope_scale: 1.0, ..Default::default() };
    context.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: vertex.entry_point,
        layout: Some(&pipeline_layout(context, groups)),
        fragment: fragment.map(|fragment| wgpu::FragmentState {
            module: vertex.module,
            entry_point: Some(fragment),
            compilation_options: vertex.compilation_options.clone(),
            targets: &[],
        }),
        vertex,
        primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            bias,
            ..depth_state(FORMAT, wgpu::CompareFunction::Less)
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(throng_shaders::BACKDROP, Cascade { from_world, reach, texel, radius, padding });
        assert_eq!(wgsl_constant(throng_shaders::BACKDROP, "MOST_CASCADES"), MOST_CASCADES);
    }

    #[test]
    fn a_point_keeps_its_place_in_its_texel_as_the_camera_moves_and_turns() {
        let layout = ShadowLayout { size: 512, cascades: MOST_CASCADES };
        let places = |eye: Vec3, gaze: Vec3| {
            let camera = Camera::looking_at(eye, eye + gaze.normalize(), [640, 360]);
            cascades(&camera, &Lighting::default(), layout)
                .map(|cascade| cascade.from_world.transform_point3(Vec3::ONE).truncate() * 256.0)
        };
        let moved = places(Vec3::new(0.37, 2.1, 4.3), Vec3::new(0.3, -0.2, -1.0));
        for (before, after) in places(Vec3::new(0.0, 2.0, 5.0), Vec3::NEG_Z).into_iter().zip(moved) {
            let shift = after - before;
            assert!(shift.length() > 1.0 && shift.abs_diff_eq(shift.round(), 0.01), "{shift}");
        }
    }
}
