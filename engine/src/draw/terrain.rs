//! Draws a ground that has heights, as square patches that are coarser the farther off they are.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec4};
use wgpu::{BufferUsages, ShaderStages};

use super::target::bare_vertices;
use super::view::ViewBinding;
use super::{Camera, TargetFormat};
use crate::gpu::Binding::{Read, Texture, Uniform};
use crate::gpu::{Context, bind_group, bind_group_layout};
use crate::navigation::HeightMap;
use crate::visibility::rules::planes;

/// The quads along the side of a patch. A skirt of one more all round hides the cracks between patches.
const PATCH_QUADS: u32 = 32;
const PATCH_VERTICES: u32 = PATCH_QUADS + 3;
/// A patch is split while its quads are wider than this on screen.
const QUAD_PIXELS: f32 = 12.0;
/// How far the skirts at the map's edge reach out.
const GROUND_RADIUS: f32 = 20_000.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Patch {
    first: UVec2,
    /// The points of the map from one vertex to the next.
    step: u32,
    padding: u32,
}

pub(crate) struct Terrain {
    heights: HeightMap,
    /// For its depth alone, and for its picture.
    pipelines: [wgpu::RenderPipeline; 2],
    group: wgpu::BindGroup,
    indices: wgpu::Buffer,
    patches: wgpu::Buffer,
    patch_count: u32,
}

impl Terrain {
    pub fn new(context: &Context, format: &TargetFormat, view: &ViewBinding, heights: &HeightMap) -> Self {
        let most_patches = (heights.size / PATCH_QUADS + 1).element_product() as usize;
        let patches = context.storage("terrain patches", most_patches * size_of::<Patch>());
        let layout = bind_group_layout(context, ShaderStages::VERTEX, &[Read, Uniform, Texture]);
        let module = context.shader(throng_shaders::TERRAIN);
        let row = PATCH_VERTICES;
        let firsts = (0..row * (row - 1)).filter(|first| first % row < row - 1);
        let indices = Vec::from_iter(
            firsts.flat_map(|first| [0, row + 1, 1, 0, row, row + 1].map(|offset| first + offset)),
        );
        Self {
            heights: heights.clone(),
            pipelines: ["unshaded", "terrain"].map(|fragment| {
                format.opaque_pipeline(
                    context,
                    &[&view.layout, &layout],
                    bare_vertices(&module, "corner"),
                    fragment,
                    None,
                )
            }),
            group: bind_group(context, &layout, context.heights(Some(heights)).after(&[&patches])),
            indices: context.buffer_with("terrain indices", &indices, BufferUsages::INDEX),
            patches,
            patch_count: 0,
        }
    }

    pub fn is_of(&self, heights: &HeightMap) -> bool {
        HeightMap::are_same(Some(&self.heights), Some(heights))
    }

    /// Lists the patches that the camera sees.
    pub fn choose_patches(&mut self, context: &Context, camera: &Camera) {
        let frustum = planes(camera.projection * camera.view);
        let eye = camera.eye();
        let last = self.heights.size - 1;
        let whole = last.max_element().div_ceil(PATCH_QUADS).next_power_of_two();
        let mut open = vec![Patch { first: UVec2::ZERO, step: whole, padding: 0 }];
        let mut chosen = Vec::new();
        while let Some(patch) = open.pop() {
            let [low, high] = self.bounds(patch, GROUND_RADIUS);
            let touches = |plane: &Vec4| {
                plane.dot(Vec3::select(plane.truncate().cmpgt(Vec3::ZERO), high, low).extend(1.0)) >= 0.0
            };
            if patch.first.cmpge(last).any() || !frustum.iter().all(touches) {
                continue;
            }
            let [low, high] = self.bounds(patch, 0.0);
            let shrink = if camera.is_perspective() { eye.distance(eye.clamp(low, high)) } else { 1.0 };
            let quad = patch.step as f32 * self.heights.spacing.max_element();
            if patch.step == 1 || quad * camera.pixels_per_unit() <= QUAD_PIXELS * shrink {
                chosen.push(patch);
                continue;
            }
            let step = patch.step / 2;
            let quarters = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];
            open.extend(quarters.map(|quarter| Patch {
                first: patch.first + quarter * (step * PATCH_QUADS),
                step,
                padding: 0,
            }));
        }
        context.upload(&self.patches, 0, &chosen);
        self.patch_count = chosen.len() as u32;
    }

    /// A box around a patch, which at the map's edge reaches `beyond` that.
    fn bounds(&self, patch: Patch, beyond: f32) -> [Vec3; 2] {
        let last = self.heights.size - 1;
        let end = (patch.first + patch.step * PATCH_QUADS).min(last);
        let point = |index: UVec2| self.heights.area().min() + index.as_vec2() * self.heights.spacing;
        let low = point(patch.first) - Vec2::from(patch.first.cmpeq(UVec2::ZERO)) * beyond;
        let high = point(end) + Vec2::from(end.cmpeq(last)) * beyond;
        let [lowest, highest] = self.heights.range();
        [Vec3::new(low.x, lowest, low.y), Vec3::new(high.x, highest, high.y)]
    }

    /// Group 0 must be set.
    pub fn draw(&self, context: &Context, pass: &mut wgpu::RenderPass<'_>, shaded: bool) {
        pass.set_pipeline(&self.pipelines[usize::from(shaded)]);
        pass.set_bind_group(1, &self.group, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..6 * (PATCH_VERTICES - 1).pow(2), 0, 0..self.patch_count);
        context.count_draw();
    }
}

#[cfg(test)]
mod tests {
    use throng_shaders::TERRAIN;

    use super::*;
    use crate::gpu::layout_check::{assert_floats, assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(TERRAIN, Patch { first, step, padding });
        assert_eq!(wgsl_constant(TERRAIN, "PATCH_QUADS"), PATCH_QUADS);
        assert_floats!(TERRAIN, GROUND_RADIUS);
    }
}
