//! Takes the travel out of a clip, so that it can move the entity instead.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::RawCharacter;
use super::curve::{Curve, Property};
use super::sampling::{self, ClipSampler, Moment};
use crate::base::error::ensure;
use crate::{Result, RootKey};

/// Which of a joint's motion is the character's travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootAxes {
    /// Along x and z: a walk or a side-step.
    Ground,
    /// That, and turning about y.
    GroundAndTurn,
    /// Along x, y and z, and turning about y: stairs or a climb.
    All,
}

impl RawCharacter {
    /// Moves the travel of `joint`, usually the hips, from a clip's tracks to its [`root`](super::RawClip::root).
    /// What hangs from that joint then plays in place, and [`RootMotion`](crate::animation::RootMotion) gives
    /// the travel to the entity.
    ///
    /// # Errors
    /// If the clip or joint does not exist, or the clip is additive, has a root already, or would not bake.
    pub fn extract_root_motion(&mut self, clip: usize, joint: usize, axes: RootAxes) -> Result<()> {
        let source = self.clip_at(clip)?;
        ensure!(joint < self.joints.len(), "there is no joint {joint}: the model has {}", self.joints.len());
        ensure!(!source.additive, "the clip {:?} is additive, so it has no travel of its own", source.name);
        ensure!(source.root.is_empty(), "the root motion of the clip {:?} is extracted already", source.name);
        let sampler = ClipSampler::new(self, source)?;
        let curves = sampler
            .lineage(joint)
            .flat_map(|joint| Property::ALL.map(|property| sampler.curve(joint, property)));
        let moments = sampling::moments(curves.flatten());

        let above = |at: Moment| {
            let rotation = |joint| Quat::from_vec4(sampler.value(joint, Property::Rotation, at));
            sampler.lineage(joint).skip(1).fold(Quat::IDENTITY, |below, joint| rotation(joint) * below)
        };
        let own = |at| Quat::from_vec4(sampler.value(joint, Property::Rotation, at));
        let place = |at: Moment| Vec3::from(sampler.model(joint, at).translation);
        let start = place(moments[0]);
        let first = above(moments[0]) * own(moments[0]);
        let yaw = |at| {
            let turn = above(at) * own(at) * first.conjugate();
            if axes == RootAxes::Ground { 0.0 } else { 2.0 * turn.y.atan2(turn.w) }
        };
        let kept = |at| if axes == RootAxes::All { start } else { start.with_y(place(at).y) };
        let travel = |at| place(at) - Quat::from_rotation_y(yaw(at)) * kept(at);

        let mut root: Vec<RootKey> = Vec::new();
        for at in sampling::refine(&moments, Property::Translation, |at| travel(at).extend(0.0)) {
            let turns = root.last().map_or(0.0, |last| ((last.yaw - yaw(at)) / TAU).round());
            root.push(RootKey::new(at.time, travel(at), yaw(at) + turns * TAU));
        }
        let mut tracks = vec![sampling::track(joint, Property::Translation, &moments, |at| {
            let parent = self.joints[joint].parent.map(|parent| sampler.model(parent, at).inverse());
            parent.unwrap_or_default().transform_point3(kept(at)).extend(0.0)
        })];
        if axes != RootAxes::Ground {
            tracks.push(sampling::track(joint, Property::Rotation, &moments, |at| {
                (above(at).conjugate() * Quat::from_rotation_y(-yaw(at)) * above(at) * own(at)).into()
            }));
        }
        let replaced: Vec<_> = tracks.iter().filter_map(Curve::new).map(|curve| curve.property).collect();
        let clip = &mut self.clips[clip];
        clip.tracks.retain(|track| {
            track.joint != joint || Curve::new(track).is_none_or(|curve| !replaced.contains(&curve.property))
        });
        clip.tracks.extend(tracks);
        clip.root = root;
        Ok(())
    }
}
