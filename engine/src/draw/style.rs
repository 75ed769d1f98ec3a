//! Which shaders draw a part of a mesh.

use crate::character::Baked;
use crate::character::mesh::Part;
use crate::character::surface::{Cut, MapKind, Surface};

/// A level whose error is this share of the model's diagonal takes the cheap form of shading. It is drawn at most fifty
/// pixels across for each pixel of allowed error.
const CHEAP_FROM: f32 = 0.02;

/// How a renderer shades its agents' meshes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MeshShading {
    pub pbr: bool,
    /// Whether coarse levels take the cheap form of that.
    pub by_distance: bool,
    /// Whether translucent parts are blended. Otherwise they are dithered.
    pub blending: bool,
}

/// What a mesh is drawn for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// All that is not blended.
    Opaque,
    Shadow,
    Translucent,
}

/// What sets one part's pipelines apart from another's. `agents/` has the constants of these names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Style {
    /// Whether it needs `finished.wgsl`, and the rest of its vertices.
    pub finished: bool,
    glossy: bool,
    textured: bool,
    maps: u32,
    /// Whether its fragment shader may discard.
    pub discards: bool,
    pub blended: bool,
    pub cull_mode: Option<wgpu::Face>,
    flat: bool,
    vertex_opacity: bool,
}

impl Style {
    /// The style, and the surface without the maps that it does not read. `flat` says whether the part's normals are.
    pub fn of(baked: &Baked, level: usize, part: &Part, flat: bool, shading: MeshShading) -> (Self, Surface) {
        let mesh = &baked.levels[level].mesh;
        let mut surface = part.surface;
        let is_coarse = level > 0 && baked.levels[level].error >= CHEAP_FROM * baked.bounds.size().length();
        // Clear glass shows only by what it reflects.
        let transmits = matches!(surface.cut, Cut::Blended { transmission, .. } if transmission > 0.0);
        let glossy = transmits || (shading.pbr && !(shading.by_distance && is_coarse));
        for kind in MapKind::ALL.into_iter().filter(|kind| !glossy && *kind != MapKind::Emission) {
            surface.maps[kind as usize] = None;
        }
        let is_luminous = |lane: &u32| mesh.finishes[*lane as usize].unpacked().is_luminous();
        let style = Self {
            finished: shading.pbr || surface.is_blended() || mesh.indices_of(part).iter().any(is_luminous),
            glossy,
            textured: surface.base.is_some(),
            maps: surface.maps.iter().zip(0..).map(|(map, bit)| u32::from(map.is_some()) << bit).sum(),
            discards: surface.cut != Cut::Nothing,
            blended: surface.is_blended() && shading.blending,
            cull_mode: (!surface.double_sided).then_some(wgpu::Face::Back),
            flat: flat || surface.flat,
            vertex_opacity: surface.vertex_opacity,
        };
        (style, surface)
    }

    /// As far as it matters for a purpose; `None` if the part is not drawn for that.
    pub fn used_for(self, purpose: Purpose, faded: bool) -> Option<Self> {
        let style = Self { discards: self.discards || faded, ..self };
        match purpose {
            Purpose::Opaque => Some(style),
            Purpose::Shadow => {
                let maps = self.maps & 1 << MapKind::Transmission as u32;
                Some(Self {
                    finished: false,
                    glossy: false,
                    textured: false,
                    blended: false,
                    flat: false,
                    maps,
                    ..style
                })
            }
            Purpose::Translucent => self.blended.then_some(style),
        }
    }

    /// Whether it can be drawn on the vertices that are welded across their normals. Welding ignores opacities.
    pub fn takes_welded(self, purpose: Purpose) -> bool {
        let needs_normals = !self.flat || self.maps & 1 << MapKind::Normal as u32 != 0;
        (purpose == Purpose::Shadow || !needs_normals) && !self.vertex_opacity
    }

    /// Of the vertex and the fragment shader.
    pub fn entry_points(self, purpose: Purpose) -> [&'static str; 2] {
        match purpose {
            Purpose::Shadow => ["caster", "cut_out_caster"],
            Purpose::Translucent => ["finished_surface", "translucent"],
            Purpose::Opaque if self.finished => {
                ["finished_surface", if self.discards { "finished_cut_out" } else { "finished" }]
            }
            Purpose::Opaque if self.discards => ["surface", "cut_out"],
            Purpose::Opaque => ["surface", if self.textured { "textured" } else { "plain" }],
        }
    }

    pub fn constants(self) -> [(&'static str, f64); 6] {
        [
            ("GLOSSY", self.glossy.into()),
            ("TEXTURED", self.textured.into()),
            ("MAPS", self.maps.into()),
            ("BLENDED", self.blended.into()),
            ("FLAT", self.flat.into()),
            ("VERTEX_OPACITY", self.vertex_opacity.into()),
        ]
    }
}
