//! The impostor: the width and colours of the character as seen from its four sides.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::simplify::Simpler;
use super::weld::Welded;
use crate::anim::{Bounds, Impostor};

/// The side of the pictures that are measured, in pixels.
const SIDE: usize = 48;

/// A level with this many triangles is detailed enough for such a picture.
const ENOUGH_TRIANGLES: usize = 1000;

pub(super) fn make(surface: &Welded, simpler: &[Simpler], bounds: Bounds) -> Impostor {
    let indices = simpler
        .iter()
        .map(|mesh| &mesh.indices)
        .rfind(|indices| indices.len() >= 3 * ENOUGH_TRIANGLES)
        .unwrap_or(&surface.indices);
    let size = bounds.size().max(Vec3::splat(f32::MIN_POSITIVE));
    let mut slices = [[Vec4::ZERO; 2]; Impostor::SLICES];
    let mut radii = Vec2::ZERO;
    for (axis, width) in [size.x, size.z].into_iter().enumerate() {
        for depth_sign in [1.0, -1.0] {
            let project = |position: Vec3| {
                let unit = (position - bounds.min) / size;
                (if axis == 0 { unit } else { unit.zyx() }) * Vec3::new(SIDE as f32, SIDE as f32, depth_sign)
            };
            for (pixel, seen) in picture(surface, indices, project).into_iter().enumerate() {
                let Some((_, color)) = seen else { continue };
                let [plain, tinted] = &mut slices[pixel / SIDE * Impostor::SLICES / SIDE];
                *plain += (color * (1.0 - color.w)).with_w(1.0);
                *tinted += (color * color.w).with_w(1.0);
                // Half the width, and the mean of two pictures.
                radii[axis] += width / (4 * SIDE * SIDE) as f32;
            }
        }
    }
    let slices = slices.map(|sums| sums.map(|sum| sum / sum.w.max(1.0)));
    Impostor { foot: bounds.center().with_y(bounds.min.y), height: size.y, radii, slices }
}

/// For each pixel that is covered, the depth and colour of the nearest triangle.
fn picture(surface: &Welded, indices: &[u32], project: impl Fn(Vec3) -> Vec3) -> Vec<Option<(f32, Vec4)>> {
    let mut pixels = vec![None; SIDE * SIDE];
    for triangle in indices.as_chunks::<3>().0 {
        let corners = triangle.map(|index| &surface.vertices[index as usize]);
        let [a, b, c] = corners.map(|vertex| project(vertex.position));
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let span = |low: f32, high: f32| low.round() as usize..(high.round() as usize).min(SIDE);
        for (x, y) in span(low.y, high.y).flat_map(|y| span(low.x, high.x).map(move |x| (x, y))) {
            let middle = Vec2::new(x as f32, y as f32) + 0.5;
            let [to_a, to_b, to_c] = [a, b, c].map(|corner| corner.xy() - middle);
            let areas = Vec3::new(to_b.perp_dot(to_c), to_c.perp_dot(to_a), to_a.perp_dot(to_b));
            let shares = areas / areas.element_sum();
            let depth = shares.dot(Vec3::new(a.z, b.z, c.z));
            let pixel: &mut Option<(f32, Vec4)> = &mut pixels[y * SIDE + x];
            if shares.cmpge(Vec3::ZERO).all() && pixel.is_none_or(|(nearest, _)| depth < nearest) {
                *pixel = Some((
                    depth,
                    corners[0].color * shares.x + corners[1].color * shares.y + corners[2].color * shares.z,
                ));
            }
        }
    }
    pixels
}
