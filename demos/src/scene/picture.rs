//! What a user may choose about a scene's shading and light.

use throng::embed::{RenderOptions, Shading};

/// Each is the field of that name in [`RenderOptions`]. One that is `None` goes by the adapter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "RenderOptions explains them")]
pub struct PictureOptions {
    pub shading: Option<Shading>,
    pub shading_lod: bool,
    pub blending: bool,
    pub lights: bool,
    pub cascades: Option<u32>,
    pub bloom: Option<bool>,
    pub tone_map: bool,
}

impl Default for PictureOptions {
    fn default() -> Self {
        Self {
            shading: None,
            shading_lod: true,
            blending: true,
            lights: true,
            cascades: None,
            bloom: None,
            tone_map: true,
        }
    }
}

impl PictureOptions {
    /// Those that `render` has.
    pub fn of(render: &RenderOptions) -> Self {
        let RenderOptions { shading, shading_lod, blending, lights, cascades, bloom, tone_map, .. } = *render;
        Self {
            shading,
            shading_lod,
            blending,
            lights,
            cascades: Some(cascades),
            bloom: Some(bloom),
            tone_map,
        }
    }

    /// With `is_software`, the defaults are those for a software adapter.
    pub fn apply_to(self, render: &mut RenderOptions, is_software: bool) {
        render.shading = Some(self.shading.unwrap_or(Shading::usual(is_software)));
        render.shading_lod = self.shading_lod;
        render.blending = self.blending;
        render.lights = self.lights;
        render.cascades = self.cascades.unwrap_or(if is_software { 1 } else { 4 });
        render.bloom = self.bloom.unwrap_or(!is_software);
        render.tone_map = self.tone_map;
    }
}
