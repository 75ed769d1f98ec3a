//! Joint map files.

use throng::asset::{JointMap, RetargetOptions, Retargeted};

use crate::*;

fn with(map: throng::Result<JointMap>) -> throng::Result<Retargeted> {
    let mut options = RetargetOptions::default();
    options.map = map?;
    // With one leg and one arm, its shape tells no more than its names.
    let mut half = body(&ODD, 0.4, Vec3::X);
    half.joints.truncate(HAND + 1);
    half.retarget(&performer(&MIXAMO), &options)
}

#[test]
fn a_map_names_bones_rules_them_out_and_pairs_joints() {
    assert!(with(Ok(JointMap::default())).unwrap_err().to_string().contains("under [character]"));
    let text = "Format = 1.0\n[Character]\nhips = 'T1'\nLeft_Thigh = 'x1'\nleft_shin = 'x2'\n\
        [motion]\nleft_shin = ''\n[pairs]\nt5 = 'head'";
    let made = with(JointMap::parse(text)).unwrap();
    assert_eq!(made.pairs, [(0, 0), (HEAD, HEAD), (THIGH, THIGH)]);
    assert!(
        matches!(&made.warnings[..], [only] if only.starts_with("the character has no joint known as chest, head, right_thigh,"))
    );
}

#[test]
fn each_mistake_names_its_file_line_and_key() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("map.toml");
    for (text, cause) in [
        ("[character]", "line 1: format: is missing"),
        ("\nformat = 2\n[new]", "line 2: format: this version reads format 1, not 2"),
        ("format = 1\n[moton]", "line 2: moton: no table is named \"moton\"; choose from character,"),
        ("format = 1\npairs = 3", "line 2: pairs: expected the table [pairs]"),
        ("format = 1\n[motion]\nhips = Hips", "line 3: hips: "),
        ("format = 1\n[motion]\nhips = 3", "line 3: motion.hips: expected a joint's name in quotes"),
        (
            "format = 1\n[motion]\nleft_shim = 'a'",
            "line 3: motion.left_shim: no bone is named \"left_shim\"; the nearest are left_shin,",
        ),
        (
            "format = 1\n[motion]\n\nhips = 'Hops'",
            "line 4: motion.hips: no joint of the motion is named \"Hops\"",
        ),
        (
            "format = 1\n[character]\nhips = 't1'\nhead = 't1'",
            "line 4: character.head: \"t1\" is already hips",
        ),
        ("format = 1\n[character]\nhips = 't1'\nHIPS = 't2'", "line 4: character.HIPS: is given twice"),
        (
            "format = 1\n[pairs]\ntail.L = 'Head'",
            "line 3: pairs.tail: expected a joint's name in quotes, but found this table; a key with a dot",
        ),
        ("format = 1\n[pairs]\ntail = 'Head'", "line 3: pairs.tail: no joint of the character is named"),
    ] {
        std::fs::write(&file, text).unwrap();
        let message = with(JointMap::load(&file)).unwrap_err().to_string();
        assert!(message.starts_with(&format!("{}: {cause}", file.display())), "{message}");
    }
    let swapped =
        "format = 1\n[character]\nhips = 't1'\nleft_thigh = 'x1'\nleft_shin = 'x3'\nleft_foot = 'x2'";
    assert!(with(JointMap::parse(swapped)).unwrap_err().to_string().contains("not in the order of a body"));
}

#[test]
fn the_map_that_was_found_reads_back_whatever_the_names() {
    let mut character = body(&ODD, 0.4, Vec3::X * 0.3);
    character.joints[THIGH].name = String::new();
    character.joints[SHIN].name = "a \"knee\"\n\\".into();
    character.joints[FOOT].name = "t1".into();
    let mut options = RetargetOptions::default();
    options.map = JointMap::parse("format = 1\ncharacter = { neck = '' }\npairs = { t2 = 'Neck' }").unwrap();
    let first = character.retarget(&performer(&MIXAMO), &options).unwrap();
    assert!(first.bones.joint_map.contains("\nleft_foot = \"node 7\"\n"), "{}", first.bones.joint_map);

    options.map = JointMap::parse(&first.bones.joint_map).unwrap();
    let second = character.retarget(&performer(&MIXAMO), &options).unwrap();
    assert_eq!(second.bones.joint_map, first.bones.joint_map);
    assert_eq!(second.pairs, first.pairs);
    assert!(second.pairs.contains(&(1, 3)) && second.pairs.iter().all(|(joint, _)| *joint != 3));
}
