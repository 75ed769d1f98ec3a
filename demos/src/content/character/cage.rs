//! A skinned polygon mesh, and the modelling operations that grow one.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::{PI, TAU};

use throng::glam::{Vec3, vec3};

use super::skeleton::{JOINT_COUNT, Side};

/// The joints that move a vertex, with weights that sum to one.
pub type Binding<'a> = &'a [(usize, f32)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Material {
    Skin,
    Shirt,
    Trousers,
    Shoes,
    Soles,
    Hair,
    Eyes,
    Lips,
}

#[derive(Clone)]
pub struct Vertex {
    pub position: Vec3,
    /// One for every joint, so that vertices mix linearly.
    pub weights: [f32; JOINT_COUNT],
}

impl Vertex {
    pub const ZERO: Self = Self { position: Vec3::ZERO, weights: [0.0; JOINT_COUNT] };

    pub fn add_scaled(&mut self, other: &Self, scale: f32) {
        self.position += other.position * scale;
        for (weight, other) in self.weights.iter_mut().zip(other.weights) {
            *weight += other * scale;
        }
    }
}

pub struct Face {
    /// Counter-clockwise from outside.
    pub corners: Vec<usize>,
    pub material: Material,
}

impl Face {
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.corners.iter().copied().zip(self.corners.iter().copied().cycle().skip(1))
    }
}

/// Rows of vertices run from the front by way of +X to the back: counter-clockwise from above.
#[derive(Default)]
pub struct Cage {
    pub vertices: Vec<Vertex>,
    pub faces: Vec<Face>,
}

impl Cage {
    pub fn vertex(&mut self, position: Vec3, binding: Binding) -> usize {
        self.vertices.push(Vertex { position, ..Vertex::ZERO });
        self.bind(self.vertices.len() - 1, binding);
        self.vertices.len() - 1
    }

    pub fn row(&mut self, positions: impl IntoIterator<Item = Vec3>, binding: Binding) -> Vec<usize> {
        positions.into_iter().map(|position| self.vertex(position, binding)).collect()
    }

    pub fn bind(&mut self, vertex: usize, binding: Binding) {
        let weights = &mut self.vertices[vertex].weights;
        weights.fill(0.0);
        for &(joint, weight) in binding {
            weights[joint] += weight;
        }
    }

    pub fn face(&mut self, corners: impl IntoIterator<Item = usize>, material: Material) {
        self.faces.push(Face { corners: corners.into_iter().collect(), material });
    }

    /// Joins two open rows with quads, and with pentagons where one row has more vertices.
    pub fn strip(&mut self, lower: &[usize], upper: &[usize], material: Material) {
        let count = lower.len().min(upper.len()) - 1;
        for face in 0..count {
            let span = |row: &[usize]| {
                let [start, end] = [face, face + 1].map(|at| (at * (row.len() - 1) + count / 2) / count);
                row[start..=end].to_vec()
            };
            self.face(span(lower).into_iter().chain(span(upper).into_iter().rev()), material);
        }
    }

    /// Continues a limb downwards from the closed row `end` to `ring`, which becomes its end.
    pub fn extend(&mut self, end: &mut Vec<usize>, ring: Vec<usize>, material: Material) {
        let closed = |row: &[usize]| [row, &row[..1]].concat();
        self.strip(&closed(&ring), &closed(end), material);
        *end = ring;
    }

    /// Moves a patch of faces by `shift`, and joins it to its old border with a wall.
    pub fn extrude(&mut self, patch: &[usize], shift: impl Fn(Vec3) -> Vec3) {
        let edges: BTreeSet<_> = patch.iter().flat_map(|&face| self.faces[face].edges()).collect();
        let mut moved = BTreeMap::new();
        for &(from, _) in &edges {
            moved.entry(from).or_insert_with(|| {
                let old = &self.vertices[from];
                self.vertices.push(Vertex { position: shift(old.position), weights: old.weights });
                self.vertices.len() - 1
            });
        }
        let material = self.faces[patch[0]].material;
        for &(from, to) in edges.iter().filter(|&&(from, to)| !edges.contains(&(to, from))) {
            self.face([from, to, moved[&to], moved[&from]], material);
        }
        for &face in patch {
            self.faces[face].corners.iter_mut().for_each(|corner| *corner = moved[corner]);
        }
    }

    /// Completes a left half with its reflection. The halves share the vertices at x = 0.
    pub fn mirror(&mut self) {
        const SEAM_WIDTH: f32 = 1e-5;
        let mut twins = Vec::new();
        for left in 0..self.vertices.len() {
            let vertex = &self.vertices[left];
            if vertex.position.x.abs() < SEAM_WIDTH {
                twins.push(left);
                continue;
            }
            let mut twin = Vertex { position: Side::Right.point(vertex.position), ..Vertex::ZERO };
            for (joint, &weight) in vertex.weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
                twin.weights[Side::Right.joint(joint)] = weight;
            }
            twins.push(self.vertices.len());
            self.vertices.push(twin);
        }
        for left in 0..self.faces.len() {
            let Face { corners, material } = &self.faces[left];
            let corners = corners.iter().rev().map(|&corner| twins[corner]).collect();
            self.faces.push(Face { corners, material: *material });
        }
    }
}

/// A level ring of `count` points, the first of them `turn` steps from the front. It is larger than
/// the radii by as much as subdivision will shrink it.
pub fn ellipse(centre: Vec3, radii: [f32; 2], count: usize, turn: f32) -> impl Iterator<Item = Vec3> {
    let growth = (PI / count as f32).cos().recip();
    (0..count).map(move |step| {
        let (sin, cos) = (TAU * (step as f32 + turn) / count as f32).sin_cos();
        centre + vec3(radii[0] * sin, 0.0, radii[1] * cos) * growth
    })
}

/// The left half of a slice through the trunk or the head, which may slope from front to back.
#[derive(Clone, Copy)]
pub struct Slice {
    /// The y and z of the foremost point.
    front: [f32; 2],
    /// The y and z of the rearmost point.
    back: [f32; 2],
    half_width: f32,
}

impl Slice {
    pub const fn new(front: [f32; 2], back: [f32; 2], half_width: f32) -> Self {
        Self { front, back, half_width }
    }

    /// The point at `azimuth` degrees from the front. A `fullness` of 0 gives an ellipse, and more
    /// fills out its corners.
    pub fn point(&self, azimuth: f32, fullness: f32) -> Vec3 {
        let (sin, cos) = azimuth.to_radians().sin_cos();
        let swell = 1.0 + fullness * (2.0 * sin * cos).powi(2);
        let [front, back] = [self.front, self.back].map(|[y, z]| vec3(0.0, y, z));
        back.lerp(front, 0.5 + 0.5 * cos * swell).with_x(self.half_width * sin * swell)
    }
}
