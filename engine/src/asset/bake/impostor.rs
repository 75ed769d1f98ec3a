//! The impostor: the width and colours of the character as seen from its four sides.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::simplify::Simpler;
use super::weld::Welded;
use crate::character::surface::Finish;
use crate::character::{Bounds, Impostor};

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
    let mut finishes = Finish::default();
    let mut covered = f32::MIN_POSITIVE;
    for (axis, width) in [size.x, size.z].into_iter().enumerate() {
        for depth_sign in [1.0, -1.0] {
            let project = |position: Vec3| {
                let unit = (position - bounds.min) / size;
                (if axis == 0 { unit } else { unit.zyx() }) * Vec3::new(SIDE as f32, SIDE as f32, depth_sign)
            };
            for (pixel, seen) in picture(surface, indices, project).into_iter().enumerate() {
                let Some(Seen { color, finish, coverage, .. }) = seen else { continue };
                finishes = finishes + finish * coverage;
                covered += coverage;
                let [plain, tinted] = &mut slices[pixel / SIDE * Impostor::SLICES / SIDE];
                *plain += (color * (1.0 - color.w)).with_w(1.0) * coverage;
                *tinted += (color * color.w).with_w(1.0) * coverage;
                // Half the width, and the mean of two pictures.
                radii[axis] += coverage * width / (4 * SIDE * SIDE) as f32;
            }
        }
    }
    let slices = slices.map(|sums| sums.map(|sum| sum / sum.w.max(f32::MIN_POSITIVE)));
    Impostor { height: size.y, radii, slices, finish: finishes * covered.recip() }
}

/// A pixel that some triangle lies over.
#[derive(Clone, Copy)]
struct Seen {
    /// Of the nearest triangle, as are the colour and the finish.
    depth: f32,
    color: Vec4,
    finish: Finish,
    /// The share of it that all of them cover together, which is less than one for cut-outs.
    coverage: f32,
}

fn picture(surface: &Welded, indices: &[u32], project: impl Fn(Vec3) -> Vec3) -> Vec<Option<Seen>> {
    let mut pixels = vec![None; SIDE * SIDE];
    for triangle in indices.as_chunks::<3>().0 {
        let corners = triangle.map(|index| &surface.vertices[index as usize]);
        let [a, b, c] = corners.map(|vertex| project(vertex.position));
        let low = a.min(b).min(c);
        let high = a.max(b).max(c);
        let span = |low: f32, high: f32| low.round() as usize..(high.round() as usize).min(SIDE);
        for (x, y) in span(low.y, high.y).flat_map(|y| span(low.x, high.x).map(move |x| (x, y))) {
            // A little off the middle, where regular meshes have edges, and two triangles would both count.
            let middle = Vec2::new(x as f32, y as f32) + Vec2::new(0.5013, 0.4971);
            let [to_a, to_b, to_c] = [a, b, c].map(|corner| corner.xy() - middle);
            let areas = Vec3::new(to_b.perp_dot(to_c), to_c.perp_dot(to_a), to_a.perp_dot(to_b));
            let shares = areas / areas.element_sum();
            let depth = shares.dot(Vec3::new(a.z, b.z, c.z));
            if shares.cmpge(Vec3::ZERO).all() {
                let color =
                    corners[0].color * shares.x + corners[1].color * shares.y + corners[2].color * shares.z;
                let finish = corners[0].finish * shares.x
                    + corners[1].finish * shares.y
                    + corners[2].finish * shares.z;
                let pixel = pixels[y * SIDE + x].get_or_insert(Seen { depth, color, finish, coverage: 0.0 });
                if depth < pixel.depth {
                    *pixel = Seen { depth, color, finish, ..*pixel };
                }
                pixel.coverage +=
                    (1.0 - pixel.coverage) * shares.dot(corners.map(|vertex| vertex.opacity).into());
            }
        }
    }
    pixels
}
