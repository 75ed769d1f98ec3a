use glam::Vec3;

use crate::asset::{BakeOptions, BvhPositions, RawCharacter, RawValues};
use crate::internal::{Cpu, Palettes, pose};
use crate::random;
use crate::{Layer, Layers};

/// Rotations before positions, orders that differ by joint, awkward names and a row past the declared two.
const ARM: &str = "HIERARCHY
ROOT rig:Upper Arm
{
  OFFSET 0 10 0
  CHANNELS 6 Zrotation Xrotation Yrotation Xposition Yposition Zposition
  JOINT Hand_End
  {
    OFFSET 0 2 0
    CHANNELS 3 Xrotation Zrotation Yrotation
    End Site
    {
      OFFSET 0 1 0
    }
  }
}
MOTION
Frames: 2
Frame Time: .5
0 0 0 0 0 0 0 0 0
90 90 0 1 2 3 90 90 0
7 7 7 7 7 7 7 7 7
";

#[track_caller]
fn assert_second_frame(text: &str, positions: BvhPositions, root: Vec3) {
    let raw = RawCharacter::from_bvh(text.as_bytes(), positions).unwrap();
    assert!(raw.joints.iter().map(|joint| &*joint.name).eq(["rig:Upper Arm", "Hand_End", "Hand_End end"]));
    let character = raw.bake(&BakeOptions { joint_matrices: true, ..Default::default() }).unwrap();
    assert_eq!((character.clips()[0].duration, character.warnings().len()), (1.0, 0));
    let mut palettes = Palettes::new(&character, 1).unwrap();
    pose(Cpu::Scalar, &character, &[Layers::new(&[Layer::new(0, 0.5, 1.0)]).unwrap()], &mut palettes)
        .unwrap();
    // The root takes y to z and -x to -y. The hand takes y to -x.
    for ((joint, name), from_root) in
        character.joints().zip([Vec3::ZERO, Vec3::Z * 2.0, Vec3::new(0.0, -1.0, 2.0)])
    {
        let found =
            Vec3::from(palettes.agent(0)[character.joint_matrix(joint).unwrap()].rows.map(|row| row[3]));
        assert!(found.distance(root + from_root) < 1e-4, "{name} is at {found}");
    }
}

#[test]
fn each_joint_follows_its_own_channels() {
    assert_second_frame(ARM, BvhPositions::Auto, Vec3::new(1.0, 2.0, 3.0));
    assert_second_frame(ARM, BvhPositions::Replace, Vec3::new(1.0, 2.0, 3.0));
    assert_second_frame(ARM, BvhPositions::Add, Vec3::new(1.0, 12.0, 3.0));
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let cased =
        ARM.replace("JOINT", "Joint").replace("rotation", "ROTATION").replace("HIERARCHY", "hierarchy");
    let tight = ARM.replace("\n{", "{").replace("Frames: ", "Frames:").replace("Time:", "Time :");
    for text in [
        ARM.replace('\n', "\r\n"),
        ARM.replace('\n', "\r"),
        ARM.replace('\n', "\t\n\n"),
        format!("\u{feff}\n{ARM}"),
        cased,
        tight,
    ] {
        assert!(super::starts(text.as_bytes()));
        assert_second_frame(&text, BvhPositions::Replace, Vec3::new(1.0, 2.0, 3.0));
    }
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    let cases = [
        ("OFFSET 0 2 0", "OFFSET 0 nan 0", "line 8: expected a finite number, found \"nan\""),
        (
            "CHANNELS 3",
            "CHANNELS 99999999999",
            "line 10: expected a channel such as Xposition or Zrotation, found \"End\"",
        ),
        ("Frames: 2", "Frames: 99999999999", "line 22: the file ends after 3 of its 99999999999 frames"),
        ("Time: .5", "Time: 0", "line 18: the frame time must be above zero, not 0"),
        ("1 2 3 90", "1 2 90", "line 20: a frame has 8 values, but the joints have 9 channels"),
        ("\n7 7", "\n6\n7 7", "line 21: a frame has 1 values, but the joints have 9 channels"),
        ("}\nMOTION", "MOTION", "line 15: expected OFFSET, CHANNELS, JOINT, End Site or }, found \"MOTION\""),
    ];
    for (good, bad, message) in cases {
        let error = RawCharacter::from_bvh(
            ARM.replace(good, bad).replace('\n', "\r\n").as_bytes(),
            BvhPositions::Replace,
        )
        .unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn no_cut_or_changed_byte_panics() {
    let bakes = |bytes: &[u8]| {
        RawCharacter::from_bvh(bytes, BvhPositions::Add)
            .and_then(|raw| raw.bake(&BakeOptions::default()))
            .is_ok()
    };
    let whole = ARM.find("\n7").unwrap();
    assert!((0..ARM.len()).all(|end| bakes(&ARM.as_bytes()[..end]) == (end >= whole)));
    let survivors = (0..3000).filter(|trial| {
        let mut bytes = ARM.as_bytes().to_vec();
        bytes[random::hash(*trial) as usize % ARM.len()] = random::hash(!trial) as u8;
        bakes(&bytes)
    });
    assert!((1..1500).contains(&survivors.count()));
}

/// A root at a height of 5, and one bone of length 2 with `channels`.
fn leg(channels: &str, rows: &str) -> RawCharacter {
    let text = format!(
        "HIERARCHY ROOT hip {{ OFFSET 0 5 0 CHANNELS 1 Yposition
        JOINT knee {{ OFFSET 1.2 -1.6 0 CHANNELS {channels} }} }}
        MOTION Frames: 1 Frame Time: 1\n{rows}"
    );
    RawCharacter::from_bvh(text.as_bytes(), BvhPositions::Auto).unwrap()
}

#[test]
fn bone_lengths_tell_whole_positions_from_changes() {
    let all = "3 Xposition Yposition Zposition";
    for raw in [
        leg(all, "4 1.2 -1.5 0"),
        leg(all, "-1 0 0.1 0"),
        leg("1 Yposition", "4 -1.5"),
        leg("1 Yposition", "-1 0.1"),
        // The bone stretches in most frames.
        leg(all, "4 1.2 -1.5 0\n4 1.2 -3 0\n4 1.2 -4 0"),
        leg(all, "-1 0 0.1 0\n-1 0 -2 0\n-1 0 -3 0"),
    ] {
        for (track, expected) in raw.clips[0].tracks.iter().zip([Vec3::Y * 4.0, Vec3::new(1.2, -1.5, 0.0)]) {
            let RawValues::Translation(keys) = &track.values else { panic!("{track:?}") };
            assert!(keys[0].abs_diff_eq(expected, 1e-6), "{keys:?}");
        }
    }
}

#[test]
fn scale_channels_are_read() {
    let raw = leg("2 Zscale Xscale", "0 2 3");
    assert!(
        matches!(&raw.clips[0].tracks[1].values, RawValues::Scale(keys) if *keys == [Vec3::new(3.0, 1.0, 2.0)])
    );
}

#[test]
fn every_whole_row_is_motion() {
    let raw = leg("1 Zrotation", "0 0\n1 0\n2 0\n3");
    assert_eq!(raw.clips[0].tracks[0].times, [0.0, 1.0, 2.0]);
    assert!(matches!(&raw.warnings[..], [warning] if warning.starts_with("line 7: a frame has 1 values")));
}
