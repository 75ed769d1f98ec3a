//! Points against obstacles.

use throng::glam::Vec3;

use crate::*;

#[test]
fn a_bounce_matches_the_closed_form() {
    let effect = effect(
        "capacity = 100\nrate = 200\nduration = 0.5\nlifetime = 9\nposition = [0, 5, 0]
        forces = [{ kind = 'gravity', acceleration = [0, -10, 0] }]\ncolliders = [{ kind = 'plane', bounce = 0.6 }]",
    );
    for path in paths() {
        let particles = particles(path, &effect, 108, 1.0 / 60.0);
        assert_eq!(particles.len(), 100);
        for particle in particles {
            // It lands after one second, at 10 m/s.
            let since = particle.age as f32 - 1.0;
            assert!(
                (particle.position.y - (6.0 * since - 5.0 * since * since)).abs() < 1e-3,
                "{path}: {particle:?}"
            );
        }
    }
}

#[test]
fn drag_acts_on_a_bounce_wherever_in_the_step_it_falls() {
    let effect = effect(
        "capacity = 100\nrate = 1000\nduration = 0.1\nlifetime = 9\nposition = [0, 2, 0]\nvelocity = [0, -10, 0]
        forces = [{ kind = 'drag', coefficient = 2 }]\ncolliders = [{ kind = 'plane', bounce = 0.5 }]",
    );
    for path in paths() {
        let particles = particles(path, &effect, 60, 1.0 / 60.0);
        assert_eq!(particles.len(), 100);
        for particle in particles {
            // Half of the way that it would have gone below the plane.
            let expected = 0.5 * (5.0 * (1.0 - (-2.0 * particle.age as f32).exp()) - 2.0);
            assert!((particle.position.y - expected).abs() < 1e-3, "{path}: {particle:?}");
        }
    }
}

#[test]
fn the_obstacle_met_first_acts_first_whatever_the_order_of_the_list() {
    for (ground_kills, survivors) in [(true, 200), (false, 0)] {
        let effect = effect(&format!(
            "capacity = 200\nbursts = [{{ count = 200 }}]\nlifetime = 9\nposition = [0, 3, 0]\nvelocity = [0, -30, 0]
            shape = {{ kind = 'box', size = [1, 1, 1] }}
            colliders = [{{ kind = 'plane', kill = {ground_kills}, bounce = 1 }},
                {{ kind = 'box', position = [0, 0.2, 0], size = [10, 0.02, 10], bounce = 1, kill = {} }}]",
            !ground_kills
        ));
        for path in paths() {
            assert_eq!(particles(path, &effect, 20, 1.0 / 60.0).len(), survivors, "{path}");
        }
    }
}

#[test]
fn friction_stops_a_slide_where_coulomb_says_and_holds_it_on_a_slope() {
    let slide = |speed: f32, normal: &str| {
        effect(&format!(
            "capacity = 1\nbursts = [{{ count = 1 }}]\nlifetime = 9\nvelocity = [{speed}, 0, 0]
            forces = [{{ kind = 'gravity', acceleration = [0, -10, 0] }}]
            colliders = [{{ kind = 'plane', normal = {normal}, friction = 0.5 }}]"
        ))
    };
    for path in paths() {
        let level = particles(path, &slide(4.0, "[0, 1, 0]"), 120, 1.0 / 60.0)[0];
        assert!(level.position.distance(Vec3::X * 1.6) < 2e-3, "{path}: {level:?}");
        assert!(level.velocity.length() < 1e-5, "{path}: {level:?}");
        let gentle = particles(path, &slide(0.0, "[0.3, 1, 0]"), 120, 1.0 / 60.0)[0];
        assert!(gentle.position.length() < 1e-3, "{path}: {gentle:?}");
        let steep = particles(path, &slide(0.0, "[1, 1, 0]"), 120, 1.0 / 60.0)[0];
        assert!((steep.position.length() - 10.0 * 0.5_f32.sqrt()).abs() < 0.02, "{path}: {steep:?}");
    }
}

#[test]
fn fast_particles_do_not_pass_through_thin_solids() {
    let solids = [
        "kind = 'plane'",
        "kind = 'sphere', radius = 0.1",
        "kind = 'box', size = [1, 0.01, 1], rotation = [0, 30, 10]",
        "kind = 'capsule', from = [-1, 0, 0], to = [1, 0, 0], radius = 0.1",
    ];
    for (path, solid) in paths().flat_map(|path| solids.map(|solid| (path, solid))) {
        let hail = |kill: bool| {
            effect(&format!(
                "capacity = 200\nrate = 2000\nduration = 0.1\nlifetime = 9\nposition = [0, 4, 0]\nvelocity = [0, -60, 0]
                shape = {{ kind = 'disc', radius = 0.05 }}\ncolliders = [{{ {solid}, bounce = 1, kill = {kill} }}]"
            ))
        };
        let bounced = particles(path, &hail(false), 12, 1.0 / 60.0);
        assert_eq!(bounced.len(), 200);
        for particle in bounced {
            assert!(particle.velocity.y > 0.0, "{path}, {solid}: {particle:?}");
            assert!(particle.position.y > 0.0, "{path}, {solid}: {particle:?}");
            assert!((particle.velocity.length() - 60.0).abs() < 1e-2, "{path}, {solid}: {particle:?}");
        }
        let (runner, entity) = play(path, &hail(true), 12, 1.0 / 60.0);
        assert_eq!(
            (runner.particles(entity, 0).unwrap().len(), runner.tally(entity, 0).alive),
            (0, 0),
            "{path}, {solid}"
        );
    }
}

#[test]
fn what_passes_by_is_untouched_and_what_starts_inside_is_put_out() {
    for path in paths() {
        let passing = effect(
            "capacity = 50\nrate = 100\nlifetime = 0.5\nposition = [1.05, 4, 0]\nvelocity = [0, -20, 0]
            colliders = [{ kind = 'sphere', radius = 1 }, { kind = 'box', size = [2, 2, 2] }]",
        );
        let passed = particles(path, &passing, 30, 1.0 / 60.0);
        assert!(passed.len() == 50, "{path}");
        assert!(passed.iter().all(|particle| particle.velocity == Vec3::NEG_Y * 20.0), "{path}");
        let inside =
            effect("capacity = 1\nrate = 1\nlifetime = 1\ncolliders = [{ kind = 'sphere', radius = 2 }]");
        assert!((particles(path, &inside, 2, 0.1)[0].position.length() - 2.0).abs() < 1e-5, "{path}");
    }
}
