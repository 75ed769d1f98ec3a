//! What a renderer draws, and how.

use std::fmt;
use std::str::FromStr;

use super::Shading;
use crate::base::error::ensure;
use crate::draw::Lighting;
use crate::draw::shadows::MOST_CASCADES;
use crate::{Error, Path, Result};

/// Where a drawn mesh is skinned. All three give the same picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SkinIn {
    /// In the vertex shader, again for each pass. Stores nothing.
    #[default]
    Vertex,
    /// Once a frame in a compute shader, into a buffer.
    Compute,
    /// On the crowd's CPU path; the vertices are uploaded. A crowd on [`Path::Gpu`] refuses it.
    Cpu,
}

impl SkinIn {
    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::Compute => "compute",
            Self::Cpu => "cpu",
        }
    }

    /// Whether a renderer can skin here the poses of a crowd on `crowd_path`.
    ///
    /// # Errors
    /// If it cannot, with the reason.
    pub fn check(self, crowd_path: Path) -> Result<()> {
        ensure!(
            (self, crowd_path) != (Self::Cpu, Path::Gpu),
            "skinning on the cpu needs poses from scalar or simd: the gpu path would have to read its matrices back every frame"
        );
        Ok(())
    }
}

impl fmt::Display for SkinIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for SkinIn {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        crate::base::names::choose(
            "place to skin in",
            text,
            [Self::Vertex, Self::Compute, Self::Cpu].map(|place| (place.name(), place)),
        )
    }
}

/// Who draws the agents that are small on screen, while there are levels of detail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Raster {
    /// The hardware rasteriser draws all. The smallest are impostors, which do not move their limbs.
    Hardware,
    /// Compute shaders draw those that would be impostors, as moving meshes.
    #[default]
    Auto,
    /// They draw every agent of up to 36 pixels, at the coarsest level and without a shadow.
    Compute,
}

impl Raster {
    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hardware => "hardware",
            Self::Auto => "auto",
            Self::Compute => "compute",
        }
    }
}

impl fmt::Display for Raster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Raster {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let all = [Self::Hardware, Self::Auto, Self::Compute];
        crate::base::names::choose("rasteriser", text, all.map(|raster| (raster.name(), raster)))
    }
}

/// When agents that are hidden behind other things are skipped. Only a crowd on [`Path::Gpu`] can be, and only
/// if the depth target has the usage `TEXTURE_BINDING`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Occlusion {
    /// Never.
    Off,
    /// While that saves more than it costs. Otherwise it is tried now and then.
    #[default]
    Auto,
    /// In every frame.
    On,
}

impl Occlusion {
    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Auto => "auto",
            Self::On => "on",
        }
    }

    /// Whether a crowd on `crowd_path` can be culled so.
    ///
    /// # Errors
    /// If it cannot, with the reason.
    pub fn check(self, crowd_path: Path) -> Result<()> {
        ensure!(
            self != Self::On || crowd_path == Path::Gpu,
            "occlusion culling needs the crowd on the gpu path: {crowd_path} would have to read the depth back every frame"
        );
        Ok(())
    }
}

impl fmt::Display for Occlusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Occlusion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let all = [Self::Off, Self::Auto, Self::On];
        crate::base::names::choose("occlusion mode", text, all.map(|mode| (mode.name(), mode)))
    }
}

/// A [`Renderer`](super::Renderer)'s settings. Any may change between frames.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RenderOptions {
    /// Where meshes are skinned.
    pub skin_in: SkinIn,
    /// Whether agents that neither show nor cast a shadow that does are skipped. On by default.
    pub cull: bool,
    /// With `cull`, when hidden agents are skipped too.
    pub occlusion: Occlusion,
    /// Whether distant agents get simpler meshes, fewer joints and fewer updates. On by default.
    pub lod: bool,
    /// With `lod`, how many pixels a level's error may cover. One by default.
    pub pixel_error: f32,
    /// With `lod`, the most bytes of skinning matrices for a character, and for each further million
    /// of its agents. Past that the farthest become impostors. 128 MiB by default.
    pub matrix_budget: usize,
    /// With `lod`, who draws the smallest agents.
    pub raster: Raster,
    /// How surfaces are lit. By default it is the [usual](Shading::usual) way for the device.
    pub shading: Option<Shading>,
    /// With [`Shading::Pbr`], whether coarse meshes take a cheaper form of the same mean colour. On by default.
    pub shading_lod: bool,
    /// Whether translucent parts are blended, and additive particles are ordered against those that cover. Otherwise the
    /// parts are dithered, and additive particles show through all others. On by default.
    pub blending: bool,
    /// Whether [point and spot lights](crate::Light) shine. On by default.
    pub lights: bool,
    /// Whether agents cast shadows. On by default.
    pub shadows: bool,
    /// The layers of the shadow map, from 1 to 4. The last reaches [`Lighting::shadow_distance`], and each other a third as
    /// far as the next. With several, far agents cast shadows too. One by default.
    pub cascades: u32,
    /// The side of a layer, in texels. 2,048 by default.
    pub shadow_map_size: u32,
    /// Whether [`post_process`](super::Renderer::post_process) spreads the light that is brighter than white. On by default.
    pub bloom: bool,
    /// Whether it compresses such light, or clips it. On by default.
    pub tone_map: bool,
    /// Whether the renderer draws agents' meshes. A host that [does so itself](super::AgentBatch) turns
    /// it off, and leaves the renderer their shadows and the smallest agents. On by default.
    pub draw_meshes: bool,
    /// Whether it draws particles, or [only computes them](super::ParticleBatch). On by default.
    pub draw_particles: bool,
    /// Whether to draw a ground, which has the simulation's heights if there are any. Off by default.
    pub ground: bool,
    /// Whether to draw a sky where nothing else is. Off by default.
    pub sky: bool,
    /// The light.
    pub lighting: Lighting,
    /// Whether each agent is drawn in [the colour of its level](crate::embed::level_color). Off by default.
    pub show_levels: bool,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            skin_in: SkinIn::default(),
            cull: true,
            occlusion: Occlusion::default(),
            lod: true,
            pixel_error: 1.0,
            matrix_budget: 128 << 20,
            raster: Raster::default(),
            show_levels: false,
            shading: None,
            shading_lod: true,
            blending: true,
            lights: true,
            shadows: true,
            cascades: 1,
            bloom: true,
            tone_map: true,
            shadow_map_size: 2048,
            draw_meshes: true,
            draw_particles: true,
            ground: false,
            sky: false,
            lighting: Lighting::default(),
        }
    }
}

impl RenderOptions {
    pub(super) fn check(&self, limits: &wgpu::Limits) -> Result<()> {
        ensure!(
            self.pixel_error.is_finite() && self.pixel_error > 0.0,
            "the pixel error must be above zero, not {}",
            self.pixel_error
        );
        let largest = limits.max_texture_dimension_2d;
        ensure!(
            (1..=largest).contains(&self.shadow_map_size),
            "the shadow map's size must be 1 to {largest}, not {}",
            self.shadow_map_size
        );
        ensure!(
            (1..=MOST_CASCADES).contains(&self.cascades),
            "the shadow map has 1 to {MOST_CASCADES} cascades, not {}",
            self.cascades
        );
        self.lighting.check()
    }
}
