//! From a raw material to what a part and its vertices keep of it.

use glam::{Vec3, Vec4};

use crate::asset::{RawImage, RawMap, RawMaterial, RawMesh};
use crate::character::surface::{Cut, Finish, MapKind, Surface, Texels};

/// A brighter surface would overflow a target of half floats.
const BRIGHTEST: f32 = 30_000.0;

impl Texels for RawImage {
    fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    fn texels(&self) -> &[[u8; 4]] {
        &self.pixels
    }
}

/// Its maps name the raw images. `None` if nothing of the mesh shows.
pub(super) fn surface_of(mesh: &RawMesh) -> Option<Surface> {
    let material = &mesh.material;
    let mut surface = Surface {
        base: material.base_map().map(RawMap::baked),
        maps: material.maps().map(|map| map.map(RawMap::baked)),
        double_sided: material.double_sided,
        flat: mesh.flat,
        ..Default::default()
    };
    if surface.map(MapKind::Normal).is_some() {
        surface.normal_scale = material.normal_scale;
    }
    if surface.map(MapKind::Occlusion).is_some() {
        surface.occlusion_strength = material.occlusion_strength.clamp(0.0, 1.0);
    }

    let opacity = material.color.w;
    let vertex_opacity = mesh.opacities.iter().any(|opacity| *opacity < 1.0);
    let varies = vertex_opacity || material.image.is_some();
    let cutoff = material.alpha_cutoff.filter(|cutoff| *cutoff > 0.0 && !material.blended);
    if cutoff.is_some_and(|cutoff| opacity < cutoff) || (material.blended && opacity <= 0.0) {
        return None;
    }
    // A metal lets nothing through, unless a map makes some of it a dielectric.
    let dielectric = if material.metallic_roughness_map.is_some() { 1.0 } else { 1.0 - material.metallic };
    let transmission = material.transmission.clamp(0.0, 1.0) * dielectric.clamp(0.0, 1.0);
    let has_opacity =
        (material.blended && opacity < 1.0) || ((material.blended || cutoff.is_some()) && varies);
    surface.vertex_opacity = has_opacity && vertex_opacity;
    if transmission > 0.0 || (has_opacity && material.blended) {
        surface.cut = Cut::Blended {
            opacity: has_opacity.then_some(opacity.min(1.0)),
            cutoff: cutoff.unwrap_or(0.0),
            transmission,
        };
    } else if let Some(cutoff) = cutoff.filter(|_| has_opacity) {
        surface.cut = Cut::Below(cutoff / opacity);
    }
    Some(surface)
}

pub(super) fn finish_of(material: &RawMaterial) -> Finish {
    let factors = Vec4::new(material.metallic, material.roughness, 1.0, f32::from(material.unlit));
    // An unlit material shows its base colour alone.
    let emission = if material.unlit { Vec3::ZERO } else { material.emission };
    Finish {
        factors: factors.clamp(Vec4::ZERO, Vec4::ONE),
        emission: emission.clamp(Vec3::ZERO, Vec3::splat(BRIGHTEST)),
    }
}
