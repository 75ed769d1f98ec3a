//! The built-in rig is renamed, given another rest pose and turned at random. It must still move as it did.

use std::f32::consts::{FRAC_PI_2, TAU};

use throng::asset::{RawCharacter, RawClip};
use throng::glam::{Affine3A, Quat, Vec3, vec3};
use throng_demos::content::character::humanoid;

use crate::conventions::{ARM, COLLAR, CONVENTIONS, Convention, FOOT, FOREARM, HIPS, MID_SPINE, SIDE, THIGH};
use crate::disguise::Disguise;
use crate::pose;

const SEEDS: u64 = 6;
/// In metres.
const TOLERANCE: f32 = 0.03;

struct Random {
    seed: u64,
    draws: u64,
}

impl Random {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.draws += 1;
        let hash = twox_hash::XxHash3_64::oneshot_with_seed(self.seed, &self.draws.to_le_bytes());
        low + (high - low) * (hash >> 40) as f32 / (1 << 24) as f32
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0.0, choices.len() as f32) as usize % choices.len()]
    }

    fn rotation(&mut self, most: f32) -> Quat {
        Quat::from_scaled_axis(Vec3::from([0; 3].map(|_| self.between(-most, most))))
    }
}

/// The rig, and what takes the built-in character's space to its own. Every third seed erases the names.
fn disguised(convention: &Convention, seed: u64) -> (RawCharacter, Affine3A) {
    let mut random = Random { seed: seed + 1000 * convention.name.len() as u64, draws: 0 };
    let mut rig = Disguise::new();
    // From arms that nearly hang to a T.
    let spread = random.between(0.0, 0.08);
    let bends = [
        (FOREARM, Quat::from_rotation_x(random.between(-0.4, 0.0))),
        (ARM, Quat::from_rotation_z(random.between(-0.4, 0.84))),
        (COLLAR, Quat::from_rotation_z(random.between(-0.1, 0.1))),
        (THIGH, Quat::from_rotation_z(spread)),
        (FOOT, Quat::from_rotation_z(-spread)),
    ];
    for (joint, left) in bends {
        rig.bend(joint, left);
        rig.bend(joint + SIDE, Quat::from_xyzw(left.x, -left.y, -left.z, left.w));
    }
    convention.apply(&mut rig);

    let (prefix, suffix) =
        random.pick(&[("", ""), ("mixamorig1:", ""), ("Model_", ""), ("", "_jnt"), ("Hero|", "_07")]);
    for (index, joint) in rig.raw.joints.iter_mut().enumerate() {
        joint.name = if seed % 3 == 2 {
            format!("Bone.{index:03}")
        } else {
            format!("{prefix}{}{suffix}", joint.name)
        };
    }
    let any_way = random.between(0.2, 1.3);
    let facing = Quat::from_rotation_y(random.pick(&[0.0, FRAC_PI_2, TAU / 2.0, TAU / 2.0, any_way]));
    let up = Quat::from_rotation_x(random.pick(&[0.0, FRAC_PI_2]));
    let scale = Vec3::splat(random.pick(&[1.0, 100.0, 0.01, 39.37]));
    let space = Affine3A::from_scale_rotation_translation(scale, up * facing, Vec3::ZERO);
    let mut raw = rig.export(|| random.rotation(2.0), space);
    // Every other file is saved in some pose.
    if seed % 2 == 1 {
        let joints = raw.joints.iter_mut().take(THIGH + 2 * SIDE);
        joints.for_each(|joint| joint.rotation *= random.rotation(0.3));
        raw.joints[HIPS].translation += vec3(0.02, -0.04, 0.03);
    }
    (raw, space)
}

/// The largest distance of a built-in joint from where `wanted` has it, and that joint's name.
fn worst(
    raw: &RawCharacter,
    clip: &RawClip,
    space: Affine3A,
    person: &RawCharacter,
    wanted: &RawClip,
) -> (f32, String) {
    let times = (0..8_u8).map(|step| wanted.duration() * f32::from(step) / 7.3);
    let distances = times.flat_map(|time| {
        let joints = pose(raw, clip, time).into_iter().zip(pose(person, wanted, time)).enumerate();
        joints.map(|(joint, (found, wanted))| {
            (space.inverse().transform_point3a(found.translation).distance(wanted.translation), joint)
        })
    });
    let (distance, joint) = distances.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    (distance, person.joints[joint].name.clone())
}

#[test]
fn the_built_in_rig_in_any_convention_plays_its_clips_and_gives_them_back() {
    let person = humanoid();
    let mut faults = Vec::new();
    for convention in &CONVENTIONS {
        let mut most = 0.0_f32;
        for seed in 0..SEEDS {
            let case = format!("{}, seed {seed}", convention.name);
            let (mut raw, space) = disguised(convention, seed);
            let there = raw.retarget(&person, &Default::default()).unwrap();
            raw.clips = there.clips;
            let back = person.retarget(&raw, &Default::default()).unwrap();
            faults.extend(there.warnings.iter().map(|warning| format!("{case}: {warning}")));
            let strays = there
                .bones
                .character
                .iter()
                .zip(&there.bones.motion)
                .filter(|(own, other)| own.joint != other.joint);
            faults.extend(strays.take(2).map(|(own, _)| format!("{case}: {own:?}")));
            for (index, wanted) in person.clips.iter().enumerate() {
                let there = worst(&raw, &raw.clips[index], space, &person, wanted);
                let back = worst(&person, &back.clips[index], Affine3A::IDENTITY, &person, wanted);
                for (distance, joint) in [there, back] {
                    most = most.max(distance);
                    if distance.is_nan() || distance >= TOLERANCE {
                        faults.push(format!("{case}: {joint} is {distance} m off in {}", wanted.name));
                    }
                }
            }
        }
        println!("{}: {:.1} mm at most", convention.name, most * 1e3);
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_spine_of_fewer_joints_bends_alike() {
    let person = humanoid();
    let mut rig = Disguise::new();
    rig.hang(MID_SPINE + 1, MID_SPINE - 1);
    let raw = rig.export(Quat::default, Affine3A::IDENTITY);
    let made = raw.retarget(&person, &Default::default()).unwrap();
    for (clip, wanted) in made.clips.iter().zip(&person.clips) {
        let (distance, joint) = worst(&raw, clip, Affine3A::IDENTITY, &person, wanted);
        assert!(distance < TOLERANCE, "{joint} is {distance} m off in {}", wanted.name);
    }
}
