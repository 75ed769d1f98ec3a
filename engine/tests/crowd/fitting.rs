//! Bakes of awkward meshes: many sparse morph targets, and triangles that share no vertex.

use throng::asset::{RawCharacter, RawMorph, RawTrack, RawValues};
use throng::glam::Vec3;

use crate::rigs::{bake, ball, clip, on_every_path, play, tripod};

/// A sheet of so many rows of 200 vertices, with 60 targets. Each moves a random 3% of them by 0.1 in z, and the rest by a rounding error.
fn avatar(rows: u32) -> RawCharacter {
    let count = 200 * rows;
    let weights = RawValues::Weights([[0.0; 60], [1.0; 60]].concat());
    let mut raw = tripod([clip([RawTrack::new(0, vec![0.0, 1.0], weights)])]);
    let mesh = &mut raw.meshes[0];
    mesh.positions =
        (0..count).map(|index| Vec3::new((index % 200) as f32, (index / 200) as f32, 0.0) / 100.0).collect();
    mesh.normals = vec![Vec3::Z; count as usize];
    let firsts = (0..count - 200).filter(|first| first % 200 < 199);
    mesh.indices = firsts.flat_map(|first| [0, 1, 201, 0, 201, 200].map(|offset| first + offset)).collect();
    for target in 0..60 {
        let offset = |vertex| if throng::random::unit(target, vertex) < 0.03 { 0.1 } else { 1e-8 };
        let mut morph = RawMorph::default();
        morph.positions = (0..count).map(|vertex| Vec3::Z * offset(vertex)).collect();
        morph.normals = (0..count).map(|vertex| Vec3::X * offset(vertex)).collect();
        mesh.morphs.push(morph);
    }
    raw
}

#[test]
fn sixty_sparse_targets_take_little_room_and_still_move_their_vertices() {
    let bytes = bake(&avatar(150)).bytes();
    assert!(bytes < 10_000_000, "{bytes}");
    let raw = avatar(10);
    let character = bake(&raw);
    let mesh = &raw.meshes[0];
    for (path, skinned) in on_every_path(&character, &[play(0, 0.5)], &Default::default()) {
        for (vertex, (found, _)) in skinned.vertices(0, 0).enumerate() {
            let moved: Vec3 = mesh.morphs.iter().map(|morph| morph.positions[vertex] * 0.5).sum();
            assert!(found.distance(mesh.positions[vertex] + moved) < 1e-3, "{path}: {vertex}");
        }
    }
}

/// The [`ball`], with each triangle by itself and shrunk to this share of its size.
fn loose_ball(share: f32) -> RawCharacter {
    let mut raw = ball();
    let mesh = &mut raw.meshes[0];
    let corners = mesh.indices.as_chunks::<3>().0.iter().flat_map(|triangle| {
        let corners = triangle.map(|index| mesh.positions[index as usize]);
        corners.map(|corner| corner.lerp(corners.iter().sum::<Vec3>() / 3.0, 1.0 - share))
    });
    mesh.positions = corners.collect();
    mesh.normals.clear();
    mesh.indices = (0..mesh.positions.len() as u32).collect();
    raw
}

#[test]
fn triangles_that_share_no_vertex_get_levels() {
    for share in [1.0, 0.98] {
        let levels = bake(&loose_ball(share)).levels();
        assert!(levels.len() >= 4 && levels[levels.len() - 1].triangles <= 100, "{share}: {levels:?}");
    }
}

#[cfg(feature = "gpu")]
#[test]
fn the_levels_of_loose_triangles_have_no_holes() {
    use throng::embed::{Camera, ImageRenderer, Raster};

    let Some(gpu) = throng::test_support::test_gpu(&Default::default()) else { return };
    let mut images = ImageRenderer::new(&gpu).unwrap();
    images.renderer.options.raster = Raster::Hardware;
    let character = bake(&loose_ball(0.98));
    let levels = character.levels();
    let mut simulation = throng::Simulation::default();
    let mut world = throng::hecs::World::new();
    world.spawn((throng::Agent::new(simulation.add_character(character)),));
    simulation.step(&mut world, 0.0).unwrap();
    let camera = Camera::looking_at(Vec3::new(0.0, 0.5, 3.0), Vec3::Y * 0.5, [200, 200]);
    let mut covered = |pixel_error: f32| {
        images.renderer.options.pixel_error = pixel_error;
        let pixels = images.render(&mut simulation, &camera).unwrap().pixels;
        (
            pixels.iter().filter(|[red, green, ..]| red / 2 > *green).count(),
            images.renderer.counts().triangles,
        )
    };
    let (whole, _) = covered(0.01);
    let simpler = Vec::from_iter([1.0, 2.0, 4.0, 8.0].map(covered));
    assert!(simpler.iter().all(|(pixels, _)| *pixels as f32 > 0.8 * whole as f32), "{whole}: {simpler:?}");
    assert!(
        simpler.iter().any(|(_, triangles)| *triangles < levels[1].triangles as u64),
        "{simpler:?} of {levels:?}"
    );
}
