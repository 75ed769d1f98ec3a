//! Long chains, by both solvers.

use throng::asset::{RawTrack, RawValues};
use throng::glam::{Affine3A, Quat, Vec3};
use throng::hecs::Entity;
use throng::kinematics::{Chain, Ik, Limit, Solver};

use crate::rigs::{Random, Stage, clip, pole};

const SOLVERS: [Solver; 2] = [Solver::Ccd, Solver::JacobianTranspose];

/// `bones` unit bones, whose clip bends the first by more than any limit here allows.
fn tentacle(bones: usize, solver: Solver, limit: impl Fn(usize) -> Limit, bent: bool) -> (Stage, Entity) {
    let bend = RawTrack::new(0, vec![0.0], RawValues::Rotation(vec![Quat::from_rotation_z(1.2)]));
    let (raw, options) = pole(bones + 1, bent.then(|| clip([bend])));
    let character = raw.bake(&options).unwrap();
    let [root, tip] = [0, bones].map(|joint| character.joint(&joint.to_string()).unwrap());
    let mut chain = Chain::new(&character, root, tip, solver).unwrap();
    for (index, joint) in chain.joints().to_vec().into_iter().enumerate() {
        chain.set_limit(joint, limit(index)).unwrap();
    }
    let mut stage = Stage::new(&character);
    let mut ik = Ik::default();
    ik.chains.push(chain);
    let entity = stage.world.spawn((stage.agent, ik));
    (stage, entity)
}

fn reach(stage: &mut Stage, entity: Entity, target: Vec3, seconds: f32) -> Vec<Affine3A> {
    stage.get::<Ik>(entity).chains[0].target = target;
    stage.step(seconds);
    stage.joints(entity)
}

fn miss(joints: &[Affine3A], target: Vec3) -> f32 {
    target.distance(joints[joints.len() - 1].translation.into()) / (joints.len() - 1) as f32
}

/// Each turning joint's rotation against its parent.
fn bends(joints: &[Affine3A]) -> impl Iterator<Item = Quat> {
    let parents = [Affine3A::IDENTITY].into_iter().chain(joints.iter().copied());
    parents
        .zip(&joints[..joints.len() - 1])
        .map(|(parent, joint)| Quat::from_affine3a(&(parent.inverse() * *joint)))
}

#[test]
fn both_solvers_reach_within_a_hundredth_in_one_step() {
    for (solver, bones) in SOLVERS.into_iter().flat_map(|solver| [3, 8, 24].map(|bones| (solver, bones))) {
        let (mut stage, entity) = tentacle(bones, solver, |_| Limit::Free, false);
        let mut random = Random::new(4);
        let random = (0..200).map(|_| random.vector().normalize() * random.unit());
        // The first ones lie on the straight chain's own line.
        for target in [0.5, 0.0, -0.5, 0.9, -0.95].map(|y| Vec3::Y * y).into_iter().chain(random) {
            // So long a step forgets the last solution.
            let joints = reach(&mut stage, entity, target * bones as f32, 100.0);
            let miss = miss(&joints, target * bones as f32);
            assert!(miss < 1e-2, "{solver:?}, {bones} bones, {target}: {miss}");
        }
    }
}

#[test]
fn limited_chains_reach_what_they_can_and_break_no_limit() {
    let limit = |index: usize| match index % 2 {
        0 => Limit::Ball(0.6),
        _ => Limit::Hinge { axis: Vec3::X * 2.0, min: -0.2, max: 0.9 },
    };
    for solver in SOLVERS {
        let (mut stage, entity) = tentacle(8, solver, limit, true);
        let mut random = Random::new(5);
        for case in 0..300 {
            // The tip of a pose within the limits can be reached; a third of the targets are anywhere.
            let within = (0..8).fold(Affine3A::IDENTITY, |model, index| {
                let turn = if index % 2 == 0 {
                    random.vector() * 0.34
                } else {
                    Vec3::X * (random.unit() * 1.1 - 0.2)
                };
                model
                    * Affine3A::from_quat(Quat::from_scaled_axis(turn))
                    * Affine3A::from_translation(Vec3::Y)
            });
            let target = if case % 3 == 0 { random.vector() * 12.0 } else { within.translation.into() };
            let joints = reach(&mut stage, entity, target, 100.0);
            assert!(
                case % 3 == 0 || miss(&joints, target) < 1e-2,
                "{solver:?}, {target}: {}",
                miss(&joints, target)
            );
            for (index, bend) in bends(&joints).enumerate() {
                let turn = (bend * bend.w.signum()).to_scaled_axis();
                let hinged = turn.y.abs().max(turn.z.abs()) < 1e-4 && (-0.2001..0.9001).contains(&turn.x);
                assert!(
                    if index % 2 == 0 { turn.length() < 0.6001 } else { hinged },
                    "{solver:?}, joint {index}: {turn}"
                );
            }
        }
    }
}

#[test]
fn a_chain_follows_a_moving_target_smoothly_in_and_out_of_reach() {
    for solver in SOLVERS {
        let (mut stage, entity) = tentacle(8, solver, |_| Limit::Ball(0.8), false);
        let target =
            |time: f32| Quat::from_rotation_y(time) * Vec3::new(5.0 + 3.0 * (time * 0.7).sin(), 4.0, 0.0);
        let mut before = reach(&mut stage, entity, target(0.0), 0.0);
        for frame in 1..900 {
            let after = reach(&mut stage, entity, target(frame as f32 / 60.0), 1.0 / 60.0);
            let moved = before
                .iter()
                .zip(&after)
                .map(|(a, b)| a.translation.distance(b.translation))
                .fold(0.0, f32::max);
            assert!(moved < 0.4, "{solver:?} jumps by {moved} in frame {frame}");
            before = after;
        }
        let far = reach(&mut stage, entity, Vec3::new(30.0, 40.0, 0.0), 1.0);
        assert!(miss(&far, Vec3::new(0.6, 0.8, 0.0) * 8.0) < 2e-2, "{solver:?}: {far:?}");
    }
}

#[test]
fn each_misuse_is_named() {
    let (mut stage, entity) = tentacle(3, Solver::Ccd, |_| Limit::Free, false);
    let chain = &mut stage.get::<Ik>(entity).chains[0];
    let error =
        chain.set_limit(chain.joints()[0], Limit::Hinge { axis: Vec3::X, min: 1.0, max: 0.0 }).unwrap_err();
    assert!(error.to_string().starts_with("a joint cannot have the limit Hinge"));
    chain.target = Vec3::INFINITY;
    assert!(stage.error().contains("has the target [inf"));
    let (mut stage, _) = tentacle(300, Solver::Ccd, |_| Limit::Free, false);
    assert!(stage.error().ends_with("makes 300 changes, more than the limit of 255"));
}
