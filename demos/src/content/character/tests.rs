//! Checks of the raw data, through a plain evaluation that shares nothing with what made it.

use std::collections::HashMap;

use throng::asset::{RawCharacter, RawClip, RawValues};
use throng::glam::{Affine3A, Vec3};

use super::{RUN_SPEED, WALK_SPEED, humanoid};

const IDLE: usize = 0;
const WALK: usize = 1;
const RUN: usize = 2;
const WAVE: usize = 3;

/// A character in one pose.
struct Posed<'a> {
    character: &'a RawCharacter,
    joints: Vec<Affine3A>,
}

impl<'a> Posed<'a> {
    /// `key` may lie between two keys.
    fn new(character: &'a RawCharacter, clip: usize, key: f32) -> Self {
        let mut locals = character.joints.clone();
        let from = key as usize;
        let to = key.ceil() as usize;
        let mix = key.fract();
        for track in &character.clips[clip].tracks {
            let local = &mut locals[track.joint];
            match &track.values {
                RawValues::Translation(keys) => local.translation = keys[from].lerp(keys[to], mix),
                RawValues::Rotation(keys) => local.rotation = keys[from].slerp(keys[to], mix),
                _ => panic!("nothing is scaled"),
            }
        }
        let mut joints: Vec<Affine3A> = Vec::new();
        for joint in locals {
            let local = Affine3A::from_rotation_translation(joint.rotation, joint.translation);
            joints.push(joint.parent.map_or(local, |parent| joints[parent] * local));
        }
        Self { character, joints }
    }

    fn joint(&self, name: &str) -> Vec3 {
        let index = self.character.joints.iter().position(|joint| joint.name == name).unwrap();
        self.joints[index].translation.into()
    }

    fn vertices(&self) -> Vec<Vec3> {
        let binds = &self.character.skins[0].inverse_binds;
        let palette: Vec<_> = self.joints.iter().zip(binds).map(|(joint, bind)| *joint * *bind).collect();
        let meshes = self.character.meshes.iter();
        let vertices = meshes.flat_map(|mesh| mesh.positions.iter().zip(mesh.influences.chunks(4)));
        vertices
            .map(|(&position, influences)| {
                let pull = |&(joint, weight): &(u32, f32)| {
                    palette[joint as usize].transform_point3(position) * weight
                };
                influences.iter().map(pull).sum()
            })
            .collect()
    }

    fn lowest(&self) -> f32 {
        self.vertices().iter().map(|vertex| vertex.y).fold(f32::MAX, f32::min)
    }
}

fn times(clip: &RawClip) -> &[f32] {
    &clip.tracks[0].times
}

/// The whole clip, with `steps` frames from each key to the next.
fn frames(character: &RawCharacter, clip: usize, steps: usize) -> impl Iterator<Item = Posed<'_>> {
    let count = (times(&character.clips[clip]).len() - 1) * steps;
    (0..=count).map(move |step| Posed::new(character, clip, step as f32 / steps as f32))
}

#[test]
fn has_the_promised_size() {
    let character = humanoid();
    assert_eq!(character.joints.len(), 52);
    let names: Vec<_> = character.clips.iter().map(|clip| clip.name.as_str()).collect();
    assert_eq!(names, ["Idle", "Walk", "Run", "Wave"]);

    let positions: Vec<_> = character.meshes.iter().flat_map(|mesh| mesh.positions.clone()).collect();
    assert!((3000..=4500).contains(&positions.len()), "{} vertices", positions.len());
    let heights = || positions.iter().map(|position| position.y);
    assert_eq!(heights().fold(f32::MAX, f32::min), 0.0);
    assert!((heights().fold(0.0, f32::max) - 1.75).abs() < 0.01);
}

#[test]
fn is_the_same_every_time() {
    assert!(format!("{:?}", humanoid()) == format!("{:?}", humanoid()));
}

#[test]
fn weights_sum_to_one_and_use_every_joint() {
    let character = humanoid();
    let mut strongest = vec![0.0f32; character.joints.len()];
    for mesh in &character.meshes {
        assert_eq!(mesh.influences.len(), 4 * mesh.positions.len());
        for influences in mesh.influences.chunks(4) {
            assert!((influences.iter().map(|(_, weight)| weight).sum::<f32>() - 1.0).abs() < 1e-5);
        }
        for &(joint, weight) in &mesh.influences {
            assert!(weight >= 0.0);
            strongest[joint as usize] = strongest[joint as usize].max(weight);
        }
    }
    for (joint, weight) in character.joints.iter().zip(strongest) {
        assert!(weight > 0.3, "{} has at most {weight}", joint.name);
    }
}

#[test]
fn surface_is_closed_and_faces_outward() {
    let mut edges = HashMap::new();
    let mut volume = 0.0;
    for mesh in humanoid().meshes {
        assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
        for triangle in mesh.indices.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| mesh.positions[triangle[corner] as usize]);
            volume += a.dot(b.cross(c)) / 6.0;
            for edge in [[a, b], [b, c], [c, a]] {
                *edges.entry(edge.map(|end| end.to_array().map(f32::to_bits))).or_insert(0) += 1;
            }
        }
    }
    assert!(edges.values().all(|count| *count == 1));
    assert!(edges.keys().all(|&[from, to]| edges.contains_key(&[to, from])));
    assert!((0.06..0.09).contains(&volume), "{volume} cubic metres");
}

#[test]
fn clips_loop_without_a_jump() {
    for clip in humanoid().clips {
        for track in &clip.tracks {
            assert_eq!(track.times, times(&clip));
            match &track.values {
                RawValues::Translation(keys) => assert_eq!(keys.first(), keys.last()),
                RawValues::Rotation(keys) => {
                    assert_eq!(keys.first(), keys.last());
                    let smooth = keys.windows(2).all(|pair| pair[0].dot(pair[1]) > 0.97);
                    assert!(smooth, "joint {} jumps in {}", track.joint, clip.name);
                }
                _ => panic!("nothing is scaled"),
            }
        }
    }
}

/// The mean speed over the ground of whichever vertex is lowest, while it touches.
fn slide(character: &RawCharacter, clip: usize, speed: f32) -> f32 {
    const STEPS: usize = 4;
    const TOUCHING: f32 = 0.002;
    let interval = times(&character.clips[clip])[1] / STEPS as f32;
    let frames: Vec<_> = frames(character, clip, STEPS).map(|frame| frame.vertices()).collect();
    let mut speeds = Vec::new();
    for pair in frames.windows(2) {
        let height = |(from, to): (&Vec3, &Vec3)| from.y.max(to.y);
        let (from, to) =
            pair[0].iter().zip(&pair[1]).min_by(|a, b| height(*a).total_cmp(&height(*b))).unwrap();
        if height((from, to)) < TOUCHING {
            speeds.push(((to - from) / interval + Vec3::Z * speed).with_y(0.0).length());
        }
    }
    assert!(speeds.len() > frames.len() / 2, "the feet seldom touch the ground");
    speeds.iter().sum::<f32>() / speeds.len() as f32
}

#[test]
fn planted_feet_do_not_slide() {
    let character = humanoid();
    for (clip, speed) in [(WALK, WALK_SPEED), (RUN, RUN_SPEED)] {
        let share = slide(&character, clip, speed) / speed;
        println!("{} slides at {:.1}% of its speed", character.clips[clip].name, 100.0 * share);
        assert!(share < 0.05);
    }
    for clip in [IDLE, WAVE] {
        assert!(slide(&character, clip, 0.0) < 0.002);
    }
}

#[test]
fn feet_stay_above_the_ground_and_only_the_run_flies() {
    let character = humanoid();
    for clip in [IDLE, WALK, RUN, WAVE] {
        let heights: Vec<_> = frames(&character, clip, 2).map(|frame| frame.lowest()).collect();
        assert!(heights.iter().all(|&height| height > -0.005), "clip {clip}: {heights:?}");
        assert_eq!(heights.iter().any(|&height| height > 0.01), clip == RUN, "clip {clip}: {heights:?}");
    }
}

#[test]
fn knees_bend_forward_and_never_lock() {
    let character = humanoid();
    for (clip, deepest) in [(IDLE, 5.0), (WALK, 50.0), (RUN, 90.0), (WAVE, 5.0)] {
        for side in ["Left", "Right"] {
            let bend = |frame: Posed| {
                let [hip, knee, ankle] =
                    ["UpLeg", "Leg", "Foot"].map(|name| frame.joint(&format!("{side}{name}")));
                let thigh = knee - hip;
                let shin = ankle - knee;
                thigh.angle_between(shin).to_degrees() * thigh.cross(shin).x.signum()
            };
            let bends: Vec<_> = frames(&character, clip, 1).map(bend).collect();
            assert!(bends.iter().all(|&bend| bend > 2.0), "clip {clip}: {bends:?}");
            assert!(bends.iter().any(|&bend| bend > deepest), "clip {clip}: {bends:?}");
        }
    }
}

#[test]
fn gaits_start_on_the_left_heel_and_arms_oppose_legs() {
    let character = humanoid();
    let lead =
        |frame: &Posed, name| frame.joint(&format!("Left{name}")).z - frame.joint(&format!("Right{name}")).z;
    for clip in [WALK, RUN] {
        let start = Posed::new(&character, clip, 0.0);
        assert!(lead(&start, "Foot") > 0.4);
        assert!(start.lowest().abs() < 0.005);
        assert!(start.joint("LeftToeBase").y > 0.035, "the toes are still up");
        for frame in frames(&character, clip, 1).filter(|frame| lead(frame, "Foot").abs() > 0.4) {
            assert!(lead(&frame, "Foot") * lead(&frame, "Hand") < 0.0);
        }
    }
}

#[test]
fn the_wave_swings_a_raised_hand() {
    let character = humanoid();
    let tips: Vec<_> = frames(&character, WAVE, 1).map(|frame| frame.joint("RightHandMiddle3")).collect();
    assert!(tips.iter().all(|tip| tip.y > 1.5));
    assert!(tips.iter().all(|tip| tip.x < -0.15));
    assert!(tips.iter().any(|tip| (tip.x - tips[0].x).abs() > 0.15));
}
