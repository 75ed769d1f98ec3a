//! The agents that compute shaders draw.

use std::f32::consts::{FRAC_PI_2, PI};

use throng::asset::{RawTrack, RawValues};
use throng::embed::{Raster, TargetFormat, wgpu};
use throng::glam::{Quat, Vec2, Vec3};
use throng::hecs::Entity;
use throng::{Agent, Layer, LayerMode, Layers, Opacity, Path, Tint, Transform};

use crate::host::{Game, Host, SIDE, Shot};
use crate::rigs::{bake, ball, clip, play};

/// A device without 64-bit atomics, and one with them if the adapter has them.
fn hosts() -> impl Iterator<Item = Host> {
    let gpu = throng::test_support::test_gpu(&Default::default());
    Host::with_binding(1 << 24)
        .into_iter()
        .chain(gpu.map(|gpu| Host { device: gpu.device, queue: gpu.queue }))
}

fn game(host: &Host, path: Path, samples: u32, reversed_z: bool) -> Game<'_> {
    let mut format =
        TargetFormat::new(wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureFormat::Depth32Float);
    format.samples = samples;
    format.reversed_z = reversed_z;
    let mut game = Game::with_format(host, path, format);
    game.eye = Vec3::ZERO;
    game.renderer.options.lighting.haze = 0.0;
    game
}

/// An agent ahead of the camera, where one unit covers `pixels`. `offset` is in pixels too.
fn spawn(game: &mut Game<'_>, layers: Layers, pixels: f32, offset: Vec2) -> Entity {
    let mut agent = Agent::new(game.ball);
    agent.layers = layers;
    game.world.spawn((agent, Transform::at((offset / pixels).extend(-64.0 / pixels))))
}

/// For each pixel, its place from the middle with y up, and how much of the blue wall is hidden there.
pub fn coverage(shot: &Shot) -> impl Iterator<Item = (Vec2, f32)> {
    let linear = |byte: u8| ((f32::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4);
    let pixels = shot.pixels.iter().zip(0..).filter(|(pixel, _)| pixel[2] < 255);
    pixels.map(move |(pixel, at): (_, u32)| {
        (Vec2::new((at % SIDE) as f32 - 63.5, 63.5 - (at / SIDE) as f32), 1.0 - linear(pixel[2]))
    })
}

/// The pixels covered in all, and their mean place.
fn area_and_middle(shot: &Shot) -> (f32, Vec2) {
    let area: f32 = coverage(shot).map(|(_, share)| share).sum();
    (area, coverage(shot).map(|(at, share)| at * share).sum::<Vec2>() / area)
}

#[test]
fn one_who_has_fallen_lies_down_at_every_distance() {
    // It is two units tall. Clip 0 stands, and clip 1 falls to the left.
    let mut raw = ball();
    raw.meshes[0].positions.iter_mut().for_each(|position| *position *= Vec3::new(0.4, 2.0, 0.4));
    let fall = RawValues::Rotation(vec![Quat::IDENTITY, Quat::from_rotation_z(FRAC_PI_2)]);
    raw.clips = vec![clip([]), clip([RawTrack::new(0, vec![0.0, 1.0], fall)])];
    let covering =
        Layers::new(&[Layer::new(0, 0.0, 1.0), Layer::new(1, 1.0, 1.0).with_mode(LayerMode::Cover)]).unwrap();
    let Some(host) = hosts().next() else { return };
    for path in Path::ALL {
        let mut game = game(&host, path, 4, false);
        game.ball = game.simulation.add_character(bake(&raw));
        // Rasterised, too small for that, and as an impostor.
        for (raster, pixels) in [(Raster::Auto, 4.0), (Raster::Auto, 1.2), (Raster::Hardware, 2.5)] {
            game.renderer.options.raster = raster;
            let poses =
                [(play(0, 0.0), Vec2::Y), (play(1, 0.5), Vec2::new(-0.707, 0.707)), (covering, Vec2::NEG_X)];
            for (layers, middle) in poses {
                game.world.clear();
                spawn(&mut game, layers, pixels, Vec2::ZERO);
                let shot = game.frame(0.0);
                let expected = if raster == Raster::Auto { (1, 0) } else { (0, 1) };
                assert_eq!((shot.counts.rasterised, shot.counts.impostors), expected, "{path}");
                let found = area_and_middle(&shot).1 / pixels;
                if raster == Raster::Hardware {
                    let beside = |(at, _): (Vec2, f32)| at.perp_dot(middle).abs() / pixels;
                    assert!(coverage(&shot).map(beside).all(|away| away < 0.6), "{path}: not along {middle}");
                }
                assert!(found.distance(middle) < 0.2, "{path}, {pixels}: {found}, not {middle}");
            }
        }
    }
}

#[test]
fn an_agent_smaller_than_a_pixel_covers_its_area_wherever_it_is() {
    let Some(host) = hosts().next() else { return };
    let mut game = game(&host, Path::Gpu, 1, false);
    for (pixels, opacity) in [(0.7, 1.0), (1.5, 1.0), (1.5, 0.5)] {
        let areas = [0.0, 0.2, 0.5, 0.7].map(|shift| {
            game.world.clear();
            let agent = spawn(&mut game, play(0, 0.0), pixels, Vec2::new(shift, 2.0 * shift));
            game.world.insert_one(agent, Opacity(opacity)).unwrap();
            area_and_middle(&game.frame(0.0)).0 / (opacity * PI / 4.0 * pixels * pixels)
        });
        // The coarsest mesh lies inside the ball.
        assert!(areas.iter().all(|area| (0.8..1.05).contains(area)), "{pixels}: {areas:?}");
        assert!(areas.iter().all(|area| (area - areas[0]).abs() < 0.07), "{pixels}: {areas:?}");
    }
}

#[test]
fn far_agents_hide_and_are_hidden_with_any_samples_depths_and_atomics() {
    for (host, (samples, reversed_z)) in
        hosts().zip([(1, true), (4, true)]).chain(hosts().zip([(4, false), (1, false)]))
    {
        let mut game = game(&host, Path::Gpu, samples, reversed_z);
        let label = format!("{samples} samples, reversed {reversed_z}");
        for pixels in [5.0, 1.0] {
            game.world.clear();
            spawn(&mut game, play(0, 0.0), pixels, Vec2::ZERO);
            game.wall = 64.0 / pixels + 1.0;
            let alone = game.frame(0.0);
            assert!(area_and_middle(&alone).0 > 0.5 * pixels * pixels, "{label}");
            game.wall -= 2.0;
            assert_eq!(coverage(&game.frame(0.0)).count(), 0, "{label}");
            game.wall = 900.0;

            // A black agent that the hardware draws is behind it, and then in front.
            let black = spawn(&mut game, play(0, 0.0), 0.5, Vec2::new(0.0, -20.0));
            game.world.insert_one(black, Tint(Vec3::ZERO)).unwrap();
            let mut reddest = |distance: f32| {
                let scale = distance * 0.6;
                let place = Transform { scale, ..Transform::at(Vec3::new(0.0, -scale / 2.0, -distance)) };
                game.world.insert_one(black, place).unwrap();
                let shot = game.frame(0.0);
                assert_eq!((shot.counts.drawn, shot.counts.rasterised), (2, 1), "{label}");
                shot.pixels.iter().map(|pixel| pixel[0]).max().unwrap()
            };
            assert!(reddest(200.0) > 40, "{label}");
            assert_eq!(reddest(4.0), 0, "{label}");
        }

        // Of two that are rasterised, the nearer one shows, in either order.
        for order in [[0, 1], [1, 0]] {
            game.world.clear();
            for nth in order {
                let agent =
                    spawn(&mut game, play(0, 0.0), [6.0, 4.0][nth], Vec2::new(0.0, [-3.0, -2.0][nth]));
                game.world.insert_one(agent, Tint(Vec3::splat(nth as f32))).unwrap();
            }
            let shot = game.frame(0.0);
            assert_eq!(shot.counts.rasterised, 2, "{label}");
            assert_eq!(shot.pixels.iter().map(|pixel| pixel[0]).max(), Some(0), "{label}");
        }
    }
}

#[test]
fn a_tiny_agent_behind_a_wall_adds_nothing_to_one_in_front() {
    let Some(host) = hosts().next() else { return };
    for (path, samples) in [(Path::Simd, 1), (Path::Gpu, 4)] {
        let mut game = game(&host, path, samples, samples == 4);
        game.readable_depth = true;
        game.wall = 100.0;
        spawn(&mut game, play(0, 0.0), 1.0, Vec2::ZERO);
        let alone = game.frame(0.0);
        spawn(&mut game, play(0, 0.0), 0.5, Vec2::ZERO);
        assert_eq!(game.frame(0.0).differing(&alone, 0), 0, "{path}");
        game.wall = 900.0;
        assert!(game.frame(0.0).differing(&alone, 0) > 0, "{path}");
    }
}

#[test]
fn the_option_says_who_draws_and_a_rasterised_agent_looks_like_its_mesh() {
    let Some(host) = hosts().last() else { return };
    for path in Path::ALL {
        let mut game = game(&host, path, 4, false);
        spawn(&mut game, play(0, 0.5), 16.0, Vec2::new(-30.0, 0.0));
        spawn(&mut game, play(0, 0.5), 4.0, Vec2::new(20.0, 0.0));
        let [hardware, auto, compute] = [Raster::Hardware, Raster::Auto, Raster::Compute].map(|raster| {
            game.renderer.options.raster = raster;
            game.frame(0.0)
        });
        let counts = [&hardware, &auto, &compute].map(|shot| (shot.counts.impostors, shot.counts.rasterised));
        assert_eq!(counts, [(1, 0), (0, 1), (0, 2)], "{path}");
        assert!(auto.red().0 > 150, "{path}: {}", auto.red().0);
        assert!(compute.differing(&auto, 64) < 40, "{path}: {}", compute.differing(&auto, 64));
    }
}

#[test]
fn a_tiny_agent_in_front_of_a_rasterised_one_lets_no_background_through() {
    let Some(host) = hosts().next() else { return };
    let mut game = game(&host, Path::Gpu, 1, false);
    spawn(&mut game, play(0, 0.0), 6.0, Vec2::new(0.0, -3.0));
    let alone = game.frame(0.0);
    let tiny = Transform { scale: 0.1, ..Transform::at(Vec3::NEG_Z * 5.0) };
    game.world.spawn((Agent::new(game.ball), tiny, Tint(Vec3::ZERO)));
    let both = game.frame(0.0);
    assert!(both.differing(&alone, 4) > 0);
    assert!(area_and_middle(&both).0 >= area_and_middle(&alone).0 - 0.05);
}
