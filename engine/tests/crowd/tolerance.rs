//! What baking drops and rounds stays within the tolerance, also where many small errors add up.

use throng::Character;
use throng::asset::{BakeOptions, RawJoint, RawMorph, RawTrack, RawValues};
use throng::glam::{Quat, Vec3};
use throng::internal::Cpu;

use crate::rigs::{bake, clip, play, skinned_on, tripod};

fn first_vertex(character: &Character, time: f32) -> Vec3 {
    skinned_on(Cpu::Scalar, character, &[play(0, time)]).vertices(0, 0).next().unwrap().0
}

fn bound(character: &Character) -> f32 {
    BakeOptions::default().tolerance * character.bounds().size().length()
}

#[test]
fn a_whole_turn_stays_one_under_the_loosest_tolerance() {
    let turns = (0..=4).map(|key| Quat::from_rotation_z((90.0 * key as f32).to_radians()));
    let times = vec![0.0, 1.0, 2.0, 3.0, 4.0];
    let mut raw = tripod([clip([RawTrack::new(0, times, RawValues::Rotation(turns.collect()))])]);
    // A still part makes the turning one small.
    raw.joints.push(RawJoint::new("far", None, Vec3::X * 30.0));
    raw.meshes.push(raw.meshes[0].clone());
    raw.meshes[1].joint = 1;
    let mut options = BakeOptions::default();
    options.tolerance = 1.0;
    let found = first_vertex(&raw.bake(&options).unwrap(), 2.0);
    assert!(found.distance(-Vec3::X) < 0.2, "{found}");
}

#[test]
fn the_errors_of_many_morph_targets_together_keep_it() {
    const TARGETS: usize = 30;
    let weights = [0.0, 0.5002, 1.0].map(|weight| [weight; TARGETS]).concat();
    let mut raw = tripod([clip([RawTrack::new(0, vec![0.0, 0.5, 1.0], RawValues::Weights(weights))])]);
    let mut morph = RawMorph::default();
    morph.positions = vec![Vec3::X * 0.1, Vec3::ZERO, Vec3::ZERO];
    raw.meshes[0].morphs = vec![morph; TARGETS];
    let character = bake(&raw);
    let found = first_vertex(&character, 0.5).x;
    assert!((found - (1.0 + 3.0 * 0.5002)).abs() <= bound(&character), "{found}");
}

#[test]
fn the_errors_along_a_chain_keep_it_in_a_clip_too_long_to_measure_whole() {
    const BUMP: f32 = 6e-5;
    let times: Vec<f32> = (0..4096).map(|key| key as f32).collect();
    let bumps = Vec::from_iter((0..4096).map(|key| if key == 2 { Vec3::Y * BUMP } else { Vec3::ZERO }));
    let track = |joint| RawTrack::new(joint, times.clone(), RawValues::Translation(bumps.clone()));
    let mut raw = tripod([clip((0..10).map(track))]);
    raw.joints.extend((0..9).map(|parent| RawJoint::new("", Some(parent), Vec3::ZERO)));
    raw.meshes[0].joint = 9;
    let character = bake(&raw);
    let found = first_vertex(&character, 2.0).y;
    assert!((found - 10.0 * BUMP).abs() <= bound(&character), "{found}");
}
