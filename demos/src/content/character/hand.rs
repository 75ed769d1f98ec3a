//! The cage of the left hand, described in the space of [`arm_space`].

use throng::glam::{Quat, Vec3, vec3};

use super::cage::Material::Skin;
use super::cage::{Binding, Cage, ellipse};
use super::skeleton::{FINGERS, FOREARM, HAND, PHALANGES, arm_space, finger_joint};

/// The palm's rings: y, half the thickness, half the width, and the joints.
const PALM: [(f32, f32, f32, Binding); 3] = [
    (-0.548, 0.019, 0.033, &[(HAND, 0.9), (FOREARM, 0.1)]),
    (-0.588, 0.018, 0.043, &[(HAND, 1.0)]),
    (-0.624, 0.014, 0.043, &[(HAND, 1.0)]),
];

/// Half a ring of the palm, from the thumb's side: fractions of its thickness and of its width.
const PALM_OUTLINE: [(f32, f32); 5] = [(0.75, 1.0), (1.0, 0.5), (1.05, 0.0), (0.95, -0.5), (0.7, -1.0)];

/// Grows the hand from the ring at the wrist.
pub fn add(cage: &mut Cage, mut end: Vec<usize>) {
    let [heel, middle, knuckles] = PALM.map(|(y, thickness, width, binding)| {
        let back = PALM_OUTLINE.map(|(x, z)| vec3(x * thickness, y, z * width));
        let palm = back.into_iter().rev().map(|point| point.with_x(-point.x));
        cage.row(back.into_iter().chain(palm).map(|point| arm_space().transform_point3(point)), binding)
    });
    cage.extend(&mut end, heel.clone(), Skin);
    // These rows are left open, and the thumb grows from the gap.
    cage.strip(&middle, &heel, Skin);
    end.clone_from(&middle);
    cage.extend(&mut end, knuckles.clone(), Skin);

    for vertex in [heel[9], middle[9]] {
        cage.bind(vertex, &[(HAND, 0.6), (finger_joint(0, 0), 0.4)]);
    }
    digit(cage, 0, vec![heel[0], middle[0], middle[9], heel[9]], [0.0135, 0.0115, 0.0098]);
    for finger in 1..FINGERS.len() {
        let base = [finger - 1, finger, 9 - finger, 10 - finger].map(|corner| knuckles[corner]);
        for vertex in base {
            let weights = &mut cage.vertices[vertex].weights;
            weights[HAND] -= 0.25;
            weights[finger_joint(finger, 0)] += 0.25;
        }
        digit(cage, finger, base.to_vec(), [0.0098, 0.009, 0.008]);
    }
}

/// Grows a finger from four vertices. The `radii` are at its two outer joints and at its tip.
fn digit(cage: &mut Cage, finger: usize, mut end: Vec<usize>, radii: [f32; 3]) {
    let knuckle = FINGERS[finger].knuckle;
    let reach = FINGERS[finger].reach;
    let aim = Quat::from_rotation_arc(Vec3::NEG_Y, reach.normalize());
    let [first, second, third] = [0, 1, 2].map(|phalanx| finger_joint(finger, phalanx));
    let rings: [(f32, f32, Binding); 4] = [
        (0.24, radii[0], &[(first, 1.0)]),
        (PHALANGES[1], radii[0], &[(first, 0.5), (second, 0.5)]),
        (PHALANGES[2], radii[1], &[(second, 0.5), (third, 0.5)]),
        (1.0, radii[2], &[(third, 1.0)]),
    ];
    // Most of the thumb's first bone is inside the palm.
    for (along, radius, binding) in rings.into_iter().skip(usize::from(finger == 0)) {
        let points = ellipse(Vec3::ZERO, [radius; 2], 4, 0.5)
            .map(|point| arm_space().transform_point3(knuckle + reach * along + aim * point));
        let ring = cage.row(points, binding);
        cage.extend(&mut end, ring, Skin);
    }
    cage.face(end.into_iter().rev(), Skin);
}
