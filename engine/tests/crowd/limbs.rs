//! Two-bone and look-at goals, on every path.

use std::f32::consts::{FRAC_PI_2, TAU};

use throng::asset::{BakeOptions, RawTrack, RawValues};
use throng::glam::{Quat, Vec3};
use throng::internal::{Cpu, Goals, Skinned};
use throng::kinematics::{Ik, Limb, LookAt, Turn};
use throng::{Character, JointId, Layers, Transform};

use crate::paths::assert_alike;
use crate::rigs::{Random, Stage, clip, on_every_path, pole, skinned_with, tangle};

fn joints<const N: usize>(character: &Character, names: [&str; N]) -> [JointId; N] {
    names.map(|name| character.joint(name).unwrap())
}

/// Bones of 2 and 1 along y, the first with a joint halfway, and a goal that bends them towards z.
fn arm() -> (Character, Ik) {
    let (raw, options) = pole(4, []);
    let character = raw.bake(&options).unwrap();
    let mut ik = Ik::default();
    ik.limbs.push(Limb::new(&character, joints(&character, ["0", "2", "3"]), Vec3::Z).unwrap());
    (character, ik)
}

/// For each path, each agent's vertices.
fn solved(
    character: &Character,
    ik: &Ik,
    agents: usize,
    aim: impl Fn(usize, &mut Ik) + Sync,
) -> Vec<(String, Vec<Vec<Vec3>>)> {
    let mut goals = Goals::default();
    goals.set(character, agents, ik, aim).unwrap();
    let positions = |skinned: Skinned| {
        (0..agents).map(|agent| skinned.vertices(agent, 0).map(|(at, _)| at).collect()).collect()
    };
    let paths = on_every_path(character, &vec![Layers::default(); agents], &goals);
    paths.into_iter().map(|(path, skinned)| (path, positions(skinned))).collect()
}

#[test]
fn a_limb_reaches_within_a_ten_thousandth_of_its_length_and_keeps_its_bones() {
    let (character, ik) = arm();
    let mut random = Random::new(1);
    let mut targets =
        Vec::from_iter((0..1500).map(|_| random.vector().normalize() * (1.0 + 2.0 * random.unit())));
    targets.extend(
        [1.0, 2.0, 3.0]
            .into_iter()
            .flat_map(|reach| Vec3::AXES.map(|axis| [axis * reach, -axis * reach]))
            .flatten(),
    );
    for (path, agents) in
        solved(&character, &ik, targets.len(), |agent, ik| ik.limbs[0].target = targets[agent])
    {
        for (points, target) in agents.iter().zip(&targets) {
            assert!(points[3].distance(*target) < 3e-4, "{path}: {points:?} for {target}");
            assert!(
                points[..4].windows(2).all(|bone| (bone[0].distance(bone[1]) - 1.0).abs() < 1e-4),
                "{path}: {points:?}"
            );
        }
    }
}

#[test]
fn a_limb_bends_towards_its_pole_and_stretches_for_what_is_out_of_reach() {
    let (character, ik) = arm();
    // A right angle at the elbow, whose height over the hypotenuse is 2 / √5; too far; too near; half weight.
    let root5 = 5.0_f32.sqrt();
    let cases = [
        (Vec3::X * root5, 1.0, Some(Vec3::new(4.0, 0.0, 2.0) / root5), Vec3::X * root5),
        (Vec3::X * 50.0, 1.0, Some(Vec3::X * 2.0), Vec3::X * 3.0),
        (Vec3::X * 0.5, 1.0, Some(Vec3::X * 2.0), Vec3::X),
        (Vec3::X * 2.0, 0.5, None, Vec3::new(1.0, 1.5, 0.0)),
        (Vec3::X, 0.0, Some(Vec3::Y * 2.0), Vec3::Y * 3.0),
    ];
    let aim = |agent: usize, ik: &mut Ik| {
        (ik.limbs[0].target, ik.limbs[0].weight) = (cases[agent].0, cases[agent].1)
    };
    for (path, agents) in solved(&character, &ik, cases.len(), aim) {
        for (points, (_, _, elbow, hand)) in agents.iter().zip(cases) {
            assert!(elbow.is_none_or(|elbow| points[2].abs_diff_eq(elbow, 1e-5)), "{path}: {points:?}");
            assert!(points[3].abs_diff_eq(hand, 1e-5), "{path}: {points:?}");
        }
    }
}

#[test]
fn a_limb_never_flips_through_the_poles_axis_or_behind_the_body() {
    let (character, ik) = arm();
    // Level circles pass the pole's axis both ways; the upright one goes over the top from front to back.
    const STEPS: usize = 720;
    let angle = |agent: usize| (agent % STEPS) as f32 / STEPS as f32 * TAU;
    let target = |agent: usize| match agent / STEPS {
        0 => Quat::from_rotation_y(angle(agent)) * Vec3::Z * 2.0,
        1 => Quat::from_rotation_y(angle(agent)) * Vec3::new(0.0, 0.02, 2.0),
        2 => Quat::from_rotation_y(angle(agent)) * Vec3::Z * 9.0,
        _ => Quat::from_rotation_x(angle(agent) * 0.8 - 2.5) * Vec3::Y * 2.0,
    };
    for (path, agents) in solved(&character, &ik, 4 * STEPS, |agent, ik| ik.limbs[0].target = target(agent)) {
        for pair in agents.chunks(STEPS).flat_map(|sweep| sweep.windows(2)) {
            assert!(pair[0].iter().zip(&pair[1]).all(|(a, b)| a.distance(*b) < 0.1), "{path}: {pair:?}");
        }
    }
    for (path, agents) in solved(&character, &ik, 1, |_, _| {}) {
        assert!(agents[0].iter().all(|point| point.is_finite()), "{path}: a target at the root");
    }
}

#[test]
fn a_relative_target_counts_from_the_tip() {
    let (character, mut ik) = arm();
    ik.limbs[0].target = Vec3::new(1.0, -2.0, 0.0);
    ik.limbs[0].relative = true;
    for (path, agents) in solved(&character, &ik, 1, |_, _| {}) {
        assert!(agents[0][3].abs_diff_eq(Vec3::new(1.0, 1.0, 0.0), 1e-5), "{path}");
    }
    let mut stage = Stage::new(&character);
    let entity = stage.world.spawn((stage.agent, ik, Transform { scale: 2.0, ..Transform::at(Vec3::Z) }));
    assert!(stage.joints(entity)[3].translation.abs_diff_eq([1.0, 4.0, 1.0].into(), 1e-5));
}

#[test]
fn a_tip_can_keep_its_orientation_and_take_a_slope() {
    let (character, mut ik) = arm();
    ik.limbs[0].target = Vec3::ONE;
    ik.limbs[0].tip_rotation = Some(Quat::from_rotation_z(FRAC_PI_2));
    for (path, agents) in solved(&character, &ik, 1, |_, _| {}) {
        for (point, axis) in agents[0][4..].iter().zip([Vec3::Y, -Vec3::X, Vec3::Z]) {
            assert!(point.abs_diff_eq(Vec3::ONE + axis, 1e-5), "{path}: {point}");
        }
    }
}

#[test]
fn a_look_turns_up_to_its_limit_and_lets_go_behind() {
    let (raw, options) = pole(2, []);
    let character = raw.bake(&options).unwrap();
    let mut ik = Ik::default();
    ik.looks.push(LookAt::new(&character, character.joint("1").unwrap(), Vec3::Z).unwrap());
    ik.looks[0].max_angle = 60_f32.to_radians();
    let towards = |degrees: f32| Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z;
    for (path, agents) in
        solved(&character, &ik, 361, |agent, ik| ik.looks[0].target = Vec3::Y + towards(agent as f32) * 5.0)
    {
        let gaze = |agent: usize| agents[agent][4] - Vec3::Y;
        for (asked, given) in [(0, 0.0), (40, 40.0), (100, 60.0), (180, 0.0), (220, -60.0), (330, -30.0)] {
            assert!(gaze(asked).abs_diff_eq(towards(given), 1e-4), "{path}: {} at {asked}", gaze(asked));
        }
        assert!((0..360).all(|agent| gaze(agent).distance(gaze(agent + 1)) < 0.1), "{path}");
    }
}

#[test]
fn different_goals_in_neighbouring_lanes_agree_on_every_path_under_uneven_scale() {
    for count in [40, 400] {
        let raw = tangle(13, count);
        let lineage = |joint| {
            Vec::from_iter(std::iter::successors(Some(joint), |joint: &usize| raw.joints[*joint].parent))
        };
        let limbs = Vec::from_iter(
            (0..count)
                .map(lineage)
                .filter(|line| line.len() > 3)
                .take(3)
                .map(|line| [line[3], line[1], line[0]]),
        );
        let mut options = BakeOptions::default();
        options.posable.extend(limbs.as_flattened().iter().map(|joint| raw.joints[*joint].name.clone()));
        let character = raw.bake(&options).unwrap();
        let ids = Vec::from_iter(character.joints().map(|(id, _)| id));

        let mut goals = Goals::default();
        let mut random = Random::new(2);
        let layers = Vec::from_iter((0..45).map(|_| random.layers(3)));
        let aim = |agent: usize, ik: &mut Ik| {
            let mut random = Random::new(agent as u64);
            *ik = Ik::default();
            for _ in 0..random.below(4) {
                let chosen = limbs[random.below(3)].map(|joint| ids[joint]);
                let mut limb = Limb::new(&character, chosen, random.vector()).unwrap();
                limb.target = random.vector() * 2.0;
                limb.weight = (random.unit() * 2.0).min(1.0);
                limb.tip_rotation = (random.unit() < 0.5).then(|| Quat::from_scaled_axis(random.vector()));
                let mut look = LookAt::new(&character, chosen[1], random.vector()).unwrap();
                look.target = random.vector() * 4.0;
                look.weight = random.unit();
                match random.below(4) {
                    0 => ik.turns.push(
                        Turn::new(&character, chosen[0], Quat::from_scaled_axis(random.vector())).unwrap(),
                    ),
                    1 => ik.looks.push(look),
                    _ => ik.limbs.push(limb),
                }
            }
        };
        goals.set(&character, layers.len(), &Ik::default(), aim).unwrap();
        let reference = skinned_with(Cpu::Scalar, &character, &layers, &goals);
        let plain = skinned_with(Cpu::Scalar, &character, &layers, &Goals::default());
        let changed = (0..layers.len())
            .filter(|agent| !reference.vertices(*agent, 0).eq(plain.vertices(*agent, 0)))
            .count();
        assert!((20..45).contains(&changed), "{changed}");
        for (path, found) in on_every_path(&character, &layers, &goals) {
            assert_alike(&found, &reference, layers.len(), character.bounds().size().length(), &path);
        }
    }
}

#[test]
fn targets_are_in_the_world_and_a_removed_goal_is_gone() {
    let (character, mut ik) = arm();
    let place =
        Transform { position: Vec3::new(5.0, 1.0, 0.0), rotation: Quat::from_rotation_y(1.0), scale: 2.0 };
    let target = Vec3::new(7.0, 4.0, 1.0);
    ik.limbs[0].target = target;
    let mut stage = Stage::new(&character);
    stage.world.spawn_batch((0..1030).map(|_| (stage.agent,)).collect::<Vec<_>>());
    let entity = stage.world.spawn((stage.agent, place, ik));
    let hand = |stage: &mut Stage| {
        stage.step(0.1);
        stage.simulation.pose().unwrap();
        let matrix = *stage.simulation.matrices(&stage.world, entity).unwrap().last().unwrap();
        let skinned =
            place.transform_point(throng::glam::Affine3A::from(matrix).transform_point3(Vec3::Y * 3.0));
        assert!(skinned.abs_diff_eq(stage.joints(entity)[3].translation.into(), 1e-5));
        skinned
    };
    assert!(hand(&mut stage).abs_diff_eq(target, 1e-5));
    stage.world.remove_one::<Ik>(entity).unwrap();
    assert!(hand(&mut stage).abs_diff_eq(Vec3::new(5.0, 7.0, 0.0), 1e-5));
}

#[test]
fn each_misuse_is_named() {
    let (character, ik) = arm();
    let error = Limb::new(&character, joints(&character, ["2", "1", "3"]), Vec3::Z).unwrap_err();
    assert_eq!(error.to_string(), "the joint \"1\" does not hang from \"2\"");

    let wave = RawTrack::new(3, vec![0.0, 1.0], RawValues::Translation(vec![Vec3::ZERO, Vec3::X]));
    let (mut raw, _) = pole(3, [clip([wave])]);
    raw.joints.push(throng::asset::RawJoint::new("slot", Some(2), Vec3::X));
    let rigid = raw.bake(&Default::default()).unwrap();
    let message =
        |name| Turn::new(&rigid, rigid.joint(name).unwrap(), Quat::IDENTITY).unwrap_err().to_string();
    assert!(message("1").contains("baked rigid; list it in BakeOptions::posable"));
    assert!(message("slot").contains("no goal can use it; list it in BakeOptions::posable"));

    let message = |character: &Character, spoil: fn(&mut Limb)| {
        let mut stage = Stage::new(character);
        let mut ik = ik.clone();
        spoil(&mut ik.limbs[0]);
        stage.world.spawn((stage.agent, ik));
        stage.error()
    };
    assert!(message(&rigid, |_| {}).ends_with("made for another character"));
    assert!(message(&character, |limb| limb.target.x = f32::NAN).contains("the target [NaN"));
    assert!(message(&character, |limb| limb.pole = Vec3::ZERO).contains("the pole"));
    assert!(message(&character, |limb| limb.weight = 2.0).contains("the weight 2"));
}
