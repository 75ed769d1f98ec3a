//! The cage of the head, with its nose, ears and hair.

use throng::glam::{Vec3, vec3};

use super::cage::Material::{Hair, Skin};
use super::cage::{Binding, Cage, Slice};
use super::skeleton::{HEAD, NECK};

/// The columns, in degrees from the nose. They crowd together where it needs them.
const AZIMUTHS: [f32; 9] = [0.0, 13.0, 33.0, 58.0, 84.0, 104.0, 128.0, 154.0, 180.0];

/// From under the jaw to the crown: the slice, and how far forward its first three columns stand.
const ROWS: [(Slice, [f32; 3]); 10] = [
    (Slice::new([1.514, 0.046], [1.530, -0.060], 0.051), [0.0; 3]),
    (Slice::new([1.511, 0.094], [1.550, -0.063], 0.06), [0.0; 3]),
    (Slice::new([1.545, 0.100], [1.586, -0.079], 0.073), [0.0; 3]),
    (Slice::new([1.583, 0.101], [1.606, -0.090], 0.079), [0.0; 3]),
    (Slice::new([1.592, 0.100], [1.626, -0.096], 0.080), [0.032, 0.008, 0.003]),
    (Slice::new([1.634, 0.097], [1.650, -0.099], 0.081), [0.005, -0.005, -0.004]),
    (Slice::new([1.662, 0.099], [1.674, -0.096], 0.081), [0.0; 3]),
    (Slice::new([1.694, 0.093], [1.698, -0.086], 0.075), [0.0; 3]),
    (Slice::new([1.720, 0.068], [1.720, -0.063], 0.057), [0.0; 3]),
    (Slice::new([1.735, 0.030], [1.735, -0.030], 0.027), [0.0; 3]),
];

/// For each column of faces, the row at which the hair starts.
const HAIRLINE: [usize; 8] = [7, 7, 7, 5, 5, 2, 2, 2];

/// Moves that round off the corners of the hairline: a row, a column, and the offset.
const TRIMS: [(usize, usize, Vec3); 8] = [
    (7, 3, vec3(-0.001, -0.008, 0.008)),
    (6, 3, vec3(0.003, -0.004, -0.006)),
    (5, 3, vec3(0.008, -0.016, -0.021)),
    (4, 3, vec3(0.002, -0.004, -0.006)),
    (2, 5, vec3(0.0, 0.008, -0.004)),
    (2, 6, vec3(-0.003, -0.012, 0.004)),
    (2, 7, vec3(-0.001, -0.02, 0.009)),
    (2, 8, vec3(0.0, -0.023, 0.01)),
];

/// The ear grows from the faces of this column that start at these rows.
const EAR_COLUMN: usize = 4;
const EAR_ROWS: [usize; 2] = [3, 4];

/// Grows the left half of the head from the neck's last row.
pub fn add_half(cage: &mut Cage, neck: &[usize]) {
    let mut below = neck.to_vec();
    let mut ear = Vec::new();
    for (index, (slice, relief)) in ROWS.into_iter().enumerate() {
        let points = AZIMUTHS.into_iter().enumerate().map(|(column, azimuth)| {
            slice.point(azimuth, 0.03) + Vec3::Z * relief.get(column).copied().unwrap_or(0.0)
        });
        let binding: Binding = if index == 0 { &[(HEAD, 0.6), (NECK, 0.4)] } else { &[(HEAD, 1.0)] };
        let row = cage.row(points, binding);
        for (_, column, offset) in TRIMS.into_iter().filter(|&(at, ..)| at == index) {
            cage.vertices[row[column]].position += offset;
        }
        let first_face = cage.faces.len();
        cage.strip(&below, &row, Skin);
        for (face, hairline) in cage.faces[first_face..].iter_mut().zip(HAIRLINE) {
            if index > hairline {
                face.material = Hair;
            }
        }
        if EAR_ROWS.iter().any(|row| row + 1 == index) {
            ear.push(first_face + EAR_COLUMN);
        }
        below = row;
    }
    let crown = cage.vertex(vec3(0.0, 1.738, 0.0), &[(HEAD, 1.0)]);
    for column in (0..AZIMUTHS.len() - 1).step_by(2) {
        cage.face([below[column], below[column + 1], below[column + 2], crown], Hair);
    }

    // The rim flares, and its back stands further out than its front.
    let root = vec3(0.079, 1.617, -0.004);
    cage.extrude(&ear, |point| root + (point - root) * vec3(1.0, 0.8, 0.7) + Vec3::X * 0.003);
    cage.extrude(&ear, |point| {
        let offset = point - root;
        root + offset * vec3(1.0, 1.55, 1.5) + vec3(0.011 - 0.7 * offset.z + 0.15 * offset.y, 0.0, -0.005)
    });
}

/// Lifts the hair off the whole scalp, and sweeps it up and to one side above the forehead.
pub fn raise_hair(cage: &mut Cage) {
    let scalp: Vec<_> = (0..cage.faces.len()).filter(|&face| cage.faces[face].material == Hair).collect();
    let centre = vec3(0.0, 1.64, 0.0);
    let quiff = vec3(0.025, 1.715, 0.08);
    cage.extrude(&scalp, |point| {
        let thickness = 0.005 + 0.009 * ((point.y - 1.58) / 0.12).clamp(0.0, 1.0);
        let sweep = (-point.distance_squared(quiff) / 0.05f32.powi(2)).exp();
        point + (point - centre).normalize() * thickness + vec3(0.004, 0.014, 0.016) * sweep
    });
}
