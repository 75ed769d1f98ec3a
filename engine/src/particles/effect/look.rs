//! How particles are drawn, as plain, editable data. It never affects how they move.

use std::ops::{Add, Mul};
use std::sync::Arc;

use glam::Vec3;

use crate::asset::RawImage;

/// A value over a particle's life: straight lines between keys, level before and after them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Curve<T> {
    /// The share of life that has passed, from 0 to 1 and never decreasing, with the value then.
    pub keys: Vec<(f32, T)>,
}

impl<T> Curve<T> {
    /// A curve through `keys`.
    pub fn new(keys: impl IntoIterator<Item = (f32, T)>) -> Self {
        Self { keys: keys.into_iter().collect() }
    }
}

impl<T> From<T> for Curve<T> {
    fn from(value: T) -> Self {
        Self::new([(0.0, value)])
    }
}

impl<T: Copy + Add<Output = T> + Mul<f32, Output = T>> Curve<T> {
    /// The curve must have a key, as a checked one has.
    pub(crate) fn at(&self, life: f32) -> T {
        let next = self.keys.partition_point(|key| key.0 <= life);
        let (from, a) = self.keys[next.saturating_sub(1)];
        let (to, b) = self.keys[next.min(self.keys.len() - 1)];
        let share = if to > from { (life - from) / (to - from) } else { 0.0 };
        a * (1.0 - share) + b * share
    }
}

/// The appearance of one emitter's particles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// What stands for a particle.
    pub draw: Draw,
    /// Linear, and as bright as need be.
    pub color: Curve<Vec3>,
    /// From 0 to 1. Meshes are opaque.
    pub opacity: Curve<f32>,
    /// Multiplies the particle's size.
    pub scale: Curve<f32>,
    /// Up to eight colours, of which each particle takes one to multiply `color`. The children of
    /// one parent take the same.
    pub palette: Vec<Vec3>,
    /// Has some of the particles light what is around them.
    pub light: Option<ParticleLight>,
}

/// The [point lights](crate::Light) that some of an emitter's particles are.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleLight {
    /// A light's colour is its particle's colour and opacity, times this.
    pub intensity: f32,
    /// Of each light.
    pub range: f32,
    /// The most lights of each entity, from 1 to 256. They are spread evenly over the emitter's capacity.
    pub count: u32,
}

impl Default for ParticleLight {
    fn default() -> Self {
        Self { intensity: 1.0, range: 5.0, count: 8 }
    }
}

impl Default for Look {
    fn default() -> Self {
        Self {
            draw: Draw::Sprites(Sprite::default()),
            color: Vec3::ONE.into(),
            opacity: 1.0.into(),
            scale: 1.0.into(),
            palette: Vec::new(),
            light: None,
        }
    }
}

impl Look {
    /// Whether it hides what is behind it by its opacity.
    pub(crate) fn covers(&self) -> bool {
        matches!(&self.draw, Draw::Sprites(sprite) | Draw::Ribbon(sprite) if sprite.blend == Blend::Alpha)
    }
}

/// What stands for a particle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Draw {
    /// Nothing.
    Hidden,
    /// Light added to one pixel, as much as a square of the particle's size would give.
    Points,
    /// A quad that faces the camera.
    Sprites(Sprite),
    /// A strip through an entity's particles, in the order of their birth.
    Ribbon(Sprite),
    /// An opaque, lit mesh.
    Mesh(Mesh),
}

/// The surface of a sprite or ribbon.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sprite {
    /// Multiplies colour and opacity.
    pub texture: Texture,
    /// How it covers what is behind it.
    pub blend: Blend,
    /// The columns and rows of frames in the texture, which play in reading order.
    pub sheet: [u32; 2],
    /// Loops the frames at this rate. `None` plays them once in a life.
    pub frame_rate: Option<f32>,
    /// Lengthens a sprite along its velocity, by the way that it covers in this time.
    pub stretch: f32,
    /// Fades it out over this distance in front of geometry.
    pub softness: f32,
    /// Whether its colour is multiplied by the light that reaches it, as that of smoke is.
    pub lit: bool,
}

impl Default for Sprite {
    fn default() -> Self {
        Self {
            texture: Texture::Glow,
            blend: Blend::Additive,
            sheet: [1, 1],
            frame_rate: None,
            stretch: 0.0,
            softness: 0.0,
            lit: false,
        }
    }
}

/// How a sprite covers what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// It adds light, so order does not matter.
    Additive,
    /// It hides by its opacity, and is sorted by depth.
    Alpha,
}

/// A sprite's picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Texture {
    /// A white spot that fades outwards.
    Glow,
    /// A white disc.
    Disc,
    /// A sheet of 4 by 4 frames of a billowing puff.
    Smoke,
    /// Any picture.
    Image(Arc<RawImage>),
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Image(a), Self::Image(b)) => {
                Arc::ptr_eq(a, b) || (a.width == b.width && a.pixels == b.pixels)
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

/// The mesh of a particle. It is shaded flat, on both sides.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// Scaled by the particle's size, and by the edges of its body if it has one.
    pub vertices: Vec<Vec3>,
    /// Linear colours that multiply the particle's: one a vertex, or empty.
    pub colors: Vec<Vec3>,
    /// Indices into `vertices`.
    pub triangles: Vec<[u32; 3]>,
    /// Turns +Z along the velocity and +Y upwards, instead of spinning. A body overrides it.
    pub face_velocity: bool,
}

impl Mesh {
    /// A white mesh.
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { vertices, colors: Vec::new(), triangles, face_velocity: false }
    }

    /// A cube of edge 1 about the origin.
    pub fn cube() -> Self {
        let corner = |index: u32| Vec3::from([0, 1, 2].map(|bit| (index >> bit & 1) as f32 - 0.5));
        let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        let triangles = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        Self::new((0..8).map(corner).collect(), triangles.collect())
    }
}
