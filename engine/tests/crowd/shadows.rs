//! Cascaded shadows, in pictures.

use throng::Path;
use throng::embed::Occlusion;
use throng::glam::{Vec3, vec3};

use crate::host::{Game, Host, SIDE, Shot};
use crate::rigs::ball;

/// Looks down on a white ground that only the sun lights.
fn from_above(host: &Host, path: Path, height: f32) -> Game<'_> {
    let mut game = Game::in_the_dark(host, path);
    game.eye = Vec3::Y * height;
    game.gaze = vec3(0.0, -1.0, -1e-3);
    let options = &mut game.renderer.options;
    options.ground = true;
    options.shadows = true;
    options.lighting.to_sun = vec3(1.0, 1.0, 0.0);
    options.lighting.sun_color = Vec3::ONE;
    options.lighting.ground_color = Vec3::ONE;
    options.lighting.shadow_distance = 100.0;
    game
}

/// For each pixel that no ball covers, the share of its light that shadows take.
fn darkness(game: &mut Game<'_>, cascades: u32) -> Vec<f32> {
    game.renderer.options.cascades = cascades;
    let [lit, shadowed]: [Shot; 2] = [false, true].map(|shadows| {
        game.renderer.options.shadows = shadows;
        game.frame(0.0)
    });
    let pairs = lit.lights([0; 2], SIDE).zip(shadowed.lights([0; 2], SIDE));
    pairs.filter(|(lit, _)| lit.y > 0.3).map(|(lit, shadowed)| 1.0 - shadowed.y / lit.y).collect()
}

#[test]
fn cascades_make_a_near_shadow_sharp_and_keep_its_area() {
    let Some(host) = Host::with_binding(1 << 24) else { return };
    let mut game = from_above(&host, Path::Simd, 2.0);
    game.add(&ball(), [vec3(1.2, 0.5, 0.0)]);
    let [one, four] = [1, 4].map(|cascades| darkness(&mut game, cascades));
    let blurred = |pixels: &[f32]| pixels.iter().filter(|share| (0.1..0.9).contains(*share)).count();
    assert!(blurred(&four) * 8 < blurred(&one), "{} {}", blurred(&four), blurred(&one));
    // An ellipse of half a unit by 0.707, at 32 pixels a unit.
    let area = four.iter().sum::<f32>() / (std::f32::consts::PI * 16.0 * 22.6);
    assert!((area - 1.0).abs() < 0.05, "{area}");
}

#[test]
fn with_cascades_far_agents_cast_shadows_on_every_path() {
    let Some(host) = Host::with_binding(1 << 24) else { return };
    for (path, occlusion) in
        [(Path::Scalar, Occlusion::Off), (Path::Gpu, Occlusion::Off), (Path::Gpu, Occlusion::On)]
    {
        let mut game = from_above(&host, path, 40.0);
        game.renderer.options.occlusion = occlusion;
        game.readable_depth = true;
        game.add(
            &ball(),
            (0..100_u8).map(|at| vec3(f32::from(at % 10) * 4.1 - 18.0, 2.0, f32::from(at / 10) * 4.1 - 18.0)),
        );
        let [one, two] = [1, 2].map(|cascades| darkness(&mut game, cascades).iter().sum::<f32>());
        // A hundred such ellipses, at 1.6 pixels a unit.
        let area = two / (100.0 * std::f32::consts::PI * 0.8 * 1.13);
        assert!(one == 0.0 && (area - 1.0).abs() < 0.2, "{path} {occlusion}: {one} {area}");
    }
}
