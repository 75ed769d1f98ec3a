//! Filters, cut-outs and flat shading, in pictures.

use std::collections::BTreeSet;

use throng::Path;
use throng::asset::{Filter, RawCharacter, RawImage};
use throng::embed::Raster;
use throng::glam::{Vec2, Vec3};

use crate::host::{Game, Host, Shot};
use crate::rigs::tripod;

const RED: [u8; 4] = [255, 0, 0, 255];

/// A white square of side 2 about the origin, which faces +Z and has `cells` squares a side.
pub fn card(cells: u32) -> RawCharacter {
    let mut raw = tripod([]);
    let mesh = &mut raw.meshes[0];
    let side = cells + 1;
    mesh.uvs = Vec::from_iter(
        (0..side * side).map(|at| Vec2::new((at % side) as f32, (at / side) as f32) / cells as f32),
    );
    mesh.positions = mesh.uvs.iter().map(|uv| (uv * 2.0 - 1.0).extend(0.0)).collect();
    mesh.normals = vec![Vec3::Z; mesh.uvs.len()];
    let corners = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    mesh.indices = corners.flat_map(|at| [at, at + 1, at + side + 1, at, at + side + 1, at + side]).collect();
    raw
}

pub fn paint(raw: &mut RawCharacter, side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) {
    let mut image = RawImage::default();
    image.width = side;
    image.height = side;
    image.pixels = (0..side * side).map(|at| texel(at % side, at / side)).collect();
    raw.images.push(image);
    raw.meshes[0].material.image = Some(0);
}

/// The model at each of `places`, from the origin.
fn shoot(
    host: &Host,
    path: Path,
    raw: &RawCharacter,
    places: &[Vec3],
    pixel_error: f32,
    raster: Raster,
) -> Shot {
    let mut game = Game::new(host, path);
    game.renderer.options.raster = raster;
    game.eye = Vec3::ZERO;
    game.renderer.options.pixel_error = pixel_error;
    game.add(raw, places.iter().copied());
    game.frame(0.0)
}

/// Of side 64 pixels.
fn close_up(host: &Host, raw: &RawCharacter) -> Shot {
    shoot(host, Path::Simd, raw, &[Vec3::NEG_Z * 2.0], 1.0, Raster::Auto)
}

/// Those beside the host's wall. Shades within a few steps count as one.
fn colors(shot: &Shot) -> usize {
    let mut kinds: Vec<[u8; 4]> = Vec::new();
    for pixel in BTreeSet::from_iter(shot.pixels.iter().copied()) {
        if !kinds.iter().any(|kind| kind.iter().zip(pixel).all(|(a, b)| a.abs_diff(b) <= 3)) {
            kinds.push(pixel);
        }
    }
    kinds.len() - 1
}

#[test]
fn the_nearest_filter_keeps_texels_sharp() {
    let Some(host) = Host::with_binding(1 << 20) else { return };
    let mut raw = card(1);
    paint(&mut raw, 2, |x, y| [200 * x as u8, 200 * y as u8, 0, 255]);
    assert!(colors(&close_up(&host, &raw)) > 20);
    raw.meshes[0].material.mag_filter = Filter::Nearest;
    assert_eq!(colors(&close_up(&host, &raw)), 4);

    let mut raw = card(1);
    paint(&mut raw, 250, |x, y| if (x + y) % 2 == 0 { RED } else { [0, 255, 0, 255] });
    assert_eq!(colors(&close_up(&host, &raw)), 1);
    raw.meshes[0].material.min_filter = Filter::Nearest;
    raw.meshes[0].material.mip_filter = None;
    assert_eq!(colors(&close_up(&host, &raw)), 2);
}

#[test]
fn a_flat_mesh_has_one_shade_a_face() {
    let Some(host) = Host::with_binding(1 << 20) else { return };
    let mut raw = card(2);
    let mesh = &mut raw.meshes[0];
    mesh.positions.iter_mut().for_each(|position| position.z = -position.y.abs());
    mesh.normals.clear();
    assert!(colors(&close_up(&host, &raw)) > 4);
    raw.meshes[0].flat = true;
    assert_eq!(colors(&close_up(&host, &raw)), 2);
}

#[test]
fn the_vertices_opacity_cuts_a_masked_surface_only() {
    let Some(host) = Host::with_binding(1 << 20) else { return };
    let mut raw = card(1);
    raw.meshes[0].colors = vec![Vec3::X; 4];
    raw.meshes[0].opacities = vec![0.0, 1.0, 0.0, 1.0];
    assert_eq!(close_up(&host, &raw).red(), (64 * 64, 64.0));
    raw.meshes[0].material.alpha_cutoff = Some(0.75);
    for path in Path::ALL {
        assert_eq!(
            shoot(&host, path, &raw, &[Vec3::NEG_Z * 2.0], 1.0, Raster::Auto).red(),
            (16 * 64, 88.0),
            "{path}"
        );
    }
}

#[test]
fn a_cut_out_keeps_its_coverage_in_mips_in_simpler_levels_and_as_an_impostor() {
    let Some(host) = Host::with_binding(1 << 20) else { return };
    let strands = |cells| {
        let mut raw = card(cells);
        paint(&mut raw, 128, |x, _| if x % 8 < 3 { RED } else { [0; 4] });
        raw.meshes[0].material.alpha_cutoff = Some(0.5);
        raw
    };
    // A card's side is 128 pixels over its distance.
    for (cells, distance, pixel_error, triangles) in [
        (1, 1.0, 1.0, 2..3),
        (1, 4.0, 1.0, 2..3),
        (1, 10.0, 1.0, 2..3),
        (16, 8.0, 1.0, 3..512),
        (16, 14.0, 4.0, 0..0),
        (1, 14.0, 4.0, 0..0),
    ] {
        let across = (distance / 1.2_f32).max(1.0) as u16;
        let along = |step: u16| (f32::from(step) - f32::from(across - 1) / 2.0) * 2.13;
        let places = Vec::from_iter(
            (0..across * across).map(|at| Vec3::new(along(at % across), along(at / across), -distance)),
        );
        for (path, raster) in
            [(Path::Simd, Raster::Hardware), (Path::Gpu, Raster::Hardware), (Path::Gpu, Raster::Auto)]
        {
            let shot = shoot(&host, path, &strands(cells), &places, pixel_error, raster);
            let area: f32 = crate::far::coverage(&shot).map(|(_, share)| share).sum();
            let coverage = area / places.len() as f32 / (128.0 / distance).powi(2);
            let counts = shot.counts;
            let case = format!("{cells} cells at {distance} on {path}, {raster}");
            println!("{case}: {coverage}");
            assert!((coverage - 0.375).abs() < 0.03, "{case}: {coverage}");
            let as_meant = if triangles.is_empty() {
                counts.impostors + counts.rasterised == counts.drawn
            } else {
                counts.impostors == 0 && triangles.contains(&(counts.triangles / counts.drawn))
            };
            assert!(as_meant, "{case}: {counts:?}");
        }
    }
}

#[test]
fn compute_shaders_draw_a_mesh_of_few_triangles_in_its_textures_colours() {
    let Some(host) = Host::with_binding(1 << 24) else { return };
    // Its left half is red, and its right half is cut away.
    let mut raw = card(2);
    paint(&mut raw, 8, |x, _| if x < 4 { RED } else { [0, 255, 0, 0] });
    raw.meshes[0].material.alpha_cutoff = Some(0.5);
    let shot = shoot(&host, Path::Gpu, &raw, &[Vec3::NEG_Z * 16.0], 1.0, Raster::Compute);
    assert_eq!((shot.counts.rasterised, shot.counts.impostors), (1, 0));
    assert_eq!(shot.red(), (32, 62.0));
    assert_eq!(shot.pixels.iter().filter(|pixel| **pixel != [0, 0, 255, 255]).count(), 32);
}
