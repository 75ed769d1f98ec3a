//! Reads Biovision motion capture files into [`RawCharacter`]s.

#[cfg(test)]
mod tests;
mod words;

use glam::{Quat, Vec3};

use self::words::Words;
use super::bake::{MAX_JOINTS, MAX_KEYS};
use super::{RawCharacter, RawClip, RawJoint, RawTrack, RawValues};
use crate::Result;
use crate::base::text::{decode_text, is_garbled};

const CHANNELS: [&str; 9] = [
    "Xposition",
    "Yposition",
    "Zposition",
    "Xrotation",
    "Yrotation",
    "Zrotation",
    "Xscale",
    "Yscale",
    "Zscale",
];

/// A bone within this share of its `OFFSET`'s length has kept it.
const LENGTH_TOLERANCE: f32 = 0.25;

/// What a BVH file's position channels hold. The file does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BvhPositions {
    /// Whichever of the two below keeps the bones' lengths. Where only the root has position channels,
    /// no length tells, and they replace its `OFFSET`.
    #[default]
    Auto,
    /// Whole translations, in place of the joint's `OFFSET`, as in most files.
    Replace,
    /// Changes to the `OFFSET`, as MakeHuman writes them.
    Add,
}

/// One joint's columns, as indices into [`CHANNELS`], and the keys read from them.
#[derive(Default)]
struct Columns {
    channels: Vec<usize>,
    /// As in the file, with zero on an axis that has no channel.
    positions: Vec<Vec3>,
    rotations: Vec<Quat>,
    scales: Vec<Vec3>,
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
    let at_frame_time = *words;

    let width: usize = columns.iter().map(|joint| joint.channels.len()).sum();
    let mut moving: Vec<_> = columns.iter_mut().filter(|joint| !joint.channels.is_empty()).collect();
    let mut times = Vec::new();
    let mut keys = 0;
    while let Some(row) = words.row().filter(|_| width > 0) {
        let found = row.split_whitespace().count();
        if found != width {
            let fault =
                words.error(format_args!("a frame has {found} values, but the joints have {width} channels"));
            let is_frame = |row: &str| row.split_whitespace().count() == width;
            if times.len() < frames || std::iter::from_fn(|| words.row()).any(is_frame) {
                return Err(fault);
            }
            raw.warnings.push(format!("{fault}; the motion ends before it"));
            break;
        }
        let mut values = row.split_whitespace().map(|word| words.parse(Some(word)));
        for joint in &mut moving {
            keys += joint.read_frame(&mut values)?;
        }
        if keys > MAX_KEYS {
            return Err(words.error(format_args!("the motion has more than the limit of {MAX_KEYS} keys")));
        }
        times.push((times.len() as f64 * frame_time) as f32);
    }
    if width > 0 && times.len() < frames {
        return Err(words.error(format_args!("the file ends after {} of its {frames} frames", times.len())));
    }
    if times.len() > 1 && frame_time <= 0.0 {
        return Err(at_frame_time.error(format_args!("the frame time must be above zero, not {frame_time}")));
    }

    let added = match positions {
        BvhPositions::Auto => are_added(&raw.joints, &columns),
        given => given == BvhPositions::Add,
    };
    let mut clip = RawClip { name: "motion".into(), ..Default::default() };
    for (index, (columns, joint)) in columns.into_iter().zip(&raw.joints).enumerate() {
        let translations: Vec<Vec3> = columns.translations(joint.translation, added).collect();
        let Columns { rotations, scales, .. } = columns;
        let values = [
            (!translations.is_empty()).then_some(RawValues::Translation(translations)),
            (!rotations.is_empty()).then_some(RawValues::Rotation(rotations)),
            (!scales.is_empty()).then_some(RawValues::Scale(scales)),
        ];
        clip.tracks
            .extend(values.into_iter().flatten().map(|values| RawTrack::new(index, times.clone(), values)));
    }
    Ok(clip)
}

/// Whether the position channels are changes to the offsets: most bones then keep their lengths only
/// when they are added. A root's offset is no bone. Since bones may stretch or travel later, the first frame
/// alone is enough.
fn are_added(joints: &[RawJoint], columns: &[Columns]) -> bool {
    let bones = || {
        let below_root = joints.iter().zip(columns).filter(|(joint, _)| joint.parent.is_some());
        below_root
            .map(|(joint, columns)| (joint.translation, columns))
            .filter(|(offset, _)| *offset != Vec3::ZERO)
    };
    let kept = |added: bool, frames: usize| {
        let of_bone = |(offset, columns): (Vec3, &Columns)| {
            let stretches =
                columns.translations(offset, added).take(frames).map(|bone| bone.length() / offset.length());
            stretches.filter(|stretch| (stretch - 1.0).abs() < LENGTH_TOLERANCE).count()
        };
        bones().map(of_bone).sum::<usize>()
    };
    [usize::MAX, 1].into_iter().any(|frames| {
        let keys: usize = bones().map(|(_, columns)| columns.positions.len().min(frames)).sum();
        kept(true, frames) > kept(false, frames).max(keys / 2)
    })
}

impl Columns {
    /// Returns how many keys it added. Rotations multiply in the order that the joint lists them.
    fn read_frame(&mut self, values: &mut impl Iterator<Item = Result<f64>>) -> Result<usize> {
        let mut position = None;
        let mut rotation = None;
        let mut scale = None;
        for (&channel, value) in self.channels.iter().zip(values) {
            let axis = channel % 3;
            let value = value? as f32;
            match channel / 3 {
                0 => position.get_or_insert(Vec3::ZERO)[axis] = value,
                1 => {
                    *rotation.get_or_insert(Quat::IDENTITY) *=
                        Quat::from_axis_angle(Vec3::AXES[axis], value.to_radians())
                }
                _ => scale.get_or_insert(Vec3::ONE)[axis] = value,
            }
        }
        self.positions.extend(position);
        self.rotations.extend(rotation);
        self.scales.extend(scale);
        Ok([position.is_some(), rotation.is_some(), scale.is_some()].into_iter().map(usize::from).sum())
    }

    /// An axis without a channel keeps its `offset` either way.
    fn translations(&self, offset: Vec3, added: bool) -> impl Iterator<Item = Vec3> {
        let keeps = |axis| added || !self.channels.contains(&axis);
        let base = Vec3::from([0, 1, 2].map(|axis| if keeps(axis) { offset[axis] } else { 0.0 }));
        self.positions.iter().map(move |position| base + position)
    }
}
