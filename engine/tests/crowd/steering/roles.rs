//! Masses, holding ground, chasing and formations.

use throng::glam::{Vec3, vec3};
use throng::navigation::Formation;
use throng::steering::Steer;

use super::{Field, RADIUS};

#[test]
fn a_line_that_holds_its_ground_stays_where_one_that_does_not_is_pushed_away() {
    for mut field in Field::all() {
        let [loose, held] = [false, true].map(|holds| {
            field.world.clear();
            let line = Vec::from_iter((0..21_u8).map(|nth| {
                let place = Vec3::X * (f32::from(nth) - 10.0) * 2.0 * RADIUS;
                let agent = field.send(place, place);
                field.get::<Steer>(agent).stop();
                field.get::<Steer>(agent).holds_ground = holds;
                (agent, place)
            }));
            for nth in 0..100_u8 {
                field.send(
                    vec3(f32::from(nth % 10) * 0.7 - 3.0, 0.0, -2.0 - f32::from(nth / 10) * 0.7),
                    Vec3::Z * 50.0,
                );
            }
            field.run(10.0);
            line.into_iter().map(|(agent, place)| field.place(agent).distance(place)).fold(0.0, f32::max)
        });
        assert!(loose > 2.0 * RADIUS && held < 0.01 * RADIUS, "{}: {loose} and {held}", field.path());
    }
}

#[test]
fn of_two_who_meet_the_lighter_gives_way() {
    for mut field in Field::all() {
        let [heavy, light] = [-6.0, 6.0].map(|z| field.send(Vec3::Z * z, Vec3::Z * -z));
        field.get::<Steer>(heavy).mass = 9.0;
        let mut aside = [0.0_f32; 2];
        for _ in 0..24 {
            field.step(0.25);
            aside = [aside[0].max(field.place(heavy).x.abs()), aside[1].max(field.place(light).x.abs())];
        }
        assert!(aside[1] > 4.0 * aside[0] && aside[1] > RADIUS, "{}: {aside:?}", field.path());
    }
}

#[test]
fn a_chaser_goes_for_the_nearest_of_another_team_and_then_for_the_next() {
    for mut field in Field::all() {
        let others = [(0, Vec3::Z * 2.0), (1, Vec3::Z * -3.0), (2, Vec3::X * 9.0), (3, Vec3::X * -12.0)].map(
            |(team, place)| {
                let agent = field.send(place, place);
                field.get::<Steer>(agent).team = team;
                agent
            },
        );
        let chaser = field.send(Vec3::ZERO, Vec3::ZERO);
        field.get::<Steer>(chaser).team = 1;
        field.get::<Steer>(chaser).chase();
        for quarry in [others[2], others[3]] {
            field.run(20.0);
            let gap = field.place(chaser).distance(field.place(quarry));
            assert!(field.get::<Steer>(chaser).arrived() && gap < 3.5 * RADIUS, "{}: {gap}", field.path());
            field.get::<Steer>(quarry).team = 0;
        }
        field.run(2.0);
        let steer = field.get::<Steer>(chaser);
        assert!(!steer.arrived() && steer.velocity().length() < 0.05);
    }
}

#[test]
fn a_formation_turns_and_takes_its_members_round_a_wall() {
    for mut field in Field::all() {
        field.wall([6.0, -4.0, 6.5, 4.0]);
        let formation = Formation::new(Vec3::ZERO, Vec3::Z).unwrap();
        let members = [vec3(0.0, 0.0, 2.0), vec3(2.0, 0.0, 0.0), vec3(-2.0, 0.0, 0.0)].map(|place| {
            let agent = field.send(place, place);
            field.get::<Steer>(agent).keep_place(formation.clone(), place);
            agent
        });
        field.run(1.0);
        assert!(members.iter().all(|member| field.get::<Steer>(*member).arrived()));
        formation.move_to(Vec3::X * 12.0, Vec3::X).unwrap();
        field.run(20.0);
        for (member, place) in
            members.into_iter().zip([vec3(14.0, 0.0, 0.0), vec3(12.0, 0.0, -2.0), vec3(12.0, 0.0, 2.0)])
        {
            assert!(
                field.place(member).distance(place) < 3.0 * RADIUS,
                "{}: {}",
                field.path(),
                field.place(member)
            );
        }
    }
}

#[test]
fn a_member_whose_place_is_behind_a_wall_says_so() {
    for mut field in Field::all() {
        field.wall([6.0, -9.0, 6.2, 9.0]);
        let agent = field.send(Vec3::X * 3.0, Vec3::X * 5.0);
        field.get::<Steer>(agent).keep_place(Formation::new(Vec3::X * 5.0, Vec3::X).unwrap(), Vec3::Z * 3.0);
        field.run(3.0);
        for _ in 0..4 {
            field.step(0.25);
            assert!(field.get::<Steer>(agent).goal_is_unreachable(), "{}", field.path());
        }
    }
}
