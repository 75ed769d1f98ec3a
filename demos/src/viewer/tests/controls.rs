use std::sync::{Arc, Mutex};

use throng::Skinning;
use throng::embed::{SkinIn, level_color};
use throng::glam::{Vec2, Vec3};

use super::*;
use crate::input::Orbit;

fn festival() -> Option<Viewer> {
    viewer("festival", |options| {
        options.agents = Some(40);
        options.particles = Some(4000);
    })
}

#[test]
fn a_scene_whose_paths_and_places_change_goes_on_like_one_left_alone() {
    let Some(mut steady) = festival() else { return };
    let mut changed = festival().unwrap();
    let start = still(&mut steady);
    let changes: [fn(&mut Controls); 7] = [
        |controls| controls.crowd_path = Path::Gpu,
        |controls| controls.particle_path = Path::Simd,
        |controls| {
            controls.skin_in = SkinIn::Compute;
            controls.threads = 3;
        },
        |controls| {
            controls.crowd_path = Path::Scalar;
            controls.particle_path = Path::Gpu;
        },
        |controls| {
            controls.skin_in = SkinIn::Cpu;
            controls.cull = false;
        },
        |controls| {
            controls.crowd_path = Path::Gpu;
            controls.particle_path = Path::Scalar;
        },
        |controls| {
            controls.crowd_path = Path::Simd;
            controls.threads = 1;
        },
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let before = still(&mut changed);
        change(&mut changed.controls);
        assert!(frame(&mut changed, 0.0).changed, "{}", messages(&changed));
        let settings = changed.scene.simulation.settings();
        assert_eq!(settings.crowd_path, changed.controls.crowd_path);
        assert_eq!(settings.particle_path, changed.controls.particle_path);
        assert_eq!(changed.scene.render.skin_in, changed.controls.skin_in);
        let jump = changed.picture().unwrap().share_differing(&before, 24);
        assert!(jump < 0.004, "change {index} moved {jump} of the picture");
        for viewer in [&mut steady, &mut changed] {
            for _ in 0..4 {
                frame(viewer, 1.0 / 30.0);
            }
        }
    }
    let expected = still(&mut steady);
    let found = still(&mut changed);
    let [drift, motion] = [&found, &start].map(|picture| picture.share_differing(&expected, 24));
    assert!(drift < motion / 5.0, "it differs by {drift}, and has moved by {motion}");
    assert!(unread_messages(&mut changed).contains("the vertex shader does"));
}

#[test]
fn the_scene_runs_on_the_threads_and_by_the_clock_that_are_set() {
    let Some(mut viewer) = viewer("grid", |options| options.agents = Some(1)) else { return };
    let seen = Arc::new(Mutex::new((0, 0.0)));
    let orbit = viewer.scene.orbit;
    let report = Arc::clone(&seen);
    viewer.scene.camera_path = Some(Box::new(move |seconds| {
        *report.lock().unwrap() = (rayon::current_num_threads(), seconds);
        orbit
    }));
    let mut after = |change: fn(&mut Viewer)| {
        change(&mut viewer);
        frame(&mut viewer, 0.5);
        *seen.lock().unwrap()
    };
    assert_eq!(after(|viewer| viewer.controls.threads = 5), (5, 0.5));
    let slow_on_one_thread = |viewer: &mut Viewer| {
        viewer.controls.threads = 1;
        viewer.controls.speed = 0.25;
    };
    assert_eq!(after(slow_on_one_thread), (1, 0.625));
    let pause = |viewer: &mut Viewer| {
        viewer.controls.paused = true;
        viewer.controls.speed = 1.0;
    };
    assert_eq!(after(pause), (1, 0.625));
    assert_eq!(after(|viewer| viewer.steps_once = true), (1, 0.625 + STEP));
    assert_eq!(after(|_| {}), (1, 0.625 + STEP));
}

#[test]
fn counts_change_and_one_that_cannot_be_had_is_put_back() {
    let Some(mut viewer) = festival() else { return };
    viewer.controls.agents = 90;
    viewer.controls.particles = 1000;
    assert!(frame(&mut viewer, STEP).changed);
    assert_eq!(viewer.scene.agents, 90);
    assert_eq!(viewer.scene.particles, 1000);
    let simulated = viewer.figures.counts.simulated;
    let before = viewer.controls;
    assert!(simulated >= 90);
    for (what, excess) in [
        ("agents", Controls { agents: usize::MAX, lod: false, ..before }),
        ("particles", Controls { particles: usize::MAX / 2, crowd_path: Path::Gpu, ..before }),
    ] {
        viewer.controls = excess;
        assert!(!frame(&mut viewer, STEP).changed);
        assert!(messages(&viewer).contains(&format!("{what} do not fit")), "{}", messages(&viewer));
        assert_eq!(viewer.controls, before);
        assert_eq!(viewer.figures.counts.simulated, simulated);
        assert_eq!(viewer.scene.simulation.settings().crowd_path, Path::Simd);
    }
}

#[test]
fn skinning_changes_to_what_a_scene_built_with_it_shows() {
    let close_up = |skinning| {
        let mut viewer = viewer("viewer", |options| {
            options.agents = Some(1);
            options.skinning = skinning;
        })?;
        viewer.scene.orbit.distance = 1.5;
        Some(viewer)
    };
    let Some(mut linear) = close_up(Skinning::LinearBlend) else { return };
    let mut dual = close_up(Skinning::DualQuaternion).unwrap();
    assert_ne!(still(&mut linear), still(&mut dual));
    linear.controls.skinning = Skinning::DualQuaternion;
    assert_eq!(still(&mut linear), still(&mut dual));

    let mut twist = viewer("twist", |_| {}).unwrap();
    let before = still(&mut twist);
    twist.controls.skinning = Skinning::DualQuaternion;
    assert!(!twist.can_set_skinning());
    assert_eq!(still(&mut twist), before);
}

#[test]
fn each_debug_view_shows_and_leaves_no_trace() {
    let Some(mut viewer) = festival() else { return };
    let plain = still(&mut viewer);
    let off = DebugViews::default();
    for views in [
        DebugViews { skeletons: true, ..off },
        DebugViews { levels: true, ..off },
        DebugViews { bounds: true, ..off },
        DebugViews { paths: true, ..off },
    ] {
        viewer.controls.views = views;
        assert!(still(&mut viewer).share_differing(&plain, 24) > 0.003, "{views:?}");
        viewer.controls.views = off;
        assert!(still(&mut viewer).share_differing(&plain, 24) < 0.0005, "{views:?}");
    }
}

#[test]
fn an_agent_takes_the_colour_of_its_level_from_full_detail_to_impostor() {
    for path in [Path::Simd, Path::Gpu] {
        let one = |options: &mut SceneOptions| {
            options.agents = Some(1);
            options.settings.crowd_path = path;
        };
        let Some(mut viewer) = viewer("grid", one) else { return };
        let target = Vec3::Y * 1.1;
        viewer.controls.views.levels = true;
        viewer.scene.camera_path = None;
        for (distance, level) in [(0.6, Some(0)), (45.0, None)] {
            viewer.scene.orbit = Orbit { target, yaw: 0.0, pitch: 0.0, distance };
            let wanted = level_color(level).normalize();
            let linear = |pixel: &[u8; 3]| Vec3::from(pixel.map(|part| (f32::from(part) / 255.0).powf(2.2)));
            let mut hues =
                still(&mut viewer).pixels.into_iter().map(|pixel| linear(&pixel).normalize_or_zero());
            assert!(hues.any(|hue| hue.dot(wanted) > 0.995), "{level:?} on {path}");
        }
    }
}

#[test]
fn agents_report_from_the_gpu_only_while_a_view_needs_them() {
    let Some(mut viewer) = festival() else { return };
    let all = viewer.scene.world.query_mut::<&throng::Resident>().into_iter().len();
    let mut reporting = |skeletons| {
        viewer.controls.crowd_path = Path::Gpu;
        viewer.controls.views.skeletons = skeletons;
        for _ in 0..3 {
            frame(&mut viewer, STEP);
        }
        let world = &mut viewer.scene.world;
        let simulation = &viewer.scene.simulation;
        world
            .query_mut::<&throng::Resident>()
            .into_iter()
            .filter_map(|resident| simulation.report(resident))
            .count()
    };
    assert_eq!([false, true, false].map(&mut reporting), [0, all, 0]);
    assert!(all > 3);
}

#[test]
fn the_cameras_hand_over_without_a_jump_and_reset_gives_the_scene_its_own() {
    let Some(mut viewer) = viewer("crowd", |options| options.agents = Some(20)) else { return };
    let own = still(&mut viewer);
    viewer.camera.set_flying(true, &mut viewer.scene);
    assert_eq!(still(&mut viewer), own);
    viewer.camera.follow(Gesture::Turn(Vec2::splat(0.2)), &mut viewer.scene);
    let flown = still(&mut viewer);
    assert!(flown.share_differing(&own, 8) > 0.1);
    viewer.camera.set_flying(false, &mut viewer.scene);
    assert!(still(&mut viewer).share_differing(&flown, 24) < 0.002);
    viewer.camera.reset(&mut viewer.scene);
    assert!(still(&mut viewer).share_differing(&own, 24) < 0.002);
    assert!(viewer.scene.camera_path.is_some());
}

#[test]
fn the_figures_are_of_the_frames_since_the_last_change_and_the_panel_is_in_no_stage() {
    use throng::profile::Stage::*;
    let Some(mut viewer) = festival() else { return };
    viewer.controls.crowd_path = Path::Gpu;
    viewer.controls.shadows = true;
    for _ in 0..12 {
        frame(&mut viewer, 0.1);
    }
    let reading = &viewer.figures.reading;
    assert!([Steer, Animate, Particles, Draw].iter().all(|stage| reading.cpu[stage] > 0.0), "{reading:?}");
    let passes = [Steer, Cull, Pose, Particles, Shadows, Draw, DrawParticles];
    assert!(
        reading.lacks_timestamps || passes.iter().all(|stage| reading.gpu.contains_key(stage)),
        "{reading:?}"
    );
    assert!(![&reading.cpu, &reading.gpu].iter().any(|times| times.contains_key(&Other)), "{reading:?}");

    viewer.figures.restart();
    let panel = Times { panel_ms: Some(3.0), panel_gpu_ms: vec![0.5], ..Default::default() };
    // The hundredth frame completes a reading.
    [1.0; 98].into_iter().chain([7.0, 400.0]).for_each(|ms| viewer.figures.add(ms, &panel));
    let reading = &viewer.figures.reading;
    assert_eq!(reading.p50, Some(1.0));
    assert_eq!(reading.p99, Some(7.0));
    assert_eq!(reading.panel, [Some(3.0), Some(0.5)]);
    assert_eq!(reading.cpu, Default::default());
    assert_eq!(reading.gpu, Default::default());
}
