//! Finding the way round walls, over hills and to the nearest of several goals.

use throng::glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use throng::hecs::Entity;
use throng::internal::{Cpu, Navigator, Radii, UNREACHED};
use throng::navigation::{Destination, HeightMap, Wall, WallMap};
use throng::steering::{Obstacle, Steer};
use throng::{Path, Transform};

use super::{Field, RADIUS, SPEED, area};
use crate::rigs::Random;

/// Runs until the agent has arrived, and returns its places every quarter of a second.
fn trail(field: &mut Field, agent: Entity) -> Vec<Vec3> {
    let mut places = vec![field.place(agent)];
    while places.len() == 1 || !field.get::<Steer>(agent).arrived() {
        assert!(places.len() < 240, "on {} it is stuck at {:?}", field.path(), places.last());
        field.step(0.25);
        places.push(field.place(agent));
    }
    places
}

fn length(trail: &[Vec3]) -> f32 {
    trail.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

#[test]
fn a_plain_goal_leads_out_of_a_trap_of_obstacles_by_a_short_way() {
    for mut field in Field::all() {
        let corners =
            [vec3(-3.0, 0.0, -3.0), vec3(-3.0, 0.0, 0.0), vec3(3.0, 0.0, 0.0), vec3(3.0, 0.0, -3.0)];
        for ends in corners.windows(2) {
            field.world.spawn((Obstacle::wall(ends[0], ends[1], 0.05), Transform::IDENTITY));
        }
        // One goal is on the grid, and one far off it.
        for (goal, shortest) in [(1.0, 9.9), (20.0, 27.0)] {
            let agent = field.send(vec3(0.2, 0.0, -1.0), Vec3::Z * goal);
            let places = trail(&mut field, agent);
            assert!(field.place(agent).distance(Vec3::Z * goal) <= RADIUS, "{}", field.path());
            let walked = length(&places);
            assert!((shortest - RADIUS..shortest + 3.5).contains(&walked), "{}: {walked}", field.path());
            field.world.despawn(agent).unwrap();
        }
    }
}

#[test]
fn an_agent_says_when_a_gate_shuts_it_in_and_walks_on_when_that_opens() {
    for mut field in Field::all() {
        for wall in
            [[-4.0, -4.0, 4.0, -3.9], [-4.0, 3.9, 4.0, 4.0], [-4.0, -4.0, -3.9, 4.0], [3.9, -2.0, 4.0, 4.0]]
        {
            field.wall(wall);
        }
        let agent = field.send(vec3(-2.0, 0.0, 0.0), vec3(-2.0, 0.0, 6.0));
        field.run(1.0);
        assert!(!field.get::<Steer>(agent).goal_is_unreachable());
        let gate = field.wall([3.9, -4.0, 4.0, -2.0]);
        field.run(6.0);
        assert!(field.get::<Steer>(agent).goal_is_unreachable(), "{}", field.path());
        assert!(field.place(agent).z < 3.9 - 0.8 * RADIUS, "{}", field.path());

        field.simulation.ground_mut().remove_wall(gate).unwrap();
        // It goes on through a change of path too.
        field.run(1.0);
        assert!(!field.get::<Steer>(agent).goal_is_unreachable(), "{}", field.path());
        let path = field.path();
        field.simulation.set_crowd_path(Path::Simd);
        field.run(2.0);
        field.simulation.set_crowd_path(path);
        assert!(trail(&mut field, agent).iter().any(|place| place.x > 4.0));
    }
}

#[test]
fn each_takes_the_nearest_goal_by_path_that_it_fits_through_to() {
    for mut field in Field::all() {
        for wall in [[-8.0, 0.0, -0.5, 0.5], [0.5, 0.0, 8.0, 0.5]] {
            field.wall(wall);
        }
        let goals =
            Destination::new(&[area([-1.0, 2.0, 1.0, 4.0]), area([-1.0, -12.0, 1.0, -10.0])]).unwrap();
        for (radius, z) in [(0.3, 2.0), (0.6, -10.0)] {
            let agent = field.send(vec3(3.0, 0.0, -2.0), Vec3::ZERO);
            field.get::<Steer>(agent).radius = radius;
            field.get::<Steer>(agent).head_for(goals.clone());
            let end = trail(&mut field, agent).pop().unwrap();
            assert!(end.x.abs() <= 1.0 && (end.z - z).abs() < 1.0, "{}: {end}", field.path());
            field.world.despawn(agent).unwrap();
        }
    }
}

#[test]
fn more_own_goals_than_have_a_field_each_are_all_reached() {
    for mut field in Field::all() {
        field.wall([-6.0, -0.2, 6.0, 0.2]);
        for nth in 0..120_u8 {
            let place = vec3(f32::from(nth % 12) * 2.4 - 13.0, 0.0, f32::from(nth / 12) * 2.4 + 2.0);
            field.send(place.with_z(place.z - 26.0), place);
        }
        field.run(60.0);
        let late = field.world.query_mut::<&Steer>().into_iter().filter(|steer| !steer.arrived()).count();
        assert_eq!(late, 0, "{}", field.path());
    }
}

#[test]
fn a_way_goes_round_a_swamp_unless_that_is_cheap() {
    for mut field in Field::all() {
        for (cost, goes_round) in [(8.0, true), (1.0, false)] {
            let ground = field.simulation.ground_mut();
            ground.set_cost(area([-3.0, -2.0, 3.0, 2.0]), cost).unwrap();
            ground.cover(area([-6.0, -6.0, 6.0, 6.0]));
            let agent = field.send(vec3(0.5, 0.0, -5.0), vec3(0.5, 0.0, 5.0));
            assert_eq!(
                trail(&mut field, agent).iter().any(|place| place.x > 2.5),
                goes_round,
                "{}",
                field.path()
            );
            field.world.despawn(agent).unwrap();
        }
    }
}

#[test]
fn agents_stand_on_hills_climb_slowly_and_go_round_a_cliff() {
    let height = |point: Vec2| {
        0.5 * point.y + if point.x.abs() < 2.0 && point.y > 14.0 && point.y < 16.0 { 9.0 } else { 0.0 }
    };
    let hills = HeightMap::new(area([-10.0, 0.0, 10.0, 20.0]), [41; 2], height).unwrap();
    for mut field in Field::all() {
        field.simulation.ground_mut().set_heights(Some(hills.clone()));
        let agent = field.send(Vec3::Z * 2.0, Vec3::Z * 19.0);
        field.step(0.0);
        assert!((field.place(agent).y - 1.0).abs() < 1e-4, "{}", field.path());
        field.run(3.0);
        let speed = field.get::<Steer>(agent).velocity().length();
        assert!((speed / SPEED - 0.5).abs() < 0.04, "{}: {speed}", field.path());
        for place in trail(&mut field, agent) {
            assert!((place.y - 0.5 * place.z).abs() < 1e-3, "{}: {place}", field.path());
        }
    }
}

#[test]
fn nobody_is_pressed_or_runs_through_a_wall_of_no_thickness() {
    for mut field in Field::all() {
        let corners =
            [(-7.0, -7.0), (7.0, -7.0), (7.0, 5.0), (0.0, 9.0), (-7.0, 5.0), (-7.0, -7.0)].map(Vec2::from);
        for ends in corners.windows(2) {
            field.simulation.ground_mut().add_wall(Wall::segment(ends[0], ends[1], 0.0).unwrap()).unwrap();
        }
        let mut random = Random::new(1);
        for nth in 0..500 {
            let agent = field.send(random.vector().with_y(0.0) * 4.5, Vec3::Z * 30.0);
            let steer = field.get::<Steer>(agent);
            steer.speed = if nth % 50 == 0 { 60.0 } else { 3.0 };
            steer.mass = if nth % 7 == 0 { 1000.0 } else { 1.0 };
        }
        field.run(15.0);
        for place in field.places() {
            let is_inside =
                corners.windows(2).all(|ends| (ends[1] - ends[0]).perp_dot(place.xz() - ends[0]) > 0.0);
            assert!(is_inside, "{}: {place}", field.path());
        }
    }
}

#[test]
fn a_crowd_takes_a_second_door_when_the_first_is_jammed() {
    for mut field in Field::all() {
        let [without, with] = [false, true].map(|crowding| {
            field.world.clear();
            field.step(0.0);
            *field.simulation.ground_mut() = Default::default();
            field.simulation.ground_mut().set_crowding(crowding);
            field.simulation.ground_mut().cover(area([-12.0, -9.0, 12.0, 12.0]));
            for wall in [[0.0, -20.0, 0.5, -0.7], [0.0, 0.7, 0.5, 8.0], [0.0, 9.4, 0.5, 20.0]] {
                field.wall(wall);
            }
            let goal = Destination::new(&[area([9.0, -9.0, 12.0, 12.0])]).unwrap();
            for nth in 0..120_u8 {
                let agent = field.send(
                    vec3(-2.0 - f32::from(nth / 10) * 0.8, 0.0, f32::from(nth % 10) * 0.8 - 5.0),
                    Vec3::X,
                );
                field.get::<Steer>(agent).head_for(goal.clone());
            }
            field.run(30.0);
            field.places().iter().filter(|place| place.z > 6.0).count()
        });
        assert!(without < 3 && with > 15, "{}: {without} and {with}", field.path());
    }
}

#[test]
fn a_ground_that_is_too_large_is_refused_and_far_obstacles_are_still_dodged() {
    let mut field = Field::on(Path::Simd).unwrap();
    for x in [0.0, 1e5] {
        field.world.spawn((Obstacle::circle(1.0), Transform::at(vec3(x, 0.0, x))));
    }
    let agent = field.send(Vec3::Z * -5.0, Vec3::Z * 5.0);
    assert!(trail(&mut field, agent).iter().all(|place| place.length() > 1.0));
    field.wall([0.0, 0.0, 1e4, 1e4]);
    let error = field.simulation.step(&mut field.world, 0.1).unwrap_err().to_string();
    assert!(error.contains("give the ground a wider spacing"), "{error}");
}

#[test]
fn a_slow_agent_walks_on_from_the_grids_edge_to_a_far_goal() {
    for mut field in Field::all() {
        field.world.spawn((Obstacle::circle(1.0), Transform::at(Vec3::Z * 2.0)));
        let agent = field.send(Vec3::ZERO, Vec3::Z * 1000.0);
        for _ in 0..100 {
            field.step(0.1);
            assert!(!field.get::<Steer>(agent).arrived(), "{}: {}", field.path(), field.place(agent));
        }
        assert!(field.place(agent).z > 11.0, "{}", field.path());
    }
}

fn pen(field: &mut Field, half: f32) {
    for side in [-half, half] {
        field.wall([-half, side, half, side]);
        field.wall([side, -half, side, half]);
    }
}

#[test]
fn walls_hold_when_a_tiny_agent_joins_or_an_obstacle_is_very_far() {
    let mut field = Field::on(Path::Simd).unwrap();
    pen(&mut field, 50.0);
    field.world.spawn((Obstacle::circle(1.0), Transform::at(Vec3::Z * 1e8)));
    let agents = [0.3, 0.02].map(|radius| {
        let agent = field.send(vec3(radius * 9.0, 0.0, 48.0), Vec3::Z * 60.0);
        field.get::<Steer>(agent).radius = radius;
        agent
    });
    field.run(4.0);
    assert!(agents.iter().all(|agent| (48.0..50.0).contains(&field.place(*agent).z)), "{:?}", field.places());

    let mut field = Field::on(Path::Simd).unwrap();
    field.world.spawn((Obstacle::circle(1.0), Transform::at(Vec3::Z * 1e8)));
    let agent = field.send(Vec3::ZERO, Vec3::X * 2.0);
    assert!(length(&trail(&mut field, agent)) < 2.0);
}

#[test]
fn an_agent_walks_a_corridor_that_it_fits_and_says_so_of_one_that_it_does_not() {
    for mut field in Field::all() {
        for (width, fits) in [(2.5 * RADIUS, true), (1.4 * RADIUS, false)] {
            *field.simulation.ground_mut() = Default::default();
            field.wall([-5.0, -1.0, 5.0, 0.0]);
            field.wall([-5.0, width, 5.0, 2.0]);
            let agent = field.send(vec3(-3.0, 0.0, width / 2.0), vec3(3.0, 0.0, width / 2.0));
            field.run(if fits { 8.0 } else { 1.0 });
            let path = field.path();
            let steer = field.get::<Steer>(agent);
            assert_eq!([steer.arrived(), steer.goal_is_unreachable()], [fits, !fits], "{path}");
            field.world.despawn(agent).unwrap();
        }
    }
}

#[test]
fn an_agent_that_starts_inside_walls_that_touch_gets_out() {
    for mut field in Field::all() {
        for row in [-2.0, -1.0, 0.0, 1.0] {
            field.wall([-4.0, row, 4.0, row + 1.0]);
        }
        let agent = field.send(vec3(0.5, 0.0, 0.2), Vec3::Z * 5.0);
        assert!(length(&trail(&mut field, agent)) < 6.0, "{}", field.path());
    }
}

#[test]
fn a_destination_with_a_sealed_area_leads_to_its_far_one() {
    for mut field in Field::all() {
        pen(&mut field, 2.0);
        let agent = field.send(Vec3::Z * 3.0, Vec3::Z * 9.0);
        let areas = [area([-1.0, -1.0, 1.0, 1.0]), area([-1.0, 20.0, 1.0, 22.0])];
        field.get::<Steer>(agent).head_for(Destination::new(&areas).unwrap());
        assert!(trail(&mut field, agent).pop().unwrap().z >= 20.0, "{}", field.path());
    }
}

#[test]
fn a_goal_that_shares_a_field_is_still_reached_round_a_swamp() {
    let mut field = Field::on(Path::Simd).unwrap();
    field.simulation.ground_mut().set_cost(area([-3.0, -2.0, 3.0, 2.0]), 1000.0).unwrap();
    field.simulation.ground_mut().cover(area([-9.0, -9.0, 40.0, 40.0]));
    for nth in 0..36_u8 {
        let place = vec3(f32::from(nth % 6), 0.0, f32::from(nth / 6)) * 4.0 + vec3(15.0, 0.0, 15.0);
        field.send(place, place);
    }
    field.step(0.1);
    let agent = field.send(vec3(0.5, 0.0, -5.0), vec3(0.5, 0.0, 5.0));
    assert!(trail(&mut field, agent).iter().any(|place| place.x > 2.5));
}

/// A field over scattered walls, to the middle of a square of 200 m.
fn scattered(cpu: Cpu) -> Navigator {
    let mut navigator = Navigator::default();
    let is_wall = |x: u32, z: u32| {
        throng::random::unit(3, z / 4 * 50 + x / 4) < 0.2 && x.abs_diff(100).max(z.abs_diff(100)) > 9
    };
    navigator.ground.set_map(Some(WallMap::new([200; 2], 1.0, is_wall).unwrap()));
    navigator.ground.set_spacing(Some(0.5)).unwrap();
    navigator.ground.cover(area([0.0; 4]));
    navigator.keep_field(&Destination::new(&[area([100.0; 4])]).unwrap(), RADIUS);
    solve(&mut navigator, cpu);
    navigator
}

fn solve(navigator: &mut Navigator, cpu: Cpu) {
    navigator.update_ground(Radii { least: RADIUS, most: RADIUS });
    navigator.solve(cpu, std::iter::empty(), 0.0);
}

#[test]
fn a_change_solves_what_it_reaches_and_gives_the_field_of_a_fresh_start() {
    let gate = Wall::rectangle(area([20.0, 10.0, 21.0, 40.0]));
    let mut fresh = scattered(Cpu::Scalar);
    let open = fresh.field(0).to_vec();
    fresh.ground.add_wall(gate).unwrap();
    fresh.restart_fields();
    solve(&mut fresh, Cpu::Scalar);
    let differing =
        |a: &[f32], b: &[f32]| a.iter().zip(b).filter(|(a, b)| (*a - *b).abs() > 1e-4 * b.abs()).count();
    assert!(differing(&open, fresh.field(0)) > 1000);
    assert!(open.iter().filter(|value| **value < UNREACHED).count() > open.len() / 2);

    for cpu in throng::InstructionSet::available().into_iter().map(Cpu::Simd).chain([Cpu::Scalar]) {
        let mut navigator = scattered(cpu);
        let whole = navigator.tiles_solved;
        let id = navigator.ground.add_wall(gate).unwrap();
        solve(&mut navigator, cpu);
        assert_eq!(differing(navigator.field(0), fresh.field(0)), 0, "{cpu:?}");
        assert!(navigator.tiles_solved < whole / 3, "{} of {whole}", navigator.tiles_solved);
        navigator.ground.remove_wall(id).unwrap();
        solve(&mut navigator, cpu);
        assert_eq!(differing(navigator.field(0), &open), 0, "{cpu:?}");
    }
}
