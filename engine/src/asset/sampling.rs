//! Reading a raw clip at any time, and writing what is worked out from it as keys again.

use glam::{Affine3A, Vec4};

use super::bake::check;
use super::bake::hierarchy::Hierarchy;
use super::curve::{Curve, Property, compose};
use super::{RawCharacter, RawClip, RawJoint, RawTrack};
use crate::Result;

/// New keys follow their curve within this share of its size, or this many radians.
const TOLERANCE: f32 = 2e-5;
/// The most times that an interval is halved.
const MOST_HALVINGS: u32 = 6;

/// A time, and whether it is the second key of a jump or no jump at all.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Moment {
    pub time: f32,
    arrived: bool,
}

impl From<f32> for Moment {
    fn from(time: f32) -> Self {
        Self { time, arrived: true }
    }
}

impl Moment {
    pub fn on(self, curve: &Curve<'_>) -> Vec4 {
        if self.arrived { curve.at(self.time) } else { curve.just_before(self.time) }
    }
}

/// One clip on its skeleton.
pub(super) struct ClipSampler<'a> {
    joints: &'a [RawJoint],
    curves: Vec<[Option<Curve<'a>>; 3]>,
}

impl<'a> ClipSampler<'a> {
    /// Checks the joints and the clip as baking would.
    pub fn new(raw: &'a RawCharacter, clip: &'a RawClip) -> Result<Self> {
        check::joints(raw)?;
        Hierarchy::new(&raw.joints)?;
        check::clip(raw, clip)?;
        let mut curves: Vec<_> = raw.joints.iter().map(|_| [None, None, None]).collect();
        for (joint, curve) in clip.tracks.iter().filter_map(|track| Some((track.joint, Curve::new(track)?))) {
            let property = curve.property as usize;
            curves[joint][property] = Some(curve);
        }
        Ok(Self { joints: &raw.joints, curves })
    }

    pub fn curve(&self, joint: usize, property: Property) -> Option<&Curve<'a>> {
        self.curves[joint][property as usize].as_ref()
    }

    pub fn value(&self, joint: usize, property: Property, at: impl Into<Moment>) -> Vec4 {
        self.curve(joint, property)
            .map_or_else(|| property.rest(&self.joints[joint]), |curve| at.into().on(curve))
    }

    /// A joint's transform to its parent.
    pub fn local(&self, joint: usize, at: impl Into<Moment> + Copy) -> Affine3A {
        compose(Property::ALL.map(|property| self.value(joint, property, at)))
    }

    /// The joint, then its ancestors.
    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |joint| self.joints[*joint].parent)
    }

    /// A joint's transform to the model's space.
    pub fn model(&self, joint: usize, at: impl Into<Moment> + Copy) -> Affine3A {
        self.lineage(joint).fold(Affine3A::IDENTITY, |model, joint| self.local(joint, at) * model)
    }
}

/// The key times of `curves`, twice where one of them jumps. There is always one at zero.
pub(super) fn moments<'a>(curves: impl IntoIterator<Item = &'a Curve<'a>>) -> Vec<Moment> {
    let mut moments = vec![Moment::from(0.0)];
    for curve in curves {
        for &time in curve.times.iter().filter(|time| **time > 0.0) {
            moments.extend(
                (curve.just_before(time) != curve.at(time)).then_some(Moment { time, arrived: false }),
            );
            moments.push(time.into());
        }
    }
    settle(&mut moments);
    moments
}

/// Sorts them, and drops those that repeat.
pub(super) fn settle(moments: &mut Vec<Moment>) {
    moments.sort_by(|a, b| a.time.total_cmp(&b.time).then(a.arrived.cmp(&b.arrived)));
    moments.dedup();
}

/// `moments`, and more between them wherever linear keys would stray from `value`.
pub(super) fn refine(moments: &[Moment], property: Property, value: impl Fn(Moment) -> Vec4) -> Vec<Moment> {
    let size = moments.iter().map(|moment| value(*moment).length()).fold(0.0, f32::max);
    let strays = |from: Moment, to: Moment, share: f32| {
        let line = match property {
            Property::Rotation => {
                glam::Quat::from_vec4(value(from)).slerp(glam::Quat::from_vec4(value(to)), share).into()
            }
            _ => value(from).lerp(value(to), share),
        };
        property.distance(line, value((from.time + (to.time - from.time) * share).into())) > TOLERANCE * size
    };
    let mut refined: Vec<Moment> = Vec::new();
    let mut pending: Vec<(Moment, u32)> = moments.iter().rev().map(|moment| (*moment, 0)).collect();
    while let Some((to, depth)) = pending.pop() {
        let from = refined.last().copied().unwrap_or(to);
        let middle = from.time.midpoint(to.time);
        let divisible = depth < MOST_HALVINGS && from.time < middle && middle < to.time;
        if divisible && (strays(from, to, 0.5) || strays(from, to, 0.25)) {
            pending.extend([(to, depth + 1), (middle.into(), depth + 1)]);
        } else {
            refined.push(to);
        }
    }
    refined
}

/// A linear track that follows `value`, which is smooth between `moments`.
pub(super) fn track(
    joint: usize,
    property: Property,
    moments: &[Moment],
    value: impl Fn(Moment) -> Vec4,
) -> RawTrack {
    let moments = refine(moments, property, &value);
    let times = moments.iter().map(|moment| moment.time).collect();
    RawTrack::new(joint, times, property.values(moments.into_iter().map(value)))
}
