//! Reads Biovision motion capture files into [`RawCharacter`]s.

#[cfg(test)]
mod tests;
mod words;

use glam::{Quat, Vec3};

use self::words::Words;
use super::bake::{MAX_JOINTS, MAX_KEYS};
use super::{RawCharacter, RawClip, RawJoint, RawTrack, RawValues};
use crate::Result;
use crate::text::{decode_text, is_garbled};

const CHANNELS: [&str; 6] = ["Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation", "Zrotation"];

/// What a BVH file's position channels hold. The file does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BvhPositions {
    /// Whole translations, in place of the joint's `OFFSET`, as in most files.
    #[default]
    Replace,
    /// Changes to the `OFFSET`, as MakeHuman writes them.
    Add,
}

/// One joint's columns, as indices into [`CHANNELS`], and the keys read from them.
#[derive(Default)]
struct Columns {
    channels: Vec<usize>,
    translations: Vec<Vec3>,
    rotations: Vec<Quat>,
}

/// Whether a file begins as BVH does.
pub(super) fn starts(bytes: &[u8]) -> bool {
    Words::new(&decode_text(&bytes[..bytes.len().min(4096)]).0).accept("HIERARCHY")
}

impl RawCharacter {
    /// An error names the line.
    pub(super) fn from_bvh(bytes: &[u8], positions: BvhPositions) -> Result<Self> {
        let (text, encoding) = decode_text(bytes);
        let mut words = Words::new(&text);
        let mut raw = Self::default();
        let columns = read_hierarchy(&mut words, &mut raw.joints)?;
        if raw.joints.iter().any(|joint| is_garbled(&joint.name)) {
            encoding?;
        }
        let clip = read_motion(&mut words, &mut raw, columns, positions)?;
        raw.clips.push(clip);
        Ok(raw)
    }
}

fn read_hierarchy(words: &mut Words<'_>, joints: &mut Vec<RawJoint>) -> Result<Vec<Columns>> {
    words.expect("HIERARCHY")?;
    let mut columns: Vec<Columns> = Vec::new();
    let mut open: Option<usize> = None;
    loop {
        let name = match open {
            None if !joints.is_empty() && words.accept("MOTION") => return Ok(columns),
            None if words.accept("ROOT") => words.name().to_owned(),
            None => return Err(words.missing(if joints.is_empty() { "ROOT" } else { "ROOT or MOTION" })),
            Some(_) if words.accept("JOINT") => words.name().to_owned(),
            Some(parent) if words.accept("End") => {
                words.name();
                format!("{:.256} end", joints[parent].name)
            }
            Some(joint) => {
                if words.accept("OFFSET") {
                    joints[joint].translation =
                        Vec3::new(words.number()? as f32, words.number()? as f32, words.number()? as f32);
                } else if words.accept("CHANNELS") {
                    columns[joint].channels = read_channels(words)?;
                } else if words.accept("}") {
                    open = joints[joint].parent;
                } else {
                    return Err(words.missing("OFFSET, CHANNELS, JOINT, End Site or }"));
                }
                continue;
            }
        };
        words.expect("{")?;
        if joints.len() == MAX_JOINTS {
            return Err(words.error(format_args!("there are more joints than the limit of {MAX_JOINTS}")));
        }
        joints.push(RawJoint::new(name, open, Vec3::ZERO));
        columns.push(Columns::default());
        open = Some(joints.len() - 1);
    }
}

fn read_channels(words: &mut Words<'_>) -> Result<Vec<usize>> {
    let count = words.count()?;
    let channel = |_| {
        CHANNELS
            .iter()
            .position(|name| words.accept(name))
            .ok_or_else(|| words.missing("a channel such as Xposition or Zrotation"))
    };
    (0..count).map(channel).collect()
}

fn read_motion(
    words: &mut Words<'_>,
    raw: &mut RawCharacter,
    mut columns: Vec<Columns>,
    positions: BvhPositions,
) -> Result<RawClip> {
    words.expect("Frames")?;
    words.accept(":");
    let frames = words.count()?;
    words.expect("Frame")?;
    words.expect("Time")?;
    words.accept(":");
    let frame_time = words.number()?;
    if frames > 1 && frame_time <= 0.0 {
        return Err(words.error(format_args!("the frame time must be above zero, not {frame_time}")));
    }

    let width: usize = columns.iter().map(|joint| joint.channels.len()).sum();
    let mut moving: Vec<_> =
        columns.iter_mut().zip(&raw.joints).filter(|(joint, _)| !joint.channels.is_empty()).collect();
    let (mut times, mut keys) = (Vec::new(), 0);
    for frame in 0..if width > 0 { frames } else { 0 } {
        let row = words
            .row()
            .ok_or_else(|| words.error(format_args!("the file ends after {frame} of its {frames} frames")))?;
        let found = row.split_whitespace().count();
        if found != width {
            return Err(
                words.error(format_args!("a frame has {found} values, but the joints have {width} channels"))
            );
        }
        let mut values = row.split_whitespace().map(|word| words.parse(Some(word)));
        for (joint, rest) in &mut moving {
            keys += joint.read_frame(&mut values, rest.translation, positions)?;
        }
        if keys > MAX_KEYS {
            return Err(words.error(format_args!("the motion has more than the limit of {MAX_KEYS} keys")));
        }
        times.push((frame as f64 * frame_time) as f32);
    }
    if words.row().is_some() {
        raw.warnings.push(format!("rows after the {frames} frames that the file declares were left out"));
    }

    let mut clip = RawClip { name: "motion".into(), ..Default::default() };
    for (joint, Columns { translations, rotations, .. }) in columns.into_iter().enumerate() {
        let translations = (!translations.is_empty()).then_some(RawValues::Translation(translations));
        let rotations = (!rotations.is_empty()).then_some(RawValues::Rotation(rotations));
        clip.tracks.extend(
            translations
                .into_iter()
                .chain(rotations)
                .map(|values| RawTrack::new(joint, times.clone(), values)),
        );
    }
    Ok(clip)
}

impl Columns {
    /// Returns how many keys it added. Rotations multiply in the order that the joint lists them.
    fn read_frame(
        &mut self,
        values: &mut impl Iterator<Item = Result<f64>>,
        offset: Vec3,
        positions: BvhPositions,
    ) -> Result<usize> {
        let (mut translation, mut rotation) = (None, None);
        for (&channel, value) in self.channels.iter().zip(values) {
            let (axis, value) = (channel % 3, value? as f32);
            if channel < 3 {
                translation.get_or_insert(offset)[axis] =
                    value + if positions == BvhPositions::Add { offset[axis] } else { 0.0 };
            } else {
                *rotation.get_or_insert(Quat::IDENTITY) *=
                    Quat::from_axis_angle(Vec3::AXES[axis], value.to_radians());
            }
        }
        self.translations.extend(translation);
        self.rotations.extend(rotation);
        Ok(usize::from(translation.is_some()) + usize::from(rotation.is_some()))
    }
}
