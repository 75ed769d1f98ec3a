//! Metallic-roughness shading, its cheap form, normal maps, emission and blending, in pictures.

use throng::asset::{RawCharacter, RawMap, RawMaterial};
use throng::embed::{Raster, Shading, SkinIn, TargetFormat, wgpu};
use throng::glam::{Quat, Vec2, Vec3, Vec4, vec3};
use throng::{Light, Path, Transform};

use crate::host::{Game, Host, SIDE, Shot};
use crate::rigs::ball;
use crate::surfaces::{card, paint};

fn with(mut raw: RawCharacter, change: impl Fn(&mut RawMaterial)) -> RawCharacter {
    change(&mut raw.meshes[0].material);
    raw
}

fn shoot(game: &mut Game<'_>, shading: Shading) -> Shot {
    game.renderer.options.shading = Some(shading);
    game.frame(0.0)
}

const METALLIC: [f32; 3] = [0.0, 0.5, 1.0];

/// Nine white balls, each in a ninth of the picture: a column for each metalness, and a row for each roughness.
fn furnace(host: &Host, roughnesses: [f32; 3]) -> Game<'_> {
    let mut raw = ball();
    let one = raw.meshes.remove(0);
    for (roughness, y) in roughnesses.into_iter().zip([1.0, 0.0, -1.0]) {
        for (metallic, x) in METALLIC.into_iter().zip([-1.0, 0.0, 1.0]) {
            let mut mesh = one.clone();
            mesh.positions.iter_mut().for_each(|position| *position += vec3(x * 1.6, y * 1.6 - 0.5, 0.0));
            mesh.material.color = Vec4::ONE;
            mesh.material.metallic = metallic;
            mesh.material.roughness = roughness;
            raw.meshes.push(mesh);
        }
    }
    let mut game = Game::in_the_dark(host, Path::Simd);
    game.renderer.options.lod = false;
    game.add(&raw, [Vec3::NEG_Z * 2.6]);
    game
}

/// Each ball's pixels, as shares of the light that a white matt ball gives back.
fn shares(game: &mut Game<'_>) -> Vec<Vec<f32>> {
    let [matt, pbr] = [Shading::Matt, Shading::Pbr].map(|shading| shoot(game, shading));
    let ninth = SIDE / 3;
    Vec::from_iter((0..9).map(|ball| {
        let corner = [ball % 3 * ninth, ball / 3 * ninth];
        let pairs = matt.lights(corner, ninth).zip(pbr.lights(corner, ninth));
        pairs.filter(|(matt, _)| matt.x > 0.1).map(|(matt, pbr)| pbr.x / matt.x).collect()
    }))
}

#[test]
fn in_a_white_furnace_no_surface_gains_light_or_loses_a_tenth() {
    let Some(host) = Host::with_binding(1 << 22) else { return };
    let mut game = furnace(&host, [0.0, 0.5, 1.0]);
    let lighting = &mut game.renderer.options.lighting;
    [lighting.sky_color, lighting.horizon_color, lighting.ground_color] = [Vec3::ONE; 3];
    for (ball, pixels) in shares(&mut game).iter().enumerate() {
        // One step of the picture is 0.9% of this light.
        assert!(
            pixels.len() > 300 && pixels.iter().all(|share| (0.98..1.012).contains(share)),
            "{ball}: {pixels:?}"
        );
    }

    // Lights all round test the BRDF itself. They are so many that the clusters' lists overflow.
    const LIGHTS: u16 = 377;
    let mut game = furnace(&host, [0.4, 0.7, 1.0]);
    for index in (0..LIGHTS).map(f32::from) {
        let height = 2.0 * (index + 0.5) / f32::from(LIGHTS) - 1.0;
        let direction = (Vec2::from_angle(index * 2.399_963) * (1.0 - height * height).sqrt()).extend(height);
        let light = Light::point(Vec3::splat(2.4e6 / f32::from(LIGHTS)), 1e4);
        game.world.spawn((light, Transform::at(direction * 1e3)));
    }
    for (ball, pixels) in shares(&mut game).iter().enumerate() {
        let mean = pixels.iter().sum::<f32>() / pixels.len() as f32;
        println!("ball {ball} gives back {mean}");
        assert!(pixels.len() > 300 && (0.9..1.01).contains(&mean), "{ball}: {mean}");
    }
}

#[test]
fn far_agents_keep_the_mean_colour_of_near_ones() {
    let Some(host) = Host::with_binding(1 << 24) else { return };
    for (metallic, roughness, emission) in [(0.0, 0.5, 0.0), (1.0, 0.5, 0.0), (1.0, 1.0, 0.1)] {
        let raw = with(ball(), |material| {
            (material.metallic, material.roughness, material.emission) =
                (metallic, roughness, Vec3::splat(emission));
            material.color = Vec4::new(0.4, 0.1, 0.1, 1.0);
        });
        let mut game = Game::new(&host, Path::Simd);
        game.eye = Vec3::ZERO;
        game.renderer.options.lighting.haze = 0.0;
        let agent = throng::Agent::new(game.simulation.add_character(crate::rigs::bake(&raw)));
        // Dividing by the matt picture takes out the share of pixels that a way of drawing covers.
        let mut gain = |scale: f32, pixel_error: f32, raster: Raster| {
            game.world.clear();
            let places = (0..25_u8).map(|at| {
                vec3(f32::from(at % 5) - 2.0, f32::from(at / 5) - 2.0, -8.0) * vec3(1.07, 1.07, 1.0)
            });
            game.world
                .extend(places.map(|position| (agent, Transform { position, scale, ..Transform::IDENTITY })));
            game.renderer.options.pixel_error = pixel_error;
            game.renderer.options.raster = raster;
            let [matt, pbr] = [Shading::Matt, Shading::Pbr].map(|shading| shoot(&mut game, shading));
            let sum = |shot: &Shot| shot.lights([0; 2], SIDE).sum::<Vec3>().truncate();
            (sum(&pbr) / sum(&matt), pbr.counts)
        };
        let (near, _) = gain(1.0, 0.01, Raster::Hardware);
        let ways = [
            ("coarse", 1.0, 0.9, Raster::Hardware, [0, 0]),
            ("impostors", 1.0, 4.0, Raster::Hardware, [25, 0]),
            ("rasterised", 1.0, 4.0, Raster::Auto, [0, 25]),
            ("summed", 0.3, 4.0, Raster::Auto, [0, 25]),
        ];
        for (way, scale, pixel_error, raster, expected) in ways {
            let (far, counts) = gain(scale, pixel_error, raster);
            println!("{metallic} {roughness} {way}: {}", far / near);
            assert_eq!([counts.impostors, counts.rasterised], expected, "{way}");
            assert!(
                (far / near).abs_diff_eq(Vec2::ONE, 0.1),
                "{metallic} {roughness} {way}: {far} against {near}"
            );
        }
    }
}

#[test]
fn what_is_emitted_or_unlit_shows_in_the_dark_at_every_distance() {
    let Some(host) = Host::with_binding(1 << 24) else { return };
    let emitting = with(ball(), |material| material.emission = vec3(0.5, 0.25, 0.0));
    let unlit =
        with(ball(), |material| (material.unlit, material.color) = (true, Vec4::new(0.5, 0.25, 0.0, 1.0)));
    for (raw, shading) in [(emitting, Shading::Matt), (unlit, Shading::Pbr)] {
        let mut game = Game::in_the_dark(&host, Path::Simd);
        game.add(&raw, [vec3(0.0, -0.5, -8.0)]);
        for (pixel_error, raster) in [(0.01, Raster::Auto), (4.0, Raster::Auto), (4.0, Raster::Hardware)] {
            game.renderer.options.pixel_error = pixel_error;
            game.renderer.options.raster = raster;
            let middle = shoot(&mut game, shading).light(64, 64);
            assert!(
                middle.abs_diff_eq(vec3(0.5, 0.25, 0.0), 0.015),
                "{shading} {pixel_error} {raster}: {middle}"
            );
        }
    }
}

#[test]
fn a_normal_map_turns_with_its_joint_and_mirrors_with_its_image() {
    let Some(host) = Host::with_binding(1 << 22) else { return };
    // The image is upside down on the card, and mirrored on its right half. The two halves share their middle vertices.
    let mut mapped = card(2);
    paint(&mut mapped, 1, |_, _| [191, 166, 231, 255]);
    let mesh = &mut mapped.meshes[0];
    mesh.material.image = None;
    mesh.material.normal_map = Some(RawMap::new(0));
    mesh.uvs.iter_mut().for_each(|uv| uv.x = uv.x.min(1.0 - uv.x));
    mapped.joints[0].rotation = Quat::from_rotation_z(0.5) * Quat::from_rotation_y(0.3);

    let picture = |raw: &RawCharacter, skin_in| {
        let mut game = Game::new(&host, Path::Simd);
        game.eye = Vec3::ZERO;
        game.renderer.options.skin_in = skin_in;
        game.add(raw, [Vec3::NEG_Z * 2.0]);
        let shot = shoot(&mut game, Shading::Pbr);
        [shot.light(50, 70), shot.light(78, 58)]
    };
    let bent = [0.498, -0.498].map(|x| {
        let mut raw = mapped.clone();
        raw.meshes[0].material.normal_map = None;
        raw.meshes[0].normals.fill(vec3(x, -0.302, 0.812));
        picture(&raw, SkinIn::Vertex)
    });
    assert!(bent[0][0].distance(bent[1][0]) > 0.2);
    for skin_in in [SkinIn::Vertex, SkinIn::Compute] {
        let [left, right] = picture(&mapped, skin_in);
        assert!(
            left.abs_diff_eq(bent[0][0], 0.015) && right.abs_diff_eq(bent[1][1], 0.015),
            "{skin_in}: {left} {right} {bent:?}"
        );
    }
}

#[test]
fn blended_surfaces_cover_by_their_opacity_in_any_order_and_glass_is_clear() {
    let Some(host) = Host::with_binding(1 << 22) else { return };
    let veil = with(card(1), |material| {
        (material.blended, material.unlit, material.color) = (true, true, Vec4::new(1.0, 0.0, 0.0, 0.5));
    });
    let glass = with(card(1), |material| material.transmission = 1.0);
    for (path, samples) in [(Path::Scalar, 1), (Path::Gpu, 4)] {
        let mut format =
            TargetFormat::new(wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureFormat::Depth32Float);
        format.samples = samples;
        format.reversed_z = samples > 1;
        let mut game = Game::with_format(&host, path, format);
        game.eye = Vec3::ZERO;
        game.renderer.options.lighting.haze = 0.0;
        game.wall = 5.0;
        game.add(&veil, [vec3(-1.0, 0.0, -3.0), vec3(-2.0, 0.0, -4.0), vec3(0.0, 3.0, -6.0)]);
        game.add(&glass, [vec3(1.5, 0.0, -3.0)]);
        let shot = game.frame(0.0);
        for (x, y, expected) in
            [(56, 64, [0.5, 0.0, 0.5]), (36, 64, [0.75, 0.0, 0.25]), (64, 32, [0.0, 0.0, 1.0])]
        {
            assert!(
                shot.light(x, y).abs_diff_eq(expected.into(), 0.01),
                "{path} at {x}: {}",
                shot.light(x, y)
            );
        }
        let through = shot.light(96, 64);
        assert!(through.z > 0.95 && (0.003..0.08).contains(&through.x), "{path}: {through}");

        game.renderer.options.blending = false;
        let dithered = game.frame(0.0).lights([50, 58], 12).map(|light| light.x).sum::<f32>() / 144.0;
        assert!((dithered - 0.5).abs() < 0.05, "{path}: {dithered}");
    }
}

#[test]
fn coloured_glass_hides_and_scatters_as_much_far_away_as_near() {
    let Some(host) = Host::with_binding(1 << 24) else { return };
    let raw = with(ball(), |material| {
        material.transmission = 1.0;
        material.color = Vec4::new(0.9, 0.05, 0.05, 1.0);
    });
    let mut game = Game::new(&host, Path::Simd);
    game.eye = Vec3::ZERO;
    game.renderer.options.lighting.haze = 0.0;
    game.add(&raw, (0..9_u8).map(|at| vec3(f32::from(at % 3) - 1.0, f32::from(at / 3) - 1.0, -4.0) * 2.0));
    let [near, far] = [0.01, 4.0].map(|pixel_error| {
        game.renderer.options.pixel_error = pixel_error;
        let shot = shoot(&mut game, Shading::Pbr);
        (shot.lights([0; 2], SIDE).sum::<Vec3>().x, shot.counts.rasterised)
    });
    assert_eq!([near.1, far.1], [0, 9]);
    assert!((0.7..1.3).contains(&(far.0 / near.0)), "{far:?} against {near:?}");
}

#[test]
fn a_mask_cuts_away_glass_too() {
    let Some(host) = Host::with_binding(1 << 22) else { return };
    let [cut, kept] = [0.4, 0.6].map(|opacity| {
        let mut raw = with(card(1), |material| {
            material.transmission = 1.0;
            material.color = Vec4::new(1.0, 0.0, 0.0, 1.0);
            material.alpha_cutoff = Some(0.5);
        });
        raw.meshes[0].opacities = vec![opacity; raw.meshes[0].positions.len()];
        let mut game = Game::new(&host, Path::Simd);
        game.eye = Vec3::ZERO;
        game.renderer.options.lighting.haze = 0.0;
        game.wall = 5.0;
        game.add(&raw, [vec3(0.0, 0.0, -3.0)]);
        shoot(&mut game, Shading::Pbr).light(64, 64).z
    });
    // The wall is blue, and a third of red is grey.
    assert!(cut > 0.99 && (0.25..0.4).contains(&kept), "{cut} and {kept}");
}
