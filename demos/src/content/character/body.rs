//! The cage of the trunk, arms, legs and shoes. A row's material is that of the faces leading to it.

use throng::glam::{Vec3, vec3};

use super::cage::Material::{self, Shirt, Shoes, Skin, Soles, Trousers};
use super::cage::{Binding, Cage, Slice, ellipse};
use super::skeleton::{
    ANKLE, ARM, BALL, ELBOW, FOOT, FOREARM, HAND, HIPS, LEG, NECK, SHOULDER, SPINE, SPINE1, SPINE2, Side,
    TOE, UP_LEG, WRIST, arm_space,
};
use super::{hand, head};

/// From the seat to the neck: the slice, its fullness, the material and the joints.
#[rustfmt::skip]
const TRUNK: [(Slice, f32, Material, Binding); 12] = [
    (Slice::new([0.880, 0.088], [0.875, -0.136], 0.174), 0.10, Trousers, &[(HIPS, 1.0)]),
    (Slice::new([0.962, 0.092], [0.962, -0.121], 0.163), 0.06, Trousers, &[(HIPS, 1.0)]),
    (Slice::new([0.955, 0.104], [0.955, -0.131], 0.176), 0.06, Trousers, &[(HIPS, 1.0)]),
    (Slice::new([0.975, 0.105], [0.975, -0.126], 0.174), 0.06, Shirt, &[(HIPS, 0.9), (SPINE, 0.1)]),
    (Slice::new([1.080, 0.104], [1.080, -0.099], 0.149), 0.06, Shirt, &[(HIPS, 0.3), (SPINE, 0.7)]),
    (Slice::new([1.190, 0.112], [1.190, -0.100], 0.155), 0.07, Shirt, &[(SPINE, 0.3), (SPINE1, 0.7)]),
    (Slice::new([1.290, 0.122], [1.290, -0.116], 0.166), 0.09, Shirt, &[(SPINE1, 0.3), (SPINE2, 0.7)]),
    (Slice::new([1.365, 0.108], [1.375, -0.118], 0.172), 0.09, Shirt, &[(SPINE2, 1.0)]),
    (Slice::new([1.425, 0.072], [1.450, -0.098], 0.160), 0.04, Shirt, &[(SPINE2, 1.0)]),
    (Slice::new([1.450, 0.056], [1.497, -0.078], 0.072), 0.0, Shirt, &[(SPINE2, 0.9), (NECK, 0.1)]),
    (Slice::new([1.456, 0.046], [1.502, -0.069], 0.060), 0.0, Shirt, &[(SPINE2, 0.8), (NECK, 0.2)]),
    (Slice::new([1.474, 0.039], [1.510, -0.062], 0.051), 0.0, Skin, &[(SPINE2, 0.2), (NECK, 0.8)]),
];

/// The row of [`TRUNK`] at the armpit. The arm's opening is two faces high and two wide.
const ARMPIT: usize = 6;

/// A ring of a limb: its centre, its radii across and front to back, the material and the joints.
type Ring = (Vec3, [f32; 2], Material, Binding<'static>);

/// In the space of [`arm_space`].
#[rustfmt::skip]
const ARM_RINGS: [Ring; 9] = [
    (vec3(0.004, -0.062, 0.0), [0.054, 0.059], Shirt, &[(ARM, 0.85), (SHOULDER, 0.15)]),
    (vec3(0.001, -0.150, 0.0), [0.051, 0.055], Shirt, &[(ARM, 1.0)]),
    (vec3(0.001, -0.170, 0.0), [0.051, 0.055], Shirt, &[(ARM, 1.0)]),
    (vec3(0.0, -0.163, 0.0), [0.041, 0.046], Shirt, &[(ARM, 1.0)]),
    (vec3(0.0, -0.235, 0.001), [0.038, 0.042], Skin, &[(ARM, 0.95), (FOREARM, 0.05)]),
    (vec3(0.0, -ELBOW, -0.003), [0.035, 0.037], Skin, &[(ARM, 0.5), (FOREARM, 0.5)]),
    (vec3(0.0, -0.335, 0.0), [0.039, 0.042], Skin, &[(ARM, 0.03), (FOREARM, 0.97)]),
    (vec3(0.0, -0.440, 0.0), [0.028, 0.033], Skin, &[(FOREARM, 1.0)]),
    (vec3(0.0, -WRIST, 0.0), [0.02, 0.026], Skin, &[(FOREARM, 0.55), (HAND, 0.45)]),
];

#[rustfmt::skip]
const LEG_RINGS: [Ring; 9] = [
    (vec3(0.091, 0.790, -0.006), [0.081, 0.092], Trousers, &[(UP_LEG, 0.88), (HIPS, 0.12)]),
    (vec3(0.090, 0.670, -0.006), [0.072, 0.080], Trousers, &[(UP_LEG, 1.0)]),
    (vec3(0.088, 0.555, -0.008), [0.059, 0.064], Trousers, &[(UP_LEG, 0.95), (LEG, 0.05)]),
    (vec3(0.088, 0.495, -0.008), [0.056, 0.062], Trousers, &[(UP_LEG, 0.5), (LEG, 0.5)]),
    (vec3(0.088, 0.435, -0.012), [0.054, 0.059], Trousers, &[(UP_LEG, 0.05), (LEG, 0.95)]),
    (vec3(0.089, 0.330, -0.017), [0.055, 0.062], Trousers, &[(LEG, 1.0)]),
    (vec3(0.088, 0.135, -0.011), [0.045, 0.051], Trousers, &[(LEG, 1.0)]),
    (vec3(0.088, 0.098, -0.009), [0.046, 0.054], Trousers, &[(LEG, 0.6), (FOOT, 0.4)]),
    (vec3(0.088, 0.102, -0.009), [0.036, 0.045], Shoes, &[(LEG, 0.6), (FOOT, 0.4)]),
];

/// Half the outline of a sole from toe to heel: x and z from the ankle, and the height of the upper.
const SOLE: [[f32; 3]; 7] = [
    [0.0, 0.208, 0.046],
    [0.043, 0.182, 0.048],
    [0.054, 0.120, 0.058],
    [0.043, 0.045, 0.074],
    [0.043, -0.020, 0.074],
    [0.033, -0.064, 0.070],
    [0.0, -0.076, 0.070],
];

/// The whole person, as one closed surface.
pub fn cage() -> Cage {
    let mut cage = Cage::default();
    let rows = trunk(&mut cage);
    arm(&mut cage, &rows[ARMPIT..]);
    leg(&mut cage, &rows[0]);
    head::add_half(&mut cage, &rows[rows.len() - 1]);
    cage.mirror();
    head::raise_hair(&mut cage);
    cage
}

/// Returns the rows, each of seven vertices from the breastbone to the backbone.
fn trunk(cage: &mut Cage) -> Vec<Vec<usize>> {
    let mut rows: Vec<Vec<usize>> = Vec::new();
    for (index, (slice, fullness, material, binding)) in TRUNK.into_iter().enumerate() {
        let row = cage.row((0..7).map(|column| slice.point(30.0 * column as f32, fullness)), binding);
        match rows.last() {
            Some(below) if index == ARMPIT + 1 || index == ARMPIT + 2 => {
                cage.strip(&below[..3], &row[..3], material);
                cage.strip(&below[4..], &row[4..], material);
            }
            Some(below) => cage.strip(below, &row, material),
            None => {}
        }
        rows.push(row);
    }
    rows
}

/// `rows` are the trunk's from the armpit up.
fn arm(cage: &mut Cage, rows: &[Vec<usize>]) {
    // From the front over the top: the vertex, its place, and the arm's and the collarbone's weights.
    let opening = [
        (rows[1][2], vec3(0.152, 1.372, 0.058), 0.25, 0.45),
        (rows[2][2], vec3(0.158, 1.440, 0.036), 0.25, 0.65),
        (rows[2][3], vec3(0.168, 1.462, -0.015), 0.3, 0.7),
        (rows[2][4], vec3(0.158, 1.446, -0.066), 0.25, 0.65),
        (rows[1][4], vec3(0.154, 1.375, -0.084), 0.25, 0.45),
        (rows[0][4], vec3(0.152, 1.300, -0.068), 0.15, 0.15),
        (rows[0][3], vec3(0.160, 1.290, -0.008), 0.2, 0.1),
        (rows[0][2], vec3(0.150, 1.300, 0.058), 0.15, 0.15),
    ];
    for (vertex, position, arm, collarbone) in opening {
        cage.vertices[vertex].position = position;
        cage.bind(vertex, &[(ARM, arm), (SHOULDER, collarbone), (SPINE2, 1.0 - arm - collarbone)]);
    }

    let mut end = opening.map(|(vertex, ..)| vertex).to_vec();
    for (centre, radii, material, binding) in ARM_RINGS {
        // The forearm turns half a step, since the palm has an edge in front where the arm has a vertex.
        let turn = 0.5 * ((-centre.y - ELBOW) / (WRIST - ELBOW)).max(0.0);
        let points = ellipse(centre, radii, end.len(), turn).map(|point| arm_space().transform_point3(point));
        let ring = cage.row(points, binding);
        cage.extend(&mut end, ring, material);
    }
    hand::add(cage, end);
}

/// `seat` is the trunk's lowest row.
fn leg(cage: &mut Cage, seat: &[usize]) {
    let between =
        |legs: f32| [(HIPS, 1.0 - legs), (UP_LEG, legs / 2.0), (Side::Right.joint(UP_LEG), legs / 2.0)];
    let crotch = cage.vertex(vec3(0.0, 0.815, -0.01), &between(0.4));
    cage.bind(seat[0], &between(0.2));
    cage.bind(seat[6], &between(0.1));
    for (&vertex, thigh) in seat[1..6].iter().zip([0.5, 0.55, 0.5, 0.35, 0.25]) {
        cage.bind(vertex, &[(UP_LEG, thigh), (HIPS, 1.0 - thigh)]);
    }

    let mut end = [&seat[1..], &[crotch, seat[0]]].concat();
    for (centre, radii, material, binding) in LEG_RINGS {
        let ring = cage.row(ellipse(centre, radii, end.len(), 0.0), binding);
        cage.extend(&mut end, ring, material);
    }
    shoe(cage, end);
}

fn shoe(cage: &mut Cage, mut end: Vec<usize>) {
    let inner = SOLE[1..6].iter().rev().map(|&[x, z, top]| [-x, z, top]);
    let outline: Vec<_> = SOLE.into_iter().chain(inner).collect();
    // The height, if not the upper's; the scale across and along; the material.
    let layers = [
        (None, 0.8, 0.9, Shoes),
        (Some(0.022), 1.0, 1.0, Shoes),
        (Some(0.018), 1.04, 1.01, Shoes),
        (Some(0.0), 1.04, 1.01, Soles),
    ];
    for (height, across, along, material) in layers {
        let ring = outline.iter().map(|&[x, z, top]| {
            let toe = ((z - BALL.z) / 0.06 + 0.85).clamp(0.0, 1.0);
            let position = vec3(ANKLE.x + x * across, height.unwrap_or(top), ANKLE.z + z * along);
            cage.vertex(position, &[(TOE, toe), (FOOT, 1.0 - toe)])
        });
        let ring = ring.collect();
        cage.extend(&mut end, ring, material);
    }
    cage.face([end[11], end[1], end[0]], Soles);
    cage.strip(&[end[11], end[10], end[9], end[8], end[7]], &end[1..6], Soles);
    cage.face([end[7], end[6], end[5]], Soles);
}
