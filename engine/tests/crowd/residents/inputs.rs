//! What a resident takes, refuses and reports.

use throng::animation::*;
use throng::glam::Vec3;
use throng::kinematics::{Ik, Parent, Spring, world_transform};
use throng::steering::Steer;
use throng::{Agent, LayerMode, Mask, Opacity, Path, Playback, ResidentSpec, Tint, Transform};

use super::{Rig, SWAY, character};

fn standing() -> ResidentSpec {
    ResidentSpec::new(Transform::IDENTITY)
}

fn animator(regions: impl Into<Vec<Region>>) -> Animator {
    Animator::new(StateMachine::new(&["go"], regions).unwrap())
}

fn assert_refused<T: std::fmt::Debug>(outcome: throng::Result<T>, cause: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}

#[test]
fn what_a_kernel_could_not_run_is_refused_by_its_cause() {
    let character = character();
    let mut rig = Rig::new(Path::Simd, false, &character).unwrap();
    let only = |motion| Region::new([State::new("only", motion)], []);
    let many = (0..9).map(|nth| Region::new([State::new(format!("{nth}"), Motion::clip(0))], []));
    let refusals = [
        (ResidentSpec::new(Transform::at(Vec3::NAN)), "transform must be finite"),
        (standing().tinted(Tint(Vec3::NAN)), "tint must be finite"),
        (standing().playing(Playback::new(9)), "plays clip 9"),
        (standing().playing(Playback::new(SWAY)), "which is additive"),
        (standing().playing(Playback::new(0).with_rate(f32::INFINITY)), "rate"),
        (standing().playing(Playback::new(0)).animated(animator([only(Motion::clip(0))])), "neither"),
        (standing().animated(animator([only(Motion::NOTHING)])), "every state plays something"),
        (
            standing().animated(animator([only(Motion::clip(0)).layered(LayerMode::Add, Mask::ALL)])),
            "not additive",
        ),
        (standing().animated(animator(Vec::from_iter(many))), "at most 8 regions"),
        (standing().steered(Steer::new(0.0, 1.0)), "radius"),
        (standing().steered(Steer::new(0.3, 1.0)).with_root_motion(), "not by both"),
    ];
    for (spec, cause) in refusals {
        assert_refused(rig.simulation.add_resident(rig.character, spec), cause);
    }

    let mut resident = rig.add(standing().animated(animator([only(Motion::clip(0))])));
    assert_refused(resident.go_to(Vec3::X), "added with a Steer");
    assert_refused(resident.set_speed(1.0), "has a speed");
    assert_refused(resident.set_rate(1.0), "no playback");
    assert_refused(resident.set("go", f32::NAN), "NaN");
    assert_refused(resident.trigger("gp"), "go");
    assert_refused(resident.set_opacity(Opacity(f32::NAN)), "opacity must be finite");
    let mut ik = Ik::default();
    let [root, tip] = ["shoulder", "hand"].map(|name| character.joint(name).unwrap());
    ik.springs.push(Spring::new(&character, root, tip).unwrap());
    assert_refused(resident.set_ik(ik), "chains or springs");
    rig.step(0.1);
    assert_eq!(rig.simulation.agent_count(), 1);
}

#[test]
fn components_that_would_not_see_a_resident_are_refused() {
    let mut rig = Rig::new(Path::Simd, false, &character()).unwrap();
    let resident = rig.add(standing());
    let entity = rig.world.spawn((resident, Transform::IDENTITY));
    assert_refused(rig.simulation.step(&mut rig.world, 0.1), "cannot have the component Transform");
    rig.world.remove_one::<Transform>(entity).unwrap();
    assert_eq!(world_transform(&rig.world, entity), None);
    rig.world.spawn((Parent::new(entity),));
    assert_refused(rig.simulation.step(&mut rig.world, 0.1), "cannot hang from a Resident");
}

#[test]
fn a_tint_or_an_opacity_that_is_no_number_is_refused() {
    let mut rig = Rig::new(Path::Simd, false, &character()).unwrap();
    let agent = rig.world.spawn((Agent::new(rig.character), Tint(Vec3::new(1.0, f32::NAN, 1.0))));
    assert_refused(rig.simulation.step(&mut rig.world, 0.1), "tint must be finite");
    rig.world.insert(agent, (Tint(Vec3::ONE), Opacity(f32::NAN))).unwrap();
    assert_refused(rig.simulation.step(&mut rig.world, 0.1), "opacity must be finite");
}

#[test]
fn a_report_is_of_its_own_resident_and_only_while_it_is_watched() {
    for mut rig in Rig::on_every_path() {
        let first = rig.add(ResidentSpec::new(Transform::at(Vec3::X)));
        assert!(rig.simulation.report(&first).is_none());
        rig.step(0.1);
        rig.catch_up();
        assert_eq!(rig.simulation.report(&first).unwrap().transform.position, Vec3::X);

        // The second takes the slot of the first.
        drop(first);
        rig.step(0.1);
        assert_eq!(rig.simulation.agent_count(), 0);
        let mut second = rig.add(ResidentSpec::new(Transform::at(Vec3::Y)));
        assert!(rig.simulation.report(&second).is_none());
        rig.step(0.1);
        rig.catch_up();
        let report = rig.simulation.report(&second).unwrap();
        assert_eq!((report.step, report.transform.position), (3, Vec3::Y));
        assert!(Rig::new(Path::Simd, false, &character()).unwrap().simulation.report(&second).is_none());

        second.watch(false);
        rig.step(0.1);
        assert!(rig.simulation.report(&second).is_none());
    }
}

#[test]
fn a_state_that_halts_stops_a_walker_until_it_is_left() {
    for mut rig in Rig::on_every_path() {
        let states = [State::new("wait", Motion::clip(0)).halting(), State::new("walk", Motion::clip(1))];
        let set_off = Transition::new("wait", "walk", Fade::CUT).when(Condition::Triggered("go".into()));
        let spec =
            standing().steered(Steer::new(0.3, 1.0)).animated(animator([Region::new(states, [set_off])]));
        let mut resident = rig.add(spec);
        rig.step(0.0);
        resident.go_to(Vec3::Z * 3.0).unwrap();
        rig.step(2.0);
        rig.catch_up();
        assert_eq!(rig.simulation.report(&resident).unwrap().transform.position, Vec3::ZERO);
        resident.trigger("go").unwrap();
        rig.step(0.0);
        rig.step(8.0);
        rig.catch_up();
        let report = rig.simulation.report(&resident).unwrap();
        assert!(report.arrived, "{report:?}");
        assert!(report.transform.position.distance(Vec3::Z * 3.0) < 0.3, "{report:?}");
    }
}

#[test]
fn chance_comes_at_its_rate_and_to_each_agent_by_itself() {
    for mut rig in Rig::on_every_path() {
        let states = ["before", "after"].map(|name| State::new(name, Motion::clip(0)));
        let leave = Transition::new("before", "after", Fade::CUT).when(Condition::Chance(0.5));
        let spec = standing().animated(animator([Region::new(states, [leave])]));
        let residents: Vec<_> = (0..2000).map(|_| rig.add(spec.clone())).collect();
        (0..40).for_each(|_| rig.step(0.05));
        rig.catch_up();
        let stayed = residents
            .iter()
            .filter(|resident| rig.simulation.report(resident).unwrap().states().eq(["before"]));
        // 2,000 times 0.975 to the 40th is 726, with a standard deviation of 22.
        assert!(stayed.count().abs_diff(726) < 90);
    }
}

#[test]
fn endless_new_machines_and_routes_are_dropped_while_their_users_go_on() {
    for mut rig in Rig::on_every_path() {
        let spec = |rate: f32| {
            let mut steer = Steer::new(0.3, 1.0);
            let points = Vec::from_iter((0..30_u8).map(|nth| Vec3::new(rate, 0.0, 5.0 * f32::from(nth))));
            steer.follow(throng::steering::Route::new(&points, 0.0, throng::curves::Ends::Open).unwrap());
            let states = (0..10).map(|nth| State::new(format!("{nth}"), Motion::clip(0).with_rate(rate)));
            let animator = animator([Region::new(Vec::from_iter(states), [])]);
            ResidentSpec::new(Transform::at(points[0])).steered(steer).animated(animator)
        };
        drop(rig.add(spec(-50.0)));
        let survivor = rig.add(spec(0.25));
        for round in 0..8_u16 {
            drop(Vec::from_iter((0..100).map(|nth| rig.add(spec(f32::from(100 * round + nth + 10))))));
            rig.step(0.5);
            rig.catch_up();
        }
        let report = rig.simulation.report(&survivor).unwrap();
        assert!((report.layers.as_slice()[0].time - 1.0).abs() < 1e-5, "{report:?}");
        assert!(report.transform.position.distance(Vec3::new(0.25, 0.0, 3.5)) < 0.1, "{report:?}");
    }
}

#[test]
fn a_character_can_be_removed_once_its_agents_are_gone() {
    for mut rig in Rig::on_every_path() {
        let other = rig.simulation.add_character(character());
        let mut stays =
            rig.simulation.add_resident(other, ResidentSpec::new(Transform::at(Vec3::X))).unwrap();
        stays.watch(true);
        let resident = rig.add(standing());
        assert_refused(rig.simulation.remove_character(rig.character), "still has 1 agents");
        drop(resident);
        rig.step(0.1);
        rig.simulation.remove_character(rig.character).unwrap();
        assert_refused(rig.simulation.add_resident(rig.character, standing()), "was removed");
        rig.step(0.1);
        rig.catch_up();
        assert_eq!(rig.simulation.report(&stays).unwrap().transform.position, Vec3::X);
        rig.world.spawn((Agent::new(rig.character),));
        assert_refused(rig.simulation.step(&mut rig.world, 0.1), "was removed");
    }
}
