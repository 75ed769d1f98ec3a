//! Particles against the crowd, and the hits that come back.

use throng::Transform;
use throng::glam::{Vec2, Vec3, Vec3Swizzles};
use throng::navigation::{Area, HeightMap};
use throng::particles::Hit;
use throng::steering::Steer;

use crate::*;

const STEP: f32 = 1.0 / 30.0;

/// Each pair of a crowd's path and the particles' that works.
fn runners() -> impl Iterator<Item = (String, Runner)> {
    let mixed = paths().map(|path| (Path::Simd, path));
    mixed.chain(GPU.as_ref().map(|_| (Path::Gpu, Path::Gpu))).map(|(crowd, particles)| {
        let mut runner = runner(particles);
        runner.simulation.set_crowd_path(crowd);
        (format!("{particles} in a crowd on {crowd}"), runner)
    })
}

fn stand(runner: &mut Runner, place: Vec2, radius: f32, team: u8) -> Entity {
    let mut steer = Steer::new(radius, 1.0);
    steer.team = team;
    steer.holds_ground = true;
    runner.world.spawn((Transform::at(Vec3::new(place.x, 0.0, place.y)), steer))
}

fn hits_of(runner: &mut Runner, steps: u32) -> Vec<Hit> {
    let mut hits = Vec::new();
    for _ in 0..steps {
        runner.step(STEP).unwrap();
        hits.extend_from_slice(runner.simulation.hits());
    }
    hits
}

#[test]
fn rain_splashes_on_each_head_on_a_slope_and_on_the_ground_between() {
    let effect = effect(
        "name = 'drops'\ncapacity = 9000\nbursts = [{ count = 9000 }]\nlifetime = 9\nposition = [0, 5, 0]\n\
         velocity = [0, -9, 0]\nshape = { kind = 'box', size = [14, 0, 14] }\nreport_hits = true\n\
         colliders = [{ kind = 'crowd', kill = true, height = 1.8, teams = [0, 1] }, { kind = 'ground', kill = true }]\n\
         [[emitter]]\ncapacity = 9000\nparent = { name = 'drops', on = 'collision' }\nlifetime = 9",
    );
    let ground = |point: Vec2| point.x * 0.1;
    let area = Area::new(Vec2::splat(-20.0), Vec2::splat(20.0)).unwrap();
    for (name, mut runner) in runners() {
        runner.simulation.ground_mut().set_heights(Some(HeightMap::new(area, [3, 3], ground).unwrap()));
        // They are of two size classes, and every third is of a team that the rain does not meet.
        let agents = Vec::from_iter((0..49).map(|index| {
            let place = Vec2::new((index % 7) as f32, (index / 7) as f32) * 2.0 - 6.0;
            let radius = [0.5, 0.2][index % 2];
            (stand(&mut runner, place, radius, index as u8 % 3), place, radius, index % 3 < 2)
        }));
        let entity = runner.spawn(Emitter::new(effect.clone()));
        let hits = hits_of(&mut runner, 24);
        assert_eq!(hits.len(), 9000, "{name}");
        assert!(hits.is_sorted_by_key(|hit| (hit.step, hit.particle)), "{name}");
        for hit in &hits {
            let share = |place: Vec2, radius: f32| place.distance(hit.position.xz()) / radius;
            if agents.iter().any(|(_, place, radius, _)| (share(*place, *radius) - 0.95).abs() < 0.06) {
                continue;
            }
            let under =
                agents.iter().find(|(_, place, radius, is_met)| *is_met && share(*place, *radius) < 1.0);
            let height = under.map_or(ground(hit.position.xz()), |(_, place, radius, _)| {
                ground(*place) + 1.8 - radius + radius * (1.0 - share(*place, *radius).powi(2)).sqrt()
            });
            assert_eq!(
                (hit.agent, hit.entity),
                (under.map(|agent| agent.0), Some(entity)),
                "{name}: {}",
                hit.position
            );
            assert!((hit.position.y - height).abs() < 0.02, "{name}: {}, not at {height}", hit.position);
            assert_eq!(hit.velocity, Vec3::NEG_Y * 9.0);
        }
        runner.fetch().unwrap();
        let splashes = runner.particles(entity, 1).unwrap();
        let on_heads =
            splashes.iter().filter(|splash| splash.position.y - ground(splash.position.xz()) > 1.2).count();
        assert_eq!(on_heads, hits.iter().filter(|hit| hit.agent.is_some()).count(), "{name}");
        assert!((600..900).contains(&on_heads), "{name}: {on_heads}");
    }
}

#[test]
fn a_fast_point_or_a_body_meets_the_first_agent_in_its_way_and_bounces_back() {
    for (keys, steps) in
        [("velocity = [300, 0, 0]", 4), ("velocity = [30, 0, 0]\nbody = [1, 1, 1]\nsize = 0.1", 12)]
    {
        let effect = effect(&format!(
            "capacity = 1\nbursts = [{{ count = 1, time = 0.04 }}]\nlifetime = 9\nposition = [0, 1, 0]\n{keys}\n\
             report_hits = true\ncolliders = [{{ kind = 'crowd', bounce = 1 }}]"
        ));
        for (name, mut runner) in runners() {
            let [_, first, _] = [7.0, 5.0, 6.0].map(|x| stand(&mut runner, Vec2::X * x, 0.3, 0));
            let entity = runner.spawn(Emitter::new(effect.clone()));
            let hits = hits_of(&mut runner, steps);
            assert_eq!(hits.first().map(|hit| hit.agent), Some(Some(first)), "{name}: {keys}");
            assert!((4.5..4.71).contains(&hits[0].position.x), "{name}: {}", hits[0].position);
            if !keys.contains("body") {
                runner.fetch().unwrap();
                assert!(runner.particles(entity, 0).unwrap()[0].velocity.x < -299.0, "{name}");
            }
        }
    }
}

#[test]
fn a_late_hit_never_names_the_agent_that_has_taken_a_slot_since() {
    let effect = effect(
        "capacity = 99\nrate = 30\nlifetime = 1\nposition = [0, 1.9, 0]\nvelocity = [0, -9, 0]\nreport_hits = true\n\
         colliders = [{ kind = 'crowd', kill = true }]",
    );
    for (name, mut runner) in runners() {
        let target = stand(&mut runner, Vec2::ZERO, 0.3, 0);
        stand(&mut runner, Vec2::X * 9.0, 0.3, 0);
        runner.spawn(Emitter::new(effect.clone()));
        assert!(
            hits_of(&mut runner, 4).iter().filter(|hit| hit.agent == Some(target)).count() >= 2,
            "{name}"
        );
        runner.world.despawn(target).unwrap();
        let mut later = hits_of(&mut runner, 1);
        stand(&mut runner, Vec2::Y * 9.0, 0.3, 0);
        later.extend(hits_of(&mut runner, 4));
        assert!(later.len() <= 2 && later.iter().all(|hit| hit.agent.is_none()), "{name}: {}", later.len());
    }
}

#[test]
fn hits_that_the_device_has_no_room_for_are_counted_in_an_error() {
    let Some(path) = GPU.as_ref().map(|_| Path::Gpu) else { return };
    let keys = "capacity = 17000\nbursts = [{ count = 17000 }]\nlifetime = 1\nvelocity = [0, -1, 0]\n\
                report_hits = true\ncolliders = [{ kind = 'plane', kill = true }]";
    let (mut runner, _) = play(path, &effect(keys), 1, STEP);
    let error = runner.step(STEP).unwrap_err().to_string();
    assert!(error.starts_with("616 hits of particles were lost"), "{error}");
    assert_eq!(runner.simulation.hits().len(), 16_384);
}

#[test]
fn particles_on_the_cpu_say_that_they_cannot_meet_a_crowd_on_the_device() {
    let mut runner = runner(Path::Simd);
    runner.simulation.set_crowd_path(Path::Gpu);
    runner.spawn(Emitter::new(effect(
        "capacity = 9\nrate = 1\nlifetime = 1\ncolliders = [{ kind = 'crowd' }]",
    )));
    runner.step(STEP).unwrap();
    stand(&mut runner, Vec2::ZERO, 0.3, 0);
    let error = runner.step(STEP).unwrap_err().to_string();
    assert!(error.ends_with("an effect that collides with it needs that path too"), "{error}");
}
