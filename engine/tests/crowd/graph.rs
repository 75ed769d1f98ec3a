//! The scene graph of entities.

use std::f32::consts::FRAC_PI_2;

use throng::asset::{Base, RawJoint, RawTrack, RawValues};
use throng::glam::{Quat, Vec3};
use throng::hecs::Entity;
use throng::kinematics::{Parent, attach, attach_in_place, despawn_subtree, detach, world_transform};
use throng::{Character, Layer, LayerMode, Layers, Playback, Transform};

use crate::rigs::{Stage, clip, pole};

/// Two bones that tip over from y to -x in a second.
fn crane() -> Character {
    let tip_over =
        RawValues::Rotation(vec![Quat::IDENTITY, Quat::from_rotation_z(FRAC_PI_2), Quat::IDENTITY]);
    let (raw, mut options) = pole(3, [clip([RawTrack::new(0, vec![0.0, 1.0, 2.0], tip_over)])]);
    options.posable.clear();
    // Cranes ride cranes, and their errors add up.
    options.tolerance = 2e-6;
    raw.bake(&options).unwrap()
}

const TURNED: Transform = Transform {
    position: Vec3::new(10.0, 0.0, 0.0),
    rotation: Quat::from_xyzw(0.0, std::f32::consts::FRAC_1_SQRT_2, 0.0, std::f32::consts::FRAC_1_SQRT_2),
    scale: 2.0,
};

#[track_caller]
fn assert_at(stage: &Stage, entity: Entity, expected: [f32; 3]) {
    let found = world_transform(&stage.world, entity).unwrap().position;
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found}");
}

#[test]
fn an_agent_rides_another_agents_joint_which_rides_a_platform() {
    let character = crane();
    let mut stage = Stage::new(&character);
    let top = character.joint("2").unwrap();
    // Children first, so that the order in the world is no help.
    let [lamp, rider, carrier, platform] = [(); 4].map(|()| stage.world.spawn(()));
    stage.world.insert(lamp, (Parent::at_joint(rider, top), Transform::at(Vec3::Z))).unwrap();
    stage.world.insert(rider, (stage.agent, Playback::new(0), Parent::at_joint(carrier, top))).unwrap();
    stage
        .world
        .insert(carrier, (stage.agent, Playback::new(0), Parent::new(platform), Transform::at(Vec3::Y)))
        .unwrap();
    stage.world.insert_one(platform, TURNED).unwrap();
    stage.step(1.0);
    // On the platform the rider is at (-2, 1, 0) and its top at (-2, -1, 0); the platform takes x to -z and z to x.
    assert_at(&stage, rider, [10.0, 2.0, 4.0]);
    assert_at(&stage, lamp, [12.0, -2.0, 4.0]);
    assert_eq!(world_transform(&stage.world, lamp).unwrap().scale, 2.0);
    let joint = stage.simulation.joint(&stage.world, rider, top).unwrap();
    assert!(joint.translation.abs_diff_eq([10.0, -2.0, 4.0].into(), 1e-4));
}

#[test]
fn children_can_change_parents_or_leave_without_moving() {
    let mut stage = Stage::new(&crane());
    let first = stage.world.spawn((Transform::at(Vec3::Y),));
    let second = stage.world.spawn((TURNED,));
    let child = stage.world.spawn((Transform::at(Vec3::X), Parent::new(first)));
    stage.step(0.0);
    attach_in_place(&mut stage.world, child, second).unwrap();
    stage.step(0.0);
    assert_at(&stage, child, [1.0, 1.0, 0.0]);
    stage.get::<Transform>(second).position.z = 3.0;
    stage.step(0.0);
    detach(&mut stage.world, child).unwrap();
    stage.step(0.0);
    assert_at(&stage, child, [1.0, 1.0, 3.0]);
    attach(&mut stage.world, child, Parent::new(first)).unwrap();
    stage.step(0.0);
    assert_at(&stage, child, [1.0, 2.0, 3.0]);
}

#[test]
fn a_deep_line_is_placed_and_despawned_whole_and_orphans_are_hidden() {
    let mut stage = Stage::new(&crane());
    let mut line = vec![stage.world.spawn(())];
    for index in 0..20_000 {
        line.push(stage.world.spawn((Transform::at(Vec3::X), Parent::new(line[index]))));
    }
    stage.step(0.0);
    assert_at(&stage, line[20_000], [20_000.0, 0.0, 0.0]);
    assert_eq!(despawn_subtree(&mut stage.world, line[4]), 19_997);
    assert_eq!(stage.world.len(), 4);

    stage.world.despawn(line[1]).unwrap();
    // It takes the id of the dead parent, and must not adopt its children.
    stage.world.spawn((Parent::new(line[0]),));
    stage.step(0.0);
    assert_eq!([2, 3].map(|index| world_transform(&stage.world, line[index])), [None; 2]);
}

#[test]
fn a_cycle_is_an_error_and_spares_the_rest() {
    let character = crane();
    let mut stage = Stage::new(&character);
    let a = stage.world.spawn(());
    let b = stage.world.spawn((Parent::new(a),));
    let root = stage.world.spawn((TURNED,));
    let other = stage.world.spawn((Parent::new(root),));
    for parent in [a, b] {
        assert!(
            attach(&mut stage.world, a, Parent::new(parent))
                .unwrap_err()
                .to_string()
                .ends_with("would make a cycle")
        );
    }
    stage.step(0.0);

    stage.world.insert_one(a, Parent::new(b)).unwrap();
    let under = stage.world.spawn((Parent::new(b),));
    assert!(stage.error().ends_with("its parents form a cycle"));
    assert_eq!([a, b, under].map(|entity| world_transform(&stage.world, entity)), [None; 3]);
    assert_at(&stage, other, [10.0, 0.0, 0.0]);
    assert_eq!(despawn_subtree(&mut stage.world, a), 3);

    stage.world.spawn((Parent::at_joint(root, character.joint("1").unwrap()),));
    assert!(stage.error().ends_with("only an agent of this simulation has joints"));
}

#[test]
fn a_joint_that_no_skin_follows_moves_with_its_clips() {
    let turn = |joint, angle| {
        RawTrack::new(
            joint,
            vec![0.0, 1.0],
            RawValues::Rotation(vec![Quat::IDENTITY, Quat::from_rotation_z(angle)]),
        )
    };
    let slide = RawTrack::new(5, vec![0.0, 1.0], RawValues::Translation(vec![Vec3::X, Vec3::X * 3.0]));
    let (mut raw, _) = pole(3, [clip([turn(0, FRAC_PI_2), turn(4, FRAC_PI_2)]), clip([slide])]);
    for (name, parent) in [("mount", 2), ("hinge", 3), ("slide", 4), ("muzzle", 5)] {
        raw.joints.push(RawJoint::new(name, Some(parent), Vec3::X));
    }
    raw.add_mask("half", &[("slide", 0.5)]).unwrap();
    let recoil = raw.add_difference("recoil", 1, Base::Rest).unwrap() as u16;
    let character = raw.bake(&Default::default()).unwrap();
    assert_eq!(character.levels()[0].joints, 1, "the kernels pose no more than the skin needs");

    let mut stage = Stage::new(&character);
    let muzzle = character.joint("muzzle").unwrap();
    let added =
        Layer::new(recoil, 1.0, 1.0).with_mode(LayerMode::Add).with_mask(character.mask("half").unwrap());
    for (layers, expected) in [
        (&[Layer::new(0, 0.0, 1.0)][..], [4.0, 2.0, 0.0]),
        (&[Layer::new(0, 1.0, 1.0)], [-4.0, 2.0, 0.0]),
        (&[Layer::new(1, 0.5, 1.0)], [5.0, 2.0, 0.0]),
        (&[Layer::new(0, 1.0, 1.0), added], [-5.0, 2.0, 0.0]),
    ] {
        stage.agent.layers = Layers::new(layers).unwrap();
        let gun = stage.world.spawn((stage.agent,));
        let flash = stage.world.spawn((Parent::at_joint(gun, muzzle),));
        stage.step(0.0);
        let found = Vec3::from(stage.joints(gun)[muzzle.index()].translation);
        assert!(found.abs_diff_eq(expected.into(), 1e-3), "{found}");
        assert_at(&stage, flash, found.into());
    }
}
