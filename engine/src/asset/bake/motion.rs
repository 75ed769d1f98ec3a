//! What the clips do to each joint, taken together.

use std::sync::Arc;

use glam::{Affine3A, Vec4};

use crate::Layers;
use crate::asset::curve::{Curve, Property, compose};
use crate::asset::{RawClip, RawJoint};

/// Even samples of a clip that go into the mean pose.
const MEAN_SAMPLES: usize = 16;

/// A clip of fewer seconds is a single pose: a step would hold more of its loops than a float counts.
const SHORTEST: f32 = 1e-6;

/// Scale factors that differ by less than this share turn a normal by under a twentieth of a degree.
pub(super) const UNIFORM_SCALE: f32 = 1e-3;

/// One property of one joint, in every clip.
pub(super) struct Channel<'a> {
    pub property: Property,
    rest: Vec4,
    /// For each clip.
    additive: Arc<[bool]>,
    /// The clips that have a track for it, in order.
    pub curves: Vec<(usize, Curve<'a>)>,
    pub mean: Vec4,
    /// The farthest that it gets from `mean`, with every additive clip on top once.
    pub deviation: f32,
    /// Its value there, without those.
    farthest: Vec4,
    /// The longest translation, or the largest scale factor.
    pub largest: f32,
    /// What `deviation` and `largest` can grow by when an agent plays one additive clip in several layers.
    pub stacking: f32,
    stretches: bool,
}

impl<'a> Channel<'a> {
    pub fn curve(&self, clip: usize) -> Option<&Curve<'a>> {
        self.curves.binary_search_by_key(&clip, |(clip, _)| *clip).ok().map(|found| &self.curves[found].1)
    }

    pub fn at(&self, clip: usize, time: f32) -> Vec4 {
        let still = if self.additive[clip] { self.property.neutral() } else { self.rest };
        self.curve(clip).map_or(still, |curve| curve.at(time))
    }

    /// `poses` counts the clips that are not additive.
    fn summarise(&mut self, durations: &[f32], poses: usize) {
        let (added, curves): (Vec<_>, Vec<_>) =
            self.curves.iter().partition(|(clip, _)| self.additive[*clip]);
        let resting = poses - curves.len();
        let first = self.at(0, 0.0);
        // Summing differences keeps a constant channel's mean exact.
        let offset = |value| self.property.beside(first, value) - first;
        let mut sum = offset(self.rest) * (resting * MEAN_SAMPLES) as f32;
        for (clip, curve) in &curves {
            sum += (0..MEAN_SAMPLES)
                .map(|step| offset(curve.at(durations[*clip] / MEAN_SAMPLES as f32 * step as f32)))
                .sum::<Vec4>();
        }
        self.mean = self.property.settle(first + sum / (poses * MEAN_SAMPLES) as f32);

        for value in
            curves.iter().flat_map(|(_, curve)| curve.outline()).chain((resting > 0).then_some(self.rest))
        {
            let distance = self.property.distance(self.mean, value);
            if distance >= self.deviation {
                self.deviation = distance;
                self.farthest = value;
            }
            let sizes = value.truncate().abs();
            if self.property == Property::Scale {
                self.largest = self.largest.max(sizes.max_element());
                self.stretches |= value.min_element() < 0.0
                    || sizes.min_element() < sizes.max_element() * (1.0 - UNIFORM_SCALE);
            } else {
                self.largest = self.largest.max(sizes.length());
            }
        }
        let mut each_once = 0.0;
        let mut most = 0.0_f32;
        for (_, curve) in added {
            let distances =
                curve.outline().map(|value| self.property.distance(self.property.neutral(), value));
            let farthest = distances.fold(0.0, f32::max);
            each_once += farthest;
            most = most.max(farthest);
        }
        self.deviation += each_once;
        self.largest += each_once;
        // One layer must be blended.
        self.stacking = ((Layers::MAX - 1) as f32 * most - each_once).max(0.0);
        self.stretches |= self.property == Property::Scale && most > 0.0;
    }
}

pub(super) struct JointTracks<'a> {
    /// For each joint, in the order of [`Property::ALL`].
    channels: Vec<[Channel<'a>; 3]>,
    pub durations: Vec<f32>,
    /// For each joint, whether a game may turn it or hang something on it.
    pub posable: Vec<bool>,
    pub any_additive: bool,
}

impl<'a> JointTracks<'a> {
    pub fn new(joints: &[RawJoint], clips: &[&'a RawClip], posable: &[usize]) -> Self {
        let additive: Arc<[bool]> = clips.iter().map(|clip| clip.additive).collect();
        let still = |property: Property, joint| {
            let rest = property.rest(joint);
            Channel {
                property,
                rest,
                additive: additive.clone(),
                curves: Vec::new(),
                mean: rest,
                deviation: 0.0,
                farthest: rest,
                largest: 0.0,
                stacking: 0.0,
                stretches: false,
            }
        };
        let channels = joints.iter().map(|joint| Property::ALL.map(|property| still(property, joint)));
        let mut channels: Vec<_> = channels.collect();
        for (index, clip) in clips.iter().enumerate() {
            for (joint, curve) in
                clip.tracks.iter().filter_map(|track| Some((track.joint, Curve::new(track)?)))
            {
                let curves = &mut channels[joint][curve.property as usize].curves;
                curves.pop_if(|(clip, _)| *clip == index);
                curves.push((index, curve));
            }
        }
        let duration =
            |clip: &&RawClip| Some(clip.duration()).filter(|seconds| *seconds >= SHORTEST).unwrap_or(0.0);
        let durations: Vec<f32> = clips.iter().map(duration).collect();
        let poses = additive.iter().filter(|additive| !**additive).count();
        channels.iter_mut().flatten().for_each(|channel| channel.summarise(&durations, poses));
        let any_additive = poses < clips.len();
        let mut motion = Self { channels, durations, any_additive, posable: vec![false; joints.len()] };
        posable.iter().for_each(|joint| motion.posable[*joint] = true);
        motion
    }

    pub fn channel(&self, joint: usize, property: Property) -> &Channel<'a> {
        &self.channels[joint][property as usize]
    }

    /// A joint's transform to its parent, on the raw curves. An additive clip goes on the start of the first.
    pub fn local(&self, joint: usize, clip: usize, time: f32) -> Affine3A {
        compose(self.channels[joint].each_ref().map(|channel| {
            let value = channel.at(clip, time);
            if channel.additive[clip] { channel.property.add(channel.at(0, 0.0), value) } else { value }
        }))
    }

    /// The same in the mean pose.
    pub fn mean_local(&self, joint: usize) -> Affine3A {
        compose(self.channels[joint].each_ref().map(|channel| channel.mean))
    }

    /// The same with every property as far from its mean as it gets.
    pub fn extreme_local(&self, joint: usize) -> Affine3A {
        compose(self.channels[joint].each_ref().map(|channel| channel.farthest))
    }

    /// Whether any joint is ever scaled unevenly or mirrored.
    pub fn stretches(&self) -> bool {
        self.channels.iter().flatten().any(|channel| channel.stretches)
    }
}
