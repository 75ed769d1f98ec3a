//! Queries against brute force.

use throng::glam::{Vec3, Vec3Swizzles, vec3};
use throng::hecs::Entity;
use throng::navigation::HeightMap;
use throng::steering::{Answer, Query, Steer};
use throng::{Path, ResidentSpec, Transform};

use super::{Field, STEP, area};
use crate::rigs::{Random, bake, ball};

struct Standing {
    entity: Entity,
    place: Vec3,
    radius: f32,
    team: u8,
}

/// Agents of three sizes and teams on a slope, of which every other one is a resident.
fn stand(field: &mut Field, count: usize) -> Vec<Standing> {
    let slope = HeightMap::new(area([-90.0, -90.0, 90.0, 90.0]), [2; 2], |point| point.x / 10.0).unwrap();
    field.simulation.ground_mut().set_heights(Some(slope));
    let character = field.simulation.add_character(bake(&ball()));
    let mut random = Random::new(4);
    let all = (0..count).map(|nth| {
        let place = random.vector() * 80.0;
        let place = place.with_y(place.x / 10.0);
        let mut steer = Steer::new([0.3, 0.1, 0.9][nth % 3], 0.0);
        steer.team = (nth % 5) as u8;
        let Steer { radius, team, .. } = steer;
        let entity = if nth % 2 == 0 {
            field.world.spawn((Transform::at(place), steer))
        } else {
            let spec = ResidentSpec::new(Transform::at(place)).steered(steer);
            field.world.spawn((field.simulation.add_resident(character, spec).unwrap(),))
        };
        Standing { entity, place, radius, team }
    });
    all.collect()
}

fn entities(answer: &Answer) -> Vec<Entity> {
    answer.found.iter().map(|found| found.entity.unwrap()).collect()
}

/// The first of many points along a ray that is in an agent.
fn first_inside(agent: &Standing, origin: Vec3, direction: Vec3) -> Option<f32> {
    let nearest = (agent.place - origin).dot(direction);
    let is_near = (origin + direction * nearest).distance(agent.place) < 7.0 * agent.radius;
    let is_inside = |along: &f32| {
        let offset = origin + direction * *along - agent.place;
        *along >= 0.0
            && offset.xz().length() <= agent.radius
            && (0.0..=6.0 * agent.radius).contains(&offset.y)
    };
    is_near.then(|| (-7000..7000).map(|step| nearest + step as f32 * 1e-3).find(is_inside))?
}

#[test]
fn every_kind_agrees_with_brute_force() {
    for mut field in Field::all() {
        let agents = stand(&mut field, 3000);
        let mut random = Random::new(9);
        let mut expected = Vec::new();
        for nth in 0..60 {
            let point = random.vector() * if nth % 10 == 0 { 2000.0 } else { 70.0 };
            let size = random.unit() * 12.0;
            let eye = point.with_y(point.x / 10.0 + size);
            let direction = (agents[nth].place + Vec3::Y * 0.3 - eye).normalize();
            let teams: &[u8] = if nth % 2 == 0 { &[0, 1, 2, 3, 4] } else { &[1, 3] };
            let away = |agent: &Standing| agent.place.xz().distance(point.xz());
            let square = area([point.x - size, point.z - 3.0, point.x + size, point.z + 3.0]);
            type Distance<'a> = &'a dyn Fn(&Standing) -> Option<f32>;
            let cases: [(Query, Distance<'_>, usize); 5] = [
                (Query::nearest(point, 7), &|agent| Some(away(agent)), 7),
                (
                    Query::nearest(point, 32).within(size),
                    &|agent| Some(away(agent)).filter(|away| *away <= size),
                    32,
                ),
                (Query::circle(point, size), &|agent| Some(away(agent)).filter(|away| *away <= size), 256),
                (
                    Query::area(square),
                    &|agent| (square.distance(agent.place.xz()) == 0.0).then(|| away(agent)),
                    256,
                ),
                (Query::ray(eye, direction), &|agent| first_inside(agent, eye, direction), 1),
            ];
            for (query, distance, most) in cases {
                let of_teams = agents.iter().filter(|agent| teams.contains(&agent.team));
                let mut found =
                    Vec::from_iter(of_teams.filter_map(|agent| Some((distance(agent)?, agent.entity))));
                found.sort_by(|a, b| a.0.total_cmp(&b.0));
                found.truncate(most);
                expected.push((field.simulation.ask(query.of_teams(teams)).unwrap(), found));
            }
        }
        let all = field.simulation.ask(Query::circle(Vec3::ZERO, 1e9).at_most(5)).unwrap();
        field.step(STEP);
        let answers = field.simulation.answers();
        assert_eq!(answers.len(), expected.len() + 1);
        assert!(expected.iter().filter(|(_, found)| !found.is_empty()).count() > 220);
        for (answer, (query, found)) in answers.iter().zip(&expected) {
            assert_eq!((answer.query, answer.count as usize), (*query, found.len()), "{}", field.path());
            assert_eq!(
                entities(answer),
                Vec::from_iter(found.iter().map(|(_, entity)| *entity)),
                "{}",
                field.path()
            );
            assert!(
                answer.found.iter().zip(found).all(|(a, b)| (a.distance - b.0).abs() < 0.01),
                "{answer:?}"
            );
        }
        let last = answers.last().unwrap();
        assert_eq!((last.query, last.count, last.found.len()), (all, 3000, 5));
        field.step(STEP);
        assert_eq!(field.simulation.answers(), []);
    }
}

#[cfg(feature = "gpu")]
#[test]
fn a_late_answer_leaves_out_who_has_gone_and_follows_who_has_changed_slots() {
    let Some(mut field) = Field::on(Path::Gpu) else { return };
    let agents = stand(&mut field, 400);
    let mut device = field.device.take().unwrap();
    field.simulation.ask(Query::circle(Vec3::ZERO, 1e3).at_most(400)).unwrap();
    field.step(0.0);
    agents[..390].iter().for_each(|agent| field.world.despawn(agent.entity).unwrap());
    (0..3).for_each(|_| field.step(0.0));
    (0..50).for_each(|_| _ = field.send(Vec3::ZERO, Vec3::Z));
    field.step(0.0);
    device.advance(&mut field.simulation);
    field.step(0.0);
    let [answer] = field.simulation.answers() else { panic!("{:?}", field.simulation.answers()) };
    assert_eq!((answer.step, answer.count, answer.found.len()), (1, 400, 10));
    for agent in &agents[390..] {
        let found = answer.found.iter().find(|found| found.entity == Some(agent.entity)).unwrap();
        assert!(found.position.distance(agent.place) < 1e-3);
    }
}

#[test]
fn a_bad_query_is_refused_and_an_empty_world_answers() {
    let mut field = Field::on(Path::Simd).unwrap();
    let cases = [
        (Query::nearest(Vec3::NAN, 1), "cannot start"),
        (Query::nearest(Vec3::ZERO, 33), "1 to 32"),
        (Query::ray(Vec3::ZERO, Vec3::ZERO), "no direction"),
        (Query::circle(Vec3::ZERO, f32::NAN), "cannot reach"),
        (Query::circle(Vec3::ZERO, 1.0).of_teams(&[32]), "team"),
        (Query::circle(Vec3::ZERO, 1.0).at_most(u32::MAX), "room for at most"),
    ];
    for (query, cause) in cases {
        let error = field.simulation.ask(query).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    field.simulation.ask(Query::ray(vec3(0.0, 9.0, 0.0), Vec3::NEG_Y)).unwrap();
    field.step(STEP);
    assert_eq!(Vec::from_iter(field.simulation.answers().iter().map(|answer| answer.count)), [0]);
}
