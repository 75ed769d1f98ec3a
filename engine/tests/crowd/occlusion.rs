//! Agents that are hidden behind the host's wall, or behind other agents.

use throng::embed::{Occlusion, Raster, SkinIn, TargetFormat, wgpu};
use throng::glam::Vec3;
use throng::{Agent, Path, Playback, Transform};

use crate::drawing::{ball_at, scatter};
use crate::host::{Game, Host, Shot};
use crate::rigs::{bake, ball};

fn host() -> Option<Host> {
    Host::with_binding(1 << 24)
}

/// A game that always tests for occlusion, and the same without any culling.
struct Twins<'a>([Game<'a>; 2]);

impl<'a> Twins<'a> {
    fn new(new: impl Fn() -> Game<'a>) -> Self {
        Self([true, false].map(|cull| {
            let mut game = new();
            game.readable_depth = true;
            game.renderer.options.cull = cull;
            game.renderer.options.occlusion = Occlusion::On;
            game
        }))
    }

    /// The culled picture after `change`, which must equal the other.
    #[track_caller]
    fn frame(&mut self, seconds: f32, change: impl Fn(&mut Game<'a>)) -> Shot {
        let [culled, whole] = self.0.each_mut().map(|game| {
            change(game);
            game.frame(seconds)
        });
        assert_eq!(culled.differing(&whole, 0), 0, "{:?}", self.0[0].renderer);
        culled
    }

    /// The same once the culling has learnt what is hidden.
    #[track_caller]
    fn settle(&mut self, change: impl Fn(&mut Game<'a>)) -> Shot {
        self.frame(0.0, change);
        self.frame(0.0, |_| {});
        self.frame(0.0, |_| {})
    }
}

#[test]
fn nothing_pops_in_when_the_camera_jumps_or_the_wall_goes() {
    use wgpu::TextureFormat::{Depth16Unorm, Depth24PlusStencil8, Depth32Float, Rgba8UnormSrgb};
    let Some(host) = host() else { return };
    let cases = [
        (Depth32Float, 1, true, SkinIn::Vertex, Raster::Auto),
        (Depth24PlusStencil8, 4, false, SkinIn::Compute, Raster::Auto),
        (Depth16Unorm, 1, false, SkinIn::Vertex, Raster::Hardware),
    ];
    for (depth, samples, reversed_z, skin_in, raster) in cases {
        let mut twins = Twins::new(|| {
            let mut format = TargetFormat::new(Rgba8UnormSrgb, depth);
            format.samples = samples;
            format.reversed_z = reversed_z;
            let mut game = Game::with_format(&host, Path::Gpu, format);
            game.renderer.options.skin_in = skin_in;
            game.renderer.options.raster = raster;
            scatter(&mut game, 200);
            game.eye = Vec3::Y;
            game.gaze = Vec3::NEG_Z;
            game
        });
        let open = twins.frame(0.0, |_| {}).counts;
        let walled = twins.settle(|game| game.wall = 12.0).counts;
        assert!(walled.drawn > 0 && walled.drawn < open.drawn / 2, "{walled:?} of {open:?}");

        // A large ball hides the middle of the picture.
        let behind_ball = twins.settle(|game| {
            game.wall = 900.0;
            let place = Transform { scale: 6.0, ..Transform::at(Vec3::new(1.0, -2.0, -5.0)) };
            game.world.spawn((Agent::new(game.ball), place));
        });
        assert!(behind_ball.counts.drawn < open.drawn * 3 / 4, "{:?} of {open:?}", behind_ball.counts);
        for eye in [Vec3::new(0.0, 9.0, 0.0), Vec3::new(0.0, 1.0, 6.0), Vec3::new(0.0, 1.0, -9.0)] {
            twins.frame(0.0, |game| game.eye = eye);
        }
    }
}

#[test]
fn a_hidden_agent_is_not_posed_and_returns_in_its_present_pose() {
    let Some(host) = host() else { return };
    let mut twins = Twins::new(|| {
        let mut game = Game::new(&host, Path::Gpu);
        game.renderer.options.lod = false;
        game.world.spawn((
            Agent::new(game.ball),
            Transform::at(Vec3::NEG_Z * 3.0),
            Playback::blend(0, 0, 0.5),
        ));
        game
    });
    let hidden = twins.settle(|game| game.wall = 2.0).counts;
    assert_eq!((hidden.posed, hidden.drawn), (0, 0));
    let returned = twins.frame(0.5, |game| game.wall = 900.0);
    assert_eq!((returned.counts.posed, returned.counts.drawn), (1, 1));
    assert!((returned.red().1 - 72.0).abs() < 1.0, "{:?}", returned.red());

    // One frame can be drawn into targets that hide other things, or that cannot be read.
    twins.settle(|game| game.wall = 2.0);
    let game = &mut twins.0[0];
    for (wall, readable_depth, drawn) in [(900.0, true, 1), (2.0, true, 0), (900.0, false, 1)] {
        game.wall = wall;
        game.readable_depth = readable_depth;
        let shot = game.redraw();
        assert_eq!((shot.counts.drawn, shot.differing(&returned, 0) == 0), (drawn, drawn == 1));
    }
}

#[test]
fn a_hidden_agent_casts_its_shadow_whenever_that_shows() {
    let Some(host) = host() else { return };
    let mut twins = Twins::new(|| {
        let mut game = Game::new(&host, Path::Gpu);
        game.renderer.options.shadows = true;
        game.renderer.options.lod = false;
        game.renderer.options.lighting.to_sun = Vec3::Y;
        game.eye = Vec3::Y * 1.5;
        game.wall = 7.0;
        // The caster is of another character, and so of another chunk, than the ball that it will shade.
        ball_at(&mut game, Vec3::NEG_Z * 2.0, 0.0);
        game.ball = game.simulation.add_character(bake(&ball()));
        ball_at(&mut game, Vec3::new(0.0, 10.0, -15.0), 0.0);
        game
    });
    let apart = twins.settle(|_| {});
    assert_eq!((apart.counts.posed, apart.counts.drawn), (1, 1));

    let turn_sun = |game: &mut Game<'_>| game.renderer.options.lighting.to_sun = Vec3::new(0.0, 10.0, -13.0);
    let shaded = twins.frame(0.0, turn_sun);
    assert_eq!((shaded.counts.posed, shaded.counts.drawn), (2, 1));
    twins.frame(0.0, |_| {});
    let lit = twins.frame(0.0, |game| game.renderer.options.shadows = false);
    assert!(shaded.differing(&lit, 4) > 20, "{}", shaded.differing(&lit, 4));
}

#[test]
fn by_default_it_tests_only_while_that_pays() {
    let Some(host) = host() else { return };
    let mut game = Game::new(&host, Path::Gpu);
    game.readable_depth = true;
    game.renderer.options.lod = false;
    (0..20).for_each(|nth| _ = ball_at(&mut game, Vec3::new(nth as f32 - 10.0, 0.0, -10.0), 0.0));
    game.frame(0.0);
    let untested = game.renderer.traffic().dispatches;
    let mut testing_frames = |wall: f32| {
        game.wall = wall;
        let tests = |_: &u32| {
            game.frame(0.0);
            game.renderer.traffic().dispatches > untested
        };
        (0..16).filter(tests).count()
    };
    assert_eq!([900.0, 2.0, 2.0, 900.0].map(&mut testing_frames), [1, 16, 16, 1]);
}

#[test]
fn a_host_that_takes_the_batches_gets_every_mesh() {
    let Some(host) = host() else { return };
    let mut twins = Twins::new(|| {
        let mut game = Game::new(&host, Path::Gpu);
        ball_at(&mut game, Vec3::NEG_Z * 3.0, 0.0);
        ball_at(&mut game, Vec3::NEG_Z * 80.0, 0.0);
        game
    });
    assert_eq!(twins.settle(|game| game.wall = 2.0).counts.drawn, 0);
    let counts = twins.settle(|game| assert!(game.renderer.agent_batches().count() > 0)).counts;
    assert_eq!((counts.drawn, counts.rasterised), (1, 0));
}

#[test]
fn the_cpu_paths_refuse_to_test_in_every_frame() {
    let Some(host) = host() else { return };
    let mut game = Game::new(&host, Path::Simd);
    game.renderer.options.occlusion = Occlusion::On;
    let camera = game.camera();
    let mut encoder = host.device.create_command_encoder(&Default::default());
    let error = game.renderer.prepare(&mut game.simulation, &camera, &mut encoder).unwrap_err();
    assert!(error.to_string().contains("needs the crowd on the gpu path"), "{error}");
}

#[test]
fn sorted_clusters_pass_through_the_late_phase() {
    let Some(host) = host() else { return };
    let mut twins = Twins::new(|| {
        let mut game = Game::new(&host, Path::Gpu);
        game.renderer.options.pixel_error = 4.0;
        scatter(&mut game, 4200);
        game.eye = Vec3::Y;
        game.gaze = Vec3::NEG_Z;
        game
    });
    let open = twins.frame(0.0, |_| {}).counts;
    let walled = twins.settle(|game| game.wall = 12.0).counts;
    assert!(walled.drawn > 0 && walled.drawn < open.drawn / 2, "{walled:?} of {open:?}");
}
