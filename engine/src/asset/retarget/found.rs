//! The bones that were found, as data and as a joint map to edit.

use std::collections::BTreeMap;

use glam::Vec3;

use super::bone::Bone;
use super::map::{FORMAT, Given, spelling};
use super::rig::{Rig, nearest_axis};

/// One bone of a skeleton.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoundBone {
    /// Its key in a joint map, such as `left_thigh`.
    pub bone: String,
    /// An index into [`RawCharacter::joints`](crate::asset::RawCharacter::joints).
    pub joint: usize,
    /// What a joint map calls that joint.
    pub name: String,
}

/// Which joints retargeting takes for which bones.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FoundBones {
    /// The character's, from the hips outwards. It is empty for a model that is no body.
    pub character: Vec<FoundBone>,
    /// The motion's, or empty if there is no motion.
    pub motion: Vec<FoundBone>,
    /// The axis that is up for the character, in its file's space.
    pub up: Vec3,
    /// What could not be told for sure, a line each.
    pub doubts: Vec<String>,
    /// The text of a [`JointMap`](super::JointMap) that says the same. The bones that were not found are comments.
    pub joint_map: String,
}

impl FoundBones {
    pub(super) fn new(
        character: &Rig<'_>,
        motion: Option<&Rig<'_>>,
        given: &Given,
        doubts: Vec<String>,
    ) -> Self {
        let mut lines = Vec::from_iter(doubts.iter().map(|doubt| format!("# Check: {doubt}")));
        lines.push(format!("format = {FORMAT}"));
        lines.extend(table("character", character, &given.character));
        if let Some(motion) = motion {
            lines.extend(table("motion", motion, &given.motion));
            lines.push("\n[pairs]".into());
            for (joint, source) in &given.pairs {
                let source = source.map(|source| spelling(motion.raw, source)).unwrap_or_default();
                lines.push(format!("{} = {}", quoted(&spelling(character.raw, *joint)), quoted(&source)));
            }
        }
        let motion = motion.map(list).unwrap_or_default();
        Self {
            character: list(character),
            motion,
            up: nearest_axis(character.stance() * Vec3::Y),
            doubts,
            joint_map: lines.join("\n") + "\n",
        }
    }
}

fn list(rig: &Rig<'_>) -> Vec<FoundBone> {
    let found = |(bone, &joint): (&Bone, &usize)| FoundBone {
        bone: bone.to_string(),
        joint,
        name: spelling(rig.raw, joint),
    };
    rig.bones.iter().map(found).collect()
}

fn table(title: &str, rig: &Rig<'_>, given: &BTreeMap<Bone, Option<usize>>) -> Vec<String> {
    let line = |bone: Bone| match rig.joint(bone) {
        Some(joint) => format!("{bone} = {}", quoted(&spelling(rig.raw, joint))),
        None if given.contains_key(&bone) => format!("{bone} = \"\""),
        None => format!("# {bone} = \"\""),
    };
    [format!("\n[{title}]")].into_iter().chain(Bone::all().map(line)).collect()
}

/// As a TOML string of one line, which may be a key too.
fn quoted(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04X}", u32::from(letter)),
        _ => letter.to_string(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}
