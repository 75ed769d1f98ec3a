//! The table of how much light a rough surface reflects in one bounce, which `reflectance.wgsl` reads (Karis, 2013).

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{Vec2, Vec3};

use crate::gpu::Context;

/// Across it is the square root of the cosine between the normal and the eye, and down it is the roughness.
const SIDE: usize = 32;
/// Two neighbouring Fibonacci numbers spread the samples evenly.
const SAMPLES: usize = 233;
const SAMPLE_STRIDE: usize = 144;

static TABLE: LazyLock<Vec<[u16; 4]>> = LazyLock::new(|| (0..SIDE).flat_map(row).collect());

pub(super) fn texture(context: &Context) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("reflectance"),
        size: wgpu::Extent3d { width: SIDE as u32, height: SIDE as u32, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba16Float,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    context.texture_with(&descriptor, bytemuck::cast_slice(&TABLE)).create_view(&Default::default())
}

fn row(index: usize) -> [[u16; 4]; SIDE] {
    let share = |index: usize| index as f32 / (SIDE - 1) as f32;
    let terms: [Vec2; SIDE] =
        std::array::from_fn(|column| terms(share(column).powi(2).max(1e-3), share(index)));
    // A column's share of a sphere's disc grows with the cube of its place.
    let weights = (0..SIDE).map(|column| share(column).powi(3) * if column == SIDE - 1 { 0.5 } else { 1.0 });
    let weighted = terms.iter().zip(weights.clone()).map(|(terms, weight)| terms * weight);
    let mean = weighted.sum::<Vec2>() / weights.sum::<f32>();
    terms.map(|own| [own.x, own.y, mean.x, mean.y].map(|term| half::f16::from_f32(term).to_bits()))
}

/// What multiplies the reflectance head on, and what is added. It samples the normals that the eye sees, by the spherical
/// caps of Dupuy and Benyoub (2023).
fn terms(facing: f32, roughness: f32) -> Vec2 {
    let width = (roughness * roughness).max(1e-3);
    let stretch = Vec3::new(width, width, 1.0);
    let to_eye = Vec3::new((1.0 - facing * facing).sqrt(), 0.0, facing);
    let stretched = (to_eye * stretch).normalize();
    // One over the share of the facets that a direction sees.
    let hidden = |cosine: f32| (1.0 + (1.0 + width * width * (cosine.powi(-2) - 1.0)).sqrt()) / 2.0;
    let samples = (0..SAMPLES).map(|index| {
        let [first, second] =
            [index, index * SAMPLE_STRIDE % SAMPLES].map(|at| (at as f32 + 0.5) / SAMPLES as f32);
        let height = first * (1.0 + stretched.z) - stretched.z;
        let on_cap =
            (Vec2::from_angle(TAU * second) * (1.0 - height * height).max(0.0).sqrt()).extend(height);
        let half = ((on_cap + stretched) * stretch).normalize();
        let lit = (-to_eye).reflect(half).z;
        if lit <= 0.0 {
            return Vec2::ZERO;
        }
        let fresnel = (1.0 - to_eye.dot(half)).powi(5);
        Vec2::new(1.0 - fresnel, fresnel) * hidden(facing) / (hidden(facing) + hidden(lit) - 1.0)
    });
    samples.sum::<Vec2>() / SAMPLES as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_terms_have_their_closed_forms() {
        assert!(terms(0.5, 0.0).abs_diff_eq(Vec2::new(31.0, 1.0) / 32.0, 2e-3));
        assert!((terms(1.0, 1.0).element_sum() - (1.0 - 2_f32.ln())).abs() < 2e-3);
    }
}
