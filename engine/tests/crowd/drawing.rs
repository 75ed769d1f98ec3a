//! What a host sees: pictures checked by their content, and the counts that go with them.

use throng::embed::{Lines, Pen, SkinIn, TargetFormat, wgpu};
use throng::glam::{Affine3A, Quat, Vec3, Vec4};
use throng::{Agent, Bounds, Opacity, Path, Playback, Tint, Transform};

use crate::host::{Game, Host, Shot};
use crate::rigs::{Random, play};

fn host() -> Option<Host> {
    Host::with_binding(128 << 20)
}

pub fn ball_at(game: &mut Game<'_>, position: Vec3, time: f32) -> throng::hecs::Entity {
    let mut agent = Agent::new(game.ball);
    agent.layers = play(0, time);
    game.world.spawn((agent, Transform::at(position)))
}

/// Balls all around the camera, near and far, each at its own phase.
pub fn scatter(game: &mut Game<'_>, agents: usize) {
    let mut random = Random::new(3);
    let ball = game.ball;
    game.eye = Vec3::Y * 4.0;
    game.gaze = Vec3::new(0.0, -0.4, -1.0);
    game.world.spawn_batch((0..agents).map(|_| {
        let position = Quat::from_rotation_y(random.unit() * 6.3) * Vec3::Z * (3.0 + 40.0 * random.unit());
        let transform = Transform {
            position,
            rotation: Quat::from_rotation_y(random.unit() * 6.3),
            scale: 0.5 + random.unit(),
        };
        (
            Agent::new(ball),
            transform,
            Tint(Vec3::splat(0.5 + random.unit() / 2.0)),
            Playback::blend(0, 0, 0.5).with_phase(random.unit()),
        )
    }));
}

#[test]
fn a_ball_has_its_place_size_and_colour_in_any_kind_of_target() {
    use wgpu::TextureFormat::{Depth24PlusStencil8, Depth32Float, Rgba8Unorm, Rgba8UnormSrgb};
    let Some(host) = host() else { return };
    let mut middles = Vec::new();
    for (color, depth, samples, reversed_z) in
        [(Rgba8UnormSrgb, Depth32Float, 1, false), (Rgba8Unorm, Depth24PlusStencil8, 4, true)]
    {
        let mut format = TargetFormat::new(color, depth);
        format.samples = samples;
        format.reversed_z = reversed_z;
        let mut game = Game::with_format(&host, Path::Simd, format);
        game.renderer.options.lod = false;
        ball_at(&mut game, Vec3::new(0.0, 0.0, 1.0), 0.5);
        let shot = game.frame(0.0);
        // One to the right at a distance of four: 16 pixels off the middle, with a radius of 8.
        let (area, x) = shot.red();
        assert!((180..=225).contains(&area), "{area} pixels around {x}");
        assert!((x - 80.2).abs() < 0.5, "{area} pixels around {x}");
        assert_eq!(shot.pixels[0], [0, 0, 255, 255], "the host's own picture stays");
        middles.push(shot.pixels[64 * 128 + 80]);

        game.wall = 3.0;
        assert_eq!(game.frame(0.0).red().0, 0, "behind the host's wall");
    }
    assert!(middles[0].iter().zip(middles[1]).all(|(a, b)| a.abs_diff(b) <= 2), "{middles:?}");
}

#[test]
fn every_path_and_place_to_skin_draws_the_same_in_any_number_of_chunks() {
    let (Some(roomy), Some(cramped)) = (host(), Host::with_binding(1 << 20)) else { return };
    for lod in [true, false] {
        let mut expected = None;
        for (path, skin_in) in Path::ALL
            .into_iter()
            .flat_map(|path| [SkinIn::Vertex, SkinIn::Compute, SkinIn::Cpu].map(|place| (path, place)))
        {
            let mut game = Game::new(if expected.is_some() { &cramped } else { &roomy }, path);
            let options = &mut game.renderer.options;
            options.skin_in = skin_in;
            options.lod = lod;
            options.shadows = true;
            options.ground = true;
            scatter(&mut game, 150);
            if (path, skin_in) == (Path::Gpu, SkinIn::Cpu) {
                let camera = game.camera();
                let mut encoder = cramped.device.create_command_encoder(&Default::default());
                let error = game.renderer.prepare(&mut game.simulation, &camera, &mut encoder).unwrap_err();
                assert!(error.to_string().contains("read its matrices back"), "{error}");
                continue;
            }
            game.frame(0.1);
            let shot = game.frame(0.1);
            let counts = shot.counts;
            assert!(shot.red().0 > 500, "{counts:?}");
            assert!(counts.drawn < 100, "{counts:?}");
            assert!((counts.rasterised > 0) == lod, "{counts:?}");
            match &expected {
                None => expected = Some(shot),
                Some(expected) => {
                    assert_eq!(counts, expected.counts, "{path}, {skin_in}, lod {lod}");
                    assert!(
                        shot.differing(expected, 4) <= 4,
                        "{path}, {skin_in}, lod {lod}: {}",
                        shot.differing(expected, 4)
                    );
                }
            }
        }
    }
}

#[test]
fn flat_triangles_are_lit_as_their_normals_say_from_both_sides_and_far_out() {
    let Some(host) = host() else { return };
    // Normals that lean by two degrees are read from the vertices; those within one degree are not.
    let faceted = |lean: f32| {
        let mut raw = crate::rigs::ball();
        let mesh = &mut raw.meshes[0];
        mesh.positions = mesh.indices.iter().map(|index| mesh.positions[*index as usize]).collect();
        mesh.indices = (0..mesh.positions.len() as u32).collect();
        let normal = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).normalize_or(Vec3::Y);
        let normals = mesh.positions.as_chunks().0.iter().map(normal);
        mesh.normals = normals.flat_map(|normal| [Quat::from_rotation_z(lean) * normal; 3]).collect();
        mesh.material.double_sided = true;
        crate::rigs::bake(&raw)
    };
    let here = Vec3::ZERO;
    let far = Vec3::X * 2048.0;
    for case @ (place, away, opacity) in
        [(here, 0.9, 1.0), (here, 0.2, 1.0), (far, 0.9, 1.0), (here, 0.2, 0.5)]
    {
        let [flat, nearly, leaning] = [0.0, 0.015, 0.035].map(|lean| {
            let mut game = Game::new(&host, Path::Simd);
            game.ball = game.simulation.add_character(faceted(lean));
            game.renderer.options.lod = false;
            game.eye = place + Vec3::new(0.0, 0.5, away);
            let ball = ball_at(&mut game, place, 0.0);
            game.world.insert_one(ball, Opacity(opacity)).unwrap();
            game.frame(0.0)
        });
        assert!(flat.red().0 > 3000, "{case:?}");
        assert!(flat.differing(&leaning, 0) > 500, "{case:?}");
        assert_eq!([flat.differing(&nearly, 0), flat.differing(&leaning, 12)], [0, 0], "{case:?}");
    }
}

#[test]
fn culling_changes_no_pixel() {
    let Some(host) = host() else { return };
    for path in Path::ALL {
        let [culled, whole] = [true, false].map(|cull| {
            let mut game = Game::new(&host, path);
            let options = &mut game.renderer.options;
            options.cull = cull;
            options.shadows = true;
            options.ground = true;
            scatter(&mut game, 300);
            game.frame(0.1)
        });
        assert_eq!(culled.differing(&whole, 0), 0, "{path}");
        assert!(whole.counts.drawn == 300);
        assert!(culled.counts.drawn < 150);
        assert!(culled.counts.posed < whole.counts.posed);
    }
}

#[test]
fn an_agent_is_posed_only_if_it_or_its_shadow_can_show() {
    let Some(host) = host() else { return };
    for path in Path::ALL {
        let mut game = Game::new(&host, path);
        game.renderer.options.lod = false;
        // At rest it is out of view, but its clip carries it in.
        let ball = ball_at(&mut game, Vec3::new(-6.3, 0.0, 0.0), 1.0);
        assert!(game.frame(0.0).red().0 > 100, "{path}");

        game.world.insert_one(ball, Transform::at(Vec3::new(-12.0, 0.0, 0.0))).unwrap();
        game.renderer.options.ground = true;
        game.eye.y = 2.0;
        let unshadowed = game.frame(0.0);
        assert_eq!(
            (unshadowed.counts.simulated, unshadowed.counts.posed, unshadowed.counts.drawn),
            (1, 0, 0)
        );

        game.renderer.options.lighting.to_sun = Vec3::new(-1.0, 0.1, 0.0);
        let lit = game.frame(0.0);
        game.renderer.options.shadows = true;
        let shadowed = game.frame(0.0);
        assert_eq!((shadowed.counts.posed, shadowed.counts.drawn), (1, 0), "{path}");
        assert!(shadowed.differing(&lit, 4) > 50, "{path}: {}", shadowed.differing(&lit, 4));
    }
}

#[test]
fn distant_agents_take_turns_and_none_returns_stale() {
    let Some(host) = host() else { return };
    for path in Path::ALL {
        let mut game = Game::new(&host, path);
        game.renderer.options.pixel_error = 1.2;
        game.eye.z = 6.5;
        let balls: Vec<_> = (0..40).map(|_| ball_at(&mut game, Vec3::ZERO, 0.0)).collect();
        assert_eq!(game.frame(0.0).counts.posed, 40);
        let turns = [0; 4].map(|_| game.frame(0.0).counts.posed);
        assert!(turns == [10; 4] || turns == [20; 4], "{path}: {turns:?}");

        // They move on while the camera looks away.
        game.gaze = Vec3::Z;
        assert_eq!(game.frame(0.0).counts.posed, 0);
        balls.iter().for_each(|ball| game.world.get::<&mut Agent>(*ball).unwrap().layers = play(0, 1.0));
        game.gaze = Vec3::NEG_Z;
        let (area, x) = game.frame(0.0).red();
        assert!(area < 100, "{path}: {area} pixels around {x}");
        assert!((x - 83.7).abs() < 1.0, "{path}: {area} pixels around {x}");

        // Newcomers take over their places, and must not inherit their matrices.
        game.world.clear();
        (0..40).for_each(|_| _ = ball_at(&mut game, Vec3::ZERO, 0.0));
        let (area, x) = game.frame(0.0).red();
        assert!(area < 100, "{path}: {area} pixels around {x}");
        assert!((x - 64.0).abs() < 1.0, "{path}: {area} pixels around {x}");
    }
}

#[test]
fn when_the_pool_overflows_the_farthest_become_impostors() {
    let Some(host) = host() else { return };
    for path in Path::ALL {
        let mut game = Game::new(&host, path);
        let options = &mut game.renderer.options;
        options.pixel_error = 0.001;
        options.matrix_budget = 3 * 4 * 48;
        // Only impostors show. The clip ends two units to the right, in line with the eye.
        options.draw_meshes = false;
        for z in [-8.0, 0.0, -6.0, -2.0, -4.0] {
            ball_at(&mut game, Vec3::new(-2.0, 0.0, z), 1.0);
        }
        for (eye, gaze) in [(5.0, Vec3::NEG_Z), (-13.0, Vec3::Z), (5.0, Vec3::NEG_Z)] {
            game.eye.z = eye;
            game.gaze = gaze;
            let shot = game.frame(0.0);
            assert_eq!((shot.counts.drawn, shot.counts.posed, shot.counts.overflowed), (5, 3, 2), "{path}");
            let (area, x) = shot.red();
            // A ball covers 27 pixels at a distance of 11, and 40 at the 9 of the next nearer one.
            assert!((20..32).contains(&area), "{path}: {area} pixels around {x}");
            assert!((x - 64.0).abs() < 0.6, "{path}: {area} pixels around {x}");
        }
    }
}

#[test]
fn calls_do_not_grow_with_agents_and_a_moving_agent_uploads_44_bytes() {
    let Some(host) = host() else { return };
    let traffic = |agents, moving: bool| {
        let mut game = Game::new(&host, Path::Gpu);
        game.renderer.options.shadows = true;
        scatter(&mut game, agents);
        game.frame(0.1);
        for transform in game.world.query_mut::<&mut Transform>() {
            transform.position.x += f32::from(moving);
        }
        game.frame(0.1);
        game.renderer.traffic()
    };
    let few = traffic(10, true);
    let many = traffic(3010, true);
    let standing = traffic(3010, false);
    assert_eq!((few.draws, few.dispatches), (many.draws, many.dispatches));
    assert_eq!(many.uploaded_bytes - few.uploaded_bytes, 3000 * 44);
    assert_eq!(many.uploaded_bytes - standing.uploaded_bytes, 3010 * 20);
}

#[test]
fn a_crowd_may_grow_shrink_and_change_path_between_frames() {
    let Some(host) = Host::with_binding(1 << 20) else { return };
    let mut game = Game::new(&host, Path::Gpu);
    assert_eq!(game.frame(0.0).counts.drawn, 0);
    ball_at(&mut game, Vec3::ZERO, 0.5);
    let alone = game.frame(0.0);
    // More than one chunk of this device holds, all far behind the first.
    let others: Vec<_> = (0..9000).map(|_| ball_at(&mut game, Vec3::new(9.0, 0.0, -45.0), 0.0)).collect();
    for path in [Path::Gpu, Path::Simd, Path::Gpu] {
        game.simulation.set_crowd_path(path);
        let shot = game.frame(0.0);
        assert_eq!((shot.counts.drawn, shot.counts.rasterised), (9001, 9000), "{path}");
        assert!(shot.differing(&alone, 4) <= 4, "{path}");
    }
    others.into_iter().for_each(|entity| game.world.despawn(entity).unwrap());
    assert_eq!(game.frame(0.0).counts.drawn, 1);
}

#[test]
fn opacity_is_the_share_of_pixels_left_of_a_mesh_an_impostor_and_a_shadow() {
    let Some(host) = host() else { return };
    for path in Path::ALL {
        let mut game = Game::new(&host, path);
        let ball = ball_at(&mut game, Vec3::new(0.0, 0.0, 3.5), 0.0);
        let at = |game: &mut Game<'_>, opacity| {
            game.world.insert_one(ball, Opacity(opacity)).unwrap();
            game.frame(0.0)
        };
        for impostor in [false, true] {
            game.renderer.options.pixel_error = if impostor { 100.0 } else { 1.0 };
            let whole = at(&mut game, 1.0).red().0 as f32;
            assert_eq!(game.frame(0.0).counts.impostors, u64::from(impostor));
            for opacity in [0.7, 0.25, 0.0, 1.0] {
                let share = at(&mut game, opacity).red().0 as f32 / whole;
                assert!((share - opacity).abs() < 0.02, "{path}: {share} for {opacity}");
            }
        }

        // The ball is high above the view, and only its shadow shows.
        let options = &mut game.renderer.options;
        options.pixel_error = 1.0;
        options.shadows = true;
        options.ground = true;
        options.lighting.to_sun = Vec3::Y;
        game.eye = Vec3::new(0.0, 1.5, 0.5);
        game.gaze = Vec3::new(0.0, -3.0, -1.0);
        game.world.insert_one(ball, Transform::at(Vec3::Y * 3.0)).unwrap();
        let light =
            |shot: Shot| shot.pixels.iter().map(|pixel| (f32::from(pixel[1]) / 255.0).powf(2.2)).sum::<f32>();
        let [none, half, full] = [0.0, 0.5, 1.0].map(|opacity| light(at(&mut game, opacity)));
        assert!(none - full > 10.0, "{none} {half} {full}");
        assert!(((none - half) / (none - full) - 0.5).abs() < 0.08, "{none} {half} {full}");
    }
}

#[test]
fn lines_have_their_width_in_pixels_and_hide_unless_on_top() {
    let Some(host) = host() else { return };
    for reversed_z in [false, true] {
        let mut format =
            TargetFormat::new(wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureFormat::Depth32Float);
        format.reversed_z = reversed_z;
        let mut game = Game::with_format(&host, Path::Simd, format);
        let pen = Pen::new(Vec4::new(1.0, 0.0, 0.0, 1.0), 4.0);
        let mut area = |wall: f32, draw: &dyn Fn(&mut Lines)| {
            game.wall = wall;
            game.renderer.lines.clear();
            draw(&mut game.renderer.lines);
            game.frame(0.0).red().0
        };
        // At a distance of four, two units are 32 pixels; the round ends add a disc.
        let left = Vec3::new(-1.0, 0.5, 1.0);
        let right = Vec3::new(1.0, 0.5, 1.0);
        let whole = area(900.0, &|lines| lines.line(pen, left, right));
        assert!((32 * 4 + 4..=32 * 4 + 13).contains(&whole), "{whole}");
        assert_eq!(area(3.0, &|lines| lines.line(pen, left, right)), 0);
        assert_eq!(area(3.0, &|lines| lines.line(pen.on_top(), left, right)), whole);
        // From 16 pixels below the middle, past the eye: 48 pixels to the edge.
        let passing =
            area(900.0, &|lines| lines.strip(pen, [1.0, 9.0, 20.0].map(|z| Vec3::new(0.0, -0.5, z))));
        assert!((48 * 4..=48 * 4 + 7).contains(&passing), "{passing}");
        // Seen face on, a flat box is a square of side 32.
        let flat = Bounds { min: left - Vec3::Y, max: right + Vec3::Y };
        let square = area(900.0, &|lines| lines.bounds(pen, flat, Affine3A::IDENTITY));
        assert!((36 * 36 - 28 * 28 - 12..=36 * 36 - 28 * 28).contains(&square), "{square}");
        assert_eq!(area(900.0, &|lines| lines.dot(pen, Vec3::NAN)), 0);
    }
}

#[test]
fn skinned_vertices_are_packed_unless_the_character_is_far_from_its_origin() {
    let Some(host) = host() else { return };
    let [near, far] = [0.0, 1000.0].map(|offset| {
        let mut raw = crate::rigs::ball();
        raw.meshes[0].positions.iter_mut().for_each(|position| position.x += offset);
        let mut game = Game::new(&host, Path::Simd);
        game.renderer.options.skin_in = SkinIn::Cpu;
        game.renderer.options.lod = false;
        game.renderer.options.cull = false;
        let character = game.simulation.add_character(crate::rigs::bake(&raw));
        game.world.spawn((Agent::new(character), Transform::IDENTITY));
        game.frame(0.0);
        game.renderer.agent_batches().next().unwrap().shapes.size()
    });
    assert!((1.9..2.1).contains(&(far as f32 / near as f32)), "{near} and {far} bytes");
}
