//! What the people of a scene do, read from the simulation.

use std::collections::HashMap;

use throng::glam::Vec3;
use throng::hecs::Entity;
use throng::kinematics::{Parent, world_transform};
use throng::resident::Report;
use throng::{Agent, Resident, Transform};
use throng_demos::content::model::Model;
use throng_demos::scene::{STEP, Scene, SceneOptions};

use crate::{build, small};

/// Every resident's report, after a step of no time on a CPU path.
fn reports(scene: &mut Scene) -> Vec<(Entity, Report)> {
    scene.world.query_mut::<&mut Resident>().into_iter().for_each(|resident| resident.watch(true));
    scene.step(0.0).unwrap();
    let residents = scene.world.query_mut::<(Entity, &Resident)>().into_iter();
    residents.map(|(entity, resident)| (entity, scene.simulation.report(resident).unwrap())).collect()
}

#[test]
fn counts_change_while_a_scene_runs_and_nobody_jumps() {
    let places = |scene: &mut Scene| -> HashMap<Entity, Vec3> {
        let residents = reports(scene).into_iter().map(|(entity, report)| (entity, report.transform));
        let agents = scene.world.query_mut::<(Entity, &Transform)>().with::<&Agent>().into_iter();
        agents
            .map(|(entity, transform)| (entity, *transform))
            .chain(residents)
            .map(|(entity, transform)| (entity, transform.position))
            .collect()
    };
    for name in ["festival", "crowd", "crossing", "grid"] {
        let mut scene = build(name, &small(50, 4000));
        for count in [2000, 30, 0, 400] {
            for _ in 0..10 {
                scene.step(0.1).unwrap();
            }
            let before = places(&mut scene);
            scene.set_agents(count).unwrap();
            scene.step(STEP).unwrap();
            let moves = places(&mut scene)
                .into_iter()
                .filter_map(|(entity, now)| Some(before.get(&entity)?.distance(now)));
            assert_eq!(moves.filter(|way| *way < 0.12).count(), count.min(before.len()), "{name}");
            assert_eq!(scene.agents, count, "{name}");
            assert_eq!(scene.simulation.agent_count(), count, "{name}");
        }
        let refusal = scene.set_agents(10_000_000_000).unwrap_err().to_string();
        assert!(refusal.contains("the most that fit"), "{refusal}");
        assert_eq!(scene.agents, 400, "{refusal}");
    }

    for name in ["festival", "particles"] {
        let mut scene = build(name, &small(50, 2000));
        for count in [4500, 0, 1000] {
            let before = scene.simulation.particle_tally().alive;
            scene.set_particles(count).unwrap();
            scene.step(STEP).unwrap();
            assert!(scene.simulation.particle_tally().alive.abs_diff(before) < 100, "{name}");
            for _ in 0..90 {
                scene.step(0.1).unwrap();
            }
            assert!(
                scene.simulation.particle_tally().alive.abs_diff(count as u64) <= count as u64 / 20,
                "{name}"
            );
        }
        assert!(scene.set_particles(usize::MAX).is_err());
        assert_eq!(scene.particles, 1000);
    }
    assert!(build("twist", &small(6, 0)).set_agents(7).is_err());
}

#[test]
fn people_keep_apart_keep_going_and_have_their_idle_actions() {
    for name in ["festival", "crowd", "crossing"] {
        let mut scene = build(name, &small(288, 0));
        let mut overlaps = 0;
        let mut walking = 0;
        let mut all = 0;
        let mut actions = [0; 3];
        for _ in 0..120 {
            scene.step(0.5).unwrap();
            let people = reports(&mut scene);
            for (_, own) in &people {
                let apart =
                    |(_, other): &(Entity, Report)| other.transform.position.distance(own.transform.position);
                // The radius of a person is 0.28 m.
                overlaps += usize::from(people.iter().filter(|other| apart(other) < 1.8 * 0.28).count() > 1);
                all += 1;
                walking += usize::from(own.velocity.length() > 0.6);
                let is_in = |states: &[&str]| own.states().any(|state| states.contains(&state));
                let pauses = is_in(&["pause", "greet"]) && own.velocity.length() < 0.3;
                for (seen, now) in
                    actions.iter_mut().zip([pauses, is_in(&["wave", "greet"]), is_in(&["look"])])
                {
                    *seen += usize::from(now);
                }
            }
        }
        println!("{name}: of {all}, {overlaps} overlap and {walking} walk; actions {actions:?}");
        assert!(overlaps * 100 < all, "{name}");
        assert!(walking * 10 > all * 6, "{name}");
        assert!(actions.iter().all(|seen| *seen > all / 200), "{name}");
    }
}

#[test]
fn every_number_of_torches_is_lit() {
    for torches in [2, 4, 9, 18] {
        let mut scene = build("festival", &SceneOptions { torches: Some(torches), ..small(40, 0) });
        scene.step(0.1).unwrap();
        assert_eq!(scene.world.query::<&throng::Light>().with::<&Parent>().iter().len(), torches);
    }
}

#[test]
fn torches_are_upright_in_hands_and_fit_their_bearers() {
    for height in [0.5, 1.75] {
        let mut model = Model::open(None).unwrap();
        model.height = Some(height);
        let options = SceneOptions { models: vec![model], ..small(50, 0) };
        let mut scene = build("festival", &options);
        scene.step(0.4).unwrap();
        let mut torches = scene.world.query::<(Entity, &Parent)>().with::<&Agent>();
        assert_eq!(torches.iter().len(), 4);
        for (torch, parent) in torches.iter() {
            let place = world_transform(&scene.world, torch).unwrap();
            let hand =
                scene.simulation.joint(&scene.world, parent.entity(), parent.joint().unwrap()).unwrap();
            assert!(place.position.distance(hand.translation.into()) < 0.06 * height);
            assert!((place.rotation * Vec3::Y).y > 0.9, "{place:?}");
            assert!((place.scale * 1.75 / height - 1.0).abs() < 0.15, "{place:?}");
        }
    }
}
