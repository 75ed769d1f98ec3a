//! Particles against the ground's walls.

use throng::glam::{Vec2, Vec3, Vec3Swizzles};
use throng::navigation::{Area, Wall, WallId};

use crate::*;

const STEP: f32 = 1.0 / 60.0;

fn rectangle([x0, z0, x1, z1]: [f32; 4]) -> Wall {
    Wall::rectangle(Area::new(Vec2::new(x0, z0), Vec2::new(x1, z1)).unwrap())
}

fn add(runner: &mut Runner, wall: Wall) -> WallId {
    runner.simulation.ground_mut().add_wall(wall).unwrap()
}

#[test]
fn no_fast_point_or_body_leaves_a_room_of_thin_walls_until_one_is_taken_away() {
    for body in ["speed = [20, 60]", "speed = 9\nbody = [1, 1, 1]\nsize = 0.1"] {
        let effect = effect(&format!(
            "capacity = 300\nbursts = [{{ count = 300 }}]\nlifetime = 9\nshape = {{ kind = 'disc', radius = 0.5 }}\n{body}\n\
             colliders = [{{ kind = 'walls', height = 50, bounce = 0.9 }}]"
        ));
        for path in paths() {
            let mut runner = runner(path);
            let sides = [
                [-3.0, -2.0, 3.0, -1.99],
                [-3.0, 2.0, 3.0, 2.01],
                [-3.01, -2.0, -3.0, 2.0],
                [3.0, -2.0, 3.01, 2.0],
            ];
            let walls = sides.map(|side| add(&mut runner, rectangle(side)));
            let entity = runner.spawn(Emitter::new(effect.clone()));
            let outside = |runner: &mut Runner| {
                run(runner, 40, STEP);
                let all = runner.particles(entity, 0).unwrap();
                all.iter()
                    .filter(|each| each.position.xz().abs().cmpgt(Vec2::new(3.001, 2.001)).any())
                    .count()
            };
            assert_eq!(outside(&mut runner), 0, "{path}: {body}");
            runner.simulation.ground_mut().remove_wall(walls[1]);
            assert!(outside(&mut runner) > 40, "{path}: {body}");
        }
    }
}

#[test]
fn drops_land_on_top_of_a_rectangle_a_slanted_wall_and_a_pillar_and_nowhere_else() {
    let effect = effect(
        "capacity = 6000\nbursts = [{ count = 6000 }]\nlifetime = 9\nposition = [0, 3, 0]\nvelocity = [0, -5, 0]\n\
         shape = { kind = 'box', size = [12, 0, 12] }\nreport_hits = true\n\
         colliders = [{ kind = 'walls', height = 2, kill = true }, { kind = 'ground', kill = true }]",
    );
    let walls = [
        rectangle([-5.0, -5.0, -1.0, -3.0]),
        Wall::segment(Vec2::new(-4.0, 4.0), Vec2::new(3.0, -2.0), 0.3).unwrap(),
        Wall::segment(Vec2::splat(4.0), Vec2::splat(4.0), 1.0).unwrap(),
    ];
    let ends = [Vec2::new(-4.0, 4.0), Vec2::new(3.0, -2.0)];
    for path in paths() {
        let mut runner = runner(path);
        walls.iter().for_each(|wall| _ = add(&mut runner, *wall));
        runner.spawn(Emitter::new(effect.clone()));
        let mut places: Vec<Vec3> = Vec::new();
        for _ in 0..12 {
            runner.step(0.1).unwrap();
            places.extend(runner.simulation.hits().iter().map(|hit| hit.position));
        }
        assert_eq!(places.len(), 6000, "{path}");
        for place in places.iter().filter(|place| ends.iter().all(|end| end.distance(place.xz()) > 0.45)) {
            let [block, slanted, pillar] = walls.map(|wall| wall.distance(place.xz()));
            let dome = 1.0 + (1.0 - (pillar + 1.0).powi(2)).sqrt();
            let expected = if block.min(slanted) < 0.0 {
                2.0
            } else if pillar < 0.0 {
                dome
            } else {
                0.0
            };
            let is_at_edge = block.abs().min(slanted.abs()) < 1e-3 || pillar.abs() < 0.15;
            assert!(is_at_edge || (place.y - expected).abs() < 0.01, "{path}: {place}, not at {expected}");
        }
    }
}
