//! Eyes, eyebrows and a mouth: small closed lenses, laid on the subdivided face.

use std::f32::consts::TAU;

use throng::glam::{Vec2, Vec3, Vec3Swizzles, vec2};

use super::cage::{Cage, Material};
use super::skeleton::HEAD;

const RIM_VERTICES: usize = 12;

/// An ellipse as seen from the front, bent into a parabola.
struct Feature {
    centre: Vec2,
    radii: Vec2,
    /// How far the ends rise above the centre.
    curl: f32,
    material: Material,
}

const FEATURES: [Feature; 5] = [
    eye(1.0),
    eye(-1.0),
    eyebrow(1.0),
    eyebrow(-1.0),
    Feature { centre: vec2(0.0, 1.559), radii: vec2(0.025, 0.003), curl: 0.007, material: Material::Lips },
];

const fn eye(side: f32) -> Feature {
    Feature {
        centre: vec2(0.032 * side, 1.632),
        radii: vec2(0.0075, 0.009),
        curl: 0.0,
        material: Material::Eyes,
    }
}

const fn eyebrow(side: f32) -> Feature {
    let centre = vec2(0.034 * side, 1.657);
    Feature { centre, radii: vec2(0.017, 0.0032), curl: -0.0035, material: Material::Hair }
}

/// Adds the features to a `surface` of quads.
pub fn add_features(surface: &mut Cage) {
    let skin: Vec<[Vec3; 3]> = (surface.faces.iter())
        .flat_map(|quad| [[0, 1, 2], [0, 2, 3]].map(|half| half.map(|corner| quad.corners[corner])))
        .map(|corners| corners.map(|corner| surface.vertices[corner].position))
        .filter(|[a, ..]| a.y > 1.52 && a.z > 0.04)
        .collect();

    for Feature { centre, radii, curl, material } in FEATURES {
        let mut place = |point: Vec2, lift: f32| {
            let point = centre + point * radii + Vec2::Y * curl * point.x * point.x;
            surface.vertex(point.extend(depth(&skin, point) + lift), &[(HEAD, 1.0)])
        };
        let [front, back] = [0.003, -0.004].map(|lift| place(Vec2::ZERO, lift));
        let rim: [usize; RIM_VERTICES] = std::array::from_fn(|step| {
            place(Vec2::from_angle(TAU * step as f32 / RIM_VERTICES as f32), 0.0015)
        });
        for (&from, &to) in rim.iter().zip(rim.iter().cycle().skip(1)) {
            surface.face([from, to, front], material);
            surface.face([to, from, back], material);
        }
    }
}

/// The z of the foremost triangle that covers `point`.
fn depth(triangles: &[[Vec3; 3]], point: Vec2) -> f32 {
    let hits = triangles.iter().filter_map(|triangle| {
        let [a, b, c] = triangle.map(|corner| corner.xy() - point);
        let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let depths = Vec3::from(triangle.map(|corner| corner.z));
        (areas.min_element() >= 0.0).then(|| areas.dot(depths) / areas.element_sum())
    });
    hits.fold(0.0, f32::max)
}
