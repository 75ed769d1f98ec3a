//! Makes additive clips.

use glam::{Vec3, Vec4};

use super::curve::{Curve, Property};
use super::sampling::{self, ClipSampler, Moment};
use super::{RawCharacter, RawClip, RawTrack, RawValues};
use crate::Result;
use crate::base::error::ensure;

/// What is taken away from a clip to make it additive.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Base {
    /// The rest pose.
    Rest,
    /// One pose of a clip.
    Pose {
        /// An index into [`RawCharacter::clips`].
        clip: usize,
        /// In seconds.
        time: f32,
    },
    /// The clip with this index, at the same time as the other.
    Clip(usize),
}

impl RawCharacter {
    /// Appends the additive clip `clip - base`, and returns its index. Added to `base` at full weight it
    /// gives `clip` again, and on any other pose it makes the same change: a lean, a limp, a shiver.
    ///
    /// # Errors
    /// If a clip does not exist, is itself additive, or would not bake.
    pub fn add_difference(&mut self, name: impl Into<String>, clip: usize, base: Base) -> Result<usize> {
        let rest = RawClip::default();
        let (base, frozen) = match base {
            Base::Rest => (&rest, None),
            Base::Pose { clip, time } => (self.clip_at(clip)?, Some(time)),
            Base::Clip(clip) => (self.clip_at(clip)?, None),
        };
        let clip = self.clip_at(clip)?;
        ensure!(frozen.is_none_or(f32::is_finite), "a base pose cannot be at the time {frozen:?}");
        for clip in [clip, base] {
            ensure!(!clip.additive, "the clip {:?} is additive already", clip.name);
        }
        let subtraction = Subtraction { frozen: frozen.map(Moment::from), end: clip.duration() };
        let samplers = [ClipSampler::new(self, clip)?, ClipSampler::new(self, base)?];
        let weights = [clip, base].map(|clip| {
            let mut tracks = vec![None; self.joints.len()];
            for track in clip.tracks.iter().filter(|track| track.weight_keys().is_some()) {
                tracks[track.joint] = Some(track);
            }
            tracks
        });

        let mut tracks = Vec::new();
        for (index, joint) in self.joints.iter().enumerate() {
            for property in Property::ALL {
                let curves = samplers.each_ref().map(|sampler| sampler.curve(index, property));
                if curves.iter().any(Option::is_some) {
                    let value = |at| subtraction.value(property, curves, property.rest(joint), at);
                    tracks.push(sampling::track(index, property, &subtraction.moments(curves), value));
                }
            }
            tracks.extend(subtraction.weights(index, [weights[0][index], weights[1][index]], &joint.weights));
        }
        let events = clip.events.clone();
        self.clips.push(RawClip { name: name.into(), tracks, additive: true, events, ..RawClip::default() });
        Ok(self.clips.len() - 1)
    }
}

struct Subtraction {
    /// The one time at which the base is read, if it is a pose.
    frozen: Option<Moment>,
    end: f32,
}

impl Subtraction {
    fn moments(&self, [own, base]: [Option<&Curve<'_>>; 2]) -> Vec<Moment> {
        let mut moments = sampling::moments(own.into_iter().chain(base.filter(|_| self.frozen.is_none())));
        moments.retain(|moment| moment.time <= self.end);
        moments.push(self.end.into());
        sampling::settle(&mut moments);
        moments
    }

    fn value(
        &self,
        property: Property,
        [own, base]: [Option<&Curve<'_>>; 2],
        rest: Vec4,
        at: Moment,
    ) -> Vec4 {
        let base = base.map_or(rest, |curve| self.frozen.unwrap_or(at).on(curve));
        property.subtract(own.map_or(rest, |curve| at.on(curve)), base)
    }

    /// Takes each morph weight in turn as the x of a translation.
    fn weights(&self, joint: usize, tracks: [Option<&RawTrack>; 2], rest: &[f32]) -> Option<RawTrack> {
        let widths = tracks.iter().flatten().filter_map(|track| Some(track.weight_keys()?.next()?.len()));
        let pick = |weights: &[f32], target: usize| Vec3::X * weights.get(target).copied().unwrap_or(0.0);
        let singles = Vec::from_iter((0..widths.max()?.max(rest.len())).map(|target| {
            tracks.map(|track| {
                let values = track?.weight_keys()?.map(|weights| pick(weights, target)).collect();
                let single = RawTrack::new(joint, track?.times.clone(), RawValues::Translation(values));
                Some(RawTrack { interpolation: track?.interpolation, ..single })
            })
        }));
        let curves: Vec<_> =
            singles.iter().map(|pair| pair.each_ref().map(|track| Curve::new(track.as_ref()?))).collect();
        let pair = |target: usize| curves[target].each_ref().map(Option::as_ref);
        let value =
            |target, at| self.value(Property::Translation, pair(target), pick(rest, target).extend(0.0), at);
        let mut moments = Vec::from_iter((0..curves.len()).flat_map(|target| {
            sampling::refine(&self.moments(pair(target)), Property::Translation, |at| value(target, at))
        }));
        sampling::settle(&mut moments);
        let values = moments.iter().flat_map(|at| (0..curves.len()).map(|target| value(target, *at).x));
        Some(RawTrack::new(
            joint,
            moments.iter().map(|at| at.time).collect(),
            RawValues::Weights(values.collect()),
        ))
    }
}
